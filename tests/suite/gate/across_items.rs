//! `was already passed`.

use tangeul::eval::TestedValue;

use super::*;

const SHAPES: [&str; 2] = [
    "`pair` means\n  - has `question` as Text\n  - has `hard` as Boolean",
    "`submission` means\n  - may have `title` as Text\n  - may have `pairs` as a list of `pair`",
];

/// Each as `name=value`.
fn tested_values(document: &str, reply: &str) -> Vec<String> {
    let gate = gate_of(document);
    let answer = gate.read(reply).exported(gate.reply_type()).unwrap();
    let values = gate.tested_values(&Value::Null, &answer);
    values
        .iter()
        .map(|it| format!("{}={}", it.name, it.value))
        .collect()
}

#[test]
fn the_log_is_asked_about_the_value_in_one_form() {
    let document = one_rule(&SHAPES, "`title` was already passed ignoring case");
    for document in [korean(&document), document] {
        for (answer, expected) in [(true, "FAIL wrong"), (false, "PASS")] {
            let reply = r#"{"title": " Cafe\u0301 "}"#;
            let (judgment, asked) = inquire(&gate_of(&document), "{}", reply, |_| {
                Answer::Value(answer.into())
            });
            assert_eq!(summary(&judgment), expected);
            let tested = TestedValue::new("title".into(), &"CAFÉ".into(), true);
            assert_eq!(asked, [Question::AlreadyPassed(tested)]);
        }
    }
}

#[test]
fn an_answer_has_every_tested_value_whether_or_not_a_judgment_reaches_it() {
    let condition =
        "any of (each of `pairs` as `p` where `p`.`hard` equals true) as `hard one` satisfies
  - `title` was already passed
  - or `hard one`.`question` was already passed";
    let document = one_rule(&SHAPES, condition);
    let reply = r#"{"title": "t", "pairs": [{"question": "a", "hard": true},
        {"question": "b", "hard": false}, {"question": "a", "hard": true}]}"#;
    let expected = ["title=t", "pairs[].question=a", "pairs[].question=b"];
    assert_eq!(tested_values(&document, reply), expected);
    assert_eq!(tested_values(&korean(&document), reply), expected);
    assert_eq!(tested_values(&document, r#"{"title": "t"}"#), ["title=t"]);
    assert_eq!(tested_values(&document, "{}"), [""; 0]);
}

#[test]
fn the_name_of_a_value_outlasts_the_names_in_the_document() {
    let named = [SHAPES[0], SHAPES[1], "`plain` means lower case of `title`"];
    let reply = r#"{"title": "T"}"#;
    for document in [
        one_rule(&named, "`plain` was already passed"),
        one_rule(
            &SHAPES,
            "lower case of `submission`.`title` was already passed",
        ),
    ] {
        assert_eq!(tested_values(&document, reply), ["LowerCase(title)=t"]);
    }
}

#[test]
fn what_could_let_a_repeat_through_is_refused() {
    for (condition, code) in [
        ("`pairs`.`question` was already passed", "list-as-one-value"),
        ("now was already passed", "misplaced-already-passed"),
        ("`title` was not already passed", "unsaid-absence"),
    ] {
        assert_eq!(errors(&one_rule(&SHAPES, condition)), [code]);
    }
}

#[test]
fn an_example_says_what_was_passed() {
    let document = one_rule(&SHAPES, "`title` was already passed ignoring case");
    for heading in ["already passed", "`title` was already passed"] {
        let table = format!(
            "| title | {heading} | verdict |\n|---|---|---|\n| a | | PASS |\n| a | true | FAIL |\n\
             | a | false | PASS |\n| a | A | FAIL |\n| a | `[\"b\"]` | PASS |\n"
        );
        assert_eq!(failed_examples(&document, &table), [""; 0]);
    }
}
