//! Running git.
//!
//! It is not run under a keeper, and hears no Ctrl-C. Each call is short, and one that was killed
//! half way would leave a lock behind in the user's repository.

use std::ffi::OsStr;
use std::io::{self, Read, Write};
use std::path::Path;
use std::process::{Command, Stdio};

use crate::platform::detach_from_terminal;
use crate::value::Text;
use crate::{Error, ErrorKind, Result};

/// The name of a commit, a tree or a file's content, in hex.
pub type ObjectId = Text;

/// A path at which git finds nothing, on Windows too.
const NULL_DEVICE: &str = "/dev/null";

/// The variables by which git would work on another repository than the one that it is in.
const LOCATING: [&str; 14] = [
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_COMMON_DIR",
    "GIT_CONFIG",
    "GIT_DIR",
    "GIT_GRAFT_FILE",
    "GIT_IMPLICIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_INTERNAL_SUPER_PREFIX",
    "GIT_NAMESPACE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_PREFIX",
    "GIT_QUARANTINE_PATH",
    "GIT_SHALLOW_FILE",
    "GIT_WORK_TREE",
];

/// Whether a variable would point git away from the folder that it runs in. Git sets several for
/// its hooks and aliases, so reins may well have inherited them.
pub fn locates_git(name: &OsStr) -> bool {
    LOCATING.iter().any(|locating| name == *locating)
}

/// One call of git, which runs no hook and no monitor.
pub(super) struct Git {
    command: Command,
    /// The subcommand, for errors.
    verb: &'static str,
    input: Vec<u8>,
    max_output: u64,
}

/// What git printed, and how it ended.
pub(super) struct GitOutput {
    /// `None` after a signal.
    pub code: Option<i32>,
    pub bytes: Vec<u8>,
    verb: &'static str,
    errors: String,
}

impl Git {
    /// Git in `folder`, with the user's own configuration.
    pub fn as_user(folder: &Path, verb: &'static str) -> Self {
        let mut git = Self::new(folder, verb);
        for name in LOCATING {
            git.command.env_remove(name);
        }
        git
    }

    /// Git in `folder`, with no configuration but that of the repository.
    pub fn isolated(folder: &Path, verb: &'static str) -> Self {
        let mut git = Self::new(folder, verb);
        for (name, _) in std::env::vars_os() {
            if name.as_encoded_bytes().starts_with(b"GIT_") && name != "GIT_EXEC_PATH" {
                git.command.env_remove(name);
            }
        }
        git.env("GIT_CONFIG_GLOBAL", NULL_DEVICE)
            .env("GIT_CONFIG_NOSYSTEM", "1")
            .env("GIT_ATTR_NOSYSTEM", "1")
            .env("GIT_LITERAL_PATHSPECS", "1")
    }

    fn new(folder: &Path, verb: &'static str) -> Self {
        let mut command = Command::new("git");
        command
            .current_dir(folder)
            .env("LC_ALL", "C")
            .args(["-c", &format!("core.hooksPath={NULL_DEVICE}")])
            .args(["-c", "core.fsmonitor=false"])
            // The Log must not outlast a commit that it names.
            .args(["-c", "core.fsync=objects,reference"])
            .args(["--no-replace-objects", verb]);
        detach_from_terminal(&mut command);
        Self {
            command,
            verb,
            input: Vec::new(),
            max_output: u64::MAX,
        }
    }

    pub fn arg(mut self, argument: impl AsRef<OsStr>) -> Self {
        self.command.arg(argument);
        self
    }

    pub fn args(mut self, arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        self.command.args(arguments);
        self
    }

    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.command.env(name, value);
        self
    }

    pub fn input(mut self, input: impl Into<Vec<u8>>) -> Self {
        self.input = input.into();
        self
    }

    /// Stops reading after this many bytes, which makes git fail if it has more to print.
    pub fn max_output(mut self, bytes: u64) -> Self {
        self.max_output = bytes;
        self
    }

    /// What it printed, if it succeeded.
    pub fn run(self) -> Result<Vec<u8>> {
        self.output()?.into_success()
    }

    /// The one line that it printed, if it succeeded.
    pub fn line(self) -> Result<Text> {
        Ok(String::from_utf8_lossy(&self.run()?).trim_end().into())
    }

    /// Runs it, whatever its exit code.
    pub fn output(mut self) -> Result<GitOutput> {
        self.communicate().map_err(|error| {
            Error::of(
                ErrorKind::Io,
                format!("cannot run git: {error}"),
                "A repository quest needs git 2.38 or later on PATH.",
            )
        })
    }

    fn communicate(&mut self) -> io::Result<GitOutput> {
        let mut child = self
            .command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()?;
        let pipes = (child.stdin.take(), child.stdout.take(), child.stderr.take());
        let (Some(mut stdin), Some(stdout), Some(mut stderr)) = pipes else {
            return Err(io::ErrorKind::BrokenPipe.into());
        };

        let mut bytes = Vec::new();
        let mut errors = Vec::new();
        let input = &self.input;
        let read = std::thread::scope(|scope| {
            // If git stops reading or writing early, its exit code says why.
            scope.spawn(move || stdin.write_all(input).ok());
            scope.spawn(|| stderr.read_to_end(&mut errors).ok());
            stdout.take(self.max_output).read_to_end(&mut bytes)
        });
        let status = child.wait()?;
        read?;
        Ok(GitOutput {
            code: status.code(),
            bytes,
            verb: self.verb,
            errors: String::from_utf8_lossy(&errors).trim().to_owned(),
        })
    }
}

impl GitOutput {
    pub fn is_success(&self) -> bool {
        self.code == Some(0)
    }

    /// What git said on its standard error.
    pub fn errors(&self) -> &str {
        &self.errors
    }

    pub fn into_success(self) -> Result<Vec<u8>> {
        if self.is_success() {
            return Ok(self.bytes);
        }
        let (kind, help) = if self.errors.contains("No space left") {
            (
                ErrorKind::DiskFull,
                "Free some disk space, then run the command again.",
            )
        } else {
            (
                ErrorKind::Io,
                "Mend what git names, then run the command again. It must be 2.38 or later.",
            )
        };
        let said: Vec<_> = self.errors.lines().take(4).collect();
        let cause = format!("`git {}` failed: {}", self.verb, said.join("\n"));
        Err(Error::of(kind, cause, help))
    }
}

/// The fields of output that git was asked for with `-z`.
pub(super) fn fields(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    output
        .split(|&byte| byte == 0)
        .filter(|field| !field.is_empty())
}

pub(super) fn lossy(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}
