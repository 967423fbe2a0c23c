//! How often a quest's answers are the right ones, where its items say what those are.
//!
//! | File | Holds |
//! |---|---|
//! | `labels` | an item's right answers, and whether a submission agrees with them |
//! | `counts` | what the locked items add up to |
//! | `checkpoint` | the counts as they were last kept, so that a large Log is not read again |

mod checkpoint;
mod counts;
mod labels;

use std::collections::BTreeMap;

use serde::Serialize;

use self::checkpoint::Checkpoint;
pub(super) use self::counts::AccuracyCounts;
pub(super) use self::labels::{Labels, check_labels, plain_form};
use super::records::Records;
use crate::Result;
use crate::load::{Documents, load_gate, read_document};
use crate::turn::Quest;
use crate::value::Text;

/// A quest's PASSes, held against the item fields that its `truth` names.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Accuracy {
    /// How many PASSes agree with every right answer that their item has.
    pub right: u64,
    /// How many do not.
    pub wrong: u64,
    /// How many PASSes have no right answer to be held against.
    pub unlabelled: u64,
    /// The commonest mistakes of the wrong PASSes, commonest first.
    pub confusions: Vec<Confusion>,
    /// For each rule, how many replies it failed although their answers were right. An item
    /// counts once it is locked.
    pub right_replies_failed: BTreeMap<Text, u64>,
}

/// One answer that was given in place of another.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Confusion {
    /// The field of the submission.
    pub field: Text,
    /// The right answer, shortened if it is long.
    pub truth: String,
    /// The answer that was given, likewise.
    pub answer: String,
    /// How often.
    pub count: u64,
}

impl Records {
    /// How the PASSes stand against the quest's `truth`, if it has that setting. It is the model's
    /// answers that count, whatever a reviewer made of them.
    ///
    /// The first call after an edit to the quest reads every locked item. Later ones read only
    /// those that have changed.
    pub fn accuracy(&mut self) -> Result<Option<Accuracy>> {
        let quest = self.quest_to_grade_by()?;
        let Some(quest) = quest.filter(|quest| !quest.truth.is_empty()) else {
            return Ok(None);
        };
        let places = self.places.clone();
        let Some(log) = self.existing()? else {
            return Ok(Some(Accuracy::default()));
        };
        let counts = Checkpoint::current_counts(&places, &quest, log)?;
        Ok(Some(counts.to_accuracy()))
    }

    /// The quest on disk, so that `truth` can be added after a run, or else the Log's own.
    fn quest_to_grade_by(&mut self) -> Result<Option<Quest>> {
        // Most quests have no such setting, and need not be built to show it.
        let on_disk = read_document(&self.places.quest);
        if on_disk.is_ok_and(|(source, _)| !source.text.contains("truth")) {
            return Ok(None);
        }
        if let Ok((quest, _)) = load_gate(&self.places.quest) {
            return Ok(Some(quest));
        }
        let Some(hashes) = self.current_documents()? else {
            return Ok(None);
        };
        let log = self.required_log()?;
        let gate = log.documents(&hashes.gate)?.unwrap_or_default();
        let turn = log.documents(&hashes.turn)?.unwrap_or_default();
        Ok(Documents::stored(gate, turn).ok().map(|it| it.quest))
    }
}
