//! Running a program in a process group of its own, with a time limit and capped output.

use std::io;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::pin::pin;
use std::process::Stdio;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process_group};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt};
use tokio::process::Command;

use crate::{Error, Result};

/// How long a program's leftover children may keep its output open.
const LINGER: Duration = Duration::from_millis(500);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// With this code, which is 128 + n after signal n.
    Exited(i32),
    TimedOut,
    /// One of its outputs is a byte longer than the cap.
    Overflowed,
}

pub struct Finished {
    pub ending: Ending,
    pub output: String,
    pub errors: String,
}

/// The process group led by a child. Dropping it kills all that is left of the group.
pub struct Group(Option<Pid>);

/// The leaders of the groups that are alive.
static LEADERS: Mutex<Vec<Pid>> = Mutex::new(Vec::new());

fn leaders() -> MutexGuard<'static, Vec<Pid>> {
    LEADERS.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Group {
    pub fn led_by(child: u32) -> Self {
        let leader = i32::try_from(child).ok().and_then(Pid::from_raw);
        leaders().extend(leader);
        Self(leader)
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        if let Some(leader) = self.0 {
            leaders().retain(|other| *other != leader);
            // It fails when the group has already gone.
            kill_process_group(leader, Signal::KILL).ok();
        }
    }
}

/// Ends the process at once, with every program that it started.
pub fn exit_with_children(code: i32) -> ! {
    // The lock is kept, so that no job goes on to record its program's death as trouble.
    let leaders = leaders();
    for leader in leaders.iter() {
        kill_process_group(*leader, Signal::KILL).ok();
    }
    std::process::exit(code)
}

/// Splits a command as a shell would, into its program and its arguments.
pub fn split(command: &str) -> Result<(String, Vec<String>)> {
    let wrong = |problem| Error::new(problem, "Write the program and its arguments, as in `python3 script.py`.");
    let mut words = shell_words::split(command).map_err(|_| wrong("the command has a quote left open"))?.into_iter();
    let program = words.next().ok_or_else(|| wrong("the command is empty"))?;
    Ok((program, words.collect()))
}

/// `program`, to be run in `folder` with an empty environment. A relative path starts at `folder`.
pub fn command(program: &str, folder: &Path) -> io::Result<Command> {
    let folder = std::path::absolute(Path::new(".").join(folder))?;
    let mut command = if program.contains('/') { Command::new(folder.join(program)) } else { Command::new(program) };
    command.current_dir(folder).env_clear();
    Ok(command)
}

/// Runs `command` on `input`. However it ends, a dropped future included, its children are killed.
pub async fn run(command: &mut Command, input: &[u8], limit: Duration, cap: usize) -> io::Result<Finished> {
    // A terminal's Ctrl-C goes to our group only, so work in flight can finish.
    command.process_group(0).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn()?;
    let group = child.id().map(Group::led_by);
    let (stdin, stdout, stderr) = (child.stdin.take(), child.stdout.take(), child.stderr.take());
    let (mut output, mut errors) = (Vec::new(), Vec::new());
    let ending = {
        let feed = async {
            if let Some(mut stdin) = stdin {
                // A program need not read its input.
                stdin.write_all(input).await.ok();
            }
            std::future::pending().await
        };
        let mut drain =
            pin!(async { tokio::try_join!(read(stdout, &mut output, cap), read(stderr, &mut errors, cap)) });
        let wait = async {
            let (status, drained) = tokio::select! {
                status = child.wait() => (status?, tokio::time::timeout(LINGER, &mut drain).await.ok()),
                drained = &mut drain => match drained {
                    Ok(_) => (child.wait().await?, None),
                    Err(error) => return Err(error),
                },
            };
            drained.transpose()?;
            Ok(status.code().unwrap_or_else(|| 128 + status.signal().unwrap_or(0)))
        };
        tokio::select! {
            ended = tokio::time::timeout(limit, wait) => match ended {
                Ok(Ok(code)) => Ending::Exited(code),
                Ok(Err(error)) if error.kind() == io::ErrorKind::FileTooLarge => Ending::Overflowed,
                Ok(Err(error)) => return Err(error),
                Err(_) => Ending::TimedOut,
            },
            never = feed => never,
        }
    };
    drop(group);
    let text = |bytes: Vec<u8>| String::from_utf8_lossy(&bytes).into_owned();
    Ok(Finished { ending, output: text(output), errors: text(errors) })
}

async fn read(pipe: Option<impl AsyncRead + Unpin>, into: &mut Vec<u8>, cap: usize) -> io::Result<()> {
    if let Some(pipe) = pipe {
        pipe.take(cap as u64 + 1).read_to_end(into).await?;
    }
    if into.len() > cap { Err(io::ErrorKind::FileTooLarge.into()) } else { Ok(()) }
}
