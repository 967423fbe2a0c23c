//! Encodings, which are named and never guessed.

use encoding_rs::{EUC_KR, SHIFT_JIS, WINDOWS_1251, WINDOWS_1252};

use super::{assert_refused, contents, quest_over, read};
use crate::support::{Folder, quest};

const TASK: &str = "<{{ item.text }}>";

fn utf16(text: &str, order: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(order).collect()
}

#[test]
fn a_named_encoding_is_for_the_files_that_are_not_unicode() {
    for (name, encoding, text) in [
        ("windows-1252", WINDOWS_1252, "£512 à Zoé"),
        ("CP949", EUC_KR, "문의는 교육팀으로"),
        ("shift_jis", SHIFT_JIS, "お問い合わせ"),
        ("cp1251", WINDOWS_1251, "Пишите нам"),
    ] {
        let file = format!("id,text\n1,{text}\n");
        let marked = format!("\u{feff}{file}");
        for bytes in [
            encoding.encode(&file).0.into_owned(),
            file.clone().into(),
            utf16(&marked, u16::to_be_bytes),
        ] {
            let next = quest_over("a.csv", bytes, &format!("encoding: {name}"), TASK)
                .run("next")
                .exits(0);
            assert!(next.stdout.contains(&format!("<{text}>")), "{next:?}");
        }
    }
}

#[test]
fn utf16_needs_its_mark_or_its_name() {
    let file = "id\ttext\n1\té\u{fffd}\n";
    assert_eq!(
        contents(
            "a.tsv",
            utf16(&format!("\u{feff}{file}"), u16::to_le_bytes),
            &[]
        )[0]["text"],
        "é\u{fffd}"
    );
    let unmarked = utf16("id,text\n1,plain\n", u16::to_le_bytes);
    assert_refused("a.csv", &unmarked, &[], "encoding: utf-16");
    assert!(
        quest_over("a.csv", unmarked, "encoding: utf-16", TASK)
            .run("next")
            .exits(0)
            .stdout
            .contains("<plain>")
    );
}

#[test]
fn other_bytes_are_refused_with_their_line_and_both_fixes() {
    let far_down = [
        b"text\r\n",
        "plain\r\n".repeat(20_000).as_bytes(),
        b"caf\xe9\r\n",
    ]
    .concat();
    for (name, bytes, line) in [
        ("a.csv", &b"id,text\n1,\"two\nlines\"\n2,\xa3512\n"[..], 4),
        ("a.csv", &far_down, 20_002),
        ("a.txt", b"one\rtwo\r\xa3", 3),
        ("a.json", b"[\n{\"text\": \"\xa3\"}]", 2),
        ("a.jsonl", b"{}\n{\"text\": \"\xa3\"}", 2),
        ("a.yaml", b"- id: 1\n  text: \xa3\n", 2),
    ] {
        assert_refused(
            name,
            bytes,
            &[],
            &format!("{name}, line {line}: some bytes are not UTF-8 text"),
        );
        for fix in [
            "Save the file as UTF-8",
            "`encoding: windows-1252`",
            "--encoding",
        ] {
            assert_refused(name, bytes, &[], fix);
        }
        quest_over(name, bytes, "encoding: latin1", TASK)
            .run("scan")
            .exits(0);
    }
    assert_refused(
        "a.csv",
        b"\xff\xfei\0\n\0\x00\xd8\n\0",
        &[],
        "line 2: some bytes are not UTF-16LE text",
    );
    assert_refused("a.ps", b"%!PS\n%\xe2\xe3\n\0", &[], "zero byte");
}

#[test]
fn a_wrong_or_unknown_encoding_is_refused() {
    let said = |setting| {
        quest_over("a.csv", b"text\n\xa3,\n", setting, TASK)
            .run("scan")
            .exits(2)
            .stderr
    };
    assert!(said("encoding: euc-kr").contains("line 2: some bytes are not EUC-KR text"));
    assert!(said("encoding: ansi").contains("the name of an encoding, such as windows-1252"));
}

#[test]
fn init_writes_the_encoding_that_it_was_given() {
    let folder = Folder::empty();
    folder.write("a.csv", b"id,text\n1,\xa3512\n");
    assert!(
        folder
            .run("init --from a.csv")
            .exits(2)
            .stderr
            .contains("--encoding")
    );
    folder.run("init --from a.csv --encoding cp1252").exits(0);
    assert!(folder.run("next").exits(0).stdout.contains("text: £512"));
}

#[test]
fn the_files_that_a_gate_reads_follow_its_encoding_and_its_columns() {
    let definitions = [
        "`words` reads `lines` from \"words.txt\"",
        "`prices` reads `table` from \"prices.csv\"",
    ];
    let rules = [
        "`banned` when `submission` is in `words`",
        "`priced` when `submission` is in `prices`.`price`",
    ];
    let gate = quest(
        &[],
        &definitions,
        &rules,
        &["`banned` is a counter rule", "`priced` is a counter rule"],
    );
    let folder = Folder::empty();
    folder.write("words.txt", b"caf\xe9\r\n");
    folder.write("prices.csv", b"price,tag,tag\n\xa3512,a,b\n");
    folder.write("gate.md", &gate);
    let said = folder.run("check").stdout;
    assert!(
        said.contains("words.txt, line 1") && said.contains("prices.csv, line 2"),
        "{said}"
    );
    folder.write(
        "gate.md",
        format!("---\nencoding: windows-1252\n---\n\n{gate}"),
    );
    for (reply, code) in [("café", 1), ("£512", 1), ("tea", 0)] {
        folder
            .pipe(
                "judge --batch -",
                &format!(r#"{{"submission": "{reply}"}}"#),
            )
            .exits(code);
    }
    folder.write("prices.csv", "price,price\n1,2\n");
    assert!(
        folder
            .run("check")
            .stdout
            .contains("two columns are headed `price`")
    );
}

#[test]
fn a_plain_file_has_line_feeds_however_its_lines_end() {
    for file in ["one\ntwo\n", "one\r\ntwo\r\n", "one\rtwo\r"] {
        assert_eq!(contents("a.txt", file, &[])[0]["text"], "one\ntwo\n");
    }
    let stored = read("a.txt", "one\rtwo", &[]).unwrap()[0]
        .stored
        .clone()
        .unwrap();
    assert_eq!(stored.field("text").to_string(), "one\rtwo");
}
