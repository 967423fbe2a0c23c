//! Lints, the turn's proofs, diff and replay.

mod check;
pub mod diff;
mod examples;
pub mod lints;
pub mod picture;
pub mod proof;
pub mod replay;

pub use check::{Document, check};
pub use examples::{CODES, check_examples};
