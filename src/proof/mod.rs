//! Proves a turn's promises, by walking the real evaluator through every situation.
//!
//! A walk starts from each driver, state and last verdict, and forks wherever the world has a say:
//! on each way that an action can turn out, and on each test of something that has no end of
//! values. A test of one counter against constants splits that counter's range, so that it is
//! exact and a limit of a billion costs what a limit of three does. Any other such test is taken
//! both ways. The paths therefore cover every real turn, and a promise that none breaks is proved.
//!
//! They may also cover turns that cannot happen, such as one in which a field equals two different
//! things. So a path is shown as a counterexample only once values have been found that lead down
//! it. If none are, the promise is unproved.
//!
//! | Files | Hold |
//! |---|---|
//! | `counter`, `symbolic_test` | the tests that the evaluator leaves to the prover |
//! | `path`, `walk`, `merge` | one way that a turn can go, and the walk through all of them |
//! | `promise`, `caution`, `prompts`, `causes` | what is looked for |
//! | `assignment` | the search for values that lead down a path |
//! | `evidence`, `story` | how each promise stands, and that in words |
//! | `compare` | whether two turns ever act differently |

mod assignment;
mod causes;
mod caution;
mod compare;
mod counter;
mod evidence;
mod merge;
mod path;
mod promise;
mod prompts;
mod story;
mod symbolic_test;
mod walk;

use std::fmt;

use serde::Serialize;

pub use compare::{Difference, Disagreement, disagreement};
pub use promise::{CODES, QUEST_UNUSABLE, UNKNOWN_FIELD};
pub use story::{Counterexample, SourceLine};

use crate::diagnostic::Diagnostic;
use crate::gate::Gate;
use crate::turn::{State, Turn, Verb};

/// How a turn stands with each of its promises.
#[derive(Clone, Debug, Serialize)]
pub struct Proof {
    pub promises: Vec<Promised>,
    /// How many statements can lock PASS.
    pub pass_locks: usize,
    /// Warnings about what breaks no promise, but is very likely not meant.
    #[serde(skip)]
    pub cautions: Vec<Diagnostic>,
}

/// One promise, and how the turn stands with it.
#[derive(Clone, Debug, Serialize)]
pub struct Promised {
    /// The code of the finding that is reported if it is broken.
    pub code: &'static str,
    pub promise: &'static str,
    #[serde(flatten)]
    pub standing: Standing,
    #[serde(skip)]
    finding: Option<Diagnostic>,
}

/// What came of trying to prove a promise.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "standing", rename_all = "lowercase")]
pub enum Standing {
    Proved,
    Broken(Counterexample),
    /// Neither could be shown, because of this line.
    Unproved {
        line: SourceLine,
        why: String,
    },
}

/// Proves `turn` for any gate.
pub fn prove(turn: &Turn) -> Proof {
    prove_with(turn, None)
}

/// The promises hold for any gate. Knowing the `gate` sharpens only the cautions.
pub fn prove_with(turn: &Turn, gate: Option<&Gate>) -> Proof {
    let (promises, mut cautions) = evidence::promises_and_cautions(turn, gate);
    if let Some(gate) = gate {
        cautions.extend(causes::unknown_causes(turn, gate));
    }
    let locks_pass = |verb: &&Verb| **verb == Verb::Lock(State::Pass);
    let pass_locks = turn.verbs.iter().filter(locks_pass).count();
    Proof {
        promises,
        pass_locks,
        cautions,
    }
}

/// A finding for each promise that is broken or unproved.
pub fn findings(turn: &Turn) -> Vec<Diagnostic> {
    prove(turn).findings()
}

impl Proof {
    /// A finding for each promise that is broken or unproved.
    pub fn findings(&self) -> Vec<Diagnostic> {
        self.promises
            .iter()
            .filter_map(|promised| promised.finding.clone())
            .collect()
    }
}

impl fmt::Display for Proof {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for promised in &self.promises {
            let promise = promised.promise;
            match &promised.standing {
                Standing::Proved => writeln!(f, "proved    {promise}."),
                Standing::Broken(_) => writeln!(f, "BROKEN    {promise}."),
                Standing::Unproved { line, .. } => {
                    writeln!(f, "unproved  {promise}. See line {}.", line.line)
                }
            }?;
        }
        match self.pass_locks {
            0 => write!(f, "No statement can lock PASS."),
            1 => write!(f, "1 statement can lock PASS."),
            count => write!(f, "{count} statements can lock PASS."),
        }
    }
}
