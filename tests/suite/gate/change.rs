//! What a gate can read of a repository, and the commands that items hold.

use super::*;

fn in_repository(definitions: &[&str], condition: &str) -> String {
    format!(
        "---\nrepository: .\n---\n{}",
        one_rule(definitions, condition)
    )
}

fn command(words: &[&str], within_seconds: u64) -> Question {
    Question::Command {
        words: words.iter().map(|&word| word.into()).collect(),
        within_seconds,
    }
}

fn json(text: &str) -> Answer {
    Answer::Value(Value::from_json(text).unwrap())
}

#[test]
fn a_ground_before_the_change_screens_an_item() {
    for ending in ["before the change within 5s", "within 5s before the change"] {
        let before =
            format!("`before` means the outcome of command `lint {{{{ item.path }}}}` {ending}");
        let document = in_repository(&[&before], "`before`.`exit code` equals 0")
            .replace("counter rule", "counter rule, level skip");
        for document in [korean(&document), document] {
            let gate = gate_of(&document);
            let context = JudgeContext {
                item: &Value::from_json(r#"{"path": "a.py"}"#).unwrap(),
                now: &"".into(),
                answers: &Answers::default(),
            };
            let question = Question::BeforeChange(Box::new(command(&["lint", "a.py"], 5)));
            assert_eq!(gate.commands(context), std::slice::from_ref(&question));
            assert_eq!(gate.screen(context), Some(GateStep::Ask(question)));
        }
    }
}

#[test]
fn a_task_reads_only_what_comes_before_the_change() {
    for (meaning, expected) in [
        ("the file at \"a\" before the change", &[][..]),
        ("the file at \"a\"", &["bad-template"]),
        ("count of `change`.`paths`", &["bad-template"]),
    ] {
        let document = in_repository(&[&format!("`shown` means {meaning}")], "`shown` is empty");
        assert_eq!(
            errors(&document.replace("Answer.", "{{ define.shown }}")),
            expected
        );
    }
}

#[test]
fn only_a_repository_has_a_change() {
    let before = ["`old` means the file at \"a\" before the change"];
    assert_eq!(
        errors(&one_rule(&before, "`old` is empty")),
        ["no-repository"]
    );
    assert_eq!(
        errors(&one_rule(&[], "`change`.`paths` is empty")),
        ["unknown-name"]
    );

    let field = ["`submission` means\n  - has `change` as Number"];
    let condition = "`change` is less than 0";
    assert_eq!(
        outcome(&one_rule(&field, condition), "{}", r#"{"change": -1}"#),
        "FAIL wrong"
    );
    assert_eq!(
        errors(&in_repository(&field, condition)),
        ["duplicate-name"]
    );
}

#[test]
fn rules_read_the_change_by_either_name() {
    let change =
        r#"{"paths": ["a"], "added lines": ["x", "y  # noqa"], "removed lines": [], "files": []}"#;
    for lines in ["`change`.`added lines`", "`변경`.`추가된 줄들`"] {
        let condition = format!("any of {lines} as `line` satisfies `line` contains \"noqa\"");
        let gate = gate_of(&in_repository(&[], &condition));
        let (judgment, asked) = inquire(&gate, "{}", "", |_| json(change));
        assert_eq!(asked, [Question::Change]);
        let GateStep::Verdict(verdict) = judgment else {
            panic!("{judgment:?}");
        };
        assert_eq!(verdict.facts[0].place, "change.added lines[1]");
        assert_eq!(verdict.facts[0].actual, "y  # noqa");
    }
}

#[test]
fn a_misleading_test_of_the_change_is_refused() {
    for (condition, code) in [
        (
            "`change`.`added lines` contains \"noqa\"",
            "list-as-one-value",
        ),
        (
            "`change`.`files`.`status` contains \"removed\"",
            "never-matches",
        ),
        ("`change`.`lines` is empty", "unknown-name"),
    ] {
        assert_eq!(errors(&in_repository(&[], condition)), [code]);
    }
    gate_of(&in_repository(&[], "`change`.`added lines` is empty"));
}

#[test]
fn examples_supply_any_part_of_the_change() {
    let condition = "\n  - `change`.`paths` is empty\n  - or \"x\" is in `change`.`added lines`";
    let table = r#"| change.paths | 변경.추가된 줄들 | change.files | verdict |
|---|---|---|---|
| `["a"]` | | | PASS |
| `[]` | | | FAIL |
| `["a"]` | `["x"]` | | FAIL |
| | | `[{"path": "a"}]` | PASS |
| | | `[{"path": "a", "added lines": ["x"]}]` | FAIL |
"#;
    assert_eq!(
        failed_examples(&in_repository(&[], condition), table),
        [""; 0]
    );
}

#[test]
fn an_item_holds_its_own_command() {
    let definitions = [
        "`item` means\n  - may have `check` as Text",
        "`run` means the outcome of the command in `item`.`check`",
    ];
    let document = one_rule(&definitions, "`run`.`exit code` does not equal 0");
    let gate = gate_of(&korean(&document));
    let run = |check: Value| {
        let item = Value::object([("check", check)]).to_json();
        let (judgment, asked) = inquire(&gate, &item, "", |_| json(r#"{"exit code": 0}"#));
        (summary(&judgment), asked)
    };
    let words = ["sh", "-c", "a && b", ";", "$HOME"];
    let expected = ("PASS".to_owned(), vec![command(&words, 60)]);
    assert_eq!(run(r"sh -c 'a && b' \; $HOME".into()), expected);

    assert_eq!(run(Value::Null).0, "TROUBLE");
    for check in [
        "",
        " ",
        "''",
        "say 'a",
        "true && false",
        "true|false",
        "true; false",
        "a\nb",
        "a >b",
    ] {
        assert_eq!(
            run(check.into()),
            ("TROUBLE".to_owned(), Vec::new()),
            "{check}"
        );
    }
}

#[test]
fn a_reply_or_a_ground_cannot_choose_the_command() {
    for line in ["`submission`", "`script`"] {
        let run = format!("`run` means the outcome of the command in {line}");
        let definitions = ["`script` means the file at \"a\"", &run];
        let document = one_rule(&definitions, "`run`.`exit code` does not equal 0");
        assert_eq!(errors(&document), ["bad-command"]);
    }
}
