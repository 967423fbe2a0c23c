//! Rows whose keys are new, items whose keys no row has, and finding which are really the same.
//!
//! A key can change though its row has not: a hashed one with a column's type, and a file's with
//! its folder. Each item that no row has claimed is indexed by the columns that it shares with the
//! new rows, and goes to the first row that says the same.

use std::collections::BTreeSet;
use std::hash::Hasher;
use std::io::{self, BufRead, BufReader, BufWriter, Seek, Write};

use rustc_hash::FxHasher;
use tempfile::SpooledTempFile;

use super::merge::SourceRow;
use crate::items::alike::{column_names, hash_columns, is_file};
use crate::log::{NewItem, StoredItem};
use crate::value::Value;
use crate::{Error, Result};

/// More rows than fit in this wait in a temporary file.
const MAX_BYTES_IN_MEMORY: usize = 4 << 20;
/// Rows with yet other sets of columns, as JSON may have, are matched only by these.
const MAX_COLUMN_SETS: usize = 32;
/// How many of the items that hash like a row are compared with it.
const MAX_CANDIDATES: usize = 32;

/// The rows whose keys no item has, in order.
pub(super) struct UnmatchedRows {
    spool: BufWriter<SpooledTempFile>,
    column_sets: BTreeSet<Vec<String>>,
    pub has_files: bool,
}

impl UnmatchedRows {
    pub fn new() -> Self {
        let spool = BufWriter::new(SpooledTempFile::new(MAX_BYTES_IN_MEMORY));
        Self {
            spool,
            column_sets: BTreeSet::new(),
            has_files: false,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.column_sets.is_empty()
    }

    pub fn push(&mut self, row: &SourceRow) -> Result<()> {
        let NewItem {
            key, file, value, ..
        } = &row.item;
        self.has_files |= is_file(value);
        if self.column_sets.len() < MAX_COLUMN_SETS {
            self.column_sets.insert(column_names(value));
        }
        let fields = (key, file, value, &row.stored, row.is_keyless);
        serde_json::to_writer(&mut self.spool, &fields)
            .map_err(io::Error::from)
            .and_then(|()| self.spool.write_all(b"\n"))
            .map_err(spool_error)
    }

    /// An index for the items that these rows might be.
    pub fn new_index(&self) -> UnclaimedItems {
        UnclaimedItems {
            row_column_sets: self.column_sets.clone(),
            ..UnclaimedItems::default()
        }
    }

    pub fn into_rows(self) -> Result<impl Iterator<Item = Result<SourceRow>>> {
        let mut spool = self
            .spool
            .into_inner()
            .map_err(|error| spool_error(error.into_error()))?;
        spool.rewind().map_err(spool_error)?;
        let read = |line: io::Result<String>| {
            let (key, file, value, stored, is_keyless) = serde_json::from_str(&line?)?;
            Ok(SourceRow {
                item: NewItem::new(key, file, value),
                stored,
                is_keyless,
            })
        };
        Ok(BufReader::new(spool)
            .lines()
            .map(move |line| read(line).map_err(spool_error)))
    }
}

fn spool_error(error: io::Error) -> Error {
    Error::file("keep the new rows in", &std::env::temp_dir(), &error)
}

/// The ids of items that no row has claimed, by hashes of what they say.
#[derive(Default)]
pub(super) struct UnclaimedItems {
    row_column_sets: BTreeSet<Vec<String>>,
    /// The sets of columns that some item shares with some row, largest first.
    shared_column_sets: Vec<Vec<String>>,
    ids: BTreeSet<(u64, i64)>,
}

/// An item that a row may be.
pub(super) struct CandidateItem {
    pub id: i64,
    hash: u64,
}

impl UnclaimedItems {
    pub fn insert(&mut self, item: &StoredItem, value: &Value) {
        let own_columns = column_names(value);
        for row_columns in &self.row_column_sets {
            let shared: Vec<_> = row_columns
                .iter()
                .filter(|name| own_columns.contains(name))
                .cloned()
                .collect();
            self.ids.insert((hash_of_columns(value, &shared), item.id));
            if !self.shared_column_sets.contains(&shared)
                && self.shared_column_sets.len() < MAX_COLUMN_SETS
            {
                self.shared_column_sets.push(shared);
                self.shared_column_sets
                    .sort_by_key(|columns| std::cmp::Reverse(columns.len()));
            }
        }
        // A file that was renamed keeps its old key, and is known by its new name when it is then
        // edited.
        if is_file(value) {
            self.ids.insert((hash_of_file(&item.file), item.id));
        }
    }

    /// The items that `row` may be, likeliest first.
    pub fn candidates(&self, row: &SourceRow) -> Vec<CandidateItem> {
        let by_file = is_file(&row.item.value).then(|| hash_of_file(&row.item.file));
        let by_columns = (self.shared_column_sets.iter())
            .flat_map(|columns| row.values().map(|value| hash_of_columns(value, columns)));
        let entries = by_file
            .into_iter()
            .chain(by_columns)
            .flat_map(|hash| self.ids.range((hash, 0)..=(hash, i64::MAX)));
        entries
            .take(MAX_CANDIDATES)
            .map(|&(hash, id)| CandidateItem { id, hash })
            .collect()
    }

    pub fn remove(&mut self, candidate: &CandidateItem) {
        self.ids.remove(&(candidate.hash, candidate.id));
    }
}

fn hash_of_columns(value: &Value, columns: &[String]) -> u64 {
    let mut hasher = FxHasher::default();
    hash_columns(value, columns, &mut hasher);
    hasher.finish()
}

fn hash_of_file(file: &str) -> u64 {
    let mut hasher = FxHasher::default();
    hasher.write(file.as_bytes());
    hasher.finish()
}
