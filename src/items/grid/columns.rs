//! Naming a table's columns, and pairing a row's cells with them.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::headings::Headings;
use super::record::{MergedWith, NumberStyle, Record, letter};
use crate::items::RawRow;
use crate::items::faults::excerpt;
use crate::items::names::QuestNames;
use crate::value::{Text, Type, Value, text};
use crate::{Error, ErrorKind, Result};

/// The columns of one table.
pub struct Columns<'a> {
    names: &'a QuestNames<'a>,
    columns: Vec<ColumnRule<'a>>,
    keys: Arc<[Text]>,
    /// How many columns with no heading stand to the left of the table.
    margin: usize,
    /// The keys of a row that has nothing in the margin.
    keys_past_margin: Arc<[Text]>,
    /// The keys of [`RawRow::stored`].
    stored_keys: Arc<[Text]>,
    /// A row may end early only where every column after it is declared optional.
    min_cells: usize,
}

/// How the cells of one column are read.
struct ColumnRule<'a> {
    /// Its declared type. A column with none is text, as it would be in CSV.
    kind: Option<&'a Type>,
    is_read: bool,
    has_heading: bool,
}

impl Headings {
    /// Each column's name, before it is given the quest's spelling.
    ///
    /// A heading may stand over several columns, which the further rows of headings tell apart.
    /// Each is then named by all that stand over it, unless the quest knows it by its plain name.
    pub fn column_names(&self, names: &QuestNames) -> Vec<Text> {
        let rows: Vec<_> = std::iter::once(&self.row)
            .chain(&self.further_rows)
            .collect();
        let column_count = rows.iter().map(|row| row.reach()).max().unwrap_or(0);
        // The top row that has a heading in this column. Above that, the column to its left counts.
        let first_level = |column: usize| rows.iter().position(|row| !row.cell(column).is_null());
        let continues_group = |column: usize| first_level(column).is_some_and(|level| level > 0);

        // The headings over the current column, one for each row.
        let mut levels = vec![None; rows.len()];
        let mut column_names = Vec::new();
        for column in 0..column_count {
            for level in first_level(column).unwrap_or(0)..rows.len() {
                let heading = rows[level].cell(column);
                let is_own =
                    !heading.is_null() && (level == 0 || rows[level].merged_with(column).is_none());
                levels[level] = is_own.then(|| plain_name(heading, column));
            }
            let plain = plain_name(self.row.cell(column), column);
            let is_in_group = continues_group(column)
                || (first_level(column).is_some() && continues_group(column + 1));
            if is_in_group && names.count_among([plain.as_str()].into_iter()) == 0 {
                let parts: Vec<_> = levels.iter().flatten().map(Text::as_str).collect();
                column_names.push(parts.join(" ").into());
            } else {
                column_names.push(plain);
            }
        }
        column_names
    }
}

fn plain_name(heading: &Value, column: usize) -> Text {
    match heading {
        Value::Null => format!("column {}", letter(column)).into(),
        _ => text::one_line(&text::nfc(&heading.to_string())).into(),
    }
}

/// `keys`, with `Tag (1)` and `Tag (2)` for two columns headed `Tag`, unless the quest reads `Tag`.
fn numbered(mut keys: Vec<Text>, names: &QuestNames) -> Result<Arc<[Text]>> {
    let mut positions = FxHashMap::<Text, Vec<usize>>::default();
    for (position, key) in keys.iter().enumerate() {
        positions.entry(key.clone()).or_default().push(position);
    }
    let is_named = |key: &str| {
        names.wants(key) || (names.reads(key) && !names.reading.columns.is_every_column)
    };
    if let Some(key) = keys
        .iter()
        .find(|key| positions[*key].len() > 1 && is_named(key))
    {
        return Err(Error::of(
            ErrorKind::Input,
            format!("two columns are headed `{key}`"),
            "Rename one.",
        ));
    }
    for (key, repeats) in positions.iter().filter(|(_, repeats)| repeats.len() > 1) {
        let free = (1..)
            .map(|n| Text::from(format!("{key} ({n})")))
            .filter(|name| !positions.contains_key(name));
        for (position, name) in repeats.iter().zip(free) {
            keys[*position] = name;
        }
    }
    Ok(keys.into())
}

fn check_required(keys: &[Text], names: &QuestNames) -> Result<()> {
    let missing: Vec<_> = names
        .required()
        .filter(|name| !keys.iter().any(|key| key == name))
        .collect();
    if missing.is_empty() {
        return Ok(());
    }
    let found = text::truncate(&keys.join("`, `"), 400);
    let cause = format!(
        "no column is headed `{}`; the headings are `{found}`",
        missing.join("` or `")
    );
    Err(Error::of(
        ErrorKind::Input,
        cause,
        "Head each column with the name that the quest uses, or change the quest.",
    ))
}

impl<'a> Columns<'a> {
    /// Fails if the quest cannot find a column that it reads, or finds two.
    pub fn new(headings: &Headings, names: &'a QuestNames<'a>) -> Result<Self> {
        let written = headings.column_names(names);
        let keys = numbered(names.respell(&written)?, names)?;
        check_required(&keys, names)?;
        let column = |(position, key): (usize, &Text)| ColumnRule {
            kind: names
                .field(key)
                .map(|field| &field.kind)
                .filter(|kind| **kind != Type::Anything),
            is_read: names.reads(key),
            has_heading: written[position] != plain_name(&Value::Null, position),
        };
        let columns: Vec<_> = keys.iter().enumerate().map(column).collect();
        let margin = columns
            .iter()
            .zip(&*keys)
            .take_while(|(it, key)| !it.has_heading && !names.wants(key))
            .count();
        let stored: Vec<_> = (0..headings.row.width())
            .map(|n| plain_name(&headings.row.stored(n), n))
            .collect();
        let last_needed = keys
            .iter()
            .rposition(|key| !names.field(key).is_some_and(|field| field.optional));
        Ok(Self {
            names,
            columns,
            margin,
            keys_past_margin: keys[margin..].into(),
            stored_keys: names
                .respell_declared(&stored)
                .unwrap_or_else(|_| keys.clone()),
            min_cells: last_needed.map_or(0, |last| last + 1),
            keys,
        })
    }

    /// The row that `record` is, as it shows.
    pub fn row(&self, record: &Record) -> Result<RawRow> {
        self.check_width(record)?;
        let is_margin_empty = (0..self.margin).all(|position| record.cell(position).is_null());
        let keys = if is_margin_empty {
            &self.keys_past_margin
        } else {
            &self.keys
        };
        let positions = self.keys.len() - keys.len()..self.keys.len();
        let values = positions
            .map(|position| self.value(record, position))
            .collect::<Result<_>>()?;
        let mut row = RawRow {
            keys: keys.clone(),
            values,
            stored: None,
            key: None,
        };
        if row.keys != self.stored_keys || !record.looks.is_empty() {
            row.stored = Some(Box::new(self.stored_row(record)));
        }
        Ok(row)
    }

    fn check_width(&self, record: &Record) -> Result<()> {
        let count = self.keys.len();
        if let Some(last) = record.width().checked_sub(1).filter(|last| *last >= count) {
            let cause = format!(
                "{} is in column {}, which has no heading",
                excerpt(record.cell(last)),
                letter(last)
            );
            let help = "Give that column a heading or, if a cell holds the separator, put \
                        the cell in double quotes.";
            return Err(Error::of(ErrorKind::Input, cause, help));
        }
        if record.cells.len() < self.min_cells && record.looks.is_empty() {
            let cause = format!(
                "the row ends after {} of its {count} cells",
                record.cells.len()
            );
            let help = "Add the missing separators or, if a cell holds a line break, put \
                        the cell in double quotes.";
            return Err(Error::of(ErrorKind::Input, cause, help));
        }
        Ok(())
    }

    fn value(&self, record: &Record, position: usize) -> Result<Value> {
        let column = &self.columns[position];
        let source = match record.merged_with(position) {
            Some(MergedWith::Left(source)) if column.has_heading => source,
            _ => position,
        };
        let cell = record.cell(source);
        let look = record.looks.get(source);
        if column.is_read && look.is_some_and(|look| look.is_error) {
            let cause = format!(
                "column {} holds the error {cell}, for `{}`",
                letter(source),
                self.keys[position]
            );
            return Err(Error::of(
                ErrorKind::Input,
                cause,
                "Correct the cell's formula, or clear the cell.",
            ));
        }
        if let Some(number) = look.and_then(|look| look.formatted.as_ref()) {
            // A lookup table has no shape to declare its numbers in, and a gate computes with them.
            let must_stay_a_number = self.names.is_lookup && number.style == NumberStyle::Amount;
            let as_shown = Value::Text(number.text.clone());
            if !must_stay_a_number && column.kind.is_none_or(|kind| kind.accepts(&as_shown)) {
                return Ok(as_shown);
            }
        }
        Ok(column.plain(cell.clone()))
    }

    fn stored_row(&self, record: &Record) -> RawRow {
        let columns = self.columns.iter().enumerate().take(self.stored_keys.len());
        let values = columns
            .map(|(position, column)| column.plain(record.stored(position)))
            .collect();
        RawRow {
            keys: self.stored_keys.clone(),
            values,
            stored: None,
            key: None,
        }
    }
}

impl ColumnRule<'_> {
    /// The cell with no number format. In a column with no declared type it is text.
    fn plain(&self, cell: Value) -> Value {
        let is_kept = self.kind.is_some() || matches!(cell, Value::Null | Value::Text(_));
        if is_kept {
            cell
        } else {
            cell.to_string().into()
        }
    }
}
