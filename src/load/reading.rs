//! How a quest's documents want their tables read: the encoding, and the columns that they use.

use std::path::Path;

use regex::regex;

use crate::items::{ColumnsRead, ReadOptions};
use crate::program::Bundle;
use crate::turn::{Quest, QuestSettings, SourceSetting, Turn};
use crate::value::Text;

/// How to read the items of a quest in `folder`, whose documents cannot do without the `needed`
/// columns.
pub(super) fn item_reading<'a>(
    quest: &'a Quest,
    turn: &Turn,
    needed: impl Iterator<Item = Text>,
    folder: &'a Path,
) -> ReadOptions<'a> {
    let mut columns = ColumnsRead {
        needed: needed.collect(),
        ..ColumnsRead::default()
    };
    columns.named.clone_from(&columns.needed);
    columns
        .named
        .extend(quest.settings.after.as_deref().map(Text::from));
    let labels = quest.truth.pairs.iter().map(|pair| pair.label[0].clone());
    columns.named.extend(labels);
    columns
        .named
        .extend(quest.settings.attach.as_deref().map(Text::from));
    for program in [&quest.gate.program, &turn.program] {
        if let Some(document) = program.sources.first() {
            let in_templates = columns_in_templates(&document.text);
            columns.named.extend(in_templates.map(Text::from));
            columns.is_every_column |= shows_whole_item(&document.text);
        }
    }
    ReadOptions {
        shape: quest.gate.item_shape(),
        key: quest.settings.key.as_deref(),
        folder,
        encoding: quest.settings.encoding,
        columns,
        has_task_lists: matches!(quest.settings.items, SourceSetting::Tasks { .. }),
        chunk: quest.settings.items.chunk(),
        repeat: quest.settings.repeat,
        attach: quest.settings.attach.as_deref(),
        ..ReadOptions::new(folder)
    }
}

/// How to read the files that the documents of `bundle` name in `reads`.
pub(super) fn list_reading<'a>(bundle: &Bundle, folder: &'a Path) -> ReadOptions<'a> {
    // Faults in the front matter are reported when the quest is built.
    let settings = QuestSettings::read(bundle.front_matter(), &mut Vec::new());

    // No name is resolved yet, so a column counts as read if any document has it in backticks.
    let mut columns = ColumnsRead::default();
    for (index, source) in bundle.sources().iter().enumerate() {
        let is_document = index == 0 || source.name.ends_with(".md");
        if is_document {
            let names = source.text.lines().flat_map(in_backticks);
            columns.named.extend(names.map(Text::from));
        }
    }
    ReadOptions {
        encoding: settings.encoding,
        columns,
        ..ReadOptions::new(folder)
    }
}

fn in_backticks(line: &str) -> impl Iterator<Item = &str> {
    line.split('`').skip(1).step_by(2)
}

/// The name in each `item.name`, `item["name"]` or `item.get("name")`, as the task, manual,
/// coaching and commands write it.
fn columns_in_templates(document: &str) -> impl Iterator<Item = &str> {
    let column = regex!(
        r#"item(?:\.get\( *|\[ *)(?:"([^"\n]*)"|'([^'\n]*)')|item\.([A-Za-z0-9_[^\x00-\x7f]]+)"#
    );
    column.captures_iter(document).filter_map(|captures| {
        // After the whole match comes whichever of the three groups took part.
        let name = captures.iter().flatten().nth(1)?;
        Some(name.as_str())
    })
}

/// Whether `item` stands with no column, as in `{{ item | tojson }}` or `{% for name in item %}`.
fn shows_whole_item(document: &str) -> bool {
    regex!(r"(?:\{\{-?|\{%[^}]* in) *item(?: *(?:\||-?[}%]\})|\.(?:items|values)\()")
        .is_match(document)
}
