//! The interpreter behind `reins`.
#![cfg_attr(not(test), deny(clippy::unwrap_used, clippy::expect_used))]

pub mod audit;
mod child;
pub mod cli;
pub mod diagnostic;
pub mod environment;
mod error;
pub mod eval;
pub mod gate;
pub mod grounds;
mod http;
pub mod items;
pub mod log;
pub mod models;
pub mod program;
mod report;
pub mod runner;
pub mod syntax;
pub mod turn;
pub mod value;

pub use error::{Error, Result};
pub use eval::{Call, CallKind, Ending, Explanation, Host, NodeAccount, Reply};
pub use gate::{Fact, Outcome, Ruling, Submission, Verdict};
pub use runner::{Interrupt, Options, Places, Ran, Referee, Rulebook, Session};
pub use value::{Decimal, Text, Value};
