//! The lines that differ, once commentary, layout and locale are set aside.

use std::collections::BTreeMap;

use serde::Serialize;
use similar::TextDiff;

use crate::diagnostic::Source;
use crate::parallel;
use crate::program::Program;
use crate::syntax::tree::{Block, Document};
use crate::syntax::{self, Locale, print};
use crate::value::Value;

/// The lines that differ in one part of a document.
#[derive(Debug, Serialize)]
pub struct Change {
    /// `statements`, `task`, `manual`, `front matter`, `examples`, or the name of a sibling or a
    /// list.
    pub part: String,
    /// As in a unified diff, with `...` between its runs.
    pub lines: Vec<String>,
}

/// A part of a document. Changes are listed in this order.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum PartName<'p> {
    Own(&'static str),
    File(&'p str),
}

/// Both versions are printed in the new one's locale.
pub(super) fn between(old: &Program, new: &Program) -> Vec<Change> {
    let mut texts: BTreeMap<PartName, [String; 2]> = BTreeMap::new();
    let locale = new.locale;
    let documents = vec![&old.document, &new.document];
    let printed = parallel::map(documents, |document| own_parts(document, locale));
    for (side, (program, parts)) in [old, new].into_iter().zip(printed).enumerate() {
        for (name, text) in parts {
            texts.entry(PartName::Own(name)).or_default()[side] = text;
        }
        for source in program.sources.iter().skip(1) {
            let name = PartName::File(&source.name);
            texts.entry(name).or_default()[side] = file_text(source, locale);
        }
    }
    let mut changes = Vec::new();
    for (PartName::Own(part) | PartName::File(part), [old, new]) in texts {
        if old != new {
            changes.push(Change {
                part: part.to_owned(),
                lines: unified_diff(&old, &new),
            });
        }
    }
    changes
}

fn own_parts(document: &Document, locale: Locale) -> [(&'static str, String); 5] {
    let text = |block: &Option<Block>| match block {
        Some(block) => block.text.clone(),
        None => String::new(),
    };
    [
        ("statements", print::statements(document, locale)),
        ("task", text(&document.task)),
        ("manual", text(&document.manual)),
        ("front matter", sorted_yaml(text(&document.front_matter))),
        ("examples", example_rows(document).join("\n")),
    ]
}

fn example_rows(document: &Document) -> Vec<String> {
    let mut rows = Vec::new();
    for table in &document.examples {
        for row in std::iter::once(&table.header).chain(&table.rows) {
            let cells: Vec<_> = row.iter().map(|cell| cell.text.as_str()).collect();
            rows.push(cells.join(" | "));
        }
    }
    rows
}

/// The settings in the order of their names, without comments, or as written if they are not YAML.
fn sorted_yaml(written: String) -> String {
    match serde_yaml::from_str::<Option<BTreeMap<String, serde_yaml::Value>>>(&written) {
        Ok(None) => String::new(),
        Ok(Some(settings)) => serde_yaml::to_string(&settings).unwrap_or(written),
        Err(_) => written,
    }
}

/// A sibling's statements, or a list's entries, a line each.
fn file_text(source: &Source, locale: Locale) -> String {
    if source.name.ends_with(".md") {
        return print::statements(&syntax::parse(&source.text, 0).document, locale);
    }
    if let Ok(Value::List(entries)) = Value::from_json(&source.text) {
        let entries: Vec<_> = entries.iter().map(Value::to_json).collect();
        return entries.join("\n");
    }
    let lines = source.text.lines().map(str::trim);
    let entries: Vec<_> = lines.filter(|line| !line.is_empty()).collect();
    entries.join("\n")
}

fn unified_diff(old: &str, new: &str) -> Vec<String> {
    const CONTEXT_LINES: usize = 2;
    let old: Vec<_> = old.lines().collect();
    let new: Vec<_> = new.lines().collect();
    let diff = TextDiff::from_slices(&old, &new);
    let mut lines = Vec::new();
    for run in diff.grouped_ops(CONTEXT_LINES) {
        if !lines.is_empty() {
            lines.push("...".to_owned());
        }
        for change in run.iter().flat_map(|op| diff.iter_changes(op)) {
            lines.push(format!("{} {}", change.tag(), change.value()));
        }
    }
    lines
}
