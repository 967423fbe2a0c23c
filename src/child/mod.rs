//! Running other programs: once to their end with [`run`], or a line at a time with [`Dialogue`].
//!
//! Both start it with [`Child::spawn`], the only place where reins starts a process.
//!
//! One thread of this module's own feeds, drains and times every program. A caller that is held up,
//! as by a wait for the Log, therefore never makes a program stall or seem slow. However a program
//! ends, a dropped future included, nothing that it started is left running.

mod clock;
mod cores;
mod dialogue;
mod once;

use std::ffi::OsString;
use std::io;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

pub use cores::set_max_commands;
pub use dialogue::{Dialogue, NoLine};
pub use once::{Finished, RunLimits, Termination, run, run_on_a_core};
use tokio::process::Command;
use tokio::runtime::{Builder, Runtime};

use crate::platform::{self, ErrorOutput, Pipes, ProcessTree};
use crate::value::command_line;
use crate::{Error, ErrorKind, Result};

/// How long a program's leftover children, such as a `tee`, may go on writing its output.
const LINGER: Duration = Duration::from_millis(500);
/// On Windows each pipe takes a thread, and a program whose pipe had to wait for one would stall.
const MAX_THREADS: usize = 1 << 16;

/// Splits a command as a shell would, into its program and its arguments.
pub fn split(command: &str) -> Result<(String, Vec<String>)> {
    let invalid = |problem| {
        Error::of(
            ErrorKind::Usage,
            problem,
            "Write the program and its arguments, as in `python3 script.py`.",
        )
    };
    let mut words = command_line::words(command)
        .ok_or_else(|| invalid("the command has a quote left open"))?
        .into_iter();
    let program = words
        .next()
        .ok_or_else(|| invalid("the command is empty"))?;
    Ok((program, words.collect()))
}

/// `program`, to be run in `folder` with only these `variables`. A relative path starts at
/// `folder`.
pub fn command(
    program: &str,
    folder: &Path,
    variables: impl IntoIterator<Item = (impl Into<OsString>, impl Into<OsString>)>,
) -> io::Result<Command> {
    let folder = std::path::absolute(Path::new(".").join(folder))?;
    let owned = variables.into_iter();
    let owned = owned.map(|(name, value)| (name.into(), value.into()));
    platform::command(program, &folder, owned.collect()).map(Command::from)
}

/// A program that has been started. Dropping it kills the program and its descendants.
struct Child {
    tree: Arc<ProcessTree>,
    /// Where its pipes must be read and written.
    runtime: &'static Runtime,
}

impl Child {
    fn spawn(command: &mut Command, errors: ErrorOutput) -> io::Result<(Self, Pipes)> {
        let runtime = runtime()?;
        let _entered = runtime.enter();
        let (tree, pipes) = ProcessTree::spawn(command, errors)?;
        Ok((Self { tree, runtime }, pipes))
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        self.tree.stop();
    }
}

/// The runtime that serves every program. A fork, such as a worker of Python's `multiprocessing`,
/// has none of its threads, and so gets another.
fn runtime() -> io::Result<&'static Runtime> {
    static BY_PROCESS: Mutex<Option<(u32, &Runtime)>> = Mutex::new(None);

    let process = std::process::id();
    let mut known = BY_PROCESS.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some((_, runtime)) = known.filter(|(owner, _)| *owner == process) {
        return Ok(runtime);
    }
    let runtime = Builder::new_multi_thread()
        .worker_threads(1)
        .max_blocking_threads(MAX_THREADS)
        .enable_all()
        .build()?;
    let runtime = &*Box::leak(Box::new(runtime));
    *known = Some((process, runtime));
    Ok(runtime)
}
