//! Finds the test that settled a condition. Only facts and explanations pay for this.
//!
//! The search steps inwards: into a `not`, a named rule, or the entry that settled a quantifier.
//! Where several members of a list settled it together, it takes the last and keeps the others as
//! alternatives, to go back to if that one does not lead to a test of the submission.

use rustc_hash::FxHashSet;

use super::argument::{EPSILON, weigh};
use super::evaluator::DOES_NOT_HOLD;
use super::{BoundEntry, Evaluator};
use crate::program::{Case, Condition, ConditionKind, Origins};
use crate::syntax::tree::{Connective, Quantifier};

/// The innermost condition that settled another.
#[derive(Clone)]
pub struct DecisiveCondition<'a> {
    /// A test, an `is between`, a host's predicate, or a quantifier that no one entry settled.
    pub condition: &'a Condition,
    pub holds: bool,
    /// The entries that `condition` was evaluated for.
    pub bound: Vec<BoundEntry<'a>>,
    /// Every entry that helped to settle the outer condition, those of `bound` last.
    pub entries: Vec<BoundEntry<'a>>,
}

impl<'a> Evaluator<'a> {
    /// Why `condition` holds, or does not. Of several tests that settled it together, this is the
    /// last that reads the submission: a model can change that, and is not meant to see the item.
    pub fn decisive_condition(
        &self,
        condition: &'a Condition,
        holds: bool,
    ) -> DecisiveCondition<'a> {
        let mut current = DecisiveCondition {
            condition,
            holds,
            bound: Vec::new(),
            entries: Vec::new(),
        };
        let mut alternatives = Vec::new();
        // The first test that was reached, for when none reads the submission.
        let mut fallback = None;
        let mut visited = FxHashSet::default();
        loop {
            // A condition that is reached a second time led to no test of the submission. Until
            // the search branches, nothing can be reached twice.
            let has_branched = !alternatives.is_empty() || fallback.is_some();
            let is_new = !has_branched || visited.insert(current.condition.id);
            if is_new && let Some((inner, holds)) = self.step_in(&mut current, &mut alternatives) {
                current.condition = inner;
                current.holds = holds;
                continue;
            }

            current.entries.extend_from_slice(&current.bound);
            if is_new && current.condition.origins.contains(Origins::SUBMISSION) {
                return current;
            }
            let first_reached = fallback.unwrap_or(current);
            let Some(alternative) = alternatives.pop() else {
                return first_reached;
            };
            fallback = Some(first_reached);
            current = alternative;
        }
    }

    /// The condition that settled the `current` one, and whether it holds. The entries of `current`
    /// are updated to match, and any other conditions that shared in it are added to
    /// `alternatives`.
    fn step_in(
        &self,
        current: &mut DecisiveCondition<'a>,
        alternatives: &mut Vec<DecisiveCondition<'a>>,
    ) -> Option<(&'a Condition, bool)> {
        let holds = current.holds;
        match &current.condition.kind {
            ConditionKind::Always | ConditionKind::Test(_) | ConditionKind::Predicate(_) => None,
            // It was written as one test.
            ConditionKind::List(_) if current.condition.as_range().is_some() => None,
            ConditionKind::Not(inner) => Some((inner, !holds)),
            ConditionKind::Rule(index) => {
                // A named rule sees none of the binders around its use.
                current.entries.append(&mut current.bound);
                Some((&self.program.rules[*index].condition, holds))
            }
            ConditionKind::Established(case) => {
                self.decisive_node(&self.program.cases[*case], holds)
            }
            ConditionKind::Quantified(quantifier, binding, body) => {
                let entry = self.decisive_entry(*quantifier, binding, body, &current.bound);
                current.bound = entry.ok()??;
                Some((body, *quantifier != Quantifier::All))
            }
            ConditionKind::List(list) => {
                let mut members = self.decisive_members(list, holds, &current.bound);
                for member in &members {
                    if let ConditionKind::Quantified(quantifier, binding, body) = &member.kind
                        && let Ok(Some(bound)) =
                            self.decisive_entry(*quantifier, binding, body, &current.bound)
                    {
                        current.entries.extend(bound);
                    }
                }
                let last = members.pop()?;
                for condition in members {
                    if condition.origins.contains(Origins::SUBMISSION) {
                        alternatives.push(DecisiveCondition {
                            condition,
                            ..current.clone()
                        });
                    }
                }
                Some((last, holds))
            }
        }
    }

    /// The members of a list that together make it come to `holds`. It follows the list's own fold
    /// from the top, with `None` for undecided.
    fn decisive_members(
        &self,
        list: &'a [(Connective, Condition)],
        holds: bool,
        bound: &[BoundEntry<'a>],
    ) -> Vec<&'a Condition> {
        let mut so_far = Some(true);
        let mut members = Vec::new();
        for (connective, member) in list {
            let settling = Some(*connective == Connective::Or);
            if so_far == settling {
                continue;
            }
            let truth = self.truth(member, bound).ok();
            if truth == settling {
                // This member is enough on its own.
                members.clear();
                so_far = truth;
            } else {
                so_far = so_far.and(truth);
            }
            if truth == Some(holds) {
                members.push(member);
            }
        }
        members
    }

    /// The condition of the node that settled whether a case is established, and whether it holds.
    fn decisive_node(&self, case: &'a Case, is_established: bool) -> Option<(&'a Condition, bool)> {
        let degrees = self.degrees(case).ok()?;
        let weights = weigh(case, &degrees);
        let applies = |node: usize| weights[node].applicability.low > EPSILON;
        let prevails = |node: usize| weights[node].verdict.low > EPSILON;

        // A rule that must hold decides if it is broken, or if the case has no claim.
        let broken = case.musts.iter().find(|&&must| applies(must));
        let last_must = case.musts.last().filter(|_| case.claims.is_empty());
        if let Some(&must) = broken.or(last_must) {
            let holds = degrees[must].low > DOES_NOT_HOLD;
            return Some((&case.nodes[must].condition, holds));
        }

        // Otherwise it is the claim, unless that holds and was defeated by an attacker.
        let prevailing = case.claims.iter().find(|&&claim| prevails(claim));
        let claim = *prevailing.or(case.claims.first())?;
        let node = &case.nodes[claim];
        if is_established || degrees[claim].low <= DOES_NOT_HOLD {
            return Some((&node.condition, is_established));
        }
        let mut attackers = node.attackers.iter().map(|attack| attack.attacker);
        let attacker = attackers.find(|&attacker| applies(attacker))?;
        Some((&case.nodes[attacker].condition, true))
    }
}
