//! A gate's verdict and root cause in every situation, as `gate/aggregate.rs` works them out in one.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use biodivine_lib_bdd::Bdd;

use super::formula::{Objection, SymbolicGate, reachable};
use super::keys::same_graph;
use super::logic::{Logic, TestResult};
use crate::program::Origins;
use crate::syntax::tree::Level;
use crate::value::Text;

const LEVELS: [Level; 4] = [Level::Review, Level::Fail, Level::Skip, Level::Block];

/// What a gate can say, other than PASS.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum RulingKind<'t> {
    /// At this level and by this root cause, before there is a reply.
    Screened(Level, &'t Text),
    Judged(Level, &'t Text),
    Trouble,
}

/// Where each ruling is given. The sets do not overlap.
type Rulings<'t> = BTreeMap<RulingKind<'t>, Bdd>;

impl<'t> SymbolicGate<'t> {
    /// Where the two gates give different rulings. Both must have guesses.
    pub fn differs_from(&self, other: &Self) -> Option<Bdd> {
        let nodes_differ = self.nodes_differ(other)?;
        if nodes_differ.is_false() {
            return Some(nodes_differ);
        }
        let rulings_differ = differences(self.logic, self.rulings()?, other.rulings()?)?;
        self.logic.and(&nodes_differ, &rulings_differ)
    }

    /// Where the verdict or the root cause would differ if every undecided rule were false.
    pub(super) fn differs_when_decided(&self, other: &Self) -> Option<Bdd> {
        let everywhere = self.logic.constant(true);
        let [ours, theirs] = [self, other]
            .map(|gate| gate.by_root_cause(gate.objections()?, &everywhere, RulingKind::Judged));
        differences(self.logic, ours?, theirs?)
    }

    /// Where the two are not the same graph with the same result at each node.
    pub(super) fn nodes_differ(&self, other: &Self) -> Option<Bdd> {
        let logic = self.logic;
        let mut sets = vec![logic.constant(!same_graph(self.case, other.case))];
        for (ours, theirs) in self.nodes.iter().zip(&other.nodes) {
            sets.push(logic.xor(&ours.holds, &theirs.holds)?);
            sets.push(logic.xor(&ours.fails, &theirs.fails)?);
            sets.push(logic.xor(&ours.undecided_otherwise, &theirs.undecided_otherwise)?);
        }
        logic.any(&sets)
    }

    fn rulings(&self) -> Option<Rulings<'t>> {
        let logic = self.logic;
        let mut rulings = self.screenings()?;
        let screened: Vec<_> = rulings.values().cloned().collect();
        let judged = logic.any(&screened)?.into_not();

        // An undecided node that matters is trouble, or fails the reply if that is to blame.
        let at_least = self.levels_reached(&LEVELS)?;
        let mut objections = self.without_guesses().objections()?;
        let mut troubles = Vec::new();
        for (node, truth) in self.nodes.iter().enumerate() {
            if self.is_undecided(node)?.is_false() {
                continue;
            }
            let matters = self.guess_matters(node, &at_least)?;
            troubles.push(logic.and(&matters, &truth.undecided_otherwise)?);
            for objection in objections.iter_mut().filter(|it| it.node == node) {
                objection.situations = logic.and_not(&objection.situations, &matters)?;
            }
            objections.push(Objection {
                level: Level::Fail,
                node,
                situations: matters,
            });
        }
        let trouble = logic.and(&judged, &logic.any(&troubles)?)?;
        let has_verdict = logic.and_not(&judged, &trouble)?;
        rulings.extend(self.by_root_cause(objections, &has_verdict, RulingKind::Judged)?);
        rulings.insert(RulingKind::Trouble, trouble);
        Some(rulings)
    }

    /// Where the item is skipped or blocked, whatever the nodes that need a submission come to.
    fn screenings(&self) -> Option<Rulings<'t>> {
        let logic = self.logic;
        let mut nodes = self.nodes.clone();
        let mut can_screen = false;
        for (truth, node) in nodes.iter_mut().zip(&self.case.nodes) {
            if node.condition.origins.contains(Origins::SUBMISSION) {
                *truth = logic.everywhere(TestResult::UndecidedOtherwise);
            } else {
                can_screen |= node.level >= Some(Level::Skip);
            }
        }
        if !can_screen {
            return Some(Rulings::new());
        }
        let unguessed = Self::of_nodes(logic, self.case, nodes);
        let guessed = unguessed.clone().guessing(&self.guesses)?;
        let mut unsettled = Vec::new();
        for reached in guessed.levels_reached(&[Level::Skip, Level::Block])? {
            let may_be = logic.for_some(&self.guesses, &reached)?;
            let may_not_be = logic.for_some(&self.guesses, &reached.not())?;
            unsettled.push(logic.and(&may_be, &may_not_be)?);
        }
        let mut objections = unguessed.objections()?;
        objections.retain(|objection| objection.level >= Level::Skip);
        let settled = logic.any(&unsettled)?.into_not();
        self.by_root_cause(objections, &settled, RulingKind::Screened)
    }

    fn without_guesses(&self) -> Self {
        Self::of_nodes(self.logic, self.case, self.nodes.clone())
    }

    /// For each of `levels`, where the verdict is at least that grave.
    fn levels_reached(&self, levels: &[Level]) -> Option<Vec<Bdd>> {
        let objections = self.objections()?;
        let reached = |level: &Level| {
            let grave = objections.iter().filter(|it| it.level >= *level);
            let sets: Vec<_> = grave.map(|it| it.situations.clone()).collect();
            self.logic.any(&sets)
        };
        levels.iter().map(reached).collect()
    }

    /// Where some guesses for the other nodes let the guess for this one change the verdict.
    fn guess_matters(&self, node: usize, levels_reached: &[Bdd]) -> Option<Bdd> {
        let mut changes = Vec::new();
        for reached in levels_reached {
            changes.push(self.logic.depends_on(reached, *self.guesses.get(node)?)?);
        }
        self.logic
            .for_some(&self.guesses, &self.logic.any(&changes)?)
    }

    /// Divides the situations `within` by the objection that decides the verdict in each.
    fn by_root_cause(
        &self,
        mut objections: Vec<Objection>,
        within: &Bdd,
        kind: fn(Level, &'t Text) -> RulingKind<'t>,
    ) -> Option<Rulings<'t>> {
        let logic = self.logic;
        let superseded = self.superseded_counts()?;
        // The gate's own order: the gravest level, then among failures the node that supersedes
        // the most, then the first declared.
        objections.sort_by_key(|it| {
            let rank = (it.level == Level::Fail).then(|| superseded[it.node]);
            (Reverse((it.level, rank)), it.node)
        });
        let mut rulings = Rulings::new();
        let mut open = within.clone();
        for objection in objections {
            let decided_here = logic.and(&open, &objection.situations)?;
            let ruling = rulings
                .entry(kind(objection.level, &self.case.nodes[objection.node].name))
                .or_insert_with(|| logic.constant(false));
            *ruling = logic.or(ruling, &decided_here)?;
            open = logic.and_not(&open, &objection.situations)?;
        }
        Some(rulings)
    }

    /// How many nodes each node supersedes, directly or through others.
    fn superseded_counts(&self) -> Option<Vec<usize>> {
        let nodes = &self.case.nodes;
        let superseders = |lower: usize| nodes[lower].superseders.iter().map(|(upper, _)| *upper);
        let mut counts = vec![0; nodes.len()];
        for lower in 0..nodes.len() {
            let uppers = reachable(superseders(lower).collect(), superseders);
            self.logic.budget.spend(uppers.len())?;
            for upper in uppers {
                counts[upper] += 1;
            }
        }
        Some(counts)
    }
}

fn differences<'t>(logic: &Logic, ours: Rulings<'t>, mut theirs: Rulings<'t>) -> Option<Bdd> {
    let mut sets = Vec::new();
    for (ruling, our_set) in ours {
        sets.push(match theirs.remove(&ruling) {
            Some(their_set) => logic.xor(&our_set, &their_set)?,
            None => our_set,
        });
    }
    sets.extend(theirs.into_values());
    logic.any(&sets)
}
