//! The compiled part of the Python package: the library's calls, with Python's values.
//!
//! No thread that is started here ever touches Python. Work that may wait runs on such a thread,
//! while the caller's own watches for Ctrl-C and calls the caller's functions.
#![forbid(unsafe_code)]
#![deny(clippy::unwrap_used, clippy::expect_used)]

mod error;
mod function;
mod plan;
mod referee;
mod session;
mod task;
mod value;
mod verdict;

use std::ffi::OsString;
use std::panic::catch_unwind;

use pyo3::prelude::*;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// The exit code of a Rust program that has panicked.
const PANICKED: u8 = 101;

/// Runs the `reins` command, and ends the process with its exit code.
#[pyfunction]
fn run_command(arguments: Vec<OsString>, launcher: Vec<OsString>) {
    let code = catch_unwind(|| tangeul::cli::run(&arguments, Some(launcher)));
    std::process::exit(code.unwrap_or(PANICKED).into())
}

#[pymodule]
mod native {
    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    #[pymodule_export]
    use super::function::Call;
    #[pymodule_export]
    use super::referee::Referee;
    #[pymodule_export]
    use super::run_command;
    #[pymodule_export]
    use super::session::OpenSession;
    #[pymodule_export]
    use super::task::Task;
    #[pymodule_export]
    use super::verdict::{Verdict, restore_verdict};
}
