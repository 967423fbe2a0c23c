//! Rows that are in no file of items, kept in a temporary one so that they are read like any others.

use std::io::{self, BufRead, BufReader, BufWriter, Write};

use tempfile::NamedTempFile;

use super::names::QuestNames;
use super::note::Note;
use super::{MAX_ITEM_BYTES, Origin, RawRow, RowSink, too_large};
use crate::value::{Text, Value};
use crate::{Error, Result};

/// Takes rows one at a time, and becomes their [`Origin`].
pub struct RowSpool {
    name: Text,
    file: BufWriter<NamedTempFile>,
}

impl RowSpool {
    /// `name` is what messages and the Log call the rows' source.
    pub fn new(name: &str) -> Result<Self> {
        let file = NamedTempFile::new().map_err(spool_error)?;
        Ok(Self {
            name: name.into(),
            file: BufWriter::new(file),
        })
    }

    /// The origin of a source that can give no rows for now, for this reason.
    pub fn not_yet(name: &str, why: &str) -> Result<Origin> {
        let mut origin = Self::new(name)?.into_origin()?;
        origin.not_yet = Some(why.into());
        Ok(origin)
    }

    /// Adds a row, which is an object. With no `key`, it is given one as a file's row is.
    pub fn push(&mut self, key: Option<&str>, row: &Value) -> Result<()> {
        serde_json::to_writer(&mut self.file, &(key, row))
            .map_err(io::Error::from)
            .and_then(|()| self.file.write_all(b"\n"))
            .map_err(spool_error)
    }

    /// The rows so far, to be read.
    pub fn into_origin(self) -> Result<Origin> {
        let file = self.file.into_inner();
        let file = file.map_err(|error| spool_error(error.into_error()))?;
        Ok(Origin::spooled(&self.name, file.into_temp_path()))
    }
}

/// Gives `sink` the rows of a spool.
pub(super) fn read(origin: &Origin, names: &QuestNames, sink: &mut RowSink) -> Result<Vec<Note>> {
    let source = origin.place();
    for (index, line) in BufReader::new(origin.open()?).lines().enumerate() {
        let line = line.map_err(spool_error)?;
        let (key, row): (Option<Text>, Value) =
            serde_json::from_str(&line).map_err(|error| spool_error(error.into()))?;
        let place = match &key {
            Some(key) => source.keyed(key),
            None => source.entry(index + 1),
        };
        let row = if line.len() > MAX_ITEM_BYTES {
            Err(too_large())
        } else {
            names.row(&row)
        };
        sink(place, row.map(|row| RawRow { key, ..row }))?;
    }
    let remark = |why: &str| Note::remark(&source, why.to_owned());
    Ok(origin.not_yet.as_deref().map(remark).into_iter().collect())
}

fn spool_error(error: io::Error) -> Error {
    Error::file("keep the rows in", &std::env::temp_dir(), &error)
}
