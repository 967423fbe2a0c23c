//! Sets of situations as decision diagrams, over variables of a few values each.

use std::cell::Cell;

use biodivine_lib_bdd::{Bdd, BddVariable, BddVariableSet, op_function};
use rustc_hash::FxHashSet;

use crate::syntax::tree::Connective;

/// The most combinations of values that one test is tried on.
pub const MAX_CELLS: usize = 20_000;

/// The most nodes that one diagram may have.
const MAX_DIAGRAM_SIZE: usize = 100_000;

/// The work that a search may still do.
pub struct Budget(Cell<usize>);

impl Budget {
    pub fn new(work: usize) -> Self {
        Self(Cell::new(work))
    }

    /// Takes `work` from the budget. `None` if there is not that much, and then nothing is left.
    pub fn spend(&self, work: usize) -> Option<()> {
        let left = self.0.get().checked_sub(work);
        self.0.set(left.unwrap_or(0));
        left.map(drop)
    }
}

/// What a condition comes to in one situation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TestResult {
    Holds,
    Fails,
    /// Undecided through the submission's fault.
    UndecidedBySubmission,
    /// Undecided through the fault of the item, a ground or the document.
    UndecidedOtherwise,
}

impl From<bool> for TestResult {
    fn from(holds: bool) -> Self {
        if holds { Self::Holds } else { Self::Fails }
    }
}

/// The situations in which a condition has each [`TestResult`]. In those that are in none of the
/// three sets, it is undecided by the submission.
#[derive(Clone)]
pub struct TruthSets {
    pub holds: Bdd,
    pub fails: Bdd,
    pub undecided_otherwise: Bdd,
}

impl TruthSets {
    #[must_use]
    pub fn negated(self) -> Self {
        Self {
            holds: self.fails,
            fails: self.holds,
            undecided_otherwise: self.undecided_otherwise,
        }
    }
}

/// How a variable is held in a diagram: as the index of its value, in binary. An index past the
/// last value stands for the last.
struct Encoding {
    /// How many values it has.
    size: usize,
    /// The most significant first.
    bits: Vec<BddVariable>,
}

/// Operations on sets of situations. Each is paid for, and gives `None` once the budget is spent.
pub struct Logic<'b> {
    set: BddVariableSet,
    variables: Vec<Encoding>,
    pub budget: &'b Budget,
}

impl<'b> Logic<'b> {
    /// `sizes` is how many values each variable has.
    pub fn new(sizes: &[usize], budget: &'b Budget) -> Option<Self> {
        let width = |size: usize| size.next_power_of_two().ilog2() as usize;
        let bit_count: usize = sizes.iter().copied().map(width).sum();
        budget.spend(bit_count)?;
        // The library takes fewer variables than a `u16` can count.
        let bit_count = u16::try_from(bit_count)
            .ok()
            .filter(|count| *count < u16::MAX - 1)?;
        let set = BddVariableSet::new_anonymous(bit_count);
        let mut unused_bits = set.variables().into_iter();
        let variables = sizes.iter().map(|&size| Encoding {
            size,
            bits: unused_bits.by_ref().take(width(size)).collect(),
        });
        Some(Self {
            variables: variables.collect(),
            set,
            budget,
        })
    }

    /// Every situation, or none.
    pub fn constant(&self, value: bool) -> Bdd {
        if value {
            self.set.mk_true()
        } else {
            self.set.mk_false()
        }
    }

    /// A condition that has this result in every situation.
    pub fn everywhere(&self, result: TestResult) -> TruthSets {
        TruthSets {
            holds: self.constant(result == TestResult::Holds),
            fails: self.constant(result == TestResult::Fails),
            undecided_otherwise: self.constant(result == TestResult::UndecidedOtherwise),
        }
    }

    fn apply(
        &self,
        a: &Bdd,
        b: &Bdd,
        operation: fn(Option<bool>, Option<bool>) -> Option<bool>,
    ) -> Option<Bdd> {
        self.budget.spend(a.size() + b.size())?;
        let result = Bdd::binary_op_with_limit(MAX_DIAGRAM_SIZE, a, b, operation);
        self.budget
            .spend(result.as_ref().map_or(MAX_DIAGRAM_SIZE, Bdd::size))?;
        result
    }

    pub fn and(&self, a: &Bdd, b: &Bdd) -> Option<Bdd> {
        self.apply(a, b, op_function::and)
    }

    pub fn or(&self, a: &Bdd, b: &Bdd) -> Option<Bdd> {
        self.apply(a, b, op_function::or)
    }

    pub fn and_not(&self, a: &Bdd, b: &Bdd) -> Option<Bdd> {
        self.apply(a, b, op_function::and_not)
    }

    pub fn xor(&self, a: &Bdd, b: &Bdd) -> Option<Bdd> {
        self.apply(a, b, op_function::xor)
    }

    /// `then` within `test`, and `otherwise` outside it.
    pub fn choose(&self, test: &Bdd, then: &Bdd, otherwise: &Bdd) -> Option<Bdd> {
        self.or(&self.and(test, then)?, &self.and_not(otherwise, test)?)
    }

    /// Where a variable of two values has the second.
    pub fn is_set(&self, variable: usize) -> Bdd {
        self.set.mk_var(self.variables[variable].bits[0])
    }

    /// Where it makes a difference to `set` which of its two values `variable` has.
    pub fn depends_on(&self, set: &Bdd, variable: usize) -> Option<Bdd> {
        self.budget.spend(set.size())?;
        let bit = self.variables[variable].bits[0];
        self.xor(&set.var_restrict(bit, false), &set.var_restrict(bit, true))
    }

    /// Where some values of `variables` would put a situation in `set`.
    pub fn for_some(&self, variables: &[usize], set: &Bdd) -> Option<Bdd> {
        self.budget.spend(set.size())?;
        let bits = variables.iter().flat_map(|&it| &self.variables[it].bits);
        let bits: FxHashSet<_> = bits.copied().collect();
        let result = set.exists_trigger(|bit| bits.contains(&bit));
        self.budget.spend(result.size())?;
        Some(result)
    }

    /// The union, taken by halves so that most steps are small.
    pub fn any(&self, sets: &[Bdd]) -> Option<Bdd> {
        match sets {
            [] => Some(self.constant(false)),
            [only] => Some(only.clone()),
            _ => {
                let (first, second) = sets.split_at(sets.len() / 2);
                self.or(&self.any(first)?, &self.any(second)?)
            }
        }
    }

    /// Where a condition is undecided, through whoever's fault.
    pub fn undecided(&self, truth: &TruthSets) -> Option<Bdd> {
        Some(self.or(&truth.holds, &truth.fails)?.into_not())
    }

    /// Kleene's `and`: one that fails decides it, even if the other is undecided.
    pub fn both(&self, a: &TruthSets, b: &TruthSets) -> Option<TruthSets> {
        let fails = self.or(&a.fails, &b.fails)?;
        let either_undecided = self.or(&a.undecided_otherwise, &b.undecided_otherwise)?;
        Some(TruthSets {
            undecided_otherwise: self.and_not(&either_undecided, &fails)?,
            holds: self.and(&a.holds, &b.holds)?,
            fails,
        })
    }

    /// Kleene's `and` or `or`.
    pub fn join(&self, connective: Connective, a: TruthSets, b: TruthSets) -> Option<TruthSets> {
        match connective {
            Connective::And => self.both(&a, &b),
            Connective::Or => Some(self.both(&a.negated(), &b.negated())?.negated()),
        }
    }

    /// `then` within `test`, and `otherwise` outside it.
    pub fn choose_truth(
        &self,
        test: &Bdd,
        then: &TruthSets,
        otherwise: &TruthSets,
    ) -> Option<TruthSets> {
        Some(TruthSets {
            holds: self.choose(test, &then.holds, &otherwise.holds)?,
            fails: self.choose(test, &then.fails, &otherwise.fails)?,
            undecided_otherwise: self.choose(
                test,
                &then.undecided_otherwise,
                &otherwise.undecided_otherwise,
            )?,
        })
    }

    /// Builds a condition from its truth table over some different `variables`. `result_for` is
    /// asked about every combination, which it gets as the index of each variable's value.
    pub fn tabulate(
        &self,
        variables: &[usize],
        mut result_for: impl FnMut(&[usize]) -> Option<TestResult>,
    ) -> Option<TruthSets> {
        let variables: Vec<_> = variables.iter().map(|&it| &self.variables[it]).collect();
        let mut cells = 1_usize;
        for variable in &variables {
            cells = cells.checked_mul(variable.size)?;
        }
        if !(1..=MAX_CELLS).contains(&cells) {
            return None;
        }
        self.budget.spend(cells)?;

        let mut table = Vec::with_capacity(cells);
        let mut choices = vec![0; variables.len()];
        for cell in 0..cells {
            // The choices are the digits of the cell's number, with the last variable's lowest.
            let mut rest = cell;
            for (choice, variable) in choices.iter_mut().zip(&variables).rev() {
                *choice = rest % variable.size;
                rest /= variable.size;
            }
            table.push(result_for(&choices)?);
        }
        let set_of = |wanted| self.set_of(&table, wanted, &variables, 0);
        Some(TruthSets {
            holds: set_of(TestResult::Holds),
            fails: set_of(TestResult::Fails),
            undecided_otherwise: set_of(TestResult::UndecidedOtherwise),
        })
    }

    /// Where `table` has `wanted`. Each call halves the table on one bit of the first variable,
    /// of which `bits_used` have been split on already.
    fn set_of(
        &self,
        table: &[TestResult],
        wanted: TestResult,
        variables: &[&Encoding],
        bits_used: usize,
    ) -> Bdd {
        let first = table.first() == Some(&wanted);
        let is_mixed = table.iter().any(|found| (*found == wanted) != first);
        let Some((variable, rest)) = variables.split_first().filter(|_| is_mixed) else {
            return self.constant(first);
        };
        let Some(&bit) = variable.bits.get(bits_used) else {
            return self.set_of(table, wanted, rest, 0);
        };
        let cells_per_value: usize = rest.iter().map(|variable| variable.size).product();
        let half = cells_per_value << (variable.bits.len() - bits_used - 1);
        let (if_clear, if_set) = if half < table.len() {
            table.split_at(half)
        } else {
            // With this bit set, the index is past the last value, and so stands for it.
            (table, &table[table.len() - cells_per_value..])
        };
        let if_clear = self.set_of(if_clear, wanted, variables, bits_used + 1);
        let if_set = self.set_of(if_set, wanted, variables, bits_used + 1);
        Bdd::if_then_else(&self.set.mk_var(bit), &if_set, &if_clear)
    }

    /// The index of each variable's value in the first situation of `set`.
    pub fn first_situation(&self, set: &Bdd) -> Option<Vec<usize>> {
        let valuation = set.first_valuation()?;
        let choice = |variable: &Encoding| {
            let bits = variable.bits.iter().map(|&bit| valuation.value(bit));
            let index = bits.fold(0, |index, bit| index * 2 + usize::from(bit));
            index.min(variable.size.saturating_sub(1))
        };
        Some(self.variables.iter().map(choice).collect())
    }
}
