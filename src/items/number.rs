//! Numbers as people write them.

use crate::value::{Decimal, Value, plain_decimal};

/// Signs of currencies whose users group thousands with a comma, so that `$1,234` is not in doubt.
const COMMA_CURRENCIES: [char; 7] = ['$', '£', '¥', '₩', '₹', '원', '円'];
const OTHER_CURRENCIES: [char; 5] = ['€', '₽', '₺', '₫', '₪'];

/// What `written` is if its decimal mark is a point, and if it is a comma.
pub fn readings(written: &str) -> [Option<Decimal>; 2] {
    let is_currency = |c: &char| COMMA_CURRENCIES.contains(c) || OTHER_CURRENCIES.contains(c);
    let is_outer = |c: char| c == ' ' || is_currency(&c);
    let bare = written.trim_matches(is_outer);
    let bracketed = bare.strip_prefix('(').and_then(|inner| inner.strip_suffix(')'));
    let negative = bracketed.or_else(|| bare.strip_prefix('-')).or_else(|| bare.strip_suffix('-'));
    let digits = negative.or_else(|| bare.strip_prefix('+')).unwrap_or(bare).trim_matches(is_outer);
    let signed = |number: Decimal| if negative.is_some() && !number.is_zero() { -number } else { number };
    match [unsigned(digits, '.', ','), unsigned(digits, ',', '.')].map(|number| number.map(signed)) {
        [Some(grouped), Some(_)] if digits.contains(',') && written.contains(COMMA_CURRENCIES) => [Some(grouped), None],
        both => both,
    }
}

fn unsigned(written: &str, point: char, thousands: char) -> Option<Decimal> {
    if !written.starts_with(|c: char| c.is_ascii_digit() || c == point) {
        return None;
    }
    if written.contains(['e', 'E']) && !written.contains(thousands) {
        return Value::from_json(&written.replace(point, ".")).ok()?.as_number();
    }
    let (whole, fraction) = written.split_once(point).map_or((written, None), |(whole, rest)| (whole, Some(rest)));
    let groups: Vec<_> = whole.split([thousands, ' ', '\'']).collect();
    if let [first, middle @ .., last] = groups.as_slice() {
        // In India the middle groups are of two digits.
        let is_even = [3, 2].iter().any(|size| first.len() <= *size && middle.iter().all(|group| group.len() == *size));
        if !is_even || last.len() != 3 || first.starts_with('0') {
            return None;
        }
    }
    let whole = groups.concat();
    plain_decimal(&fraction.map_or_else(|| format!("0{whole}"), |fraction| format!("0{whole}.{fraction}")))
}
