//! Setting the rows of some files against the Log's items.
//!
//! Each row claims at most one item, and each item at most one row:
//!
//! 1. A row claims the item that has its key. Equal rows with no key of their own are numbered.
//! 2. A row that is left claims an item that is left, if they [say the same](super::unmatched).
//! 3. The rows that are still left become new items.
//!
//! An open item takes the row that claimed it. A locked one is stale while the two differ.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Scanned;
use super::attach::{Attacher, AttachmentChange};
use super::source::ItemSource;
use super::unmatched::{UnclaimedItems, UnmatchedRows};
use super::withdrawal::Withdrawal;
use crate::items::alike::{RowDifference, is_file};
use crate::items::{self, ReadOptions};
use crate::log::{KnownItem, Log, NewItem, Scan, StoredItem};
use crate::turn::digest;
use crate::value::{Text, Value};
use crate::{Error, ErrorKind, Result};

/// Rows are taken in batches of about this many bytes.
const BATCH_BYTES: usize = 1 << 18;
/// Items are read from the Log this many at a time.
const BATCH_ITEMS: usize = 32;
/// How many keys are named in a message.
const MAX_NAMED: usize = 20;

/// The note that holds a hash of the columns and their types, while every row has had the same.
const LAYOUT: &str = "layout";
const MIXED_LAYOUTS: &str = "mixed";

/// A row as it was read.
pub(super) struct SourceRow {
    pub item: NewItem,
    /// Its cells' stored values, where a workbook shows others.
    pub stored: Option<Value>,
    /// Whether its key is a hash, which equal rows are told apart from by a number.
    pub is_keyless: bool,
}

impl SourceRow {
    /// The forms in which an item may hold this row.
    pub fn values(&self) -> impl Iterator<Item = &Value> {
        std::iter::once(&self.item.value).chain(&self.stored)
    }
}

/// What came of a merge, beyond what users are told.
#[derive(Default)]
pub(super) struct MergeOutcome {
    pub scanned: Scanned,
    /// The rows that claimed an item by what they say, not by their key.
    pub recognized: u64,
    /// The rows that claimed an item and agree with it.
    pub agreeing: u64,
    /// Whether an item could not take its row yet, because a loop is working on it.
    pub is_incomplete: bool,
    /// The first few keys that different rows have.
    pub repeated_keys: Vec<Text>,
}

pub(super) struct RowMerge<'m, 'log> {
    scan: &'m mut Scan<'log>,
    source: ItemSource<'m>,
    reading: &'m ReadOptions<'m>,
    /// Whether the files are the front matter's, all of them, and not ones named by hand.
    is_whole_source: bool,
    /// The files being read.
    files: FxHashSet<Text>,
    /// The fields that the documents read by name.
    reads: Vec<Text>,
    /// By id, whether each item that the Log had has been claimed.
    claimed: Vec<bool>,
    /// By id, a hash of the row that claimed an item, where the item does not hold that row.
    other_rows: FxHashMap<i64, blake3::Hash>,
    /// For each hashed key that several rows have, how many have had it.
    repeats: FxHashMap<Text, u64>,
    layout: Option<String>,
    /// The columns of the last row, whose layout need not be worked out again.
    last_columns: Vec<Text>,
    batch: Vec<SourceRow>,
    batch_bytes: usize,
    unmatched: UnmatchedRows,
    attacher: Option<Attacher<'m>>,
    withdrawal: Withdrawal,
    merged: MergeOutcome,
}

impl<'m, 'log> RowMerge<'m, 'log> {
    pub fn new(
        scan: &'m mut Scan<'log>,
        source: ItemSource<'m>,
        reading: &'m ReadOptions<'m>,
        files: FxHashSet<Text>,
        is_whole_source: bool,
    ) -> Result<Self> {
        let last_id = scan.last_id();
        let layout = scan
            .log()
            .read_note(LAYOUT)?
            .or_else(|| (last_id > 0).then(|| MIXED_LAYOUTS.to_owned()));
        let reads = source
            .documents
            .item_paths()
            .filter_map(|(path, _)| path.first().cloned())
            .collect();
        Ok(Self {
            attacher: Attacher::of(source),
            withdrawal: Withdrawal::new(scan, source)?,
            scan,
            source,
            reading,
            is_whole_source,
            files,
            reads,
            claimed: vec![false; usize::try_from(last_id).unwrap_or(0) + 1],
            other_rows: FxHashMap::default(),
            repeats: FxHashMap::default(),
            layout,
            last_columns: Vec::new(),
            batch: Vec::new(),
            batch_bytes: 0,
            unmatched: UnmatchedRows::new(),
            merged: MergeOutcome::default(),
        })
    }

    pub fn push(&mut self, row: items::SourceItem) -> Result<()> {
        self.note_layout(&row.content);
        let row = SourceRow {
            item: NewItem::new(row.key, row.file, row.content),
            stored: row.stored,
            is_keyless: row.is_keyless,
        };
        if self.fills_batch(row) {
            self.claim_by_key()
        } else {
            Ok(())
        }
    }

    /// Leaves an item as it is, since its file has not changed.
    pub fn keep(&mut self, id: i64) {
        if !self.withdrawal.is_withdrawn(id) {
            self.claim(id);
            self.merged.agreeing += 1;
        }
    }

    pub fn finish(mut self) -> Result<MergeOutcome> {
        self.claim_by_key()?;
        let unmatched = std::mem::replace(&mut self.unmatched, UnmatchedRows::new());
        // With the same columns and types throughout, the same row has the same key.
        let keys_may_differ = unmatched.has_files || self.layout.as_deref() == Some(MIXED_LAYOUTS);
        let mut unclaimed = unmatched.new_index();
        // An answer's key is always that of the item which it answers.
        let is_fed = self.source.setting().feed().is_some();
        if keys_may_differ && !is_fed && !unmatched.is_empty() {
            self.index_unclaimed(&mut unclaimed)?;
        }
        for row in unmatched.into_rows()? {
            let row = row?;
            if !self.claim_by_content(&row, &mut unclaimed)? && self.fills_batch(row) {
                self.add_batch()?;
            }
        }
        self.add_batch()?;
        if let Some(attacher) = &self.attacher {
            attacher.attach_from(self.scan, self.claimed.len() as i64)?;
        }
        if self.is_whole_source && self.withdrawal.applies() {
            self.withdraw_unclaimed()?;
        }
        if let Some(layout) = &self.layout {
            self.scan.write_note(LAYOUT, layout)?;
        }
        Ok(self.merged)
    }

    fn note_layout(&mut self, row: &Value) {
        let columns = row.as_object().map_or(&[][..], |row| row.keys());
        if self.last_columns == columns || self.layout.as_deref() == Some(MIXED_LAYOUTS) {
            return;
        }
        self.last_columns = columns.to_vec();
        let declared = |name: &Text| {
            self.reading
                .shape?
                .field(name)
                .map(|(_, field)| field.kind.to_string())
        };
        let mut typed: Vec<_> = columns
            .iter()
            .map(|name| format!("{name}: {}", declared(name).unwrap_or_default()))
            .collect();
        typed.sort();
        let layout = digest(typed.iter().map(String::as_str).chain(self.reading.key));
        let is_first = self
            .layout
            .as_deref()
            .is_none_or(|earlier| earlier == layout);
        self.layout = Some(if is_first {
            layout.to_string()
        } else {
            MIXED_LAYOUTS.to_owned()
        });
    }

    /// Adds `row` to the batch, and says whether that is now full.
    fn fills_batch(&mut self, row: SourceRow) -> bool {
        self.batch_bytes += row.item.content.len() + size_of::<SourceRow>();
        self.batch.push(row);
        self.batch_bytes >= BATCH_BYTES
    }

    fn take_batch(&mut self) -> Vec<SourceRow> {
        self.batch_bytes = 0;
        std::mem::take(&mut self.batch)
    }

    fn claim_by_key(&mut self) -> Result<()> {
        let was_empty = self.claimed.len() == 1;
        if was_empty {
            return self.add_batch();
        }
        let rows = self.take_batch();
        let keys: Vec<_> = rows.iter().map(|row| row.item.key.as_str()).collect();
        let found = self.scan.find(&keys)?;
        for (mut row, mut known) in rows.into_iter().zip(found) {
            let own_key = row.item.key.clone();
            while known
                .as_ref()
                .is_some_and(|known| self.is_claimed(known.id))
                && row.is_keyless
            {
                row.item.key = next_repeat(&mut self.repeats, &own_key);
                known = self.scan.find(&[&row.item.key])?.pop().flatten();
            }
            match known {
                None => self.unmatched.push(&row)?,
                Some(known) if self.is_claimed(known.id) => {
                    self.check_repeated_key(&known, &row.item)?
                }
                Some(known) if self.needs_no_look(&known, &row.item) => {
                    self.claim(known.id);
                    self.merged.agreeing += 1;
                }
                Some(known) => {
                    for item in self.scan.items(&[known.id])? {
                        self.follow(&item, &row)?;
                    }
                }
            }
        }
        Ok(())
    }

    /// Whether the item is sure to be just as this row would leave it.
    fn needs_no_look(&self, known: &KnownItem, row: &NewItem) -> bool {
        known.hash == row.hash
            && !known.stale
            && self.attacher.is_none()
            && !self.withdrawal.is_withdrawn(known.id)
    }

    fn is_claimed(&self, id: i64) -> bool {
        usize::try_from(id).is_ok_and(|id| self.claimed.get(id) == Some(&true))
    }

    fn claim(&mut self, id: i64) {
        if let Some(claimed) = usize::try_from(id)
            .ok()
            .and_then(|id| self.claimed.get_mut(id))
        {
            *claimed = true;
        }
        self.merged.scanned.skipped += 1;
    }

    /// A second row with an item's key must be the same as the first.
    fn check_repeated_key(&mut self, known: &KnownItem, row: &NewItem) -> Result<()> {
        match self.other_rows.get(&known.id) {
            Some(first_row) => self
                .merged
                .count_repeat(&row.key, *first_row == hash_of_row(&row.value)),
            None => self
                .merged
                .count_repeat(&row.key, holds_row(self.scan.log(), row)?),
        }
        Ok(())
    }

    /// Has `item` follow the row that claims it.
    fn follow(&mut self, item: &StoredItem, row: &SourceRow) -> Result<()> {
        self.claim(item.id);
        self.other_rows
            .insert(item.id, hash_of_row(&row.item.value));
        let held = item.value()?;
        let is_change =
            |value| RowDifference::between(&held, value, self.reading).is_change(&self.reads);
        let has_changed = row.values().all(is_change);
        self.merged.agreeing += u64::from(!has_changed);
        if self.is_from_another_file(item, &row.item)? {
            return if has_changed {
                Err(key_taken(item, &row.item))
            } else {
                Ok(())
            };
        }
        if item.file != row.item.file && !row.item.file.is_empty() {
            self.scan.move_to(item.id, &row.item.file)?;
        }
        self.scan.add_fields(&row.item.value);
        self.withdrawal.restore(self.scan, item.id)?;
        let files = match &self.attacher {
            Some(attacher) => attacher.compare(self.scan, item, &row.item.value)?,
            None => AttachmentChange::default(),
        };
        let has_changed = has_changed || files.outdates_answer;
        let is_news = if item.state.is_open() {
            let is_same = item.hash == row.item.hash && files.newer.is_none();
            let is_taken = is_same || self.scan.correct(item, &row.item)?;
            if is_taken {
                files.apply(self.scan, item.id)?;
            }
            self.merged.is_incomplete |= !is_taken;
            self.merged.scanned.corrected += u64::from(has_changed && is_taken);
            has_changed && is_taken
        } else {
            // A redo takes these, and the item's entries name the files that they were made for.
            files.apply(self.scan, item.id)?;
            if item.stale || has_changed {
                self.scan
                    .set_stale(item, has_changed.then_some(&row.item))?;
            }
            has_changed && !item.stale
        };
        if is_news {
            self.merged.count_change(&item.key);
        }
        Ok(())
    }

    fn withdraw_unclaimed(&mut self) -> Result<()> {
        for ids in self.unclaimed_ids().chunks(BATCH_ITEMS) {
            for item in self.scan.items(ids)? {
                if self.files.contains(&item.file) {
                    self.withdrawal
                        .withdraw(self.scan, &item, &mut self.merged)?;
                }
            }
        }
        Ok(())
    }

    fn unclaimed_ids(&self) -> Vec<i64> {
        let ids = 1..self.claimed.len() as i64;
        ids.filter(|id| !self.is_claimed(*id)).collect()
    }

    /// Whether the item still belongs to a file that this scan does not read. The front matter's
    /// files take over the items of any that it used to name.
    fn is_from_another_file(&mut self, item: &StoredItem, row: &NewItem) -> Result<bool> {
        if row.file.is_empty() || item.file.is_empty() || self.files.contains(&item.file) {
            return Ok(false);
        }
        let Some(file) = self.source.existing_file(&item.file) else {
            return Ok(false);
        };
        Ok(!self.is_whole_source || super::was_named_by_hand(self.scan.log(), &file)?)
    }

    fn index_unclaimed(&mut self, index: &mut UnclaimedItems) -> Result<()> {
        for ids in self.unclaimed_ids().chunks(BATCH_ITEMS) {
            for item in self.scan.items(ids)? {
                index.insert(&item, &item.value()?);
            }
        }
        Ok(())
    }

    /// Whether `row` found an item that says the same.
    fn claim_by_content(
        &mut self,
        row: &SourceRow,
        unclaimed: &mut UnclaimedItems,
    ) -> Result<bool> {
        for candidate in unclaimed.candidates(row) {
            if self.is_claimed(candidate.id) {
                unclaimed.remove(&candidate);
                continue;
            }
            let Some(item) = self.scan.items(&[candidate.id])?.pop() else {
                continue;
            };
            let held = item.value()?;
            let is_same_file = is_file(&held) && item.file == row.item.file;
            let is_same_row =
                |value| RowDifference::between(&held, value, self.reading).is_same_row();
            if (is_same_file || row.values().any(is_same_row))
                && !self.is_from_another_file(&item, &row.item)?
            {
                unclaimed.remove(&candidate);
                self.merged.recognized += 1;
                self.follow(&item, row)?;
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn add_batch(&mut self) -> Result<()> {
        let (rows, are_keyless): (Vec<_>, Vec<_>) = (self.take_batch().into_iter())
            .map(|row| (row.item, row.is_keyless))
            .unzip();
        let Self {
            scan,
            repeats,
            merged,
            ..
        } = self;
        let added = scan.add(&rows, |log, position| {
            let row = &rows[position];
            if are_keyless[position] {
                return Ok(Some(next_repeat(repeats, &row.key)));
            }
            merged.count_repeat(&row.key, holds_row(log, row)?);
            Ok(None)
        })?;
        merged.scanned.added += added;
        Ok(())
    }
}

impl MergeOutcome {
    pub fn count_change(&mut self, key: &Text) {
        self.scanned.changed += 1;
        if self.scanned.changed_keys.len() < MAX_NAMED {
            self.scanned.changed_keys.push(key.clone());
        }
    }

    /// Counts a row whose key an earlier row had.
    fn count_repeat(&mut self, key: &Text, is_same: bool) {
        self.scanned.skipped += 1;
        if !is_same && self.repeated_keys.len() < MAX_NAMED && !self.repeated_keys.contains(key) {
            self.repeated_keys.push(key.clone());
        }
    }
}

/// The key of one more row that has this hashed key: `KEY-2`, then `KEY-3`.
fn next_repeat(repeats: &mut FxHashMap<Text, u64>, key: &Text) -> Text {
    let count = repeats.entry(key.clone()).or_insert(1);
    *count += 1;
    ecow::eco_format!("{key}-{count}")
}

/// Whether the item that has this row's key holds the same.
fn holds_row(log: &mut Log, row: &NewItem) -> Result<bool> {
    Ok(hash_of_row(&log.known_item(&row.key)?.value()?) == hash_of_row(&row.value))
}

/// The order of the columns makes no difference to it.
fn hash_of_row(row: &Value) -> blake3::Hash {
    blake3::hash(row.canonical(false).to_json().as_bytes())
}

fn key_taken(item: &StoredItem, row: &NewItem) -> Error {
    Error::of(
        ErrorKind::Input,
        format!(
            "{} and {} have different rows with the key `{}`",
            item.file, row.file, item.key
        ),
        format!(
            "Give each row a key of its own. To correct the item, edit it in {0}, or rename {0} \
             if {1} replaces it. Nothing was added.",
            item.file, row.file
        ),
    )
}
