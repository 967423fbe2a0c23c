//! What differs between systems. These tests need Python, and no shell.

mod processes;
#[cfg(windows)]
mod windows;

use serde_json::{Value, json};

use crate::support::{Folder, project, quest};

/// A quest of `item` whose gate passes a reply unless `fault` holds of `t`, the outcome of
/// `command`.
fn commanded(command: &str, seconds: u32, fault: &str, item: Value) -> Folder {
    let folder = Folder::empty();
    let definition = format!("`t` means the outcome of command `{command}` within {seconds}s");
    let rule = format!("`bad` when {fault}");
    let gate = quest(&[], &[&definition], &[&rule], &["`bad` is a counter rule"]);
    folder.write("gate.md", format!("---\nitems: items.jsonl\n---\n\n{gate}"));
    folder.write("items.jsonl", format!("{item}\n"));
    folder
}

#[test]
fn a_command_is_given_and_prints_the_same_text_everywhere() {
    let item = json!({"id": "k", "printed": "C:\\new\\table.txt\n검사 é\n"});
    let fault = "`t`.`output` does not equal `item`.`printed`";
    let folder = commanded(r"python3 t.py C:\new\table.txt", 600, fault, item);
    folder.write("t.py", "import sys\nprint(sys.argv[1])\nprint(input())");
    folder.pipe("submit --key k", "검사 é").exits(0);
}

/// Each part of this quest runs over more than one line.
const MANY_LINES: &str = r#"---
items:
  - items.csv
---

## reins:Task

```
Answer
briefly.
```

## tangl:Subject

- this document is `test`

## tangl:Definitions

- `banned` reads `lines` from "banned.txt"

## tangl:Rules

- `rude` when `submission` is in `banned`
- `curt` when `submission` equals "two
  words"

## tangl:Cases

- in case of `can pass`
  - `rude` is a counter rule
  - `curt` is a counter rule
"#;

fn write_many_lines(folder: &Folder, line_end: &str) {
    for (name, text) in [
        ("gate.md", MANY_LINES),
        ("banned.txt", "no\nnever\n"),
        ("items.csv", "id\na\nb\n"),
    ] {
        folder.write(name, text.replace('\n', line_end));
    }
}

#[test]
fn other_line_ends_are_no_edit_and_mean_the_same() {
    let said = [["\n", "\r\n"], ["\r\n", "\n"]].map(|[first, then]| {
        let folder = Folder::empty();
        write_many_lines(&folder, first);
        folder.pipe("submit --key a", "never").exits(1);
        write_many_lines(&folder, then);
        let run = folder.pipe("submit --key a", "two words").exits(1);
        assert!(!run.stderr.contains("edit"), "{run:?}");
        // This plays both attempts with the text that the Log got first.
        folder.run("verify").exits(0);
        run.stdout + &folder.run("next").exits(0).stdout
    });
    assert_eq!(said[0], said[1]);
}

#[test]
fn a_log_of_format_1_goes_on_with_its_documents_in_crlf() {
    let folder = Folder::empty();
    write_many_lines(&folder, "\r\n");
    let log = project("tests/fixtures/logs/format-1-crlf.db");
    std::fs::copy(log, folder.path("old.db")).unwrap();
    let run = folder
        .pipe("submit --session old.db --key b", "yes")
        .exits(0);
    assert!(!run.stderr.contains("edit"), "{run:?}");
    folder.run("verify --session old.db").exits(0);
}

/// A quest whose items are the files that the glob of these `parts` names.
fn globbed(parts: &[&str]) -> Folder {
    let folder = Folder::empty();
    let rule = "`bad` when `submission` is empty";
    let gate = quest(&[], &[], &[rule], &["`bad` is a counter rule"]);
    let glob = parts.join(std::path::MAIN_SEPARATOR_STR);
    folder.write("gate.md", format!("---\nitems: '{glob}'\n---\n\n{gate}"));
    folder
}

#[test]
fn files_come_in_order_and_their_keys_have_slashes() {
    let folder = globbed(&["notes", "**", "*.txt"]);
    let keys = ["notes/a.txt", "notes/b/내 문서/a.txt", "notes/b.txt"];
    for name in keys.iter().chain(&["notes/.old/a.txt", "notes/a.md"]) {
        folder.write(name, "a");
    }
    for key in keys {
        assert_eq!(folder.run("next --json").exits(0).json()["key"], key);
        folder.pipe(&format!("submit --key '{key}'"), "x").exits(0);
    }
    assert_eq!(folder.states(), "PASS 3");
}

/// Only Linux allows such a name.
#[cfg(target_os = "linux")]
#[test]
fn a_name_that_is_not_utf_8_is_refused_only_if_it_matches() {
    use std::os::unix::ffi::OsStrExt;

    let folder = globbed(&["*.txt"]);
    let write = |name| std::fs::write(folder.path("").join(std::ffi::OsStr::from_bytes(name)), "a");
    write(b"a.txt").unwrap();
    write(b"caf\xe9.png").unwrap();
    folder.run("scan").exits(0);
    write(b"caf\xe9.txt").unwrap();
    let run = folder.run("scan").exits(2);
    assert!(
        run.stderr.contains("caf\u{fffd}.txt is not UTF-8"),
        "{run:?}"
    );
}

#[test]
fn a_script_takes_no_placeholder_however_its_interpreter_is_spelled() {
    for command in ["CMD.EXE /c type", "PowerShell Get-Content", "py -c"] {
        let command = format!("{command} {{{{ item.id }}}}");
        let folder = commanded(
            &command,
            600,
            "`t`.`exit code` equals 1",
            json!({"id": "k"}),
        );
        let run = folder.run("check");
        assert!(run.stdout.contains("would run as code"), "{run:?}");
    }
}
