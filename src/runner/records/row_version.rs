//! The last cell of an exported row, which says what item it is and how that stood.
//!
//! A key would not do: a spreadsheet may rewrite it, and it says nothing of later decisions.

use std::fmt;

use crate::log::StoredItem;

/// The heading of that column.
pub const VERSION_COLUMN: &str = "version";
const HASH_DIGITS: usize = 8;

/// Written as `v12-3-9f86d081`, which no spreadsheet takes for a number or a date.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RowVersion {
    /// The item's id.
    pub id: i64,
    /// Its [`version`](crate::Conclusion::version).
    pub version: u32,
    /// The start of that entry's hash, which no other Log has. Empty before the first entry.
    hash: String,
}

impl RowVersion {
    /// The cell for `item` as it was at `version`.
    pub fn of(item: &StoredItem, version: u32) -> Self {
        let index = (version as usize).checked_sub(1);
        let link = index.and_then(|index| item.links.get(index));
        let hash = link.and_then(|link| link.hash.get(..HASH_DIGITS));
        Self {
            id: item.id,
            version,
            hash: hash.unwrap_or_default().to_owned(),
        }
    }

    pub fn parse(cell: &str) -> Option<Self> {
        let cell = cell.trim().to_lowercase();
        let mut parts = cell.strip_prefix('v')?.splitn(3, '-');
        Some(Self {
            id: parts.next()?.parse().ok()?,
            version: parts.next()?.parse().ok()?,
            hash: parts.next().unwrap_or_default().to_owned(),
        })
    }
}

impl fmt::Display for RowVersion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "v{}-{}", self.id, self.version)?;
        match self.hash.as_str() {
            "" => Ok(()),
            hash => write!(f, "-{hash}"),
        }
    }
}
