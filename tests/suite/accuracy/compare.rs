//! Trials and comparisons.

use serde_json::{Value, json};

use super::{lines, numbers, parity};
use crate::support::{Folder, TURN, edit};

/// 200 items, a model `good` that is always right, and a model `lazy` that always says "even".
fn two_models() -> Folder {
    let folder = numbers(200);
    folder.scripted("good", 200, |n| vec![json!({"kind": parity(n)})]);
    folder.scripted("lazy", 200, |_| vec![json!({"kind": "even"})]);
    folder
}

const BOTH: &str = "compare --model answers:good --model answers:lazy";

fn each(list: &Value, field: &str) -> Vec<Value> {
    let entries = list.as_array().unwrap().iter();
    entries.map(|entry| entry[field].clone()).collect()
}

#[track_caller]
fn assert_near(found: &Value, expected: f64) {
    assert!((found.as_f64().unwrap() - expected).abs() < 1e-4, "{found}");
}

#[test]
fn a_trial_draws_at_random_and_its_seed_draws_the_same_again() {
    let folder = two_models();
    let trial = |flags: &str| {
        let command = format!("loop --model answers:lazy --trial 10 --json {flags}");
        folder.run(&command).exits(0).json()
    };
    let keys = |trial: &Value| each(&trial["items"], "key");
    let first = trial("");
    assert_eq!(
        keys(&first),
        keys(&trial(&format!("--seed {}", first["seed"])))
    );
    let one = keys(&trial("--seed 1"));
    assert_ne!(one, keys(&trial("--seed 2")));

    // Neither the order of the rows nor a Log makes a difference.
    let rows = folder.read("items.jsonl");
    folder.write("items.jsonl", Vec::from_iter(rows.lines().rev()).join("\n"));
    folder.run("scan").exits(0);
    assert!(keys(&trial("--seed 1")).iter().rev().eq(&one));
}

#[test]
fn a_trial_shows_each_item_beside_its_answer() {
    let folder = numbers(2);
    folder.scripted("model", 2, |_| {
        vec![json!({"kind": ""}), json!({"kind": "even"})]
    });
    let shown = folder
        .run("loop --model answers:model --trial 5")
        .exits(0)
        .stdout;
    for part in [
        "k0: {\"id\":\"k0\",\"n\":0}\nk0, attempt 1: FAIL\n    {\"kind\":\"\"}\n",
        "k0, attempt 2: PASS\n    {\"kind\":\"even\"}\n    Right.\nk1: {",
        "Wrong: the right answer is {\"kind\":\"odd\"}",
        "Accuracy: 50%",
    ] {
        assert!(shown.contains(part), "{shown}");
    }
}

#[test]
fn models_are_compared_on_the_same_items_and_nothing_is_kept() {
    let folder = two_models();
    let found = folder
        .run(&format!("{BOTH} --sample 40 --seed 1 --json"))
        .exits(0)
        .json();
    let disputed = each(&found["disagreements"], "truth");
    assert!(disputed.iter().all(|truth| truth["kind"] == "odd"));
    let odd = disputed.len();
    assert!((10..30).contains(&odd));
    assert_eq!(
        each(&found["runs"], "name"),
        ["answers:good", "answers:lazy"]
    );
    assert_eq!(each(&found["runs"], "passed"), [40, 40]);
    assert_eq!(each(&found["runs"], "right"), [40, 40 - odd]);
    assert_eq!(each(&found["runs"], "cost"), [Value::Null, Value::Null]);
    assert_eq!(found["differences"][0]["alone"], json!([odd, 0]));
    assert_eq!(found["differences"][0]["within_noise"], false);
    assert!(!folder.path(".reins").exists());

    let shown = folder.run(&format!("{BOTH} --sample 40 --seed 1")).stdout;
    for part in [
        "40 of 200 items, drawn with --seed 1.",
        "40/40, 100% (91 to 100)",
        "answers:good is better than answers:lazy.",
        "answers:lazy: PASS {\"kind\":\"even\"}, wrong",
    ] {
        assert!(shown.contains(part), "{shown}");
    }
}

#[test]
fn a_small_difference_is_within_noise() {
    let folder = numbers(20);
    let wrong_on = |wrong: std::ops::Range<usize>| {
        move |n: usize| vec![json!({"kind": parity(n + usize::from(wrong.contains(&n)))})]
    };
    folder.scripted("good", 20, wrong_on(0..2));
    folder.scripted("lazy", 20, wrong_on(2..10));
    let found = folder.run(&format!("{BOTH} --json")).exits(0).json();
    // The textbook figures: 8 against 2 by the exact test, and Wilson's interval for 18 of 20.
    assert_near(&found["differences"][0]["p"], 0.109_375);
    assert_near(&found["runs"][0]["right_interval"][0], 0.6990);
    assert_near(&found["runs"][0]["right_interval"][1], 0.9721);
    let run = &found["runs"][0];
    assert_near(
        &run["right_per_1000_tokens"],
        18_000.0 / run["tokens"].as_f64().unwrap(),
    );
    assert!(
        folder
            .run(BOTH)
            .stdout
            .contains("the difference is within noise")
    );
}

#[test]
fn quests_and_turns_are_compared_too() {
    let folder = numbers(6);
    folder.scripted("model", 6, |n| {
        vec![
            json!({"kind": parity(n), "note": "x"}),
            json!({"kind": "odd"}),
        ]
    });
    folder.write(
        "lax.md",
        edit(
            &folder.read("gate.md"),
            "`note` is not empty",
            "`note` equals \"y\"",
        ),
    );
    folder.write("three.md", TURN);
    folder.write("one.md", edit(TURN, "means 3", "means 1"));
    let flags = "--quest gate.md --quest lax.md --turn three.md --turn one.md";
    let command = format!("compare --model answers:model {flags} --json");
    let runs = folder.run(&command).exits(0).json()["runs"].clone();
    assert_eq!(each(&runs, "name")[1], "gate.md, one.md");
    assert_eq!(each(&runs, "passed"), [6, 0, 6, 6]);
    assert_eq!(each(&runs, "right"), [3, 0, 6, 6]);

    let before =
        "--quest lax.md compare --model answers:model --turn three.md --turn one.md --json";
    assert_eq!(
        each(&folder.run(before).exits(0).json()["runs"], "right"),
        [6, 6]
    );

    folder.write(
        "other.jsonl",
        lines([json!({"id": "x", "n": 1, "label": "odd"})]),
    );
    folder.write(
        "lax.md",
        edit(&folder.read("lax.md"), "items.jsonl", "other.jsonl"),
    );
    assert!(
        folder
            .run(&command)
            .exits(2)
            .stderr
            .contains("has other items")
    );
}

#[test]
fn every_candidate_is_checked_before_any_is_paid_for() {
    let folder = numbers(2);
    folder.write(
        "broken.md",
        edit(TURN, "`lock as REVIEW`", "`lock as PASS`"),
    );
    folder.write("turn.md", TURN);
    let first = "compare --model 'exec:touch called'";
    for rest in [
        "",
        "--model nobody:m",
        "--turn turn.md --turn broken.md",
        "--model openai:m --base-url http://127.0.0.1:9",
    ] {
        folder.run(&format!("{first} {rest}")).exits(2);
    }
    assert!(!folder.path("called").exists());
}

#[test]
fn a_run_that_stops_early_is_named_and_held_only_to_what_it_worked() {
    let folder = two_models();
    folder.scripted("lazy", 200, |_| vec![json!({"kind": ""}); 3]);
    let run = folder
        .run(&format!("{BOTH} --sample 30 --jobs 1 --json"))
        .exits(3);
    assert!(
        run.stderr
            .contains("answers:lazy stopped after 20 of 30 items"),
        "{}",
        run.stderr
    );
    assert_eq!(each(&run.json()["runs"], "finished"), [true, false]);
    assert_eq!(run.json()["differences"][0]["alone"], json!([20, 0]));
}

#[test]
fn the_draw_can_keep_to_the_labelled_items() {
    let folder = two_models();
    let item =
        |n: usize| json!({"id": format!("k{n}"), "n": n, "label": (n < 5).then(|| parity(n))});
    folder.write("items.jsonl", lines((0..200).map(item)));
    let found = folder
        .run(&format!("{BOTH} --sample 10 --labelled --json"))
        .exits(0)
        .json();
    assert_eq!([&found["sample"], &found["of_items"]], [5, 200]);
    assert_eq!(each(&found["runs"], "right"), [5, 3]);
}
