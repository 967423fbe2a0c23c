//! Places in a text as the protocol counts them: lines from 0, and columns in UTF-16 code units.

use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::syntax::with_line_feeds;

#[derive(Clone, Copy, Debug, Default, Deserialize, Serialize)]
pub struct EditorPosition {
    pub line: usize,
    pub character: usize,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, Serialize)]
pub struct EditorRange {
    pub start: EditorPosition,
    pub end: EditorPosition,
}

/// A text, and where its lines start.
#[derive(Clone)]
pub struct IndexedText {
    pub text: Arc<str>,
    line_starts: Arc<[usize]>,
}

impl IndexedText {
    pub fn new(text: Arc<str>) -> Self {
        let with_feeds = with_line_feeds(&text);
        let later = memchr::memchr_iter(b'\n', with_feeds.as_bytes()).map(|at| at + 1);
        let line_starts = std::iter::once(0).chain(later).collect();
        Self { text, line_starts }
    }

    /// The bytes of a line, without its end.
    pub fn line(&self, line: usize) -> Range<usize> {
        let start_of = |line| self.line_starts.get(line).copied();
        let start = start_of(line).unwrap_or(self.text.len());
        let end = start_of(line.saturating_add(1)).unwrap_or(self.text.len());
        start..start + self.at(start..end).trim_end_matches(['\r', '\n']).len()
    }

    pub fn at(&self, range: Range<usize>) -> &str {
        self.text.get(range).unwrap_or_default()
    }

    pub fn position(&self, offset: usize) -> EditorPosition {
        let offset = self.text.floor_char_boundary(offset);
        let line = self.line_starts.partition_point(|start| *start <= offset) - 1;
        let before = self.at(self.line_starts[line]..offset);
        EditorPosition {
            line,
            character: before.encode_utf16().count(),
        }
    }

    /// The offset of `position`. One that is past the end of its line is at that end.
    pub fn offset(&self, position: EditorPosition) -> usize {
        let line = self.line(position.line);
        let mut units = 0;
        for (at, c) in self.at(line.clone()).char_indices() {
            if units >= position.character {
                return line.start + at;
            }
            units += c.len_utf16();
        }
        line.end
    }

    pub fn range(&self, bytes: Range<usize>) -> EditorRange {
        EditorRange {
            start: self.position(bytes.start),
            end: self.position(bytes.end),
        }
    }

    pub fn bytes(&self, range: EditorRange) -> Range<usize> {
        let start = self.offset(range.start);
        start..self.offset(range.end).max(start)
    }

    /// The protocol's edit that puts `replacement` in the place of `bytes`.
    pub fn edit(&self, bytes: Range<usize>, replacement: &str) -> Value {
        json!({"range": self.range(bytes), "newText": replacement})
    }

    /// The edits that make this text into `other`. They leave equal lines alone, so that the cursor
    /// and any marks stay where they are.
    pub fn edits_into(&self, other: &str) -> Vec<Value> {
        let other = Self::new(other.into());
        let operations = similar::capture_diff_slices(
            similar::Algorithm::Myers,
            &self.whole_lines(),
            &other.whole_lines(),
        );
        let changes = operations.iter().map(similar::DiffOp::as_tag_tuple);
        changes
            .filter(|(tag, ..)| *tag != similar::DiffTag::Equal)
            .map(|(_, old, new)| self.edit(self.bytes_of(old), other.at(other.bytes_of(new))))
            .collect()
    }

    fn whole_lines(&self) -> Vec<&str> {
        let lines = 0..self.line_starts.len();
        lines.map(|it| self.at(self.bytes_of(it..it + 1))).collect()
    }

    fn bytes_of(&self, lines: Range<usize>) -> Range<usize> {
        self.line(lines.start).start..self.line(lines.end).start
    }
}
