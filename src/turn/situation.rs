//! What a turn's rules can read, and the ratchet: the only way that an item changes.

use std::fmt;
use std::sync::Arc;

use super::document::Verb;
use super::record::{Driver, Entry, State, Streaks, TroubleKind};
use crate::gate::Outcome;
use crate::program::{Input, Origins};
use crate::value::{Field, Shape, Text, Type, Value};

/// How a verdict, root cause, trouble or model that does not exist reads.
const NONE: &str = "NONE";

/// A turn as it stands. The live runner and the prover both move one of these.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Situation {
    pub driver: Driver,
    pub state: State,
    pub tries: u32,
    pub item: Value,
    /// The item's earlier attempts.
    pub log: Value,
    pub last_verdict: Option<Outcome>,
    pub has_submission: bool,
    pub verdict: Option<Outcome>,
    pub root_cause: Option<Text>,
    pub trouble: Option<TroubleKind>,
    /// The run's record: without this turn until it is `saved`, and then with it.
    pub streaks: Streaks,
    /// Whether this turn's attempt is in the Log.
    pub saved: bool,
    pub quest: Value,
}

/// What the ratchet will not do, whatever a document says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refusal {
    PassWithoutGate,
    Locked,
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::PassWithoutGate => "the gate did not say PASS in this turn",
            Self::Locked => "the item is locked",
        })
    }
}

impl Situation {
    /// The start of a turn on an item with no history.
    pub fn new(driver: Driver) -> Self {
        Self {
            driver,
            state: State::Todo,
            tries: 0,
            item: Value::Null,
            log: Value::Null,
            last_verdict: None,
            has_submission: driver == Driver::Submit,
            verdict: None,
            root_cause: None,
            trouble: None,
            streaks: Streaks::default(),
            saved: false,
            quest: Value::Null,
        }
    }

    /// The names of [`Situation::context`], with their types.
    pub fn inputs(item: &Type) -> Vec<Input> {
        let one_of = |names: &[&str]| Type::OneOf(names.iter().map(|name| Value::from(*name)).collect());
        let shape = |name: &str, fields: Vec<(&str, Type)>| {
            let fields = fields.into_iter().map(|(name, kind)| Field { name: name.into(), kind, optional: false });
            Type::Shape(Arc::new(Shape::new(name, fields.collect())))
        };
        let driver = one_of(&Driver::ALL.map(Driver::name));
        let verdict = one_of(&[&Outcome::ALL.map(Outcome::name)[..], &[NONE]].concat());
        let trouble = one_of(&[TroubleKind::Service.name(), TroubleKind::Item.name(), NONE]);
        let attempt = [verdict.clone(), Type::Text, trouble.clone(), driver.clone(), Type::Text];
        let attempt = shape("attempt", ATTEMPT_FIELDS.into_iter().zip(attempt).collect());
        let inputs = [
            ("driver", driver, Origins::CONTEXT),
            ("state", one_of(&State::ALL.map(State::name)), Origins::CONTEXT),
            ("tries", Type::Integer, Origins::CONTEXT),
            ("item", item.clone(), Origins::ITEM),
            ("log", Type::List(Arc::new(attempt)), Origins::HISTORY),
            ("last verdict", verdict.clone(), Origins::CONTEXT),
            ("has submission", Type::Boolean, Origins::CONTEXT),
            ("verdict", verdict, Origins::CONTEXT),
            ("root cause", Type::Text, Origins::HISTORY),
            ("trouble", trouble, Origins::CONTEXT),
            ("outages in a row", Type::Integer, Origins::CONTEXT),
            ("losses in a row", Type::Integer, Origins::CONTEXT),
            ("quest", shape("quest", vec![("escalate on", Type::List(Arc::new(Type::Text)))]), Origins::HISTORY),
        ];
        inputs.map(|(name, kind, from)| Input { name: name.into(), kind, from, optional: false }).into()
    }

    pub fn context(&self) -> [Value; 13] {
        [
            self.driver.name().into(),
            self.state.name().into(),
            self.tries.into(),
            self.item.clone(),
            self.log.clone(),
            or_none(self.last_verdict.map(Outcome::name)),
            self.has_submission.into(),
            or_none(self.verdict.map(Outcome::name)),
            or_none(self.root_cause.as_deref()),
            or_none(self.trouble.map(TroubleKind::name)),
            self.outages().into(),
            self.streaks.losses.into(),
            self.quest.clone(),
        ]
    }

    /// Whether this turn has produced anything to record.
    pub fn has_attempt(&self) -> bool {
        self.has_submission || self.verdict.is_some() || self.trouble.is_some()
    }

    fn outages(&self) -> u32 {
        let unsaved = (self.has_attempt() && !self.saved).then_some(self.trouble);
        self.streaks.given(unsaved, State::Todo).outages
    }

    /// Whether `verb` does nothing here. Trouble ends an attempt, and a verdict is given once.
    pub fn ignores(&self, verb: Verb) -> bool {
        match verb {
            Verb::AddTask | Verb::Generate | Verb::Screen => self.trouble.is_some() || self.verdict.is_some(),
            Verb::Judge => self.trouble.is_some() || self.verdict.is_some() || !self.has_submission,
            _ => false,
        }
    }

    /// Changes the item as a lock or `count a try` asks, or refuses `verb`.
    pub fn ratchet(&mut self, verb: Verb) -> Result<(), Refusal> {
        match verb {
            Verb::Lock(_) | Verb::CountTry | Verb::Generate | Verb::Screen | Verb::Judge if !self.state.is_open() => {
                return Err(Refusal::Locked);
            }
            Verb::Lock(State::Pass) if self.verdict != Some(Outcome::Pass) => return Err(Refusal::PassWithoutGate),
            Verb::Lock(state) => self.state = state,
            Verb::CountTry => self.tries = self.tries.saturating_add(1),
            _ => {}
        }
        Ok(())
    }
}

const ATTEMPT_FIELDS: [&str; 5] = ["verdict", "root cause", "trouble", "driver", "model"];

/// The attempts among `entries`, as the list `log`.
pub(super) fn log_of(entries: &[Entry]) -> Value {
    let attempts = entries.iter().filter_map(|entry| {
        let fields = [
            entry.verdict().map(|verdict| verdict.outcome.name()),
            entry.verdict().and_then(|verdict| verdict.root_cause.as_deref()),
            entry.trouble().map(|trouble| trouble.kind.name()),
            entry.driver.map(Driver::name),
            entry.attempt.as_ref()?.model.as_deref(),
        ];
        Some(Value::object(ATTEMPT_FIELDS.into_iter().zip(fields.map(or_none))))
    });
    attempts.collect()
}

fn or_none(name: Option<&str>) -> Value {
    name.unwrap_or(NONE).into()
}
