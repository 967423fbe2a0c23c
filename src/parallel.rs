//! Work that is shared among the processor's cores, with the result that one core would give.

use std::num::NonZero;
use std::sync::{LazyLock, Mutex, PoisonError};
use std::{panic, thread};

/// As much as a process's first thread usually has.
const STACK_BYTES: usize = 8 << 20;

/// How many threads can run at once. Finding that out reads files, so it is done once.
pub fn cores() -> usize {
    static CORES: LazyLock<usize> =
        LazyLock::new(|| thread::available_parallelism().map_or(1, NonZero::get));
    *CORES
}

/// What `work` gives for each of `inputs`, in their order.
///
/// The caller's thread works too, and no other outlives the call. So there is no pool for a forked
/// process to wait on, and a thread that cannot be started costs only time.
pub fn map<T: Send, U: Send>(inputs: Vec<T>, work: impl Fn(T) -> U + Sync) -> Vec<U> {
    if inputs.len() < 2 {
        return inputs.into_iter().map(work).collect();
    }
    let threads = cores().min(inputs.len());
    let queue = Mutex::new(inputs.into_iter().enumerate());
    let waiting = || queue.lock().unwrap_or_else(PoisonError::into_inner);
    let work_through = || -> Vec<(usize, U)> {
        let taken = std::iter::from_fn(|| waiting().next());
        taken.map(|(index, input)| (index, work(input))).collect()
    };
    let mut outputs = thread::scope(|scope| {
        let start = |_| {
            let builder = thread::Builder::new().stack_size(STACK_BYTES);
            builder.spawn_scoped(scope, work_through).ok()
        };
        let wanted = (1..threads).take_while(|_| waiting().len() > 0);
        let others: Vec<_> = wanted.filter_map(start).collect();
        let mut outputs = work_through();
        for other in others {
            match other.join() {
                Ok(theirs) => outputs.extend(theirs),
                Err(payload) => panic::resume_unwind(payload),
            }
        }
        outputs
    });
    outputs.sort_unstable_by_key(|(index, _)| *index);
    outputs.into_iter().map(|(_, output)| output).collect()
}
