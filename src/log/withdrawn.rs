//! What a chain needs to know of a Log: whether its answers have changed, and which of its items
//! were made from something that is no longer there.

use super::store::{Access, StoreError};
use super::waits::ITS_SOURCE;
use super::{Log, Scan};
use crate::Result;
use crate::turn::{State, digest};
use crate::value::Text;

/// The note that counts the scans which made an item stale, or no longer so.
const STALENESS: &str = "staleness";

impl Log {
    /// A text that changes whenever an answer is given, changed or taken back. Its cost does not
    /// grow with the Log.
    pub fn version_of_answers(&mut self) -> Result<Text> {
        self.snapshot(|log| {
            // Workers commit in any order, so the last id alone could miss an entry.
            let tally = log.tally()?;
            let sql = "SELECT hash FROM entries ORDER BY id DESC LIMIT 1";
            let last_entry = log.transaction(Access::Read, |log| {
                log.query(sql, &[], |mut row| Ok(row.text()?.to_owned()))
            })?;
            let staleness = log.read_note(STALENESS)?.unwrap_or_default();
            let parts = [format!("{tally:?}"), last_entry.concat(), staleness];
            Ok(digest(parts.iter().map(String::as_str)))
        })
    }

    /// How many items are open and not withdrawn.
    pub fn count_workable(&mut self) -> Result<u64> {
        let sql = "SELECT count(*) FROM waits w CROSS JOIN items i
                   WHERE w.needs = ?1 AND i.id = w.item AND i.state = 'TODO'";
        self.snapshot(|log| {
            let open = log.tally()?.in_state(State::Todo);
            let withdrawn =
                log.transaction(Access::Read, |log| log.numbers(sql, &[ITS_SOURCE.into()]))?;
            Ok(open.saturating_sub(withdrawn.iter().sum::<i64>().unsigned_abs()))
        })
    }

    pub(super) fn note_change_of_staleness(&mut self) -> Result<(), StoreError> {
        let earlier = self.note(STALENESS)?.and_then(|note| note.parse().ok());
        self.set_note(STALENESS, &(earlier.unwrap_or(0_u64) + 1).to_string())
    }
}

impl Scan<'_> {
    /// The ids of the items that are withdrawn, in order.
    pub fn withdrawn(&mut self) -> Result<Vec<i64>> {
        let sql = "SELECT item FROM waits WHERE needs = ?1 ORDER BY item";
        let ids = self.log().numbers(sql, &[ITS_SOURCE.into()]);
        ids.map_err(StoreError::into_error)
    }
}
