//! Adding items: one streaming transaction, all or nothing.

use super::item::anchor;
use super::store::{Access, Cell, Fault};
use super::{Fields, Item, Log, Tally, damaged, to_json};
use crate::Result;
use crate::turn::digest;
use crate::value::{Text, Value};

/// Items are written in batches of about this many bytes.
const BATCH_BYTES: usize = 1 << 18;
/// How many keys with other content are named.
const MOST_NAMED: usize = 20;
const FIELDS: &str = "fields";
const KEY_FIELD: &str = "key field";

/// What a scan did.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Scanned {
    pub added: u64,
    /// Items whose keys the Log had already.
    pub skipped: u64,
    /// Those of them whose content is not the stored item's.
    pub changed: u64,
    /// The first few of their keys.
    pub changed_keys: Vec<Text>,
}

/// A scan in progress.
pub struct Scan<'a> {
    log: &'a mut Log,
    last_id: i64,
    batch: Vec<Waiting>,
    bytes: usize,
    fields: Fields,
    room: usize,
    scanned: Scanned,
}

struct Waiting {
    id: i64,
    key: Text,
    hash: Text,
    content: String,
    value: Value,
}

impl Log {
    /// Adds the items that `read` gives, or none if it fails.
    pub fn scan(&mut self, read: impl FnOnce(&mut Scan) -> Result<()>) -> Result<Scanned> {
        self.once(Access::Sole, |log| {
            let last_id = log.numbers("SELECT coalesce(max(id), 0) FROM contents", &[])?.pop().unwrap_or(0);
            let fields = log.fields()?;
            let room = fields.room();
            let mut scan =
                Scan { log, last_id, batch: Vec::new(), bytes: 0, fields, room, scanned: Scanned::default() };
            read(&mut scan)?;
            scan.flush()?;
            let mut tally = Tally::default();
            tally.count_items(scan.scanned.added);
            scan.log.count(&tally)?;
            scan.log.set_note(FIELDS, &to_json(&scan.fields)?)?;
            Ok(scan.scanned)
        })
    }

    pub fn fields(&mut self) -> Result<Fields> {
        let Some(note) = self.transaction(Access::Read, |log| log.note(FIELDS))? else { return Ok(Fields::default()) };
        serde_json::from_str(&note).map_err(|error| damaged(format!("its list of fields cannot be read ({error})")))
    }

    /// Whether a scan was [marked](Scan::mark) with this fingerprint.
    pub fn has_scanned(&mut self, fingerprint: &str) -> Result<bool> {
        self.transaction(Access::Read, |log| Ok(log.note(&format!("scanned {fingerprint}"))?.is_some()))
    }
}

impl Scan<'_> {
    pub fn add(&mut self, key: Text, value: Value) -> Result<()> {
        let content = value.to_json();
        self.last_id += 1;
        self.bytes += key.len() + content.len() + size_of::<Waiting>();
        self.batch.push(Waiting { id: self.last_id, key, hash: digest([content.as_str()]), content, value });
        if self.bytes >= BATCH_BYTES {
            self.flush().map_err(Fault::error)?;
        }
        Ok(())
    }

    /// The fields of all the items so far, the Log's included.
    pub fn fields(&mut self) -> Result<&Fields> {
        self.flush().map_err(Fault::error)?;
        Ok(&self.fields)
    }

    pub fn so_far(&mut self) -> Result<&Scanned> {
        self.flush().map_err(Fault::error)?;
        Ok(&self.scanned)
    }

    /// The Log with the items so far, though they are not yet in its tally.
    pub fn log(&mut self) -> Result<&mut Log> {
        self.flush().map_err(Fault::error)?;
        Ok(self.log)
    }

    /// The item that the Log has had the longest.
    pub fn first_item(&mut self) -> Result<Option<Item>> {
        Ok(self.log()?.items_by_id(&[1]).map_err(Fault::error)?.pop())
    }

    /// Notes the field that names the items, and gives the one that was noted before.
    pub fn replace_key_field(&mut self, name: &str) -> Result<Option<String>> {
        let before = self.log.note(KEY_FIELD).map_err(Fault::error)?;
        self.log.set_note(KEY_FIELD, name).map(|()| before).map_err(Fault::error)
    }

    /// Notes that whatever has this short fingerprint need not be scanned again.
    pub fn mark(&mut self, fingerprint: &str) -> Result<()> {
        self.log.set_note(&format!("scanned {fingerprint}"), "").map_err(Fault::error)
    }

    fn flush(&mut self) -> Result<(), Fault> {
        let batch = std::mem::take(&mut self.batch);
        self.bytes = 0;
        let rows: Vec<[Cell; 4]> = (batch.iter())
            .map(|new| [new.id.into(), new.key.as_str().into(), new.hash.as_str().into(), new.content.as_str().into()])
            .collect();
        let sql = "INSERT INTO contents (id, key, hash, content) VALUES (?1, ?2, ?3, ?4) ON CONFLICT DO NOTHING";
        let inserted = self.log.execute_each(sql, &rows)?;
        let (mut added, mut known) = (Vec::new(), Vec::new());
        for (new, inserted) in batch.iter().zip(inserted) {
            if inserted == 0 {
                known.push(new);
            } else {
                self.fields.add(&new.value, 0, &mut self.room);
                added.push([new.id.into(), Cell::Text(anchor(&new.key, &new.hash).to_string().into())]);
            }
        }
        let sql = "INSERT INTO items (id, state, tries, attempts, length, head, lease, rank)
                   VALUES (?1, 'TODO', 0, 0, 0, ?2, 0, ?1)";
        self.log.execute_each(sql, &added)?;
        self.scanned.added += added.len() as u64;
        self.skip(&known)
    }

    fn skip(&mut self, known: &[&Waiting]) -> Result<(), Fault> {
        self.scanned.skipped += known.len() as u64;
        let rows: Vec<_> = known.iter().map(|new| [new.key.as_str().into(), new.hash.as_str().into()]).collect();
        let identical = self.log.execute_each("SELECT id FROM contents WHERE key = ?1 AND hash = ?2", &rows)?;
        for (new, _) in known.iter().zip(identical).filter(|(_, identical)| *identical == 0) {
            // Moving a column changes no content.
            let stored = self.log.known_item(&new.key)?.value()?;
            if stored.same_as(&new.value, false) != Some(true) {
                self.scanned.changed += 1;
                if self.scanned.changed_keys.len() < MOST_NAMED {
                    self.scanned.changed_keys.push(new.key.clone());
                }
            }
        }
        Ok(())
    }
}
