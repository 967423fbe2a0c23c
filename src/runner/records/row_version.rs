//! The last cell of an exported row, which says what item it is and how that stood.
//!
//! A key would not do: a spreadsheet may rewrite it, and it says nothing of later decisions.

use std::fmt;

use crate::items::TableFormat;
use crate::log::StoredItem;

/// The heading of that column.
pub const VERSION_COLUMN: &str = "version";
const HASH_DIGITS: usize = 8;

/// Written as `v12-3-9f86d081`, which no spreadsheet takes for a number or a date. In a CSV file
/// it begins with `c`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RowVersion {
    /// What the row was exported as, whatever it has been saved as since.
    pub format: TableFormat,
    /// The item's id.
    pub id: i64,
    /// Its [`version`](crate::Conclusion::version).
    pub version: u32,
    /// The start of that entry's hash, which no other Log has. Empty before the first entry.
    hash: String,
}

impl RowVersion {
    /// The cell for `item` as it was at `version`.
    pub fn of(item: &StoredItem, version: u32, format: TableFormat) -> Self {
        let index = (version as usize).checked_sub(1);
        let link = index.and_then(|index| item.links.get(index));
        let hash = link.and_then(|link| link.hash.get(..HASH_DIGITS));
        Self {
            format,
            id: item.id,
            version,
            hash: hash.unwrap_or_default().to_owned(),
        }
    }

    pub fn parse(cell: &str) -> Option<Self> {
        let cell = cell.trim().to_lowercase();
        let (format, numbers) = match cell.split_at_checked(1)? {
            ("c", numbers) => (TableFormat::Csv, numbers),
            ("v", numbers) => (TableFormat::Xlsx, numbers),
            _ => return None,
        };
        let mut parts = numbers.splitn(3, '-');
        Some(Self {
            format,
            id: parts.next()?.parse().ok()?,
            version: parts.next()?.parse().ok()?,
            hash: parts.next().unwrap_or_default().to_owned(),
        })
    }
}

impl fmt::Display for RowVersion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let letter = match self.format {
            TableFormat::Csv => 'c',
            TableFormat::Xlsx => 'v',
        };
        write!(f, "{letter}{}-{}", self.id, self.version)?;
        match self.hash.as_str() {
            "" => Ok(()),
            hash => write!(f, "-{hash}"),
        }
    }
}
