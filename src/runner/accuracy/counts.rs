//! What the locked items of a quest add up to. An item can be taken out again, as a redo needs.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::labels::Labels;
use super::{Accuracy, Confusion};
use crate::Result;
use crate::gate::{Gate, Outcome};
use crate::log::StoredItem;
use crate::turn::{Attempt, Quest, State, current_round};
use crate::value::{Text, Value, text};

/// How many confusions are given.
const MAX_CONFUSIONS: usize = 10;
/// How many different confusions are counted. Free text can have as many as it has items.
const MAX_CONFUSIONS_COUNTED: usize = 10_000;
/// How many characters of each side of a confusion are kept.
const CONFUSION_WIDTH: usize = 80;

/// One thing that is counted.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
enum Counted {
    Right,
    Wrong,
    Unlabelled,
    RightReplyFailed {
        rule: Text,
    },
    Confusion {
        field: Text,
        truth: String,
        answer: String,
    },
}

/// All that an [`Accuracy`] is made from.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(from = "Vec<(Counted, u64)>", into = "Vec<(Counted, u64)>")]
pub struct AccuracyCounts(BTreeMap<Counted, u64>);

impl AccuracyCounts {
    /// Adds `item` as it was after its first `length` entries.
    pub fn add(&mut self, quest: &Quest, item: &StoredItem, length: usize) -> Result<()> {
        for counted in counted_for(quest, item, length)? {
            let is_crowded_out = matches!(counted, Counted::Confusion { .. })
                && self.0.len() >= MAX_CONFUSIONS_COUNTED
                && !self.0.contains_key(&counted);
            if !is_crowded_out {
                *self.0.entry(counted).or_default() += 1;
            }
        }
        Ok(())
    }

    /// The reverse of [`add`](Self::add).
    pub fn remove(&mut self, quest: &Quest, item: &StoredItem, length: usize) -> Result<()> {
        for counted in counted_for(quest, item, length)? {
            if let Some(count @ 2..) = self.0.remove(&counted) {
                self.0.insert(counted, count - 1);
            }
        }
        Ok(())
    }

    pub fn to_accuracy(&self) -> Accuracy {
        let mut accuracy = Accuracy::default();
        for (counted, count) in self.0.clone() {
            match counted {
                Counted::Right => accuracy.right = count,
                Counted::Wrong => accuracy.wrong = count,
                Counted::Unlabelled => accuracy.unlabelled = count,
                Counted::RightReplyFailed { rule } => {
                    accuracy.right_replies_failed.insert(rule, count);
                }
                Counted::Confusion {
                    field,
                    truth,
                    answer,
                } => {
                    accuracy.confusions.push(Confusion {
                        field,
                        truth,
                        answer,
                        count,
                    });
                }
            }
        }
        accuracy
            .confusions
            .sort_by_key(|it| std::cmp::Reverse(it.count));
        accuracy.confusions.truncate(MAX_CONFUSIONS);
        accuracy
    }
}

impl From<Vec<(Counted, u64)>> for AccuracyCounts {
    fn from(counts: Vec<(Counted, u64)>) -> Self {
        Self(counts.into_iter().collect())
    }
}

impl From<AccuracyCounts> for Vec<(Counted, u64)> {
    fn from(counts: AccuracyCounts) -> Self {
        counts.0.into_iter().collect()
    }
}

/// What `item` counted for after its first `length` entries. An open item counts for nothing.
fn counted_for(quest: &Quest, item: &StoredItem, length: usize) -> Result<Vec<Counted>> {
    if length == 0 {
        return Ok(Vec::new());
    }
    let entries = item.entries()?;
    let round = current_round(&entries[..length]);
    let Some(lock) = round.iter().find(|entry| !entry.state.is_open()) else {
        return Ok(Vec::new());
    };
    let labels = Labels::of(&quest.truth, &item.values_of_entries()?[length - 1]);
    let submission = lock.attempt.as_ref().and_then(|it| it.submission.as_ref());
    let mut counted = match submission.filter(|_| lock.state == State::Pass) {
        Some(submission) => counted_for_pass(&labels, submission),
        None => Vec::new(),
    };
    if !labels.is_empty() {
        for attempt in round.iter().filter_map(|entry| entry.attempt.as_ref()) {
            let rules = rules_that_failed_if_right(&quest.gate, &labels, attempt);
            let failed = |rule: &Text| Counted::RightReplyFailed { rule: rule.clone() };
            counted.extend(rules.into_iter().map(failed));
        }
    }
    Ok(counted)
}

fn counted_for_pass(labels: &Labels, submission: &Value) -> Vec<Counted> {
    if labels.is_empty() {
        return vec![Counted::Unlabelled];
    }
    let shown = |value: &Value| text::truncate(value.to_string().trim(), CONFUSION_WIDTH);
    let mut counted = Vec::new();
    for (pair, label) in labels.missed_by(submission) {
        counted.push(Counted::Confusion {
            field: pair.name.clone(),
            truth: shown(label),
            answer: shown(&pair.answer_in(submission)),
        });
    }
    counted.push(if counted.is_empty() {
        Counted::Right
    } else {
        Counted::Wrong
    });
    counted
}

/// The rules that failed the attempt's reply, if that reply had the right answers.
fn rules_that_failed_if_right<'a>(
    gate: &Gate,
    labels: &Labels,
    attempt: &'a Attempt,
) -> BTreeSet<&'a Text> {
    let failure = attempt
        .verdict
        .as_ref()
        .filter(|it| it.outcome == Outcome::Fail);
    let Some((verdict, reply)) = failure.zip(attempt.reply.as_deref()) else {
        return BTreeSet::new();
    };
    if !gate
        .read(reply)
        .value()
        .is_ok_and(|it| labels.are_met_by(it))
    {
        return BTreeSet::new();
    }
    // The facts also name rules that would only have asked for a review.
    let failing = gate.failing_causes();
    let named = verdict.facts.iter().map(|fact| &fact.rule);
    let rules = named.filter(|rule| failing.contains(&rule.as_str()));
    rules.chain(&verdict.root_cause).collect()
}
