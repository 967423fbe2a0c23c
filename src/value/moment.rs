//! Dates and times, which travel as ISO 8601 text.

use std::cmp::Ordering;

use jiff::civil::{Date, DateTime, Time};
use jiff::fmt::temporal::Pieces;
use jiff::tz::{Offset, TimeZone};

/// The days of the week, as `weekday of` gives them in any locale.
pub const WEEKDAYS: [&str; 7] = [
    "Monday",
    "Tuesday",
    "Wednesday",
    "Thursday",
    "Friday",
    "Saturday",
    "Sunday",
];

/// The whole years from one day to another, as an age is counted. A year from 29 February is over
/// on 1 March. It is negative if `to` is the earlier.
pub fn whole_years(from: Date, to: Date) -> i64 {
    if to < from {
        return -whole_years(to, from);
    }
    let is_before_anniversary = (to.month(), to.day()) < (from.month(), from.day());
    i64::from(to.year()) - i64::from(from.year()) - i64::from(is_before_anniversary)
}

/// What a piece of ISO 8601 text names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Moment {
    Date(Date),
    /// A date and a time, as written, and its offset from UTC (zero if none was written).
    Instant(DateTime, Offset),
    Time(Time),
}

impl Moment {
    /// Reads `2027-01-31`, `2027-01-31T09:30:00Z`, `09:30` or `9:30:15`.
    pub fn parse(text: &str) -> Option<Self> {
        let is_clock_byte = |byte: u8| byte.is_ascii_digit() || matches!(byte, b':' | b'.');
        match text.as_bytes() {
            [_, _, _, _, b'-', _, _, b'-', ..] => Self::parse_dated(text),
            _ if !text.bytes().all(is_clock_byte) => None,
            [_, b':', ..] => format!("0{text}").parse().ok().map(Self::Time),
            [_, _, b':', ..] => text.parse().ok().map(Self::Time),
            _ => None,
        }
    }

    fn parse_dated(text: &str) -> Option<Self> {
        let pieces = Pieces::parse(text).ok()?;
        let Some(time) = pieces.time() else {
            return Some(Self::Date(pieces.date()));
        };
        let offset = pieces.to_numeric_offset().unwrap_or(Offset::UTC);
        Some(Self::Instant(pieces.date().to_datetime(time), offset))
    }

    /// The day as written; none for a time of day.
    pub fn date(self) -> Option<Date> {
        match self {
            Self::Date(date) => Some(date),
            Self::Instant(written, _) => Some(written.date()),
            Self::Time(_) => None,
        }
    }

    /// The time of day as written; none for a date alone.
    pub fn time(self) -> Option<Time> {
        match self {
            Self::Date(_) => None,
            Self::Instant(written, _) => Some(written.time()),
            Self::Time(time) => Some(time),
        }
    }

    /// A date and an instant compare by day. A time of day compares only with another.
    pub fn compare(self, other: Self) -> Option<Ordering> {
        let utc = |written: DateTime, offset| TimeZone::fixed(offset).to_timestamp(written).ok();
        Some(match (self, other) {
            (Self::Time(a), Self::Time(b)) => a.cmp(&b),
            (Self::Instant(a, a_offset), Self::Instant(b, b_offset)) => {
                utc(a, a_offset)?.cmp(&utc(b, b_offset)?)
            }
            _ => self.date()?.cmp(&other.date()?),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn moments_compare_by_what_they_name() {
        let order = |a, b| Moment::parse(a)?.compare(Moment::parse(b)?);
        assert_eq!(order("9:30", "10:00"), Some(Ordering::Less));
        assert_eq!(
            order("2027-01-02", "2027-01-02T23:00:00Z"),
            Some(Ordering::Equal)
        );
        assert_eq!(
            order("2027-01-02T09:00+09:00", "2027-01-02T01:00Z"),
            Some(Ordering::Less)
        );
        assert_eq!(order("2027-01-02", "09:00"), None);
        for bad in ["2027-02-30", "20270102", "2027-1-2", "25:00", "soon"] {
            assert_eq!(Moment::parse(bad), None, "{bad}");
        }
    }
}
