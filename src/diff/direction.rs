//! Which way an edit of a gate went: whether it passes less than before, or more.

use serde::Serialize;

use super::equivalence::story;
use super::gates::{GateComparison, NEW, OLD};

/// How what the new gate passes stands to what the old one did.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Direction {
    /// It is proved to pass nothing that the old gate did not.
    Stricter,
    /// It is proved to pass all that the old gate did.
    Looser,
    /// Each was seen to pass something that the other does not.
    Both,
}

impl GateComparison<'_> {
    /// `None` if they pass the same, or if that could not be told.
    pub fn direction(&self) -> Option<Direction> {
        match (
            self.passes_no_more[OLD],
            self.passes_no_more[NEW],
            &self.sole_passes,
        ) {
            (false, true, _) => Some(Direction::Stricter),
            (true, false, _) => Some(Direction::Looser),
            (_, _, [Some(_), Some(_)]) => Some(Direction::Both),
            _ => None,
        }
    }

    /// The direction in words, with each witness of it that has not been shown already.
    pub fn explain_direction(&self) -> String {
        let mut words = match (self.direction(), &self.sole_passes) {
            (Some(Direction::Stricter), _) => {
                "Stricter: the new gate passes nothing that the old one did not."
            }
            (Some(Direction::Looser), _) => "Looser: the new gate passes all that the old one did.",
            (Some(Direction::Both), _) => {
                "Both stricter and looser: each gate passes something that the other does not."
            }
            _ if self.passes_no_more[NEW] => {
                "Neither stricter nor looser: they pass the same replies."
            }
            (_, [Some(_), _]) => {
                "The new gate refuses something that passed. It may also pass something new."
            }
            (_, [_, Some(_)]) => {
                "The new gate passes something new. It may also refuse something that passed."
            }
            _ => "Whether the new gate is stricter or looser is not known.",
        }
        .to_owned();
        let shown = self.witness.as_ref().map(|witness| &witness.sample);
        for (witness, title) in self
            .sole_passes
            .iter()
            .zip(["No longer passed", "Newly passed"])
        {
            if let Some(witness) = witness.as_ref().filter(|it| Some(&it.sample) != shown) {
                words += &format!("\n{title}:\n{}", story(witness));
            }
        }
        words
    }
}
