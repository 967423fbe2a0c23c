//! A path in plain words.

use std::fmt;

use serde::Serialize;

use super::assignment::Assignment;
use super::counter::Counter;
use super::path::{Assumption, Constraints, PathPoint, Start, TurnPath};
use crate::diagnostic::Span;
use crate::eval::words;
use crate::program::{Action, Program};
use crate::turn::{Event, State, TroubleKind, Turn, Verb};
use crate::value::Decimal;

/// A line of a document, and what happens there.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct SourceLine {
    pub file: String,
    pub line: usize,
    pub text: String,
}

/// A turn that breaks a promise.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Counterexample {
    /// How it starts.
    pub situation: String,
    /// Its actions, in order.
    pub steps: Vec<SourceLine>,
    /// What has then gone wrong.
    pub outcome: String,
}

impl SourceLine {
    pub(super) fn new(program: &Program, span: Span, text: impl Into<String>) -> Self {
        let source = program.sources.get(span.file as usize);
        let (file, line) = source
            .map(|it| (it.name.clone(), it.position(span.start).0))
            .unwrap_or_default();
        Self {
            file,
            line,
            text: text.into(),
        }
    }
}

impl fmt::Display for SourceLine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}: {}", self.file, self.line, self.text)
    }
}

impl Counterexample {
    /// The situation, and then each step on a line, for a finding in the turn's own file.
    pub(super) fn trace(&self) -> String {
        let mut trace = self.situation.clone();
        for step in &self.steps {
            trace += &format!("\n  line {}: {}", step.line, step.text);
        }
        trace
    }
}

impl fmt::Display for Counterexample {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.situation)?;
        for step in &self.steps {
            writeln!(f, "  {step}")?;
        }
        write!(f, "So {}.", self.outcome)
    }
}

/// The count that is tried for "however many".
pub(super) const MANY: u64 = 1_000_000_000;

/// Such as ``Under `loop`, the item is open and has had 2 tries.``
pub(super) fn situation(
    start: Start,
    constraints: &Constraints,
    assignment: &Assignment,
) -> String {
    let driver = start.driver.name();
    let state = state(start.state);
    let tries = amount(assignment.count(Counter::Tries), "try", "tries");
    let mut sentences = vec![format!(
        "Under `{driver}`, the item is {state} and has had {tries}."
    )];
    if let Some(last) = start.last_verdict {
        sentences.push(format!("Its last verdict was {last}."));
    }
    let (outages, losses) = assignment.streaks();
    for (count, one, many) in [(outages, "outage", "outages"), (losses, "loss", "losses")] {
        if !count.is_zero() {
            let streak = amount(count, one, many);
            sentences.push(format!("The run has had {streak} in a row."));
        }
    }
    for (name, value) in assignment.figures() {
        sentences.push(format!("`{name}` is {value}."));
    }
    sentences.extend(constraints.unusual().map(|it| assumption(it)));
    sentences.join(" ")
}

/// `open`, or such as `locked as DONE`.
pub(super) fn state(state: State) -> String {
    if state.is_open() {
        "open".to_owned()
    } else {
        format!("locked as {state}")
    }
}

fn amount(count: Decimal, one: &str, many: &str) -> String {
    match u64::try_from(count).unwrap_or_default() {
        0 => format!("no {one}"),
        1 => format!("1 {one}"),
        MANY => format!("any number of {many}"),
        count => format!("{count} {many}"),
    }
}

fn assumption(assumption: &Assumption) -> String {
    let program = assumption.test.program;
    let condition = assumption.test.condition;
    let line = SourceLine::new(program, condition.span, "").line;
    let said = words::condition(program, condition, &|_| None);
    match assumption.holds {
        Some(holds) => format!("It is {holds} that {said} (line {line})."),
        None => format!("It is undecided whether {said} (line {line})."),
    }
}

/// What came of an action, if the world had a say.
pub(super) fn event(verb: Verb, event: Event) -> String {
    match (verb, event) {
        (_, Event::Reply) => "the model replies".to_owned(),
        (_, Event::Trouble(TroubleKind::Service)) => {
            "the model cannot be reached (SERVICE trouble)".to_owned()
        }
        (_, Event::Trouble(TroubleKind::Conflict)) => {
            "the change cannot be merged (CONFLICT trouble)".to_owned()
        }
        (Verb::AddTask, Event::Trouble(_)) => {
            "the task cannot be written for this item (ITEM trouble)".to_owned()
        }
        (Verb::AddManual | Verb::AddCoaching, Event::Trouble(_)) => {
            "the system text cannot be written for this item (ITEM trouble)".to_owned()
        }
        (Verb::Generate, Event::Trouble(_)) => {
            "the reply is cut off or refused (ITEM trouble)".to_owned()
        }
        (_, Event::Trouble(_)) => "the gate can give no verdict (ITEM trouble)".to_owned(),
        (Verb::Screen, Event::Verdict(outcome)) => format!("the gate says {outcome} on sight"),
        (_, Event::Verdict(outcome)) => format!("the gate says {outcome}"),
    }
}

/// The actions of `path` that did anything, up to and with that of `point`.
pub(super) fn steps(turn: &Turn, path: &TurnPath, point: PathPoint) -> Vec<SourceLine> {
    let line = |action: usize, outcome: Option<String>| {
        let Action { function, span, .. } = &turn.program.actions[action];
        let text = match outcome {
            Some(outcome) => format!("{function}, and {outcome}"),
            None => function.to_string(),
        };
        SourceLine::new(&turn.program, *span, text)
    };
    let mut lines = Vec::new();
    for taken in path.effective_moves() {
        let outcome = taken.event.map(|it| event(taken.verb, it));
        lines.push(line(taken.action, outcome));
    }
    if let PathPoint::Before(action, _) = point {
        lines.push(line(action, None));
    }
    lines
}

/// Such as `a, b and c`, or `nothing`.
pub(super) fn listed(parts: &[impl AsRef<str>]) -> String {
    let parts: Vec<_> = parts.iter().map(AsRef::as_ref).collect();
    match parts.split_last() {
        None => "nothing".to_owned(),
        Some((only, [])) => (*only).to_owned(),
        Some((last, others)) => format!("{} and {last}", others.join(", ")),
    }
}
