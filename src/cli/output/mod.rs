//! Standard output and standard error. Users' text reaches neither with its control characters.

pub mod destination;
pub mod folder;
mod receipt;

use std::fmt::Display;
use std::io::{self, BufWriter, IsTerminal, StdoutLock, Write};
use std::path::Path;

use crate::value::text;
use crate::{Error, Result};

/// The size of the buffer before standard output or a file.
pub const BUFFER_BYTES: usize = 64 * 1024;

/// What a shell reports for a program that a closed pipe stopped.
const CLOSED_PIPE_EXIT_CODE: i32 = 141;

/// Buffered standard output. When its reader has gone, the process ends quietly.
pub struct Output {
    stdout: BufWriter<StdoutLock<'static>>,
}

impl Output {
    /// Takes the lock on standard output, so no other thread can write there.
    pub fn open() -> Self {
        Self {
            stdout: BufWriter::with_capacity(BUFFER_BYTES, io::stdout().lock()),
        }
    }

    /// Writes a line for people, in which control characters are spelled out.
    pub fn line(&mut self, line: impl Display) -> Result<()> {
        writeln!(self, "{}", text::escape_controls(&line.to_string())).map_err(stdout_error)
    }

    /// Writes each of `lines` as [`Output::line`] does.
    pub fn lines(&mut self, lines: impl IntoIterator<Item = impl Display>) -> Result<()> {
        lines.into_iter().try_for_each(|line| self.line(line))
    }

    /// Writes a line of JSON.
    pub fn json(&mut self, value: &impl serde::Serialize) -> Result<()> {
        let json = serde_json::to_string(value).map_err(|error| stdout_error(error.into()))?;
        self.line(json)
    }

    /// Writes text as it is, such as a document or a rendered diagnostic.
    pub fn raw(&mut self, text: &str) -> Result<()> {
        self.write_all(text.as_bytes()).map_err(stdout_error)
    }

    /// Empties the buffer. Call it before a [`notice`] that should appear below the output.
    pub fn flush_all(&mut self) -> Result<()> {
        self.flush().map_err(stdout_error)
    }

    pub fn is_terminal(&self) -> bool {
        self.stdout.get_ref().is_terminal()
    }

    pub fn has_colour(&self) -> bool {
        self.is_terminal() && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.stdout.write(bytes).inspect_err(exit_if_closed)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.stdout.flush().inspect_err(exit_if_closed)
    }
}

fn exit_if_closed(error: &io::Error) {
    if error.kind() == io::ErrorKind::BrokenPipe {
        std::process::exit(CLOSED_PIPE_EXIT_CODE);
    }
}

/// The error for a failed write to standard output.
pub fn stdout_error(error: io::Error) -> Error {
    Error::file("write to", Path::new("standard output"), &error)
}

/// Writes a line on standard error. A failure to do so is no reason to stop, and is ignored.
pub fn notice(line: impl Display) {
    let line = format!("{}\n", text::escape_controls(&line.to_string()));
    io::stderr().write_all(line.as_bytes()).ok();
}

/// The format that a file's ending names, such as `csv`.
pub fn format_from_ending<F: clap::ValueEnum>(file: &Path) -> Option<F> {
    let ending = file.extension()?.to_str()?;
    let ignore_case = true;
    F::from_str(ending, ignore_case).ok()
}
