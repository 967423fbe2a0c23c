//! `exec:COMMAND`: any program that reads `{key, system, prompt}` and prints a reply.

use std::ffi::OsString;
use std::path::Path;

use super::process::{ModelProcess, ProcessOutput};
use super::{CallFailure, FailedCall, ModelOptions, ReceivedReply, Request};
use crate::gate::MAX_REPLY_BYTES;
use crate::turn::Tokens;
use crate::{Result, child};

/// A user's own command, as one run's model.
pub struct Exec {
    program: String,
    arguments: Vec<String>,
    options: ModelOptions,
}

impl Exec {
    pub fn open(command: &str, options: &ModelOptions) -> Result<Self> {
        let (program, arguments) = child::split(command)?;
        Ok(Self {
            program,
            arguments,
            options: options.clone(),
        })
    }

    /// Runs the command once.
    pub async fn call(&self, request: &Request) -> Result<ReceivedReply, FailedCall> {
        let input = object! {
            "key": &*request.key,
            "system": &*request.system,
            "prompt": &*request.prompt,
        };
        let input = input.to_json() + "\n";
        let options = &self.options;
        let mut process = ModelProcess::new(&self.program, &options.folder, &options.environment)?;
        let Some(workspace) = &request.workspace else {
            process.command.args(&self.arguments);
            let output = process.run(&input, options.timeout, None).await?;
            return match output.code {
                0 => Ok(reply_in(&output.stdout)),
                _ => Err(self.failure(&output)),
            };
        };

        process.command.args(self.arguments_in(workspace.path()));
        process.command.current_dir(workspace.path());
        let output = process.work(&input, options.timeout).await?;
        if output.code != 0 && !output.was_cut_short && !workspace.has_changed().await {
            return Err(self.failure(&output));
        }
        // An agent may print all that it does. Its last words are at the end.
        let excess = output.stdout.len().saturating_sub(MAX_REPLY_BYTES);
        let start = output.stdout.ceil_char_boundary(excess);
        Ok(reply_in(&output.stdout[start..]))
    }

    /// The arguments, with the full path of a script that is in the quest's folder but not in the
    /// workspace, as in `python3 agent.py` before that is committed.
    fn arguments_in(&self, workspace: &Path) -> Vec<OsString> {
        let mut arguments: Vec<OsString> = self.arguments.iter().map(Into::into).collect();
        if let Some(first) = arguments.first_mut()
            && !workspace.join(&*first).exists()
            && let Ok(script) = std::path::absolute(self.options.folder.join(&*first))
            && script.is_file()
        {
            *first = script.into();
        }
        arguments
    }

    fn failure(&self, output: &ProcessOutput) -> FailedCall {
        let detail = format!("`{}` failed: {}", self.program, output.stderr_tail());
        CallFailure::outage(detail).billed(Tokens::default())
    }
}

/// The line break that ends what a program prints is no part of its reply.
fn reply_in(printed: &str) -> ReceivedReply {
    let reply = match printed.strip_suffix('\n') {
        Some(line) => line.strip_suffix('\r').unwrap_or(line),
        None => printed,
    };
    ReceivedReply::whole(reply.to_owned())
}
