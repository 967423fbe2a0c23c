//! `export`, `review` and `copy`.

use serde_json::json;

use super::right;
use crate::support::Folder;

/// `k0` is PASS, `k1` REVIEW, `k2` DONE and `k3` open.
fn worked() -> Folder {
    let folder = Folder::contacts(4);
    folder.prepare_answers(3, |n| {
        [
            vec![right(0)],
            vec!["u1@gmail.com".into()],
            vec!["x".into(); 3],
        ][n]
            .clone()
    });
    folder
        .run("loop --model answers:answers.jsonl --max-items 3")
        .exits(0);
    folder
}

#[test]
fn a_result_has_the_item_and_only_a_submission_that_was_accepted() {
    let mut results = worked().result_lines();
    let done = results[2].as_object_mut().unwrap();
    assert!(
        done.remove("collected_at")
            .unwrap()
            .as_str()
            .unwrap()
            .ends_with('Z')
    );
    assert_eq!(done.remove("gate").unwrap().as_str().unwrap().len(), 64);
    let reason = "email-format: email (expected valid email format, got x)";
    let log = [1, 2, 3].map(|n| json!({"try": n, "outcome": "FAIL", "reason": reason}));
    let payload = json!({"id": "k2", "source": "Write to u2@example.com or u2@gmail.com."});
    assert_eq!(
        results[2],
        json!({"key": "k2", "state": "DONE", "tries": 3, "verdict": "FAIL", "reason": reason, "log": log, "payload": payload, "root_cause": "email-format"})
    );
    assert_eq!(results[1]["submission"], json!({"email": "u1@gmail.com"}));
}

#[test]
fn a_review_shows_in_snapshots_and_the_results_and_leaves_the_state() {
    let folder = worked();
    for refused in [
        "--key k2 --accept",
        "--key k3 --reject",
        "--accept",
        "--key k1 --accept --reject",
        "--key k1 --note why",
    ] {
        folder.run(&format!("review {refused}")).exits(2);
    }
    folder.run("review --key k1 --accept").exits(0);
    folder
        .run("review --key k1 --reject --by kim --note 'not theirs'")
        .exits(0);
    let listed = folder.run("review --json").exits(0).json();
    assert_eq!(listed["state"], "REVIEW");
    assert_eq!(
        listed["review"],
        json!({"accepted": false, "note": "not theirs", "by": "kim", "corrected": false})
    );
    assert_eq!(folder.result_lines()[2], listed);
    let results = folder.read("gate-results.jsonl");
    assert_eq!(folder.run("export --to -").exits(0).stdout, results);

    folder.run("export --to table.csv").exits(0);
    let table = folder.read("table.csv");
    let rows: Vec<_> = table.lines().collect();
    assert_eq!(
        rows[0],
        "\u{feff}id,source,email,state,reason,review,version"
    );
    assert!(
        rows[2].contains(",u1@gmail.com,REVIEW,")
            && rows[2].contains(",rejected by kim: not theirs"),
        "{table}"
    );
    assert_eq!(
        rows[4],
        "k3,Write to u3@example.com or u3@gmail.com.,,TODO,,,c4-0"
    );
}

#[test]
fn a_table_has_no_heading_twice() {
    let folder = Folder::contacts(0);
    folder.write(
        "items.csv",
        "id,source,email,state\nk0,u0@example.com,old,Ohio\n",
    );
    folder.submit_email("k0", &right(0)).exits(0);
    let table = folder.run("export --format csv").exits(0).stdout;
    let start = "\u{feff}id,source,email,state,submission.email,reins.state,reason,review,version\r\n\
                 k0,u0@example.com,old,Ohio,u0@example.com,PASS,PASS,,c1-1-";
    assert!(table.starts_with(start), "{table}");
}

#[test]
fn exported_items_and_workbooks_can_be_scanned_again() {
    let folder = worked();
    let done = folder
        .run("export --state done --format items --to -")
        .exits(0)
        .stdout;
    folder.pipe("scan - --session again.db", &done).exits(0);
    folder.prepare_answers(4, |n| vec![right(n)]);
    folder
        .run("loop --session again.db --model answers:answers.jsonl")
        .exits(0);
    assert_eq!(folder.read("again-results.jsonl").lines().count(), 1);
    folder.run("export --to table.xlsx").exits(0);
    assert_eq!(
        folder
            .run("scan table.xlsx --session other.db --json")
            .exits(0)
            .json()["added"],
        4
    );
}

#[test]
fn a_snapshot_never_replaces_one_of_the_quests_own_files() {
    let folder = worked();
    for own in [
        "items.csv",
        "./gate.md",
        ".reins/gate.db",
        "gate-results.jsonl",
    ] {
        assert!(
            folder
                .run(&format!("export --format csv --to {own}"))
                .exits(2)
                .stderr
                .contains("own files"),
            "{own}"
        );
    }
}

#[test]
fn a_snapshot_replaces_an_earlier_one_and_no_other_table() {
    let folder = worked();
    for to in [
        "all.csv",
        "all.xlsx",
        "all.jsonl",
        "done.jsonl --format items",
        "all.txt",
    ]
    .repeat(2)
    {
        folder.run(&format!("export --to {to}")).exits(0);
    }
    for (name, table) in [
        ("more.csv", "id,state\nk9,Ohio\n"),
        ("more.jsonl", "{\"id\": \"k9\"}\n"),
    ] {
        folder.write(name, table);
        assert!(
            folder
                .run(&format!("export --to {name}"))
                .exits(2)
                .stderr
                .contains("left as it is"),
            "{name}"
        );
        assert_eq!(folder.read(name), table);
    }
}

#[test]
fn a_copy_carries_on_where_the_log_was() {
    let folder = worked();
    assert_eq!(
        folder.run("copy --to copy.db --json").exits(0).json(),
        json!({"items": 4, "attempts": 5})
    );
    for words in ["log --json", "status", "export --to -", "next --json"] {
        assert_eq!(
            folder
                .run(&format!("{words} --session copy.db"))
                .exits(0)
                .stdout,
            folder.run(words).stdout
        );
    }
    assert!(
        folder
            .run("copy --to copy.db")
            .exits(2)
            .stderr
            .contains("has items already")
    );
}

#[test]
fn an_empty_selection_stays_empty() {
    let folder = worked();
    let none = folder
        .run("export --state BLOCKED --format items")
        .exits(0)
        .stdout;
    folder.pipe("scan - --session again.db", &none).exits(0);
    let ended = folder
        .run("loop --session again.db --model answers:answers.jsonl --json")
        .exits(0)
        .json();
    assert_eq!(
        (&ended["attempts"], &ended["status"]["TOTAL"]),
        (&json!(0), &json!(0))
    );
    assert_eq!(
        folder.run("scan --session again.db --json").exits(0).json()["added"],
        4
    );
}

#[test]
fn a_selection_outlasts_corrections_to_its_rows() {
    let folder = worked();
    let done = folder
        .run("export --state DONE --format items")
        .exits(0)
        .stdout;
    folder.pipe("scan - --session before.db", &done).exits(0);
    folder
        .pipe(
            "scan - --session open.db",
            &folder.run("export --state TODO --format items").stdout,
        )
        .exits(0);
    folder.write(
        "items.csv",
        folder
            .read("items.csv")
            .replace("k2,", "k22,")
            .replace("k3,", "k33,"),
    );
    folder.pipe("scan - --session after.db", &done).exits(0);
    for (log, key) in [("before.db", "k2"), ("open.db", "k3"), ("after.db", "k2")] {
        assert_eq!(
            folder
                .run(&format!("next --json --session {log}"))
                .exits(0)
                .json()["key"],
            key
        );
        assert_eq!(
            folder.run(&format!("status --json --session {log}")).json()["TOTAL"],
            1
        );
    }
}

#[test]
fn a_glob_never_takes_what_reins_wrote() {
    let folder = worked();
    std::fs::remove_file(folder.path("answers.jsonl")).unwrap();
    folder.edit_gate("items: items.csv", "items: \"*\"");
    folder
        .pipe(
            "submit --key k0 --session other --out o.jsonl",
            "{\"email\": \"u0@example.com\"}",
        )
        .exits(0);
    folder.write("other-run-7", "");
    for words in [
        "report",
        "graph gate.md --to g.svg",
        "export --to all.csv",
        "export --to all.jsonl",
    ]
    .repeat(2)
    {
        folder.run(words).exits(0);
    }
    assert!(
        folder
            .run("export --to all.xlsx")
            .exits(2)
            .stderr
            .contains("would be scanned")
    );
    assert_eq!(
        folder.run("scan --json").exits(0).json(),
        json!({"added": 0, "skipped": 4})
    );
}

#[test]
fn a_snapshot_replaces_nothing_that_was_scanned_or_typed_and_keeps_to_its_ending() {
    let folder = worked();
    let more = "{\"id\": \"k9\", \"source\": \"x\"}\n";
    folder.write("more.jsonl", more);
    folder.write("notes.txt", more);
    folder.run("scan more.jsonl").exits(0);
    for (to, cause) in [
        ("more.jsonl --format items", "own files"),
        ("notes.txt", "left as it is"),
        ("r.tsv", "does not write .tsv"),
    ] {
        assert!(
            folder
                .run(&format!("export --to {to}"))
                .exits(2)
                .stderr
                .contains(cause),
            "{to}"
        );
    }
    assert_eq!(
        [folder.read("more.jsonl"), folder.read("notes.txt")],
        [more; 2]
    );
}

#[test]
fn a_snapshot_of_items_replaces_only_an_earlier_one() {
    let quest = Folder::contacts(2);
    quest.run("scan").exits(0);
    for _ in 0..2 {
        quest.run("export --format items --to again.json").exits(0);
    }
    for (name, format, content) in [
        ("mine.jsonl", "items", "{\"a\":1}\n"),
        ("shops.csv", "csv", "name,state,review\nA,CA,fine\n"),
    ] {
        quest.write(name, content);
        quest
            .run(&format!("export --format {format} --to {name}"))
            .exits(2);
        assert_eq!(quest.read(name), content);
    }
}

#[test]
fn a_glob_never_takes_a_snapshot_for_items() {
    let quest = Folder::contacts(0);
    quest.edit_gate("items.csv", "\"*.jsonl\"");
    quest.write("items.jsonl", "{\"id\": \"a\", \"source\": \"x\"}\n");
    quest.run("scan").exits(0);
    assert!(
        quest
            .run("export --format items --to retry.jsonl")
            .exits(2)
            .stderr
            .contains("another folder")
    );
    for _ in 0..2 {
        quest.run("export --state DONE --to done.jsonl").exits(0);
    }
}

#[test]
fn the_default_log_follows_the_front_matter_whatever_it_scanned_first() {
    let quest = Folder::contacts(3);
    quest.write(
        "first.csv",
        "id,source\nk0,Write to u0@example.com or u0@gmail.com.\n",
    );
    quest.run("scan first.csv").exits(0);
    quest.submit_email("k1", "u1@example.com").exits(0);
    assert_eq!(quest.run("status --json").json()["TOTAL"], 3);
}

#[test]
fn a_sheet_with_two_titles_and_columns_still_to_fill_is_read() {
    let quest = Folder::empty();
    quest.write(
        "todo.csv",
        "Report,,\nMarch,,\ntext,label,note\na,,\nb,,\nc,,\n",
    );
    quest.run("init --from todo.csv").exits(0);
    assert_eq!(quest.run("scan --json").exits(0).json()["added"], 3);
}
