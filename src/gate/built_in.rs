//! The rules that every quest on a repository has, around its own.
//!
//! `protected-path` comes before them, so that no command runs on a change which has touched its
//! own check. `breaks-earlier` comes after them, since only a change that would land needs it.

use super::candidate::{BrokenItem, Candidate, Offence, OffenceKind};
use super::{Fact, Gate, GateStep, JudgeContext, Outcome, SHAPE_RULE, Submission, Verdict};
use crate::eval::{Answer, Question};
use crate::program::change;
use crate::syntax::Locale;
use crate::syntax::facts;
use crate::value::text;

/// The built-in rule that a change to a protected path fails by.
pub const PROTECTED_RULE: &str = "protected-path";
/// The built-in rule that a change fails by if an earlier PASS would no longer pass under it.
pub const BREAKS_RULE: &str = "breaks-earlier";

/// How many of a conflict's paths are named.
const MAX_NAMED: usize = 10;

impl Gate {
    /// The rules that this gate has without declaring them.
    pub fn built_in_rules(&self) -> &'static [&'static str] {
        if self.program.in_repository {
            &[SHAPE_RULE, PROTECTED_RULE, BREAKS_RULE]
        } else {
            &[SHAPE_RULE]
        }
    }

    /// Like [`judge`](Self::judge), for an attempt that is to be recorded. On a repository it also
    /// asks for the commit and its change, and for the earlier items if the commit could land.
    #[inline]
    pub fn judge_attempt(&self, submission: &Submission, context: JudgeContext) -> GateStep {
        if !self.program.in_repository {
            return self.judge(submission, context);
        }
        let unsettled = |question: Question| match context.answers.get(&question) {
            None => Some(GateStep::Ask(question)),
            Some(Answer::Trouble(why)) => Some(GateStep::Trouble(why.clone())),
            Some(_) => None,
        };
        if let Some(step) = unsettled(Question::Commit) {
            return step;
        }
        if Candidate::among(context.answers).is_some_and(|candidate| candidate.has_change())
            && let Some(step) = unsettled(Question::Change)
        {
            return step;
        }
        let step = self.judge(submission, context);
        if is_allowed(&step) {
            return unsettled(Question::Broken).unwrap_or(step);
        }
        step
    }

    /// Judges by the gate's own rules, and by the built-in ones as far as `context` answers them.
    pub(super) fn judge_change(&self, submission: &Submission, context: JudgeContext) -> GateStep {
        let locale = self.program.locale;
        let candidate = Candidate::among(context.answers).unwrap_or_default();
        if let Some(paths) = &candidate.conflicts {
            return GateStep::Trouble(describe_conflict(paths));
        }
        if !candidate.offences.is_empty() {
            let offences = candidate.offences.iter();
            return failed(offences.map(|it| offence_fact(it, locale)).collect());
        }
        if candidate.too_large {
            return failed(vec![size_fact(locale)]);
        }

        let step = self.judge_by_own_rules(submission, context);
        let broken = BrokenItem::among(context.answers);
        if is_allowed(&step) && !broken.is_empty() {
            return failed(broken.iter().map(|it| broken_fact(it, locale)).collect());
        }
        step
    }

    /// What to tell a model after a FAIL by one of the two rules.
    pub(super) fn built_in_coaching(&self, root_cause: &str) -> Option<String> {
        let coaching = match root_cause {
            PROTECTED_RULE => facts::COACH_PROTECTED,
            BREAKS_RULE => facts::COACH_BREAKS,
            _ => return None,
        };
        let in_repository = self.program.in_repository;
        in_repository.then(|| coaching.text(self.program.locale).to_owned())
    }
}

fn is_allowed(step: &GateStep) -> bool {
    let GateStep::Verdict(verdict) = step else {
        return false;
    };
    matches!(verdict.outcome, Outcome::Pass | Outcome::Review)
}

fn failed(facts: Vec<Fact>) -> GateStep {
    GateStep::Verdict(Verdict {
        outcome: Outcome::Fail,
        root_cause: facts.first().map(|fact| fact.rule.clone()),
        facts,
    })
}

fn describe_conflict(paths: &[String]) -> String {
    let mut named = paths[..paths.len().min(MAX_NAMED)].join(", ");
    if paths.len() > MAX_NAMED {
        named.push_str(", and more");
    }
    let named = text::escape_controls(&named);
    format!("the change conflicts with one that landed meanwhile, in {named}")
}

fn offence_fact(offence: &Offence, locale: Locale) -> Fact {
    let (expected, actual) = match offence.kind {
        OffenceKind::Protected => (facts::LEFT_AS_IT_IS, facts::PROTECTED_AND_CHANGED),
        OffenceKind::Submodule => (facts::LEFT_AS_IT_IS, facts::SUBMODULE_CHANGED),
        OffenceKind::LinkOutside => (facts::LINK_INSIDE, facts::LINK_OUTSIDE),
        OffenceKind::NestedRepository => (facts::ORDINARY_FOLDER, facts::NESTED_REPOSITORY),
    };
    Fact {
        rule: PROTECTED_RULE.into(),
        place: offence.path.clone(),
        expected: expected.text(locale).to_owned(),
        actual: actual.text(locale).to_owned(),
        evidence: Vec::new(),
    }
}

fn size_fact(locale: Locale) -> Fact {
    Fact {
        rule: SHAPE_RULE.into(),
        place: change::NAME.to_owned(),
        expected: facts::MAX_SIZE.text(locale).to_owned(),
        actual: facts::OVER_MAX_SIZE.text(locale).to_owned(),
        evidence: Vec::new(),
    }
}

fn broken_fact(broken: &BrokenItem, locale: Locale) -> Fact {
    Fact {
        rule: BREAKS_RULE.into(),
        place: change::NAME.to_owned(),
        expected: facts::STILL_PASSING.fill(locale, &[&broken.key]),
        actual: facts::NO_LONGER_PASSING.fill(locale, &[&broken.key]),
        evidence: vec![broken.feedback.clone()],
    }
}
