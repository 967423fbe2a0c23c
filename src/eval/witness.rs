//! Finds the test that settled a condition. Only explanations pay for this.

use super::argument::{EPSILON, weigh};
use super::judge::{Bound, Judge};
use crate::program::{Case, Condition, ConditionKind, Origins};
use crate::syntax::tree::{Connective, Quantifier};

/// The innermost condition that settled another.
pub struct Witness<'a> {
    /// A test, a host's predicate, or a quantifier that no one entry settled.
    pub condition: &'a Condition,
    pub holds: bool,
    /// The binders that `condition` is under.
    pub bound: Vec<Bound<'a>>,
    /// Every entry that helped to settle it, those of `bound` last.
    pub entries: Vec<Bound<'a>>,
}

impl<'a> Judge<'a> {
    /// Why `condition` holds, or does not.
    pub fn witness(&self, condition: &'a Condition, holds: bool) -> Witness<'a> {
        let mut witness = Witness { condition, holds, bound: Vec::new(), entries: Vec::new() };
        while let Some((condition, holds)) = self.inside(&mut witness) {
            (witness.condition, witness.holds) = (condition, holds);
        }
        witness.entries.extend_from_slice(&witness.bound);
        witness
    }

    fn inside(&self, witness: &mut Witness<'a>) -> Option<(&'a Condition, bool)> {
        let Witness { condition, holds, bound, entries } = witness;
        match &condition.kind {
            ConditionKind::Always | ConditionKind::Test(_) | ConditionKind::Predicate(_) => None,
            ConditionKind::Not(inner) => Some((inner, !*holds)),
            ConditionKind::Rule(index) => {
                entries.append(bound);
                Some((&self.program.rules[*index].condition, *holds))
            }
            ConditionKind::Established(case) => self.deciding_node(&self.program.cases[*case], *holds),
            ConditionKind::Quantified(quantifier, binding, body) => {
                *bound = self.deciding_entry(*quantifier, binding, body, bound).ok()??;
                Some((body, *quantifier != Quantifier::All))
            }
            ConditionKind::List(list) => {
                let settling = self.settling(list, *holds, bound);
                for condition in &settling {
                    if let ConditionKind::Quantified(quantifier, binding, body) = &condition.kind {
                        entries.extend(
                            self.deciding_entry(*quantifier, binding, body, bound).into_iter().flatten().flatten(),
                        );
                    }
                }
                // The submission is what a model can change, and the item is not to be shown to it.
                let of_submission = settling.iter().rfind(|condition| condition.from.contains(Origins::SUBMISSION));
                Some((of_submission.or(settling.last())?, *holds))
            }
        }
    }

    /// The members of a list that together make it `holds`.
    fn settling(&self, list: &'a [(Connective, Condition)], holds: bool, bound: &[Bound<'a>]) -> Vec<&'a Condition> {
        let (mut so_far, mut settling) = (Some(true), Vec::new());
        for (connective, next) in list {
            let deciding = Some(*connective == Connective::Or);
            if so_far == deciding {
                continue;
            }
            let truth = self.truth(next, bound).ok();
            if truth == deciding {
                settling.clear();
            }
            so_far = if truth == deciding { truth } else { so_far.and(truth) };
            settling.extend((truth == Some(holds)).then_some(next));
        }
        settling
    }

    fn deciding_node(&self, case: &'a Case, established: bool) -> Option<(&'a Condition, bool)> {
        let degrees = self.degrees(case).ok()?;
        let weights = weigh(case, &degrees);
        let prevailing = case.claims.iter().find(|&&claim| weights[claim].verdict.low > EPSILON);
        let claim = *prevailing.or(case.claims.first())?;
        let node = &case.nodes[claim];
        if established || degrees[claim].low <= -1.0 {
            return Some((&node.condition, established));
        }
        let attack = node.attackers.iter().find(|attack| weights[attack.attacker].applicability.low > EPSILON)?;
        Some((&case.nodes[attack.attacker].condition, true))
    }
}
