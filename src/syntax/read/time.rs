//! Lengths of time, and times of day.

use std::time::Duration;

use super::atom::{BareWords, words_until};
use super::explain::Expected;
use super::input::{ParseResult, TokenStream};
use crate::syntax::tree::Schedule;
use crate::syntax::{Locale, codes, wording};

const MAX_DURATION: Duration = Duration::from_hours(366 * 24);

/// What follows `every`.
pub fn schedule(input: TokenStream<'_>) -> ParseResult<'_, Schedule> {
    let (rest, BareWords { text, span }) = time_words(input)?;
    let time = text.strip_suffix("마다").unwrap_or(&text).trim_end();
    if let Some(schedule) = duration(time)
        .map(Schedule::Interval)
        .or_else(|| time_of_day(time))
    {
        return Ok((rest, schedule));
    }
    let examples = match input.locale() {
        Locale::English => "30s, 15m or 2 hours",
        Locale::Korean => "30초마다 or 2시간마다",
    };
    let message = "this is neither an interval of up to 366 days nor a time of day";
    let help = format!(
        "Write a whole number and a unit, such as {examples}, or a time of day, such as 7:00."
    );
    Err(input.refuse(codes::INTERVAL.at(span, message, help)))
}

/// What follows `within`.
pub fn seconds(input: TokenStream<'_>) -> ParseResult<'_, u64> {
    let (rest, BareWords { text, span }) = time_words(input)?;
    match duration(&text) {
        Some(limit) if limit.subsec_nanos() == 0 => Ok((rest, limit.as_secs())),
        _ => Err(input.refuse(codes::INTERVAL.at(
            span,
            "this is not a time limit in whole seconds",
            "Write a whole number and a unit, such as 60s or 5m.",
        ))),
    }
}

fn time_words(input: TokenStream<'_>) -> ParseResult<'_, BareWords> {
    let expected = Expected::Other("a length of time such as 30s");
    words_until(input, expected, |rest| {
        rest.is_at_end()
            || [",", "until", "before", "에"]
                .iter()
                .any(|word| rest.after(word).is_some())
    })
}

/// `30s` or `2 hours`, if it is not zero and not too long.
fn duration(words: &str) -> Option<Duration> {
    let (digits, unit) = words.split_at(words.find(|c: char| !c.is_ascii_digit())?);
    let spelling = unit.trim().to_ascii_lowercase();
    let unit = wording::TIME_UNITS
        .iter()
        .find(|unit| unit.is_spelt(&spelling))?;
    let count: u64 = digits.parse().ok()?;
    let duration = Duration::from_millis(count.checked_mul(unit.millis)?);
    (!duration.is_zero() && duration <= MAX_DURATION).then_some(duration)
}

/// `7:00` or `19:30`.
fn time_of_day(words: &str) -> Option<Schedule> {
    let (hour, minute) = words.split_once(':')?;
    if hour.len() > 2 || minute.len() != 2 || hour.starts_with('+') || minute.starts_with('+') {
        return None;
    }
    let hour = hour.parse().ok()?;
    let minute = minute.parse().ok()?;
    (hour < 24 && minute < 60).then_some(Schedule::Daily { hour, minute })
}
