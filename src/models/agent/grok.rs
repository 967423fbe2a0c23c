//! xAI's Grok CLI.

use std::path::PathBuf;

use toml::{Table, toml};

use super::home::PrivateHome;
use super::{
    AgentDriver, AgentResult, CallInput, Launch, command_guard, json_objects, only_model,
    system_text,
};
use crate::models::envelope::{is_type, text_of, whole_number};
use crate::models::process::ProcessOutput;
use crate::models::provider_error::ProviderError;
use crate::models::received::StopReason;
use crate::models::usage::tokens_with_cache;
use crate::models::{CallFailure, ReceivedReply};
use crate::turn::Tokens;
use crate::value::Value;

pub static DRIVER: AgentDriver = AgentDriver {
    program: "grok",
    login: "Run `grok login`, or set XAI_API_KEY.",
    options: &["schema", "effort", "max_turns"],
    probe: None,
    prepare,
    must_stop: None,
    read,
    work: super::working::grok::MODE,
};

/// The tables of the user's settings that say how to log in and which models there are.
const KEPT_SETTINGS: [&str; 7] = [
    "auth",
    "auth_provider",
    "grok_com_config",
    "endpoints",
    "model",
    "models",
    "model_providers",
];

const SWITCHED_OFF: [&str; 7] = [
    "GROK_MEMORY",
    "GROK_WORKFLOWS",
    "GROK_TURN_SUMMARY",
    "GROK_TITLE_REFRESH",
    "GROK_SESSION_RECAP",
    "GROK_TELEMETRY_ENABLED",
    "GROK_TELEMETRY_TRACE_UPLOAD",
];

const RETRIES: [&str; 2] = ["GROK_MAX_RETRIES", "GROK_TURN_TRANSIENT_RETRY"];

/// A model that cannot be reached, as its address is none.
const NO_MODEL: &str = "reins-none";

fn prepare(launch: &mut Launch, call: &CallInput) -> Result<(), CallFailure> {
    keep_only_the_login(launch)?;
    for name in RETRIES {
        launch.variable(name, "0");
    }
    ask(launch, call)?;
    // An empty list of tools would mean all of them, so one is allowed and then taken away.
    launch.flags("--tools read_file --disallowed-tools read_file,search_tool,use_tool --deny *");
    launch.flags("--permission-mode dontAsk --max-turns 1");
    launch.option("--system-prompt-override", system_text(call.request));
    if let Some(shape) = call.spec.shape(call.request) {
        launch.option("--json-schema", shape.json_schema().to_json());
    }
    Ok(())
}

/// Says where to run and what to ask of which model, and has the program do nothing besides.
pub(super) fn ask(launch: &mut Launch, call: &CallInput) -> Result<(), CallFailure> {
    for name in SWITCHED_OFF {
        launch.variable(name, "0");
    }
    let prompt = launch.file("prompt.txt", &escape_prompt(&call.request.prompt))?;
    launch.option("--prompt-file", prompt);
    launch.flags("--verbatim --output-format json --no-auto-update");
    launch.flags("--no-subagents --disable-web-search");
    launch.option("--cwd", launch.folder.clone());
    launch.model("-m", call.spec);
    launch.effort("--reasoning-effort", call.spec);
    Ok(())
}

pub(super) fn keep_only_the_login(launch: &mut Launch) -> Result<PrivateHome, CallFailure> {
    let moved_to = launch.environment.get("GROK_HOME").map(PathBuf::from);
    let home = launch.private_home(".grok", moved_to)?;
    // npm's launcher looks for the program in `bin`. The two files are an organization's policy.
    home.link(&["bin", "managed_config.toml", "requirements.toml"])?;
    let users = home
        .users_settings("config.toml", str::parse::<Table>)?
        .unwrap_or_default();
    home.write("config.toml", &settings(users).to_string())?;
    // A renewed login replaces its file under a lock beside it, so a link would not do.
    if let Some(folder) = &home.users_folder
        && launch.environment.get("GROK_AUTH_PATH").is_none()
    {
        launch.variable("GROK_AUTH_PATH", folder.join("auth.json"));
    }
    launch.variable("GROK_HOME", &home.folder);
    Ok(home)
}

fn settings(mut users: Table) -> Table {
    users.retain(|name, _| KEPT_SETTINGS.contains(&name));
    // No switch stops the paid call that gives a session its title, so that goes to no model.
    let unreachable = toml! {
        model = NO_MODEL
        base_url = "none:"
        hidden = true
    };
    set(&mut users, "model", NO_MODEL, unreachable.into());
    set(&mut users, "models", "session_summary", NO_MODEL.into());
    users
}

fn set(settings: &mut Table, table: &str, name: &str, value: toml::Value) {
    let section = settings.entry(table).or_insert(Table::new().into());
    if let Some(section) = section.as_table_mut() {
        section.insert(name.to_owned(), value);
    }
}

/// The prompt with no leading `/command` and no `@path`, which `--verbatim` does not prevent.
///
/// The program attaches the file that the first word after an `@` names. A backslash after the `@`
/// makes that a name inside the empty folder. The model sees it, so it is added only where needed.
fn escape_prompt(prompt: &str) -> String {
    let mut parts = prompt.split('@');
    let mut escaped = format!(
        "{}{}",
        command_guard(prompt),
        parts.next().unwrap_or_default()
    );
    for part in parts {
        let word = part.split_whitespace().next().unwrap_or_default();
        escaped.push('@');
        if may_leave_the_folder(word) {
            escaped.push('\\');
        }
        escaped.push_str(part);
    }
    escaped
}

fn may_leave_the_folder(path: &str) -> bool {
    let is_below = path.starts_with(char::is_alphanumeric) && !path.contains("..");
    path.starts_with(['.', '~']) || (path.contains('/') && !is_below)
}

fn read(output: &ProcessOutput, _: &Launch) -> Option<AgentResult> {
    let envelope = json_objects(&output.stdout).last()?;
    if is_type(&envelope, "error") {
        return Some(read_error(error_in(&envelope)));
    }
    // The structured copy has its numbers rounded, so the text comes first.
    let text = envelope.field("text").as_text()?;
    let text = if text.is_empty() {
        text_of(envelope.field("structuredOutput"))
    } else {
        text.to_owned()
    };
    let stop_reason = if output.stderr.contains("max turns reached") {
        StopReason::Other("it used a tool".to_owned())
    } else {
        StopReason::parse(envelope.field("stopReason"))
    };
    let model = only_model(envelope.field("modelUsage"));
    let outcome = AgentResult::replied(text, tokens_in(envelope.field("usage")), stop_reason);
    Some(outcome.map_reply(|received| ReceivedReply { model, ..received }))
}

pub(super) fn tokens_in(usage: &Value) -> Tokens {
    Tokens {
        reasoning: whole_number(usage.field("reasoning_tokens")),
        ..tokens_with_cache(usage)
    }
}

pub(super) fn error_in(envelope: &Value) -> ProviderError {
    let mut provider_error = ProviderError::from_envelope(envelope);
    if provider_error.message.contains("Unauthorized (401)") {
        provider_error.status = Some(401);
    }
    provider_error
}

fn read_error(provider_error: ProviderError) -> AgentResult {
    if provider_error.message.contains("max_tokens_truncation") {
        let stop_reason = StopReason::CutOff("max_tokens".to_owned());
        return AgentResult::replied(String::new(), Tokens::default(), stop_reason);
    }
    AgentResult::failed(provider_error)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn item_text_is_no_command_or_file() {
        assert_eq!(escape_prompt(" /compact"), "Message:\n /compact");
        let plain =
            "Ask kim@example.com, or @kim at example.com/@kim/posts. 3 @ $2, 4 @ 5/kg @@ -1 +1 @@";
        assert_eq!(escape_prompt(plain), plain);
        assert_eq!(
            escape_prompt(r"@/a @../b \@/c @ /d @@/e @f/../../g"),
            r"@\/a @\../b \@\/c @\ /d @@\/e @\f/../../g"
        );
        assert_eq!(escape_prompt("@\n\t/a @~/b"), "@\\\n\t/a @\\~/b");
    }
}
