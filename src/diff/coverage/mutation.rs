//! The small changes that a gate's examples are tried against.

use std::mem::swap;

use rustc_hash::FxHashSet;

use crate::diagnostic::Span;
use crate::gate::Gate;
use crate::program::{Check, Condition, ConditionKind, ExprKind, Origins, Part, Program, Test};
use crate::syntax::tree::Relation;
use crate::value::{Decimal, Text, Value};

/// One change to a gate.
pub(super) struct Mutation {
    /// The first rule that it bears on.
    pub rule: Text,
    /// Such as "the rule is removed".
    pub description: String,
    pub span: Span,
    edit: Edit,
}

/// Each is undone by being made again. A test is known by the id of its condition.
enum Edit {
    /// Swaps the condition of the node at this index.
    Remove(usize, Condition),
    TurnRound(u32),
    /// Moves the limit itself to the other side, as from `greater than` to `at least`.
    MoveBoundary(u32),
    /// Swaps the number that the test compares with.
    MoveLimit(u32, Value),
}

impl Mutation {
    /// For each rule in turn: its removal, and then the changes to its tests.
    pub fn all_of(gate: &Gate) -> Vec<Self> {
        let program = &gate.program;
        let mut mutations = Vec::new();
        let mut seen = FxHashSet::default();
        for (index, node) in gate.case().nodes.iter().enumerate() {
            let mut add = |span, (description, edit)| {
                mutations.push(Self {
                    rule: node.name.clone(),
                    description,
                    span,
                    edit,
                });
            };
            let is_sole_claim = gate.case().claims == [index];
            let removal = Edit::Remove(index, constant(&node.condition, is_sole_claim));
            add(node.span, ("the rule is removed".to_owned(), removal));

            for part in program.reach([Part::Condition(&node.condition)]) {
                if let Part::Condition(condition) = part
                    && let ConditionKind::Test(test) = &condition.kind
                    && seen.insert(condition.id)
                {
                    for edit in edits_of(program, condition, test) {
                        add(condition.span, edit);
                    }
                }
            }
        }
        mutations
    }

    /// The index of the node that this removes, if it removes one.
    pub fn removed_node(&self) -> Option<usize> {
        match self.edit {
            Edit::Remove(index, _) => Some(index),
            _ => None,
        }
    }

    /// Makes the change to `gate`, or undoes it if it has been made.
    pub fn toggle(&mut self, gate: &mut Gate) {
        match &mut self.edit {
            Edit::Remove(index, condition) => {
                swap(&mut gate.case_mut().nodes[*index].condition, condition);
            }
            Edit::TurnRound(id) => gate.program.edit_test(*id, |test| test.negative ^= true),
            Edit::MoveBoundary(id) => gate.program.edit_test(*id, |test| {
                if let Check::Against(relation, ..) = &mut test.check {
                    *relation = across_boundary(*relation).unwrap_or(*relation);
                }
            }),
            Edit::MoveLimit(id, limit) => gate.program.edit_test(*id, |test| {
                if let Check::Against(_, right, _) = &mut test.check
                    && let ExprKind::Constant(written, _) = &mut right.kind
                {
                    swap(written, limit);
                }
            }),
        }
    }
}

/// A condition that always `holds`, or never, to stand in the place of `replaced`.
fn constant(replaced: &Condition, holds: bool) -> Condition {
    let of_kind = |kind| Condition {
        kind,
        origins: Origins::empty(),
        binders: 0,
        id: replaced.id,
        span: replaced.span,
    };
    let always = of_kind(ConditionKind::Always);
    if holds {
        return always;
    }
    of_kind(ConditionKind::Not(Box::new(always)))
}

/// The edits of one test, each with its description. A limit is moved a little either way.
fn edits_of(program: &Program, condition: &Condition, test: &Test) -> Vec<(String, Edit)> {
    let id = condition.id;
    let written = program.written(condition.span);
    let mut edits = vec![(
        format!("this test is turned round: {written}"),
        Edit::TurnRound(id),
    )];

    let Check::Against(relation, right, _) = &test.check else {
        return edits;
    };
    if across_boundary(*relation).is_none() {
        return edits;
    }
    let limit = program.written(right.span);
    let boundary = format!("exactly {limit} falls on the other side in: {written}");
    edits.push((boundary, Edit::MoveBoundary(id)));

    if let ExprKind::Constant(Value::Number(number), _) = &right.kind {
        let mut step = Decimal::new(1, number.scale());
        // The boundary has moved the other way.
        step.set_sign_negative(matches!(relation, Relation::LessThan | Relation::AtLeast));
        edits.extend(number.checked_add(step).map(|moved| {
            let description = format!("{limit} becomes {moved} in: {written}");
            (description, Edit::MoveLimit(id, moved.into()))
        }));
    }
    edits
}

/// The comparison of size that differs from `relation` only where the two sides are equal.
fn across_boundary(relation: Relation) -> Option<Relation> {
    match relation {
        Relation::GreaterThan => Some(Relation::AtLeast),
        Relation::AtLeast => Some(Relation::GreaterThan),
        Relation::LessThan => Some(Relation::AtMost),
        Relation::AtMost => Some(Relation::LessThan),
        _ => None,
    }
}
