//! Checks a turn with the quest that it serves.

use std::path::Path;

use super::watch::WatchedFiles;
use crate::cli::SharedArgs;
use crate::diagnostic::Diagnostic;
use crate::lint::Checked;
use crate::load::load_gate;
use crate::program::Bundle;
use crate::proof::QUEST_UNUSABLE;
use crate::runner::{Places, unknown_fields};
use crate::turn::Turn;
use crate::{Error, Result};

/// Checks `bundle`, the turn at `path`. A quest that was named and does not exist is an error.
pub fn check(
    path: &Path,
    bundle: Bundle,
    shared: &SharedArgs,
    watched: &WatchedFiles,
) -> Result<Checked> {
    let Some(quest_path) = shared.quest_of_turn(path) else {
        let mut checked = Checked::of_turn(bundle, None, |_| Vec::new());
        let note = "It was checked alone. Name its quest with --quest.";
        checked.assurances.push(note.to_owned());
        return Ok(checked);
    };
    watched.add(quest_path.clone());
    let quest = match load_gate(&quest_path) {
        Ok((quest, _)) => quest,
        Err(error) if !quest_path.exists() => return Err(error),
        Err(error) => {
            let findings = |turn: &Turn| vec![quest_unusable(turn, &error)];
            return Ok(Checked::of_turn(bundle, None, findings));
        }
    };

    let mut places = Places::new(&quest_path, shared.session.as_deref(), shared.out.clone())?;
    places.turn = Some(path.to_owned());
    let findings = |turn: &Turn| unknown_fields(turn, &places);
    let mut checked = Checked::of_turn(bundle, Some(&quest), findings);
    let note = format!("It was checked with {}.", quest_path.display());
    checked.assurances.push(note);
    Ok(checked)
}

fn quest_unusable(turn: &Turn, error: &Error) -> Diagnostic {
    let cause = error.cause.lines().next().unwrap_or_default();
    QUEST_UNUSABLE.at(
        turn.program.span(),
        format!("the turn was checked without its quest: {cause}"),
        &error.help,
    )
}
