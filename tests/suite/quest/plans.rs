//! Items from a task list, and from a command.

use serde_json::{Value, json};

use crate::support::Folder;

fn planned(plan: impl AsRef<[u8]>) -> Folder {
    let folder = Folder::with_word_quest("items: {tasks: PLAN.md}", "{{ item.task }}");
    folder.write("PLAN.md", plan);
    folder
}

fn printing(output: &str, more: &str) -> Folder {
    let front_matter = format!("items:\n  command: sh list.sh\n{more}");
    let folder = Folder::with_word_quest(&front_matter, "good");
    folder.write("list.sh", "echo ran >> runs; cat found; exit 1");
    folder.write("found", output);
    folder
}

fn scanned_items(folder: &Folder) -> Value {
    folder.run("scan").exits(0);
    let rows = folder.run("export --state TODO").exits(0).rows();
    rows.iter().map(|row| row["payload"].clone()).collect()
}

#[track_caller]
fn assert_refused(folder: &Folder, words: &str) {
    let run = folder.run("scan").exits(2);
    assert!(run.stderr.contains(words), "{run:?}");
}

const PLAN: &str = "\
# Plan

- not a task
- [x](https://example.com) is a link

```
- [ ] in a code block
```

<!--
- [ ] in a comment
-->

1. [X] Old work
   - id: old
2. [ ] Add `--json` to *status*
   - **ID:** `json`
   - check: ``sh -c 'echo `date`'``
   - After: `old`
   - owner: kim

   Keep the table.
   Note: it is wide.

   ```yaml
   id: no field
   ```

   - [ ] Document it
     - id: docs
     - after:
       - json
       - `old`
     - check:
       ```sh
       make docs
       ```
   - [x] Name it
";

#[test]
fn a_task_has_its_text_its_details_and_its_fields() {
    let expected = json!([
        {
            "task": "Add `--json` to *status*",
            "details": "Keep the table.\nNote: it is wide.\n\n```yaml\nid: no field\n```",
            "id": "json",
            "check": "sh -c 'echo `date`'",
            "after": "old",
            "owner": "kim",
            "Note": "it is wide.",
        },
        {
            "task": "Document it",
            "details": "",
            "parent": "Add `--json` to *status*",
            "id": "docs",
            "after": "json, old",
            "check": "make docs",
        },
    ]);
    let from_windows = format!("\u{feff}{}", PLAN.replace('\n', "  \r\n"));
    for plan in [PLAN, &from_windows, &PLAN.replace('\n', "\r")] {
        assert_eq!(scanned_items(&planned(plan)), expected);
    }
}

#[test]
fn boxes_and_fields_may_be_typed_loosely() {
    let plan = "* [] one\n\t* id: a\n+ [ ]two\n  id: b\n  check: `make\ttest`\n\
                - [ ] three\n    - check: `pytest a\n      b`\n    - id: c\n";
    let expected = json!([
        {"task": "one", "details": "", "id": "a"},
        {"task": "two", "details": "", "id": "b", "check": "make\ttest"},
        {"task": "three", "details": "", "check": "pytest a b", "id": "c"},
    ]);
    assert_eq!(scanned_items(&planned(plan)), expected);
}

#[test]
fn a_plan_that_could_be_misread_is_refused() {
    for (plan, words) in [
        ("# Plan\n\n- one\n", "no task"),
        ("- [ ] one\n- [-] two\n", "line 2: this task's box"),
        ("- [ ] one\n  - check: a\n  - check: b\n", "given twice"),
        ("- [ ]\n", "is empty"),
        ("- [ ] one\n  - after: two\n", "after `two`"),
    ] {
        assert_refused(&planned(plan), words);
    }
}

#[test]
fn a_task_that_is_ticked_later_counts_as_done() {
    let plan = "- [ ] good\n  - id: b\n  - after: a\n- [ ] bad\n  - id: a\n";
    let folder = planned(plan);
    folder.loop_on_words("").exits(3);
    folder.write("PLAN.md", plan.replace("[ ] bad", "[x] bad"));
    folder.loop_on_words("").exits(0);
    assert_eq!(folder.calls(), ["a", "a", "a", "b"]);
}

#[test]
fn a_task_that_is_ticked_or_deleted_is_not_worked_on_until_it_is_back() {
    let task = |id: &str| format!("- [ ] good\n  - id: {id}\n");
    let plan = ["a", "b", "c", "d"].map(task).concat();
    let folder = planned(&plan);
    folder.pipe("submit --key a", "good").exits(0);
    let ticked = |id| task(id).replace("[ ]", "[x]");
    folder.write("PLAN.md", [ticked("a"), ticked("b"), task("d")].concat());
    let run = folder.loop_on_words("").exits(0);
    assert!(run.stderr.contains("ticked or gone: 2"), "{run:?}");
    assert_eq!(folder.calls(), ["d"]);
    assert_eq!(folder.states(), "PASS 2, TODO 2");

    folder.write("PLAN.md", plan);
    folder.loop_on_words("").exits(0);
    assert_eq!(folder.states(), "PASS 4");
    folder.run("verify").exits(0);
}

#[test]
fn an_agent_that_ticks_its_own_task_is_still_judged() {
    let plan = "- [ ] one\n  - id: a\n- [ ] two\n  - id: b\n";
    let folder = planned(plan);
    folder.run("next --as kim").exits(0);
    folder.write("PLAN.md", plan.replace("[ ]", "[x]"));
    folder.pipe("submit --as kim", "bad").exits(1);
    assert_eq!(folder.run("next --as kim --json").json()["key"], "a");
    folder.pipe("submit --key b", "good").exits(0);
}

#[test]
fn a_command_may_print_json_or_lines() {
    let objects = json!([{"a": 1}, {"a": 2}]);
    for (output, expected) in [
        ("[\n {\"a\": 1},\n {\"a\": 2}\n]", objects.clone()),
        ("{\"a\": 1}\r\n\r\n{\"a\": 2}", objects.clone()),
        ("{\n \"a\": 1\n}\n{\n \"a\": 2\n}\n", objects),
        ("[\"a.py\"]", json!([{"text": "a.py"}])),
        ("[1] a\r\n\n7\n", json!([{"text": "[1] a"}, {"text": "7"}])),
        ("[]", json!([])),
    ] {
        assert_eq!(scanned_items(&printing(output, "")), expected);
    }
}

#[test]
fn rows_that_share_a_key_become_one_item() {
    let rows =
        [("a", 1), ("b", 2), ("a", 9)].map(|(file, line)| json!({"file": file, "line": line}));
    let folder = printing(&json!(rows).to_string(), "  key: file");
    let expected = json!([
        {"file": "a", "rows": [rows[0], rows[2]]},
        {"file": "b", "rows": [rows[1]]},
    ]);
    assert_eq!(scanned_items(&folder), expected);
    assert_eq!(folder.next_key(""), "a");
}

#[test]
fn the_command_runs_at_the_first_scan_and_when_asked() {
    let folder = printing("a\n", "");
    folder.loop_on_words("").exits(0);
    folder.write("found", "a\nb\n");
    folder.edit_gate("`test`", "`edited`");
    for command in ["next", "status --check", "export"] {
        folder.run(command).exits(0);
    }
    assert_eq!(folder.read("runs"), "ran\n");
    assert_eq!(folder.run("scan --json").exits(0).json()["added"], 1);
}

#[test]
fn a_command_that_gives_no_items_says_why() {
    assert_refused(&printing("[{\"a\": 1}, {\"a\"", ""), "starts as JSON");
    assert_refused(&printing("{\"a\": 1}", "  key: b"), "`b` is missing");
    let folder = printing("", "");
    folder.write("list.sh", "echo 'no such linter' >&2; exit 2");
    assert_refused(&folder, "exited with 2\nno such linter");
    folder.edit_gate("sh list.sh", "no-such-linter");
    assert_refused(&folder, "cannot be run");
}
