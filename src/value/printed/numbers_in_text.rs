//! The numbers in running text, each one entire.

use std::ops::Range;

use super::signs::{
    ends_with_bare_point, ends_with_minus, is_code_letter, is_currency_name, is_currency_sign,
    last_word, without_currency,
};
use super::{Printed, keyed, number};
use crate::value::{Decimal, skim, text};

/// Every number that the text prints. Digits that one plain space parts are entries of their own,
/// and the number that they make together is another reading.
pub fn numbers_in(text: &str) -> Printed<Decimal> {
    let text = keyed(text);
    let figures = figures(&text);
    let has_decimal_comma = has_decimal_comma(&figures);
    let mut found = Printed {
        entries: Vec::with_capacity(figures.len()),
        other_readings: Vec::new(),
    };
    for figure in &figures {
        found.entries.extend(figure.value(has_decimal_comma));
        found
            .other_readings
            .extend(figure.as_bracketed_loss(has_decimal_comma));
    }
    for figure in spaced_figures(&text, &figures) {
        found.other_readings.extend(figure.value(has_decimal_comma));
        found
            .other_readings
            .extend(figure.as_bracketed_loss(has_decimal_comma));
    }
    found
}

/// A run of digits and separators, in its place.
struct Figure<'t> {
    span: Range<usize>,
    before: &'t str,
    digits: &'t str,
    after: &'t str,
    /// Its size with a decimal point, and with a decimal comma.
    readings: [Option<Decimal>; 2],
}

impl<'t> Figure<'t> {
    fn new(text: &'t str, span: Range<usize>) -> Self {
        let digits = &text[span.clone()];
        let readings = if digits.is_ascii() {
            number::readings(digits)
        } else {
            number::readings(&digits.replace('·', "."))
        };
        let mut figure = Self {
            before: &text[..span.start],
            digits,
            after: &text[span.end..],
            span,
            readings,
        };
        if figure.is_part_of_something() {
            figure.readings = [None; 2];
        }
        figure
    }

    /// Such as the digits of `A12`, `4f3a` or `10²`. A currency or a unit leaves a number whole.
    fn is_part_of_something(&self) -> bool {
        let is_times = |word: &str| word.eq_ignore_ascii_case("x");
        let prefix = last_word(self.before);
        let has_prefix = !prefix.is_empty() && !is_currency_name(prefix) && !is_times(prefix);
        let past_unit = self.after.trim_start_matches(is_code_letter);
        let unit = &self.after[..self.after.len() - past_unit.len()];
        let is_area =
            unit.ends_with('m') && past_unit.starts_with(['2', '3']) && digit_count(past_unit) == 1;
        let is_code = digit_count(past_unit) > 0 && !is_times(unit) && !is_area;
        let is_power_or_fraction = self.after.starts_with(|c: char| c.is_numeric() || c == '⁻');
        let is_identifier = self.is_joined_by_underscore();
        has_prefix || is_code || is_power_or_fraction || is_identifier
    }

    fn is_joined_by_underscore(&self) -> bool {
        let stem = self.before.trim_end_matches('_');
        let is_joined_before = self.before.ends_with('_') && stem.ends_with(char::is_alphanumeric);
        let rest = self.after.strip_prefix('_');
        is_joined_before || rest.is_some_and(|rest| rest.starts_with(char::is_alphanumeric))
    }

    /// The signed number, by the text's convention if the digits allow it, and else by the other.
    fn value(&self, has_decimal_comma: bool) -> Option<Decimal> {
        let [with_point, with_comma] = self.readings;
        let size = if has_decimal_comma {
            with_comma.or(with_point)
        } else {
            with_point.or(with_comma)
        }?;
        let is_negative = ends_with_minus(self.before) || self.has_trailing_minus();
        Some(if is_negative && !size.is_zero() {
            -size
        } else {
            size
        })
    }

    /// Whether it could be the first group of a number such as `1 234`. The end of a date or a time
    /// cannot: `2027-01-25 100.00`.
    fn may_lead_groups(&self) -> bool {
        let is_joint = |c: char| c.is_ascii_digit() || matches!(c, '-' | '/' | ':');
        let ends_date = || {
            let joined = &self.before[self.before.trim_end_matches(is_joint).len()..];
            digit_count(joined) > 0
                && (joined.contains(['/', ':']) || joined.matches('-').count() > 1)
        };
        is_leading_group(self.digits) && self.readings[0].is_some() && !ends_date()
    }

    fn has_cents(&self) -> bool {
        matches!(self.digits.as_bytes(), [.., b'.' | b',', _, _])
    }

    /// Ledgers print `12,50-`. In `5- and 10-year` the hyphen is no sign.
    fn has_trailing_minus(&self) -> bool {
        let ends_there = |rest: &str| {
            rest.chars().next().is_none_or(char::is_whitespace) && !starts_amount(rest)
        };
        self.has_cents() && self.after.strip_prefix('-').is_some_and(ends_there)
    }

    /// Accounts print a loss as `(1,234.50)`, and prose puts an amount in brackets in just that
    /// way.
    fn as_bracketed_loss(&self, has_decimal_comma: bool) -> Option<Decimal> {
        let is_closed = self
            .after
            .trim_start_matches(|c| c == ' ' || is_currency_sign(c))
            .starts_with(')');
        if !is_closed || !without_currency(self.before).ends_with('(') {
            return None;
        }
        let size = self.value(has_decimal_comma)?;
        let is_grouped = size >= Decimal::ONE_THOUSAND && digit_count(self.digits) <= 3;
        (self.has_cents() || is_grouped).then_some(-size)
    }
}

/// Whether a number follows after one space, as the end of a range does.
fn starts_amount(text: &str) -> bool {
    text.strip_prefix(' ')
        .is_some_and(|rest| digit_count(rest) > 0)
}

fn digit_count(text: &str) -> usize {
    text.bytes().take_while(u8::is_ascii_digit).count()
}

fn figures(text: &str) -> Vec<Figure<'_>> {
    let mut figures = Vec::new();
    let mut end = 0;
    let is_digit = |byte: u8, _| byte.is_ascii_digit();
    while let Some(skipped) = skim::find_pair(&text.as_bytes()[end..], is_digit) {
        let first_digit = end + skipped;
        end = first_digit + figure_length(&text[first_digit..]);
        let start = first_digit - usize::from(ends_with_bare_point(&text[..first_digit]));
        figures.push(Figure::new(text, start..end));
    }
    figures
}

/// The length of the figure that `text` begins with.
fn figure_length(text: &str) -> usize {
    let mut length = digit_count(text);
    let mut may_group = is_leading_group(&text[..length]);
    while let Some(separator) = text[length..].chars().next() {
        let rest = &text[length + separator.len_utf8()..];
        let digits = digit_count(rest);
        let joins = match separator {
            '.' | ',' => digits > 0,
            '\'' => digits == 3,
            // Medical journals raise the decimal point. In Korean the same dot lists things.
            '·' => digits > 0 && !rest[digits..].starts_with(text::is_hangul),
            _ => text::is_grouping_space(separator) && may_group && digits == 3,
        };
        if !joins {
            break;
        }
        may_group &= separator.is_whitespace();
        length += separator.len_utf8() + digits;
    }
    length + exponent_length(&text[length..])
}

fn is_leading_group(digits: &str) -> bool {
    digits.len() <= 3 && digit_count(digits) == digits.len() && !digits.starts_with('0')
}

fn exponent_length(text: &str) -> usize {
    let Some(signed) = text.strip_prefix(['e', 'E']) else {
        return 0;
    };
    let digits = signed.strip_prefix(['+', '-']).unwrap_or(signed);
    match digit_count(digits) {
        0 => 0,
        count => text.len() - digits.len() + count,
    }
}

/// The figures that groups of digits make where one plain space parts them: `1 234,50`.
fn spaced_figures<'t>(text: &'t str, figures: &[Figure]) -> Vec<Figure<'t>> {
    let continues = |left: &Figure, right: &Figure| {
        let is_whole = digit_count(left.digits) == left.digits.len();
        is_whole && &text[left.span.end..right.span.start] == " " && digit_count(right.digits) == 3
    };
    let mut spaced = Vec::new();
    for run in figures.chunk_by(continues).filter(|run| run.len() > 1) {
        let mut groups = run.iter().skip_while(|group| !group.may_lead_groups());
        if let (Some(first), Some(last)) = (groups.next(), groups.last()) {
            spaced.push(Figure::new(text, first.span.start..last.span.end));
        }
    }
    spaced
}

/// Whether most of the figures that can be read in only one way need a decimal comma.
fn has_decimal_comma(figures: &[Figure]) -> bool {
    // A citation such as `[1,2]`, and a time or a day such as `09.30`, are no amounts.
    let is_amount = |figure: &&Figure| {
        let is_padded = figure.digits.starts_with('0') && digit_count(figure.digits) > 1;
        !is_padded && !figure.before.ends_with('[')
    };
    // Above zero, commas are ahead.
    let mut balance = 0_i64;
    for figure in figures.iter().filter(is_amount) {
        match figure.readings {
            [Some(_), None] => balance -= 1,
            [None, Some(_)] => balance += 1,
            _ => {}
        }
    }
    balance > 0
}
