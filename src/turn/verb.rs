//! The actions that a turn's steps can take, and what can come of each.

use super::record::{State, TroubleKind};
use crate::gate::Outcome;

/// What a turn's step can do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Verb {
    AddManual,
    AddCoaching,
    AddTask,
    AddLastReply,
    AddFeedback,
    ChooseStronger,
    Generate,
    Screen,
    Judge,
    Lock(State),
    CountTry,
    SetAside,
    Save,
    Export,
    Halt,
    /// An action of the host, which can change nothing in the turn.
    Host,
}

/// A result of an action that the document does not control.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Event {
    Reply,
    Trouble(TroubleKind),
    Verdict(Outcome),
}

impl Verb {
    /// The packages whose actions reins takes itself.
    pub(super) const PACKAGES: [&str; 4] =
        ["reins/prompt", "reins/model", "reins/gate", "reins/ratchet"];

    /// The actions of a package, each with the name that a document calls it by.
    pub(super) fn in_package(package: &str) -> &'static [(&'static str, Self)] {
        match package {
            "reins/prompt" => &[
                ("add the manual", Self::AddManual),
                ("add the coaching", Self::AddCoaching),
                ("add the task", Self::AddTask),
                ("add the last reply", Self::AddLastReply),
                ("add the feedback", Self::AddFeedback),
            ],
            "reins/model" => &[
                ("choose the stronger model", Self::ChooseStronger),
                ("generate", Self::Generate),
            ],
            "reins/gate" => &[("screen", Self::Screen), ("judge", Self::Judge)],
            "reins/ratchet" => &[
                ("lock as PASS", Self::Lock(State::Pass)),
                ("lock as REVIEW", Self::Lock(State::Review)),
                ("lock as DONE", Self::Lock(State::Done)),
                ("lock as SKIPPED", Self::Lock(State::Skipped)),
                ("lock as BLOCKED", Self::Lock(State::Blocked)),
                ("count a try", Self::CountTry),
                ("set aside", Self::SetAside),
                ("save", Self::Save),
                ("export", Self::Export),
                ("halt the loop", Self::Halt),
            ],
            _ => &[],
        }
    }

    /// Whether this action can give the attempt a reply, a verdict or trouble.
    pub(super) fn can_change_attempt(self) -> bool {
        self.events().iter().any(Option::is_some)
    }

    /// Every way that this action can turn out. `None` is that it adds nothing to the attempt.
    pub fn events(self) -> &'static [Option<Event>] {
        use Event::{Reply, Trouble, Verdict};
        match self {
            Self::AddManual | Self::AddCoaching | Self::AddTask => {
                &[None, Some(Trouble(TroubleKind::Item))]
            }
            Self::Generate => &[
                Some(Reply),
                Some(Trouble(TroubleKind::Service)),
                Some(Trouble(TroubleKind::Item)),
            ],
            Self::Screen => &[
                None,
                Some(Verdict(Outcome::Skipped)),
                Some(Verdict(Outcome::Blocked)),
            ],
            Self::Judge => &[
                Some(Verdict(Outcome::Fail)),
                Some(Verdict(Outcome::Pass)),
                Some(Verdict(Outcome::Review)),
                Some(Verdict(Outcome::Skipped)),
                Some(Verdict(Outcome::Blocked)),
                Some(Trouble(TroubleKind::Item)),
                Some(Trouble(TroubleKind::Conflict)),
            ],
            _ => &[None],
        }
    }
}
