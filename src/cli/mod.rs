//! The `reins` command: arguments in, text out.
//!
//! Each command has a file with its `Args` and a `run` function, and `commands` lists them all.
//! `shared` holds the flags that every command takes, and opens what those flags name.

mod accuracy;
mod batches;
mod commands;
mod help;
mod input;
mod output;
mod shared;
mod signals;
mod wording;

mod check;
mod compare;
mod completions;
mod copy;
mod diff;
mod effects;
mod eval;
mod export;
mod fmt;
mod graph;
mod hook;
mod init;
mod judge;
mod log;
mod r#loop;
mod lsp;
mod mcp;
mod next;
mod recheck;
mod redo;
mod report;
mod review;
mod rules;
mod run;
mod scan;
mod serve;
mod status;
mod submit;
mod verify;
mod work;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::parser::ValueSource;
use clap::{CommandFactory, FromArgMatches, Parser};

use crate::{child, platform};
use commands::Command;
use output::{Output, notice};
use shared::SharedArgs;

/// Runs the command that the process's arguments name.
pub fn main() -> ExitCode {
    let arguments: Vec<_> = std::env::args_os().collect();
    ExitCode::from(run(&arguments, None))
}

/// Runs the command that `arguments` name, after the program's own name, and gives its exit code.
///
/// Inside another program, such as Python, `launcher` is the words that start reins again.
pub fn run(arguments: &[OsString], launcher: Option<Vec<OsString>>) -> u8 {
    platform::run_as_main(|| run_command(arguments, launcher))
}

fn run_command(arguments: &[OsString], launcher: Option<Vec<OsString>>) -> u8 {
    let CommandLine {
        command,
        mut shared,
    } = CommandLine::from_arguments(arguments);
    shared.launcher = launcher;
    if let Some(count) = shared.max_commands {
        child::set_max_commands(count);
    }

    let mut out = Output::open();
    let result = command.run(&shared, &mut out);
    let exit = out.flush_all().and(result).unwrap_or_else(|error| {
        notice(format_args!("error: {error}"));
        Exit::Refused
    });
    exit as u8
}

/// A model generates, a gate judges, a ratchet records.
#[derive(Parser)]
#[command(name = "reins", version)]
struct CommandLine {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    shared: SharedArgs,
}

impl CommandLine {
    /// Reads the arguments. For bad ones or `--help`, it prints the answer and exits.
    fn from_arguments(arguments: &[OsString]) -> Self {
        let matches = help::with_grouped_commands(Self::command())
            .try_get_matches_from(arguments)
            .unwrap_or_else(|error| {
                hook::exit_on_bad_arguments(&error, Self::command(), arguments)
            });
        let mut parsed = Self::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
        parsed.shared.quest_is_given =
            matches.value_source("quest") == Some(ValueSource::CommandLine);
        parsed
    }
}

/// How a command ended, as its exit code. An error is [`Exit::Refused`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Exit {
    Done = 0,
    /// A FAIL, a finding or a difference.
    Found = 1,
    /// Bad usage, document or input.
    Refused = 2,
    /// The loop stopped with items open.
    Unfinished = 3,
    Interrupted = 130,
}

impl Exit {
    fn found_if(found: bool) -> Self {
        if found { Self::Found } else { Self::Done }
    }
}
