//! New rounds.

use super::*;

#[track_caller]
fn opened(folder: &Folder, flags: &str) -> Value {
    folder.run(&format!("redo --json {flags}")).exits(0).json()["opened"].clone()
}

#[test]
fn a_new_round_starts_afresh_and_keeps_the_old_one() {
    for folder in worked() {
        folder.run("redo").exits(2);
        folder.run("redo --key k2 --key nobody").exits(2);
        assert_eq!(opened(&folder, "--state DONE --dry-run"), 1);
        assert_eq!(folder.states(), "DONE 1, PASS 1, REVIEW 1, TODO 1");
        assert_eq!(opened(&folder, "--state DONE"), 1);
        assert_eq!(folder.states(), "PASS 1, REVIEW 1, TODO 2");
        assert_eq!(folder.results_now().len(), 2);

        let next = folder.run("next --json").json();
        assert_eq!((&next["key"], &next["tries"]), (&json!("k2"), &json!(0)));
        assert!(!next["prompt"].as_str().unwrap().contains("FAIL"));
        folder.submit_email("k2", "u2@example.com").exits(0);
        let row = folder.result_of("k2");
        assert_eq!(
            (&row["round"], &row["log"][0]["outcome"]),
            (&json!(2), &json!("PASS"))
        );
        assert_eq!(folder.run("log --json --key k2").rows().len(), 4);
        assert!(
            folder
                .run("log")
                .stdout
                .contains("k2: opened for a new round")
        );
        folder.run("verify").exits(0);

        folder.run("copy --to copy.db").exits(0);
        folder.run("verify --session copy.db").exits(0);
    }
}

#[test]
fn a_correction_is_redone_only_by_its_key() {
    for folder in worked() {
        folder
            .run("review --key k2 --set email=u2@example.com")
            .exits(0);
        let redone = folder.run("redo --json --state DONE,REVIEW").json();
        assert_eq!(redone, json!({"opened": 1, "corrected": 1}));
        assert_eq!(opened(&folder, "--key k2 --key k3"), 1);
        assert_eq!(opened(&folder, "--key k0"), 1);
        assert_eq!(folder.read("gate-results.jsonl"), "");
        assert_eq!(folder.status_of("reviews"), Value::Null);
        folder.run("verify").exits(0);
    }
}

#[test]
fn failing_takes_answers_only() {
    for folder in worked() {
        assert_eq!(opened(&folder, "--failing"), 0);
        let rule = "- `email-format` when `email` is not a valid Email";
        let stricter = "- `email-format` when\n  - `email` is not a valid Email\n  \
                        - or `email` starts with \"u\"";
        folder.adopt_edit(rule, stricter);
        assert_eq!(opened(&folder, "--failing --dry-run"), 1);
        folder.run("review --key k1 --accept").exits(0);
        assert_eq!(opened(&folder, "--failing --state REVIEW"), 1);
        assert_eq!(folder.states(), "DONE 1, PASS 1, TODO 2");
        folder.run("verify").exits(0);
    }
}

#[test]
fn a_stale_item_takes_its_newest_row() {
    for folder in worked() {
        let rows = folder.read("items.csv");
        folder.write(
            "items.csv",
            rows.replace("u1@gmail.com", "first@example.org"),
        );
        assert_eq!(opened(&folder, "--changed --dry-run"), 1);
        folder.run("scan").exits(0);
        folder.write(
            "items.csv",
            rows.replace("u1@gmail.com", "second-one@example.org"),
        );
        assert_eq!(opened(&folder, "--changed"), 1);
        assert_eq!(folder.status_of("stale"), Value::Null);

        folder.submit_email("k1", "second-one@example.org").exits(0);
        assert_eq!(folder.result_of("k1")["state"], "PASS");
        folder.run("verify").exits(0);
    }
}
