//! Dates and times as numbers, so that a few of them can be chosen as a few numbers are.

use jiff::civil::{Date, Time};
use jiff::{SignedDuration, Span};
use rust_decimal::prelude::ToPrimitive;

use crate::value::moment::Moment;
use crate::value::{Decimal, Type, Value};

const EPOCH: Date = Date::constant(2027, 1, 1);
/// A time has this many decimals of a second at most.
const SECOND_PLACES: u32 = 9;

/// The [seconds](second_number) at which a day begins, and at which the next does.
pub const DAY_ENDS: [u32; 2] = [0, 86_400];

/// The days from [`EPOCH`] to a date.
pub fn day_number(date: &Value) -> Option<Decimal> {
    let date = Moment::parse(date.as_text()?)?.date()?;
    Some((date.duration_since(EPOCH).as_hours() / 24).into())
}

/// The date of this [number](day_number), if there is one.
pub fn date_of(day: Decimal) -> Option<Value> {
    let days = Span::new().try_days(day.to_i64()?).ok()?;
    let date = Value::from(EPOCH.checked_add(days).ok()?.to_string());
    Type::Date.accepts(&date).then_some(date)
}

/// The seconds from midnight to a time.
pub fn second_number(time: &Value) -> Option<Decimal> {
    let time = Moment::parse(time.as_text()?)?.time()?;
    let nanoseconds = time.duration_since(Time::midnight()).as_nanos();
    Some(Decimal::from_i128_with_scale(nanoseconds, SECOND_PLACES).normalize())
}

/// The time of this [number](second_number), if there is one.
pub fn time_of(second: Decimal) -> Option<Value> {
    let nanoseconds = second
        .checked_div(Decimal::new(1, SECOND_PLACES))?
        .to_i64()?;
    let time = Time::midnight().checked_add(SignedDuration::from_nanos(nanoseconds));
    Some(time.ok()?.to_string().into())
}
