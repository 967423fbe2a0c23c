//! What a loop tells its caller, as it runs and when it ends.

use std::time::Duration;

use super::change::Rechecked;
use crate::Error;
use crate::log::{Obstacle, StoredItem, Tally};
use crate::models::Spent;
use crate::turn::{Entry, Trouble};
use crate::value::Text;

/// Why a loop ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Stopped {
    /// No item is open.
    Finished,
    /// It has worked on as many items as the plan allows.
    MaxItems,
    /// It has used as many tokens as the plan allows.
    MaxTokens,
    /// Another call would cost more than the plan allows.
    MaxCost,
    /// Every open item was set aside, by this loop or by another that is still running.
    SetAside,
    /// What is left waits on other items, or is held by an agent. These are the first reasons.
    Waiting(Vec<Obstacle>),
    /// The turn halted the loop.
    Breaker {
        /// Where, such as `turn.md:12`.
        line: String,
        /// The rule that it did so under.
        rule: Option<Text>,
    },
    /// Its batches were cancelled, by the plan or at the vendor.
    Cancelled,
    /// Other documents became the Log's current ones.
    Edited,
    /// The session's [`Interrupt`](crate::Interrupt) was raised.
    Interrupted,
    /// The model or the Log cannot be used until something is changed.
    Failed(Error),
}

impl Stopped {
    /// The reason as `reins loop --json` names it, such as `max-items`.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Finished => "finished",
            Self::MaxItems => "max-items",
            Self::MaxTokens => "max-tokens",
            Self::MaxCost => "max-cost",
            Self::SetAside => "set-aside",
            Self::Waiting(_) => "waiting",
            Self::Breaker { .. } => "breaker",
            Self::Cancelled => "cancelled",
            Self::Edited => "edited",
            Self::Interrupted => "interrupted",
            Self::Failed(_) => "failed",
        }
    }
}

/// Where a loop stands.
#[derive(Clone, Debug, Default)]
pub struct Progress {
    /// The counts of the whole Log.
    pub tally: Tally,
    /// What this loop has added to them.
    pub own: Tally,
    /// What this loop's calls have used.
    pub spent: Spent,
    /// The time since it started.
    pub elapsed: Duration,
    /// How many items it has set aside.
    pub set_aside: u64,
    /// The latest trouble that it recorded.
    pub last_trouble: Option<Trouble>,
    /// At the end of a loop over a chain, its quests from first to last. `tally` is then that of
    /// the last, and the other figures are of them all.
    pub stages: Vec<super::Stage>,
}

/// How a loop ended.
#[derive(Clone, Debug)]
pub struct Summary {
    /// Why it ended.
    pub stopped: Stopped,
    /// Where it stood then.
    pub progress: Progress,
    /// On a repository, what came of rechecking every item at the end.
    pub rechecked: Option<Rechecked>,
}

/// Is shown a loop as it runs. Pass `&mut ()` to be shown nothing.
pub trait Watcher {
    /// In a chain, called as each quest is reached.
    fn stage_started(&mut self, _quest: &std::path::Path) {}

    /// Called once for each quest, before its first turn.
    fn started(&mut self, _tally: &Tally, _model: &str, _jobs: usize) {}

    /// Called for each entry once it is on disk. `item` is as the entry left it.
    fn saved(&mut self, _item: &StoredItem, _entry: &Entry) {}

    /// Called about four times a second.
    fn progressed(&mut self, _progress: &Progress) {}
}

impl Watcher for () {}
