//! Snapshots of a Log, for people and for other programs.

use std::io::{self, Write};

use super::Records;
use super::table::{answer_fields, write_table};
use crate::items::TableFormat;
use crate::log::{Conclusion, StoredItem, Walk};
use crate::turn::State;
use crate::{Error, Result};

/// Turns a failure to write into an error that names the destination.
pub(super) type MapIoError<'a> = &'a dyn Fn(io::Error) -> Error;

/// The form of a snapshot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ExportFormat {
    /// The lines of the results file. Unless a state is asked for, open items are left out.
    Jsonl,
    /// A table with a row for each item.
    Csv,
    /// The same table as a workbook. It needs the Cargo feature `xlsx`.
    Xlsx,
    /// The items alone, as JSON Lines that can be scanned again.
    Items,
}

/// What a snapshot came to hold.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Exported {
    /// How many items were written.
    pub items: u64,
    /// How many cells were too long for a worksheet, and were cut.
    pub cut_cells: usize,
}

impl Records {
    /// Writes a snapshot of the items, or of those in `state`. It makes many small writes, so `out`
    /// should be buffered.
    pub fn export(
        &mut self,
        format: ExportFormat,
        state: Option<State>,
        out: impl Write + Send,
    ) -> Result<Exported> {
        let map_io_error = |error| Error::file("write", "the export".as_ref(), &error);
        self.export_with(format, state, out, &map_io_error)
    }

    /// Like [`export`](Self::export), with the caller's wording for a failure to write.
    pub(crate) fn export_with(
        &mut self,
        format: ExportFormat,
        state: Option<State>,
        mut out: impl Write + Send,
        map_io_error: MapIoError,
    ) -> Result<Exported> {
        let table_format = match format {
            ExportFormat::Csv => TableFormat::Csv,
            ExportFormat::Xlsx => TableFormat::Xlsx,
            ExportFormat::Jsonl | ExportFormat::Items => {
                return self.export_lines(format, state, &mut out, map_io_error);
            }
        };
        table_format.check_supported()?;
        let walk = state.map_or(Walk::All, Walk::InState);
        // Documents that this version cannot load cost only the columns that no item fills.
        let documents = self.stored_documents().unwrap_or_default();
        let fields = documents.map(|it| answer_fields(it.quest.gate.reply_type()));
        let fields = fields.unwrap_or_default();
        // The columns and the rows are two walks, which must see the same items.
        let exported = self.required_log()?.snapshot(|log| {
            write_table(log, walk, &fields, table_format, &mut out, map_io_error)
        })?;
        out.flush().map_err(map_io_error)?;
        Ok(exported)
    }

    /// Writes `Jsonl` or `Items`. Unlike a table, they need no writer that is `Send`.
    pub(crate) fn export_lines(
        &mut self,
        format: ExportFormat,
        state: Option<State>,
        out: &mut dyn Write,
        map_io_error: MapIoError,
    ) -> Result<Exported> {
        let walk = match state {
            Some(state) => Walk::InState(state),
            None if format == ExportFormat::Jsonl => Walk::Concluded,
            None => Walk::All,
        };
        let line = match format {
            ExportFormat::Jsonl => result_line,
            ExportFormat::Items => item_line,
            ExportFormat::Csv | ExportFormat::Xlsx => {
                let cause = "a table cannot be written as lines";
                return Err(Error::new(cause, "Report this as a bug."));
            }
        };

        let mut exported = Exported::default();
        self.required_log()?.each_item(walk, |item| {
            exported.items += 1;
            writeln!(out, "{}", line(item)?).map_err(map_io_error)
        })?;
        out.flush().map_err(map_io_error)?;
        Ok(exported)
    }
}

fn result_line(item: StoredItem) -> Result<String> {
    Conclusion::of(&item)?.to_json()
}

fn item_line(item: StoredItem) -> Result<String> {
    // Parsed only to refuse content that is damaged.
    item.value()?;
    Ok(item.content)
}
