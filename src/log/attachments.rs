//! The files that items have attached.
//!
//! A file's bytes are one blob, however many items have it, and are never removed. The table
//! `attachments` says which an item has now, and an entry's stamp which it had then.

use super::store::{Access, SqlRow, SqlValue, StoreError};
use super::{Log, Scan, StoredItem, damaged};
use crate::Result;
use crate::turn::{AttachedFile, MediaType};
use crate::value::Text;

/// The hash by which a Log knows a file.
pub fn hash_of_attachment(bytes: &[u8]) -> Text {
    blake3::hash(bytes).to_hex().as_str().into()
}

impl Log {
    /// The files that the item with this id has now, in order.
    pub fn attached_files(&mut self, item: i64) -> Result<Vec<AttachedFile>> {
        let sql = "SELECT path, media_type, hash FROM attachments WHERE item = ?1 ORDER BY place";
        self.transaction(Access::Read, |log| {
            log.query(sql, &[item.into()], attached_file)
        })
    }

    /// The files that a locked item was answered with, or that an open one has now.
    pub fn files_answered_with(&mut self, item: &StoredItem) -> Result<Vec<AttachedFile>> {
        let now = self.attached_files(item.id)?;
        if now.is_empty() {
            return Ok(now);
        }
        let judged = item.judged_attachments()?;
        Ok(if judged.is_empty() { now } else { judged })
    }

    /// The bytes that are stored under `hash`, unless they are missing or were altered.
    pub fn attached_bytes(&mut self, hash: &str) -> Result<Option<Vec<u8>>> {
        let sql = "SELECT packed FROM blobs WHERE hash = ?1";
        let mut found = self.transaction(Access::Read, |log| {
            log.query(sql, &[hash.into()], |mut row| Ok(row.bytes()?.to_vec()))
        })?;
        Ok(found
            .pop()
            .filter(|bytes| hash_of_attachment(bytes) == hash))
    }

    /// For each kind of file that an open item has, one such file.
    pub fn kinds_attached_to_open_items(&mut self) -> Result<Vec<AttachedFile>> {
        let sql = "SELECT min(a.path), a.media_type, '' FROM attachments a CROSS JOIN items i
                   WHERE i.id = a.item AND i.state = 'TODO' GROUP BY a.media_type";
        self.transaction(Access::Read, |log| log.query(sql, &[], attached_file))
    }

    fn replace_attachments(&mut self, item: i64, files: &[AttachedFile]) -> Result<(), StoreError> {
        self.execute("DELETE FROM attachments WHERE item = ?1", &[item.into()])?;
        let insert = "INSERT INTO attachments (item, place, path, media_type, hash)
                      VALUES (?1, ?2, ?3, ?4, ?5)";
        for (place, file) in (1_i64..).zip(files) {
            let texts = [file.path.as_str(), file.media_type.name(), &file.hash];
            let [path, media_type, hash] = texts.map(SqlValue::from);
            self.execute(insert, &[item.into(), place.into(), path, media_type, hash])?;
        }
        Ok(())
    }

    fn store_attached_bytes(&mut self, hash: &str, bytes: &[u8]) -> Result<(), StoreError> {
        if self.execute("SELECT hash FROM blobs WHERE hash = ?1", &[hash.into()])? == 0 {
            // Pictures and PDFs are compressed already, so they are stored as they are.
            let insert = "INSERT INTO blobs (hash, packed) VALUES (?1, ?2) ON CONFLICT DO NOTHING";
            self.execute(insert, &[hash.into(), SqlValue::Bytes(bytes.into())])?;
        }
        Ok(())
    }
}

impl Scan<'_> {
    /// Stores the bytes of `file`, unless the Log has them.
    pub fn store_attachment(&mut self, file: &AttachedFile, bytes: &[u8]) -> Result<()> {
        if self.is_preview() {
            return Ok(());
        }
        let stored = self.log().store_attached_bytes(&file.hash, bytes);
        stored.map_err(StoreError::into_error)
    }

    /// Makes these, whose bytes are stored, the only files that the item has.
    pub fn attach(&mut self, item: i64, files: &[AttachedFile]) -> Result<()> {
        if self.is_preview() {
            return Ok(());
        }
        let replaced = self.log().replace_attachments(item, files);
        replaced.map_err(StoreError::into_error)
    }
}

impl StoredItem {
    /// The files that a locked item had when it was last worked on. An open one has none yet.
    pub(crate) fn judged_attachments(&self) -> Result<Vec<AttachedFile>> {
        if self.state.is_open() {
            return Ok(Vec::new());
        }
        let last = (self.entries()?.into_iter()).rfind(|entry| entry.driver.is_some());
        Ok(last.map(|it| it.stamp.attachments).unwrap_or_default())
    }
}

fn attached_file(mut row: SqlRow) -> Result<AttachedFile> {
    let path = row.text()?.into();
    let name = row.text()?;
    let media_type = MediaType::ALL.into_iter().find(|it| it.name() == name);
    Ok(AttachedFile {
        media_type: media_type.ok_or_else(|| damaged(format!("{path} is of an unknown kind")))?,
        hash: row.text()?.into(),
        path,
    })
}
