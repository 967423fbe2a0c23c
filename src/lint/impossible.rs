//! What a gate is proved never to do, which two lints share.

use biodivine_lib_bdd::Bdd;

use crate::gate::Gate;
use crate::program::Case;
use crate::search::{Abstraction, Budget, SymbolicGate};
use crate::syntax::tree::Role;

const MAX_WORK: usize = 400_000;

/// What was proved of a gate. What could not be proved is left out.
pub struct Impossible {
    pub never_passes: bool,
    /// The nodes that never count, by index, and why.
    pub never_counting: Vec<(usize, NeverCounts)>,
}

/// Why a node never counts.
pub enum NeverCounts {
    NeverHolds,
    Excused,
    Superseded,
}

impl Impossible {
    /// `None` if the gate needs a host, or is too large to search.
    pub fn in_gate(gate: &Gate) -> Option<Self> {
        let budget = Budget::new(MAX_WORK);
        let mut abstraction = Abstraction::of(gate, &budget)?;
        let possible = abstraction.sums_add_up()?;
        let symbolic = abstraction.symbolic_gates().next()??;
        let never = |set: &Bdd| abstraction.are_disjoint(set, &possible);
        let never_passes = symbolic.passes().is_some_and(|set| never(&set));
        let mut never_counting = Vec::new();
        for index in 0..gate.case().nodes.len() {
            if let Some(why) = why_never(&symbolic, index, gate.case(), never) {
                never_counting.push((index, why));
            }
        }
        Some(Self {
            never_passes,
            never_counting,
        })
    }
}

fn why_never(
    symbolic: &SymbolicGate,
    index: usize,
    case: &Case,
    never: impl Fn(&Bdd) -> bool,
) -> Option<NeverCounts> {
    let node = &case.nodes[index];
    let role = node.role?;
    // A node that the reply leaves undecided is tried each way, and so may hold.
    if never(symbolic.holds(index)) {
        return Some(NeverCounts::NeverHolds);
    }
    // It then fails the reply if it matters at all, even by what it does to other nodes.
    if !never(&symbolic.is_undecided(index)?) && acts_on_others(case, index) {
        return None;
    }
    if node.level.is_none() || role == Role::General {
        return None;
    }
    if !node.attackers.is_empty() && symbolic.applies(index).is_some_and(|set| never(&set)) {
        return Some(NeverCounts::Excused);
    }
    if !node.superseders.is_empty() && symbolic.counts(index).is_some_and(|set| never(&set)) {
        return Some(NeverCounts::Superseded);
    }
    None
}

/// Whether the node at `index` supersedes another, or attacks one that is not a claim.
fn acts_on_others(case: &Case, index: usize) -> bool {
    case.nodes.iter().any(|other| {
        let is_attacked = other
            .attackers
            .iter()
            .any(|attack| attack.attacker == index);
        (is_attacked && other.role != Some(Role::General))
            || other.superseders.iter().any(|(upper, _)| *upper == index)
    })
}
