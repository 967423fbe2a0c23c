//! A cell that has come back, set against the value that was exported in it.
//!
//! Opening and saving a table changes cells that nobody touched. A change that a spreadsheet could
//! have made is never taken for an edit, and an edit that one may have spoiled is refused.

use std::borrow::Cow;

use super::reformatted::{
    DateLike, KEPT_DIGITS, date_readings, has_same_units, is_rounding, is_scientific, is_serial_of,
    numbers_in,
};
use super::{only_reading, typed_value};
use crate::items::convert::readings;
use crate::items::faults::excerpt;
use crate::items::write::{CUT_MARK, MAX_CELL_LENGTH, looks_like_a_formula};
use crate::items::{SourcePlace, date, number};
use crate::value::{Type, Value, text};
use crate::{Error, ErrorKind, Result};

/// Programs cut a long cell a little short of the limit.
const MIN_CUT_LENGTH: usize = 32_000;

/// How to say that a cell is meant as it stands.
pub const AS_TYPED: &str = "To have a cell taken as it stands, begin it with an apostrophe, or with \
                            two in a spreadsheet that is to be saved as CSV.";

/// A cell of a table that reins exported, as it is now.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ReturnedCell {
    Blank,
    /// A cell of a CSV file, which may have been a number or a date on its way.
    Written {
        text: String,
        /// Whether the file's decimal mark is surely a point.
        has_decimal_point: bool,
    },
    /// A workbook's text.
    Text(String),
    /// A workbook's number or truth, or its date or time in ISO 8601.
    Stored(Value),
    /// A workbook's error, or a formula that has no value.
    Uncomputed(String),
}

/// How a cell differs from what was exported.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CellChange {
    /// It says the same.
    None,
    /// It differs only as a spreadsheet would have made it.
    Reformatted,
    /// Likewise, if the table has the day before the month.
    DayFirst,
    /// Likewise, if the table has the month before the day.
    MonthFirst,
    /// A person changed it.
    Edited,
}

/// Where a table first shows that it has the day before the month, and the month before the day.
#[derive(Default)]
pub struct DateOrders {
    day_first: Option<SourcePlace>,
    month_first: Option<SourcePlace>,
}

impl DateOrders {
    /// Takes in what a cell at `place` shows.
    pub fn note(&mut self, change: CellChange, place: &SourcePlace) {
        let first = match change {
            CellChange::DayFirst => &mut self.day_first,
            CellChange::MonthFirst => &mut self.month_first,
            _ => return,
        };
        first.get_or_insert_with(|| place.clone());
    }

    /// Refuses a table that shows both, since one of those dates must have been corrected.
    pub fn check(&self) -> Result<()> {
        let (Some(day_first), Some(month_first)) = (&self.day_first, &self.month_first) else {
            return Ok(());
        };
        Err(Error::of(
            ErrorKind::Input,
            format!(
                "a day and its month have changed places, in {day_first} or in {month_first}, and \
                 it is not clear in which"
            ),
            format!("Write the corrected date year first. {AS_TYPED}"),
        ))
    }

    fn choose(&self, [day_first, month_first]: [Option<Value>; 2]) -> Option<Value> {
        match (&self.day_first, &self.month_first) {
            (Some(_), None) => day_first,
            (None, Some(_)) => month_first,
            _ => None,
        }
    }
}

impl ReturnedCell {
    /// What it holds, in words.
    pub fn text(&self) -> Cow<'_, str> {
        match self {
            Self::Blank => "".into(),
            Self::Written { text, .. } | Self::Text(text) | Self::Uncomputed(text) => text.into(),
            Self::Stored(value) => value.to_string().into(),
        }
    }

    /// Whether a spreadsheet may have read what was typed as a number or a date.
    fn may_be_converted(&self) -> bool {
        matches!(self, Self::Written { .. } | Self::Stored(_))
    }

    fn has_decimal_point(&self) -> bool {
        match self {
            Self::Written {
                has_decimal_point, ..
            } => *has_decimal_point,
            _ => true,
        }
    }

    /// How it differs from the value that was `exported` in it.
    pub fn change_from(&self, exported: &Value) -> CellChange {
        let original = plain(&text_of(exported));
        let written = plain(&self.text());
        let unguarded = written.strip_prefix('\'').map(str::trim_start);
        if written == original || unguarded == Some(&original) || is_cut_from(&original, &written) {
            return CellChange::None;
        }
        let has_lost_apostrophe = original.strip_prefix('\'') == Some(&written);
        let is_converted = match exported {
            Value::Text(_) if !self.may_be_converted() => false,
            Value::Text(_) if has_lost_apostrophe || has_lost_letters(&original, &written) => true,
            Value::Text(_) | Value::Number(_) | Value::LongNumber(_) | Value::Bool(_) => {
                self.is_same_truth(&original) || self.is_same_number(exported, &written)
            }
            Value::List(_) | Value::Object(_) => has_lost_letters(&original, &written),
            Value::Null => false,
        };
        match exported {
            Value::Text(_) if is_converted => CellChange::Reformatted,
            _ if is_converted => CellChange::None,
            _ if self.may_be_converted() => date_change(&original, &written),
            _ => CellChange::Edited,
        }
    }

    /// Likewise for a cell that was exported as CSV. That does not say which cells are numbers, so
    /// a spreadsheet whose decimal mark is a comma reads `1.234` as 1234.
    pub fn change_from_csv(&self, exported: &Value) -> CellChange {
        let change = self.change_from(exported);
        if change != CellChange::Edited || !self.may_be_converted() {
            return change;
        }
        match number::readings(&text_of(exported)) {
            [Some(_), Some(grouped)] if grouped.to_string() == self.text() => {
                CellChange::Reformatted
            }
            _ => change,
        }
    }

    fn is_same_truth(&self, original: &str) -> bool {
        let written = self.text();
        let truth = |text: &str| readings(&Type::Boolean, &text.into());
        let is_as_shown = matches!(self, Self::Stored(_)) || written == written.to_uppercase();
        is_truth(original) && is_as_shown && truth(original) == truth(&written)
    }

    fn is_same_number(&self, exported: &Value, written: &str) -> bool {
        let original = exported.to_string();
        let original = original.trim();
        let is_shown = matches!(self, Self::Written { .. });
        let is_text = matches!(exported, Value::Text(_));
        let has_gained_zeros = leading_zeros(written) > leading_zeros(original);
        if is_text && is_shown && (has_gained_zeros || !has_same_units(original, written)) {
            return false;
        }
        let olds = numbers_in(original, !is_text || self.has_decimal_point());
        let news = numbers_in(written, self.has_decimal_point());
        olds.iter().any(|old| {
            let is_old = |new: &f64| is_rounding((original, *old), (written, *new), is_shown);
            news.iter().any(is_old)
        })
    }

    /// The value of `kind` that a person put here in place of the one `exported`. Null if the cell
    /// was emptied. `is_column_converted` is whether a spreadsheet rewrote other cells like it.
    pub fn edited_value(
        &self,
        kind: &Type,
        exported: &Value,
        orders: &DateOrders,
        is_column_converted: bool,
    ) -> Result<Value> {
        let original = text_of(exported);
        let mut typed = self.text().into_owned();
        if !original.contains('\r') {
            typed = typed.replace("\r\n", "\n");
        }
        if original.trim() == original {
            typed = typed.trim().to_owned();
        }
        if text::is_blank(&typed) {
            return Ok(Value::Null);
        }
        self.check_whole(&original, &typed)?;
        if let Some(guarded) = typed.strip_prefix('\'').filter(|it| needs_guard(it)) {
            return typed_value(kind, guarded);
        }
        match kind {
            Type::Number | Type::Integer if !self.has_decimal_point() => only_reading(kind, &typed),
            Type::Date => match orders.choose(readings(kind, &typed.as_str().into())) {
                Some(date) => Ok(date),
                None => typed_value(kind, &typed),
            },
            Type::Text | Type::Anything if self.may_be_converted() => {
                let is_converted = is_column_converted || matches!(self, Self::Stored(_));
                check_unconverted(&original, &typed, is_converted)?;
                Ok(typed.into())
            }
            _ => typed_value(kind, &typed),
        }
    }

    /// Refuses an edit of a cell that has lost some of its text.
    fn check_whole(&self, original: &str, typed: &str) -> Result<()> {
        let refuse = |cause: &str, help: &str| Err(Error::of(ErrorKind::Input, cause, help));
        let is_error = ["#NAME?", "#VALUE!", "#REF!", "#DIV/0!", "#NUM!"].contains(&typed);
        if is_error || matches!(self, Self::Uncomputed(_)) || typed.starts_with("####") {
            let cause = format!("{} is a formula or an error", excerpt(&typed.into()));
            return refuse(&cause, "Put the value itself in the cell.");
        }
        let was_cut = (MIN_CUT_LENGTH..=MAX_CELL_LENGTH).contains(&cell_length(typed))
            || typed.contains(CUT_MARK.trim());
        if was_cut && cell_length(original) > MAX_CELL_LENGTH {
            let help = "Correct so long an answer with `reins review --key KEY --in FILE`.";
            return refuse("it was cut to fit its cell, and then edited", help);
        }
        if is_garbled(original, typed) {
            let help = "Export the table again as .xlsx, or open and save it as UTF-8.";
            return refuse("its letters were spoiled by another encoding", help);
        }
        Ok(())
    }
}

fn text_of(exported: &Value) -> String {
    match exported {
        Value::Null => String::new(),
        other => other.to_string(),
    }
}

/// `text` without what programs add or drop: outer space, kinds of space and of line ending, and
/// control characters.
fn plain(text: &str) -> String {
    let mut plain = text.replace("\r\n", "\n").replace('\r', "\n");
    plain = plain.replace('\u{a0}', " ");
    plain.retain(|c| c == '\n' || !c.is_control());
    plain.trim().to_owned()
}

/// How many zeros stand before the first digit that a number needs.
fn leading_zeros(text: &str) -> usize {
    let pairs = text.as_bytes().windows(2);
    pairs
        .take_while(|pair| pair[0] == b'0' && pair[1].is_ascii_digit())
        .count()
}

fn cell_length(text: &str) -> usize {
    text.encode_utf16().count()
}

fn is_cut_from(original: &str, written: &str) -> bool {
    let kept = written.strip_suffix(CUT_MARK).unwrap_or(written);
    let kept = kept
        .strip_prefix('\'')
        .filter(|it| needs_guard(it))
        .unwrap_or(kept);
    original.len() > MAX_CELL_LENGTH
        && original.starts_with(kept)
        && cell_length(kept) >= MIN_CUT_LENGTH
}

fn is_truth(text: &str) -> bool {
    text.eq_ignore_ascii_case("true") || text.eq_ignore_ascii_case("false")
}

/// Whether a spreadsheet would not leave `text` as it is, without an apostrophe before it.
fn needs_guard(text: &str) -> bool {
    let is_number = !numbers_in(text, false).is_empty();
    looks_like_a_formula(text) || is_truth(text) || is_number || DateLike::read(text).is_some()
}

/// Whether `written` is `original` with `?` for letters that an encoding lacks.
fn has_lost_letters(original: &str, written: &str) -> bool {
    let mut written = written.chars().peekable();
    let is_kept = |old: char| {
        let is_lost = |new: &char| *new == '?' && !old.is_ascii();
        let new = written.next_if(|new| *new == old || is_lost(new));
        // A character of two UTF-16 units may become two marks.
        if new == Some('?') && old.len_utf16() == 2 {
            written.next_if(is_lost);
        }
        new.is_some()
    };
    original.chars().all(is_kept) && written.next().is_none()
}

/// Whether `typed` has lost letters of `original`, or has them as Windows-1252 would misread them.
fn is_garbled(original: &str, typed: &str) -> bool {
    let mut foreign = original.chars().filter(|c| !c.is_ascii());
    let Some(missing) = foreign.find(|c| !typed.contains(*c)) else {
        return false;
    };
    let bytes = missing.to_string();
    let (misread, _) = encoding_rs::WINDOWS_1252.decode_without_bom_handling(bytes.as_bytes());
    let marks = |text: &str| text.matches(['?', char::REPLACEMENT_CHARACTER]).count();
    typed.contains(&*misread) || marks(typed) > marks(original)
}

/// How `written` differs from `original`, if it was taken for a date or a time.
fn date_change(original: &str, written: &str) -> CellChange {
    let reformatted_if = |holds| match holds {
        true => CellChange::Reformatted,
        false => CellChange::Edited,
    };
    let dates = date::readings(original);
    if dates
        .iter()
        .flatten()
        .any(|date| is_serial_of(*date, written))
    {
        return CellChange::Reformatted;
    }
    let (Some(old), Some(new)) = (DateLike::read(original), DateLike::read(written)) else {
        return CellChange::Edited;
    };
    if !numbers_in(written, false).is_empty() {
        return CellChange::Edited;
    }
    if new.has_layout_of(&old) {
        return reformatted_if(new.has_parts_of(&old));
    }
    let Some(near) = dates[0].or(dates[1]) else {
        return reformatted_if(new.rearranges(&old));
    };
    let readings = date_readings(written, near);
    if readings == [None, None] {
        return reformatted_if(new.rearranges(&old));
    }
    match readings.map(|date| date.is_some() && dates.contains(&date)) {
        [true, false] => CellChange::DayFirst,
        [false, true] => CellChange::MonthFirst,
        [is_same, _] => reformatted_if(is_same),
    }
}

/// Refuses edited text that a spreadsheet may have changed after it was typed. Less is needed to
/// suspect that if one is known to have read such cells as numbers or dates.
fn check_unconverted(original: &str, typed: &str, is_converted: bool) -> Result<()> {
    let is_digits = |text: &str| !text.is_empty() && text.bytes().all(|it| it.is_ascii_digit());
    let lacks_zeros = is_digits(original)
        && (is_converted || original.starts_with('0'))
        && is_digits(typed)
        && !typed.starts_with('0')
        && typed.len() < original.len();
    let is_rounded = is_digits(typed)
        && typed.len() > KEPT_DIGITS
        && typed.trim_end_matches('0').len() <= KEPT_DIGITS;
    let is_rearranged = match (DateLike::read(original), DateLike::read(typed)) {
        (Some(old), Some(new)) => {
            let is_as_typed = !is_converted && typed.parse::<jiff::civil::Date>().is_ok();
            !new.has_layout_of(&old) && !is_as_typed && numbers_in(typed, false).is_empty()
        }
        _ => false,
    };
    let what = if lacks_zeros {
        "dropped its leading zeros"
    } else if is_rounded || is_scientific(typed) {
        "rounded it"
    } else if is_rearranged {
        "made a date of it"
    } else {
        return Ok(());
    };
    let cause = format!(
        "it is {}, and a spreadsheet may have {what}",
        excerpt(&typed.into())
    );
    Err(Error::of(ErrorKind::Input, cause, AS_TYPED))
}
