//! A reply read against its shape; the tally; facts and feedback.

mod verdict;

pub use verdict::{Fact, Outcome, Verdict};
