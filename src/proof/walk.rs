//! Takes the evaluator down every path of a turn.
//!
//! This is symbolic execution, depth first, with the real evaluator as the interpreter. A path runs
//! until its cascade stops to ask about a test or to take an action. There it is copied, once for
//! each answer or outcome that its constraints still allow, and each copy adds its choice to them.
//! A visitor is shown every path before each action and at its end.

use std::cell::{Cell, RefCell};
use std::ops::RangeInclusive;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::assignment::Assignment;
use super::counter::{Counter, UNBOUNDED};
use super::merge::Merger;
use super::path::{Assumption, Constraints, PathPoint, TurnPath};
use super::symbolic_test::{ASSUMED, ContextValues, Segment, SymbolicTest};
use crate::diagnostic::Span;
use crate::eval::{Answer, Ending, Need, Question};
use crate::gate::Outcome;
use crate::program::{EndpointOp, ExprKind, Origins, Program, Requirement};
use crate::search::Keys;
use crate::turn::{Turn, TurnState};
use crate::value::Type;

/// How many steps and questions one walk may take. It is below the limit on one pass of a cascade,
/// which no path that was walked can therefore meet.
const MAX_WORK: usize = 400_000;
/// What a search for values counts as.
const SEARCH_COST: usize = 100;

/// Why a walk could not be finished.
#[derive(Clone, Debug)]
pub(super) struct Obstacle {
    pub span: Span,
    pub why: &'static str,
}

/// What a visitor wants done with the path that it was shown.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum AfterVisit {
    Follow,
    Drop,
}

/// Walks the paths of one turn, within one budget.
pub(super) struct Walker<'t> {
    pub turn: &'t Turn,
    /// By the id of the condition.
    pub tests: FxHashMap<u32, Rc<SymbolicTest<'t>>>,
    spent: Cell<usize>,
    /// The test that was last taken both ways, which is blamed if the budget runs out.
    forked_at: Cell<Span>,
    /// Present while paths are merged.
    merger: Option<RefCell<Merger>>,
}

impl<'t> Walker<'t> {
    /// Walkers whose paths are to share constraints need `keys` from one table.
    pub fn new(turn: &'t Turn, keys: &mut Keys) -> Self {
        Self {
            turn,
            tests: SymbolicTest::all(&turn.program, keys),
            spent: Cell::new(0),
            forked_at: Cell::new(turn.program.span()),
            merger: None,
        }
    }

    /// From now on, follows only one of the paths that have the same future.
    pub fn merge_paths(&mut self) {
        self.merger = Some(RefCell::default());
    }

    /// Starts again with a full budget, and follows every path.
    pub fn restart(&mut self) {
        self.spent.set(0);
        self.merger = None;
    }

    /// The evaluator cannot be made to assume a requirement, so one that might not be met stops a
    /// walk.
    pub fn check_requirements(&self) -> Result<(), Obstacle> {
        let program = &self.turn.program;
        let of_cases = program.cases.iter().flat_map(|case| &case.requirements);
        let operations = program.endpoints.iter().flat_map(|it| &it.orders);
        let of_endpoints = operations.filter_map(|operation| match operation {
            EndpointOp::Require(requirement) => Some(&**requirement),
            _ => None,
        });
        match of_cases
            .chain(of_endpoints)
            .find(|it| needs_assuming(program, it))
        {
            Some(requirement) => Err(Obstacle {
                span: requirement.value.span,
                why: "this requirement may or may not be met",
            }),
            None => Ok(()),
        }
    }

    /// Shows `visit` every point of every path from `path` on.
    pub fn walk(
        &self,
        path: TurnPath<'t>,
        visit: &mut dyn FnMut(&TurnPath<'t>, PathPoint) -> Result<AfterVisit, Obstacle>,
    ) -> Result<(), Obstacle> {
        let mut pending = vec![path];
        while let Some(mut path) = pending.pop() {
            let context = path.turn_state.context();
            let need = self.advance(&mut path, &context)?;
            let first_fork = pending.len();
            match need {
                Need::Ask(Question::Assumption(id)) if let Some(test) = self.tests.get(&id) => {
                    let test = test.at(&path.turn_state);
                    self.decide(path, test, context, &mut pending);
                }
                Need::Ask(_) => pending.push(path.failed("its rules need a host".to_owned())),
                Need::Act(action) => {
                    let verb = self.turn.verbs[action];
                    if !self.is_merged(&path)
                        && visit(&path, PathPoint::Before(action, verb))? == AfterVisit::Follow
                    {
                        path.act(action, verb, &mut pending);
                    }
                }
                Need::Done(Ending::Failed(failure) | Ending::Review { failure, .. }) => {
                    pending.push(path.failed(failure));
                }
                Need::Done(Ending::Ok) => {
                    visit(&path, PathPoint::End)?;
                }
            }
            // The likeliest fork was added first, and is to be followed first.
            pending[first_fork..].reverse();
        }
        Ok(())
    }

    /// Shows `visit` the end of every path from `path` on.
    pub fn walk_to_ends(
        &self,
        path: TurnPath<'t>,
        visit: &mut dyn FnMut(&TurnPath<'t>) -> Result<(), Obstacle>,
    ) -> Result<(), Obstacle> {
        self.walk(path, &mut |path, point| {
            if let PathPoint::End = point {
                visit(path)?;
            }
            Ok(AfterVisit::Follow)
        })
    }

    /// Runs the path's cascade until it needs something, and pays for that.
    fn advance(&self, path: &mut TurnPath<'t>, context: &ContextValues) -> Result<Need, Obstacle> {
        let steps_before = path.cascade.steps;
        let need = match path.failure {
            Some(_) => Need::Done(Ending::Ok),
            None => path.cascade.advance(context),
        };
        let steps = (path.cascade.steps - steps_before) as usize;
        let cost_of_copy = (path.constraints.assumptions.len() + path.moves.len()) / 32;
        self.spent.update(|spent| spent + 1 + steps + cost_of_copy);
        if self.spent.get() > MAX_WORK {
            return Err(Obstacle {
                span: self.forked_at.get(),
                why: "from here the turn can go more ways than can be tried",
            });
        }
        Ok(need)
    }

    fn is_merged(&self, path: &TurnPath<'t>) -> bool {
        let merger = self.merger.as_ref();
        merger.is_some_and(|merger| merger.borrow_mut().was_here(self, path))
    }

    /// Answers `test` in each way that it can still go.
    fn decide(
        &self,
        path: TurnPath<'t>,
        test: &Rc<SymbolicTest<'t>>,
        context: ContextValues,
        forks: &mut Vec<TurnPath<'t>>,
    ) {
        // All that it reads may be known by now, as a streak is once it has been reset.
        if !test.slots.iter().any(|&it| path.is_unknown(it, &context)) {
            forks.push(answered(path, test, test.truth(&context)));
            return;
        }
        if let Some(segments) = &test.segments
            && let [slot] = test.slots[..]
            && let Some(counter) = Counter::at(slot, path.reading())
            && let Some(added) = counter.added(&context[slot])
        {
            let pieces = split_range(path.constraints.range(counter), segments, added);
            path.fork(pieces, forks, |mut path, (piece, holds)| {
                path.constraints.ranges.insert(counter, piece);
                answered(path, test, Some(holds))
            });
            return;
        }
        let undecided = Assumption {
            test: test.clone(),
            holds: None,
            context,
            reading: path.reading(),
            is_unusual: true,
        };
        self.assume(path, &undecided, forks);
    }

    /// Takes a test as it was taken before on this path, or else in every way.
    fn assume(
        &self,
        path: TurnPath<'t>,
        undecided: &Assumption<'t>,
        forks: &mut Vec<TurnPath<'t>>,
    ) {
        let test = &undecided.test;
        let is_same = |it: &&Rc<Assumption>| it.test.key == test.key && it.key() == undecided.key();
        if let Some(earlier) = path.constraints.assumptions.iter().find(is_same) {
            let holds = earlier.affirms() != test.is_negated;
            forks.push(answered(path, test, Some(holds)));
            return;
        }
        self.forked_at.set(test.condition.span);
        forks.extend(self.stopped_by(undecided, &path));

        let usual_context = Assignment::default().context(&undecided.context, undecided.reading);
        let usual = test.truth(&usual_context);
        let first = usual == Some(true);
        path.fork([Some(first), Some(!first)], forks, |mut path, holds| {
            path.constraints = path.constraints.assuming(Assumption {
                holds,
                is_unusual: holds != usual,
                ..undecided.clone()
            });
            answered(path, test, holds)
        });
    }

    /// `path` stopped by a test that is `undecided`, if values can be found on which it really is.
    /// That is a fault of the document, unless the test reads the item or the reply: then it is
    /// ITEM trouble.
    fn stopped_by(&self, undecided: &Assumption<'t>, path: &TurnPath<'t>) -> Option<TurnPath<'t>> {
        let test = &undecided.test;
        let is_ever_undecided = || {
            let alone = Constraints::default().assuming(undecided.clone());
            let mut last_verdicts = [None, Some(Outcome::Fail)].into_iter();
            last_verdicts.any(|last| Assignment::find(&alone, last).is_ok())
        };
        if test.reads_outside_text() || !*test.is_ever_undecided.get_or_init(is_ever_undecided) {
            return None;
        }
        self.spent.update(|spent| spent + SEARCH_COST);
        let constraints = path.constraints.clone().assuming(undecided.clone());
        let assignment = Assignment::find(&constraints, path.start.last_verdict).ok()?;
        let context = assignment.context(&undecided.context, path.reading());
        // The rest of the rule may settle it, so the evaluator is run on those values.
        let mut cascade = path.cascade.clone().assuming(Origins::ITEM);
        let Need::Done(Ending::Failed(failure)) = cascade.advance(&context) else {
            return None;
        };
        Some(
            TurnPath {
                constraints,
                ..path.clone()
            }
            .failed(failure),
        )
    }
}

/// Whether a requirement is met by some values of the unknown inputs, and perhaps not by others.
fn needs_assuming(program: &Program, requirement: &Requirement) -> bool {
    if let ExprKind::Input(slot) = requirement.value.kind {
        let input = &program.inputs[slot];
        if input.optional && !requirement.optional {
            return true;
        }
        let has_type_already = slot != TurnState::ITEM && requirement.ty == input.ty;
        if requirement.ty == Type::Anything || has_type_already {
            return false;
        }
    }
    requirement.value.info.origins.intersects(ASSUMED)
}

fn answered<'t>(mut path: TurnPath<'t>, test: &SymbolicTest, holds: Option<bool>) -> TurnPath<'t> {
    let answer = match holds {
        Some(holds) => Answer::Value(holds.into()),
        None => Answer::Trouble("it is undecided".to_owned()),
    };
    path.cascade
        .answer(Question::Assumption(test.condition.id), answer);
    path
}

/// Cuts the `range` in which a counter started into pieces, on each of which a test has one truth.
/// The test sees the counter after the turn has `added` to it, so its segments are moved down.
fn split_range(
    range: RangeInclusive<u64>,
    segments: &[Segment],
    added: u64,
) -> Vec<(RangeInclusive<u64>, bool)> {
    let start_of = |segment: &Segment| segment.start.saturating_sub(added);
    let mut pieces = Vec::new();
    for (index, segment) in segments.iter().enumerate() {
        let start = start_of(segment).max(*range.start());
        let next = segments.get(index + 1).map_or(UNBOUNDED + 1, start_of);
        let past_end = next.min(range.end() + 1);
        if start < past_end {
            pieces.push((start..=past_end - 1, segment.holds));
        }
    }
    pieces
}
