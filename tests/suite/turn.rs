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
    folder.write(
        "gate.md",
        format!(
            "---\nitems: items.jsonl\n---\n\n{}",
            edit(&document, "Answer.", task)
        ),
    );
    folder.write("items.jsonl", item);
    folder
}

#[test]
fn a_task_reads_the_item_the_shape_and_definitions() {
    let task = "{{ item.n }} {{ item.price }} [{{ item.note }}] {{ item.text }}\n{{ define[\"limit\"] }} {{ define.kinds | join(\"/\") }}\n{{ shape }}";
    let item = r#"{"id": "a", "n": 9007199254740993, "price": 1.10, "text": "{{ 7*7 }} <b>&"}"#;
    let expected = "9007199254740993 1.10 [] {{ 7*7 }} <b>&\n18014398509481986 a/b\na JSON object {\"n\": a whole number}";
    assert_eq!(
        prompted(task, item).run("next --json").exits(0).json()["prompt"],
        expected
    );
}

#[test]
fn an_item_that_the_task_cannot_be_written_for_is_trouble_and_holds_up_no_other() {
    let folder = prompted(
        "{{ item.text }}",
        "{\"id\": \"a\", \"n\": 1}\n{\"id\": \"b\", \"n\": 1, \"text\": \"here\"}",
    );
    assert_eq!(folder.run("next --json").exits(0).json()["key"], "b");
    let attempts = folder.run("log --json").rows();
    assert_eq!(
        (attempts.len(), attempts[0]["trouble"].as_str()),
        (1, Some("ITEM"))
    );
    assert_eq!(folder.run("status --json").json()["TODO"], 2);
}

#[test]
fn a_column_that_no_item_has_runs_no_turn() {
    assert!(
        prompted(
            "Use the default if need be. {{ item.txet }}",
            r#"{"id": "a", "n": 1, "text": "here"}"#
        )
        .run("next")
        .exits(2)
        .stderr
        .contains("txet")
    );
}

#[test]
fn a_task_is_jinja_as_people_know_it() {
    let task = "{{ item.본문 | truncate(length=8, leeway=0) }} {{ item.본문.upper() }} {{ item.price }} {{ item.price * 2 }} {{ item.price > 100 }}";
    let folder = prompted(
        task,
        r#"{"id": "a", "n": 1, "price": 12.50, "본문": "one two three"}"#,
    );
    let prompt = folder.run("next --json").exits(0).json()["prompt"]
        .as_str()
        .unwrap()
        .to_lowercase();
    assert_eq!(prompt, "one... one two three 12.50 25.0 false");
    assert!(
        prompted("{{ item.n | uper }}", "")
            .run("check")
            .exits(1)
            .stdout
            .contains("uper")
    );
}

#[test]
fn no_model_is_paid_for_an_item_that_an_edited_shape_refuses() {
    let folder = prompted("Go on.", r#"{"id": "a", "n": 1, "note": "soon"}"#);
    folder.run("next").exits(0);
    folder.write(
        "gate.md",
        edit(&folder.read("gate.md"), "`note` as Text", "`note` as Date"),
    );
    assert!(
        folder
            .run("loop --model exec:false")
            .exits(2)
            .stderr
            .contains("`note` is \"soon\"")
    );
    // A worker may have only the Log.
    std::fs::remove_file(folder.path("items.jsonl")).unwrap();
    assert!(
        folder
            .run("loop --model exec:false")
            .exits(3)
            .stderr
            .contains("--session")
    );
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
    let gate = |rule: &str| {
        quest(
            &[],
            &["`banned` reads `table` from \"banned.csv\""],
            &[rule],
            &["`r` is a counter rule"],
        )
    };
    folder.write(
        "gate.md",
        gate("`r` when `submission` is in `banned`.`cod`"),
    );
    assert!(
        folder
            .run("check")
            .exits(1)
            .stdout
            .contains("Did you mean `code`?")
    );
    folder.write(
        "gate.md",
        gate("`r` when `submission` is in `banned`.`code`"),
    );
    folder
        .pipe("judge --batch -", r#"{"submission": "007"}"#)
        .exits(1);
}

#[test]
fn a_number_prints_as_it_was_written_and_still_computes() {
    let item = r#"{"id": "a", "n": 1, "x": 1.10, "y": 1.1, "all": [1.10, 1.1, 2.0], "lines": [{"p": 1.100}, {"p": 1.1}]}"#;
    for (task, expected) in [
        ("{{ item.x }} {{ item.y }} {{ item.x }}", "1.10 1.1 1.10"),
        (
            "{{ item.all }} {{ item.all | join('/') }} {{ item.all[-1] }}",
            "[1.10, 1.1, 2.0] 1.10/1.1/2.0 2.0",
        ),
        (
            "{% for line in item.lines %}{{ line.p }};{% endfor %}",
            "1.100;1.1;",
        ),
        (
            "{% for p in item.all %}{{ p }};{% endfor %}",
            "1.10;1.1;2.0;",
        ),
        ("{{ item.lines | tojson }}", r#"[{"p": 1.100}, {"p": 1.1}]"#),
        ("{{ item.lines | join(',', attribute='p') }}", "1.100,1.1"),
        (
            "{{ item.x | replace('.', ',') }} {{ 'v' ~ item.x | string }}",
            "1,10 v1.10",
        ),
        (
            "{{ 'same' if item.x == item.y }} {{ item.x * 2 }} {{ item.all | max }}",
            "same 2.2 2.0",
        ),
    ] {
        assert_eq!(
            prompted(task, item).run("next --json").exits(0).json()["prompt"],
            expected,
            "{task}"
        );
    }
}

fn with_system_text(manual: &str, coach: &str) -> Folder {
    let node = format!("`wrong` is a counter rule\n    - coach \"{coach}\"");
    let definitions = [
        "`tone` means \"formal\"",
        "`size` means length of `submission`",
    ];
    let document = quest(
        &[],
        &definitions,
        &["`wrong` when `size` is less than 3"],
        &[&node],
    );
    let folder = Folder::empty();
    folder.write(
        "gate.md",
        format!(
            "---\nitems: items.csv\n---\n\n## reins:Manual\n\n```\n{manual}\n```\n\n{document}"
        ),
    );
    folder.write("items.csv", "id,language\na,Greek\n");
    folder
}

#[test]
fn the_manual_and_the_coaching_are_filled_in() {
    let folder = with_system_text(
        "Be {{ define.tone }}. Keep {% raw %}{{ name }}{% endraw %}.",
        "Use {{ item.language }}.",
    );
    folder.pipe("submit --key a", "x").exits(1);
    assert_eq!(
        folder.run("next --json").exits(0).json()["system"],
        "Be formal. Keep {{ name }}.\n\nUse Greek."
    );
    folder.run("verify").exits(0);
}

#[test]
fn their_names_are_checked_at_load() {
    for (manual, coach, expected) in [
        ("{{ define.tnoe }}", "", "Did you mean `tone`?"),
        ("{{ language }}", "", "the manual names `language`"),
        ("{{ item.language", "", "the manual cannot be read"),
        ("", "{{ define['size'] }}", "cannot use a Definition `size`"),
        (
            "",
            "{{ submission }}",
            "the coaching of `wrong` names `submission`",
        ),
    ] {
        let run = with_system_text(manual, coach).run("check --json").exits(1);
        assert!(run.stdout.contains(expected), "{}", run.stdout);
    }
    for (manual, coach) in [("{{ item.langauge }}", ""), ("", "{{ item['langauge'] }}")] {
        assert!(
            with_system_text(manual, coach)
                .run("next")
                .exits(2)
                .stderr
                .contains("Did you mean `language`?")
        );
    }
}

#[test]
fn what_a_task_slices_is_read_like_anything_else() {
    let item = r#"{"id": "a", "n": 1, "text": "one two"}"#;
    let task = "{{ define.kinds[1:] | join }} {{ (define['kinds'] | join)[:1] }} {{ shape[:6] }} \
                {{ item.text[-3:] ~ 'item.none' }}";
    let next = prompted(task, item).run("next --json").exits(0).json();
    assert_eq!(next["prompt"], "b a a JSON twoitem.none");

    prompted("{{ define.knids[:1] }}", item)
        .run("check")
        .exits(1);
    prompted("{{ item.txet[:1] }}", item).run("next").exits(2);
}
