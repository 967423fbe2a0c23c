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
use rustc_hash::FxHashMap;

use super::formula::{SymbolicGate, atoms};
use super::keys::{Key, Keys, can_be_left_out};
use super::logic::{Budget, Logic, TestResult, TruthSets};
use super::sums::{Interval, Sum};
use super::tested_values::{TestSide, TestedValue, TestedValues};
use super::totality::is_total;
use crate::eval::{Answers, Evaluator};
use crate::gate::Gate;
use crate::program::{Check, Condition, ConditionKind, Expr, ExprKind, Part, Program, Test};
use crate::value::Value;

/// The ways to be undecided. Where two operands differ, the later one wins.
const UNDECIDED: [TestResult; 2] = [
    TestResult::UndecidedBySubmission,
    TestResult::UndecidedOtherwise,
];
/// What adding one atom takes from the budget.
const ATOM_COST: usize = 100;

/// A finite stand-in for all the items and submissions of one or two gates.
pub struct Abstraction<'a> {
    logic: Logic<'a>,
    gates: Vec<AbstractGate<'a>>,
    tested: TestedValues<'a>,
    /// The variable of each tested value. It ranges over that one's values, then any [`UNDECIDED`].
    variables: Vec<usize>,
}

struct AbstractGate<'a> {
    gate: &'a Gate,
    keys: Keys<'a>,
    /// By the id of the condition.
    atoms: FxHashMap<u32, Atom<'a>>,
}

struct Atom<'a> {
    /// Present if it is a test that a few values of its operands can show in full.
    operands: Option<Vec<TestSide<'a>>>,
    /// The variable that stands for it otherwise.
    free_variable: usize,
    /// What it comes to for each value of that variable.
    results: Vec<TestResult>,
}

/// What a variable stands for.
#[derive(Clone, Copy)]
enum VariableKind {
    Tested(usize),
    Free { size: usize },
}

/// Gathers the variables in the order in which the atoms need them, which keeps the diagrams small.
struct AbstractionBuilder<'a> {
    tracks_undecided: bool,
    tested: TestedValues<'a>,
    variables: Vec<VariableKind>,
    /// By an atom's positive wording and the number of its results.
    free_variables: FxHashMap<(Key, usize), usize>,
}

impl<'a> AbstractionBuilder<'a> {
    /// The ways in which `part` can be undecided, as far as they are tracked.
    fn undecided(&self, program: &Program, part: Part) -> &'static [TestResult] {
        if self.tracks_undecided && !is_total(program, part) {
            &UNDECIDED
        } else {
            &[]
        }
    }

    fn add(&mut self, keys: &mut Keys, program: &'a Program, condition: &'a Condition) -> Atom<'a> {
        let signed = keys.signed(condition);
        let mut results = vec![(!signed.is_negated).into(), signed.is_negated.into()];
        results.extend(self.undecided(program, Part::Condition(condition)));
        if can_be_left_out(condition) {
            results.push(TestResult::Fails);
        }

        let tested_before = self.tested.all.len();
        let operands = match &condition.kind {
            ConditionKind::Test(test) => self.tested.add(keys, program, test),
            _ => None,
        };
        let newly_tested = tested_before..self.tested.all.len();
        self.variables
            .extend(newly_tested.map(VariableKind::Tested));

        let size = results.len();
        let shared = self.free_variables.entry((signed.key, size));
        let free_variable = *shared.or_insert_with(|| {
            self.variables.push(VariableKind::Free { size });
            self.variables.len() - 1
        });
        Atom {
            operands,
            free_variable,
            results,
        }
    }

    /// How many values a variable has.
    fn size(&self, variable: VariableKind) -> usize {
        let tested = match variable {
            VariableKind::Free { size } => return size,
            VariableKind::Tested(index) => &self.tested.all[index],
        };
        if tested.values.is_empty() {
            return 0;
        }
        let undecided = self.undecided(tested.program, Part::Value(tested.expr));
        tested.values.len() + undecided.len()
    }
}

impl<'a> Abstraction<'a> {
    /// For what one gate can never do. An undecided rule is taken as decided each way, since it
    /// lets nothing pass that would not pass both ways.
    pub fn of(gate: &'a Gate, budget: &'a Budget) -> Option<Self> {
        Self::new(&[gate], false, budget)
    }

    /// For comparing two gates, undecided rules and all.
    pub fn of_both(gates: [&'a Gate; 2], budget: &'a Budget) -> Option<Self> {
        Self::new(&gates, true, budget)
    }

    fn new(gates: &[&'a Gate], tracks_undecided: bool, budget: &'a Budget) -> Option<Self> {
        // A host's predicate may hold in part, which no variable here can stand for.
        let needs_host = |gate: &&Gate| gate.program.host_needed(&gate.orders()).is_some();
        if gates.iter().any(needs_host) {
            return None;
        }
        let mut builder = AbstractionBuilder {
            tracks_undecided,
            tested: TestedValues::default(),
            variables: Vec::new(),
            free_variables: FxHashMap::default(),
        };
        let shared_keys = Keys::new(&gates.first()?.program);
        let mut abstract_gates = Vec::new();
        for &gate in gates {
            let mut keys = shared_keys.for_other(&gate.program);
            let mut by_id = FxHashMap::default();
            for atom in atoms(gate) {
                budget.spend(ATOM_COST)?;
                by_id.insert(atom.id, builder.add(&mut keys, &gate.program, atom));
            }
            abstract_gates.push(AbstractGate {
                gate,
                keys,
                atoms: by_id,
            });
        }
        builder.tested.choose_values(budget)?;

        let kinds = &builder.variables;
        let sizes: Vec<_> = kinds.iter().map(|kind| builder.size(*kind)).collect();
        let is_tested = |variable: &usize| matches!(kinds[*variable], VariableKind::Tested(_));
        Some(Self {
            logic: Logic::new(&sizes, budget)?,
            gates: abstract_gates,
            variables: (0..kinds.len()).filter(is_tested).collect(),
            tested: builder.tested,
        })
    }

    /// Each gate as sets of situations, in the order in which they were given.
    pub fn symbolic_gates(&self) -> impl Iterator<Item = Option<SymbolicGate<'_>>> {
        self.gates.iter().map(|it| {
            SymbolicGate::new(&self.logic, it.gate, &mut |atom| self.atom_truth(it, atom))
        })
    }

    fn atom_truth(&self, gate: &AbstractGate, condition: &Condition) -> Option<TruthSets> {
        let atom = gate.atoms.get(&condition.id)?;
        if let Some(operands) = &atom.operands
            && let Some(truth) = self.evaluate_test(&gate.gate.program, condition, operands)
        {
            return Some(truth);
        }
        self.logic.tabulate(&[atom.free_variable], |choices| {
            atom.results.get(*choices.first()?).copied()
        })
    }

    fn variables_of(&self, tested: &[usize]) -> Vec<usize> {
        tested.iter().map(|&index| self.variables[index]).collect()
    }

    /// Has the evaluator make the test on every combination of its operands' values.
    fn evaluate_test(
        &self,
        program: &Program,
        condition: &Condition,
        operands: &[TestSide],
    ) -> Option<TruthSets> {
        let stand_in = test_of_inputs(condition)?;
        let mut involved: Vec<_> = operands.iter().filter_map(TestSide::tested).collect();
        involved.dedup();
        let answers = Answers::default();
        let result_for = |choices: &[usize]| {
            let mut inputs = [Value::Null, Value::Null];
            let mut undecided = None;
            let mut is_left_out = false;
            for (input, operand) in inputs.iter_mut().zip(operands) {
                let (values, choice) = match operand {
                    TestSide::Constant(value) => (std::slice::from_ref(*value), 0),
                    TestSide::Tested(index) => {
                        let position = involved.iter().position(|it| it == index)?;
                        (&self.tested.all[*index].values[..], choices[position])
                    }
                };
                match values.get(choice) {
                    Some(value) => {
                        is_left_out |= value.is_null();
                        *input = value.clone();
                    }
                    None => undecided = undecided.max(Some(choice - values.len())),
                }
            }
            // An operand that is left out decides the test, whatever the other one is.
            if !is_left_out && let Some(way) = undecided {
                return UNDECIDED.get(way).copied();
            }
            let truth = Evaluator::new(program, &inputs, &answers).truth(&stand_in, &[]);
            truth.ok().map(TestResult::from)
        };
        let variables = self.variables_of(&involved);
        self.logic.tabulate(&variables, result_for)
    }

    /// Where no sum lies outside what its terms allow. `a`, `b` and `a + b` are three variables,
    /// and nothing else ties them together.
    pub fn sums_add_up(&mut self) -> Option<Bdd> {
        let mut impossible = Vec::new();
        for (index, total) in self.tested.all.iter().enumerate() {
            let Some(sum) = Sum::of(total.program, total.expr) else {
                continue;
            };
            let is_owner = |it: &&mut AbstractGate| std::ptr::eq(&it.gate.program, total.program);
            let keys = &mut self.gates.iter_mut().find(is_owner)?.keys;
            let terms: Vec<_> = sum
                .terms()
                .map(|term| self.tested.by_key.get(&keys.value(term)).copied())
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
                self.tested.all[index].interval(choice)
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

    /// Whether the two sets are proved to share no situation.
    pub fn are_disjoint(&self, a: &Bdd, b: &Bdd) -> bool {
        self.logic.and(a, b).is_some_and(|both| both.is_false())
    }

    pub(super) fn tested_values(&self) -> &[TestedValue<'a>] {
        &self.tested.all
    }
}

/// The same test, with the first input as its left side and the second as its right.
fn test_of_inputs(condition: &Condition) -> Option<Condition> {
    let ConditionKind::Test(test) = &condition.kind else {
        return None;
    };
    let input = |slot, side: &Expr| Expr {
        kind: ExprKind::Input(slot),
        info: side.info.clone(),
        span: side.span,
    };
    let check = match &test.check {
        Check::Empty => Check::Empty,
        Check::AlreadyPassed => return None,
        Check::Valid(ty) => Check::Valid(ty.clone()),
        Check::Matches(pattern) => Check::Matches(pattern.clone()),
        Check::Against(relation, right, _) => {
            Check::Against(*relation, input(1, right), OnceLock::new())
        }
    };
    let test = Test {
        left: input(0, &test.left),
        check,
        ..**test
    };
    Some(Condition {
        kind: ConditionKind::Test(Box::new(test)),
        ..*condition
    })
}
