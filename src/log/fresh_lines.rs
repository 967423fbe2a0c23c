//! Lines of results that a loop makes as it locks items, so that it need not read them back.

use rustc_hash::FxHashMap;

use super::conclusion::results_line_from;
use super::store::{SqlRow, StoreError};
use super::{Log, StoredItem};
use crate::Result;
use crate::turn::Entry;
use crate::value::Text;

/// Past this much, lines are left to be read from the Log.
const MAX_BYTES: usize = 16 << 20;

/// The lines of the items that were locked since the results file was last brought up to date.
/// They only save time: the Log still says which lines the file gets, and in what order.
#[derive(Debug, Default)]
pub(crate) struct FreshLines {
    by_item: FxHashMap<i64, FreshLine>,
    bytes: usize,
}

#[derive(Debug)]
struct FreshLine {
    /// The line holds for as long as this is its item's head.
    head: Text,
    text: String,
}

impl FreshLines {
    /// Makes the line of a locked `item`, which has these `entries`.
    pub fn add(&mut self, item: &StoredItem, entries: &[Entry]) -> Result<()> {
        if self.bytes < MAX_BYTES {
            let head = item.head.clone();
            let text = results_line_from(item, entries)?;
            self.bytes += size_of::<FreshLine>() + text.len();
            self.by_item.insert(item.id, FreshLine { head, text });
        }
        Ok(())
    }

    /// Visits the lines of the conclusions after the place `after`, each with its own place, up to
    /// the first whose line is not here.
    pub(super) fn each_placed(
        &self,
        log: &mut Log,
        after: i64,
        mut visit: impl FnMut(i64, &str) -> Result<()>,
    ) -> Result<(), StoreError> {
        if self.by_item.is_empty() {
            return Ok(());
        }
        let sql = "SELECT n.place, i.id, i.head FROM conclusions n CROSS JOIN items i
                   WHERE n.place > ?1 AND n.outdated = 0 AND i.id = n.item
                   ORDER BY n.place LIMIT ?2";
        let values = [after.into(), (self.by_item.len() as i64).into()];
        let mut has_gap = false;
        let mut read = |mut row: SqlRow| {
            let place = row.number()?;
            let line = self.by_item.get(&row.number()?);
            let head = row.text()?;
            match line.filter(|line| line.head == head) {
                Some(line) if !has_gap => visit(place, &line.text)?,
                _ => has_gap = true,
            }
            Ok(())
        };
        log.run_sql(sql, &[&values], &mut read).map(drop)
    }
}
