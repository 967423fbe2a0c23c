//! A few items worked in a throwaway Log, to see what the whole quest would do and cost.

use super::crew::{Crew, Plan};
use super::places::Places;
use super::session::{Adopt, Book, Session};
use super::unattended::{Summary, Watcher, drive};
use crate::log::{Fields, Lease, Location, Results, Scan};
use crate::turn::State;
use crate::{Error, Result, items};

#[derive(Clone, Debug)]
pub struct Trial {
    pub summary: Summary,
    /// How many items a real run would work on.
    pub of_items: u64,
}

impl Trial {
    /// The tokens that all the items would use at the trial's rate, if it concluded any.
    pub fn projected_tokens(&self) -> Option<u64> {
        let progress = &self.summary.progress;
        let worked = Some(progress.tally.concluded()).filter(|concluded| *concluded > 0)? + progress.set_aside;
        Some(progress.spent.tokens.saturating_mul(self.of_items) / worked)
    }
}

impl Session {
    /// Works the first `count` items from the start, and records nothing in this session's Log.
    pub fn trial(&mut self, count: usize, plan: &Plan, watcher: &mut dyn Watcher) -> Result<Trial> {
        let crew = Crew::hire(self, plan)?;
        let folder = tempfile::tempdir().map_err(|error| Error::file("write in", &std::env::temp_dir(), &error))?;
        let (log, results) =
            (Location::File(folder.path().join("trial.db")), Results::at(folder.path().join("trial.jsonl")));
        let places = Places { log, results, ..self.places().clone() };
        let mut book = Book { places, adopt: Adopt::Always, notify: self.book.notify.clone(), log: None };
        book.admit(&self.stage)?;
        let mut of_items = 0;
        book.log()?.scan(|scan| self.sample(count, scan).map(|all| of_items = all))?;
        book.adopt(&self.stage)?;
        let summary = drive(&self.stage, &mut book, &crew, plan, &self.waiter.interrupt, watcher)?;
        Ok(Trial { summary, of_items })
    }

    /// Adds the Log's first open items, or with none the front matter's first. Says how many there are.
    fn sample(&mut self, count: usize, scan: &mut Scan) -> Result<u64> {
        let open = self.status()?.in_state(State::Todo);
        if open > 0 {
            let log = self.book.log()?;
            self.stage.check_fields(&log.fields()?)?;
            return log
                .take(count, Lease::None)?
                .iter()
                .try_for_each(|item| scan.add(item.key.clone(), item.value()?))
                .map(|()| open);
        }
        let (mut seen, mut fields) = (0, Fields::default());
        let mut room = fields.room();
        items::read(&self.own_origins()?, &self.stage.reading(self.places()), |item| {
            seen += 1;
            fields.add(&item.content, 0, &mut room);
            if seen > count as u64 { Ok(()) } else { scan.add(item.key, item.content) }
        })?;
        self.stage.check_fields(&fields).map(|()| seen)
    }
}
