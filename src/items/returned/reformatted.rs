//! Whether two texts are one number or one date, as a spreadsheet would rewrite it.

use jiff::civil::Date;

use crate::items::{date, number};
use crate::value::plain_decimal;
use crate::value::printed::date::month_named;
use crate::value::printed::is_currency_sign;

/// A spreadsheet keeps so many digits of a number.
pub const KEPT_DIGITS: usize = 15;
/// Excel writes a number to a CSV file in at most so many characters.
const GENERAL_WIDTH: usize = 11;

/// The numbers that `text` may be. With `has_decimal_point`, `1.234` is only one.
pub fn numbers_in(text: &str, has_decimal_point: bool) -> Vec<f64> {
    let (text, scale) = match text.strip_suffix('%') {
        Some(percentage) => (percentage.trim_end(), 0.01),
        None => (text, 1.0),
    };
    let readings = match plain_decimal(text).filter(|_| has_decimal_point) {
        Some(plain) => [Some(plain), None],
        None => number::readings(text),
    };
    let mut spellings: Vec<_> = readings.iter().flatten().map(|it| it.to_string()).collect();
    if spellings.is_empty() {
        // It may have more digits than a decimal holds.
        spellings.push(text.replace(',', "."));
    }
    let numbers = spellings.iter().filter_map(|it| it.parse::<f64>().ok());
    numbers
        .filter(|it| it.is_finite())
        .map(|it| it * scale)
        .collect()
}

pub fn is_scientific(text: &str) -> bool {
    (text.contains("E+") || text.contains("E-")) && !numbers_in(text, false).is_empty()
}

/// The digits of a number, without its exponent and the zeros at either end.
pub fn significant_digits(text: &str) -> String {
    let mantissa = text.split(['e', 'E']).next().unwrap_or_default();
    let digits: String = mantissa.chars().filter(char::is_ascii_digit).collect();
    digits.trim_matches('0').to_owned()
}

/// Whether `written` has the same signs of money and percentage, which a CSV file keeps.
pub fn has_same_units(original: &str, written: &str) -> bool {
    let is_unit = |c: &char| *c == '%' || is_currency_sign(*c);
    let units = original.chars().filter(is_unit);
    units.eq(written.chars().filter(is_unit))
}

/// Whether the number `new`, spelled as `written`, is `old` or a spreadsheet's rounding of it.
/// `is_shown` is whether it was saved as it showed in its cell.
pub fn is_rounding(
    (original, old): (&str, f64),
    (written, new): (&str, f64),
    is_shown: bool,
) -> bool {
    let old_digits = significant_digits(original);
    let new_digits = significant_digits(written);
    let magnitude = old.abs().log10().floor();
    let unit_of_digit = |count: usize| 10_f64.powf(magnitude + 1.0 - count as f64);
    let width = |text: &str| text.trim_start_matches('-').len();
    let difference = (old - new).abs();

    if new == 0.0 {
        // A spreadsheet takes a number that is too small for it as zero.
        old.abs() < 1e-300
    } else if old_digits == new_digits {
        difference <= old.abs() * 1e-9
    } else if written.contains('.') && new_digits.len() > KEPT_DIGITS.max(old_digits.len()) {
        // The digits that were added are the noise of a binary fraction.
        difference <= old.abs() * 1e-15
    } else if new_digits.len() >= old_digits.len() || new_digits.len() > KEPT_DIGITS + 1 {
        false
    } else if is_shown && is_scientific(written) {
        difference < unit_of_digit(new_digits.len().max(3))
    } else if is_shown && width(original) > GENERAL_WIDTH && width(written) <= GENERAL_WIDTH {
        let decimals = (GENERAL_WIDTH as f64 - 2.0 - magnitude.max(0.0)).max(0.0);
        difference <= 0.501 * 10_f64.powf(-decimals)
    } else {
        old_digits.len() > KEPT_DIGITS && difference <= 1.5 * unit_of_digit(KEPT_DIGITS)
    }
}

/// A text that a spreadsheet may take for a date or a time.
pub struct DateLike {
    /// Its numbers in order, with a month's name as its number and hours from 0 to 23.
    parts: Vec<u32>,
    /// The text with `9` for each number and `a` for each word.
    layout: String,
}

impl DateLike {
    pub fn read(text: &str) -> Option<Self> {
        let text = text.to_lowercase();
        let characters: Vec<_> = text.chars().collect();
        let is_one_run = |a: &char, b: &char| {
            (a.is_ascii_digit() && b.is_ascii_digit()) || (a.is_alphabetic() && b.is_alphabetic())
        };
        let mut parts: Vec<u32> = Vec::new();
        let mut layout = String::new();
        let mut hour = None;
        for run in characters.chunk_by(is_one_run) {
            let run: String = run.iter().collect();
            match (run.as_str(), run.parse::<u32>()) {
                (_, Ok(number)) if run.len() <= 2 || (1900..2200).contains(&number) => {
                    parts.push(number);
                    layout.push('9');
                    continue;
                }
                (":", _) => hour = hour.or(parts.len().checked_sub(1)),
                (
                    "-" | "/" | "." | "," | " " | "t" | "년" | "월" | "일" | "年" | "月" | "日",
                    _,
                ) => {}
                (half @ ("am" | "pm"), _) => {
                    let index = hour.or(parts.len().checked_sub(1))?;
                    parts[index] = parts[index] % 12 + if half == "pm" { 12 } else { 0 };
                }
                (word, _) => {
                    parts.push(month_named(word)? as u32);
                    layout.push('a');
                    continue;
                }
            }
            layout.push_str(&run);
        }
        (parts.len() >= 2).then_some(Self { parts, layout })
    }

    pub fn has_layout_of(&self, other: &Self) -> bool {
        self.layout == other.layout
    }

    pub fn has_parts_of(&self, other: &Self) -> bool {
        self.parts == other.parts
    }

    /// Whether it has the numbers of `original` in any order, and at most a year or a first day
    /// more, which a spreadsheet supplies.
    pub fn rearranges(&self, original: &Self) -> bool {
        let short = |date: &Self| -> Vec<u32> {
            let parts = date.parts.iter().map(|part| part % 100);
            parts.filter(|part| *part > 0).collect()
        };
        let mut left = short(self);
        for part in short(original) {
            match left.iter().position(|it| *it == part) {
                Some(index) => left.swap_remove(index),
                None => return false,
            };
        }
        matches!(left[..], [] | [1 | 20..])
    }
}

/// What `written` is with its day first and with its month first. A year of two digits at its end
/// is taken to be in the century of `near`.
pub fn date_readings(written: &str, near: Date) -> [Option<Date>; 2] {
    let start = written.trim_end_matches(|c: char| c.is_ascii_digit());
    match (date::readings(written), &written[start.len()..]) {
        ([None, None], year) if year.len() == 2 => {
            date::readings(&format!("{start}{}{year}", near.year() / 100))
        }
        (readings, _) => readings,
    }
}

/// Whether `written` is the count of days by which a spreadsheet stores `date`.
pub fn is_serial_of(date: Date, written: &str) -> bool {
    let days = date.duration_since(Date::constant(1899, 12, 30)).as_hours() / 24;
    written.parse() == Ok(days)
}
