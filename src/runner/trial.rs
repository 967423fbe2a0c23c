//! A few items worked in a throwaway Log, to see what the whole quest would do and cost.

use serde::Serialize;
use tempfile::TempDir;

use super::accuracy::{Accuracy, AccuracyCounts, Labels};
use super::attachments::check_models;
use super::draw::{Draw, DrawnItems};
use super::model_pool::{ModelPool, Plan};
use super::places::Places;
use super::progress::{Summary, Watcher};
use super::records::Records;
use super::scan::order_sample;
use super::session::Session;
use super::unattended::LoopRun;
use crate::log::{Conclusion, Location, Log, NewItem, Results, StoredItem};
use crate::turn::{Cost, Entry, Quest, State};
use crate::value::{Text, Value};
use crate::{Error, Result};

/// What came of [`Session::trial`].
#[derive(Clone, Debug)]
pub struct Trial {
    /// How the loop over the sample ended.
    pub summary: Summary,
    /// How many items a real run would work on.
    pub of_items: u64,
    /// The seed that draws the same items again.
    pub seed: u64,
    /// Each item that was drawn, and what it came to.
    pub items: Vec<TriedItem>,
    /// How its PASSes stand against the quest's `truth`, if it has that setting.
    pub accuracy: Option<Accuracy>,
}

/// One item of a [`Trial`].
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct TriedItem {
    /// The item's key.
    pub key: Text,
    /// The item as the prompt could see it.
    pub item: Value,
    /// Where the trial left it.
    pub state: State,
    /// The declared fields of the reply, for PASS and REVIEW only.
    pub submission: Option<Value>,
    /// The right answers that the item has, by the fields of the submission.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub truth: Option<Value>,
    /// Whether it passed with the right answers, if it has any.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub right: Option<bool>,
    /// What its turns saved, oldest first.
    #[serde(skip)]
    pub entries: Vec<Entry>,
}

impl TriedItem {
    fn of(item: &StoredItem, quest: &Quest) -> Result<Self> {
        let content = item.value()?;
        let labels = Labels::of(&quest.truth, &content);
        let is_labelled = !labels.is_empty();
        let submission = Conclusion::of(item)?.submission;
        let passed = submission.as_ref().filter(|_| item.state == State::Pass);
        Ok(Self {
            key: item.key.clone(),
            item: quest.visible_item(&content).into_owned(),
            state: item.state,
            truth: is_labelled.then(|| labels.to_value()),
            right: is_labelled.then(|| passed.is_some_and(|it| labels.are_met_by(it))),
            submission,
            entries: item.entries()?,
        })
    }
}

impl Trial {
    /// The tokens that all the items would use at the trial's rate, if it concluded any.
    pub fn projected_tokens(&self) -> Option<u64> {
        let progress = &self.summary.progress;
        let concluded = progress.tally.concluded();
        if concluded == 0 {
            return None;
        }
        let worked = concluded + progress.set_aside;
        Some(progress.spent.tokens.saturating_mul(self.of_items) / worked)
    }

    /// What all the items would cost at the trial's rate. It is unknown if none was concluded.
    pub fn projected_cost(&self) -> Cost {
        let progress = &self.summary.progress;
        match progress.tally.concluded() {
            0 => Cost::UNKNOWN,
            concluded => {
                (progress.spent.cost).scaled(self.of_items, concluded + progress.set_aside)
            }
        }
    }
}

/// A Log that is deleted when this is dropped.
pub(super) struct ThrowawayLog {
    pub records: Records,
    _folder: TempDir,
}

impl Session {
    /// Works `count` items from the start, and records nothing in this session's Log. They are
    /// drawn at random from those that a real run would work on.
    pub fn trial(&mut self, count: usize, plan: &Plan, watcher: &mut dyn Watcher) -> Result<Trial> {
        self.trial_of(Draw::new(count, None), plan, watcher)
    }

    /// As [`trial`](Self::trial), with a draw that can be made again.
    pub fn trial_of(
        &mut self,
        draw: Draw,
        plan: &Plan,
        watcher: &mut dyn Watcher,
    ) -> Result<Trial> {
        self.with_throwaway_repository(|session| {
            let models = session.open_models(plan)?;
            let mut throwaway = session.throwaway_log()?;
            let drawn = match session.status()?.in_state(State::Todo) {
                0 => session.draw_from_source(draw, throwaway.records.log()?)?,
                _ => session.draw_from_log(draw, Some(State::Todo))?,
            };
            session.rehearse(throwaway, &drawn, &models, plan, watcher)
        })
    }

    /// An empty Log for this session's documents, which are proved fit to run.
    pub(super) fn throwaway_log(&self) -> Result<ThrowawayLog> {
        let folder = tempfile::tempdir()
            .map_err(|error| Error::file("write in", &std::env::temp_dir(), &error))?;
        let places = Places {
            log: Location::File(folder.path().join("trial.db")),
            results: Results::at(folder.path().join("trial.jsonl")),
            ..self.places().clone()
        };
        let mut records = Records::with_notify(places, self.records.notify.clone());
        records.check_documents(&self.runtime)?;
        Ok(ThrowawayLog {
            records,
            _folder: folder,
        })
    }

    /// Refuses `models` if one of them cannot take a file of the `drawn` items.
    pub(super) fn check_attachments(
        &mut self,
        drawn: &DrawnItems,
        models: &ModelPool,
    ) -> Result<()> {
        if self.runtime.documents.quest.settings.attach.is_none() {
            return Ok(());
        }
        let mut throwaway = self.throwaway_log()?;
        let log = throwaway.records.log()?;
        add_items(log, &drawn.items)?;
        self.attach_for_trial(log)?;
        check_models(&self.runtime.documents.quest, log, models)
    }

    /// Works the `drawn` items in `throwaway`.
    pub(super) fn rehearse(
        &mut self,
        mut throwaway: ThrowawayLog,
        drawn: &DrawnItems,
        models: &ModelPool,
        plan: &Plan,
        watcher: &mut dyn Watcher,
    ) -> Result<Trial> {
        let records = &mut throwaway.records;
        add_items(records.log()?, &drawn.items)?;
        order_sample(records.log()?, self.runtime.source())?;
        self.attach_for_trial(records.log()?)?;
        records.adopt(&self.runtime)?;

        self.runtime.host_actor.is_rehearsal = true;
        let interrupt = &self.blocking.interrupt;
        let summary = LoopRun::new(&self.runtime, records, models, plan, interrupt, watcher).run();
        self.runtime.host_actor.is_rehearsal = false;
        let summary = summary?;

        let quest = &self.runtime.documents.quest;
        let mut accuracy = AccuracyCounts::default();
        let mut items = Vec::new();
        records.each_item(None, |item| {
            items.push(TriedItem::of(&item, quest)?);
            accuracy.add(quest, &item, item.links.len())
        })?;
        Ok(Trial {
            summary,
            of_items: drawn.total,
            seed: drawn.seed,
            items,
            accuracy: (!quest.truth.is_empty()).then(|| accuracy.to_accuracy()),
        })
    }
}

/// Adds `items`. A key that comes again gets a number after it.
fn add_items(log: &mut Log, items: &[NewItem]) -> Result<()> {
    let mut number = 1;
    log.scan(|scan| {
        scan.add(items, |_, repeated| {
            number += 1;
            Ok(Some(ecow::eco_format!("{}-{number}", items[repeated].key)))
        })
    })?;
    Ok(())
}
