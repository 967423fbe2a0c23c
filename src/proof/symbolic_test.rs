//! What each test of a turn reads, and how the prover can decide it.
//!
//! The evaluator decides every test of an input with few values, such as the driver. It asks the
//! prover about the rest, which read the item, the log, the reply, the time or a counter.

use std::cell::OnceCell;
use std::cmp::Ordering;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::counter::{Counter, RunReading, UNBOUNDED};
use crate::eval::{Answers, Evaluator};
use crate::gate::Outcome;
use crate::program::{Check, Condition, ConditionKind, Expr, ExprKind, Origins, Part, Program};
use crate::search::{Key, Keys, can_be_left_out, entries_or_self};
use crate::syntax::tree::Binary;
use crate::turn::{Driver, State, TurnState};
use crate::value::Value;

/// The values of a turn's inputs, by slot.
pub(super) type ContextValues = [Value; TurnState::CONTEXT_LEN];

/// The inputs that have no end of values.
pub(super) const ASSUMED: Origins = Origins::ITEM.union(Origins::HISTORY);

fn counter_in(slot: usize) -> Option<Counter> {
    Counter::at(slot, RunReading::default())
}

/// A test or a quantifier that the evaluator leaves to the prover.
pub(super) struct SymbolicTest<'t> {
    pub program: &'t Program,
    pub condition: &'t Condition,
    /// The inputs that it reads, in order.
    pub slots: Vec<usize>,
    /// The same for two tests that say the same thing or its exact opposite.
    pub key: Key,
    /// Whether it says the opposite of its `key`.
    pub is_negated: bool,
    /// If it compares one counter with constants, its truth at every count.
    pub segments: Option<Vec<Segment>>,
    /// Whether any values that were tried leave it undecided.
    pub is_ever_undecided: OnceCell<bool>,
    /// The same test for where this turn's reply is sure to be there, if that gives it an opposite.
    pub with_reply: Option<Rc<Self>>,
}

/// The counts from `start` up to the next segment, at all of which a test has one truth.
pub(super) struct Segment {
    pub start: u64,
    pub holds: bool,
}

impl<'t> SymbolicTest<'t> {
    /// Every such test of `program`, by its id.
    pub fn all(program: &'t Program, keys: &mut Keys) -> FxHashMap<u32, Rc<Self>> {
        let roots = program.cases.iter().flat_map(|case| case.parts());
        let conditions = program.reach(roots).filter_map(as_symbolic);
        conditions
            .map(|condition| (condition.id, Rc::new(Self::new(program, condition, keys))))
            .collect()
    }

    fn new(program: &'t Program, condition: &'t Condition, keys: &mut Keys) -> Self {
        let parts = program.reach([Part::Condition(condition)]);
        let mut slots: Vec<_> = parts.filter_map(input_slot).collect();
        slots.sort_unstable();
        slots.dedup();
        let keyed = |key, is_negated| Self {
            program,
            condition,
            slots: slots.clone(),
            key,
            is_negated,
            segments: None,
            is_ever_undecided: OnceCell::new(),
            with_reply: None,
        };
        let signed = keys.signed(condition);
        let mut test = keyed(signed.key, signed.is_negated);
        test.segments = test.find_segments();
        if !can_be_left_out(condition) {
            return test;
        }
        // Without its field such a test is false in both wordings, so they are not opposites.
        let mut parts = program.reach([Part::Condition(condition)]);
        Self {
            with_reply: (!parts.any(is_optional_field)).then(|| Rc::new(test)),
            ..keyed(keys.condition(condition), false)
        }
    }

    /// The test as it stands in this state of the turn.
    pub fn at<'s>(self: &'s Rc<Self>, now: &TurnState) -> &'s Rc<Self> {
        let fits_shape = matches!(now.verdict, Some(Outcome::Pass | Outcome::Review));
        let is_there = now.has_submission && (fits_shape || !self.reads(TurnState::SUBMISSION));
        self.with_reply
            .as_ref()
            .filter(|_| is_there)
            .unwrap_or(self)
    }

    /// What the real evaluator makes of it, unless it is undecided.
    pub fn truth(&self, context: &[Value]) -> Option<bool> {
        Evaluator::new(self.program, context, &Answers::default())
            .truth(self.condition, &[])
            .ok()
    }

    pub fn reads(&self, slot: usize) -> bool {
        self.slots.contains(&slot)
    }

    pub fn reads_counter(&self) -> bool {
        self.slots.iter().any(|&slot| counter_in(slot).is_some())
    }

    /// Whether it reads the item or the reply, which may be anything at all.
    pub fn reads_outside_text(&self) -> bool {
        let outside = [TurnState::ITEM, TurnState::REPLY, TurnState::SUBMISSION];
        outside.into_iter().any(|slot| self.reads(slot))
    }

    /// A side that moves one way with the counter passes each constant once, so bisection finds
    /// every count at which the test can change, and the evaluator says what it is from there on.
    fn find_segments(&self) -> Option<Vec<Segment>> {
        let [slot] = self.slots[..] else { return None };
        let counter = counter_in(slot)?;
        let (moving, fixed) = self.moving_and_fixed_sides()?;
        let blank = TurnState::new(Driver::Loop, State::Todo, 0).context();
        let context_at = |count: u64| {
            let mut context = blank.clone();
            context[slot] = counter.value_at(count).into();
            context
        };
        let value_at = |expr, count| {
            Evaluator::new(self.program, &context_at(count), &Answers::default())
                .value_or_null(expr, &[])
                .ok()
        };

        let mut starts = vec![0];
        for constant in entries_or_self(&value_at(fixed, 0)?) {
            let constant = constant.as_number()?;
            let order_at = |count| Some(value_at(moving, count)?.as_number()?.cmp(&constant));
            let mut start = 0;
            while order_at(start)? != order_at(UNBOUNDED)? {
                start = next_change(start, order_at)?;
                starts.push(start);
            }
        }
        starts.sort_unstable();

        let mut segments = Vec::new();
        for start in starts {
            let holds = self.truth(&context_at(start))?;
            segments.push(Segment { start, holds });
        }
        segments.dedup_by_key(|segment| segment.holds);
        Some(segments)
    }

    /// The two sides, if one is constant and the other moves one way with its input.
    fn moving_and_fixed_sides(&self) -> Option<(&'t Expr, &'t Expr)> {
        let ConditionKind::Test(test) = &self.condition.kind else {
            return None;
        };
        let Check::Against(_, right, _) = &test.check else {
            return None;
        };
        let (moving, fixed) = if is_constant(right) {
            (&test.left, right)
        } else {
            (right, &test.left)
        };
        (is_constant(fixed) && is_monotone(self.program, moving)).then_some((moving, fixed))
    }
}

/// The first count after `start` at which `order_at` gives another answer. There must be one.
fn next_change(start: u64, order_at: impl Fn(u64) -> Option<Ordering>) -> Option<u64> {
    let before = order_at(start)?;
    let mut same = start;
    let mut changed = UNBOUNDED;
    while changed - same > 1 {
        // Limits are usually small, so the search doubles before it halves.
        let middle = same.midpoint(changed).min(2 * same + 1);
        if order_at(middle)? == before {
            same = middle;
        } else {
            changed = middle;
        }
    }
    Some(changed)
}

/// The condition, if the evaluator would ask about it.
pub(super) fn as_symbolic(part: Part<'_>) -> Option<&Condition> {
    let Part::Condition(condition) = part else {
        return None;
    };
    let is_test = matches!(
        condition.kind,
        ConditionKind::Test(_) | ConditionKind::Quantified(..)
    );
    (is_test && condition.binders == 0 && condition.origins.intersects(ASSUMED))
        .then_some(condition)
}

/// The slot of the input that `part` is, if it is one.
pub(super) fn input_slot(part: Part) -> Option<usize> {
    match part {
        Part::Value(Expr {
            kind: ExprKind::Input(slot),
            ..
        }) => Some(*slot),
        _ => None,
    }
}

fn is_optional_field(part: Part) -> bool {
    matches!(part, Part::Value(Expr { kind: ExprKind::Field(_, field), .. }) if field.optional)
}

fn is_constant(expr: &Expr) -> bool {
    Origins::FILE.contains(expr.info.origins)
}

/// Whether `expr` only ever rises, or only ever falls, with the one input in it.
fn is_monotone<'t>(program: &'t Program, mut expr: &'t Expr) -> bool {
    use Binary::{DividedBy, Minus, Plus, RoundedTo, Times};
    loop {
        expr = match &expr.kind {
            ExprKind::Input(_) => return true,
            ExprKind::Definition(index) => &program.definitions[*index].value,
            ExprKind::Binary(Plus | Minus | Times | DividedBy | RoundedTo, a, b)
                if is_constant(b) =>
            {
                a
            }
            ExprKind::Binary(Plus | Minus | Times, a, b) if is_constant(a) => b,
            _ => return false,
        }
    }
}
