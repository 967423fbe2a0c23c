//! All that a job does about its change, from the workspace to the landing.

use tokio::sync::MutexGuard;

use super::RepositoryRun;
use super::candidate::{Work, message_for};
use super::judging::{ChangeNeed, ChangeStep, Judging};
use super::tip::Tip;
use crate::eval::{Answer, Question};
use crate::gate::Candidate;
use crate::log::{Log, StoredItem};
use crate::repository::{Snapshot, Workspace, unblocked};
use crate::turn::{Driver, Entry, TroubleKind};
use crate::value::{Text, Value};
use crate::{Error, Result};

/// The part of a job that works on the repository.
pub(in crate::runner) struct ChangeAttempt<'s> {
    run: RepositoryRun<'s>,
    item: i64,
    key: Text,
    content: Value,
    /// The change that the item's next workspace starts from.
    failed: Option<Candidate>,
    has_met_conflict: bool,
    running_alone: Option<MutexGuard<'s, ()>>,
    /// The tip, while there is no change to judge.
    tip: Option<Tip>,
    /// The change, once there is one, or why it could not be taken.
    work: Option<Result<Work, String>>,
    /// What `submit` found in the item's workspace.
    submitted: Option<Snapshot>,
    judging: Option<Judging<'s>>,
    /// An entry that has been saved, and that the branch and the workspace have yet to follow.
    saved: Option<Entry>,
    fault: Option<Error>,
}

impl<'s> ChangeAttempt<'s> {
    /// `entries` are those of the item's round, and `reply` is the one given to `submit`.
    pub fn new(
        run: RepositoryRun<'s>,
        driver: Driver,
        item: &StoredItem,
        entries: &[Entry],
        reply: Option<&str>,
    ) -> Result<Self> {
        let mut attempt = Self {
            run,
            item: item.id,
            key: item.key.clone(),
            content: item.value()?,
            failed: change_to_retry(entries),
            has_met_conflict: driver == Driver::Loop && entries.iter().any(is_conflict),
            running_alone: None,
            tip: None,
            work: None,
            submitted: None,
            judging: None,
            saved: None,
            fault: None,
        };
        if let Some(reply) = reply {
            attempt.take_submission(reply)?;
        } else if driver == Driver::Loop {
            attempt.work = change_awaiting_ground(entries);
        }
        Ok(attempt)
    }

    fn take_submission(&mut self, reply: &str) -> Result<()> {
        self.work = self.run.written_work(&self.content, reply);
        if self.work.is_none() {
            let snapshot = self.run.snapshot_kept(&self.key)?;
            self.submitted = snapshot.clone().ok();
            self.work = Some(snapshot.map(Work::Left));
        }
        Ok(())
    }

    /// Does what must come before the turn's next step.
    pub async fn catch_up(&mut self) -> ChangeStep<()> {
        if self.has_met_conflict && self.running_alone.is_none() {
            self.running_alone = Some(self.run.repository.after_conflict.lock().await);
        }
        if self.saved.is_none() {
            return ChangeStep::Done(());
        }
        // Reading the tip is what moves the branch.
        let Some(tip) = self.tip.take() else {
            return ChangeStep::Needs(ChangeNeed::Tip);
        };
        if let Some(entry) = self.saved.take() {
            let submitted = self.submitted.take();
            let followed = self
                .run
                .follow_entry(&self.key, &entry, submitted, &tip)
                .await;
            self.fault = self.fault.take().or(tip.fault).or(followed.err());
        }
        ChangeStep::Done(())
    }

    /// Reads what a step said that it needs.
    pub fn read_log(&mut self, need: ChangeNeed, log: &mut Log) -> Result<()> {
        match &mut self.judging {
            Some(judging) => judging.read_log(need, log),
            None => {
                self.tip = Some(self.run.read_tip(log)?);
                Ok(())
            }
        }
    }

    /// Answers a question [about files](Question::is_about_files).
    pub async fn answer(&mut self, question: &Question) -> Result<ChangeStep<Answer>> {
        if self.judging.is_none()
            && let Some(work) = self.work.clone()
        {
            let message = message_for(&self.key, &self.content);
            self.judging = Some(Judging::begin(self.run, self.item, message, work).await);
        }
        if let Some(judging) = &mut self.judging {
            return Ok(judging.answer(question).await);
        }

        let Some(tip) = self.tip.clone() else {
            return Ok(ChangeStep::Needs(ChangeNeed::Tip));
        };
        let ground = match question {
            Question::BeforeChange(ground) => ground,
            question => question,
        };
        let answer = self.run.answer_at_tip(&tip.usable()?, ground).await?;
        Ok(ChangeStep::Done(answer))
    }

    /// The workspace for a model, unless its reply is the change.
    pub async fn workspace(&mut self) -> Result<ChangeStep<Option<Workspace>>> {
        self.check()?;
        self.work = None;
        let Some(tip) = self.tip.clone() else {
            return Ok(ChangeStep::Needs(ChangeNeed::Tip));
        };
        let tip = tip.usable()?;
        if self.run.writes_reply() {
            return Ok(ChangeStep::Done(None));
        }
        let workspace = self.run.new_workspace(&tip, self.failed.as_ref()).await?;
        Ok(ChangeStep::Done(Some(workspace)))
    }

    /// Takes the change that a model made. With no `reply` to judge, it is dropped.
    pub async fn take_work(&mut self, workspace: Option<Workspace>, reply: Option<&str>) {
        self.work = match (workspace, reply) {
            (Some(workspace), Some(_)) => {
                let snapshot = unblocked(move || workspace.finish()).await;
                Some(snapshot.map(Work::Left).map_err(|error| error.cause))
            }
            (Some(workspace), None) => {
                // One that is not put back is only made anew.
                workspace.abandon().ok();
                None
            }
            (None, reply) => reply.and_then(|it| self.run.written_work(&self.content, it)),
        };
    }

    /// Forgets the tip and all that was found on it, and lets another change be judged.
    pub fn stop_judging(&mut self) {
        if let Some(judging) = self.judging.take() {
            self.fault = self.fault.take().or(judging.fault);
            self.tip = None;
        }
    }

    /// Takes in an entry that is now in the Log.
    pub fn note_saved(&mut self, entry: &Entry) {
        self.stop_judging();
        self.tip = None;
        if !entry.state.is_open() || self.submitted.is_some() {
            self.saved = Some(entry.clone());
        }
    }

    /// The fault that must stop the run, if one has been met.
    pub fn check(&mut self) -> Result<()> {
        self.stop_judging();
        self.fault.clone().map_or(Ok(()), Err)
    }
}

impl RepositoryRun<'_> {
    /// Whether the reply is written as the change, so that there are no workspaces.
    pub(super) fn writes_reply(self) -> bool {
        self.runtime.documents.quest.settings.writes.is_some()
    }

    /// The change that `reply` is, if the quest `writes` it.
    pub(super) fn written_work(self, item: &Value, reply: &str) -> Option<Result<Work, String>> {
        let quest = &self.runtime.documents.quest;
        let path = quest.written_path(item)?;
        if quest.gate.read(reply).value().is_err() {
            return Some(Ok(Work::Nothing));
        }
        Some(path.map(|path| Work::Written {
            path: crate::platform::with_slashes(&self.repository.prefix.join(path)),
            content: quest.file_text(quest.gate.answer_in(reply)),
        }))
    }
}

pub(super) fn is_conflict(entry: &Entry) -> bool {
    entry
        .trouble()
        .is_some_and(|it| it.kind == TroubleKind::Conflict)
}

/// The last change among `entries`, unless it met a conflict.
pub(super) fn change_to_retry(entries: &[Entry]) -> Option<Candidate> {
    let mut attempts = entries.iter().rev().filter_map(Entry::judged);
    let last = attempts.find_map(|attempt| Candidate::among(&attempt.answers));
    last.filter(|candidate| candidate.conflicts.is_none())
}

/// The change of the last reply, if that is waiting to be judged again.
fn change_awaiting_ground(entries: &[Entry]) -> Option<Result<Work, String>> {
    let mut attempts = entries.iter().rev().filter_map(|it| it.attempt.as_ref());
    let last = attempts.find(|attempt| attempt.reply.is_some())?;
    let work = Candidate::among(&last.answers).map(Work::Earlier);
    let work = work.ok_or_else(|| "the last attempt left no commit".to_owned());
    last.awaits_ground.then_some(work)
}
