//! `the outcome of command`: a program of the author's, given the reply as data only.

use std::ffi::OsString;
use std::io;
use std::time::Duration;

use tempfile::TempDir;
use tokio::process::Command;

use super::{CheckoutPlace, GroundContext, GroundsConfig, MAX_GROUND, outcome};
use crate::child::{self, Finished, RunLimits};
use crate::environment::{Environment, Secrets};
use crate::platform::{USUAL_VARIABLES, variable_name};
use crate::value::{Text, Value};

/// Runs the command `words` for at most `seconds`. `scratch` is the attempt's folder, which its
/// first command makes.
pub async fn run(
    config: &GroundsConfig,
    scratch: &mut Option<TempDir>,
    words: &[Text],
    seconds: u64,
    judged: GroundContext<'_>,
) -> Result<Value, String> {
    let mut command = prepare(config, words)?;
    write_inputs(&mut command, scratch, judged)
        .map_err(|error| format!("cannot write to a scratch folder: {error}"))?;
    let finished = finish(command, words, judged.reply, seconds).await?;
    Ok(outcome::of(finished, seconds, &secrets(config)))
}

/// Runs the command `words` in a checkout, with no input.
pub async fn run_at(
    config: &GroundsConfig,
    place: &CheckoutPlace,
    words: &[Text],
    seconds: u64,
) -> Result<Value, String> {
    let mut finished = finish(prepare(config, words)?, words, "", seconds).await?;
    finished.output = place.strip(finished.output);
    finished.errors = place.strip(finished.errors);
    Ok(outcome::of(finished, seconds, &secrets(config)))
}

fn prepare(config: &GroundsConfig, words: &[Text]) -> Result<Command, String> {
    let (program, arguments) = words.split_first().ok_or("the command is empty")?;
    let passed = passed_variables(&config.environment, &config.pass_env);

    let mut command =
        child::command(program, &config.folder, passed).map_err(|error| not_run(words, &error))?;
    command.args(arguments.iter().map(Text::as_str));
    Ok(command)
}

async fn finish(
    mut command: Command,
    words: &[Text],
    input: &str,
    seconds: u64,
) -> Result<Finished, String> {
    let limits = RunLimits::new(Duration::from_secs(seconds), MAX_GROUND);
    child::run_on_a_core(&mut command, input.as_bytes(), limits)
        .await
        .map_err(|error| not_run(words, &error))
}

fn not_run(words: &[Text], error: &io::Error) -> String {
    let program = words.first().map_or("", Text::as_str);
    format!("cannot run `{program}`: {error}")
}

fn secrets(config: &GroundsConfig) -> Secrets {
    config.environment.secrets_in(&config.pass_env)
}

/// Those of the variables that a quest's commands are given.
pub(crate) fn passed_variables<'a>(
    environment: &'a Environment,
    pass_env: &'a [String],
) -> impl Iterator<Item = (&'a OsString, &'a OsString)> {
    environment.iter().filter(|(name, _)| {
        USUAL_VARIABLES.iter().any(|passed| *name == passed)
            || pass_env
                .iter()
                .any(|passed| **name == variable_name(passed))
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
