//! What lands, onto what, and what becomes of the branch.

use super::*;

fn touching(keys: &[&str]) -> Repo {
    let checks: Vec<_> = keys
        .iter()
        .map(|key| format!("test -e {key}.txt"))
        .collect();
    let checks = keys.iter().copied().zip(checks.iter().map(String::as_str));
    let repo = Repo::new(&checking(""), &checks.collect::<Vec<_>>(), &[]);
    for key in keys {
        repo.agent(key, &[&format!("echo {key} > {key}.txt")]);
    }
    repo
}

#[test]
fn a_pass_lands_as_one_commit_and_a_retry_starts_from_the_failed_change() {
    let checks = [("a", "grep -q good a.txt"), ("b", "false")];
    let repo = Repo::new(&checking(""), &checks, &[("notes.txt", "old")]);
    repo.agent(
        "a",
        &[
            "touch first.txt junk.txt; git add -A; git commit -qm Own; echo bad > a.txt",
            "git status --short > $OUTSIDE/status; echo good > a.txt; echo junk.txt >> .gitignore",
        ],
    );
    repo.agent("b", &["echo bad > b.txt"]);
    repo.write("notes.txt", "mine");
    repo.work("").exits(0);

    assert_eq!(repo.landed(), ".gitignore a.txt first.txt");
    assert_eq!(
        repo.noted("status"),
        ["?? a.txt", "?? first.txt", "?? junk.txt"]
    );
    assert_eq!(repo.sh("git log --format=%s,%an main..reins/gate"), "a,Kim");
    assert_eq!(
        repo.attempts("a")[1]["commit"],
        repo.sh("git rev-parse reins/gate")
    );
    assert_eq!(
        repo.sh("git status --short; git branch --show-current"),
        "M notes.txt\nmain"
    );

    repo.sh("git gc -q --prune=now");
    let failed = &repo.attempts("b")[2]["commit"];
    assert_eq!(repo.sh(&format!("git show {failed}:b.txt")), "bad");
    assert_says(&repo.run("log --key a"), "+good");
    repo.assert_verifies();
}

#[test]
fn a_change_is_merged_onto_a_tip_that_has_moved_and_a_conflict_costs_no_try() {
    let checks = [("a", "true"), ("b", "test -e a.txt"), ("c", "true")];
    let repo = Repo::new(&checking(""), &checks, &[("list.txt", "start\n")]);
    let after_a = |script| format!("touch $OUTSIDE/began.$key; wait_for 'landed a.txt'; {script}");
    let others_began = "wait_for 'ls $OUTSIDE/began.b $OUTSIDE/began.c'";
    repo.agent(
        "a",
        &[&format!("{others_began}; touch a.txt; echo a >> list.txt")],
    );
    repo.agent("b", &[&after_a("test ! -e a.txt && touch b.txt")]);
    repo.agent(
        "c",
        &[
            &after_a("touch lost.txt; echo c >> list.txt"),
            "echo c >> list.txt",
        ],
    );
    repo.work("--jobs 3").exits(0);

    assert_eq!(repo.causes("b"), ["PASS"]);
    assert_eq!(repo.causes("c"), ["CONFLICT", "PASS"]);
    assert_eq!(repo.landed(), "a.txt b.txt list.txt");
    assert_eq!(repo.sh("git show reins/gate:list.txt"), "start\na\nc");
    let conflict = &repo.attempts("c")[0];
    assert_eq!(conflict["tries"], 0);
    repo.sh(&format!(
        "git gc -q --prune=now; git show {}:lost.txt",
        conflict["commit"]
    ));
    repo.assert_verifies();
}

#[test]
fn items_that_met_a_conflict_run_one_at_a_time() {
    let keys = ["a", "b", "c", "d"];
    let repo = Repo::new(
        &checking(""),
        &keys.map(|key| (key, "true")),
        &[("list.txt", "")],
    );
    let together = "touch $OUTSIDE/began.$key; wait_for '[ $(ls $OUTSIDE/began.* | wc -l) = 4 ]'";
    for key in keys {
        repo.agent(key, &[&format!("{together}; echo $key >> list.txt")]);
    }
    repo.work("--jobs 4").exits(0);

    let mut attempts = keys.map(|key| repo.causes(key).len());
    attempts.sort_unstable();
    assert_eq!(attempts, [1, 2, 2, 2]);
    assert_eq!(
        repo.sh("git show reins/gate:list.txt | sort | xargs"),
        "a b c d"
    );
}

#[test]
fn a_pass_is_judged_again_if_another_process_lands_first() {
    for is_on_postgres in [false, true] {
        // While `a` is being judged, another process lands what makes it wrong.
        let script = "test -e a.txt || exit 0; touch $OUTSIDE/judging
            until test -e $OUTSIDE/other; do sleep 0.05; done; test ! -e b.txt";
        let checks = [("a", "sh check.sh"), ("b", "test -e b.txt")];
        let mut repo = Repo::new(&checking(""), &checks, &[("check.sh", script)]);
        if is_on_postgres && !repo.move_to_postgres() {
            continue;
        }
        repo.agent("a", &["touch a.txt"]);
        repo.agent("b", &["touch b.txt"]);
        std::thread::scope(|scope| {
            scope.spawn(|| repo.work("--max-items 1").exits(0));
            repo.sh("until test -e $OUTSIDE/judging; do sleep 0.05; done");
            repo.work("--max-items 1").exits(0);
            repo.outside.write("other", "");
        });
        assert_eq!(repo.causes("a"), ["fails"; 3]);
        assert_eq!(
            (repo.landed().as_str(), repo.calls("a").len()),
            ("b.txt", 3)
        );
        repo.assert_verifies();
    }
}

#[test]
fn the_branch_is_rebuilt_and_is_left_alone_while_it_is_checked_out() {
    let repo = touching(&["a", "b", "c"]);
    repo.work("--max-items 1").exits(0);
    repo.sh(
        "git branch -qD reins/gate; git reflog expire --expire=now --all; git gc -q --prune=now",
    );
    repo.work("--max-items 1").exits(0);
    assert_eq!(repo.landed(), "a.txt b.txt");

    repo.sh("git worktree add -q $OUTSIDE/look reins/gate");
    assert_says(&repo.work("").exits(0), "reins/gate is checked out");
    assert_eq!(repo.landed(), "a.txt b.txt");
    assert_eq!(repo.sh("git -C $OUTSIDE/look status --short"), "");

    // As a git that was killed would leave it.
    repo.sh(
        "git worktree remove $OUTSIDE/look; touch -t 202001010000 .git/refs/heads/reins/gate.lock",
    );
    repo.work("").exits(0);
    assert_eq!(repo.landed(), "a.txt b.txt c.txt");
}

#[test]
fn commits_by_hand_stop_the_run_and_lose_nobody_their_work() {
    let repo = touching(&["a", "b"]);
    let by_hand = "git -C $USERS branch -f reins/gate \
        $(git -C $USERS commit-tree reins/gate^{tree} -p reins/gate -m Mine)";
    repo.agent("b", &[&format!("touch b.txt; {by_hand}")]);
    assert_says(&repo.work("").exits(3), "reins scan --base reins/gate");
    repo.work("").exits(2);
    assert_says(&repo.run("scan --base main").exits(2), "did not land");
    assert_says(&repo.run("scan --base nowhere").exits(2), "no commit");

    repo.run("scan --base reins/gate").exits(0);
    repo.work("").exits(0);
    assert_eq!(
        repo.sh("git log --format=%s reins/gate | xargs"),
        "b Mine a Start"
    );
    assert_eq!(repo.calls("b").len(), 1);
    repo.assert_verifies();
}

#[test]
fn the_tip_is_head_until_something_is_tried() {
    let repo = touching(&["a", "b"]);
    repo.run("next").exits(0);
    repo.sh("git commit -q --allow-empty -m Before");
    repo.work("--max-items 1").exits(0);
    repo.sh("git commit -q --allow-empty -m After");
    repo.work("").exits(0);
    assert_eq!(
        repo.sh("git log --format=%s reins/gate | xargs"),
        "b a Before Start"
    );

    assert_says(&repo.run("scan --base main").exits(0), "does not descend");
    assert_says(&repo.run("recheck").exits(1), "a: FAIL");
}

#[test]
fn a_new_log_does_not_overwrite_the_branch_of_an_old_one() {
    let repo = touching(&["a"]);
    repo.work("").exits(0);
    repo.sh("rm -r .reins gate-results.jsonl");
    assert_says(&repo.work("").exits(2), "did not land");
    assert_eq!(repo.landed(), "a.txt");
}

#[test]
fn a_trial_leaves_nothing_behind() {
    let repo = touching(&["a", "b"]);
    let everything = "find . $OUTSIDE/tmp | sort; ls -A $OUTSIDE | grep -v calls";
    let before = repo.sh(everything);
    let trial = repo.work("--trial 2 --json").exits(0).json();
    assert_eq!(trial["status"]["PASS"], 2, "{trial}");
    assert_eq!(repo.sh(everything), before);
}

#[test]
fn edited_documents_are_adopted_only_when_asked() {
    let repo = touching(&["a", "b"]);
    repo.work("--max-items 1").exits(0);
    for edited in [
        checking("").replace("repository: .\n", ""),
        checking("recheck: touched"),
    ] {
        repo.write("gate.md", edited);
        assert_says(&repo.work("").exits(2), "--adopt");
    }
    repo.work("--adopt").exits(0);
    assert_eq!(repo.landed(), "a.txt b.txt");
}

#[test]
fn verify_needs_no_git_and_finds_a_tip_that_was_altered() {
    let mut repo = touching(&["a", "b"]);
    repo.work("").exits(0);
    assert_eq!(repo.run("verify --json").exits(0).json()["commits"], 2);

    repo.folder.env.push(("PATH".into(), "/nowhere".into()));
    assert_eq!(
        repo.run("verify --json").exits(0).json()["commits_missing"],
        2
    );
    assert_says(&repo.run("log --key a").exits(0), "+a");
    assert_says(&repo.run("recheck").exits(2), "needs git");

    let log = rusqlite::Connection::open(repo.path(".reins/gate.db")).unwrap();
    log.execute("DELETE FROM landings WHERE id = 2", [])
        .unwrap();
    let found = repo.run("verify").exits(1);
    assert_says(&found, "is not listed as landed");
    assert_says(&found, "did not land on the tip before it");
}

#[test]
fn a_repository_may_be_shallow_use_sha256_or_be_a_linked_worktree() {
    for remake in [
        "rm -rf .git; git init -qb main --object-format=sha256; git add -A
         git -c user.name=a -c user.email=b commit -qm Start",
        "git commit -q --allow-empty -m More; mv .git $OUTSIDE/full.git
         git clone -qn --depth 1 file://$OUTSIDE/full.git $OUTSIDE/cut; mv $OUTSIDE/cut/.git .",
        "mv .git $OUTSIDE/main.git; git -C $OUTSIDE/main.git worktree add -qf $OUTSIDE/linked main
         mv $OUTSIDE/linked/.git .",
    ] {
        let repo = touching(&["a"]);
        repo.agent(
            "a",
            &["git log > /dev/null && git status > /dev/null && touch a.txt"],
        );
        repo.sh(remake);
        repo.work("").exits(0);
        assert_eq!(repo.landed(), "a.txt", "{remake}");
        repo.assert_verifies();
    }
}

#[test]
fn what_is_no_repository_is_refused_with_its_cause() {
    let repo = touching(&["a"]);
    repo.sh("rm -rf .git");
    assert_says(&repo.work("").exits(2), "is not in a git checkout");
    repo.sh("git init -q");
    assert_says(&repo.work("").exits(2), "`HEAD` is no commit");

    repo.write(
        "gate.md",
        checking("protect: [tests/]").replace("repository: .\n", ""),
    );
    assert_says(
        &repo.run("check gate.md").exits(1),
        "only for a quest on a repository",
    );
    repo.write("gate.md", checking("protect: [tests/, !tests/new.py]"));
    assert_says(&repo.run("check gate.md").exits(1), "in quotes");
}
