//! One list item: its tokens, the items nested under it, and what Markdown else made of it.

use std::borrow::Cow;
use std::ops::Range;

use pulldown_cmark::{CowStr, Event, Tag, TagEnd};

use super::MarkdownReader;
use super::particles::with_particles;
use super::token::{Lexer, Token};
use crate::diagnostic::{Diagnostic, Span};
use crate::syntax::{Locale, MAX_DEPTH, codes};

/// A list item among the statements.
#[derive(Debug)]
pub struct ListItem<'a> {
    pub tokens: Vec<Token<'a>>,
    pub children: Vec<ListItem<'a>>,
    /// Its own text, or its marker if it has none.
    pub span: Span,
    /// From its marker to the end of its last child, with any white space around them.
    pub whole: Range<usize>,
    pub numbered: bool,
    pub state: ItemState,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ItemState {
    Intact,
    /// All of its text is struck out, so it says nothing.
    Struck,
    /// Its error has been reported.
    Broken,
}

impl ListItem<'_> {
    /// The nested items that are not struck out.
    pub fn live_children(&self) -> impl Iterator<Item = &Self> {
        self.children
            .iter()
            .filter(|child| child.state != ItemState::Struck)
    }
}

/// The numbering of a list.
#[derive(Clone, Copy, Debug, Default)]
pub struct Numbering {
    pub numbered: bool,
    /// The number that the last item should have had.
    pub last: u64,
    /// The number that every item of this list has had so far. Formatters write `1.` on each.
    repeated: Option<u64>,
}

impl Numbering {
    /// The numbering of a list that comes after the item numbered `last`.
    pub fn after(last: u64) -> Self {
        Self {
            last,
            ..Self::default()
        }
    }

    /// Starts a list whose first item has the number `first`, or a bullet.
    pub fn begin_list(&mut self, first: Option<u64>) {
        self.numbered = first.is_some();
        self.repeated = first.filter(|first| *first == self.last + 1);
    }
}

/// How much of an item's text is struck.
#[derive(Default)]
struct Strikes {
    first: Option<Span>,
    /// How many strikes have begun and not ended.
    open: usize,
    /// Whether any text was outside them.
    text_outside: bool,
}

impl Strikes {
    fn cover_all(&self) -> bool {
        self.first.is_some() && !self.text_outside
    }
}

/// What has been read so far of one item.
#[derive(Default)]
struct ItemDraft<'a> {
    lexer: Lexer<'a>,
    strikes: Strikes,
    children: Vec<ListItem<'a>>,
    child_numbering: Numbering,
    /// Only one error is reported for an item.
    error: Option<Diagnostic>,
}

impl<'a> MarkdownReader<'a> {
    /// Reads the item that has just opened, `depth` lists deep.
    pub(super) fn item(
        &mut self,
        whole: Range<usize>,
        depth: usize,
        numbering: &mut Numbering,
    ) -> ListItem<'a> {
        if numbering.numbered {
            self.check_number(whole.clone(), numbering);
        }
        let mut draft = ItemDraft::default();
        // Events are borrowed where they are made, as they are many, and slow to move.
        while let Some(events) = &mut self.events
            && let Some((event, range)) = &events.next()
        {
            let range = self.meet(event, range);
            if let Event::End(TagEnd::Item) = event {
                break;
            }
            self.add_to_item(&mut draft, event, range, depth);
        }

        let ItemDraft {
            lexer,
            strikes,
            children,
            error,
            ..
        } = draft;
        let error = error
            .or_else(|| strikes.first.map(partial_strike))
            .or_else(|| lexer.unclosed().map(unclosed));
        let state = if strikes.cover_all() {
            ItemState::Struck
        } else if let Some(error) = error {
            self.diagnostics.push(error);
            ItemState::Broken
        } else {
            ItemState::Intact
        };
        let tokens = match self.locale() {
            Locale::English => lexer.tokens,
            Locale::Korean => with_particles(lexer.tokens),
        };
        let span = match (tokens.first(), tokens.last()) {
            (Some(first), Some(last)) => first.span.join(last.span),
            _ => self.first_line(whole.clone()),
        };
        ListItem {
            tokens,
            children,
            span,
            whole,
            numbered: numbering.numbered,
            state,
        }
    }

    #[inline(always)]
    fn add_to_item(
        &mut self,
        draft: &mut ItemDraft<'a>,
        event: &Event<'a>,
        range: Range<usize>,
        depth: usize,
    ) {
        let ItemDraft {
            lexer,
            strikes,
            children,
            child_numbering,
            error,
        } = draft;
        let span = self.span(range.clone());
        match event {
            Event::Text(text) => {
                if !strikes.text_outside && strikes.open == 0 {
                    strikes.text_outside = !text.trim_start().is_empty();
                }
                lexer.text(text, span);
            }
            Event::Code(text) => {
                strikes.text_outside |= strikes.open == 0;
                lexer.code(unwrapped(text, self.source(range)), span);
            }
            Event::SoftBreak | Event::HardBreak => {
                if error.is_none() && !lexer.is_enclosed() {
                    *error = self.swallowed_item(range.end);
                }
                lexer.text(&CowStr::Borrowed(" "), span);
            }
            Event::Start(Tag::Strikethrough) => {
                strikes.open += 1;
                strikes.first.get_or_insert(span);
            }
            Event::End(TagEnd::Strikethrough) => strikes.open -= 1,
            Event::End(_) => {}
            // Whatever is nested under a struck line is struck with it.
            Event::Start(_) if strikes.cover_all() && strikes.open == 0 => {
                self.rest_of_element(|_, _, _| {});
            }
            // In a list with blank lines, each item's text is a paragraph.
            Event::Start(Tag::Paragraph) if lexer.tokens.is_empty() && children.is_empty() => {}
            Event::Start(Tag::List(_)) if depth == MAX_DEPTH => {
                *error = Some(too_deep(self.first_line(range)));
                // Its names are kept, so that they are not also reported as unused.
                self.rest_of_element(|_, event, _| {
                    if let Event::Code(name) = event {
                        lexer.code(name.into(), span);
                    }
                });
            }
            Event::Start(Tag::List(first)) => child_numbering.begin_list(*first),
            Event::Start(Tag::Item) => children.push(self.item(range, depth + 1, child_numbering)),
            other => {
                error.get_or_insert_with(|| markup(other, self.first_line(range)));
            }
        }
    }

    /// Counts a numbered item, and reports it if it is written with another number.
    fn check_number(&mut self, item: Range<usize>, numbering: &mut Numbering) {
        let source = self.source(item.clone()).trim_start();
        let digits = source.split(['.', ')']).next().unwrap_or_default();
        let expected = numbering.last + 1;
        let written = digits.parse().unwrap_or(expected);
        numbering.last = expected;
        numbering.repeated = numbering.repeated.filter(|repeated| *repeated == written);
        if written != expected && numbering.repeated.is_none() {
            let start = item.end - source.len();
            let span = self.span(start..start + digits.len());
            let message = format!("this item is numbered {written}, but it is number {expected}");
            let help = format!(
                "Write {expected} here. Numbered items count up from 1, struck ones included."
            );
            self.diagnostics
                .push(codes::NUMBERING.at(span, message, help));
        }
    }
}

/// A code span's content. CommonMark drops the indent of a wrapped line, but pulldown-cmark keeps
/// part of it.
#[inline]
fn unwrapped<'a>(content: &CowStr<'a>, source: &str) -> Cow<'a, str> {
    match content {
        // A line break becomes a space, so content that is borrowed from the source had none.
        CowStr::Borrowed(content) => Cow::Borrowed(content),
        _ if source.contains('\n') => Cow::Owned(joined_lines(source)),
        _ => Cow::Owned(content.to_string()),
    }
}

fn joined_lines(source: &str) -> String {
    let mut joined = String::new();
    for (index, line) in source.trim_matches('`').split('\n').enumerate() {
        let line = line.trim_end_matches('\r');
        if index == 0 {
            joined.push_str(line);
        } else {
            joined.extend([" ", line.trim_ascii_start()]);
        }
    }
    // Markdown takes one space off each end, if both have one.
    let unpadded = joined
        .strip_prefix(' ')
        .and_then(|inner| inner.strip_suffix(' '));
    unpadded.unwrap_or(&joined).to_owned()
}

fn too_deep(span: Span) -> Diagnostic {
    let message = format!("lists nest more than {MAX_DEPTH} deep here");
    let help = "Give the inner conditions a rule of their own, and use it with `holds`.";
    codes::TOO_DEEP.at(span, message, help)
}

/// The finding for Markdown that has no place in a statement.
fn markup(event: &Event<'_>, span: Span) -> Diagnostic {
    const VERBATIM: &str =
        "Remove the marks. If they are part of a text, write it as: text `the text itself`";
    const MOVE: &str =
        "Move it out of the list: leave a blank line before it, and do not indent it.";
    let (what, help) = match event {
        Event::Start(Tag::Emphasis | Tag::Strong) => ("emphasis", VERBATIM),
        Event::Start(Tag::Link { .. } | Tag::Image { .. }) => ("a link", VERBATIM),
        Event::InlineHtml(html) if !html.starts_with("<!--") => ("HTML", VERBATIM),
        Event::InlineHtml(_) | Event::Start(Tag::HtmlBlock) => ("HTML", MOVE),
        Event::Start(Tag::BlockQuote(_)) => (
            "a quotation",
            "Do not start a line with `>`: wrap the statement elsewhere, or move this \
             out of the list.",
        ),
        Event::Start(Tag::CodeBlock(_)) => (
            "a code block",
            "Indent it less, or move it out of the list.",
        ),
        Event::Start(Tag::Paragraph) => ("a second paragraph", MOVE),
        Event::Start(Tag::Heading { .. }) => ("a heading", MOVE),
        Event::Start(Tag::Table(_)) => ("a table", MOVE),
        _ => ("a dividing line", MOVE),
    };
    codes::MARKUP.at(
        span,
        format!("Markdown makes {what} of this, inside a list of statements"),
        help,
    )
}

fn partial_strike(span: Span) -> Diagnostic {
    let help = "Strike the whole item, or delete these words. For a `~` in a text, write: \
                text `the text itself`";
    codes::MARKUP.at(span, "only a part of this statement is struck out", help)
}

fn unclosed(span: Span) -> Diagnostic {
    let help =
        "End it with `\"`. For a text that holds quotation marks, write: text `the text itself`";
    codes::UNCLOSED_TEXT.at(span, "this text has no closing quotation mark", help)
}
