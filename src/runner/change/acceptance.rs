//! Judging a locked item's change again, on the tip as it is now, so that a person can accept it.

use super::attempt::change_to_retry;
use super::candidate::{Work, message_for};
use super::judging::{ChangeNeed, ChangeStep, Judging};
use super::recheck::Settled;
use super::{RepositoryRun, wait_for};
use crate::eval::{Answer, Question};
use crate::gate::Candidate;
use crate::interrupt::BlockingRuntime;
use crate::log::{Commit, Log, StoredItem, TipMove};
use crate::turn::current_round;
use crate::{Error, ErrorKind, Result};

/// One change that is being judged for a decision.
pub(in crate::runner) struct Acceptance<'s> {
    judging: Judging<'s>,
    blocking: &'s BlockingRuntime,
    /// The decisions that will be recorded just before this one, in the same transaction.
    pending: &'s [Commit],
}

impl<'s> RepositoryRun<'s> {
    /// Whether a change of `item` has landed in its current round.
    pub fn has_landed(self, log: &mut Log, item: &StoredItem) -> Result<bool> {
        let entries = item.entries()?;
        let before_round = entries.len() - current_round(&entries).len();
        Ok(log.tip_moves()?.iter().any(|moved| {
            matches!(moved, TipMove::Landing(landing)
                if landing.item == item.id && landing.number as usize > before_round)
        }))
    }

    /// Begins to judge the last change of `item`, or `reply` if that is written as the change.
    pub fn begin_acceptance(
        self,
        log: &mut Log,
        blocking: &'s BlockingRuntime,
        item: &StoredItem,
        reply: &str,
        pending: &'s [Commit],
    ) -> Result<Acceptance<'s>> {
        let content = item.value()?;
        let work = match self.written_work(&content, reply) {
            Some(work) => work,
            None => Ok(Work::Earlier(self.unlanded_change(log, item)?)),
        };
        let message = message_for(&item.key, &content);
        let begun = Judging::begin(self, item.id, message, work);
        let mut judging = wait_for(blocking, async { Ok(begun.await) })?;
        // Nothing is to be left of a decision that is refused.
        judging.keeps_commit = false;
        Ok(Acceptance {
            judging,
            blocking,
            pending,
        })
    }

    fn unlanded_change(self, log: &mut Log, item: &StoredItem) -> Result<Candidate> {
        let why = match change_to_retry(current_round(&item.entries()?)) {
            _ if self.has_landed(log, item)? => "has landed, and a reply cannot change that",
            None => "has no change that could land",
            Some(change) => return Ok(change),
        };
        Err(Error::of(
            ErrorKind::Locked,
            format!("item {} {why}", item.key),
            "To have it done again, run `reins redo --key KEY`.",
        ))
    }

    /// Keeps the commits that these decisions name, before they are recorded.
    pub fn keep_commits(self, decisions: &[Commit]) -> Result<()> {
        let attempts = decisions.iter().filter_map(|it| it.entry.judged());
        attempts
            .filter_map(|attempt| Candidate::among(&attempt.answers))
            .try_for_each(|candidate| self.keep(&candidate.commit))
    }
}

impl Acceptance<'_> {
    /// Answers a question [about files](Question::is_about_files).
    pub fn answer(&mut self, question: &Question, log: &mut Log) -> Result<Answer> {
        loop {
            let step = wait_for(self.blocking, async {
                Ok(self.judging.answer(question).await)
            })?;
            if let Some(fault) = self.judging.fault.take() {
                return Err(fault);
            }
            match step {
                ChangeStep::Done(answer) => return Ok(answer),
                ChangeStep::Needs(need) => {
                    self.judging.read_log(need, log)?;
                    self.add_pending(need, log)?;
                }
            }
        }
    }

    /// Adds to what was just read from the Log the landings that are about to join it.
    fn add_pending(&mut self, need: ChangeNeed, log: &mut Log) -> Result<()> {
        for commit in self.pending {
            let Some(landing) = commit.landing() else {
                continue;
            };
            let Judging { tip, earlier, .. } = &mut self.judging;
            match (need, tip, earlier) {
                (ChangeNeed::Tip, Some(tip), _) => tip.commit = landing.commit.clone(),
                (ChangeNeed::EarlierItems, _, Some(earlier)) => {
                    for item in log.items_with_ids(&[landing.item])? {
                        earlier.retain(|other| other.key != item.key);
                        earlier.push(Settled::landed(&item, &commit.entry, landing)?);
                    }
                }
                _ => {}
            }
        }
        Ok(())
    }
}
