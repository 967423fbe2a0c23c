//! Passes quickly over the characters that need no attention.
//!
//! Nearly all of a text is left as it is by composing, folding and keying alike. Such *ordinary*
//! characters are ASCII and most letters of the widely used scripts. They are told by their first
//! two bytes, and a block of bytes is tested with no branch, so that the compiler uses vector
//! instructions. The conditions here use `&` and `|` for that reason.

use std::ops::Range;

const BLOCK_BYTES: usize = 16;

/// Sixteen bytes, and the byte after each.
#[derive(Clone, Copy)]
struct PairBlock<'b>(&'b [u8; BLOCK_BYTES], &'b [u8; BLOCK_BYTES]);

impl PairBlock<'_> {
    // These are plain loops, as iterators are not always made into vector instructions.
    #[inline(always)]
    fn has(self, is_sought: impl Fn(u8, u8) -> bool) -> bool {
        let mut is_any = false;
        for at in 0..BLOCK_BYTES {
            is_any |= is_sought(self.0[at], self.1[at]);
        }
        is_any
    }

    /// A byte for each pair, which is zero unless `is_sought` holds of it.
    #[inline(always)]
    fn hits(self, is_sought: impl Fn(u8, u8) -> bool + Copy) -> u128 {
        if !self.has(is_sought) {
            return 0;
        }
        let mut hits = [0; BLOCK_BYTES];
        for (at, hit) in hits.iter_mut().enumerate() {
            *hit = u8::from(is_sought(self.0[at], self.1[at])).wrapping_neg();
        }
        u128::from_le_bytes(hits)
    }

    /// The hits of [`starts_unusual`]. Most blocks need at most one half of it.
    #[inline(always)]
    fn unusual_hits(self) -> u128 {
        let mut hits = 0;
        if self.has(|first, _| !first.is_ascii()) {
            if self.has(|first, _| is_within(first, 0xc2, 0xdf)) {
                hits |= self.hits(starts_unusual_of_two_bytes);
            }
            if self.has(|first, _| first >= 0xe0) {
                hits |= self.hits(starts_unusual_of_more_bytes);
            }
        }
        hits
    }
}

/// The first position at which `is_sought` holds of a byte and the one after it. A zero follows
/// the last byte.
#[inline(always)]
pub fn find_pair(bytes: &[u8], is_sought: impl Fn(u8, u8) -> bool + Copy) -> Option<usize> {
    find(
        bytes,
        #[inline(always)]
        |block| block.hits(is_sought),
        is_sought,
    )
}

/// As [`find_pair`], but it also stops at a character that is not ordinary.
#[inline(always)]
pub fn find_unusual_or(bytes: &[u8], is_sought: impl Fn(u8, u8) -> bool + Copy) -> Option<usize> {
    find(
        bytes,
        #[inline(always)]
        |block| block.hits(is_sought) | block.unusual_hits(),
        |first, second| is_sought(first, second) || starts_unusual(first, second),
    )
}

#[inline(always)]
fn find(
    bytes: &[u8],
    hits_in: impl Fn(PairBlock) -> u128,
    is_hit: impl Fn(u8, u8) -> bool,
) -> Option<usize> {
    let first_hit = |start: usize, hits: u128| start + hits.trailing_zeros() as usize / 8;
    let (_, firsts) = bytes.split_last()?;
    // If the optimiser sees that the two overlap, it shuffles one into the other, which is slower
    // than loading both.
    let seconds = std::hint::black_box(&bytes[1..]);
    let blocks = firsts.as_chunks().0.iter().zip(seconds.as_chunks().0);
    for (n, (firsts, seconds)) in blocks.enumerate() {
        let hits = hits_in(PairBlock(firsts, seconds));
        if hits != 0 {
            return Some(first_hit(n * BLOCK_BYTES, hits));
        }
    }
    // The last block overlaps the one before, and leaves only the last byte.
    let mut start = 0;
    if let (Some(last), Some(seconds)) = (firsts.last_chunk(), seconds.last_chunk()) {
        let hits = hits_in(PairBlock(last, seconds));
        if hits != 0 {
            return Some(first_hit(firsts.len() - BLOCK_BYTES, hits));
        }
        start = firsts.len();
    }
    (start..bytes.len()).find(|&at| is_hit(bytes[at], bytes.get(at + 1).map_or(0, |it| *it)))
}

#[inline(always)]
fn is_within(byte: u8, low: u8, high: u8) -> bool {
    byte.wrapping_sub(low) <= high - low
}

/// Whether these two bytes begin a character that is not ordinary.
#[inline(always)]
fn starts_unusual(first: u8, second: u8) -> bool {
    match first {
        ..0xc2 => false,
        0xc2..0xe0 => starts_unusual_of_two_bytes(first, second),
        0xe0.. => starts_unusual_of_more_bytes(first, second),
    }
}

#[inline(always)]
fn starts_unusual_of_two_bytes(first: u8, second: u8) -> bool {
    let is_ligature = is_within(first, 0xc4, 0xc5) & (second & 0xde == 0x92);
    let is_latin = is_within(first, 0xc3, 0xc9) & !is_ligature;
    let is_greek_or_cyrillic = ((first == 0xce) & (second >= 0x88)) | is_within(first, 0xcf, 0xd1);
    let is_hebrew = (first == 0xd7) & (second >= 0x90);
    let is_arabic =
        ((first == 0xd8) & (second >= 0xa0)) | ((first == 0xd9) & is_within(second, 0x81, 0x8a));
    is_within(first, 0xc2, 0xdf) & !(is_latin | is_greek_or_cyrillic | is_hebrew | is_arabic)
}

#[inline(always)]
fn starts_unusual_of_more_bytes(first: u8, second: u8) -> bool {
    let is_vietnamese = (first == 0xe1) & is_within(second, 0xb8, 0xbb);
    let is_kana = (first == 0xe3) & (second | 2 == 0x83);
    let is_han = is_within(first, 0xe4, 0xe9);
    let is_hangul = ((first == 0xea) & (second >= 0xb0)) | is_within(first, 0xeb, 0xed);
    (first >= 0xe0) & !(is_vietnamese | is_kana | is_han | is_hangul)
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
    fn a_block_finds_the_characters_that_are_unusual_alone() {
        for c in ('\u{80}'..='\u{ffff}').chain(['𝐀']) {
            let text = format!("~{c}~~~~~~~~~~~~~~~~");
            let found = find_unusual_or(text.as_bytes(), |_, _| false);
            assert_eq!(found, begins_unusually(&text[1..]).then_some(1), "{c:?}");
        }
    }

    #[test]
    fn ordinary_characters_are_composed_and_visible() {
        for c in ('\0'..=char::MAX).filter(|c| !begins_unusually(c.encode_utf8(&mut [0; 4]))) {
            assert!(text::is_settled(c) && !text::is_invisible(c), "{c:?}");
        }
    }
}
