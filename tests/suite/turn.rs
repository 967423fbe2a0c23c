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
        prompted("{{ item.txet }}", r#"{"id": "a", "n": 1, "text": "here"}"#)
            .run("next")
            .exits(2)
            .stderr
            .contains("txet")
    );
}
