//! Coding agents' programs, at work with their tools in a repository's workspace.
//!
//! Each runs in the most confined mode in which it can still edit the workspace and run the tests
//! there. Nobody is asked for approval, so all else is refused. The user's hooks and servers stay
//! out, since they would run unconfined. What the agent says counts for little: unless it could not
//! work at all, it is judged on what it left.

pub(super) mod claude;
pub(super) mod codex;
pub(super) mod gemini;
pub(super) mod grok;

use std::path::Path;

use super::{AgentCli, CallInput, Launch};
use crate::models::process::ProcessOutput;
use crate::models::provider_error::ProviderError;
use crate::models::received::StopReason;
use crate::models::usage_limit::UsageLimit;
use crate::models::{CallFailure, FailedCall, ReceivedReply, Request};
use crate::repository::Workspace;
use crate::turn::Tokens;

/// Tools that cannot run without a cache to write in. A sandbox keeps them from the user's.
const CACHE_VARIABLES: [&str; 3] = ["UV_CACHE_DIR", "npm_config_cache", "GOCACHE"];
/// The folder of the run's that holds their caches.
const CACHES: &str = "caches";

/// What is particular to one program at work.
pub struct WorkMode {
    /// Sets the arguments, variables, files and input of one run.
    pub prepare: fn(&mut Launch, &CallInput) -> Result<(), CallFailure>,
    /// Reads what the program printed, which may break off anywhere.
    pub read: fn(&ProcessOutput) -> WorkReport,
}

/// What a program said of its work.
pub struct WorkReport {
    /// Its last words, and what it used.
    reply: ReceivedReply,
    ending: WorkEnding,
}

enum WorkEnding {
    Finished,
    OutOfTurns,
    Failed(ProviderError),
    /// It printed no result.
    Unknown,
}

impl WorkReport {
    fn new(text: String, tokens: Tokens, ending: WorkEnding) -> Self {
        let reply = ReceivedReply::new(text, tokens, StopReason::Complete);
        Self { reply, ending }
    }
}

impl AgentCli {
    /// Runs the program once, in a new conversation, with its tools in `workspace`.
    pub(super) async fn work(
        &self,
        request: &Request,
        workspace: &Workspace,
    ) -> Result<ReceivedReply, FailedCall> {
        let mode = &self.driver.work;
        let input = CallInput {
            spec: &self.spec,
            request,
            probed: None,
        };
        let mut launch = Launch::in_folder(&self.options.environment, workspace.path())?;
        let caches = launch.new_folder(CACHES)?;
        for name in CACHE_VARIABLES {
            launch.variable(name, caches.join(name));
        }
        (mode.prepare)(&mut launch, &input)?;
        let process = self.process(&launch)?;
        let output = process.work(&launch.input, self.options.timeout).await?;
        remove_mount_points(workspace.path());

        let WorkReport { reply, ending } = (mode.read)(&output);
        let error = match ending {
            _ if output.was_cut_short => return Ok(reply),
            WorkEnding::OutOfTurns => return Ok(reply),
            WorkEnding::Finished if output.code == 0 => return Ok(reply),
            WorkEnding::Finished => ProviderError::from_message(output.stderr_tail()),
            WorkEnding::Failed(error) => error,
            WorkEnding::Unknown => ProviderError::from_message(output.last_words()),
        };
        // Work that a usage limit cut off is not yet done, and goes on from where it stands.
        if let Some(limit) = UsageLimit::in_error(&error) {
            return Err(super::with_bill(CallFailure::UsedUp(limit), reply.tokens));
        }
        if workspace.has_changed().await {
            return Ok(reply);
        }
        Err(self.classify(error, reply.tokens))
    }
}

/// A sandbox guards names such as `.bashrc` by mounting over them, and if it is killed it leaves
/// the empty, read-only files that it made for that. Git checks out no read-only file.
fn remove_mount_points(workspace: &Path) {
    let is_real = |folder: &Path| !folder.is_symlink();
    for folder in [workspace.to_owned(), workspace.join(".claude")] {
        let entries = folder.read_dir().ok().filter(|_| is_real(&folder));
        for entry in entries.into_iter().flatten().flatten() {
            let is_mount_point = entry.metadata().is_ok_and(|file| {
                file.is_file() && file.len() == 0 && file.permissions().readonly()
            });
            if is_mount_point {
                std::fs::remove_file(entry.path()).ok();
            }
        }
    }
}

/// How each of the gate's commands starts, for a program that allows commands by their first words.
fn allowed_programs(request: &Request) -> impl Iterator<Item = &str> {
    // Any other character might mean something in a rule.
    let is_plain = |c: char| c.is_alphanumeric() || "/._+-".contains(c);
    let programs = request.programs.iter().map(|program| program.as_str());
    programs.filter(move |program| program.chars().all(is_plain))
}

/// The limit on turns that the model's name gives, as an argument.
fn max_turns(call: &CallInput) -> Option<String> {
    let limit = call.spec.option("max_turns");
    (!limit.is_null()).then(|| limit.to_string())
}
