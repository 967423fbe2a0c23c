//! Reading the items a stretch at a time, forwards or backwards, for a person who pages through
//! them.

use regex::Regex;
use rustc_hash::FxHashSet;

use super::store::{Access, SqlRow, SqlValue};
use super::{Log, ReviewState, StoredItem};
use crate::Result;
use crate::turn::State;

/// What the Log's tables can tell of an item without its entries being read.
#[derive(Clone, Copy, Debug, Default)]
pub struct Browsing {
    pub state: Option<State>,
    pub review: Option<ReviewFilter>,
    pub only_stale: bool,
    /// From later items to earlier ones.
    pub is_backwards: bool,
}

/// Some of the items that people are to look at, or have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReviewFilter {
    In(ReviewState),
    Decided,
    Sampled,
}

impl ReviewFilter {
    /// A condition on `reviews r`, spelled as the table's partial indexes are.
    fn condition(self) -> String {
        match self {
            Self::In(state) => format!("r.standing = '{}'", state.name()),
            Self::Decided => "r.standing <> 'waiting'".to_owned(),
            Self::Sampled => "r.drawn = 1".to_owned(),
        }
    }
}

impl Browsing {
    /// Selects the ids of the next `?2` items beyond the id `?1`.
    fn ids_sql(self) -> String {
        let (id, mut sql) = match self.review {
            Some(review) => {
                let tables = "reviews r CROSS JOIN items i WHERE i.id = r.item";
                (
                    "r.item",
                    format!("SELECT i.id FROM {tables} AND {}", review.condition()),
                )
            }
            None => ("i.id", "SELECT i.id FROM items i WHERE TRUE".to_owned()),
        };
        if let Some(state) = self.state {
            sql += &format!(" AND i.state = '{}'", state.name());
        }
        if self.only_stale {
            sql += " AND i.stale <> 0";
        }
        sql + &match self.is_backwards {
            true => format!(" AND {id} < ?1 ORDER BY {id} DESC LIMIT ?2"),
            false => format!(" AND {id} > ?1 ORDER BY {id} LIMIT ?2"),
        }
    }
}

/// Some items that were looked at in a row.
pub struct SiftedItems {
    /// The ids of those that may have what is sought, in order.
    pub kept: Vec<i64>,
    /// The id of the last one, unless no item comes after it.
    pub last: Option<i64>,
}

impl Log {
    /// The next `limit` items that `browsing` allows, beyond the one whose id is `from`.
    pub fn browse(&mut self, browsing: Browsing, from: i64, limit: u32) -> Result<Vec<StoredItem>> {
        let values: [SqlValue; 2] = [from.into(), limit.into()];
        self.transaction(Access::Read, |log| {
            let ids = log.numbers(&browsing.ids_sql(), &values)?;
            log.items_by_id(&ids)
        })
    }

    /// Looks at the same items as [`browse`](Self::browse), and keeps those whose key or stored
    /// JSON has a match of `pattern`. This costs a fraction of reading them.
    ///
    /// A packed entry cannot be searched where it lies, so an item that has one is always kept.
    pub fn sift(
        &mut self,
        browsing: Browsing,
        from: i64,
        limit: u32,
        pattern: Option<&Regex>,
    ) -> Result<SiftedItems> {
        let values: [SqlValue; 2] = [from.into(), limit.into()];
        let ids_sql = browsing.ids_sql();
        let texts_sql = format!(
            "SELECT c.id, e.entry, c.key, c.content, c.packed
             FROM ({ids_sql}) chosen CROSS JOIN contents c LEFT JOIN entries e ON e.item = c.id
             WHERE c.id = chosen.id"
        );
        self.transaction(Access::Read, |log| {
            let mut kept = log.numbers(&ids_sql, &values)?;
            let last = kept
                .last()
                .copied()
                .filter(|_| kept.len() == limit as usize);
            if let Some(pattern) = pattern {
                let mut matching = FxHashSet::default();
                log.run_sql(&texts_sql, &[&values], &mut |mut row| {
                    let id: i64 = row.number()?;
                    if !matching.contains(&id) && may_match(row, pattern)? {
                        matching.insert(id);
                    }
                    Ok(())
                })?;
                kept.retain(|id| matching.contains(id));
            }
            Ok(SiftedItems { kept, last })
        })
    }
}

/// `row` has one of an item's entries, or null if it has none, and then its key and its content.
fn may_match(row: SqlRow, pattern: &Regex) -> Result<bool> {
    let (mut entry, mut item) = row.split_at(1);
    if !entry.starts_with_null() {
        let text = entry.text()?;
        if text.is_empty() || pattern.is_match(text) {
            return Ok(true);
        }
    }
    Ok(pattern.is_match(item.text()?) || pattern.is_match(&item.stored_text()?.text()))
}
