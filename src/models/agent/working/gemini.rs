//! Gemini CLI at work.
//!
//! Its sandboxes hide the user's compilers and interpreters, so no tests would run in them. Its
//! file tools keep to the workspace, and it may start only the programs that the gate runs.

use serde_json::json;
use toml::toml;

use super::{WorkEnding, WorkMode, WorkReport, allowed_programs};
use crate::models::CallFailure;
use crate::models::agent::gemini::{
    error_envelope, error_in, keep_only_the_login, model_in_stats, set_prompt, tokens_in_stats,
};
use crate::models::agent::{CallInput, Launch, json_objects};
use crate::models::envelope::{text_of, whole_number};
use crate::models::process::ProcessOutput;

pub const MODE: WorkMode = WorkMode { prepare, read };

/// The program's exit code at its limit on turns.
const OUT_OF_TURNS: i32 = 53;

fn prepare(launch: &mut Launch, call: &CallInput) -> Result<(), CallFailure> {
    // Its own system text, which teaches its tools, can be replaced but not added to.
    let message = format!("{}\n\n{}", call.request.system, call.request.prompt);
    set_prompt(launch, message.trim_start())?;
    let max_turns: Option<i64> = whole_number(&call.spec.option("max_turns"));
    let settings = json!({
        "general": {"enableAutoUpdate": false},
        "model": {"maxSessionTurns": max_turns.unwrap_or(-1)},
        "advanced": {"ignoreLocalEnv": true},
        "hooksConfig": {"enabled": false},
        "experimental": {"enableAgents": false},
        "privacy": {"usageStatisticsEnabled": false},
    });
    keep_only_the_login(launch, settings)?;
    launch.keep_users_home();

    launch.option("-p", "");
    launch.flags("-o json --skip-trust --approval-mode auto_edit -e none");
    launch.flags("--allowed-mcp-server-names none");
    let policy = launch.file("policy.toml", &policy(call))?;
    launch.option("--policy", policy);
    launch.model("-m", call.spec);
    launch.variable("GEMINI_SANDBOX", "false");
    Ok(())
}

fn policy(call: &CallInput) -> String {
    let mut policy = toml! {
        [[rule]]
        toolName = ["web_fetch", "google_web_search", "enter_plan_mode", "invoke_agent"]
        decision = "deny"
        priority = 999
    }
    .to_string();
    for program in allowed_programs(call.request) {
        let rule = toml! {
            [[rule]]
            toolName = "run_shell_command"
            commandPrefix = program
            decision = "allow"
            priority = 998
        };
        policy += &rule.to_string();
    }
    policy
}

fn read(output: &ProcessOutput) -> WorkReport {
    let answer = json_objects(&output.stdout).find(|it| it.field("response").as_text().is_some());
    let failure = match (error_envelope(&output.stdout), &answer) {
        (None, None) => error_envelope(&output.stderr),
        (failure, _) => failure,
    };
    let ending = match failure {
        _ if output.code == OUT_OF_TURNS => WorkEnding::OutOfTurns,
        Some(envelope) => WorkEnding::Failed(error_in(&envelope)),
        None if answer.is_some() => WorkEnding::Finished,
        None => WorkEnding::Unknown,
    };
    let answer = answer.unwrap_or_default();
    let text = text_of(answer.field("response"));
    let mut report = WorkReport::new(text, tokens_in_stats(&answer), ending);
    report.reply.model = model_in_stats(&answer);
    report
}
