//! Questions about every submission at once: can a gate pass, can a rule count, do two gates agree?
//!
//! A gate's verdict is a formula over its *atoms*, the tests and quantifiers that its rules join.
//! The formula is a binary decision diagram over variables of a few values each, so rules on
//! separate fields add to the work and do not multiply it. A choice of one value for every variable
//! is a *situation*. Atoms get their meaning in two ways:
//!
//! - An [`Abstraction`] has a situation for everything that can really happen, and perhaps more.
//!   What is impossible in it is proved impossible.
//! - [`Samples`] are real items and submissions, and only some of them. What they show is put to
//!   the real gate before it is believed.
//!
//! In both, the truth of a test comes from the evaluator. Work is counted against a [`Budget`],
//! never timed, and a search that runs out gives `None`.
//!
//! | Files | Hold |
//! |---|---|
//! | `logic` | sets of situations, and the budget |
//! | `formula`, `rulings` | a gate and its verdicts as such sets, given those of its atoms |
//! | `abstraction`, `sketch`, `tested_values`, `numbers`, `calendar`, `totality` | what proofs are made on |
//! | `implications`, `sums` | the situations that no real submission has |
//! | `samples`, `pool`, `near`, `random` | real values to try |
//! | `witness` | the search for a sample that two gates judge differently |
//! | `keys` | whether two parts of programs say the same |

mod abstraction;
mod calendar;
mod formula;
mod implications;
mod keys;
mod logic;
mod near;
mod numbers;
mod pool;
mod random;
mod rulings;
mod samples;
mod sketch;
mod sums;
mod tested_values;
mod totality;
mod witness;

pub use abstraction::Abstraction;
pub use formula::SymbolicGate;
pub use keys::{Key, Keys, can_be_left_out};
pub use logic::Budget;
pub use samples::{Sample, Samples};
pub use witness::{GateWitness, find_pass_of_one, find_witness};

use crate::value::Value;

/// The entries of a list, or any other value by itself.
pub fn entries_or_self(value: &Value) -> &[Value] {
    value.as_list().unwrap_or(std::slice::from_ref(value))
}

/// Keeps the first of each value, in order.
pub fn drop_repeats<T: Clone + Eq + std::hash::Hash>(values: &mut Vec<T>) {
    let mut seen = rustc_hash::FxHashSet::default();
    values.retain(|value| seen.insert(value.clone()));
}
