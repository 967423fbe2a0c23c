//! Where the values of an answer stand in its source.
//!
//! The gate's own searches say only whether something is there. So a loose search here proposes
//! places, and those searches decide on each: a mark means what `appears in` or `found in` would.

use std::cell::OnceCell;
use std::ops::Range;

use jiff::civil::Date;
use serde::Serialize;
use unicode_normalization::UnicodeNormalization;

use super::leaves::{Leaf, each_scalar};
use super::utf16_length;
use crate::value::printed::{dates_in, numbers_in};
use crate::value::{Decimal, Matcher, Placement, Value};

/// The most places that are marked for one value in one text.
const MAX_PLACES: usize = 10;
/// The most proposed places that are tried for one value in one text.
const MAX_TRIES: usize = 200;
/// The most values of one answer that are looked for.
const MAX_VALUES: usize = 500;
/// How many bytes around a place the gate's search is shown, to see where words and numbers end.
const CONTEXT_BYTES: usize = 12;
/// The most words that a date is printed in, as in `5th day of March, 2027`.
const MAX_DATE_WORDS: usize = 5;

/// One place where a value of the answer stands.
#[derive(Debug, Serialize)]
pub struct Quotation {
    /// The value's path in the answer.
    pub path: String,
    /// The index of the source's leaf.
    pub leaf: usize,
    /// Offsets into the leaf's text, as JavaScript counts them.
    pub start: usize,
    pub end: usize,
    #[serde(skip)]
    pub bytes: Range<usize>,
}

/// Every place in `source` that quotes a text, a number or a date of `answer`.
pub fn quotations(source: &[Leaf], answer: &Value) -> Vec<Quotation> {
    let texts: Vec<_> = source
        .iter()
        .map(|leaf| SourceText::new(&leaf.text))
        .collect();
    let mut found = Vec::new();
    let mut values = 0;
    each_scalar("", answer, &mut |path, value| {
        values += 1;
        if values > MAX_VALUES {
            return;
        }
        for (leaf, source) in texts.iter().enumerate() {
            for bytes in source.places_of(value) {
                let start = utf16_length(&source.text[..bytes.start]);
                found.push(Quotation {
                    path: path.to_owned(),
                    leaf,
                    start,
                    end: start + utf16_length(&source.text[bytes.clone()]),
                    bytes,
                });
            }
        }
    });
    found
}

/// A text to search. Each of its indexes is made when it is first needed.
struct SourceText<'t> {
    text: &'t str,
    letters: OnceCell<Letters>,
    numbers: OnceCell<Vec<(Range<usize>, Decimal)>>,
    dates: OnceCell<Vec<(Range<usize>, Date)>>,
}

impl<'t> SourceText<'t> {
    fn new(text: &'t str) -> Self {
        Self {
            text,
            letters: OnceCell::new(),
            numbers: OnceCell::new(),
            dates: OnceCell::new(),
        }
    }

    fn places_of(&self, value: &Value) -> Vec<Range<usize>> {
        match value {
            Value::Number(number) => {
                let numbers = self.numbers.get_or_init(|| printed_numbers(self.text));
                places_with(numbers, number)
            }
            Value::Text(text) => match text.parse::<Date>() {
                Ok(date) if date.to_string() == text.as_str() => {
                    places_with(self.dates.get_or_init(|| printed_dates(self.text)), &date)
                }
                _ => self.places_of_words(text),
            },
            _ => Vec::new(),
        }
    }

    fn places_of_words(&self, sought: &str) -> Vec<Range<usize>> {
        let letters = self.letters.get_or_init(|| Letters::of(self.text));
        let wanted = Letters::of(sought);
        let (Some(first), Some(last)) = (wanted.origins.first(), wanted.origins.last()) else {
            return Vec::new();
        };
        // The punctuation at either end of `sought` has no letters, but is there to be matched.
        let margin = CONTEXT_BYTES + first.start.max(sought.len() - last.end);

        let mut places = Vec::new();
        for (at, _) in letters.folded.match_indices(&wanted.folded).take(MAX_TRIES) {
            let start = letters.origins[at].start;
            let end = letters.origins[at + wanted.folded.len() - 1].end;
            let around = surroundings(self.text, start..end, margin);
            let is_quoted =
                Matcher::default().finds(&around.into(), sought, Placement::Quotation, true);
            if is_quoted && !is_inside_word(self.text, start..end) && places.len() < MAX_PLACES {
                places.push(start..end);
            }
        }
        places
    }
}

fn places_with<T: PartialEq>(printed: &[(Range<usize>, T)], sought: &T) -> Vec<Range<usize>> {
    let equal = printed.iter().filter(|(_, value)| value == sought);
    let mut places: Vec<_> = equal.map(|(place, _)| place.clone()).collect();
    places.dedup();
    places.truncate(MAX_PLACES);
    places
}

fn surroundings(text: &str, place: Range<usize>, margin: usize) -> &str {
    let start = text.floor_char_boundary(place.start.saturating_sub(margin));
    &text[start..text.ceil_char_boundary(place.end + margin)]
}

/// Whether the place lies in a longer word. If so, the gate's search has found a neighbour of it.
fn is_inside_word(text: &str, place: Range<usize>) -> bool {
    let is_joined = |at: usize| {
        let is_letter = |c: char| c.is_ascii_alphabetic();
        text[..at].ends_with(is_letter) && text[at..].starts_with(is_letter)
    };
    is_joined(place.start) || is_joined(place.end)
}

/// A text's letters and digits alone, in their plainest forms and in lower case.
struct Letters {
    folded: String,
    /// For each byte of `folded`, the character that it came from.
    origins: Vec<Range<usize>>,
}

impl Letters {
    fn of(text: &str) -> Self {
        let mut folded = String::with_capacity(text.len());
        let mut origins = Vec::with_capacity(text.len());
        for (at, c) in text.char_indices() {
            if c.is_ascii_alphanumeric() {
                folded.push(c.to_ascii_lowercase());
            } else if !c.is_ascii() {
                let plain = c.nfkd().flat_map(char::to_lowercase);
                folded.extend(plain.filter(|part| part.is_alphanumeric()));
            }
            origins.resize(folded.len(), at..at + c.len_utf8());
        }
        Self { folded, origins }
    }
}

/// Each run of characters between spaces.
fn words(text: &str) -> Vec<Range<usize>> {
    let mut words = Vec::new();
    let mut start = 0;
    for piece in text.split_inclusive([' ', '\n', '\t']) {
        let length = piece.trim_end().len();
        if length > 0 {
            words.push(start..start + length);
        }
        start += piece.len();
    }
    words
}

/// Each number that a word can be read as, with the place of its digits.
fn printed_numbers(text: &str) -> Vec<(Range<usize>, Decimal)> {
    let mut numbers = Vec::new();
    for word in words(text) {
        let written = &text[word.clone()];
        let Some(first_digit) = written.find(char::is_numeric) else {
            continue;
        };
        let end = written.trim_end_matches(|c: char| !c.is_numeric()).len();
        let place = word.start + first_digit..word.start + end;
        let found = numbers_in(written);
        let readings = found.entries.into_iter().chain(found.other_readings);
        numbers.extend(readings.map(|number| (place.clone(), number)));
    }
    numbers
}

/// Each date that can be read in the text, with the fewest words that print it.
fn printed_dates(text: &str) -> Vec<(Range<usize>, Date)> {
    let words = words(text);
    let dates_of = |first: usize, last: usize| -> Vec<Date> {
        let found = dates_in(&text[words[first].start..words[last].end]);
        let settled = found.entries.into_iter().flatten();
        settled
            .chain(found.other_readings.into_iter().flatten())
            .collect()
    };

    let mut dates = Vec::new();
    let mut unused = 0;
    for last in 0..words.len() {
        // Every way of printing a date ends in a word with a digit.
        if !text[words[last].clone()].contains(char::is_numeric) {
            continue;
        }
        let earliest = unused.max((last + 1).saturating_sub(MAX_DATE_WORDS));
        let mut runs = (earliest..=last)
            .rev()
            .map(|first| (first, dates_of(first, last)));
        if let Some((first, found)) = runs.find(|(_, found)| !found.is_empty()) {
            let place = words[first].start..words[last].end;
            dates.extend(found.into_iter().map(|date| (place.clone(), date)));
            unused = last + 1;
        }
    }
    dates
}
