//! Reads all the statements of a document, and gathers them into its tree.
//!
//! A statement means the same whatever stands around it. So the long lists of a large document are
//! cut into stretches, each core reads some, and the results are joined in order.

use super::{BareReading, SampleLine, Statement, StatementParser, case, statement};
use crate::diagnostic::{Diagnostic, Span};
use crate::parallel;
use crate::syntax::markdown::{ItemState, ListItem, MarkdownReader, Section, Stretch, stretches};
use crate::syntax::tree::Document;
use crate::syntax::{Locale, Parsed, codes};

/// A document, and what else was seen while it was read.
pub struct Observed<T> {
    pub parsed: Parsed,
    /// The section that each heading opens, and the span of its text.
    pub headings: Vec<(Section, Span)>,
    /// What the observer made of each item, in order.
    pub notes: Vec<T>,
}

/// Reads a document.
///
/// `observe` is shown each good top-level item with its statement, and each struck one with none.
pub fn document<T: Send>(
    text: &str,
    file: u32,
    reading: BareReading,
    observe: impl Fn(&ListItem<'_>, Option<&Statement>, Locale) -> T + Sync,
) -> Observed<T> {
    let read = |markdown: &mut MarkdownReader<'_>| Part::read(markdown, reading, &observe);
    let (markdown, parts) = read_in_parts(text, file, read).unwrap_or_else(|| {
        let mut markdown = MarkdownReader::new(text, file);
        let whole = read(&mut markdown);
        markdown.finish();
        (markdown, vec![whole])
    });
    join(markdown, parts, reading)
}

/// The statements of one part of a document.
struct Part<T> {
    statements: Vec<Statement>,
    notes: Vec<T>,
    /// It holds the findings.
    parser: StatementParser,
    /// Whether any item stands under Subject, good or bad.
    has_subject: bool,
    has_case: bool,
}

impl<T> Part<T> {
    /// Reads as far as `markdown` goes.
    fn read(
        markdown: &mut MarkdownReader<'_>,
        reading: BareReading,
        observe: impl Fn(&ListItem<'_>, Option<&Statement>, Locale) -> T,
    ) -> Self {
        let mut part = Self {
            statements: Vec::new(),
            notes: Vec::new(),
            parser: StatementParser {
                reading,
                ..StatementParser::default()
            },
            has_subject: false,
            has_case: false,
        };
        while let Some((section, item)) = markdown.next_statement() {
            let locale = markdown.locale();
            if item.state == ItemState::Struck {
                part.notes.push(observe(&item, None, locale));
                continue;
            }
            part.parser.locale = locale;
            part.has_subject |= section == Some(Section::Subject);
            part.has_case |= section == Some(Section::Cases);
            match section.and_then(|section| part.parser.statement(section, &item)) {
                Some(statement) => {
                    part.notes.push(observe(&item, Some(&statement), locale));
                    part.statements.push(statement);
                }
                None => part.parser.note_unread(&item),
            }
        }
        part
    }
}

/// A part that the document's own reader has read, or a stretch that it has passed over.
enum Piece<'a, T> {
    Read(Part<T>),
    Unread(Stretch<'a>),
}

/// The parts of the document in order, with the reader of all that is in no stretch. It is `None`
/// if the document is better read uncut, or must be.
fn read_in_parts<'a, T: Send>(
    text: &'a str,
    file: u32,
    read: impl Fn(&mut MarkdownReader<'_>) -> Part<T> + Sync,
) -> Option<(MarkdownReader<'a>, Vec<Part<T>>)> {
    let stretches = stretches(text);
    let mut markdown = MarkdownReader::up_to(stretches.first()?.start, text, file);
    let mut pieces = vec![Piece::Read(read(&mut markdown))];
    for (index, stretch) in stretches.iter().enumerate() {
        pieces.push(Piece::Unread(markdown.pass_over(stretch.clone())?));
        let next = stretches.get(index + 1);
        let between = stretch.end..next.map_or(text.len(), |next| next.start);
        if !between.is_empty() {
            markdown.read_part(between);
            pieces.push(Piece::Read(read(&mut markdown)));
        }
    }
    markdown.finish();
    if !markdown.is_unharmed_by_cuts() {
        return None;
    }

    let parts = parallel::map(pieces, |piece| match piece {
        Piece::Read(part) => Some(part),
        Piece::Unread(stretch) => {
            let mut markdown = stretch.reader();
            let part = read(&mut markdown);
            (markdown.has_read_one_list() && markdown.is_unharmed_by_cuts()).then_some(part)
        }
    });
    Some((markdown, parts.into_iter().collect::<Option<_>>()?))
}

fn join<T>(
    mut markdown: MarkdownReader<'_>,
    parts: Vec<Part<T>>,
    reading: BareReading,
) -> Observed<T> {
    let has_subject = parts.iter().any(|part| part.has_subject);
    let has_case = parts.iter().any(|part| part.has_case);
    let depends_on_reading = parts.iter().any(|part| part.parser.depends_on_reading);

    let mut document = std::mem::take(&mut markdown.document);
    let statements = parts.iter().flat_map(|part| &part.statements);
    let rules = statements.filter(|statement| matches!(statement, Statement::Rule(_)));
    document.rules.reserve_exact(rules.count());
    let mut diagnostics = Vec::new();
    let mut notes = Vec::new();
    for part in parts {
        diagnostics.extend(part.parser.diagnostics);
        document.unread_names.extend(part.parser.unread_names);
        notes.extend(part.notes);
        for statement in part.statements {
            add(statement, &mut document, &mut diagnostics);
        }
    }

    // A section that another error hides is not also reported as missing.
    if !markdown.may_hide_sections {
        if !has_subject {
            let sample = statement::SUBJECT;
            diagnostics.push(missing_section(Section::Subject, sample, &markdown));
        }
        if !has_case {
            diagnostics.push(missing_section(Section::Cases, case::CASE, &markdown));
        }
    }
    diagnostics.append(&mut markdown.diagnostics);
    diagnostics.sort_by_key(|finding| finding.span);

    let parsed = Parsed {
        document,
        locale: markdown.locale(),
        diagnostics,
        reading: depends_on_reading.then_some(reading),
    };
    Observed {
        parsed,
        headings: markdown.headings,
        notes,
    }
}

fn add(statement: Statement, document: &mut Document, diagnostics: &mut Vec<Diagnostic>) {
    match statement {
        Statement::Subject(name) => match &document.subject {
            None => document.subject = Some(name),
            Some(first) => {
                let message = "the document already has a name";
                let error = codes::REPEATED.at(name.span, message, "Keep one of the two.");
                diagnostics.push(error.and(first.span, "it is named here"));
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
