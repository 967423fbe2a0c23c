//! Adoption: making a quest's documents the current ones of its Log.

use super::quest_runtime::{Adopt, QuestRuntime};
use super::records::Records;
use crate::load::{Documents, hash_as_written, now};
use crate::log::{Adoption, DocumentHashes, Log};
use crate::{Error, ErrorKind, Result};

impl Records {
    /// Whether the documents are the Log's current ones. If they are not and could not be adopted,
    /// it is an error.
    pub(super) fn check_documents(&mut self, runtime: &QuestRuntime) -> Result<bool> {
        if let Some(current) = self.current_documents()? {
            if current == runtime.edition {
                // They were proved when they were adopted.
                return Ok(true);
            }
            if current != as_written(runtime) && !self.may_replace_documents(runtime)? {
                return Err(self.edit_refused(runtime, &current));
            }
        }
        runtime.documents.prove()?;
        Ok(false)
    }

    /// Makes the documents the Log's current ones.
    pub(super) fn adopt(&mut self, runtime: &QuestRuntime) -> Result<()> {
        let ours = [runtime.edition.clone(), as_written(runtime)];
        let is_unedited = self
            .current_documents()?
            .is_some_and(|current| current == ours[1]);
        let may_replace = is_unedited || self.may_replace_documents(runtime)?;
        let adoption = Adoption {
            time: now(),
            edition: runtime.edition.clone(),
        };
        let Documents { quest, turn } = &runtime.documents;
        let previous = self.log()?.adopt(
            &adoption,
            &quest.gate.program.sources,
            &turn.program.sources,
            may_replace,
        )?;
        let Some(previous) = previous.filter(|previous| !ours.contains(previous)) else {
            return Ok(());
        };
        if !may_replace {
            // Another process adopted its own documents since ours were checked.
            return Err(self.edit_refused(runtime, &previous));
        }
        (self.notify)(&format!(
            "Adopted the edit to {}. It applies from now on, and locked items stay as they are.",
            edited_names(runtime, &previous)
        ));
        Ok(())
    }

    fn may_replace_documents(&mut self, runtime: &QuestRuntime) -> Result<bool> {
        if runtime.adopt != Adopt::IfLocal {
            return Ok(runtime.adopt == Adopt::Always);
        }
        // An agent with tools could have made the edit, and taken `repository` out with it.
        let tip = self.existing()?.map(Log::tip).transpose()?.flatten();
        let has_repository = tip.is_some() || runtime.documents.quest.settings.repository.is_some();
        Ok(self.places.log.file().is_some() && !has_repository)
    }

    fn edit_refused(&self, runtime: &QuestRuntime, current: &DocumentHashes) -> Error {
        let cause = format!(
            "the Log {} has another version of {}",
            self.places.log,
            edited_names(runtime, current)
        );
        let help = if runtime.adopt == Adopt::Never {
            "Undo the edit, or have the quest's owner adopt it with `reins scan --adopt` and start \
             again."
        } else if self.places.log.file().is_some() {
            "If the edit is yours, make it current with --adopt. If it is not, undo it."
        } else {
            "Use the same documents as the other workers, or make these the current ones with \
             --adopt."
        };
        Error::of(ErrorKind::DocumentsEdited, cause, help)
    }
}

/// The hashes under which format 1 has these same documents. They differ if a line ends in CRLF.
fn as_written(runtime: &QuestRuntime) -> DocumentHashes {
    let Documents { quest, turn } = &runtime.documents;
    DocumentHashes {
        gate: hash_as_written(&quest.gate.program.sources),
        turn: hash_as_written(&turn.program.sources),
    }
}

/// The names of the documents that differ from `other`, such as `gate.md and turn.md`.
fn edited_names(runtime: &QuestRuntime, other: &DocumentHashes) -> String {
    let Documents { quest, turn } = &runtime.documents;
    let mut edited = Vec::new();
    if runtime.edition.gate != other.gate {
        edited.extend(quest.gate.program.sources.first());
    }
    if runtime.edition.turn != other.turn {
        edited.extend(turn.program.sources.first());
    }
    let names: Vec<_> = edited.iter().map(|source| source.name.as_str()).collect();
    names.join(" and ")
}
