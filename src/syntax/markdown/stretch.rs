//! Cuts long lists of statements into stretches, which other threads can read.
//!
//! A stretch is some whole items from the middle of a list. The document's own reader passes over
//! it, and so has read the item before it, and knows its section and its locale.
//!
//! Where to cut is guessed from how the lines begin, and the readers then check the guess. If it
//! was wrong, or there is any slip in the Markdown, the document must be read again uncut.

use std::ops::Range;

use pulldown_cmark::{Event, Tag};

use super::hazard::after_marker;
use super::{ListItem, MarkdownReader, Region};
use crate::syntax::Locale;

/// A smaller document is read before another thread could help.
const MIN_DOCUMENT_BYTES: usize = 32 << 10;
/// A stretch ends at the first item past this. Its Markdown then fits in the processor's cache.
const FULL_STRETCH_BYTES: usize = 8 << 10;

/// Some items that a reader has passed over, and all that is needed to read them.
pub struct Stretch<'a> {
    text: &'a str,
    file: u32,
    range: Range<usize>,
    region: Region,
    locale: Option<Locale>,
}

/// What a reader of a document that is cut has seen, by which the cuts are checked.
#[derive(Debug, Default)]
pub struct CutState {
    /// How many blocks have begun that are inside no other.
    blocks: usize,
    /// Whether the last of those is a list of statements.
    in_statements: bool,
    /// Whether anything was met whose meaning may depend on text that the reader does not see.
    needs_context: bool,
}

impl CutState {
    /// Notes an event that is inside no block, or directly inside a list of statements.
    pub fn note(&mut self, event: &Event<'_>, among_statements: bool) {
        if !matches!(event, Event::Start(Tag::Item) | Event::End(_)) {
            self.blocks += 1;
            self.in_statements = among_statements && matches!(event, Event::Start(Tag::List(_)));
        }
    }
}

/// The parts of `text` that look like the middle of a list, in order. Each begins at an item, and
/// ends where another begins.
pub fn stretches(text: &str) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    if text.len() < MIN_DOCUMENT_BYTES {
        return found;
    }
    let bytes = text.as_bytes();
    // Where the items of the present list begin.
    let mut items = Vec::new();
    for start in memchr::memchr_iter(b'\n', bytes).map(|end| end + 1) {
        match bytes[start..] {
            [b'-', b' ', first, ..] if first != b'-' && !first.is_ascii_whitespace() => {
                items.push(start);
            }
            [b' ' | b'\t' | b'\r' | b'\n', ..] => {}
            _ => {
                cut_list(&items, &mut found);
                items.clear();
            }
        }
    }
    cut_list(&items, &mut found);
    found
}

/// Adds the stretches of a list whose items begin at these offsets. Its first and last items stay
/// out of them, and a short list is not cut at all.
fn cut_list(items: &[usize], stretches: &mut Vec<Range<usize>>) {
    let [_, second, .., last] = *items else {
        return;
    };
    if last - second < FULL_STRETCH_BYTES {
        return;
    }
    let mut start = second;
    for &item in &items[2..] {
        if item - start >= FULL_STRETCH_BYTES || item == last {
            stretches.push(start..item);
            start = item;
        }
    }
}

impl<'a> Stretch<'a> {
    /// A reader of these items alone.
    pub fn reader(self) -> MarkdownReader<'a> {
        let mut reader = MarkdownReader::blank(self.text, self.file);
        reader.region = self.region;
        reader.locale = self.locale;
        reader.read_part(self.range);
        reader
    }
}

impl<'a> MarkdownReader<'a> {
    /// A reader that stops at `end`, until it is told to [go on](Self::read_part).
    pub fn up_to(end: usize, text: &'a str, file: u32) -> Self {
        let mut reader = Self::past_front_matter(text, file);
        reader.read_part(reader.offset..end.max(reader.offset));
        reader
    }

    /// Goes on with this part of the text.
    pub fn read_part(&mut self, range: Range<usize>) {
        let defines_links = self.begin_markdown(range);
        let cut = self.cut.get_or_insert_default();
        // A link's definition makes a link of its name, anywhere in the document.
        cut.needs_context |= defines_links;
    }

    /// The stretch at `range`, if what was read last is indeed a list of statements.
    pub fn pass_over(&self, range: Range<usize>) -> Option<Stretch<'a>> {
        self.cut.as_ref()?.in_statements.then_some(Stretch {
            text: self.text,
            file: self.file,
            range,
            region: self.region,
            locale: self.locale,
        })
    }

    /// Whether all that was read would surely be read alike if the document were not cut.
    pub fn is_unharmed_by_cuts(&self) -> bool {
        self.diagnostics.is_empty() && self.cut.as_ref().is_none_or(|cut| !cut.needs_context)
    }

    /// Whether all that was read is one list of statements, as a stretch should be.
    pub fn has_read_one_list(&self) -> bool {
        let cut = self.cut.as_ref();
        cut.is_some_and(|cut| cut.blocks == 1 && cut.in_statements)
    }

    /// A blank line between any two items of a list makes paragraphs of the text of all of them,
    /// and that line may be beyond a cut. This looks for what would then be a finding.
    pub(super) fn check_as_paragraphs(&mut self, item: &ListItem<'_>) {
        let Some(cut) = &mut self.cut else {
            return;
        };
        let first_child = item.children.first();
        cut.needs_context |= first_child.is_some_and(|child| item.span.end > child.span.start);

        let source = self.source(item.whole.clone()).trim_ascii_start();
        let line = after_marker(source).unwrap_or(source).trim_ascii_start();
        self.check_line(item.whole.end - line.len());
    }
}
