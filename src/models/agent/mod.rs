//! Coding agents' programs, used as plain generators. In a quest on a repository they are
//! [`working`] instead, with their tools.
//!
//! These programs are built to do more than answer, so each adapter sees to four things. The model
//! has no tools. The user's instructions, skills, hooks and servers stay out. An item's text is
//! only text, never a command or the name of a file. And the program neither repeats nor resumes a
//! call by itself, since only reins knows the budget.

pub mod claude;
pub mod codex;
pub mod gemini;
pub mod grok;
mod home;
mod hooked;
mod launch;
mod working;

use tokio::sync::OnceCell;

pub use self::hooked::InteractiveAgent;
use self::launch::Launch;
use self::working::WorkMode;
use super::provider_error::{Advice, ProviderError};
use super::received::StopReason;
use super::{CallFailure, FailedCall, ModelOptions, ReceivedReply, Request, Spec};

use super::process::{ModelProcess, ProcessOutput};
use crate::turn::Tokens;
use crate::value::{Text, Value};

/// What is particular to one program.
pub struct AgentDriver {
    program: &'static str,
    /// What to do when it is not logged in.
    login: &'static str,
    /// The options that its model's name may have.
    pub options: &'static [&'static str],
    probe: Option<Probe>,
    /// Sets the arguments, variables, files and input of one call.
    prepare: fn(&mut Launch, &CallInput) -> Result<(), CallFailure>,
    /// Whether a line that it prints shows that it is about to make a call that nobody asked for.
    must_stop: Option<fn(&str) -> bool>,
    /// Reads what the program printed. It gives `None` if there is no envelope in that.
    read: fn(&ProcessOutput, &Launch) -> Option<AgentResult>,
    work: WorkMode,
}

/// A question about itself that a program is asked once, before its first call.
struct Probe {
    prepare: fn(&mut Launch) -> Result<(), CallFailure>,
    /// What to keep of its output.
    read: fn(&str) -> Option<String>,
}

/// What one call is to ask for.
struct CallInput<'a> {
    spec: &'a Spec,
    request: &'a Request,
    /// What the program's [`Probe`] found.
    probed: Option<&'a str>,
}

/// What a program said of its call.
enum AgentResult {
    Replied(ReceivedReply),
    Failed(ProviderError, Tokens),
}

impl AgentResult {
    fn replied(text: String, tokens: Tokens, stop_reason: StopReason) -> Self {
        Self::Replied(ReceivedReply::new(text, tokens, stop_reason))
    }

    fn map_reply(self, change: impl FnOnce(ReceivedReply) -> ReceivedReply) -> Self {
        match self {
            Self::Replied(received) => Self::Replied(change(received)),
            failed => failed,
        }
    }

    /// A failure for which the program gave no counts.
    fn failed(provider_error: ProviderError) -> Self {
        Self::Failed(provider_error, Tokens::default())
    }
}

/// An agent's program, as one run's model.
pub struct AgentCli {
    driver: &'static AgentDriver,
    spec: Spec,
    options: ModelOptions,
    /// What the driver's [`Probe`] found, once it has run.
    probed: OnceCell<Option<String>>,
}

impl AgentCli {
    pub fn new(driver: &'static AgentDriver, spec: Spec, options: &ModelOptions) -> Self {
        Self {
            driver,
            spec,
            options: options.clone(),
            probed: OnceCell::new(),
        }
    }

    /// Runs the program once, in a new conversation.
    pub async fn call(&self, request: &Request) -> Result<ReceivedReply, FailedCall> {
        if let Some(workspace) = &request.workspace {
            return self.work(request, workspace).await;
        }
        let probed = self.probed.get_or_try_init(|| self.probe()).await?;
        let input = CallInput {
            spec: &self.spec,
            request,
            probed: probed.as_deref(),
        };
        let mut launch = Launch::new(&self.options.environment)?;
        (self.driver.prepare)(&mut launch, &input)?;
        let output = self.run(&launch).await?;

        let has_crashed = output.code != 0;
        let crash = || ProviderError::from_message(output.stderr_tail());
        match (self.driver.read)(&output, &launch) {
            // A cut-off or a refusal explains a bad exit code. A complete reply does not.
            Some(AgentResult::Replied(received))
                if has_crashed && matches!(received.stop_reason, StopReason::Complete) =>
            {
                Err(self.classify(crash(), received.tokens))
            }
            Some(AgentResult::Replied(received)) => Ok(received),
            Some(AgentResult::Failed(error, tokens)) => Err(self.classify(error, tokens)),
            None if has_crashed => Err(self.classify(crash(), Tokens::default())),
            None => {
                let detail = format!("`{}` printed no result", self.driver.program);
                Err(CallFailure::outage(detail).into())
            }
        }
    }

    async fn probe(&self) -> Result<Option<String>, CallFailure> {
        let Some(probe) = &self.driver.probe else {
            return Ok(None);
        };
        let mut launch = Launch::new(&self.options.environment)?;
        (probe.prepare)(&mut launch)?;
        let output = self.run(&launch).await?;
        Ok((probe.read)(&output.stdout))
    }

    async fn run(&self, launch: &Launch<'_>) -> Result<ProcessOutput, CallFailure> {
        let must_stop = self.driver.must_stop;
        let process = self.process(launch)?;
        process
            .run(&launch.input, self.options.timeout, must_stop)
            .await
    }

    fn process(&self, launch: &Launch) -> Result<ModelProcess<'static>, CallFailure> {
        let program = self.driver.program;
        let mut process = ModelProcess::new(program, &launch.folder, launch.environment)?;
        process.command.args(&launch.arguments);
        process.command.envs(launch.variables.iter().cloned());
        Ok(process)
    }

    fn classify(&self, error: ProviderError, tokens: Tokens) -> FailedCall {
        let program = self.driver.program;
        let advice = Advice {
            key: self.driver.login.to_owned(),
            model: format!(
                "{}: it must be one that `{program}` knows.",
                self.spec.check_the_name()
            ),
            option: "Check the model's name, and update the program: reins needs a recent version.",
        };
        with_bill(error.classify(&format!("`{program}`"), &advice), tokens)
    }
}

/// A failure, as billed if the program counted any tokens.
fn with_bill(failure: CallFailure, tokens: Tokens) -> FailedCall {
    if tokens.total() > 0 {
        failure.billed(tokens)
    } else {
        failure.into()
    }
}

/// The system text, never empty, or the program would use its own, and never like a flag.
fn system_text(request: &Request) -> String {
    match request.system.as_str() {
        system if system.trim().is_empty() => "Do what the message asks.".to_owned(),
        system if system.starts_with('-') => format!("\n{system}"),
        system => system.to_owned(),
    }
}

/// What goes before a prompt so that the program does not take it for a `/command`.
fn command_guard(prompt: &str) -> &'static str {
    let start = prompt.trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
    if start.starts_with('/') {
        "Message:\n"
    } else {
        ""
    }
}

/// The ending of a reply in which the model called a tool, whether or not the call was allowed.
fn used_a_tool(name: impl std::fmt::Display) -> StopReason {
    StopReason::Other(format!("it used a tool: {name}"))
}

/// The one model that a program counts tokens under. No one price fits a call that used several.
fn only_model(counts_by_model: &Value) -> Option<Text> {
    let mut names = counts_by_model.fields().map(|(name, _)| name.clone());
    names.next().filter(|_| names.next().is_none())
}

/// The JSON objects that begin a line of `printed`. Programs put notices around them.
fn json_objects(printed: &str) -> impl Iterator<Item = Value> {
    let mut rest = printed;
    std::iter::from_fn(move || {
        loop {
            if rest.starts_with('{') {
                let mut values = serde_json::Deserializer::from_str(rest).into_iter::<Value>();
                if let Some(Ok(object)) = values.next() {
                    rest = rest.get(values.byte_offset()..)?;
                    return Some(object);
                }
            }
            let (_notice, later_lines) = rest.split_once('\n')?;
            rest = later_lines;
        }
    })
}
