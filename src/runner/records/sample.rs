//! Drawing PASS items at random for people to check.

use super::{Records, stamp};
use crate::Result;
use crate::log::{Commit, CommitOutcome, StoredItem};
use crate::turn::{Entry, Mark, Stamp, State};

impl Records {
    /// Draws up to `count` PASS items at random, from those not drawn before, and gives them in
    /// scan order. The draw is recorded, since only their decisions make a fair
    /// [estimate](crate::Tally::estimate).
    pub fn draw_sample(&mut self, count: usize) -> Result<Vec<StoredItem>> {
        let log = self.required_log()?;
        let documents = log.edition()?.unwrap_or_default();
        let stamp = stamp(log, documents);
        let ids = log.random_passes(count)?;

        let mut commits = Vec::new();
        let mut items = log.items_with_ids(&ids)?;
        items.retain(|item| item.state == State::Pass);
        for item in &items {
            let entry = Entry {
                stamp: Stamp {
                    item: item.hash.clone(),
                    ..stamp.clone()
                },
                state: item.state,
                tries: item.tries,
                mark: Some(Mark::Drawn),
                ..Entry::default()
            };
            commits.push(Commit::new(item, entry)?);
        }
        let outcomes = log.commit(&commits.iter().collect::<Vec<_>>())?.outcomes;

        let mut drawn = Vec::new();
        for ((mut item, commit), outcome) in items.into_iter().zip(commits).zip(outcomes) {
            if outcome == CommitOutcome::Saved {
                commit.apply(&mut item);
                drawn.push(item);
            }
        }
        Ok(drawn)
    }
}
