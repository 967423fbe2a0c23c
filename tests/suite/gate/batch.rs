//! Judging many replies at once: `judge --batch`, and the referee beneath it.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use serde_json::json;
use tangeul::{Interrupt, Referee, Value};

use crate::support::{Folder, quest};

fn gate() -> String {
    quest(
        &["has `n` as Integer", "may have `note` as Text"],
        &[],
        &["`other` when `n` does not equal `item`.`n`"],
        &["`other` is a counter rule"],
    )
}

fn folder() -> Folder {
    let folder = Folder::empty();
    folder.write("gate.md", gate());
    folder
}

/// A line that fails with `n` as its fact. The padding makes some thousands of them a few blocks.
fn failing_line(n: usize) -> String {
    let line = json!({"item": {"n": -1}, "submission": {"n": n}, "padding": "~".repeat(n % 900)});
    format!("{line}\n")
}

#[test]
fn verdicts_keep_their_order_and_stop_at_a_bad_line() {
    let folder = folder();
    let lines: String = (0..6000).map(failing_line).collect();
    let after = failing_line(0);
    folder.write(
        "batch.jsonl",
        format!("{lines}\r\n{{\"item\": 1}}\n{after}"),
    );
    let run = folder.run("judge --json --batch batch.jsonl").exits(2);
    let rows = run.rows();
    assert_eq!(rows.len(), 6000);
    for (n, row) in rows.iter().enumerate() {
        assert_eq!(row["facts"][0]["actual"], n.to_string());
    }
    let why = "batch.jsonl, line 6002: missing field `submission`";
    assert!(run.stderr.contains(why), "{}", run.stderr);
}

#[test]
fn a_line_may_be_longer_than_a_block_or_have_no_ending() {
    let long = json!({"item": {"n": 1}, "submission": {"n": 1, "note": "~".repeat(3 << 20)}});
    let lines = format!("{}{long}\n{}", failing_line(7), failing_line(8).trim_end());
    let rows = folder().pipe("judge --json --batch -", &lines).rows();
    let verdicts: Vec<_> = rows.iter().map(|row| &row["verdict"]).collect();
    assert_eq!(verdicts, ["FAIL", "PASS", "FAIL"]);
}

#[test]
fn a_caller_who_waits_gets_each_verdict() {
    let folder = folder();
    let mut command = folder.command("judge --json --batch -");
    command.stdin(Stdio::piped()).stdout(Stdio::piped());
    command.stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    let mut input = child.stdin.take().unwrap();
    let mut verdicts = BufReader::new(child.stdout.take().unwrap()).lines();
    for n in 0..3 {
        input.write_all(failing_line(n).as_bytes()).unwrap();
        let verdict = verdicts.next().unwrap().unwrap();
        assert!(verdict.contains(&format!(r#""actual":"{n}""#)), "{verdict}");
    }
    // It ends at a bad line, though its input is still open.
    input.write_all(b"nonsense\n").unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(2));
}

#[test]
fn a_submission_is_judged_alike_as_json_and_as_a_string() {
    let deep = format!(r#"{{"n": 1, "x": {}{}}}"#, "[".repeat(300), "]".repeat(300));
    let replies = [
        r#"{"n": 1}"#,
        r#"{ "note" : "é\n", "x": [{}], "\u006e" : 1.0 }"#,
        r#"{"n": "1", "note": 5}"#,
        r#"{"n": 1, "n": 1}"#,
        r#"{"n": 1, "note": "\frac"}"#,
        r#"{"n": 1, "note": "\ud800"}"#,
        r#"{"n": 1e400}"#,
        r#"[{"n": 1}]"#,
        "{}",
        "null",
        &deep,
    ];
    let judged = |write: fn(&str) -> String| {
        let line = |reply| {
            format!(
                "{{\"submission\": {}, \"item\": {{\"n\": 1}}}}\n",
                write(reply)
            )
        };
        let lines = replies.map(line).concat();
        folder().pipe("judge --json --batch -", &lines).rows()
    };
    let rows = judged(str::to_owned);
    assert_eq!(rows, judged(|reply| json!(reply).to_string()));
    let passed: Vec<_> = rows.iter().map(|row| row["verdict"] == "PASS").collect();
    assert_eq!(passed, [&[true; 2][..], &[false; 9]].concat());
}

#[test]
fn a_line_that_says_two_things_is_refused() {
    for (line, why) in [
        (r#"{"submission": {}, "submission": {}}"#, "duplicate field"),
        (r#"{"item": 1, "item": 2, "submission": {}}"#, "duplicate"),
        (r#"{"item": {"n": 1, "n": 2}, "submission": {}}"#, "twice"),
        (r#"{"submission": {}} {}"#, "trailing characters"),
    ] {
        let run = folder().pipe("judge --batch -", line).exits(2);
        assert!(run.stderr.contains(why), "{}", run.stderr);
    }
}

#[test]
fn many_are_judged_as_each_alone() {
    let referee = Referee::from_text(&gate(), ".", None).unwrap();
    let pair = |n: usize| {
        let item = Value::object([("n", (n - n % 3).into())]);
        (item, format!(r#"{{"n": {n}}}"#))
    };
    let now = "2027-01-01T00:00:00Z".into();
    for count in [0, 1, 2, 1001] {
        let pairs: Vec<_> = (0..count).map(pair).collect();
        let alone = pairs.iter().map(|(item, reply)| referee.judge(item, reply));
        assert_eq!(referee.judge_many(&pairs, &now), Vec::from_iter(alone));
    }
    assert!(!referee.may_wait());
}

#[test]
fn an_interrupt_stops_only_the_clone_that_was_given_it() {
    let folder = Folder::empty();
    folder.write("words.txt", "yes");
    let gate = quest(
        &[],
        &["`words` means the file at \"words.txt\""],
        &["`r` when `words` does not contain `submission`"],
        &["`r` is a counter rule"],
    );
    let referee = Referee::from_text(&gate, folder.path(""), None).unwrap();
    assert!(referee.may_wait());
    let interrupt = Interrupt::default();
    referee.clone().stop_on(interrupt.clone());
    interrupt.raise();
    assert_eq!(referee.judge(&Value::Null, "yes").to_string(), "PASS.");
}
