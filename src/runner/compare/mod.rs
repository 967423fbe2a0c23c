//! The same items worked under several models, quests or turns, each in a throwaway Log.
//!
//! | File | Holds |
//! |---|---|
//! | `figures` | what one run came to |
//! | `differences` | where the runs part, and whether chance could explain it |
//! | `statistics` | the intervals and the test |

mod differences;
mod figures;
mod statistics;

use serde::Serialize;

pub use self::differences::{DisputedItem, ItemInRun, RunDifference};
pub use self::figures::ComparedRun;
use super::draw::{Draw, DrawnItems};
use super::forecast::forecast_from;
use super::model_pool::Plan;
use super::progress::{Stopped, Watcher};
use super::session::Session;
use super::trial::{ThrowawayLog, Trial};
use crate::models::Spent;
use crate::{Error, ErrorKind, Result};

/// One way of working a quest, to be compared with others.
pub struct Candidate {
    /// What the comparison calls it.
    pub name: String,
    /// Its quest and its turn. Nothing is recorded in the session's Log.
    pub session: Session,
    /// Its model. What earlier candidates have used counts against its budgets.
    pub plan: Plan,
}

/// What came of [`compare`].
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Comparison {
    /// How many items were drawn.
    pub sample: usize,
    /// How many there are in all.
    pub of_items: u64,
    /// The seed that draws the same items again.
    pub seed: u64,
    /// Each candidate's figures. An interrupt leaves out those that had not begun.
    pub runs: Vec<ComparedRun>,
    /// Each pair of runs.
    pub differences: Vec<RunDifference>,
    /// The items on which the runs disagree.
    pub disagreements: Vec<DisputedItem>,
}

/// Works one draw of items under each of `candidates` in turn. Every candidate is checked before
/// any model is called.
pub fn compare(
    candidates: &mut [Candidate],
    draw: Draw,
    watcher: &mut dyn Watcher,
) -> Result<Comparison> {
    let prepared = prepare(candidates, draw)?;
    let sizes = prepared.first().map(|(_, it)| (it.items.len(), it.total));
    let (sample, of_items) = sizes.unwrap_or_default();
    let quest = candidates.first().map(|it| &it.session.documents().quest);
    let truth = quest.map(|quest| quest.truth.clone()).unwrap_or_default();

    let count = candidates.len();
    let mut spent = Spent::default();
    let mut runs: Vec<(&str, Trial)> = Vec::new();
    for (candidate, (throwaway, drawn)) in candidates.iter_mut().zip(prepared) {
        let Candidate {
            name,
            session,
            plan,
        } = candidate;
        (session.records.notify)(&format!("Run {} of {count}: {name}", runs.len() + 1));
        let plan = plan.after(spent);
        let trial = session.with_throwaway_repository(|session| {
            let models = session.open_models(&plan)?;
            if let Some((_, earlier)) = runs.last() {
                forecast_from(&earlier.summary.progress.tally, &models);
            }
            session.rehearse(throwaway, &drawn, &models, &plan, watcher)
        })?;
        spent = spent + trial.summary.progress.spent;
        let is_interrupted = trial.summary.stopped == Stopped::Interrupted;
        runs.push((name.as_str(), trial));
        if is_interrupted {
            break;
        }
    }
    Ok(Comparison {
        sample,
        of_items,
        seed: draw.seed,
        runs: Vec::from_iter(runs.iter().map(|(name, run)| ComparedRun::new(name, run))),
        differences: differences::differences(&runs),
        disagreements: differences::disputed_items(&runs, &truth),
    })
}

/// Checks each candidate, and gives it a Log and its items. Candidates that differ only in
/// their model share one reading of them.
fn prepare(candidates: &mut [Candidate], draw: Draw) -> Result<Vec<(ThrowawayLog, DrawnItems)>> {
    let mut prepared: Vec<(ThrowawayLog, DrawnItems)> = Vec::new();
    let mut drawn_for = None;
    for Candidate {
        name,
        session,
        plan,
    } in candidates
    {
        let models = session.open_models(plan)?;
        let mut throwaway = session.throwaway_log()?;
        let reader = Some((
            session.places().quest.clone(),
            session.runtime.edition.clone(),
        ));
        let drawn = match prepared.last() {
            Some((_, drawn)) if drawn_for == reader => drawn.clone(),
            _ if session.runtime.source().is_named() || !session.records.exists()? => {
                let log = throwaway.records.log()?;
                session.with_throwaway_repository(|it| it.draw_from_source(draw, log))?
            }
            _ => session.draw_from_log(draw, None)?,
        };
        drawn_for = reader;
        let drawn = match prepared.first() {
            Some((_, first)) => in_order_of(first, drawn).ok_or_else(|| other_items(name))?,
            None if drawn.items.is_empty() => return Err(nothing_to_draw(draw)),
            None => drawn,
        };
        session.with_throwaway_repository(|it| it.check_attachments(&drawn, &models))?;
        prepared.push((throwaway, drawn));
    }
    Ok(prepared)
}

/// `drawn` in the order of `first`, if the two have the same keys.
fn in_order_of(first: &DrawnItems, mut drawn: DrawnItems) -> Option<DrawnItems> {
    let by_key = |items: &DrawnItems| {
        let mut places: Vec<_> = (0..items.items.len()).collect();
        places.sort_by_key(|&place| items.items[place].key.clone());
        places
    };
    let mut ordered = first.items.clone();
    for (theirs, ours) in by_key(first).into_iter().zip(by_key(&drawn)) {
        if ordered[theirs].key != drawn.items[ours].key {
            return None;
        }
        ordered[theirs] = drawn.items[ours].clone();
    }
    let is_as_long = ordered.len() == drawn.items.len();
    drawn.items = ordered;
    is_as_long.then_some(drawn)
}

fn other_items(name: &str) -> Error {
    Error::of(
        ErrorKind::Usage,
        format!("{name} has other items than the first quest, so the two cannot be compared"),
        "Give every quest the same `items` and `key` in its front matter.",
    )
}

fn nothing_to_draw(draw: Draw) -> Error {
    let (cause, help) = if draw.only_labelled {
        (
            "no item has a right answer",
            "Name its field with `truth` in the front matter, or leave out --labelled.",
        )
    } else {
        (
            "the quest has no items",
            "Add some to the files under `items` in its front matter.",
        )
    };
    Error::of(ErrorKind::Usage, cause, help)
}
