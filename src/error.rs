//! The one error type of everything outside a document.

use std::path::Path;
use std::{fmt, io};

/// Something that stopped a command: its kind, its cause, and the next step.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    /// What went wrong, for a program.
    pub kind: ErrorKind,
    /// What went wrong, for a person.
    pub cause: String,
    /// What to do about it.
    pub help: String,
    /// If a document was refused for its errors: every one of them, in order. `cause` shows the
    /// first few.
    pub diagnostics: Vec<DocumentError>,
}

/// One error in a document.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DocumentError {
    /// The name of its kind, as `reins check` shows it, such as `document-too-large`.
    pub code: &'static str,
    /// The document that it is in.
    pub file: String,
    /// The line that it starts on, counted from 1.
    pub line: usize,
    /// The character of that line that it starts at, counted from 1.
    pub column: usize,
    /// What is wrong.
    pub message: String,
    /// What to do about it.
    pub help: String,
}

/// What went wrong, for a program.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// An argument, an option or a variable is wrong or missing.
    Usage,
    /// A document has errors, or is not of the kind that is needed.
    Document,
    /// The documents are not the Log's current ones.
    DocumentsEdited,
    /// A file of items, or other input, cannot be read as it is.
    Input,
    /// Something is past a stated limit.
    Limit,
    /// There is no such file, Log or item.
    NotFound,
    /// The item's state does not allow this, usually because it is locked.
    Locked,
    /// Another process has the item or the Log for now.
    Busy,
    /// A file or a Log holds something that would be lost.
    WouldOverwrite,
    /// A file, a folder or a database may not be read or written.
    PermissionDenied,
    /// The disk is full.
    DiskFull,
    /// Any other failure to read, write or start something.
    Io,
    /// The Log's server cannot be reached or refuses, or its file was removed or replaced.
    LogUnavailable,
    /// What is stored is not what reins wrote.
    LogDamaged,
    /// This build cannot do it: a Cargo feature is off, or the format is a newer one.
    Unsupported,
    /// The model cannot be used until something is changed.
    Model,
    /// A host is needed, or has failed.
    Host,
    /// The work was interrupted.
    Interrupted,
    /// A caller's own error, or a bug in reins.
    Other,
}

/// A result whose error is an [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    /// An error of the kind [`ErrorKind::Other`].
    pub fn new(cause: impl Into<String>, help: impl Into<String>) -> Self {
        Self::of(ErrorKind::Other, cause, help)
    }

    /// An error of this kind.
    pub fn of(kind: ErrorKind, cause: impl Into<String>, help: impl Into<String>) -> Self {
        Self {
            kind,
            cause: cause.into(),
            help: help.into(),
            diagnostics: Vec::new(),
        }
    }

    /// A failure to `verb` the file at `path`, with the next step that fits it.
    pub fn file(verb: &str, path: &Path, error: &io::Error) -> Self {
        use io::ErrorKind as Io;
        let (kind, help) = match error.kind() {
            _ if crate::platform::is_in_use(error) => (
                ErrorKind::PermissionDenied,
                "Close the file in any program that has it open, or check its permissions.",
            ),
            Io::NotFound => (ErrorKind::NotFound, "Check the path."),
            Io::PermissionDenied | Io::ReadOnlyFilesystem => (
                ErrorKind::PermissionDenied,
                "Check the permissions of the file and its folder.",
            ),
            Io::StorageFull | Io::QuotaExceeded | Io::FileTooLarge => (
                ErrorKind::DiskFull,
                "Free some disk space, then run the command again.",
            ),
            Io::InvalidData => (ErrorKind::Input, "Save the file as UTF-8 text."),
            Io::IsADirectory => (ErrorKind::Usage, "Name a file, not a folder."),
            _ => (ErrorKind::Io, "Check the file, then run the command again."),
        };
        let cause = format!("cannot {verb} {}: {error}", path.display());
        Self::of(kind, cause, help)
    }

    /// The error for something that needs a Cargo `feature` which this build lacks.
    pub fn missing_feature(what: &str, feature: &str) -> Self {
        Self::of(
            ErrorKind::Unsupported,
            format!("this build of reins cannot {what}"),
            format!("Build it with the Cargo feature `{feature}`."),
        )
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}\n  help: {}", self.cause, self.help)
    }
}

impl std::error::Error for Error {}
