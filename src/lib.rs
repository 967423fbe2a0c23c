//! The interpreter behind `reins`: a model generates, a gate judges, a ratchet records.
//!
//! | To | Use |
//! |---|---|
//! | judge replies against a gate, recording nothing | [`Referee`] |
//! | work a quest, with its turn and its Log | [`Session`] |
//! | read, export or verify what a quest has recorded | [`Records`] |
//! | have a session call a model of your own | [`Model`] |
//! | run any TANGEUL document against your own functions | [`Rulebook`] and [`Host`] |
//!
//! Every call blocks, and an [`Error`] has a kind to match on. An item is locked only by a
//! [`Session`]'s turn, and as PASS only on its gate's PASS.
#![cfg_attr(
    not(test),
    deny(
        clippy::unwrap_used,
        clippy::expect_used,
        clippy::print_stdout,
        clippy::print_stderr
    )
)]

mod child;
mod error;
mod http;
mod interrupt;
#[cfg(feature = "lsp")]
mod lsp;
#[cfg_attr(not(feature = "cli"), allow(dead_code))]
mod mend;
#[cfg(feature = "cli")]
mod page;
mod parallel;
mod platform;
mod referee;
#[cfg(feature = "cli")]
mod report;
mod rulebook;
mod search;
#[cfg(feature = "serve")]
mod serve;

// These are public for the binary, the tests and the fuzzers alone.
#[doc(hidden)]
#[cfg(feature = "cli")]
pub mod cli;
#[doc(hidden)]
pub mod diagnostic;
#[doc(hidden)]
pub mod diff;
#[doc(hidden)]
pub mod document;
#[doc(hidden)]
pub mod environment;
#[doc(hidden)]
pub mod eval;
#[doc(hidden)]
pub mod gate;
#[doc(hidden)]
pub mod grounds;
#[doc(hidden)]
pub mod items;
#[doc(hidden)]
pub mod lint;
#[doc(hidden)]
pub mod load;
#[doc(hidden)]
pub mod log;
#[doc(hidden)]
pub mod models;
#[doc(hidden)]
pub mod picture;
#[doc(hidden)]
pub mod program;
#[doc(hidden)]
pub mod proof;
#[doc(hidden)]
pub mod replay;
#[doc(hidden)]
pub mod repository;
#[doc(hidden)]
pub mod runner;
#[doc(hidden)]
pub mod syntax;
#[doc(hidden)]
pub mod turn;
#[doc(hidden)]
pub mod value;

// The library. Every type that these names show must be here too.
pub use child::set_max_commands;
pub use environment::Environment;
pub use error::{DocumentError, Error, ErrorKind, Result};
pub use eval::{Call, CallKind, Ending, Explanation, Host, NodeAccount, Reply};
pub use gate::{BrokenItem, Fact, Outcome, RuleAccount, Ruling, Submission, Verdict};
pub use grounds::SharedHost;
pub use interrupt::Interrupt;
pub use log::{
    Batch, BatchStage, Conclusion, Estimate, JudgedTry, Location, Obstacle, Results, Review,
    ReviewCounts, ReviewList, StoredEntry, StoredItem, Tally, UnusedReply,
};
pub use models::Attachment;
pub use models::custom::{Model, ModelError, ModelReply};
pub use models::{ModelOptions, Notify, Price, Request};
pub use referee::Referee;
pub use replay::{ChangedScript, ScriptVersion};
pub use repository::Workspace;
pub use rulebook::{Ran, Rulebook};
pub use runner::{
    Accuracy, Candidate, ComparedRun, Comparison, Confusion, DisputedItem, Draw, ItemInRun,
    RunDifference, TriedItem, compare,
};
pub use runner::{
    Adopt, AnswerFile, Choice, Commits, Correction, Cursor, Decided, Draft, ExportFormat, Exported,
    HandOver, Mismatch, Next, Options, Places, Plan, Progress, Proposal, Rechecked, Records, Redo,
    Redone, ResultsPage, Scanned, Session, SheetDecisions, Spent, Stopped, Submitted, Summary,
    Trial, Verification, Watcher,
};
pub use runner::{AttachmentCopy, HeldBack, Rows, Stage};
pub use turn::{AttachedFile, MediaType};
pub use turn::{
    Attempt, Cost, Decision, Dollars, Driver, Entry, Mark, ModelCall, RunFigures, Script, Stamp,
    State, Streaks, Tokens, Trouble, TroubleKind,
};
pub use value::{Decimal, JsonError, List, Object, Text, Value};

/// Has the examples in the manual run as tests.
#[cfg(doctest)]
#[doc = include_str!("../docs/library.md")]
struct LibraryManual;
