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

/// The locale that a program's first document is written in.
fn locale_of(program: &crate::program::Program) -> crate::syntax::Locale {
    program.sources.first().map(|source| crate::syntax::parse(&source.text, 0).locale).unwrap_or_default()
}
