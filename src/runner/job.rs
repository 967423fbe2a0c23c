//! One turn at one item. It answers whatever the turn asks, and pauses where the Log is needed.

use super::batched_turn::BatchedTurn;
use super::change::{ChangeAttempt, ChangeNeed, ChangeStep};
use super::host_actions::HostActor;
use super::model_pool::ModelPool;
use super::passed::OtherAnswers;
use super::quest_runtime::QuestRuntime;
use super::records::stamp;
use super::scripts::scripts_run_by;
use crate::eval::{Question, TestedValue};
use crate::grounds::{AttemptGrounds, GroundContext, Grounds};
use crate::load::Documents;
use crate::log::{Commit, FreshLines, Log, StoredItem};
use crate::models::{Halt, Request};
use crate::repository::Workspace;
use crate::turn::{
    Driver, Entry, Stamp, Streaks, TurnExecution, TurnInput, TurnOutcome, TurnRequest,
    current_round,
};
use crate::{Error, ErrorKind, Result};

/// A turn in progress, with all that it needs from the outside world but the Log.
pub(super) struct Job<'s> {
    /// The item, as this turn's last commit left it.
    pub item: StoredItem,
    pub execution: TurnExecution<'s>,
    /// The entries that the item had when this turn began.
    earlier: Vec<Entry>,
    /// The entries that this turn has saved.
    pub saved: Vec<Entry>,
    /// Under `--batch`, what stands in for the model.
    pub batched: Option<Box<BatchedTurn>>,
    pub attachments: Vec<crate::models::Attachment>,
    /// How many of the item's earlier attempts were judged.
    judged_before: usize,
    host_actor: &'s HostActor,
    grounds: &'s Grounds,
    attempt_grounds: AttemptGrounds<'s>,
    other_answers: Option<OtherAnswers<'s>>,
    /// Whether a commit of this turn was found to be outdated.
    was_outdated: bool,
    /// In a quest on a repository, the work on the change.
    change: Option<Box<ChangeAttempt<'s>>>,
    /// The turn as it was before it learnt anything that another item could make untrue.
    checkpoint: Option<Box<TurnExecution<'s>>>,
}

/// What a job must have read from the Log before it can go on.
pub(super) enum LogNeed {
    /// Whether another item's answer has this value.
    Passed(TestedValue),
    Change(ChangeNeed),
}

/// Why a job has returned to its driver.
pub(super) enum Pause {
    /// Commit this, call [`Job::apply_commit`] or [`Job::judge_again`], and proceed again.
    Save(Box<Commit>),
    /// Call [`Job::read_log`], and proceed again.
    NeedsLog(LogNeed),
    /// The turn is over.
    Finished(TurnOutcome),
    /// No call was paid for, and there is nothing to record.
    Halted(Halt),
}

impl From<ChangeNeed> for Pause {
    fn from(need: ChangeNeed) -> Self {
        Self::NeedsLog(LogNeed::Change(need))
    }
}

impl<'s> Job<'s> {
    /// A turn that has not begun. `reply` is the one given to `submit`.
    pub fn new(
        runtime: &'s QuestRuntime,
        log: &mut Log,
        driver: Driver,
        item: StoredItem,
        reply: Option<String>,
        streaks: Streaks,
    ) -> Result<Self> {
        let stamp = stamp(log, runtime.edition.clone());
        Self::stamped(runtime, log, stamp, driver, item, reply, streaks)
    }

    /// Likewise, under a stamp that lacks only the item's hash.
    pub fn stamped(
        runtime: &'s QuestRuntime,
        log: &mut Log,
        stamp: Stamp,
        driver: Driver,
        item: StoredItem,
        reply: Option<String>,
        streaks: Streaks,
    ) -> Result<Self> {
        let earlier = item.entries()?;
        let entries = current_round(&earlier);
        let change = runtime.repository()?.map(|repository| {
            ChangeAttempt::new(repository, driver, &item, entries, reply.as_deref()).map(Box::new)
        });
        let attachments = super::attachments::of_item(&runtime.documents.quest, log, &item)?;
        let input = TurnInput {
            driver,
            key: &item.key.clone(),
            item: item.value()?,
            entries,
            reply,
            stamp: Stamp {
                item: item.hash.clone(),
                attachments: attachments.iter().map(|it| it.file.clone()).collect(),
                ..stamp
            },
            streaks,
        };
        let Documents { quest, turn } = &runtime.documents;
        Ok(Self {
            item,
            execution: TurnExecution::new(quest, turn, input),
            saved: Vec::new(),
            batched: None,
            attachments,
            judged_before: entries.iter().filter_map(Entry::verdict).count(),
            host_actor: &runtime.host_actor,
            grounds: &runtime.grounds,
            attempt_grounds: runtime.grounds.for_attempt(),
            other_answers: runtime.other_answers(),
            was_outdated: false,
            change: change.transpose()?,
            checkpoint: None,
            earlier,
        })
    }

    /// Runs the turn until it must save, or is over. Only a loop has `models`.
    pub async fn proceed(&mut self, models: Option<&ModelPool>) -> Result<Pause> {
        // Long work is boxed, so that a job which never does it carries no room for it.
        loop {
            if let Some(change) = &mut self.change
                && let ChangeStep::Needs(need) = Box::pin(change.catch_up()).await
            {
                return Ok(need.into());
            }
            match self.execution.advance() {
                TurnRequest::Ask(Question::AlreadyPassed(tested)) => {
                    return Ok(Pause::NeedsLog(LogNeed::Passed(tested)));
                }
                TurnRequest::Ask(question) => match &mut self.change {
                    Some(change) if question.is_about_files() => {
                        match Box::pin(change.answer(&question)).await? {
                            ChangeStep::Done(answer) => self.execution.answer(question, answer),
                            ChangeStep::Needs(need) => return Ok(need.into()),
                        }
                    }
                    _ => self.answer(question).await,
                },
                TurnRequest::Generate { rung } => {
                    let models = models.ok_or_else(model_called_outside_loop)?;
                    let workspace = match &mut self.change {
                        Some(change) => match Box::pin(change.workspace()).await? {
                            ChangeStep::Done(workspace) => workspace,
                            ChangeStep::Needs(need) => return Ok(need.into()),
                        },
                        None => None,
                    };
                    if let Err(halt) = Box::pin(self.generate(models, rung, workspace)).await {
                        return Ok(Pause::Halted(halt));
                    }
                }
                TurnRequest::Save(entry) => {
                    let mut commit = Commit::new(&self.item, *entry)?;
                    if let Some(others) = self.other_answers {
                        others.attach_values(&mut commit, &self.item)?;
                    }
                    return Ok(Pause::Save(Box::new(commit)));
                }
                TurnRequest::Finished(outcome) => {
                    let actions = &outcome.host_actions;
                    self.host_actor.perform(&self.item.key, actions).await;
                    if let Some(change) = &mut self.change {
                        change.check()?;
                    }
                    return Ok(Pause::Finished(outcome));
                }
            }
        }
    }

    /// Takes in a commit that is now in the Log, and adds it to the run's `streaks`.
    pub fn apply_commit(&mut self, commit: Commit, streaks: &mut Streaks) {
        let entry = commit.apply(&mut self.item);
        *streaks = streaks.after(&entry);
        self.execution.saved(*streaks);
        if let Some(change) = &mut self.change {
            change.note_saved(&entry);
        }
        self.saved.push(entry);
        self.checkpoint = None;
    }

    /// Gives the job what it paused for.
    pub fn read_log(&mut self, need: LogNeed, log: &mut Log) -> Result<()> {
        match need {
            LogNeed::Passed(tested) => Self::look_up_values(vec![(self, tested)], log),
            LogNeed::Change(need) => {
                self.set_checkpoint();
                let change = self.change.as_mut();
                change.map_or(Ok(()), |change| change.read_log(need, log))
            }
        }
    }

    /// Answers each of some jobs of one run, which have paused for [`LogNeed::Passed`], in one
    /// reading of the Log.
    pub fn look_up_values(asking: Vec<(&mut Self, TestedValue)>, log: &mut Log) -> Result<()> {
        let Some((first, _)) = asking.first() else {
            return Ok(());
        };
        let others = first.other_answers.ok_or_else(|| {
            Error::new(
                "the gate has no index of passed values",
                "Report this as a bug.",
            )
        })?;
        // The commit finds out if the index is behind, so it need not be looked at before.
        if asking.iter().any(|(job, _)| job.was_outdated) {
            others.catch_up(log)?;
        }
        let asked = asking.iter().map(|(job, tested)| (tested, job.item.id));
        let answers = others.answer_each(log, asked)?;
        for ((job, tested), answer) in asking.into_iter().zip(answers) {
            job.was_outdated = false;
            job.set_checkpoint();
            job.execution
                .answer(Question::AlreadyPassed(tested), answer);
        }
        Ok(())
    }

    /// Adds to `lines` that of the item, which this turn has locked.
    pub fn leave_line(mut self: Box<Self>, lines: &mut FreshLines) -> Result<()> {
        let mut entries = std::mem::take(&mut self.earlier);
        entries.append(&mut self.saved);
        lines.add(&self.item, &entries)
    }

    /// Takes the turn back to its checkpoint, after its commit was found to be outdated. The reply
    /// is kept, and every question since is asked afresh.
    pub fn judge_again(&mut self) -> Result<()> {
        let checkpoint = self.checkpoint.take().ok_or_else(|| {
            let cause = format!("the reply to {} cannot be judged again", self.item.key);
            Error::new(cause, "Report this as a bug.")
        })?;
        self.execution = *checkpoint;
        self.was_outdated = true;
        if let Some(change) = &mut self.change {
            change.stop_judging();
        }
        Ok(())
    }

    /// Notes where [`Job::judge_again`] goes back to, unless an earlier place is noted.
    fn set_checkpoint(&mut self) {
        self.checkpoint
            .get_or_insert_with(|| Box::new(self.execution.clone()));
    }

    async fn answer(&mut self, question: Question) {
        // A command may queue before it runs, so its scripts are hashed both before and after.
        self.record_scripts(&question);
        let context = GroundContext {
            reply: self.execution.answer_text(),
            item: &self.execution.turn_state().item,
            context: &self.execution.host_context(),
        };
        let answer = match self.batched.as_ref().and_then(|it| it.recall(&question)) {
            Some(answer) => answer,
            None => self.attempt_grounds.answer(&question, context).await,
        };
        if let Some(batched) = &mut self.batched {
            batched.note(&question, &answer);
        }
        self.record_scripts(&question);
        self.execution.answer(question, answer);
    }

    async fn generate(
        &mut self,
        models: &ModelPool,
        rung: usize,
        workspace: Option<Workspace>,
    ) -> Result<(), Halt> {
        // A model that rewrites the gate's script must leave a trace, even on the first attempt. In
        // a repository, the commit is that trace.
        if self.change.is_none() {
            for command in self.execution.commands() {
                self.record_scripts(&command);
            }
        }
        for attachment in &self.attachments {
            let taken = models.at(rung).check_takes(&attachment.file);
            taken.map_err(Halt::Fatal)?;
        }
        let (system, prompt) = self.execution.prompts();
        let request = Request {
            key: self.item.key.clone(),
            system: system.to_owned(),
            shared_bytes: self.execution.shared_bytes,
            prompt: prompt.to_owned(),
            attachments: self.attachments.clone(),
            shape: models.reply_shape.clone(),
            judged: self.judged_before,
            programs: match workspace {
                Some(_) => self.execution.programs(),
                None => Vec::new(),
            },
            workspace,
        };
        let generation = match &mut self.batched {
            Some(batched) => batched.generate(&request, rung),
            None => models.generate(&request, rung).await,
        };
        if let Some(change) = &mut self.change {
            let judged = generation.as_ref().ok().filter(|it| it.trouble.is_none());
            let reply = judged.map(|it| it.reply.as_deref().unwrap_or_default());
            change.take_work(request.workspace, reply).await;
        }
        self.execution.generated(generation?);
        // Going back past the call would pay for it twice.
        self.checkpoint = None;
        Ok(())
    }

    /// Adds to the attempt the hashes of the scripts that `question` would run now.
    fn record_scripts(&mut self, question: &Question) {
        let scripts = scripts_run_by(question, self.grounds.config());
        self.execution.record_scripts(scripts);
    }
}

fn model_called_outside_loop() -> Error {
    Error::of(
        ErrorKind::Document,
        "the turn called a model outside `loop`",
        "Check the turn.",
    )
}
