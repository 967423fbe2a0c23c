//! What rules read: `change`, and grounds `before the change`.

use super::*;

fn change_made_by(script: &str, files: &[(&str, &str)]) -> Value {
    let repo = Repo::new(&checking(""), &[("a", "true")], files);
    repo.agent("a", &[script]);
    repo.work("").exits(0);
    repo.assert_verifies();
    let attempt = &repo.attempts("a")[0];
    let answers = attempt["answers"].as_array().unwrap();
    let change = answers.iter().find(|pair| pair[0] == "change").unwrap();
    change[1]["value"].clone()
}

fn file(path: &str, status: &str, added: &[&str], removed: &[&str]) -> Value {
    json!({"path": path, "status": status, "added lines": added, "removed lines": removed})
}

#[test]
fn every_file_is_text_and_a_rename_is_two_files() {
    let files = [
        ("a", "one\n-- two\nthree\n"),
        ("kind", "file\n"),
        ("old", "moved\n"),
    ];
    let script = r"printf 'one\n++ b/x\ndiff --git a b\n@@ y\nthree\n' > a
        printf '* -diff binary working-tree-encoding=UTF-16\n' > .gitattributes
        printf 'x\0y\r\nlast' > binary; touch empty '한 글'; mv old new; ln -sf a kind";
    let change = change_made_by(script, &files);
    let expected = [
        file(
            ".gitattributes",
            "added",
            &["* -diff binary working-tree-encoding=UTF-16"],
            &[],
        ),
        file(
            "a",
            "modified",
            &["++ b/x", "diff --git a b", "@@ y"],
            &["-- two"],
        ),
        file("binary", "added", &["x\0y", "last"], &[]),
        file("empty", "added", &[], &[]),
        file("kind", "modified", &["a"], &["file"]),
        file("new", "added", &["moved"], &[]),
        file("old", "deleted", &[], &["moved"]),
        file("한 글", "added", &[], &[]),
    ];
    assert_eq!(change["files"], json!(expected));
    assert_eq!(change["removed lines"], json!(["-- two", "file", "moved"]));
}

#[test]
fn an_ignored_file_is_in_the_change_only_if_it_was_added_by_force() {
    let change = change_made_by("touch a.tmp b.tmp; git add -f b.tmp; git commit -qm b", &[]);
    assert_eq!(change["paths"], json!(["b.tmp"]));
}

#[test]
fn a_change_that_is_too_large_fails() {
    let repo = Repo::new(&checking(""), &[("a", "true")], &[]);
    repo.agent(
        "a",
        &[
            "head -c 17000000 /dev/zero > large",
            "mv large large.tmp; touch small",
        ],
    );
    repo.work("").exits(0);
    assert_eq!(repo.causes("a"), ["submission-shape", "PASS"]);
    assert_eq!(repo.landed(), "small");
}

#[test]
fn a_ground_before_the_change_is_taken_on_the_tip_that_is_judged() {
    let definitions = [
        "`before` means the outcome of command `cat count` before the change",
        "`after` means the outcome of command `cat count`",
    ];
    let rule = "`same` when `after`.`data` is at most `before`.`data`";
    let gate = gate("", &definitions, &[rule], &["`same` is a counter rule"]);
    let gate = gate.replace("Answer.", "It is {{ define.before.data }}.");
    let repo = Repo::new(&gate, &[("a", ""), ("b", "")], &[("count", "1\n")]);
    repo.agent(
        "a",
        &["wait_for 'ls $OUTSIDE/b.calls'; echo 2 > count; touch a.txt"],
    );
    repo.agent(
        "b",
        &["wait_for 'landed a.txt'; touch b.txt", "echo 3 > count"],
    );
    repo.work("--jobs 2").exits(0);

    // On the tip that `b` began from, the count of the merged change would have been a gain.
    assert_eq!(repo.causes("b"), ["same", "PASS"]);
    let calls = repo.calls("b");
    assert!(
        calls[0].contains("It is 1.") && calls[1].contains("It is 2."),
        "{calls:?}"
    );
    repo.assert_verifies();
}

#[test]
fn a_reply_that_is_written_is_the_change() {
    let front = "writes: \"out/{{ item.id }}.sh\"\nreply: code\nprotect: [\"!out/\", out/b.sh]";
    let checks = [("a", "sh out/a.sh"), ("b", "true")];
    let repo = Repo::new(&checking(front), &checks, &[]);
    let replies = [
        "```\nfalse\n```",
        "```\na\n```\n```\nb\n```",
        "Here:\n```sh\ntrue\n```",
    ];
    let rows = ["a", "b"].map(|key| json!({"key": key, "answers": replies}).to_string());
    repo.write("answers.tmp", rows.join("\n"));
    repo.run("loop --model answers:answers.tmp").exits(0);

    assert_eq!(repo.causes("a"), ["fails", "submission-shape", "PASS"]);
    assert_eq!(repo.causes("b")[0], "protected-path");
    assert_eq!(repo.landed(), "out/a.sh");
    assert_eq!(repo.sh("git show reins/gate:out/a.sh | wc -l"), "1");
    repo.assert_verifies();
}

#[test]
fn a_model_that_cannot_edit_files_is_refused_before_any_try() {
    let repo = Repo::new(&checking(""), &[("a", "false")], &[]);
    let run = repo.run("loop --model ollama:m --base-url http://127.0.0.1:1");
    assert_says(&run.exits(2), "cannot edit files");
}
