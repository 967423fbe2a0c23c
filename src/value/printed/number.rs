//! The digits and separators of one number.

use crate::value::{Decimal, Value};

/// What `written`, which has no sign or unit, is if its decimal mark is a point, and if it is a
/// comma.
pub fn readings(written: &str) -> [Option<Decimal>; 2] {
    let with_point = read(written, '.', ',');
    let has_separator = written.bytes().any(|byte| matches!(byte, b'.' | b','));
    [
        with_point,
        if has_separator {
            read(written, ',', '.')
        } else {
            with_point
        },
    ]
}

fn read(written: &str, point: char, thousands: char) -> Option<Decimal> {
    if !written.starts_with(|c: char| c.is_ascii_digit() || c == point) {
        return None;
    }
    let mut digits = 0_i128;
    let mut grouping = Grouping::default();
    // How many digits have followed the point, once that has been passed.
    let mut places = None;
    for c in written.chars() {
        match (c, &mut places) {
            ('0'..='9', places) => {
                digits = digits * 10 + i128::from(c as u8 - b'0');
                if digits > Decimal::MAX.mantissa() {
                    return None;
                }
                *places.as_mut().unwrap_or(&mut grouping.last) += 1;
            }
            ('e' | 'E', _) if !written.contains(thousands) => {
                let json = written.replace(point, ".");
                return Value::from_json(&json).ok()?.as_number();
            }
            (_, None) if c == point => places = Some(0),
            (_, None) if c == thousands || c == '\'' || c.is_whitespace() => grouping.end_group(),
            _ => return None,
        }
    }
    let is_padded = grouping.first.is_some() && written.starts_with('0');
    if places == Some(0) || is_padded || !grouping.is_usual() {
        return None;
    }
    Decimal::try_from_i128_with_scale(digits, places.unwrap_or(0)).ok()
}

/// How many digits each group of a number's whole part has.
#[derive(Default)]
struct Grouping {
    /// There is none if the digits are not grouped.
    first: Option<u32>,
    /// That of all the groups between the first and the last, or 0 if they differ.
    middle: Option<u32>,
    last: u32,
}

impl Grouping {
    fn end_group(&mut self) {
        let size = std::mem::take(&mut self.last);
        match (self.first, self.middle) {
            (None, _) => self.first = Some(size),
            (_, Some(middle)) if middle != size => self.middle = Some(0),
            _ => self.middle = Some(size),
        }
    }

    /// Whether it is as in `1,234,567`, or as in India's `12,34,567`, or there are no groups.
    fn is_usual(&self) -> bool {
        let size = self.middle.unwrap_or(3);
        self.first
            .is_none_or(|first| matches!(size, 2 | 3) && first <= size && self.last == 3)
    }
}
