//! The tests that a condition can make of values.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::sync::{Arc, OnceLock};

use super::doubt::{NoValue, Truth, unusable};
use super::lookup::{Lookup, SHORT_LIST};
use super::mismatch::Incomparable;
use super::operand::{Operand, is_comparable, order};
use super::values::both_values;
use super::{BoundEntry, Evaluator};
use crate::program::{Check, Expr, Test};
use crate::syntax::facts::WantedKind;
use crate::syntax::tree::Relation;
use crate::value::{Members, Placement, Type, Value, text};

impl<'a> Evaluator<'a> {
    /// Whether `test` holds. `id` is that of its condition.
    #[inline]
    pub(super) fn test(&self, test: &'a Test, id: u32, bound: &[BoundEntry<'a>]) -> Truth<'a> {
        // The usual test is of fields and constants, which need no computing and cannot fail.
        let left = self.stored_value(&test.left, bound);
        let right = self.stored_value(test.right().unwrap_or(&test.left), bound);
        match (left, right) {
            (Some(left), Some(right)) => self.test_values(test, id, left, right, bound),
            _ => self.test_computed(test, id, bound),
        }
    }

    #[inline(never)]
    fn test_computed(&self, test: &'a Test, id: u32, bound: &[BoundEntry<'a>]) -> Truth<'a> {
        if let Some(holds) = self.indexed_membership(test, bound) {
            return Ok(holds != test.negative);
        }
        let left = self.value(&test.left, bound);
        let right = match &test.check {
            Check::Against(Relation::In, list, _) => self.with_every_reading(list, id, bound),
            Check::Against(_, right, _) => self.value(right, bound),
            _ => Ok(Cow::Borrowed(&Value::Null)),
        };
        match both_values(left, right) {
            Ok((left, right)) => self.test_values(test, id, &left, &right, bound),
            // Of an optional field that was left out, only `is empty` holds.
            Err(NoValue::Omitted) => Ok(matches!(test.check, Check::Empty) && !test.negative),
            Err(NoValue::Doubt(doubt)) => Err(doubt),
        }
    }

    /// Whether the test is settled by an optional field that was left out.
    pub(super) fn is_omitted(&self, test: &'a Test, bound: &[BoundEntry<'a>]) -> bool {
        let mut sides = test.right().into_iter().chain([&test.left]);
        sides.any(|side| matches!(self.value(side, bound), Err(NoValue::Omitted)))
    }

    /// `right` is read only by a test that has a right side.
    #[inline]
    fn test_values(
        &self,
        test: &'a Test,
        id: u32,
        left: &Value,
        right: &Value,
        bound: &[BoundEntry<'a>],
    ) -> Truth<'a> {
        let holds = match &test.check {
            Check::Empty => left.is_empty(),
            // Of what is declared as text, the question can only be whether it spells a number.
            Check::Valid(kind @ (Type::Integer | Type::Number))
                if test.left.info.ty.is_textual() =>
            {
                kind.accepts(&left.as_number().into())
            }
            Check::Valid(kind) => kind.accepts(left),
            Check::AlreadyPassed => self.was_already_passed(test, id, left, bound)?,
            Check::Matches(pattern) => match left.as_text() {
                Some(found) => pattern.is_match(&text::nfc(found)),
                None => return Err(unusable(&test.left, left, WantedKind::TEXT, bound)),
            },
            Check::Against(relation, right_expr, lasting_index) => {
                let left_operand = Operand {
                    expr: &test.left,
                    value: left,
                };
                let right_operand = Operand {
                    expr: right_expr,
                    value: right,
                };
                let holds = match relation {
                    Relation::Equals => left.same_as(right, test.ignoring_case),
                    Relation::GreaterThan => order(left, right).map(Ordering::is_gt),
                    Relation::LessThan => order(left, right).map(Ordering::is_lt),
                    Relation::AtLeast => order(left, right).map(Ordering::is_ge),
                    Relation::AtMost => order(left, right).map(Ordering::is_le),
                    _ => {
                        let search = SearchTest {
                            evaluator: self,
                            id,
                            in_quantifier: !bound.is_empty(),
                            ignore_case: test.ignoring_case,
                            lasting_index,
                        };
                        search.finds(*relation, left_operand, right_operand)
                    }
                };
                holds.ok_or_else(|| {
                    let mismatch = Incomparable {
                        left: left_operand,
                        right: right_operand,
                    };
                    let error = mismatch.error(*relation);
                    error.into_doubt(&test.left, left_operand, right_operand, bound)
                })?
            }
        };
        Ok(holds != test.negative)
    }
}

/// A test that looks for one side in the other. Its methods give `None` if the sides are not of
/// kinds that allow it.
struct SearchTest<'e, 'a> {
    evaluator: &'e Evaluator<'a>,
    id: u32,
    in_quantifier: bool,
    ignore_case: bool,
    lasting_index: &'a OnceLock<Arc<Members>>,
}

impl<'a> SearchTest<'_, 'a> {
    fn finds(
        &self,
        relation: Relation,
        left: Operand<'a, '_>,
        right: Operand<'a, '_>,
    ) -> Option<bool> {
        match (relation, left.value) {
            (Relation::In, _) => self.in_list(right.expr, right.value.as_list()?, left.value),
            (Relation::Contains, Value::List(list)) => self.in_list(left.expr, list, right.value),
            (Relation::Contains, whole) => self.in_text(whole, right.value, Placement::Anywhere),
            (Relation::ContainsWord, whole) => self.in_text(whole, right.value, Placement::Word),
            (Relation::StartsWith, whole) => self.in_text(whole, right.value, Placement::Start),
            (Relation::EndsWith, whole) => self.in_text(whole, right.value, Placement::End),
            // What is left is `appears in`.
            (_, quotation) => self.in_text(right.value, quotation, Placement::Quotation),
        }
    }

    #[inline]
    fn in_text(&self, whole: &Value, sought: &Value, placement: Placement) -> Option<bool> {
        let Value::Text(whole) = whole else {
            return None;
        };
        let matcher = &self.evaluator.matcher;
        Some(matcher.finds(whole, sought.as_text()?, placement, self.ignore_case))
    }

    #[inline]
    fn in_list(&self, list_expr: &'a Expr, list: &[Value], sought: &Value) -> Option<bool> {
        if !is_comparable(sought) {
            return None;
        }
        self.look_up(list_expr, list, sought).or_else(|| {
            // A list of optional fields that were all left out is as good as empty.
            let all_omitted = list_expr.info.optional_entries && list.iter().all(Value::is_null);
            all_omitted.then_some(false)
        })
    }

    #[inline]
    fn look_up(&self, list_expr: &'a Expr, list: &[Value], sought: &Value) -> Option<bool> {
        if list.len() > SHORT_LIST {
            let lookup = Lookup {
                test_id: self.id,
                list: list_expr,
                lasting_index: self.lasting_index,
                recurs: self.in_quantifier,
            };
            let build = || Members::new(list, self.ignore_case);
            if let Some(index) = self.evaluator.index(lookup, build) {
                return index.contains(sought);
            }
        }
        Members::search(list, sought, self.ignore_case)
    }
}
