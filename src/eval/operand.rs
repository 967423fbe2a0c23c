//! Takes a value as the kind that an operation needs, or says what it should have been.

use std::cmp::Ordering;
use std::rc::Rc;

use jiff::civil::Date;

use super::BoundEntry;
use super::doubt::{Doubt, unusable};
use crate::program::Expr;
use crate::syntax::facts::WantedKind;
use crate::value::moment::Moment;
use crate::value::{Decimal, Type, Value, compare_numbers};

/// An expression, and the value that it came to.
#[derive(Clone, Copy)]
pub(super) struct Operand<'a, 'v> {
    pub expr: &'a Expr,
    pub value: &'v Value,
}

/// Which of two operands could not be used, and what it should have been.
pub(super) enum OperandError {
    First(WantedKind),
    Second(WantedKind),
    Both(WantedKind, WantedKind),
    /// Both could be used, but their result cannot be held.
    Result(WantedKind),
}

impl OperandError {
    /// The doubt over the operand at fault, or over the `whole` if neither is.
    pub fn into_doubt<'a>(
        self,
        whole: &'a Expr,
        first: Operand<'a, '_>,
        second: Operand<'a, '_>,
        bound: &[BoundEntry<'a>],
    ) -> Rc<Doubt<'a>> {
        let over =
            |operand: Operand<'a, '_>, wanted| unusable(operand.expr, operand.value, wanted, bound);
        match self {
            Self::First(wanted) => over(first, wanted),
            Self::Second(wanted) => over(second, wanted),
            Self::Both(a, b) => Doubt::most_severe(over(first, a), over(second, b)),
            Self::Result(wanted) => unusable(whole, &Value::Null, wanted, bound),
        }
    }
}

/// Both operands, or which of them could not be used.
pub(super) fn both_operands<A, B>(
    first: Result<A, WantedKind>,
    second: Result<B, WantedKind>,
) -> Result<(A, B), OperandError> {
    match (first, second) {
        (Ok(a), Ok(b)) => Ok((a, b)),
        (Err(a), Err(b)) => Err(OperandError::Both(a, b)),
        (Err(a), _) => Err(OperandError::First(a)),
        (_, Err(b)) => Err(OperandError::Second(b)),
    }
}

pub(super) fn as_text(value: &Value) -> Result<&str, WantedKind> {
    value.as_text().ok_or(WantedKind::TEXT)
}

pub(super) fn as_list(value: &Value) -> Result<&[Value], WantedKind> {
    value.as_list().ok_or(WantedKind::List)
}

pub(super) fn as_number(value: &Value) -> Result<Decimal, WantedKind> {
    match value {
        Value::LongNumber(_) => Err(WantedKind::ShortNumber),
        _ => value.as_number().ok_or(WantedKind::NUMBER),
    }
}

pub(super) fn as_moment(value: &Value) -> Option<Moment> {
    Moment::parse(value.as_text()?)
}

/// The day of a date, or of a date with a time.
pub(super) fn as_date(value: &Value) -> Result<Date, WantedKind> {
    as_moment(value)
        .and_then(Moment::date)
        .ok_or(WantedKind::DATE)
}

/// Whether a value can be compared with others of its kind.
#[inline]
pub(super) fn is_comparable(value: &Value) -> bool {
    !matches!(value, Value::Null | Value::LongNumber(_))
}

/// The kind of a value that [can be compared](is_comparable), or else what it should have been.
pub(super) fn comparable_kind(value: &Value) -> Result<WantedKind, WantedKind> {
    match value {
        Value::Null => Err(WantedKind::AnyValue),
        Value::LongNumber(_) => Err(WantedKind::ShortNumber),
        Value::Bool(_) => Ok(WantedKind::OfType(Type::Boolean)),
        Value::Number(_) => Ok(WantedKind::NUMBER),
        Value::Text(_) => Ok(WantedKind::TEXT),
        Value::List(_) => Ok(WantedKind::List),
        Value::Object(_) => Ok(WantedKind::Object),
    }
}

/// How two numbers, two dates or two times are ordered.
#[inline(always)]
pub(super) fn order(a: &Value, b: &Value) -> Option<Ordering> {
    match (a, b) {
        (Value::Number(a), Value::Number(b)) => Some(compare_numbers(*a, *b)),
        _ => order_after_parsing(a, b),
    }
}

fn order_after_parsing(a: &Value, b: &Value) -> Option<Ordering> {
    match (a.as_number(), b.as_number()) {
        (Some(a), Some(b)) => Some(a.cmp(&b)),
        _ => as_moment(a)?.compare(as_moment(b)?),
    }
}
