//! Claude Code.
//!
//! After a cut-off or a refusal it calls the model again by itself, and its result then holds only
//! the last piece. So the model's own stream is read too, and the program is stopped at the first
//! reply that cannot be judged.

use super::{
    AgentDriver, AgentResult, CallInput, Launch, json_objects, only_model, system_text, used_a_tool,
};
use crate::models::attachment::anthropic_block;
use crate::models::envelope::{entries, is_type, text_of, whole_number};
use crate::models::process::ProcessOutput;
use crate::models::provider_error::ProviderError;
use crate::models::received::StopReason;
use crate::models::usage::{tokens_with_cache, update_counts};
use crate::models::{CallFailure, ReceivedReply, Request};
use crate::turn::Tokens;
use crate::value::Value;

pub static DRIVER: AgentDriver = AgentDriver {
    program: "claude",
    login: "Run `claude` and log in, or set ANTHROPIC_API_KEY.",
    options: &["schema", "effort", "max_turns"],
    probe: None,
    prepare,
    must_stop: Some(must_stop),
    read,
    work: super::working::claude::MODE,
};

/// The tool through which a reply that has a schema is handed over.
const REPLY_TOOL: &str = "StructuredOutput";

fn prepare(launch: &mut Launch, call: &CallInput) -> Result<(), CallFailure> {
    launch.flags("-p --input-format stream-json --output-format stream-json");
    launch.flags("--verbose --include-partial-messages");
    launch.option("--tools", "");
    launch.flags("--strict-mcp-config --safe-mode --disable-slash-commands");
    launch.flags("--permission-mode dontAsk --no-session-persistence");
    launch.option("--system-prompt", system_text(call.request));
    launch.model("--model", call.spec);
    launch.effort("--effort", call.spec);
    let shape = call.spec.shape(call.request);
    // Handing over a structured reply can take turns of its own.
    launch.option("--max-turns", if shape.is_some() { "3" } else { "1" });
    if let Some(shape) = shape {
        launch.option("--json-schema", shape.json_schema().to_json());
    }
    launch.option("--settings", settings().to_json());
    launch.input = message_line(call.request);
    Ok(())
}

/// The prompt, as a line of the program's input.
pub(super) fn message_line(request: &Request) -> String {
    let files = request.attachments.iter().map(anthropic_block);
    let content: Value = files
        .chain([object! {"type": "text", "text": &*request.prompt}])
        .collect();
    let message = object! {"role": "user", "content": content};
    // Without `client_composed`, `@path` in an item would pull in a file, and `/name` be a command.
    let line = object! {"type": "user", "message": message, "client_composed": true};
    line.with_field("parent_tool_use_id", Value::Null).to_json() + "\n"
}

/// What safe mode leaves to the user's settings, whose `env` outranks a variable that is passed.
fn settings() -> Value {
    let variables = object! {
        "CLAUDE_CODE_MAX_RETRIES": "0",
        "CLAUDE_CODE_DISABLE_REFUSAL_RETRY": "1",
        "CLAUDE_CODE_DISABLE_REFUSAL_FALLBACK": "1",
        "CLAUDE_CODE_DISABLE_NONSTREAMING_FALLBACK": "1",
    };
    object! {"language": "", "env": variables}
}

fn must_stop(line: &str) -> bool {
    json_objects(line).any(|event| bad_stop(event.field("event")).is_some())
}

/// The cut-off or refusal that an event of the model's stream announces.
fn bad_stop(event: &Value) -> Option<StopReason> {
    let stop_reason = StopReason::parse(event.field("delta").field("stop_reason"));
    matches!(stop_reason, StopReason::CutOff(_) | StopReason::Refused(_)).then_some(stop_reason)
}

/// What the model's own events add up to.
#[derive(Default)]
struct ModelStream {
    /// The text of the last call.
    text: String,
    /// The last tool's input as it was written. The program's copy has its numbers rounded.
    tool_input: String,
    /// The usage of each call.
    usages: Vec<Value>,
    /// Why the reply cannot be judged. Nothing after this is read but usage.
    fault: Option<StopReason>,
}

impl ModelStream {
    fn add(&mut self, event: &Value) {
        if is_type(event, "message_start") {
            self.usages
                .push(event.field("message").field("usage").clone());
        }
        if let Some(usage) = self.usages.last_mut() {
            update_counts(usage, event.field("usage"));
        }
        if self.fault.is_none() {
            self.add_content(event);
        }
    }

    fn add_content(&mut self, event: &Value) {
        let block = event.field("content_block");
        let delta = event.field("delta");
        if is_type(event, "message_start") {
            self.text.clear();
        }
        self.text.extend(delta.field("text").as_text());
        self.tool_input
            .extend(delta.field("partial_json").as_text());
        self.fault = bad_stop(event);
        match block.field("name").as_text() {
            Some(REPLY_TOOL) => self.tool_input.clear(),
            Some(tool) => self.fault = Some(used_a_tool(tool)),
            None => {}
        }
    }

    fn tokens(&self) -> Tokens {
        self.usages.iter().map(tokens_with_cache).sum()
    }
}

fn read(output: &ProcessOutput, _: &Launch) -> Option<AgentResult> {
    let mut stream = ModelStream::default();
    let mut result = Value::Null;
    let mut resumed = false;
    for event in json_objects(&output.stdout) {
        match event.field("type").as_text() {
            Some("stream_event") => stream.add(event.field("event")),
            Some("user") => resumed |= asks_to_resume(&event),
            Some("result") => result = event,
            _ => {}
        }
    }
    let reported = tokens_with_cache(result.field("usage"));
    // The result lacks a call that broke off, and there is no result if the program was stopped.
    let tokens = std::cmp::max_by_key(stream.tokens(), reported, |tokens| tokens.total());
    // A reply that a gateway did not stream shows its cut-off only in this way.
    let fault = stream
        .fault
        .or(resumed.then(|| StopReason::CutOff("max_tokens".to_owned())));
    if let Some(fault) = fault {
        let text = stream.text + &stream.tool_input;
        return Some(AgentResult::replied(text, tokens, fault));
    }
    let outcome = (!result.is_null()).then(|| read_result(&result, stream.tool_input, tokens))?;
    Some(outcome.map_reply(|received| with_cost_of(received, &result)))
}

/// `received`, with the model and the cost that the program's `result` gives.
pub(super) fn with_cost_of(received: ReceivedReply, result: &Value) -> ReceivedReply {
    ReceivedReply {
        model: only_model(result.field("modelUsage")),
        cost: result.field("total_cost_usd").to_string().parse().ok(),
        ..received
    }
}

/// The error that a failed run's `result` tells of.
pub(super) fn error_in(result: &Value) -> ProviderError {
    let messages = entries(result.field("errors")).chain([result.field("result")]);
    let messages: Vec<_> = messages.map(text_of).collect();
    ProviderError {
        status: whole_number(result.field("api_error_status")),
        ..ProviderError::from_message(messages.join(" "))
    }
}

fn asks_to_resume(event: &Value) -> bool {
    let mut parts = entries(event.field("message").field("content"));
    parts.any(|part| text_of(part.field("text")).starts_with("Output token limit hit"))
}

fn read_result(result: &Value, tool_input: String, tokens: Tokens) -> AgentResult {
    let reply = result.field("result");
    let structured = result.field("structured_output");
    let stop = result.field("stop_reason");
    let subtype = text_of(result.field("subtype"));
    let failed = subtype != "success" || *result.field("is_error") == Value::Bool(true);
    let stop_reason = match StopReason::parse(stop) {
        stop_reason @ (StopReason::CutOff(_) | StopReason::Refused(_)) => stop_reason,
        _ if subtype.starts_with("error_max_") => StopReason::Other(subtype),
        _ if failed => return AgentResult::Failed(error_in(result), tokens),
        _ if stop.is_null() || !structured.is_null() => StopReason::Complete,
        stop_reason => stop_reason,
    };
    let text = match structured {
        Value::Null => text_of(reply),
        _ if tool_input.is_empty() => text_of(structured),
        _ => tool_input,
    };
    AgentResult::replied(text, tokens, stop_reason)
}
