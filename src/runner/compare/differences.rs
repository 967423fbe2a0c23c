//! Where the runs of a comparison part, and whether chance could explain it.

use serde::Serialize;

use super::figures::{is_passed, is_right, is_worked};
use super::statistics::chance_of_split;
use crate::runner::accuracy::plain_form;
use crate::runner::trial::{Trial, TriedItem};
use crate::turn::{State, Truth};
use crate::value::{Text, Value};

/// How often a comparison of equally good candidates may call any of them better.
const FALSE_ALARM_RATE: f64 = 0.05;

/// Two runs, set against each other item by item.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct RunDifference {
    /// Their names.
    pub runs: [String; 2],
    /// What is counted: `right` where there are right answers, and otherwise `passed`.
    pub measure: &'static str,
    /// For each of the two, on how many items it succeeded and the other did not.
    pub alone: [u64; 2],
    /// How likely so uneven a split is between runs that are equally good.
    pub p: f64,
    /// Whether that is too likely to call either better, given how many pairs are compared.
    pub within_noise: bool,
}

/// An item that did not come to the same in every run that worked it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct DisputedItem {
    /// The item's key.
    pub key: Text,
    /// The item as the first run could see it.
    pub item: Value,
    /// Its right answers, if it has any.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub truth: Option<Value>,
    /// What it came to, in the order of the runs.
    pub runs: Vec<ItemInRun>,
}

/// What one run made of a [`DisputedItem`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct ItemInRun {
    /// Where the run left it.
    pub state: State,
    /// The declared fields of the reply, for PASS and REVIEW only.
    pub submission: Option<Value>,
    /// Whether it passed with the right answers, if it has any.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub right: Option<bool>,
}

/// Every pair of `runs`, which have the same items in the same order.
pub(super) fn differences(runs: &[(&str, Trial)]) -> Vec<RunDifference> {
    let pairs = runs.len() * runs.len().saturating_sub(1) / 2;
    let mut differences = Vec::new();
    for (index, (first_name, first)) in runs.iter().enumerate() {
        for (second_name, second) in &runs[index + 1..] {
            let (measure, alone) = successes_alone(first, second);
            let p = chance_of_split(alone[0], alone[1]);
            differences.push(RunDifference {
                runs: [first_name, second_name].map(|name| (*name).to_owned()),
                measure,
                alone,
                p,
                // Bonferroni's correction: each further pair is another chance of a false alarm.
                within_noise: p * pairs as f64 >= FALSE_ALARM_RATE,
            });
        }
    }
    differences
}

/// What counts as a success, and how many each run has on items that the other worked without one.
fn successes_alone(first: &Trial, second: &Trial) -> (&'static str, [u64; 2]) {
    let both = first.items.iter().zip(&second.items);
    let mut items: Vec<_> = both.filter(|(a, b)| is_worked(a) && is_worked(b)).collect();
    let is_labelled = |(a, b): &(&TriedItem, &TriedItem)| a.right.is_some() && b.right.is_some();
    let (measure, succeeded): (_, fn(&TriedItem) -> bool) = if items.iter().any(is_labelled) {
        items.retain(is_labelled);
        ("right", is_right)
    } else {
        ("passed", is_passed)
    };
    let mut alone = [0, 0];
    for (a, b) in items {
        alone[0] += u64::from(succeeded(a) && !succeeded(b));
        alone[1] += u64::from(succeeded(b) && !succeeded(a));
    }
    (measure, alone)
}

/// The items on which the `runs` disagree. Where there is a `truth`, only its fields are compared,
/// as a reason or a quotation is seldom worded alike twice.
pub(super) fn disputed_items(runs: &[(&str, Trial)], truth: &Truth) -> Vec<DisputedItem> {
    let answer_of = |item: &TriedItem| {
        let submission = item.submission.as_ref()?;
        if truth.is_empty() {
            return Some(plain_form(submission));
        }
        let answers = truth.pairs.iter();
        Some(
            answers
                .map(|it| plain_form(&it.answer_in(submission)))
                .collect(),
        )
    };
    let Some((_, first_run)) = runs.first() else {
        return Vec::new();
    };
    let mut disputed = Vec::new();
    for (index, first) in first_run.items.iter().enumerate() {
        let in_each: Vec<_> = runs
            .iter()
            .filter_map(|(_, run)| run.items.get(index))
            .collect();
        let worked = in_each.iter().filter(|item| is_worked(item));
        let mut endings: Vec<_> = worked.map(|item| (item.state, answer_of(item))).collect();
        endings.dedup();
        if endings.len() > 1 {
            disputed.push(DisputedItem {
                key: first.key.clone(),
                item: first.item.clone(),
                truth: first.truth.clone(),
                runs: in_each.into_iter().map(ItemInRun::of).collect(),
            });
        }
    }
    disputed
}

impl ItemInRun {
    fn of(item: &TriedItem) -> Self {
        Self {
            state: item.state,
            submission: item.submission.clone(),
            right: item.right.filter(|_| is_worked(item)),
        }
    }
}
