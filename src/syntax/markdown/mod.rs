//! Finds a document's sections, and the list items in them that are statements.
//!
//! pulldown-cmark decides what is a heading or a list item, so what runs is what a reader sees
//! rendered. `hazard` reports text that looks like a statement in an editor but is not one.

mod block;
mod hazard;
mod heading;
mod item;
mod particles;
mod section;
mod stretch;
mod table;
pub mod token;

use std::ops::Range;

pub use heading::{SECTIONS, Section};
pub use item::{ItemState, ListItem};
use pulldown_cmark::{CodeBlockKind, Event, OffsetIter, Options, Parser, Tag, TagEnd};
pub use stretch::{Stretch, stretches};

use super::tree::Document;
use super::{Locale, MAX_BYTES, MAX_DEPTH, codes};
use crate::diagnostic::{Diagnostic, Span};

/// How many markers may begin a line: far more than a rule of dashes has. Lesser depths are refused
/// where they stand.
const MAX_MARKERS: usize = 1000;

/// The part of the document that is being read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Region {
    /// Under no heading of ours.
    Commentary,
    In(Section),
    /// Under a heading that was refused.
    Unread,
}

/// One pass over the Markdown, which stops at each statement.
pub struct MarkdownReader<'a> {
    text: &'a str,
    file: u32,
    events: Option<OffsetIter<'a>>,
    /// Where the text of `events` begins: after any front matter, or after a cut.
    offset: usize,
    /// Present if this reads only some parts of the text.
    cut: Option<stretch::CutState>,
    region: Region,
    /// Set by the first `tangl:` heading.
    locale: Option<Locale>,
    hazards: hazard::HazardState,
    /// The numbering of the open top-level list of statements.
    list: Option<item::Numbering>,
    /// The number of the last numbered statement in this section.
    last_number: u64,
    /// The fenced blocks or tables seen so far in a `reins:` section.
    content_blocks: usize,
    /// The section that each heading opens, and the span of its text.
    pub headings: Vec<(Section, Span)>,
    /// Whether an error has been reported that may have hidden a section.
    pub may_hide_sections: bool,
    /// This reader fills in the parts that are not statements.
    pub document: Document,
    pub diagnostics: Vec<Diagnostic>,
}

/// The finding for a file that is larger than [`MAX_BYTES`].
pub fn too_large(file: u32) -> Diagnostic {
    codes::TOO_LARGE.at(
        Span::new(file, 0..0),
        "the document is larger than 16 MiB",
        "Move long lists into files and load them with `reads`, or split the document.",
    )
}

/// Why `text` is not even given to the Markdown parser, which keeps every open list and quotation
/// in memory.
fn refuse_outright(text: &str, file: u32) -> Option<Diagnostic> {
    if text.len() > MAX_BYTES {
        return Some(too_large(file));
    }
    let bytes = text.as_bytes();
    let mut line_starts = memchr::memchr_iter(b'\n', bytes).map(|end| end + 1);
    let mut start = 0;
    loop {
        let next = line_starts.next();
        let line = text.get(start..next.unwrap_or(text.len()))?;
        if line.len() > MAX_MARKERS && opens_too_many_lists(line.lines().next()?) {
            break;
        }
        start = next?;
    }
    Some(codes::TOO_DEEP.at(
        Span::new(file, start..start + 1),
        format!("lists or quotations nest more than {MAX_DEPTH} deep here"),
        "Remove the marks that begin this line.",
    ))
}

/// Whether `line` begins with a huge run of markers, as in `> - > - > -`.
fn opens_too_many_lists(line: &str) -> bool {
    let is_marker = |(mark, next): &(u8, u8)| {
        *mark == b'>' || (b"-+*.)".contains(mark) && next.is_ascii_whitespace())
    };
    let leading_marks = line
        .bytes()
        .take_while(|byte| b">-+*.) \t0123456789".contains(byte));
    let mut markers = leading_marks.zip(line.bytes().skip(1)).filter(is_marker);
    markers.nth(MAX_MARKERS).is_some()
}

impl<'a> MarkdownReader<'a> {
    /// A reader of all of `text`.
    pub fn new(text: &'a str, file: u32) -> Self {
        let mut reader = Self::past_front_matter(text, file);
        reader.begin_markdown(reader.offset..reader.text.len());
        reader
    }

    fn past_front_matter(whole: &'a str, file: u32) -> Self {
        let refusal = refuse_outright(whole, file);
        let text = if refusal.is_some() { "" } else { whole };
        let (front_matter, offset) = block::front_matter(text);
        let mut reader = Self::blank(text, file);
        reader.offset = offset;
        if let Some(error) = refusal {
            reader.report_hiding(error);
        }
        reader.keep_front_matter(front_matter);
        reader
    }

    /// A reader that has been given none of `text` to read.
    fn blank(text: &'a str, file: u32) -> Self {
        Self {
            text,
            file,
            events: None,
            offset: 0,
            cut: None,
            region: Region::Commentary,
            locale: None,
            hazards: hazard::HazardState::default(),
            list: None,
            last_number: 0,
            content_blocks: 0,
            headings: Vec::new(),
            may_hide_sections: false,
            document: Document::default(),
            diagnostics: Vec::new(),
        }
    }

    /// Takes the events from this part of the text, and tells whether it defines any link.
    fn begin_markdown(&mut self, range: Range<usize>) -> bool {
        let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH;
        self.offset = range.start;
        let parser = Parser::new_ext(self.source(range), options);
        let defines_links = parser.reference_definitions().iter().next().is_some();
        self.events = Some(parser.into_offset_iter());
        defines_links
    }

    /// English, until a heading says otherwise.
    pub fn locale(&self) -> Locale {
        self.locale.unwrap_or_default()
    }

    /// The span of these bytes of the document.
    pub fn span(&self, range: Range<usize>) -> Span {
        Span::new(self.file, range)
    }

    /// The next top-level item under a `tangl:` heading. It has no section if that heading was
    /// refused.
    pub fn next_statement(&mut self) -> Option<(Option<Section>, ListItem<'a>)> {
        while let Some((event, range)) = self.next_event() {
            let among_statements = self.among_statements();
            if let Some(cut) = &mut self.cut {
                cut.note(&event, among_statements);
            }
            let Event::Start(tag) = event else {
                continue;
            };
            let section = match self.region {
                Region::In(section) => Some(section),
                Region::Commentary | Region::Unread => None,
            };
            let holds_statements = self.region == Region::Unread || among_statements;
            let holds_prompt = matches!(section, Some(Section::Manual | Section::Task));
            match tag {
                Tag::Heading { level, .. } => self.heading(level, range),
                Tag::List(first_number) if holds_statements => self.begin_list(first_number),
                // Any other list is skipped whole, so this item is a statement.
                Tag::Item => return Some((section, self.top_level_item(range))),
                Tag::CodeBlock(CodeBlockKind::Fenced(_)) if holds_prompt => self.prompt(range),
                Tag::Table(_) if section == Some(Section::Examples) => self.table(),
                _ => self.skip_commentary(),
            }
        }
        None
    }

    /// Makes the findings that only the end of the document shows.
    pub fn finish(&mut self) {
        self.leave_section();
    }

    fn begin_list(&mut self, first_number: Option<u64>) {
        // Commentary may split a numbered list, whose second half goes on or starts again.
        let goes_on = first_number == Some(self.last_number + 1);
        let mut numbering = item::Numbering::after(if goes_on { self.last_number } else { 0 });
        numbering.begin_list(first_number);
        self.list = Some(numbering);
    }

    fn top_level_item(&mut self, range: Range<usize>) -> ListItem<'a> {
        let mut numbering = self.list.take().unwrap_or_default();
        let item = self.item(range, 1, &mut numbering);
        self.last_number = numbering.last;
        self.list = Some(numbering);
        self.check_as_paragraphs(&item);
        item
    }

    /// The next event, with its range in the whole text.
    fn next_event(&mut self) -> Option<(Event<'a>, Range<usize>)> {
        let (event, range) = self.events.as_mut()?.next()?;
        let range = self.meet(&event, &range);
        Some((event, range))
    }

    /// Checks an event of `events`, and gives its range in the whole text. Every event passes
    /// through here.
    #[inline(always)]
    fn meet(&mut self, event: &Event<'_>, range: &Range<usize>) -> Range<usize> {
        let range = range.start + self.offset..range.end + self.offset;
        self.check_hazards(event, &range);
        range
    }

    fn source(&self, range: Range<usize>) -> &'a str {
        self.text.get(range).unwrap_or_default()
    }

    /// The span of the first line of `range`, without the white space around it.
    fn first_line(&self, range: Range<usize>) -> Span {
        let rest = self.source(range.clone()).trim_start();
        let start = range.end - rest.len();
        self.span(start..start + rest.lines().next().unwrap_or_default().trim_end().len())
    }

    /// Reports an error that may have hidden a section.
    fn report_hiding(&mut self, error: Diagnostic) {
        self.may_hide_sections = true;
        self.diagnostics.push(error);
    }

    /// Passes over the rest of the element that is open, showing `each` its events.
    fn rest_of_element(&mut self, mut each: impl FnMut(&mut Self, Event<'a>, Range<usize>)) {
        let mut depth = 0_usize;
        while let Some((event, range)) = self.next_event() {
            match event {
                Event::Start(_) => depth += 1,
                Event::End(_) if depth == 0 => return,
                Event::End(_) => depth -= 1,
                _ => {}
            }
            each(self, event, range);
        }
    }

    fn skip_commentary(&mut self) {
        self.rest_of_element(|reader, event, range| match event {
            Event::Text(_) => reader.check_for_open_comment(range),
            Event::SoftBreak | Event::HardBreak if reader.among_statements() => {
                // No statement is damaged here, so this is only a warning.
                if let Some(mut finding) = reader.swallowed_item(range.end) {
                    finding.code = codes::NOT_A_LIST_ITEM;
                    reader.diagnostics.push(finding);
                }
            }
            Event::End(TagEnd::Heading(_)) if !reader.hazards.in_quotation() => {
                let help = "Remove the marks or spaces before it, so that it starts its line.";
                reader.refuse_false_heading(range, "this heading is inside a list item", help);
            }
            _ => {}
        });
    }
}
