//! Where in a file an item or a fault is.

use std::fmt;

use crate::Error;
use crate::value::Text;

/// Where something was read, for a message: `items.csv, row 7`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SourcePlace {
    file: Text,
    position: Position,
}

/// Each number counts from 1.
#[derive(Clone, Debug, PartialEq, Eq)]
enum Position {
    WholeFile,
    Line(usize),
    Row(usize),
    Entry(usize),
    Key(Text),
}

impl SourcePlace {
    pub(super) fn file(name: impl Into<Text>) -> Self {
        Self {
            file: name.into(),
            position: Position::WholeFile,
        }
    }

    pub(super) fn line(&self, number: usize) -> Self {
        self.at(Position::Line(number))
    }

    pub(super) fn row(&self, number: usize) -> Self {
        self.at(Position::Row(number))
    }

    pub(super) fn entry(&self, number: usize) -> Self {
        self.at(Position::Entry(number))
    }

    pub(super) fn keyed(&self, key: &Text) -> Self {
        self.at(Position::Key(key.clone()))
    }

    fn at(&self, position: Position) -> Self {
        Self {
            file: self.file.clone(),
            position,
        }
    }

    /// `error`, with this place before its cause.
    pub(super) fn locate(&self, error: Error) -> Error {
        Error {
            cause: format!("{self}: {}", error.cause),
            ..error
        }
    }
}

impl fmt::Display for SourcePlace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let file = &self.file;
        match &self.position {
            Position::WholeFile => f.write_str(file),
            Position::Line(number) => write!(f, "{file}, line {number}"),
            Position::Row(number) => write!(f, "{file}, row {number}"),
            Position::Entry(number) => write!(f, "{file}, entry {number}"),
            Position::Key(key) => write!(f, "{file}, item {key}"),
        }
    }
}
