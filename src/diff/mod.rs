//! What an edit of a document changes: in the text, in what can be done, and in meaning.
//!
//! | File | Holds |
//! |---|---|
//! | `changes` | the lines that differ |
//! | `equivalence` | whether the two documents mean the same, or a witness that they do not |
//! | `gates`, `preconditions` | the proofs and the searches behind that, for two gates |
//! | `direction` | whether a gate has become stricter or looser |
//! | `coverage` | the small edits that no example would notice |
//! | `flips` | the recorded attempts that would come out otherwise |

mod changes;
mod coverage;
mod direction;
mod equivalence;
mod flips;
mod gates;
mod preconditions;

use rustc_hash::FxHashSet;
use serde::Serialize;

pub use changes::Change;
pub use coverage::{Coverage, Gap, coverage};
pub use direction::Direction;
pub use flips::{Flip, FlipCheck, gate_flip, turn_flip};
pub use gates::passes_no_more;

use self::equivalence::{Equivalence, witness_value};
use self::gates::GateComparison;
use crate::document::AnyDocument;
use crate::program::{EndpointOp, Program};
use crate::value::{Text, Value};

/// All that differs between two versions of a document.
#[derive(Debug, Serialize)]
pub struct Diff {
    /// `None` is "could not tell".
    pub equivalent: Option<bool>,
    /// For gates, `{item, submission}`. For turns, the situation.
    pub witness: Option<Value>,
    /// Only gates have one. `None` if they pass the same, or if that could not be told.
    pub direction: Option<Direction>,
    /// An `{item, submission}` that only the old gate passes, if one was found.
    pub no_longer_passed: Option<Value>,
    /// Likewise, one that only the new gate passes.
    pub newly_passed: Option<Value>,
    /// The answer in words, with the witness.
    pub explanation: String,
    pub changes: Vec<Change>,
    pub new_actions: Vec<NewAction>,
}

/// An action that an endpoint can reach and could not before.
#[derive(Debug, Serialize)]
pub struct NewAction {
    /// An endpoint's name, or `Internal` for the ticks and events.
    pub endpoint: Text,
    /// As `reins effects` lists it.
    pub action: String,
}

/// Compares two versions of a document. A gate reads `now` as given.
pub fn diff(old: &AnyDocument, new: &AnyDocument, now: &Text) -> Diff {
    let gates = old.gate().zip(new.gate());
    let comparison = gates.map(|(old, new)| GateComparison::of([old, new], now));
    let equivalence = match &comparison {
        Some(comparison) => Equivalence::of_gates(comparison),
        None => Equivalence::of(old, new),
    };
    let mut explanation = equivalence.to_string();
    let comparison = comparison.filter(|it| !it.verdicts_agree);
    let mut sole_passes = [None, None];
    if let Some(comparison) = &comparison {
        explanation += &format!("\n\n{}", comparison.explain_direction());
        sole_passes = comparison
            .sole_passes
            .each_ref()
            .map(|it| it.as_ref().map(witness_value));
    }
    let [no_longer_passed, newly_passed] = sole_passes;
    let (equivalent, witness) = match equivalence {
        Equivalence::Same(_) => (Some(true), None),
        Equivalence::Differs { witness, .. } => (Some(false), Some(witness)),
        Equivalence::Unknown(_) => (None, None),
    };
    Diff {
        equivalent,
        witness,
        direction: comparison.and_then(|it| it.direction()),
        no_longer_passed,
        newly_passed,
        explanation,
        changes: changes::between(old.program(), new.program()),
        new_actions: new_actions(old.program(), new.program()),
    }
}

/// An action is not new if it has only moved to another case, or gained or lost its `once`.
fn new_actions(old: &Program, new: &Program) -> Vec<NewAction> {
    let mut known = FxHashSet::default();
    for (endpoint, operations) in entry_points(old) {
        for action in old.reached_actions(operations) {
            known.insert((endpoint, action.is_undo, action.call));
        }
    }
    let mut found = Vec::new();
    for (endpoint, operations) in entry_points(new) {
        for action in new.reached_actions(operations) {
            if !known.contains(&(endpoint, action.is_undo, action.call)) {
                found.push(NewAction {
                    endpoint: endpoint.into(),
                    action: action.to_string(),
                });
            }
        }
    }
    found
}

/// Each endpoint and trigger, with the name under which its actions are listed.
fn entry_points(program: &Program) -> impl Iterator<Item = (&str, &[EndpointOp])> {
    let endpoints = program.endpoints.iter();
    let triggers = program.triggers.iter();
    endpoints
        .map(|endpoint| (endpoint.name.as_str(), &endpoint.orders[..]))
        .chain(triggers.map(|trigger| ("Internal", &trigger.orders[..])))
}
