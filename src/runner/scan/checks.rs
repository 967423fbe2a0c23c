//! Scans that are refused, though their files can be read.

use super::Scanned;
use super::merge::MergeOutcome;
use crate::items::{self, ReadOptions};
use crate::load::Documents;
use crate::log::{Fields, Scan};
use crate::program::suggest;
use crate::runner::accuracy::check_labels;
use crate::runner::places::Places;
use crate::value::{Text, text};
use crate::{Error, ErrorKind, Result};

/// The note that holds the front matter's `key`, as it was at the last scan.
const KEY_FIELD: &str = "key field";

/// Refuses documents that read a field which no item has.
pub(in crate::runner) fn check_fields(documents: &Documents, fields: &Fields) -> Result<()> {
    if fields.is_empty() {
        return Ok(());
    }
    check_labels(&documents.quest, fields)?;
    if let Some(field) = &documents.quest.settings.attach
        && fields.lacks([field.as_str()]).is_some()
        && let Some((name, known)) = fields.lacks(field.split('.'))
    {
        let otherwise = "Name the field that holds each file's path.";
        return Err(Error::of(
            ErrorKind::Document,
            format!("`attach` names `{field}`, which no item has"),
            suggest(name, known.iter().copied(), otherwise),
        ));
    }
    for (path, line) in documents.item_paths() {
        if let Some((name, known)) = fields.lacks(path.iter().map(Text::as_str)) {
            let otherwise = match known.as_slice() {
                [] => "Check the name.".to_owned(),
                _ => format!(
                    "The items have: {}.",
                    text::truncate(&known.join(", "), 300)
                ),
            };
            let help = suggest(name, known.iter().copied(), &otherwise);
            return Err(Error::of(
                ErrorKind::Document,
                format!(
                    "{} reads `item`.`{}`, which no item has",
                    line(),
                    path.join("`.`")
                ),
                format!("{help} If it may be absent, declare it under `item` with `may have`."),
            ));
        }
    }
    Ok(())
}

/// Every quest in a file of the same name has the same schema by default, so a folder that is new
/// to a shared Log may be another quest, or hold an outdated copy of this one's rows.
pub(super) fn check_not_strangers(merged: &MergeOutcome, places: &Places) -> Result<()> {
    let Scanned { added, changed, .. } = merged.scanned;
    if changed == 0 && (merged.agreeing > 0 || added == 0) && !merged.is_incomplete {
        return Ok(());
    }
    Err(Error::of(
        ErrorKind::WouldOverwrite,
        format!(
            "the items in this folder are not those of the Log {}: {added} are new and {changed} \
             differ",
            places.log
        ),
        "If this is another quest, give it a Log of its own with quest=NAME in the URL. \
         If the Log should take these items, run `reins scan`.",
    ))
}

/// Refuses a scan that would give the Log's rows other keys, because the front matter's `key` was
/// edited.
pub(super) fn check_key_field(
    scan: &mut Scan,
    merged: &MergeOutcome,
    reading: &ReadOptions,
) -> Result<()> {
    let Scanned { added, skipped, .. } = merged.scanned;
    if added + skipped == 0 {
        return Ok(());
    }
    let now = reading.key.unwrap_or_default();
    let before = scan.log().read_note(KEY_FIELD)?;
    scan.write_note(KEY_FIELD, now)?;
    let Some(before) = before.filter(|before| before != now && added + merged.recognized > 0)
    else {
        return Ok(());
    };
    let Some(first) = scan.items(&[1])?.pop() else {
        return Ok(());
    };
    if items::key_of(&first.value()?, reading).is_ok_and(|key| key == first.key) {
        return Ok(());
    }
    let [before, now] = [before.as_str(), now].map(|key| {
        if key.is_empty() {
            "no `key`".to_owned()
        } else {
            format!("`key: {key}`")
        }
    });
    Err(Error::of(
        ErrorKind::Document,
        format!(
            "the Log's items were scanned with {before}, and with {now} they would all have other \
             keys"
        ),
        "Undo that edit to the front matter, or name a new Log with --session.",
    ))
}
