//! A gate: one case of a program, used to judge submissions.
//!
//! `reply` reads a reply against its shape, `aggregate` turns the case's nodes into a verdict, and
//! `facts` says why each node counted. `effects` refuses, as a gate loads, what could never work.
//! On a repository, `built_in` adds two rules, which read what `candidate` records.

mod account;
mod aggregate;
mod built_in;
mod candidate;
mod code;
mod effects;
mod facts;
mod questions;
mod reply;
mod verdict;

use std::ops::ControlFlow;
use std::rc::Rc;

pub use account::RuleAccount;
pub use built_in::{BREAKS_RULE, PROTECTED_RULE};
pub use candidate::{BrokenItem, Candidate, Offence, OffenceKind, changed_paths};
pub use reply::{MAX_REPLY_BYTES, SHAPE_RULE, Submission};
pub use verdict::{Fact, Outcome, Ruling, Verdict};

use crate::diagnostic::{Diagnostic, codes};
use crate::eval::{Answer, Answers, Doubt, Evaluator, Question, ask_until_done};
use crate::program::{
    Case, EndpointOp, ExprKind, ITEM, Node, Origins, Program, Requirement, SUBMISSION,
};
use crate::syntax::tree::Level;
use crate::value::{Shape, Text, Type, Value};

codes! {
    /// It is not clear which case is the gate.
    Error NO_GATE = "no-gate";
    /// A case of a gate has several general rules that attack nothing. They read as "all of these",
    /// but any one would be enough. Write `must hold` for each, or join them with `or` in one rule.
    Error SEVERAL_CLAIMS = "several-claims";
    /// A general rule that attacks nothing is the gate's claim, and a reply fails unless it holds.
    /// One that has a level or supersedes a rule was meant as something else: a rule that
    /// `must hold`, or an except rule.
    Error MISLEADING_CLAIM = "misleading-claim";
    /// An attack, a qualifier, a rule behind `checking` or a step that can never change what the
    /// gate does. A reader would take it for a check that is made.
    Error NO_EFFECT = "no-effect";
}

/// The endpoint whose one `check` names the gate's case.
const GATE_ENDPOINT: &str = "gate";

/// A case that judges submissions.
#[derive(Debug)]
pub struct Gate {
    pub program: Program,
    /// Its index in the program.
    case: usize,
    /// Whether any skip or block node can be judged on the item alone.
    can_screen: bool,
    /// Whether a reply is taken out of its code fence.
    pub(crate) reply_is_code: bool,
}

/// Everything but the submission that a verdict depends on.
#[derive(Clone, Copy)]
pub struct JudgeContext<'a> {
    pub item: &'a Value,
    /// The time, in RFC 3339.
    pub now: &'a Text,
    pub answers: &'a Answers,
}

impl JudgeContext<'_> {
    /// In the order of a gate's [`Program::inputs`].
    pub(crate) fn inputs(&self, submission: Value) -> [Value; 3] {
        [self.item.clone(), submission, self.now.clone().into()]
    }
}

/// How far one call of [`Gate::judge`] got.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum GateStep {
    Verdict(Verdict),
    /// There can be no verdict, through no fault of the submission.
    Trouble(String),
    /// Add the answer to the [`JudgeContext`], and judge again.
    Ask(Question),
}

impl Gate {
    /// `program` must have been resolved as a gate, and is unfit to judge if any error was found.
    pub(crate) fn new(program: Program, diagnostics: &mut Vec<Diagnostic>) -> Self {
        let case = choose_case(&program, diagnostics);
        let needs_only_item =
            |node: &Node| node.level >= Some(Level::Skip) && !needs_submission(node);
        let nodes = program.cases.get(case).map_or(&[][..], |case| &case.nodes);
        let can_screen = nodes.iter().any(needs_only_item);
        // After an error, parts of a case may be missing, and the rest would seem idle.
        if program.refuses_traps() && !diagnostics.iter().any(Diagnostic::is_error) {
            diagnostics.extend(effects::check(&program, case));
        }
        Self {
            program,
            case,
            can_screen,
            reply_is_code: false,
        }
    }

    /// The rules that are meant to be the root cause of a FAIL: those of that level, the claim, and
    /// the built-in ones.
    pub fn failing_causes(&self) -> Vec<&str> {
        let mut causes = Vec::new();
        if let Some(case) = self.program.cases.get(self.case) {
            for (index, node) in case.nodes.iter().enumerate() {
                if node.level == Some(Level::Fail) || case.claims.first() == Some(&index) {
                    causes.push(node.name.as_str());
                }
            }
        }
        causes.extend(self.built_in_rules());
        causes
    }

    /// The case that judges.
    pub fn case(&self) -> &Case {
        &self.program.cases[self.case]
    }

    /// The case, for trying a change to it.
    pub(crate) fn case_mut(&mut self) -> &mut Case {
        &mut self.program.cases[self.case]
    }

    /// The gate's case as the one operation of an endpoint.
    pub fn orders(&self) -> [EndpointOp; 1] {
        [EndpointOp::Check(self.case)]
    }

    /// The reply's type: a shape, or else text.
    pub fn reply_type(&self) -> &Type {
        &self.program.inputs[SUBMISSION].ty
    }

    /// The type that the gate declares for its items.
    pub fn item_type(&self) -> &Type {
        &self.program.inputs[ITEM].ty
    }

    /// The item's shape, if the gate declares one.
    pub fn item_shape(&self) -> Option<&Shape> {
        match self.item_type() {
            Type::Shape(shape) => Some(shape),
            _ => None,
        }
    }

    /// What must be present and of its type before any rule is judged.
    pub fn requirements(&self) -> impl Iterator<Item = &Requirement> {
        let endpoint = self.program.endpoint(GATE_ENDPOINT);
        let operations = endpoint.map_or(&[][..], |endpoint| &endpoint.orders);
        let of_endpoint = operations.iter().filter_map(|operation| match operation {
            EndpointOp::Require(requirement) => Some(&**requirement),
            _ => None,
        });
        of_endpoint.chain(&self.case().requirements)
    }

    /// Finds the answer in a raw reply, and checks it against the reply's type.
    pub fn read(&self, reply: &str) -> Submission {
        Submission::read(
            reply,
            self.reply_type(),
            self.reply_is_code,
            self.program.locale,
        )
    }

    /// The JSON object that `text` begins with, and what [`Gate::read`] makes of that as a reply.
    /// There is none if the object is not valid, or if the gate's replies have no shape.
    pub fn read_leading<'t>(&self, text: &'t str) -> Option<(&'t str, Submission)> {
        Submission::read_leading(text, self.reply_type(), self.program.locale)
    }

    /// The reply as a command is given it: without its leading reasoning, or its code fence.
    pub fn answer_in<'r>(&self, reply: &'r str) -> &'r str {
        let answer = reply::without_reasoning(reply, self.reply_type()).unwrap_or_default();
        if self.reply_is_code {
            return code::code_in(answer).unwrap_or(answer);
        }
        answer
    }

    /// A reply that this gate reads as `answer`.
    pub fn reply_for(&self, answer: &Value) -> String {
        match answer {
            Value::Text(text) if self.reply_is_code => code::reply_with_code(text),
            Value::Text(text) => text.to_string(),
            other => other.to_json(),
        }
    }

    /// A verdict of SKIPPED or BLOCKED if no submission could change it, or a question that must be
    /// answered to know. Never trouble.
    #[inline]
    pub fn screen(&self, context: JudgeContext) -> Option<GateStep> {
        if !self.can_screen {
            return None;
        }
        let inputs = context.inputs(Value::Null);
        let evaluator = Evaluator::new(&self.program, &inputs, context.answers);
        aggregate::screen(&evaluator, self.case())
    }

    /// Judges `submission` as far as the answers in `context` allow.
    pub fn judge(&self, submission: &Submission, context: JudgeContext) -> GateStep {
        if let Some(screened) = self.screen(context) {
            return screened;
        }
        if self.program.in_repository {
            return self.judge_change(submission, context);
        }
        self.judge_by_own_rules(submission, context)
    }

    #[inline]
    fn judge_by_own_rules(&self, submission: &Submission, context: JudgeContext) -> GateStep {
        let inputs = match submission.value() {
            Ok(value) => context.inputs(value.clone()),
            Err(faults) => return malformed(faults.to_vec()),
        };
        let evaluator = Evaluator::new(&self.program, &inputs, context.answers);

        let mut unmet = Vec::new();
        for requirement in self.requirements() {
            unmet.extend(evaluator.meets(requirement).err());
        }
        if unmet.is_empty() {
            return aggregate::judge(&evaluator, self.case());
        }
        step_without_verdict(&evaluator, &unmet).unwrap_or_else(|| {
            let fact = |doubt: &Rc<_>| facts::of_doubt(&evaluator, SHAPE_RULE.into(), doubt);
            malformed(unmet.iter().map(fact).collect())
        })
    }

    /// Judges `submission` to the end, calling `answer` for each question that comes up. `answer`
    /// also gets the context so far, and can end the judgment with an error of its own.
    pub fn judge_with<E>(
        &self,
        submission: &Submission,
        item: &Value,
        now: &Text,
        mut answer: impl FnMut(&Question, JudgeContext) -> Result<Answer, E>,
    ) -> Result<Ruling, E> {
        ask_until_done(
            |answers| match self.judge(submission, JudgeContext { item, now, answers }) {
                GateStep::Verdict(verdict) => ControlFlow::Break(Ruling::Verdict(verdict)),
                GateStep::Trouble(why) => ControlFlow::Break(Ruling::Trouble(why)),
                GateStep::Ask(question) => ControlFlow::Continue(question),
            },
            |question, answers| answer(question, JudgeContext { item, now, answers }),
        )
    }

    /// What to tell a model after a FAIL of this root cause.
    pub fn coaching(&self, root_cause: &str) -> Option<String> {
        let mut nodes = self.case().nodes.iter();
        match nodes.find(|node| node.name == root_cause) {
            Some(node) => node.coach.as_ref().map(Text::to_string),
            None if root_cause == SHAPE_RULE => Some(format!("Answer with {}.", self.reply_type())),
            None => self.built_in_coaching(root_cause),
        }
    }

    /// The context as a host sees it: the declared fields, `item`, `submission` and `now`.
    pub fn host_context(&self, submission: Option<&Submission>, context: JudgeContext) -> Value {
        let submitted = submission.map_or(Value::Null, value_or_null);
        let fields = submitted
            .fields()
            .map(|(name, value)| (name.clone(), value.clone()));
        let input_names = self.program.inputs.iter().map(|input| input.name.clone());
        let inputs = input_names.zip(context.inputs(submitted.clone()));
        Value::object(fields.chain(inputs))
    }

    /// The name of the ground or host function that `question` is asked for.
    pub fn asked_for(
        &self,
        question: &Question,
        submission: &Submission,
        context: JudgeContext,
    ) -> Option<Text> {
        if let Question::Predicate(call) | Question::Value(call) = question {
            return Some(call.name.clone());
        }
        let inputs = context.inputs(value_or_null(submission));
        let evaluator = Evaluator::new(&self.program, &inputs, context.answers);
        for definition in &self.program.definitions {
            if matches!(definition.value.kind, ExprKind::Ground(_))
                && let Err(doubt) = evaluator.value_or_null(&definition.value, &[])
                && matches!(&*doubt, Doubt::Pending(asked) if asked == question)
            {
                return Some(definition.name.clone());
            }
        }
        None
    }
}

/// The index of the case that the `gate` endpoint checks, or else of the document's only case.
fn choose_case(program: &Program, diagnostics: &mut Vec<Diagnostic>) -> usize {
    let endpoint = program.endpoint(GATE_ENDPOINT);
    let cases: Vec<_> = match endpoint {
        Some(endpoint) => {
            let checked = |operation: &EndpointOp| match operation {
                EndpointOp::Check(case) => Some(*case),
                _ => None,
            };
            endpoint.orders.iter().filter_map(checked).collect()
        }
        None => program.own_cases().map(|(index, _)| index).collect(),
    };
    // After another error, a missing case is most likely a result of that.
    let has_errors = diagnostics.iter().any(Diagnostic::is_error);
    if cases.len() > 1 || (cases.is_empty() && !has_errors) {
        let span = endpoint.map_or_else(|| program.span(), |endpoint| endpoint.span);
        let help = "Under Provides, write: provides `gate`, and beneath it one line: \
                    check `the case's name`.";
        diagnostics.push(NO_GATE.at(span, "it is not clear which case is the gate", help));
    }
    cases.first().copied().unwrap_or_default()
}

fn needs_submission(node: &Node) -> bool {
    node.condition.origins.contains(Origins::SUBMISSION)
}

fn value_or_null(submission: &Submission) -> Value {
    submission.value().cloned().unwrap_or_default()
}

/// The FAIL of a reply that does not fit its shape.
fn malformed(facts: Vec<Fact>) -> GateStep {
    GateStep::Verdict(Verdict {
        outcome: Outcome::Fail,
        root_cause: Some(SHAPE_RULE.into()),
        facts,
    })
}

/// The question or the trouble that these doubts come to. `None` if there are none, or if all are
/// the submission's fault: there can then be a verdict.
fn step_without_verdict<'d, 'a: 'd>(
    evaluator: &Evaluator<'a>,
    doubts: impl IntoIterator<Item = &'d Rc<Doubt<'a>>>,
) -> Option<GateStep> {
    let most_severe = doubts.into_iter().cloned().reduce(Doubt::most_severe)?;
    match &*most_severe {
        Doubt::Pending(question) => Some(GateStep::Ask(question.clone())),
        doubt if doubt.blames_submission() => None,
        doubt => Some(GateStep::Trouble(evaluator.describe(doubt))),
    }
}
