//! The one error type of everything outside a document.

use std::fmt;

/// Something that stopped a command: its cause, and the next step.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    pub cause: String,
    pub help: String,
}

pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    pub fn new(cause: impl Into<String>, help: impl Into<String>) -> Self {
        Self { cause: cause.into(), help: help.into() }
    }

    /// A failure to `verb` the file at `path`, with the next step that fits it.
    pub fn file(verb: &str, path: &std::path::Path, error: &std::io::Error) -> Self {
        use std::io::ErrorKind;
        let help = match error.kind() {
            ErrorKind::NotFound => "Check the path.",
            ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem => {
                "Check the permissions of the file and its folder."
            }
            ErrorKind::StorageFull | ErrorKind::QuotaExceeded | ErrorKind::FileTooLarge => {
                "Free some disk space, then run the command again."
            }
            ErrorKind::InvalidData => "Save the file as UTF-8 text.",
            ErrorKind::IsADirectory => "Name a file, not a folder.",
            _ => "Check the file, then run the command again.",
        };
        Self::new(format!("cannot {verb} {}: {error}", path.display()), help)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}\n  help: {}", self.cause, self.help)
    }
}

impl std::error::Error for Error {}
