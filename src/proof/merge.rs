//! Tells when a path has the same future as one that was already followed.
//!
//! Each test that is taken both ways doubles the paths. But once no later rule can read a test, it
//! no longer matters which way it went. Leaving such tests out of a path's key lets the two halves
//! meet again, so tests in different cases add to the work and do not multiply it.

use std::collections::BTreeMap;
use std::collections::hash_map::Entry;
use std::ops::RangeInclusive;

use rustc_hash::{FxHashMap, FxHashSet};

use super::counter::Counter;
use super::path::{AssumptionKey, TurnPath};
use super::symbolic_test::{as_symbolic, input_slot};
use super::walk::Walker;
use crate::diagnostic::Span;
use crate::program::{Effect, EndpointOp, Step};
use crate::search::Key;
use crate::turn::{Event, TurnState, Verb};

/// The verbs that leave no mark on a [`TurnState`], though a promise or a caution asks about them.
const REMEMBERED_VERBS: [Verb; 4] = [Verb::SetAside, Verb::Halt, Verb::AddTask, Verb::Screen];

/// Paths with equal keys do the same from here on.
#[derive(PartialEq, Eq, Hash)]
struct StateKey {
    /// The steps that are yet to fire, each by where it is written.
    steps: Vec<Span>,
    operations_left: usize,
    turn_state: TurnState,
    ranges: BTreeMap<Counter, RangeInclusive<u64>>,
    /// Those that can still be read, each with whether it affirms its test.
    assumptions: Vec<(AssumptionKey, bool)>,
    events: Vec<(Verb, Option<Event>)>,
    epoch: u32,
    verbs_done: [bool; REMEMBERED_VERBS.len()],
}

/// What running a case can come to read.
#[derive(Default)]
struct CaseReads {
    tests: FxHashSet<Key>,
    last_verdict: bool,
}

/// Remembers the states that a walk has come to.
#[derive(Default)]
pub(super) struct Merger {
    fewest_moves: FxHashMap<StateKey, usize>,
    /// By the index of the case.
    reads: FxHashMap<usize, CaseReads>,
}

impl Merger {
    /// Whether another path has come to the same state in as few moves. A shorter path is followed
    /// again, as it makes a better counterexample.
    pub fn was_here(&mut self, walker: &Walker, path: &TurnPath) -> bool {
        let key = self.state_key(walker, path);
        let moves = path.moves.len();
        match self.fewest_moves.entry(key) {
            Entry::Occupied(fewest) if *fewest.get() <= moves => true,
            entry => {
                entry.insert_entry(moves);
                false
            }
        }
    }

    fn state_key(&mut self, walker: &Walker, path: &TurnPath) -> StateKey {
        let (steps, operations) = path.cascade.ahead();
        let steps: Vec<_> = steps.collect();
        let mut cases: Vec<_> = steps.iter().copied().filter_map(case_run_by).collect();
        for operation in operations {
            if let EndpointOp::Run(case) | EndpointOp::Check(case) = operation {
                cases.push(*case);
            }
        }
        for &case in &cases {
            let reads = self.reads.entry(case);
            reads.or_insert_with(|| CaseReads::of(walker, case));
        }
        let reads = || cases.iter().filter_map(|case| self.reads.get(case));

        let mut assumptions = Vec::new();
        for assumption in &path.constraints.assumptions {
            if reads().any(|it| it.tests.contains(&assumption.test.key)) {
                assumptions.push((assumption.key(), assumption.affirms()));
            }
        }
        let reads_last_verdict = !operations.is_empty() || reads().any(|it| it.last_verdict);
        StateKey {
            steps: steps.iter().map(|step| step.span).collect(),
            operations_left: operations.len(),
            turn_state: TurnState {
                last_verdict: path.start.last_verdict.filter(|_| reads_last_verdict),
                ..path.turn_state.clone()
            },
            ranges: path.constraints.ranges.clone(),
            assumptions,
            events: path.constraints.events.clone(),
            epoch: path.epoch,
            verbs_done: REMEMBERED_VERBS.map(|verb| path.did(verb)),
        }
    }
}

impl CaseReads {
    fn of(walker: &Walker, case: usize) -> Self {
        let program = &walker.turn.program;
        let steps = program.steps_from(&[EndpointOp::Run(case)]);
        let run_later = steps.into_iter().filter_map(|(_, step)| case_run_by(step));
        let cases = run_later.chain([case]);
        let mut reads = Self::default();
        for part in program.reach(cases.flat_map(|case| program.cases[case].parts())) {
            let test = as_symbolic(part).and_then(|condition| walker.tests.get(&condition.id));
            let with_reply = test.and_then(|test| test.with_reply.as_ref());
            reads
                .tests
                .extend(test.into_iter().chain(with_reply).map(|it| it.key));
            reads.last_verdict |= input_slot(part) == Some(TurnState::LAST_VERDICT);
        }
        reads
    }
}

fn case_run_by(step: &Step) -> Option<usize> {
    match step.effect {
        Effect::Run(case) => Some(case),
        Effect::Do { .. } => None,
    }
}
