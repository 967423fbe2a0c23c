//! `check --coverage` and `judge --explain`.

use serde_json::{Value, json};

use crate::support::{Folder, GATE, quest};

const FIELDS: [&str; 4] = [
    "has `amount` as Number",
    "has `note` as Text",
    "has `approved` as Boolean",
    "has `parts` as a list of Number",
];
const RULES: [&str; 5] = [
    "`large` when `amount` is greater than 500",
    "`signed off` when `approved` equals true",
    "`refund` when `amount` is less than 0",
    "`odd note` when `note` contains text `a|b *c*`",
    "`bad part` when any of `parts` as `part` satisfies `part` is at least 99.5",
];
const CASE: [&str; 6] = [
    "`large` is a counter rule",
    "`signed off` is an except rule",
    "don't `large` when `signed off`",
    "`refund` is a counter rule, level review",
    "`odd note` is a counter rule",
    "`bad part` is a counter rule",
];
const TABLE: &str = "
## reins:Examples

| amount | note | approved | parts | verdict |
|---|---|---|---|---|
| 40 | fine | false | [1] | PASS |
| 900 | fine | false | [1] | FAIL |
";

fn expenses() -> String {
    quest(&FIELDS, &[], &RULES, &CASE)
}

fn coverage_of(gate: &str) -> Value {
    let folder = Folder::empty();
    folder.write("gate.md", gate);
    folder.run("check --coverage --json").exits(0).json()["coverage"].take()
}

fn gaps<'c>(coverage: &'c Value, kind: &str) -> &'c [Value] {
    coverage[kind].as_array().unwrap()
}

/// `gate`, whose last lines may be a table, with every row that is offered.
fn with_rows_pasted(gate: &str, coverage: &Value) -> String {
    let mut same_table = String::new();
    let mut new_tables = String::new();
    for gap in gaps(coverage, "unfired")
        .iter()
        .chain(gaps(coverage, "survivors"))
    {
        let row = gap["row"]
            .as_str()
            .unwrap_or_else(|| panic!("no row: {gap}"));
        match gap["header"].as_str() {
            Some(header) => new_tables += &format!("\n{header}\n{row}\n"),
            None => same_table += &format!("{row}\n"),
        }
    }
    format!("{gate}{same_table}{new_tables}")
}

#[test]
fn what_no_example_tests_is_named() {
    let coverage = coverage_of(&(expenses() + TABLE));
    let unfired: Vec<_> = gaps(&coverage, "unfired")
        .iter()
        .map(|it| &it["rule"])
        .collect();
    assert_eq!(unfired, ["signed off", "refund", "odd note", "bad part"]);

    let of_large = gaps(&coverage, "survivors")
        .iter()
        .filter(|it| it["rule"] == "large");
    let changes: Vec<_> = of_large.map(|it| &it["change"]).collect();
    assert_eq!(
        changes,
        [
            "exactly 500 falls on the other side in: `amount` is greater than 500",
            "500 becomes 501 in: `amount` is greater than 500",
        ]
    );
}

#[test]
fn the_rows_that_are_offered_close_every_gap() {
    for examples in [TABLE, ""] {
        let mut gate = expenses() + examples;
        let coverage = coverage_of(&gate);
        if examples.is_empty() {
            gate += "\n## reins:Examples\n";
        }
        let after = coverage_of(&with_rows_pasted(&gate, &coverage));
        assert_eq!(
            (&after["unfired"], &after["survivors"]),
            (&json!([]), &json!([]))
        );
        assert_eq!(after["changes"], coverage["changes"]);
    }
}

#[test]
fn a_change_that_alters_no_verdict_is_no_gap() {
    let rules = [
        "`large` when `amount` is greater than 500",
        "`huge` when\n  - `amount` is greater than 900\n  - and `amount` is greater than 800",
    ];
    let case = [
        "`large` is a counter rule, level review",
        "`huge` is a counter rule",
    ];
    let coverage = coverage_of(&quest(&FIELDS[..1], &[], &rules, &case));
    let survivors = coverage["survivors"].to_string();
    assert!(survivors.contains("900 becomes 901") && !survivors.contains("800 becomes"));
}

#[test]
fn a_gap_fails_only_a_strict_check() {
    let folder = Folder::empty();
    folder.write("gate.md", expenses() + TABLE);
    let shown = folder.run("check --coverage").exits(0).stdout;
    assert!(shown.contains("the examples fire 1 of 5 rules"), "{shown}");

    folder.write("gate.md", GATE);
    folder.run("check --coverage --strict").exits(0);
    folder.write("gate.md", GATE.split("## reins:Examples").next().unwrap());
    folder.run("check --strict").exits(0);
    folder.run("check --coverage --strict").exits(1);
}

#[test]
fn a_pass_is_explained_rule_by_rule() {
    let folder = Folder::empty();
    folder.write("gate.md", expenses());
    let submission = json!({"amount": 900, "note": "", "approved": true, "parts": []});
    let line = json!({ "submission": submission }).to_string();

    let shown = folder
        .pipe("judge --explain --batch -", &line)
        .exits(0)
        .stdout;
    let lines: Vec<_> = shown.lines().collect();
    assert_eq!((lines.len(), lines[0]), (6, "PASS."));
    assert!(lines[1].starts_with("  `large` does not count") && lines[1].contains("(900)"));
    assert!(
        lines[1].ends_with("but `signed off` is an exception to it"),
        "{shown}"
    );

    let malformed = json!({"submission": "no"}).to_string();
    let ruling = folder
        .pipe("judge --explain --json --batch -", &malformed)
        .exits(1)
        .json();
    assert_eq!(ruling["rules"][0]["rule"], "submission-shape");
    assert_eq!(ruling["verdict"], "FAIL");
}
