//! A change to the text of a document.

use super::Span;

/// Text to put in the place of a span.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SourceEdit {
    pub span: Span,
    pub replacement: String,
}

impl SourceEdit {
    /// An edit of these bytes of a program's first source.
    pub fn new(range: std::ops::Range<usize>, replacement: impl Into<String>) -> Self {
        Self {
            span: Span::new(0, range),
            replacement: replacement.into(),
        }
    }

    /// `text` with `edits`, which must not overlap.
    pub fn apply_all<'e>(text: &str, edits: impl IntoIterator<Item = &'e Self>) -> String {
        let mut edits: Vec<_> = edits.into_iter().collect();
        edits.sort_by_key(|edit| edit.span);
        let mut edited = String::with_capacity(text.len());
        let mut copied_to = 0;
        for edit in edits {
            let range = edit.span.range();
            edited += text.get(copied_to..range.start).unwrap_or_default();
            edited += &edit.replacement;
            copied_to = range.end;
        }
        edited + text.get(copied_to..).unwrap_or_default()
    }
}
