//! Where people's decisions leave a round of an item. This is the one definition of an *answer*.
//!
//! Each person counts once, by their latest decision. An opinion is settled when enough people
//! share it, and if several are, the latest stands.

use std::fmt;

use serde::Serialize;

use crate::turn::{Attempt, Decision, Entry, Mark, State};
use crate::value::{Text, Value, text};

/// What the people who reviewed an item agree on, or what one of them said.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Review {
    /// Whether the answer was accepted, as it was or with a correction.
    pub accepted: bool,
    /// What was said about it.
    pub note: String,
    /// Who decided. Several names are parted by commas.
    pub by: Text,
    /// Whether the accepted answer is another than the one that was locked.
    pub corrected: bool,
    /// Whether it was accepted against the gate's verdict.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub overridden: bool,
    /// The corrected answer, while it is one person's and not yet the item's `submission`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub submission: Option<Value>,
}

impl fmt::Display for Review {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self.accepted {
            true if self.corrected => "corrected",
            true => "accepted",
            false => "rejected",
        })?;
        if let Some(submission) = &self.submission {
            write!(f, " to {}", submission.to_json())?;
        }
        if self.overridden {
            f.write_str(" against the gate")?;
        }
        if !self.by.is_empty() {
            write!(f, " by {}", self.by)?;
        }
        if !self.note.is_empty() {
            write!(f, ": {}", self.note)?;
        }
        Ok(())
    }
}

impl From<&Decision> for Review {
    fn from(decision: &Decision) -> Self {
        Self {
            accepted: decision.accepted,
            note: decision.note.clone(),
            by: decision.by.clone(),
            corrected: decision.corrects,
            overridden: decision.overridden,
            submission: None,
        }
    }
}

/// How far the review of an item has got.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReviewState {
    /// It needs a decision, or another that agrees.
    Waiting,
    Accepted,
    Corrected,
    Rejected,
}

impl ReviewState {
    /// As the table `reviews` and the counters spell it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Waiting => "waiting",
            Self::Accepted => "accepted",
            Self::Corrected => "corrected",
            Self::Rejected => "rejected",
        }
    }
}

/// One person's latest decision.
#[derive(Clone, Copy)]
struct Opinion<'e> {
    decision: &'e Decision,
    /// The entry that holds the answer which the person accepted. `None` if they rejected it.
    basis: Option<&'e Entry>,
}

impl<'e> Opinion<'e> {
    fn answer(&self) -> Option<&'e Value> {
        submission_of(self.basis?)
    }

    fn agrees_with(&self, other: &Self) -> bool {
        self.decision.accepted == other.decision.accepted && self.answer() == other.answer()
    }
}

/// A round of an item, with all that people have said of it.
#[derive(Default)]
pub(super) struct ReviewedRound<'e> {
    lock: Option<&'e Entry>,
    /// One for each person, oldest first.
    opinions: Vec<Opinion<'e>>,
    /// The latest of those that enough people share.
    settled: Option<Opinion<'e>>,
    /// Whether it was drawn for a sample.
    pub is_drawn: bool,
}

impl<'e> ReviewedRound<'e> {
    /// The last round of these entries.
    pub fn of(entries: impl IntoIterator<Item = &'e Entry>) -> Self {
        let mut round = Self::default();
        for entry in entries {
            match (&entry.review, &entry.mark) {
                (Some(decision), _) => round.add(decision, entry),
                (_, Some(Mark::Drawn)) => round.is_drawn = true,
                (_, Some(Mark::Redo { .. })) => round = Self::default(),
                _ => round.lock = entry.is_lock().then_some(entry),
            }
        }
        round
    }

    fn add(&mut self, decision: &'e Decision, entry: &'e Entry) {
        let basis = match decision.judged {
            Some(_) => Some(entry),
            None => self.shown().filter(|_| decision.accepted),
        };
        let is_same_person = |other: &Opinion| text::same(&other.decision.by, &decision.by, true);
        self.opinions.retain(|other| !is_same_person(other));
        self.opinions.push(Opinion { decision, basis });

        let needed = decision.needed as usize;
        let mut latest_first = self.opinions.iter().rev().copied();
        self.settled = latest_first.find(|opinion| self.sharing(*opinion).count() >= needed);
    }

    fn sharing(&self, opinion: Opinion<'e>) -> impl Iterator<Item = &Opinion<'e>> {
        let opinions = self.opinions.iter();
        opinions.filter(move |other| other.agrees_with(&opinion))
    }

    /// The entry that locked the round, if it is locked.
    pub fn lock(&self) -> Option<&'e Entry> {
        self.lock
    }

    pub fn state(&self) -> State {
        self.lock.map(|lock| lock.state).unwrap_or_default()
    }

    /// The entry whose submission the results show: the one that people accepted, or else the lock.
    fn shown(&self) -> Option<&'e Entry> {
        let accepted = self.settled.and_then(|opinion| opinion.basis);
        accepted.or(self.lock)
    }

    /// The attempt whose submission the results show, if they show one.
    pub fn shown_attempt(&self) -> Option<&'e Attempt> {
        let entry = self.shown()?;
        submission_of(entry).and(entry.judged())
    }

    /// Whether that submission is an answer: a PASS that nobody disputes, or what people accepted.
    pub fn has_answer(&self) -> bool {
        let upholds = |opinion: &Opinion| opinion.decision.accepted && !self.corrects(opinion);
        let is_accepted = match self.settled {
            Some(opinion) => opinion.decision.accepted,
            None => self.state() == State::Pass && self.opinions.iter().all(upholds),
        };
        is_accepted && self.shown_attempt().is_some()
    }

    fn corrects(&self, opinion: &Opinion) -> bool {
        opinion.decision.accepted && opinion.answer() != self.lock.and_then(submission_of)
    }

    /// `None` if nobody need look at the item, and nobody has.
    pub fn review_state(&self) -> Option<ReviewState> {
        match &self.settled {
            Some(opinion) if self.corrects(opinion) => Some(ReviewState::Corrected),
            Some(opinion) if opinion.decision.accepted => Some(ReviewState::Accepted),
            Some(_) => Some(ReviewState::Rejected),
            None => {
                let is_asked_for = self.is_drawn || self.state() == State::Review;
                (is_asked_for || !self.opinions.is_empty()).then_some(ReviewState::Waiting)
            }
        }
    }

    /// What enough people agree on.
    pub fn review(&self) -> Option<Review> {
        let settled = self.settled?;
        let mut review = self.review_by(&settled);
        if self.needs_several() {
            let sharing: Vec<_> = self.sharing(settled).map(|it| it.decision).collect();
            let names: Vec<_> = sharing.iter().map(|it| it.by.as_str()).collect();
            let mut notes: Vec<_> = sharing.iter().map(|it| it.note.as_str()).collect();
            notes.retain(|note| !note.is_empty());
            review.by = names.join(", ").into();
            review.note = notes.join("; ");
        }
        Some(review)
    }

    /// Each person's decision, if one person cannot decide alone.
    pub fn decisions(&self) -> Vec<Review> {
        if !self.needs_several() {
            return Vec::new();
        }
        let decision = |opinion: &Opinion| Review {
            submission: opinion.answer().filter(|_| self.corrects(opinion)).cloned(),
            ..self.review_by(opinion)
        };
        self.opinions.iter().map(decision).collect()
    }

    fn needs_several(&self) -> bool {
        let latest = self.opinions.last();
        latest.is_some_and(|opinion| opinion.decision.needed > 1)
    }

    fn review_by(&self, opinion: &Opinion) -> Review {
        let correction = opinion.basis.and_then(|entry| entry.review.as_ref());
        Review {
            corrected: self.corrects(opinion),
            overridden: correction.is_some_and(|decision| decision.overridden),
            ..opinion.decision.into()
        }
    }
}

/// What a lock as PASS or REVIEW holds, or a decision that had a reply judged.
fn submission_of(entry: &Entry) -> Option<&Value> {
    let holds_one = entry.review.is_some() || matches!(entry.state, State::Pass | State::Review);
    entry.judged()?.submission.as_ref().filter(|_| holds_one)
}
