//! What differs between systems. These tests need Python, and no shell.

mod processes;
#[cfg(windows)]
mod windows;

use serde_json::{Value, json};

use crate::support::{Folder, quest};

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

#[test]
fn other_line_ends_are_no_edit() {
    let folder = Folder::contacts(2);
    folder.submit_email("k0", "u0@example.com").exits(0);
    for name in ["gate.md", "items.csv"] {
        folder.write(name, folder.read(name).replace('\n', "\r\n"));
    }
    let run = folder.submit_email("k1", "u1@example.com").exits(0);
    assert!(!run.stderr.contains("Adopted"), "{run:?}");
    assert_eq!(folder.states(), "PASS 2");
    folder.run("verify").exits(0);
}

#[test]
fn keys_of_files_have_slashes() {
    let folder = Folder::empty();
    let rule = "`bad` when `submission` is empty";
    let gate = quest(&[], &[], &[rule], &["`bad` is a counter rule"]);
    let glob = ["notes", "**", "*.txt"].join(std::path::MAIN_SEPARATOR_STR);
    folder.write("gate.md", format!("---\nitems: '{glob}'\n---\n\n{gate}"));
    folder.write("notes/내 문서/a.txt", "a");
    let next = folder.run("next --json").exits(0).json();
    assert_eq!(next["key"], "notes/내 문서/a.txt");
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
