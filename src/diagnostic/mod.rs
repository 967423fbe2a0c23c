//! What is wrong with a document, where, and what to do next.

mod built;
mod edit;
mod render;
mod source;

pub use built::{Built, refusal};
pub use edit::SourceEdit;
pub use source::{PositionFinder, Source, Span};

/// Whether a finding stops a document from running. Only an error does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Warning,
    Error,
}

/// A kind of finding. The page of codes is generated from these.
#[derive(Debug, PartialEq, Eq)]
pub struct Code {
    /// What users look it up and silence it by, such as `bad-heading`.
    pub name: &'static str,
    /// Whether it is an error or a warning.
    pub severity: Severity,
    /// What it finds and why that matters, as Markdown.
    pub explanation: &'static str,
}

/// Declares each code once, under its explanation, and lists them all as `CODES`.
macro_rules! codes {
    ($($(#[doc = $doc:literal])+ $severity:ident $constant:ident = $name:literal;)+) => {
        $($(#[doc = $doc])+
        pub const $constant: &$crate::diagnostic::Code = &$crate::diagnostic::Code {
            name: $name,
            severity: $crate::diagnostic::Severity::$severity,
            explanation: concat!($($doc, "\n"),+),
        };)+
        pub const CODES: &[&$crate::diagnostic::Code] = &[$($constant),+];
    };
}
pub(crate) use codes;

impl Code {
    /// The explanation on one line.
    pub fn paragraph(&self) -> String {
        crate::value::text::one_line(self.explanation)
    }

    /// A finding of this kind: what is wrong at `span`, and the next step.
    pub fn at(
        &'static self,
        span: Span,
        message: impl Into<String>,
        help: impl Into<String>,
    ) -> Diagnostic {
        Diagnostic {
            code: self,
            span,
            message: message.into(),
            help: help.into(),
            related: Vec::new(),
            fix: Vec::new(),
        }
    }
}

/// One finding in a document.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    /// Its kind.
    pub code: &'static Code,
    /// The text that is underlined.
    pub span: Span,
    /// What is wrong.
    pub message: String,
    /// The next step.
    pub help: String,
    /// Other places that explain it, each with a label.
    pub related: Vec<(Span, String)>,
    /// The edits that mend it, if it has one reading. Only `reins check` and editors look for them.
    pub fix: Vec<SourceEdit>,
}

impl Diagnostic {
    /// Adds another place that explains the finding.
    #[must_use]
    pub fn and(mut self, span: Span, label: impl Into<String>) -> Self {
        self.related.push((span, label.into()));
        self
    }

    /// Whether it stops the document from running.
    pub fn is_error(&self) -> bool {
        self.code.severity == Severity::Error
    }

    /// Whether it says the same as `other` about the same place. Where their related places are
    /// does not count: one fault may be reached from several.
    fn repeats(&self, other: &Self) -> bool {
        self.span == other.span
            && self.code == other.code
            && self.message == other.message
            && self.help == other.help
            && self.labels().eq(other.labels())
    }

    fn labels(&self) -> impl Iterator<Item = &String> {
        self.related.iter().map(|(_, label)| label)
    }
}
