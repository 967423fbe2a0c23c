//! Snapshots of a Log, for people and for other programs.

use std::io::{self, Write};

use rustc_hash::FxHashSet;

use super::Records;
use crate::items::{TableFormat, TableWriter};
use crate::log::{Conclusion, Log, StoredItem, Walk};
use crate::turn::State;
use crate::value::{Text, Value};
use crate::{Error, ErrorKind, Result};

/// As many as a worksheet has, less those that reins adds.
const MAX_COLUMNS: usize = 16_379;

/// Turns a failure to write into an error that names the destination.
type MapIoError<'a> = &'a dyn Fn(io::Error) -> Error;

/// The form of a snapshot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ExportFormat {
    /// Lines like those of the results file, each with its review if it has one. Unless a state is
    /// asked for, open items are left out.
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
        // The columns and the rows are two walks, which must see the same items.
        let exported = self
            .required_log()?
            .snapshot(|log| write_table(log, walk, table_format, &mut out, map_io_error))?;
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

fn write_table(
    log: &mut Log,
    walk: Walk,
    format: TableFormat,
    out: impl Write + Send,
    map_io_error: MapIoError,
) -> Result<Exported> {
    let mut columns = TableColumns::default();
    log.each_item(walk, |item| columns.add_those_of(&item))?;

    let mut writer = TableWriter::new(format, out, &columns.headings()).map_err(map_io_error)?;
    let mut items = 0;
    log.each_item(walk, |item| {
        items += 1;
        writer.row(&columns.row(&item)?).map_err(map_io_error)
    })?;
    let cut_cells = writer.finish().map_err(map_io_error)?;
    Ok(Exported { items, cut_cells })
}

/// The columns of a table: the items' fields, the submissions' fields, and then reins's own.
#[derive(Default)]
struct TableColumns {
    item_fields: ColumnNames,
    submission_fields: ColumnNames,
    exported_values: ColumnNames,
    /// Whether any item is stale.
    needs_stale: bool,
    /// Whether any item has no field that holds its key.
    needs_key: bool,
}

impl TableColumns {
    fn add_those_of(&mut self, item: &StoredItem) -> Result<()> {
        let content = item.value()?;
        let mut shows_key = false;
        for (name, value) in content.fields() {
            shows_key = shows_key || value.to_string() == item.key.as_str();
            self.item_fields.add(name);
        }
        let conclusion = Conclusion::of(item)?;
        for (name, _) in submission_fields(&conclusion).fields() {
            self.submission_fields.add(name);
        }
        for (name, _) in conclusion.values.unwrap_or_default().fields() {
            self.exported_values.add(name);
        }
        self.needs_key |= !shows_key;
        self.needs_stale |= item.stale;

        if self.item_fields.in_order.len() + self.submission_fields.in_order.len() > MAX_COLUMNS {
            return Err(Error::of(
                ErrorKind::Limit,
                format!("the table would have more than {MAX_COLUMNS} columns"),
                "Export it with --format jsonl.",
            ));
        }
        Ok(())
    }

    fn headings(&self) -> Vec<Text> {
        let mut headings = self.item_fields.clone();
        for name in &self.submission_fields.in_order {
            headings.add_distinct(name, "submission.");
        }
        for name in &self.exported_values.in_order {
            headings.add_distinct(name, "values.");
        }
        if self.needs_stale {
            headings.add_distinct("stale", "reins.");
        }
        for name in ["state", "reason", "review"] {
            headings.add_distinct(name, "reins.");
        }
        if self.needs_key {
            headings.add_distinct("key", "reins.");
        }
        headings.in_order
    }

    /// The item's cells, in the order of the headings.
    fn row(&self, item: &StoredItem) -> Result<Vec<Value>> {
        let content = item.value()?;
        let conclusion = Conclusion::of(item)?;
        let submission = submission_fields(&conclusion);

        let mut cells: Vec<Value> = Vec::new();
        cells.extend(self.item_fields.values_in(&content));
        cells.extend(self.submission_fields.values_in(&submission));
        let values = conclusion.values.clone().unwrap_or_default();
        cells.extend(self.exported_values.values_in(&values));
        if self.needs_stale {
            cells.push(item.stale.then_some("stale").into());
        }
        cells.push(item.state.name().into());
        cells.push(conclusion.reason.as_str().into());
        cells.push(conclusion.describe_review().into());
        if self.needs_key {
            cells.push(item.key.clone().into());
        }
        Ok(cells)
    }
}

/// The submission as an object. A reply that is text is one field.
fn submission_fields(conclusion: &Conclusion) -> Value {
    match &conclusion.submission {
        Some(Value::Text(text)) => Value::object([("submission", text.clone().into())]),
        other => other.clone().unwrap_or_default(),
    }
}

/// Distinct names, in the order in which they were first met.
#[derive(Clone, Default)]
struct ColumnNames {
    in_order: Vec<Text>,
    known: FxHashSet<Text>,
}

impl ColumnNames {
    /// Adds `name`, unless it is there.
    fn add(&mut self, name: &Text) {
        if self.known.insert(name.clone()) {
            self.in_order.push(name.clone());
        }
    }

    /// Adds `name`, behind `prefix` if a column already has it.
    fn add_distinct(&mut self, name: &str, prefix: &str) {
        let mut name = Text::from(name);
        while self.known.contains(&name) {
            name = format!("{prefix}{name}").into();
        }
        self.add(&name);
    }

    /// The value of each of these fields of `object`.
    fn values_in(&self, object: &Value) -> impl Iterator<Item = Value> {
        self.in_order.iter().map(|name| object.field(name).clone())
    }
}
