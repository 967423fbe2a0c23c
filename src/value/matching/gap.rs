//! The spaces and hyphens between two marks, and when two such gaps read the same.

use super::bounds::{self, TextCut};
use crate::value::text;

/// Whether a folded character belongs to a gap. Any other is a mark.
pub fn is_gap(c: char) -> bool {
    c.is_whitespace() || is_dash(c)
}

fn is_dash(c: char) -> bool {
    matches!(c, '-' | '–' | '—')
}

/// The characters of a gap, with one kind of space and one kind of hyphen.
pub fn plain_spelling(gap: &str) -> impl DoubleEndedIterator<Item = char> {
    gap.chars().map(|c| if is_dash(c) { '-' } else { ' ' })
}

/// A gap, which may be empty, in its place in a folded text.
#[derive(Clone, Copy)]
pub struct Gap<'t> {
    pub folded: &'t str,
    pub start: usize,
    pub end: usize,
}

impl<'t> Gap<'t> {
    /// The gap that starts at the offset `start`.
    pub fn at(folded: &'t str, start: usize) -> Self {
        let end = folded.len() - folded[start..].trim_start_matches(is_gap).len();
        Self { folded, start, end }
    }

    pub fn text(self) -> &'t str {
        &self.folded[self.start..self.end]
    }

    /// Whether this gap and `other`, which stands between the same two marks, can be read alike.
    pub fn reads_as(self, other: Self) -> bool {
        plain_spelling(self.text()).eq(plain_spelling(other.text()))
            || self.closes_to(other.text())
            || other.closes_to(self.text())
    }

    /// Whether the two differ only in the spacing of punctuation. `1, 250` is still not `1,250`.
    pub fn is_respaced(self, other: Self) -> bool {
        let dashes = |gap: Self| gap.text().matches(is_dash).count();
        let is_in_number = |gap: Self| bounds::splits_number(TextCut::new(gap.folded, gap.end));
        let has_punctuation = dashes(self) > 0 || !self.neighbours().all(text::is_word_character);
        // A fraction or a ratio is the same with spaces, unlike a decimal mark or a sign.
        let keeps_numbers = is_in_number(self) == is_in_number(other)
            || self.neighbours().any(|c| "/:".contains(c));
        has_punctuation && dashes(self) == dashes(other) && keeps_numbers
    }

    /// Whether this is what `tight` becomes where a line is wrapped.
    fn closes_to(self, tight: &str) -> bool {
        match self.text() {
            "-\n" if tight.is_empty() => self.neighbours().all(text::is_letter),
            "-\n" | "–\n" | "—\n" => plain_spelling(tight).eq(['-']),
            _ if !tight.is_empty() => false,
            // Korean has spaces that matter, yet wraps between any two syllables.
            "\n" if self.neighbours().any(text::is_hangul) => true,
            gap => !gap.contains(is_dash) && self.neighbours().any(text::is_unspaced),
        }
    }

    fn neighbours(self) -> impl Iterator<Item = char> {
        let before = self.folded[..self.start].chars().next_back();
        before
            .into_iter()
            .chain(self.folded[self.end..].chars().next())
    }
}
