//! What each computed form makes of its operands.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::collections::HashSet;

use rust_decimal::RoundingStrategy;
use rust_decimal::prelude::ToPrimitive;

use super::operand::{
    OperandError, as_date, as_list, as_moment, as_number, as_text, both_operands, order,
};
use super::readings::date_value;
use super::sort::sorted;
use super::{extract, segment};
use crate::syntax::facts::WantedKind;
use crate::syntax::tree::{Binary, Unary};
use crate::value::moment::{Moment, WEEKDAYS, whole_years};
use crate::value::{Decimal, Matcher, Type, Value, printed, text};

/// A result past 28 digits is rounded, as must happen after a third is taken. That is overflow
/// unless at least this many decimal places are left.
const MIN_ROUNDED_PLACES: u32 = 12;

/// What `form` makes of one operand. Any form of an absent value is absent. `skips_nulls` is for a
/// list of optional fields.
pub(super) fn unary(form: Unary, value: &Value, skips_nulls: bool) -> Result<Value, WantedKind> {
    if value.is_null() {
        return Ok(Value::Null);
    }
    let result = match form {
        Unary::AbsoluteValue => as_number(value)?.abs().into(),
        Unary::Count => as_list(value)?.len().into(),
        Unary::Sum => sum(as_list(value)?, skips_nulls)?.into(),
        Unary::Average => average(as_list(value)?, skips_nulls)?.into(),
        Unary::Sorted => sorted(as_list(value)?, skips_nulls)?
            .into_iter()
            .cloned()
            .collect(),
        Unary::First | Unary::Last | Unary::Least | Unary::Greatest => {
            let list = as_list(value)?;
            let position = picked_position(form, list, skips_nulls)?;
            position.and_then(|index| list.get(index)).cloned().into()
        }
        Unary::Distinct => {
            let distinct = distinct_entries(as_list(value)?);
            distinct.map(|(_, entry)| entry.clone()).collect()
        }
        Unary::Length => text::nfc(as_text(value)?).chars().count().into(),
        Unary::Trimmed => as_text(value)?.trim().into(),
        Unary::LowerCase => as_text(value)?.to_lowercase().into(),
        Unary::UpperCase => as_text(value)?.to_uppercase().into(),
        Unary::Words => Value::from_iter(segment::words(as_text(value)?)),
        Unary::Lines => as_text(value)?.lines().collect(),
        Unary::Sentences => Value::from_iter(segment::sentences(as_text(value)?)),
        Unary::Paragraphs => Value::from_iter(segment::paragraphs(as_text(value)?)),
        Unary::NumbersIn => Value::from_iter(printed::numbers_in(as_text(value)?).entries),
        Unary::DatesIn => {
            let dates = printed::dates_in(as_text(value)?).entries;
            dates.into_iter().map(date_value).collect()
        }
        Unary::EmailAddressesIn => extract::email_addresses(&text::nfc(as_text(value)?)).collect(),
        Unary::Day => as_date(value)?.to_string().into(),
        Unary::Weekday => {
            let days_since_monday = as_date(value)?.weekday().to_monday_zero_offset();
            WEEKDAYS[usize::from(days_since_monday.unsigned_abs())].into()
        }
        Unary::Hour => {
            let time = as_moment(value).and_then(Moment::time);
            i64::from(time.ok_or(WantedKind::TimeOfDay)?.hour()).into()
        }
        Unary::Domain => {
            let domain = value.as_text().and_then(extract::domain);
            domain.ok_or(WantedKind::EmailOrUrl)?.into()
        }
    };
    Ok(result)
}

fn sum(list: &[Value], skips_nulls: bool) -> Result<Decimal, WantedKind> {
    let mut sum = Decimal::ZERO;
    for entry in list {
        if skips_nulls && entry.is_null() {
            continue;
        }
        let number = entry.as_number().ok_or(WantedKind::ListOfNumbers)?;
        sum = add(sum, number).ok_or(WantedKind::SmallerNumbers)?;
    }
    Ok(sum)
}

/// There is none of an empty list.
fn average(list: &[Value], skips_nulls: bool) -> Result<Option<Decimal>, WantedKind> {
    let count = list.iter().filter(|entry| !entry.is_null()).count();
    let average = sum(list, skips_nulls)?.checked_div(count.into());
    Ok(average.map(|average| average.normalize()))
}

/// The position of the entry that `first`, `last`, `least` or `greatest` picks.
pub(super) fn picked_position(
    form: Unary,
    list: &[Value],
    skips_nulls: bool,
) -> Result<Option<usize>, WantedKind> {
    let better = match form {
        Unary::Least => Ordering::Less,
        Unary::Greatest => Ordering::Greater,
        Unary::Last => return Ok(list.len().checked_sub(1)),
        _ => return Ok((!list.is_empty()).then_some(0)),
    };
    let mut best: Option<usize> = None;
    for (index, entry) in list.iter().enumerate() {
        if skips_nulls && entry.is_null() {
            continue;
        }
        // The first entry is compared with itself, to see that it has an order at all.
        let rival = best.map_or(entry, |best| &list[best]);
        let ordering = order(entry, rival).ok_or(WantedKind::ListOfOrdered)?;
        if best.is_none() || ordering == better {
            best = Some(index);
        }
    }
    Ok(best)
}

/// The first of each set of equal entries, with its position.
pub(super) fn distinct_entries(list: &[Value]) -> impl Iterator<Item = (usize, &Value)> {
    let mut seen = HashSet::new();
    let entries = list.iter().enumerate();
    entries.filter(move |(_, entry)| seen.insert(entry.canonical(false)))
}

/// The position that `entry n` names, if it is one that a list can have. `n` counts from 1.
pub(super) fn entry_position(n: &Value) -> Result<Option<usize>, WantedKind> {
    match n.as_number() {
        Some(n) if n.is_integer() => Ok(n.to_usize().and_then(|n| n.checked_sub(1))),
        _ => Err(WantedKind::OfType(Type::Integer)),
    }
}

/// What `form` makes of two operands.
pub(super) fn binary(
    form: Binary,
    first: &Value,
    second: &Value,
    matcher: &Matcher,
) -> Result<Value, OperandError> {
    let arithmetic = |operation: fn(Decimal, Decimal) -> Option<Decimal>| {
        let (a, b) = both_operands(as_number(first), as_number(second))?;
        in_range(operation(a, b))
    };
    match form {
        Binary::Plus => arithmetic(add),
        Binary::Minus => arithmetic(|a, b| add(a, -b)),
        Binary::Times => arithmetic(multiply),
        Binary::DividedBy => divide(first, second),
        Binary::RoundedTo => round(first, second),
        Binary::Otherwise if first.is_null() => Ok(second.clone()),
        Binary::Otherwise => Ok(first.clone()),
        Binary::Entry if second.is_null() => Ok(Value::Null),
        Binary::Entry => {
            let (position, list) = both_operands(entry_position(first), as_list(second))?;
            Ok(position.and_then(|index| list.get(index)).cloned().into())
        }
        Binary::Parts if first.is_null() => Ok(Value::Null),
        Binary::Parts => {
            let (whole, separator) = both_operands(as_text(first), as_non_empty_text(second))?;
            Ok(text::nfc(whole).split(&*separator).collect())
        }
        Binary::Occurrences => occurrences(first, second, matcher).map(Value::from),
        Binary::Days => {
            let (from, to) = both_operands(as_date(first), as_date(second))?;
            Ok((to.duration_since(from).as_hours() / 24).into())
        }
        Binary::Years => {
            let (from, to) = both_operands(as_date(first), as_date(second))?;
            Ok(whole_years(from, to).into())
        }
    }
}

fn in_range(result: Option<Decimal>) -> Result<Value, OperandError> {
    match result {
        Some(number) => Ok(number.into()),
        None => Err(OperandError::Result(WantedKind::ShortNumber)),
    }
}

/// The decimal places of a number, without its trailing zeros.
fn places(number: Decimal) -> u32 {
    number.normalize().scale()
}

/// `None` on overflow, or if too many places were [rounded away](MIN_ROUNDED_PLACES).
fn add(a: Decimal, b: Decimal) -> Option<Decimal> {
    let sum = a.checked_add(b)?;
    let is_exact = sum.scale() >= a.scale().max(b.scale()) || sum.is_zero();
    let places_needed = || places(a).max(places(b)).min(MIN_ROUNDED_PLACES);
    (is_exact || sum.scale() >= places_needed()).then_some(sum)
}

/// `None` on overflow, or if too many places were [rounded away](MIN_ROUNDED_PLACES).
fn multiply(a: Decimal, b: Decimal) -> Option<Decimal> {
    let product = a.checked_mul(b)?;
    let is_precise = if product.is_zero() {
        a.is_zero() || b.is_zero()
    } else {
        let is_exact = product.scale() >= a.scale() + b.scale();
        is_exact || product.scale() >= (places(a) + places(b)).min(MIN_ROUNDED_PLACES)
    };
    is_precise.then_some(product)
}

fn divide(dividend: &Value, divisor: &Value) -> Result<Value, OperandError> {
    let divisor = divisor.as_number().filter(|divisor| !divisor.is_zero());
    let divisor = divisor.ok_or(WantedKind::NonZeroNumber);
    let (dividend, divisor) = both_operands(as_number(dividend), divisor)?;
    let quotient = dividend.checked_div(divisor);
    in_range(quotient.map(|quotient| quotient.normalize()))
}

fn round(number: &Value, places: &Value) -> Result<Value, OperandError> {
    let places = match places.as_number() {
        // The usual count is written with no point, and is then its own digits.
        Some(places) if places.scale() == 0 => u32::try_from(places.mantissa()).ok(),
        Some(places) if places.is_integer() => places.to_u32(),
        _ => None,
    };
    let (number, places) =
        both_operands(as_number(number), places.ok_or(WantedKind::DecimalPlaces))?;
    let rounded = number.round_dp_with_strategy(places, RoundingStrategy::MidpointAwayFromZero);
    Ok(rounded.into())
}

/// How often `sought` is in a list or a text.
fn occurrences(sought: &Value, whole: &Value, matcher: &Matcher) -> Result<usize, OperandError> {
    let whole = match whole {
        Value::List(_) if sought.is_null() => {
            return Err(OperandError::First(WantedKind::AnyValue));
        }
        Value::List(list) => {
            let is_sought = |entry: &&Value| entry.same_as(sought, false) == Some(true);
            return Ok(list.iter().filter(is_sought).count());
        }
        Value::Text(whole) => Ok(whole),
        _ => Err(WantedKind::TEXT),
    };
    let (sought, whole) = both_operands(as_non_empty_text(sought), whole)?;
    Ok(matcher.count(whole, &sought))
}

fn as_non_empty_text(value: &Value) -> Result<Cow<'_, str>, WantedKind> {
    match value.as_text() {
        Some(piece) if !piece.is_empty() => Ok(text::nfc(piece)),
        _ => Err(WantedKind::NonEmptyText),
    }
}
