//! Intervals and a test, for figures that come from a sample of items.

use crate::log::{Z_95, wilson_interval};

/// The 95% interval of the share that `hits` of `size` stands for.
pub(super) fn share_interval(hits: u64, size: u64) -> Option<[f64; 2]> {
    (size > 0).then(|| wilson_interval(hits as f64 / size as f64, size as f64))
}

/// The hits for each unit of effort, and its 95% interval. Each of `items` is a hit or not, and
/// took some effort.
///
/// The interval is the delta method's for a ratio, which allows for misses taking more effort than
/// hits. That one shrinks to nothing at no hits or all, so it is widened to hold Wilson's too.
pub(super) fn hits_per_effort(items: &[(bool, u64)]) -> Option<(f64, [f64; 2])> {
    let size = items.len() as f64;
    let hits = items.iter().filter(|(is_hit, _)| *is_hit).count() as u64;
    let effort: f64 = items.iter().map(|(_, effort)| *effort as f64).sum();
    let shares = share_interval(hits, items.len() as u64).filter(|_| effort > 0.0)?;
    let [low, high] = shares.map(|share| share * size / effort);

    let ratio = hits as f64 / effort;
    let residual = |&(is_hit, effort): &(bool, u64)| f64::from(is_hit) - ratio * effort as f64;
    let squares: f64 = items.iter().map(|item| residual(item).powi(2)).sum();
    let spread = Z_95 * (squares * size / (size - 1.0).max(1.0)).sqrt() / effort;
    Some((
        ratio,
        [low.min(ratio - spread).max(0.0), high.max(ratio + spread)],
    ))
}

/// How likely two equally good runs are to split the items that only one of them gets at least as
/// unevenly as `first` to `second`. This is McNemar's exact test, two-sided.
pub(super) fn chance_of_split(first: u64, second: u64) -> f64 {
    let size = (first + second) as f64;
    // Each binomial term follows from the last. Logarithms keep a large sample from underflowing.
    let mut log_term = size * 0.5_f64.ln();
    let mut tail = 0.0;
    for count in 0..=first.min(second) {
        tail += log_term.exp();
        log_term += ((size - count as f64) / (count as f64 + 1.0)).ln();
    }
    (2.0 * tail).min(1.0)
}
