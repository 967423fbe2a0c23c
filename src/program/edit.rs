//! Changing one test of a resolved program in place.

use super::{Check, Condition, ConditionKind, Expr, ExprKind, Ground, Program, Test};

impl Program {
    /// Calls `edit` with the test whose condition has this `id`. The edit must leave what the test
    /// reads as it is.
    pub(crate) fn edit_test(&mut self, id: u32, edit: impl FnOnce(&mut Test)) {
        let rules = self.rules.iter_mut().map(|rule| &mut rule.condition);
        let nodes = self.cases.iter_mut().flat_map(|case| &mut case.nodes);
        let conditions = rules.chain(nodes.map(|node| &mut node.condition));
        let values = self.definitions.iter_mut().map(|it| &mut it.value);

        let mut pending: Vec<_> = conditions.map(PartMut::Condition).collect();
        pending.extend(values.map(PartMut::Value));
        while let Some(part) = pending.pop() {
            match part {
                PartMut::Condition(condition) if condition.id == id => {
                    if let ConditionKind::Test(test) = &mut condition.kind {
                        return edit(test);
                    }
                }
                PartMut::Condition(condition) => pending.extend(in_condition(condition)),
                PartMut::Value(value) => pending.extend(in_value(value)),
            }
        }
    }
}

/// Like [`Part`](super::Part), but it can be changed.
enum PartMut<'p> {
    Value(&'p mut Expr),
    Condition(&'p mut Condition),
}

fn in_condition(condition: &mut Condition) -> Vec<PartMut<'_>> {
    use PartMut::{Condition, Value};
    match &mut condition.kind {
        ConditionKind::List(list) => list.iter_mut().map(|(_, next)| Condition(next)).collect(),
        ConditionKind::Not(inner) => vec![Condition(inner)],
        ConditionKind::Quantified(_, binding, body) => {
            vec![Value(&mut binding.list), Condition(body)]
        }
        ConditionKind::Test(test) => match &mut test.check {
            Check::Against(_, right, _) => vec![Value(&mut test.left), Value(right)],
            _ => vec![Value(&mut test.left)],
        },
        ConditionKind::Predicate(call) => call.with.iter_mut().map(|(it, _)| Value(it)).collect(),
        ConditionKind::Always | ConditionKind::Rule(_) | ConditionKind::Established(_) => {
            Vec::new()
        }
    }
}

fn in_value(value: &mut Expr) -> Vec<PartMut<'_>> {
    use PartMut::{Condition, Value};
    match &mut value.kind {
        ExprKind::Field(a, _)
        | ExprKind::Unary(_, a)
        | ExprKind::PartsAtPattern(a, _)
        | ExprKind::MatchesOf(_, a) => vec![Value(a)],
        ExprKind::Binary(_, a, b) => vec![Value(a), Value(b)],
        ExprKind::List(entries) => entries.iter_mut().map(Value).collect(),
        ExprKind::Where(binding, test) => vec![Value(&mut binding.list), Condition(test)],
        ExprKind::ForEach(binding, each) => vec![Value(&mut binding.list), Value(each)],
        ExprKind::If(test, values) => {
            let values = values.iter_mut().map(Value);
            values.chain([Condition(test)]).collect()
        }
        ExprKind::Ground(Ground::Page(a) | Ground::MailServers(a) | Ground::File(a)) => {
            vec![Value(a)]
        }
        ExprKind::ResultOf(call) => call.with.iter_mut().map(|(it, _)| Value(it)).collect(),
        ExprKind::Constant(..)
        | ExprKind::Ground(_)
        | ExprKind::Input(_)
        | ExprKind::Submitted(_)
        | ExprKind::Definition(_)
        | ExprKind::Binder(_) => Vec::new(),
    }
}
