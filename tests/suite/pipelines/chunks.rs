//! `chunk` and `repeat`.

use proptest::prelude::*;
use serde_json::json;
use tangeul::items::chunks;

use super::{assert_says, with_settings};
use crate::support::seeded;

fn cut(text: &str, limit: usize) -> Vec<&str> {
    chunks(text, limit).collect()
}

#[test]
fn a_cut_is_at_a_heading_then_a_paragraph_then_a_sentence_then_a_word() {
    assert_eq!(
        cut("# A\n\nOne here.\n\n## B\n\nTwo.\n\nThree there.", 32),
        ["# A\n\nOne here.\n\n", "## B\n\nTwo.\n\nThree there."]
    );
    assert_eq!(
        cut("One is here.\n\nTwo. Three is there.", 24),
        ["One is here.\n\n", "Two. Three is there."]
    );
    assert_eq!(
        cut("It costs 1.50 now. Buy approx. two\nof them.", 36),
        ["It costs 1.50 now. ", "Buy approx. two\nof them."]
    );
    assert_eq!(cut("one two three", 9), ["one two ", "three"]);
    assert_eq!(cut("雨が降る。傘を持つ。", 7), ["雨が降る。", "傘を持つ。"]);
    assert_eq!(cut("abe\u{301}cd", 3), ["ab", "e\u{301}c", "d"]);
}

#[test]
fn a_sentence_that_just_fits_is_not_split() {
    assert_eq!(cut("One two. Three.", 8), ["One two.", " Three."]);
}

#[test]
fn no_tiny_piece_comes_before_unbroken_text() {
    let unbroken = "가".repeat(250);
    for opening in ["# A title\n\n", "## 1. A title\n", "A title\n", "See: "] {
        let text = format!("{opening}{unbroken}");
        let lengths: Vec<_> = chunks(&text, 100).map(|it| it.chars().count()).collect();
        assert_eq!(lengths, [100, 100, 50 + opening.len()], "{opening:?}");
    }
    assert_eq!(cut("a bcdefghijklm", 12), ["a ", "bcdefghijklm"]);
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn no_text_is_lost_and_no_piece_is_too_long(text in "[aB한\u{301}.。# \n]{0,200}", limit in 1..40_usize) {
        let pieces = cut(&text, limit);
        let inked = |text: &str| text.split_whitespace().collect::<String>();
        prop_assert_eq!(inked(&pieces.concat()), inked(&text));
        prop_assert!(pieces.iter().all(|piece| piece.chars().count() <= limit));
    }
}

#[test]
fn pieces_are_numbered_and_those_that_an_edit_removes_are_not_worked_on() {
    let folder = with_settings("items: {files: book.txt, chunk: 12}");
    folder.write("book.txt", "One here.\n\nTwo here.\n\nThree here.");
    folder.pipe("submit --key book.txt#2", "read").exits(0);
    let second = json!({"path": "book.txt", "text": "Two here.\n\n", "part": 2});
    assert_eq!(
        folder.keyed_items("gate.md")[1],
        ("book.txt#2".into(), second)
    );

    folder.write("book.txt", "One here.\n\n");
    folder.always_answer(&[("book.txt#1", json!("read"))]);
    folder.run("loop --model answers:answers.jsonl").exits(0);
    assert_eq!(folder.states(), "PASS 2, TODO 1, stale 1");

    folder.write("book.txt", "One here.\n\nTwo here.\n\nThree here.");
    assert_eq!(folder.run("next --json").json()["key"], "book.txt#3");
    assert!(folder.stale_keys("").is_empty());
    folder.run("verify").exits(0);
}

#[test]
fn the_text_of_a_row_is_cut_too() {
    let folder = with_settings("items: {files: rows.csv, chunk: 5, repeat: 2}");
    folder.write("rows.csv", "id,text\na,One. Two.\n");
    folder.run("scan").exits(0);
    assert_eq!(
        folder.item_keys("gate.md"),
        ["a#1#1", "a#1#2", "a#2#1", "a#2#2"]
    );
}

#[test]
fn repeats_are_numbered_and_come_back_from_a_pipe_as_they_were() {
    let folder = with_settings("items: rows.csv\nrepeat: 2");
    folder.write("rows.csv", "id,topic\na,tides\n");
    folder.run("scan").exits(0);
    let second = json!({"id": "a", "topic": "tides", "repeat": 2});
    assert_eq!(folder.keyed_items("gate.md")[1], ("a#2".into(), second));

    let items = folder.run("export --format items").stdout;
    let scanned = folder.pipe("scan - --json", &items).exits(0).json();
    assert_eq!(scanned, json!({"added": 0, "skipped": 2}));

    folder.write("rows.csv", "id,repeat\nb,weekly\n");
    assert_says(&folder.run("scan").exits(2).stderr, &["row 2", "`repeat`"]);
}

#[test]
fn a_faulty_source_is_refused() {
    for items in [
        "{files: a.txt, chunk: 0}",
        "{files: a.txt, chunks: 9}",
        "{quest: a.md, each: a, group: b}",
        "{each: a}",
    ] {
        let checked = with_settings(&format!("items: {items}")).run("check");
        assert_says(&checked.exits(1).stdout, &["bad-setting"]);
    }
}
