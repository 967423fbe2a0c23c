//! Grok at work, in its `workspace` sandbox with the network taken from its commands.

use toml::toml;

use super::{WorkEnding, WorkMode, WorkReport, max_turns};
use crate::models::CallFailure;
use crate::models::agent::grok::{ask, error_in, keep_only_the_login, tokens_in};
use crate::models::agent::{CallInput, Launch, json_objects, only_model, system_text};
use crate::models::envelope::{is_type, text_of};
use crate::models::process::ProcessOutput;

pub const MODE: WorkMode = WorkMode { prepare, read };

/// What it would take from other programs' settings in the user's home, and run unasked.
const SWITCHED_OFF: [&str; 4] = [
    "GROK_CLAUDE_HOOKS_ENABLED",
    "GROK_CLAUDE_MCPS_ENABLED",
    "GROK_CURSOR_HOOKS_ENABLED",
    "GROK_CURSOR_MCPS_ENABLED",
];

fn prepare(launch: &mut Launch, call: &CallInput) -> Result<(), CallFailure> {
    let home = keep_only_the_login(launch)?;
    launch.keep_users_home();
    // The sandbox holds the program itself too, which must be able to save a renewed login.
    let writable: Vec<String> = (home.users_folder.iter())
        .filter(|folder| folder.is_dir())
        .map(|folder| folder.to_string_lossy().into_owned())
        .collect();
    let profile = toml! {
        [profiles.reins]
        extends = "workspace"
        restrict_network = true
        read_write = writable
    };
    home.write("sandbox.toml", &profile.to_string())?;
    for name in SWITCHED_OFF {
        launch.variable(name, "0");
    }

    ask(launch, call)?;
    launch.flags("--sandbox reins --always-approve --no-plan");
    launch.flags("--tools run_terminal_cmd,read_file,search_replace,write,list_dir,grep");
    launch.flags("--disallowed-tools search_tool,use_tool");
    launch.option("--rules", system_text(call.request));
    if let Some(limit) = max_turns(call) {
        launch.option("--max-turns", limit);
    }
    Ok(())
}

fn read(output: &ProcessOutput) -> WorkReport {
    let envelope = json_objects(&output.stdout).last().unwrap_or_default();
    let ending = if output.stderr.contains("max turns reached") {
        WorkEnding::OutOfTurns
    } else if is_type(&envelope, "error") {
        WorkEnding::Failed(error_in(&envelope))
    } else if envelope.field("text").is_null() {
        WorkEnding::Unknown
    } else {
        WorkEnding::Finished
    };
    let text = text_of(envelope.field("text"));
    let mut report = WorkReport::new(text, tokens_in(envelope.field("usage")), ending);
    report.reply.model = only_model(envelope.field("modelUsage"));
    report
}
