//! Conditions, argument graphs and the cascade.
//!
//! Evaluation is pure and resumable. What it cannot know, it hands back as a [`Question`]; the
//! caller adds the answer and asks again. The runner, the prover and replay are such callers.
//!
//! An [`Evaluator`] has its methods in several files:
//!
//! | File | Works out |
//! |---|---|
//! | `evaluator` | whether a condition holds |
//! | `compare`, `lookup` | one test, and its index if it searches a long list |
//! | `ground` | the question that a ground asks |
//! | `across_items` | the values that are compared with other items' |
//! | `values`, `readings` | the value of an expression, with the arithmetic in `compute` |
//! | `entries` | the entries that a quantifier or a filter visits |
//! | `nodes` | the nodes of a case, which `argument` then weighs |
//! | `decisive`, `place`, `explanation` | afterwards, why a condition held and of which value |

mod across_items;
mod argument;
mod cascade;
mod compare;
mod compute;
mod decisive;
mod doubt;
mod entries;
mod evaluator;
mod explanation;
mod extract;
mod ground;
mod host;
mod lookup;
mod mismatch;
mod nodes;
mod operand;
mod place;
mod question;
mod readings;
mod result_set;
mod segment;
mod sort;
mod values;
pub mod words;

pub use argument::{Range, Weight, establishes, weigh};
pub use cascade::{Cascade, Ending, Need};
pub use decisive::DecisiveCondition;
pub use doubt::Doubt;
pub use entries::{BoundEntry, find_binder};
pub use evaluator::{Evaluator, fold_constant};
pub use explanation::{Explanation, NodeAccount, explain_with};
pub use host::{CallKind, Host, Reply};
pub use nodes::NodeDoubt;
pub(crate) use question::ask_until_done;
pub use question::{Answer, Answers, Call, Question, TestedValue};
pub use result_set::ResultSet;
