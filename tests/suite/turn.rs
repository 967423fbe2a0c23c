//! The prompt that a quest composes.

use crate::support::{Folder, edit, quest};

fn prompted(task: &str, item: &str) -> Folder {
    let definitions = [
        "`item` means\n  - may have `note` as Text",
        "`limit` means 2 times `item`.`n`",
        "`kinds` means [\"a\", \"b\"]",
    ];
    let document = quest(
        &["has `n` as Integer"],
        &definitions,
        &["`r` when `n` is greater than `limit`"],
        &["`r` is a counter rule"],
    );
    let folder = Folder::empty();
    folder.write("gate.md", format!("---\nitems: items.jsonl\n---\n\n{}", edit(&document, "Answer.", task)));
    folder.write("items.jsonl", item);
    folder
}

#[test]
fn a_task_reads_the_item_the_shape_and_definitions() {
    let task = "{{ item.n }} {{ item.price }} [{{ item.note }}] {{ item.text }}\n{{ define[\"limit\"] }} {{ define.kinds | join(\"/\") }}\n{{ shape }}";
    let item = r#"{"id": "a", "n": 9007199254740993, "price": 1.10, "text": "{{ 7*7 }} <b>&"}"#;
    let expected =
        "9007199254740993 1.10 [] {{ 7*7 }} <b>&\n18014398509481986 a/b\na JSON object {\"n\": a whole number}";
    assert_eq!(prompted(task, item).run("next --json").exits(0).json()["prompt"], expected);
}

#[test]
fn an_item_that_the_task_cannot_be_written_for_is_trouble_and_holds_up_no_other() {
    let folder =
        prompted("{{ item.text }}", "{\"id\": \"a\", \"n\": 1}\n{\"id\": \"b\", \"n\": 1, \"text\": \"here\"}");
    assert_eq!(folder.run("next --json").exits(0).json()["key"], "b");
    let attempts = folder.run("log --json").rows();
    assert_eq!((attempts.len(), attempts[0]["trouble"].as_str()), (1, Some("ITEM")));
    assert_eq!(folder.run("status --json").json()["TODO"], 2);
}

#[test]
fn a_column_that_no_item_has_runs_no_turn() {
    assert!(
        prompted("Use the default if need be. {{ item.txet }}", r#"{"id": "a", "n": 1, "text": "here"}"#)
            .run("next")
            .exits(2)
            .stderr
            .contains("txet")
    );
}

#[test]
fn a_task_is_jinja_as_people_know_it() {
    let task = "{{ item.본문 | truncate(length=8, leeway=0) }} {{ item.본문.upper() }} {{ item.price }} {{ item.price * 2 }} {{ item.price > 100 }}";
    let folder = prompted(task, r#"{"id": "a", "n": 1, "price": 12.50, "본문": "one two three"}"#);
    let prompt = folder.run("next --json").exits(0).json()["prompt"].as_str().unwrap().to_lowercase();
    assert_eq!(prompt, "one... one two three 12.50 25.0 false");
    assert!(prompted("{{ item.n | uper }}", "").run("check").exits(1).stdout.contains("uper"));
}

#[test]
fn no_model_is_paid_for_an_item_that_an_edited_shape_refuses() {
    let folder = prompted("Go on.", r#"{"id": "a", "n": 1, "note": "soon"}"#);
    folder.run("next").exits(0);
    folder.write("gate.md", edit(&folder.read("gate.md"), "`note` as Text", "`note` as Date"));
    assert!(folder.run("loop --model exec:false").exits(3).stderr.contains("--session"));
    assert!(
        folder
            .run("log --json")
            .rows()
            .iter()
            .all(|attempt| attempt["trouble"] == "ITEM" && attempt["model"].is_null())
    );
}

#[test]
fn a_misspelt_column_of_a_table_is_an_error() {
    let folder = Folder::empty();
    folder.write("banned.csv", "code,rate\n007,1.5\n008,2\n");
    let gate =
        |rule: &str| quest(&[], &["`banned` reads `table` from \"banned.csv\""], &[rule], &["`r` is a counter rule"]);
    folder.write("gate.md", gate("`r` when `submission` is in `banned`.`cod`"));
    assert!(folder.run("check").exits(1).stdout.contains("Did you mean `code`?"));
    folder.write("gate.md", gate("`r` when `submission` is in `banned`.`code`"));
    folder.pipe("judge --batch -", r#"{"submission": "007"}"#).exits(1);
}
