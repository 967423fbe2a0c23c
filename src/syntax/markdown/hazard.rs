//! Slips in the Markdown that would silently turn statements into commentary.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Tag, TagEnd};

use super::heading::Heading;
use super::{MarkdownReader, Region, Section};
use crate::diagnostic::Diagnostic;
use crate::syntax::codes;

/// What must be remembered from one event to the next.
#[derive(Debug, Default)]
pub struct HazardState {
    /// How many block quotations are open.
    quotations: usize,
    /// In a code block: where its content so far ends.
    code_end: Option<usize>,
    /// Whether that code block is fenced, and not indented.
    fenced: bool,
    /// Where the last row that is in no table ends.
    stray_row_end: usize,
}

impl HazardState {
    pub fn in_quotation(&self) -> bool {
        self.quotations > 0
    }
}

impl MarkdownReader<'_> {
    /// Sees every event, whoever reads it.
    #[inline(always)]
    pub(super) fn check_hazards(&mut self, event: &Event<'_>, range: &Range<usize>) {
        match event {
            Event::Text(_) => self.hazards.code_end = self.hazards.code_end.map(|_| range.end),
            Event::Code(_) | Event::Start(Tag::Item) | Event::End(TagEnd::Item) => {}
            _ => self.check_rarer_event(event, range),
        }
    }

    fn check_rarer_event(&mut self, event: &Event<'_>, range: &Range<usize>) {
        if self.region == Region::In(Section::Examples) {
            self.check_for_stray_row(event, range);
        }
        match event {
            Event::Start(Tag::BlockQuote(_)) => self.hazards.quotations += 1,
            Event::End(TagEnd::BlockQuote(_)) => self.hazards.quotations -= 1,
            Event::Start(Tag::CodeBlock(kind)) => {
                self.hazards.fenced = matches!(kind, CodeBlockKind::Fenced(_));
                self.hazards.code_end = Some(self.first_line(range.clone()).end as usize);
            }
            Event::End(TagEnd::CodeBlock) => {
                if let Some(content_end) =
                    self.hazards.code_end.take().filter(|_| self.hazards.fenced)
                {
                    self.check_fence(range.clone(), content_end);
                }
            }
            Event::Start(Tag::HtmlBlock) => self.check_html(range.clone()),
            Event::Start(Tag::Paragraph | Tag::TableRow) => self.check_line(range.start),
            Event::SoftBreak | Event::HardBreak => self.check_line(range.end),
            _ => {}
        }
    }

    fn check_for_stray_row(&mut self, event: &Event<'_>, range: &Range<usize>) {
        let start = match event {
            // A quotation takes in the unmarked lines that follow it.
            Event::SoftBreak | Event::HardBreak => range.end,
            _ if self.hazards.in_quotation() => return,
            Event::Start(
                Tag::Paragraph | Tag::Heading { .. } | Tag::CodeBlock(CodeBlockKind::Indented),
            ) => range.start,
            _ => return,
        };
        self.check_row(start..self.text.len());
    }

    /// Reports the first line of `range`, which is in no table, if it was meant as an example.
    fn check_row(&mut self, range: Range<usize>) {
        let span = self.first_line(range);
        let Range { start, end } = span.range();
        let line = self.source(start..end);
        let columns = self
            .document
            .examples
            .last()
            .map_or(0, |table| table.header.len());
        let outside_code = line.split('`').step_by(2);
        let bars: usize = outside_code.map(|part| part.matches('|').count()).sum();
        let has_cells = bars > 0 && bars + 1 == columns && !line.starts_with(['>', '#']);
        if !line.starts_with('|') && !has_cells {
            return;
        }
        // Of several such rows together, only the first is reported.
        let follows_another = self
            .source(self.hazards.stray_row_end..start)
            .trim_start()
            .is_empty();
        self.hazards.stray_row_end = end;
        if !follows_another {
            self.content_blocks += 1;
            let help = "Remove the blank line or the note that parts it from its table. \
                        A new table begins with a row of column names and a row of `|---|`, \
                        with as many cells.";
            let message = "this row is not part of a table, so it would never be judged";
            self.diagnostics
                .push(codes::SECTION_CONTENT.at(span, message, help));
        }
    }

    /// The finding for a wrapped line at `start` that was meant as a numbered item. Only `1.` can
    /// begin a list there.
    pub(super) fn swallowed_item(&self, start: usize) -> Option<Diagnostic> {
        let span = self.first_line(start..self.text.len());
        let line = self.source(span.range());
        let rest = after_marker(line)
            .filter(|rest| rest.starts_with([' ', '\t']) && rest.contains('`'))?;
        let marker = line
            .strip_suffix(rest)
            .filter(|marker| marker.ends_with(['.', ')']))?;
        let message =
            format!("Markdown reads a list that starts at `{marker}` as more of the line above");
        let help = "Renumber the list from 1, and line its items up under one another.";
        let start = span.start as usize;
        Some(codes::NUMBERING.at(self.span(start..start + marker.len()), message, help))
    }

    /// Reports a fenced block that has no closing fence of its own.
    fn check_fence(&mut self, block: Range<usize>, content_end: usize) {
        let source = self.source(block.clone()).trim_start();
        let mark = if source.starts_with('~') { '~' } else { '`' };
        let fence = source.split(|c| c != mark).next().unwrap_or_default();
        let closed = self.source(content_end..block.end).contains(mark);
        // A fence that is left open ends at the end of the next one, and takes that one's heading
        // with it.
        let mut after_heading = source
            .lines()
            .skip_while(|line| !line.starts_with("## ") || !is_ours(line));
        let opens = |line: &str| {
            line.strip_prefix(fence)
                .is_some_and(|rest| rest.starts_with(char::is_alphabetic))
        };
        if !closed || after_heading.any(opens) {
            let help = format!("Put a line of {fence} where the block should end.");
            self.report_hiding(codes::LEFT_OPEN.at(
                self.first_line(block),
                "this fence is never closed",
                help,
            ));
        }
    }

    /// Reports an unclosed comment in a block of HTML, and whatever it swallows outside comments.
    fn check_html(&mut self, block: Range<usize>) {
        let mut at = block.start;
        loop {
            let rest = self.source(at..block.end);
            let (shown, comment) = rest.split_at(rest.find("<!--").unwrap_or(rest.len()));
            for line in shown.split_inclusive('\n') {
                self.check_line_in_html(at..at + line.len());
                at += line.len();
            }
            let Some(inside) = comment.strip_prefix("<!") else {
                return;
            };
            match inside.split_once("-->") {
                Some((inside, after)) if !inside.contains("<!--") => at = block.end - after.len(),
                _ => return self.refuse_open_comment(at),
            }
        }
    }

    fn check_line_in_html(&mut self, range: Range<usize>) {
        let help = "Close the HTML above it, and leave a blank line after that.";
        let line = self.source(range.clone()).trim_start();
        if self.hazards.in_quotation() {
            return;
        }
        if line.starts_with('#') {
            self.refuse_false_heading(
                range,
                "Markdown takes this heading for part of the HTML above it",
                help,
            );
        } else if self.region == Region::In(Section::Examples) {
            self.check_row(range);
        } else if self.among_statements()
            && after_marker(line).is_some_and(|rest| rest.starts_with(' '))
        {
            let message = "Markdown takes this item for part of the HTML above it";
            self.report_hiding(codes::HIDDEN_STATEMENT.at(self.first_line(range), message, help));
        }
    }

    /// In a paragraph, Markdown shows the start of an unclosed comment as text.
    pub(super) fn check_for_open_comment(&mut self, text: Range<usize>) {
        let opens = self.source(text.start..self.text.len()).starts_with("<!--");
        if opens && self.hazards.code_end.is_none() && !self.source(0..text.start).ends_with('\\') {
            self.refuse_open_comment(text.start);
        }
    }

    fn refuse_open_comment(&mut self, at: usize) {
        let help = "Put `-->` where the comment should end. One that spans paragraphs must \
                    start its own line.";
        self.report_hiding(codes::LEFT_OPEN.at(
            self.span(at..at + "<!--".len()),
            "this comment is never closed",
            help,
        ));
    }

    /// Checks the line of a paragraph that begins at `start`.
    pub(super) fn check_line(&mut self, start: usize) {
        let rest = self.source(start..self.text.len());
        if rest.starts_with('`') || self.hazards.in_quotation() {
            return;
        }
        let written = rest.split(['\n', '\r']).next().unwrap_or_default();
        let range = start..start + written.len();
        let line = written.trim();
        if line.starts_with(['#', '＃', '\u{feff}']) || is_bare_heading(line) {
            let help = "Start the line with `##` and one ordinary space.";
            return self.refuse_false_heading(
                range,
                "Markdown does not take this line for a heading",
                help,
            );
        }
        if !self.among_statements() || !line.contains('`') {
            return;
        }
        let is_odd_space = |c: char| c.is_whitespace() && !c.is_ascii();
        let oddly_indented = written.trim_ascii_start().starts_with(is_odd_space);
        let has_odd_space = after_marker(line).is_some_and(|rest| {
            rest.starts_with(is_odd_space) || (oddly_indented && rest.starts_with(' '))
        });
        if has_odd_space {
            let message = "a non-breaking space keeps this line from being a list item";
            let help = "Delete the spaces around its marker and type them again.";
            self.report_hiding(codes::HIDDEN_STATEMENT.at(self.first_line(range), message, help));
        } else if line.starts_with("-`") || line.starts_with(['•', '–', '−']) {
            let help = "To make it a statement, start it with a hyphen and a space.";
            self.diagnostics.push(codes::NOT_A_LIST_ITEM.at(
                self.first_line(range),
                "this is not a list item",
                help,
            ));
        }
    }

    /// Reports the first line of `range` if it was meant to open a section, which it cannot do
    /// there.
    pub(super) fn refuse_false_heading(&mut self, range: Range<usize>, message: &str, help: &str) {
        let span = self.first_line(range);
        let line = self.source(span.range());
        let meant = match Heading::of(unmarked(line)) {
            Heading::Commentary => return,
            Heading::Exact(section, locale) => Some((section, locale)),
            Heading::Misspelt(meant) => meant,
        };
        self.refuse_heading(codes::BAD_HEADING.at(span, message, help), meant);
    }

    pub(super) fn among_statements(&self) -> bool {
        matches!(self.region, Region::In(section) if section.holds_statements())
    }
}

fn unmarked(line: &str) -> &str {
    line.trim_matches(['#', '＃', '*', ' '])
}

/// Whether `line` is the heading of a section.
fn is_ours(line: &str) -> bool {
    matches!(Heading::of(unmarked(line)), Heading::Exact(..))
}

/// A section's name alone on a line, perhaps in bold.
fn is_bare_heading(line: &str) -> bool {
    line.len() < 24 && line.contains(':') && is_ours(line)
}

/// What follows the list marker that `line` begins with.
pub(super) fn after_marker(line: &str) -> Option<&str> {
    let after_digits = line.trim_start_matches(|c: char| c.is_ascii_digit());
    if after_digits.len() < line.len() {
        after_digits.strip_prefix(['.', ')'])
    } else {
        line.strip_prefix(['-', '*', '+'])
    }
}
