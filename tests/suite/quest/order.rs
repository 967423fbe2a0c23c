//! `after`: items that wait on others.

use serde_json::{Value, json};

use crate::log::postgres_url;
use crate::support::{Folder, Run, edit, quest};

impl Folder {
    /// A quest with this front matter, which passes `good` and sends `odd` to review.
    pub fn with_word_quest(front_matter: &str, task: &str) -> Self {
        let folder = Self::empty();
        let gate = quest(
            &[],
            &[],
            &[
                r#"`bad` when `submission` is not in ["good", "odd"]"#,
                r#"`odd` when `submission` equals "odd""#,
            ],
            &[
                "`bad` is a counter rule",
                "`odd` is a counter rule, level review",
            ],
        );
        let gate = edit(&gate, "Answer.", task);
        folder.write("gate.md", format!("---\n{front_matter}\n---\n\n{gate}"));
        // It answers with the first word of the prompt, and notes the key.
        let model = r#"read -r call; printf '%s\n' "$call" | cut -d '"' -f 4 >> calls
            printf '%s\n' "$call" | sed 's/.*"prompt":"\([a-z]*\).*/\1/'"#;
        folder.write("model.sh", model);
        folder
    }

    pub fn loop_on_words(&self, flags: &str) -> Run {
        self.run(&format!("loop --model 'exec:sh model.sh' {flags}"))
    }

    /// This folder, with its Log on the tests' server if there is one.
    pub fn on_postgres(mut self) -> Option<Self> {
        let url = postgres_url(&self)?;
        self.env.push(("REINS_SESSION".into(), url));
        Some(self)
    }

    pub fn next_key(&self, flags: &str) -> Value {
        self.run(&format!("next --json {flags}")).exits(0).json()["key"].clone()
    }
}

/// Each item is its key, what the model says for it, and what it needs.
fn ordered(items: &[(&str, &str, Value)]) -> Folder {
    let folder = Folder::with_word_quest("items: items.jsonl\nafter: needs", "{{ item.says }}");
    write_items(&folder, items);
    folder
}

fn write_items(folder: &Folder, items: &[(&str, &str, Value)]) {
    let lines: Vec<_> = items
        .iter()
        .map(|(id, says, needs)| json!({"id": id, "says": says, "needs": needs}).to_string())
        .collect();
    folder.write("items.jsonl", lines.join("\n"));
}

fn on_both_stores(items: &[(&str, &str, Value)]) -> impl Iterator<Item = Folder> {
    std::iter::once(ordered(items)).chain(ordered(items).on_postgres())
}

#[test]
fn an_item_starts_only_after_all_that_it_needs() {
    let items = [
        ("d", "good", json!("b, c")),
        ("c", "good", json!(["b", 1])),
        ("b", "good", json!(1)),
        ("1", "good", json!(null)),
    ];
    for folder in on_both_stores(&items) {
        folder.loop_on_words("--jobs 4").exits(0);
        assert_eq!(folder.calls(), ["1", "b", "c", "d"]);
        folder.run("verify").exits(0);
    }
}

#[test]
fn a_loop_that_can_go_no_further_says_what_waits_on_what() {
    let items = [
        ("last", "good", json!("middle")),
        ("middle", "good", json!("lost, fine")),
        ("lost", "bad", json!([])),
        ("fine", "good", json!("")),
    ];
    for folder in on_both_stores(&items) {
        let run = folder.loop_on_words("--json").exits(3);
        assert_eq!(run.json()["stopped"], "waiting");
        let expected =
            "  middle waits on lost, which is DONE\n  last waits on middle, which is TODO\n";
        assert!(run.stderr.contains(expected), "{run:?}");
        assert!(folder.run("next").exits(0).stderr.contains(expected));

        for command in ["next", "next --claim", "submit"] {
            let run = folder.pipe(&format!("{command} --key middle"), "good");
            assert!(run.exits(2).stderr.contains("middle waits on lost"));
        }
        assert_eq!(folder.states(), "DONE 1, PASS 1, TODO 2");
    }
}

#[test]
fn a_decision_lets_dependants_start_or_holds_them_again() {
    let items = [("b", "good", json!("a")), ("a", "odd", json!(null))];
    for folder in on_both_stores(&items) {
        folder.loop_on_words("").exits(3);
        folder.run("review --key a --accept").exits(0);
        assert_eq!(folder.next_key(""), "b");
        folder.run("review --key a --reject").exits(0);
        assert_eq!(folder.next_key("--claim"), Value::Null);
        folder.run("review --key a --accept").exits(0);
        folder.loop_on_words("").exits(0);
        assert_eq!(folder.calls(), ["a", "b"]);
    }
}

#[test]
fn a_redo_holds_dependants_until_the_new_round_is_finished() {
    let first = ("a", "good", json!(null));
    let second = ("b", "good", json!("a"));
    for folder in on_both_stores(&[second, first]) {
        folder.pipe("submit --key a", "good").exits(0);
        assert_eq!(folder.next_key("--as kim"), "b");
        folder.run("redo --key a").exits(0);
        assert_eq!(folder.next_key("--as kim"), "a");
        folder.pipe("submit --as kim", "good").exits(0);
        folder.loop_on_words("").exits(0);

        folder.run("review --key a --reject").exits(0);
        folder.run("redo --key b").exits(0);
        let run = folder.loop_on_words("").exits(3);
        assert!(run.stderr.contains("a, which is PASS, but"), "{run:?}");

        // The order that counts is that of the rows which the new round takes.
        let items = [("b", "good", json!(null)), ("a", "good", json!("b"))];
        write_items(&folder, &items);
        folder.run("redo --changed").exits(0);
        folder.loop_on_words("--jobs 2").exits(0);
        assert_eq!(folder.calls(), ["b", "b", "a"]);
    }
}

#[test]
fn the_order_follows_the_rows_and_the_front_matter() {
    let lost = ("lost", "bad", json!(null));
    let fine = ("fine", "good", json!(null));
    for folder in on_both_stores(&[lost.clone(), fine.clone(), ("b", "good", json!("lost"))]) {
        folder.loop_on_words("").exits(3);
        let late = ("c", "good", json!("lost"));
        let items = [
            lost.clone(),
            fine.clone(),
            ("b", "good", json!("fine")),
            late,
        ];
        write_items(&folder, &items);
        folder.loop_on_words("").exits(3);
        assert_eq!(folder.states(), "DONE 1, PASS 2, TODO 1");

        folder.run("copy --to copy.db").exits(0);
        assert_eq!(folder.next_key("--session copy.db --claim"), Value::Null);

        folder.edit_gate("after: needs\n", "");
        std::fs::remove_file(folder.path("items.jsonl")).unwrap();
        folder.loop_on_words("--adopt").exits(0);
    }
}

#[test]
fn cycles_and_unknown_names_are_refused_and_add_nothing() {
    let needs = |id, needs| (id, "good", json!(needs));
    for (items, words) in [
        (vec![needs("a", "a")], "a after a"),
        (
            vec![
                needs("x", "a"),
                needs("a", "b"),
                needs("b", "c, a"),
                needs("c", ""),
            ],
            "another: a after b after a\n",
        ),
        (vec![needs("a", "nobody")], "after `nobody`"),
    ] {
        let folder = ordered(&items);
        let run = folder.run("scan").exits(2);
        assert!(run.stderr.contains(words), "{run:?}");
        assert!(!folder.states().contains("TODO"));
    }

    let folder = ordered(&[needs("a", "")]);
    folder.edit_gate("after: needs", "after: neds");
    assert!(folder.run("scan").exits(2).stderr.contains("`needs`"));
}

#[test]
fn a_trial_keeps_the_order_and_draws_first_what_waits_on_nothing() {
    let needs = |id, needs| (id, "good", json!(needs));
    let folder = ordered(&[needs("c", "b"), needs("b", "a"), needs("a", "")]);
    for seed in 0..3 {
        folder
            .loop_on_words(&format!("--trial 1 --seed {seed}"))
            .exits(0);
    }
    folder.loop_on_words("--trial 3 --jobs 3").exits(0);
    assert_eq!(folder.calls(), ["a", "a", "a", "a", "b", "c"]);
}

#[test]
fn a_sheet_may_spell_the_column_and_its_keys_loosely() {
    let folder = Folder::with_word_quest("items: items.csv\nafter: needs", "good");
    let rows = "id,Needs\nd,\"[\"\"b\"\", 'c']\"\nc,\" a ,b,\"\nb,a\na,\n";
    folder.write("items.csv", rows);
    folder.loop_on_words("--jobs 4").exits(0);
    assert_eq!(folder.calls(), ["a", "b", "c", "d"]);
}

#[test]
fn workers_that_finish_an_items_needs_together_leave_it_free() {
    let mut items = Vec::new();
    let keys: Vec<_> = (0..60).map(|n| format!("k{n}")).collect();
    for (n, key) in keys.iter().enumerate() {
        // Each three need the three before them.
        let layer = n - n % 3;
        let needs = &keys[layer.saturating_sub(3)..layer];
        items.push((key.as_str(), "good", json!(needs)));
    }
    for folder in on_both_stores(&items) {
        folder.run("scan").exits(0);
        let start = |_| folder.start("loop --model 'exec:sh model.sh'");
        for mut worker in [0, 1, 2].map(start) {
            assert_eq!(worker.code(), Some(0));
        }
        let layer = |key: &String| key[1..].parse::<usize>().unwrap() / 3;
        let layers: Vec<_> = folder.calls().iter().map(layer).collect();
        assert!(layers.is_sorted() && layers.len() == 60, "{layers:?}");
    }
}
