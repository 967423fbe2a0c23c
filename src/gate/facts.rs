//! Facts: where a submission went wrong and what would have cleared the rule.
//!
//! A model reads these, so they must not give the answer away. Values from the item or from a file
//! are described by name, and never shown.

use std::rc::Rc;

use super::Fact;
use crate::eval::words::{self, Audience, Describer};
use crate::eval::{BoundEntry, Doubt, Evaluator, find_binder};
use crate::program::{
    Binding, Condition, ConditionKind, Expr, ExprKind, Node, Origins, Part, SUBMISSION, Test,
};
use crate::syntax::Locale;
use crate::syntax::facts::{self, TestSide};
use crate::syntax::tree::Quantifier;
use crate::value::{Text, Value, text};

/// The `where` of a fact about the reply as a whole.
pub(super) const WHOLE_SUBMISSION: &str = "submission";
pub(super) const MAX_ACTUAL_LENGTH: usize = 200;
const MAX_EVIDENCE_LENGTH: usize = 4000;

/// What a model must not be shown beside its own submission.
const WITHHELD: Origins = Origins::ITEM.union(Origins::FILE);

/// The fact for a node that counts. `holds` is whether its condition holds, or why that is
/// undecided.
pub(super) fn of_node<'a>(
    evaluator: &Evaluator<'a>,
    node: &'a Node,
    holds: &Result<bool, Rc<Doubt<'a>>>,
) -> Fact {
    let rule = node.name.clone();
    let (mut fact, entries) = match holds {
        Ok(holds) => {
            let decisive = evaluator.decisive_condition(&node.condition, *holds);
            let context = FactContext {
                evaluator,
                bound: &decisive.bound,
                index_is_secret: !decisive.bound.is_empty()
                    && secret_chooses_entries(evaluator, node, decisive.condition),
            };
            let fact = context.of_condition(rule, decisive.condition, decisive.holds);
            (fact, decisive.entries)
        }
        Err(doubt) => {
            let entries = match &**doubt {
                Doubt::Unusable { bound, .. } => bound.clone(),
                _ => Vec::new(),
            };
            (of_doubt(evaluator, rule, doubt), entries)
        }
    };
    if let Some(expected) = &node.expect {
        fact.expected = expected.into();
    }
    for shown in &node.show {
        fact.evidence.extend(evidence(evaluator, shown, &entries));
    }
    fact
}

/// The fact for a rule that the submission has left undecided.
pub(super) fn of_doubt<'a>(evaluator: &Evaluator<'a>, rule: Text, doubt: &Doubt<'a>) -> Fact {
    let Doubt::Unusable {
        value,
        wanted,
        bound,
        ..
    } = doubt
    else {
        return FactSubject::whole_submission(evaluator).into_fact(rule, evaluator.describe(doubt));
    };
    let context = FactContext {
        evaluator,
        bound,
        index_is_secret: true,
    };
    context.about_value(rule, value, wanted.describe(context.locale()))
}

/// Whether a test of the node, other than the `reported` one, compares an entry with something
/// secret. Which entry is reported then says something about the secret.
fn secret_chooses_entries<'a>(
    evaluator: &Evaluator<'a>,
    node: &'a Node,
    reported: &Condition,
) -> bool {
    let is_secret =
        |condition: &Condition| condition.origins.intersects(WITHHELD | Origins::GROUND);
    if !is_secret(&node.condition) {
        return false;
    }
    let mut parts = evaluator.program.reach([Part::Condition(&node.condition)]);
    parts.any(|part| {
        let Part::Condition(condition) = part else {
            return false;
        };
        matches!(condition.kind, ConditionKind::Test(_))
            && condition.id != reported.id
            && condition.binders != 0
            && is_secret(condition)
    })
}

/// The value that a fact is about.
struct FactSubject {
    place: String,
    actual: String,
}

impl FactSubject {
    fn whole_submission(evaluator: &Evaluator) -> Self {
        Self {
            place: WHOLE_SUBMISSION.to_owned(),
            actual: actual(evaluator.program.locale, evaluator.input(SUBMISSION)),
        }
    }

    fn into_fact(self, rule: Text, expected: String) -> Fact {
        Fact {
            rule,
            place: self.place,
            expected,
            actual: self.actual,
            evidence: Vec::new(),
        }
    }
}

/// What is needed to word one fact.
#[derive(Clone, Copy)]
struct FactContext<'c, 'a> {
    evaluator: &'c Evaluator<'a>,
    /// The entries of lists that the fact is about.
    bound: &'c [BoundEntry<'a>],
    /// Something withheld helped to choose those entries, so their positions would give it away.
    index_is_secret: bool,
}

impl<'a> FactContext<'_, 'a> {
    fn locale(self) -> Locale {
        self.evaluator.program.locale
    }

    fn of_condition(self, rule: Text, condition: &'a Condition, holds: bool) -> Fact {
        let unexplained = |rule| {
            let expected = facts::REPLY_THAT_CLEARS.text(self.locale()).to_owned();
            FactSubject::whole_submission(self.evaluator).into_fact(rule, expected)
        };
        let describe = |other| self.describe_redacted(other);
        if let Some((value, expected)) =
            words::shorthand_demand(self.locale(), condition, !holds, describe)
        {
            if is_submitted(value) || !condition.origins.contains(Origins::SUBMISSION) {
                return self.about_value(rule, value, expected);
            }
            // The model can change only the range or the list.
            let expected =
                facts::VALUE_THAT_MAKES.fill(self.locale(), &[&describe(value), &expected]);
            let subject = self.submitted_part(Part::Condition(condition));
            return subject.into_fact(rule, expected);
        }
        match &condition.kind {
            ConditionKind::Test(test) => self.of_test(rule, test, holds),
            ConditionKind::Quantified(quantifier, binding, body) => {
                self.of_whole_list(rule, *quantifier, binding, body)
            }
            ConditionKind::Predicate(call) => {
                let mut fact = unexplained(rule);
                if let Some(given) = self.evaluator.host_fact(call, self.bound) {
                    self.apply_host_fact(&mut fact, given);
                }
                fact
            }
            _ => unexplained(rule),
        }
    }

    /// The fact is about the side that the model can change, and expects the opposite of `holds`.
    fn of_test(self, rule: Text, test: &'a Test, holds: bool) -> Fact {
        let (side, value) = match test.right() {
            Some(right) if is_submitted(right) && !is_submitted(&test.left) => {
                (TestSide::Right, right)
            }
            _ => (TestSide::Left, &test.left),
        };
        let describe_other = |other| self.describe_redacted(other);
        let expected = words::demand(self.locale(), test, !holds, side, describe_other);
        self.about_value(rule, value, expected)
    }

    /// The fact for a quantifier that no one entry settled: none was of the kind that it looks for.
    fn of_whole_list(
        self,
        rule: Text,
        quantifier: Quantifier,
        binding: &'a Binding,
        body: &'a Condition,
    ) -> Fact {
        let body_holds = quantifier != Quantifier::All;
        let expected = self.sentence(|describer| describer.some_entry(binding, body, body_holds));
        let list = &binding.list;
        let subject = if !is_submitted(list) && body.origins.contains(Origins::SUBMISSION) {
            self.submitted_part(Part::Condition(body))
        } else if mixes_in_secret(list) {
            self.submitted_part(Part::Value(list))
        } else {
            self.subject(list)
        };
        subject.into_fact(rule, expected)
    }

    /// The fact that `value` should have been as `expected`. If the value would reveal something
    /// withheld, the fact is about the submission's part in it.
    fn about_value(self, rule: Text, value: &'a Expr, expected: String) -> Fact {
        if !mixes_in_secret(value) {
            return self.subject(value).into_fact(rule, expected);
        }
        let whole = self.describe_redacted(value);
        let expected = facts::VALUE_THAT_MAKES.fill(self.locale(), &[&whole, &expected]);
        self.submitted_part(Part::Value(value))
            .into_fact(rule, expected)
    }

    fn subject(self, value: &'a Expr) -> FactSubject {
        let found = self.evaluator.value_or_null(value, self.bound);
        FactSubject {
            place: self.evaluator.place(Audience::Model, value, self.bound),
            actual: actual(self.locale(), &found.unwrap_or_default()),
        }
    }

    /// The first path into the submission that `whole` reads, or that a list around it does.
    fn submitted_part(self, whole: Part<'a>) -> FactSubject {
        let innermost_first = self.bound.iter().rev();
        let lists = innermost_first.map(|entry| Part::Value(&entry.binding.list));
        for part in self
            .evaluator
            .program
            .reach([whole].into_iter().chain(lists))
        {
            if let Part::Value(path) = part
                && path.info.origins == Origins::SUBMISSION
                && self.is_path_in_scope(path)
            {
                return self.subject(path);
            }
        }
        FactSubject::whole_submission(self.evaluator)
    }

    fn is_path_in_scope(self, value: &Expr) -> bool {
        match &value.kind {
            ExprKind::Submitted(_) | ExprKind::Input(_) => true,
            ExprKind::Field(owner, _) => self.is_path_in_scope(owner),
            ExprKind::Binder(name) => find_binder(self.bound, name).is_some(),
            _ => false,
        }
    }

    /// Describes a value by what the document says of it, and not by what it came to.
    fn describe_redacted(self, value: &'a Expr) -> String {
        self.sentence(|describer| describer.value(value))
    }

    fn sentence(self, write: impl FnOnce(Describer<'_, 'a>) -> String) -> String {
        let namer = |part| self.describe_bound_entry(part);
        words::sentence(self.evaluator.program, Audience::Model, &namer, write)
    }

    /// If `value` is a binder, says as much of its entry as a model may know.
    fn describe_bound_entry(self, value: &'a Expr) -> Option<String> {
        let ExprKind::Binder(name) = &value.kind else {
            return None;
        };
        let (entry, outer) = find_binder(self.bound, name)?;
        let list = &entry.binding.list;
        if list.info.origins == Origins::SUBMISSION {
            return Some(self.evaluator.place(Audience::Model, value, self.bound));
        }
        let is_constant = list.info.origins.is_empty() && list.info.binders == 0;
        if is_constant && !self.index_is_secret {
            return Some(text::truncated(entry.value.to_json(), MAX_ACTUAL_LENGTH));
        }

        let index = if self.index_is_secret {
            "…".to_owned()
        } else {
            entry.index.to_string()
        };
        let outside = Self {
            bound: outer,
            ..self
        };
        let list_words = outside.describe_redacted(list);
        Some(self.sentence(|describer| describer.entry(list, &list_words, index)))
    }

    /// Takes whichever of `where`, `expected` and `actual` a host gave. Plain text is the `actual`.
    fn apply_host_fact(self, fact: &mut Fact, given: &Value) {
        let parts = [
            ("where", &mut fact.place),
            ("expected", &mut fact.expected),
            ("actual", &mut fact.actual),
        ];
        for (name, part) in parts {
            let value = given.field(name);
            if !value.is_null() {
                *part = actual(self.locale(), value);
            }
        }
        if given.as_text().is_some() {
            fact.actual = actual(self.locale(), given);
        }
    }
}

fn is_submitted(value: &Expr) -> bool {
    value.info.origins.contains(Origins::SUBMISSION)
}

/// Whether it is computed from both the submission and something withheld, as a difference is.
fn mixes_in_secret(value: &Expr) -> bool {
    is_submitted(value) && value.info.origins.intersects(WITHHELD)
}

/// A value as a fact's `actual` shows it.
pub(super) fn actual(locale: Locale, value: &Value) -> String {
    match value {
        Value::Null => facts::ABSENT.text(locale).to_owned(),
        Value::Text(found) => text::truncate(found, MAX_ACTUAL_LENGTH),
        Value::Number(number) => number.to_string(),
        other => text::truncated(other.to_json(), MAX_ACTUAL_LENGTH),
    }
}

/// A `show` value. One that is absent or blank, or a ground that was not needed, shows nothing.
fn evidence<'a>(
    evaluator: &Evaluator<'a>,
    value: &'a Expr,
    entries: &[BoundEntry<'a>],
) -> Option<String> {
    let shown = match evaluator.value_or_null(value, entries).ok()? {
        Value::Null => return None,
        Value::Text(shown) if shown.trim_end().is_empty() => return None,
        Value::Text(shown) => shown.trim_end().to_owned(),
        other => {
            let place = evaluator.place(Audience::Model, value, entries);
            format!("{place}: {}", other.to_json())
        }
    };
    Some(without_middle(shown))
}

/// Cuts long evidence in the middle, since a program's output tends to matter at both ends.
fn without_middle(evidence: String) -> String {
    const ELISION: &str = "\n[…]\n";
    let length = evidence.chars().count();
    if length <= MAX_EVIDENCE_LENGTH {
        return evidence;
    }
    let half = (MAX_EVIDENCE_LENGTH - ELISION.chars().count()) / 2;
    let head = evidence.chars().take(half);
    let tail = evidence.chars().skip(length - half);
    head.chain(ELISION.chars()).chain(tail).collect()
}
