//! A few items worked in a throwaway Log, to see what the whole quest would do and cost.

use super::model_pool::Plan;
use super::places::Places;
use super::progress::{Summary, Watcher};
use super::records::Records;
use super::scan::check_fields;
use super::session::Session;
use super::unattended::LoopRun;
use crate::log::{Fields, Lease, Location, Log, NewItem, Results};
use crate::turn::{Cost, State};
use crate::{Error, Result, items};

/// What came of [`Session::trial`].
#[derive(Clone, Debug)]
pub struct Trial {
    /// How the loop over the sample ended.
    pub summary: Summary,
    /// How many items a real run would work on.
    pub of_items: u64,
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

/// The first few of the items that a real run would work on.
struct TrialItems {
    items: Vec<NewItem>,
    /// How many there are in all.
    total: u64,
}

impl Session {
    /// Works the first `count` items from the start, and records nothing in this session's Log.
    pub fn trial(&mut self, count: usize, plan: &Plan, watcher: &mut dyn Watcher) -> Result<Trial> {
        self.with_throwaway_repository(|session| session.run_trial(count, plan, watcher))
    }

    fn run_trial(&mut self, count: usize, plan: &Plan, watcher: &mut dyn Watcher) -> Result<Trial> {
        let models = self.open_models(plan)?;
        let folder = tempfile::tempdir()
            .map_err(|error| Error::file("write in", &std::env::temp_dir(), &error))?;
        let places = Places {
            log: Location::File(folder.path().join("trial.db")),
            results: Results::at(folder.path().join("trial.jsonl")),
            ..self.places().clone()
        };
        let mut throwaway = Records::with_notify(places, self.records.notify.clone());

        throwaway.check_documents(&self.runtime)?;
        let sample = match self.status()?.in_state(State::Todo) {
            0 => self.sample_item_files(count, throwaway.log()?)?,
            open => self.sample_open_items(count, open)?,
        };
        add_items(throwaway.log()?, &sample.items)?;
        throwaway.adopt(&self.runtime)?;

        self.runtime.host_actor.is_rehearsal = true;
        let interrupt = &self.blocking.interrupt;
        let run = LoopRun::new(
            &self.runtime,
            &mut throwaway,
            &models,
            plan,
            interrupt,
            watcher,
        );
        let summary = run.run();
        self.runtime.host_actor.is_rehearsal = false;
        Ok(Trial {
            summary: summary?,
            of_items: sample.total,
        })
    }

    fn sample_open_items(&mut self, count: usize, total: u64) -> Result<TrialItems> {
        let log = self.records.log()?;
        check_fields(&self.runtime.documents, &log.fields()?)?;
        let mut items = Vec::new();
        for item in log.take(count, Lease::None)? {
            let content = item.value()?;
            items.push(NewItem::new(item.key, item.file, content));
        }
        Ok(TrialItems { items, total })
    }

    fn sample_item_files(&self, count: usize, log: &mut Log) -> Result<TrialItems> {
        let source = self.runtime.source();
        let origins = source.all_origins(log, &self.blocking.interrupt)?;
        let mut sample = TrialItems {
            items: Vec::new(),
            total: 0,
        };
        let mut fields = Fields::default();
        let mut room = fields.room();
        items::read(&origins, &source.reading(), |item| {
            sample.total += 1;
            fields.add(&item.content, 0, &mut room);
            if sample.items.len() < count {
                let item = NewItem::new(item.key, item.file, item.content);
                sample.items.push(item);
            }
            Ok(())
        })?;
        check_fields(&self.runtime.documents, &fields)?;
        Ok(sample)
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
