//! Runs cases: steps in order, `once`, and compensation.
//!
//! A case is judged once as it is entered, and then each step whose node prevails is taken. An
//! action that succeeds arms its `undo`s. If a later one fails, those are run, newest first.

use std::cell::LazyCell;
use std::ops::ControlFlow;

use rust_decimal::prelude::ToPrimitive;
use rustc_hash::FxHashSet;

use super::argument::{EPSILON, Weight, weigh};
use super::{Answer, Answers, Doubt, Evaluator, Question};
use crate::program::{Effect, EndpointOp, Origins, Program, Step};
use crate::syntax::tree::{Certainty, Relation};
use crate::value::Value;

/// The most steps that one pass may take.
pub const MAX_STEPS: u32 = 1_000_000;

/// What a [`Cascade`] needs of its caller before it can go on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Need {
    /// Reply with [`Cascade::answer`].
    Ask(Question),
    /// Perform this one of [`Program::actions`], then reply with [`Cascade::acted`].
    Act(usize),
    /// The pass is over.
    Done(Ending),
}

/// How a run of some cases ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ending {
    /// Every step that was due was taken.
    Ok,
    /// Why the pass stopped. Whatever had an `undo` has been undone.
    Failed(String),
    /// An `undo` failed as well, and the earlier ones were left.
    Review {
        /// Why the pass stopped.
        failure: String,
        /// Why the `undo` failed.
        undo_failure: String,
    },
}

/// One pass over the operations of an endpoint, which stops whenever it needs something.
#[derive(Clone)]
pub struct Cascade<'p> {
    program: &'p Program,
    /// The operations that are still to come.
    operations: &'p [EndpointOp],
    assumed: Origins,
    /// The case that a step is about to run.
    entering: Option<usize>,
    /// The cases being run, innermost last.
    running: Vec<RunningCase<'p>>,
    /// Oldest first.
    armed_undos: Vec<ArmedUndo>,
    /// The `do once` actions that have been used up.
    used_once: FxHashSet<usize>,
    /// Held for one judgment only, as the next may see another context.
    answers: Answers,
    /// How many steps this pass has taken.
    pub steps: u32,
    /// How the pass would end now.
    ending: Ending,
    /// Each case that was checked, and whether it was established.
    pub checked: Vec<(usize, bool)>,
}

#[derive(Clone)]
struct RunningCase<'p> {
    /// The steps that are still to come.
    steps: &'p [Step],
    /// Of its nodes, as they were when the case was entered.
    weights: Vec<Weight>,
}

/// An `undo` whose `do` has succeeded. Both are indexes in [`Program::actions`].
#[derive(Clone, Copy)]
struct ArmedUndo {
    undo: usize,
    undone: usize,
}

impl<'p> Cascade<'p> {
    /// A pass that has yet to begin.
    pub fn new(program: &'p Program, operations: &'p [EndpointOp]) -> Self {
        Self {
            program,
            operations,
            assumed: Origins::empty(),
            entering: None,
            running: Vec::new(),
            armed_undos: Vec::new(),
            used_once: FxHashSet::default(),
            answers: Answers::default(),
            steps: 0,
            ending: Ending::Ok,
            checked: Vec::new(),
        }
    }

    /// As [`Evaluator::assuming`].
    #[must_use]
    pub fn assuming(self, origins: Origins) -> Self {
        Self {
            assumed: origins,
            ..self
        }
    }

    /// Begins another pass, in which each `once` that was used stays used.
    pub fn restart(&mut self, operations: &'p [EndpointOp]) {
        *self = Self {
            used_once: std::mem::take(&mut self.used_once),
            assumed: self.assumed,
            ..Self::new(self.program, operations)
        };
    }

    /// Goes on until something is needed. `context` is in the order of [`Program::inputs`].
    pub fn advance(&mut self, context: &[Value]) -> Need {
        self.advance_lazily(|| context)
    }

    /// Likewise, making the context only if a case is judged. Most steps follow another directly.
    pub fn advance_lazily<C: AsRef<[Value]>>(&mut self, context: impl FnOnce() -> C) -> Need {
        let context = LazyCell::new(context);
        loop {
            match (&self.ending, self.armed_undos.last()) {
                (Ending::Ok, _) => {}
                (Ending::Failed(_), Some(armed)) => return Need::Act(armed.undo),
                (ending, _) => return Need::Done(ending.clone()),
            }
            let need = if let Some(case) = self.entering {
                self.judge(&EndpointOp::Run(case), context.as_ref())
            } else if !self.running.is_empty() {
                self.step()
            } else if let Some(operation) = self.operations.first() {
                self.judge(operation, context.as_ref())
            } else {
                Some(Need::Done(Ending::Ok))
            };
            if let Some(need) = need {
                return need;
            }
        }
    }

    /// As [`Cascade::advance`], calling `answer` for each question. It goes on with the next of
    /// [`Program::actions`] to perform, or breaks with the ending.
    pub fn next_action(
        &mut self,
        context: &[Value],
        mut answer: impl FnMut(&Question) -> Answer,
    ) -> ControlFlow<Ending, usize> {
        loop {
            match self.advance(context) {
                Need::Ask(question) => {
                    let given = answer(&question);
                    self.answer(question, given);
                }
                Need::Act(action) => return ControlFlow::Continue(action),
                Need::Done(ending) => return ControlFlow::Break(ending),
            }
        }
    }

    /// Gives the answer to the question last asked.
    pub fn answer(&mut self, question: Question, answer: Answer) {
        self.answers.insert(question, answer);
    }

    /// What is left to do while an action is next: the steps that will fire, and then the
    /// endpoint's other operations.
    pub fn ahead(&self) -> (impl Iterator<Item = &'p Step>, &'p [EndpointOp]) {
        let innermost_first = self.running.iter().rev();
        let steps = innermost_first
            .flat_map(|case| case.steps.iter().filter(|step| fires(step, &case.weights)));
        (steps, self.operations)
    }

    /// Whether the action asked for is an `undo`.
    pub fn is_undoing(&self) -> bool {
        self.ending != Ending::Ok
    }

    /// Reports on the action last asked for, with the reason if it failed.
    pub fn acted(&mut self, result: Result<(), String>) {
        match &self.ending {
            Ending::Failed(failure) => self.finish_undo(failure.clone(), result),
            _ => self.finish_do(result),
        }
    }

    fn finish_do(&mut self, result: Result<(), String>) {
        let innermost = self.running.last_mut();
        let Some(step) = innermost.and_then(|case| case.steps.split_off_first()) else {
            return;
        };
        let Effect::Do {
            action,
            once,
            ref undos,
        } = step.effect
        else {
            return;
        };
        if let Err(why) = result {
            self.ending = Ending::Failed(self.failure_of(action, &why));
            return;
        }
        if once {
            self.used_once.insert(action);
        }
        for &undo in undos {
            self.armed_undos.push(ArmedUndo {
                undo,
                undone: action,
            });
        }
    }

    /// `failure` is why the pass is being undone.
    fn finish_undo(&mut self, failure: String, result: Result<(), String>) {
        let Some(armed) = self.armed_undos.pop() else {
            return;
        };
        match result {
            // What has been undone may be done once more.
            Ok(()) => {
                self.used_once.remove(&armed.undone);
            }
            Err(why) => {
                self.ending = Ending::Review {
                    failure,
                    undo_failure: self.failure_of(armed.undo, &why),
                };
            }
        }
    }

    fn failure_of(&self, action: usize, why: &str) -> String {
        format!("`{}` failed: {why}", self.program.actions[action].call)
    }

    /// Judges what `operation` names: the case being entered, or else the endpoint's next
    /// operation.
    fn judge(&mut self, operation: &EndpointOp, context: &[Value]) -> Option<Need> {
        let evaluator = Evaluator::new(self.program, context, &self.answers).assuming(self.assumed);
        let judged = match *operation {
            EndpointOp::Require(ref requirement) => evaluator.meets(requirement),
            EndpointOp::Check(case) => evaluator.established(case).map(|is_established| {
                self.checked.push((case, is_established));
            }),
            EndpointOp::Run(case) => {
                let case = &self.program.cases[case];
                evaluator.degrees(case).map(|degrees| {
                    self.running.push(RunningCase {
                        steps: &case.steps,
                        weights: weigh(case, &degrees),
                    });
                })
            }
        };
        if let Err(doubt) = &judged {
            match &**doubt {
                Doubt::Pending(question) => return Some(Need::Ask(question.clone())),
                doubt => self.ending = Ending::Failed(evaluator.describe(doubt)),
            }
        }
        drop(judged);
        drop(evaluator);

        self.answers = Answers::default();
        if self.entering.take().is_none() {
            self.operations.split_off_first();
        }
        None
    }

    /// Takes the next step. An action stays next until it is reported on.
    fn step(&mut self) -> Option<Need> {
        let case = self.running.last_mut()?;
        let Some(step) = case.steps.first() else {
            self.running.pop();
            return None;
        };
        self.steps += 1;
        if self.steps > MAX_STEPS {
            let why = format!("the pass took more than {MAX_STEPS} steps, which is the limit");
            self.ending = Ending::Failed(why);
            return None;
        }
        if fires(step, &case.weights) {
            match step.effect {
                Effect::Do { action, .. } if self.used_once.contains(&action) => {}
                Effect::Do { action, .. } => return Some(Need::Act(action)),
                Effect::Run(next) => self.entering = Some(next),
            }
        }
        case.steps.split_off_first();
        None
    }
}

/// Whether the step's node prevails, and is as certain as the step asks.
fn fires(step: &Step, weights: &[Weight]) -> bool {
    let verdict = step.when.map_or(1.0, |node| weights[node].verdict.low);
    let is_certain_enough = |certainty| meets_certainty(verdict, certainty);
    verdict > EPSILON && step.certainty.is_none_or(is_certain_enough)
}

fn meets_certainty(verdict: f64, certainty: Certainty) -> bool {
    // 0% to 100% certain is a verdict from -1 to 1.
    let threshold = certainty.percent.to_f64().unwrap_or_default() / 50.0 - 1.0;
    let excess = verdict - threshold;
    match certainty.relation {
        Relation::GreaterThan => excess > EPSILON,
        Relation::LessThan => excess < -EPSILON,
        Relation::AtMost => excess <= EPSILON,
        _ => excess >= -EPSILON,
    }
}
