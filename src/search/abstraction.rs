//! Everything that can happen to one or two gates, and perhaps more. Proofs are made on this.
//!
//! A field has no end of values, but a gate can tell only a few classes of them apart. If `age` is
//! compared with 1 and 120 and nothing else, then 0, 1, 2, 120 and 121 show all that it can do. So
//! each [tested value](TestedValue) becomes a variable over a few such values, and a test on
//! numbers, choices or exact text is put to the evaluator on each of them.
//!
//! Any other atom, such as a pattern, becomes a *free* variable, which may hold or not. Atoms that
//! say the same share one. That admits situations that no real submission has, and loses none that
//! one has: what never happens here never happens at all, but what happens here may not be real.

use std::sync::OnceLock;

use biodivine_lib_bdd::Bdd;
use rustc_hash::{FxHashMap, FxHashSet};

use super::formula::{SymbolicGate, new_atoms};
use super::keys::Keys;
use super::logic::{Budget, Logic, TestResult, TruthSets};
use super::sketch::{
    ChoiceSketch, FreeVariable, Purpose, Sketch, Sketchbook, Sketcher, TestSketch, VariableKind,
};
use super::sums::{Interval, Sum};
use super::tested_values::{Side, TestSide, TestedValue};
use crate::eval::{Answers, Evaluator};
use crate::gate::Gate;
use crate::program::{
    Check, Condition, ConditionKind, Expr, ExprKind, Origins, Program, Test, with_stack,
};
use crate::value::Value;

/// A finite stand-in for all the items and submissions of one or two gates.
pub struct Abstraction<'a> {
    pub(super) logic: Logic<'a>,
    gates: Vec<AbstractGate<'a>>,
    pub(super) book: Sketchbook<'a>,
    /// The variable of each tested value.
    pub(super) variables: Vec<usize>,
}

struct AbstractGate<'a> {
    gate: &'a Gate,
    keys: Keys<'a>,
    /// By the id of the condition.
    atoms: FxHashMap<u32, Sketch<'a>>,
    /// The variable for the guess of each node.
    guesses: Vec<usize>,
}

impl<'a> AbstractGate<'a> {
    fn new(gate: &'a Gate, mut keys: Keys<'a>, book: &mut Sketchbook<'a>) -> Option<Self> {
        let mut atoms = FxHashMap::default();
        let mut guesses = Vec::new();
        let mut seen = FxHashSet::default();
        let mut alike = FxHashMap::default();
        for node in &gate.case().nodes {
            let mut sketcher = Sketcher {
                book,
                keys: &mut keys,
                program: &gate.program,
            };
            for atom in new_atoms(gate, node, &mut seen) {
                atoms.insert(atom.id, sketcher.sketch(atom)?);
            }
            let key = keys.condition(&node.condition);
            let earlier_alike = alike.entry(key).or_default();
            guesses.push(book.guess(key, *earlier_alike));
            *earlier_alike += 1;
        }
        Some(Self {
            gate,
            keys,
            atoms,
            guesses,
        })
    }
}

impl<'a> Abstraction<'a> {
    /// For what one gate can never do. A rule that is undecided through no fault of the reply is
    /// taken as decided each way, since it then counts against nothing and lets nothing pass that
    /// would not pass both ways.
    pub fn of(gate: &'a Gate, budget: &'a Budget) -> Option<Self> {
        Self::new(&[gate], Purpose::Lint, budget)
    }

    /// For comparing two gates, undecided rules and all.
    pub fn of_both(gates: [&'a Gate; 2], budget: &'a Budget) -> Option<Self> {
        Self::new(&gates, Purpose::Comparison, budget)
    }

    fn new(gates: &[&'a Gate], purpose: Purpose, budget: &'a Budget) -> Option<Self> {
        // A host's predicate may hold in part, which no variable here can stand for.
        let needs_host = |gate: &&Gate| gate.program.host_needed(&gate.orders()).is_some();
        if gates.iter().any(needs_host) {
            return None;
        }
        let mut book = Sketchbook::new(purpose, budget);
        let shared_keys = Keys::new(&gates.first()?.program);
        let mut abstract_gates = Vec::new();
        for &gate in gates {
            let keys = shared_keys.for_other(&gate.program);
            abstract_gates.push(AbstractGate::new(gate, keys, &mut book)?);
        }
        book.tested.choose_values(budget)?;

        let kinds = &book.variables;
        let size = |kind: &VariableKind| match *kind {
            VariableKind::Free { size } => size,
            VariableKind::Tested(index) => book.tested.all[index].values.len(),
        };
        let sizes: Vec<_> = kinds.iter().map(size).collect();
        let is_tested = |variable: &usize| matches!(kinds[*variable], VariableKind::Tested(_));
        Some(Self {
            logic: Logic::new(&sizes, budget)?,
            gates: abstract_gates,
            variables: (0..kinds.len()).filter(is_tested).collect(),
            book,
        })
    }

    /// Each gate as sets of situations, in the order in which they were given.
    pub fn symbolic_gates(&self) -> impl Iterator<Item = Option<SymbolicGate<'_>>> {
        self.gates.iter().map(|it| {
            let mut atom_truth = |atom: &Condition| self.truth(it.atoms.get(&atom.id)?);
            SymbolicGate::new(&self.logic, it.gate, &mut atom_truth)?.guessing(&it.guesses)
        })
    }

    pub(super) fn truth(&self, sketch: &Sketch) -> Option<TruthSets> {
        match sketch {
            Sketch::Free(free) => self.free_truth(free),
            Sketch::Test(test) => self.test_truth(test),
            Sketch::Not(inner) => Some(self.truth(inner)?.negated()),
            Sketch::Choice(choice) => with_stack(|| self.choice_truth(choice)),
            Sketch::Joined(members) => {
                let mut so_far = self.logic.everywhere(TestResult::Holds);
                for (connective, member) in members {
                    so_far = self.logic.join(*connective, so_far, self.truth(member)?)?;
                }
                Some(so_far)
            }
        }
    }

    pub(super) fn free_truth(&self, free: &FreeVariable) -> Option<TruthSets> {
        let result = |choices: &[usize]| free.results.get(*choices.first()?).copied();
        self.logic.tabulate(&[free.variable], result)
    }

    pub(super) fn test_truth(&self, sketch: &TestSketch) -> Option<TruthSets> {
        let core = match self.evaluate_core(sketch) {
            Some(core) => core,
            None if sketch.is_core => self.free_truth(&sketch.fallback)?,
            None => return self.free_truth(&sketch.fallback),
        };
        if sketch.presences.is_empty() {
            return Some(core);
        }
        // Kleene's `and` is how the sides combine: one left out decides, whatever the other is.
        let logic = &self.logic;
        let mut presence = logic.everywhere(TestResult::Holds);
        for side in &sketch.presences {
            presence = logic.both(&presence, &self.free_truth(side)?)?;
        }
        let are_there = presence.holds.clone();
        let holds_if_left_out = matches!(sketch.test.check, Check::Empty) && !sketch.test.negative;
        let without_core = if holds_if_left_out {
            presence.negated()
        } else {
            presence
        };
        logic.choose_truth(&are_there, &core, &without_core)
    }

    fn choice_truth(&self, choice: &ChoiceSketch) -> Option<TruthSets> {
        let logic = &self.logic;
        let condition = self.truth(&choice.condition)?;
        let otherwise = self.truth(&choice.otherwise)?;
        let unless_held = logic.choose_truth(&condition.fails, &otherwise, &condition)?;
        let truth =
            logic.choose_truth(&condition.holds, &self.truth(&choice.then)?, &unless_held)?;
        match &choice.other_presence {
            Some(presence) => logic.both(&self.free_truth(presence)?, &truth),
            None => Some(truth),
        }
    }

    fn variables_of(&self, tested: &[usize]) -> Vec<usize> {
        tested.iter().map(|&index| self.variables[index]).collect()
    }

    /// Has the evaluator make the test on every combination of its operands' values.
    fn evaluate_core(&self, sketch: &TestSketch) -> Option<TruthSets> {
        let operands = sketch.operands.as_ref()?;
        let test = StandInTest::of(sketch)?;
        let mut involved: Vec<_> = operands.iter().filter_map(TestSide::tested).collect();
        involved.dedup();
        let result_for = |choices: &[usize]| {
            let mut inputs = [Value::Null, Value::Null];
            for (input, operand) in inputs.iter_mut().zip(operands) {
                *input = match operand {
                    TestSide::Constant(value) => Value::clone(value),
                    TestSide::Tested(index) => {
                        let position = involved.iter().position(|it| it == index)?;
                        self.book.tested.all[*index].values[choices[position]].clone()
                    }
                };
            }
            test.holds_of(&inputs).map(TestResult::from)
        };
        self.logic
            .tabulate(&self.variables_of(&involved), result_for)
    }

    /// Where no sum lies outside what its terms allow. `a`, `b` and `a + b` are three variables,
    /// and nothing else ties them together.
    pub fn sums_add_up(&mut self) -> Option<Bdd> {
        let mut impossible = Vec::new();
        for (index, total) in self.book.tested.all.iter().enumerate() {
            let Some(sum) = Sum::of(total.program, total.expr) else {
                continue;
            };
            let is_owner = |it: &&mut AbstractGate| std::ptr::eq(&it.gate.program, total.program);
            let keys = &mut self.gates.iter_mut().find(is_owner)?.keys;
            let terms: Vec<_> = sum
                .terms()
                .map(|term| self.book.tested.by_key.get(&keys.value(term)).copied())
                .collect();
            impossible.extend(self.where_sum_fails(&sum, index, &terms));
        }
        Some(self.logic.any(&impossible)?.into_not())
    }

    /// `total` and `terms` are tested values. A term that no rule tests may be anything.
    fn where_sum_fails(&self, sum: &Sum, total: usize, terms: &[Option<usize>]) -> Option<Bdd> {
        let mut involved: Vec<_> = terms.iter().flatten().copied().chain([total]).collect();
        involved.sort_unstable();
        involved.dedup();
        if involved.len() < 2 {
            return None;
        }
        let adds_up = |choices: &[usize]| {
            let interval = |index: usize| -> Option<Interval> {
                let choice = choices[involved.binary_search(&index).ok()?];
                self.book.tested.all[index].interval(choice)
            };
            let terms = terms
                .iter()
                .map(|term| term.and_then(interval).unwrap_or_default());
            let total = interval(total).unwrap_or_default();
            Some(sum.can_be(total, terms).into())
        };
        let variables = self.variables_of(&involved);
        Some(self.logic.tabulate(&variables, adds_up)?.fails)
    }

    /// Whether it is proved that whatever is in `inner` is in `outer` too.
    pub fn is_within(&self, inner: &Bdd, outer: &Bdd) -> bool {
        let outside = self.logic.and_not(inner, outer);
        outside.is_some_and(|outside| self.is_impossible(&outside))
    }

    /// Whether the two sets are proved to share no situation.
    pub fn are_disjoint(&self, a: &Bdd, b: &Bdd) -> bool {
        self.logic.and(a, b).is_some_and(|both| both.is_false())
    }

    pub(super) fn tested_values(&self) -> &[TestedValue<'a>] {
        &self.book.tested.all
    }
}

/// A test, with the first input as its left side and the second as its right.
pub(super) struct StandInTest<'a> {
    program: &'a Program,
    condition: Condition,
}

impl<'a> StandInTest<'a> {
    /// `None` if the test needs more than its sides.
    pub fn of(sketch: &TestSketch<'a>) -> Option<Self> {
        let input = |slot: usize| {
            let Side { expr, .. } = sketch.sides.get(slot)?;
            Some(Expr {
                kind: ExprKind::Input(slot),
                info: expr.info.clone(),
                span: expr.span,
            })
        };
        let check = match &sketch.test.check {
            Check::Empty => Check::Empty,
            Check::AlreadyPassed => return None,
            Check::Valid(ty) => Check::Valid(ty.clone()),
            Check::Matches(pattern) => Check::Matches(pattern.clone()),
            Check::Against(relation, ..) => Check::Against(*relation, input(1)?, OnceLock::new()),
        };
        let test = Test {
            left: input(0)?,
            check,
            ..*sketch.test
        };
        let condition = Condition {
            span: test.left.span,
            kind: ConditionKind::Test(Box::new(test)),
            origins: Origins::empty(),
            binders: 0,
            id: 0,
        };
        Some(Self {
            program: sketch.program,
            condition,
        })
    }

    /// `None` if it is undecided.
    pub fn holds_of(&self, sides: &[Value; 2]) -> Option<bool> {
        let answers = Answers::default();
        let evaluator = Evaluator::new(self.program, sides, &answers);
        evaluator.truth(&self.condition, &[]).ok()
    }
}
