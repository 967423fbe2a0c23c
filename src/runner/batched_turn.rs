//! A turn's part in a batch. It is played twice: as far as its request, and once the reply has
//! come, from the start again.
//!
//! The second play is given the time, the streaks and the answers of the first. So it composes the
//! same request a day later, unless the item or the documents have been edited.

use std::mem;

use crate::eval::{Answer, Answers, Question};
use crate::log::WaitingTurn;
use crate::models::{Halt, Request};
use crate::turn::{Attempt, Entry, Generation, Stamp, Streaks};

/// What a job has in place of a model, under `--batch`.
#[expect(clippy::large_enum_variant, reason = "a job holds it in a box")]
pub(super) enum BatchedTurn {
    /// The first play.
    Asking(AskingTurn),
    /// The second.
    Resumed { turn: WaitingTurn, reply: Attempt },
}

/// What the first play of a turn leaves for the second.
pub(super) struct AskingTurn {
    stamp: Stamp,
    streaks: Streaks,
    answers: Answers,
    /// What it would ask a model, and how far up the ladder that model is.
    request: Option<(Request, usize)>,
}

impl AskingTurn {
    pub fn new(stamp: Stamp, streaks: Streaks) -> Self {
        Self {
            stamp,
            streaks,
            answers: Answers::default(),
            request: None,
        }
    }

    /// The request that it stopped at, that model's rung, and what the Log must keep.
    pub fn into_request(self, item: i64) -> Option<(Request, usize, WaitingTurn)> {
        let (request, rung) = self.request?;
        let attempt = (!self.answers.is_empty()).then(|| Attempt {
            answers: self.answers,
            ..Attempt::default()
        });
        let turn = WaitingTurn {
            item,
            request: request.fingerprint(),
            start: Entry {
                stamp: self.stamp,
                streaks: self.streaks,
                attempt,
                ..Entry::default()
            },
        };
        Some((request, rung, turn))
    }
}

impl BatchedTurn {
    pub fn is_resumed(&self) -> bool {
        matches!(self, Self::Resumed { .. })
    }

    /// The answer that the first play was given.
    pub fn recall(&self, question: &Question) -> Option<Answer> {
        match self {
            Self::Asking(_) => None,
            Self::Resumed { turn, .. } => {
                turn.start.attempt.as_ref()?.answers.get(question).cloned()
            }
        }
    }

    /// Keeps an answer for the second play.
    pub fn note(&mut self, question: &Question, answer: &Answer) {
        if let Self::Asking(asking) = self {
            asking.answers.insert(question.clone(), answer.clone());
        }
    }

    /// The batch's reply, if it is to this very request.
    pub fn generate(&mut self, request: &Request, rung: usize) -> Result<Generation, Halt> {
        match self {
            Self::Asking(asking) => {
                asking.request = Some((request.clone(), rung));
                Err(Halt::Deferred)
            }
            Self::Resumed { turn, reply } => {
                if mem::take(&mut turn.request) != request.fingerprint() {
                    return Err(Halt::Deferred);
                }
                // What the gate asks from here on is about the reply, and is asked afresh.
                turn.start.attempt = None;
                let reply = reply.clone();
                Ok(Generation {
                    model: reply.model.unwrap_or_default(),
                    reply: reply.reply,
                    trouble: reply.trouble,
                    tokens: reply.tokens,
                    calls: reply.calls,
                })
            }
        }
    }
}
