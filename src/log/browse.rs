//! Reading the items a stretch at a time, forwards or backwards, for a person who pages through
//! them.

use super::store::{Access, SqlValue};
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

impl Log {
    /// The next `limit` items that `browsing` allows, beyond the one whose id is `from`.
    pub fn browse(&mut self, browsing: Browsing, from: i64, limit: u32) -> Result<Vec<StoredItem>> {
        let (id, mut sql) = match browsing.review {
            Some(review) => {
                let tables = "reviews r CROSS JOIN items i WHERE i.id = r.item";
                (
                    "r.item",
                    format!("SELECT i.id FROM {tables} AND {}", review.condition()),
                )
            }
            None => ("i.id", "SELECT i.id FROM items i WHERE TRUE".to_owned()),
        };
        if let Some(state) = browsing.state {
            sql += &format!(" AND i.state = '{}'", state.name());
        }
        if browsing.only_stale {
            sql += " AND i.stale <> 0";
        }
        sql += &match browsing.is_backwards {
            true => format!(" AND {id} < ?1 ORDER BY {id} DESC LIMIT ?2"),
            false => format!(" AND {id} > ?1 ORDER BY {id} LIMIT ?2"),
        };
        let values: [SqlValue; 2] = [from.into(), limit.into()];
        self.transaction(Access::Read, |log| {
            let ids = log.numbers(&sql, &values)?;
            log.items_by_id(&ids)
        })
    }
}
