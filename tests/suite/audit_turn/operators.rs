//! What operators ask of a turn: its replies, the lot, the run's figures, a ladder and a host.

use serde_json::{Value, json};
use tangeul::proof::{Disagreement, Standing, disagreement, prove};

use super::{built, edited, turn};
use crate::support::{Folder, TURN, edit};

const LOCK_PASS: &str = "do `ratchet`.`lock as PASS` when `passed`";
const LAST_HALT: &str = "`halt the loop` when `nothing is passing`";
const EXPORT: &str = "do `ratchet`.`export`";

/// A turn that locks a PASS as PASS on the test `keep`, and as REVIEW on the test `refer`.
fn routing(keep: &str, refer: &str) -> String {
    let rule = |name, test| format!("`{name}` when\n  - `passed` holds\n  - and {test}");
    let steps = "do `ratchet`.`lock as PASS` when `keep`\n  \
                 2. do `ratchet`.`lock as REVIEW` when `refer`";
    edited(
        &[&rule("keep", keep), &rule("refer", refer)],
        &[(LOCK_PASS, steps)],
    )
}

fn halting(test: &str) -> String {
    let steps = format!("{LAST_HALT}\n  3. do `ratchet`.`halt the loop` when `enough`");
    edited(&[&format!("`enough` when {test}")], &[(LAST_HALT, &steps)])
}

/// A turn in which the host's `notify` follows the step `after`.
fn notifying(after: &str) -> String {
    let steps = format!("{after}\n  9. do `office`.`notify` when `passed`");
    let see = "- see `office` from `our/office`\n- see `gate`";
    edited(&[], &[(after, &steps), ("- see `gate`", see)])
}

/// Each promise that is not proved, with the situation that breaks it if there is one.
fn failings(text: &str) -> Vec<String> {
    let promises = prove(&turn(text)).promises.into_iter();
    promises
        .filter_map(|promised| match promised.standing {
            Standing::Proved => None,
            Standing::Broken(example) => Some(format!("{} {}", promised.code, example.situation)),
            Standing::Unproved { .. } => Some(format!("{} unproved", promised.code)),
        })
        .collect()
}

/// The contact quest under `turn`, with a model that gives each item the `replies` for its number.
fn worked(items: usize, turn: &str, replies: impl Fn(usize) -> Vec<String>) -> Folder {
    let folder = Folder::contacts(items);
    folder.write("turn.md", turn);
    let line = |n| {
        format!(
            "{}\n",
            json!({"key": format!("k{n}"), "answers": replies(n)})
        )
    };
    folder.write("answers.jsonl", (0..items).map(line).collect::<String>());
    folder
}

fn right(n: usize) -> Vec<String> {
    vec![json!({"email": format!("u{n}@example.com")}).to_string(); 3]
}

/// Runs the loop, verifies its Log and gives the tally.
#[track_caller]
fn tally_after_loop(folder: &Folder, exit: i32) -> Value {
    let run = folder.run("loop --model answers:answers.jsonl --jobs 1");
    run.exits(exit);
    folder.run("verify").exits(0);
    folder.run("status --json").json()
}

#[test]
fn tests_that_leave_no_gap_are_proved_and_a_gap_is_shown() {
    for (keep, refer) in [
        ("`lot` is at least 5", "`lot` is less than 5"),
        ("`lot` is greater than 4.99", "`lot` is less than 5"),
        ("`lot` is less than 100", "`lot` is at least 200"),
        ("`spend` is at most 0.5", "`spend` is greater than 0.5"),
        ("`tokens used` is at most 9", "`tokens used` is at least 10"),
        (
            "`recent pass rate` is at most 100",
            "`tries` is less than 0",
        ),
        ("`reply` contains \"a\"", "`reply` does not contain \"a\""),
        (
            "`submission`.`email` equals \"a\"",
            "`submission`.`email` does not equal \"a\"",
        ),
    ] {
        assert_eq!(failings(&routing(keep, refer)), [""; 0], "{keep}");
    }
    for (keep, refer, shown) in [
        (
            "`lot` is at least 5",
            "`lot` is at most 4",
            "`lot` is 4.01.",
        ),
        (
            "`spend` is less than 0.5",
            "`spend` is greater than 0.5",
            "`spend` is 0.5.",
        ),
        (
            "`recent pass rate` is at least 60",
            "`recent pass rate` is at most 40",
            "`recent pass rate` is 58.",
        ),
        ("`reply` equals \"a\"", "`tries` is less than 0", ""),
    ] {
        let found = failings(&routing(keep, refer)).join("\n");
        assert!(found.starts_with("turn-never-ends Under"), "{found}");
        assert!(found.contains(shown), "{found}");
    }
}

#[test]
fn a_failed_reply_may_have_no_submission_and_the_proof_knows_it() {
    let rule = |name, test| {
        format!("`{name}` when\n  - `failed` holds\n  - and `submission`.`email` {test} \"a\"")
    };
    let steps = "`count a try` when `a`\n  5. do `ratchet`.`count a try` when `b`";
    let text = edited(
        &[&rule("a", "equals"), &rule("b", "does not equal")],
        &[("`count a try` when `failed`", steps)],
    );
    assert!(failings(&text)[0].starts_with("turn-never-ends Under"));
}

#[test]
fn a_prompt_that_follows_the_runs_figures_is_not_the_one_that_next_shows() {
    let text = edited(
        &["`cheap` when `tokens used` is less than 1000"],
        &[("`add the manual`", "`add the manual` when `cheap`")],
    );
    assert!(failings(&text)[0].starts_with("turn-prompts-differ Under"));
}

#[test]
fn the_lot_draws_the_same_share_in_every_run() {
    let text = routing("`lot` is at least 20", "`lot` is less than 20");
    let drawn = || {
        let folder = worked(200, &text, right);
        tally_after_loop(&folder, 0);
        let rows = folder.run("export --state REVIEW").rows();
        Vec::from_iter(rows.iter().map(|row| row["key"].clone()))
    };
    let first = drawn();
    assert!((25..=55).contains(&first.len()), "{}", first.len());
    assert_eq!(first, drawn());
}

#[test]
fn a_turn_routes_on_a_field_and_a_malformed_reply_has_none() {
    let text = edited(
        &[
            "`first` when `submission`.`email` starts with \"u0\"",
            "`other` when\n  - `passed` holds\n  - and not `first` holds",
            "`referred` when\n  - `passed` holds\n  - and `first` holds",
        ],
        &[(
            LOCK_PASS,
            "do `ratchet`.`lock as PASS` when `other`\n  \
             2. do `ratchet`.`lock as REVIEW` when `referred`",
        )],
    );
    let folder = worked(2, &text, |n| [vec!["no".to_owned()], right(n)].concat());
    let tally = tally_after_loop(&folder, 0);
    assert_eq!((&tally["PASS"], &tally["REVIEW"]), (&json!(1), &json!(1)));

    folder.write("turn.md", text.replace("`email` starts", "`emial` starts"));
    let refused = folder.run("check turn.md").exits(1);
    assert!(refused.stdout.contains("Did you mean `email`?"));
}

#[test]
fn the_recent_pass_rate_waits_for_fifty_items_and_then_slides() {
    let text = halting("`recent pass rate` is less than 60");
    // Every other item fails from the start, or from the 61st on.
    for (first_bad, concluded) in [(0, 50), (60, 101)] {
        let folder = worked(120, &text, |n| {
            let is_bad = n >= first_bad && n % 2 == 0;
            right(n + usize::from(is_bad))
        });
        assert_eq!(tally_after_loop(&folder, 3)["TODO"], 120 - concluded);
    }
}

#[test]
fn the_figures_are_recorded_only_where_a_turn_reads_them() {
    let folder = worked(1, TURN, right);
    tally_after_loop(&folder, 0);
    folder.write("new.md", halting("`tokens used` is at least 1"));
    let diff = folder.run("diff turn.md new.md --session .reins/gate.db --json");
    assert_eq!(diff.json()["unreplayed"].as_array().unwrap().len(), 1);
}

#[test]
fn each_choice_of_the_stronger_model_climbs_one_rung_and_the_top_is_the_limit() {
    let choose = "do `model`.`choose the stronger model` when";
    let steps = format!("{choose} `a`\n  1. {choose} `b`\n  1. {choose} `c`");
    let text = edited(
        &[
            "`a` when `tries` is at least 1",
            "`b` when `tries` is at least 2",
            "`c` when `tries` is at least 3",
        ],
        &[
            (&format!("{choose} `needs a stronger model`"), &steps),
            ("`max tries` means 3", "`max tries` means 4"),
            (
                "do `prompt`.`add the feedback`",
                "do `prompt`.`add the last reply`\n  5. do `prompt`.`add the feedback`",
            ),
        ],
    );
    let folder = Folder::contacts(1);
    folder.write("turn.md", &text);
    let ladder = "key: id\nescalate_to: [\"exec:echo medium\", \"exec:echo large\"]\n";
    folder.write(
        "gate.md",
        edit(&folder.read("gate.md"), "key: id\n", ladder),
    );
    folder.run("loop --model 'exec:echo small'").exits(0);
    folder.run("verify").exits(0);
    let rows = folder.run("log --json").rows();
    let replies = rows.iter().map(|row| row["reply"].as_str().unwrap().trim());
    assert!(replies.eq(["small", "medium", "large", "large"]));
    let prompt = |n: usize| rows[n]["prompt"].as_str().unwrap();
    assert!(!prompt(0).contains("last reply"));
    assert!(prompt(2).contains("\n\nYour last reply was:\nmedium\n\nFAIL. root cause"));

    let shorter = edit(&text, "`tries` is at least 2", "`tries` is at least 9");
    let Disagreement::Differ(difference) = disagreement(&turn(&text), &turn(&shorter)) else {
        panic!("the ladders differ");
    };
    assert_eq!(difference.old, "calls the model that is 2 steps stronger");
}

#[test]
fn a_host_acts_only_after_the_save() {
    assert_eq!(failings(&notifying(EXPORT)), [""; 0]);
    let early = failings(&notifying(LOCK_PASS));
    assert!(early[0].starts_with("turn-host-before-save Under"));
    for slip in [
        edit(TURN, "do `ratchet`.`save`", "do `save`"),
        edit(TURN, "`reins/model`", "`riens/model`"),
    ] {
        assert!(built(&slip).into_result().is_err());
    }
}

#[test]
fn a_hosts_failure_is_a_notice_and_a_trial_tells_it_nothing() {
    let folder = worked(2, &notifying(EXPORT), right);
    let host = r#"while read -r line; do echo "$line" >> told; echo '{"error": "down"}'; done"#;
    folder.write("host.sh", host);
    let command = "loop --model answers:answers.jsonl --host 'sh host.sh'";
    folder.run(&format!("{command} --trial 2")).exits(0);
    assert!(!folder.path("told").exists());

    let unhosted = folder.pipe("submit --key k0", &right(0)[0]).exits(0);
    assert!(unhosted.stderr.contains("give one with --host"));
    let run = folder.run(command).exits(0);
    assert!(run.stderr.contains("k1: `office.notify` failed: down"));
    let told: Value = serde_json::from_str(&folder.read("told")).unwrap();
    assert_eq!(
        [&told["call"], &told["kind"], &told["context"]["key"]],
        ["office.notify", "action", "k1"]
    );
    assert_eq!(told["context"]["submission"]["email"], "u1@example.com");
    assert_eq!(folder.run("status --json").json()["PASS"], 2);
    folder.run("verify").exits(0);
}

#[test]
fn a_turn_keeps_its_own_meaning_of_the_new_names() {
    let names = [
        "reply",
        "submission",
        "lot",
        "spend",
        "tokens used",
        "recent pass rate",
        "now",
    ];
    for name in names {
        let as_definition = TURN.replace("`max tries`", &format!("`{name}`"));
        let as_rule = TURN.replace("`out of tries`", &format!("`{name}`"));
        let as_binder = TURN
            .replace("as `attempt`", &format!("as `{name}`"))
            .replace("`attempt`.", &format!("`{name}`."));
        for text in [as_definition, as_rule, as_binder] {
            let renamed = turn(&text);
            assert!(!renamed.reads_figures(), "{name}");
            assert_eq!(disagreement(&turn(TURN), &renamed), Disagreement::Same);
        }
    }
}
