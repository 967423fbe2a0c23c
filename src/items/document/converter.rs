//! `read_with`: a program of the author's that prints a file's text.

use std::ffi::OsString;
use std::path::Path;
use std::time::Duration;
use std::{fmt, io};

use super::{FileText, unreadable};
use crate::child::{self, Finished, RunLimits, Termination};
use crate::environment::Secrets;
use crate::items::{MAX_ITEM_BYTES, too_large};
use crate::value::text;
use crate::{Error, ErrorKind, Result};

/// Recognising the text of a long scan takes minutes.
const MAX_TIME: Duration = Duration::from_secs(30 * 60);

/// The command that a quest reads its files with.
#[derive(Clone)]
pub struct FileConverter {
    /// With `{{path}}` for the file.
    pub(crate) command: String,
    pub(crate) variables: Vec<(OsString, OsString)>,
    /// Those of the variables' values that must not be shown.
    pub(crate) secrets: Secrets,
}

impl fmt::Debug for FileConverter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.command)
    }
}

impl FileConverter {
    /// The program and its arguments. The path is put in after the command is split, so whatever a
    /// file is called, it is never more words, nor an option.
    pub(super) fn words(&self, path: &str) -> Result<Vec<String>> {
        let path = match path.starts_with(['-', '@']) {
            true => format!("./{path}"),
            false => path.to_owned(),
        };
        let (program, arguments) = child::split(&self.command)?;
        let words = std::iter::once(program).chain(arguments);
        Ok(words.map(|word| word.replace("{{path}}", &path)).collect())
    }

    /// Runs `words` in `folder`.
    pub(super) fn run(&self, words: &[String], folder: &Path) -> Result<FileText> {
        let program = &words[0];
        let finished = self.run_to_end(words, folder).map_err(|error| {
            let cause = format!("cannot run `{program}`: {error}");
            Error::of(ErrorKind::Io, cause, "Install it, or correct `read_with`.")
        })?;
        match finished.termination {
            Termination::Exited(0) => Ok(FileText {
                text: tidied(&self.secrets.hide_in_content(finished.output)),
                gaps: Vec::new(),
            }),
            Termination::Exited(code) => {
                let errors = self.secrets.hide_in_message(finished.errors);
                let last_line = errors.trim().lines().last().unwrap_or("it said nothing");
                let last_line = text::truncate(last_line, 300);
                Err(unreadable(format!(
                    "`{program}` exited with {code}: {last_line}"
                )))
            }
            Termination::TimedOut => Err(unreadable(format!(
                "`{program}` did not end in {} minutes",
                MAX_TIME.as_secs() / 60
            ))),
            Termination::Overflowed => Err(too_large()),
        }
    }

    fn run_to_end(&self, words: &[String], folder: &Path) -> io::Result<Finished> {
        let mut command = child::command(&words[0], folder, self.variables.clone())?;
        command.args(&words[1..]);
        let limits = RunLimits::new(MAX_TIME, MAX_ITEM_BYTES);
        let runtime = tokio::runtime::Builder::new_current_thread().build()?;
        runtime.block_on(child::run(&mut command, b"", limits))
    }
}

/// With no byte order mark, and one kind of line ending. A new page becomes a new line.
fn tidied(printed: &str) -> String {
    let printed = printed.trim_start_matches('\u{feff}');
    printed.replace("\r\n", "\n").replace('\x0c', "\n")
}
