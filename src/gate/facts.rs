//! Facts: where a submission went wrong and what would have cleared the rule, without the answer.

use super::Fact;
use super::tally::Why;
use crate::eval::{Bound, Doubt, Judge, Witness, words};
use crate::program::{Binding, Check, Condition, ConditionKind, Expr, ExprKind, Node, Origins, Part, SUBMISSION, Test};
use crate::syntax::tree::Quantifier;
use crate::value::{Text, Value, text};

pub(super) const LONGEST_ACTUAL: usize = 200;
const LONGEST_EVIDENCE: usize = 4000;

/// What a model must not be shown beside its own submission.
const WITHHELD: Origins = Origins::ITEM.union(Origins::FILE);

/// The value that a fact is about.
struct Subject {
    place: String,
    actual: String,
    /// The side of the test, in words, when the subject is only the submission's part of it.
    part_of: Option<String>,
}

pub(super) fn of_node<'a>(judge: &Judge<'a>, node: &'a Node, why: &Why<'a>) -> Fact {
    let rule = node.name.clone();
    let (mut fact, entries) = match why {
        Why::Undecided(doubt) => match &**doubt {
            Doubt::Unusable { bound, .. } => (of_doubt(judge, rule, doubt), bound.clone()),
            _ => (of_doubt(judge, rule, doubt), Vec::new()),
        },
        Why::Decided(holds) => {
            let witness = judge.witness(&node.condition, *holds);
            (of_witness(judge, rule, &witness), witness.entries)
        }
    };
    if let Some(expected) = &node.expect {
        fact.expected = expected.to_string();
    }
    let shown = node.show.iter().filter_map(|value| evidence(judge, value, &entries));
    fact.evidence = shown.collect();
    fact
}

pub(super) fn of_doubt<'a>(judge: &Judge<'a>, rule: Text, doubt: &Doubt<'a>) -> Fact {
    match doubt {
        Doubt::Unusable { value, wanted, bound, .. } => subject(judge, value, bound).fact(rule, wanted.to_string()),
        _ => Subject::whole(judge).fact(rule, judge.describe(doubt)),
    }
}

fn of_witness<'a>(judge: &Judge<'a>, rule: Text, Witness { condition, holds, bound, .. }: &Witness<'a>) -> Fact {
    match &condition.kind {
        ConditionKind::Test(test) => of_test(judge, rule, test, *holds, bound),
        ConditionKind::Quantified(quantifier, binding, body) => {
            of_whole_list(judge, rule, *quantifier, binding, body, bound)
        }
        _ => {
            let wanted = if *holds { "not so" } else { "so" };
            let condition_words = words::condition(judge.program, condition, &|_| None);
            let fact = Subject::whole(judge).fact(rule, format!("that it is {wanted} that {condition_words}"));
            match &condition.kind {
                ConditionKind::Predicate(call) => with_host_fact(fact, judge.host_fact(call, bound)),
                _ => fact,
            }
        }
    }
}

fn of_test<'a>(judge: &Judge<'a>, rule: Text, test: &'a Test, holds: bool, bound: &[Bound<'a>]) -> Fact {
    let (side, of_left) = match &test.check {
        Check::Against(_, right, _) if is_submitted(right) && !is_submitted(&test.left) => (right, false),
        _ => (&test.left, true),
    };
    let expected = words::demand(test, !holds, of_left, |other| discreetly(judge, other, bound));
    subject(judge, side, bound).fact(rule, expected)
}

/// A quantifier that no one entry settled: there was none of the kind that it looks for.
fn of_whole_list<'a>(
    judge: &Judge<'a>,
    rule: Text,
    quantifier: Quantifier,
    Binding { list, name }: &'a Binding,
    body: &'a Condition,
    bound: &[Bound<'a>],
) -> Fact {
    let namer = |part| discreet_binder(judge, part, bound);
    let sought = if quantifier == Quantifier::All { "it is not so that " } else { "" };
    let body_words = words::condition(judge.program, body, &namer);
    let expected = format!("some {name} in {} where {sought}{body_words}", discreetly(judge, list, bound));
    let subject = match !is_submitted(list) && body.from.contains(Origins::SUBMISSION) {
        true => submitted_part(judge, Part::Condition(body), bound),
        false => subject(judge, list, bound),
    };
    Subject { part_of: None, ..subject }.fact(rule, expected)
}

fn with_host_fact(mut fact: Fact, given: Option<&Value>) -> Fact {
    let Some(given) = given else { return fact };
    for (name, slot) in [("where", &mut fact.place), ("expected", &mut fact.expected), ("actual", &mut fact.actual)] {
        if !given.field(name).is_null() {
            *slot = shortened(given.field(name));
        }
    }
    if given.as_text().is_some() {
        fact.actual = shortened(given);
    }
    fact
}

fn is_submitted(value: &Expr) -> bool {
    value.about.from.contains(Origins::SUBMISSION)
}

fn subject<'a>(judge: &Judge<'a>, side: &'a Expr, bound: &[Bound<'a>]) -> Subject {
    if is_submitted(side) && side.about.from.intersects(WITHHELD) {
        let part_of = Some(discreetly(judge, side, bound));
        return Subject { part_of, ..submitted_part(judge, Part::Value(side), bound) };
    }
    let actual = judge.value_or_null(side, bound).unwrap_or_default();
    Subject { place: judge.place(side, bound), actual: shortened(&actual), part_of: None }
}

/// The first path into the submission that `whole` reads.
fn submitted_part<'a>(judge: &Judge<'a>, whole: Part<'a>, bound: &[Bound<'a>]) -> Subject {
    let lists = bound.iter().rev().map(|entry| Part::Value(&entry.binding.list));
    let found = judge.program.reach([whole].into_iter().chain(lists)).find_map(|part| match part {
        Part::Value(path) if path.about.from == Origins::SUBMISSION && is_reachable_path(path, bound) => Some(path),
        _ => None,
    });
    found.map_or_else(|| Subject::whole(judge), |path| subject(judge, path, bound))
}

fn is_reachable_path(value: &Expr, bound: &[Bound]) -> bool {
    match &value.kind {
        ExprKind::Submitted(_) | ExprKind::Input(_) => true,
        ExprKind::Field(owner, _) => is_reachable_path(owner, bound),
        ExprKind::Binder(name) => bound.iter().any(|entry| entry.binding.name == *name),
        _ => false,
    }
}

/// Names a value by what the document says of it. An index that the item chose would give it away.
fn discreetly<'a>(judge: &Judge<'a>, value: &'a Expr, bound: &[Bound<'a>]) -> String {
    words::value(judge.program, value, &|part| discreet_binder(judge, part, bound))
}

fn discreet_binder<'a>(judge: &Judge<'a>, value: &'a Expr, bound: &[Bound<'a>]) -> Option<String> {
    let ExprKind::Binder(name) = &value.kind else { return None };
    let depth = bound.iter().rposition(|entry| entry.binding.name == *name)?;
    let (entry, outer) = (bound.get(depth)?, bound.get(..depth)?);
    let list = &entry.binding.list;
    Some(if list.about.from.is_empty() && list.about.binders == 0 {
        text::cut(&entry.value.to_json(), LONGEST_ACTUAL)
    } else if list.about.from == Origins::SUBMISSION {
        judge.place(value, bound)
    } else if words::is_path(judge.program, list) {
        format!("{}[{}]", discreetly(judge, list, outer), entry.index)
    } else {
        format!("({})[{}]", discreetly(judge, list, outer), entry.index)
    })
}

impl Subject {
    fn whole(judge: &Judge) -> Self {
        let actual = shortened(judge.input(SUBMISSION));
        Self { place: "submission".to_owned(), actual, part_of: None }
    }

    fn fact(self, rule: Text, expected: String) -> Fact {
        let expected = match self.part_of {
            Some(side) => format!("a value that makes {side} {expected}"),
            None => expected,
        };
        Fact { rule, place: self.place, expected, actual: self.actual, evidence: Vec::new() }
    }
}

pub(super) fn shortened(value: &Value) -> String {
    match value {
        Value::Null => "absent".to_owned(),
        Value::Text(found) => text::cut(found, LONGEST_ACTUAL),
        Value::Number(number) => number.to_string(),
        other => text::cut(&other.to_json(), LONGEST_ACTUAL),
    }
}

/// A `show` value. One that is absent or blank, or a ground that was not needed, shows nothing.
fn evidence<'a>(judge: &Judge<'a>, value: &'a Expr, entries: &[Bound<'a>]) -> Option<String> {
    let shown = match judge.value_or_null(value, entries).ok()? {
        Value::Null => return None,
        Value::Text(shown) => Some(shown.trim_end().to_owned()).filter(|shown| !shown.is_empty())?,
        other => format!("{}: {}", judge.place(value, entries), other.to_json()),
    };
    let (length, gap) = (shown.chars().count(), "\n[…]\n");
    if length <= LONGEST_EVIDENCE {
        return Some(shown);
    }
    let half = (LONGEST_EVIDENCE - gap.chars().count()) / 2;
    Some(shown.chars().take(half).chain(gap.chars()).chain(shown.chars().skip(length - half)).collect())
}
