//! `the outcome of command`: a program of the author's, given the reply as data only.

use std::ffi::OsString;
use std::io;
use std::time::Duration;

use tempfile::TempDir;
use tokio::process::Command;

use super::{GroundContext, GroundsConfig, MAX_GROUND, outcome};
use crate::child::{self, RunLimits};
use crate::environment::Environment;
use crate::value::{Text, Value};

const ALWAYS_PASSED: [&str; 4] = ["PATH", "HOME", "LANG", "TMPDIR"];

/// Runs the command `words` for at most `seconds`. `scratch` is the attempt's folder, which its
/// first command makes.
pub async fn run(
    config: &GroundsConfig,
    scratch: &mut Option<TempDir>,
    words: &[Text],
    seconds: u64,
    judged: GroundContext<'_>,
) -> Result<Value, String> {
    let (program, arguments) = words.split_first().ok_or("the command is empty")?;
    let not_run = |error: io::Error| format!("cannot run `{program}`: {error}");
    let passed = passed_variables(&config.environment, &config.pass_env);

    let mut command = child::command(program, &config.folder).map_err(not_run)?;
    command
        .args(arguments.iter().map(Text::as_str))
        .envs(passed);
    write_inputs(&mut command, scratch, judged)
        .map_err(|error| format!("cannot write to a scratch folder: {error}"))?;
    let limits = RunLimits::new(Duration::from_secs(seconds), MAX_GROUND);
    let reply = judged.reply.as_bytes();
    let finished = child::run_on_a_core(&mut command, reply, limits)
        .await
        .map_err(not_run)?;
    let secrets = config.environment.secrets_in(&config.pass_env);
    Ok(outcome::of(finished, seconds, &secrets))
}

/// Those of the variables that a quest's commands are given.
pub(crate) fn passed_variables<'a>(
    environment: &'a Environment,
    pass_env: &'a [String],
) -> impl Iterator<Item = (&'a OsString, &'a OsString)> {
    environment.iter().filter(|(name, _)| {
        ALWAYS_PASSED.iter().any(|passed| *name == passed)
            || pass_env.iter().any(|passed| *name == passed.as_str())
    })
}

/// Writes the reply and the item afresh, as an earlier command may have changed them.
fn write_inputs(
    command: &mut Command,
    scratch: &mut Option<TempDir>,
    judged: GroundContext,
) -> io::Result<()> {
    let folder = match scratch {
        Some(folder) => folder,
        None => scratch.insert(TempDir::with_prefix("reins-")?),
    };
    let submission = folder.path().join("submission");
    let item = folder.path().join("item.json");
    std::fs::write(&submission, judged.reply)?;
    std::fs::write(&item, judged.item.to_json())?;
    command
        .env("REINS_SCRATCH", folder.path())
        .env("REINS_SUBMISSION", submission)
        .env("REINS_ITEM", item);
    Ok(())
}
