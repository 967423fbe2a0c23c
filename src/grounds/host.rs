//! `--host COMMAND`: one child process, and a JSON object a line each way.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::os::unix::process::CommandExt;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender, SyncSender, TryRecvError};
use std::thread;
use std::time::{Duration, Instant};

use serde::Serialize;

use super::MAX_GROUND;
use crate::child::{self, Group};
use crate::eval::{Call, CallKind, Host, Reply};
use crate::value::{Value, text};
use crate::{Error, Result};

/// How long a host has to finish by itself once its input is closed.
const FAREWELL: Duration = Duration::from_secs(2);

/// A host that is another program. After any fault it is started again for the next call, so that
/// what it had done can still be undone.
pub struct ProcessHost {
    program: String,
    arguments: Vec<String>,
    timeout: Duration,
    running: Option<Running>,
}

#[derive(Serialize)]
struct Asked<'a> {
    call: &'a str,
    kind: CallKind,
    context: &'a Value,
    with: &'a [Value],
}

impl ProcessHost {
    /// Starts `command`, split into words with no shell. `timeout` is the limit on each call.
    pub fn start(command: &str, timeout: Duration) -> Result<Self> {
        let (program, arguments) = child::split(command)?;
        let mut host = Self { program, arguments, timeout, running: None };
        let help = "Check the command after --host: its program must exist and be executable.";
        host.running = Some(host.spawn().map_err(|cause| Error::new(cause, help))?);
        Ok(host)
    }

    fn spawn(&self) -> Result<Running, String> {
        Running::spawn(Command::new(&self.program).args(&self.arguments))
            .map_err(|error| format!("cannot start the host `{}`: {error}", self.program))
    }

    /// The host, ready for a call.
    fn ready(&mut self) -> Result<Running, String> {
        let Some(running) = self.running.take() else { return self.spawn() };
        match running.lines.try_recv() {
            Err(TryRecvError::Empty) => Ok(running),
            Err(TryRecvError::Disconnected) => self.spawn(),
            Ok(line) => Err(format!("the host printed a line that answers no call: {}", excerpt(&line))),
        }
    }
}

impl Host for ProcessHost {
    fn call(&mut self, kind: CallKind, call: &Call, context: &Value) -> Result<Reply, String> {
        let asked = Asked { call: &call.name, kind, context, with: &call.with };
        let asked = serde_json::to_string(&asked).map_err(|error| error.to_string())? + "\n";
        let mut running = self.ready()?;
        let answer = read_answer(&running.exchange(asked, self.timeout)?, kind)?;
        self.running = Some(running);
        let field = |name| answer.field(name).clone();
        match field("error") {
            Value::Null => Ok(Reply { result: field("result"), set: field("set"), fact: field("fact") }),
            error => Err(error.to_string()),
        }
    }
}

impl Drop for ProcessHost {
    fn drop(&mut self) {
        if let Some(running) = &mut self.running {
            running.finish();
        }
    }
}

fn read_answer(line: &[u8], kind: CallKind) -> Result<Value, String> {
    if line.len() > MAX_GROUND {
        return Err(super::too_large("the host's answer"));
    }
    let is_answer = |answer: &Value| {
        let Some(object) = answer.as_object() else { return false };
        let says_something = ["result", "set", "error"].iter().any(|name| object.get(name).is_some());
        (says_something || (kind == CallKind::Action && object.keys().is_empty()))
            && matches!(answer.field("set"), Value::Null | Value::Object(_))
    };
    str::from_utf8(line).ok().and_then(|line| Value::from_json(line).ok()).filter(is_answer).ok_or_else(|| {
        format!(r#"the host printed {}, not a line like {{"result": true}} or {{"error": "why"}}"#, excerpt(line))
    })
}

fn excerpt(line: &[u8]) -> String {
    format!("`{}`", text::inert(&text::cut(String::from_utf8_lossy(line).trim(), 200)))
}

/// A host's process. Threads work its pipes, so that neither can block a call past its time.
struct Running {
    child: Child,
    group: Option<Group>,
    calls: Option<Sender<String>>,
    lines: Receiver<Vec<u8>>,
}

impl Running {
    fn spawn(command: &mut Command) -> io::Result<Self> {
        let mut child = command.process_group(0).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let (mut stdin, stdout) = child.stdin.take().zip(child.stdout.take()).ok_or(io::ErrorKind::BrokenPipe)?;
        let ((calls, to_write), (read, lines)) = (mpsc::channel::<String>(), mpsc::sync_channel(1));
        let running = Self { group: Some(Group::led_by(child.id())), child, calls: Some(calls), lines };
        thread::Builder::new().spawn(move || to_write.iter().try_for_each(|call| stdin.write_all(call.as_bytes())))?;
        thread::Builder::new().spawn(move || forward_lines(stdout, &read))?;
        Ok(running)
    }

    fn exchange(&mut self, call: String, timeout: Duration) -> Result<Vec<u8>, String> {
        if let Some(calls) = &self.calls {
            // A host that has gone is noticed by its output closing.
            calls.send(call).ok();
        }
        self.lines.recv_timeout(timeout).map_err(|error| match error {
            RecvTimeoutError::Timeout => {
                format!("the host gave no answer in {timeout:?}; it must print a line for each call, and flush it")
            }
            RecvTimeoutError::Disconnected => {
                let how = self.finish().map_or_else(|| "it closed its output".to_owned(), |status| status.to_string());
                format!("the host ended without answering ({how})")
            }
        })
    }

    /// Closes the host's input, and gives it a moment to end.
    fn finish(&mut self) -> Option<std::process::ExitStatus> {
        self.calls = None;
        let started = Instant::now();
        loop {
            match self.child.try_wait() {
                Ok(None) if started.elapsed() < FAREWELL => thread::sleep(Duration::from_millis(2)),
                ended => return ended.ok().flatten(),
            }
        }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.group = None;
        // The host itself may have left its group.
        self.child.kill().and_then(|()| self.child.wait()).ok();
    }
}

fn forward_lines(stdout: ChildStdout, lines: &SyncSender<Vec<u8>>) {
    let mut reader = BufReader::new(stdout);
    loop {
        let mut line = Vec::new();
        let ended = !matches!(reader.by_ref().take(MAX_GROUND as u64 + 1).read_until(b'\n', &mut line), Ok(1..));
        if ended || (!line.trim_ascii().is_empty() && lines.send(line).is_err()) {
            return;
        }
    }
}
