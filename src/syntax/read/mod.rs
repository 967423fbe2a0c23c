//! List items to the tree. Each line is parsed on its own, so a bad one costs only itself.
//!
//! There are two levels. [`StatementParser`] walks the nested list items and collects findings.
//! For each item's line it runs a nom parser, which is a plain function of a `TokenStream`.
//!
//! | File | Holds |
//! |---|---|
//! | `line`, `list` | running a parser on one item, and on a nested list of conditions |
//! | `statement`, `ground`, `case`, `condition`, `predicate` | the grammar of statements |
//! | `value`, `choice`, `atom`, `number`, `time` | the grammar of values |
//! | `input`, `phrases` | the tokens as nom's input, and matching a wording against them |
//! | `explain` | the message for a line that no wording matched |

mod atom;
mod case;
mod choice;
mod condition;
mod explain;
mod ground;
mod input;
mod line;
mod list;
mod number;
mod phrases;
mod predicate;
mod statement;
mod time;
mod value;

pub use input::BareReading;

use super::markdown::token::TokenKind;
use super::markdown::{ItemState, ListItem, MarkdownReader, Section};
use super::tree::{Case, Definition, Document, Endpoint, Name, Rule, See, Trigger};
use super::{Locale, Localized, Parsed, codes};
use crate::diagnostic::Diagnostic;
use crate::value::Text;
use crate::value::text::nfc;

/// What a top-level item says.
#[derive(Debug)]
pub enum Statement {
    Subject(Name),
    See(See),
    Definition(Definition),
    Rule(Rule),
    Case(Case),
    Endpoint(Endpoint),
    Trigger(Trigger),
}

/// A good line for some place in a document, to show beside a bad one.
type SampleLine = Localized<&'static str>;

/// Reads all the statements of a document.
///
/// `observe` is shown each good top-level item with its statement, and each struck one with none.
pub fn document(
    markdown: &mut MarkdownReader<'_>,
    reading: BareReading,
    mut observe: impl FnMut(&ListItem<'_>, Option<&Statement>, Locale),
) -> Parsed {
    let mut parser = StatementParser {
        reading,
        ..StatementParser::default()
    };
    let mut has_subject = false;
    let mut has_case = false;
    while let Some((section, item)) = markdown.next_statement() {
        parser.locale = markdown.locale();
        if item.state == ItemState::Struck {
            observe(&item, None, parser.locale);
            continue;
        }
        has_subject |= section == Some(Section::Subject);
        has_case |= section == Some(Section::Cases);
        match section.and_then(|section| parser.statement(section, &item)) {
            Some(statement) => {
                observe(&item, Some(&statement), parser.locale);
                parser.add(statement, &mut markdown.document);
            }
            None => parser.note_unread(&item),
        }
    }

    let mut diagnostics = parser.diagnostics;
    // A section that another error hides is not also reported as missing.
    if !markdown.may_hide_sections {
        if !has_subject {
            diagnostics.push(missing_section(
                Section::Subject,
                statement::SUBJECT,
                markdown,
            ));
        }
        if !has_case {
            diagnostics.push(missing_section(Section::Cases, case::CASE, markdown));
        }
    }
    diagnostics.append(&mut markdown.diagnostics);
    diagnostics.sort_by_key(|finding| finding.span);

    let mut document = std::mem::take(&mut markdown.document);
    document.unread_names = parser.unread_names;
    Parsed {
        document,
        locale: markdown.locale(),
        diagnostics,
        reading: parser.depends_on_reading.then_some(reading),
    }
}

/// The finding for a required section that is absent or has no items.
fn missing_section(
    section: Section,
    sample: SampleLine,
    markdown: &MarkdownReader<'_>,
) -> Diagnostic {
    let locale = markdown.locale();
    let sample = sample.get(locale);
    let heading = section.heading(locale);
    match markdown
        .headings
        .iter()
        .find(|(other, _)| *other == section)
    {
        Some((_, span)) => codes::MISSING_SECTION.at(
            *span,
            format!("`{heading}` is empty"),
            format!("Add a list item: - {sample}"),
        ),
        None => codes::MISSING_SECTION.at(
            markdown.span(0..0),
            format!("the document has no `{heading}` section"),
            format!("Add the heading `## {heading}`, and under it a list item: - {sample}"),
        ),
    }
}

/// Parses the list items of one document. A method that gives `None` has reported why.
#[derive(Default)]
struct StatementParser {
    locale: Locale,
    reading: BareReading,
    /// Whether any line might say something else under another `reading`.
    depends_on_reading: bool,
    diagnostics: Vec<Diagnostic>,
    /// Becomes [`Document::unread_names`].
    unread_names: Vec<Text>,
}

impl StatementParser {
    fn add(&mut self, statement: Statement, document: &mut Document) {
        match statement {
            Statement::Subject(name) => match &document.subject {
                None => document.subject = Some(name),
                Some(first) => {
                    let message = "the document already has a name";
                    let error = codes::REPEATED.at(name.span, message, "Keep one of the two.");
                    self.diagnostics
                        .push(error.and(first.span, "it is named here"));
                }
            },
            Statement::See(see) => document.sees.push(see),
            Statement::Definition(definition) => document.definitions.push(definition),
            Statement::Rule(rule) => document.rules.push(rule),
            Statement::Case(case) => document.cases.push(case),
            Statement::Endpoint(endpoint) => document.endpoints.push(endpoint),
            Statement::Trigger(trigger) => document.triggers.push(trigger),
        }
    }

    /// Notes the names in an item that is left out of the tree, and in the items under it.
    fn note_unread(&mut self, item: &ListItem<'_>) {
        for token in &item.tokens {
            if token.kind == TokenKind::Code {
                self.unread_names.push(Text::from(&*nfc(&token.text)));
            }
        }
        for child in item.live_children() {
            self.note_unread(child);
        }
    }

    /// Reports `error`, and gives `None` for the caller to return.
    fn refuse<T>(&mut self, error: Diagnostic) -> Option<T> {
        self.diagnostics.push(error);
        None
    }
}
