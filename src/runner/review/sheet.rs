//! Decisions that come back in an exported table.
//!
//! Each row is compared with what was exported in it, which its `version` cell lets the Log work
//! out again. Only an edited answer or `review` cell makes a decision.

use std::collections::HashSet;
use std::path::Path;

use super::deciding::changed_since;
use super::review_cell::{self, ReviewWord};
use super::{Choice, Correction, Proposal};
use crate::gate::Gate;
use crate::items::returned::{
    AS_TYPED, CellChange, DateOrders, Faults, ReturnedCell, ReturnedRow, read_returned,
};
use crate::items::{SourcePlace, TableFormat};
use crate::log::{Conclusion, Log, StoredItem};
use crate::runner::records::{
    RowVersion, TEXT_FIELD, VERSION_COLUMN, answer_fields, submission_fields,
};
use crate::runner::session::Session;
use crate::value::{Field, Text, Type, Value, text};
use crate::{Error, ErrorKind, Result};

/// What an edited table asks for.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct SheetDecisions {
    /// One for each row that was edited, to give to [`Session::decide_all`].
    pub proposals: Vec<Proposal>,
    /// What differs from the export and was passed over, a sentence for each kind.
    pub remarks: Vec<String>,
}

impl Session {
    /// Reads a CSV file or a workbook that [`export`](Self::export) wrote and people then edited.
    /// It records nothing. A row that was edited is an error if its item has since had another
    /// round or decision.
    pub fn read_sheet(&mut self, path: &Path) -> Result<SheetDecisions> {
        let quest = &self.runtime.documents.quest;
        let mut reader = SheetReader {
            log: self.records.required_log()?,
            fields: answer_fields(quest.gate.reply_type()),
            edited_rows: Vec::new(),
            faults: Faults::default(),
            habits: SheetHabits::default(),
            passed_over: PassedOver::default(),
        };
        let encoding = quest.settings.encoding;
        read_returned(path, encoding, VERSION_COLUMN, &mut |row| reader.add(&row))?;
        reader.finish(&quest.gate)
    }
}

struct SheetReader<'a> {
    log: &'a mut Log,
    /// The fields of an answer.
    fields: Vec<Field>,
    edited_rows: Vec<EditedRow>,
    faults: Faults,
    habits: SheetHabits,
    passed_over: PassedOver,
}

/// What the cells that nobody touched show of the program that saved them.
#[derive(Default)]
struct SheetHabits {
    orders: DateOrders,
    /// The fields in which it took text for numbers or dates.
    converted: HashSet<Text>,
}

/// A row in which a person changed the answer or the review.
struct EditedRow {
    place: SourcePlace,
    /// The item as it was exported.
    exported: Conclusion,
    /// Whether it has had another round or decision since.
    is_outdated: bool,
    /// Whether the cell of its key was edited too.
    has_other_key: bool,
    answer_cells: Vec<(Field, ReturnedCell)>,
    review_cell: Option<String>,
}

impl SheetReader<'_> {
    /// Takes in a row. An error is the Log's, and the row's own faults are kept for the end.
    fn add(&mut self, row: &ReturnedRow) -> Result<()> {
        let cell = own_cell(row, VERSION_COLUMN, &Value::Null).map(ReturnedCell::text);
        let cell = cell.unwrap_or_default();
        let Some(version) = RowVersion::parse(&cell) else {
            self.add_unknown(row, &cell);
            return Ok(());
        };
        let item = self.log.items_with_ids(&[version.id])?.pop();
        match item.filter(|item| RowVersion::of(item, version.version, version.format) == version) {
            Some(item) => self.compare(row, &item, &version)?,
            None => self.faults.add(&row.place, vec![unknown_version(&cell)]),
        }
        Ok(())
    }

    /// Passes over a blank row, a total or repeated headings, but not a row with a decision.
    fn add_unknown(&mut self, row: &ReturnedRow, version: &str) {
        let is_filled = |name: &str| {
            let cell = own_cell(row, name, &Value::Null).map(ReturnedCell::text);
            cell.is_some_and(|cell| !text::is_blank(&cell) && !cell.trim().ends_with(name))
        };
        if is_filled("state") || is_filled("review") {
            self.faults.add(&row.place, vec![unknown_version(version)]);
        } else if (0..row.headings.len()).any(|it| !text::is_blank(&row.cell(it).text())) {
            self.passed_over.rows.add(|| row.place.to_string());
        }
    }

    fn compare(&mut self, row: &ReturnedRow, item: &StoredItem, stamp: &RowVersion) -> Result<()> {
        let version = stamp.version;
        let exported = Conclusion::as_it_was(item, version as usize)?;
        let content = exported.item()?;
        let answer = submission_fields(&exported);
        let place = &row.place;

        let mut answer_cells = Vec::new();
        for field in &self.fields {
            let name = &field.name;
            let Some(cell) = find_cell(row, name, "submission.", &content) else {
                self.passed_over.columns.add(|| format!("`{name}`"));
                continue;
            };
            let change = match stamp.format {
                TableFormat::Csv => cell.change_from_csv(answer.field(name)),
                TableFormat::Xlsx => cell.change_from(answer.field(name)),
            };
            self.habits.orders.note(change, place);
            if !matches!(change, CellChange::None | CellChange::Edited) {
                self.habits.converted.insert(name.clone());
            }
            match change {
                CellChange::None => {}
                CellChange::Edited => answer_cells.push((field.clone(), cell.clone())),
                _ => self.passed_over.reformatted.add(|| {
                    format!(
                        "{place}: `{name}` is {} for {}",
                        cell.text(),
                        answer.field(name)
                    )
                }),
            }
        }

        let described = Value::from(exported.describe_review());
        let review_cell = own_cell(row, "review", &content)
            .filter(|cell| cell.change_from(&described) == CellChange::Edited)
            .map(|cell| cell.text().into_owned())
            .filter(|cell| !text::is_blank(cell));
        let has_other_key = self.compare_other_cells(row, &exported, &content);
        if !answer_cells.is_empty() || review_cell.is_some() {
            self.edited_rows.push(EditedRow {
                place: place.clone(),
                is_outdated: Conclusion::of(item)?.version != version,
                exported,
                has_other_key,
                answer_cells,
                review_cell,
            });
        }
        Ok(())
    }

    /// Notes the edits that make no decision, and says whether the key is among them.
    fn compare_other_cells(
        &mut self,
        row: &ReturnedRow,
        exported: &Conclusion,
        content: &Value,
    ) -> bool {
        let key = Value::from(exported.key.clone());
        let state = Value::from(exported.state.name());
        let mut cells = vec![
            ("key", own_cell(row, "key", content), &key),
            ("state", own_cell(row, "state", content), &state),
        ];
        for (name, value) in content.fields() {
            cells.push((name, column_headed(row, name).map(|it| row.cell(it)), value));
        }

        let mut has_other_key = false;
        for (name, cell, value) in cells {
            if cell.is_some_and(|cell| cell.change_from(value) == CellChange::Edited) {
                has_other_key |= value.to_string() == exported.key.as_str();
                let place = &row.place;
                self.passed_over.edits.add(|| format!("{place}: `{name}`"));
            }
        }
        has_other_key
    }

    fn finish(mut self, gate: &Gate) -> Result<SheetDecisions> {
        self.habits.orders.check()?;
        let mut proposals = Vec::new();
        for row in &self.edited_rows {
            match row.proposal(gate, &self.habits) {
                Ok(proposal) => proposals.extend(proposal),
                Err(fault) => self.faults.add(&row.place, vec![fault]),
            }
        }
        self.faults.into_result()?;
        Ok(SheetDecisions {
            proposals,
            remarks: self.passed_over.remarks(),
        })
    }
}

impl EditedRow {
    /// The row's decision, unless its edits come to nothing.
    fn proposal(&self, gate: &Gate, habits: &SheetHabits) -> Result<Option<Proposal>> {
        let key = &self.exported.key;
        let review = self.review_cell.as_deref().map(review_cell::read);
        let (word, note) = review.transpose()?.unzip();
        let correction = self.correction(gate, habits)?;
        let refuse = |cause: String, help: &str| Err(Error::of(ErrorKind::Input, cause, help));
        let choice = match (word, correction) {
            (None, None) => return Ok(None),
            _ if self.is_outdated => {
                let help = "Export the table again, and repeat these edits if they still hold.";
                return Err(Error {
                    help: help.into(),
                    ..changed_since(key)
                });
            }
            _ if self.has_other_key => {
                let cause =
                    format!("the row's `{VERSION_COLUMN}` is item {key}'s, and its key is not");
                return refuse(
                    cause,
                    "Sort or move whole rows only, and leave the keys as they are.",
                );
            }
            (Some(ReviewWord::Reject), Some(_)) => {
                let cause = format!("item {key} is both corrected and rejected");
                return refuse(cause, "Empty its `review` cell, or undo the correction.");
            }
            (Some(ReviewWord::Corrected), None) => {
                let cause =
                    format!("item {key} is marked as corrected, and its answer is the same");
                return refuse(cause, AS_TYPED);
            }
            (Some(ReviewWord::Reject), None) => Choice::Reject,
            (Some(_), None) => Choice::Accept,
            (_, Some(correction)) => Choice::Correct(correction),
        };
        Ok(Some(Proposal {
            note: note.unwrap_or_default(),
            overrides: word == Some(ReviewWord::Override),
            seen: Some(self.exported.version),
            ..Proposal::new(key.as_str(), choice)
        }))
    }

    /// The answer that the row now shows, if that is another than was exported.
    fn correction(&self, gate: &Gate, habits: &SheetHabits) -> Result<Option<Correction>> {
        let exported = submission_fields(&self.exported);
        let mut answer = exported.clone();
        for (Field { name, kind, .. }, cell) in &self.answer_cells {
            let old = exported.field(name);
            let new = cell.edited_value(kind, old, &habits.orders, habits.converted.contains(name));
            let new = new.map_err(|error| Error {
                cause: format!("`{name}`: {}", error.cause),
                ..error
            })?;
            if new.canonical(false) != old.canonical(false) {
                answer = answer.with_field(name, new);
            }
        }
        if answer == exported {
            return Ok(None);
        }
        let reply = match (gate.reply_type(), answer.field(TEXT_FIELD)) {
            (Type::Shape(_), _) => gate.reply_for(&answer),
            (_, Value::Null) => {
                let help = "To reject an answer, leave it and write reject under `review`.";
                return Err(Error::of(ErrorKind::Input, "the answer was emptied", help));
            }
            (_, text) => gate.reply_for(text),
        };
        Ok(Some(Correction::Reply(reply)))
    }
}

/// The cell of one of reins's own columns.
fn own_cell<'r>(row: &'r ReturnedRow, name: &str, item: &Value) -> Option<&'r ReturnedCell> {
    find_cell(row, name, "reins.", item)
}

/// The cell of the column `name`, which an export puts behind `prefix` if that heading is taken.
/// The column of one of the `item`'s fields is never it.
fn find_cell<'r>(
    row: &'r ReturnedRow,
    name: &str,
    prefix: &str,
    item: &Value,
) -> Option<&'r ReturnedCell> {
    let mut heading = Text::from(name);
    while column_headed(row, &format!("{prefix}{heading}")).is_some() {
        heading = format!("{prefix}{heading}").into();
    }
    let column = column_headed(row, &heading)?;
    let is_items = item
        .fields()
        .any(|(field, _)| *field == row.headings[column]);
    (!is_items).then(|| row.cell(column))
}

/// The first column with this heading, or else with it in another letter case.
fn column_headed(row: &ReturnedRow, heading: &str) -> Option<usize> {
    let position = |ignore_case| {
        let mut headings = row.headings.iter().map(|it| it.trim_start_matches('\''));
        headings.position(|it| text::same(it, heading.trim(), ignore_case))
    };
    position(false).or_else(|| position(true))
}

fn unknown_version(cell: &str) -> Error {
    let cell = text::truncate(cell, 40);
    Error::of(
        ErrorKind::Input,
        format!("`{VERSION_COLUMN}` is \"{cell}\", which this Log did not export"),
        "Leave that column as it is, and use the quest and the --session that the table came from.",
    )
}

/// All that differs from the export and makes no decision.
#[derive(Default)]
struct PassedOver {
    reformatted: Occurrences,
    edits: Occurrences,
    rows: Occurrences,
    columns: Occurrences,
}

/// How often something was met, and where first.
#[derive(Default)]
struct Occurrences {
    count: u64,
    first: Option<String>,
}

impl Occurrences {
    fn add(&mut self, describe: impl FnOnce() -> String) {
        self.count += 1;
        self.first
            .get_or_insert_with(|| text::truncate(&describe(), 200));
    }

    /// Such as `q.csv, row 3, and 2 more`.
    fn summary(&self) -> Option<String> {
        let first = self.first.as_ref()?;
        Some(match self.count - 1 {
            0 => first.clone(),
            more => format!("{first}, and {more} more"),
        })
    }
}

impl PassedOver {
    fn remarks(&self) -> Vec<String> {
        let reformatted = self.reformatted.summary().map(|cells| {
            format!("No correction, since a spreadsheet does this by itself: {cells}. {AS_TYPED}")
        });
        let edits = self.edits.summary().map(|cells| {
            format!("warning: only the answer and `review` are read, and not the edit in {cells}.")
        });
        let rows = self.rows.summary();
        let rows = rows.map(|rows| format!("Passed over, as no item's row: {rows}."));
        let column = self.columns.first.as_ref();
        let column = column.map(|name| format!("warning: the answer's {name} has no column."));
        [reformatted, edits, rows, column]
            .into_iter()
            .flatten()
            .collect()
    }
}
