//! Judges the rows of a quest's examples table.

use crate::diagnostic::{Diagnostic, Span, codes};
use crate::eval::{Answer, Answers};
use crate::gate::{Gate, Judgment, Outcome, Setting};
use crate::program::{ConditionKind, ExprKind, Part, suggest};
use crate::syntax::tree::{Block, Table};
use crate::value::{Text, Type, Value, text};

codes! {
    /// The gate judges a row of the examples otherwise than the row says. Such a gate runs no turn.
    Error EXAMPLE_DISAGREES = "example-disagrees";
    /// The examples table has a column or a cell that cannot be used, or lacks one that a row needs.
    Error BAD_EXAMPLE = "bad-example";
}

/// A cell that repeats the one above it.
const DITTO: &str = "〃";
/// The verdict of a row that should get none.
const TROUBLE: &str = "TROUBLE";

enum Column {
    Name,
    Verdict,
    RootCause,
    Reply,
    /// A path that starts at `item`, `submission`, `now` or a ground, with its type and whether it is optional.
    Path(Vec<Text>, Type, bool),
}

pub fn check_examples(gate: &Gate, now: &Text) -> Vec<Diagnostic> {
    gate.program.document.examples.iter().flat_map(|table| check_table(gate, table, now)).collect()
}

fn check_table(gate: &Gate, table: &Table, now: &Text) -> Vec<Diagnostic> {
    let mut findings = Vec::new();
    let roots = roots(gate);
    let columns: Vec<_> =
        table.header.iter().filter_map(|h| column(gate, &roots, h).map_err(|e| findings.push(e)).ok()).collect();
    if !columns.iter().any(|column| matches!(column, Column::Verdict)) {
        let span = table.header.first().map(|heading| heading.span).unwrap_or_default();
        findings.push(BAD_EXAMPLE.at(
            span,
            "this table has no `verdict` column",
            "Add one, with PASS, FAIL or REVIEW in each row.",
        ));
    }
    if !findings.is_empty() {
        return findings;
    }
    let mut above: Vec<&Block> = Vec::new();
    for row in &table.rows {
        let cells = row
            .iter()
            .enumerate()
            .map(|(n, cell)| above.get(n).copied().filter(|_| cell.text == DITTO).unwrap_or(cell));
        above = cells.collect();
        let span = row.iter().map(|cell| cell.span).reduce(Span::join).unwrap_or_default();
        findings.extend(Example::read(&columns, &above, span, now).and_then(|example| example.judge(gate)).err());
    }
    findings
}

/// The names that a column's path may start with, and their types.
fn roots(gate: &Gate) -> Vec<(Text, Type)> {
    let program = &gate.program;
    let inputs = program.inputs.iter().map(|input| (input.name.clone(), input.kind.clone()));
    let grounds = program.definitions.iter().filter(|definition| matches!(definition.value.kind, ExprKind::Ground(_)));
    let hosts = program.reach(gate.case().parts()).filter_map(|part| match part {
        Part::Value(value) if let ExprKind::ResultOf(call) = &value.kind => Some(call),
        Part::Condition(condition) if let ConditionKind::Predicate(call) = &condition.kind => Some(call),
        _ => None,
    });
    let grounds = grounds.map(|ground| (ground.name.clone(), ground.value.about.kind.clone()));
    inputs.chain(grounds).chain(hosts.map(|call| (call.name.clone(), Type::Anything))).collect()
}

fn column(gate: &Gate, roots: &[(Text, Type)], heading: &Block) -> Result<Column, Diagnostic> {
    let written = text::nfc(heading.text.trim());
    let fields = if let Type::Shape(shape) = gate.reply_type() { &shape.keys[..] } else { &[] };
    match written.to_lowercase().as_str() {
        "example" | "예시" => return Ok(Column::Name),
        "verdict" | "판정" => return Ok(Column::Verdict),
        "root cause" | "근본 원인" => return Ok(Column::RootCause),
        "submission" => return Ok(Column::Reply),
        _ => {}
    }
    let below = |name: &str| written.strip_prefix(name).filter(|rest| rest.is_empty() || rest.starts_with('.'));
    let in_submission = fields.iter().any(|field| below(field).is_some()).then(|| format!(".{written}"));
    let start = match &in_submission {
        Some(rest) => Some(("submission", gate.reply_type(), rest.as_str())),
        None => roots.iter().find_map(|(name, kind)| Some((name.as_str(), kind, below(name)?))),
    };
    let unknown = |known: Vec<&str>| {
        let otherwise = "A column is example, verdict, root cause, or a path such as item.source.";
        BAD_EXAMPLE.at(
            heading.span,
            format!("`{written}` is nothing that the gate reads"),
            suggest(&written, known, otherwise),
        )
    };
    let Some((root, mut kind, rest)) = start else {
        let names = fields.iter().chain(roots.iter().map(|(name, _)| name)).map(Text::as_str);
        return Err(unknown(names.chain(["example", "verdict", "root cause"]).collect()));
    };
    let (mut path, mut optional) = (vec![Text::from(root)], false);
    for name in rest.split('.').skip(1) {
        (kind, optional) = match kind {
            Type::Shape(shape) if let Some((_, field)) = shape.field(name) => (&field.kind, optional || field.optional),
            _ if root == "item" || *kind == Type::Anything => (&Type::Anything, optional),
            _ => return Err(unknown(Vec::new())),
        };
        path.push(name.into());
    }
    Ok(Column::Path(path, kind.clone(), optional))
}

#[derive(Default)]
struct Example<'t> {
    span: Span,
    name: &'t str,
    verdict: String,
    root_cause: &'t str,
    reply: Option<&'t str>,
    /// By the first name of each path.
    values: Value,
}

impl<'t> Example<'t> {
    fn read(columns: &[Column], cells: &[&'t Block], span: Span, now: &Text) -> Result<Self, Diagnostic> {
        let nothing = || Value::object::<&str>([]);
        let values = Value::object([("item", nothing()), ("submission", nothing()), ("now", now.clone().into())]);
        let mut example = Self { span, values, ..Self::default() };
        for (column, cell) in columns.iter().zip(cells) {
            let written = cell.text.as_str();
            match column {
                Column::Name => example.name = written,
                Column::RootCause => example.root_cause = written,
                Column::Reply => example.reply = Some(written),
                Column::Verdict => {
                    example.verdict = written.to_uppercase();
                    let verdicts = [&Outcome::ALL.map(Outcome::name)[..], &[TROUBLE]].concat();
                    if !verdicts.contains(&example.verdict.as_str()) {
                        let help = format!("Write one of {}.", verdicts.join(", "));
                        return Err(BAD_EXAMPLE.at(cell.span, format!("\"{written}\" is not a verdict"), help));
                    }
                }
                Column::Path(path, kind, optional)
                    if written.is_empty() && (*optional || !kind.is_textual() || path[0] == "now") => {}
                Column::Path(path, kind, _) => {
                    example.values = with_path(&example.values, path, cell_value(cell, kind)?)
                }
            }
        }
        Ok(example)
    }

    fn judge(&self, gate: &Gate) -> Result<(), Diagnostic> {
        let has_shape = matches!(gate.reply_type(), Type::Shape(_));
        let submission = match self.reply.filter(|reply| !reply.is_empty() || !has_shape) {
            Some(reply) => gate.read(reply),
            None if has_shape => gate.read(&self.values.field("submission").to_json()),
            None => gate.read(""),
        };
        let (now, mut answers) = (Text::from(self.values.field("now").to_string()), Answers::default());
        let (verdict, root_cause, account) = loop {
            let setting = Setting { item: self.values.field("item"), now: &now, answers: &answers };
            match gate.judge(&submission, setting) {
                Judgment::Verdict(verdict) => {
                    break (verdict.outcome.name(), verdict.root_cause.clone(), verdict.feedback());
                }
                Judgment::Trouble(why) => break (TROUBLE, None, format!("There is no verdict: {why}.")),
                Judgment::Ask(question) => {
                    let name = gate.asked_for(&question, &submission, setting).unwrap_or_default();
                    let Some(value) = self.values.as_object().and_then(|values| values.get(&name)) else {
                        let help = format!("Give its value in a column `{name}`. Examples fetch and run nothing.");
                        return Err(BAD_EXAMPLE.at(self.span, format!("this example needs `{name}`"), help));
                    };
                    answers.insert(question, Answer::Value(value.clone()));
                }
            }
        };
        let root_cause = root_cause.unwrap_or_default();
        if verdict == self.verdict && (self.root_cause.is_empty() || text::same(self.root_cause, &root_cause, false)) {
            return Ok(());
        }
        let said = |verdict: &str, cause: &str| {
            if cause.is_empty() { verdict.to_owned() } else { format!("{verdict} by `{cause}`") }
        };
        let name =
            if self.name.is_empty() { "this example".to_owned() } else { format!("the example \"{}\"", self.name) };
        let message = format!(
            "{name} says {}, but the gate says {}",
            said(&self.verdict, self.root_cause),
            said(verdict, &root_cause)
        );
        Err(EXAMPLE_DISAGREES.at(self.span, message, format!("Correct the rule or the row. {account}")))
    }
}

/// Text for a text field and JSON otherwise; either, for a field of no declared type.
fn cell_value(cell: &Block, kind: &Type) -> Result<Value, Diagnostic> {
    match Value::from_json(&cell.text) {
        Ok(value) if !kind.is_textual() => Ok(value),
        Err(error) if !kind.is_textual() && *kind != Type::Anything => {
            let help = format!("Write {kind}, as JSON. Backticks around it keep Markdown from restyling it.");
            Err(BAD_EXAMPLE.at(cell.span, format!("this cell is not JSON: {error}"), help))
        }
        _ => Ok(cell.text.as_str().into()),
    }
}

fn with_path(owner: &Value, path: &[Text], value: Value) -> Value {
    match path.split_first() {
        Some((name, rest)) => owner.with_field(name, with_path(owner.field(name), rest, value)),
        None => value,
    }
}
