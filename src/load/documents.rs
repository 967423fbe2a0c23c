//! A quest together with the turn that runs it.

use std::path::Path;

use super::files::{Folder, folder_of, read_document};
use super::reading::item_reading;
use super::{line_of, load_gate, load_gate_text, source_from_text};
use crate::diagnostic::{Diagnostic, Source, refusal};
use crate::items::ReadOptions;
use crate::program::Bundle;
use crate::turn::{BUILT_IN_TURN, Quest, Turn, digest};
use crate::value::Text;
use crate::{Error, ErrorKind, Result, proof};

/// The name of the turn that is looked for beside a quest, and of one that is in no file.
const TURN_FILE: &str = "turn.md";

/// A quest and the turn that runs it. The turn may run only once it is [proved](Documents::prove).
#[derive(Debug)]
pub struct Documents {
    pub quest: Quest,
    pub turn: Turn,
}

impl Documents {
    /// Reads the quest at `quest_path`. Its turn is the one at `turn_path`, else the one beside the
    /// quest, else the built-in one.
    pub fn load(quest_path: &Path, turn_path: Option<&Path>) -> Result<Self> {
        let (quest, quest_folder) = load_gate(quest_path)?;
        require_task(&quest, quest_path)?;

        // A link that leads nowhere counts as there, so that it is reported.
        let beside = quest_path.with_file_name(TURN_FILE);
        let is_beside = beside.symlink_metadata().is_ok();
        let (turn, turn_folder) = match turn_path {
            Some(path) => read_document(path)?,
            None if is_beside => read_document(&beside)?,
            None => (source_from_text(TURN_FILE, BUILT_IN_TURN), quest_folder),
        };
        Self::with_turn(quest, Bundle::read(turn, &turn_folder))
    }

    /// Builds the documents as if `quest` were the text at `quest_path`. With no `turn`, the
    /// built-in one is used.
    pub fn from_text(quest: &str, turn: Option<&str>, quest_path: &Path) -> Result<Self> {
        let folder = folder_of(quest_path);
        let quest = load_gate_text(&quest_path.display().to_string(), quest, folder)?;
        require_task(&quest, quest_path)?;

        let turn = source_from_text(TURN_FILE, turn.unwrap_or(BUILT_IN_TURN));
        Self::with_turn(quest, Bundle::read(turn, &Folder(folder.to_owned())))
    }

    /// The documents as a Log stored them. They load even if this version would refuse them as
    /// misleading.
    pub fn stored(gate: Vec<Source>, turn: Vec<Source>) -> Result<Self> {
        let quest = Quest::build(stored_bundle(gate)?).into_result()?;
        Self::with_turn(quest, stored_bundle(turn)?)
    }

    fn with_turn(quest: Quest, turn: Bundle) -> Result<Self> {
        let turn = Turn::build(turn, Some(&quest)).into_result()?;
        Ok(Self { quest, turn })
    }

    /// Refuses a turn that breaks a promise.
    pub fn prove(&self) -> Result<()> {
        let sources = &self.turn.program.sources;
        let is_built_in = |source: &Source| *source.text == *BUILT_IN_TURN;
        if sources.first().is_some_and(is_built_in) {
            // Its proof is one of the project's tests.
            return Ok(());
        }
        let findings = proof::findings(&self.turn);
        if findings.iter().any(Diagnostic::is_error) {
            return Err(refusal(sources, &findings));
        }
        Ok(())
    }

    /// Each path below `item` that the gate, the turn or a prompt needs, with a function that names
    /// the line which reads it.
    pub fn item_paths(&self) -> impl Iterator<Item = (&[Text], impl Fn() -> String)> {
        let gate = &self.quest.gate.program;
        let turn = &self.turn.program;
        let readers = [
            (gate, &*gate.item_paths),
            (turn, &*turn.item_paths),
            (gate, self.quest.prompt_paths()),
        ];
        readers.into_iter().flat_map(|(program, paths)| {
            paths
                .iter()
                .map(move |(path, span)| (path.as_slice(), move || line_of(program, *span)))
        })
    }

    /// How to read the items of this quest, which is in `folder`.
    pub fn reading<'a>(&'a self, folder: &'a Path) -> ReadOptions<'a> {
        let needed = self.item_paths().filter_map(|(path, _)| path.first());
        item_reading(&self.quest, &self.turn, needed.cloned(), folder)
    }
}

fn require_task(quest: &Quest, path: &Path) -> Result<()> {
    if quest.gate.program.document.task.is_some() {
        return Ok(());
    }
    Err(Error::of(
        ErrorKind::Document,
        format!("{} has no task, so it is not a quest", path.display()),
        "Add a `## reins:Task` section, with the prompt in a fenced block.",
    ))
}

/// The first of `sources` is the document, and the rest stand in for its folder.
fn stored_bundle(sources: Vec<Source>) -> Result<Bundle> {
    let Some(document) = sources.first().cloned() else {
        return Err(Error::of(
            ErrorKind::LogDamaged,
            "the Log holds a document with no text",
            "Restore the Log from a copy.",
        ));
    };
    Ok(Bundle::read(document, &sources).stored())
}

/// The hash of a document with its siblings and `reads` files. The document's own name is left out,
/// so that it may be kept anywhere, and so is the kind of line end, which git changes on Windows.
pub fn hash_of(sources: &[Source]) -> Text {
    let with_line_feeds = |source: &Source| match source.text.contains('\r') {
        true => source_from_text(&source.name, &source.text.replace("\r\n", "\n")),
        false => source.clone(),
    };
    hash_as_written(&sources.iter().map(with_line_feeds).collect::<Vec<_>>())
}

/// Like [`hash_of`], with the line ends as they are, which is how format 1 hashed them.
pub fn hash_as_written(sources: &[Source]) -> Text {
    let names_and_texts = sources
        .iter()
        .flat_map(|source| [source.name.as_str(), &source.text]);
    digest(names_and_texts.skip(1))
}
