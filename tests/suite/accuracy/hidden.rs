//! Nothing that could use a right answer gets one.

use serde_json::json;

use super::labelled;
use crate::support::{Folder, TURN, edit};

const SECRET: &str = "zebra";

fn one_item(task: &str) -> Folder {
    labelled(task, [json!({"id": "k0", "n": 1, "label": SECRET})])
}

/// The quest with one more Definition, and one more rule that fails a reply.
fn with_rule(definition: &str, rule: &str) -> Folder {
    let folder = one_item("Go.");
    folder.reword(
        "\n## tangl:Rules\n\n",
        &format!("- {definition}\n\n## tangl:Rules\n\n- `r` when {rule}\n"),
    );
    folder.reword(
        "  - `blank` is a",
        "  - `r` is a counter rule\n  - `blank` is a",
    );
    folder
}

#[track_caller]
fn assert_refused(folder: &Folder, document: &str) {
    let found = folder.run(&format!("check {document}")).exits(1).stdout;
    assert!(found.contains("reads-truth"), "{found}");
    folder.run("next").exits(2);
}

#[test]
fn a_prompt_that_names_the_answer_is_refused() {
    for task in [
        "{{ item.label }}",
        "{{ item['label'] }}",
        "{{ item.Label }}",
        "{{ item.label[:3] }}",
        "{{ item.get('label', '') }}",
        "{{ item | attr('label') }}",
        "{% if item.label %}x{% endif %}",
        "Go.\n```\n\n## reins:Manual\n\n```\n{{ item.label | upper }}",
    ] {
        assert_refused(&one_item(task), "gate.md");
    }
    let coached = one_item("Go.");
    coached.reword(
        "`blank` is a counter rule",
        "`blank` is a counter rule\n    - coach \"{{ item.label }}\"",
    );
    assert_refused(&coached, "gate.md");
}

#[test]
fn a_prompt_that_reaches_for_it_in_another_way_finds_nothing() {
    for task in [
        "{{ item | tojson }} {{ item }}",
        "{% for name, value in item.items() %}{{ value }}{% endfor %}",
        "{% set it = item %}{{ it.label | default('') }}.",
        "{{ item['la' ~ 'bel'] | default('') }}.",
    ] {
        let folder = one_item(task);
        let rows = folder.read("items.jsonl");
        folder.write(
            "items.jsonl",
            format!(
                "{rows}{}",
                rows.replace("k0", "k1").replace("label", "Label ")
            ),
        );
        for key in ["k0", "k1"] {
            let shown = folder.run(&format!("next --key {key}")).exits(0).stdout;
            assert!(!shown.contains(SECRET), "{shown}");
        }
    }
}

#[test]
fn a_rule_a_turn_or_a_key_that_names_it_is_refused() {
    for (definition, rule) in [
        ("`x` means 1", "`kind` does not equal `item`.`label`"),
        ("`row` means `item`", "`kind` does not equal `row`.`label`"),
        ("`x` means length of `item`.`label`", "`kind` equals \"a\""),
        (
            "`x` means the outcome of command `echo {{ item.label }}`",
            "`x`.`output` is empty",
        ),
        (
            "`x` reads `table` from \"items.jsonl\"",
            "`kind` is not in `x`.`label`",
        ),
    ] {
        assert_refused(&with_rule(definition, rule), "gate.md");
    }
    let folder = one_item("Go.");
    let rule = "`driver` equals \"loop\"\n- `peek` when `item`.`label` equals \"a\"";
    folder.write("turn.md", edit(TURN, "`driver` equals \"loop\"", rule));
    assert_refused(&folder, "turn.md");

    for settings in ["key: label\ntruth: {kind: label}", "truth: {kind: id}"] {
        let folder = one_item("Go.");
        folder.reword("truth: {kind: label}", settings);
        assert_refused(&folder, "gate.md");
    }
}

#[test]
fn commands_files_and_hosts_are_not_given_it() {
    let command = with_rule(
        "`x` means the outcome of command `sh tell.sh`",
        "`x`.`exit code` equals 9",
    );
    command.write("tell.sh", "cat \"$REINS_ITEM\" >> told");
    let host = with_rule("`x` means 1", "result of `ask` equals 9");
    host.write(
        "tell.sh",
        r#"while read -r it; do echo "$it" >> told; echo '{"result": 1}'; done"#,
    );
    for (folder, flags) in [(command, ""), (host, "--host 'sh tell.sh'")] {
        let line = json!({"item": {"id": "k9", "label": SECRET}, "submission": {"kind": "a"}});
        folder
            .pipe(&format!("judge --batch - {flags}"), &line.to_string())
            .exits(0);
        folder
            .pipe(&format!("submit --key k0 {flags}"), r#"{"kind": "a"}"#)
            .exits(0);
        let told = folder.read("told");
        assert!(
            told.contains("k0") && told.contains("k9") && !told.contains(SECRET),
            "{told}"
        );
        folder.run("verify").exits(0);
    }

    let file = with_rule(
        "`x` means the file at \"./items.jsonl\"",
        "`x` is not empty",
    );
    file.pipe("submit --key k0", r#"{"kind": "a"}"#).exits(0);
}

#[test]
fn a_slip_in_either_name_is_refused() {
    let folder = one_item("{{ item | tojson }}");
    folder.reword("{kind: label}", "{kind: lable}");
    let told = folder.run("next").exits(2).stderr;
    assert!(told.contains("Did you mean `label`?"), "{told}");

    folder.reword("{kind: lable}", "{label: kind}");
    let found = folder.run("check").exits(1).stdout;
    assert!(found.contains("the reply's field first"), "{found}");
}

#[test]
fn a_label_may_be_nested_declared_or_absent() {
    let item = json!({"id": "k0", "meta": {"label": SECRET, "source": "mail"}});
    let nested = labelled("{{ item | tojson }}", [item]);
    nested.reword("{kind: label}", "{kind: meta.label}");
    let shown = nested.run("next").exits(0).stdout;
    assert!(shown.contains("mail") && !shown.contains(SECRET), "{shown}");

    for (declared, item) in [
        ("has", json!({"id": "k0", "label": SECRET})),
        ("may have", json!({"id": "k0"})),
    ] {
        let folder = labelled("{{ item }}", [item]);
        let shape = format!("- `item` means\n  - {declared} `label` as Text\n- `submission` means");
        folder.reword("- `submission` means", &shape);
        let shown = folder.run("next").exits(0).stdout;
        assert!(shown.contains("k0") && !shown.contains(SECRET), "{shown}");
    }
}

#[test]
fn a_later_quest_of_a_chain_is_not_given_it() {
    let folder = with_rule("`x` means 1", "`kind` equals \"never\"");
    let first = folder.read("gate.md");
    folder.write("first.md", edit(&first, "truth: {kind: label}", "jobs: 1"));
    folder
        .pipe("submit --quest first.md --key k0", r#"{"kind": "a"}"#)
        .exits(0);
    folder.reword("items.jsonl\ntruth: {kind: label}", "{quest: first.md}");
    let files =
        "`x` means the file at \"items.jsonl\"\n- `y` means the file at \"first-results.jsonl\"";
    folder.reword("`x` means 1", files);
    folder.reword("Go.", "{{ item | tojson }} {{ define.x }} {{ define.y }}");
    assert_eq!(
        folder.run("next").exits(0).stdout.matches(SECRET).count(),
        3
    );

    folder.write("first.md", first);
    let shown = folder.run("next").exits(0).stdout;
    assert!(
        shown.contains("parent") && !shown.contains(SECRET),
        "{shown}"
    );

    let later = folder.read("gate.md");
    for (old, new) in [
        ("item | tojson", "item.parent.label"),
        ("first.md}", "first.md, group: parent.label}"),
    ] {
        folder.write("gate.md", edit(&later, old, new));
        let found = folder.run("check").exits(1).stdout;
        assert!(found.contains("reads-truth"), "{found}");
    }
}
