//! `was already passed`, against a Log.

use serde_json::json;

use crate::support::{Folder, Run, edit, quest};

const REPEAT: &str = "`repeat` when `question` was already passed ignoring case";
const DOUBT: &str = r#"`doubt` when `question` contains "maybe""#;

/// A quest of the items `k0`, `k1`..., which refuses a repeat and sends a "maybe" to review.
fn questions(items: usize) -> Folder {
    let case = [
        "`repeat` is a counter rule",
        "`doubt` is a counter rule, level review",
    ];
    let gate = quest(&["has `question` as Text"], &[], &[REPEAT, DOUBT], &case);
    let folder = Folder::empty();
    folder.write("gate.md", format!("---\nitems: items.csv\n---\n\n{gate}"));
    let rows: String = (0..items).map(|n| format!("k{n},x\n")).collect();
    folder.write("items.csv", format!("id,topic\n{rows}"));
    folder
}

fn ask(folder: &Folder, key: &str, question: &str) -> Run {
    let reply = json!({ "question": question }).to_string();
    folder.pipe(&format!("submit --key {key}"), &reply)
}

#[track_caller]
fn assert_repeat(run: Run) {
    let run = run.exits(1);
    assert!(
        (run.stdout.clone() + &run.stderr).contains("repeat"),
        "{run:?}"
    );
}

#[test]
fn a_value_is_free_again_once_its_answer_is_gone() {
    let folder = questions(4);
    ask(&folder, "k0", "Why?").exits(0);
    assert_repeat(ask(&folder, "k1", " WHY? "));

    folder.run("review --key k0 --reject").exits(0);
    ask(&folder, "k1", "why?").exits(0);
    assert_repeat(folder.run("review --key k0 --accept"));

    folder.run("redo --key k1").exits(0);
    ask(&folder, "k2", "Why?").exits(0);

    folder.run("review --key k2 --set question=How?").exits(0);
    assert_repeat(ask(&folder, "k3", "how?"));
    ask(&folder, "k3", "Why?").exits(0);
    folder.run("verify").exits(0);
}

#[test]
fn of_two_equal_replies_in_review_one_can_be_accepted() {
    let folder = questions(2);
    ask(&folder, "k0", "maybe");
    ask(&folder, "k1", "maybe");
    assert_eq!(folder.states(), "REVIEW 2");
    folder.run("review --key k1 --accept").exits(0);
    assert_repeat(folder.run("review --key k0 --accept"));
    folder.run("verify").exits(0);
}

#[test]
fn a_sheet_cannot_correct_two_items_to_one_value() {
    let folder = questions(2);
    ask(&folder, "k0", "first").exits(0);
    ask(&folder, "k1", "second").exits(0);
    folder.run("export --to all.csv").exits(0);
    let sheet = folder.read("all.csv");
    folder.write(
        "all.csv",
        edit(&edit(&sheet, "first", "same"), "second", "same"),
    );
    assert_repeat(folder.run("review --from all.csv"));
    assert!(!folder.run("export --to -").stdout.contains("same"));
}

#[test]
fn answers_from_before_the_rule_count_in_a_copy_too() {
    let folder = questions(3);
    let gate = folder.read("gate.md");
    folder.write(
        "gate.md",
        edit(&gate, REPEAT, "`repeat` when `question` is empty"),
    );
    ask(&folder, "k0", "Why?").exits(0);
    folder.write("gate.md", gate);
    assert_repeat(ask(&folder, "k1", "Why?"));

    folder.run("copy --to other.db").exits(0);
    let submit = "submit --key k2 --session other.db --out other.jsonl";
    assert_repeat(folder.pipe(submit, r#"{"question": "Why?"}"#));
}

#[test]
fn verify_finds_a_repeat_that_a_damaged_index_let_through() {
    let folder = questions(2);
    ask(&folder, "k0", "Why?").exits(0);
    let log = rusqlite::Connection::open(folder.path(".reins/gate.db")).unwrap();
    assert_eq!(log.execute("DELETE FROM passed", []), Ok(1));
    ask(&folder, "k1", "Why?").exits(0);
    assert!(
        folder
            .run("verify")
            .exits(1)
            .stdout
            .contains("passed as new")
    );
}

/// Three loops of many jobs are given the same few values. Each value passes once, and no reply is
/// dropped or asked for twice.
fn race(session: &str) {
    const ITEMS: usize = 240;
    let folder = questions(ITEMS);
    let line = |n: usize| {
        let replies = [n / 8, 1000 + n / 2, 2000 + n];
        let answers = replies.map(|it| json!({"question": format!("q{it}")}).to_string());
        format!("{}\n", json!({"key": format!("k{n}"), "answers": answers}))
    };
    folder.write("answers.jsonl", (0..ITEMS).map(line).collect::<String>());
    folder.run(&format!("scan {session}")).exits(0);

    let work = format!("loop --model answers:answers.jsonl --jobs 16 {session}");
    for mut worker in [(); 3].map(|()| folder.start(&work)) {
        assert_eq!(worker.code(), Some(0));
    }
    let attempts = folder.run(&format!("log --json {session}")).rows();
    let replies = |verdict: &str| {
        let judged = attempts.iter().filter(|it| it["verdict"] == verdict);
        judged.map(|it| it["reply"].to_string()).collect::<Vec<_>>()
    };
    let passed: std::collections::HashSet<_> = replies("PASS").into_iter().collect();
    assert_eq!((passed.len(), replies("PASS").len()), (ITEMS, ITEMS));
    assert!(replies("FAIL").len() >= ITEMS * 7 / 8);
    assert!(replies("FAIL").iter().all(|reply| passed.contains(reply)));
    folder.run(&format!("verify {session}")).exits(0);
}

#[test]
fn no_value_passes_twice_on_sqlite() {
    race("");
}

#[test]
fn no_value_passes_twice_on_postgres() {
    if let Ok(url) = std::env::var("REINS_TEST_POSTGRES") {
        let started = jiff::Timestamp::now().as_millisecond();
        race(&format!("--session {url}?quest=passed_{started}"));
    }
}
