//! What people add to an item's chain beside its lock: decisions, draws for a sample, and redos.
//!
//! No turn can save any of these. A redo begins a new *round*, and a turn sees only its own.

use super::quest::Quest;
use super::record::{Attempt, Entry, State, Trouble, TroubleKind};
use crate::eval::{Answer, Answers, Question};
use crate::gate::{GateStep, JudgeContext, Outcome, Submission};
use crate::value::{Text, Value};

/// One person's decision on a locked item. The item's state stays as it is.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Decision {
    /// Whether the person accepted an answer, which may be their own correction.
    pub accepted: bool,
    /// What the person said about it.
    pub note: String,
    /// The person's name. Release 0.1.0 recorded none.
    pub by: Text,
    /// How many people had to agree when it was made. Zero, from release 0.1.0, counts as one.
    pub needed: u32,
    /// Whether the person gave the reply in `judged`.
    pub corrects: bool,
    /// Whether the person overrode a gate that would not have that reply.
    pub overridden: bool,
    /// The gate's judgment of a correction, or of a reply that was judged again to be accepted.
    pub judged: Option<Box<Attempt>>,
}

/// Something other than a decision that a person did to a locked item.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Mark {
    /// It was drawn at random, to be reviewed as part of a sample.
    Drawn,
    /// It was opened for a new round.
    Redo {
        /// The person's name.
        by: Text,
    },
}

impl Entry {
    /// Whether a turn saved it, and not a person.
    pub fn is_turn(&self) -> bool {
        self.review.is_none() && self.mark.is_none()
    }

    /// Whether it is the entry that locks its round.
    pub fn is_lock(&self) -> bool {
        self.is_turn() && !self.state.is_open()
    }

    /// Whether it ends one round and opens the next.
    pub fn is_redo(&self) -> bool {
        matches!(self.mark, Some(Mark::Redo { .. }))
    }

    /// A turn's attempt, or the one in which the gate judged a reply for a decision.
    pub fn judged(&self) -> Option<&Attempt> {
        match &self.review {
            Some(decision) => decision.judged.as_deref(),
            None => self.attempt.as_ref(),
        }
    }

    /// Whether a person may add this entry to an item that has this state and these tries.
    pub(crate) fn may_stand_beside(&self, state: State, tries: u32) -> bool {
        if state.is_open() || self.attempt.is_some() {
            return false;
        }
        let changes_nothing = self.state == state && self.tries == tries;
        match (&self.review, &self.mark) {
            (Some(decision), None) => changes_nothing && decision.is_justified(),
            (None, Some(Mark::Drawn)) => changes_nothing && state == State::Pass,
            (None, Some(Mark::Redo { .. })) => self.state.is_open() && self.tries == 0,
            _ => false,
        }
    }
}

impl Decision {
    /// Whether a reply that it accepts was allowed by the gate, or has a reason to override it.
    fn is_justified(&self) -> bool {
        let Some(attempt) = &self.judged else {
            return !self.corrects;
        };
        let has_reason = self.overridden && !self.note.trim().is_empty();
        self.accepted && attempt.submission.is_some() && (attempt.is_allowed() || has_reason)
    }
}

impl Attempt {
    /// Whether the gate judged its reply PASS or REVIEW.
    pub fn is_allowed(&self) -> bool {
        let outcome = self.verdict.as_ref().map(|verdict| verdict.outcome);
        matches!(outcome, Some(Outcome::Pass | Outcome::Review))
    }
}

impl Quest {
    /// How many people must agree on an item.
    pub fn reviews_needed(&self) -> u32 {
        let needed = self.settings.reviews_needed.unwrap_or(1);
        u32::try_from(needed).unwrap_or(u32::MAX)
    }

    /// Judges a reply outside any turn. `answer` is called for each question that comes up, and can
    /// end the judgment with an error of its own.
    ///
    /// A person may override the verdict, so the attempt has its submission and its values whatever
    /// that is.
    pub(crate) fn judge_alone<E>(
        &self,
        item: &Value,
        reply: &str,
        now: &Text,
        mut answer: impl FnMut(&Question, &Submission, JudgeContext) -> Result<Answer, E>,
    ) -> Result<Attempt, E> {
        let item = &*self.visible_item(item);
        let submission = self.gate.read(reply);
        let mut attempt = Attempt {
            reply: Some(reply.to_owned()),
            submission: submission.exported(self.gate.reply_type()),
            ..Attempt::default()
        };
        let mut answers = Answers::default();
        loop {
            let context = JudgeContext {
                item,
                now,
                answers: &answers,
            };
            let mut values = None;
            let mut step = self.gate.judge_attempt(&submission, context);
            if matches!(step, GateStep::Verdict(_)) {
                match self.exported_values(&submission, context) {
                    Ok(exported) => values = exported,
                    Err(unfinished) => step = unfinished,
                }
            }
            match step {
                GateStep::Ask(question) => {
                    let given = answer(&question, &submission, context)?;
                    answers.insert(question, given);
                    continue;
                }
                GateStep::Verdict(verdict) => {
                    attempt.values = values;
                    attempt.verdict = Some(verdict);
                }
                GateStep::Trouble(detail) => {
                    let kind = TroubleKind::Item;
                    attempt.trouble = Some(Trouble { kind, detail });
                }
            }
            return Ok(Attempt { answers, ..attempt });
        }
    }
}

/// The entries after the last redo among an item's `entries`.
pub fn current_round(entries: &[Entry]) -> &[Entry] {
    entries.rsplit(Entry::is_redo).next().unwrap_or_default()
}
