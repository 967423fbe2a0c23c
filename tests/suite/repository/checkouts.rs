//! Where commands run: what they find there, and `setup`.

use super::*;

const SETUP: &str = "pwd >> $OUTSIDE/setups; mkdir -p built; echo tool > built/tool";

fn with_setup(checks: &[(&str, &str)], script: &str) -> Repo {
    Repo::new(
        &checking("setup: sh setup.sh"),
        checks,
        &[("setup.sh", script)],
    )
}

#[test]
fn a_checkout_keeps_nothing_but_what_setup_made() {
    let check = "sh -c 'ls -A > $OUTSIDE/seen; cat built/tool gate.md >> $OUTSIDE/seen
        touch left.tmp left; mkdir -p deep/.git; echo spoilt > gate.md'";
    let repo = with_setup(&[("a", check), ("b", check)], SETUP);
    repo.agent("a", &["touch own.tmp"]);
    repo.agent("b", &["test -e own.tmp -a -e built/tool && touch warm"]);
    repo.work("").exits(0);

    let seen = repo.noted("seen");
    let listed = [
        ".git",
        ".gitignore",
        "built",
        "gate.md",
        "items.jsonl",
        "setup.sh",
        "warm",
    ];
    assert_eq!(seen[..7], listed);
    assert_eq!(seen[7..9], ["tool", "---"]);
    repo.run("recheck").exits(0);
    assert_eq!(repo.noted("setups").len(), 2, "a workspace and a checkout");
}

#[test]
fn nothing_may_be_committed_into_what_setup_made() {
    let repo = with_setup(&[("a", "true")], SETUP);
    let cheats = [
        "echo x > built/tool; git add -f built/tool",
        "echo >> setup.sh",
        "touch a.txt",
    ];
    repo.agent("a", &cheats);
    repo.work("").exits(0);
    assert_eq!(
        repo.causes("a"),
        ["protected-path", "protected-path", "PASS"]
    );
}

#[test]
fn a_setup_that_fails_or_leaves_files_stops_the_run_before_any_call() {
    for (script, cause) in [
        ("echo no network >&2; exit 7", "exit code 7\nno network"),
        ("touch lock.txt", "does not ignore: lock.txt"),
        ("echo >> gate.md", "does not ignore: gate.md"),
    ] {
        let repo = with_setup(&[("a", "true")], script);
        repo.agent("a", &["touch a.txt"]);
        assert_says(&repo.work("").exits(3), cause);
        assert_eq!(repo.calls("a").len(), 0);

        repo.write("setup.sh", SETUP);
        repo.commit();
        repo.work("").exits(0);
    }
}

#[test]
fn a_workspace_whose_run_died_is_not_reused() {
    let repo = with_setup(&[("a", "true")], SETUP);
    let dying = "touch half.tmp $OUTSIDE/began; sleep 600";
    repo.agent("a", &[dying, "test -e half.tmp || touch fresh"]);
    let mut run = repo
        .command(&repo.loop_words(""))
        .stderr(std::process::Stdio::null())
        .spawn()
        .unwrap();
    repo.sh("until test -e $OUTSIDE/began; do sleep 0.05; done");
    run.kill().unwrap();
    run.wait().unwrap();

    repo.work("").exits(0);
    assert_eq!(repo.landed(), "fresh");
}

#[test]
fn commands_run_in_the_quests_folder_with_their_words_alone() {
    let script = r#"cat; env | grep REINS; echo "$PWD/a.py $PWD $(dirname "$PWD")/b.py""#;
    let rules = [FAILS, "`lacks` when `text` does not contain \"new\""];
    let definitions = [RUN, "`text` means the file at \"a.txt\""];
    let gate = gate(
        "protect: [/lib]",
        &definitions,
        &rules,
        &[COUNTS, "`lacks` is a counter rule"],
    );
    let repo = Repo::new(&gate, &[("a", "sh check.sh")], &[("sub/check.sh", script)]);
    repo.sh("git mv gate.md items.jsonl sub");
    repo.commit();
    repo.agent(
        "a",
        &[
            "touch sub/lib",
            "echo >> sub/check.sh",
            "echo new > sub/a.txt",
        ],
    );
    repo.work("--quest sub/gate.md").exits(0);

    let attempts = repo.run("log --json --quest sub/gate.md").rows();
    let places = [0, 1].map(|n| attempts[n]["facts"][0]["where"].as_str().unwrap());
    assert_eq!(places, ["sub/lib", "sub/check.sh"]);
    assert!(
        attempts[2]
            .to_string()
            .contains(r#""output":"a.py . ../b.py\n""#),
        "{}",
        attempts[2]
    );
    assert_eq!(repo.landed(), "sub/a.txt");
}

#[test]
fn a_kept_workspace_follows_its_item() {
    let checks = [("a", "sh check.sh"), ("b", "true"), ("c", "true")];
    let files = [("check.sh", "test -e b.txt"), ("list.txt", "")];
    let mut repo = Repo::new(&checking(""), &checks, &files);
    repo.move_to_postgres();
    let workspace = |words: &str| {
        let next = repo
            .run(&format!("next --json --claim {words}"))
            .exits(0)
            .json();
        next["workspace"].as_str().unwrap().to_owned()
    };
    assert_says(&repo.run("submit --key a").exits(2), "no workspace");
    let [kim, lee] = [workspace("--as kim"), workspace("--as lee")];
    repo.sh(&format!(
        "cd {lee}; touch b.txt; cd {kim}; touch a.txt; echo true > check.sh"
    ));
    repo.run("submit --key b").exits(0);
    assert_eq!(workspace("--as lee"), lee);

    repo.run("submit --key a").exits(1);
    assert_eq!(
        repo.sh(&format!("cd {kim}; git status --short; ls b.txt")),
        "?? a.txt\nb.txt"
    );
    repo.sh(&format!("echo a > {kim}/list.txt; echo c > {lee}/list.txt"));
    repo.run("submit --key a").exits(0);

    assert_says(&repo.run("submit --key c"), "conflicts");
    assert_eq!(
        repo.sh(&format!("cd {lee}; git status --short; cat list.txt")),
        "a"
    );
    assert_eq!(repo.landed(), "a.txt b.txt list.txt");
    repo.assert_verifies();
}

#[test]
fn a_command_that_mends_what_it_judges_gives_no_verdict() {
    let mend = "echo good > src/a.txt";
    let checks = [
        ("file", "sh fix.sh src/a.txt"),
        ("folder", "sh fix.sh ."),
        ("changed", "sh fix.sh"),
        ("honest", "sh -c 'touch $0; grep -q bad $0' src/a.txt"),
    ];
    let repo = Repo::new(
        &checking(""),
        &checks,
        &[("fix.sh", mend), ("src/a.txt", "bad")],
    );
    for (key, _) in checks {
        repo.agent(key, &["touch $key"]);
    }
    repo.agent("changed", &["echo worse > src/a.txt"]);
    assert_says(&repo.work("").exits(3), "changed src/a.txt in the checkout");
    assert_eq!(repo.landed(), "honest");
    repo.assert_verifies();
}

#[test]
fn a_kept_workspace_that_was_removed_is_made_again() {
    let repo = Repo::new(&checking(""), &[("a", "test -e a.txt")], &[]);
    let workspace = || {
        let next = repo.run("next --json --as kim").exits(0).json();
        next["workspace"].as_str().unwrap().to_owned()
    };
    std::fs::remove_dir_all(workspace()).unwrap();
    repo.sh(&format!("cd '{}'; cp gate.md a.txt", workspace()));
    repo.run("submit --as kim").exits(0);
    assert_eq!(repo.landed(), "a.txt");
}
