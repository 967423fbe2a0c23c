//! The ways in which an entry can fail its replay, how grave each is, and each in words.

use std::fmt;

use super::Missing;
use crate::gate::Outcome;
use crate::turn::{Attempt, Entry, State, TroubleKind};
use crate::value::Text;

/// What is wrong with an entry. A pair is what was recorded, and then what replay gives.
pub(super) enum EntryMismatch {
    VersionOutOfOrder(String),
    MisplacedReview,
    AfterLock(State),
    PassWithoutGate,
    DocumentsAltered,

    DocumentsRefused(String),
    NothingSaved,
    Unrecorded(Missing),
    Verdict([Option<Outcome>; 2]),
    RootCause([Option<Text>; 2]),
    Trouble([Option<TroubleKind>; 2]),
    State([State; 2]),
    Tries([u32; 2]),
    Submission,
    OnlyOneAttempt,

    Facts,
    Reply,
    Model,
    SystemText,
    Prompt,
    WaitForGround,
    Export,
    OtherTurn,
}

/// How far a mismatch can be put down to another version of reins.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum MismatchSeverity {
    /// No version would have saved it.
    Impossible,
    /// The item would have fared otherwise.
    Result,
    /// The item would have fared the same.
    Detail,
}

impl EntryMismatch {
    /// The gravest way in which the two differ.
    pub fn between(recorded: &Entry, replayed: &Entry) -> Option<Self> {
        Self::in_result(recorded, replayed).or_else(|| Self::in_detail(recorded, replayed))
    }

    fn in_result(recorded: &Entry, replayed: &Entry) -> Option<Self> {
        let both = [recorded, replayed];
        let outcomes = both.map(|entry| Some(entry.verdict()?.outcome));
        let causes = both.map(|entry| entry.verdict()?.root_cause.as_ref());
        // Trouble is compared by its kind, as its wording comes from outside.
        let troubles = both.map(|entry| Some(entry.trouble()?.kind));
        if outcomes[0] != outcomes[1] {
            Some(Self::Verdict(outcomes))
        } else if causes[0] != causes[1] {
            Some(Self::RootCause(causes.map(Option::<&Text>::cloned)))
        } else if troubles[0] != troubles[1] {
            Some(Self::Trouble(troubles))
        } else if recorded.state != replayed.state {
            Some(Self::State([recorded.state, replayed.state]))
        } else if recorded.tries != replayed.tries {
            Some(Self::Tries([recorded.tries, replayed.tries]))
        } else {
            match (&recorded.attempt, &replayed.attempt) {
                (Some(a), Some(b)) => {
                    let is_same = a.submission == b.submission && a.values == b.values;
                    (!is_same).then_some(Self::Submission)
                }
                (None, None) => None,
                _ => Some(Self::OnlyOneAttempt),
            }
        }
    }

    fn in_detail(recorded: &Entry, replayed: &Entry) -> Option<Self> {
        if let (Some(a), Some(b)) = (&recorded.attempt, &replayed.attempt)
            && let Some(mismatch) = Self::in_attempt(a, b)
        {
            return Some(mismatch);
        }
        if recorded.withheld != replayed.withheld {
            return Some(Self::Export);
        }
        let is_same_turn = recorded.stamp == replayed.stamp
            && recorded.driver == replayed.driver
            && recorded.is_turn();
        (!is_same_turn).then_some(Self::OtherTurn)
    }

    fn in_attempt(a: &Attempt, b: &Attempt) -> Option<Self> {
        if a.verdict != b.verdict {
            Some(Self::Facts)
        } else if a.reply != b.reply || a.judged_again != b.judged_again {
            Some(Self::Reply)
        } else if a.model != b.model || a.tokens != b.tokens {
            Some(Self::Model)
        } else if a.system != b.system {
            Some(Self::SystemText)
        } else if a.prompt != b.prompt {
            Some(Self::Prompt)
        } else if a.awaits_ground != b.awaits_ground {
            Some(Self::WaitForGround)
        } else {
            None
        }
    }

    pub fn severity(&self) -> MismatchSeverity {
        match self {
            Self::VersionOutOfOrder(_)
            | Self::MisplacedReview
            | Self::AfterLock(_)
            | Self::PassWithoutGate
            | Self::DocumentsAltered => MismatchSeverity::Impossible,
            Self::DocumentsRefused(_)
            | Self::NothingSaved
            | Self::Unrecorded(_)
            | Self::Verdict(_)
            | Self::RootCause(_)
            | Self::Trouble(_)
            | Self::State(_)
            | Self::Tries(_)
            | Self::Submission
            | Self::OnlyOneAttempt => MismatchSeverity::Result,
            Self::Facts
            | Self::Reply
            | Self::Model
            | Self::SystemText
            | Self::Prompt
            | Self::WaitForGround
            | Self::Export
            | Self::OtherTurn => MismatchSeverity::Detail,
        }
    }
}

impl fmt::Display for EntryMismatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::VersionOutOfOrder(why) => f.write_str(why),
            Self::MisplacedReview => f.write_str("a review stands where none can"),
            Self::AfterLock(state) => write!(f, "this entry follows the item's lock as {state}"),
            Self::PassWithoutGate => f.write_str("it locks PASS without the gate's PASS"),
            Self::DocumentsAltered => {
                f.write_str("the documents that it was made under are missing or were altered")
            }
            Self::DocumentsRefused(why) => write!(f, "its documents cannot be run: {why}"),
            Self::NothingSaved => f.write_str("on replay the turn saves nothing here"),
            Self::Unrecorded(missing) => {
                write!(f, "replay needs {missing}, which was not recorded")
            }
            Self::Verdict(pair) => write_pair(f, "verdict", pair.map(|it| it.map(Outcome::name))),
            Self::RootCause(pair) => {
                write_pair(f, "root cause", pair.each_ref().map(Option::as_deref))
            }
            Self::Trouble(pair) => {
                write_pair(f, "trouble", pair.map(|it| it.map(TroubleKind::name)))
            }
            Self::State(pair) => write_pair(f, "state", pair.map(|it| Some(it.name()))),
            Self::Tries([recorded, replayed]) => {
                write!(
                    f,
                    "the recorded tries are {recorded}, but replay gives {replayed}"
                )
            }
            Self::Submission => write_differs(f, "submission is"),
            Self::OnlyOneAttempt => {
                f.write_str("only one of the record and its replay has an attempt")
            }
            Self::Facts => write_differs(f, "facts are"),
            Self::Reply => write_differs(f, "reply is"),
            Self::Model => write_differs(f, "model is"),
            Self::SystemText => write_differs(f, "system text is"),
            Self::Prompt => write_differs(f, "prompt is"),
            Self::WaitForGround => write_differs(f, "wait for a ground is"),
            Self::Export => write_differs(f, "export is"),
            Self::OtherTurn => f.write_str("it belongs to another turn"),
        }
    }
}

fn write_pair(f: &mut fmt::Formatter<'_>, what: &str, names: [Option<&str>; 2]) -> fmt::Result {
    let [recorded, replayed] = names.map(|name| name.unwrap_or("none"));
    write!(
        f,
        "the recorded {what} is {recorded}, but replay gives {replayed}"
    )
}

fn write_differs(f: &mut fmt::Formatter<'_>, part: &str) -> fmt::Result {
    write!(f, "the recorded {part} not what replay gives")
}
