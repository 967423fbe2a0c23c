//! One way that a turn can go, and what it has settled about the world on the way.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::rc::Rc;

use super::counter::{COUNTER_BASE, Counter, RunReading, UNBOUNDED};
use super::symbolic_test::{ASSUMED, ContextValues, SymbolicTest};
use crate::eval::Cascade;
use crate::gate::Outcome;
use crate::search::Key;
use crate::turn::{Driver, Event, State, Streaks, Turn, TurnState, Verb};
use crate::value::Value;

const ANY_STREAKS: Streaks = Streaks {
    outages: COUNTER_BASE,
    losses: COUNTER_BASE,
    figures: None,
};
/// Stands for whichever rule the gate names.
pub(super) const ANY_CAUSE: &str = "some rule";
/// Stands for whatever the reply is.
pub(super) const ANY_REPLY: &str = "some reply";
/// Stands for whenever the turn is taken.
const ANY_TIME: &str = "2027-01-04T12:00:00Z";

/// A test that a path took one way, though it might have gone another.
#[derive(Clone)]
pub(super) struct Assumption<'t> {
    pub test: Rc<SymbolicTest<'t>>,
    /// Absent if it is undecided.
    pub holds: Option<bool>,
    /// The context under which it was asked.
    pub context: ContextValues,
    /// The reading of the run's counts under which it was asked.
    pub reading: RunReading,
    /// Whether it would go the other way, or neither, for a new item with no fields in a new run.
    pub is_unusual: bool,
}

/// What an assumption is about. Two with the same key must agree.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct AssumptionKey {
    test: Key,
    inputs: Vec<Value>,
    counters: Vec<Counter>,
}

impl Assumption<'_> {
    pub fn key(&self) -> AssumptionKey {
        let test = &self.test;
        let counter_in = |&slot| Counter::at(slot, self.reading);
        AssumptionKey {
            test: test.key,
            inputs: test
                .slots
                .iter()
                .map(|&it| self.context[it].clone())
                .collect(),
            counters: test.slots.iter().filter_map(counter_in).collect(),
        }
    }

    /// Whether the test's positive wording holds.
    pub fn affirms(&self) -> bool {
        self.holds == Some(!self.test.is_negated)
    }
}

/// What a path has settled about the world.
#[derive(Clone, Default)]
pub(super) struct Constraints<'t> {
    /// Where each counter can have started. One that is not here can have started anywhere.
    pub ranges: BTreeMap<Counter, RangeInclusive<u64>>,
    pub assumptions: Vec<Rc<Assumption<'t>>>,
    /// How each action turned out. Taken again, or by another turn in this one's place, it turns
    /// out the same.
    pub events: Vec<(Verb, Option<Event>)>,
}

impl<'t> Constraints<'t> {
    pub fn range(&self, counter: Counter) -> RangeInclusive<u64> {
        self.ranges
            .get(&counter)
            .cloned()
            .unwrap_or(0..=counter.max_count())
    }

    pub fn is_unbounded(&self, counter: Counter) -> bool {
        *self.range(counter).end() == UNBOUNDED
    }

    pub fn can_be_zero(&self, counter: Counter) -> bool {
        *self.range(counter).start() == 0
    }

    /// The assumptions that a counterexample has to mention.
    pub fn unusual(&self) -> impl Iterator<Item = &Rc<Assumption<'t>>> {
        self.assumptions.iter().filter(|it| it.is_unusual)
    }

    #[must_use]
    pub fn assuming(mut self, assumption: Assumption<'t>) -> Self {
        self.assumptions.push(Rc::new(assumption));
        self
    }
}

/// What a turn starts from, apart from its counters.
#[derive(Clone, Copy)]
pub(super) struct Start {
    pub driver: Driver,
    pub state: State,
    pub last_verdict: Option<Outcome>,
}

impl Start {
    /// The likeliest come first, and so win among counterexamples of one length.
    pub fn all() -> impl Iterator<Item = Self> {
        use Outcome::{Blocked, Fail, Pass, Review, Skipped};
        let verdicts = [Fail, Review, Pass, Skipped, Blocked].map(Some);
        let mut starts = Vec::new();
        for last_verdict in std::iter::once(None).chain(verdicts) {
            for driver in Driver::ALL.into_iter().rev() {
                starts.extend(State::ALL.map(|state| Self {
                    driver,
                    state,
                    last_verdict,
                }));
            }
        }
        starts.into_iter()
    }
}

/// An action that a path took.
#[derive(Clone, Copy)]
pub(super) struct Move {
    pub action: usize,
    pub verb: Verb,
    pub event: Option<Event>,
    /// Whether it did nothing where it was taken.
    pub is_ignored: bool,
}

/// One way that a turn can go, as far as it has got.
#[derive(Clone)]
pub(super) struct TurnPath<'t> {
    pub cascade: Cascade<'t>,
    pub start: Start,
    pub turn_state: TurnState,
    pub constraints: Constraints<'t>,
    /// Numbers the present reading of the run's streaks.
    pub epoch: u32,
    pub moves: Vec<Move>,
    /// Whether the ratchet would have refused one of them.
    pub was_refused: bool,
    /// Why the document could not be run to its end.
    pub failure: Option<String>,
}

/// A place on a path at which it can be looked at.
#[derive(Clone, Copy)]
pub(super) enum PathPoint {
    /// The action of this index, which is this verb, is next.
    Before(usize, Verb),
    End,
}

impl<'t> TurnPath<'t> {
    /// The start of a turn, with nothing settled about the world.
    pub fn new(turn: &'t Turn, start: Start) -> Self {
        Self::under(turn, start, Constraints::default(), 0)
    }

    /// The start of a turn, in a world that another path has settled in part.
    pub fn under(turn: &'t Turn, start: Start, constraints: Constraints<'t>, epoch: u32) -> Self {
        let turn_state = TurnState {
            item: Value::object([("any field", Value::from(true))]),
            last_verdict: start.last_verdict,
            streaks: ANY_STREAKS,
            reply: ANY_REPLY.into(),
            submission: Value::object([("any field", Value::from(true))]),
            now: ANY_TIME.into(),
            ..TurnState::new(start.driver, start.state, COUNTER_BASE)
        };
        let cascade = Cascade::new(&turn.program, turn.orders(start.driver)).assuming(ASSUMED);
        Self {
            cascade,
            start,
            turn_state,
            constraints,
            epoch,
            moves: Vec::new(),
            was_refused: false,
            failure: None,
        }
    }

    /// The present reading of the run's counts.
    pub fn reading(&self) -> RunReading {
        RunReading {
            epoch: self.epoch,
            has_called: self.turn_state.called,
        }
    }

    /// The moves that were not ignored.
    pub fn effective_moves(&self) -> impl Iterator<Item = &Move> {
        self.moves.iter().filter(|taken| !taken.is_ignored)
    }

    pub fn did(&self, verb: Verb) -> bool {
        self.effective_moves().any(|taken| taken.verb == verb)
    }

    /// The item's state as the Log holds it.
    pub fn stored_state(&self) -> State {
        self.turn_state.stored.0
    }

    /// How many tries this turn has counted and saved.
    pub fn tries_saved(&self) -> u32 {
        self.turn_state.stored.1.saturating_sub(COUNTER_BASE)
    }

    #[must_use]
    pub fn failed(self, why: String) -> Self {
        Self {
            failure: Some(why),
            ..self
        }
    }

    /// Whether this slot of the path's `context` holds a stand-in, and not its true value.
    pub fn is_unknown(&self, slot: usize, context: &[Value]) -> bool {
        match slot {
            TurnState::ITEM | TurnState::LOG | TurnState::QUEST | TurnState::NOW => true,
            TurnState::REPLY | TurnState::SUBMISSION => self.turn_state.has_submission,
            TurnState::ROOT_CAUSE => self.turn_state.root_cause.is_some(),
            _ => Counter::at(slot, self.reading())
                .is_some_and(|it| it.added(&context[slot]).is_some()),
        }
    }

    /// Takes an action in each way that it can turn out. One that the ratchet would refuse is taken
    /// too, so that what follows from it is seen.
    pub fn act(mut self, action: usize, verb: Verb, forks: &mut Vec<Self>) {
        let is_ignored = self.turn_state.ignores(verb);
        self.was_refused |= self.turn_state.refusals(verb).next().is_some();
        self.cascade.acted(Ok(()));
        self.turn_state.change(verb);
        if verb == Verb::Save {
            self.save();
        }
        let mut settled = self.constraints.events.iter();
        let earlier = settled
            .find(|(of, _)| *of == verb)
            .map(|(_, event)| [*event]);
        let events = match &earlier {
            _ if is_ignored => &[None],
            Some(same_again) => &same_again[..],
            None => verb.events(),
        };
        let is_choice = events.len() > 1;
        self.fork(events.iter().copied(), forks, |mut path, event| {
            if is_choice {
                path.constraints.events.push((verb, event));
            }
            path.moves.push(Move {
                action,
                verb,
                event,
                is_ignored,
            });
            if let Some(event) = event {
                path.turn_state.apply_event(verb, event);
            }
            if matches!(event, Some(Event::Verdict(outcome)) if outcome != Outcome::Pass) {
                path.turn_state.root_cause = Some(ANY_CAUSE.into());
            }
            path
        });
    }

    /// A save that writes anything reads the run's streaks afresh, and they may then be anything.
    fn save(&mut self) {
        let mut saved = TurnState {
            streaks: ANY_STREAKS,
            ..self.turn_state.clone()
        };
        if saved.save() {
            self.turn_state = saved;
            self.epoch += 1;
        }
    }

    /// Adds a path for each of `ways`. The last needs no copy, and usually it is the only one.
    pub fn fork<W>(
        self,
        ways: impl IntoIterator<Item = W>,
        forks: &mut Vec<Self>,
        take: impl Fn(Self, W) -> Self,
    ) {
        let mut ways = ways.into_iter().peekable();
        while let Some(way) = ways.next() {
            if ways.peek().is_none() {
                forks.push(take(self, way));
                return;
            }
            forks.push(take(self.clone(), way));
        }
    }
}
