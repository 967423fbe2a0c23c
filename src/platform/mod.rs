//! What reins needs from the operating system beyond the standard library. File locks are the
//! standard library's.
//!
//! `unix` and `windows` export the same names, and the files beside them are written once for
//! both. `docs/platforms.md` lists what differs for users.

mod files;
mod paths;
mod process_tree;
#[cfg(feature = "cli")]
mod replacement;
mod scheduling;
#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

pub use files::{remove_tree, replace};
pub use paths::{
    cache_folder, has_folder, is_batch_file, is_ordinary_name, real_path, with_slashes,
};
pub use process_tree::{ErrorOutput, Pipes, ProcessTree, exit_with_children};
#[cfg(feature = "cli")]
pub use replacement::Replacement;
pub use scheduling::{CoreTime, SchedulerCounts};
#[cfg(feature = "postgres")]
pub use system::files::is_private;
pub use system::files::{
    FileId, allow_open_files, is_in_use, is_visible_file, link, read_exact_at,
};
pub use system::programs::{
    HOME_VARIABLE, PROGRAM_ENDINGS, USUAL_VARIABLES, command, detach_from_terminal, find_program,
    printed_text, variable_name,
};
pub use system::signals::StopSignals;
#[cfg(feature = "cli")]
pub use system::start::run_as_main;
#[cfg(unix)]
use unix as system;
#[cfg(windows)]
use windows as system;
