//! The interpreter behind `reins`.
#![cfg_attr(not(test), deny(clippy::unwrap_used, clippy::expect_used))]

pub mod audit;
pub mod cli;
pub mod diagnostic;
mod error;
pub mod eval;
pub mod gate;
pub mod grounds;
pub mod items;
pub mod log;
pub mod models;
pub mod program;
pub mod runner;
pub mod syntax;
pub mod turn;
pub mod value;

pub use error::{Error, Result};
