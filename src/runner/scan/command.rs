//! `items: {command: …}`: the rows that a command prints.

use std::path::Path;
use std::time::Duration;

use super::made::MadeSource;
use super::source::ItemSource;
use crate::child::{self, Finished, RunLimits, Termination};
use crate::environment::Environment;
use crate::interrupt::{BlockingRuntime, Interrupt};
use crate::items::{self, Origin};
use crate::log::Log;
use crate::value::{Text, text};
use crate::{Error, ErrorKind, Result, grounds};

const TIME_LIMIT: Duration = Duration::from_secs(30 * 60);
const MAX_OUTPUT_BYTES: usize = 256 << 20;
/// How many lines of a failed command's standard error are quoted.
const TAIL_LINES: usize = 6;

/// A command that lists a quest's items.
pub(super) struct CommandSource<'a> {
    pub source: ItemSource<'a>,
    pub command: &'a str,
    /// The field by which rows are gathered into items.
    pub key: Option<&'a str>,
}

impl MadeSource for CommandSource<'_> {
    /// What the command would print now is unknown, and may be slow to find out.
    fn version(&self) -> Result<Text> {
        Ok("command".into())
    }

    fn rows(&self, log: &mut Log, interrupt: &Interrupt) -> Result<Origin> {
        let mut blocking = BlockingRuntime::default();
        blocking.interrupt = interrupt.clone();
        let output = match self.source.runtime {
            Some(runtime) => runtime.with_folder_of_tip(log, &blocking, |folder, strip| {
                Ok(strip(&self.output_in(folder, &blocking)?))
            })?,
            None => self.output_in(self.source.places.folder(), &blocking)?,
        };
        items::printed_rows(&output, self.key)
    }

    fn is_harmless(&self) -> bool {
        false
    }
}

impl CommandSource<'_> {
    /// What the command prints in `folder`, with the variables that a gate's commands get.
    fn output_in(&self, folder: &Path, blocking: &BlockingRuntime) -> Result<String> {
        let pass_env = &self.source.documents.quest.settings.pass_env;
        let environment = Environment::default();
        let (program, arguments) = child::split(self.command)?;
        let not_run = |error| self.failure(ErrorKind::Io, format!("cannot be run: {error}"));
        let variables = grounds::passed_variables(&environment, pass_env);
        let mut command = child::command(&program, folder, variables).map_err(not_run)?;
        command.args(arguments);

        let limits = RunLimits::new(TIME_LIMIT, MAX_OUTPUT_BYTES);
        let finished = blocking
            .block_on(child::run(&mut command, b"", limits))
            .map_err(|why| self.failure(why.kind(), format!("was given up: {why}")))?
            .map_err(not_run)?;

        let secrets = environment.secrets_in(pass_env);
        self.output_of(Finished {
            termination: finished.termination,
            output: secrets.hide_in_content(finished.output),
            errors: secrets.hide_in_message(finished.errors),
        })
    }

    /// A linter exits with an error when it has findings, so only silence makes that a failure.
    fn output_of(&self, finished: Finished) -> Result<String> {
        let (kind, what) = match finished.termination {
            Termination::Exited(code) if code == 0 || !text::is_blank(&finished.output) => {
                return Ok(finished.output);
            }
            Termination::Exited(code) => {
                let lines: Vec<_> = finished.errors.trim_end().lines().collect();
                let tail = lines[lines.len().saturating_sub(TAIL_LINES)..].join("\n");
                let tail = text::truncate(&tail, 1000);
                let what = format!("printed no items, and exited with {code}\n{tail}");
                (ErrorKind::Input, what.trim_end().to_owned())
            }
            Termination::TimedOut => {
                let minutes = TIME_LIMIT.as_secs() / 60;
                (ErrorKind::Limit, format!("ran for over {minutes} minutes"))
            }
            Termination::Overflowed => {
                let mebibytes = MAX_OUTPUT_BYTES >> 20;
                (ErrorKind::Limit, format!("printed over {mebibytes} MiB"))
            }
        };
        Err(self.failure(kind, what))
    }

    fn failure(&self, kind: ErrorKind, what: String) -> Error {
        Error::of(
            kind,
            format!("the items' command `{}` {what}", self.command),
            "Try it in the quest's folder. It has no shell, and must print the items on its \
             standard output.",
        )
    }
}
