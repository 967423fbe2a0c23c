//! A page's glyphs as lines, in the order in which they were drawn.
//!
//! Typesetters draw one column after the other, and invoices one row after the other, so that is
//! the order for reading. The library is given a line at a time, and puts in its spaces, marks and
//! right-to-left order. Given a whole page, it shuffles together the letters of texts that overlap,
//! and the digits of an amount with them.

use pdfboss_output::{Output, Text, page_layout};
use pdfboss_text::{ReadingOrder, TextSpan};
use unicode_normalization::UnicodeNormalization;

/// Distances are in multiples of the font's size. A raised or lowered glyph stays within this one.
const SAME_LINE: f32 = 0.7;
/// Lines this far apart are in different paragraphs.
const NEW_PARAGRAPH: f32 = 2.0;
/// The pen goes back less than this to put an accent on a letter.
const STEP_BACK: f32 = 0.9;

/// Where a span is, measured in the direction in which it is written.
struct Extent {
    baseline: f32,
    start: f32,
    end: f32,
}

impl Extent {
    fn of(span: &TextSpan) -> Self {
        let (baseline, start, end) = match span.rotate {
            _ if span.vertical => (span.x, -span.y, -span.end_y),
            90 => (-span.x, span.y, span.end_y),
            180 => (-span.y, -span.x, -span.end_x),
            270 => (span.x, -span.y, -span.end_y),
            _ => (span.y, span.x, span.end_x),
        };
        Self {
            baseline,
            start,
            end,
        }
    }
}

/// The page's lines, each with its line break, and a blank line before each paragraph.
pub(super) fn text_of(spans: &[TextSpan]) -> String {
    let mut text = String::new();
    let mut previous: Option<&TextSpan> = None;
    for line in spans.chunk_by(is_on_same_line) {
        for part in without_overlaps(line) {
            let words = Text.render(&[page_layout(part, ReadingOrder::Content)]);
            if words.trim().is_empty() {
                continue;
            }
            let first = &part[0];
            if previous.is_some_and(|above| descent(above, first) > NEW_PARAGRAPH) {
                text.push('\n');
            }
            push_spelled_out(&mut text, words.trim());
            text.push('\n');
            previous = Some(first);
        }
    }
    text
}

/// How far `next` is below `span`.
fn descent(span: &TextSpan, next: &TextSpan) -> f32 {
    (Extent::of(span).baseline - Extent::of(next).baseline) / span.size.min(next.size)
}

fn is_on_same_line(span: &TextSpan, next: &TextSpan) -> bool {
    span.rotate == next.rotate && descent(span, next).abs() <= SAME_LINE
}

/// The whole line, unless the pen went back and wrote over it. Then each stretch is by itself.
fn without_overlaps(line: &[TextSpan]) -> Vec<&[TextSpan]> {
    let goes_on = |span: &TextSpan, next: &TextSpan| {
        Extent::of(span).end - Extent::of(next).start <= STEP_BACK * span.size
    };
    let stretches: Vec<_> = line.chunk_by(goes_on).collect();
    let mut ranges: Vec<_> = stretches.iter().filter_map(|it| inked_range(it)).collect();
    ranges.sort_by(|one, other| one.0.total_cmp(&other.0));
    let tolerance = line[0].size / 4.0;
    let overlaps = |pair: &[(f32, f32)]| pair[0].1 > pair[1].0 + tolerance;
    if ranges.windows(2).any(overlaps) {
        stretches
    } else {
        vec![line]
    }
}

/// From the start of the first span that is not blank to the end of the last.
fn inked_range(stretch: &[TextSpan]) -> Option<(f32, f32)> {
    let mut inked = stretch.iter().filter(|span| !span.text.trim().is_empty());
    let first = inked.next()?;
    let last = inked.next_back().unwrap_or(first);
    Some((Extent::of(first).start, Extent::of(last).end))
}

/// Adds `words` with each ligature as its letters, which is how anyone would quote it.
fn push_spelled_out(text: &mut String, words: &str) {
    for character in words.chars() {
        match character {
            'ﬀ'..='ﬆ' => text.extend(character.nfkc()),
            other => text.push(other),
        }
    }
}
