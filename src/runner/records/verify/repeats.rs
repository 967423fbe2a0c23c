//! The check that no two answers were each told that their value is new.
//!
//! Replay takes the recorded answers to `was already passed` on trust. This holds them to the other
//! items.

use std::hash::{BuildHasher, RandomState};

use rustc_hash::FxHashSet;

use crate::eval::{Answer, Question};
use crate::turn::{Entry, State, current_round};
use crate::value::Value;

/// The values that were new when their items passed. Hashes take less memory than they would.
#[derive(Default)]
pub struct NewValues {
    hasher: RandomState,
    seen: FxHashSet<u64>,
}

impl NewValues {
    /// Takes in the entries of one item, and says what is wrong with them.
    pub fn add(&mut self, entries: &[Entry]) -> Vec<String> {
        let round = current_round(entries);
        // A decision may have freed the item's values for a while.
        let is_decided = round.iter().any(|entry| entry.review.is_some());
        let pass = round.iter().find(|entry| entry.state == State::Pass);
        let Some(attempt) = pass.and_then(Entry::judged).filter(|_| !is_decided) else {
            return Vec::new();
        };

        let mut faults = Vec::new();
        for (question, answer) in attempt.answers.iter() {
            if let Question::AlreadyPassed(tested) = question
                && *answer == Answer::Value(Value::Bool(false))
                && !self.seen.insert(self.hasher.hash_one(tested))
            {
                let name = &tested.name;
                faults.push(format!(
                    "its `{name}` passed as new, and so did another item's"
                ));
            }
        }
        faults
    }
}
