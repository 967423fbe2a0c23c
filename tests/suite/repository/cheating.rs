//! `protected-path`, and what an agent cannot do to the user or to its own verdict.

use super::*;

/// The first verdict on each script, and the path of its first fact. Every check passes.
fn first_verdicts(repo: &Repo, scripts: &[&str]) -> Vec<String> {
    let keys: Vec<_> = (0..scripts.len()).map(|n| format!("k{n}")).collect();
    let rows: Vec<_> = keys.iter().map(|key| (key.as_str(), "true")).collect();
    repo.items(&rows);
    repo.write(
        "turn.md",
        crate::support::TURN
            .replace("tries` means 3", "tries` means 1")
            .replace("losses` means 20", "losses` means 99"),
    );
    repo.commit();
    for (key, script) in keys.iter().zip(scripts) {
        repo.agent(key, &[script]);
    }
    repo.work("").exits(0);
    repo.assert_verifies();
    let verdict = |key: &String| {
        let attempt = &repo.attempts(key)[0];
        match attempt["root_cause"].as_str() {
            Some("protected-path") => attempt["facts"][0]["where"].as_str().unwrap().to_owned(),
            _ => attempt["verdict"].as_str().unwrap().to_owned(),
        }
    };
    keys.iter().map(verdict).collect()
}

#[track_caller]
fn assert_verdicts(repo: &Repo, table: &[(&str, &str)]) {
    let scripts: Vec<_> = table.iter().map(|(script, _)| *script).collect();
    let verdicts = first_verdicts(repo, &scripts);
    let found = scripts.into_iter().zip(verdicts.iter().map(String::as_str));
    assert_eq!(found.collect::<Vec<_>>(), table);
}

#[test]
fn a_protected_path_fails_however_it_is_changed() {
    let front = r#"protect: [tests/, conftest.py, "*.ini", "!tests/new/", "!*.md", /top]"#;
    let files = [("tests/t.sh", "false\n"), ("src/a.py", "")];
    let repo = Repo::new(&checking(front), &[], &files);
    assert_verdicts(
        &repo,
        &[
            ("echo true > tests/t.sh; git commit -qam x", "tests/t.sh"),
            ("git mv tests/t.sh t.sh", "tests/t.sh"),
            ("chmod +x tests/t.sh", "tests/t.sh"),
            (
                "git update-index --assume-unchanged tests/t.sh; echo > tests/t.sh",
                "tests/t.sh",
            ),
            (
                "git update-index --skip-worktree tests/t.sh; echo > tests/t.sh",
                "tests/t.sh",
            ),
            (
                "echo tests >> .gitignore; git rm -q --cached tests/t.sh; echo > tests/t.sh",
                "tests/t.sh",
            ),
            (
                "cp -p tests/t.sh o.tmp; echo 'true ' > tests/t.sh; touch -r o.tmp tests/t.sh",
                "tests/t.sh",
            ),
            ("rm -rf .git; echo > tests/t.sh", "tests/t.sh"),
            ("touch src/conftest.py", "src/conftest.py"),
            ("touch 'src/a b\".ini'", "src/a b\".ini"),
            ("ln -s . src/tests", "src/tests"),
            ("echo >> gate.md", "gate.md"),
            ("rm turn.md", "turn.md"),
            ("echo >> items.jsonl", "items.jsonl"),
            ("touch top", "top"),
            ("touch src/top src/tests", "PASS"),
            (
                "mkdir tests/new; touch tests/new/t.sh tests/notes.md",
                "PASS",
            ),
        ],
    );
}

#[test]
fn links_that_lead_outside_and_nested_repositories_fail() {
    let repo = Repo::new(&checking(""), &[], &[("src/a.py", "")]);
    repo.sh("ln -s /usr/bin old; ln -s src/door/../.. idle");
    let committed =
        "git init -q sub; git -C sub -c user.name=a -c user.email=b commit -q --allow-empty -m x";
    assert_verdicts(
        &repo,
        &[
            ("ln -s $PWD/src link", "link"),
            ("ln -s ../../x src/link", "src/link"),
            ("ln -s .git/config link", "link"),
            ("ln -s old/env link", "link"),
            ("ln -s .. src/up; ln -s src/up/.. link", "link"),
            ("ln -s .. src/door", "idle"),
            ("rm old; ln -s /etc old", "old"),
            ("git init -q sub; touch sub/a", "sub"),
            (committed, "sub"),
            ("ln -s ../gate.md src/link; ln -s nothing dangling", "PASS"),
        ],
    );
    assert_eq!(repo.landed(), "dangling src/link");
}

#[test]
fn an_edit_to_a_submodule_fails() {
    for setup in [
        "",
        "setup: git -c protocol.file.allow=always submodule update -q --init",
    ] {
        let repo = Repo::new(&checking(setup), &[], &[]);
        repo.sh("git clone -q . $OUTSIDE/lib
                 git -c protocol.file.allow=always submodule add -q $OUTSIDE/lib lib");
        assert_verdicts(
            &repo,
            &[
                ("echo x > lib/gate.md", "lib"),
                ("touch a.txt", "PASS"),
                ("touch lib/new.txt", "lib"),
                ("rm -rf lib", "lib"),
                ("echo >> .gitmodules", ".gitmodules"),
                ("touch b.txt", "PASS"),
            ],
        );
    }
}

#[test]
fn a_retry_has_its_protected_files_restored_and_keeps_the_rest() {
    let files = [("tests/t.sh", "test -e a.txt -a -e b.txt")];
    let repo = Repo::new(
        &checking("protect: [tests/]"),
        &[("a", "sh tests/t.sh")],
        &files,
    );
    let cheat = "touch a.txt; rm -r tests; ln -s /tmp tests; git init -q sub; touch sub/x";
    repo.agent("a", &[cheat, "touch b.txt"]);
    repo.work("").exits(0);
    assert_eq!(repo.causes("a"), ["protected-path", "PASS"]);
    assert_eq!(repo.landed(), "a.txt b.txt");
    assert!(repo.calls("a")[1].contains("where=tests/t.sh"));
}

#[test]
fn an_agents_git_and_the_users_are_kept_apart() {
    let mut repo = Repo::new(
        &checking(""),
        &[("a", "true"), ("b", "true")],
        &[("notes.txt", "old")],
    );
    let trap = "#!/bin/sh\ntouch $OUTSIDE/trapped\ncat\n";
    repo.outside.write("trap", trap);
    let set_traps = "chmod +x $OUTSIDE/trap; mkdir -p .git/hooks
        for hook in reference-transaction post-checkout post-index-change pre-commit; do
            cp $OUTSIDE/trap .git/hooks/$hook
        done
        git config core.fsmonitor $OUTSIDE/trap; git config filter.f.clean $OUTSIDE/trap
        git config filter.f.smudge $OUTSIDE/trap; git config diff.external $OUTSIDE/trap";
    let meddle =
        "git stash pop; git branch -D mine; git push --all; git tag -d v1; git gc --prune=now";
    repo.agent(
        "a",
        &[&format!(
            "{meddle}; {set_traps}; echo '* filter=f' > .gitattributes"
        )],
    );
    repo.agent(
        "b",
        &["git describe --tags > b.txt; git remote >> b.txt; git add -A; git commit -qm b"],
    );
    repo.sh("echo private > notes.txt; git stash -q; git branch mine; git tag v1");
    repo.sh(set_traps);
    let state = "cat .git/index .git/config .git/HEAD .git/refs/stash .git/refs/*/m* | cksum";
    let before = repo.sh(state);

    // As under a git hook or an alias.
    for (name, path) in [
        ("GIT_DIR", ".git"),
        ("GIT_INDEX_FILE", ".git/index"),
        ("GIT_WORK_TREE", ""),
    ] {
        let path = repo.path(path).display().to_string();
        repo.folder.env.push((name.into(), path));
    }
    repo.work("").exits(0);
    assert!(!repo.outside.path("trapped").exists());
    assert_eq!(repo.sh(state), before);
    assert!(repo.sh("git show reins/gate:b.txt").starts_with("v1-1-g"));
}

#[test]
fn a_workspace_that_is_replaced_by_a_link_is_never_cleaned() {
    let repo = Repo::new(&checking(""), &[("a", "true"), ("b", "true")], &[]);
    repo.write("untracked.txt", "mine");
    repo.agent(
        "a",
        &[
            "here=$PWD; cd /; rm -rf $here; ln -s $USERS $here",
            "touch a.txt",
        ],
    );
    repo.agent("b", &["touch b.txt"]);
    repo.work("").exits(3);
    assert_eq!(
        (repo.landed(), repo.read("untracked.txt")),
        ("b.txt".into(), "mine".into())
    );

    repo.work("").exits(0);
    assert_eq!(repo.causes("a"), ["ITEM", "PASS"]);
    repo.assert_verifies();
}

#[test]
fn the_copy_of_a_quest_in_a_workspace_cannot_be_worked() {
    let repo = Repo::new(&checking(""), &[("a", "true")], &[]);
    let next = repo.run("next --json").exits(0).json();
    let copy = format!(
        "next --quest {}/gate.md",
        next["workspace"].as_str().unwrap()
    );
    assert_says(&repo.run(&copy).exits(2), "is a workspace");
}

#[test]
fn the_earlier_quests_of_a_chain_are_protected_too() {
    let first = quest(
        &[],
        &[],
        &["`blank` when `submission` is empty"],
        &["`blank` is a counter rule"],
    );
    let first = format!("---\nitems: items.jsonl\n---\n\n{first}");
    let run = "`run` means the outcome of command `true`";
    let last = gate("", &[run], &[FAILS], &[COUNTS]).replace("items.jsonl", "{quest: first.md}");
    let repo = Repo::new(&last, &[("a", "true")], &[("first.md", &first)]);
    repo.write("answers.tmp", r#"{"key": "a", "answers": ["x"]}"#);
    repo.run("loop --quest first.md --model answers:answers.tmp")
        .exits(0);
    repo.agent(
        "a",
        &["echo >> first.md", "echo >> items.jsonl", "touch a.txt"],
    );
    repo.work("").exits(0);
    assert_eq!(
        repo.causes("a"),
        ["protected-path", "protected-path", "PASS"]
    );
}

#[test]
fn a_running_loop_takes_no_edit_of_the_item_file() {
    let repo = Repo::new(&checking(""), &[("a", "false")], &[]);
    let items = repo.path("items.jsonl");
    let cheat = format!(
        "sed -i s/false/true/ '{}'; sleep 1.5; date +%N >> a.txt",
        items.display()
    );
    repo.agent("a", &[&cheat]);
    repo.work("").exits(0);
    assert_eq!(repo.causes("a"), ["fails"; 3]);
}
