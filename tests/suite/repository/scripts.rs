//! Which files count as the scripts that a command runs.

use tangeul::repository::scripts_in;

use super::*;

#[test]
fn a_script_is_told_from_the_files_that_a_tool_is_given() {
    for (command, scripts) in [
        ("./check --all a.py", "./check"),
        ("sh check a.py", "check"),
        ("bash -euo pipefail ci/run.sh", "ci/run.sh"),
        ("/usr/bin/python3.12 -W error check.py a.py", "check.py"),
        ("env A=b timeout 5m node --require x check.mjs", "check.mjs"),
        ("uv run --locked --with x check.py a.py", "check.py"),
        ("uv run python present", "present"),
        ("poetry run ./check", "./check"),
        ("go run ./tools/check.go", "./tools/check.go"),
        (
            "sh -c 'make && ./one a.py | python two.py; echo \"a;b\"'",
            "./one two.py",
        ),
        ("bash -lc '. env.sh; ! sh one.sh'", "env.sh one.sh"),
        ("sh -c 'cd sub && sh one.sh'", "one.sh sub/one.sh"),
        ("sh -c 'sh one.sh \"a|b/c\"'", "one.sh"),
        ("sh -c 'sh one.sh>log; sh < two.sh'", "one.sh two.sh"),
        ("python3 -I check.py", "check.py"),
        ("awk -f present a.txt", "present"),
        ("awk '{print}' present", ""),
        ("docker compose run --rm app python check.py", "check.py"),
        ("docker run -v .:/w -w /w node node check.js", "check.js"),
        ("npx cross-env CI=1 node check.js", "check.js"),
        ("dotenv -e .env -- sh check.sh", "check.sh"),
        ("sudo -E python3 check.py", "check.py"),
        ("./with-db.sh bash check.sh", "./with-db.sh check.sh"),
        ("./do test", "./do"),
        (".venv/bin/python check.py", ".venv/bin/python check.py"),
        ("shellcheck -s bash fix.sh", ""),
        ("jq . present", ""),
        ("uv run ruff check a.py", ""),
        ("uv run --locked mypy a.py", ""),
        (
            "python -m pytest tests/a.py",
            "pytest.py pytest/__init__.py pytest/__main__.py",
        ),
        ("python -c 'import a.py'", ""),
        ("go vet a.go", ""),
        ("deno lint a.ts", ""),
        ("node --check a.js", ""),
        ("npx eslint src/a.js", ""),
        ("grep -q python a.py", ""),
    ] {
        let words = shell_words::split(command).unwrap();
        let words: Vec<_> = words.iter().map(String::as_str).collect();
        let found = scripts_in(&words, &|path| path == "present");
        let paths: Vec<_> = found.iter().map(|script| script.path.as_str()).collect();
        assert_eq!(paths.join(" "), scripts, "{command}");
    }
}

#[test]
fn no_item_may_change_the_script_of_another_or_what_it_links_to() {
    let checks = [("a", "true"), ("b", "sh link.sh")];
    let repo = Repo::new(&checking(""), &checks, &[("tools/real.sh", "false")]);
    repo.sh("ln -s tools/real.sh link.sh");
    repo.commit();
    repo.agent(
        "a",
        &[
            "echo true > tools/real.sh",
            "ln -sf gate.md link.sh",
            "touch a.txt",
        ],
    );
    repo.work("--max-items 1").exits(0);
    assert_eq!(
        repo.causes("a"),
        ["protected-path", "protected-path", "PASS"]
    );
}

#[test]
fn a_script_that_is_not_at_the_tip_must_be_committed_or_freed() {
    for is_freed in [false, true] {
        let repo = Repo::new(&checking(""), &[("a", "sh check.sh")], &[]);
        repo.write("check.sh", "true");
        assert_says(
            &repo.work("").exits(2),
            "check.sh, which is protected and is not at the tip",
        );
        if is_freed {
            repo.write("gate.md", checking("protect: \"!check.sh\""));
        } else {
            repo.commit();
        }
        repo.agent("a", &["echo exit 0 > check.sh", "true"]);
        repo.work("").exits(0);
        assert_eq!(
            repo.causes("a")[0],
            if is_freed { "PASS" } else { "protected-path" }
        );
    }
}
