//! Scanning rows that a program has in memory.

use std::io::{self, BufWriter, Seek, Write};
use std::path::Path;

use tempfile::SpooledTempFile;

use super::Scanned;
use super::scanner::Scanner;
use crate::items::Origin;
use crate::runner::session::Session;
use crate::value::Value;
use crate::{Error, ErrorKind, Result};

/// What messages call the rows' source.
const SOURCE_NAME: &str = "the rows";
/// More rows than fit in this wait in a temporary file.
const MAX_BYTES_IN_MEMORY: usize = 4 << 20;

/// Rows for [`Session::scan_rows`]. There may be more of them than fit in memory.
pub struct Rows {
    /// As JSON Lines.
    lines: BufWriter<SpooledTempFile>,
    count: u64,
}

impl Default for Rows {
    fn default() -> Self {
        Self {
            lines: BufWriter::new(SpooledTempFile::new(MAX_BYTES_IN_MEMORY)),
            count: 0,
        }
    }
}

impl Rows {
    /// Adds a row, which must be an object.
    pub fn push(&mut self, row: &Value) -> Result<()> {
        if row.as_object().is_none() {
            return Err(Error::of(
                ErrorKind::Input,
                format!("row {} is {}, not an object", self.count + 1, row.kind()),
                r#"Give each row named fields, as in {"id": "a1", "text": "…"}."#,
            ));
        }
        self.count += 1;
        writeln!(self.lines, "{}", row.to_json()).map_err(keeping_failed)
    }

    fn into_origin(self) -> Result<Origin> {
        let lines = self.lines.into_inner();
        let mut lines = lines.map_err(|error| keeping_failed(error.into_error()))?;
        lines.rewind().map_err(keeping_failed)?;
        Origin::piped(Path::new(SOURCE_NAME), lines)
    }
}

impl Session {
    /// Adds the new items among `rows`, and has the others follow their rows, just as if they had
    /// been piped to `reins scan -`. If any row is bad, none is added.
    pub fn scan_rows(&mut self, rows: Rows) -> Result<Scanned> {
        if rows.count == 0 {
            return Ok(Scanned::default());
        }
        let is_current = self.records.check_documents(&self.runtime)?;
        let scanner = Scanner::new(self.runtime.source(), &self.blocking.interrupt);
        let scanned = scanner.scan_by_hand(&mut self.records, &[rows.into_origin()?])?;
        if !is_current {
            self.records.adopt(&self.runtime)?;
        }
        Ok(scanned)
    }
}

fn keeping_failed(error: io::Error) -> Error {
    Error::file("keep the rows in", &std::env::temp_dir(), &error)
}
