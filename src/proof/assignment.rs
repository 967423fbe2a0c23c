//! Looks for values that lead the real evaluator down a path.
//!
//! A path's assumptions may contradict each other, and only values that bear them all out show that
//! they do not. Each unknown gets a short list of candidates, made from the constants of the tests
//! that read it. A backtracking search gives the unknowns their values in order, and has the
//! evaluator check each assumption as soon as all that it reads has one.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::counter::{Counter, RunReading};
use super::path::{ANY_CAUSE, ANY_REPLY, Assumption, Constraints};
use super::symbolic_test::ContextValues;
use crate::document::examples::with_path;
use crate::gate::Outcome;
use crate::program::{Expr, ExprKind, Part, Program};
use crate::search::{drop_repeats, entries_or_self};
use crate::turn::{Driver, TroubleKind, TurnState};
use crate::value::moment::Moment;
use crate::value::{Decimal, Text, Value};

/// How many values one search may try.
const MAX_TRIALS: usize = 20_000;
/// How many of a list's constants are tried.
const MAX_CONSTANTS: usize = 12;
/// How many counts are tried from the start of a counter's range.
const MAX_SMALL_COUNTS: u64 = 24;
/// The count that is tried as a large one.
const LARGE_COUNT: u64 = 1 << 20;
/// The longest log that is tried.
const MAX_LOG_LENGTH: usize = 200;
/// Stands for any text that the tests do not name.
const OTHER: &str = "something else";

/// Something that a path's tests read and its start leaves open.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Unknown {
    Counter(Counter),
    RootCause,
    Quest,
    Log,
    Now,
    Reply,
    /// A path below `submission`.
    Submitted(Vec<Text>),
    /// A path below `item`.
    Field(Vec<Text>),
}

/// Values for unknowns. Any other is as for a new item with no fields, in a new run.
#[derive(Clone, Default)]
pub(super) struct Assignment(BTreeMap<Unknown, Value>);

impl Assignment {
    /// Values that meet all the `constraints`, or else the assumption that stands in the way.
    ///
    /// A test that none of the values tried can make go its way, such as a pattern, is taken to be
    /// able to. Not so a test of a counter, whose range may be what prevents it.
    pub fn find<'t>(
        constraints: &Constraints<'t>,
        last_verdict: Option<Outcome>,
    ) -> Result<Self, Rc<Assumption<'t>>> {
        let search = |assumptions: &[&Assumption]| search(constraints, last_verdict, assumptions);
        let mut assignment = Self::plainest(constraints);
        let mut so_far = Vec::new();
        for assumption in &constraints.assumptions {
            let is_checkable = assumption.test.reads_counter()
                || assumption.holds.is_none()
                || search(&[assumption]).is_some();
            if !is_checkable {
                continue;
            }
            so_far.push(&**assumption);
            if !assignment.satisfies(assumption) {
                assignment = search(&so_far).ok_or_else(|| assumption.clone())?;
            }
        }
        Ok(assignment)
    }

    /// Each counter as near to its usual count as its range allows.
    fn plainest(constraints: &Constraints) -> Self {
        let mut values = BTreeMap::new();
        for (counter, range) in &constraints.ranges {
            let count = counter.usual_count().clamp(*range.start(), *range.end());
            values.insert(Unknown::Counter(*counter), counter.value_at(count).into());
        }
        Self(values)
    }

    pub fn get(&self, unknown: &Unknown) -> Option<&Value> {
        self.0.get(unknown)
    }

    pub fn count(&self, counter: Counter) -> Decimal {
        let value = self.get(&Unknown::Counter(counter));
        let usual = || counter.value_at(counter.usual_count());
        value.and_then(Value::as_number).unwrap_or_else(usual)
    }

    /// The item's lot if a test reads it, and the run's figures that are not those of a new run,
    /// each at its last such reading.
    pub fn figures(&self) -> BTreeMap<&'static str, Value> {
        let mut figures = BTreeMap::new();
        for unknown in self.0.keys() {
            let Unknown::Counter(counter) = *unknown else {
                continue;
            };
            let value = self.count(counter).normalize();
            let name = match counter {
                Counter::Lot => "lot",
                _ if value == counter.value_at(counter.usual_count()) => continue,
                Counter::Spend(_) => "spend",
                Counter::TokensUsed(_) => "tokens used",
                Counter::PassRate(_) => "recent pass rate",
                Counter::Tries | Counter::Outages(_) | Counter::Losses(_) => continue,
            };
            figures.insert(name, value.into());
        }
        figures
    }

    /// The outages and the losses, each at the greatest of its readings.
    pub fn streaks(&self) -> (Decimal, Decimal) {
        let mut outages = Decimal::ZERO;
        let mut losses = Decimal::ZERO;
        for (unknown, value) in &self.0 {
            let greatest = match unknown {
                Unknown::Counter(Counter::Outages(_)) => &mut outages,
                Unknown::Counter(Counter::Losses(_)) => &mut losses,
                _ => continue,
            };
            *greatest = value.as_number().unwrap_or_default().max(*greatest);
        }
        (outages, losses)
    }

    /// The item that has just the fields which were given values.
    pub fn item(&self) -> Value {
        let mut item = Value::object::<Text>([]);
        for (unknown, value) in &self.0 {
            if let Unknown::Field(path) = unknown {
                item = with_path(&item, path, value.clone());
            }
        }
        item
    }

    /// Likewise the submission.
    pub fn submission(&self) -> Value {
        let mut submission = Value::Null;
        for (unknown, value) in &self.0 {
            if let Unknown::Submitted(path) = unknown {
                submission = with_path(&submission, path, value.clone());
            }
        }
        submission
    }

    /// A path's context, with these values in place of its stand-ins.
    pub fn context(&self, symbolic: &ContextValues, reading: RunReading) -> ContextValues {
        std::array::from_fn(|slot| {
            let stand_in = &symbolic[slot];
            let given = |unknown| self.get(&unknown).unwrap_or(stand_in).clone();
            match slot {
                TurnState::ITEM => self.item(),
                TurnState::LOG => given(Unknown::Log),
                TurnState::QUEST => given(Unknown::Quest),
                TurnState::NOW => given(Unknown::Now),
                TurnState::REPLY if !stand_in.is_null() => given(Unknown::Reply),
                TurnState::SUBMISSION if !stand_in.is_null() => self.submission(),
                TurnState::ROOT_CAUSE if stand_in.as_text() == Some(ANY_CAUSE) => {
                    given(Unknown::RootCause)
                }
                _ if let Some(counter) = Counter::at(slot, reading)
                    && let Some(added) = counter.added(stand_in) =>
                {
                    (self.count(counter) + Decimal::from(added)).into()
                }
                _ => stand_in.clone(),
            }
        })
    }

    fn satisfies(&self, assumption: &Assumption) -> bool {
        let context = self.context(&assumption.context, assumption.reading);
        assumption.test.truth(&context) == assumption.holds
    }
}

/// What the assumptions ask of one unknown.
#[derive(Default)]
struct Demands<'a, 't> {
    /// The constants of the tests that read it.
    constants: Vec<Value>,
    /// The assumptions of which it is the last unknown to get a value.
    to_check: Vec<&'a Assumption<'t>>,
}

/// Backtracks through the unknowns of `assumptions`, in order.
fn search(
    constraints: &Constraints,
    last_verdict: Option<Outcome>,
    assumptions: &[&Assumption],
) -> Option<Assignment> {
    let mut demands: BTreeMap<Unknown, Demands> = BTreeMap::new();
    for &assumption in assumptions {
        let (unknowns, constants) = unknowns_and_constants(assumption);
        for unknown in &unknowns {
            let demand = demands.entry(unknown.clone()).or_default();
            demand.constants.extend_from_slice(&constants);
        }
        if let Some(last) = unknowns.into_iter().max() {
            demands.entry(last).or_default().to_check.push(assumption);
        }
    }
    let mut levels = Vec::new();
    for (unknown, demand) in demands {
        let values = candidates(&unknown, &demand.constants, constraints, last_verdict);
        levels.push((unknown, values, demand.to_check));
    }

    let mut assignment = Assignment::plainest(constraints);
    // For each unknown so far, the index of its next candidate.
    let mut cursors = vec![0];
    for _ in 0..MAX_TRIALS {
        let cursor = cursors.pop()?;
        let Some((unknown, values, to_check)) = levels.get(cursors.len()) else {
            return Some(assignment);
        };
        let Some(value) = values.get(cursor) else {
            // This unknown has no more candidates, so the one before it takes its next.
            continue;
        };
        assignment.0.insert(unknown.clone(), value.clone());
        cursors.push(cursor + 1);
        if to_check.iter().all(|it| assignment.satisfies(it)) {
            cursors.push(0);
        }
    }
    None
}

/// The unknowns that an assumption reads, and the constants that it names.
fn unknowns_and_constants(assumption: &Assumption) -> (Vec<Unknown>, Vec<Value>) {
    let test = &assumption.test;
    let mut fields: Vec<Vec<Text>> = Vec::new();
    let mut submitted: Vec<Vec<Text>> = Vec::new();
    let mut constants = Vec::new();
    for part in test.program.reach([Part::Condition(test.condition)]) {
        let Part::Value(expr) = part else { continue };
        if let ExprKind::Constant(value, _) = &expr.kind {
            constants.extend(entries_or_self(value).iter().take(MAX_CONSTANTS).cloned());
        }
        // A field is reached before its owner, which is then no unknown of its own.
        if let Some(path) = expr.info.item_path.as_deref()
            && !fields.iter().any(|field| field.starts_with(path))
        {
            fields.push(path.to_vec());
        }
        if let Some(path) = submission_path(test.program, expr)
            && !submitted.iter().any(|field| field.starts_with(&path))
        {
            submitted.push(path);
        }
    }
    let inputs = test.slots.iter().filter_map(|&slot| match slot {
        TurnState::LOG => Some(Unknown::Log),
        TurnState::QUEST => Some(Unknown::Quest),
        TurnState::ROOT_CAUSE => Some(Unknown::RootCause),
        TurnState::NOW => Some(Unknown::Now),
        TurnState::REPLY => Some(Unknown::Reply),
        _ => Counter::at(slot, assumption.reading).map(Unknown::Counter),
    });
    let mut unknowns: Vec<_> = inputs.collect();
    unknowns.extend(fields.into_iter().map(Unknown::Field));
    unknowns.extend(submitted.into_iter().map(Unknown::Submitted));
    (unknowns, constants)
}

/// The path of `expr` below this turn's `submission`, if it has one.
fn submission_path(program: &Program, expr: &Expr) -> Option<Vec<Text>> {
    match &program.meaning(expr).kind {
        ExprKind::Input(TurnState::SUBMISSION) => Some(Vec::new()),
        ExprKind::Field(owner, field) => {
            let mut path = submission_path(program, owner)?;
            path.push(field.name.clone());
            Some(path)
        }
        _ => None,
    }
}

/// Values worth trying, the plainest first.
fn candidates(
    unknown: &Unknown,
    constants: &[Value],
    constraints: &Constraints,
    last_verdict: Option<Outcome>,
) -> Vec<Value> {
    let names = candidate_names(constants);
    let numbers = candidate_numbers(constants).into_iter();
    let mut values: Vec<Value> = match unknown {
        Unknown::Counter(counter) => {
            let range = constraints.range(*counter);
            let mut counts: Vec<_> = (*range.start()..range.start() + MAX_SMALL_COUNTS).collect();
            counts.extend(numbers.filter_map(|number| counter.count_for(number)));
            counts.push(LARGE_COUNT.min(*range.end()));
            counts.retain(|count| range.contains(count));
            counts
                .into_iter()
                .map(|it| counter.value_at(it).into())
                .collect()
        }
        Unknown::RootCause => names.into_iter().map(Value::from).collect(),
        Unknown::Reply => [ANY_REPLY, ""]
            .into_iter()
            .chain(names)
            .map(Value::from)
            .collect(),
        Unknown::Now => candidate_times(constants),
        Unknown::Quest => vec![
            TurnState::quest_value([]),
            TurnState::quest_value(names.into_iter().map(Value::from)),
        ],
        Unknown::Log => {
            let lengths = numbers.filter_map(|number| usize::try_from(number).ok());
            candidate_logs(
                lengths.filter(|it| *it <= MAX_LOG_LENGTH),
                &names,
                last_verdict,
            )
        }
        Unknown::Field(_) | Unknown::Submitted(_) => {
            let mut values = constants.to_vec();
            values.extend(numbers.map(Value::from));
            values.extend([
                OTHER.into(),
                "".into(),
                true.into(),
                false.into(),
                Value::Null,
            ]);
            values.extend(constants.iter().map(|it| Value::from_iter([it.clone()])));
            values
        }
    };
    drop_repeats(&mut values);
    values
}

/// Texts that could be the name of a rule or a model.
fn candidate_names(constants: &[Value]) -> Vec<&str> {
    let is_keyword = |text: &str| text == "NONE" || Outcome::ALL.iter().any(|it| it.name() == text);
    let texts = constants.iter().filter_map(Value::as_text);
    let names = texts.filter(|text| !is_keyword(text) && !text.is_empty());
    std::iter::once(OTHER)
        .chain(names.take(MAX_CONSTANTS))
        .collect()
}

/// Every hour of a day and every day of a week, and then times around each date that is named.
fn candidate_times(constants: &[Value]) -> Vec<Value> {
    let hours = (0..24).map(|hour| format!("2027-01-04T{hour:02}:00:00Z"));
    let mut dates: Vec<_> = (5..=10).map(|day| format!("2027-01-{day:02}")).collect();
    let texts = constants.iter().filter_map(Value::as_text);
    let named = texts.filter_map(|text| text.get(.."YYYY-MM-DD".len()));
    dates.extend(named.chain(["2000-01-01", "2999-01-01"]).map(str::to_owned));
    let noons = dates.iter().map(|date| format!("{date}T12:00:00Z"));
    let times = hours.chain(noons).filter(|it| Moment::parse(it).is_some());
    times.map(Value::from).collect()
}

/// The smallest counts, then each constant with its neighbours.
fn candidate_numbers(constants: &[Value]) -> Vec<Decimal> {
    let mut numbers: Vec<_> = (0..4).map(Decimal::from).collect();
    for number in constants.iter().filter_map(Value::as_number) {
        let neighbours = [-1, 0, 1].map(|step| number.checked_add(step.into()));
        numbers.extend(neighbours.into_iter().flatten());
    }
    numbers
}

/// A log of one attempt over and over.
struct LogPattern {
    repeated: Value,
    /// Takes the last place, if the repeated attempt does not have the last verdict.
    closing: Option<Value>,
}

impl LogPattern {
    fn of_length(&self, length: usize) -> Value {
        let repeats = length - usize::from(self.closing.is_some());
        let attempts = std::iter::repeat_n(&self.repeated, repeats).chain(&self.closing);
        attempts.cloned().collect()
    }
}

/// Logs that agree with `last_verdict`. Each name serves as a root cause, a model and a reply.
fn candidate_logs(
    lengths: impl Iterator<Item = usize>,
    names: &[&str],
    last_verdict: Option<Outcome>,
) -> Vec<Value> {
    let mut endings = Vec::new();
    if last_verdict.is_some() {
        endings.extend([Outcome::Fail, Outcome::Review].map(|it| (Some(it), None)));
    }
    endings.extend([TroubleKind::Service, TroubleKind::Item].map(|it| (None, Some(it))));

    let mut patterns = Vec::new();
    for (verdict, trouble) in endings {
        for name in names {
            for driver in [Driver::Loop, Driver::Submit] {
                let closing =
                    (verdict != last_verdict).then(|| attempt(last_verdict, None, driver, name));
                patterns.push(LogPattern {
                    repeated: attempt(verdict, trouble, driver, name),
                    closing,
                });
            }
        }
    }
    let mut logs = Vec::new();
    for length in lengths.filter(|length| *length > 0 || last_verdict.is_none()) {
        logs.extend(patterns.iter().map(|pattern| pattern.of_length(length)));
    }
    logs
}

fn attempt(
    verdict: Option<Outcome>,
    trouble: Option<TroubleKind>,
    driver: Driver,
    name: &str,
) -> Value {
    let verdict = verdict.map(|outcome| (outcome, (outcome != Outcome::Pass).then_some(name)));
    let model = (driver == Driver::Loop).then_some(name);
    let attempt = TurnState::attempt_value(verdict, trouble, Some(driver), model);
    match verdict {
        Some(_) => attempt.with_field("reply", name.into()),
        None => attempt,
    }
}
