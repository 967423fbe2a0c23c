//! `sorted`: numbers by size, dates and times from the earliest, and other text by the alphabet.
//!
//! Entries that tie keep their order, so a list that is in order equals its sorted self.

use std::cmp::Ordering;
use std::mem::discriminant;

use unicode_normalization::UnicodeNormalization;

use super::operand::as_moment;
use crate::syntax::facts::WantedKind;
use crate::value::moment::Moment;
use crate::value::{Value, text};

/// The entries of `list` in order. `skips_nulls` is for a list of optional fields.
pub(super) fn sorted(list: &[Value], skips_nulls: bool) -> Result<Vec<&Value>, WantedKind> {
    let is_kept = |entry: &&Value| !(skips_nulls && entry.is_null());
    let entries: Vec<_> = list.iter().filter(is_kept).collect();
    if let Some(numbers) = with_keys(&entries, Value::as_number) {
        return Ok(in_order(numbers, Ord::cmp));
    }
    if let Some(moments) = with_keys(&entries, as_moment) {
        // A date ties with every time on that day, so a mixture has no one order.
        let are_alike = |[(a, _), (b, _)]: &[(Moment, _); 2]| {
            discriminant(a) == discriminant(b) && a.compare(*b).is_some()
        };
        if !moments.array_windows().all(are_alike) {
            return Err(WantedKind::ListToSort);
        }
        return Ok(in_order(moments, |a, b| {
            a.compare(*b).unwrap_or(Ordering::Equal)
        }));
    }
    let texts = with_keys(&entries, |entry| entry.as_text().map(alphabetical_key));
    Ok(in_order(texts.ok_or(WantedKind::ListToSort)?, Ord::cmp))
}

/// Each entry after its key, if all have one.
fn with_keys<'v, K>(
    entries: &[&'v Value],
    key: impl Fn(&Value) -> Option<K>,
) -> Option<Vec<(K, &'v Value)>> {
    let keyed = entries.iter().map(|&entry| Some((key(entry)?, entry)));
    keyed.collect()
}

fn in_order<K>(mut keyed: Vec<(K, &Value)>, compare: impl Fn(&K, &K) -> Ordering) -> Vec<&Value> {
    keyed.sort_by(|(a, _), (b, _)| compare(a, b));
    keyed.into_iter().map(|(_, entry)| entry).collect()
}

/// The letters without their case and accents, and then with their accents to break a tie.
fn alphabetical_key(entry: &str) -> (String, String) {
    let accented: String = text::comparable(entry, true).nfd().collect();
    let plain = accented.replace(|c| matches!(c, '\u{300}'..='\u{36f}'), "");
    (plain, accented)
}
