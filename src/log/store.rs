//! What the Log needs of a database.

use std::borrow::Cow;

use super::damaged;
use crate::{Error, Result};

/// A connection that runs the Log's SQL.
pub trait Store: Send {
    fn dialect(&self) -> &'static Dialect;

    fn begin(&mut self, access: Access) -> Result<(), Fault>;

    /// Runs `sql`, whose parameters are `?1`, `?2`..., once for each list of values. Rows go to
    /// `row` as they arrive. Gives the number of rows that each run changed or found.
    fn run(&mut self, sql: &str, batch: &[&[Cell]], row: &mut dyn FnMut(Row) -> Result<()>) -> Result<Vec<u64>, Fault>;

    fn commit(&mut self) -> Result<(), Fault>;

    fn rollback(&mut self);

    /// Shows others that `holder` is alive for as long as this store is. Called in a transaction.
    fn hold(&mut self, holder: i64) -> Result<(), Fault>;

    /// Whether another store holds `holder`.
    fn is_held(&mut self, holder: i64) -> Result<bool, Fault>;
}

/// What a transaction is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// Reading, from one snapshot.
    Read,
    /// Writing what a power cut may lose at no cost, such as a lease. It is not synced.
    Hint,
    /// Writing what must be on disk when `commit` returns.
    Record,
    /// Like `Record`, but one at a time, and it may last long.
    Sole,
}

/// The little in which the stores' SQL differs.
#[derive(Debug)]
pub struct Dialect {
    /// Selects the store's clock, in seconds.
    pub now: &'static str,
    /// Ends a `SELECT` of items that are about to be leased.
    pub for_lease: &'static str,
    /// Gives each conclusion its place, where inserting it does not.
    pub place_conclusions: Option<&'static str>,
    /// Over how many rows a counter is spread.
    pub shards: i64,
}

/// Why a store failed, sorted by what to do about it.
#[derive(Clone, Debug)]
pub enum Fault {
    /// Another process is writing. Nothing was done, and the store has already waited a while.
    Busy(Error),
    /// The transaction was cut off, and may or may not have been committed.
    CutOff(Error),
    Lasting(Error),
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self::Lasting(error)
    }
}

impl Fault {
    pub fn error(self) -> Error {
        let (Self::Busy(error) | Self::CutOff(error) | Self::Lasting(error)) = self;
        error
    }
}

/// A parameter, or a column of a row.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Cell<'a> {
    Null,
    Number(i64),
    Text(Cow<'a, str>),
}

impl Cell<'_> {
    pub(super) fn to_owned(&self) -> Cell<'static> {
        match self {
            Self::Null => Cell::Null,
            Self::Number(number) => Cell::Number(*number),
            Self::Text(text) => Cell::Text(text.to_string().into()),
        }
    }
}

impl From<i64> for Cell<'_> {
    fn from(number: i64) -> Self {
        Self::Number(number)
    }
}

impl From<u32> for Cell<'_> {
    fn from(number: u32) -> Self {
        Self::Number(number.into())
    }
}

impl<'a> From<&'a str> for Cell<'a> {
    fn from(text: &'a str) -> Self {
        Self::Text(text.into())
    }
}

/// The columns of a row that are yet to be read.
#[derive(Clone, Copy, Debug)]
pub struct Row<'a>(pub &'a [Cell<'a>]);

impl<'a> Row<'a> {
    pub(super) fn number<N: TryFrom<i64>>(&mut self) -> Result<N> {
        match self.0.split_off_first() {
            Some(Cell::Number(number)) => N::try_from(*number).map_err(|_| damaged("a number is out of range")),
            _ => Err(damaged("a number is missing")),
        }
    }

    pub(super) fn text(&mut self) -> Result<&'a str> {
        match self.0.split_off_first() {
            Some(Cell::Text(text)) => Ok(text),
            _ => Err(damaged("a text is missing")),
        }
    }
}
