//! What a recorded attempt would have come to under an edited document.

use serde::Serialize;

use crate::gate::{Gate, GateStep, JudgeContext, Outcome, Verdict};
use crate::replay::{Replayed, replay};
use crate::turn::{Entry, Quest, Turn};
use crate::value::{Text, Value};

/// How an attempt would come out otherwise.
#[derive(Debug, Serialize)]
pub struct Flip {
    /// As recorded: a verdict, or the item's state where a turn would change only that. `None` is
    /// no verdict.
    pub old: Option<&'static str>,
    pub new: Option<&'static str>,
    /// The root cause of the new verdict.
    pub root_cause: Option<Text>,
}

/// What came of trying one recorded attempt under an edited document.
#[derive(Debug)]
pub enum FlipCheck {
    /// It has no verdict to compare.
    Unjudged,
    Same,
    Flipped(Flip),
    /// The edited document needs a ground or a reply that was not recorded.
    Unrecorded,
}

fn verdict_flip(old: Option<&Verdict>, new: Option<&Verdict>) -> Option<Flip> {
    let old_outcome = old.map(|verdict| verdict.outcome);
    let new_outcome = new.map(|verdict| verdict.outcome);
    (old_outcome != new_outcome).then(|| Flip {
        old: old_outcome.map(Outcome::name),
        new: new_outcome.map(Outcome::name),
        root_cause: new.and_then(|verdict| verdict.root_cause.clone()),
    })
}

/// Judges the attempt again, at the time and with the answers that it recorded.
pub fn gate_flip(gate: &Gate, item: &Value, recorded: &Entry) -> FlipCheck {
    let (Some(attempt), Some(old)) = (&recorded.attempt, recorded.verdict()) else {
        return FlipCheck::Unjudged;
    };
    let context = JudgeContext {
        item,
        now: &recorded.stamp.time,
        answers: &attempt.answers,
    };
    let step = match &attempt.reply {
        Some(reply) => Some(gate.judge(&gate.read(reply), context)),
        None => gate.screen(context),
    };
    let new = match step {
        Some(GateStep::Ask(_)) => return FlipCheck::Unrecorded,
        Some(GateStep::Verdict(verdict)) => Some(verdict),
        Some(GateStep::Trouble(_)) | None => None,
    };
    verdict_flip(Some(old), new.as_ref()).map_or(FlipCheck::Same, FlipCheck::Flipped)
}

/// Replays the turn that saved `recorded`. The item's `earlier` entries are taken as they were
/// recorded.
pub fn turn_flip(
    quest: &Quest,
    turn: &Turn,
    key: &str,
    item: &Value,
    earlier: &[Entry],
    recorded: &Entry,
) -> FlipCheck {
    let Replayed::Saved(saved) = replay(quest, turn, key, item, earlier, recorded) else {
        return FlipCheck::Unrecorded;
    };
    if let Some(flip) = verdict_flip(recorded.verdict(), saved.iter().find_map(Entry::verdict)) {
        return FlipCheck::Flipped(flip);
    }
    let last = saved.last().or(earlier.last());
    let state = last.map(|entry| entry.state).unwrap_or_default();
    if state == recorded.state {
        return FlipCheck::Same;
    }
    FlipCheck::Flipped(Flip {
        old: Some(recorded.state.name()),
        new: Some(state.name()),
        root_cause: None,
    })
}
