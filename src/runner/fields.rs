//! Which fields a quest's items have.

use super::places::Places;
use crate::diagnostic::Diagnostic;
use crate::load::Documents;
use crate::log::{Fields, Log};
use crate::program::suggest;
use crate::proof::UNKNOWN_FIELD;
use crate::turn::Turn;
use crate::value::{Text, text};
use crate::{Result, items};

/// How many characters of the list of the items' fields a finding shows.
const FIELD_LIST_WIDTH: usize = 300;

/// A warning for each path below `item` that the turn needs and no item has.
pub fn unknown_fields(turn: &Turn, places: &Places) -> Vec<Diagnostic> {
    if turn.program.item_paths.is_empty() {
        return Vec::new();
    }
    // A check must work on a machine that lacks the items. It is for `scan` to say why they
    // cannot be read.
    let fields = match item_fields(places) {
        Ok(fields) if !fields.is_empty() => fields,
        _ => return Vec::new(),
    };

    let mut findings = Vec::new();
    for (path, span) in &turn.program.item_paths {
        let Some((missing, known)) = fields.lacks(path.iter().map(Text::as_str)) else {
            continue;
        };
        let list = known.join(", ");
        let listing = format!(
            "The items have: {}.",
            text::truncate(&list, FIELD_LIST_WIDTH)
        );
        let suggestion = suggest(missing, known.iter().copied(), &listing);
        let help = format!(
            "{suggestion} If it may be absent, declare it in the quest, under `item` with \
             `may have`."
        );
        let message = format!("no item has `{}`, so no turn would run", path.join("`.`"));
        findings.push(UNKNOWN_FIELD.at(*span, message, help));
    }
    findings
}

/// The fields of the items that the quest names, and of those in its Log.
fn item_fields(places: &Places) -> Result<Fields> {
    let documents = Documents::load(&places.quest, places.turn.as_deref())?;
    let mut fields = match Log::open(&places.log)? {
        Some(mut log) => log.fields()?,
        None => Fields::default(),
    };

    // A check runs no program.
    if documents.quest.settings.read_with.is_some() {
        return Ok(fields);
    }
    let folder = places.folder();
    let patterns = documents.quest.settings.items.patterns();
    let origins = items::find(patterns, folder, &places.own_files()).unwrap_or_default();
    let mut room = fields.room();
    items::read(&origins, &documents.reading(folder), |item| {
        fields.add(&item.content, 0, &mut room);
        Ok(())
    })?;
    Ok(fields)
}
