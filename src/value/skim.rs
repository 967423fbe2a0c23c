//! Passes quickly over the characters that need no attention.
//!
//! Nearly all of a text is left as it is by composing, folding and keying alike. Such *ordinary*
//! characters are told by their first two bytes, and a block of bytes is tested with no branch, so
//! that the compiler uses vector instructions. The tests here use `&` and `|` for that reason.

use std::ops::Range;

const BLOCK_BYTES: usize = 16;

/// A block, and the byte after it.
type Window = [u8; BLOCK_BYTES + 1];

/// The first position at which `is_sought` holds of a byte and the one after it. A zero follows
/// the last byte.
#[inline(always)]
pub fn find_pair(bytes: &[u8], is_sought: impl Fn(u8, u8) -> bool + Copy) -> Option<usize> {
    find(
        bytes,
        #[inline(always)]
        |window| hits(window, is_sought),
        is_sought,
    )
}

/// As [`find_pair`], but it also stops at a character that is not ordinary.
#[inline(always)]
pub fn find_unusual_or(bytes: &[u8], is_sought: impl Fn(u8, u8) -> bool + Copy) -> Option<usize> {
    let is_either = |first: u8, second| {
        is_sought(first, second) || (!first.is_ascii() && starts_unusual(first, second))
    };
    find(
        bytes,
        #[inline(always)]
        |window| match hits(window, |first, _| !first.is_ascii()) {
            0 => hits(window, is_sought),
            _ => hits(window, is_sought) | hits(window, starts_unusual),
        },
        is_either,
    )
}

#[inline(always)]
fn find(
    bytes: &[u8],
    hits_in: impl Fn(&Window) -> u128,
    is_hit: impl Fn(u8, u8) -> bool,
) -> Option<usize> {
    let first_hit = |start: usize, hits: u128| start + hits.trailing_zeros() as usize / 8;
    let mut start = 0;
    while let Some(window) = bytes[start..].first_chunk() {
        match hits_in(window) {
            0 => start += BLOCK_BYTES,
            hits => return Some(first_hit(start, hits)),
        }
    }
    // The last block overlaps the one before, and leaves only the last byte.
    if let Some((before, window)) = bytes.split_last_chunk() {
        match hits_in(window) {
            0 => start = bytes.len() - 1,
            hits => return Some(first_hit(before.len(), hits)),
        }
    }
    (start..bytes.len()).find(|&at| is_hit(bytes[at], bytes.get(at + 1).map_or(0, |it| *it)))
}

/// A byte for each of the block's, which is not zero where `is_sought` holds.
#[inline(always)]
fn hits(window: &Window, is_sought: impl Fn(u8, u8) -> bool) -> u128 {
    // Plain loops, as iterators here are not always made into vector instructions.
    let mut is_any = false;
    for at in 0..BLOCK_BYTES {
        is_any |= is_sought(window[at], window[at + 1]);
    }
    if !is_any {
        return 0;
    }
    let mut hits = [0; BLOCK_BYTES];
    for at in 0..BLOCK_BYTES {
        hits[at] = u8::from(is_sought(window[at], window[at + 1])).wrapping_neg();
    }
    u128::from_le_bytes(hits)
}

/// Whether these two bytes begin a character that is not ordinary. The ordinary ones are ASCII,
/// the letters of Latin-1, basic Cyrillic, most kana, common Chinese characters and Korean
/// syllables.
#[inline(always)]
fn starts_unusual(first: u8, second: u8) -> bool {
    let is_within = |low: u8, high: u8| first.wrapping_sub(low) <= high - low;
    let is_ordinary = (first <= 0xc1)
        | (first == 0xc3)
        | is_within(0xd0, 0xd1)
        | ((first == 0xe3) & (second | 2 == 0x83))
        | is_within(0xe4, 0xe9)
        | ((first == 0xea) & (second >= 0xb0))
        | is_within(0xeb, 0xed);
    !is_ordinary
}

/// Whether the text begins with a character that is not ordinary.
#[inline]
pub fn begins_unusually(text: &str) -> bool {
    matches!(text.as_bytes(), [first, second, ..] if starts_unusual(*first, *second))
}

/// Each longest run of characters that are not ordinary.
pub fn unusual_runs(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut end = 0;
    std::iter::from_fn(move || {
        let start = end + find_unusual_or(&text.as_bytes()[end..], |_, _| false)?;
        let mut rest = text[start..].chars();
        while begins_unusually(rest.as_str()) {
            rest.next();
        }
        end = text.len() - rest.as_str().len();
        Some(start..end)
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::value::text;

    #[test]
    fn a_pair_is_found_at_any_position() {
        for length in 1..70 {
            for at in 0..length {
                let mut bytes = vec![1; length];
                bytes[at] = 2;
                assert_eq!(find_pair(&bytes, |first, _| first == 2), Some(at));
                assert_eq!(find_pair(&bytes, |_, next| next == 2), at.checked_sub(1));
                assert_eq!(find_pair(&bytes, |_, next| next == 0), Some(length - 1));
            }
        }
    }

    #[test]
    fn ordinary_characters_are_composed_and_visible() {
        for c in ('\0'..=char::MAX).filter(|c| !begins_unusually(c.encode_utf8(&mut [0; 4]))) {
            assert!(text::is_settled(c) && !text::is_invisible(c), "{c:?}");
        }
    }
}
