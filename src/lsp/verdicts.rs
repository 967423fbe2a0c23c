//! The gate's verdict on each example, shown at the end of its row.

use std::ops::Range;

use serde_json::{Value, json};

use super::buffer::Buffer;
use crate::document::AnyDocument;
use crate::document::examples::row_verdicts;
use crate::load::now;

/// The whole line of each row that can be judged, and what to show on it. A gate that does not load
/// has no verdicts.
pub fn of_rows(buffer: &Buffer) -> Vec<(Range<usize>, String)> {
    let built = AnyDocument::from_bundle(buffer.bundle());
    let Some(gate) = built.value().and_then(AnyDocument::gate) else {
        return Vec::new();
    };
    let content = &buffer.content;
    let rows = row_verdicts(gate, &now()).into_iter();
    rows.map(|(span, verdict, agrees)| {
        let line = content.line(content.position(span.start as usize).line);
        let mark = if agrees { '✓' } else { '✗' };
        (line, format!("{mark} {verdict}"))
    })
    .collect()
}

/// The inlay hints of the rows that `bytes` touch.
pub fn hints(buffer: &Buffer, bytes: Range<usize>) -> Vec<Value> {
    let rows = of_rows(buffer).into_iter();
    rows.filter(|(line, _)| line.start <= bytes.end && bytes.start <= line.end)
        .map(|(line, label)| {
            let position = buffer.content.position(line.end);
            json!({"position": position, "label": label, "paddingLeft": true})
        })
        .collect()
}

/// The same as code lenses, for an editor that has no inlay hints.
pub fn lenses(buffer: &Buffer) -> Vec<Value> {
    let rows = of_rows(buffer).into_iter();
    rows.map(|(line, title)| {
        json!({"range": buffer.content.range(line), "command": {"title": title, "command": ""}})
    })
    .collect()
}
