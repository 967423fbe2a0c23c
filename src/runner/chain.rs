//! A loop over a chain of quests: each in turn, first to last, on its own Log.

use std::path::PathBuf;
use std::time::Instant;

use super::model_pool::Plan;
use super::progress::{Progress, Stopped, Summary, Watcher};
use super::session::Session;
use crate::diagnostic::refusal;
use crate::log::{Conclusion, Log, StoredItem, Tally, Walk};
use crate::models::Spent;
use crate::turn::{SourceSetting, State};
use crate::value::Text;
use crate::{ErrorKind, Result};

/// How many keys are kept for each reason why items did not get through.
const MAX_NAMED: usize = 5;

/// One quest of a chain, as a loop left it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Stage {
    /// The quest's document.
    pub quest: PathBuf,
    /// The counts of its Log.
    pub tally: Tally,
    /// What this loop's calls for it have used.
    pub spent: Spent,
    /// Its items that have no answer to pass on.
    pub held_back: Vec<HeldBack>,
}

/// The items of a [`Stage`] that did not get through it for one reason.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct HeldBack {
    /// Their state, such as `DONE`, or `rejected` or `stale`.
    pub why: &'static str,
    /// How many there are.
    pub count: u64,
    /// The first few of their keys.
    pub keys: Vec<Text>,
}

impl Stage {
    /// How many of its items have an answer that is passed on.
    pub fn answers(&self) -> u64 {
        let held_back = self.held_back.iter().map(|held| held.count).sum();
        self.tally.total().saturating_sub(held_back)
    }
}

impl Session {
    /// Takes turns with a model until no item is open, or something stops it. A quest that is fed
    /// by others first runs those, and the plan's limits cover them all.
    ///
    /// Once it has started, a model or a Log that fails gives [`Stopped::Failed`] in the summary,
    /// with all that was done before.
    pub fn run(&mut self, plan: &Plan, watcher: &mut dyn Watcher) -> Result<Summary> {
        let mut earlier = self.open_feeders()?;
        if earlier.is_empty() {
            return self.run_stage(plan, Spent::default(), watcher);
        }
        let mut chain: Vec<_> = earlier.iter_mut().rev().chain([self]).collect();
        // A fault in the last quest must not be found only when the first has been paid for.
        for index in 0..chain.len() {
            let (before, rest) = chain.split_at_mut(index);
            rest[0].check_as_stage(before, plan)?;
        }
        run_chain(&mut chain, plan, watcher)
    }

    /// A session for each quest before this one, nearest first.
    fn open_feeders(&self) -> Result<Vec<Self>> {
        let feeders = self.runtime.feeders()?;
        let open = feeders.iter().map(|it| self.open_alike(it.places.clone()));
        open.collect()
    }

    fn check_as_stage(&mut self, before: &[&mut Self], plan: &Plan) -> Result<()> {
        let feeders: Vec<_> = (before.iter().rev())
            .map(|session| &session.runtime.documents.quest)
            .collect();
        let quest = &self.runtime.documents.quest;
        let faults = quest.check_feeding(&feeders);
        if !faults.is_empty() {
            return Err(refusal(&quest.gate.program.sources, &faults));
        }
        let will_attach = !before.is_empty() && quest.settings.attach.is_some();
        let models = self.open_models(plan)?;
        if will_attach && self.status()?.total() == 0 {
            models.models().try_for_each(|it| it.check_takes_any())?;
        }
        self.records.check_results_file()?;
        self.records.check_documents(&self.runtime).map(drop)
    }

    /// Runs this quest alone. Items that are withdrawn do not leave it unfinished.
    fn run_stage(
        &mut self,
        plan: &Plan,
        spent: Spent,
        watcher: &mut dyn Watcher,
    ) -> Result<Summary> {
        let mut summary = self.run_alone(plan, spent, watcher)?;
        if matches!(summary.stopped, Stopped::Waiting { .. })
            && self.records.log()?.count_workable()? == 0
        {
            let open = summary.progress.tally.in_state(State::Todo);
            let why = match self.runtime.source().setting() {
                SourceSetting::Tasks { .. } => "their tasks are ticked or gone",
                _ => "what they were made from is gone",
            };
            (self.records.notify)(&format!(
                "Open items that are left alone, as {why}: {open}."
            ));
            summary.stopped = Stopped::Finished;
        }
        Ok(summary)
    }
}

fn run_chain(
    chain: &mut [&mut Session],
    plan: &Plan,
    watcher: &mut dyn Watcher,
) -> Result<Summary> {
    let started = Instant::now();
    let mut stopped = Stopped::Finished;
    let mut rechecked = None;
    let mut whole = Progress::default();
    let mut spent = vec![Spent::default(); chain.len()];
    for (index, session) in chain.iter_mut().enumerate() {
        watcher.stage_started(&session.places().quest);
        let worked = whole.own.concluded() + whole.set_aside;
        let rest_of_plan = Plan {
            max_items: plan.max_items.map(|most| most.saturating_sub(worked)),
            ..plan.after(whole.spent)
        };
        let summary = match session.run_stage(&rest_of_plan, whole.spent, watcher) {
            Ok(summary) => summary,
            Err(error) if whole.own.attempts() == 0 => return Err(error),
            Err(error) if error.kind == ErrorKind::Interrupted => {
                stopped = Stopped::Interrupted;
                break;
            }
            Err(error) => {
                stopped = Stopped::Failed(error);
                break;
            }
        };
        spent[index] = summary.progress.spent;
        add_stage(&mut whole, summary.progress);
        rechecked = summary.rechecked.or(rechecked);
        if rechecked.as_ref().is_some_and(|it| !it.broken.is_empty()) {
            // Nothing is built on answers that no longer hold.
            stopped = summary.stopped;
            break;
        }
        match summary.stopped {
            Stopped::Finished => {}
            // A few items that cannot be finished do not hold up the others.
            stuck @ (Stopped::SetAside | Stopped::Waiting { .. }) => stopped = stuck,
            other => {
                stopped = other;
                break;
            }
        }
    }

    for (session, spent) in chain.iter_mut().zip(spent) {
        match stage_of(session, spent) {
            Ok(stage) => whole.stages.push(stage),
            Err(_) if matches!(stopped, Stopped::Failed(_)) => {}
            Err(error) => stopped = Stopped::Failed(error),
        }
    }
    whole.tally = (whole.stages.last()).map_or_else(Tally::default, |last| last.tally.clone());
    whole.elapsed = started.elapsed();
    Ok(Summary {
        stopped,
        progress: whole,
        rechecked,
    })
}

fn add_stage(whole: &mut Progress, stage: Progress) {
    whole.own.merge(&stage.own);
    whole.spent = whole.spent + stage.spent;
    whole.set_aside += stage.set_aside;
    whole.last_trouble = stage.last_trouble.or(whole.last_trouble.take());
}

fn stage_of(session: &mut Session, spent: Spent) -> Result<Stage> {
    let mut stage = Stage {
        quest: session.places().quest.clone(),
        tally: Tally::default(),
        spent,
        held_back: Vec::new(),
    };
    if let Some(log) = session.records.existing()? {
        log.snapshot(|log| {
            stage.tally = log.tally()?;
            stage.held_back = held_back(log, &stage.tally)?;
            Ok(())
        })?;
    }
    Ok(stage)
}

fn held_back(log: &mut Log, tally: &Tally) -> Result<Vec<HeldBack>> {
    let mut found: Vec<HeldBack> = Vec::new();
    let is_disputed = tally.disputed_passes() > 0;
    if tally.in_state(State::Pass) == tally.total() && tally.stale() == 0 && !is_disputed {
        return Ok(found);
    }
    log.each_item(Walk::All, |item| {
        let Some(why) = why_held_back(&item, is_disputed)? else {
            return Ok(());
        };
        match found.iter_mut().find(|held| held.why == why) {
            Some(held) => {
                held.count += 1;
                held.keys
                    .extend((held.keys.len() < MAX_NAMED).then_some(item.key));
            }
            None => found.push(HeldBack {
                why,
                count: 1,
                keys: vec![item.key],
            }),
        }
        Ok(())
    })?;
    Ok(found)
}

/// Unless some PASS `is_disputed`, the entries of one need not be read.
fn why_held_back(item: &StoredItem, is_disputed: bool) -> Result<Option<&'static str>> {
    match item.state {
        _ if item.stale => Ok(Some("stale")),
        State::Pass if !is_disputed => Ok(None),
        state => {
            let conclusion = Conclusion::of(item)?;
            let why = match &conclusion.review {
                Some(review) if !review.accepted => "rejected",
                _ if state == State::Pass => "disputed",
                _ => state.name(),
            };
            Ok(conclusion.answer().is_none().then_some(why))
        }
    }
}
