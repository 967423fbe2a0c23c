//! What each heading of an examples table stands for.

use super::examples::BAD_EXAMPLE;
use super::supplied;
use crate::diagnostic::Diagnostic;
use crate::gate::Gate;
use crate::program::{ConditionKind, ExprKind, Part, suggest};
use crate::syntax::tree::Block;
use crate::value::{Field, Text, Type, text};

/// What the cells of one column give.
pub(super) enum ExampleColumn {
    Name,
    Verdict {
        /// The submission's field of the same name, which the author may have meant.
        namesake: Option<Text>,
    },
    RootCause,
    /// The raw reply.
    Reply,
    Value(ValueColumn),
}

/// A column that gives the gate something to read.
pub(super) struct ValueColumn {
    /// It starts at `item`, `submission`, `now`, a ground or a host's function.
    pub path: Vec<Text>,
    pub ty: Type,
    optional: bool,
}

impl ValueColumn {
    /// Whether an empty cell is an empty text. In any other column it gives no value at all.
    pub fn takes_empty_text(&self) -> bool {
        !self.optional && self.ty.is_textual() && self.path[0] != "now"
    }
}

/// The columns of a table with this `header`, or all that is wrong with it.
pub(super) fn read_header(
    gate: &Gate,
    header: &[Block],
) -> Result<Vec<ExampleColumn>, Vec<Diagnostic>> {
    let roots = roots(gate);
    let mut columns = Vec::new();
    let mut faults = Vec::new();
    for heading in header {
        match read_heading(gate, &roots, heading) {
            Ok(column) => columns.push(column),
            Err(fault) => faults.push(fault),
        }
    }
    if !faults.is_empty() {
        return Err(faults);
    }
    if !columns
        .iter()
        .any(|it| matches!(it, ExampleColumn::Verdict { .. }))
    {
        let span = header.first().map(|it| it.span).unwrap_or_default();
        let help = "Add one, with PASS, FAIL or REVIEW in each row.";
        return Err(vec![BAD_EXAMPLE.at(
            span,
            "this table has no `verdict` column",
            help,
        )]);
    }
    Ok(columns)
}

/// The names that a column's path may start with, and their types.
fn roots(gate: &Gate) -> Vec<(Text, Type)> {
    let program = &gate.program;
    let mut roots = Vec::new();
    for input in &program.inputs {
        roots.push((input.name.clone(), input.ty.clone()));
    }
    for definition in &program.definitions {
        if matches!(definition.value.kind, ExprKind::Ground(_)) {
            roots.push((definition.name.clone(), definition.value.info.ty.clone()));
        }
    }
    for part in program.reach(gate.case().parts()) {
        let call = match part {
            Part::Value(value) if let ExprKind::ResultOf(call) = &value.kind => call,
            Part::Condition(test) if let ConditionKind::Predicate(call) = &test.kind => call,
            _ => continue,
        };
        roots.push((call.name.clone(), Type::Anything));
    }
    roots
}

fn read_heading(
    gate: &Gate,
    roots: &[(Text, Type)],
    heading: &Block,
) -> Result<ExampleColumn, Diagnostic> {
    let written = text::nfc(heading.text.trim());
    match written.to_lowercase().as_str() {
        "example" | "예시" => return Ok(ExampleColumn::Name),
        "verdict" | "판정" => {
            let mut fields = fields_of(gate.reply_type()).iter();
            let namesake = fields.find(|field| field.name.as_str() == written);
            return Ok(ExampleColumn::Verdict {
                namesake: namesake.map(|field| field.name.clone()),
            });
        }
        "root cause" | "근본 원인" => return Ok(ExampleColumn::RootCause),
        "submission" => return Ok(ExampleColumn::Reply),
        _ => {}
    }
    if gate.tests_across_items()
        && let Some(path) = supplied::already_passed_path(&written)
        && (path[1].is_empty() || gate.program.tested_names.values().any(|it| *it == path[1]))
    {
        return Ok(ExampleColumn::Value(ValueColumn {
            path,
            ty: Type::Anything,
            optional: true,
        }));
    }
    let of_change = supplied::change_heading(&written).filter(|_| gate.program.in_repository);
    read_path(gate, roots, of_change.as_deref().unwrap_or(&written))
        .map(ExampleColumn::Value)
        .map_err(|known| {
            let message = format!("`{written}` is nothing that the gate reads");
            let otherwise =
                "A column is example, verdict, root cause, or a path such as item.source.";
            BAD_EXAMPLE.at(heading.span, message, suggest(&written, known, otherwise))
        })
}

/// The column at the path `written`, or else the names that could stand where it goes wrong.
fn read_path<'g>(
    gate: &'g Gate,
    roots: &'g [(Text, Type)],
    written: &str,
) -> Result<ValueColumn, Vec<&'g str>> {
    let submitted = fields_of(gate.reply_type());
    // A field of the submission needs no `submission.` before it.
    if submitted
        .iter()
        .any(|it| after_name(written, &it.name).is_some())
    {
        return follow("submission", gate.reply_type(), &format!(".{written}"));
    }
    for (root, ty) in roots {
        if let Some(rest) = after_name(written, root) {
            return follow(root, ty, rest);
        }
    }
    let mut known: Vec<_> = submitted.iter().map(|it| it.name.as_str()).collect();
    known.extend(roots.iter().map(|(name, _)| name.as_str()));
    known.extend(["example", "verdict", "root cause"]);
    Err(known)
}

/// Follows `rest`, which is names that each come after a dot, down from a root of type `ty`.
fn follow<'g>(root: &str, mut ty: &'g Type, mut rest: &str) -> Result<ValueColumn, Vec<&'g str>> {
    let mut path = vec![Text::from(root)];
    let mut optional = false;
    while let Some(names) = rest.strip_prefix('.') {
        // A declared name may itself hold a dot, so the longest that fits is taken.
        let declared = fields_of(ty);
        let fitting = declared
            .iter()
            .filter(|field| after_name(names, &field.name).is_some());
        let name = match fitting.max_by_key(|field| field.name.len()) {
            Some(field) => {
                ty = &field.kind;
                optional |= field.optional;
                field.name.as_str()
            }
            // An item may have more fields than its shape declares.
            None if root == "item" || *ty == Type::Anything => {
                ty = &Type::Anything;
                names.split('.').next().unwrap_or_default()
            }
            None => return Err(declared.iter().map(|it| it.name.as_str()).collect()),
        };
        path.push(name.into());
        rest = after_name(names, name).unwrap_or_default();
    }
    Ok(ValueColumn {
        path,
        ty: ty.clone(),
        optional,
    })
}

fn fields_of(ty: &Type) -> &[Field] {
    match ty {
        Type::Shape(shape) => &shape.fields,
        _ => &[],
    }
}

/// What follows `name`, if `path` starts with that whole name.
fn after_name<'p>(path: &'p str, name: &str) -> Option<&'p str> {
    path.strip_prefix(name)
        .filter(|rest| rest.is_empty() || rest.starts_with('.'))
}
