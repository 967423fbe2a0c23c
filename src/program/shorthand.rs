//! The tests that are short for others, and become those.
//!
//! | Written | Becomes |
//! |---|---|
//! | `x is between a and b` | `x is at least a`, and `x is at most b` |
//! | `x is before a` | `x is less than a` |
//! | `x contains any of list` | `any of list as entry satisfies x contains entry` |
//!
//! The evaluator, the search and the proofs therefore need know nothing of them. Only what puts a
//! condition into words looks for them again.

use super::conditions::TestWording;
use super::ir::{Condition, ConditionKind, Expr, ExprKind, Test};
use super::resolver::Resolver;
use super::types::OperandKind;
use crate::syntax::tree::{self, Connective, Name, Quantifier, Relation, TimeOrder};

/// The binder of a `contains any of`. No document can write a name that is blank.
const UNWRITTEN_BINDER: &str = "";

impl Resolver<'_> {
    /// `first_left` is `written`, resolved.
    pub(super) fn resolve_between(
        &mut self,
        written: &tree::Value,
        first_left: Expr,
        [low, high]: &[tree::Value; 2],
        wording: TestWording,
    ) -> Condition {
        let reported_before = self.diagnostics.len();
        let second_left = self.resolve_value(written);
        self.diagnostics.truncate(reported_before);

        let low = self.resolve_value(low);
        let high = self.resolve_value(high);
        self.refuse_reversed_range(&low, &high);
        let (to_low, connective, to_high) = if wording.negative {
            (Relation::LessThan, Connective::Or, Relation::GreaterThan)
        } else {
            (Relation::AtLeast, Connective::And, Relation::AtMost)
        };
        let first = self.compare_sizes(first_left, to_low, low, wording);
        let first = self.finish_test(first, wording.span);

        // What is wrong with the left side is wrong at both ends, and is said once.
        let reported_before = self.diagnostics.len();
        let second = self.compare_sizes(second_left, to_high, high, wording);
        let second = self.finish_test(second, wording.span);
        let mut further = self.diagnostics.split_off(reported_before);
        further.retain(|finding| !self.diagnostics.contains(finding));
        self.diagnostics.extend(further);

        self.joined(
            vec![(Connective::And, first), (connective, second)],
            wording.span,
        )
    }

    pub(super) fn resolve_time_order(
        &mut self,
        left: Expr,
        order: TimeOrder,
        right: &tree::Value,
        wording: TestWording,
    ) -> Condition {
        let right = self.resolve_value(right);
        let reported_before = self.diagnostics.len();
        self.expect(&left, OperandKind::Moment);
        self.expect(&right, OperandKind::Moment);
        let reported_of_sides = self.diagnostics.len();
        let relation = match (order, wording.negative) {
            (TimeOrder::Before, false) => Relation::LessThan,
            (TimeOrder::Before, true) => Relation::AtLeast,
            (TimeOrder::After, false) => Relation::GreaterThan,
            (TimeOrder::After, true) => Relation::AtMost,
        };
        let mut test = self.compare_sizes(left, relation, right, wording);
        test.is_in_time = true;
        if reported_of_sides > reported_before {
            self.diagnostics.truncate(reported_of_sides);
        }
        self.finish_test(test, wording.span)
    }

    /// `relation` already allows for a negative wording.
    fn compare_sizes(
        &mut self,
        left: Expr,
        relation: Relation,
        right: Expr,
        wording: TestWording,
    ) -> Test {
        self.refuse_time_against_date(&left, &right);
        let check = self.comparison(&left, relation, right, wording);
        Test {
            negative: false,
            ..wording.test(left, check)
        }
    }

    pub(super) fn resolve_entry_search(
        &mut self,
        mut left: Expr,
        quantifier: Quantifier,
        list: &tree::Value,
        mut wording: TestWording,
    ) -> Condition {
        let mut list = self.resolve_operand(list, OperandKind::List);
        self.check_choices(&left, &list, wording.ignoring_case);
        wording.ignoring_case |= self.settle_entry_search(&mut left, &mut list, wording);

        // To lack any of them is not to contain all, and to lack all is not to contain any.
        let quantifier = match (quantifier, wording.negative) {
            (Quantifier::Any, true) => Quantifier::All,
            (_, true) => Quantifier::Any,
            (quantifier, false) => quantifier,
        };
        let binder = Name {
            text: UNWRITTEN_BINDER.into(),
            span: list.span,
        };
        let (binding, body) = self.bind_resolved(list, binder.text.clone(), |this| {
            let is_path = matches!(left.kind, ExprKind::Submitted(_) | ExprKind::Field(..));
            let left = if is_path { left } else { this.hoist(left) };
            let entry = this.resolve_name(&binder);
            let check = this.comparison(&left, Relation::Contains, entry, wording);
            this.finish_test(wording.test(left, check), wording.span)
        });
        self.quantified(quantifier, binding, body, wording.span)
    }
}

/// An `is between`.
pub struct RangeTest<'p> {
    pub value: &'p Expr,
    pub low: &'p Expr,
    pub high: &'p Expr,
    /// It is `is not between`.
    pub negative: bool,
}

/// A `contains any of` or a `contains all of`.
pub struct EntrySearch<'p> {
    /// The test of one entry. Its left side is what is searched.
    pub test: &'p Test,
    pub list: &'p Expr,
    /// Whether `test` must hold of every entry, and not only of one.
    pub is_of_all: bool,
}

impl Condition {
    /// Its test, if it is one.
    pub fn as_test(&self) -> Option<&Test> {
        match &self.kind {
            ConditionKind::Test(test) => Some(test),
            _ => None,
        }
    }

    /// The `is between` that it was written as, if any.
    pub fn as_range(&self) -> Option<RangeTest<'_>> {
        let ConditionKind::List(list) = &self.kind else {
            return None;
        };
        let [(_, first), (connective, second)] = &list[..] else {
            return None;
        };
        // No two tests that are written apart have one place.
        let to_low = first.as_test().filter(|_| first.span == second.span)?;
        Some(RangeTest {
            value: &to_low.left,
            low: to_low.right()?,
            high: second.as_test()?.right()?,
            negative: *connective == Connective::Or,
        })
    }

    /// The `contains any of` or `contains all of` that it was written as, if any.
    pub fn as_entry_search(&self) -> Option<EntrySearch<'_>> {
        match &self.kind {
            ConditionKind::Quantified(quantifier, binding, body)
                if binding.name == UNWRITTEN_BINDER =>
            {
                Some(EntrySearch {
                    test: body.as_test()?,
                    list: &binding.list,
                    is_of_all: *quantifier == Quantifier::All,
                })
            }
            _ => None,
        }
    }
}
