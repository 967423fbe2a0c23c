//! Running a model's program: what `exec:` and the agents share.

use std::io;
use std::path::Path;
use std::time::Duration;

use tokio::process::Command;

use super::{CallFailure, MAX_ENVELOPE};
use crate::child::{self, Finished, RunLimits, Termination};
use crate::environment::Environment;
use crate::repository::locates_git;
use crate::{Error, ErrorKind};

/// How many lines of a failed program's standard error are quoted.
const TAIL_LINES: usize = 4;

/// A model's program, about to be run once.
pub struct ModelProcess<'a> {
    program: &'a str,
    /// For the caller to add arguments and variables to.
    pub command: Command,
}

/// A program that has ended.
pub struct ProcessOutput {
    pub code: i32,
    /// Whether it was stopped at a limit, which only a program at work survives.
    pub was_cut_short: bool,
    pub stdout: String,
    pub stderr: String,
}

impl<'a> ModelProcess<'a> {
    /// Prepares `program` to run in `folder`, with all of `environment`.
    pub fn new(
        program: &'a str,
        folder: &Path,
        environment: &Environment,
    ) -> Result<Self, CallFailure> {
        let command = child::command(program, folder, environment.iter())
            .map_err(|error| cannot_run(program, &error))?;
        Ok(Self { program, command })
    }

    /// Runs it on `input`. It is killed as soon as it prints a line of which `must_stop` holds.
    pub async fn run(
        mut self,
        input: &str,
        timeout: Duration,
        must_stop: Option<fn(&str) -> bool>,
    ) -> Result<ProcessOutput, CallFailure> {
        let program = self.program;
        let limits = RunLimits {
            must_stop,
            ..RunLimits::new(timeout, MAX_ENVELOPE)
        };
        let finished = self.finish(input, limits).await?;
        match finished.termination {
            Termination::Exited(_) => Ok(finished.into()),
            Termination::TimedOut => Err(CallFailure::outage(format!(
                "`{program}` gave no reply in {timeout:?}"
            ))),
            Termination::Overflowed => Err(CallFailure::Item(format!(
                "`{program}` printed more than {} MiB",
                MAX_ENVELOPE >> 20
            ))),
        }
    }

    /// Runs it on `input` in a workspace, where what it has done counts even if it is stopped.
    pub async fn work(
        mut self,
        input: &str,
        timeout: Duration,
    ) -> Result<ProcessOutput, CallFailure> {
        // These would turn its git from the workspace to the repository that reins was run in.
        let variables = self.command.as_std().get_envs();
        let names: Vec<_> = variables.map(|(name, _)| name.to_owned()).collect();
        for name in names.iter().filter(|name| locates_git(name)) {
            self.command.env_remove(name);
        }
        // Some programs believe this over the folder that they are in.
        if let Some(folder) = self.command.as_std().get_current_dir().map(Path::to_owned) {
            self.command.env("PWD", folder);
        }
        let limits = RunLimits::new(timeout, MAX_ENVELOPE);
        Ok(self.finish(input, limits).await?.into())
    }

    async fn finish(&mut self, input: &str, limits: RunLimits) -> Result<Finished, CallFailure> {
        let finished = child::run(&mut self.command, input.as_bytes(), limits).await;
        finished.map_err(|error| cannot_run(self.program, &error))
    }
}

impl From<Finished> for ProcessOutput {
    fn from(finished: Finished) -> Self {
        let (code, was_cut_short) = match finished.termination {
            Termination::Exited(code) => (code, false),
            Termination::TimedOut | Termination::Overflowed => (1, true),
        };
        Self {
            code,
            was_cut_short,
            stdout: finished.output,
            stderr: finished.errors,
        }
    }
}

impl ProcessOutput {
    /// The exit code and the end of standard error, where the cause of a failure usually is.
    pub fn stderr_tail(&self) -> String {
        let filled = self.stderr.lines().filter(|line| !line.trim().is_empty());
        let mut tail: Vec<_> = filled.rev().take(TAIL_LINES).collect();
        tail.reverse();
        format!("exit code {}. {}", self.code, tail.join("\n"))
    }

    /// Likewise, with the last line of standard output unless that is part of some JSON.
    pub fn last_words(&self) -> String {
        let last_line = self.stdout.trim_end().lines().next_back();
        let words = last_line.filter(|line| !line.starts_with(['{', '}', ' ']));
        format!("{} {}", self.stderr_tail(), words.unwrap_or_default())
    }
}

fn cannot_run(program: &str, error: &io::Error) -> CallFailure {
    let cause = format!("cannot run `{program}`: {error}");
    let help = match error.kind() {
        io::ErrorKind::NotFound => "Install it, or check its name and PATH.",
        io::ErrorKind::PermissionDenied => "Make it executable, with chmod +x.",
        // Some programs take the item's system text as an argument.
        io::ErrorKind::ArgumentListTooLong | io::ErrorKind::InvalidInput => {
            return CallFailure::Item(cause);
        }
        _ => return CallFailure::outage(cause),
    };
    CallFailure::Fatal(Error::of(ErrorKind::Model, cause, help))
}
