//! Looks for an item and a submission that two gates judge differently.
//!
//! Guessing is cheap and checking is exact, so the search only guesses, and every guess is put to
//! both real gates. The guesses come in the order in which a person would recognise them:
//!
//! 1. the gates' examples, and small slips in them;
//! 2. samples from decision diagrams over each field's pool of values, which find a difference that
//!    needs several fields at once, and slips in those;
//! 3. any of these with one field changed to each value of its pool;
//! 4. any of these changed at random, again and again.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::abstraction::Abstraction;
use super::drop_repeats;
use super::formula::SymbolicGate;
use super::logic::{Budget, Logic, MAX_CELLS, TestResult, TruthSets};
use super::near::near;
use super::random::Mutator;
use super::samples::{FieldPath, Leaf, Sample, Samples};
use crate::eval::{Answers, Evaluator};
use crate::gate::{Gate, GateStep, JudgeContext, Outcome, Ruling, SHAPE_RULE};
use crate::program::{Condition, ConditionKind, Origins, SUBMISSION};
use crate::value::{Text, Type, Value};

const MAX_WORK: usize = 20_000_000;
/// How many combinations of values all the tests on several fields may be tried on.
const MAX_SHARED_CELLS: usize = 200_000;
/// How many each of them gets, however many they are.
const MIN_CELLS: usize = 64;
/// How many for a test on more than three fields, which no number of combinations would cover.
const MAX_WIDE_CELLS: usize = 256;
const MAX_RANDOM_GUESSES: usize = 4000;
/// How many samples that pass are kept to be varied.
const MAX_SEEDS_ALIKE: usize = 32;

/// A sample, and what the old gate and the new one say of it.
#[derive(Clone, Debug)]
pub struct GateWitness {
    pub sample: Sample,
    pub rulings: [Ruling; 2],
}

/// Finds a sample on which the gates differ. One that both give a verdict is preferred to one that
/// gives either of them trouble.
pub fn find_witness(
    gates: [&Gate; 2],
    abstraction: Option<&Abstraction>,
    now: &Text,
) -> Option<GateWitness> {
    find(gates, Difference::Any, abstraction, now)
}

/// Finds a sample that the gate of index `side` passes, and the other does not.
pub fn find_pass_of_one(
    gates: [&Gate; 2],
    side: usize,
    abstraction: Option<&Abstraction>,
    now: &Text,
) -> Option<GateWitness> {
    find(gates, Difference::PassOf(side), abstraction, now)
}

fn find(
    gates: [&Gate; 2],
    sought: Difference,
    abstraction: Option<&Abstraction>,
    now: &Text,
) -> Option<GateWitness> {
    let mut checker = GuessChecker {
        gates,
        sought,
        now,
        fallback: None,
        seeds: Vec::new(),
        seed_counts: FxHashMap::default(),
    };
    checker.search(abstraction).or(checker.fallback)
}

impl GateWitness {
    /// The index of the gate that passes it, if only one does.
    pub fn passed_by(&self) -> Option<usize> {
        let is_pass =
            |ruling: &Ruling| matches!(ruling, Ruling::Verdict(it) if it.outcome == Outcome::Pass);
        self.rulings.iter().position(is_pass)
    }
}

/// What a search looks for.
#[derive(Clone, Copy)]
enum Difference {
    Any,
    /// A PASS from the gate of this index alone.
    PassOf(usize),
}

/// Puts guesses to the real gates.
struct GuessChecker<'g> {
    gates: [&'g Gate; 2],
    sought: Difference,
    now: &'g Text,
    /// The first witness on which one of the gates had trouble.
    fallback: Option<GateWitness>,
    /// The guesses to vary at random: a few for each set of rules that has counted so far. One that
    /// gets past more rules than any before it thus becomes a start for the next.
    seeds: Vec<Sample>,
    seed_counts: FxHashMap<Vec<Text>, usize>,
}

impl GuessChecker<'_> {
    fn search(&mut self, abstraction: Option<&Abstraction>) -> Option<GateWitness> {
        let mut examples: Vec<_> = self.gates.into_iter().flat_map(Sample::examples).collect();
        drop_repeats(&mut examples);
        if let Some(witness) = self.first_witness(with_slips(&examples)) {
            return Some(witness);
        }

        let budget = Budget::new(MAX_WORK);
        let mut samples = Samples::new(&self.gates, &budget)?;
        samples.add_today(self.now);
        if let Some(abstraction) = abstraction {
            samples.add_representatives(abstraction);
        }
        let pools: Vec<_> = samples.leaves.iter().map(Leaf::pool).collect();
        let search = PoolSearch {
            sought: self.sought,
            gates: self.gates,
            samples: &samples,
            pools: narrow_pools(&samples, &pools),
            now: self.now,
        };
        let mut suggested = search.suggestions(&budget).unwrap_or_default();
        let ordinary = search.sample(&vec![0; pools.len()]);
        suggested.push(ordinary);
        suggested.dedup();
        if let Some(witness) = self.first_witness(with_slips(&suggested)) {
            return Some(witness);
        }

        let suited = suited_pools(&samples, &pools);
        let changes = field_changes(&samples, pools);
        let changed = changes.iter().flat_map(|(path, value)| {
            let seeds = suggested.iter().chain(&examples);
            seeds.map(|seed| seed.clone().with(path, value.clone()))
        });
        // With no reply that can be read, only the screening is left to differ.
        let unreadable = self.seeds.clone().into_iter().map(|seed| Sample {
            submission: Value::Null,
            ..seed
        });
        if let Some(witness) = self.first_witness(changed.chain(unreadable)) {
            return Some(witness);
        }

        let telling = samples.telling_leaves(self.gates);
        let mut mutator = Mutator::new(&samples, suited, telling, self.now);
        let budget = Budget::new(MAX_WORK / 4);
        for _ in 0..MAX_RANDOM_GUESSES {
            let guess = mutator.vary(&self.seeds)?;
            if let Some(witness) = self.try_guess(guess, &budget)? {
                return Some(witness);
            }
        }
        None
    }

    /// The first of `guesses` with two different verdicts, among as many as can be afforded.
    fn first_witness(&mut self, guesses: impl Iterator<Item = Sample>) -> Option<GateWitness> {
        let budget = Budget::new(MAX_WORK / 4);
        for guess in guesses {
            if let Some(witness) = self.try_guess(guess, &budget)? {
                return Some(witness);
            }
        }
        None
    }

    /// The witness that `guess` is, if it has two verdicts. `None` once the budget is spent.
    fn try_guess(&mut self, guess: Sample, budget: &Budget) -> Option<Option<GateWitness>> {
        // A sample is read once for every rule, and a few times besides.
        let readings: usize = self.gates.iter().map(|it| it.case().nodes.len() + 5).sum();
        budget.spend(guess.size() * readings)?;
        let Some(witness) = self.confirm(guess) else {
            return Some(None);
        };
        if matches!(witness.rulings, [Ruling::Verdict(_), Ruling::Verdict(_)]) {
            return Some(Some(witness));
        }
        self.fallback.get_or_insert(witness);
        Some(None)
    }

    fn keep_as_seed(&mut self, sample: &Sample, steps: &[GateStep; 2]) {
        let mut counted = Vec::new();
        for step in steps {
            if let GateStep::Verdict(verdict) = step {
                counted.extend(verdict.facts.iter().map(|fact| fact.rule.clone()));
            }
        }
        if counted.iter().any(|rule| rule == SHAPE_RULE) && !self.seeds.is_empty() {
            return;
        }
        // The fewer rules count, the likelier it is that one more change shows the edit.
        let wanted = (MAX_SEEDS_ALIKE >> counted.len().min(8)).max(1);
        let count = self.seed_counts.entry(counted).or_default();
        if *count < wanted {
            *count += 1;
            self.seeds.push(sample.clone());
        }
    }

    fn confirm(&mut self, sample: Sample) -> Option<GateWitness> {
        let steps = self.gates.map(|gate| sample.judge(gate, self.now));
        self.keep_as_seed(&sample, &steps);
        let [old, new] = steps.map(|step| match step {
            GateStep::Verdict(verdict) => Some(Ruling::Verdict(verdict)),
            GateStep::Trouble(why) => Some(Ruling::Trouble(why)),
            GateStep::Ask(_) => None,
        });
        let rulings = [old?, new?];
        let outcome_and_cause = |ruling: &Ruling| match ruling {
            Ruling::Verdict(verdict) => Some((verdict.outcome, verdict.root_cause.clone())),
            Ruling::Trouble(_) => None,
        };
        let differ = outcome_and_cause(&rulings[0]) != outcome_and_cause(&rulings[1]);
        let takes_item = |gate: &&Gate| gate.item_type().accepts(&sample.item);
        if !differ || !self.gates.iter().all(takes_item) {
            return None;
        }
        let witness = GateWitness { sample, rulings };
        match self.sought {
            Difference::PassOf(side) if witness.passed_by() != Some(side) => None,
            _ => Some(witness),
        }
    }
}

/// The seeds, and then each with one slip.
fn with_slips(seeds: &[Sample]) -> impl Iterator<Item = Sample> {
    let slipped = seeds.iter().flat_map(|seed| {
        let in_submission = near(&seed.submission).map(|submission| Sample {
            item: seed.item.clone(),
            submission,
        });
        let in_item = near(&seed.item).map(|item| Sample {
            item,
            submission: seed.submission.clone(),
        });
        in_submission.chain(in_item)
    });
    seeds.iter().cloned().chain(slipped)
}

/// Every value to try in each field: the likeliest of each first, then the next likeliest.
fn field_changes(samples: &Samples, pools: Vec<Vec<Value>>) -> Vec<(&FieldPath, Value)> {
    let mut ranked = Vec::new();
    for (leaf, mut pool) in samples.leaves.iter().zip(pools) {
        // Leaving a field out shows whether only one of the gates requires it.
        if leaf.path.input == SUBMISSION && !leaf.path.names.is_empty() {
            pool.insert(0, Value::Null);
        }
        ranked.extend(
            pool.into_iter()
                .map(|value| (&leaf.path, value))
                .enumerate(),
        );
    }
    ranked.sort_by_key(|(rank, _)| *rank);
    ranked.into_iter().map(|(_, change)| change).collect()
}

/// The values that both gates take.
fn suited_pools(samples: &Samples, pools: &[Vec<Value>]) -> Vec<Vec<Value>> {
    let mut narrowed = Vec::new();
    for (leaf, pool) in samples.leaves.iter().zip(pools) {
        let mut suited: Vec<_> = pool
            .iter()
            .filter(|it| leaf.suits_all(it))
            .cloned()
            .collect();
        if suited.is_empty() {
            suited.push(pool.first().cloned().into());
        }
        narrowed.push(suited);
    }
    narrowed
}

/// Those, cut until every test can be tried on all their combinations.
fn narrow_pools(samples: &Samples, pools: &[Vec<Value>]) -> Vec<Vec<Value>> {
    let mut narrowed = suited_pools(samples, pools);
    let joint_atoms = samples.joint_reads().count().max(1);
    let fair_share = (MAX_SHARED_CELLS / joint_atoms).clamp(MIN_CELLS, MAX_CELLS);
    for leaves in samples.joint_reads().collect::<BTreeSet<_>>() {
        let max_cells = if leaves.len() > 3 {
            MAX_WIDE_CELLS
        } else {
            fair_share
        };
        while combinations(leaves, &narrowed) > max_cells
            && let Some(&largest) = leaves.iter().max_by_key(|&&leaf| narrowed[leaf].len())
        {
            narrowed[largest].pop();
        }
    }
    narrowed
}

fn combinations(leaves: &[usize], pools: &[Vec<Value>]) -> usize {
    let sizes = leaves.iter().map(|&leaf| pools[leaf].len());
    sizes.fold(1, usize::saturating_mul)
}

/// Both gates as decision diagrams, with a variable for each leaf that ranges over its pool.
struct PoolSearch<'s> {
    sought: Difference,
    gates: [&'s Gate; 2],
    samples: &'s Samples,
    pools: Vec<Vec<Value>>,
    now: &'s Text,
}

impl PoolSearch<'_> {
    /// Samples on which the gates are likely to differ, then one that each passes.
    fn suggestions(&self, budget: &Budget) -> Option<Vec<Sample>> {
        let sizes: Vec<_> = self.pools.iter().map(Vec::len).collect();
        let logic = Logic::new(&sizes, budget)?;
        let [old, new] = std::array::from_fn(|side| {
            let mut atom_truth = |atom: &Condition| self.atom_truth(&logic, side, atom);
            SymbolicGate::new(&logic, self.gates[side], &mut atom_truth)
        });
        let (old, new) = old.zip(new)?;
        let differ = old.differs_when_decided(&new)?;
        let undecided = logic.or(&old.undecided()?, &new.undecided()?)?;
        let passes = [old.passes()?, new.passes()?];
        let surely_differ = logic.and_not(&differ, &undecided)?;
        let only_one_passes = match self.sought {
            Difference::Any => logic.and(&surely_differ, &logic.any(&passes)?)?,
            Difference::PassOf(side) => logic.and(&surely_differ, &passes[side])?,
        };
        let may_differ = old.nodes_differ(&new);
        let may_differ_undecided = may_differ.and_then(|set| logic.and(&set, &undecided));

        let mut sets = vec![only_one_passes, surely_differ, differ];
        sets.extend(passes);
        sets.extend(may_differ_undecided);
        let situations = sets.iter().filter_map(|set| logic.first_situation(set));
        Some(situations.map(|choices| self.sample(&choices)).collect())
    }

    /// The sample with the value of this index from each pool.
    fn sample(&self, choices: &[usize]) -> Sample {
        self.fill(Sample::blank(), choices.iter().copied().enumerate())
    }

    /// `choices` are leaves, each with an index into its pool.
    fn fill(&self, mut sample: Sample, choices: impl Iterator<Item = (usize, usize)>) -> Sample {
        for (leaf, choice) in choices {
            let value = &self.pools[leaf][choice];
            if !value.is_null() {
                sample = sample.with(&self.samples.leaves[leaf].path, value.clone());
            }
        }
        sample
    }

    /// Evaluates an atom of the gate `side` on every combination of the leaves that it reads.
    fn atom_truth(&self, logic: &Logic, side: usize, atom: &Condition) -> Option<TruthSets> {
        if atom.origins.intersects(Origins::GROUND | Origins::HOST)
            || matches!(atom.kind, ConditionKind::Established(_))
        {
            return Some(logic.everywhere(TestResult::UndecidedOtherwise));
        }
        let gate = self.gates[side];
        // The evaluator finds a submission's fields by their slots, so all must be there.
        let fields = match gate.reply_type() {
            Type::Shape(shape) => &shape.keys[..],
            _ => &[],
        };
        let blank = Sample {
            submission: Value::object(fields.iter().map(|name| (name.clone(), Value::Null))),
            ..Sample::blank()
        };
        let leaves = self.samples.reads[side].get(&atom.id)?;
        let answers = Answers::default();
        logic.tabulate(leaves, |choices| {
            let choices = leaves.iter().copied().zip(choices.iter().copied());
            let sample = self.fill(blank.clone(), choices);
            logic.budget.spend(sample.size())?;
            let context = JudgeContext {
                item: &sample.item,
                now: self.now,
                answers: &answers,
            };
            let inputs = context.inputs(sample.submission);
            let truth = Evaluator::new(&gate.program, &inputs, &answers).truth(atom, &[]);
            Some(match truth {
                Ok(holds) => holds.into(),
                Err(doubt) if doubt.blames_submission() => TestResult::UndecidedBySubmission,
                Err(_) => TestResult::UndecidedOtherwise,
            })
        })
    }
}
