//! What reins needs from the operating system beyond the standard library: process trees, signals
//! and the identity of files. Only Unix is supported. File locks are the standard library's.

mod files;
mod folders;
mod keeper;
mod process_tree;
#[cfg(feature = "cli")]
mod replacement;
mod scheduling;
mod signals;

#[cfg(feature = "postgres")]
pub use files::is_private;
pub use files::{FileId, read_exact_at, symlink};
pub use folders::{NULL_DEVICE, detach_from_terminal, remove_tree};
pub use process_tree::{Pipes, ProcessTree, exit_with_children};
#[cfg(feature = "cli")]
pub use replacement::Replacement;
pub use scheduling::{CoreTime, SchedulerCounts};
pub use signals::StopSignals;
#[cfg(feature = "cli")]
pub use signals::survive_file_size_limit;
