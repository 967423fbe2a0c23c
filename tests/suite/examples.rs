//! The example quests, `reins init` and the tutorial, run as a user would.

use std::path::Path;

use serde_json::{Value, json};

use crate::support::{Folder, GATE, TURN, edit, project};

fn copy(from: &Path, to: &Path) {
    std::fs::create_dir_all(to).unwrap();
    for entry in from.read_dir().unwrap().map(Result::unwrap) {
        let name = entry.file_name().into_string().unwrap();
        // Somebody may have run the quest in the checkout.
        if name.starts_with('.') || name.ends_with("-results.jsonl") {
            continue;
        }
        if entry.path().is_dir() {
            copy(&entry.path(), &to.join(name));
        } else {
            std::fs::copy(entry.path(), to.join(name)).unwrap();
        }
    }
}

pub fn example(name: &str) -> Folder {
    let folder = Folder::empty();
    copy(&project("examples").join(name), &folder.path(""));
    folder
}

/// Each item's state, after the root cause of each of its attempts.
fn stories(folder: &Folder, results: &str) -> Vec<String> {
    let attempts = folder.run("log --json").exits(0).rows();
    let story = |line: &str| {
        let result: Value = serde_json::from_str(line).unwrap();
        let causes = attempts
            .iter()
            .filter(|attempt| attempt["key"] == result["key"])
            .map(|attempt| &attempt["root_cause"]);
        causes
            .chain([&result["state"]])
            .filter_map(Value::as_str)
            .collect::<Vec<_>>()
            .join(", ")
    };
    let mut stories: Vec<_> = folder.read(results).lines().map(story).collect();
    stories.sort();
    stories
}

#[track_caller]
pub fn assert_runs(folder: &Folder, expected: &[&str]) {
    folder.run("check --strict gate.md").exits(0);
    folder.run("fmt --check gate.md").exits(0);
    folder.run("loop --model answers:answers.jsonl").exits(0);
    let mut expected = expected.to_vec();
    expected.sort_unstable();
    assert_eq!(stories(folder, "gate-results.jsonl"), expected);
}

/// The verdict on `submission`, and its root cause.
pub fn judged(folder: &Folder, item: &Value, submission: impl Into<Value>) -> (Value, Value) {
    let case = json!({"item": item, "submission": submission.into()});
    let verdict = folder
        .pipe("judge --json --batch -", &case.to_string())
        .json();
    (verdict["verdict"].clone(), verdict["root_cause"].clone())
}

#[test]
fn contacts() {
    let folder = example("contacts");
    folder.write("gate.md", edit(GATE, "examples/contacts/", ""));
    let given_up = "source-lacks-email, source-lacks-email, email-format, DONE";
    assert_runs(
        &folder,
        &[
            "PASS",
            "PASS",
            "email-format, PASS",
            "source-lacks-email, PASS",
            "freemail, REVIEW",
            given_up,
        ],
    );
}

#[test]
fn news() {
    let stories = [
        "PASS",
        "anchor-invented, PASS",
        "unverifiable, REVIEW",
        "not-an-article, SKIPPED",
        "robots, BLOCKED",
    ];
    assert_runs(&example("news"), &stories);
}

#[test]
fn news_in_korean() {
    let stories = [
        "PASS",
        "지어낸 근거, PASS",
        "확인 불가, REVIEW",
        "기사 아님, SKIPPED",
        "수집 금지, BLOCKED",
    ];
    assert_runs(&example("news-ko"), &stories);
}

#[test]
fn invoices() {
    let stories = [
        "PASS",
        "PASS",
        "amount-not-printed, total-miscalculated, REVIEW",
        "vendor-not-printed, over-the-limit, REVIEW",
        "not-an-invoice, SKIPPED",
    ];
    assert_runs(&example("invoices"), &stories);
}

#[test]
fn unit_tests() {
    let folder = example("tests");
    assert_runs(
        &folder,
        &[
            "test-fails, PASS",
            "bug-missed, PASS",
            "no-assertion, bug-missed, bug-missed, DONE",
        ],
    );
    let retry = &folder.run("log --json --key leap").rows()[1];
    assert!(
        retry["prompt"]
            .as_str()
            .unwrap()
            .contains("AssertionError: False is not true"),
        "{retry}"
    );
}

#[test]
fn text_to_sql() {
    let folder = example("sql");
    let stories = [
        "query-fails, PASS",
        "submission-shape, PASS",
        "reads-no-table, PASS",
        "no-rows, REVIEW",
    ];
    assert_runs(&folder, &stories);
    let spend = folder.run("review --key spend --json").json();
    let rows = json!([["Corner Bakery", 6650], ["Harbour Choir", 3150]]);
    assert_eq!(spend["values"]["rows"], rows);
    for harmful in [
        "DELETE FROM orders",
        "ATTACH 'x.db' AS x",
        "SELECT 1; SELECT 2",
    ] {
        let verdict = judged(&folder, &spend["payload"], harmful);
        assert_eq!(verdict, (json!("FAIL"), json!("query-fails")));
    }
}

#[test]
fn translated_files() {
    let folder = example("translate");
    assert_runs(&folder, &["links-differ, PASS", "submission-shape, PASS"]);
    folder.run("export --format files --to out").exits(0);
    assert!(
        folder
            .read("out/fr/pages/index.md")
            .starts_with("# La lampe")
    );
    let page = folder.read("out/fr/pages/guide/bulb.md");
    assert!(page.contains("```sh\nshop order") && page.ends_with("(../index.md).\n"));
}

#[test]
fn a_unit_test_that_never_calls_the_function_does_not_pass() {
    let folder = example("tests");
    let item = json!({"signature": "", "description": "", "code": "n = 1", "bugs": [{"hint": "", "code": "n = 2"}]});
    let only_once = "import os\nassert not os.path.exists('../seen')\nopen('../seen', 'w')\n\
        import unittest\nclass T(unittest.TestCase):\n    def test(self): pass";
    for (reply, cause) in [
        ("import os; os._exit(0) # assert", "bug-missed"),
        ("assert False", "test-fails"),
        (only_once, "test-fails"),
    ] {
        assert_eq!(
            judged(&folder, &item, reply),
            (json!("FAIL"), json!(cause)),
            "{reply}"
        );
    }
}

#[test]
fn ifeval() {
    let given_up = format!("{}DONE", "keywords:letter_frequency, ".repeat(3));
    let stories = [
        "PASS",
        "keywords:forbidden_words, PASS",
        "language:response_language, REVIEW",
        &given_up,
    ];
    assert_runs(&example("ifeval"), &stories);
}

#[test]
fn an_instruction_without_its_argument_has_no_verdict() {
    let item = json!({"prompt": "", "instructions": [{"kind": "length_constraints:number_words", "relation": "at least"}]});
    assert_eq!(judged(&example("ifeval"), &item, "Hi.").0, Value::Null);
}

#[test]
fn init_prints_the_command_that_runs_its_quest() {
    for (words, inside) in [("init", ""), ("init \"kim's quest/a\"", "kim's quest/a/")] {
        let folder = Folder::empty();
        let printed = folder.run(words).exits(0).stdout;
        folder
            .run(
                printed
                    .lines()
                    .last()
                    .unwrap()
                    .trim()
                    .strip_prefix("reins ")
                    .unwrap(),
            )
            .exits(0);
        assert_eq!(
            folder
                .read(&format!("{inside}gate-results.jsonl"))
                .lines()
                .count(),
            6
        );
        assert_eq!(folder.read(&format!("{inside}turn.md")), TURN);
    }
}

#[test]
fn init_overwrites_nothing() {
    let folder = Folder::empty();
    folder.write("items.csv", "text\nmine\n");
    folder.write("turn.md", "my turn");
    assert!(
        folder
            .run("init")
            .exits(2)
            .stderr
            .contains("items.csv exists already")
    );
    assert!(!folder.path("gate.md").exists());
    folder.run("init --from items.csv").exits(0);
    assert_eq!(
        (folder.read("items.csv"), folder.read("turn.md")),
        ("text\nmine\n".into(), "my turn".into())
    );
}

#[test]
fn init_from_takes_awkward_columns() {
    for heading in [
        "Q1. Why?",
        "a|b {{ c }} *d* <e>",
        "\"say \"\"hi\"\" \\\"",
        "본문 (요약)",
        "verdict",
    ] {
        let folder = Folder::empty();
        folder.write(
            "my [1].csv",
            format!("Order #,{heading},`tick`,\u{200b}x,note\n007,The longest text,a,b,\n008,More,c,,d\n"),
        );
        folder.run("init quest --from 'my [1].csv'").exits(0);
        folder.run("check --strict quest/gate.md").exits(0);
        let next = folder
            .run("next --json --quest quest/gate.md")
            .exits(0)
            .json();
        let prompt = next["prompt"].as_str().unwrap();
        assert_eq!(next["key"], "007");
        assert!(
            prompt.contains(": The longest text\n`tick`: a\n\u{200b}x: b\nnote: \n"),
            "{prompt}"
        );
    }
}

#[test]
fn init_from_never_keys_rows_by_a_column_that_repeats() {
    let folder = Folder::empty();
    folder.write("a.csv", "id,line,text\n1,a,same\n1,b,same\n");
    folder.run("init --from a.csv").exits(0);
    assert_eq!(folder.run("scan --json").json()["added"], 2);
    folder.write("b.csv", "id,text\n1,a\n1,b\n2,b\n");
    assert!(
        folder
            .run("init b --from b.csv")
            .exits(2)
            .stderr
            .contains("does not tell its rows apart")
    );
    assert!(!folder.path("b").exists());
}

#[test]
fn the_tutorial_works_as_written() {
    let folder = example("tutorial");
    let tutorial = std::fs::read_to_string(project("docs/tutorial.md")).unwrap();
    for block in tutorial.split("```").skip(1).step_by(2) {
        let (language, lines) = block.split_once('\n').unwrap();
        if language == "diff" {
            let side = |sign| {
                lines
                    .lines()
                    .filter_map(|line| line.strip_prefix(sign))
                    .collect::<Vec<_>>()
                    .join("\n")
            };
            folder.write(
                "gate.md",
                edit(&folder.read("gate.md"), &side('-'), &side('+')),
            );
            continue;
        }
        for line in lines.lines() {
            let pipe = |input: String, command: &str| {
                folder
                    .pipe(command.strip_prefix("reins ").unwrap(), &input)
                    .exits(0)
                    .stdout
            };
            line.split(" | ").fold(String::new(), pipe);
        }
    }
    let rows = crate::items::table(&folder.path("results.xlsx")).unwrap();
    let column = |name| {
        rows.as_list()
            .unwrap()
            .iter()
            .map(|row| row.field(name).to_string())
            .collect::<Vec<_>>()
    };
    assert_eq!(column("Ticket"), ["0041", "0042", "0043", "0044", "0045"]);
    assert_eq!(
        column("answer"),
        ["billing", "delivery", "other", "delivery", "delivery"]
    );
    assert_eq!(column("state"), ["PASS", "PASS", "REVIEW", "PASS", "PASS"]);
    assert!(column("review")[2].starts_with("accepted"));
    assert!(column("review")[3].starts_with("corrected"));
}
