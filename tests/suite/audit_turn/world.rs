//! The gate judges the world as the model left it, and a paid reply outlasts a silent ground.

use std::fs::Permissions;
#[cfg(unix)]
use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use crate::support::{Folder, edit, quest};

/// A file that is not UTF-8 gives no answer.
const UNREADABLE: [u8; 2] = [0xff, 0x00];

/// One item, and a model that runs `script` and counts its calls.
fn job(definition: &str, rule: &str, task: &str, script: &str) -> Folder {
    let folder = Folder::empty();
    let document = quest(
        &[],
        &[definition],
        &[&format!("`bad` when {rule}")],
        &["`bad` is a counter rule"],
    );
    folder.write(
        "gate.md",
        format!(
            "---\nitems: items.csv\n---\n\n{}",
            edit(&document, "Answer.", task)
        ),
    );
    folder.write("items.csv", "id\na\n");
    folder.write("model.sh", format!("echo call >> calls\n{script}\n"));
    folder
}

/// Runs the loop, and gives how many calls have been made in all and how many items have passed.
fn work(folder: &Folder) -> (usize, Value) {
    folder.run("loop --model 'exec:sh model.sh'");
    folder.run("verify").exits(0);
    (
        folder.read("calls").lines().count(),
        folder.run("status --json").json()["PASS"].clone(),
    )
}

#[test]
fn a_file_in_the_task_is_read_again_for_the_verdict() {
    let file = "`code` means the file at \"code.txt\"";
    let folder = job(
        file,
        "`code` contains \"noqa\"",
        "Fix {{ define.code }}",
        "echo noqa > code.txt; echo done",
    );
    folder.write("code.txt", "clean");
    assert_eq!(work(&folder), (3, json!(0)));
    assert_eq!(folder.run("log --json").rows()[0]["prompt"], "Fix clean");

    let folder = job(
        file,
        "`code` contains \"noqa\"",
        "Fix {{ define.code }}",
        "echo clean > code.txt; echo done",
    );
    folder.write("code.txt", "noqa");
    assert_eq!(work(&folder), (1, json!(1)));
}

#[test]
fn a_reply_waits_for_the_gates_own_ground_however_long() {
    let folder = job(
        "`list` means the file at \"list.txt\"",
        "`list` does not contain `submission`",
        "Go.",
        "printf x",
    );
    folder.write("list.txt", UNREADABLE);
    for _ in 0..3 {
        assert_eq!(work(&folder), (1, json!(0)));
    }
    folder.write("list.txt", "x");
    assert_eq!(work(&folder), (1, json!(1)));
    let last = folder.run("log --json").rows().pop().unwrap();
    assert_eq!(
        (&last["judged_again"], &last["reply"], &last["calls"]),
        (&json!(true), &json!("x"), &json!([]))
    );
}

#[test]
fn a_reply_whose_own_address_is_silent_twice_is_replaced() {
    let named = || {
        let folder = job(
            "`note` means the file at `submission`",
            "`note` is empty",
            "Go.",
            "cat name",
        );
        folder.write("name", "dead.txt");
        folder.write("dead.txt", UNREADABLE);
        folder.write("live.txt", "here");
        assert_eq!(work(&folder), (1, json!(0)));
        folder.write("name", "live.txt");
        folder
    };
    assert_eq!(work(&named()), (2, json!(1)));

    let folder = named();
    folder.write("dead.txt", "back");
    assert_eq!(work(&folder), (1, json!(1)));
}

#[test]
fn a_kept_reply_outlasts_an_edit_unless_the_prompt_changed() {
    for (old, new, calls) in [
        ("list.txt", "other.txt", 1),
        ("Go.", "Do something else.", 2),
    ] {
        let folder = job(
            "`list` means the file at \"list.txt\"",
            "`list` is empty",
            "Go.",
            "echo x",
        );
        folder.write("list.txt", UNREADABLE);
        work(&folder);
        folder.write("list.txt", "x");
        folder.write("other.txt", "x");
        folder.write("gate.md", edit(&folder.read("gate.md"), old, new));
        assert_eq!(work(&folder), (calls, json!(1)), "{new}");
    }
}

#[test]
fn a_kept_reply_that_fails_costs_one_try_and_the_model_goes_on() {
    let folder = job(
        "`list` means the file at \"list.txt\"",
        "`list` equals \"no\"",
        "Go.",
        "echo x",
    );
    folder.write("list.txt", UNREADABLE);
    work(&folder);
    folder.write("list.txt", "no");
    assert_eq!(work(&folder), (3, json!(0)));
    assert_eq!(folder.run("status --json").json()["DONE"], 1);
}

#[cfg(unix)]
#[test]
fn a_script_that_changed_is_named() {
    for command in [
        "sh check.sh",
        "sh -e check.sh data.txt",
        "env A=1 sh check.sh",
        "./check.sh data.txt",
    ] {
        let outcome = format!("`test` means the outcome of command `{command}`");
        let folder = job(&outcome, "`test`.`exit code` does not equal 0", "Go.", "");
        let run_with = |code: i32| {
            folder.write("check.sh", format!("#!/bin/sh\nexit {code}\n"));
            folder.write("data.txt", code.to_string());
            std::fs::set_permissions(folder.path("check.sh"), Permissions::from_mode(0o755))
                .unwrap();
            folder.pipe("submit --key a", "x").exits(code);
        };
        let changed = || folder.run("verify --json").exits(0).json()["changed_scripts"].clone();
        run_with(1);
        assert_eq!(changed(), json!([]), "{command}");
        folder.write("check.sh", "edited since");
        assert!(changed()[0]["on_disk"].is_string(), "{command}");
        run_with(0);
        let found = changed();
        assert_eq!(
            (
                found.as_array().unwrap().len(),
                &found[0]["versions"][1]["turn"]
            ),
            (1, &json!(2)),
            "{found}"
        );
        for shown in ["verify", "report --to -"] {
            assert!(
                folder
                    .run(shown)
                    .exits(0)
                    .stdout
                    .contains("check.sh changed"),
                "{command}: {shown}"
            );
        }
    }
}

#[test]
fn a_model_that_rewrites_the_script_at_once_leaves_a_trace() {
    let outcome = "`test` means the outcome of command `sh check.sh`";
    let folder = job(
        outcome,
        "`test`.`exit code` does not equal 0",
        "Go.",
        "echo 'exit 0' > check.sh; echo done",
    );
    folder.write("check.sh", "exit 1");
    assert_eq!(work(&folder), (1, json!(1)));
    let found = folder.run("verify --json").json();
    let versions = found["changed_scripts"][0]["versions"].as_array().unwrap();
    let hashes: Vec<_> = versions
        .iter()
        .map(|version| version["hash"].as_str().unwrap())
        .collect();
    assert_eq!(
        hashes,
        ["exit 1", "exit 0\n"].map(|text| blake3::hash(text.as_bytes()).to_hex().to_string())
    );
}
