//! Claude Code at work.
//!
//! Its file tools keep to the workspace. Where its sandbox is available, any simple command runs in
//! that. Where it is not, the only programs that it may start are those that the gate runs.

use std::time::Duration;

use serde_json::json;

use super::{CACHES, WorkEnding, WorkMode, WorkReport, allowed_programs, max_turns};
use crate::models::CallFailure;
use crate::models::agent::claude::{error_in, message_line, with_cost_of};
use crate::models::agent::{CallInput, Launch, json_objects, system_text};
use crate::models::envelope::{text_of, whole_number};
use crate::models::process::ProcessOutput;
use crate::models::usage::{tokens_with_cache, update_counts};
use crate::models::usage_limit::time_until;
use crate::turn::Tokens;
use crate::value::Value;

pub const MODE: WorkMode = WorkMode { prepare, read };

fn prepare(launch: &mut Launch, call: &CallInput) -> Result<(), CallFailure> {
    launch.flags("-p --input-format stream-json --output-format stream-json");
    launch.flags("--verbose --include-partial-messages");
    launch.flags("--tools Bash,Read,Edit,Write,Glob,Grep --strict-mcp-config");
    launch.flags("--permission-mode acceptEdits --no-session-persistence");
    launch.option("--append-system-prompt", system_text(call.request));
    launch.model("--model", call.spec);
    launch.effort("--effort", call.spec);
    if let Some(limit) = max_turns(call) {
        launch.option("--max-turns", limit);
    }
    if let Some(shape) = call.spec.shape(call.request) {
        launch.option("--json-schema", shape.json_schema().to_json());
    }

    let allowed: Vec<_> = allowed_programs(call.request)
        .map(|program| format!("Bash({program} *)"))
        .collect();
    let settings = json!({
        "disableAllHooks": true,
        "permissions": {"allow": allowed},
        "sandbox": {
            "enabled": true,
            "autoAllowBashIfSandboxed": true,
            "allowUnsandboxedCommands": false,
            "filesystem": {"allowWrite": [launch.path(CACHES).to_string_lossy()]},
        },
        "env": {
            "CLAUDE_CODE_MAX_RETRIES": "4",
            // Its memory is kept by folder, and the next item in this one is another matter.
            "CLAUDE_CODE_DISABLE_AUTO_MEMORY": "1",
            "CLAUDE_CODE_DISABLE_BACKGROUND_TASKS": "1",
        },
    });
    launch.option("--settings", settings.to_string());
    launch.input = message_line(call.request);
    Ok(())
}

fn read(output: &ProcessOutput) -> WorkReport {
    let mut usages: Vec<Value> = Vec::new();
    let mut reset = None;
    let mut result = Value::Null;
    for line in json_objects(&output.stdout) {
        match line.field("type").as_text() {
            Some("stream_event") => count_usage(&mut usages, line.field("event")),
            Some("rate_limit_event") => reset = time_to_reset(line.field("rate_limit_info")),
            Some("result") => result = line,
            _ => {}
        }
    }
    // There is no result if the program was stopped.
    let streamed: Tokens = usages.iter().map(tokens_with_cache).sum();
    let reported = tokens_with_cache(result.field("usage"));
    let tokens = std::cmp::max_by_key(streamed, reported, |tokens| tokens.total());

    let ending = match result.field("subtype").as_text() {
        _ if result.is_null() => WorkEnding::Unknown,
        Some(subtype) if subtype.starts_with("error_max_") => WorkEnding::OutOfTurns,
        Some("success") if *result.field("is_error") != Value::Bool(true) => WorkEnding::Finished,
        _ => {
            let mut error = error_in(&result);
            error.wait = reset;
            WorkEnding::Failed(error)
        }
    };
    let text = match result.field("structured_output") {
        Value::Null => text_of(result.field("result")),
        structured => text_of(structured),
    };
    let mut report = WorkReport::new(text, tokens, ending);
    report.reply = with_cost_of(report.reply, &result);
    report
}

fn count_usage(usages: &mut Vec<Value>, event: &Value) {
    match event.field("message").field("usage") {
        Value::Null => {}
        first => usages.push(first.clone()),
    }
    if let Some(usage) = usages.last_mut() {
        update_counts(usage, event.field("usage"));
    }
}

fn time_to_reset(limit: &Value) -> Option<Duration> {
    let is_reached = limit.field("status").as_text() == Some("rejected");
    time_until(whole_number(limit.field("resetsAt")).filter(|_| is_reached)?)
}
