//! `--host COMMAND`: one child process, and a JSON object a line each way.

use std::path::Path;
use std::time::Duration;

use serde::Serialize;

use super::MAX_GROUND;
use crate::child::{self, Dialogue, NoLine};
use crate::eval::{Call, CallKind, Host, Reply};
use crate::value::{JsonError, Value, text};
use crate::{Error, ErrorKind, Result};

/// How long a host has to finish by itself once its input is closed.
const SHUTDOWN_GRACE: Duration = Duration::from_secs(2);

/// A host that is another program. After any fault it is started again for the next call, so that
/// what it had done can still be undone.
pub struct ProcessHost {
    program: String,
    arguments: Vec<String>,
    timeout: Duration,
    running: Option<Dialogue>,
}

/// The line that a host is sent.
#[derive(Serialize)]
struct HostRequest<'a> {
    call: &'a str,
    kind: CallKind,
    context: &'a Value,
    with: &'a [Value],
}

impl ProcessHost {
    /// Starts `command`, split into words with no shell. `timeout` is the limit on each call.
    pub fn start(command: &str, timeout: Duration) -> Result<Self> {
        let (program, arguments) = child::split(command)?;
        let mut host = Self {
            program,
            arguments,
            timeout,
            running: None,
        };
        let help = "Check the command after --host: its program must exist and be executable.";
        host.running = Some(
            host.spawn()
                .map_err(|cause| Error::of(ErrorKind::Host, cause, help))?,
        );
        Ok(host)
    }

    fn spawn(&self) -> Result<Dialogue, String> {
        child::command(&self.program, Path::new(""), std::env::vars_os())
            .and_then(|mut command| Dialogue::start(command.args(&self.arguments), MAX_GROUND))
            .map_err(|error| format!("cannot start the host `{}`: {error}", self.program))
    }

    /// The host, ready for a call.
    fn ready(&mut self) -> Result<Dialogue, String> {
        let Some(mut running) = self.running.take() else {
            return self.spawn();
        };
        match running.unread_line() {
            Err(NoLine::NotYet) => Ok(running),
            Err(NoLine::OutputClosed) => self.spawn(),
            Ok(line) => Err(format!(
                "the host printed a line that answers no call: {}",
                excerpt(&line)
            )),
        }
    }
}

impl Host for ProcessHost {
    fn call(&mut self, kind: CallKind, call: &Call, context: &Value) -> Result<Reply, String> {
        let request = HostRequest {
            call: &call.name,
            kind,
            context,
            with: &call.with,
        };
        let request = serde_json::to_string(&request).map_err(|error| error.to_string())?;
        let mut running = self.ready()?;
        let answer = match running.exchange(request, self.timeout) {
            Ok(line) => read_answer(&line, kind)?,
            Err(NoLine::NotYet) => {
                let timeout = self.timeout;
                return Err(format!(
                    "the host gave no answer in {timeout:?}; it must print a line for each \
                     call, and flush it"
                ));
            }
            Err(NoLine::OutputClosed) => {
                return Err(match running.finish(SHUTDOWN_GRACE) {
                    Some(code) => format!("the host ended without answering (exit status: {code})"),
                    None => "the host closed its output without answering".to_owned(),
                });
            }
        };
        self.running = Some(running);
        let field = |name| answer.field(name).clone();
        match field("error") {
            Value::Null => Ok(Reply {
                result: field("result"),
                set: field("set"),
                fact: field("fact"),
            }),
            error => Err(error.to_string()),
        }
    }
}

impl Drop for ProcessHost {
    fn drop(&mut self) {
        if let Some(running) = self.running.take() {
            running.finish(SHUTDOWN_GRACE);
        }
    }
}

fn read_answer(line: &[u8], kind: CallKind) -> Result<Value, String> {
    if line.len() > MAX_GROUND {
        return Err(super::too_large("the host's answer"));
    }
    let is_answer = |answer: &Value| {
        let Some(object) = answer.as_object() else {
            return false;
        };
        let says_something = ["result", "set", "error"]
            .iter()
            .any(|name| object.get(name).is_some());
        (says_something || (kind == CallKind::Action && object.keys().is_empty()))
            && matches!(answer.field("set"), Value::Null | Value::Object(_))
    };
    match str::from_utf8(line).map(Value::from_ground_json) {
        Ok(Ok(answer)) if is_answer(&answer) => Ok(answer),
        Ok(Err(JsonError::TooDeep)) => {
            Err("the host's answer is nested too deep to be recorded".to_owned())
        }
        _ => Err(format!(
            r#"the host printed {}, not a line like {{"result": true}} or {{"error": "why"}}"#,
            excerpt(line)
        )),
    }
}

/// The start of a line, in backticks.
fn excerpt(line: &[u8]) -> String {
    let start = text::truncate(String::from_utf8_lossy(line).trim(), 200);
    format!("`{}`", text::escape_controls(&start))
}
