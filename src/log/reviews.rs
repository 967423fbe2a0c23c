//! Finding the items that wait for people or were decided by them, and drawing a sample.

use super::store::{Access, SqlRow};
use super::{Log, StoredItem};
use crate::Result;

/// Some of the items that people are to look at, or have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ReviewList {
    /// Those that need a decision, or another that agrees.
    Waiting,
    /// Those that were accepted, corrected or rejected.
    Decided,
    /// Those that were rejected.
    Rejected,
    /// The PASS items that were drawn for a sample, decided or not.
    Sampled,
    /// Those that wait and those that were decided.
    All,
}

impl ReviewList {
    /// A condition on the table `reviews`. Each has an index of its own.
    fn condition(self) -> &'static str {
        match self {
            Self::Waiting => "standing = 'waiting'",
            Self::Decided => "standing <> 'waiting'",
            Self::Rejected => "standing = 'rejected'",
            Self::Sampled => "drawn = 1",
            Self::All => "TRUE",
        }
    }
}

impl Log {
    /// Up to `limit` items of `list` whose ids are above `after`, in scan order.
    pub fn reviews(
        &mut self,
        list: ReviewList,
        after: i64,
        limit: usize,
    ) -> Result<Vec<StoredItem>> {
        let sql = format!(
            "SELECT item FROM reviews WHERE {} AND item > ?1 ORDER BY item LIMIT ?2",
            list.condition()
        );
        let limit = i64::try_from(limit).unwrap_or(i64::MAX);
        self.transaction(Access::Read, |log| {
            let ids = log.numbers(&sql, &[after.into(), limit.into()])?;
            log.items_by_id(&ids)
        })
    }

    /// The ids of `count` PASS items, picked at random among those not yet drawn, in scan order.
    pub(crate) fn random_passes(&mut self, count: usize) -> Result<Vec<i64>> {
        let sql = "SELECT id FROM items WHERE state = 'PASS'
                   AND NOT EXISTS (SELECT 1 FROM reviews WHERE item = items.id AND drawn = 1)
                   ORDER BY random() LIMIT ?1";
        let count = i64::try_from(count).unwrap_or(i64::MAX);
        let mut ids = self.transaction(Access::Read, |log| log.numbers(sql, &[count.into()]))?;
        ids.sort_unstable();
        Ok(ids)
    }

    /// Visits each row of the table `reviews`: an item's id, the name of its standing, and whether
    /// it was drawn.
    pub fn each_review(&mut self, mut visit: impl FnMut(i64, &str, bool)) -> Result<()> {
        let sql = "SELECT item, standing, drawn FROM reviews";
        let read = &mut |mut row: SqlRow| {
            visit(row.number()?, row.text()?, row.flag()?);
            Ok(())
        };
        self.transaction_once(Access::Read, |log| log.run_sql(sql, &[&[]], read).map(drop))
    }
}
