//! Tries one line against the real parser, in the smallest document that has a place for it.

use crate::diagnostic::Source;
use crate::eval::fold_constant;
use crate::program::{Bundle, Context};
use crate::syntax::Locale;
use crate::syntax::outline::{Lexeme, Outline, OutlineLine, Section};
use crate::syntax::tree::{Document, WithoutSpans};

/// The codes of the findings which say that a line's words are wrong, whatever its names are.
pub const WORDING_CODES: [&str; 4] = [
    "unreadable-statement",
    "name-without-backticks",
    "misplaced-and-or",
    "bare-word",
];

/// What a line must say, going by where it stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LineKind {
    Subject,
    Definition,
    Field,
    Rule,
    /// An entry of a list of conditions, without its `and` or `or`.
    Condition,
    Case,
    /// Any line directly under a case.
    Node,
    Feedback,
}

impl LineKind {
    /// `None` for the lines that have no near misses.
    pub fn of(outline: &Outline, line: &OutlineLine) -> Option<Self> {
        let parent = line.parent.map(|index| &outline.lines[index]);
        Some(match (line.section, parent) {
            (Section::Subject, None) => Self::Subject,
            (Section::Definitions, None) => Self::Definition,
            (Section::Definitions, Some(parent)) if parent.heads_shape() => Self::Field,
            (Section::Rules, None) => Self::Rule,
            (Section::Definitions | Section::Rules, Some(_)) => Self::Condition,
            (Section::Cases, None) => Self::Case,
            (Section::Cases, Some(parent)) if parent.parent.is_none() => Self::Node,
            (Section::Cases, Some(_)) => Self::Feedback,
            _ => return None,
        })
    }

    fn section(self) -> Section {
        match self {
            Self::Subject => Section::Subject,
            Self::Definition | Self::Field => Section::Definitions,
            Self::Rule | Self::Condition => Section::Rules,
            Self::Case | Self::Node | Self::Feedback => Section::Cases,
        }
    }

    /// The lines that one of this kind is nested under.
    fn lines_above(self, locale: Locale) -> &'static [&'static str] {
        match (self, locale) {
            (Self::Field, Locale::English) => &["`_` means"],
            (Self::Field, Locale::Korean) => &["`_` 은 다음을 뜻한다"],
            (Self::Condition, Locale::English) => &["`_` when"],
            (Self::Condition, Locale::Korean) => &["다음이면 `_` 이다"],
            (Self::Node, Locale::English) => &["in case of `_`"],
            (Self::Node, Locale::Korean) => &["`_` 의 경우에"],
            (Self::Feedback, Locale::English) => &["in case of `_`", "`_` is a counter rule"],
            (Self::Feedback, Locale::Korean) => &["`_` 의 경우에", "`_` 은 반박 규칙이다"],
            _ => &[],
        }
    }

    /// A good line of this kind, if it is one that the line above it may need.
    fn sample(self, locale: Locale) -> Option<&'static str> {
        match (self, locale) {
            (Self::Field, Locale::English) => Some("has `_` as Text"),
            (Self::Field, Locale::Korean) => Some("`_` 을 가진다, 타입 Text"),
            (Self::Condition, Locale::English) => Some("`_` is empty"),
            (Self::Condition, Locale::Korean) => Some("`_` 이 비어 있으면"),
            _ => None,
        }
    }
}

/// The place of a line.
#[derive(Clone, Copy)]
pub struct Probe {
    pub kind: LineKind,
    /// The kind of the lines that are nested under it.
    pub below: Option<LineKind>,
    pub locale: Locale,
    /// Whether it is in a gate or a turn, where bare words are never text.
    pub is_strict: bool,
}

/// What the parser makes of a line.
pub enum ProbeResult {
    Refused,
    /// It is read, but some of its words only as bare text.
    BareWords,
    /// A document without spans, to compare with that of another wording.
    Read(Box<Document>),
}

impl Probe {
    /// The tokens of `line`, with their places in it.
    pub fn lexemes(&self, line: &str) -> Vec<Lexeme> {
        let heading = Section::Rules.heading(self.locale);
        let start = format!("## {heading}\n- ");
        let outline = Outline::of(&format!("{start}{line}"));
        let first = outline.lines.into_iter().next().filter(|it| !it.is_broken);
        let mut lexemes = first.map(|it| it.lexemes).unwrap_or_default();
        for lexeme in &mut lexemes {
            lexeme.range = lexeme.range.start - start.len()..lexeme.range.end - start.len();
        }
        lexemes
    }

    pub fn read(&self, line: &str) -> ProbeResult {
        let source = Source {
            name: String::new(),
            text: self.document_with(line).into(),
        };
        let bundle = Bundle::read(source, &Vec::new());
        let (program, findings) = bundle.resolve(Context::Gate, fold_constant);
        let is_refused = findings.iter().any(|finding| {
            let is_of_syntax = crate::syntax::CODES.contains(&finding.code);
            is_of_syntax && finding.code.name != "missing-section"
        });
        if is_refused {
            ProbeResult::Refused
        } else if findings.iter().any(|it| it.code.name == "bare-word") {
            ProbeResult::BareWords
        } else {
            ProbeResult::Read(Box::new(program.document.without_spans()))
        }
    }

    fn document_with(&self, line: &str) -> String {
        let task = if self.is_strict {
            "## reins:Task\n```\nAnswer.\n```\n"
        } else {
            ""
        };
        let mut text = format!("{task}## {}\n", self.kind.section().heading(self.locale));
        let above = self.kind.lines_above(self.locale).iter().copied();
        let below = self.below.and_then(|kind| kind.sample(self.locale));
        for (depth, line) in above.chain([line]).chain(below).enumerate() {
            text += &format!("{}- {line}\n", "  ".repeat(depth));
        }
        text
    }
}
