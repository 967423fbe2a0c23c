//! The evaluator, and the truth of conditions.

use std::cell::{Cell, RefCell};
use std::hash::Hash;
use std::rc::Rc;
use std::sync::Arc;

use rust_decimal::prelude::ToPrimitive;
use rustc_hash::FxHashMap;

use super::doubt::{Doubt, NoValue, Truth, join, unusable};
use super::readings::{ReadText, ReadingsKey};
use super::{Answer, Answers, BoundEntry, Call, Question};
use crate::program::{
    Condition, ConditionKind, Expr, HostCall, Origins, Program, Requirement, SUBMISSION, with_stack,
};
use crate::syntax::facts::WantedKind;
use crate::syntax::tree::Quantifier;
use crate::value::{Matcher, Members, Value};

/// The degree of a condition that holds in full.
const HOLDS: f64 = 1.0;
/// The degree of a condition that does not hold at all.
pub(super) const DOES_NOT_HOLD: f64 = -1.0;

/// Evaluates the conditions and values of a program on inputs that do not change.
///
/// One is made for each judgment, and made again whenever a question has been answered.
pub struct Evaluator<'a> {
    pub program: &'a Program,
    /// In the order of [`Program::inputs`].
    pub(super) inputs: &'a [Value],
    /// The fields of a gate's submission, in the order of its shape.
    pub(super) submitted: &'a [Value],
    answers: &'a Answers,
    /// Tests that read any of these are asked about, and not evaluated.
    pub(super) assumed: Origins,
    pub(super) cache: RefCell<JudgmentCache<'a>>,
    /// How many entries of lists have been visited so far.
    pub(super) visits: Cell<usize>,
    pub(super) matcher: Matcher,
}

/// What is computed at most once in a judgment. The first three are keyed by index in the program.
#[derive(Default)]
pub(super) struct JudgmentCache<'a> {
    pub definitions: FxHashMap<usize, Result<Value, NoValue<'a>>>,
    pub rules: FxHashMap<usize, Truth<'a>>,
    pub cases: FxHashMap<usize, Truth<'a>>,
    /// The index of a long list, by the id of the test that searches it.
    pub indexes: FxHashMap<u32, Arc<Members>>,
    /// Every reading of the numbers or dates in a text.
    pub readings: FxHashMap<ReadingsKey, Result<Value, NoValue<'a>>>,
    pub read_texts: Vec<ReadText>,
    /// How often each test has searched a long list, by its id.
    pub searches: FxHashMap<u32, usize>,
}

/// The value of `expr`, which reads no input, or why it has none.
pub fn fold_constant(program: &Program, expr: &Expr) -> Result<Value, String> {
    let answers = Answers::default();
    let evaluator = Evaluator::new(program, &[], &answers);
    let value = evaluator.value_or_null(expr, &[]);
    value.map_err(|doubt| evaluator.describe(&doubt))
}

impl<'a> Evaluator<'a> {
    /// `inputs` are in the order of [`Program::inputs`].
    pub fn new(program: &'a Program, inputs: &'a [Value], answers: &'a Answers) -> Self {
        let submission = inputs.get(SUBMISSION).and_then(Value::as_object);
        let submitted = submission.map(|object| object.values()).unwrap_or_default();
        Self {
            program,
            inputs,
            submitted,
            answers,
            assumed: Origins::empty(),
            cache: RefCell::default(),
            visits: Cell::new(0),
            matcher: Matcher::default(),
        }
    }

    /// Asks a [`Question::Assumption`] in place of each test or quantifier that reads `origins`.
    #[must_use]
    pub fn assuming(self, origins: Origins) -> Self {
        Self {
            assumed: origins,
            ..self
        }
    }

    /// The input at this position of [`Program::inputs`], or null if none was given.
    pub fn input(&self, slot: usize) -> &'a Value {
        self.inputs.get(slot).unwrap_or(&Value::Null)
    }

    /// Whether `condition` holds. `bound` has the current entry of each quantifier around it.
    pub fn truth(&self, condition: &'a Condition, bound: &[BoundEntry<'a>]) -> Truth<'a> {
        self.truth_inline(condition, bound)
    }

    /// Most conditions are a plain test, so the loops over nodes and entries have that case inline.
    #[inline(always)]
    pub(super) fn truth_inline(
        &self,
        condition: &'a Condition,
        bound: &[BoundEntry<'a>],
    ) -> Truth<'a> {
        match &condition.kind {
            ConditionKind::Test(test) if self.assumed.is_empty() => {
                self.test(test, condition.id, bound)
            }
            _ => self.truth_in_general(condition, bound),
        }
    }

    #[inline(never)]
    fn truth_in_general(&self, condition: &'a Condition, bound: &[BoundEntry<'a>]) -> Truth<'a> {
        match &condition.kind {
            ConditionKind::Test(_) | ConditionKind::Quantified(..)
                if condition.origins.intersects(self.assumed) =>
            {
                let assumed = self.answer(Question::Assumption(condition.id))?;
                Ok(*assumed == Value::Bool(true))
            }
            ConditionKind::Test(test) => self.test_in_general(test, condition.id, bound),
            ConditionKind::Always => Ok(true),
            ConditionKind::Not(inner) => self.truth(inner, bound).map(|truth| !truth),
            ConditionKind::List(list) => {
                let mut so_far = Ok(true);
                for (connective, next) in list {
                    so_far = join(*connective, so_far, || self.truth(next, bound));
                }
                so_far
            }
            ConditionKind::Quantified(quantifier, binding, body) => {
                // An entry that settles `any` makes it true, and makes `all` or `none` false.
                let entry = self.decisive_entry(*quantifier, binding, body, bound)?;
                Ok(entry.is_some() == (*quantifier == Quantifier::Any))
            }
            ConditionKind::Rule(index) => {
                let rule = &self.program.rules[*index].condition;
                self.cached(|cache| &mut cache.rules, *index, || self.truth(rule, &[]))
            }
            ConditionKind::Established(case) => self.established(*case),
            ConditionKind::Predicate(call) => Ok(self.host_degree(call, bound)? > DOES_NOT_HOLD),
        }
    }

    /// How far a node's condition holds, from -1 to 1. Only a host gives anything between.
    #[inline(always)]
    pub(super) fn degree(&self, condition: &'a Condition) -> Result<f64, Rc<Doubt<'a>>> {
        let condition = match condition.kind {
            ConditionKind::Rule(index) => &self.program.rules[index].condition,
            _ => condition,
        };
        if let ConditionKind::Predicate(call) = &condition.kind {
            return self.host_degree(call, &[]);
        }
        let holds = self.truth_inline(condition, &[])?;
        Ok(if holds { HOLDS } else { DOES_NOT_HOLD })
    }

    #[inline(never)]
    fn host_degree(
        &self,
        call: &'a HostCall,
        bound: &[BoundEntry<'a>],
    ) -> Result<f64, Rc<Doubt<'a>>> {
        let question = Question::Predicate(self.host_call(call, bound)?);
        let degree = match self.answer(question)? {
            Value::Bool(true) => HOLDS,
            Value::Number(degree) => degree.to_f64().unwrap_or(DOES_NOT_HOLD),
            _ => DOES_NOT_HOLD,
        };
        Ok(degree.clamp(DOES_NOT_HOLD, HOLDS))
    }

    /// The `fact` that a host's predicate gave with its result.
    pub fn host_fact(&self, call: &'a HostCall, bound: &[BoundEntry<'a>]) -> Option<&'a Value> {
        let question = Question::Predicate(self.host_call(call, bound).ok()?);
        match self.answers.get(&question)? {
            Answer::Explained { fact, .. } => Some(fact),
            _ => None,
        }
    }

    /// The call as the host receives it, with its arguments evaluated.
    pub(super) fn host_call(
        &self,
        call: &'a HostCall,
        bound: &[BoundEntry<'a>],
    ) -> Result<Call, Rc<Doubt<'a>>> {
        let mut with = Vec::new();
        for (argument, constructor) in &call.with {
            let value = self.value_or_null(argument, &[])?;
            with.push(match constructor {
                Some(name) => Value::object([("value", value), ("as", name.clone().into())]),
                None => value,
            });
        }
        let bound = bound
            .iter()
            .map(|entry| (entry.binding.name.clone(), entry.value.clone()))
            .collect();
        Ok(Call {
            name: call.name.clone(),
            with,
            bound,
        })
    }

    /// The answer that the caller gave to `question`. A missing one is a doubt.
    pub(super) fn answer(&self, question: Question) -> Result<&'a Value, Rc<Doubt<'a>>> {
        match self.answers.get(&question) {
            Some(Answer::Value(result) | Answer::Explained { result, .. }) => Ok(result),
            Some(Answer::Trouble(why)) => Err(Rc::new(Doubt::Unanswered(question, why.clone()))),
            None => Err(Rc::new(Doubt::Pending(question))),
        }
    }

    /// Checks that a required value is there and of its type.
    pub fn meets(&self, requirement: &'a Requirement) -> Result<(), Rc<Doubt<'a>>> {
        let found = self.value_or_null(&requirement.value, &[])?;
        if (requirement.optional && found.is_null()) || requirement.ty.accepts(&found) {
            return Ok(());
        }
        let wanted = WantedKind::OfType(requirement.ty.clone());
        Err(unusable(&requirement.value, &found, wanted, &[]))
    }

    /// The result of `compute`, kept under `key` in one `table` of the cache. Without this, names
    /// that each use the one before twice would double the work at every step.
    pub(super) fn cached<K: Eq + Hash, T: Clone>(
        &self,
        table: for<'c> fn(&'c mut JudgmentCache<'a>) -> &'c mut FxHashMap<K, T>,
        key: K,
        compute: impl FnOnce() -> T,
    ) -> T {
        if let Some(known) = table(&mut self.cache.borrow_mut()).get(&key) {
            return known.clone();
        }
        // The cache is not borrowed here, since `compute` uses it too.
        let result = with_stack(compute);
        table(&mut self.cache.borrow_mut()).insert(key, result.clone());
        result
    }
}
