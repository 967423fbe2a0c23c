//! A quest's Log and results file, and all that can be done with them without its documents.

mod batches;
mod commits;
mod export;
mod flips;
mod results;
mod row_version;
mod sample;
mod table;
mod verify;

use std::sync::Arc;

pub use self::commits::Commits;
pub use self::export::{ExportFormat, Exported};
pub use self::flips::{AtAttempt, FlipHistory};
pub use self::results::{Cursor, ResultsPage};
pub(super) use self::row_version::{RowVersion, VERSION_COLUMN};
pub(super) use self::table::{TEXT_FIELD, answer_fields, submission_fields};
pub use self::verify::{Mismatch, Verification, verify};
use super::places::Places;
use crate::Result;
use crate::load::{Documents, now};
use crate::log::{DocumentHashes, Log, ReviewList, StoredEntry, StoredItem, Tally, Walk};
use crate::models::Notify;
use crate::turn::{Stamp, State};
use crate::value::text;

/// What a quest has recorded: its Log and its results file. It needs no documents, and cannot
/// lock an item.
///
/// None of its methods makes a Log. While there is none, those that list or count find nothing,
/// and the others fail with [`ErrorKind::NotFound`](crate::ErrorKind::NotFound).
///
/// ```
/// use tangeul::{Places, Records, State};
///
/// let mut records = Records::new(Places::new("invoices/gate.md", None, None)?);
/// println!("{} passed", records.status()?.in_state(State::Pass));
/// # Ok::<(), tangeul::Error>(())
/// ```
pub struct Records {
    pub(super) places: Places,
    pub(super) notify: Notify,
    /// The connection, once it has been needed and there is a Log.
    pub(super) log: Option<Log>,
}

impl Records {
    /// The records at `places`, whether or not there is a Log yet. Nothing is opened until it is
    /// needed.
    pub fn new(places: Places) -> Self {
        Self::with_notify(places, Arc::new(|_| {}))
    }

    /// The records at `places`, where there must be a Log.
    pub fn open(places: Places) -> Result<Self> {
        let mut records = Self::new(places);
        records.required_log()?;
        Ok(records)
    }

    pub(super) fn with_notify(places: Places, notify: Notify) -> Self {
        Self {
            places,
            notify,
            log: None,
        }
    }

    /// Has `notify` told why, whenever a call must wait for another process or for the server.
    pub fn on_wait(&mut self, notify: impl Fn(&str) + Send + Sync + 'static) {
        self.notify = Arc::new(notify);
        self.log = self.log.take().map(|log| self.notifying(log));
    }

    /// Where the Log and the results file are.
    pub fn places(&self) -> &Places {
        &self.places
    }

    /// Whether there is a Log.
    pub fn exists(&mut self) -> Result<bool> {
        Ok(self.existing()?.is_some())
    }

    /// Counts the items and attempts.
    pub fn status(&mut self) -> Result<Tally> {
        match self.existing()? {
            Some(log) => log.tally(),
            None => Ok(Tally::default()),
        }
    }

    /// The item with this key, and all its entries.
    pub fn item(&mut self, key: &str) -> Result<StoredItem> {
        self.required_log()?.known_item(&normalize_key(key))
    }

    /// Visits every item, or only those in `state`, in the order in which they were scanned.
    pub fn each_item(
        &mut self,
        state: Option<State>,
        visit: impl FnMut(StoredItem) -> Result<()>,
    ) -> Result<()> {
        match self.existing()? {
            Some(log) => log.each_item(state.map_or(Walk::All, Walk::InState), visit),
            None => Ok(()),
        }
    }

    /// Visits every entry with its item's key, oldest first.
    pub fn each_entry(&mut self, visit: impl FnMut(&str, StoredEntry) -> Result<()>) -> Result<()> {
        match self.existing()? {
            Some(log) => log.each_entry(visit),
            None => Ok(()),
        }
    }

    /// Up to `limit` items of `list`, in scan order, after the one whose `id` is `after`. The first
    /// comes after 0. A page costs the same wherever it is in the Log.
    pub fn reviews(
        &mut self,
        list: ReviewList,
        after: i64,
        limit: usize,
    ) -> Result<Vec<StoredItem>> {
        match self.existing()? {
            Some(log) => log.reviews(list, after, limit),
            None => Ok(Vec::new()),
        }
    }

    /// Copies the whole Log to that of `target`, which must have no items. Returns what was copied.
    pub fn copy_to(&mut self, target: &Places) -> Result<Tally> {
        let mut target = Self::with_notify(target.clone(), self.notify.clone());
        self.required_log()?.copy_to(target.log()?)
    }

    /// The hashes of the Log's current documents, if it has adopted any.
    pub(super) fn current_documents(&mut self) -> Result<Option<DocumentHashes>> {
        match self.existing()? {
            Some(log) => log.edition(),
            None => Ok(None),
        }
    }

    /// The Log's current documents, built from the text that it stores, if it has adopted any.
    pub(super) fn stored_documents(&mut self) -> Result<Option<Documents>> {
        let log = self.required_log()?;
        let Some(current) = log.edition()? else {
            return Ok(None);
        };
        let gate = log.documents(&current.gate)?.unwrap_or_default();
        let turn = log.documents(&current.turn)?.unwrap_or_default();
        Documents::stored(gate, turn).map(Some)
    }

    /// The Log, if there is one.
    pub(super) fn existing(&mut self) -> Result<Option<&mut Log>> {
        if self.log.is_none() {
            self.log = Log::open(&self.places.log)?.map(|log| self.notifying(log));
        }
        Ok(self.log.as_mut())
    }

    /// The Log, or an error that says there is none.
    pub(crate) fn required_log(&mut self) -> Result<&mut Log> {
        self.connect_with(Places::existing_log)
    }

    /// The Log, which is made if there is none.
    pub(super) fn log(&mut self) -> Result<&mut Log> {
        self.connect_with(|places| Log::create(&places.log))
    }

    fn connect_with(&mut self, connect: impl FnOnce(&Places) -> Result<Log>) -> Result<&mut Log> {
        let log = match self.log.take() {
            Some(log) => log,
            None => self.notifying(connect(&self.places)?),
        };
        Ok(self.log.insert(log))
    }

    fn notifying(&self, mut log: Log) -> Log {
        let notify = self.notify.clone();
        log.on_wait(move |why| notify(why));
        log
    }
}

/// A key as `scan` stores it.
pub fn normalize_key(key: &str) -> String {
    text::nfc(key.trim()).into_owned()
}

/// The stamp of an entry made now, which still lacks its item's hash.
pub(super) fn stamp(log: &Log, documents: DocumentHashes) -> Stamp {
    Stamp {
        time: now(),
        run: log.run(),
        engine: env!("CARGO_PKG_VERSION").into(),
        gate: documents.gate,
        turn: documents.turn,
        ..Stamp::default()
    }
}
