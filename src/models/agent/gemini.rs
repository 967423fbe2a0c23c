//! Google's Gemini CLI.
//!
//! Its output does not say how a reply ended, so that is read from its record of the responses.

use std::path::Path;

use json_comments::StripComments;
use serde_json::{Value as Json, json};

use super::{
    AgentDriver, AgentResult, CallInput, Launch, command_guard, json_objects, only_model,
    system_text, used_a_tool,
};
use crate::models::envelope::{entries, text_of, whole_number};
use crate::models::process::ProcessOutput;
use crate::models::provider_error::ProviderError;
use crate::models::received::StopReason;
use crate::models::usage::tokens;
use crate::models::{CallFailure, ReceivedReply};
use crate::turn::Tokens;
use crate::value::{Text, Value};

pub static DRIVER: AgentDriver = AgentDriver {
    program: "gemini",
    login: "Run `gemini` and log in, or set GEMINI_API_KEY.",
    options: &["max_turns"],
    probe: None,
    prepare,
    must_stop: None,
    read,
    work: super::working::gemini::MODE,
};

/// The program cuts a longer input, with only a warning.
const MAX_INPUT: usize = 8 << 20;
/// The program's exit code, and its error's code, when it has no login.
const NO_LOGIN: u16 = 41;
const RESPONSES: &str = "responses.jsonl";
/// The characters at which the program ends the path after an `@`.
const PATH_ENDS: [char; 16] = [
    ' ', '\t', '\r', '\n', ',', ';', '!', '?', '(', ')', '[', ']', '{', '}', '"', '\'',
];

/// With no tool at all the program declares an empty list, which Google rejects. `update_topic`
/// only sets a heading.
const TOOL_POLICY: &str = r#"
[[rule]]
toolName = "*"
decision = "deny"
priority = 998

[[rule]]
toolName = "update_topic"
decision = "allow"
priority = 999
"#;

/// The names that the program replaces in a system text.
const PLACEHOLDERS: [&str; 4] = [
    "AgentSkills",
    "SubAgents",
    "AvailableTools",
    "update_topic_ToolName",
];

pub(super) fn set_prompt(launch: &mut Launch, prompt: &str) -> Result<(), CallFailure> {
    launch.input = escape_prompt(prompt);
    if launch.input.len() > MAX_INPUT {
        return Err(CallFailure::Item(format!(
            "`gemini` takes a prompt of {} MiB at most",
            MAX_INPUT >> 20
        )));
    }
    Ok(())
}

fn prepare(launch: &mut Launch, call: &CallInput) -> Result<(), CallFailure> {
    set_prompt(launch, &call.request.prompt)?;
    keep_only_the_login(launch, generator_settings())?;
    launch.option("-p", "");
    launch.flags("-o json --skip-trust --approval-mode default -e none");
    // A machine that has policies of its own ignores the first of these.
    let policy = launch.file("policy.toml", TOOL_POLICY)?;
    launch.option("--admin-policy", &policy);
    launch.option("--policy", policy);
    launch.option("--record-responses", launch.file(RESPONSES, "")?);
    launch.model("-m", call.spec);
    let system = launch.file(
        "system.md",
        &without_placeholders(system_text(call.request)),
    )?;
    launch.variable("GEMINI_SYSTEM_MD", system);
    launch.variable("GEMINI_SANDBOX", "false");
    Ok(())
}

/// Gives the program these `settings`, with the user's way of logging in, model and billing.
pub(super) fn keep_only_the_login(launch: &mut Launch, settings: Json) -> Result<(), CallFailure> {
    let moved_to = launch
        .environment
        .get("GEMINI_CLI_HOME")
        .map(|home| Path::new(home).join(".gemini"));
    let home = launch.private_home(".gemini", moved_to)?;
    launch.variable("GEMINI_CLI_HOME", home.folder.with_file_name(""));
    home.link(&[
        "oauth_creds.json",
        "google_accounts.json",
        "gemini-credentials.json",
        "installation_id",
        ".env",
    ])?;
    let parse = |text: &str| serde_json::from_reader(StripComments::new(text.as_bytes()));
    let users = home
        .users_settings("settings.json", parse)?
        .unwrap_or_default();
    home.write("settings.json", &with_login(settings, &users).to_string())
}

fn generator_settings() -> Json {
    json!({
        "general": {"maxAttempts": 1, "enableAutoUpdate": false},
        "model": {"maxSessionTurns": 1, "skipNextSpeakerCheck": true, "disableLoopDetection": true},
        // A folder above the empty one may hold a GEMINI.md or an .env.
        "context": {"includeDirectoryTree": false, "memoryBoundaryMarkers": []},
        "advanced": {"ignoreLocalEnv": true},
        "skills": {"enabled": false},
        "hooksConfig": {"enabled": false},
        "experimental": {"enableAgents": false},
        "privacy": {"usageStatisticsEnabled": false},
    })
}

fn with_login(mut settings: Json, users: &Json) -> Json {
    for (section, name) in [
        ("security", "auth"),
        ("model", "name"),
        ("billing", "overageStrategy"),
        ("billing", "vertexAi"),
    ] {
        if let Some(value) = users[section].get(name) {
            settings[section][name] = value.clone();
        }
    }
    settings
}

/// The system text with each `${Name}` that the program would replace written `$\{Name}`.
fn without_placeholders(mut system: String) -> String {
    for name in PLACEHOLDERS {
        system = system.replace(&format!("${{{name}}}"), &format!("$\\{{{name}}}"));
    }
    system
}

/// The prompt with no leading `/command` and no `@path`. The model sees the backslash that escapes
/// an `@`, so one before a bare domain is left alone: that names nothing in an empty folder.
fn escape_prompt(prompt: &str) -> String {
    let mut parts = prompt.split('@').peekable();
    let mut escaped = format!(
        "{}{}",
        command_guard(prompt),
        parts.next().unwrap_or_default()
    );
    while let Some(part) = parts.next() {
        let path = match part.split_once(PATH_ENDS) {
            Some((path, _)) => Some(path),
            // The path runs on past the next `@`.
            None => parts.peek().is_none().then_some(part),
        };
        let names_nothing =
            part.starts_with([' ', '\t', '\r', '\n']) || path.is_some_and(is_domain);
        let escape = if names_nothing || escaped.ends_with('\\') {
            ""
        } else {
            "\\"
        };
        escaped.extend([escape, "@", part]);
    }
    escaped
}

fn is_domain(path: &str) -> bool {
    let name = path.trim_end_matches('.');
    name.starts_with(char::is_alphanumeric) && name.contains('.') && !name.contains(['/', '\\'])
}

fn read(output: &ProcessOutput, launch: &Launch) -> Option<AgentResult> {
    let record = std::fs::read_to_string(launch.path(RESPONSES)).unwrap_or_default();
    let calls: Vec<_> = json_objects(&record).collect();
    let answer = json_objects(&output.stdout)
        .find(|envelope| envelope.field("response").as_text().is_some());
    let text = answer
        .as_ref()
        .map(|answer| text_of(answer.field("response")))
        .unwrap_or_default();
    let tokens = match &answer {
        Some(answer) => tokens_in_stats(answer),
        None => calls.iter().map(tokens_in_record).sum(),
    };
    // A call that only chooses the model is not streamed.
    let chunks = calls
        .iter()
        .rev()
        .find_map(|call| call.field("response").as_list());
    if let Some(fault) = chunks.and_then(fault_in) {
        return Some(AgentResult::replied(text, tokens, fault));
    }

    let mut failure = error_envelope(&output.stdout);
    if failure.is_none() && answer.is_none() {
        failure = error_envelope(&output.stderr);
    }
    let stop_reason = match failure {
        Some(envelope) if is_unusable_reply(&envelope) => {
            StopReason::Other(ProviderError::from_envelope(&envelope).message)
        }
        Some(envelope) => return Some(AgentResult::Failed(error_in(&envelope), tokens)),
        None if answer.is_none() => return None,
        None if chunks.is_none() && text.is_empty() => StopReason::Other(
            "`gemini` did not call the model; the prompt may be too long".to_owned(),
        ),
        None => StopReason::Complete,
    };
    let model = answer.as_ref().and_then(model_in_stats);
    let outcome = AgentResult::replied(text, tokens, stop_reason);
    Some(outcome.map_reply(|received| ReceivedReply { model, ..received }))
}

pub(super) fn model_in_stats(answer: &Value) -> Option<Text> {
    only_model(answer.field("stats").field("models"))
}

pub(super) fn error_envelope(printed: &str) -> Option<Value> {
    json_objects(printed).find(|envelope| !envelope.field("error").is_null())
}

/// Why the reply that came in these chunks cannot be judged. A stream that broke off has no reason.
fn fault_in(chunks: &[Value]) -> Option<StopReason> {
    let blocked = chunks
        .iter()
        .find_map(|chunk| chunk.field("promptFeedback").field("blockReason").as_text());
    if let Some(reason) = blocked {
        return Some(StopReason::Refused(reason.to_owned()));
    }
    let candidates = || {
        chunks
            .iter()
            .flat_map(|chunk| entries(chunk.field("candidates")))
    };
    let mut parts =
        candidates().flat_map(|candidate| entries(candidate.field("content").field("parts")));
    if let Some(tool) = parts.find_map(|part| part.field("functionCall").field("name").as_text()) {
        return Some(used_a_tool(tool));
    }
    let reason = candidates()
        .map(|candidate| candidate.field("finishReason"))
        .find(|reason| !reason.is_null())?;
    Some(StopReason::parse(reason))
        .filter(|stop_reason| !matches!(stop_reason, StopReason::Complete))
}

/// Whether the model answered, with something that the program would not pass on.
fn is_unusable_reply(envelope: &Value) -> bool {
    let error = envelope.field("error");
    let broke_off = text_of(error.field("message")).contains("finish reason");
    error.field("type").as_text() == Some("INVALID_STREAM") && !broke_off
}

pub(super) fn error_in(envelope: &Value) -> ProviderError {
    let mut provider_error = ProviderError::from_envelope(envelope);
    if whole_number(envelope.field("error").field("code")) == Some(NO_LOGIN) {
        provider_error.codes.push_str(" authentication_error");
    }
    provider_error
}

pub(super) fn tokens_in_stats(answer: &Value) -> Tokens {
    let models = answer.field("stats").field("models").fields();
    models
        .map(|(_, model)| {
            counts(
                model.field("tokens"),
                ["prompt", "cached", "candidates", "thoughts"],
            )
        })
        .sum()
}

fn tokens_in_record(call: &Value) -> Tokens {
    let response = call.field("response");
    let last_chunk = entries(response).last().unwrap_or(response);
    let names = [
        "promptTokenCount",
        "cachedContentTokenCount",
        "candidatesTokenCount",
        "thoughtsTokenCount",
    ];
    counts(last_chunk.field("usageMetadata"), names)
}

/// The counts in `usage`, given the names of its four fields.
fn counts(usage: &Value, [prompt, cached, reply, thoughts]: [&str; 4]) -> Tokens {
    Tokens {
        cache_read: whole_number(usage.field(cached)),
        reasoning: whole_number(usage.field(thoughts)),
        ..tokens(usage, &[prompt], &[reply, thoughts])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn item_text_is_no_command_or_file() {
        assert_eq!(escape_prompt("/quit"), "Message:\n/quit");
        for plain in [
            "Ask kim@example.com. 3 @ $2",
            r#"{"to":"kim@example.com","at":"a/b"}"#,
            "<kim@example.com>",
        ] {
            assert_eq!(escape_prompt(plain), plain);
        }
        assert_eq!(
            escape_prompt(r#"@../a @/b x@c.d/../e @"f" @agent"#),
            r#"\@../a \@/b x\@c.d/../e \@"f" \@agent"#
        );
        assert_eq!(
            escape_prompt("@a.b_c/../d @\u{a0}/../e @@/f"),
            "\\@a.b_c/../d \\@\u{a0}/../e \\@\\@/f"
        );
        assert_eq!(escape_prompt("@a.b@/../c"), r"\@a.b\@/../c");
    }
}
