//! Runs a parser on the line of one list item, and reports why if it fails.

use nom::Parser;

use super::explain::Expectations;
use super::input::{LineContext, NestedList, ParseMode, ParseResult, TokenStream, end};
use super::{SampleLine, StatementParser};
use crate::diagnostic::{Diagnostic, Span};
use crate::syntax::codes;
use crate::syntax::markdown::token::Token;
use crate::syntax::markdown::{ItemState, ListItem};
use crate::value::text::nfc;

/// A parser of one kind of line.
pub type LineParser<T> = fn(TokenStream<'_>) -> ParseResult<'_, T>;

/// A line that was parsed to its end.
pub struct ParsedLine<T> {
    pub found: T,
    /// Whether it referred to the conditions nested under it.
    pub used_list: bool,
}

impl StatementParser {
    /// Parses an item's own line. Its nested items are the caller's to read.
    pub(super) fn line<T>(
        &mut self,
        item: &ListItem<'_>,
        sample: SampleLine,
        parser: LineParser<T>,
    ) -> Option<T> {
        Some(self.line_above_list(item, None, sample, parser)?.found)
    }

    /// Parses an item that can have nothing nested under it.
    pub(super) fn leaf<T>(
        &mut self,
        item: &ListItem<'_>,
        sample: SampleLine,
        parser: LineParser<T>,
    ) -> Option<T> {
        let found = self.line(item, sample, parser)?;
        self.refuse_children(item);
        Some(found)
    }

    /// Parses an item's own line, which may refer to `list`.
    pub(super) fn line_above_list<T>(
        &mut self,
        item: &ListItem<'_>,
        list: Option<&NestedList>,
        sample: SampleLine,
        parser: LineParser<T>,
    ) -> Option<ParsedLine<T>> {
        if item.state == ItemState::Broken {
            return None;
        }
        let context = LineContext::new(&item.tokens, self.locale, item.span, list);
        let parsed = self.parse_all(&context, parser);
        self.depends_on_reading |= context.depends_on_reading.get();
        // Bare words may hide a mistake that a wording which was not tried would have refused.
        if parsed.is_some() && !context.took_bare_words.get() {
            return parsed;
        }

        let context = LineContext::new(&item.tokens, self.locale, item.span, list).thorough();
        let parsed = self.parse_all(&context, parser);
        self.depends_on_reading |= context.depends_on_reading.get();
        if parsed.is_some() {
            return parsed;
        }
        if let Some(error) = context.refusal.take() {
            return self.refuse(*error);
        }
        let expectations = context.expectations?.into_inner();
        let error = self.explain(item, list, &expectations, sample, parser);
        if error.code == codes::BARE_NAME {
            self.note_bare_name(item, error.span);
        }
        self.refuse(error)
    }

    /// Runs `parser`, which must take all of the line.
    fn parse_all<'t, T>(
        &self,
        context: &'t LineContext<'t>,
        parser: LineParser<T>,
    ) -> Option<ParsedLine<T>> {
        let input = TokenStream::new(context).with_reading(self.reading);
        let (rest, (found, ())) = (parser, end).parse(input).ok()?;
        Some(ParsedLine {
            found,
            used_list: rest.is(ParseMode::USED_LIST),
        })
    }

    /// The finding for a line that no wording matched.
    fn explain<T>(
        &self,
        item: &ListItem<'_>,
        list: Option<&NestedList>,
        expectations: &Expectations,
        sample: SampleLine,
        parser: LineParser<T>,
    ) -> Diagnostic {
        let parses = |tokens: &[Token<'_>]| {
            let context = LineContext::new(tokens, self.locale, item.span, list);
            self.parse_all(&context, parser).is_some()
        };
        if let Some(error) = expectations.keyword_as_name(&item.tokens, self.locale, parses) {
            return error;
        }
        let sample = sample.get(self.locale);
        expectations.explain(&item.tokens, item.span, self.locale, sample)
    }

    /// Notes the words at `span` as an unread name. They lack only their backticks.
    fn note_bare_name(&mut self, item: &ListItem<'_>, span: Span) {
        let words: Vec<_> = item
            .tokens
            .iter()
            .filter(|token| (span.start..span.end).contains(&token.span.start))
            .map(|token| nfc(&token.text))
            .collect();
        self.unread_names.push(words.join(" ").into());
    }

    /// Whether `parser` would match the start of an item's line. Nothing is reported.
    pub(super) fn starts_like<T>(&self, item: &ListItem<'_>, parser: LineParser<T>) -> bool {
        let context = LineContext::new(&item.tokens, self.locale, item.span, None);
        parser(TokenStream::new(&context)).is_ok()
    }

    /// Reports anything that is nested under `item`.
    pub(super) fn refuse_children(&mut self, item: &ListItem<'_>) {
        let Some(first) = item.live_children().next() else {
            return;
        };
        let error = codes::NESTED_LIST.at(
            first.span,
            "the line above takes no nested list",
            "If it is a statement of its own, line it up with the one above. If it is a further \
             condition, move all the conditions into the nested list.",
        );
        self.diagnostics
            .push(error.and(item.span, "this is complete"));
        for child in item.live_children() {
            self.note_unread(child);
        }
    }

    /// Parses each nested item on its own, leaving out the bad ones.
    pub(super) fn each_child<T>(
        &mut self,
        item: &ListItem<'_>,
        mut parse: impl FnMut(&mut Self, &ListItem<'_>) -> Option<T>,
    ) -> Vec<T> {
        let mut all = Vec::with_capacity(item.children.len());
        for child in item.live_children() {
            match parse(self, child) {
                Some(found) => all.push(found),
                None => self.note_unread(child),
            }
        }
        all
    }
}
