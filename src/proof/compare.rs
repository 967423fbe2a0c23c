//! Whether two turns ever act differently.
//!
//! Each path of the old turn is walked to its end. The new turn is then walked under that path's
//! constraints, so that both meet the same world, and what can be seen of the two is compared.

use std::collections::BTreeSet;
use std::fmt;

use super::assignment::{Assignment, Unknown};
use super::counter::Counter;
use super::path::{Move, Start, TurnPath};
use super::prompts::prompt_parts;
use super::story::{self, SourceLine, listed};
use super::walk::{Obstacle, Walker};
use crate::gate::Outcome;
use crate::search::{Key, Keys};
use crate::turn::{Driver, State, Turn, Verb};
use crate::value::{Text, Value};

/// For how many paths to a difference no values may be found before no more are tried.
const MAX_UNCONFIRMED: usize = 200;
/// Said of a turn that only leaves out what the other does.
const NONE_OF_THAT: &str = "does none of that";

/// Whether two turns ever act differently.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Disagreement {
    Same,
    Differ(Box<Difference>),
    /// With the reason.
    CouldNotTell(String),
}

/// A situation in which two turns act differently.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Difference {
    /// The situation in words.
    pub situation: String,
    /// The same situation, under the context's names.
    pub witness: Value,
    /// What each turn does there that the other does not.
    pub old: String,
    pub new: String,
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut sides = [("old", &self.old), ("new", &self.new)];
        // "None of that" can only come second.
        sides.sort_by_key(|(_, effects)| *effects == NONE_OF_THAT);
        f.write_str(&self.situation)?;
        for (side, effects) in sides {
            write!(f, "\n  The {side} turn {effects}.")?;
        }
        Ok(())
    }
}

/// Proves that two turns always act alike, or finds the simplest situation in which they do not.
pub fn disagreement(old: &Turn, new: &Turn) -> Disagreement {
    let mut old_keys = Keys::new(&old.program);
    let mut new_keys = old_keys.for_other(&new.program);
    let old = Walker::new(old, &mut old_keys);
    let new = Walker::new(new, &mut new_keys);
    let mut comparison = TurnComparison::default();
    let walked = comparison.walk_both(&old, &new);

    if let Some((_, difference)) = comparison.shortest {
        return Disagreement::Differ(Box::new(difference));
    }
    let why = if let Some(SourceLine { file, line, .. }) = comparison.unconfirmed.first() {
        format!(
            "they differ only if the test at {file}:{line} can go a way that no values were \
             found for"
        )
    } else if walked.is_err() {
        "not every way that they can go could be tried".to_owned()
    } else if assumed_tests(&old) != assumed_tests(&new) {
        // Such a test can be undecided, which stops that turn alone.
        "they act alike unless a test that only one of them makes is undecided".to_owned()
    } else {
        return Disagreement::Same;
    };
    Disagreement::CouldNotTell(why)
}

/// The tests that a walk takes both ways, and does not decide exactly.
fn assumed_tests(walker: &Walker) -> BTreeSet<Key> {
    let inexact = walker.tests.values().filter(|test| test.segments.is_none());
    inexact.map(|test| test.key).collect()
}

#[derive(Default)]
struct TurnComparison {
    /// The best difference so far, after its count of moves and unusual assumptions.
    shortest: Option<(usize, Difference)>,
    /// For each difference that could not be shown to happen, the test in the way.
    unconfirmed: Vec<SourceLine>,
}

impl TurnComparison {
    fn walk_both<'t>(&mut self, old: &Walker<'t>, new: &Walker<'t>) -> Result<(), Obstacle> {
        old.check_requirements()?;
        new.check_requirements()?;
        for start in Start::all() {
            old.walk_to_ends(TurnPath::new(old.turn, start), &mut |old_path| {
                let same_world = TurnPath::under(new.turn, start, old_path.constraints.clone(), 0);
                new.walk_to_ends(same_world, &mut |new_path| {
                    self.compare([old.turn, new.turn], old_path, new_path);
                    Ok(())
                })
            })?;
        }
        Ok(())
    }

    /// The constraints of `new` include those of `old`.
    fn compare(&mut self, turns: [&Turn; 2], old: &TurnPath, new: &TurnPath) {
        let length = old.moves.len() + new.constraints.unusual().count();
        let is_shortest = self.shortest.as_ref().is_none_or(|(it, _)| length < *it);
        if !is_shortest || self.unconfirmed.len() >= MAX_UNCONFIRMED {
            return;
        }
        let old_effects = VisibleEffects::of(turns[0], old);
        let new_effects = VisibleEffects::of(turns[1], new);
        if old_effects == new_effects {
            return;
        }
        match Assignment::find(&new.constraints, new.start.last_verdict) {
            Ok(assignment) => {
                let difference = Difference::new(new, &assignment, &old_effects, &new_effects);
                self.shortest = Some((length, difference));
            }
            Err(assumption) => {
                let test = &assumption.test;
                self.unconfirmed
                    .push(SourceLine::new(test.program, test.condition.span, ""));
            }
        }
    }
}

impl Difference {
    fn new(
        path: &TurnPath,
        assignment: &Assignment,
        old: &VisibleEffects,
        new: &VisibleEffects,
    ) -> Self {
        let mut events = Vec::new();
        for &(verb, event) in &path.constraints.events {
            events.extend(event.map(|event| story::event(verb, event)));
        }
        let mut situation = story::situation(path.start, &path.constraints, assignment);
        if !events.is_empty() {
            situation += &format!(" Then {}.", listed(&events));
        }
        Self {
            situation,
            witness: witness(path.start, assignment, events),
            old: old.beyond(new),
            new: new.beyond(old),
        }
    }
}

/// A situation as an object, without the fields that are empty.
fn witness(start: Start, assignment: &Assignment, events: Vec<String>) -> Value {
    let (outages, losses) = assignment.streaks();
    let given = |unknown| assignment.get(&unknown).cloned().unwrap_or_default();
    let fields: [(&str, Value); _] = [
        ("driver", start.driver.name().into()),
        ("state", start.state.name().into()),
        ("tries", assignment.count(Counter::Tries).into()),
        ("last verdict", start.last_verdict.map(Outcome::name).into()),
        ("outages in a row", outages.into()),
        ("losses in a row", losses.into()),
        ("item", assignment.item()),
        ("log", given(Unknown::Log)),
        ("quest", given(Unknown::Quest)),
        ("root cause", given(Unknown::RootCause)),
        ("reply", given(Unknown::Reply)),
        ("submission", assignment.submission()),
        ("now", given(Unknown::Now)),
        ("events", events.into_iter().collect()),
    ];
    let fields = fields.into_iter().chain(assignment.figures());
    Value::object(fields.filter(|(_, value)| !value.is_empty()))
}

/// All that the world can see of a finished turn.
#[derive(PartialEq)]
struct VisibleEffects {
    prompt: Vec<&'static str>,
    /// What it either does or does not, in words.
    actions: Vec<&'static str>,
    /// How far up the ladder the model is, if it calls one.
    rung: Option<usize>,
    host_actions: Vec<Text>,
    verdict: Option<Outcome>,
    tries: u32,
    state: State,
}

impl VisibleEffects {
    fn of(turn: &Turn, path: &TurnPath) -> Self {
        let now = &path.turn_state;
        let state = path.stored_state();
        let moves_of = |verb| path.effective_moves().filter(move |it| it.verb == verb);
        let name_of = |taken: &Move| turn.program.actions[taken.action].call.clone();
        // `submit` is given its one item, so there is nothing to set aside or to halt.
        let picks_items = now.driver != Driver::Submit;
        let sets_aside = picks_items && state.is_open() && path.did(Verb::SetAside);
        let exports = !state.is_open() && path.did(Verb::Export);
        let actions = [
            ("saves the attempt", now.saved),
            ("records trouble", now.saved && now.trouble.is_some()),
            ("sets the item aside", sets_aside),
            ("exports the item", exports),
            ("halts", picks_items && path.did(Verb::Halt)),
            ("is refused a step", path.was_refused),
            ("stops with an error", path.failure.is_some()),
        ];
        let done = actions.into_iter().filter(|(_, is_done)| *is_done);
        Self {
            prompt: prompt_parts(path),
            actions: done.map(|(action, _)| action).collect(),
            rung: now.called.then(|| moves_of(Verb::ChooseStronger).count()),
            host_actions: moves_of(Verb::Host).map(name_of).collect(),
            verdict: now.verdict,
            tries: path.tries_saved(),
            state,
        }
    }

    fn in_words(&self) -> Vec<String> {
        let mut words = Vec::new();
        if !self.prompt.is_empty() {
            words.push(format!("composes {}", listed(&self.prompt)));
        }
        words.extend(self.rung.map(|rung| match rung {
            0 => "calls the model".to_owned(),
            1 => "calls the stronger model".to_owned(),
            _ => format!("calls the model that is {rung} steps stronger"),
        }));
        words.extend(self.actions.iter().map(|action| (*action).to_owned()));
        if !self.host_actions.is_empty() {
            words.push(format!(
                "has the host do `{}`",
                self.host_actions.join("`, `")
            ));
        }
        if let Some(verdict) = self.verdict {
            words.push(format!("gets the verdict {verdict}"));
        }
        match self.tries {
            0 => {}
            1 => words.push("counts a try".to_owned()),
            count => words.push(format!("counts {count} tries")),
        }
        words.push(format!("leaves the item {}", story::state(self.state)));
        words
    }

    /// What this turn does and the `other` does not, in words.
    fn beyond(&self, other: &Self) -> String {
        let theirs = other.in_words();
        let mut ours = self.in_words();
        ours.retain(|effect| !theirs.contains(effect));
        if ours.is_empty() {
            NONE_OF_THAT.to_owned()
        } else {
            listed(&ours)
        }
    }
}
