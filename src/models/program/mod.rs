//! Coding agents' programs, used as plain generators: no tools, and an empty folder for each call.

pub mod claude;
pub mod codex;
pub mod gemini;
pub mod grok;

use std::ffi::OsString;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use tokio::process::Command;

use super::failure::{Advice, Complaint};
use super::received::is_type;
use super::{Failure, MAX_ENVELOPE, Received, Request, Settings, Spec, received};
use crate::Error;
use crate::child::{self, Ending, Finished};
use crate::value::Value;

/// What is particular to one program.
pub struct Cli {
    program: &'static str,
    /// What to do when it is not logged in.
    login: &'static str,
    pub options: &'static [&'static str],
    prepare: fn(&mut Launch, &Spec, &Request) -> Result<(), Failure>,
    /// `None` when the program printed no envelope.
    read: fn(&Finished) -> Option<Result<Received, Complaint>>,
}

/// One call, being put together.
pub struct Launch {
    /// Holds the call's files, and the empty folder that it runs in.
    scratch: tempfile::TempDir,
    arguments: Vec<OsString>,
    variables: Vec<(&'static str, OsString)>,
    input: String,
}

impl Launch {
    fn new() -> io::Result<Self> {
        let scratch = tempfile::tempdir()?;
        let launch = Self { scratch, arguments: Vec::new(), variables: Vec::new(), input: String::new() };
        std::fs::create_dir(launch.folder())?;
        Ok(launch)
    }

    fn folder(&self) -> PathBuf {
        self.scratch.path().join("empty")
    }

    /// Adds fixed arguments, written with spaces between them.
    fn flags(&mut self, flags: &'static str) {
        self.arguments.extend(flags.split(' ').map(OsString::from));
    }

    fn option(&mut self, flag: &str, value: impl Into<OsString>) {
        self.arguments.extend([flag.into(), value.into()]);
    }

    fn model(&mut self, flag: &str, spec: &Spec) {
        if !matches!(spec.model.as_str(), "" | "default") {
            self.option(flag, &spec.model);
        }
    }

    fn file(&self, name: &str, content: &str) -> Result<PathBuf, Failure> {
        let path = self.scratch.path().join(name);
        std::fs::write(&path, content).map_err(|error| Failure::Fatal(Error::file("write", &path, &error)))?;
        Ok(path)
    }
}

pub struct Program {
    cli: &'static Cli,
    spec: Spec,
    settings: Settings,
}

impl Program {
    pub fn new(cli: &'static Cli, spec: Spec, settings: &Settings) -> Self {
        Self { cli, spec, settings: settings.clone() }
    }

    pub async fn call(&self, request: &Request) -> Result<Received, Failure> {
        let program = self.cli.program;
        let no_scratch = |error| Failure::Fatal(Error::file("make a folder in", &std::env::temp_dir(), &error));
        let mut launch = Launch::new().map_err(no_scratch)?;
        (self.cli.prepare)(&mut launch, &self.spec, request)?;
        let (code, finished) = run(program, &launch.folder(), &launch.input, &self.settings, |command| {
            command.args(&launch.arguments).envs(launch.variables.iter().cloned());
        })
        .await?;
        let complaint = match (self.cli.read)(&finished) {
            Some(Ok(received)) if code == 0 || !matches!(received.ending, received::Ending::Complete) => {
                return Ok(received);
            }
            Some(Err(complaint)) => complaint,
            None if code == 0 => return Err(Failure::outage(format!("`{program}` printed no result"))),
            _ => Complaint::in_words(last_words(code, &finished.errors)),
        };
        let advice = Advice {
            key: self.cli.login.to_owned(),
            model: format!("{}: it must be one that `{program}` knows.", self.spec.check_the_name()),
            option: "Check the model's name, and update the program: reins needs a recent version.",
        };
        Err(complaint.sort(&format!("`{program}`"), &advice))
    }
}

/// Runs a model's program to its end, and gives its exit code and all that it printed.
pub async fn run(
    program: &str,
    folder: &Path,
    input: &str,
    settings: &Settings,
    complete: impl FnOnce(&mut Command),
) -> Result<(i32, Finished), Failure> {
    let not_run = |error: io::Error| {
        let cause = format!("cannot run `{program}`: {error}");
        match error.kind() {
            ErrorKind::NotFound => Failure::Fatal(Error::new(cause, "Install it, or check its name and PATH.")),
            ErrorKind::PermissionDenied => Failure::Fatal(Error::new(cause, "Make it executable, with chmod +x.")),
            ErrorKind::ArgumentListTooLong | ErrorKind::InvalidInput => Failure::Item(cause),
            _ => Failure::outage(cause),
        }
    };
    let mut command = child::command(program, folder).map_err(not_run)?;
    complete(command.envs(settings.environment.iter()));
    let finished = child::run(&mut command, input.as_bytes(), settings.timeout, MAX_ENVELOPE).await.map_err(not_run)?;
    match finished.ending {
        Ending::Exited(code) => Ok((code, finished)),
        Ending::TimedOut => Err(Failure::outage(format!("`{program}` gave no reply in {:?}", settings.timeout))),
        Ending::Overflowed => Err(Failure::Item(format!("`{program}` printed more than {} MiB", MAX_ENVELOPE >> 20))),
    }
}

/// A failed program's exit code and the end of its standard error, where the cause usually is.
pub fn last_words(code: i32, errors: &str) -> String {
    let mut lines: Vec<_> = errors.lines().rev().filter(|line| !line.trim().is_empty()).take(4).collect();
    lines.reverse();
    format!("exit code {code}. {}", lines.join("\n"))
}

/// The system text, never empty, or the program would use its own, and never like a flag.
fn system_text(request: &Request) -> String {
    match request.system.as_str() {
        "" => "Do what the message asks.".to_owned(),
        system if system.starts_with('-') => format!("\n{system}"),
        system => system.to_owned(),
    }
}

/// The JSON objects that begin a line of `printed`. Programs put notices around them.
fn objects(printed: &str) -> impl Iterator<Item = Value> {
    let mut rest = printed;
    std::iter::from_fn(move || {
        loop {
            let mut values = serde_json::Deserializer::from_str(rest).into_iter::<Value>();
            if let Some(Ok(object)) = rest.starts_with('{').then(|| values.next()).flatten() {
                rest = rest.get(values.byte_offset()..)?;
                return Some(object);
            }
            rest = rest.split_once('\n')?.1;
        }
    })
}
