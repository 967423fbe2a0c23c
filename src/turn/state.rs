//! The state of a turn in progress, and the ratchet: the only way that an item changes.

use std::fmt;

use super::record::{AttemptEffect, Driver, State, Streaks, TroubleKind};
use super::verb::{Event, Verb};
use crate::gate::Outcome;
use crate::value::{Decimal, List, Text, Value};

/// A turn as it stands. A real turn and the proof both advance one of these, so they agree on
/// what each action does.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct TurnState {
    pub driver: Driver,
    /// The item's state, with any lock that is not saved yet.
    pub state: State,
    /// The item's tries, with any that are not saved yet.
    pub tries: u32,
    pub item: Value,
    /// The item's earlier attempts.
    pub log: Value,
    /// The outcome of the item's latest verdict before this turn.
    pub last_verdict: Option<Outcome>,
    /// Whether this turn has a reply, submitted or generated.
    pub has_submission: bool,
    /// The outcome of this turn's verdict.
    pub verdict: Option<Outcome>,
    pub root_cause: Option<Text>,
    pub trouble: Option<TroubleKind>,
    /// The run's record: without this turn until it is `saved`, and then with it. Its figures count
    /// this turn's call as soon as that is made.
    pub streaks: Streaks,
    /// Whether this turn has called a model.
    pub called: bool,
    /// Whether this turn's attempt is in the Log.
    pub saved: bool,
    /// The state and the tries that the Log holds.
    pub stored: (State, u32),
    /// The settings that rules can read: see [`TurnState::quest_value`].
    pub quest: Value,
    /// This turn's reply, without its reasoning. Rules see it once the turn `has_submission`.
    pub reply: Value,
    /// What the gate reads in that reply. It is null if the reply does not fit its shape.
    pub submission: Value,
    pub lot: Decimal,
    /// When the turn began, in RFC 3339.
    pub now: Text,
    /// Whether the turn has taken a `save` step, even one that had nothing to write.
    pub is_past_save: bool,
}

/// Why the ratchet refuses an action, whatever the document says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refusal {
    /// `lock as PASS` without a PASS from the gate in this turn.
    PassWithoutGate,
    /// An attempt at, or a change to, an item that is locked.
    Locked,
    /// `generate` outside `loop`, or for a second time.
    ExtraGeneration,
    /// An action that could change an attempt that is already in the Log.
    AlreadySaved,
    /// A host's action, while the Log does not yet hold what it would be told.
    HostBeforeSave,
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::PassWithoutGate => "the gate did not say PASS in this turn",
            Self::Locked => "the item is locked",
            Self::ExtraGeneration => "only `loop` calls a model, once a turn",
            Self::AlreadySaved => "the attempt is already saved",
            Self::HostBeforeSave => "a host acts only after `save`",
        })
    }
}

impl TurnState {
    /// The start of a turn on an item with no history.
    pub fn new(driver: Driver, state: State, tries: u32) -> Self {
        Self {
            driver,
            state,
            tries,
            item: Value::Null,
            log: Value::List(List::new()),
            last_verdict: None,
            has_submission: driver == Driver::Submit,
            verdict: None,
            root_cause: None,
            trouble: None,
            streaks: Streaks::default(),
            called: false,
            saved: false,
            stored: (state, tries),
            quest: Self::quest_value([]),
            reply: Value::Null,
            submission: Value::Null,
            lot: Decimal::ZERO,
            now: Text::new(),
            is_past_save: false,
        }
    }

    /// Whether this turn has produced anything to record.
    pub fn has_attempt(&self) -> bool {
        self.has_submission || self.verdict.is_some() || self.trouble.is_some()
    }

    /// The outages in a row, counting this turn's attempt even before it is saved.
    pub(super) fn outages(&self) -> u32 {
        let unsaved = if self.has_attempt() && !self.saved {
            AttemptEffect::of(self.trouble)
        } else {
            AttemptEffect::NoAttempt
        };
        self.streaks.after_turn(unsaved, State::Todo).outages
    }

    /// Whether `verb` does nothing here. Trouble ends an attempt, a verdict is given once, and a
    /// prompt that has been sent stays as it was sent.
    pub fn ignores(&self, verb: Verb) -> bool {
        let is_over = self.trouble.is_some() || self.verdict.is_some();
        match verb {
            Verb::ChooseStronger => self.called,
            Verb::AddCoaching => {
                self.called || is_over || self.last_verdict.is_none_or(|last| last == Outcome::Pass)
            }
            Verb::AddFeedback | Verb::AddLastReply => self.called || self.last_verdict.is_none(),
            Verb::AddManual | Verb::AddTask => self.called || is_over,
            Verb::Generate | Verb::Screen => is_over,
            Verb::Judge => is_over || !self.has_submission,
            _ => false,
        }
    }

    /// Every reason why `verb` may not be done here.
    pub fn refusals(&self, verb: Verb) -> impl Iterator<Item = Refusal> + use<> {
        let adds_to_attempt = matches!(verb, Verb::Generate | Verb::Screen | Verb::Judge);
        let touches_item = adds_to_attempt || matches!(verb, Verb::Lock(_) | Verb::CountTry);
        let is_locked = touches_item && !self.state.is_open();
        let lacks_pass = verb == Verb::Lock(State::Pass) && self.verdict != Some(Outcome::Pass);
        let is_extra = verb == Verb::Generate && (self.driver != Driver::Loop || self.called);
        let is_too_late = self.saved && verb.can_change_attempt() && !self.ignores(verb);
        let is_too_early = verb == Verb::Host && !self.is_all_saved();
        let refusals = [
            is_locked.then_some(Refusal::Locked),
            lacks_pass.then_some(Refusal::PassWithoutGate),
            is_extra.then_some(Refusal::ExtraGeneration),
            is_too_late.then_some(Refusal::AlreadySaved),
            is_too_early.then_some(Refusal::HostBeforeSave),
        ];
        refusals.into_iter().flatten()
    }

    /// Changes the item as a lock or `count a try` asks, or refuses `verb`.
    pub fn ratchet(&mut self, verb: Verb) -> Result<(), Refusal> {
        if let Some(refusal) = self.refusals(verb).next() {
            return Err(refusal);
        }
        self.change(verb);
        Ok(())
    }

    /// Changes the item without checking for a refusal, so that the proof can follow what a faulty
    /// document meant.
    pub(crate) fn change(&mut self, verb: Verb) {
        match verb {
            Verb::Save => self.is_past_save = true,
            _ if !self.state.is_open() => {}
            Verb::Lock(state) => self.state = state,
            Verb::CountTry => self.tries = self.tries.saturating_add(1),
            _ => {}
        }
    }

    /// Records what came of `verb`.
    pub(crate) fn apply_event(&mut self, verb: Verb, event: Event) {
        self.called |= verb == Verb::Generate;
        match event {
            Event::Reply => self.has_submission = true,
            Event::Trouble(kind) => self.trouble = Some(kind),
            Event::Verdict(outcome) => self.verdict = Some(outcome),
        }
    }

    /// Whether there is a reply or trouble that the Log must have and does not.
    pub fn owes_attempt(&self) -> bool {
        (self.has_submission || self.trouble.is_some()) && self.has_unsaved_attempt()
    }

    /// Whether `save` would write an attempt.
    pub fn has_unsaved_attempt(&self) -> bool {
        self.has_attempt() && !self.saved && self.stored.0.is_open()
    }

    fn is_all_saved(&self) -> bool {
        self.is_past_save && !self.has_unsaved_attempt() && (self.state, self.tries) == self.stored
    }

    /// Counts the attempt and the item as saved, and says whether there was anything to write.
    pub(crate) fn save(&mut self) -> bool {
        let attempt = if self.has_unsaved_attempt() {
            self.saved = true;
            AttemptEffect::of(self.trouble)
        } else if (self.state, self.tries) != self.stored {
            AttemptEffect::NoAttempt
        } else {
            return false;
        };
        self.stored = (self.state, self.tries);
        self.streaks = self.streaks.after_turn(attempt, self.state);
        if let Some(figures) = &mut self.streaks.figures {
            figures.add_outcome(self.state);
        }
        true
    }
}
