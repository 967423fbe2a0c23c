//! One turn on one item, as `turn.md` directs it.
//!
//! A [`Quest`] is a gate with its prompts and settings. A [`Turn`] is a resolved `turn.md`, whose
//! steps are [`Verb`]s and whose rules read a [`TurnState`]. A [`TurnExecution`] runs the one on an
//! item of the other, and asks its caller to call the model, fetch grounds and save an [`Entry`].

mod attached;
mod codes;
mod context;
mod cost;
mod decision;
mod document;
mod execution;
mod feed;
mod feed_check;
mod figures;
mod kept;
mod prompt;
mod quest;
mod record;
mod repository;
mod results;
mod sequel;
mod settings;
mod source;
mod spans;
mod state;
mod truth;
mod usage;
mod verb;

pub use attached::{AttachedFile, MediaType};
pub use codes::CODES;
pub use cost::{Cost, Dollars};
pub use decision::{Decision, Mark, current_round};
pub use document::{BUILT_IN_TURN, Turn};
pub use execution::{HostAction, TurnExecution, TurnInput, TurnOutcome, TurnRequest};
pub use feed::{Feed, FeedStep, value_at};
pub use figures::{LOT_PLACES, LOTS, RECENT_ITEMS, RunFigures, SPEND_PLACES};
pub use quest::Quest;
pub use record::{
    Attempt, Driver, Entry, Generation, Script, Stamp, State, Streaks, Trouble, TroubleKind, digest,
};
pub use repository::{RecheckScope, RepositorySettings};
pub use sequel::Sequel;
pub use settings::{QuestSettings, SilencedLint};
pub use source::SourceSetting;
pub use state::{Refusal, TurnState};
pub use truth::{Truth, TruthPair};
pub use usage::{ModelCall, Tokens};
pub use verb::{Event, Verb};
