//! Lints, the turn's proofs, diff and replay.

mod check;
pub mod diff;
mod examples;
pub mod lints;
pub mod picture;
pub mod proof;
pub mod replay;
mod search;
mod silence;

pub use check::{Checked, Document, check, codes};
pub use examples::check_examples;
