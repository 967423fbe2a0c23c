//! The tests that a condition can make of values.

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

use regex::Regex;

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
    #[inline(always)]
    pub(super) fn test(&self, test: &'a Test, id: u32, bound: &[BoundEntry<'a>]) -> Truth<'a> {
        // The usual test is of fields and constants, which need no computing, and is decided.
        if let Some(left) = self.stored_value(&test.left, bound)
            && let Some(right) = match test.right() {
                Some(right) => self.stored_value(right, bound),
                None => Some(left),
            }
            && let Some(holds) = self.decide(test, id, left, right, bound)
        {
            return Ok(holds);
        }
        self.test_in_general(test, id, bound)
    }

    #[inline(never)]
    pub(super) fn test_in_general(
        &self,
        test: &'a Test,
        id: u32,
        bound: &[BoundEntry<'a>],
    ) -> Truth<'a> {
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
            Ok((left, right)) => match self.decide(test, id, &left, &right, bound) {
                Some(holds) => Ok(holds),
                None => self.ask_or_doubt(test, id, &left, &right, bound),
            },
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

    /// Whether the test holds, if its two values alone can tell. `right` is read only by a test
    /// that has a right side.
    #[inline(always)]
    fn decide(
        &self,
        test: &'a Test,
        id: u32,
        left: &Value,
        right: &Value,
        bound: &[BoundEntry<'a>],
    ) -> Option<bool> {
        let holds = match &test.check {
            Check::Against(relation, right_expr, lasting_index) => match relation {
                Relation::Equals => left.same_as(right, test.ignoring_case)?,
                Relation::GreaterThan => order(left, right)?.is_gt(),
                Relation::LessThan => order(left, right)?.is_lt(),
                Relation::AtLeast => order(left, right)?.is_ge(),
                Relation::AtMost => order(left, right)?.is_le(),
                _ => {
                    let search = SearchTest {
                        evaluator: self,
                        id,
                        in_quantifier: !bound.is_empty(),
                        ignore_case: test.ignoring_case,
                        lasting_index,
                    };
                    let left = Operand {
                        expr: &test.left,
                        value: left,
                    };
                    let right = Operand {
                        expr: right_expr,
                        value: right,
                    };
                    search.finds(*relation, left, right)?
                }
            },
            Check::Empty => left.is_empty(),
            Check::Valid(kind) => is_valid(&test.left, left, kind),
            Check::Matches(pattern) => is_match(pattern, left.as_text()?),
            Check::AlreadyPassed => return None,
        };
        Some(holds != test.negative)
    }

    /// What becomes of a test that its values do not [decide](Self::decide).
    #[cold]
    fn ask_or_doubt(
        &self,
        test: &'a Test,
        id: u32,
        left: &Value,
        right: &Value,
        bound: &[BoundEntry<'a>],
    ) -> Truth<'a> {
        match &test.check {
            Check::AlreadyPassed => {
                Ok(self.was_already_passed(test, id, left, bound)? != test.negative)
            }
            Check::Against(relation, right_expr, _) => {
                let left = Operand {
                    expr: &test.left,
                    value: left,
                };
                let right = Operand {
                    expr: right_expr,
                    value: right,
                };
                let error = Incomparable { left, right }.error(*relation);
                Err(error.into_doubt(&test.left, left, right, bound))
            }
            // What is left is a pattern.
            _ => Err(unusable(&test.left, left, WantedKind::TEXT, bound)),
        }
    }
}

#[inline(never)]
fn is_valid(expr: &Expr, value: &Value, kind: &Type) -> bool {
    // Of what is declared as text, the question can only be whether it spells a number.
    if matches!(kind, Type::Integer | Type::Number) && expr.info.ty.is_textual() {
        return kind.accepts(&value.as_number().into());
    }
    kind.accepts(value)
}

#[inline(never)]
fn is_match(pattern: &Regex, found: &str) -> bool {
    pattern.is_match(&text::nfc(found))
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
    #[inline(always)]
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

    #[inline(never)]
    fn in_text(&self, whole: &Value, sought: &Value, placement: Placement) -> Option<bool> {
        let Value::Text(whole) = whole else {
            return None;
        };
        let matcher = &self.evaluator.matcher;
        Some(matcher.finds(whole, sought.as_text()?, placement, self.ignore_case))
    }

    #[inline(never)]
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
                recurs: self.in_quantifier && self.evaluator.has_searched_often(self.id),
            };
            let build = || Members::new(list, self.ignore_case);
            if let Some(index) = self.evaluator.index(lookup, build) {
                return index.contains(sought);
            }
        }
        Members::search(list, sought, self.ignore_case)
    }
}
