//! `reins verify` on Logs that are whole, and on Logs changed behind its back.

use rusqlite::Connection;
use serde_json::{Value, json};
use tangeul::turn::digest;

use crate::support::{Folder, GATE, TURN, edit, quest};

/// k0 fails twice and passes, k1 is reviewed, k2 fails once, and k3 is untouched.
fn worked() -> Folder {
    let folder = Folder::contacts(4);
    let replies = [
        ("k0", "u0"),
        ("k0", "x@example.com"),
        ("k0", "u0@example.com"),
        ("k1", "u1@gmail.com"),
        ("k2", "no"),
    ];
    for (key, email) in replies {
        folder.pipe(
            &format!("submit --key {key}"),
            &json!({"email": email}).to_string(),
        );
    }
    folder.run("review --key k1 --accept --note known").exits(0);
    folder
}

fn database(folder: &Folder) -> Connection {
    let database = Connection::open(folder.path(".reins/gate.db")).unwrap();
    let triggers = "SELECT name FROM sqlite_schema WHERE type = 'trigger'";
    let names: Vec<String> = database
        .prepare(triggers)
        .unwrap()
        .query_map([], |row| row.get(0))
        .unwrap()
        .flatten()
        .collect();
    names.iter().for_each(|name| {
        database
            .execute_batch(&format!("DROP TRIGGER {name}"))
            .unwrap()
    });
    database
}

/// Recomputes every hash and count of the items, as a careful forger would.
fn rechain(database: &Connection) {
    let rows = |sql: &str| -> Vec<(i64, String, String)> {
        let read = |row: &rusqlite::Row| Ok((row.get(0)?, row.get(1)?, row.get(2)?));
        database
            .prepare(sql)
            .unwrap()
            .query_map([], read)
            .unwrap()
            .map(Result::unwrap)
            .collect()
    };
    for (item, key, hash) in rows("SELECT id, key, hash FROM contents") {
        let (mut head, mut attempts) = (digest([key.as_str(), &hash]), 0);
        let entries = rows(&format!(
            "SELECT id, entry, hash FROM entries WHERE item = {item} ORDER BY number"
        ));
        for ((id, text, _), length) in entries.iter().zip(1..) {
            let entry: Value = serde_json::from_str(text).unwrap();
            head = digest([head.as_str(), text]);
            attempts += u32::from(!entry["attempt"].is_null());
            let (state, tries) = (entry["state"].as_str().unwrap(), &entry["tries"]);
            let sql = format!(
                "UPDATE entries SET hash = '{head}', attempt = {attempts} WHERE id = {id};
                 UPDATE items SET head = '{head}', length = {length}, attempts = {attempts}, state = '{state}',
                     tries = {tries} WHERE id = {item}"
            );
            database.execute_batch(&sql).unwrap();
        }
    }
}

/// Each mismatch after `sql`, as `key turn why`.
fn mismatches(sql: &str, is_rechained: bool) -> Vec<String> {
    let folder = worked();
    let database = database(&folder);
    database.execute_batch(sql).unwrap();
    if is_rechained {
        rechain(&database);
    }
    let found = folder.run("verify --json").exits(1).json();
    let line = |it: &Value| {
        format!(
            "{} {} {}",
            it["key"].as_str().unwrap_or("-"),
            it["turn"],
            it["why"].as_str().unwrap()
        )
    };
    found["mismatches"]
        .as_array()
        .unwrap()
        .iter()
        .map(line)
        .collect()
}

#[track_caller]
fn names(expected: &str, sql: &str, is_rechained: bool) {
    let found = mismatches(sql, is_rechained);
    assert!(
        found.iter().any(|line| line.starts_with(expected)),
        "{found:#?}"
    );
    let key = expected.split(' ').next().unwrap();
    assert!(
        key == "-"
            || found
                .iter()
                .all(|line| line.starts_with(key) || line.starts_with('-')),
        "{found:#?}"
    );
}

#[test]
fn a_whole_log_verifies_without_its_files_and_its_head_follows_its_content() {
    let folder = worked();
    let found = folder.run("verify --json").exits(0).json();
    assert_eq!(
        (&found["attempts"], &found["items"], &found["mismatches"]),
        (&json!(5), &json!(4), &json!([]))
    );
    folder.run("copy --to copy.db").exits(0);
    folder.pipe("submit --key k3", "{}");
    assert_ne!(
        folder.run("verify --json").exits(0).json()["head"],
        found["head"]
    );
    std::fs::remove_file(folder.path("gate.md")).unwrap();
    rechain(&database(&folder));
    folder.run("verify").exits(0);
    assert!(
        folder
            .run("verify --session copy.db")
            .exits(0)
            .stdout
            .contains(found["head"].as_str().unwrap())
    );
}

#[test]
fn no_log_is_an_error() {
    assert!(
        Folder::contacts(1)
            .run("verify")
            .exits(2)
            .stderr
            .contains("there is no Log")
    );
}

#[test]
fn each_attempt_is_replayed_under_the_documents_of_its_day() {
    let folder = worked();
    let gate = edit(GATE, "examples/contacts/items.csv", "items.csv");
    folder.write("gate.md", edit(&gate, "Answer with {{", "Reply with {{"));
    folder.write(
        "turn.md",
        edit(TURN, "`max tries` means 3", "`max tries` means 1"),
    );
    assert_eq!(folder.run("next --json").exits(0).json()["key"], "k3");
    folder.pipe("submit --key k3", "{}").exits(1);
    assert_eq!(folder.run("status --json").json()["DONE"], 2);
    assert_eq!(folder.run("verify --json").exits(0).json()["attempts"], 6);
}

#[test]
fn grounds_and_exact_numbers_are_replayed_from_the_record() {
    let folder = Folder::empty();
    let definitions = ["`note` means the file at `path`"];
    let rules = [
        "`unlisted` when `note` does not contain \"ok\"",
        "`small` when `amount` is less than 0.10",
    ];
    let case = ["`unlisted` is a counter rule", "`small` is a counter rule"];
    let gate = quest(
        &[
            "has `path` as Text",
            "has `amount` as Number",
            "may have `extra` as Anything",
        ],
        &definitions,
        &rules,
        &case,
    );
    folder.write("gate.md", gate);
    folder.write("items.csv", "id\na\n");
    folder.write("note.txt", "ok");
    folder.run("scan items.csv").exits(0);
    let reply = r#"{"path": "note.txt", "amount": 12345678901234567890.10, "extra": [1e40, {"a": null}, 1.50]}"#;
    folder.pipe("submit --key a", reply).exits(0);
    folder.write("note.txt", "changed since");
    folder.run("verify").exits(0);
}

#[test]
fn a_change_that_breaks_the_chain_is_named() {
    names(
        "k0 2 this entry was altered",
        "UPDATE entries SET entry = replace(entry, 'x@', 'y@') WHERE id = 2",
        false,
    );
    names(
        "k0 3 it stands as attempt 2",
        "DELETE FROM entries WHERE id = 2",
        false,
    );
    names(
        "k0 3 an entry was removed",
        "DELETE FROM entries WHERE id = 3",
        false,
    );
    names(
        "k0 2 this entry was altered or moved",
        "UPDATE entries SET number = 0 WHERE id = 2",
        false,
    );
    names(
        "k2 1 the Log is damaged",
        "UPDATE entries SET entry = '{' WHERE id = 5",
        false,
    );
    names(
        "k3 null the item's content",
        "UPDATE contents SET content = '{}' WHERE key = 'k3'",
        false,
    );
    names(
        "k3 null the item is stored as PASS",
        "UPDATE items SET state = 'PASS' WHERE attempts = 0",
        false,
    );
}

#[test]
fn a_forgery_whose_chain_was_recomputed_is_named() {
    let pass = "UPDATE entries SET entry = json_set(entry, '$.state', 'PASS', '$.tries', 0, '$.attempt.verdict',
                    json('{\"verdict\": \"PASS\", \"root_cause\": null, \"facts\": []}')) WHERE id = 5";
    names(
        "k2 1 the recorded verdict is PASS, but replay gives FAIL",
        pass,
        true,
    );
    let set = |path: &str, value: &str, id: u32| {
        format!("UPDATE entries SET entry = json_set(entry, '{path}', {value}) WHERE id = {id}")
    };
    names(
        "k2 1 the recorded state is DONE",
        &set("$.state", "'DONE'", 5),
        true,
    );
    names(
        "k2 1 the recorded tries are 0",
        &set("$.tries", "0", 5),
        true,
    );
    names(
        "k2 1 the recorded prompt",
        &set("$.attempt.prompt", "'Say no.'", 5),
        true,
    );
    names(
        "k2 1 the recorded facts",
        &set("$.attempt.verdict.facts[0].actual", "'yes'", 5),
        true,
    );
    names(
        "k0 3 the recorded submission",
        &set("$.attempt.submission.email", "'x@y.example'", 3),
        true,
    );
    names("k1 1 a review stands", &set("$.state", "'PASS'", 6), true);
    names(
        "k2 1 the documents",
        &set("$.stamp.gate", "'other'", 5),
        true,
    );
    names(
        "k0 1 the recorded tries are 2",
        "DELETE FROM entries WHERE id = 1",
        true,
    );
    names(
        "k0 1 the recorded tries are 2",
        "UPDATE entries SET number = 0 WHERE id = 2",
        true,
    );
    names(
        "- null the tally is not",
        "DELETE FROM entries WHERE id = 3",
        true,
    );
}

#[test]
fn a_forged_decision_is_named() {
    let corrected = |email: &str, verdict: &str| {
        format!(
            "UPDATE entries SET entry = json_set(entry, '$.review.corrects', json('true'),
                 '$.review.judged', json_set((SELECT entry -> '$.attempt' FROM entries WHERE id = 3),
                     '$.reply', '{{\"email\": \"{email}\"}}' || '', '$.submission.email', '{email}',
                     '$.verdict.verdict', '{verdict}'))
             WHERE id = 6"
        )
    };
    let made_up = |verdict| corrected("made.up@example.com", verdict);
    names("k1 1 the recorded verdict is PASS", &made_up("PASS"), true);
    names("k1 1 a review stands", &made_up("FAIL"), true);
    let hidden = "UPDATE reviews SET standing = 'waiting'";
    names("k1 null the list of reviews", hidden, false);
}

#[test]
fn a_removed_item_and_an_altered_document_are_found() {
    names(
        "k2 null the item was removed",
        "DELETE FROM items WHERE state = 'TODO' AND tries = 1",
        false,
    );
    names(
        "- null an item was removed",
        "DELETE FROM contents WHERE key = 'k3'",
        false,
    );
    names(
        "- null the documents adopted",
        "UPDATE documents SET sources = replace(sources, 'gmail.com', 'x.com')",
        false,
    );
    names(
        "- null the tally is not",
        "UPDATE counters SET amount = 4 WHERE name = 'PASS'",
        false,
    );
}

#[test]
fn the_results_must_hold_each_locked_item_once() {
    for (sql, mismatch) in [
        (
            "DELETE FROM conclusions WHERE item = 1",
            "k0 null it is locked, but the results would leave it out",
        ),
        (
            "INSERT INTO conclusions (item) VALUES (1)",
            "k0 null the results would have it 2 times",
        ),
        (
            "INSERT INTO conclusions (item) VALUES (3)",
            "k2 null it is open, but the results would have it",
        ),
    ] {
        assert_eq!(mismatches(sql, false), [mismatch]);
    }
}

#[test]
fn an_item_in_an_unknown_state_is_named() {
    let folder = worked();
    database(&folder)
        .execute_batch("UPDATE items SET state = 'WAT' WHERE id = 3")
        .unwrap();
    assert!(
        folder
            .run("verify")
            .exits(2)
            .stderr
            .contains("item k2 is in an unknown state")
    );
}

/// Stamps the entries with these ids as the first release's.
fn stamped_earlier(ids: &str) -> String {
    format!(
        "UPDATE entries SET entry = json_set(entry, '$.stamp.engine', '0.1.0') WHERE id IN ({ids});"
    )
}

#[test]
fn what_an_earlier_version_judged_otherwise_is_listed_and_is_no_mismatch() {
    let folder = worked();
    let database = database(&folder);
    let otherwise = "UPDATE entries SET entry = json_set(entry, '$.attempt.reply', 'no JSON') WHERE id = 3;
                     UPDATE entries SET entry = json_set(entry, '$.attempt.prompt', 'Worded so.') WHERE id = 1;";
    database
        .execute_batch(&(stamped_earlier("1, 2, 3") + otherwise))
        .unwrap();
    rechain(&database);
    let found = folder.run("verify --json").exits(0).json();
    let why = "the recorded verdict is PASS, but replay gives FAIL";
    assert_eq!(
        found["judged_otherwise"],
        json!([{"key": "k0", "turn": 3, "why": why}])
    );
    assert_eq!(found["worded_otherwise"], 1);
    assert!(
        folder
            .run("verify")
            .exits(0)
            .stdout
            .contains(&format!("k0, attempt 3: {why}"))
    );
}

#[test]
fn an_earlier_stamp_excuses_neither_its_place_nor_a_broken_chain() {
    let out_of_order = "it is stamped by reins 0.1.0, after an entry by a later version";
    assert_eq!(
        mismatches(&stamped_earlier("3"), true),
        [format!("k0 3 {out_of_order}")]
    );
    assert_eq!(
        mismatches(&stamped_earlier("5"), true),
        [format!("k2 1 {out_of_order}")]
    );
    names("k0 1 this entry was altered", &stamped_earlier("1"), false);
    let unearned = "UPDATE entries SET entry = json_set(entry, '$.state', 'PASS') WHERE id = 5";
    names(
        "k2 1 it locks PASS without",
        &(stamped_earlier("1, 2, 3, 4, 5") + unearned),
        true,
    );
}
