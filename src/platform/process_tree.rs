//! A program and everything that it starts, as one thing that can be stopped.

use std::io;
use std::process::Stdio;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use tokio::process::{ChildStderr, ChildStdin, ChildStdout, Command};

use super::SchedulerCounts;
use super::system::tree::Tree;

/// The trees that have not been stopped.
static RUNNING: Mutex<Vec<Weak<ProcessTree>>> = Mutex::new(Vec::new());

/// A running program and its descendants. They all end when this is stopped or dropped, and when
/// reins dies, however that happens. None hears the terminal's Ctrl-C, so work in flight can
/// finish.
pub struct ProcessTree(Tree);

/// Where a program's standard error goes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ErrorOutput {
    Piped,
    Ours,
}

/// Our ends of a program's standard streams.
pub struct Pipes {
    pub stdin: ChildStdin,
    pub stdout: ChildStdout,
    /// `None` unless it is [`ErrorOutput::Piped`].
    pub stderr: Option<ChildStderr>,
}

impl ProcessTree {
    /// Starts `command`, which cannot be used again. The current tokio runtime will serve its
    /// pipes.
    pub fn spawn(command: &mut Command, errors: ErrorOutput) -> io::Result<(Arc<Self>, Pipes)> {
        command.stdin(Stdio::piped()).stdout(Stdio::piped());
        if errors == ErrorOutput::Piped {
            command.stderr(Stdio::piped());
        }
        let (tree, pipes) = Tree::spawn(command, errors)?;
        let tree = Arc::new(Self(tree));
        lock(&RUNNING).push(Arc::downgrade(&tree));
        Ok((tree, pipes))
    }

    /// Waits for the program itself to end, and gives its exit code, which is 128 + n after signal
    /// n. The code can be read once.
    pub async fn exit_code(&self) -> io::Result<i32> {
        self.0.exit_code().await
    }

    /// How long the tree's threads have run, and waited to run, so far.
    pub fn scheduler_counts(&self) -> SchedulerCounts {
        SchedulerCounts::of_tree(self.0.root)
    }

    /// Kills all that is left of the tree, and blocks until it is gone.
    pub fn stop(&self) {
        self.0.kill_and_wait();
        lock(&RUNNING).retain(|tree| !std::ptr::eq(tree.as_ptr(), self));
    }
}

impl Drop for ProcessTree {
    fn drop(&mut self) {
        self.stop();
    }
}

/// Ends the process at once, with every program that it started.
pub fn exit_with_children(code: i32) -> ! {
    // The lock is kept, which holds every job in `stop`, so none records its program's death as
    // trouble.
    let running = lock(&RUNNING);
    let trees: Vec<_> = running.iter().filter_map(Weak::upgrade).collect();
    for tree in &trees {
        tree.0.kill_and_wait();
    }
    std::process::exit(code)
}

pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
