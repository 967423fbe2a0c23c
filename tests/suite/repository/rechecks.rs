//! `breaks-earlier`, `reins recheck`, and the recheck that ends a loop.

use super::*;

#[test]
fn the_newcomer_fails_and_is_shown_the_facts_of_the_item_that_it_breaks() {
    let rules = [FAILS, "`idle` when `change`.`paths` is empty"];
    let shown = "`fails` is a counter rule\n    - show `run`.`errors`";
    let gate = gate("", &[RUN], &rules, &[shown, "`idle` is a counter rule"]);
    let repo = Repo::new(&gate, &[("a", "ls a.txt"), ("b", "ls b.txt")], &[]);
    repo.agent("a", &["touch a.txt"]);
    repo.agent("b", &["mv a.txt b.txt", "touch a.txt"]);
    repo.work("").exits(0);

    assert_eq!(repo.causes("b"), ["breaks-earlier", "PASS"]);
    let retry = &repo.calls("b")[1];
    assert!(
        retry.contains("item a no longer passes") && retry.contains("ls: "),
        "{retry}"
    );
    assert_eq!(repo.run("recheck --json").exits(0).json()["items"], 2);
    repo.assert_verifies();
}

#[test]
fn a_recheck_counts_only_if_it_fails_twice_and_not_at_the_tip() {
    let flaky = "! rm $OUTSIDE/once && test ! -e $OUTSIDE/always";
    let checks = [("a", "sh check.sh"), ("b", "true"), ("c", "true")];
    let repo = Repo::new(&checking(""), &checks, &[("check.sh", flaky)]);
    repo.agent("a", &["touch a.txt"]);
    repo.agent("b", &["touch b.txt $OUTSIDE/once"]);
    repo.agent("c", &["touch c.txt $OUTSIDE/always"]);
    assert_says(&repo.work("").exits(1), "a: FAIL. root cause = fails");
    assert_eq!(repo.landed(), "a.txt b.txt c.txt");
}

#[test]
fn equal_commands_run_once_for_a_change() {
    let check = "sh -c 'echo >> $OUTSIDE/runs'";
    let keys = ["a", "b", "c"];
    let repo = Repo::new(&checking(""), &keys.map(|key| (key, check)), &[]);
    keys.iter()
        .for_each(|key| repo.agent(key, &["touch $key.txt"]));
    repo.work("").exits(0);
    assert_eq!(repo.noted("runs").len(), keys.len() + 1);
}

#[test]
fn touched_rechecks_only_items_whose_paths_overlap_until_the_end() {
    let checks = [
        ("a", "sh -c 'grep -q a a.txt && test ! -e poison'"),
        ("b", "true"),
    ];
    let repo = Repo::new(&checking("recheck: touched"), &checks, &[]);
    repo.agent("a", &["echo a > a.txt"]);
    repo.agent("b", &["echo b > a.txt", "git checkout a.txt; touch poison"]);
    let ended = repo.work("--json").exits(1).json();
    assert_eq!(repo.causes("b"), ["breaks-earlier", "PASS"]);
    assert_eq!(ended["rechecked"]["broken"][0]["key"], "a");

    assert_eq!(
        repo.run("redo --failing --json").exits(0).json()["opened"],
        1
    );
    repo.agent("a", &["true", "rm poison"]);
    repo.work("").exits(0);
    repo.assert_verifies();
}

#[test]
fn an_item_that_would_no_longer_be_skipped_is_named() {
    let before = "`before` means the outcome of the command in `item`.`check` before the change";
    let rules = [FAILS, "`clean` when `before`.`exit code` equals 0"];
    let case = [COUNTS, "`clean` is a counter rule, level skip"];
    let checks = [
        ("a", "test ! -e b.txt"),
        ("b", "test -e b.txt"),
        ("c", "true"),
    ];
    let repo = Repo::new(&gate("", &[RUN, before], &rules, &case), &checks, &[]);
    repo.agent("b", &["touch b.txt"]);
    repo.work("").exits(1);

    // `b` holds, since it is judged by what it found before its own change.
    let rechecked = repo.run("recheck --json").exits(1).json();
    let named = json!([{"key": "a", "feedback": "It was SKIPPED, and would no longer be."}]);
    assert_eq!(
        (&rechecked["items"], &rechecked["broken"]),
        (&json!(3), &named)
    );
}
