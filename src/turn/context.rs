//! The turn's context: the values that the rules of `turn.md` can read, and their types.

use std::sync::Arc;

use super::Turn;
use super::record::{Driver, Entry, State, TroubleKind};
use super::state::TurnState;
use crate::gate::{Gate, Outcome};
use crate::program::{Input, Origins, list_of, object_type};
use crate::value::{Decimal, Field, Shape, Type, Value};

/// What a rule reads in place of a verdict, root cause, trouble or model that does not exist.
const NONE: &str = "NONE";

/// The fields that each entry of `log` has.
const ATTEMPT_FIELDS: [&str; 5] = ["verdict", "root cause", "trouble", "driver", "model"];

/// The further fields of an entry whose reply was judged.
pub(super) const REPLY_FIELDS: [&str; 2] = ["reply", "submission"];

/// The one field of `quest`.
const ESCALATE_ON: &str = "escalate on";

/// One value of the context. Its discriminant is its index among the program's inputs.
#[derive(Clone, Copy)]
enum Slot {
    Driver,
    State,
    Tries,
    Item,
    Log,
    LastVerdict,
    HasSubmission,
    Verdict,
    RootCause,
    Trouble,
    Outages,
    Losses,
    Quest,
    Reply,
    Submission,
    Lot,
    Spend,
    TokensUsed,
    PassRate,
    Now,
}

impl Slot {
    const ALL: [Self; TurnState::CONTEXT_LEN] = [
        Self::Driver,
        Self::State,
        Self::Tries,
        Self::Item,
        Self::Log,
        Self::LastVerdict,
        Self::HasSubmission,
        Self::Verdict,
        Self::RootCause,
        Self::Trouble,
        Self::Outages,
        Self::Losses,
        Self::Quest,
        Self::Reply,
        Self::Submission,
        Self::Lot,
        Self::Spend,
        Self::TokensUsed,
        Self::PassRate,
        Self::Now,
    ];

    /// The name and the type by which the resolver knows this value.
    fn declare(self, item_type: &Type, reply_type: &Type) -> Input {
        let state_type = || one_of(State::ALL.map(State::name));
        let (name, ty, origins) = match self {
            Self::Driver => ("driver", driver_type(), Origins::CONTEXT),
            Self::State => ("state", state_type(), Origins::CONTEXT),
            Self::Tries => ("tries", Type::Integer, Origins::HISTORY),
            Self::Item => ("item", item_type.clone(), Origins::ITEM),
            Self::Log => ("log", log_type(reply_type), Origins::HISTORY),
            Self::LastVerdict => ("last verdict", verdict_type(), Origins::CONTEXT),
            Self::HasSubmission => ("has submission", Type::Boolean, Origins::CONTEXT),
            Self::Verdict => ("verdict", verdict_type(), Origins::CONTEXT),
            Self::RootCause => ("root cause", Type::Text, Origins::HISTORY),
            Self::Trouble => ("trouble", trouble_type(), Origins::CONTEXT),
            Self::Outages => ("outages in a row", Type::Integer, Origins::HISTORY),
            Self::Losses => ("losses in a row", Type::Integer, Origins::HISTORY),
            Self::Quest => ("quest", quest_type(), Origins::HISTORY),
            Self::Reply => ("reply", Type::Text, Origins::HISTORY),
            Self::Submission => ("submission", reply_type.clone(), Origins::HISTORY),
            Self::Lot => ("lot", Type::Number, Origins::HISTORY),
            Self::Spend => ("spend", Type::Number, Origins::HISTORY),
            Self::TokensUsed => ("tokens used", Type::Integer, Origins::HISTORY),
            Self::PassRate => ("recent pass rate", Type::Number, Origins::HISTORY),
            Self::Now => ("now", Type::Text, Origins::HISTORY),
        };
        Input {
            optional: matches!(self, Self::Reply | Self::Submission),
            is_out_of_100: matches!(self, Self::Lot | Self::PassRate),
            ..Input::new(name, ty, origins)
        }
    }

    fn read(self, turn: &TurnState) -> Value {
        let figures = || turn.streaks.figures.unwrap_or_default();
        match self {
            Self::Driver => turn.driver.name().into(),
            Self::State => turn.state.name().into(),
            Self::Tries => turn.tries.into(),
            Self::Item => turn.item.clone(),
            Self::Log => turn.log.clone(),
            Self::LastVerdict => or_none(turn.last_verdict.map(Outcome::name)),
            Self::HasSubmission => turn.has_submission.into(),
            Self::Verdict => or_none(turn.verdict.map(Outcome::name)),
            Self::RootCause => root_cause_value(turn.root_cause.as_deref()),
            Self::Trouble => or_none(turn.trouble.map(TroubleKind::name)),
            Self::Outages => turn.outages().into(),
            Self::Losses => turn.streaks.losses.into(),
            Self::Quest => turn.quest.clone(),
            Self::Reply | Self::Submission if !turn.has_submission => Value::Null,
            Self::Reply => turn.reply.clone(),
            Self::Submission => turn.submission.clone(),
            Self::Lot => turn.lot.into(),
            Self::Spend => figures().spend.amount().into(),
            Self::TokensUsed => Decimal::from(figures().tokens).into(),
            Self::PassRate => figures().recent_pass_rate().into(),
            Self::Now => turn.now.clone().into(),
        }
    }
}

impl TurnState {
    /// How many values [`TurnState::context`] gives.
    pub const CONTEXT_LEN: usize = Slot::Now as usize + 1;
    /// The index of `tries` in the context.
    pub const TRIES: usize = Slot::Tries as usize;
    /// The index of `item` in the context.
    pub const ITEM: usize = Slot::Item as usize;
    /// The index of `log` in the context.
    pub const LOG: usize = Slot::Log as usize;
    /// The index of `last verdict` in the context.
    pub const LAST_VERDICT: usize = Slot::LastVerdict as usize;
    /// The index of `root cause` in the context.
    pub const ROOT_CAUSE: usize = Slot::RootCause as usize;
    /// The index of `outages in a row` in the context.
    pub const OUTAGES: usize = Slot::Outages as usize;
    /// The index of `losses in a row` in the context.
    pub const LOSSES: usize = Slot::Losses as usize;
    /// The index of `quest` in the context.
    pub const QUEST: usize = Slot::Quest as usize;
    /// The index of `reply` in the context.
    pub const REPLY: usize = Slot::Reply as usize;
    /// The index of `submission` in the context.
    pub const SUBMISSION: usize = Slot::Submission as usize;
    /// The index of `lot` in the context.
    pub const LOT: usize = Slot::Lot as usize;
    /// The index of `spend` in the context.
    pub const SPEND: usize = Slot::Spend as usize;
    /// The index of `tokens used` in the context.
    pub const TOKENS_USED: usize = Slot::TokensUsed as usize;
    /// The index of `recent pass rate` in the context.
    pub const PASS_RATE: usize = Slot::PassRate as usize;
    /// The index of `now` in the context.
    pub const NOW: usize = Slot::Now as usize;

    /// The names and types of the context's values, for a turn that serves `gate`, or else any.
    pub fn inputs(gate: Option<&Gate>) -> Vec<Input> {
        let item_type = gate.map_or(&Type::Anything, Gate::item_type);
        let reply_type = gate.map_or(&Type::Anything, Gate::reply_type);
        Slot::ALL
            .map(|slot| slot.declare(item_type, reply_type))
            .into()
    }

    /// What the turn's rules read now, in the order of [`TurnState::inputs`].
    pub fn context(&self) -> [Value; Self::CONTEXT_LEN] {
        Slot::ALL.map(|slot| slot.read(self))
    }

    /// Likewise, with null for each value that no rule of `turn` reads.
    pub(super) fn context_for(&self, turn: &Turn) -> [Value; Self::CONTEXT_LEN] {
        let mut context = [const { Value::Null }; Self::CONTEXT_LEN];
        for slot in Slot::ALL {
            if turn.reads(slot as usize) {
                context[slot as usize] = slot.read(self);
            }
        }
        context
    }

    /// The context's `quest`, given the rule names under `escalate_on`.
    pub fn quest_value(escalate_on: impl IntoIterator<Item = Value>) -> Value {
        Value::object([(ESCALATE_ON, escalate_on.into_iter().collect())])
    }

    /// One entry of the context's `log`. A verdict is given as its outcome and its root cause.
    pub fn attempt_value(
        verdict: Option<(Outcome, Option<&str>)>,
        trouble: Option<TroubleKind>,
        driver: Option<Driver>,
        model: Option<&str>,
    ) -> Value {
        let (outcome, root_cause) = verdict.unzip();
        let values = [
            or_none(outcome.map(Outcome::name)),
            root_cause_value(root_cause.flatten()),
            or_none(trouble.map(TroubleKind::name)),
            or_none(driver.map(Driver::name)),
            or_none(model),
        ];
        Value::object(ATTEMPT_FIELDS.into_iter().zip(values))
    }
}

/// The context's `log`: one value for each of `entries` that holds an attempt. With a gate to read
/// them, each has its reply and submission too.
pub(super) fn log_value(entries: &[Entry], reader: Option<&Gate>) -> Value {
    let attempt_value = |entry: &Entry| {
        let attempt = entry.attempt.as_ref()?;
        let verdict = attempt.verdict.as_ref();
        let mut value = TurnState::attempt_value(
            verdict.map(|verdict| (verdict.outcome, verdict.root_cause.as_deref())),
            attempt.trouble_kind(),
            entry.driver,
            attempt.model.as_deref(),
        );
        // A reply with no verdict may be judged in a later turn, and must not agree with itself.
        if let (Some(gate), Some(reply), Some(_)) = (reader, &attempt.reply, verdict) {
            for (name, field) in REPLY_FIELDS.into_iter().zip(reply_values(gate, reply)) {
                value = value.with_field(name, field);
            }
        }
        Some(value)
    };
    entries.iter().filter_map(attempt_value).collect()
}

/// What rules read as `reply` and as `submission`.
pub(super) fn reply_values(gate: &Gate, reply: &str) -> [Value; 2] {
    let submission = gate.read(reply).exported(gate.reply_type());
    [gate.answer_in(reply).into(), submission.unwrap_or_default()]
}

fn root_cause_value(rule: Option<&str>) -> Value {
    match rule {
        // A gate's rule that is itself named NONE must not read as no root cause.
        Some(NONE) => "`NONE`".into(),
        rule => or_none(rule),
    }
}

fn or_none(name: Option<&str>) -> Value {
    name.unwrap_or(NONE).into()
}

fn driver_type() -> Type {
    one_of(Driver::ALL.map(Driver::name))
}

fn verdict_type() -> Type {
    one_of(Outcome::ALL.map(Outcome::name).into_iter().chain([NONE]))
}

fn trouble_type() -> Type {
    one_of(
        TroubleKind::ALL
            .map(TroubleKind::name)
            .into_iter()
            .chain([NONE]),
    )
}

fn log_type(reply_type: &Type) -> Type {
    let field = |(name, kind): (&str, Type)| Field {
        name: name.into(),
        kind,
        optional: REPLY_FIELDS.contains(&name),
    };
    let types = [
        verdict_type(),
        Type::Text,
        trouble_type(),
        driver_type(),
        Type::Text,
        Type::Text,
        reply_type.clone(),
    ];
    let names = ATTEMPT_FIELDS.into_iter().chain(REPLY_FIELDS);
    let shape = Shape::new("attempt", names.zip(types).map(field).collect());
    list_of(Type::Shape(Arc::new(shape)))
}

fn quest_type() -> Type {
    object_type("quest", [(ESCALATE_ON, list_of(Type::Text))])
}

fn one_of(names: impl IntoIterator<Item = &'static str>) -> Type {
    Type::OneOf(names.into_iter().map(Value::from).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn slots_are_listed_in_the_order_of_their_indexes() {
        for (index, slot) in Slot::ALL.into_iter().enumerate() {
            assert_eq!(slot as usize, index);
        }
    }

    #[test]
    fn each_value_has_the_type_that_is_declared_for_it() {
        let mut turn = TurnState::new(Driver::Loop, State::Todo, 2);
        turn.has_submission = true;
        turn.item = "an item".into();
        turn.reply = "a reply".into();
        turn.submission = "a reply".into();
        for (input, value) in TurnState::inputs(None).iter().zip(turn.context()) {
            assert!(input.ty.accepts(&value), "{}", input.name);
        }
    }
}
