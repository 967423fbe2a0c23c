//! The proofs against brute force, on small random gates.

use proptest::prelude::*;
use proptest::sample::select;
use tangeul::diff::{Direction, diff};
use tangeul::document::AnyDocument;
use tangeul::eval::Answers;
use tangeul::gate::{GateStep, JudgeContext, Outcome, Verdict};
use tangeul::lint;
use tangeul::program::Bundle;
use tangeul::turn::Quest;
use tangeul::value::Value;

use super::{NOW, source, with_case};
use crate::support::seeded;

const FIELDS: [&str; 3] = [
    "has `i` as Integer",
    "may have `x` as Number",
    "has `c` as one of \"p\", \"q\", \"r\"",
];

/// As a Log would give it back, so that the proofs are tried on idle attacks and several claims too.
fn stored(text: &str) -> Option<AnyDocument> {
    let quest = Quest::build(Bundle::read(source(text), &Vec::new()).stored());
    Some(AnyDocument::Quest(Box::new(quest.into_result().ok()?)))
}

fn messages(document: &AnyDocument, code: &str) -> Vec<String> {
    let findings = lint::run(document)
        .into_iter()
        .filter(|finding| finding.code.name == code);
    findings.map(|finding| finding.message).collect()
}

/// With constants of 0, 1 and 2, these stand in every order that `i` and `x` can.
fn submissions() -> impl Iterator<Item = String> {
    let xs = || {
        (-3..8)
            .map(|half| (f64::from(half) / 2.0).to_string())
            .chain(["null".to_owned()])
    };
    (-1..4).flat_map(move |i| {
        xs().flat_map(move |x| ["p", "q", "r"].map(|c| format!(r#"{{"i":{i},"x":{x},"c":"{c}"}}"#)))
    })
}

fn verdicts(document: &AnyDocument) -> Vec<Verdict> {
    verdicts_on(document, submissions())
}

fn verdicts_on(document: &AnyDocument, replies: impl Iterator<Item = String>) -> Vec<Verdict> {
    let gate = document.gate().unwrap();
    let setting = JudgeContext {
        item: &Value::Null,
        now: &NOW.into(),
        answers: &Answers::default(),
    };
    let judge = |reply: String| match gate.judge(&gate.read(&reply), setting) {
        GateStep::Verdict(verdict) => verdict,
        other => panic!("{other:?}"),
    };
    replies.map(judge).collect()
}

fn test(with_doubts: bool) -> impl Strategy<Value = String> {
    let relations = vec![
        "equals",
        "does not equal",
        "is greater than",
        "is less than",
        "is at least",
        "is at most",
    ];
    let lefts = if with_doubts {
        vec!["`i`", "`x`", "2 divided by `i`"]
    } else {
        vec!["`i`", "`x`"]
    };
    let numeric = (
        select(lefts),
        select(relations),
        select(vec!["0", "1", "2", "`i`"]),
    );
    let others = vec![
        "`x` is empty",
        "`c` equals \"p\"",
        "`c` is in \"p\", \"q\"",
        "not `x` equals 1",
        "`i` is not in 0, 2",
        "`x` is less than 1 if given",
        "`x` is not in 0, 2 if given",
    ];
    prop_oneof![2 => numeric.prop_map(|(a, relation, b)| format!("{a} {relation} {b}")), 1 => select(others).prop_map(str::to_owned)]
}

/// Three rules of two tests each, their roles and two edges.
#[derive(Clone, Debug)]
struct Draft {
    tests: Vec<String>,
    joins: Vec<&'static str>,
    roles: Vec<&'static str>,
    edges: Vec<&'static str>,
}

impl Draft {
    fn text(&self) -> String {
        let conditions: Vec<_> = self
            .tests
            .chunks(2)
            .zip(&self.joins)
            .map(|(pair, join)| pair.join(join))
            .collect();
        let nodes = self
            .roles
            .iter()
            .enumerate()
            .map(|(n, role)| format!("`r{n}` {role}"));
        with_case(
            &FIELDS,
            &conditions,
            &nodes
                .chain(self.edges.iter().map(|edge| edge.to_string()))
                .collect::<Vec<_>>(),
        )
    }
}

fn draft(with_doubts: bool) -> impl Strategy<Value = Draft> {
    use proptest::collection::vec;
    let mut roles = vec![
        "is a counter rule",
        "is a counter rule",
        "is a counter rule, level review",
        "is an except rule",
        "is a general rule",
        "must hold",
        "must hold, level review",
    ];
    roles.extend(with_doubts.then_some("is a counter rule, level skip"));
    let edges = vec![
        "don't `r0` when `r1`",
        "don't `r1` when `r2`",
        "`r1` supersedes `r0`",
        "`r2` supersedes `r1`",
    ];
    let parts = (
        vec(test(with_doubts), 6),
        vec(select(vec![" and ", " or "]), 3),
        vec(select(roles), 3),
        proptest::sample::subsequence(edges, 0..=2),
    );
    let drafts = parts.prop_map(|(tests, joins, roles, edges)| Draft {
        tests,
        joins,
        roles,
        edges,
    });
    drafts.prop_filter("it is refused", |draft| stored(&draft.text()).is_some())
}

/// A gate, and the same gate with one part taken from another.
fn edited(with_doubts: bool) -> impl Strategy<Value = [String; 2]> {
    let edits =
        (draft(with_doubts), draft(with_doubts), 0..10_usize).prop_map(|(old, other, part)| {
            let mut new = old.clone();
            match part {
                0..6 => new.tests[part].clone_from(&other.tests[part]),
                6..9 => new.roles[part - 6] = other.roles[part - 6],
                _ => new.edges = other.edges,
            }
            [old.text(), new.text()]
        });
    edits.prop_filter("the edit is refused", |[_, new]| stored(new).is_some())
}

#[derive(Debug, PartialEq)]
struct Comparison {
    equivalent: Option<bool>,
    direction: Option<Direction>,
}

/// What `diff` says, and what brute force does.
fn compare(texts: &[String; 2]) -> (Comparison, Comparison) {
    let [old, new] = texts.each_ref().map(|text| stored(text).unwrap());
    let pairs: Vec<_> = verdicts(&old).into_iter().zip(verdicts(&new)).collect();
    let agree = pairs
        .iter()
        .all(|(a, b)| a.outcome == b.outcome && a.root_cause == b.root_cause);
    let passes = |verdict: &Verdict| verdict.outcome == Outcome::Pass;
    let only_old_passes = pairs.iter().any(|(old, new)| passes(old) && !passes(new));
    let only_new_passes = pairs.iter().any(|(old, new)| passes(new) && !passes(old));
    let found = Comparison {
        equivalent: Some(agree),
        direction: match (only_old_passes, only_new_passes) {
            (true, true) => Some(Direction::Both),
            (true, false) => Some(Direction::Stricter),
            (false, true) => Some(Direction::Looser),
            (false, false) => None,
        },
    };
    let said = diff(&old, &new, &NOW.into());
    let said = Comparison {
        equivalent: said.equivalent,
        direction: said.direction,
    };
    (said, found)
}

/// A gate of two rules, the second behind `checking`, on tests that the proofs know only in part.
fn loosely_known() -> impl Strategy<Value = String> {
    let tests = vec![
        "count of `l` is less than 1",
        "count of `l` is less than 1 if given",
        "count of `l` is at least 1",
        "sum of `l` equals 0",
        "sum of `l` does not equal 0 if given",
        "`l` is empty",
        "\"2027-01-05\" is in dates found in `t`",
        "\"2027-05-01\" is not in dates found in `t`",
        "dates found in `t` is empty",
    ];
    let roles = || select(vec!["is a counter rule", "must hold", "is a general rule"]);
    let text = |(tests, first, second): (Vec<&str>, &str, &str)| {
        let fields = ["may have `l` as a list of Integer", "has `t` as Text"];
        let case = [
            format!("`r0` {first}"),
            format!("`inner` {second} checking `other`"),
        ];
        with_case(
            &fields,
            &[tests[..2].join(" and "), tests[2].to_owned()],
            &case,
        ) + "- in case of `other`\n  - `r1` must hold\n\n## tangl:Provides\n- provides `gate`\n  - check `can pass`\n"
    };
    let texts = (
        proptest::collection::vec(select(tests), 3),
        roles(),
        roles(),
    )
        .prop_map(text);
    texts.prop_filter("it is refused", |text| stored(text).is_some())
}

fn lists_and_dates() -> impl Iterator<Item = String> {
    let texts = ["none", "5 January 2027", "05/01/2027", "2027-05-01"];
    ["null", "[]", "[0]", "[1, 2]"]
        .into_iter()
        .flat_map(move |l| texts.map(|t| format!(r#"{{"l":{l},"t":"{t}"}}"#)))
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn nothing_false_is_proved_beside_undecided_rules(texts in edited(true)) {
        let (said, found) = compare(&texts);
        prop_assert!(found.equivalent == Some(true) || said.equivalent != Some(true));
        // A witness may lie beyond the few submissions that brute force tries.
        let is_proved = matches!(said.direction, Some(Direction::Stricter | Direction::Looser));
        prop_assert!(!is_proved || found.direction.is_none() || said.direction == found.direction);
    }

    #[test]
    fn nothing_false_is_proved_of_absent_lists_and_found_dates(old in loosely_known(), new in loosely_known()) {
        let [old, new] = [&old, &new].map(|text| stored(text).unwrap());
        let outcomes = |document| -> Vec<_> {
            verdicts_on(document, lists_and_dates()).into_iter().map(|it| (it.outcome, it.root_cause)).collect()
        };
        prop_assert!(diff(&old, &new, &NOW.into()).equivalent != Some(true) || outcomes(&old) == outcomes(&new));
        let passes = outcomes(&old).contains(&(Outcome::Pass, None));
        prop_assert!(!passes || messages(&old, "never-passes").is_empty());
        let silent = messages(&old, "never-fires").join(" ");
        for node in old.gate().unwrap().case().nodes.iter().filter(|node| node.level.is_some()) {
            let is_root_cause = |verdict: &Verdict| verdict.root_cause.as_ref() == Some(&node.name);
            let counts = verdicts_on(&old, lists_and_dates()).iter().any(is_root_cause);
            prop_assert!(!counts || !silent.contains(node.name.as_str()), "{}", node.name);
        }
    }
}

proptest! {
    #![proptest_config(seeded(120))]

    #[test]
    fn equivalence_and_direction_are_exact(texts in edited(false)) {
        let (said, found) = compare(&texts);
        prop_assert_eq!(said, found);
    }

    #[test]
    fn a_rule_that_counts_by_being_undecided_is_not_said_never_to_fire(draft in draft(true)) {
        let document = stored(&draft.text()).unwrap();
        let reported = messages(&document, "never-fires").join(" ");
        let claims = &document.gate().unwrap().case().claims;
        let nodes = &document.gate().unwrap().case().nodes;
        for fact in verdicts(&document).iter().flat_map(|verdict| &verdict.facts) {
            let is_claim = claims.iter().any(|&claim| nodes[claim].name == fact.rule);
            prop_assert!(is_claim || !reported.contains(fact.rule.as_str()), "{}", fact.rule);
        }
    }

    #[test]
    fn never_passes_and_never_fires_are_exact(draft in draft(false)) {
        let document = stored(&draft.text()).unwrap();
        let verdicts = verdicts(&document);
        let passes = verdicts.iter().any(|verdict| verdict.outcome == Outcome::Pass);
        prop_assert_eq!(messages(&document, "never-passes").is_empty(), passes);
        let reported = messages(&document, "never-fires").join(" ");
        for node in document.gate().unwrap().case().nodes.iter().filter(|node| node.level.is_some()) {
            let counts = verdicts.iter().flat_map(|verdict| &verdict.facts).any(|fact| fact.rule == node.name);
            prop_assert_eq!(reported.contains(node.name.as_str()), !counts, "{}", node.name);
        }
    }
}
