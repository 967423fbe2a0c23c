//! Quests that feed one another.

use serde_json::{Value, json};

use super::{assert_says, stage};
use crate::support::{Folder, TURN, edit};

const LOOP: &str = "loop --model answers:answers.jsonl";

/// `list.md` lists the names in each row, `each.md` gives each name's initial, and `gate.md` sums
/// up each initial. The row `3` never passes.
fn chain() -> Folder {
    let folder = Folder::empty();
    folder.write("rows.csv", "id,text\n1,ann bo\n2,al\n3,nobody\n");
    let names = ["has `names` as a list of Text"];
    folder.write(
        "list.md",
        stage("items: rows.csv", "{{ item.text }}", &names),
    );
    let each = "items: {quest: list.md, each: names}";
    let initial = ["has `initial` as Text"];
    folder.write("each.md", stage(each, "{{ item.entry }}", &initial));
    let group = "items: {quest: each.md, group: initial}";
    folder.write("gate.md", stage(group, "{{ item.group }}", &[]));
    folder.always_answer(&[
        ("1", json!({"names": ["ann", "bo"]})),
        ("2", json!({"names": ["al"]})),
        ("3", json!({"names": []})),
        ("1#1", json!({"initial": "a"})),
        ("1#2", json!({"initial": "b"})),
        ("2#1", json!({"initial": "a"})),
        ("a", json!("two")),
        ("b", json!("one")),
    ]);
    folder
}

fn edit_file(folder: &Folder, name: &str, old: &str, new: &str) {
    folder.write(name, edit(&folder.read(name), old, new));
}

fn run_json(folder: &Folder, flags: &str, code: i32) -> Value {
    let run = folder.run(&format!("{LOOP} --json {flags}"));
    run.exits(code).json()
}

#[test]
fn the_last_quest_runs_them_all_and_says_what_did_not_get_through() {
    let folder = chain();
    assert_says(
        &folder.run(LOOP).exits(0).stdout,
        &[
            "list.md: 2 of 3 items got through\n  1 DONE: 3\n",
            "each.md: 3 of 3 items got through",
            "gate.md: 2 of 2 items got through",
        ],
    );
    let entry = json!({"entry": "bo", "parent": {"id": "1", "text": "ann bo"}});
    let group = json!({"group": "b", "members": [{"initial": "b", "parent": entry}]});
    assert_eq!(folder.keyed_items("each.md")[1].1, entry);
    assert_eq!(folder.keyed_items("gate.md")[1], ("b".into(), group));
    assert_eq!(folder.read("each-results.jsonl").lines().count(), 3);

    let again = run_json(&folder, "", 0);
    assert_eq!(again["attempts"], 0);
    let held_back = json!([{"why": "DONE", "count": 1, "keys": ["3"]}]);
    assert_eq!(again["stages"][0]["held_back"], held_back);
}

#[test]
fn a_text_answer_keeps_its_key() {
    let folder = chain();
    folder.write("last.md", stage("items: {quest: gate.md}", "Again.", &[]));
    folder.run(&format!("{LOOP} --quest last.md")).exits(0);
    let (key, item) = folder.keyed_items("last.md").remove(1);
    assert_eq!((key.as_str(), &item["answer"]), ("b", &json!("one")));
    assert_eq!(item["parent"]["group"], "b");
}

#[test]
fn limits_cover_the_whole_chain_and_it_resumes_anywhere() {
    let folder = chain();
    let attempts = (0..5).map(|_| run_json(&folder, "--max-items 2", 0)["attempts"].clone());
    assert_eq!(attempts.collect::<Vec<_>>(), [2, 4, 2, 2, 0]);
    assert_eq!(folder.states(), "PASS 2");

    let whole = run_json(&chain(), "", 0);
    let first_stage = whole["stages"][0]["tokens"].as_u64().unwrap();
    let limited = run_json(&chain(), &format!("--max-tokens {}", first_stage + 1), 3);
    assert_eq!(limited["stopped"], "max-tokens");
    assert_eq!(limited["stages"][1]["answers"], 1);
}

#[test]
fn a_turn_counts_the_tokens_of_the_earlier_quests() {
    let first_stage = run_json(&chain(), "", 0)["stages"][0]["tokens"].as_u64();
    let rule = format!(
        "- `over budget` when `tokens used` is at least {}\n- `submitted` when",
        first_stage.unwrap() + 1
    );
    let halt = "when `nothing is passing`\n  3. do `ratchet`.`halt the loop` when `over budget`";
    let turn = edit(TURN, "- `submitted` when", &rule);
    let folder = chain();
    folder.write("turn.md", edit(&turn, "when `nothing is passing`", halt));
    let halted = run_json(&folder, "--jobs 1", 3);
    assert_eq!(halted["stages"][1]["answers"], 1);
    folder.run("verify --quest each.md").exits(0);
}

#[test]
fn groups_wait_until_every_earlier_quest_has_no_open_item() {
    let folder = chain();
    assert_says(&folder.run("scan").exits(0).stderr, &["no answers yet"]);
    let submit = |quest: &str, key: &str, reply: Value| {
        let words = format!("submit --quest {quest} --key {key}");
        folder.pipe(&words, &reply.to_string()).exits(0);
    };
    submit("list.md", "2", json!({"names": ["al"]}));
    submit("each.md", "2#1", json!({"initial": "a"}));
    let said = folder.run("scan").exits(0).stderr;
    assert_says(&said, &["once list.md has no open item"]);
    assert!(folder.item_keys("gate.md").is_empty());

    folder.run(LOOP).exits(0);
    let members = &folder.keyed_items("gate.md")[0].1["members"];
    assert_eq!(members.as_array().unwrap().len(), 2);
}

#[test]
fn a_correction_makes_its_dependants_stale_all_down_the_chain() {
    let folder = chain();
    folder.run(LOOP).exits(0);
    let correct = r#"review --quest list.md --key 1 --set 'names=["ann", "bea"]'"#;
    folder.run(correct).exits(0);
    assert_eq!(folder.stale_keys("--quest each.md"), ["1#2"]);
    assert_says(&folder.run(LOOP).exits(0).stdout, &["1 stale: 1#2"]);
    assert_eq!(folder.stale_keys(""), ["b"]);

    for quest in ["each.md", "gate.md"] {
        let redo = folder.run(&format!("redo --changed --json --quest {quest}"));
        assert_eq!(redo.exits(0).json()["opened"], 1);
    }
    assert_eq!(run_json(&folder, "", 0)["attempts"], 2);
    assert!(folder.stale_keys("").is_empty());
    let member = &folder.keyed_items("gate.md")[1].1["members"][0];
    assert_eq!(member["parent"]["entry"], "bea");
    for quest in ["list.md", "each.md", "gate.md"] {
        folder.run(&format!("verify --quest {quest}")).exits(0);
    }
}

#[test]
fn what_was_made_from_a_rejected_answer_is_stale_or_left_alone() {
    let folder = chain();
    run_json(&folder, "--max-items 4", 0);
    let review = |decision: &str| {
        let words = format!("review --quest list.md --key 1 {decision}");
        folder.run(&words).exits(0);
    };
    review("--reject --note no");
    let ran = run_json(&folder, "", 0);
    assert_eq!(ran["stages"][0]["held_back"][0]["why"], "rejected");
    assert_eq!(ran["attempts"], 2);
    assert_eq!(folder.stale_keys("--quest each.md"), ["1#1"]);
    assert_eq!(folder.item_keys("gate.md"), ["a"]);

    review("--accept");
    folder.run(LOOP).exits(0);
    assert!(folder.stale_keys("--quest each.md").is_empty());
    assert_eq!(folder.item_keys("gate.md"), ["a", "b"]);
    assert_eq!(folder.stale_keys(""), ["a"]);
}

#[test]
fn a_fault_anywhere_in_the_chain_is_found_before_any_call() {
    let faults = [
        ("list.md", "rows.csv", "{quest: gate.md}", "form a cycle"),
        ("each.md", "list.md", "lost.md", "lost.md"),
        ("gate.md", "item.group", "item.grup", "gives no `grup`"),
        (
            "gate.md",
            "group: initial",
            "group: parent.name",
            "no `name`",
        ),
        ("gate.md", "group: initial", "each: initial", "Name a list"),
    ];
    for (file, old, new, why) in faults {
        let folder = chain();
        edit_file(&folder, file, old, new);
        assert_says(&folder.run("check").exits(1).stdout, &[why]);
        assert_says(&folder.run(LOOP).exits(2).stderr, &[why]);
        assert!(!folder.path(".reins/list.db").exists());
    }
}

#[test]
fn a_model_that_takes_no_attachment_is_refused_before_the_first_quest() {
    let folder = chain();
    folder.write("rows.csv", "id,text,scan\n1,ann bo,a.png\n");
    edit_file(&folder, "each.md", "names}", "names}\nattach: parent.scan");
    let refused = folder.run("loop --model exec:cat").exits(2).stderr;
    assert_says(&refused, &["cannot be sent an attachment"]);
    assert!(!folder.path(".reins/list.db").exists());
}

#[test]
fn a_trial_with_nothing_to_draw_from_names_the_quest_to_run() {
    let folder = chain();
    let refused = folder.run(&format!("{LOOP} --trial 2")).exits(2).stderr;
    assert_says(&refused, &["reins loop --quest each.md"]);
}

#[test]
fn check_holds_the_declared_item_against_the_feeding_shape() {
    let folder = chain();
    folder.run("check list.md each.md gate.md").exits(0);
    let declared = "## tangl:Definitions\n\n- `item` means\n  - has `members` as Text\n";
    edit_file(&folder, "gate.md", "## tangl:Definitions\n", declared);
    let found = folder.run("check").exits(1).stdout;
    assert_says(&found, &["not-fed", "`members` as text"]);
}

#[test]
fn graph_draws_the_chain() {
    let folder = chain();
    let drawn = folder.run("graph --format dot").exits(0).stdout;
    let parts = ["rows.csv", "list.md", "each: names", "group: initial"];
    assert_says(&drawn, &parts);
    let rules = folder.run("graph --format dot --rules").exits(0).stdout;
    assert!(rules.contains("wrong") && !rules.contains("list.md"));
}

#[test]
#[cfg(feature = "postgres")]
fn on_postgresql_each_quest_has_its_own_log_in_the_database() {
    let Ok(url) = std::env::var("REINS_TEST_POSTGRES") else {
        return;
    };
    let folder = chain();
    folder.write("a.png", b"\x89PNG\r\n\x1a\n");
    folder.write("rows.csv", "id,text,scan\n1,ann bo,a.png\n2,al,\n");
    edit_file(&folder, "each.md", "names}", "names}\nattach: parent.scan");
    let name = format!("chain{}", jiff::Timestamp::now().as_nanosecond());
    let mark = if url.contains('?') { '&' } else { '?' };
    let session = |suffix: &str| format!("--session {url}{mark}quest={name}{suffix}");

    assert_eq!(run_json(&folder, &session(""), 0)["status"]["PASS"], 2);
    let list = format!("--quest list.md {}", session("_each_list"));
    let reject = format!("review --key 1 --reject --note no {list}");
    folder.run(&reject).exits(0);
    folder.run(&format!("{LOOP} {}", session(""))).exits(0);
    assert_eq!(folder.stale_keys(&session("")), ["a", "b"]);
    let each = format!("verify --quest each.md {}", session("_each"));
    folder.run(&each).exits(0);
    assert!(!folder.path(".reins/list.db").exists());
}
