//! Opening a new round of locked items, and the newer rows that stale ones then take.

use super::store::{SqlRow, StoreError};
use super::{Commit, CommitOutcome, Log, NewItem, StoredItem, damaged};
use crate::Result;
use crate::turn::{Entry, Mark, Stamp};
use crate::value::{Text, Value};

impl Log {
    /// Opens each item again, unless it has had another entry since it was read, and says how many
    /// were opened. A stale one takes its newer row at once, so no turn can find it with the old.
    pub(crate) fn reopen(&mut self, items: &[StoredItem], stamp: &Stamp, by: &Text) -> Result<u64> {
        let mut commits = Vec::with_capacity(items.len());
        for item in items {
            let entry = Entry {
                stamp: Stamp {
                    item: item.hash.clone(),
                    ..stamp.clone()
                },
                mark: Some(Mark::Redo { by: by.clone() }),
                ..Entry::default()
            };
            commits.push(Commit::new(item, entry)?);
        }
        self.scan(|scan| {
            let committed = scan.log().commit(&commits.iter().collect::<Vec<_>>())?;
            let mut opened = Vec::new();
            for (item, outcome) in items.iter().zip(committed.outcomes) {
                if outcome == CommitOutcome::Saved {
                    opened.push(item.id);
                }
            }
            // They are read again, as a scan may have marked some since.
            for item in scan.items(&opened)?.iter().filter(|item| item.stale) {
                let row = scan.log().newer_row(item);
                scan.correct(item, &row.map_err(StoreError::into_error)?)?;
                scan.set_stale(item, None)?;
            }
            Ok(opened.len() as u64)
        })
    }

    /// The row that made `item` stale, as a scan last saw it.
    fn newer_row(&mut self, item: &StoredItem) -> Result<NewItem, StoreError> {
        let sql = "SELECT content FROM newer_rows WHERE item = ?1";
        let read = |mut row: SqlRow| Ok(Value::from_stored_json(row.text()?).ok());
        let value = self.query(sql, &[item.id.into()], read)?.pop().flatten();
        let lost = || damaged(format_args!("the newer row of item {} is lost", item.key));
        let value = value.ok_or_else(lost)?;
        Ok(NewItem::new(item.key.clone(), item.file.clone(), value))
    }
}
