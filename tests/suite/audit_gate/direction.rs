//! Whether an edit made a gate stricter or looser.

use tangeul::diff::Direction::{self, Both, Looser, Stricter};
use tangeul::diff::{Diff, diff};
use tangeul::eval::Answers;
use tangeul::gate::{Gate, GateStep, JudgeContext, Outcome};
use tangeul::value::Value;

use super::{NOW, built, limits, messages, with_case};

const FIELDS: [&str; 7] = [
    "has `n` as Number",
    "has `m` as Number",
    "has `t` as Text",
    "may have `note` as Text",
    "has `d` as Date",
    "has `at` as Time",
    "has `l` as a list of Number",
];

/// A gate of one counter rule, which is not split at its `and`.
fn gate(condition: &str) -> String {
    limits(&FIELDS, &["CONDITION"]).replace("CONDITION", condition)
}

fn between(old: &str, new: &str) -> Diff {
    diff(&built(old), &built(new), &NOW.into())
}

fn passes(gate: &Gate, item: &Value, reply: &str) -> bool {
    let context = JudgeContext {
        item,
        now: &NOW.into(),
        answers: &Answers::default(),
    };
    matches!(gate.judge(&gate.read(reply), context), GateStep::Verdict(it) if it.outcome == Outcome::Pass)
}

#[track_caller]
fn goes(old: &str, new: &str, direction: Option<Direction>) {
    assert_eq!(between(old, new).direction, direction, "{old}\n{new}");
    let reversed = direction.map(|direction| match direction {
        Stricter => Looser,
        Looser => Stricter,
        Both => Both,
    });
    assert_eq!(between(new, old).direction, reversed, "{new}\n{old}");
}

#[test]
fn the_usual_tightenings_are_proved() {
    for (old, new) in [
        ("`n` is greater than 500", "`n` is at least 500"),
        ("`n` is not between 1 and 9", "`n` is not between 2 and 9"),
        (
            "`n` divided by `m` is greater than 43%",
            "`n` divided by `m` is greater than 40%",
        ),
        (
            "`n` is greater than `item`.`most`",
            "`n` is at least `item`.`most`",
        ),
        (
            "`item`.`age` is greater than 5",
            "`item`.`age` is greater than 4",
        ),
        (
            "`n` is greater than (5 if `t` equals \"a\" else 50)",
            "`n` is greater than (5 if `t` is in \"a\", \"b\" else 40)",
        ),
        (
            "`d` is before \"2026-01-01\"",
            "`d` is before \"2026-07-01\"",
        ),
        (
            "`at` is not between \"06:00\" and \"23:00\"",
            "`at` is not between \"6:00\" and \"22:00\"",
        ),
        (
            "`at` is after \"23:59:59\"",
            "`at` is not before \"23:59:59\"",
        ),
        (
            "`n` divided by `m` is greater than (3% of `m` if `m` is at least 99 else 30)",
            "`n` divided by `m` is greater than (3% of `m` if `m` is at least 99 else 25)",
        ),
        ("`d` is after today", "`d` is not before today"),
        (
            "years from `d` to today is less than 18",
            "years from `d` to today is less than 21",
        ),
        (
            "weekday of `d` equals \"Sunday\"",
            "weekday of `d` is in \"Saturday\", \"Sunday\"",
        ),
        (
            "`t` contains \"wine\"",
            "`t` contains any of \"wine\", \"beer\"",
        ),
        (
            "`t` contains all of \"a\", \"b\"",
            "`t` contains any of \"a\", \"b\"",
        ),
        (
            "`note` contains \"red wine\"",
            "`note` contains \"wine\" ignoring case",
        ),
        (
            "`item`.`text` contains \"wine\"",
            "`item`.`text` contains \"wine\" ignoring case",
        ),
        ("`t` contains the word \"wine\"", "`t` contains \"wine\""),
        (
            "`t` does not contain \"INV\"",
            "`t` does not start with \"INV\"",
        ),
        ("`t` equals \"INV-1\"", "`t` matches pattern `^INV`"),
        ("`l` is empty", "count of `l` is less than 2"),
        (
            "any of `l` as `a` satisfies `a` is greater than 75",
            "not all of `l` as `b` satisfies `b` is at most 50",
        ),
        (
            "any of `l` as `a` satisfies `a` equals 1",
            "`l` is not empty",
        ),
    ] {
        goes(&gate(old), &gate(new), Some(Stricter));
    }
}

#[test]
fn a_long_list_that_grows_is_stricter() {
    let banning = |count: usize| {
        let words: Vec<_> = (0..count).map(|n| format!("\"w{n}x\"")).collect();
        gate(&format!("`t` contains any of {}", words.join(", ")))
    };
    assert_eq!(
        between(&banning(300), &banning(301)).direction,
        Some(Stricter)
    );
}

#[test]
fn what_only_seems_stricter_has_a_witness_each_way() {
    for (old, new) in [
        // A share of a negative number grows as the share falls.
        (
            "`n` is greater than 80% of `m`",
            "`n` is greater than 70% of `m`",
        ),
        (
            "any of `l` as `a` satisfies `a` is less than 0",
            "all of `l` as `a` satisfies `a` is less than 0",
        ),
        (
            "`n` divided by `m` is greater than 1",
            "`n` is greater than `m`",
        ),
        ("`note` does not contain \"a\" if given", "`note` is empty"),
    ] {
        let [old, new] = [old, new].map(gate);
        let found = between(&old, &new);
        assert_eq!(found.direction, Some(Both), "{old}\n{new}");
        for (witness, expected) in [
            (found.no_longer_passed, [true, false]),
            (found.newly_passed, [false, true]),
        ] {
            let witness = witness.unwrap();
            let reply = witness.field("submission").to_json();
            let passed = [&old, &new]
                .map(|it| passes(built(it).gate().unwrap(), witness.field("item"), &reply));
            assert_eq!(passed, expected);
        }
    }
}

#[test]
fn a_rule_that_can_be_undecided_is_stricter_than_one_that_never_holds() {
    let undecided = gate("`t` plus 0 is greater than `t` plus 0");
    goes(&gate("1 equals 2"), &undecided, Some(Stricter));
    let contradiction = limits(&FIELDS, &["`t` is greater than 5 and `t` is at most 5"]);
    assert_eq!(messages(&contradiction, "never-fires"), [""; 0]);
}

#[test]
fn gates_that_pass_the_same_have_no_direction() {
    let at = |level| {
        with_case(
            &FIELDS,
            &["1 divided by `n` equals 1"],
            &[format!("`r0` is a counter rule{level}")],
        )
    };
    let found = between(&at(""), &at(", level review"));
    assert_eq!((found.equivalent, found.direction), (Some(false), None));
    let found = between(
        &gate("`n` is between 1 and 2"),
        &limits(&FIELDS, &["`n` is at most 2 and `n` is at least 1"]),
    );
    assert_eq!((found.equivalent, found.direction), (Some(true), None));
}

#[test]
fn shapes_and_settings_count() {
    let with = |field| limits(&["has `a` as Number", field], &["`a` equals 1"]);
    let usual = with("has `b` as Number");
    goes(&usual, &with("has `b` as Integer"), Some(Stricter));
    goes(&usual, &with("may have `b` as Number"), Some(Looser));
    goes(
        &limits(&["has `a` as Number"], &["`a` equals 1"]),
        &usual,
        Some(Stricter),
    );

    let protecting = |paths, rule| {
        format!(
            "---\nrepository: .\nprotect: [{paths}]\n---\n{}",
            limits(&[], &[rule])
        )
    };
    let old = protecting("tests/", "count of `change`.`paths` is greater than 5");
    let fewer = "count of `change`.`paths` is greater than 4";
    assert_eq!(
        between(&old, &protecting("tests/", fewer)).direction,
        Some(Stricter)
    );
    assert_eq!(between(&old, &protecting("docs/", fewer)).direction, None);
    assert_eq!(
        between(&old, &old.replace("tests/", "docs/")).equivalent,
        None
    );
}

#[test]
fn no_typesetting_gets_round_what_one_search_says_of_another() {
    let tests = [
        "contains",
        "contains the word",
        "starts with",
        "ends with",
        "equals",
    ];
    let mut gates = Vec::new();
    for (test, sought) in tests
        .iter()
        .flat_map(|test| ["J", "fij", "a fi"].map(|sought| (test, sought)))
    {
        for case in ["", " ignoring case"] {
            gates.push(built(&limits(
                &["has `t` as Text"],
                &[format!("`t` {test} \"{sought}\"{case}")],
            )));
        }
    }
    let pieces = [
        "", "J", "j", "fi", "ﬁ", "FI", "a ", "-\n", "\u{30c}", "\u{307}", "\u{ad}",
    ];
    let texts = pieces
        .iter()
        .flat_map(|a| pieces.map(|b| pieces.map(|c| format!("{a}{b}{c}"))))
        .flatten();
    let replies: Vec<_> = texts
        .map(|text| Value::object([("t", text.into())]).to_json())
        .collect();
    let passed: Vec<Vec<_>> = gates
        .iter()
        .map(|it| {
            replies
                .iter()
                .map(|reply| passes(it.gate().unwrap(), &Value::Null, reply))
                .collect()
        })
        .collect();
    for (old, old_passed) in gates.iter().zip(&passed) {
        for (new, new_passed) in gates.iter().zip(&passed) {
            let newly_passed = (0..replies.len()).find(|&n| new_passed[n] && !old_passed[n]);
            let is_proved = tangeul::diff::passes_no_more(new.gate().unwrap(), old.gate().unwrap());
            assert!(
                !is_proved || newly_passed.is_none(),
                "{:?}\n{}\n{}",
                newly_passed.map(|n| &replies[n]),
                old.program().sources[0].text,
                new.program().sources[0].text
            );
        }
    }
}
