//! A process tree under a [keeper].

use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::process::CommandExt;
use std::process::Child;
use std::sync::Mutex;

use tokio::net::UnixStream;
use tokio::process::{ChildStderr, ChildStdin, ChildStdout, Command};

use super::keeper;
use super::programs::detach_from_terminal;
use crate::platform::process_tree::lock;
use crate::platform::{ErrorOutput, Pipes};

/// What a [`ProcessTree`](crate::platform::ProcessTree) is on this system.
pub struct Tree {
    /// The keeper's number. It is kept apart, since `keeper` is locked while it is waited for.
    pub root: u32,
    keeper: Mutex<Child>,
    /// The keeper writes the program's exit code here. Closing it tells the keeper to kill the
    /// tree.
    lifeline: UnixStream,
}

impl Tree {
    pub fn spawn(command: &mut Command, _: ErrorOutput) -> io::Result<(Self, Pipes)> {
        let (lifeline, keeper_end) = std::os::unix::net::UnixStream::pair()?;
        lifeline.set_nonblocking(true)?;
        let lifeline = UnixStream::from_std(lifeline)?;

        let command = command.as_std_mut();
        detach_from_terminal(command);
        let keeper_fd = keeper_end.as_raw_fd();
        // SAFETY: this runs between fork and exec, as `fork_program` requires, and `keeper_end` is
        // still open then.
        unsafe { command.pre_exec(move || keeper::fork_program(keeper_fd)) };
        let mut keeper = command.spawn()?;

        let stdin = keeper.stdin.take();
        let stdout = keeper.stdout.take();
        let stderr = keeper.stderr.take();
        let pipes = Pipes {
            stdin: ChildStdin::from_std(stdin.ok_or(io::ErrorKind::BrokenPipe)?)?,
            stdout: ChildStdout::from_std(stdout.ok_or(io::ErrorKind::BrokenPipe)?)?,
            stderr: stderr.map(ChildStderr::from_std).transpose()?,
        };
        let tree = Self {
            root: keeper.id(),
            keeper: Mutex::new(keeper),
            lifeline,
        };
        Ok((tree, pipes))
    }

    pub async fn exit_code(&self) -> io::Result<i32> {
        let mut code = [0];
        loop {
            self.lifeline.readable().await?;
            match self.lifeline.try_read(&mut code) {
                // The keeper was killed, and the program with it.
                Ok(0) => return Err(io::Error::other("it was killed from outside")),
                Ok(_) => return Ok(code[0].into()),
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => {}
                Err(error) => return Err(error),
            }
        }
    }

    pub fn kill_and_wait(&self) {
        // SAFETY: the socket is open for as long as `self` lives.
        unsafe { libc::shutdown(self.lifeline.as_raw_fd(), libc::SHUT_WR) };
        // It fails only when the keeper has already been waited for.
        lock(&self.keeper).wait().ok();
    }
}
