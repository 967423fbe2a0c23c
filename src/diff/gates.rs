//! What can be proved of two gates, and the samples that tell them apart.

use super::preconditions::{ask_the_same, asks_no_less};
use crate::gate::Gate;
use crate::search::{Abstraction, Budget, GateWitness, Keys, find_pass_of_one, find_witness};
use crate::value::Text;

const MAX_WORK: usize = 20_000_000;

pub(super) const OLD: usize = 0;
pub(super) const NEW: usize = 1;

/// Two gates compared. Each array is indexed by [`OLD`] and [`NEW`].
pub(super) struct GateComparison<'g> {
    pub gates: [&'g Gate; 2],
    /// It is proved that they give the same verdict and root cause.
    pub verdicts_agree: bool,
    /// It is proved that this gate passes nothing that the other does not.
    pub passes_no_more: [bool; 2],
    /// Any sample that they judge differently.
    pub witness: Option<GateWitness>,
    /// A sample that this gate passes, and the other does not.
    pub sole_passes: [Option<GateWitness>; 2],
}

impl<'g> GateComparison<'g> {
    pub fn of(gates: [&'g Gate; 2], now: &Text) -> Self {
        let budget = Budget::new(MAX_WORK);
        let abstraction = Abstraction::of_both(gates, &budget);
        let abstraction = abstraction.as_ref();
        let mut comparison = Self::blank(gates);
        comparison.prove(abstraction);
        if !comparison.verdicts_agree {
            comparison.find_witnesses(abstraction, now);
        }
        comparison
    }

    fn blank(gates: [&'g Gate; 2]) -> Self {
        Self {
            gates,
            verdicts_agree: false,
            passes_no_more: [false; 2],
            witness: None,
            sole_passes: [None, None],
        }
    }

    fn prove(&mut self, abstraction: Option<&Abstraction>) -> Option<()> {
        let [old, new] = self.gates;
        let may_be_within = [asks_no_less(old, new), asks_no_less(new, old)];
        let may_agree = ask_the_same(old, new);
        if is_same_case(old, new) && may_agree {
            self.verdicts_agree = true;
            self.passes_no_more = [true; 2];
            return Some(());
        }
        let abstraction = abstraction?;
        let mut symbolic = abstraction.symbolic_gates();
        let (old, new) = symbolic.next()?.zip(symbolic.next()?)?;
        // This is the less work, so it comes first.
        let passes = [old.surely_passes()?, new.surely_passes()?];
        self.passes_no_more = [OLD, NEW].map(|side| {
            may_be_within[side] && abstraction.is_within(&passes[side], &passes[1 - side])
        });
        self.verdicts_agree = may_agree
            && self.passes_no_more == [true; 2]
            && abstraction.is_impossible(&old.differs_from(&new)?);
        Some(())
    }

    fn find_witnesses(&mut self, abstraction: Option<&Abstraction>, now: &Text) {
        self.witness = find_witness(self.gates, abstraction, now);
        let Some(witness) = &self.witness else {
            return;
        };
        self.sole_passes = [OLD, NEW].map(|side| {
            if witness.passed_by() == Some(side) {
                Some(witness.clone())
            } else if self.passes_no_more[side] {
                None
            } else {
                find_pass_of_one(self.gates, side, abstraction, now)
            }
        });
    }
}

/// What comes of looking for any one difference between two gates.
pub(super) enum WitnessSearch {
    /// It is proved that there is none.
    Same,
    Found(Box<GateWitness>),
    CouldNotTell,
}

impl WitnessSearch {
    pub fn of(gates: [&Gate; 2], now: &Text) -> Self {
        let budget = Budget::new(MAX_WORK);
        let abstraction = Abstraction::of_both(gates, &budget);
        let mut comparison = GateComparison::blank(gates);
        comparison.prove(abstraction.as_ref());
        if comparison.verdicts_agree {
            return Self::Same;
        }
        let witness = find_witness(gates, abstraction.as_ref(), now);
        witness.map_or(Self::CouldNotTell, |witness| Self::Found(Box::new(witness)))
    }

    pub fn witness(&self) -> Option<&GateWitness> {
        match self {
            Self::Found(witness) => Some(witness),
            Self::Same | Self::CouldNotTell => None,
        }
    }
}

/// Whether it is proved that `gate` passes nothing that `other` does not. No witness is looked for.
pub fn passes_no_more(gate: &Gate, other: &Gate) -> bool {
    let budget = Budget::new(MAX_WORK);
    let mut comparison = GateComparison::blank([other, gate]);
    comparison.prove(Abstraction::of_both(comparison.gates, &budget).as_ref());
    comparison.passes_no_more[NEW]
}

fn is_same_case(old: &Gate, new: &Gate) -> bool {
    let mut old_keys = Keys::new(&old.program);
    let mut new_keys = old_keys.for_other(&new.program);
    old_keys.case(old.case()) == new_keys.case(new.case())
        && old_keys.aliases() == new_keys.aliases()
}
