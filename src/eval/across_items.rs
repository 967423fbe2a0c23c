//! `was already passed`: the question that it asks, and every value that it could ask about.

use rustc_hash::FxHashSet;

use super::doubt::{Truth, unusable};
use super::operand::comparable_kind;
use super::{BoundEntry, Evaluator, Question, TestedValue, find_binder};
use crate::program::{Binding, Check, ConditionKind, ExprKind, Part, Test};
use crate::value::{Text, Value};

impl<'a> Evaluator<'a> {
    /// Whether another item's answer has `value`, which the test of this `id` found on its left.
    #[inline(never)]
    pub(super) fn was_already_passed(
        &self,
        test: &'a Test,
        id: u32,
        value: &Value,
        bound: &[BoundEntry<'a>],
    ) -> Truth<'a> {
        comparable_kind(value).map_err(|wanted| unusable(&test.left, value, wanted, bound))?;
        let question = Question::AlreadyPassed(self.tested_value(test, id, value));
        Ok(*self.answer(question)? == Value::Bool(true))
    }

    fn tested_value(&self, test: &Test, id: u32, value: &Value) -> TestedValue {
        let name = self.program.tested_names.get(&id);
        TestedValue::new(name.cloned().unwrap_or_default(), value, test.ignoring_case)
    }

    /// Every value that a `was already passed` could be asked about, once each, whether or not a
    /// judgment would come to it.
    pub fn tested_values(&self) -> Vec<TestedValue> {
        let mut values = Vec::new();
        if !self.program.tested_names.is_empty() {
            for statement in self.program.statements() {
                self.collect_tested(statement, &[], &mut values);
            }
        }
        let mut seen = FxHashSet::default();
        values.retain(|value| seen.insert(value.clone()));
        values
    }

    fn collect_tested(&self, part: Part<'a>, bound: &[BoundEntry<'a>], all: &mut Vec<TestedValue>) {
        if let Some((test, id)) = as_already_passed(part)
            && is_in_scope(Part::Value(&test.left), bound)
            && let Ok(value) = self.value_or_null(&test.left, bound)
            && comparable_kind(&value).is_ok()
        {
            all.push(self.tested_value(test, id, &value));
        }
        // This reaches the tests that read no entry, which have a value even if a list has none.
        for child in part.children() {
            self.collect_tested(child, bound, all);
        }
        if let Some((binding, body)) = part.binding()
            && tests_entries(body)
        {
            self.collect_for_entries(binding, body, bound, all);
        }
    }

    /// An answer has all the entries of its list, whichever of them a filter would choose.
    fn collect_for_entries(
        &self,
        binding: &'a Binding,
        body: Part<'a>,
        outer: &[BoundEntry<'a>],
        all: &mut Vec<TestedValue>,
    ) {
        let list = self.value_or_null(self.program.unfiltered(&binding.list), outer);
        let Ok(Value::List(entries)) = list else {
            return;
        };
        let mut bound = outer.to_vec();
        for (index, value) in entries.into_iter().enumerate() {
            bound.push(BoundEntry {
                binding,
                index,
                value,
            });
            self.collect_tested(body, &bound, all);
            bound.pop();
        }
    }
}

fn as_already_passed(part: Part<'_>) -> Option<(&Test, u32)> {
    let Part::Condition(condition) = part else {
        return None;
    };
    match &condition.kind {
        ConditionKind::Test(test) if matches!(test.check, Check::AlreadyPassed) => {
            Some((test, condition.id))
        }
        _ => None,
    }
}

/// Whether `part` has a `was already passed` of a value that reads a binder.
fn tests_entries(part: Part<'_>) -> bool {
    as_already_passed(part).is_some_and(|(test, _)| test.left.info.binders != 0)
        || part.children().into_iter().any(tests_entries)
}

/// Whether every binder that `part` reads from around it is among `bound`.
fn is_in_scope(part: Part<'_>, bound: &[BoundEntry<'_>]) -> bool {
    free_binders(part)
        .iter()
        .all(|name| find_binder(bound, name).is_some())
}

fn free_binders(part: Part<'_>) -> Vec<&Text> {
    if let Part::Value(value) = part
        && let ExprKind::Binder(name) = &value.kind
    {
        return vec![name];
    }
    let mut names: Vec<_> = part.children().into_iter().flat_map(free_binders).collect();
    if let Some((binding, _)) = part.binding() {
        names.retain(|name| **name != binding.name);
    }
    names
}
