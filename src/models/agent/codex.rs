//! OpenAI's Codex CLI.
//!
//! Some of its tools have no switch: they come with the model's entry in its catalog. So it is
//! given a copy of its own catalog that lacks them. Should a model call one all the same, the call
//! fails, and the reply is not judged.

use std::path::{Path, PathBuf};

use serde_json::{Value as Json, json};

use super::{
    AgentDriver, AgentResult, CallInput, Launch, Probe, json_objects, system_text, used_a_tool,
};
use crate::models::envelope::{is_type, text_of, whole_number};
use crate::models::process::ProcessOutput;
use crate::models::provider_error::ProviderError;
use crate::models::received::StopReason;
use crate::models::usage::tokens;
use crate::models::{CallFailure, schema};
use crate::turn::Tokens;
use crate::value::Value;

pub static DRIVER: AgentDriver = AgentDriver {
    program: "codex",
    login: "Run `codex login`, or set CODEX_API_KEY. The login must be in auth.json, not \
            in a keyring.",
    options: &["schema", "effort"],
    probe: Some(Probe {
        prepare: ask_for_catalog,
        read: catalog_without_tools,
    }),
    prepare,
    must_stop: Some(must_stop),
    read,
    work: super::working::codex::MODE,
};

/// A version that lacks one of these refuses to run, and so is never used unguarded.
const FEATURES_OFF: [&str; 13] = [
    "shell_tool",
    "unified_exec",
    "shell_snapshot",
    "code_mode_host",
    "view_image",
    "image_generation",
    "multi_agent",
    "apps",
    "plugins",
    "goals",
    "sleep_tool",
    "hooks",
    "unbounded_connection_retries",
];

const SETTINGS: [&str; 13] = [
    "approval_policy=never",
    "web_search=disabled",
    "agents.enabled=false",
    "tools.update_plan.enabled=false",
    "tools.experimental_request_user_input.enabled=false",
    "skills.bundled.enabled=false",
    "skills.include_instructions=false",
    "project_doc_max_bytes=0",
    // Or a Git repository above the empty folder would lend it its skills.
    "project_root_markers=[]",
    // With this on and no tools, the system text is sent twice.
    "features.incremental_tools=false",
    "include_permissions_instructions=false",
    "include_environment_context=false",
    "analytics.enabled=false",
];

/// The kinds of item that are no use of a tool.
const WORDS_ONLY: [&str; 4] = ["agent_message", "reasoning", "todo_list", "error"];
/// Begins the only trace, on standard error, of a call to a tool that is missing or that failed.
const TOOL_ERROR: &str = "codex_core::tools::router: error=";
/// Comes before the reason for a cut-off or a refusal.
const INCOMPLETE: &str = "Incomplete response returned, reason: ";

fn keep_only_the_login(launch: &mut Launch) -> Result<(), CallFailure> {
    let moved_to = launch.environment.get("CODEX_HOME").map(PathBuf::from);
    let home = launch.private_home(".codex", moved_to)?;
    home.link(&["auth.json", ".env", "installation_id"])?;
    launch.variable("CODEX_HOME", home.folder);
    Ok(())
}

fn ask_for_catalog(launch: &mut Launch) -> Result<(), CallFailure> {
    launch.flags("debug models");
    keep_only_the_login(launch)
}

fn catalog_without_tools(printed: &str) -> Option<String> {
    let mut catalog: Json = serde_json::from_str(printed).ok()?;
    for model in catalog.get_mut("models")?.as_array_mut()? {
        let model = model.as_object_mut()?;
        for field in ["tool_mode", "apply_patch_tool_type", "multi_agent_version"] {
            model.remove(field);
        }
        model.insert("experimental_supported_tools".to_owned(), json!([]));
        model.insert("supports_search_tool".to_owned(), json!(false));
    }
    Some(catalog.to_string())
}

fn prepare(launch: &mut Launch, call: &CallInput) -> Result<(), CallFailure> {
    begin(launch, "read-only", &FEATURES_OFF, &SETTINGS)?;
    launch.variable("RUST_LOG", "error");
    if let Some(catalog) = call.probed {
        let path = launch.file("models.json", catalog)?;
        launch.option("-c", path_setting("model_catalog_json", &path));
    }
    let system = launch.file("system.md", &system_text(call.request))?;
    launch.option("-c", path_setting("model_instructions_file", &system));
    ask(launch, call)
}

/// Adds the first arguments: one run in `sandbox`, with nothing of the user's but the login.
pub(super) fn begin(
    launch: &mut Launch,
    sandbox: &str,
    features_off: &[&str],
    settings: &[&str],
) -> Result<(), CallFailure> {
    keep_only_the_login(launch)?;
    launch.flags("exec --json --ephemeral --skip-git-repo-check");
    launch.flags("--ignore-user-config --ignore-rules");
    launch.option("-s", sandbox);
    for feature in features_off {
        launch.option("--disable", *feature);
    }
    for setting in settings {
        launch.option("-c", *setting);
    }
    Ok(())
}

/// Adds the last arguments, which say where to run and what to ask of which model.
pub(super) fn ask(launch: &mut Launch, call: &CallInput) -> Result<(), CallFailure> {
    // This flag takes every word up to the next flag, so it must not be the last.
    for attachment in &call.request.attachments {
        let path = launch.file(&attachment.file_name(), &attachment.bytes)?;
        launch.option("--image", path);
    }
    launch.option("-C", launch.folder.clone());
    launch.model("-m", call.spec);
    if let Some(effort) = call.spec.option("effort").as_text() {
        launch.option("-c", format!("model_reasoning_effort={effort}"));
    }
    if let Some(schema) = call.spec.shape(call.request).and_then(schema::strict) {
        let path = launch.file("schema.json", &schema.to_json())?;
        launch.option("--output-schema", path);
    }
    launch.flags("-");
    launch.input.clone_from(&call.request.prompt);
    Ok(())
}

fn path_setting(name: &str, path: &Path) -> String {
    format!("{name}={}", toml::Value::from(&*path.to_string_lossy()))
}

fn must_stop(line: &str) -> bool {
    let is_repeat = |event: &Value| cause_of_repeat(&text_of(event.field("message"))).is_some();
    refused_tool(line).is_some()
        || json_objects(line).any(|event| is_repeat(&event) || tool_in(&event).is_some())
}

/// Why the program is about to repeat an HTTP request, if `message` is its first notice of that.
/// A WebSocket's first repeat has no notice, which leaves it free to fall back to HTTP.
fn cause_of_repeat(message: &str) -> Option<&str> {
    let (_, cause) = message
        .strip_prefix("Reconnecting... 1/")?
        .split_once(" (")?;
    cause.strip_suffix(')')
}

/// What a line of the program's log says of a tool that it did not run.
fn refused_tool(line: &str) -> Option<&str> {
    // An event may quote anything, as part of a reply.
    if line.starts_with('{') {
        return None;
    }
    line.split_once(TOOL_ERROR).map(|(_, error)| error)
}

/// The kind of tool that an event shows to have been used.
fn tool_in(event: &Value) -> Option<String> {
    let kind = event.field("item").field("type").as_text()?;
    (!WORDS_ONLY.contains(&kind)).then(|| kind.to_owned())
}

fn read(output: &ProcessOutput, _: &Launch) -> Option<AgentResult> {
    let mut tool = output
        .stderr
        .lines()
        .find_map(refused_tool)
        .map(str::to_owned);
    let mut text = String::new();
    let mut usage = None;
    let mut provider_error = None;
    for event in json_objects(&output.stdout) {
        let item = event.field("item");
        tool = tool.or_else(|| tool_in(&event));
        match event.field("type").as_text() {
            Some("item.completed") if is_type(item, "agent_message") => {
                text = text_of(item.field("text"))
            }
            Some("turn.completed") => usage = Some(tokens_in(event.field("usage"))),
            Some("turn.failed" | "error") => {
                provider_error = Some(ProviderError::from_envelope(&event))
            }
            _ => {}
        }
    }
    if let Some(tool) = tool {
        return Some(AgentResult::replied(
            text,
            usage.unwrap_or_default(),
            used_a_tool(tool),
        ));
    }
    if let Some(usage) = usage {
        return Some(AgentResult::replied(text, usage, StopReason::Complete));
    }
    let provider_error = original_error(provider_error?);
    Some(match incomplete(&provider_error.message) {
        Some(stop_reason) => AgentResult::replied(text, Tokens::default(), stop_reason),
        None => AgentResult::failed(provider_error),
    })
}

/// The cut-off or refusal that the program reports as an error.
fn incomplete(message: &str) -> Option<StopReason> {
    let (_, reason) = message.split_once(INCOMPLETE)?;
    Some(match StopReason::parse(&reason.into()) {
        StopReason::Complete => StopReason::Other(reason.to_owned()),
        stop_reason => stop_reason,
    })
}

/// Undoes the program's rewording of its service's error.
pub(super) fn original_error(mut provider_error: ProviderError) -> ProviderError {
    if let Some(cause) = cause_of_repeat(&provider_error.message) {
        provider_error.message = cause.to_owned();
    }
    if provider_error.message.starts_with("Quota exceeded") {
        provider_error.codes.push_str(" insufficient_quota");
    }
    if provider_error.message.contains("sign in again") {
        provider_error.codes.push_str(" authentication_error");
    }
    // The body of a 400, and of no other status, is passed on bare.
    let body = json_objects(&provider_error.message).next();
    body.map_or(provider_error, |body| ProviderError {
        status: Some(400),
        ..ProviderError::from_envelope(&body)
    })
}

pub(super) fn tokens_in(usage: &Value) -> Tokens {
    Tokens {
        cache_read: whole_number(usage.field("cached_input_tokens")),
        cache_write: whole_number(usage.field("cache_write_input_tokens")),
        reasoning: whole_number(usage.field("reasoning_output_tokens")),
        ..tokens(usage, &["input_tokens"], &["output_tokens"])
    }
}
