//! Adding and correcting items: one streaming transaction, all or nothing.

use rustc_hash::FxHashMap;

use super::blobs::EARLIER_CONTENT;
use super::item::anchor;
use super::packing::StoredText;
use super::store::{Access, SqlRow, SqlValue, StoreError};
use super::{Fields, Log, StoredItem, Tally, damaged, to_json};
use crate::Result;
use crate::turn::digest;
use crate::value::{Text, Value};

const FIELDS: &str = "fields";

/// A row of a file, as an item would hold it.
#[derive(Clone, Debug)]
pub struct NewItem {
    pub key: Text,
    /// The file that it is in, relative to the quest. Empty for a pipe.
    pub file: Text,
    pub value: Value,
    /// The value as JSON.
    pub content: String,
    /// The hash of the content.
    pub hash: Text,
}

impl NewItem {
    pub fn new(key: Text, file: Text, value: Value) -> Self {
        let content = value.to_json();
        Self {
            key,
            file,
            value,
            hash: digest([content.as_str()]),
            content,
        }
    }
}

/// Enough of an item to tell whether a row is exactly as it was scanned.
#[derive(Clone, Debug)]
pub struct KnownItem {
    pub id: i64,
    /// The hash of its content.
    pub hash: Text,
    pub stale: bool,
}

/// A scan in progress.
pub struct Scan<'a> {
    log: &'a mut Log,
    /// A preview stores nothing.
    is_preview: bool,
    last_id: i64,
    fields: Fields,
    room: usize,
    counts: Tally,
    has_changed_staleness: bool,
    /// In a preview, the items that would become stale or stop being so, by id.
    staleness: FxHashMap<i64, bool>,
}

impl Log {
    /// Stores all that `work` does, or none of it if it fails.
    pub fn scan<T>(&mut self, work: impl FnOnce(&mut Scan) -> Result<T>) -> Result<T> {
        // Otherwise the items of a loop that was killed would look as if they were being worked on.
        self.sweep()?;
        self.transaction_once(Access::Exclusive, |log| {
            let mut scan = Scan::begin(log, false)?;
            let outcome = work(&mut scan)?;
            scan.log.count(&scan.counts)?;
            if scan.has_changed_staleness {
                scan.log.note_change_of_staleness()?;
            }
            scan.log.set_note(FIELDS, &to_json(&scan.fields)?)?;
            Ok(outcome)
        })
    }

    /// Runs `work` and stores nothing. Afterwards this connection alone shows as stale the items
    /// that the scan would have marked.
    pub fn preview_scan<T>(&mut self, work: impl FnOnce(&mut Scan) -> Result<T>) -> Result<T> {
        self.previewed_staleness.clear();
        self.transaction_once(Access::Read, |log| {
            let mut scan = Scan::begin(log, true)?;
            let outcome = work(&mut scan)?;
            log.previewed_staleness = scan.staleness;
            Ok(outcome)
        })
    }

    pub fn fields(&mut self) -> Result<Fields> {
        let Some(note) = self.read_note(FIELDS)? else {
            return Ok(Fields::default());
        };
        serde_json::from_str(&note)
            .map_err(|error| damaged(format!("its list of fields cannot be read ({error})")))
    }

    /// Whether a scan was [marked](Scan::mark) with this name.
    pub fn has_mark(&mut self, name: &str) -> Result<bool> {
        Ok(self.read_note(&format!("scanned {name}"))?.is_some())
    }

    /// What a scan [noted](Scan::write_note) under this name.
    pub fn read_note(&mut self, name: &str) -> Result<Option<String>> {
        self.transaction(Access::Read, |log| log.note(name))
    }
}

impl<'a> Scan<'a> {
    fn begin(log: &'a mut Log, is_preview: bool) -> Result<Self, StoreError> {
        let last_id = log
            .numbers("SELECT coalesce(max(id), 0) FROM contents", &[])?
            .pop()
            .unwrap_or(0);
        let fields = log.fields()?;
        let room = fields.room();
        Ok(Self {
            log,
            is_preview,
            last_id,
            fields,
            room,
            counts: Tally::default(),
            has_changed_staleness: false,
            staleness: FxHashMap::default(),
        })
    }

    /// Whether it stores nothing.
    pub fn is_preview(&self) -> bool {
        self.is_preview
    }

    /// No item has a greater id than this. It is 0 in an empty Log.
    pub fn last_id(&self) -> i64 {
        self.last_id
    }

    /// The fields of all the items so far, the Log's included.
    pub fn fields(&self) -> &Fields {
        &self.fields
    }

    /// The Log with the items so far, though they are not yet in its tally.
    pub fn log(&mut self) -> &mut Log {
        self.log
    }

    /// The item that has each key, if one does.
    pub fn find(&mut self, keys: &[&str]) -> Result<Vec<Option<KnownItem>>> {
        let sql = "SELECT c.id, c.hash, i.stale FROM contents c CROSS JOIN items i
                   WHERE c.key = ?1 AND i.id = c.id";
        let keys: Vec<[SqlValue; 1]> = keys.iter().map(|key| [(*key).into()]).collect();
        let batch: Vec<&[SqlValue]> = keys.iter().map(AsRef::as_ref).collect();
        let mut found = Vec::new();
        let mut read = |mut row: SqlRow| {
            found.push(KnownItem {
                id: row.number()?,
                hash: row.text()?.into(),
                stale: row.flag()?,
            });
            Ok(())
        };
        let counts = self
            .log
            .run_sql(sql, &batch, &mut read)
            .map_err(StoreError::into_error)?;
        let mut found = found.into_iter();
        Ok(counts
            .into_iter()
            .map(|count| if count > 0 { found.next() } else { None })
            .collect())
    }

    /// Visits the id, the key and the file of every item.
    pub fn each_key(&mut self, mut visit: impl FnMut(i64, &str, &str)) -> Result<()> {
        let mut read = |mut row: SqlRow| {
            visit(row.number()?, row.text()?, row.text()?);
            Ok(())
        };
        let sql = "SELECT id, key, file FROM contents";
        let visited = self.log.run_sql(sql, &[&[]], &mut read);
        visited.map(drop).map_err(StoreError::into_error)
    }

    /// The items that have these ids, without their entries.
    pub fn items(&mut self, ids: &[i64]) -> Result<Vec<StoredItem>> {
        self.log.bare_items(ids).map_err(StoreError::into_error)
    }

    /// Adds the rows as items, in order, and says how many. When a row's key is taken, `on_taken`
    /// is given its position and gives another key to try, or none to leave the row out.
    pub fn add(
        &mut self,
        rows: &[NewItem],
        mut on_taken: impl FnMut(&mut Log, usize) -> Result<Option<Text>>,
    ) -> Result<u64> {
        if self.is_preview {
            return Ok(rows.len() as u64);
        }
        let sql = "INSERT INTO contents (key, id, hash, file, content, packed)
                   VALUES (?1, ?2, ?3, ?4, ?5, ?6) ON CONFLICT DO NOTHING";
        let ids = self.last_id + 1..;
        self.last_id += rows.len() as i64;
        let mut contents = Vec::with_capacity(rows.len());
        for (row, id) in rows.iter().zip(ids.clone()) {
            let StoredText { plain, packed } = StoredText::of(&row.content)?;
            let [key, hash, file] =
                [&row.key, &row.hash, &row.file].map(|text| SqlValue::from(text.as_str()));
            contents.push([
                key,
                id.into(),
                hash,
                file,
                plain.into(),
                SqlValue::Bytes(packed),
            ]);
        }
        let inserted = self
            .log
            .execute_each(sql, &contents)
            .map_err(StoreError::into_error)?;

        let mut stored = Vec::with_capacity(rows.len());
        let mut taken = Vec::new();
        for (position, (id, cells)) in ids.zip(contents).enumerate() {
            let row = &rows[position];
            if inserted[position] > 0 {
                stored.push((id, row.key.clone(), row));
            } else {
                taken.push((id, cells, position));
            }
        }
        let mut added = self.open_items(&stored)?;
        // Such a row keeps the id that it was given, and with it its place in the order.
        for (id, mut cells, position) in taken {
            while let Some(key) = on_taken(self.log, position)? {
                cells[0] = SqlValue::Text(key.to_string().into());
                if self.execute(sql, &cells)? > 0 {
                    added += self.open_items(&[(id, key, &rows[position])])?;
                    break;
                }
            }
        }
        Ok(added)
    }

    /// Makes open items of rows whose contents are stored under these ids and keys, and says how
    /// many.
    fn open_items(&mut self, stored: &[(i64, Text, &NewItem)]) -> Result<u64> {
        let mut items = Vec::with_capacity(stored.len());
        for (id, key, row) in stored {
            self.add_fields(&row.value);
            items.push([
                (*id).into(),
                SqlValue::Text(anchor(key, &row.hash).to_string().into()),
            ]);
        }
        let sql = "INSERT INTO items
                   (id, state, tries, attempts, length, head, lease, rank, revision, stale)
                   VALUES (?1, 'TODO', 0, 0, 0, ?2, 0, ?1, 0, 0)";
        self.log
            .execute_each(sql, &items)
            .map_err(StoreError::into_error)?;
        self.counts.count_items(items.len() as u64);
        Ok(items.len() as u64)
    }

    /// Gives an open item the content of `row`. Its entries keep the content that they were made
    /// for.
    ///
    /// False means that it was left as it is, because a loop is working on it or it has just been
    /// locked.
    pub fn correct(&mut self, item: &StoredItem, row: &NewItem) -> Result<bool> {
        if self.is_preview {
            return Ok(true);
        }
        // A turn that began on the old content finds another revision, and cannot be committed.
        // An item that a loop has set aside gets another chance.
        let advance = "UPDATE items SET revision = revision + 1,
                           head = CASE WHEN length = 0 THEN ?2 ELSE head END,
                           lease = CASE WHEN lease < 0 THEN 0 ELSE lease END
                       WHERE id = ?1 AND state = 'TODO' AND (lease >= 0 OR lease % 2 <> 0)";
        let id = SqlValue::from(item.id);
        if self.execute(
            advance,
            &[id.clone(), anchor(&item.key, &row.hash).as_str().into()],
        )? == 0
        {
            return Ok(false);
        }
        let keep = "INSERT INTO uses (item, number, role, hash)
                    SELECT item, number, ?2, ?3 FROM entries WHERE item = ?1 AND number >
                        (SELECT coalesce(max(number), 0) FROM uses WHERE item = ?1 AND role = ?2)";
        if self.execute(
            keep,
            &[
                id.clone(),
                EARLIER_CONTENT.into(),
                item.hash.as_str().into(),
            ],
        )? > 0
        {
            self.log
                .store_blob(&item.hash, &item.content)
                .map_err(StoreError::into_error)?;
        }
        let StoredText { plain, packed } = StoredText::of(&row.content)?;
        let replace = "UPDATE contents SET hash = ?2, content = ?3, packed = ?4 WHERE id = ?1";
        self.execute(
            replace,
            &[
                id,
                row.hash.as_str().into(),
                plain.into(),
                SqlValue::Bytes(packed),
            ],
        )?;
        Ok(true)
    }

    /// Notes that an item's row is now in this file.
    pub fn move_to(&mut self, id: i64, file: &str) -> Result<()> {
        self.execute(
            "UPDATE contents SET file = ?2 WHERE id = ?1",
            &[id.into(), file.into()],
        )
        .map(drop)
    }

    /// Marks a locked item as stale and keeps its `newer` row for a redo, or with none marks it as
    /// no longer stale.
    pub fn set_stale(&mut self, item: &StoredItem, newer: Option<&NewItem>) -> Result<()> {
        let id = SqlValue::from(item.id);
        self.execute("DELETE FROM newer_rows WHERE item = ?1", &[item.id.into()])?;
        if let Some(row) = newer {
            let keep = "INSERT INTO newer_rows (item, content) VALUES (?1, ?2)";
            self.execute(keep, &[id.clone(), row.content.as_str().into()])?;
        }
        let stale = newer.is_some();
        if stale == item.stale {
            return Ok(());
        }
        if self.is_preview {
            self.staleness.insert(item.id, stale);
        }
        self.has_changed_staleness = true;
        self.counts.count_stale(if stale { 1 } else { -1 });
        self.execute(
            "UPDATE items SET stale = ?2 WHERE id = ?1",
            &[id, i64::from(stale).into()],
        )
        .map(drop)
    }

    /// Has a preview show nothing as stale that is not stored so.
    pub fn forget_preview(&mut self) {
        self.staleness.clear();
    }

    /// Counts a row's fields among the items'.
    pub fn add_fields(&mut self, row: &Value) {
        self.fields.add(row, 0, &mut self.room);
    }

    /// Notes a lasting fact about what the Log has scanned.
    pub fn mark(&mut self, name: &str) -> Result<()> {
        self.write_note(&format!("scanned {name}"), "")
    }

    pub fn write_note(&mut self, name: &str, note: &str) -> Result<()> {
        if self.is_preview {
            return Ok(());
        }
        self.log
            .set_note(name, note)
            .map_err(StoreError::into_error)
    }

    /// Runs a statement that writes, unless this is a preview.
    fn execute(&mut self, sql: &str, values: &[SqlValue]) -> Result<u64> {
        if self.is_preview {
            return Ok(0);
        }
        self.log
            .execute(sql, values)
            .map_err(StoreError::into_error)
    }
}
