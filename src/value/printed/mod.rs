//! Numbers and dates as people print them, in a cell or in running text.
//!
//! `1.250` and `05/01/2027` can each be read by two conventions. The readers give both readings,
//! and their callers settle the matter from the rest of the column or of the text.

pub mod date;
mod dates_in_text;
pub mod number;
mod numbers_in_text;
mod signs;

pub use dates_in_text::dates_in;
pub use numbers_in_text::numbers_in;
pub use signs::{ends_with_bare_point, ends_with_minus, is_currency_sign};

use super::{skim, text};

/// What was found in a text.
#[derive(Debug)]
pub struct Printed<T> {
    /// One entry for each that is printed, in order.
    pub entries: Vec<T>,
    /// What the text may also be read to say, where it is ambiguous.
    pub other_readings: Vec<T>,
}

/// The zero of each set of digits: Arabic, Persian, Devanagari, Bengali, Thai and full-width.
const ZEROS: [char; 6] = ['\u{660}', '\u{6f0}', '\u{966}', '\u{9e6}', '\u{e50}', '０'];

/// Digits, signs and separators in ASCII, and nothing invisible. Spaces are left as they are.
pub fn keyed(printed: &str) -> String {
    let mut plain = String::with_capacity(printed.len());
    let mut copied = 0;
    for run in skim::unusual_runs(printed) {
        plain.push_str(&printed[copied..run.start]);
        copied = run.end;
        let mut follows_digit = printed[..run.start].ends_with(|c: char| c.is_ascii_digit());
        for c in printed[run].chars().filter(|c| !text::is_invisible(*c)) {
            // After an ordinary digit it is the comma of a Chinese sentence, and groups nothing.
            let is_kept = c == '，' && follows_digit;
            plain.push(if is_kept { c } else { ascii_equivalent(c) });
            follows_digit = false;
        }
    }
    plain + &printed[copied..]
}

fn ascii_equivalent(c: char) -> char {
    let digit_from =
        |zero: &char| char::from_digit(u32::from(c).checked_sub(u32::from(*zero))?, 10);
    match c {
        // The full-width forms, which are in ASCII's order.
        '\u{ff01}'..='\u{ff5e}' => char::from_u32(u32::from(c) - 0xfee0).unwrap_or(c),
        '\u{2010}'..='\u{2013}' | '−' => '-',
        '’' | 'ʼ' | '٬' => '\'',
        '٫' => '.',
        '￦' => '₩',
        '￥' => '¥',
        _ => ZEROS.iter().find_map(digit_from).unwrap_or(c),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_passed_over_has_no_other_form() {
        for c in ('\0'..=char::MAX).filter(|c| !skim::begins_unusually(&c.to_string())) {
            assert_eq!(ascii_equivalent(c), c);
        }
    }
}
