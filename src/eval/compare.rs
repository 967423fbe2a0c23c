//! The tests that a condition can make of values.

use std::borrow::Cow;
use std::rc::Rc;
use std::sync::{Arc, OnceLock};

use super::compute::{Misfit, as_list, as_moment, as_text, order, pair};
use super::doubt::{Gap, Truth, unusable};
use super::extract::contains_word;
use super::judge::{Bound, Judge};
use super::values::both;
use crate::program::{Check, Expr, ExprKind, Origins, Test};
use crate::syntax::tree::Relation;
use crate::value::moment::Moment;
use crate::value::{Members, Type, Value, text};

/// Lists up to this long are searched from the start.
const SHORT_LIST: usize = 16;

/// A list or a text made ready once, to be searched for every entry of a quantifier.
#[derive(Clone)]
pub(super) enum Prepared {
    Members(Arc<Members>),
    Text(Rc<str>),
}

/// One side of a comparison.
#[derive(Clone, Copy)]
struct Side<'a, 'v> {
    expr: &'a Expr,
    value: &'v Value,
}

/// One comparison, with what it needs to search without repeating work.
struct Comparison<'j, 'a, 'v> {
    judge: &'j Judge<'a>,
    id: u32,
    in_quantifier: bool,
    ignore_case: bool,
    constant_index: &'a OnceLock<Arc<Members>>,
    left: Side<'a, 'v>,
    right: Side<'a, 'v>,
}

impl<'a> Judge<'a> {
    #[inline]
    pub(super) fn test(&self, test: &'a Test, id: u32, bound: &[Bound<'a>]) -> Truth<'a> {
        match self.positive_test(test, id, bound) {
            Ok(holds) => Ok(holds != test.negative),
            Err(Gap::Omitted) => Ok(matches!(test.check, Check::Empty) && !test.negative),
            Err(Gap::Doubt(doubt)) => Err(doubt),
        }
    }

    /// Whether the test is settled by an optional field that was left out.
    pub(super) fn is_omitted(&self, test: &'a Test, bound: &[Bound<'a>]) -> bool {
        let right = if let Check::Against(_, right, _) = &test.check { Some(right) } else { None };
        right.into_iter().chain([&test.left]).any(|side| matches!(self.value(side, bound), Err(Gap::Omitted)))
    }

    #[inline]
    fn positive_test(&self, test: &'a Test, id: u32, bound: &[Bound<'a>]) -> Result<bool, Gap<'a>> {
        let left = self.value(&test.left, bound);
        match &test.check {
            Check::Empty => Ok(left?.is_empty()),
            Check::Valid(kind) => Ok(kind.accepts(&*left?)),
            Check::Matches(pattern) => match &*left? {
                Value::Text(found) => Ok(pattern.is_match(&text::nfc(found))),
                other => Err(unusable(&test.left, other, "text", bound).into()),
            },
            Check::Against(relation, right, constant_index) => {
                let (a, b) = both(left, self.value(right, bound))?;
                let comparison = Comparison {
                    judge: self,
                    id,
                    in_quantifier: !bound.is_empty(),
                    ignore_case: test.ignoring_case,
                    constant_index,
                    left: Side { expr: &test.left, value: &a },
                    right: Side { expr: right, value: &b },
                };
                let doubt = |misfit: Misfit| misfit.doubt(&test.left, (&test.left, &a), (right, &b), bound).into();
                comparison.holds(*relation).map_err(doubt)
            }
        }
    }
}

impl<'a> Comparison<'_, 'a, '_> {
    #[inline]
    fn holds(&self, relation: Relation) -> Result<bool, Misfit> {
        let (a, b) = (self.left.value, self.right.value);
        let ordering = || order(a, b).ok_or_else(|| self.unordered());
        match relation {
            Relation::Equals => a.same_as(b, self.ignore_case).ok_or_else(|| self.unlike(a, b)),
            Relation::GreaterThan => Ok(ordering()?.is_gt()),
            Relation::LessThan => Ok(ordering()?.is_lt()),
            Relation::AtLeast => Ok(ordering()?.is_ge()),
            Relation::AtMost => Ok(ordering()?.is_le()),
            Relation::In => {
                let (_, list) = pair(usable(a), as_list(b))?;
                self.member(self.right.expr, list, a).ok_or_else(|| self.unlike(a, sample(list)))
            }
            Relation::Contains if let Value::List(list) = a => {
                usable(b).map_err(Misfit::Second)?;
                self.member(self.left.expr, list, b).ok_or_else(|| self.unlike(sample(list), b))
            }
            Relation::Contains => self.in_text(|whole, part| whole.contains(part)),
            Relation::ContainsWord => self.in_text(contains_word),
            Relation::StartsWith => self.in_text(|whole, part| whole.starts_with(part)),
            Relation::EndsWith => self.in_text(|whole, part| whole.ends_with(part)),
            Relation::AppearsIn => {
                let (quotation, whole) = pair(as_text(a), as_text(b))?;
                let quotation = text::quotable(quotation, self.ignore_case);
                let prepare = || text::quotable(whole, self.ignore_case).into();
                Ok(!text::is_blank(&quotation)
                    && self.search(self.right.expr, prepare, |whole| whole.contains(&quotation)))
            }
        }
    }

    fn in_text(&self, found: fn(&str, &str) -> bool) -> Result<bool, Misfit> {
        let (whole, part) = pair(as_text(self.left.value), as_text(self.right.value))?;
        let part = text::comparable(part, self.ignore_case);
        Ok(self.search(self.left.expr, || text::comparable(whole, self.ignore_case), |whole| found(whole, &part)))
    }

    fn search<'t>(
        &self,
        haystack: &Expr,
        prepare: impl Fn() -> Cow<'t, str>,
        found: impl FnOnce(&str) -> bool,
    ) -> bool {
        match self.reused(haystack, || Prepared::Text(prepare().into())) {
            Some(Prepared::Text(whole)) => found(&whole),
            _ => found(&prepare()),
        }
    }

    #[inline]
    fn member(&self, haystack: &Expr, list: &[Value], value: &Value) -> Option<bool> {
        if list.len() > SHORT_LIST {
            let index = || Arc::new(Members::new(list, self.ignore_case));
            if matches!(haystack.kind, ExprKind::Constant(..)) {
                return self.constant_index.get_or_init(index).contains(value);
            }
            if let Some(Prepared::Members(members)) = self.reused(haystack, || Prepared::Members(index())) {
                return members.contains(value);
            }
        }
        Members::search(list, value, self.ignore_case)
    }

    /// The prepared `haystack`, if this test will meet the same one again.
    fn reused(&self, haystack: &Expr, prepare: impl FnOnce() -> Prepared) -> Option<Prepared> {
        let recurs = self.in_quantifier && haystack.about.binders == 0;
        recurs.then(|| self.judge.memo.borrow_mut().haystacks.entry(self.id).or_insert_with(prepare).clone())
    }

    #[cold]
    fn unordered(&self) -> Misfit {
        let kind = |value: &Value| match (value.as_number(), as_moment(value)) {
            (Some(_), _) => Ok("a number"),
            (_, Some(Moment::Time(_))) => Ok("a time as HH:MM"),
            (_, Some(_)) => Ok("a date as YYYY-MM-DD"),
            _ => Err("a number, a date or a time"),
        };
        self.at_fault(kind(self.left.value), kind(self.right.value))
    }

    #[cold]
    fn unlike(&self, a: &Value, b: &Value) -> Misfit {
        self.at_fault(usable(a), usable(b))
    }

    /// Of two values that cannot be compared, the one to blame. Each comes as its kind, or as
    /// what it should have been. The side of less authority should have been like the other.
    fn at_fault(&self, left: Result<&'static str, &'static str>, right: Result<&'static str, &'static str>) -> Misfit {
        let like = |kind, value: &Value| {
            if matches!(value, Value::LongNumber(_)) { "a number of at most 28 digits" } else { kind }
        };
        match (left, right) {
            (Err(a), Err(b)) => Misfit::Both(a, b),
            (Ok(a), Ok(_)) if self.right.authority() < self.left.authority() => Misfit::Second(a),
            (_, Ok(b)) => Misfit::First(like(b, self.left.value)),
            (Ok(a), _) => Misfit::Second(like(a, self.right.value)),
        }
    }
}

impl Side<'_, '_> {
    /// A constant is surest to be of the right kind, then a value of its declared type, then the item's.
    fn authority(self) -> u8 {
        let about = &self.expr.about;
        let declared = match &about.kind {
            Type::List(entry) => **entry != Type::Anything,
            kind => *kind != Type::Anything,
        };
        match () {
            () if about.from.is_empty() => 3,
            () if declared && about.kind.accepts(self.value) => 2,
            () if about.from.contains(Origins::SUBMISSION) => 0,
            () => 1,
        }
    }
}

fn usable(value: &Value) -> Result<&'static str, &'static str> {
    match value {
        Value::Null => Err("a value"),
        Value::LongNumber(_) => Err("a number of at most 28 digits"),
        _ => Ok(value.kind()),
    }
}

fn sample(list: &[Value]) -> &Value {
    list.iter().find(|entry| !entry.is_null()).unwrap_or(&Value::Null)
}
