//! A document's statements as lines of tokens, whether or not they can be parsed.
//!
//! The tree leaves out a statement that has an error. Fixes and editors need those too.

use std::ops::Range;

pub use super::hangul::fitting as fitting_particle;
pub use super::markdown::token::TokenKind;
use super::markdown::{ItemState, ListItem, MarkdownReader};
pub use super::markdown::{SECTIONS, Section};
use super::phrase::Mood;
use super::{Locale, with_line_feeds, wording};
use crate::value::text::nfc;

/// The list items under a document's `tangl:` headings. Struck ones are left out.
#[derive(Debug, Default)]
pub struct Outline {
    /// The language of its first `tangl:` heading.
    pub locale: Locale,
    /// In the order of the text.
    pub lines: Vec<OutlineLine>,
}

/// One list item, without those nested under it.
#[derive(Debug)]
pub struct OutlineLine {
    pub section: Section,
    /// The index of the line that it is nested under.
    pub parent: Option<usize>,
    /// The indexes of the lines that are nested directly under it.
    pub children: Vec<usize>,
    /// Its own text, without its marker.
    pub range: Range<usize>,
    pub lexemes: Vec<Lexeme>,
    /// Whether it holds markup or an open quotation, so that its tokens are not all of it.
    pub is_broken: bool,
}

/// A token that owns its text.
#[derive(Clone, Debug)]
pub struct Lexeme {
    pub kind: TokenKind,
    /// In NFC, without any backticks or quotation marks.
    pub text: String,
    /// With the backticks or quotation marks.
    pub range: Range<usize>,
    /// Whether white space comes before it.
    pub spaced: bool,
}

impl Lexeme {
    /// Whether it is in neither backticks nor quotation marks.
    pub fn is_bare(&self) -> bool {
        matches!(self.kind, TokenKind::Word | TokenKind::Particle)
    }

    /// Whether it is in backticks.
    pub fn is_code(&self) -> bool {
        self.kind == TokenKind::Code
    }

    /// Whether it is one of `words`, which have `|` between them, in any letter case.
    pub fn is(&self, words: &str) -> bool {
        let is_this = |word: &str| self.text.eq_ignore_ascii_case(word);
        self.is_bare() && words.split('|').any(is_this)
    }
}

impl OutlineLine {
    /// Whether this Definition's nested lines are fields. They are, unless it filters a list.
    pub fn heads_shape(&self) -> bool {
        let names = self.lexemes.iter().filter(|it| it.is_code());
        self.parent.is_none() && names.count() <= 1 && !self.lexemes.iter().any(|it| it.is("where"))
    }
}

impl Outline {
    /// Reads the outline of a document.
    pub fn of(text: &str) -> Self {
        let text = with_line_feeds(text);
        let mut markdown = MarkdownReader::new(&text, 0);
        let mut outline = Self::default();
        while let Some((section, item)) = markdown.next_statement() {
            if let Some(section) = section {
                outline.add(&item, section, None);
            }
        }
        outline.locale = markdown.locale();
        outline
    }

    fn add(&mut self, item: &ListItem<'_>, section: Section, parent: Option<usize>) {
        if item.state == ItemState::Struck {
            return;
        }
        let index = self.lines.len();
        if let Some(parent) = parent {
            self.lines[parent].children.push(index);
        }
        let lexemes = item.tokens.iter().map(|token| Lexeme {
            kind: token.kind,
            text: nfc(&token.text).into_owned(),
            range: token.span.range(),
            spaced: token.spaced,
        });
        self.lines.push(OutlineLine {
            section,
            parent,
            children: Vec::new(),
            range: item.span.range(),
            lexemes: lexemes.collect(),
            is_broken: item.state == ItemState::Broken,
        });
        for child in &item.children {
            self.add(child, section, Some(index));
        }
    }

    /// The line whose own text holds `offset`, or ends there.
    pub fn line_at(&self, offset: usize) -> Option<&OutlineLine> {
        let after = self.lines.partition_point(|it| it.range.start <= offset);
        let line = self.lines[..after].last()?;
        (offset <= line.range.end).then_some(line)
    }

    /// The name that `line` declares if it is a rule, even one that cannot be parsed.
    pub fn rule_name<'l>(&self, line: &'l OutlineLine) -> Option<&'l Lexeme> {
        if line.section != Section::Rules || line.parent.is_some() {
            return None;
        }
        let names_last =
            self.locale == Locale::Korean && !line.lexemes.iter().any(|it| it.is("쓰는"));
        if names_last {
            line.lexemes.iter().rfind(|it| it.is_code())
        } else {
            line.lexemes.first().filter(|it| it.is_code())
        }
    }
}

/// Whether `text` has a `tangl:` or a `reins:` heading.
pub fn has_sections(text: &str) -> bool {
    let text = with_line_feeds(text);
    let mut markdown = MarkdownReader::new(&text, 0);
    while markdown.headings.is_empty() && markdown.next_statement().is_some() {}
    !markdown.headings.is_empty()
}

/// Every wording of `locale`, with `gap` in each of its slots.
pub fn wordings(locale: Locale, gap: &str) -> impl Iterator<Item = String> {
    wording::all().map(move |phrase| phrase.say(locale, Mood::Sentence, &[gap; 4]))
}
