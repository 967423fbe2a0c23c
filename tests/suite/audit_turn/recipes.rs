//! Runs each recipe of docs/auditing.md, as it is written and translated into Korean.

use std::sync::Arc;

use serde_json::{Value, json};
use tangeul::models::Price;
use tangeul::{
    Model, ModelError, ModelReply, Options, Places, Plan, Request, Session, Stopped, Tokens,
};

use super::guide::recipes;
use crate::support::{Folder, edit};

/// Proves the recipe in each locale, has `work` run it on some contacts, and verifies the Log.
fn follow(title: &str, items: usize, work: impl Fn(&Folder)) {
    let (_, turn) = recipes().into_iter().find(|(it, _)| *it == title).unwrap();
    for locale in ["en", "ko"] {
        let folder = Folder::contacts(items);
        folder.write("recipe.md", &turn);
        let translated = folder.run(&format!("fmt --locale {locale} recipe.md"));
        folder.write("turn.md", translated.exits(0).stdout);
        folder.run("check --strict turn.md").exits(0);
        work(&folder);
        folder.run("verify").exits(0);
    }
}

/// Runs a loop whose model gives the item `kN` these addresses, and gives its summary.
fn run_loop(folder: &Folder, addresses: impl Fn(usize) -> Vec<String>) -> Value {
    let line = |n| {
        let replies = addresses(n).into_iter();
        let replies = Vec::from_iter(replies.map(|it| json!({"email": it}).to_string()));
        format!("{}\n", json!({"key": format!("k{n}"), "answers": replies}))
    };
    folder.write("answers.jsonl", (0..400).map(line).collect::<String>());
    folder
        .run("loop --model answers:answers.jsonl --json")
        .json()
}

fn right(n: usize) -> Vec<String> {
    vec![format!("u{n}@example.com"); 3]
}

fn attempts_at(folder: &Folder, key: &str) -> Vec<Value> {
    folder.run(&format!("log --json --key {key}")).rows()
}

#[test]
fn every_recipe_is_followed_here() {
    let source = include_str!("recipes.rs");
    for (title, _) in recipes() {
        assert!(source.contains(&format!("follow({title:?}")), "{title}");
    }
}

#[test]
fn a_repeated_reply_ends_the_tries() {
    follow("Give up on a repeated reply", 2, |folder| {
        let replies = |n| ["a", ["a", "b"][n % 2], "c"].map(String::from).into();
        assert_eq!(run_loop(folder, replies)["status"]["DONE"], 2);
        assert_eq!(
            ["k0", "k1"].map(|key| attempts_at(folder, key).len()),
            [2, 3]
        );
    });
}

#[test]
fn two_replies_must_agree() {
    follow("Pass only when two replies agree", 0, |folder| {
        let row = |n| format!("k{n},a@x.example b@x.example c@x.example\n");
        folder.write(
            "items.csv",
            format!("id,source\n{}", (0..3).map(row).collect::<String>()),
        );
        let names = |n: usize| ["aaa", "aba", "abc"][n % 3].chars();
        let summary = run_loop(folder, |n| {
            names(n).map(|it| format!("{it}@x.example")).collect()
        });
        assert_eq!(
            [&summary["status"]["PASS"], &summary["status"]["DONE"]],
            [2, 1]
        );
        assert_eq!(summary["attempts"], 2 + 3 + 3);
    });
}

#[test]
fn a_reply_that_is_judged_again_does_not_agree_with_itself() {
    follow("Pass only when two replies agree", 1, |folder| {
        let gate = edit(
            &folder.read("gate.md"),
            "- `free mail hosts` means [",
            "- `list` means the file at \"list.txt\"\n- `free mail hosts` means [",
        );
        let (gate, _) = gate.split_once("## reins:Examples").unwrap();
        let rule = "`freemail` when\n  - `list` contains `email`\n  - or domain";
        folder.write("gate.md", edit(gate, "`freemail` when domain", rule));
        // A file that is not UTF-8 gives no answer.
        folder.write("list.txt", [0xff, 0x00]);
        assert_eq!(run_loop(folder, right)["stopped"], "set-aside");
        folder.write("list.txt", "nobody");
        assert_eq!(run_loop(folder, right)["attempts"], 2);
    });
}

#[test]
fn a_field_sends_a_pass_to_a_person() {
    follow("Route on a field", 0, |folder| {
        folder.write(
            "items.csv",
            "id,source\nk0,info@x.example\nk1,kim@x.example\n",
        );
        run_loop(folder, |n| {
            vec![format!("{}@x.example", ["info", "kim"][n % 2])]
        });
        let states = ["k0", "k1"].map(|key| attempts_at(folder, key)[0]["state"].clone());
        assert_eq!(states, ["REVIEW", "PASS"]);
    });
}

#[test]
fn about_one_pass_in_twenty_goes_to_a_person() {
    follow("Send 5% of PASSes to a person", 400, |folder| {
        let drawn = run_loop(folder, right)["status"]["REVIEW"].as_u64();
        assert!((10..=32).contains(&drawn.unwrap()), "{drawn:?}");
    });
}

/// A model whose every call uses a million tokens, at this price.
struct Verbose(&'static str);

impl Model for Verbose {
    fn name(&self) -> &str {
        "verbose"
    }

    fn generate(&self, _: &Request) -> Result<ModelReply, ModelError> {
        Ok(ModelReply::new("no").with_tokens(Tokens::new(Some(999_999), Some(1))))
    }

    fn price(&self) -> Option<Price> {
        self.0.parse().ok()
    }
}

#[test]
fn the_loop_halts_on_the_call_that_reaches_the_budget() {
    follow("Halt on money", 9, |folder| {
        let places = Places::new(folder.path("gate.md"), None, None).unwrap();
        let mut session = Session::open(places, Options::default()).unwrap();
        for (price, calls) in [("10/10", 2), ("0/0", 5)] {
            session.use_model(Arc::new(Verbose(price)));
            let summary = session.run(&Plan::default(), &mut ()).unwrap();
            assert!(matches!(summary.stopped, Stopped::Breaker { .. }));
            assert_eq!(summary.progress.own.attempts(), calls);
        }
        session.use_model(Arc::new(Verbose("unknown")));
        let refusal = session.run(&Plan::default(), &mut ()).unwrap_err();
        assert!(refusal.cause.contains("`spend` needs a price"), "{refusal}");
    });
}

#[test]
fn the_loop_halts_when_too_few_pass() {
    follow("Halt on quality", 60, |folder| {
        let summary = run_loop(folder, |n| right(n + usize::from(n % 4 == 0)));
        assert_eq!(summary["stopped"], "breaker");
        assert_eq!(summary["status"]["TODO"], 10);
    });
}

#[test]
fn the_loop_halts_by_day_and_goes_on_by_night() {
    follow("Halt on the clock", 1, |folder| {
        let by_day = folder.read("turn.md");
        // The other half of the day, so that one of the two turns halts whenever this runs.
        let (_, recipe) = recipes()
            .into_iter()
            .find(|it| it.0.ends_with("clock"))
            .unwrap();
        let by_night = edit(
            &recipe,
            "is at least 6\n  - and hour of `now` is less than 18",
            "is less than 6\n  - or hour of `now` is at least 18",
        );
        let halted = [by_day, by_night].map(|turn| {
            folder.write("turn.md", turn);
            folder.run("redo --key k0");
            let summary = run_loop(folder, |_| vec!["no".into(); 9]);
            let last = attempts_at(folder, "k0").pop().unwrap();
            let hour: u32 = last["stamp"]["time"].as_str().unwrap()[11..13]
                .parse()
                .unwrap();
            (summary["stopped"] == "breaker", (6..18).contains(&hour))
        });
        assert_eq!(halted[0].0, halted[0].1);
        assert_ne!(halted[1].0, halted[1].1);
    });
}

#[test]
fn the_last_reply_comes_before_its_feedback() {
    follow("Mend the last reply", 1, |folder| {
        folder
            .pipe("submit --key k0", "<think>Hm.</think>{\"email\": \"kim\"}")
            .exits(1);
        let next = folder.run("next --json").json();
        let part =
            "\n\nYour last reply was:\n{\"email\": \"kim\"}\n\nFAIL. root cause = email-format";
        assert!(next["prompt"].as_str().unwrap().contains(part), "{next}");
    });
}

#[test]
fn each_try_has_the_next_model() {
    follow("Climb a ladder of models", 1, |folder| {
        let ladder = "key: id\nescalate_to: [\"exec:echo b\", \"exec:echo c\"]\n";
        folder.write(
            "gate.md",
            edit(&folder.read("gate.md"), "key: id\n", ladder),
        );
        folder.run("loop --model 'exec:echo a'").exits(0);
        let attempts = attempts_at(folder, "k0");
        let replies = attempts
            .iter()
            .map(|it| it["reply"].as_str().unwrap().trim());
        assert!(replies.eq(["a", "b", "c"]));
    });
}

#[test]
fn a_host_is_told_of_a_blocked_item() {
    follow("Notify on BLOCKED", 2, |folder| {
        let rule = "- `secret` when `item`.`source` contains \"u0@\"\n- `freemail` when";
        let gate = edit(&folder.read("gate.md"), "- `freemail` when", rule);
        let node = "  - `secret` is a counter rule, level block\n  - `freemail` is a";
        folder.write("gate.md", edit(&gate, "  - `freemail` is a", node));
        folder.write(
            "host.sh",
            "while read -r it; do echo \"$it\" >> told; echo {}; done",
        );
        let next = folder.run("next --json --host 'sh host.sh'").exits(0);
        assert_eq!(next.json()["key"], "k1");
        let told: Value = serde_json::from_str(&folder.read("told")).unwrap();
        let context = &told["context"];
        assert_eq!(
            [&context["key"], &context["state"], &context["root cause"]],
            ["k0", "BLOCKED", "secret"]
        );
    });
}
