//! How long a tree of processes has run on a core, and how long it has waited for one.

use std::fs;
use std::path::Path;
use std::time::Duration;

use rustc_hash::FxHashMap;

/// More threads than this are not looked at, so that a runaway program cannot hold up its own
/// timer.
const MAX_THREADS: usize = 1024;

/// The scheduler's counts for each thread of a tree, at one moment. Only Linux gives any.
#[derive(Default)]
pub struct SchedulerCounts(FxHashMap<String, CoreTime>);

/// Time spent on a core, and time spent ready to run while other programs had the cores.
#[derive(Clone, Copy, Debug, Default)]
pub struct CoreTime {
    pub ran: Duration,
    pub waited: Duration,
}

impl SchedulerCounts {
    /// The counts of the process `root` and its descendants. Those that end meanwhile are left out.
    pub(super) fn of_tree(root: u32) -> Self {
        let mut counts = FxHashMap::default();
        let root = cfg!(target_os = "linux").then(|| root.to_string());
        let mut processes = Vec::from_iter(root);
        while let Some(process) = processes.pop() {
            let Ok(threads) = fs::read_dir(format!("/proc/{process}/task")) else {
                continue;
            };
            for thread in threads.flatten().take(MAX_THREADS - counts.len()) {
                let folder = thread.path();
                let children = fs::read_to_string(folder.join("children")).unwrap_or_default();
                processes.extend(children.split_whitespace().map(str::to_owned));
                if let Some(time) = core_time(&folder) {
                    counts.insert(thread.file_name().to_string_lossy().into_owned(), time);
                }
            }
        }
        Self(counts)
    }

    /// Since `earlier`: what all the threads together ran, and the longest that any one waited.
    pub fn since(&self, earlier: &Self) -> CoreTime {
        let mut total = CoreTime::default();
        for (thread, now) in &self.0 {
            let before = earlier.0.get(thread).copied().unwrap_or_default();
            total.ran += now.ran.saturating_sub(before.ran);
            total.waited = total.waited.max(now.waited.saturating_sub(before.waited));
        }
        total
    }
}

fn core_time(thread: &Path) -> Option<CoreTime> {
    let line = fs::read_to_string(thread.join("schedstat")).ok()?;
    let mut times = line
        .split_whitespace()
        .map(|nanoseconds| nanoseconds.parse().ok().map(Duration::from_nanos));
    Some(CoreTime {
        ran: times.next()??,
        waited: times.next()??,
    })
}
