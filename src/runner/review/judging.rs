//! Having the gate judge a reply for a locked item, outside any turn.

use super::Correction;
use crate::eval::{Answer, Question};
use crate::gate::Ruling;
use crate::grounds::GroundContext;
use crate::load::now;
use crate::log::{Commit, StoredItem};
use crate::runner::passed::PendingValues;
use crate::runner::scripts::scripts_run_by;
use crate::runner::session::Session;
use crate::turn::Attempt;
use crate::value::Text;
use crate::{Error, Result};

/// A correction that has been judged and not recorded.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Draft {
    /// The reply that the correction makes.
    pub reply: String,
    /// What the gate says of it. `None` if that depends on a ground which was not asked.
    pub ruling: Option<Ruling>,
}

/// Why a judgment was left unfinished.
enum Unjudged {
    NeedsCommand,
    Failed(Error),
}

impl Session {
    /// Judges a correction of the item `key`, and records nothing. Unless it is to `run_commands`,
    /// it runs and fetches nothing, and uses only the pages and the like that the item recorded.
    pub fn judge_draft(
        &mut self,
        key: &str,
        correction: &Correction,
        run_commands: bool,
    ) -> Result<Draft> {
        let item = self.records.item(key)?;
        let reply = correction.reply(&self.runtime.documents.quest.gate, &item)?;
        let ruling = match self.judge_reply(
            &item,
            &reply,
            &now(),
            &PendingValues::default(),
            &[],
            run_commands,
        ) {
            Ok(attempt) => Some(ruling_of(attempt)),
            Err(Unjudged::NeedsCommand) => None,
            Err(Unjudged::Failed(error)) => return Err(error),
        };
        Ok(Draft { reply, ruling })
    }

    /// Whether a reply must be judged again to be accepted, as its verdict rests on other items.
    pub(super) fn judges_acceptance(&mut self, item: &StoredItem) -> Result<bool> {
        match self.runtime.repository()? {
            Some(repository) => Ok(!repository.has_landed(self.records.log()?, item)?),
            None => Ok(self.runtime.other_answers().is_some()),
        }
    }

    /// Judges `reply` for `item` at the time `now`, with every ground asked afresh. The `pending`
    /// values count as already passed, and the `earlier` decisions as having landed.
    pub(in crate::runner) fn judge_for_decision(
        &mut self,
        item: &StoredItem,
        reply: &str,
        now: &Text,
        pending: &PendingValues,
        earlier: &[Commit],
    ) -> Result<Attempt> {
        let judged = self.judge_reply(item, reply, now, pending, earlier, true);
        judged.map_err(|why| match why {
            Unjudged::Failed(error) => error,
            Unjudged::NeedsCommand => Error::new("a command was not run", "Report this as a bug."),
        })
    }

    fn judge_reply(
        &mut self,
        item: &StoredItem,
        reply: &str,
        now: &Text,
        pending: &PendingValues,
        earlier: &[Commit],
        run_commands: bool,
    ) -> Result<Attempt, Unjudged> {
        let quest = &self.runtime.documents.quest;
        let content = item.value().map_err(Unjudged::Failed)?;
        let mut grounds = self.runtime.grounds.for_attempt();
        let mut scripts = Vec::new();
        let other_answers = self.runtime.other_answers();
        let log = self.records.log().map_err(Unjudged::Failed)?;
        if let Some(others) = other_answers {
            others.catch_up(log).map_err(Unjudged::Failed)?;
        }
        let mut change = match self.runtime.repository().map_err(Unjudged::Failed)? {
            Some(_) if !run_commands => return Err(Unjudged::NeedsCommand),
            Some(repository) => {
                let begun = repository.begin_acceptance(log, &self.blocking, item, reply, earlier);
                Some(begun.map_err(Unjudged::Failed)?)
            }
            None => None,
        };
        let attempt =
            quest.judge_alone(&content, reply, now, |question, submission, context| {
                if !run_commands {
                    return recorded_answer(item, question).ok_or(Unjudged::NeedsCommand);
                }
                if let (Question::AlreadyPassed(tested), Some(others)) = (question, other_answers) {
                    if pending.contains(tested) {
                        return Ok(Answer::Value(true.into()));
                    }
                    return others.answer(log, item, tested).map_err(Unjudged::Failed);
                }
                if let Some(change) = change.as_mut().filter(|_| question.is_about_files()) {
                    return change.answer(question, log).map_err(Unjudged::Failed);
                }
                scripts.extend(scripts_run_by(question, self.runtime.grounds.config()));
                let context = GroundContext {
                    reply: quest.gate.answer_in(reply),
                    item: context.item,
                    context: &quest.gate.host_context(Some(submission), context),
                };
                let answer = self.blocking.block_on(grounds.answer(question, context));
                answer.map_err(|why| {
                    let cause = format!("the gate was stopped: {why}");
                    Unjudged::Failed(Error::of(why.kind(), cause, "Run the command again."))
                })
            })?;
        scripts.dedup();
        Ok(Attempt { scripts, ..attempt })
    }
}

/// The answer that `item` last recorded for a question which no reply can change.
fn recorded_answer(item: &StoredItem, question: &Question) -> Option<Answer> {
    if !matches!(
        question,
        Question::Page(_) | Question::MailServers(_) | Question::File(_)
    ) {
        return None;
    }
    let entries = item.entries().ok()?;
    let mut latest_first = entries.iter().rev();
    latest_first.find_map(|entry| entry.judged()?.answers.get(question).cloned())
}

/// The verdict of an attempt that was judged, or its trouble.
pub(super) fn ruling_of(attempt: Attempt) -> Ruling {
    match attempt.verdict {
        Some(verdict) => Ruling::Verdict(verdict),
        None => Ruling::Trouble(attempt.trouble.map(|it| it.detail).unwrap_or_default()),
    }
}
