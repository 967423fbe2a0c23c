//! Rewrites a document's statements in their canonical form, and nothing else in it.
//!
//! Each top-level item is printed from its tree and put in place of its old text. The result is
//! then parsed again if it differs, and refused unless it says the same.

use std::ops::Range;

use super::markdown::{ItemState, ListItem};
use super::print::{self, PrintedItem, Printer};
use super::tree::{Document, WithoutSpans};
use super::{Locale, codes, parse, parse_observed, with_line_feeds};
use crate::diagnostic::Diagnostic;

/// Text to put in place of some bytes of the document.
struct Edit {
    range: Range<usize>,
    replacement: String,
}

/// `text` with canonical statements, translated if `to` is given.
///
/// # Errors
///
/// The document's syntax errors, if it has any. A result that would not say the same as `text` is
/// refused too.
pub fn format(text: &str, to: Option<Locale>) -> Result<String, Vec<Diagnostic>> {
    let text = &*with_line_feeds(text);
    let first_line = text.split('\n').next().unwrap_or_default();
    let line_end = if first_line.ends_with('\r') {
        "\r\n"
    } else {
        "\n"
    };

    let observed = parse_observed(text, 0, |item, statement, locale| {
        let mut printed = match statement {
            Some(statement) => Printer::new(to.unwrap_or(locale)).statement(statement),
            None => struck(text, item),
        };
        keep_struck(text, item, 1, &mut printed);
        printed.numbered = false;
        Edit {
            range: extent(text, item),
            replacement: print::text(&printed, line_end),
        }
    });
    let mut before = observed.parsed;
    let mut edits = observed.notes;
    before.diagnostics.retain(Diagnostic::is_error);
    if !before.diagnostics.is_empty() {
        return Err(before.diagnostics);
    }
    for (section, span) in observed.headings {
        // Either locale may have the English `reins:` headings, so they are never put into Korean.
        if section.holds_statements() || to == Some(Locale::English) {
            edits.push(Edit {
                range: span.range(),
                replacement: section.heading(to.unwrap_or(before.locale)),
            });
        }
    }
    edits.sort_by_key(|edit| edit.range.start);

    let formatted = apply(text, &edits);
    if formatted == text {
        return Ok(formatted);
    }
    let after = parse(&formatted, 0);
    let has_errors = after.diagnostics.iter().any(Diagnostic::is_error);
    let rewritten = after.document.without_spans();
    if has_errors || before.document.without_spans() != rewritten {
        let with_spans = parse(text, 0).document;
        return Err(vec![changed_meaning(&with_spans, &rewritten)]);
    }
    Ok(formatted)
}

/// The finding for the first statement of `original` that is not in `rewritten`, which has no
/// spans.
fn changed_meaning(original: &Document, rewritten: &Document) -> Diagnostic {
    let definition = first_changed(&original.definitions, &rewritten.definitions);
    let span = definition
        .map(|definition| definition.span)
        .or_else(|| Some(first_changed(&original.rules, &rewritten.rules)?.span))
        .or_else(|| Some(first_changed(&original.cases, &rewritten.cases)?.span));
    codes::UNFORMATTABLE.at(
        span.unwrap_or_default(),
        "rewriting this would change what the document says",
        "Put any bare words here in quotation marks, and take the indent off any commentary \
         that follows.",
    )
}

fn first_changed<'a, T>(original: &'a [T], rewritten: &[T]) -> Option<&'a T>
where
    T: Clone + PartialEq + WithoutSpans,
{
    for (index, statement) in original.iter().enumerate() {
        if rewritten.get(index) != Some(&statement.clone().without_spans()) {
            return Some(statement);
        }
    }
    None
}

/// `text` with `edits`, which are in order and do not overlap.
fn apply(text: &str, edits: &[Edit]) -> String {
    let mut edited = String::with_capacity(text.len());
    let mut copied_to = 0;
    for Edit { range, replacement } in edits {
        edited += text.get(copied_to..range.start).unwrap_or_default();
        edited += replacement;
        copied_to = range.end;
    }
    edited + text.get(copied_to..).unwrap_or_default()
}

/// An item's lines, from its indent to its last mark.
fn extent(text: &str, item: &ListItem<'_>) -> Range<usize> {
    let source = text.get(item.whole.clone()).unwrap_or_default();
    let marker = item.whole.end - source.trim_ascii_start().len();
    let start = text
        .get(..marker)
        .unwrap_or_default()
        .trim_end_matches([' ', '\t'])
        .len();
    start..item.whole.start + source.trim_ascii_end().len()
}

/// A struck item as it was written, less its marker and its indent.
fn struck(text: &str, item: &ListItem<'_>) -> PrintedItem {
    let source = text.get(extent(text, item)).unwrap_or_default();
    let (marker, content) = source.split_at(source.find('~').unwrap_or(0));
    let indent = columns(marker);
    let mut lines = Vec::new();
    for line in content.lines() {
        let rest = line.trim_ascii_start();
        let (own_indent, _) = line.split_at(line.len() - rest.len());
        if rest.is_empty() {
            lines.push(String::new());
        } else {
            lines.push(" ".repeat(columns(own_indent).saturating_sub(indent)) + rest);
        }
    }
    let text = lines.join("\n");
    PrintedItem {
        text,
        children: Vec::new(),
        numbered: item.numbered,
        source_offset: item.span.start,
    }
}

/// How wide the start of a line is. Markdown has a tab stop every four columns.
fn columns(start: &str) -> usize {
    start.chars().fold(0, |column, c| match c {
        '\t' => column / 4 * 4 + 4,
        _ => column + 1,
    })
}

/// Puts the struck items under `item`, which are `depth` below `printed`, back where they stood.
fn keep_struck(text: &str, item: &ListItem<'_>, depth: usize, printed: &mut PrintedItem) {
    for child in &item.children {
        match child.state {
            ItemState::Struck => insert(struck(text, child), depth, printed),
            _ => keep_struck(text, child, depth + 1, printed),
        }
    }
}

/// Puts `item` in its old order, `depth` levels under `parent` or as near to that as there is a
/// place.
fn insert(item: PrintedItem, depth: usize, parent: &mut PrintedItem) {
    let siblings = &mut parent.children;
    let index = siblings.partition_point(|sibling| sibling.source_offset < item.source_offset);
    match siblings[..index].last_mut() {
        Some(above) if depth > 1 && !above.text.starts_with('~') => insert(item, depth - 1, above),
        _ => siblings.insert(index, item),
    }
}
