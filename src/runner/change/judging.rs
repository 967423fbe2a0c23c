//! The answers that one change is given, all of them on one tip.

use tokio::sync::MutexGuard;

use super::candidate::{Merge, MergedWork, Work};
use super::checkout::Checkout;
use super::recheck::Settled;
use super::tip::Tip;
use super::{RepositoryRun, wait_for};
use crate::eval::{Answer, Question};
use crate::gate::{BrokenItem, changed_paths};
use crate::grounds::CheckoutPlace;
use crate::interrupt::BlockingRuntime;
use crate::log::Log;
use crate::repository::unblocked;
use crate::{Error, Result};

/// How many broken items an attempt records, and its feedback shows.
const MAX_BROKEN: usize = 10;

/// What must be read from the Log before the work on a change can go on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::runner) enum ChangeNeed {
    Tip,
    /// The items that the change must not break.
    EarlierItems,
}

/// What was asked for, or what must be read from the Log before asking again.
pub(in crate::runner) enum ChangeStep<T> {
    Done(T),
    Needs(ChangeNeed),
}

/// One judging of a change. No other in this process goes on until it is dropped.
pub(super) struct Judging<'s> {
    run: RepositoryRun<'s>,
    checkout: MutexGuard<'s, Checkout>,
    /// The id of the change's item.
    item: i64,
    message: String,
    /// The change, or why it could not be taken.
    work: Result<Work, String>,
    /// Whether a ref is to keep the commit as soon as it is made.
    pub keeps_commit: bool,
    pub tip: Option<Tip>,
    merged: Option<MergedWork>,
    pub earlier: Option<Vec<Settled>>,
    /// What keeps this change, or any other, from being judged.
    pub fault: Option<Error>,
}

impl<'s> Judging<'s> {
    /// Waits for the turn to judge.
    pub async fn begin(
        run: RepositoryRun<'s>,
        item: i64,
        message: String,
        work: Result<Work, String>,
    ) -> Self {
        let mut checkout = run.repository.judging.lock().await;
        checkout.forget();
        checkout.changed.clear();
        Self {
            run,
            checkout,
            item,
            message,
            work,
            keeps_commit: true,
            tip: None,
            merged: None,
            earlier: None,
            fault: None,
        }
    }

    /// Reads what a step said that it needs.
    pub fn read_log(&mut self, need: ChangeNeed, log: &mut Log) -> Result<()> {
        match need {
            ChangeNeed::Tip => {
                let tip = self.tip.insert(self.run.read_tip(log)?);
                self.fault.clone_from(&tip.fault);
            }
            ChangeNeed::EarlierItems => {
                let paths = &self.checkout.changed;
                self.earlier = Some(self.run.earlier_items(log, self.item, paths)?);
            }
        }
        Ok(())
    }

    /// Answers a question [about files](Question::is_about_files).
    ///
    /// A fault is answered as trouble. The change is then recorded, to be judged once the fault is
    /// mended, and the call that made it is not paid for again.
    pub async fn answer(&mut self, question: &Question) -> ChangeStep<Answer> {
        let Some(tip) = self.tip.clone() else {
            return ChangeStep::Needs(ChangeNeed::Tip);
        };
        if *question == Question::Broken && self.earlier.is_none() {
            return ChangeStep::Needs(ChangeNeed::EarlierItems);
        }
        let answer = match self.fault.clone() {
            Some(fault) if *question != Question::Commit => Err(fault),
            _ => self.answer_on(&tip, question).await,
        };
        ChangeStep::Done(
            answer.unwrap_or_else(|error| Answer::Trouble(self.fault.insert(error).cause.clone())),
        )
    }

    async fn answer_on(&mut self, tip: &Tip, question: &Question) -> Result<Answer> {
        let run = self.run;
        if let Question::BeforeChange(ground) = question {
            return run.answer_at_tip(tip, ground).await;
        }
        let MergedWork { candidate, change } = match (&self.merged, &self.work) {
            (Some(merged), _) => merged.clone(),
            (None, Ok(work)) => self.merge(tip, work.clone()).await?,
            (None, Err(why)) => return Ok(Answer::Trouble(why.clone())),
        };
        let checkout = &mut *self.checkout;
        match question {
            Question::Commit => Ok(candidate.to_answer()),
            Question::Change => Ok(Answer::Value(change)),
            Question::Broken => {
                let earlier = self.earlier.as_deref().unwrap_or_default();
                let mut broken = run
                    .broken_by(checkout, tip, &candidate.commit, earlier)
                    .await?;
                broken.truncate(MAX_BROKEN);
                Ok(BrokenItem::to_answer(&broken))
            }
            _ => checkout.answer(run, tip, &candidate.commit, question).await,
        }
    }

    async fn merge(&mut self, tip: &Tip, work: Work) -> Result<MergedWork> {
        let prepared = self.checkout.prepared_folders(self.run, tip).await;
        let merge = Merge {
            store: self.run.repository.store.clone(),
            tip: tip.clone(),
            message: self.message.clone(),
            prepared: prepared.unwrap_or_else(|error| {
                self.fault.get_or_insert(error);
                Vec::new()
            }),
            namespace: self
                .run
                .repository
                .branch
                .clone()
                .filter(|_| self.keeps_commit),
        };
        let merged = unblocked(move || merge.of(work)).await?;
        self.checkout.changed = changed_paths(&merged.change);
        Ok(self.merged.insert(merged).clone())
    }
}

impl<'s> RepositoryRun<'s> {
    /// The checkout of the tip, which is the caller's alone for as long as it has the guard.
    pub fn lend_tip(
        self,
        log: &mut Log,
        blocking: &BlockingRuntime,
    ) -> Result<(CheckoutPlace, impl Sized + use<'s>)> {
        self.follow_head(log)?;
        let tip = self.read_bare_tip(log)?.usable()?;
        let mut checkout = wait_for(blocking, async { Ok(self.repository.at_tip.lock().await) })?;
        checkout.forget();
        let place = wait_for(blocking, checkout.move_to(self, &tip, &tip.commit))?;
        checkout.forget();
        let folder = place.folder();
        std::fs::create_dir_all(&folder).map_err(|error| Error::file("make", &folder, &error))?;
        Ok((place, checkout))
    }

    /// Runs a command or reads a file, with no change made.
    pub(super) async fn answer_at_tip(self, tip: &Tip, ground: &Question) -> Result<Answer> {
        let mut checkout = self.repository.at_tip.lock().await;
        checkout.answer(self, tip, &tip.commit, ground).await
    }
}
