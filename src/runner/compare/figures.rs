//! What one run of a comparison came to.

use serde::Serialize;

use super::statistics::{hits_per_effort, share_interval};
use crate::runner::progress::Stopped;
use crate::runner::trial::{Trial, TriedItem};
use crate::turn::{Cost, Entry, State, Streaks, TroubleKind};

/// One candidate's figures. An interval is a 95% one, and that of a share is from 0 to 1.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ComparedRun {
    /// The candidate's name.
    pub name: String,
    /// Why its loop ended.
    #[serde(skip)]
    pub stopped: Stopped,
    /// Whether every item was worked to its end.
    pub finished: bool,
    /// How many items were. Every share is of these.
    pub worked: u64,
    /// How many of them passed.
    pub passed: u64,
    /// The interval of that share.
    pub passed_interval: Option<[f64; 2]>,
    /// How many of them have a right answer.
    pub labelled: u64,
    /// How many of those passed with it. It is absent if there are none.
    pub right: Option<u64>,
    /// How many of those passed with another.
    pub wrong: Option<u64>,
    /// The interval of the share of labelled items that passed with the right answer.
    pub right_interval: Option<[f64; 2]>,
    /// How many attempts were made, trouble included.
    pub attempts: u64,
    /// The tokens of all the prompts and replies.
    pub tokens: u64,
    /// Some of those were reckoned from the length of a text.
    pub tokens_estimated: bool,
    /// Over the labelled items, with the tokens of their failed tries.
    pub right_per_1000_tokens: Option<f64>,
    /// The interval of that.
    pub right_per_1000_tokens_interval: Option<[f64; 2]>,
    /// What the calls cost.
    pub cost: Cost,
    /// What the labelled items cost, over the number that are right.
    pub cost_of_a_right_answer: Cost,
    /// How long the run took.
    pub seconds: f64,
    /// What all the quest's items would cost at this rate.
    pub projected_cost: Cost,
    /// How long they would take at this rate, with as many jobs.
    pub projected_seconds: Option<f64>,
}

impl ComparedRun {
    pub(super) fn new(name: &str, trial: &Trial) -> Self {
        let progress = &trial.summary.progress;
        let items: Vec<_> = trial.items.iter().filter(|it| is_worked(it)).collect();
        let labelled: Vec<_> = items.iter().filter(|it| it.right.is_some()).collect();
        let worked = items.len() as u64;
        let passed = items.iter().filter(|it| is_passed(it)).count() as u64;
        let labelled_passes = labelled.iter().filter(|it| is_passed(it)).count() as u64;
        let right = labelled.iter().filter(|it| is_right(it)).count() as u64;
        let has_labels = !labelled.is_empty();

        let efforts: Vec<_> = labelled
            .iter()
            .map(|it| (is_right(it), tokens_of(it)))
            .collect();
        let (per_token, per_token_interval) = hits_per_effort(&efforts).unzip();
        let per_1000 = |per_token: f64| per_token * 1000.0;
        let labelled_cost: Cost = labelled.iter().map(|item| cost_of(item)).sum();
        let seconds = progress.elapsed.as_secs_f64();
        Self {
            name: name.to_owned(),
            stopped: trial.summary.stopped.clone(),
            finished: items.len() == trial.items.len(),
            worked,
            passed,
            passed_interval: share_interval(passed, worked),
            labelled: labelled.len() as u64,
            right: has_labels.then_some(right),
            wrong: has_labels.then_some(labelled_passes - right),
            right_interval: share_interval(right, labelled.len() as u64),
            attempts: progress.own.attempts(),
            tokens: progress.spent.tokens,
            tokens_estimated: progress.spent.estimated,
            right_per_1000_tokens: per_token.map(per_1000),
            right_per_1000_tokens_interval: per_token_interval.map(|ends| ends.map(per_1000)),
            cost: progress.spent.cost,
            cost_of_a_right_answer: labelled_cost.scaled(1, right),
            seconds,
            projected_cost: trial.projected_cost(),
            projected_seconds: (worked > 0)
                .then(|| seconds * trial.of_items as f64 / worked as f64),
        }
    }
}

/// Whether the run came to its end with this item. A reply that is cut off or refused counts
/// against the model. An outage, or a run that stopped early, does not.
pub(super) fn is_worked(item: &TriedItem) -> bool {
    let trouble = item.entries.last().and_then(Entry::trouble);
    !item.state.is_open() || trouble.is_some_and(|trouble| trouble.kind == TroubleKind::Item)
}

pub(super) fn is_passed(item: &TriedItem) -> bool {
    item.state == State::Pass
}

pub(super) fn is_right(item: &TriedItem) -> bool {
    item.right == Some(true)
}

fn tokens_of(item: &TriedItem) -> u64 {
    let streaks = item.entries.iter().fold(Streaks::default(), Streaks::after);
    streaks.figures.unwrap_or_default().tokens
}

fn cost_of(item: &TriedItem) -> Cost {
    let attempts = item.entries.iter().filter_map(|it| it.attempt.as_ref());
    attempts.map(|attempt| attempt.cost()).sum()
}
