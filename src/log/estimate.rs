//! How many PASSes are wrong, going by those that were drawn at random and decided.

use serde::Serialize;

use super::Tally;
use crate::turn::State;

/// So many standard deviations hold 95% of a normal distribution.
pub const Z_95: f64 = 1.959_964;

/// What a sample says of all the PASS items. Shares are from 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Estimate {
    /// How many drawn items were decided.
    pub sampled: u64,
    /// How many of those were rejected or corrected.
    pub wrong: u64,
    /// Their share of the sample.
    pub rate: f64,
    /// The lower end of that share's 95% interval, by Wilson's method.
    pub low: f64,
    /// Its upper end.
    pub high: f64,
    /// How many PASS items there are.
    pub passes: u64,
    /// How many of them are wrong at that rate.
    pub wrong_passes: u64,
}

impl Tally {
    /// The estimate of wrong PASSes, once any drawn item has been decided.
    pub fn estimate(&self) -> Option<Estimate> {
        let (right, wrong) = self.sampled();
        let sampled = right + wrong;
        if sampled == 0 {
            return None;
        }
        let rate = wrong as f64 / sampled as f64;
        let [low, high] = wilson_interval(rate, sampled as f64);
        let passes = self.in_state(State::Pass);
        Some(Estimate {
            sampled,
            wrong,
            rate,
            low,
            high,
            passes,
            wrong_passes: (rate * passes as f64).round() as u64,
        })
    }
}

/// Unlike the usual interval, this one holds for a small sample, and for one with nothing wrong.
pub fn wilson_interval(rate: f64, size: f64) -> [f64; 2] {
    let weight = Z_95 * Z_95 / size;
    let centre = (rate + weight / 2.0) / (1.0 + weight);
    let spread = Z_95 * ((rate * (1.0 - rate) + weight / 4.0) / size).sqrt() / (1.0 + weight);
    [
        (centre - spread).clamp(0.0, rate),
        (centre + spread).clamp(rate, 1.0),
    ]
}
