//! Running a program to its end, with a time limit and capped output.

use std::io;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::Command;

use super::clock::Clock;
use super::cores::take_core;
use super::{Child, LINGER};
use crate::platform::{ErrorOutput, Pipes, ProcessTree, printed_text};

/// The exit code after SIGKILL.
const KILLED: i32 = 128 + 9;

/// Why a program is no longer running.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Termination {
    /// With this code, which is 128 + n after signal n.
    Exited(i32),
    TimedOut,
    /// One of its outputs is a byte longer than the cap.
    Overflowed,
}

/// How a program ended, and what it had printed by then.
pub struct Finished {
    pub termination: Termination,
    pub output: String,
    pub errors: String,
}

/// When a program is stopped before its end.
#[derive(Clone, Copy)]
pub struct RunLimits {
    pub time: Duration,
    /// The most that it may print on each of its two outputs.
    pub bytes: usize,
    /// It is killed as soon as it prints, on either output, a line of which this holds.
    pub must_stop: Option<fn(&str) -> bool>,
}

impl RunLimits {
    /// Limits on time and on output alone.
    pub fn new(time: Duration, bytes: usize) -> Self {
        Self {
            time,
            bytes,
            must_stop: None,
        }
    }
}

/// Runs `command` on `input`, until it ends or meets one of the `limits`.
pub async fn run(command: &mut Command, input: &[u8], limits: RunLimits) -> io::Result<Finished> {
    run_by_clock(command, input, limits, Clock::Wall).await
}

/// Like [`run`], but first waits for a core that no other such command has. The time limit counts
/// neither that wait, nor any later one while the machine is busy.
pub async fn run_on_a_core(
    command: &mut Command,
    input: &[u8],
    limits: RunLimits,
) -> io::Result<Finished> {
    let _core = take_core().await?;
    run_by_clock(command, input, limits, Clock::Running).await
}

async fn run_by_clock(
    command: &mut Command,
    input: &[u8],
    limits: RunLimits,
    clock: Clock,
) -> io::Result<Finished> {
    let (child, pipes) = Child::spawn(command, ErrorOutput::Piped)?;
    let supervised = supervise(child.tree.clone(), pipes, input.to_vec(), limits, clock);
    child.runtime.spawn(supervised).await?
}

/// Feeds the program, collects what it prints, and at the end kills all that is left of it.
async fn supervise(
    tree: Arc<ProcessTree>,
    pipes: Pipes,
    input: Vec<u8>,
    limits: RunLimits,
    clock: Clock,
) -> io::Result<Finished> {
    let Pipes {
        mut stdin,
        stdout,
        stderr,
    } = pipes;
    // A program need not read its input, so a failure here means nothing.
    let feeding = tokio::spawn(async move { stdin.write_all(&input).await });

    let mut output = Vec::new();
    let mut errors = Vec::new();
    let drain = async {
        tokio::try_join!(
            read(Some(stdout), &mut output, limits),
            read(stderr, &mut errors, limits)
        )?;
        Ok(())
    };
    let termination = wait_for_termination(&tree, drain, limits.time, clock).await;

    feeding.abort();
    tokio::task::spawn_blocking(move || tree.stop()).await?;
    Ok(Finished {
        termination: termination?,
        output: printed_text(&output),
        errors: printed_text(&errors),
    })
}

/// Waits for the program to exit or run out of time, while `drain` reads its outputs.
async fn wait_for_termination(
    tree: &ProcessTree,
    drain: impl Future<Output = Result<(), DrainError>>,
    time: Duration,
    clock: Clock,
) -> io::Result<Termination> {
    let mut drain = pin!(drain);
    let mut exit = pin!(async {
        tokio::select! {
            biased;
            code = tree.exit_code() => code.map(Termination::Exited),
            () = clock.count_off(time, tree) => Ok(Termination::TimedOut),
        }
    });
    tokio::select! {
        drained = &mut drain => match drained {
            Ok(()) => exit.await,
            Err(error) => error.into_termination(),
        },
        termination = &mut exit => {
            let Ok(Termination::Exited(_)) = termination else {
                return termination;
            };
            // A child that it left behind may still hold the pipes, and gets a moment to finish.
            tokio::select! {
                biased;
                drained = drain => match drained {
                    Ok(()) => termination,
                    Err(error) => error.into_termination(),
                },
                () = Clock::Wall.count_off(LINGER, tree) => termination,
            }
        }
    }
}

/// Why an output was not read to its end.
enum DrainError {
    OverCap,
    MustStop,
    Io(io::Error),
}

impl DrainError {
    fn into_termination(self) -> io::Result<Termination> {
        match self {
            Self::OverCap => Ok(Termination::Overflowed),
            Self::MustStop => Ok(Termination::Exited(KILLED)),
            Self::Io(error) => Err(error),
        }
    }
}

async fn read(
    pipe: Option<impl AsyncRead + Unpin>,
    into: &mut Vec<u8>,
    limits: RunLimits,
) -> Result<(), DrainError> {
    let Some(pipe) = pipe else { return Ok(()) };
    let mut pipe = BufReader::new(pipe.take(limits.bytes as u64 + 1));
    if let Some(must_stop) = limits.must_stop {
        let mut line_start = 0;
        while pipe.read_until(b'\n', into).await.map_err(DrainError::Io)? > 0 {
            if must_stop(&String::from_utf8_lossy(&into[line_start..])) {
                into.extend_from_slice(pipe.buffer());
                return Err(DrainError::MustStop);
            }
            line_start = into.len();
        }
    } else {
        pipe.read_to_end(into).await.map_err(DrainError::Io)?;
    }
    if into.len() > limits.bytes {
        Err(DrainError::OverCap)
    } else {
        Ok(())
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_program_is_killed_at_a_line_on_either_output() {
        for redirection in ["", ">&2"] {
            let mut command = Command::new("sh");
            command.args([
                "-c",
                &format!("printf 'one\\nstop\\n' {redirection}; sleep 600"),
            ]);
            let limits = RunLimits {
                must_stop: Some(|line| line.trim() == "stop"),
                ..RunLimits::new(Duration::from_secs(600), 100)
            };
            let finished = run(&mut command, b"", limits).await.unwrap();
            assert_eq!(finished.termination, Termination::Exited(KILLED));
            assert_eq!(finished.output + &finished.errors, "one\nstop\n");
        }
    }
}
