//! The accuracy that `status` gives.

use serde_json::{Value, json};

use super::{labelled, numbers, parity};
use crate::log::postgres_url;
use crate::support::Folder;

fn accuracy(folder: &Folder) -> Value {
    folder.run("status --json").exits(0).json()["accuracy"].clone()
}

#[test]
fn status_counts_right_and_wrong_passes_and_the_right_replies_that_failed() {
    let label = |n| if n < 8 { parity(n) } else { " " };
    let items = (0..10).map(|n| json!({"id": format!("k{n}"), "label": label(n)}));
    let folder = labelled("Go.", items);
    folder.scripted("model", 10, |n| match n {
        0 => vec![json!({"kind": "even", "note": "x"}); 3],
        1 => vec![
            json!({"kind": "even", "note": "x"}),
            json!({"kind": " ODD"}),
        ],
        2 => vec![json!({"kind": "odd"})],
        _ => vec![json!({"kind": "even"})],
    });
    folder.run("loop --model answers:model").exits(0);
    let expected = json!({
        "right": 3, "wrong": 4, "unlabelled": 2,
        "confusions": [
            {"field": "kind", "truth": "odd", "answer": "even", "count": 3},
            {"field": "kind", "truth": "even", "answer": "odd", "count": 1},
        ],
        "right_replies_failed": {"noted": 3},
    });
    assert_eq!(accuracy(&folder), expected);
    let shown = folder.run("status").stdout;
    for line in [
        "Accuracy: 42% of the labelled PASSes, 3 right and 4 wrong",
        "kind was \"even\" and should be \"odd\" (3)",
        "Right replies that a rule failed: noted (3)",
    ] {
        assert!(shown.contains(line), "{shown}");
    }

    std::fs::remove_file(folder.path("gate.md")).unwrap();
    assert_eq!(accuracy(&folder), expected);
}

#[test]
fn truth_can_be_named_after_the_run() {
    let folder = numbers(2);
    folder.reword("truth: {kind: label}", "jobs: 1");
    folder.scripted("model", 2, |_| vec![json!({"kind": "odd"})]);
    folder.run("loop --model answers:model").exits(0);
    assert_eq!(accuracy(&folder), Value::Null);
    folder.reword("jobs: 1", "truth: {kind: label}");
    assert_eq!(accuracy(&folder)["wrong"], 1);
    folder.run("verify").exits(0);
}

#[test]
fn a_label_is_read_as_a_cell_of_the_answers_type() {
    for (kind, cell, right, wrong) in [
        ("Number", "\"1,200.50\"", json!(1200.5), json!(1.2)),
        ("Integer", "007", json!(7), json!(70)),
        ("Text", "007", json!("007"), json!("7")),
        ("Boolean", "Yes", json!(true), json!(false)),
        (
            "Date",
            "31/01/2027",
            json!("2027-01-31"),
            json!("2027-01-30"),
        ),
        ("one of \"a b\", \"c\"", " A B", json!("a b"), json!("c")),
        ("list of Text", "\"b, a\"", json!(["a", "b"]), json!(["a"])),
        (
            "list of Integer",
            "\"[2, 1]\"",
            json!([1, 2]),
            json!([1, 2, 2]),
        ),
    ] {
        let folder = labelled("Go.", []);
        folder.reword("`kind` as Text", &format!("`kind` as {kind}"));
        folder.reword("items.jsonl", "items.csv");
        folder.write("items.csv", format!("id,Label\nk0,{cell}\nk1,{cell}\n"));
        folder.scripted("model", 2, |n| vec![json!({"kind": ([&right, &wrong][n])})]);
        folder.run("loop --model answers:model").exits(0);
        let found = accuracy(&folder);
        assert_eq!([&found["right"], &found["wrong"]], [1, 1], "{kind}");
    }
}

#[test]
fn a_reply_that_is_text_is_the_answer() {
    let folder = numbers(2);
    let gate = crate::support::quest(
        &[],
        &[],
        &["`r` when `submission` is empty"],
        &["`r` is a counter rule"],
    );
    folder.write(
        "gate.md",
        format!("---\nitems: items.jsonl\ntruth: {{answer: label}}\n---\n{gate}"),
    );
    folder.run("loop --model 'exec:echo Even'").exits(0);
    let found = accuracy(&folder);
    assert_eq!([&found["right"], &found["wrong"]], [1, 1]);
}

#[test]
fn the_counts_that_are_kept_follow_decisions_and_redos_on_postgres() {
    let mut folder = numbers(300);
    if let Some(url) = postgres_url(&folder) {
        folder.env.push(("REINS_SESSION".into(), url));
        change_a_log_whose_counts_are_kept(&folder);
    }
}

/// Takes 300 [`numbers`] through locks, decisions and redos, and checks the counts after each.
fn change_a_log_whose_counts_are_kept(folder: &Folder) {
    folder.scripted("lazy", 300, |_| vec![json!({"kind": "even"})]);
    folder.scripted("good", 300, |n| vec![json!({"kind": parity(n)})]);
    let counts_after = |commands: &[&str]| {
        for command in commands {
            assert!(matches!(folder.run(command).code, Some(0 | 3)), "{command}");
        }
        let found = accuracy(folder);
        let confused = found["confusions"][0]["count"].as_u64().unwrap_or(0);
        assert_eq!(found["wrong"], confused);
        [found["right"].clone(), found["wrong"].clone()]
    };
    let files = || std::fs::read_dir(folder.path(".reins")).unwrap().flatten();
    let is_kept = || files().any(|file| file.file_name().to_string_lossy().starts_with("accuracy"));

    assert_eq!(
        counts_after(&["loop --model answers:lazy --max-items 250"]),
        [125, 125]
    );
    assert!(is_kept());
    let more = [
        "loop --model answers:lazy",
        "review --key k1 --reject",
        "review --key k299 --reject",
    ];
    assert_eq!(counts_after(&more), [150, 150]);
    assert_eq!(
        counts_after(&["redo --rejected", "redo --key k0"]),
        [149, 148]
    );
    assert_eq!(counts_after(&["loop --model answers:good"]), [152, 148]);
}

#[test]
fn the_counts_that_are_kept_are_not_taken_for_a_new_log_or_setting() {
    let folder = numbers(300);
    change_a_log_whose_counts_are_kept(&folder);
    for ending in ["", "-wal", "-shm"] {
        std::fs::remove_file(folder.path(&format!(".reins/gate.db{ending}"))).ok();
    }
    std::fs::remove_file(folder.path("gate-results.jsonl")).unwrap();
    folder.run("loop --model answers:good").exits(0);
    assert_eq!(accuracy(&folder)["right"], 300);
    folder.reword("{kind: label}", "{note: label}");
    assert_eq!(accuracy(&folder)["wrong"], 300);
}
