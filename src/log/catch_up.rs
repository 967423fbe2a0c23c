//! What has changed since a place, for a reader that keeps a sum over the items.

use super::store::{Access, SqlRow, StoreError};
use super::{Log, StoredItem};
use crate::Result;
use crate::turn::Mark;

/// How many items are read at a time.
const PAGE: usize = 500;

/// How many of one item's locks, decisions and redos are past a place.
struct LaterChanges {
    item: i64,
    all: usize,
    /// Those that have no place yet, and are left for the next time.
    unplaced: usize,
}

impl Log {
    /// Visits once each item that was locked, decided or redone after `place`, and returns the
    /// place that this brings a reader to. `visit` is given how many entries the item had at each
    /// of those two places, up to and with its last such change.
    pub fn each_item_changed_after(
        &mut self,
        place: i64,
        mut visit: impl FnMut(&StoredItem, [usize; 2]) -> Result<()>,
    ) -> Result<i64> {
        self.place_conclusions()?;
        self.transaction_once(Access::Read, |log| {
            for page in log.later_changes(place)?.chunks(PAGE) {
                let ids: Vec<_> = page.iter().map(|later| later.item).collect();
                for (later, item) in page.iter().zip(log.items_by_id(&ids)?) {
                    let lengths = lengths_at_changes(&item)?;
                    let without = |count| lengths.iter().rev().nth(count).copied().unwrap_or(0);
                    // A decision of format 1 took no place, so the start cannot be counted back to.
                    let then = if place == 0 { 0 } else { without(later.all) };
                    visit(&item, [then, without(later.unplaced)])?;
                }
            }
            log.last_place()
        })
    }

    fn later_changes(&mut self, place: i64) -> Result<Vec<LaterChanges>, StoreError> {
        let sql = "SELECT item, count(*), count(*) - count(place)
                   FROM (SELECT item, place FROM conclusions WHERE place > ?1
                         UNION ALL SELECT item, place FROM conclusions WHERE place IS NULL) later
                   GROUP BY item ORDER BY item";
        self.query(sql, &[place.into()], |mut row: SqlRow| {
            Ok(LaterChanges {
                item: row.number()?,
                all: row.number()?,
                unplaced: row.number()?,
            })
        })
    }
}

/// How many entries `item` had after each of those that took a place among the conclusions.
fn lengths_at_changes(item: &StoredItem) -> Result<Vec<usize>> {
    let mut lengths = Vec::new();
    for (index, entry) in item.entries()?.iter().enumerate() {
        let leaves_open = entry.is_turn() && entry.state.is_open();
        if !leaves_open && entry.mark != Some(Mark::Drawn) {
            lengths.push(index + 1);
        }
    }
    Ok(lengths)
}
