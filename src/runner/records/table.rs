//! A snapshot as a table, which people may edit and give back.

use std::io::Write;

use rustc_hash::FxHashSet;

use super::export::{Exported, MapIoError};
use super::row_version::{RowVersion, VERSION_COLUMN};
use crate::items::{TableFormat, TableWriter};
use crate::log::{Conclusion, Log, StoredItem, Walk};
use crate::value::{Field, Text, Type, Value};
use crate::{Error, ErrorKind, Result};

/// As many as a worksheet has, less those that reins adds.
const MAX_COLUMNS: usize = 16_378;

/// The name of the one field of a reply that is text.
pub const TEXT_FIELD: &str = "submission";

/// The fields of an answer of this type, each of which has a column.
pub fn answer_fields(reply_type: &Type) -> Vec<Field> {
    match reply_type {
        Type::Shape(shape) => shape.fields.clone(),
        _ => vec![Field {
            name: TEXT_FIELD.into(),
            kind: Type::Text,
            optional: false,
        }],
    }
}

/// Writes the items of `walk`. Each of the answer's `fields` has a column, even if it is empty.
pub(super) fn write_table(
    log: &mut Log,
    walk: Walk,
    fields: &[Field],
    format: TableFormat,
    out: impl Write + Send,
    map_io_error: MapIoError,
) -> Result<Exported> {
    let mut columns = TableColumns::default();
    for field in fields {
        columns.submission_fields.add(&field.name);
    }
    log.each_item(walk, |item| columns.add_those_of(&item))?;

    let first = columns.item_fields.in_order.len();
    let textual = (first..)
        .zip(fields)
        .filter(|(_, field)| field.kind.is_textual());
    let text_columns = textual.map(|(column, _)| column).collect();
    let mut writer = TableWriter::with_text_columns(format, out, &columns.headings(), text_columns)
        .map_err(map_io_error)?;
    let mut items = 0;
    log.each_item(walk, |item| {
        items += 1;
        writer
            .row(&columns.row(&item, format)?)
            .map_err(map_io_error)
    })?;
    let cut_cells = writer.finish().map_err(map_io_error)?;
    Ok(Exported { items, cut_cells })
}

/// The columns of a table: the items' fields, the submissions' fields, the exported values, and
/// then reins's own.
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

        let groups = [
            &self.item_fields,
            &self.submission_fields,
            &self.exported_values,
        ];
        if groups.iter().map(|it| it.in_order.len()).sum::<usize>() > MAX_COLUMNS {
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
        headings.add_distinct(VERSION_COLUMN, "reins.");
        headings.in_order
    }

    /// The item's cells, in the order of the headings.
    fn row(&self, item: &StoredItem, format: TableFormat) -> Result<Vec<Value>> {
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
        cells.push(
            RowVersion::of(item, conclusion.version, format)
                .to_string()
                .into(),
        );
        Ok(cells)
    }
}

/// The submission as an object. A reply that is text is one field.
pub fn submission_fields(conclusion: &Conclusion) -> Value {
    match &conclusion.submission {
        Some(Value::Text(text)) => Value::object([(TEXT_FIELD, text.clone().into())]),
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
