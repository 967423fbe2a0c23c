//! Batch files, names and variables on Windows.

use serde_json::{Value, json};

use super::commanded;
use crate::support::{Folder, edit, quest};

const ECHO: &str = "import sys\nprint(end='|'.join(sys.argv[1:]))";
const NOT_ECHOED: &str = "`t`.`output` does not equal `item`.`text`";

/// A quest that passes if the program `echo-back`, from `bin`, prints the item's `text`.
fn echoing(text: &str) -> Folder {
    let item = json!({"id": "k", "text": text});
    let mut folder = commanded("echo-back {{ item.text }}", 600, NOT_ECHOED, item);
    let bin = folder.path("my bin");
    let path = format!("{};{}", bin.display(), std::env::var("PATH").unwrap());
    folder.env.push(("Path".to_owned(), path));
    folder.write("my bin/echo.py", ECHO);
    // npm leaves a script for Unix beside each of its programs.
    folder.write("my bin/echo-back", "#!/bin/sh");
    folder
}

fn with_batch_file(text: &str) -> Folder {
    let folder = echoing(text);
    folder.write("my bin/echo-back.cmd", "@python3 \"%~dp0echo.py\" %*\r\n");
    folder
}

#[test]
fn a_batch_file_is_found_and_its_arguments_stay_text() {
    for text in [
        "a & echo b > made",
        r#""&echo b>made&""#,
        "a|b (c) ^ !PATH!",
        r"C:\my folder\",
    ] {
        let folder = with_batch_file(text);
        folder.pipe("submit --key k", "x").exits(0);
        assert!(!folder.path("made").exists());
    }
}

#[test]
fn a_batch_file_is_refused_what_it_would_not_take_as_text() {
    for text in ["a\necho b > made", "%PATH%"] {
        let folder = with_batch_file(text);
        let run = folder.pipe("submit --key k", "x");
        let said = format!("{}{}", run.stdout, run.stderr);
        assert!(said.contains("with a % or a line break"), "{run:?}");
        assert_eq!(folder.states(), "TODO 1");
    }
}

#[test]
fn a_program_of_npm_takes_any_text() {
    let text = format!("two\nlines \"%PATH%\" & {}", "long ".repeat(2000));
    let folder = echoing(&text);
    let shim = [
        "CALL :find_dp0",
        r#"SET "_prog=node""#,
        r#"endLocal & title %COMSPEC% & "%_prog%" -B "%dp0%\echo.py" %*"#,
        "",
    ];
    folder.write("my bin/echo-back.cmd", shim.join("\r\n"));
    // Python stands in for Node.js.
    let find = ["-c", "import sys; print(end=sys.executable)"];
    let python = std::process::Command::new("python3").args(find).output();
    let python = String::from_utf8(python.unwrap().stdout).unwrap();
    std::fs::copy(&python, folder.path("my bin/node.exe")).unwrap();
    let home = std::path::Path::new(&python).parent().unwrap();
    folder.write("my bin/pyvenv.cfg", format!("home = {}", home.display()));
    folder.pipe("submit --key k", "x").exits(0);
}

#[test]
fn a_variable_is_passed_whatever_its_case() {
    let item = json!({"id": "k", "text": "red|none"});
    let mut folder = commanded("python3 t.py", 600, NOT_ECHOED, item);
    let gate = edit(
        &folder.read("gate.md"),
        "items:",
        "pass_env: [colour]\nitems:",
    );
    folder.write("gate.md", gate);
    let script =
        "import os\nprint(os.getenv('COLOUR'), os.getenv('OTHER', 'none'), sep='|', end='')";
    folder.write("t.py", script);
    for (name, value) in [("Colour", "red"), ("Other", "blue")] {
        folder.env.push((name.to_owned(), value.to_owned()));
    }
    folder.pipe("submit --key k", "x").exits(0);
}

fn text_quest(settings: &str, definitions: &[&str], fault: &str, item: Value) -> Folder {
    let folder = Folder::empty();
    let rule = format!("`bad` when {fault}");
    let gate = quest(&[], definitions, &[&rule], &["`bad` is a counter rule"]);
    let settings = format!("---\nitems: items.jsonl\n{settings}---\n\n");
    folder.write("gate.md", settings + &gate);
    folder.write("items.jsonl", format!("{item}\n"));
    folder
}

#[test]
fn no_answer_is_written_to_a_device_or_inside_another_file() {
    for key in ["nul", "com1", "report.txt:x", "why?"] {
        let writes = "writes: \"{{ item.id }}.md\"\n";
        let folder = text_quest(writes, &[], "`submission` is empty", json!({"id": key}));
        folder.pipe(&format!("submit --key {key}"), "x").exits(0);
        let run = folder.run("export --format files --to out").exits(2);
        assert!(run.stderr.contains("no file of that name"), "{run:?}");
    }
}

#[test]
fn a_reply_reaches_only_ordinary_files_in_the_folder() {
    let file = "`file` means the file at `submission`";
    for (path, code) in [
        (r"NOTES\A.txt", 0),
        ("con", 1),
        ("notes/a.txt::$DATA", 1),
        (r"notes\..\.ENV", 1),
    ] {
        let folder = text_quest("", &[file], "`file` is empty", json!({"id": "k"}));
        folder.write("notes/a.txt", "a");
        folder.write(".env", "secret");
        folder.pipe("submit --key k", path).exits(code);
    }
}
