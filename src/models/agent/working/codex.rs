//! Codex at work, in its `workspace-write` sandbox, which has no network.

use super::{WorkEnding, WorkMode, WorkReport};
use crate::models::CallFailure;
use crate::models::agent::codex::{ask, begin, original_error, tokens_in};
use crate::models::agent::{CallInput, Launch, json_objects, system_text};
use crate::models::envelope::{is_type, text_of};
use crate::models::process::ProcessOutput;
use crate::models::provider_error::ProviderError;
use crate::turn::Tokens;

pub const MODE: WorkMode = WorkMode { prepare, read };

const FEATURES_OFF: [&str; 8] = [
    "shell_snapshot",
    "image_generation",
    "multi_agent",
    "apps",
    "plugins",
    "goals",
    "hooks",
    "unbounded_connection_retries",
];

const SETTINGS: [&str; 7] = [
    "approval_policy=never",
    "web_search=disabled",
    "agents.enabled=false",
    "analytics.enabled=false",
    "tools.experimental_request_user_input.enabled=false",
    // A login shell may reset PATH, and so lose the tools that the gate runs.
    "allow_login_shell=false",
    // Its commands are otherwise given every key and token.
    "shell_environment_policy.ignore_default_excludes=false",
];

fn prepare(launch: &mut Launch, call: &CallInput) -> Result<(), CallFailure> {
    begin(launch, "workspace-write", &FEATURES_OFF, &SETTINGS)?;
    launch.keep_users_home();
    let system = toml::Value::from(system_text(call.request));
    launch.option("-c", format!("developer_instructions={system}"));
    ask(launch, call)
}

fn read(output: &ProcessOutput) -> WorkReport {
    let mut text = String::new();
    let mut tokens = Tokens::default();
    let mut ending = WorkEnding::Unknown;
    for event in json_objects(&output.stdout) {
        let item = event.field("item");
        match event.field("type").as_text() {
            Some("item.completed") if is_type(item, "agent_message") => {
                text = text_of(item.field("text"));
            }
            Some("turn.completed") => {
                tokens = tokens_in(event.field("usage"));
                ending = WorkEnding::Finished;
            }
            Some("turn.failed" | "error") => {
                ending = WorkEnding::Failed(original_error(ProviderError::from_envelope(&event)));
            }
            _ => {}
        }
    }
    WorkReport::new(text, tokens, ending)
}
