//! Plays recorded turns again from what they recorded, with no model, network or command.
//!
//! The real turn is run, and whatever it asks for is answered from the record.
//!
//! | File | Holds |
//! |---|---|
//! | `history` | the check of an item's entries against their replay, for `reins verify` |
//! | `decisions` | the same for a correction, which the gate judged outside any turn |
//! | `mismatch` | the ways in which an entry can fail that check |
//! | `version` | which version of reins made an entry |
//! | `scripts` | the scripts that attempts ran, which replay does not run again |

mod decisions;
mod history;
mod mismatch;
mod scripts;
mod version;

use std::fmt;

pub use history::{Discrepancy, DiscrepancyKind, Unusable, discrepancies};
pub use scripts::{ChangedScript, ScriptVersion, ScriptsRun};
pub use version::Version;

use crate::eval::{Answer, Question};
use crate::turn::{
    Attempt, Driver, Entry, Generation, Quest, Trouble, Turn, TurnExecution, TurnInput,
    TurnRequest, current_round,
};
use crate::value::Value;

/// What comes of playing a recorded turn again.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Replayed {
    /// Usually one entry.
    Saved(Vec<Entry>),
    Unrecorded(Missing),
}

/// What a turn needs and its record lacks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Missing {
    Reply,
    Answer,
    Figures,
}

impl fmt::Display for Missing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Reply => "a reply from a model",
            Self::Answer => "a ground or a host's answer",
            Self::Figures => "the run's figures",
        })
    }
}

/// What `turn` saves in the place of `recorded`, which follows the item's `earlier` entries.
pub fn replay(
    quest: &Quest,
    turn: &Turn,
    key: &str,
    item: &Value,
    earlier: &[Entry],
    recorded: &Entry,
) -> Replayed {
    Recording {
        quest,
        turn,
        key,
        item,
        earlier,
        first: recorded,
        attempt: recorded.attempt.as_ref(),
    }
    .replay()
}

/// All that one turn is played again from.
struct Recording<'r> {
    quest: &'r Quest,
    turn: &'r Turn,
    key: &'r str,
    item: &'r Value,
    /// The item's entries before this turn.
    earlier: &'r [Entry],
    /// The first entry that the turn saved.
    first: &'r Entry,
    attempt: Option<&'r Attempt>,
}

impl Recording<'_> {
    fn replay(&self) -> Replayed {
        let trouble = self.attempt.and_then(|attempt| attempt.trouble.as_ref());
        if trouble.is_some() && self.reply().is_some() {
            // Trouble beside a reply may be the model's or the gate's. It is the gate's if it comes
            // again when the model has none.
            let judged = self.run(None);
            if let Replayed::Saved(entries) = &judged
                && entries.iter().find_map(Entry::trouble) == trouble
            {
                return judged;
            }
        }
        self.run(trouble)
    }

    fn reply(&self) -> Option<&String> {
        self.attempt?.reply.as_ref()
    }

    /// What the model gave, if this turn called one.
    fn generation(&self, trouble: Option<&Trouble>) -> Option<Generation> {
        let attempt = self.attempt.filter(|attempt| !attempt.judged_again)?;
        Some(Generation {
            model: attempt.model.clone()?,
            reply: attempt.reply.clone(),
            trouble: trouble.cloned(),
            tokens: attempt.tokens,
            calls: attempt.calls.clone(),
        })
    }

    /// The answer that was recorded for `question`, before or after the model was called.
    fn answer(&self, question: &Question, has_called: bool) -> Option<&Answer> {
        let attempt = self.attempt?;
        let before = attempt.answers_before.get(question).filter(|_| !has_called);
        before.or_else(|| attempt.answers.get(question))
    }

    fn run(&self, model_trouble: Option<&Trouble>) -> Replayed {
        let Some(driver) = self.first.driver else {
            return Replayed::Saved(Vec::new());
        };
        let mut streaks = self.first.streaks;
        if self.turn.reads_figures() && streaks.figures.is_none() {
            return Replayed::Unrecorded(Missing::Figures);
        }
        let input = TurnInput {
            driver,
            key: self.key,
            item: self.item.clone(),
            entries: current_round(self.earlier),
            reply: self.reply().filter(|_| driver == Driver::Submit).cloned(),
            stamp: self.first.stamp.clone(),
            streaks,
        };
        let mut execution = TurnExecution::new(self.quest, self.turn, input);
        let mut saved = Vec::new();
        let missing = loop {
            match execution.advance() {
                TurnRequest::Generate { .. } => match self.generation(model_trouble) {
                    Some(generation) => execution.generated(generation),
                    None => break Missing::Reply,
                },
                TurnRequest::Ask(question) => {
                    let has_called = execution.turn_state().called;
                    match self.answer(&question, has_called) {
                        Some(answer) => execution.answer(question, answer.clone()),
                        None => break Missing::Answer,
                    }
                }
                TurnRequest::Save(entry) => {
                    streaks = streaks.after(&entry);
                    execution.saved(streaks);
                    saved.push(*entry);
                }
                TurnRequest::Finished(_) => return Replayed::Saved(saved),
            }
        };
        // A turn can be interrupted between two saves.
        if saved.is_empty() {
            Replayed::Unrecorded(missing)
        } else {
            Replayed::Saved(saved)
        }
    }
}
