//! Dates and times as people write them.

use jiff::civil::{Date, Time};

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];
const WEEKDAYS: [&str; 7] = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];
/// Words that say nothing once the numbers are known.
const FILLERS: [&str; 11] = ["st", "nd", "rd", "th", "of", "년", "월", "일", "年", "月", "日"];
/// What a program adds to a date to make it a timestamp.
const MIDNIGHTS: [&str; 9] = [
    "t00:00:00.000z",
    "t00:00:00z",
    "t00:00:00",
    "t00:00",
    " 00:00:00",
    " 00:00",
    " 0:00",
    " 12:00:00 am",
    " 12:00 am",
];

/// What `written` is if the day comes before the month, and if the month comes first.
/// A year of two digits is never read: its century would be a guess.
pub fn readings(written: &str) -> [Option<Date>; 2] {
    let written = written.to_lowercase();
    let written = MIDNIGHTS.iter().find_map(|midnight| written.strip_suffix(midnight)).unwrap_or(&written);
    let numbers: Vec<_> = written.split(|c: char| !c.is_ascii_digit()).filter(|part| !part.is_empty()).collect();
    let abbreviates = |word: &str, name: &str| word.len() >= 3 && name.starts_with(word);
    let words = written.split(|c: char| c.is_ascii_digit() || " ,./-".contains(c)).filter(|word| {
        !word.is_empty() && !FILLERS.contains(word) && !WEEKDAYS.iter().any(|name| abbreviates(word, name))
    });
    let month = |word| Some((MONTHS.iter().position(|name| abbreviates(word, name))? + 1).to_string());
    let only = |date| [date; 2];
    match (numbers.as_slice(), words.map(month).collect::<Vec<_>>().as_slice()) {
        ([year, day] | [day, year], [Some(month)]) if year.len() == 4 => only(date(year, month, day)),
        ([year, month, day], []) if year.len() == 4 => only(date(year, month, day)),
        // Nobody who writes the month first writes it with points.
        ([day, month, year], []) if written.contains('.') => only(date(year, month, day)),
        ([first, second, year], []) => [date(year, second, first), date(year, first, second)],
        ([digits], []) if digits.len() == 8 && digits.starts_with(['1', '2']) => only(digits.parse().ok()),
        _ => [None; 2],
    }
}

fn date(year: &str, month: &str, day: &str) -> Option<Date> {
    Date::new(year.parse().ok().filter(|_| year.len() == 4)?, month.parse().ok()?, day.parse().ok()?).ok()
}

/// A time on the twelve-hour clock, as `HH:MM` or `HH:MM:SS`.
pub fn time(written: &str) -> Option<String> {
    let written = written.replace([' ', '.'], "");
    let time = ["%I:%M:%S%p", "%I:%M%p", "%I%p"].iter().find_map(|format| Time::strptime(format, &written).ok())?;
    Some(time.strftime(if time.second() == 0 { "%H:%M" } else { "%H:%M:%S" }).to_string())
}
