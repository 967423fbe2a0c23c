//! Works a quest: takes turns at its items, and records them in its Log.
//!
//! Each module uses only those in the rows above it.
//!
//! | Modules | Hold |
//! |---|---|
//! | `places`, `source_home`, `scripts`, `queue`, `model_pool`, `progress` | parts that stand alone |
//! | `passed` | the other items' answers, for `was already passed` |
//! | `batched_turn` | what stands in for the model under `--batch` |
//! | `host_actions` | what a turn asks its host to do |
//! | `records` | the Log and the results file, with all that needs no documents |
//! | `attachments`, `feeders` | an item's files in the Log; the quests before this one |
//! | `accuracy` | the answers, held against those that `truth` names |
//! | `quest_runtime` | the documents and their grounds |
//! | `change` | the work on a quest's repository |
//! | `job`, `adoption` | one turn at one item; making the documents the Log's current ones |
//! | `session` | a quest together with its records |
//! | `scan`, then `prepare`, `item_files` | bringing the Log up to date before any turn |
//! | `review`, then `redo` | what people do to locked items |
//! | `manual`, `batch`, `unattended`, then `hook`, `trial` | the drivers: `next`, `submit` and the loop |
//! | `chain` | the loop over a quest and those that feed it |
//! | `draw`, `compare` | random items for a trial, and several trials side by side |

mod accuracy;
mod adoption;
mod answer_files;
mod attachments;
mod batch;
mod batched_turn;
mod chain;
mod change;
mod compare;
#[cfg(test)]
mod crash;
mod draw;
mod feeders;
#[cfg(feature = "cli")]
mod fields;
mod forecast;
mod hook;
mod host_actions;
mod item_files;
mod job;
mod manual;
mod model_pool;
mod passed;
mod places;
mod prepare;
mod progress;
mod quest_runtime;
mod queue;
mod records;
mod redo;
mod repository_session;
mod review;
mod running;
mod scan;
mod scripts;
mod seat;
mod session;
mod source_home;
mod trial;
mod unattended;

pub use accuracy::{Accuracy, Confusion};
pub use answer_files::AnswerFile;
pub use attachments::AttachmentCopy;
pub use chain::{HeldBack, Stage};
pub use change::Rechecked;
pub use compare::{
    Candidate, ComparedRun, Comparison, DisputedItem, ItemInRun, RunDifference, compare,
};
pub use draw::Draw;
pub use feeders::{chain_findings, feeders_of};
#[cfg(feature = "cli")]
pub use fields::unknown_fields;
pub use hook::HandOver;
pub use manual::{Next, Submitted};
pub use model_pool::Plan;
pub use places::{Places, is_same_file};
pub use progress::{Progress, Stopped, Summary, Watcher};
pub use quest_runtime::Adopt;
pub use records::{
    AtAttempt, Commits, Cursor, ExportFormat, Exported, FlipHistory, Mismatch, Records,
    ResultsPage, Verification, normalize_key, verify,
};
pub use redo::{Redo, Redone};
pub use review::{Choice, Correction, Decided, Draft, Proposal, SheetDecisions, name_of_person};
pub use scan::{Rows, Scanned};
pub use seat::Seat;
pub use session::{Options, Session};
pub use trial::{Trial, TriedItem};

pub use crate::log::{
    Conclusion, Estimate, Location, Review, ReviewCounts, ReviewList, StoredEntry, StoredItem,
    Tally,
};
pub use crate::models::Spent;
pub use crate::turn::State;
