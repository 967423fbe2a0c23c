//! Why each rule of a gate did or did not count in one judgment.

use std::fmt;

use serde::Serialize;

use super::{
    Gate, JudgeContext, Ruling, SHAPE_RULE, Submission, Verdict, aggregate, value_or_null,
};
use crate::eval::{Answer, Answers, Doubt, Evaluator, Question, Range, Weight, weigh};
use crate::program::{Case, Node};
use crate::syntax::tree::Role;
use crate::value::{Text, Value};

/// The part that one rule had in a verdict.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct RuleAccount {
    /// The name of the rule.
    pub rule: Text,
    /// Whether its condition holds, or for a rule that must hold, whether it is broken. `None` if
    /// that is undecided.
    pub applies: Option<bool>,
    /// Whether the verdict has a fact for it.
    pub counts: bool,
    /// The reason, in English.
    pub why: String,
}

impl fmt::Display for RuleAccount {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let standing = if self.counts {
            "counts"
        } else {
            "does not count"
        };
        write!(f, "`{}` {standing}: {}", self.rule, self.why)
    }
}

impl Gate {
    /// Like [`Gate::judge_with`], and gives the answers too.
    pub fn judge_keeping_answers<E>(
        &self,
        submission: &Submission,
        item: &Value,
        now: &Text,
        mut answer: impl FnMut(&Question, JudgeContext) -> Result<Answer, E>,
    ) -> Result<(Ruling, Answers), E> {
        let mut answers = Answers::default();
        let ruling = self.judge_with(submission, item, now, |question, context| {
            let given = answer(question, context)?;
            answers.insert(question.clone(), given.clone());
            Ok(given)
        })?;
        Ok((ruling, answers))
    }

    /// Accounts for the `verdict` that was given with the answers in `context`, or for there being
    /// none. The rules come in declared order.
    pub fn account_for(
        &self,
        verdict: Option<&Verdict>,
        submission: &Submission,
        context: JudgeContext,
    ) -> Vec<RuleAccount> {
        let facts = verdict.map_or(&[][..], |verdict| &verdict.facts);
        if facts.iter().any(|fact| fact.rule == SHAPE_RULE) {
            return vec![RuleAccount {
                rule: SHAPE_RULE.into(),
                applies: Some(true),
                counts: true,
                why: "the reply does not fit its shape, so no other rule was judged".to_owned(),
            }];
        }

        let inputs = context.inputs(value_or_null(submission));
        let evaluator = Evaluator::new(&self.program, &inputs, context.answers);
        let case = self.case();
        let degrees = aggregate::settled_degrees(&evaluator, case);
        let judged = JudgedCase {
            evaluator: &evaluator,
            case,
            weights: weigh(case, &degrees),
            degrees,
        };
        let account = |(index, node): (usize, &Node)| {
            judged.account(index, facts.iter().any(|fact| fact.rule == node.name))
        };
        case.nodes.iter().enumerate().map(account).collect()
    }
}

struct JudgedCase<'e, 'a> {
    evaluator: &'e Evaluator<'a>,
    case: &'a Case,
    degrees: Vec<Range>,
    weights: Vec<Weight>,
}

impl<'a> JudgedCase<'_, 'a> {
    fn account(&self, index: usize, counts: bool) -> RuleAccount {
        let node = &self.case.nodes[index];
        let (applies, why) = match self.evaluator.truth(&node.condition, &[]) {
            Err(doubt) => (None, self.why_undecided(&doubt, counts)),
            Ok(_) => {
                let applies = self.degrees[index].above(-1.0) == Some(true);
                let mut why = self.evaluator.standing_of(node, applies);
                if applies && !counts {
                    why += &self.why_it_gives_way(index);
                }
                (Some(applies), why)
            }
        };
        RuleAccount {
            rule: node.name.clone(),
            applies,
            counts,
            why,
        }
    }

    fn why_undecided(&self, doubt: &Doubt<'a>, counts: bool) -> String {
        if matches!(doubt, Doubt::Pending(_)) {
            return "what it needs was not asked for, as it could not change the verdict".into();
        }
        let why = self.evaluator.describe(doubt);
        if counts {
            return format!("the reply leaves it undecided, which fails the reply: {why}");
        }
        format!("it is undecided: {why}")
    }

    /// Goes on from why a node applies, to why it has no fact.
    fn why_it_gives_way(&self, index: usize) -> String {
        let nodes = &self.case.nodes;
        let applies = |other: usize| self.weights[other].applies() == Some(true);
        let node = &nodes[index];
        let mut attackers = node.attackers.iter().map(|attack| attack.attacker);
        let mut superseders = node.superseders.iter().map(|(upper, _)| *upper);
        let is_exception =
            |&other: &usize| nodes[other].role == Some(Role::Except) && applies(other);

        if let Some(exception) = attackers.find(is_exception).filter(|_| !applies(index)) {
            format!(", but `{}` is an exception to it", nodes[exception].name)
        } else if let Some(upper) = superseders.find(|&upper| applies(upper)) {
            format!(", but `{}` supersedes it", nodes[upper].name)
        } else if node.level.is_some() {
            ", but the verdict was settled without it".to_owned()
        } else {
            String::new()
        }
    }
}
