//! Gathers the breaches that walks meet, and decides how each promise stands.

use std::ops::RangeInclusive;

use rustc_hash::FxHashMap;

use super::assignment::Assignment;
use super::caution::{self, Blocking};
use super::counter::{Counter, UNBOUNDED};
use super::path::{Constraints, Move, PathPoint, Start, TurnPath};
use super::promise::{Breach, CAUTIONS, HOST_BEFORE_SAVE, PROMISES, PROMPTS_DIFFER, UNPROVED};
use super::prompts::find_differing_prompts;
use super::story::{self, Counterexample, MANY, SourceLine};
use super::walk::{AfterVisit, Obstacle, Walker};
use super::{Promised, Standing};
use crate::diagnostic::{Code, Diagnostic, Span};
use crate::gate::Gate;
use crate::program::Program;
use crate::search::Keys;
use crate::turn::{Turn, Verb};

/// For how many paths to a breach of one promise no values may be found before no more are tried.
const MAX_UNCONFIRMED: usize = 48;

/// How each promise stands, and the cautions that the turn earns.
pub(super) fn promises_and_cautions(
    turn: &Turn,
    gate: Option<&Gate>,
) -> (Vec<Promised>, Vec<Diagnostic>) {
    let mut collector = BreachCollector {
        turn,
        blocking: Blocking::of(gate),
        evidence: FxHashMap::default(),
    };
    let mut walker = Walker::new(turn, &mut Keys::new(&turn.program));
    let walked = collector.find_breaches(&mut walker);
    walker.restart();
    let compared = collector.compare_prompts(&walker);

    let mut promises = Vec::new();
    for (code, promise) in PROMISES {
        if code == HOST_BEFORE_SAVE && !turn.has_host_action() {
            continue;
        }
        let walk = if code == PROMPTS_DIFFER {
            &compared
        } else {
            &walked
        };
        let evidence = collector.evidence.remove(code.name).unwrap_or_default();
        promises.push(evidence.conclude(&turn.program, code, promise, walk.clone().err()));
    }
    let mut cautions = Vec::new();
    for code in CAUTIONS {
        let evidence = collector.evidence.remove(code.name).unwrap_or_default();
        cautions.extend(evidence.shortest.map(|found| found.caution(code)));
    }
    (promises, cautions)
}

struct BreachCollector<'t> {
    turn: &'t Turn,
    blocking: Blocking,
    /// By the code of the promise or the caution.
    evidence: FxHashMap<&'static str, PromiseEvidence>,
}

/// What there is against one promise.
#[derive(Default)]
struct PromiseEvidence {
    shortest: Option<FoundBreach>,
    /// For each path that could not be shown to happen, the test in the way.
    unconfirmed: Vec<Span>,
}

/// A breach that can happen.
struct FoundBreach {
    length: PathLength,
    span: Span,
    help: &'static str,
    counterexample: Counterexample,
}

/// How much there is to read in a counterexample. The least is the one shown.
#[derive(PartialEq, PartialOrd)]
struct PathLength {
    moves: usize,
    unusual_assumptions: usize,
}

impl<'t> BreachCollector<'t> {
    fn find_breaches(&mut self, walker: &mut Walker<'t>) -> Result<(), Obstacle> {
        walker.check_requirements()?;
        walker.merge_paths();
        self.walk_from_every_start(walker)?;
        // Of paths that merge only one is followed, and another may be the one that can happen.
        if self.evidence.values().any(|it| it.shortest.is_none()) {
            walker.restart();
            // This walk can only add counterexamples, so nothing is lost if it is cut short.
            self.walk_from_every_start(walker).ok();
        }
        Ok(())
    }

    fn compare_prompts(&mut self, walker: &Walker<'t>) -> Result<(), Obstacle> {
        walker.check_requirements()?;
        find_differing_prompts(walker, &mut |path, point, detail| {
            self.add(Breach::OtherPrompt, path, point, Some(detail));
        })
    }

    fn walk_from_every_start(&mut self, walker: &Walker<'t>) -> Result<(), Obstacle> {
        // That an outage is never halted cannot be told from one path, so those are kept for last.
        let mut unhalted_ranges = Vec::new();
        let mut endless_paths = Vec::new();
        for start in Start::all() {
            walker.walk(TurnPath::new(walker.turn, start), &mut |path, point| {
                let mut breaches = Breach::at(path, point);
                breaches.extend(caution::at(path, point, self.blocking));
                for breach in breaches {
                    if breach != Breach::EndlessOutage {
                        self.add(breach, path, point, None);
                        continue;
                    }
                    unhalted_ranges.push(path.constraints.range(Counter::Outages(path.epoch)));
                    let mut readings = (0..=path.epoch).map(Counter::Outages);
                    if readings.all(|outages| path.constraints.is_unbounded(outages)) {
                        endless_paths.push(path.clone());
                    }
                }
                Ok(AfterVisit::Follow)
            })?;
        }
        // The saved outages of a run count up by one, so a single count at which every path halts
        // is enough to end it.
        if covers_every_count(unhalted_ranges) {
            for path in &endless_paths {
                self.add(Breach::EndlessOutage, path, PathPoint::End, None);
            }
        }
        Ok(())
    }

    /// Keeps the breach if it is the shortest so far, and values can be found that lead to it.
    fn add(
        &mut self,
        breach: Breach,
        path: &TurnPath<'t>,
        point: PathPoint,
        detail: Option<String>,
    ) {
        let (code, outcome, help) = breach.describe();
        let evidence = self.evidence.entry(code.name).or_default();
        let length = PathLength {
            moves: path.effective_moves().count(),
            unusual_assumptions: path.constraints.unusual().count(),
        };
        let is_shortest = evidence
            .shortest
            .as_ref()
            .is_none_or(|it| length < it.length);
        let has_given_up = evidence.unconfirmed.len() >= MAX_UNCONFIRMED;
        if !is_shortest || (has_given_up && length.unusual_assumptions > 0) {
            return;
        }
        let constraints = constraints_at_breach(breach, path);
        let assignment = match Assignment::find(&constraints, path.start.last_verdict) {
            Ok(assignment) => assignment,
            Err(assumption) => {
                evidence.unconfirmed.push(assumption.test.condition.span);
                return;
            }
        };
        let outcome = match (detail, &path.failure) {
            (Some(detail), _) => format!("{outcome}: {detail}"),
            (None, Some(failure)) => format!("{outcome}: it stops early, because {failure}"),
            (None, None) => outcome.to_owned(),
        };
        evidence.shortest = Some(FoundBreach {
            length,
            span: culprit(self.turn, breach, path, point),
            help,
            counterexample: Counterexample {
                situation: story::situation(path.start, &constraints, &assignment),
                steps: story::steps(self.turn, path, point),
                outcome,
            },
        });
    }
}

impl FoundBreach {
    fn caution(self, code: &'static Code) -> Diagnostic {
        let example = self.counterexample;
        let message = format!("{}\n{}", example.outcome, example.trace());
        code.at(self.span, message, self.help)
    }

    fn broken(self, code: &'static Code, promise: &str) -> (Standing, Option<Diagnostic>) {
        let example = self.counterexample;
        let message = format!(
            "{}\nThis breaks the promise: {promise}.\n{}",
            example.outcome,
            example.trace()
        );
        (
            Standing::Broken(example),
            Some(code.at(self.span, message, self.help)),
        )
    }
}

impl PromiseEvidence {
    /// `obstacle` is what cut the walk short, if anything did.
    fn conclude(
        self,
        program: &Program,
        code: &'static Code,
        promise: &'static str,
        obstacle: Option<Obstacle>,
    ) -> Promised {
        let unconfirmed = self.unconfirmed.first().map(|&span| Obstacle {
            span,
            why: "it fails only if this test can go a way that no values were found for",
        });
        let (standing, finding) = match (self.shortest, unconfirmed.or(obstacle)) {
            (Some(found), _) => found.broken(code, promise),
            (None, Some(obstacle)) => unproved(program, promise, &obstacle),
            (None, None) => (Standing::Proved, None),
        };
        Promised {
            code: code.name,
            promise,
            standing,
            finding,
        }
    }
}

fn unproved(
    program: &Program,
    promise: &str,
    obstacle: &Obstacle,
) -> (Standing, Option<Diagnostic>) {
    let Obstacle { span, why } = *obstacle;
    let message = format!("this promise could not be proved: {promise}.\nIn the way: {why}.");
    let help = "Compare each counter with a fixed number, test a field in the same words each \
                time, and keep unrelated tests in separate cases.";
    let first_line = program.written(span).lines().next().unwrap_or_default();
    let standing = Standing::Unproved {
        line: SourceLine::new(program, span, first_line),
        why: why.to_owned(),
    };
    (standing, Some(UNPROVED.at(span, message, help)))
}

/// The step to underline: the one at fault, or else one that should have been taken.
fn culprit(turn: &Turn, breach: Breach, path: &TurnPath, point: PathPoint) -> Span {
    let last_taken = |is_wanted: fn(&Move) -> bool| {
        let found = path.moves.iter().rfind(|taken| is_wanted(taken));
        found.map(|taken| taken.action)
    };
    let first_written = |verb| turn.verbs.iter().position(|other| *other == verb);
    let action = match (point, breach) {
        (PathPoint::Before(action, _), _) => Some(action),
        (_, Breach::Unsaved | Breach::UncountedOutage) => first_written(Verb::Save),
        (_, Breach::EndlessOutage) => first_written(Verb::Halt),
        (_, Breach::EndlessTries | Breach::TroubleCounted) => {
            last_taken(|it| it.verb == Verb::CountTry)
        }
        _ => last_taken(|it| it.event.is_some()),
    };
    if let Some(action) = action {
        return turn.program.actions[action].span;
    }
    let endpoint = turn.program.endpoint(path.start.driver.name());
    endpoint.map(|endpoint| endpoint.span).unwrap_or_default()
}

/// The constraints of `path`, with its counters held to a count at which it is a `breach`.
fn constraints_at_breach<'t>(breach: Breach, path: &TurnPath<'t>) -> Constraints<'t> {
    let mut constraints = path.constraints.clone();
    let (counters, count) = match breach {
        Breach::Untried => (vec![Counter::Tries], 0),
        Breach::UncountedOutage => (vec![Counter::Outages(0)], 0),
        Breach::EndlessTries => (vec![Counter::Tries], MANY),
        Breach::EndlessOutage => ((0..=path.epoch).map(Counter::Outages).collect(), MANY),
        _ => return constraints,
    };
    for counter in counters {
        let count = count.max(*constraints.range(counter).start());
        constraints.ranges.insert(counter, count..=count);
    }
    constraints
}

fn covers_every_count(mut ranges: Vec<RangeInclusive<u64>>) -> bool {
    ranges.sort_unstable_by_key(|range| *range.start());
    let mut first_uncovered = 0;
    for range in ranges {
        if range.contains(&first_uncovered) {
            first_uncovered = range.end() + 1;
        }
    }
    first_uncovered > UNBOUNDED
}
