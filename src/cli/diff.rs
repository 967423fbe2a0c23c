//! `reins diff`.

use std::path::{Path, PathBuf};

use serde::Serialize;

use super::wording::counted;
use super::{Exit, Output, SharedArgs};
use crate::diff::{Diff, diff};
use crate::document::AnyDocument;
use crate::load::{load_gate, now, read_document};
use crate::program::{Bundle, DocumentKind};
use crate::runner::{FlipHistory, Places, Records};
use crate::turn::Turn;
use crate::{Error, ErrorKind, Result};

#[derive(clap::Args)]
pub struct Args {
    /// The document as it was
    old: PathBuf,
    /// The document as edited
    new: PathBuf,
}

/// What `--json` prints.
#[derive(Serialize)]
struct DiffJson<'a> {
    #[serde(flatten)]
    diff: &'a Diff,
    #[serde(flatten)]
    history: &'a FlipHistory,
}

pub fn run(args: Args, shared: &SharedArgs, out: &mut Output) -> Result<Exit> {
    // Two turns are compared for one quest. The old one is often a copy kept elsewhere.
    let quest_of_turns = shared
        .quest_of_turn(&args.new)
        .or_else(|| shared.quest_of_turn(&args.old));
    let old = load_document(&args.old, quest_of_turns.as_deref())?;
    let new = load_document(&args.new, quest_of_turns.as_deref())?;
    if matches!(old, AnyDocument::Turn(_)) != matches!(new, AnyDocument::Turn(_)) {
        let cause = format!(
            "only one of {} and {} is a turn",
            args.old.display(),
            args.new.display()
        );
        let help = "Compare two versions of one document.";
        return Err(Error::of(ErrorKind::Document, cause, help));
    }

    let quest = if old.gate().is_some() {
        &args.old
    } else {
        quest_of_turns.as_ref().unwrap_or(&shared.quest)
    };
    let history = match &shared.session {
        Some(session) => Some(recorded_flips(session, quest, &new)?),
        None => None,
    };
    let diff = diff(&old, &new, &now());

    if shared.json {
        out.json(&DiffJson {
            diff: &diff,
            history: &history.unwrap_or_default(),
        })?;
    } else {
        show_diff(&diff, out)?;
        if let Some(history) = &history {
            show_history(history, out)?;
        }
    }
    Ok(Exit::found_if(diff.equivalent != Some(true)))
}

/// The document at `path`. A turn is built for the items of `quest`, if there is one.
fn load_document(path: &Path, quest: Option<&Path>) -> Result<AnyDocument> {
    let (source, folder) = read_document(path)?;
    let bundle = Bundle::read(source, &folder);
    match quest {
        Some(quest) if bundle.kind() == DocumentKind::Turn => {
            let (quest, _) = load_gate(quest)?;
            let turn = Turn::build(bundle, Some(&quest)).into_result()?;
            Ok(AnyDocument::Turn(Box::new(turn)))
        }
        _ => AnyDocument::from_bundle(bundle).into_result(),
    }
}

/// How the attempts in the Log `session` would have gone under `new`.
fn recorded_flips(session: &str, quest: &Path, new: &AnyDocument) -> Result<FlipHistory> {
    if matches!(new, AnyDocument::Plain(_)) {
        return Err(Error::of(
            ErrorKind::Usage,
            "only a quest or a turn has recorded attempts",
            "Leave out --session.",
        ));
    }
    Records::open(Places::new(quest, Some(session), None)?)?.flips(new)
}

fn show_diff(diff: &Diff, out: &mut Output) -> Result<()> {
    if diff.changes.is_empty() {
        out.line("No statement, prompt, setting or list has changed.\n")?;
    }
    for change in &diff.changes {
        let lines = change.lines.join("\n");
        out.line(format_args!("Changed: {}\n{lines}\n", change.part))?;
    }
    for reached in &diff.new_actions {
        out.line(format_args!(
            "`{}` can newly reach: {}",
            reached.endpoint, reached.action
        ))?;
    }
    out.line(&diff.explanation)
}

fn show_history(history: &FlipHistory, out: &mut Output) -> Result<()> {
    out.line(format_args!(
        "\nOf {} replayed, {} would flip.",
        counted(history.replayed, "recorded attempt"),
        history.flips.len()
    ))?;
    for attempt in &history.flips {
        let flip = &attempt.what;
        let old = flip.old.unwrap_or("no verdict");
        let new = flip.new.unwrap_or("no verdict");
        let mut line = format!(
            "  {}, attempt {}: {old} -> {new}",
            attempt.key, attempt.turn
        );
        if let Some(cause) = &flip.root_cause {
            line += &format!(" ({cause})");
        }
        out.line(line)?;
    }
    if !history.unreplayed.is_empty() {
        let attempts = counted(history.unreplayed.len(), "attempt");
        out.line(format_args!(
            "{attempts} would need a ground or a reply that was not recorded; --json lists them."
        ))?;
    }
    Ok(())
}
