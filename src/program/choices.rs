//! The choices of a `one of` type, which are written out or taken from a Definition.

use rustc_hash::FxHashSet;

use super::codes::WRONG_TYPE;
use super::ir::{ConditionKind, Expr, ExprKind, Origins};
use super::resolver::Resolver;
use super::walk::Part;
use crate::syntax::tree::{self, Name, ValueKind};
use crate::value::{Type, Value};

/// The help when choices would depend on an input.
pub(super) const FIXED_AT_LOAD: &str = "Choices are fixed when the document loads. Take them from \
    a Definition that is a list or `reads` a file, or test the field with `is in` in a rule.";

impl Resolver<'_> {
    pub(super) fn resolve_choices(&mut self, written: &[tree::Value]) -> Type {
        if let [only] = written
            && let ValueKind::Path(names) = &only.kind
        {
            return self.choices_at(only, names).unwrap_or_default();
        }
        let choices = written.iter().map(|choice| self.resolve_value(choice).kind);
        let constants = choices.filter_map(|choice| match choice {
            ExprKind::Constant(value, _) => Some(value),
            _ => None,
        });
        Type::OneOf(constants.collect())
    }

    /// The type whose choices are the entries of the list at `path`. `None` after an error.
    fn choices_at(&mut self, path: &tree::Value, names: &[Name]) -> Option<Type> {
        let reported_before = self.diagnostics.len();
        let list = self.resolve_value(path);
        let is_broken = matches!(self.root_of(&list).kind, ExprKind::Constant(Value::Null, _));
        if is_broken
            || self.diagnostics[reported_before..]
                .iter()
                .any(|it| it.is_error())
        {
            return None;
        }
        let choices = if self.is_fixed(&list) {
            let folded = (self.fold)(&self.program, &list);
            folded
                .map_err(|why| {
                    (
                        format!("cannot be worked out: {why}"),
                        "Correct the Definition.",
                    )
                })
                .and_then(|value| distinct_choices(&value))
        } else {
            Err((
                "depends on an input, a ground or a rule".to_owned(),
                FIXED_AT_LOAD,
            ))
        };
        match choices {
            Ok(choices) => Some(Type::OneOf(choices.into())),
            Err((fault, help)) => {
                let message = format!(
                    "this list of choices from `{}` {fault}",
                    names.first()?.text
                );
                self.report(WRONG_TYPE.at(path.span, message, help));
                None
            }
        }
    }

    /// The value whose field, at any depth, `value` is.
    fn root_of<'v>(&self, mut value: &'v Expr) -> &'v Expr {
        while let ExprKind::Field(owner, _) = &value.kind {
            value = owner;
        }
        value
    }

    /// Whether `value` can be worked out now. Rules join the program only once all are resolved.
    fn is_fixed(&self, value: &Expr) -> bool {
        let is_rule =
            |part| matches!(part, Part::Condition(it) if matches!(it.kind, ConditionKind::Rule(_)));
        let mut pending = vec![Part::Value(value)];
        let mut entered = FxHashSet::default();
        while let Some(part) = pending.pop() {
            match part {
                _ if is_rule(part) => return false,
                Part::Value(value) if let ExprKind::Definition(index) = value.kind => {
                    let meaning = &self.program.definitions[index].value;
                    pending.extend(entered.insert(index).then_some(Part::Value(meaning)));
                }
                _ => pending.extend(part.children()),
            }
        }
        Origins::FILE.contains(value.info.origins) && value.info.binders == 0
    }
}

/// The entries of `list` in order, once each and without the blank ones. An error says what is
/// wrong with the list, and what to do.
fn distinct_choices(list: &Value) -> Result<Vec<Value>, (String, &'static str)> {
    let Some(entries) = list.as_list() else {
        let help = "Name a list, or a column of a table, as in: one of `intents`.`name`.";
        return Err((format!("is {}, and not a list", list.kind()), help));
    };
    let is_single = |entry: &&Value| !matches!(entry, Value::List(_) | Value::Object(_));
    if let Some(entry) = entries.iter().find(|entry| !is_single(entry)) {
        let help = "Name one column, as in: one of `intents`.`name`.";
        return Err((format!("has {} as an entry", entry.kind()), help));
    }
    let mut seen = FxHashSet::default();
    let is_new = |entry: &&Value| !entry.is_empty() && seen.insert(entry.canonical(false));
    let choices: Vec<_> = entries.iter().filter(is_new).cloned().collect();
    if choices.is_empty() {
        let help = "Give it at least one entry that is not blank.";
        return Err(("is empty, so nothing could fit".to_owned(), help));
    }
    Ok(choices)
}
