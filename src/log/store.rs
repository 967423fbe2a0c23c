//! What the Log needs of a database.

use std::borrow::Cow;

use super::damaged;
use super::packing::StoredText;
use crate::{Error, Result};

/// A connection that runs the Log's SQL.
pub trait Store: Send {
    fn dialect(&self) -> &'static Dialect;

    fn begin(&mut self, access: Access) -> Result<(), StoreError>;

    /// Runs `sql`, whose parameters are `?1`, `?2`..., once for each list of values. Rows go to
    /// `row` as they arrive. Gives the number of rows that each run changed or found.
    fn run(
        &mut self,
        sql: &str,
        batch: &[&[SqlValue]],
        row: &mut dyn FnMut(SqlRow) -> Result<()>,
    ) -> Result<Vec<u64>, StoreError>;

    fn commit(&mut self) -> Result<(), StoreError>;

    fn rollback(&mut self);

    /// Shows others that `holder` is alive for as long as this store is. Called in a transaction.
    fn hold(&mut self, holder: i64) -> Result<(), StoreError>;

    /// Whether another store holds `holder`.
    fn is_held(&mut self, holder: i64) -> Result<bool, StoreError>;
}

/// What a transaction is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// Reading, from one snapshot.
    Read,
    /// Writing what a power cut may lose at no cost, such as a lease. It is not synced.
    Unsynced,
    /// Writing what must be on disk when `commit` returns.
    Durable,
    /// Like `Durable`, but one at a time, and it may last long.
    Exclusive,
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
    /// Turns SQLite's names of types and of the schema into this store's.
    pub translate: fn(&str) -> String,
    /// Drops the trigger that guards a locked item, and makes it as it is in this format.
    pub new_ratchet: [&'static str; 2],
    /// Selects the stored format.
    pub read_format: &'static str,
    /// Sets the stored format, when ` = N` is added.
    pub write_format: &'static str,
    /// Locks the stored format, when a mode is added. A store whose snapshots cover its schema
    /// needs none.
    pub lock_format: Option<&'static str>,
}

/// Why a store failed, sorted by what to do about it.
#[derive(Clone, Debug)]
pub enum StoreError {
    /// Another process is writing. Nothing was done, and the store has already waited a while.
    Busy(Error),
    /// The transaction was cut off, and may or may not have been committed.
    #[cfg_attr(not(feature = "postgres"), allow(dead_code))]
    Disconnected(Error),
    Fatal(Error),
}

impl From<Error> for StoreError {
    fn from(error: Error) -> Self {
        Self::Fatal(error)
    }
}

impl StoreError {
    pub fn into_error(self) -> Error {
        let (Self::Busy(error) | Self::Disconnected(error) | Self::Fatal(error)) = self;
        error
    }
}

/// A parameter, or a column of a row.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SqlValue<'a> {
    Null,
    Number(i64),
    Text(Cow<'a, str>),
    Bytes(Cow<'a, [u8]>),
}

impl SqlValue<'_> {
    pub(super) fn to_owned(&self) -> SqlValue<'static> {
        match self {
            Self::Null => SqlValue::Null,
            Self::Number(number) => SqlValue::Number(*number),
            Self::Text(text) => SqlValue::Text(text.to_string().into()),
            Self::Bytes(bytes) => SqlValue::Bytes(bytes.to_vec().into()),
        }
    }

    /// About how much memory it takes.
    pub(super) fn size(&self) -> usize {
        size_of::<Self>()
            + match self {
                Self::Null | Self::Number(_) => 0,
                Self::Text(text) => text.len(),
                Self::Bytes(bytes) => bytes.len(),
            }
    }
}

impl From<i64> for SqlValue<'_> {
    fn from(number: i64) -> Self {
        Self::Number(number)
    }
}

impl From<u32> for SqlValue<'_> {
    fn from(number: u32) -> Self {
        Self::Number(number.into())
    }
}

impl<'a> From<&'a str> for SqlValue<'a> {
    fn from(text: &'a str) -> Self {
        Self::Text(text.into())
    }
}

/// The columns of a row that are yet to be read.
#[derive(Clone, Copy, Debug)]
pub struct SqlRow<'a>(pub &'a [SqlValue<'a>]);

impl<'a> SqlRow<'a> {
    pub(super) fn number<N: TryFrom<i64>>(&mut self) -> Result<N> {
        match self.0.split_off_first() {
            Some(SqlValue::Number(number)) => {
                N::try_from(*number).map_err(|_| damaged("a number is out of range"))
            }
            _ => Err(damaged("a number is missing")),
        }
    }

    pub(super) fn text(&mut self) -> Result<&'a str> {
        match self.0.split_off_first() {
            Some(SqlValue::Text(text)) => Ok(text),
            _ => Err(damaged("a text is missing")),
        }
    }

    pub(super) fn bytes(&mut self) -> Result<&'a [u8]> {
        match self.0.split_off_first() {
            Some(SqlValue::Bytes(bytes)) => Ok(bytes),
            _ => Err(damaged("some bytes are missing")),
        }
    }

    pub(super) fn flag(&mut self) -> Result<bool> {
        Ok(self.number::<i64>()? != 0)
    }

    /// Reads two columns.
    pub(super) fn stored_text(&mut self) -> Result<StoredText<'a>> {
        Ok(StoredText {
            plain: self.text()?,
            packed: self.bytes()?.into(),
        })
    }

    /// The first `columns`, and the rest.
    pub(super) fn split_at(self, columns: usize) -> (Self, Self) {
        let (first, rest) = self.0.split_at_checked(columns).unwrap_or_default();
        (Self(first), Self(rest))
    }

    /// Whether the next column is null, as it is where an outer join found nothing.
    pub(super) fn starts_with_null(self) -> bool {
        self.0.first() == Some(&SqlValue::Null)
    }
}
