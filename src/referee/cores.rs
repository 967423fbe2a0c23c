//! Shares independent pieces of work among the cores.

use std::num::NonZeroUsize;
use std::sync::{LazyLock, Mutex, PoisonError};
use std::thread;

/// Finding this out reads several files.
static CORES: LazyLock<usize> =
    LazyLock::new(|| thread::available_parallelism().map_or(1, NonZeroUsize::get));

/// Cases differ in cost, and a core may be busy. With many small shares the threads end together.
const SHARES_PER_THREAD: usize = 32;
/// As much as a main thread has.
const STACK_BYTES: usize = 8 << 20;

/// What `work` makes of each case, in order. The calling thread takes part.
pub fn map<T: Sync, R: Send>(cases: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    if cases.len() < 2 || *CORES == 1 {
        return cases.iter().map(work).collect();
    }
    let share_length = cases.len().div_ceil(*CORES * SHARES_PER_THREAD);
    let shares = cases.chunks(share_length);
    let helper_count = shares.len().min(*CORES) - 1;
    let mut results: Vec<Vec<R>> = shares.clone().map(|_| Vec::new()).collect();

    let waiting = Mutex::new(shares.zip(&mut results));
    let lock_waiting = || waiting.lock().unwrap_or_else(PoisonError::into_inner);
    let take_share = || lock_waiting().next();
    let work_shares = || {
        while let Some((share, results)) = take_share() {
            *results = share.iter().map(&work).collect();
        }
    };
    thread::scope(|scope| {
        for _ in 0..helper_count {
            // Light work may be done before all have started. If one cannot start, the others do
            // its part.
            let helper = thread::Builder::new().stack_size(STACK_BYTES);
            if lock_waiting().len() == 0 || helper.spawn_scoped(scope, work_shares).is_err() {
                break;
            }
        }
        work_shares();
    });

    let mut in_order = Vec::with_capacity(cases.len());
    in_order.extend(results.into_iter().flatten());
    in_order
}
