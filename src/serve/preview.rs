//! What an edit of a document would do, shown before it is saved.

use std::collections::BTreeMap;

use minijinja::{Value, context};
use serde::Serialize;

use super::editing::{self, DocumentRole, EditedDocument};
use super::progress::Fragment;
use super::workbench::Workbench;
use crate::diff::{Diff, diff};
use crate::document::AnyDocument;
use crate::load::{load_gate, now};
use crate::page::{MAX_DOCUMENT_CHARS, cell, displayable, overview, templates};
use crate::picture::Picture;
use crate::runner::FlipHistory;
use crate::syntax::Locale;
use crate::turn::Turn;
use crate::{Error, Result};

/// How many flipped attempts are listed. All are counted.
const MAX_FLIPS: usize = 100;

#[derive(Serialize)]
pub struct EditPreview {
    /// The HTML of the changes, the witness and the promises.
    effects: String,
    pictures: String,
    can_save: bool,
}

/// `text` built as the document in this role. A turn is built for the gate on disk.
fn build(bench: &Workbench, role: DocumentRole, text: &str) -> Result<AnyDocument> {
    if role == DocumentRole::Gate {
        return AnyDocument::from_bundle(role.bundle(bench, text)).into_result();
    }
    let quest = load_gate(&bench.places.quest).ok().map(|(quest, _)| quest);
    let turn = Turn::build(role.bundle(bench, text), quest.as_ref()).into_result()?;
    Ok(AnyDocument::Turn(Box::new(turn)))
}

pub fn preview(bench: &Workbench, edit: &EditedDocument, locale: Locale) -> Result<EditPreview> {
    let on_disk = editing::read(bench, edit.role)?.text;
    let is_edited = on_disk != edit.text;
    let old = is_edited.then(|| build(bench, edit.role, &on_disk));
    let old = old.and_then(Result::ok);
    let new = build(bench, edit.role, &edit.text).ok();
    let changes = old
        .as_ref()
        .zip(new.as_ref())
        .map(|(old, new)| diff(old, new, &now()));

    let obstacle = editing::require_sound(bench, edit).err();
    // The findings have told of a document's errors already.
    let untold = obstacle
        .as_ref()
        .filter(|error| error.diagnostics.is_empty());
    let effects = context! {
        is_edited,
        can_save => obstacle.is_none(),
        obstacle => untold.map(shown_error),
        diff => changes.as_ref().map(diff_values),
        ..turn_values(bench, new.as_ref())?
    };
    let pictures = context! {
        is_edited,
        new => new.as_ref().map(picture),
        old => old.as_ref().map(picture),
    };
    Ok(EditPreview {
        effects: templates::render("effects.html", locale, effects)?,
        pictures: templates::render("pictures.html", locale, pictures)?,
        can_save: obstacle.is_none(),
    })
}

/// The promises of an edited turn. For an edited gate they are those of the turn on disk, or else
/// why that would no longer fit the gate.
fn turn_values(bench: &Workbench, edited: Option<&AnyDocument>) -> Result<Value> {
    Ok(match edited {
        Some(AnyDocument::Turn(turn)) => context! { proof => overview::promises(turn) },
        Some(AnyDocument::Quest(quest)) => {
            let text = editing::read(bench, DocumentRole::Turn)?.text;
            let bundle = DocumentRole::Turn.bundle(bench, &text);
            match Turn::build(bundle, Some(quest)).into_result() {
                Ok(turn) => context! { proof => overview::promises(&turn) },
                Err(error) => context! { turn_fault => shown_error(&error) },
            }
        }
        Some(AnyDocument::Plain(_)) | None => context! {},
    })
}

fn shown_error(error: &Error) -> String {
    displayable(&error.to_string(), MAX_DOCUMENT_CHARS)
}

fn diff_values(diff: &Diff) -> Value {
    let mut changes = Vec::new();
    for change in &diff.changes {
        let lines: Vec<_> = change
            .lines
            .iter()
            .map(|line| displayable(line, MAX_DOCUMENT_CHARS))
            .collect();
        changes.push(context! { part => cell(&change.part), lines });
    }
    context! {
        equivalent => diff.equivalent,
        explanation => displayable(&diff.explanation, MAX_DOCUMENT_CHARS),
        changes,
        new_actions => diff.new_actions.iter().map(|it| cell(&it.action)).collect::<Vec<_>>(),
    }
}

fn picture(document: &AnyDocument) -> Value {
    let picture = match document.gate() {
        Some(gate) => Picture::of_gate(gate, None),
        None => Picture::of(document.program(), None),
    };
    context! { svg => overview::drawn(picture) }
}

/// The recorded attempts that would have come out otherwise. This reads the whole Log.
pub fn flips(bench: &Workbench, edit: &EditedDocument, locale: Locale) -> Result<Fragment> {
    let edited = build(bench, edit.role, &edit.text)?;
    let history = bench.with_records(|records| match records.exists()? {
        true => records.flips(&edited),
        false => Ok(FlipHistory::default()),
    })?;

    let mut counts = BTreeMap::<_, u64>::new();
    for attempt in &history.flips {
        *counts
            .entry((attempt.what.old, attempt.what.new))
            .or_default() += 1;
    }
    let counts = counts
        .into_iter()
        .map(|((old, new), count)| context! { old, new, count });
    let listed = history.flips.iter().take(MAX_FLIPS).map(|attempt| {
        context! {
            key => attempt.key.as_str(),
            shown_key => cell(&attempt.key),
            attempt => attempt.turn,
            old => attempt.what.old,
            new => attempt.what.new,
            cause => attempt.what.root_cause.as_deref().map(cell),
        }
    });
    let values = context! {
        replayed => history.replayed,
        flipped => history.flips.len(),
        unreplayed => history.unreplayed.len(),
        counts => counts.collect::<Value>(),
        listed => listed.collect::<Value>(),
    };
    let html = templates::render("flips.html", locale, values)?;
    Ok(Fragment { html })
}
