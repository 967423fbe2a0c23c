//! Whether two documents mean the same.
//!
//! Equal structural keys settle it at once. Failing that, two gates are searched and two turns are
//! walked side by side. "Same" is always proved, and "differs" always comes with a witness.

use std::fmt;

use super::gates::GateComparison;
use crate::document::AnyDocument;
use crate::gate::Ruling;
use crate::program::Program;
use crate::proof::{Disagreement, disagreement};
use crate::search::{GateWitness, Keys};
use crate::turn::Turn;
use crate::value::Value;

/// The answer, with its reason in words.
pub(super) enum Equivalence {
    Same(&'static str),
    Differs { witness: Value, story: String },
    Unknown(String),
}

impl Equivalence {
    /// Of two documents that are not both gates.
    pub fn of(old: &AnyDocument, new: &AnyDocument) -> Self {
        use AnyDocument::{Plain, Turn};
        match (old, new) {
            (Turn(_), Turn(_)) | (Plain(_), Plain(_))
                if same_program(old.program(), new.program()) =>
            {
                Self::Same("the two are the same program")
            }
            (Turn(old), Turn(new)) => Self::of_turns(old, new),
            _ => Self::unknown(
                "the programs differ, and only two gates or two turns can be searched",
            ),
        }
    }

    fn unknown(why: &str) -> Self {
        Self::Unknown(why.to_owned())
    }

    fn of_turns(old: &Turn, new: &Turn) -> Self {
        match disagreement(old, new) {
            Disagreement::Same => Self::Same("the turns do the same in every situation"),
            Disagreement::CouldNotTell(why) => Self::Unknown(why),
            Disagreement::Differ(difference) => Self::Differs {
                story: difference.to_string(),
                witness: difference.witness,
            },
        }
    }

    pub fn of_gates(comparison: &GateComparison) -> Self {
        let [old, new] = comparison.gates.map(|gate| &gate.program);
        if let Some(witness) = &comparison.witness {
            return Self::Differs {
                witness: witness_value(witness),
                story: story(witness),
            };
        }
        if !comparison.verdicts_agree {
            return Self::unknown(
                "no submission was found on which the gates disagree, but there may be one",
            );
        }
        let has_actions = !old.actions.is_empty() || !new.actions.is_empty();
        if has_actions && !same_program(old, new) {
            return Self::unknown("the verdicts always agree, but the documents also have actions");
        }
        Self::Same("the gates give the same verdict and root cause on every item and submission")
    }
}

/// `{item, submission}`, as `reins judge` takes it.
pub(super) fn witness_value(witness: &GateWitness) -> Value {
    let sample = witness.sample.clone();
    Value::object([("item", sample.item), ("submission", sample.submission)])
}

/// The sample, and what each gate says of it.
pub(super) fn story(GateWitness { sample, rulings }: &GateWitness) -> String {
    let indented = |ruling: &Ruling| ruling.to_string().replace('\n', "\n            ");
    let [old, new] = rulings.each_ref().map(indented);
    let item = sample.item.to_json();
    let submission = sample.submission.to_json();
    format!("item:       {item}\nsubmission: {submission}\nold:        {old}\nnew:        {new}")
}

impl fmt::Display for Equivalence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Same(why) => write!(f, "Equivalent: {why}."),
            Self::Differs { story, .. } => write!(f, "Not equivalent.\n{story}"),
            Self::Unknown(why) => write!(f, "Could not tell: {}.", why.trim_end_matches('.')),
        }
    }
}

fn same_program(old: &Program, new: &Program) -> bool {
    let mut old_keys = Keys::new(old);
    let mut new_keys = old_keys.for_other(new);
    old_keys.program() == new_keys.program()
}
