//! A gate's rules and its tally as sets of situations, given those of its atoms.
//!
//! `and`, `or` and `not` are operations on sets. Attacks are not, as they are arithmetic. For those
//! the evaluator itself is asked, on each way that the nodes involved can hold or not.

use biodivine_lib_bdd::Bdd;
use rustc_hash::{FxHashMap, FxHashSet};

use super::logic::{Logic, TestResult, TruthSets};
use crate::eval::{Range, Weight, establishes, weigh};
use crate::gate::Gate;
use crate::program::{Case, Condition, ConditionKind, Node, Part, with_stack};
use crate::syntax::tree::{Level, Role};

/// The degree of a node that may hold or not.
const UNKNOWN_DEGREE: Range = Range {
    low: -1.0,
    high: 1.0,
};

/// The conditions that a gate's rules are joined from, in order. A checked case is one, and so are
/// the atoms within it.
pub fn atoms(gate: &Gate) -> Vec<&Condition> {
    let mut seen = FxHashSet::default();
    let nodes = gate.case().nodes.iter();
    nodes
        .flat_map(|node| new_atoms(gate, node, &mut seen))
        .collect()
}

/// The atoms of one node, without those whose ids were `seen` before.
pub fn new_atoms<'g>(
    gate: &'g Gate,
    node: &'g Node,
    seen: &mut FxHashSet<u32>,
) -> Vec<&'g Condition> {
    let mut atoms = Vec::new();
    let mut pending = vec![Part::Condition(&node.condition)];
    while let Some(part) = pending.pop() {
        let Part::Condition(condition) = part else {
            continue;
        };
        match condition.kind {
            _ if !seen.insert(condition.id) => {}
            ConditionKind::Always => {}
            ConditionKind::Rule(rule) => {
                pending.push(Part::Condition(&gate.program.rules[rule].condition))
            }
            ConditionKind::List(_) | ConditionKind::Not(_) => {
                pending.extend(part.children().into_iter().rev())
            }
            ConditionKind::Established(case) => {
                atoms.push(condition);
                pending.extend(gate.program.cases[case].parts());
            }
            _ => atoms.push(condition),
        }
    }
    atoms
}

/// One way not to pass.
pub(super) struct Objection {
    pub level: Level,
    pub node: usize,
    /// Where it counts.
    pub situations: Bdd,
}

/// What each of a gate's nodes comes to, in every situation at once.
///
/// The gate tries an undecided node each way. So each node has a variable for its *guess*, and
/// where it is undecided it holds if that says so. Without guesses, it does not hold there.
#[derive(Clone)]
pub struct SymbolicGate<'t> {
    pub(super) logic: &'t Logic<'t>,
    pub(super) case: &'t Case,
    pub(super) nodes: Vec<TruthSets>,
    /// For each node, or for none.
    pub(super) guesses: Vec<usize>,
    /// Where each node holds, or is guessed to.
    holding: Vec<Bdd>,
}

impl<'t> SymbolicGate<'t> {
    pub(super) fn new(
        logic: &'t Logic,
        gate: &'t Gate,
        atom: &mut dyn FnMut(&Condition) -> Option<TruthSets>,
    ) -> Option<Self> {
        let mut builder = FormulaBuilder {
            logic,
            gate,
            atom,
            rules: FxHashMap::default(),
            cases: FxHashMap::default(),
        };
        Some(Self::of_nodes(
            logic,
            gate.case(),
            builder.nodes(gate.case())?,
        ))
    }

    /// It has no guesses.
    pub(super) fn of_nodes(logic: &'t Logic, case: &'t Case, nodes: Vec<TruthSets>) -> Self {
        Self {
            logic,
            case,
            guesses: Vec::new(),
            holding: nodes.iter().map(|truth| truth.holds.clone()).collect(),
            nodes,
        }
    }

    /// The same gate, with these variables for the guesses of its nodes.
    pub(super) fn guessing(mut self, guesses: &[usize]) -> Option<Self> {
        let logic = self.logic;
        for ((holding, truth), &guess) in self.holding.iter_mut().zip(&self.nodes).zip(guesses) {
            let undecided = logic.undecided(truth)?;
            if !undecided.is_false() {
                *holding = logic.or(holding, &logic.and(&undecided, &logic.is_set(guess))?)?;
            }
        }
        self.guesses = guesses.to_vec();
        Some(self)
    }

    /// Where the node's condition holds, or is undecided and guessed to.
    pub fn holds(&self, node: usize) -> &Bdd {
        &self.holding[node]
    }

    /// Where the node's condition is undecided.
    pub fn is_undecided(&self, node: usize) -> Option<Bdd> {
        self.logic.undecided(&self.nodes[node])
    }

    /// Where the node holds and is not excused.
    pub fn applies(&self, node: usize) -> Option<Bdd> {
        let nodes = &self.case.nodes;
        let attackers =
            |target: usize| nodes[target].attackers.iter().map(|attack| attack.attacker);
        let excuses =
            attackers(node).filter(|&attacker| nodes[attacker].role == Some(Role::Except));
        let mut involved = reachable(excuses.collect(), attackers);
        if involved.is_empty() {
            return Some(self.holds(node).clone());
        }
        involved.insert(0, node);
        self.where_weights(&involved, &|weights| weights[node].applicability.above(0.0))
    }

    /// Where the node applies and is not superseded.
    pub fn counts(&self, node: usize) -> Option<Bdd> {
        let applies = self.applies(node)?;
        let mut superseders = Vec::new();
        for (upper, _) in &self.case.nodes[node].superseders {
            superseders.push(self.applies(*upper)?);
        }
        self.logic.and_not(&applies, &self.logic.any(&superseders)?)
    }

    pub(super) fn objections(&self) -> Option<Vec<Objection>> {
        let mut objections = Vec::new();
        for (index, node) in self.case.nodes.iter().enumerate() {
            if let Some(level) = node.level {
                objections.push(Objection {
                    level,
                    node: index,
                    situations: self.counts(index)?,
                });
            }
        }
        // A gate with general rules fails when none of them holds, and names the first.
        let claims = &self.case.claims;
        if let Some(&first) = claims.first() {
            let holding: Vec<_> = claims.iter().map(|&it| self.holds(it).clone()).collect();
            objections.push(Objection {
                level: Level::Fail,
                node: first,
                situations: self.logic.any(&holding)?.into_not(),
            });
        }
        Some(objections)
    }

    /// Where nothing counts, with each undecided node as it is guessed.
    pub fn passes(&self) -> Option<Bdd> {
        let objections = self.objections()?.into_iter();
        let sets: Vec<_> = objections.map(|it| it.situations).collect();
        Some(self.logic.any(&sets)?.into_not())
    }

    /// Where the verdict is PASS: nothing counts, however the undecided nodes are decided.
    pub fn surely_passes(&self) -> Option<Bdd> {
        let mut sets = Vec::new();
        for objection in self.objections()? {
            sets.push(self.logic.for_some(&self.guesses, &objection.situations)?);
        }
        Some(self.logic.any(&sets)?.into_not())
    }

    /// Where any node is undecided.
    pub(super) fn undecided(&self) -> Option<Bdd> {
        let mut sets = Vec::new();
        for truth in &self.nodes {
            sets.push(self.logic.undecided(truth)?);
        }
        self.logic.any(&sets)
    }

    /// Where `question` is true of the evaluator's own weights. It gives `None` while the weights
    /// leave it open, and only the `involved` nodes may bear on it.
    fn where_weights(
        &self,
        involved: &[usize],
        question: &dyn Fn(&[Weight]) -> Option<bool>,
    ) -> Option<Bdd> {
        let mut degrees = vec![UNKNOWN_DEGREE; self.nodes.len()];
        self.split_on_nodes(involved, &mut degrees, question)
    }

    /// Takes the next `open` node both ways, until the `degrees` so far answer the question.
    fn split_on_nodes(
        &self,
        open: &[usize],
        degrees: &mut [Range],
        question: &dyn Fn(&[Weight]) -> Option<bool>,
    ) -> Option<Bdd> {
        self.logic.budget.spend(degrees.len())?;
        if let Some(answer) = question(&weigh(self.case, degrees)) {
            return Some(self.logic.constant(answer));
        }
        let (&node, rest) = open.split_first()?;
        let before = degrees[node];
        let [if_holds, if_fails] = [1.0, -1.0].map(|degree| {
            degrees[node] = Range {
                low: degree,
                high: degree,
            };
            with_stack(|| self.split_on_nodes(rest, degrees, question))
        });
        degrees[node] = before;
        self.logic.choose(self.holds(node), &if_holds?, &if_fails?)
    }
}

/// `pending` and all that `next` leads to from it, once each.
pub(super) fn reachable<I: Iterator<Item = usize>>(
    mut pending: Vec<usize>,
    next: impl Fn(usize) -> I,
) -> Vec<usize> {
    let mut reached = Vec::new();
    let mut seen = FxHashSet::default();
    while let Some(node) = pending.pop() {
        if seen.insert(node) {
            reached.push(node);
            pending.extend(next(node));
        }
    }
    reached
}

/// Joins the sets of atoms into those of conditions. Each rule and checked case is built once.
struct FormulaBuilder<'j> {
    logic: &'j Logic<'j>,
    gate: &'j Gate,
    atom: &'j mut dyn FnMut(&Condition) -> Option<TruthSets>,
    rules: FxHashMap<usize, TruthSets>,
    cases: FxHashMap<usize, TruthSets>,
}

impl FormulaBuilder<'_> {
    fn nodes(&mut self, case: &Case) -> Option<Vec<TruthSets>> {
        case.nodes
            .iter()
            .map(|node| self.truth(&node.condition))
            .collect()
    }

    fn truth(&mut self, condition: &Condition) -> Option<TruthSets> {
        let logic = self.logic;
        match &condition.kind {
            ConditionKind::Always => Some(logic.everywhere(TestResult::Holds)),
            ConditionKind::Not(inner) => Some(self.truth(inner)?.negated()),
            ConditionKind::List(list) => {
                let mut so_far = logic.everywhere(TestResult::Holds);
                for (connective, next) in list {
                    so_far = logic.join(*connective, so_far, self.truth(next)?)?;
                }
                Some(so_far)
            }
            ConditionKind::Rule(index) => {
                if !self.rules.contains_key(index) {
                    let rule = &self.gate.program.rules[*index];
                    let truth = with_stack(|| self.truth(&rule.condition))?;
                    self.rules.insert(*index, truth);
                }
                self.rules.get(index).cloned()
            }
            ConditionKind::Established(index) => {
                if !self.cases.contains_key(index) {
                    let case = &self.gate.program.cases[*index];
                    let truth = with_stack(|| self.established(condition, case))?;
                    self.cases.insert(*index, truth);
                }
                self.cases.get(index).cloned()
            }
            _ => (self.atom)(condition),
        }
    }

    /// A checked case: by its arithmetic where its nodes are decided, and as an atom elsewhere.
    fn established(&mut self, condition: &Condition, case: &Case) -> Option<TruthSets> {
        let logic = self.logic;
        let atom = (self.atom)(condition)?;
        let inner = SymbolicGate::of_nodes(logic, case, self.nodes(case)?);
        let has_requirements = logic.constant(!case.requirements.is_empty());
        let as_atom = logic.or(&inner.undecided()?, &has_requirements)?;
        let every_node: Vec<_> = (0..case.nodes.len()).collect();
        let holds = inner.where_weights(&every_node, &|weights| establishes(case, weights))?;
        Some(TruthSets {
            fails: logic.choose(&as_atom, &atom.fails, &holds.not())?,
            holds: logic.choose(&as_atom, &atom.holds, &holds)?,
            undecided_otherwise: logic.and(&as_atom, &atom.undecided_otherwise)?,
        })
    }
}
