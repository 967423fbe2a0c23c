//! Gathering rows by a name, on disk, so that any number of them takes little memory.

use rusqlite::Connection;

use super::{MAX_ITEM_BYTES, too_large};
use crate::value::Value;
use crate::{Error, ErrorKind, Result};

/// Rows, each under the name of its group.
pub struct Groups(Connection);

impl Groups {
    pub fn new() -> Result<Self> {
        // With no name, the database is a temporary file.
        let database = Connection::open("").map_err(failed)?;
        let begin = "PRAGMA journal_mode = OFF; BEGIN; CREATE TABLE members (name TEXT, row TEXT)";
        database.execute_batch(begin).map_err(failed)?;
        Ok(Self(database))
    }

    pub fn push(&mut self, name: &str, row: &Value) -> Result<()> {
        let insert = self.0.prepare_cached("INSERT INTO members VALUES (?1, ?2)");
        let inserted = insert.and_then(|mut insert| insert.execute((name, row.to_json())));
        inserted.map(drop).map_err(failed)
    }

    /// Visits the groups in the order of their names, each with its rows as they were pushed.
    pub fn each(self, mut visit: impl FnMut(&str, Vec<Value>) -> Result<()>) -> Result<()> {
        let sql = "SELECT name, row FROM members ORDER BY name, rowid";
        let mut select = self.0.prepare(sql).map_err(failed)?;
        let read = |row: &rusqlite::Row| Ok((row.get(0)?, row.get(1)?));
        let mut current = String::new();
        let mut members = Vec::new();
        let mut bytes = 0;
        for found in select.query_map((), read).map_err(failed)? {
            let (name, row): (String, String) = found.map_err(failed)?;
            if name != current && !members.is_empty() {
                visit(&current, std::mem::take(&mut members))?;
                bytes = 0;
            }
            current = name;
            bytes += row.len();
            if bytes > MAX_ITEM_BYTES {
                let error = too_large();
                let cause = format!("the group `{current}`: {}", error.cause);
                return Err(Error::of(error.kind, cause, "Group by a finer value."));
            }
            members.push(Value::from_stored_json(&row).map_err(failed)?);
        }
        if members.is_empty() {
            return Ok(());
        }
        visit(&current, members)
    }
}

fn failed(error: impl std::fmt::Display) -> Error {
    Error::of(
        ErrorKind::Io,
        format!("cannot gather the answers into groups: {error}"),
        "Check that the folder for temporary files has room, then run the command again.",
    )
}
