//! A subscription's allowance that is used up for some hours or days, and when to try again.

use std::sync::LazyLock;
use std::time::Duration;

use jiff::civil::Time;
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp, ZonedDateTime};
use regex::Regex;

use super::provider_error::ProviderError;

/// A refused call costs nothing, so a reset that is unknown, misread or lifted early is found by
/// trying again this often.
const MAX_SLEEP: Duration = Duration::from_secs(20 * 60);
const FIRST_SLEEP: Duration = Duration::from_secs(5);
/// For clocks that differ a little.
const MARGIN: Duration = Duration::from_secs(1);

/// How the agents' programs say it. They use `rate limit` for what passes in seconds, and `spend`
/// for what waiting does not mend.
static LIMIT: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let phrases = [
        r"usage limit\b",
        r"hit your (\S+-hour |session |weekly |opus |sonnet )?limit",
        r"(hour|session|weekly) limit reached",
        r"quota will reset",
        r"exhausted your (daily quota|capacity)",
    ];
    Regex::new(&phrases.join("|")).ok()
});
/// `resets 4:47pm (Asia/Seoul)`, or `try again at 4:47 PM`.
static CLOCK_TIME: LazyLock<Option<Regex>> = LazyLock::new(|| {
    Regex::new(r"(?:resets?|again)(?: at)? (\d\d?)(?::(\d\d))? ?([ap])m(?: \(([^)]+)\))?").ok()
});
/// `reset after 1h2m3s`, or `try again in 2 hours 5 minutes`.
static DELAY: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r"(?:after|in) ((?:\d+ ?[hms][a-z]*,? ?)+)").ok());

/// A usage limit that a call has met.
pub struct UsageLimit {
    /// The program's own words.
    pub detail: String,
    /// How long it is until the reset, if that is known.
    reset: Option<Duration>,
}

impl UsageLimit {
    /// The limit that `error` tells of, if it is one.
    pub fn in_error(error: &ProviderError) -> Option<Self> {
        let words = error.message.to_lowercase();
        LIMIT.as_ref()?.is_match(&words).then(|| Self {
            detail: error.message.clone(),
            reset: error
                .wait
                .or_else(|| reset_in(&words, &ZonedDateTime::now())),
        })
    }

    /// How long to sleep, after sleeping `earlier` times for the same limit.
    pub fn sleep(&self, earlier: u32) -> Duration {
        let sleep = match self.reset {
            Some(reset) => reset.saturating_add(MARGIN),
            None => FIRST_SLEEP.saturating_mul(2u32.saturating_pow(earlier)),
        };
        sleep.min(MAX_SLEEP)
    }
}

/// How long it is until this second since 1970, unless that has passed.
pub fn time_until(second: i64) -> Option<Duration> {
    let then = Timestamp::from_second(second).ok()?;
    then.duration_since(Timestamp::now()).try_into().ok()
}

/// The time to the reset that a message in lower case gives. One that is days away is not read.
fn reset_in(words: &str, now: &ZonedDateTime) -> Option<Duration> {
    if let Some((_, second)) = words.split_once("limit reached|") {
        return time_until(second.split_whitespace().next()?.parse().ok()?);
    }
    if let Some(found) = DELAY.as_ref()?.captures(words) {
        let delay: SignedDuration = found[1].trim_end_matches([',', ' ']).parse().ok()?;
        return delay.try_into().ok();
    }
    let found = CLOCK_TIME.as_ref()?.captures(words)?;
    let hour = found[1].parse::<i8>().ok()? % 12 + if &found[3] == "p" { 12 } else { 0 };
    let minute = found.get(2).map_or(Ok(0), |it| it.as_str().parse()).ok()?;
    let zone = found.get(4).and_then(|it| TimeZone::get(it.as_str()).ok());
    let now = zone.map_or_else(|| now.clone(), |zone| now.with_time_zone(zone));

    let until = now
        .time()
        .duration_until(Time::new(hour, minute, 0, 0).ok()?);
    // The seconds are cut off, so a time that has just gone by is not tomorrow's.
    if until > -SignedDuration::from_hours(1) {
        return until.try_into().ok();
    }
    (until + SignedDuration::from_hours(24)).try_into().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_reset_is_read_in_each_programs_words() {
        let now = "2027-01-02T14:00:30+00:00[UTC]".parse().unwrap();
        for (words, seconds) in [
            ("hit your 5-hour limit · resets 4:47pm (utc)", Some(9990)),
            ("resets 12am (asia/seoul)", Some(3570)),
            ("or try again at 1:00 am.", Some(39570)),
            ("or try again at 2:00 pm.", None),
            ("or try again at jan 5th, 2027 4:47 pm.", None),
            ("try again in 2 hours 5 minutes.", Some(7500)),
            ("your quota will reset after 1h2m3s.", Some(3723)),
        ] {
            let reset = reset_in(words, &now).map(|reset| reset.as_secs());
            assert_eq!(reset, seconds, "{words}");
        }
    }

    #[test]
    fn only_a_limit_that_resets_is_slept_through() {
        for (message, is_limit) in [
            ("You’ve hit your usage limit.", true),
            ("You've hit your weekly limit", true),
            ("You've hit your monthly spend limit.", false),
            ("You have reached your specified API usage limits.", false),
            ("Rate limit reached for requests", false),
        ] {
            let limit = UsageLimit::in_error(&ProviderError::from_message(message));
            assert_eq!(limit.is_some(), is_limit, "{message}");
        }
    }
}
