//! What a turn leaves in the Log. `log::record` says how it is stored.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::decision::{Decision, Mark};
use super::figures::RunFigures;
use super::usage::{ModelCall, Tokens};
use crate::eval::Answers;
use crate::gate::Verdict;
use crate::value::{Text, Value};

/// Where an item stands. Every state but `Todo` is locked, and only a redo opens a new round.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum State {
    /// Open: it will have more turns.
    #[default]
    Todo,
    /// The gate accepted a reply.
    Pass,
    /// The gate left a reply for a person to decide.
    Review,
    /// Given up on, usually because its tries ran out.
    Done,
    /// The gate found that it needs no work.
    Skipped,
    /// The gate found that it must not be worked on.
    Blocked,
}

impl State {
    /// Every state, the open one first.
    pub const ALL: [Self; 6] = [
        Self::Todo,
        Self::Pass,
        Self::Review,
        Self::Done,
        Self::Skipped,
        Self::Blocked,
    ];

    /// The state as documents and output spell it, such as `TODO`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Todo => "TODO",
            Self::Pass => "PASS",
            Self::Review => "REVIEW",
            Self::Done => "DONE",
            Self::Skipped => "SKIPPED",
            Self::Blocked => "BLOCKED",
        }
    }

    /// Whether an item in this state can still change.
    pub fn is_open(self) -> bool {
        self == Self::Todo
    }
}

impl fmt::Display for State {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// The command that took a turn, which is also the endpoint of `turn.md` that it ran.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Driver {
    /// `reins next`, which shows an item's prompt.
    Next,
    /// `reins submit`, which judges a reply that the caller gives.
    Submit,
    /// `reins loop`, which calls a model and judges its reply.
    Loop,
}

impl Driver {
    /// Every driver.
    pub const ALL: [Self; 3] = [Self::Next, Self::Submit, Self::Loop];

    /// The command's name, such as `loop`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Next => "next",
            Self::Submit => "submit",
            Self::Loop => "loop",
        }
    }
}

/// Why an attempt has no verdict.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Trouble {
    /// Whose fault it is.
    pub kind: TroubleKind,
    /// What happened, for a person.
    pub detail: String,
}

/// Whose fault some [`Trouble`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum TroubleKind {
    /// The model is unreachable or failing.
    Service,
    /// Something about this item alone.
    Item,
    /// Its change cannot be merged with one that another item has landed since.
    Conflict,
}

impl TroubleKind {
    /// Every kind.
    pub const ALL: [Self; 3] = [Self::Service, Self::Item, Self::Conflict];

    /// The kind as documents and output spell it: `SERVICE`, `ITEM` or `CONFLICT`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Service => "SERVICE",
            Self::Item => "ITEM",
            Self::Conflict => "CONFLICT",
        }
    }
}

/// What one call to a model came to.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Generation {
    /// `backend:model`, as it is shown and logged.
    pub model: Text,
    /// The text received. Beside `trouble` it is saved and never judged.
    pub reply: Option<String>,
    pub trouble: Option<Trouble>,
    /// The sum over `calls`.
    pub tokens: Tokens,
    /// Every call that may have been billed, oldest first.
    pub calls: Vec<ModelCall>,
}

/// One recorded try at an item: a reply, a screening, or trouble.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Attempt {
    /// The model that was asked, as `backend:model`, if one was.
    pub model: Option<Text>,
    /// The system text: the manual and the coaching. Absent if the turn composed no prompt.
    pub system: Option<String>,
    /// The task and the feedback. Absent if the turn composed no prompt.
    pub prompt: Option<String>,
    /// The text that was submitted or generated.
    pub reply: Option<String>,
    /// What the gate said, unless trouble came first.
    pub verdict: Option<Verdict>,
    /// The declared fields of a reply that was judged PASS or REVIEW.
    pub submission: Option<Value>,
    /// The Definitions under `export`, as they were for that submission.
    pub values: Option<Value>,
    /// Why there is no verdict.
    pub trouble: Option<Trouble>,
    /// Grounds and host answers, as the verdict or the trouble rests on them.
    #[doc(hidden)]
    pub answers: Answers,
    /// Answers that were given before the model ran, and forgotten when it had.
    #[doc(hidden)]
    pub answers_before: Answers,
    /// The scripts of the gate's commands, as they were before the model was called and when they
    /// ran.
    pub scripts: Vec<Script>,
    /// The reply has no verdict because a ground gave no answer, so the next turn judges it again.
    pub awaits_ground: bool,
    /// The reply is an earlier attempt's, and no model was called.
    pub judged_again: bool,
    /// The sum over `calls`.
    pub tokens: Tokens,
    /// Every call that may have been billed, oldest first.
    pub calls: Vec<ModelCall>,
}

impl Attempt {
    pub(super) fn trouble_kind(&self) -> Option<TroubleKind> {
        self.trouble.as_ref().map(|trouble| trouble.kind)
    }
}

/// A file of code that a command runs, as it was at one moment.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Script {
    /// As the command spells it.
    pub path: Text,
    /// BLAKE3 of its bytes, in hex.
    pub hash: Text,
}

/// The run's record so far, which the circuit breaker reads.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Streaks {
    /// Attempts in a row that met SERVICE trouble.
    pub outages: u32,
    /// Turns that ended in DONE or met ITEM trouble since the last PASS or REVIEW.
    pub losses: u32,
    /// What the run has used and concluded. An entry has them only if its turn reads them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub figures: Option<RunFigures>,
}

impl Streaks {
    /// The streaks once `entry` is in the Log.
    #[must_use]
    pub fn after(self, entry: &Entry) -> Self {
        let attempt = match &entry.attempt {
            Some(attempt) => AttemptEffect::of(attempt.trouble_kind()),
            None => AttemptEffect::NoAttempt,
        };
        Self {
            figures: Some(self.figures.unwrap_or_default().after(entry)),
            ..self.after_turn(attempt, entry.state)
        }
    }

    /// The streaks after a turn that made `attempt` and left its item in `state`.
    #[must_use]
    pub(super) fn after_turn(self, attempt: AttemptEffect, state: State) -> Self {
        let outages = match attempt {
            AttemptEffect::NoAttempt => self.outages,
            AttemptEffect::Trouble(TroubleKind::Service) => self.outages.saturating_add(1),
            AttemptEffect::Trouble(_) | AttemptEffect::NoTrouble => 0,
        };
        let losses = match (state, attempt) {
            (State::Pass | State::Review, _) => 0,
            (State::Done, _) | (_, AttemptEffect::Trouble(TroubleKind::Item)) => {
                self.losses.saturating_add(1)
            }
            _ => self.losses,
        };
        Self {
            outages,
            losses,
            ..self
        }
    }
}

/// A turn's attempt, as far as it affects the [`Streaks`].
#[derive(Clone, Copy)]
pub(super) enum AttemptEffect {
    NoAttempt,
    NoTrouble,
    Trouble(TroubleKind),
}

impl AttemptEffect {
    /// The effect of an attempt that was made, and perhaps met trouble.
    pub fn of(trouble: Option<TroubleKind>) -> Self {
        trouble.map_or(Self::NoTrouble, Self::Trouble)
    }
}

/// When, by what and under which documents an entry was made.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stamp {
    /// RFC 3339, in UTC. It is the gate's `now`.
    pub time: Text,
    /// Names the process that made the entry.
    pub run: Text,
    /// The version of reins.
    pub engine: Text,
    /// The hash of the gate with its siblings and `reads` files.
    pub gate: Text,
    /// Likewise of the turn.
    pub turn: Text,
    /// The hash of the item's content.
    pub item: Text,
    /// The files that went with the item's prompt.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub attachments: Vec<super::AttachedFile>,
}

/// One link of an item's hash chain: what a `save` wrote, or what a person did.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Entry {
    /// When, by what and under which documents it was made.
    pub stamp: Stamp,
    /// Absent on a review.
    pub driver: Option<Driver>,
    /// As the turn found them.
    pub streaks: Streaks,
    /// The item's state after this entry.
    pub state: State,
    /// The item's tries after this entry.
    pub tries: u32,
    /// Absent when the turn only changed the item, and on a review.
    pub attempt: Option<Attempt>,
    /// A person's decision, if that is what this entry records.
    pub review: Option<Decision>,
    /// A draw or a redo, if that is what this entry records.
    pub mark: Option<Mark>,
    /// It locks the item in a turn that skips its `export` step, so the results file leaves the
    /// item out.
    pub withheld: bool,
}

impl Entry {
    /// The verdict of this entry's attempt, if it has one.
    pub fn verdict(&self) -> Option<&Verdict> {
        self.attempt.as_ref()?.verdict.as_ref()
    }

    /// The trouble that this entry's attempt met, if any.
    pub fn trouble(&self) -> Option<&Trouble> {
        self.attempt.as_ref()?.trouble.as_ref()
    }
}

/// BLAKE3 in hex of some texts, each led by its length so that no two lists hash alike.
pub fn digest<'a>(parts: impl IntoIterator<Item = &'a str>) -> Text {
    let mut hasher = blake3::Hasher::new();
    for part in parts {
        hasher
            .update(&(part.len() as u64).to_le_bytes())
            .update(part.as_bytes());
    }
    hasher.finalize().to_hex().as_str().into()
}
