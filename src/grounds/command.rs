//! `the outcome of command`: a program of the author's, given the reply as data only.

use std::io;
use std::time::Duration;

use tempfile::TempDir;
use tokio::process::Command;

use super::{MAX_GROUND, Setup, Subject, too_large};
use crate::child::{self, Ending};
use crate::environment::Environment;
use crate::value::{Text, Value};

const ALWAYS_PASSED: [&str; 4] = ["PATH", "HOME", "LANG", "TMPDIR"];
/// The exit code that `timeout(1)` gives.
const PAST_ITS_TIME: i32 = 124;

pub async fn run(
    setup: &Setup,
    scratch: &mut Option<TempDir>,
    words: &[Text],
    seconds: u64,
    subject: Subject<'_>,
) -> Result<Value, String> {
    let (program, arguments) = words.split_first().ok_or("the command is empty")?;
    let not_run = |error: io::Error| format!("cannot run `{program}`: {error}");
    let names = || ALWAYS_PASSED.into_iter().chain(setup.pass_env.iter().map(String::as_str));
    let passed: Environment = setup.environment.iter().filter(|(name, _)| names().any(|n| n == *name)).collect();

    let mut command = child::command(program, &setup.folder).map_err(not_run)?;
    command.args(arguments.iter().map(Text::as_str)).envs(passed.iter());
    hand_over(&mut command, scratch, subject).map_err(|error| format!("cannot write to a scratch folder: {error}"))?;
    let limit = Duration::from_secs(seconds);
    let mut finished = child::run(&mut command, subject.reply.as_bytes(), limit, MAX_GROUND).await.map_err(not_run)?;
    let code = match finished.ending {
        Ending::Exited(code) => code,
        Ending::Overflowed => return Err(too_large(&format!("the output of `{program}`"))),
        Ending::TimedOut => {
            let gap = if finished.errors.is_empty() || finished.errors.ends_with('\n') { "" } else { "\n" };
            finished.errors += &format!("{gap}The command was stopped at its time limit of {seconds} s.\n");
            PAST_ITS_TIME
        }
    };
    let secrets = passed.secrets();
    let (output, errors) = (secrets.hide_in_content(finished.output), secrets.hide_in_content(finished.errors));
    let data = Value::from_json(&output).ok().map(|data| ("data", data));
    let outcome = [("exit code", i64::from(code).into()), ("output", output.into()), ("errors", errors.into())];
    Ok(Value::object(outcome.into_iter().chain(data)))
}

/// Writes the reply and the item afresh, as an earlier command may have changed them.
fn hand_over(command: &mut Command, scratch: &mut Option<TempDir>, subject: Subject) -> io::Result<()> {
    let folder = match scratch {
        Some(folder) => folder,
        None => scratch.insert(TempDir::with_prefix("reins-")?),
    };
    let (submission, item) = (folder.path().join("submission"), folder.path().join("item.json"));
    std::fs::write(&submission, subject.reply)?;
    std::fs::write(&item, subject.item.to_json())?;
    command.env("REINS_SCRATCH", folder.path()).env("REINS_SUBMISSION", submission).env("REINS_ITEM", item);
    Ok(())
}
