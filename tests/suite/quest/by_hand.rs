//! `scan`, `next`, `submit`, `status` and `log`.

use serde_json::json;

use super::{email, right};
use crate::support::{Folder, TURN, edit};

const FEEDBACK: &str = "FAIL. root cause = email-format\n  Fact: where=email expected=\"valid email format\" actual=\"kim at example\"";

#[test]
fn a_fail_is_fed_back_and_a_pass_is_final() {
    let folder = Folder::contacts(2);
    let first = folder.run("next --json").exits(0).json();
    assert_eq!(
        folder
            .pipe("submit --key k0", &email("kim at example"))
            .exits(1)
            .stdout,
        format!("{FEEDBACK}\n")
    );
    let second = folder.run("next --json").exits(0).json();
    assert_eq!(
        second["prompt"],
        format!("{}\n\n{FEEDBACK}", first["prompt"].as_str().unwrap())
    );
    assert_eq!(
        folder.submit_email("k0", &right(0)).exits(0).json(),
        json!({"verdict": "PASS", "root_cause": null, "facts": [], "feedback": "PASS.", "key": "k0", "state": "PASS", "tries": 1})
    );
    assert!(
        folder
            .submit_email("k0", "x")
            .exits(2)
            .stderr
            .contains("locked as PASS")
    );
    assert!(
        folder
            .submit_email("k9", "x")
            .exits(2)
            .stderr
            .contains("no item has the key")
    );
    assert_eq!(
        folder.run("next --json --key k0").exits(0).json(),
        json!({"key": null})
    );
    assert_eq!(
        (folder.logged("turn"), folder.logged("model")),
        (json!([1, 2]), json!([null, null]))
    );
    folder.run("status --check").exits(1);
    folder.submit_email("k1", &right(1)).exits(0);
    assert!(
        folder
            .run("status --check")
            .exits(0)
            .stdout
            .contains("Passes: 1 on attempt 1, 1 on attempt 2")
    );
}

#[test]
fn what_only_reads_or_is_refused_makes_no_log() {
    let folder = Folder::contacts(1);
    let zeros = json!({"TODO": 0, "PASS": 0, "REVIEW": 0, "DONE": 0, "SKIPPED": 0, "BLOCKED": 0, "TOTAL": 0});
    assert_eq!(folder.run("status --json").exits(0).json(), zeros);
    for (words, code) in [
        ("log", 0),
        ("review", 0),
        ("export", 0),
        ("status --check", 1),
        ("loop --model x:y", 2),
        ("scan no.csv", 2),
    ] {
        folder.run(words).exits(code);
    }
    folder.write("gate-results.jsonl", "mine");
    assert!(
        folder
            .submit_email("k0", &right(0))
            .exits(2)
            .stderr
            .contains("gate-results.jsonl")
    );
    assert!(!folder.path(".reins").exists());
}

#[test]
fn items_are_scanned_again_only_when_they_change() {
    let folder = Folder::contacts(2);
    assert!(folder.run("next").exits(0).stderr.contains("2 added"));
    assert_eq!(folder.run("next").exits(0).stderr, "");
    folder.write("items.csv", "id,source\nk0,changed\nk2,new\n");
    let told = folder.run("next").exits(0);
    assert!(
        told.stderr.contains("rows have changed: k0") && told.stdout.contains("changed"),
        "{told:?}"
    );
    let piped = folder.pipe(
        "scan - --json",
        "{\"id\": \"k2\", \"source\": \"new\"}\n{\"id\": \"k3\", \"source\": \"x\"}\n",
    );
    assert_eq!(piped.exits(0).json(), json!({"added": 1, "skipped": 1}));
    std::fs::remove_file(folder.path("items.csv")).unwrap();
    assert!(
        folder
            .run("next")
            .exits(0)
            .stderr
            .contains("only the items in the Log")
    );
    assert_eq!(folder.states(), "TODO 4");
}

#[test]
fn only_the_default_log_takes_the_front_matters_items_after_others() {
    let folder = Folder::contacts(1);
    folder.write("more.csv", "id,source\nother,x\n");
    folder.run("scan more.csv --session other.db").exits(0);
    folder.run("scan more.csv").exits(0);
    let selection = folder.run("next --session other.db").exits(0).stderr;
    assert!(!selection.contains("added"), "{selection}");
    assert!(folder.run("next").exits(0).stderr.contains("1 added"));
}

#[test]
fn a_path_that_no_item_has_runs_no_turn() {
    let folder = Folder::contacts(1);
    folder.edit_gate("{{ item.source }}", "{{ item.source }} {{ item.topic }}");
    folder.edit_gate(
        "  - has `source` as Text\n",
        "  - has `source` as Text\n  - may have `note` as Text\n",
    );
    let refused = folder.run("next").exits(2);
    assert!(refused.stderr.contains("topic"), "{refused:?}");
    assert_eq!(folder.states(), "unscanned 1");
}

#[test]
fn an_item_with_no_prompt_is_passed_over() {
    let folder = Folder::contacts(0);
    folder.write("items.csv", "id,source,topic\nk0,a,\nk1,b,bread\n");
    folder.edit_gate("{{ item.source }}", "{{ item.topic + '!' }}");
    assert_eq!(folder.run("next --json").exits(0).json()["key"], "k1");
    assert_eq!(
        (folder.logged("trouble"), folder.states()),
        (json!(["ITEM"]), "TODO 2".into())
    );
}

#[test]
fn agents_that_claim_get_different_items() {
    let folder = Folder::contacts(2);
    let claim = || folder.run("next --claim --json").exits(0).json()["key"].clone();
    assert_eq!(
        [claim(), claim(), claim()],
        [json!("k0"), json!("k1"), json!(null)]
    );
    folder.run("next --claim --key k1").exits(2);
    folder.submit_email("k1", "x").exits(1);
    assert_eq!(claim(), "k1");
}

#[test]
fn fewer_tries_conclude_the_items_that_have_had_them() {
    let folder = Folder::contacts(3);
    for key in ["k0", "k1"] {
        folder.submit_email(key, "x").exits(1);
    }
    folder.write(
        "turn.md",
        edit(TURN, "`max tries` means 3", "`max tries` means 1"),
    );
    let late = folder.submit_email("k1", &right(1)).exits(2);
    assert!(
        late.stderr.contains("Adopted the edit to turn.md")
            && late.stderr.contains("saved but not judged")
    );
    assert_eq!(folder.run("next --json").exits(0).json()["key"], "k2");
    assert_eq!(
        (folder.logged("verdict"), folder.result_lines().len()),
        (json!(["FAIL", "FAIL", null]), 2)
    );
}

#[test]
fn of_racing_submits_exactly_one_locks_each_item() {
    let folder = &Folder::contacts(3);
    let codes = std::thread::scope(|scope| {
        let racers = [0, 0, 0, 1, 1, 1, 2, 2, 2]
            .map(|n| scope.spawn(move || folder.submit_email(&format!("k{n}"), &right(n)).code));
        racers.map(|racer| racer.join().unwrap())
    });
    assert_eq!(
        [0, 2].map(|code| codes.iter().filter(|it| **it == Some(code)).count()),
        [3, 6]
    );
    assert_eq!(
        (folder.states(), folder.result_lines().len()),
        ("PASS 3".into(), 3)
    );
}

#[test]
fn a_session_that_never_adopts_refuses_an_edit() {
    use tangeul::runner::{Adopt, Options, Places, Session};

    let folder = Folder::contacts(1);
    let open = || {
        let options = Options {
            adopt: Adopt::Never,
            ..Options::default()
        };
        Session::open(
            Places::new(folder.path("gate.md"), None, None).unwrap(),
            options,
        )
        .unwrap()
    };
    let mut early = open();
    assert!(early.next(None, false).unwrap().is_some());
    folder.edit_gate("Never guess", "Do not guess");
    assert!(
        open()
            .next(None, false)
            .unwrap_err()
            .cause
            .contains("another version of")
    );
    folder.run("scan").exits(0);
    assert!(early.submit("k0", "x").is_err());
    assert_eq!(open().submit("k0", "x").unwrap().tries, 1);
}

#[test]
fn a_refused_submit_adopts_no_edit() {
    let folder = Folder::contacts(2);
    folder.submit_email("k0", &right(0)).exits(0);
    folder.edit_gate("Never guess", "Do not guess");
    folder.write("items.csv", folder.read("items.csv") + "k2,new\n");
    assert!(
        folder
            .submit_email("k0", "x")
            .exits(2)
            .stderr
            .contains("locked as PASS")
    );
    assert_eq!(folder.states(), "PASS 1, TODO 1, unscanned 1");
    assert!(
        folder
            .submit_email("k9", "x")
            .exits(2)
            .stderr
            .contains("no item has the key")
    );
    assert!(
        folder
            .submit_email("k2", "x")
            .exits(1)
            .stderr
            .contains("Adopted the edit")
    );
}

#[test]
fn an_edited_key_is_refused_unless_it_names_the_items_alike() {
    let folder = Folder::contacts(2);
    folder.run("next").exits(0);
    folder.edit_gate("key: id\n", "key: source\n");
    for words in ["next", "scan", "scan items.csv"] {
        assert!(
            folder
                .run(words)
                .exits(2)
                .stderr
                .contains("with `key: id`, and with `key: source`"),
            "{words}"
        );
    }
    folder.edit_gate("key: source\n", "");
    folder.write("items.csv", folder.read("items.csv") + "k2,new\n");
    folder.run("next").exits(0);
    assert_eq!(folder.states(), "TODO 3");
}
