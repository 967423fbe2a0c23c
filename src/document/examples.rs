//! Judges the rows of a quest's examples table.

use super::columns::{ExampleColumn, read_header};
use super::supplied;
use crate::diagnostic::{Diagnostic, Span, codes};
use crate::eval::{Answer, Answers, Question};
use crate::gate::{Gate, JudgeContext, Outcome, RuleAccount, Ruling};
use crate::syntax::tree::{Block, Table};
use crate::value::{Text, Type, Value, text};

codes! {
    /// The gate judges a row of the examples otherwise than the row says. Such a gate runs no turn.
    Error EXAMPLE_DISAGREES = "example-disagrees";
    /// The examples table has a column or a cell that cannot be used, or lacks one that a row
    /// needs.
    Error BAD_EXAMPLE = "bad-example";
}

/// A cell that repeats the one above it.
const DITTO: &str = "〃";

/// What a row's `verdict` cell can say.
#[derive(Clone, Copy, PartialEq)]
enum RowVerdict {
    Outcome(Outcome),
    /// The gate gives no verdict.
    Trouble,
}

impl RowVerdict {
    fn all() -> impl Iterator<Item = Self> {
        Outcome::ALL
            .map(Self::Outcome)
            .into_iter()
            .chain([Self::Trouble])
    }

    fn name(self) -> &'static str {
        match self {
            Self::Outcome(outcome) => outcome.name(),
            Self::Trouble => "TROUBLE",
        }
    }

    /// `namesake` is a field of the submission that has the column's name.
    fn read(cell: &Block, namesake: Option<&Text>) -> Result<Self, Diagnostic> {
        let written = cell.text.to_uppercase();
        if let Some(verdict) = Self::all().find(|verdict| verdict.name() == written) {
            return Ok(verdict);
        }
        let names: Vec<_> = Self::all().map(Self::name).collect();
        let mut help = format!("Write one of {}.", names.join(", "));
        if let Some(field) = namesake {
            help += &format!(" For the reply's own field, head the column `submission.{field}`.");
        }
        let message = format!("\"{}\" is not a verdict", cell.text);
        Err(BAD_EXAMPLE.at(cell.span, message, help))
    }
}

/// An error for each row that cannot be read, or that the gate judges otherwise than it says. A row
/// that gives no `now` is judged at this one.
pub fn check_examples(gate: &Gate, now: &Text) -> Vec<Diagnostic> {
    check_tables(gate, &gate.program.document.examples, now)
}

/// Likewise for tables that need not be the gate's own.
pub(crate) fn check_tables(gate: &Gate, tables: &[Table], now: &Text) -> Vec<Diagnostic> {
    let rows = read_rows(gate, tables, now).into_iter();
    rows.filter_map(|row| row.and_then(|row| row.check(gate)).err())
        .collect()
}

/// Each row that can be judged: where it is, the gate's verdict with its root cause, and whether the
/// row says the same.
#[cfg(feature = "lsp")]
pub(crate) fn row_verdicts(gate: &Gate, now: &Text) -> Vec<(Span, String, bool)> {
    let Examples(rows) = Examples::of(gate, now);
    let judged = rows.iter().filter_map(|row| {
        let (ruling, _) = row.judge(gate).ok()?;
        let (verdict, cause) = cells_of_ruling(&ruling);
        Some((
            row.span,
            with_cause(verdict, cause),
            row.agrees_with(&ruling),
        ))
    });
    judged.collect()
}

/// The item and the reply of each row that can be read.
pub(crate) fn example_inputs(gate: &Gate) -> Vec<(Value, String)> {
    let Examples(rows) = Examples::of(gate, &Text::new());
    rows.iter()
        .map(|row| (row.item().clone(), row.reply(gate)))
        .collect()
}

/// The rows that can be read, to be judged by their gate or by a changed copy of it.
pub(crate) struct Examples<'t>(Vec<ExampleRow<'t>>);

impl<'t> Examples<'t> {
    pub fn of(gate: &'t Gate, now: &Text) -> Self {
        Self::in_tables(gate, &gate.program.document.examples, now)
    }

    pub fn in_tables(gate: &Gate, tables: &'t [Table], now: &Text) -> Self {
        Self(read_rows(gate, tables, now).into_iter().flatten().collect())
    }

    /// Whether `gate` judges any row otherwise than it says. One that it cannot judge, for lack of
    /// a ground, says nothing.
    pub fn disagree_with(&self, gate: &Gate) -> bool {
        let disagrees = |row: &ExampleRow| {
            row.judge(gate)
                .is_ok_and(|(ruling, _)| !row.agrees_with(&ruling))
        };
        self.0.iter().any(disagrees)
    }

    /// The part of each rule in the verdict of each row.
    pub fn accounts(&self, gate: &Gate) -> Vec<RuleAccount> {
        let mut accounts = Vec::new();
        for row in &self.0 {
            if let Ok((Ruling::Verdict(verdict), answers)) = row.judge(gate) {
                let context = JudgeContext {
                    item: row.item(),
                    now: &row.now(),
                    answers: &answers,
                };
                let submission = gate.read(&row.reply(gate));
                accounts.extend(gate.account_for(Some(&verdict), &submission, context));
            }
        }
        accounts
    }
}

/// What the `verdict` and `root cause` cells of a row would say of `ruling`.
pub(super) fn cells_of_ruling(ruling: &Ruling) -> (&'static str, &str) {
    match ruling {
        Ruling::Verdict(verdict) => {
            let root_cause = verdict.root_cause.as_deref();
            (verdict.outcome.name(), root_cause.unwrap_or_default())
        }
        Ruling::Trouble(_) => (RowVerdict::Trouble.name(), ""),
    }
}

fn read_rows<'t>(
    gate: &Gate,
    tables: &'t [Table],
    now: &Text,
) -> Vec<Result<ExampleRow<'t>, Diagnostic>> {
    let mut rows = Vec::new();
    for table in tables {
        match read_header(gate, &table.header) {
            Ok(columns) => rows.extend(read_table(table, &columns, now)),
            Err(faults) => rows.extend(faults.into_iter().map(Err)),
        }
    }
    rows
}

fn read_table<'t>(
    table: &'t Table,
    columns: &[ExampleColumn],
    now: &Text,
) -> Vec<Result<ExampleRow<'t>, Diagnostic>> {
    let mut rows = Vec::new();
    let mut cells_above: Vec<&Block> = Vec::new();
    for row in &table.rows {
        let mut cells: Vec<&Block> = row.iter().collect();
        for (cell, above) in cells.iter_mut().zip(cells_above) {
            if cell.text == DITTO {
                *cell = above;
            }
        }
        let written = row.iter().filter(|cell| !cell.text.is_empty());
        let span = written.map(|cell| cell.span).reduce(Span::join);
        rows.push(ExampleRow::read(
            columns,
            &cells,
            span.unwrap_or_default(),
            now,
        ));
        cells_above = cells;
    }
    rows
}

/// One example. A text that the row does not give is empty.
#[derive(Default)]
struct ExampleRow<'t> {
    span: Span,
    name: &'t str,
    verdict: Option<RowVerdict>,
    root_cause: &'t str,
    reply: &'t str,
    /// An object, by the first name of each column's path.
    values: Value,
}

impl<'t> ExampleRow<'t> {
    fn read(
        columns: &[ExampleColumn],
        cells: &[&'t Block],
        span: Span,
        now: &Text,
    ) -> Result<Self, Diagnostic> {
        let values = Value::object([
            ("item", Value::object::<&str>([])),
            ("submission", Value::object::<&str>([])),
            ("now", now.clone().into()),
        ]);
        let mut row = Self {
            span,
            values,
            ..Self::default()
        };
        for (column, cell) in columns.iter().zip(cells) {
            match column {
                ExampleColumn::Name => row.name = &cell.text,
                ExampleColumn::RootCause => row.root_cause = &cell.text,
                ExampleColumn::Reply => row.reply = &cell.text,
                ExampleColumn::Verdict { namesake } => {
                    row.verdict = Some(RowVerdict::read(cell, namesake.as_ref())?);
                }
                ExampleColumn::Value(column) => {
                    if !cell.text.is_empty() || column.takes_empty_text() {
                        let value = cell_value(cell, &column.ty)?;
                        row.values = with_path(&row.values, &column.path, value);
                    }
                }
            }
        }
        Ok(row)
    }

    fn item(&self) -> &Value {
        self.values.field("item")
    }

    /// The raw reply if the row gives one, and else its fields as an object.
    fn reply(&self, gate: &Gate) -> String {
        if self.reply.is_empty() && matches!(gate.reply_type(), Type::Shape(_)) {
            return self.values.field("submission").to_json();
        }
        self.reply.to_owned()
    }

    fn now(&self) -> Text {
        self.values.field("now").to_string().into()
    }

    /// The gate's ruling and the answers that it rests on, all of which are taken from the row.
    fn judge(&self, gate: &Gate) -> Result<(Ruling, Answers), Diagnostic> {
        let submission = gate.read(&self.reply(gate));
        let answer = |question: &Question, context: JudgeContext| {
            if let Question::AlreadyPassed(tested) = question {
                let cells = self.values.field(supplied::ALREADY_PASSED);
                return Ok(Answer::Value(
                    supplied::was_already_passed(cells, tested).into(),
                ));
            }
            let name = gate.asked_for(question, &submission, context);
            match (question, self.answer(&name.unwrap_or_default())?) {
                (Question::Change, Answer::Value(given)) => {
                    Ok(Answer::Value(supplied::whole_change(&given)))
                }
                (_, answer) => Ok(answer),
            }
        };
        gate.judge_keeping_answers(&submission, self.item(), &self.now(), answer)
    }

    fn answer(&self, name: &Text) -> Result<Answer, Diagnostic> {
        if let Some(value) = self.values.as_object().and_then(|it| it.get(name)) {
            return Ok(Answer::Value(value.clone()));
        }
        let message = format!("this example needs `{name}`");
        let help = format!("Give its value in a column `{name}`. Examples fetch and run nothing.");
        Err(BAD_EXAMPLE.at(self.span, message, help))
    }

    fn agrees_with(&self, ruling: &Ruling) -> bool {
        let (verdict, root_cause) = cells_of_ruling(ruling);
        let cause_agrees =
            self.root_cause.is_empty() || text::same(self.root_cause, root_cause, false);
        self.verdict.map(RowVerdict::name) == Some(verdict) && cause_agrees
    }

    /// Whether the gate judges the row as it says.
    fn check(&self, gate: &Gate) -> Result<(), Diagnostic> {
        let (ruling, _) = self.judge(gate)?;
        if self.agrees_with(&ruling) {
            return Ok(());
        }

        let (verdict, root_cause) = cells_of_ruling(&ruling);
        let name = match self.name {
            "" => "this example".to_owned(),
            name => format!("the example \"{name}\""),
        };
        let expected = with_cause(self.verdict.map_or("", RowVerdict::name), self.root_cause);
        let actual = with_cause(verdict, root_cause);
        let message = format!("{name} says {expected}, but the gate says {actual}");
        let explanation = match &ruling {
            Ruling::Verdict(verdict) => verdict.feedback(),
            Ruling::Trouble(why) => format!("There is no verdict: {why}."),
        };
        let help = format!("Correct the rule or the row. {explanation}");
        Err(EXAMPLE_DISAGREES.at(self.span, message, help))
    }
}

fn with_cause(verdict: &str, root_cause: &str) -> String {
    match root_cause {
        "" => verdict.to_owned(),
        cause => format!("{verdict} by `{cause}`"),
    }
}

/// Text for a text field and JSON otherwise; either, for a field of no declared type.
fn cell_value(cell: &Block, ty: &Type) -> Result<Value, Diagnostic> {
    match Value::from_json(&cell.text) {
        Ok(value) if !ty.is_textual() => Ok(value),
        Err(error) if !ty.is_textual() && *ty != Type::Anything => {
            let help = format!(
                "Write {ty}, as JSON. Backticks around it keep Markdown from restyling it."
            );
            Err(BAD_EXAMPLE.at(cell.span, format!("this cell is not JSON: {error}"), help))
        }
        _ => Ok(cell.text.as_str().into()),
    }
}

/// A copy of `owner` with `value` at `path`. Any object that is missing on the way is made.
pub(crate) fn with_path(owner: &Value, path: &[Text], value: Value) -> Value {
    match path.split_first() {
        Some((name, rest)) => owner.with_field(name, with_path(owner.field(name), rest, value)),
        None => value,
    }
}
