//! The Log: items, their hash-chained entries, and the documents that were in force.
//!
//! Every rule and nearly all the SQL is here once, over a `Store` that only runs statements.
//! Every call blocks, so asynchronous code must use a thread that may.

mod attachments;
mod batches;
mod blobs;
mod browse;
mod catch_up;
mod changes;
mod claims;
mod commit;
mod conclusion;
mod copy;
mod documents;
mod estimate;
mod fields;
mod folder;
mod format;
mod fresh_lines;
mod item;
mod landings;
mod lease;
mod location;
mod obstacles;
mod outdated_lines;
mod packing;
mod passed;
#[cfg(feature = "postgres")]
mod postgres;
mod read;
mod record;
mod results;
mod reviews;
mod rounds;
mod scan;
mod sqlite;
mod standing;
pub(crate) mod store;
mod tally;
#[cfg(test)]
pub(crate) mod tests;
mod waits;
mod withdrawn;

use std::hash::{BuildHasher, RandomState};
use std::time::{Duration, Instant};

use backon::{BackoffBuilder, ExponentialBuilder};
use rustc_hash::FxHashMap;

pub(crate) use attachments::hash_of_attachment;
pub(crate) use batches::{AnsweredTurn, WaitingTurn};
pub use batches::{Batch, BatchStage, UnusedReply};
pub use browse::{Browsing, ReviewFilter};
pub use changes::{Change, Standing};
pub(crate) use claims::Claim;
pub(crate) use commit::{Commit, CommitOutcome};
pub use conclusion::{Conclusion, JudgedTry};
pub use documents::{Adoption, DocumentHashes};
pub use estimate::{Estimate, Z_95, wilson_interval};
pub use fields::Fields;
pub use folder::{OWN_FOLDER, make_folder};
pub use format::FORMAT;
use format::{UNKNOWN_FORMAT, check_format};
pub(crate) use fresh_lines::FreshLines;
pub use item::{ChainError, StoredEntry, StoredItem};
pub use landings::{Landing, RecordedTip, TipMove};
pub(crate) use lease::Lease;
pub use lease::Leases;
pub use location::Location;
pub use obstacles::Obstacle;
pub(crate) use passed::PassedIndex;
pub use read::Walk;
pub use results::Results;
pub use reviews::ReviewList;
pub use scan::{KnownItem, NewItem, Scan};
pub use standing::{Review, ReviewState};
use store::{Access, SqlRow, SqlValue, Store, StoreError};
pub use tally::{ReviewCounts, Tally};
pub use waits::Dependency;

use crate::value::Text;
use crate::{Error, ErrorKind, Result};

/// The tables that both stores have.
const SCHEMA: &str = include_str!("schema.sql");

/// How long a lost connection is sought again.
const RECONNECT_FOR: Duration = Duration::from_secs(120);

/// Room for an ordinary entry, which spares its buffer from being doubled several times.
const USUAL_JSON_BYTES: usize = 2048;

type WaitNotice = Box<dyn Fn(&str) + Send>;

/// One connection to a Log.
pub struct Log {
    store: Box<dyn Store>,
    /// The stored format, as it was last seen.
    format: i64,
    /// By id, the items whose staleness a previewed scan found to be other than is stored.
    previewed_staleness: FxHashMap<i64, bool>,
    /// Names this connection's leases. Positive and random.
    holder: i64,
    holding: bool,
    swept: Option<Instant>,
    in_transaction: bool,
    /// Since when no call has got through. Once one has given up, those after it try only once.
    disconnected_since: Option<Instant>,
    notify: WaitNotice,
}

impl Log {
    /// The Log at `location`, if there is one. Nothing is created.
    pub fn open(location: &Location) -> Result<Option<Self>> {
        Ok(location.connect(false)?.map(Self::over))
    }

    /// The Log at `location`, which is made if there is none.
    pub fn create(location: &Location) -> Result<Self> {
        let vanished = || {
            Error::of(
                ErrorKind::LogUnavailable,
                format!("the Log {location} was removed as it was made"),
                "Run the command again.",
            )
        };
        location.connect(true)?.map(Self::over).ok_or_else(vanished)
    }

    fn over(store: Box<dyn Store>) -> Self {
        let holder = (RandomState::new().hash_one(std::process::id()) >> 3) as i64 + 1;
        Self {
            store,
            format: UNKNOWN_FORMAT,
            previewed_staleness: FxHashMap::default(),
            holder,
            holding: false,
            swept: None,
            in_transaction: false,
            disconnected_since: None,
            notify: Box::new(|_| {}),
        }
    }

    /// This Log behind another store, such as one that injects faults.
    #[cfg(test)]
    pub(crate) fn wrapped(self, wrap: impl FnOnce(Box<dyn Store>) -> Box<dyn Store>) -> Self {
        Self {
            store: wrap(self.store),
            ..self
        }
    }

    /// Names this connection in the entries that it makes.
    pub fn run(&self) -> Text {
        ecow::eco_format!("{:016x}", self.holder)
    }

    /// Says why, whenever a call has to wait for another process or for the server.
    pub fn on_wait(&mut self, notify: impl Fn(&str) + Send + 'static) {
        self.notify = Box::new(notify);
    }

    /// Runs `read`, all of whose calls see the Log as it was at one moment.
    pub fn snapshot<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.transaction_once(Access::Read, |log| Ok(read(log)?))
    }

    /// A transaction whose work cannot be repeated.
    fn transaction_once<T>(
        &mut self,
        access: Access,
        work: impl FnOnce(&mut Self) -> Result<T, StoreError>,
    ) -> Result<T> {
        if self.in_transaction {
            return work(self).map_err(StoreError::into_error);
        }
        self.with_retry(|log| log.begin(access))?;
        self.finish(work).map_err(StoreError::into_error)
    }

    /// A transaction that is run again if it is cut off, even when it may have been committed.
    fn transaction<T>(
        &mut self,
        access: Access,
        mut work: impl FnMut(&mut Self) -> Result<T, StoreError>,
    ) -> Result<T> {
        if self.in_transaction {
            return work(self).map_err(StoreError::into_error);
        }
        self.with_retry(|log| {
            log.begin(access)?;
            log.finish(&mut work)
        })
    }

    fn finish<T>(
        &mut self,
        work: impl FnOnce(&mut Self) -> Result<T, StoreError>,
    ) -> Result<T, StoreError> {
        self.in_transaction = true;
        let outcome = work(self).and_then(|value| self.store.commit().map(|()| value));
        self.in_transaction = false;
        outcome.inspect_err(|_| self.store.rollback())
    }

    fn with_retry<T>(
        &mut self,
        mut work: impl FnMut(&mut Self) -> Result<T, StoreError>,
    ) -> Result<T> {
        let mut pauses = ExponentialBuilder::new()
            .with_min_delay(Duration::from_millis(20))
            .with_max_delay(Duration::from_secs(2))
            .without_max_times()
            .build();
        let mut has_notified = false;
        loop {
            let error = match work(self) {
                Ok(value) => {
                    self.disconnected_since = None;
                    return Ok(value);
                }
                Err(StoreError::Fatal(error)) => return Err(error),
                Err(StoreError::Busy(error)) => error,
                Err(StoreError::Disconnected(error)) => {
                    if self
                        .disconnected_since
                        .get_or_insert_with(Instant::now)
                        .elapsed()
                        > RECONNECT_FOR
                    {
                        return Err(error);
                    }
                    std::thread::sleep(pauses.next().unwrap_or_default());
                    error
                }
            };
            if !std::mem::replace(&mut has_notified, true) {
                (self.notify)(&format!("Waiting: {}.", error.cause));
            }
        }
    }

    /// As [`Store::run`], on a Log of any format.
    fn run_sql(
        &mut self,
        sql: &str,
        batch: &[&[SqlValue]],
        row: &mut dyn FnMut(SqlRow) -> Result<()>,
    ) -> Result<Vec<u64>, StoreError> {
        if batch.is_empty() {
            return Ok(Vec::new());
        }
        let sql = self.adapted(sql);
        self.store.run(&sql, batch, row)
    }

    /// Runs one statement, and gives the number of rows that it changed or found.
    fn execute(&mut self, sql: &str, values: &[SqlValue]) -> Result<u64, StoreError> {
        Ok(self.run_sql(sql, &[values], &mut |_| Ok(()))?.iter().sum())
    }

    /// Likewise, once for each list of values.
    fn execute_each<'a>(
        &mut self,
        sql: &str,
        batch: &[impl AsRef<[SqlValue<'a>]>],
    ) -> Result<Vec<u64>, StoreError> {
        let batch: Vec<_> = batch.iter().map(AsRef::as_ref).collect();
        self.run_sql(sql, &batch, &mut |_| Ok(()))
    }

    fn query<T>(
        &mut self,
        sql: &str,
        values: &[SqlValue],
        read: impl Fn(SqlRow) -> Result<T>,
    ) -> Result<Vec<T>, StoreError> {
        let mut found = Vec::new();
        self.run_sql(sql, &[values], &mut |row| {
            read(row).map(|value| found.push(value))
        })?;
        Ok(found)
    }

    /// The first column of each row.
    fn numbers(&mut self, sql: &str, values: &[SqlValue]) -> Result<Vec<i64>, StoreError> {
        self.query(sql, values, |mut row| row.number())
    }

    fn note(&mut self, name: &str) -> Result<Option<String>, StoreError> {
        let sql = "SELECT note FROM notes WHERE name = ?1";
        Ok(self
            .query(sql, &[name.into()], |mut row| row.text().map(str::to_owned))?
            .pop())
    }

    fn set_note(&mut self, name: &str, note: &str) -> Result<(), StoreError> {
        let sql = "INSERT INTO notes (name, note) VALUES (?1, ?2) ON CONFLICT (name) DO UPDATE \
            SET note = ?2";
        self.execute(sql, &[name.into(), note.into()]).map(drop)
    }
}

/// Something stored is not what reins wrote.
fn damaged(what: impl std::fmt::Display) -> Error {
    Error::of(
        ErrorKind::LogDamaged,
        format!("the Log is damaged: {what}"),
        "Run `reins verify` to see what changed, or restore a backup.",
    )
}

fn to_json(value: &impl serde::Serialize) -> Result<String> {
    let failed = |error: &dyn std::error::Error| {
        Error::new(
            format!("cannot write a record as JSON: {error}"),
            "Report this as a bug.",
        )
    };
    let mut json = Vec::with_capacity(USUAL_JSON_BYTES);
    serde_json::to_writer(&mut json, value).map_err(|error| failed(&error))?;
    String::from_utf8(json).map_err(|error| failed(&error))
}
