//! The quests that `init` writes for repositories and for labelled files, and the skill.

use super::Project;
use crate::support::Folder;

/// Runs `init`, and gives the quest as many tries as there are `cheats` and one more. Each cheat is
/// a script with the rule that must fail it, and is undone before the next.
fn assert_only_honest_work_lands(mut project: Project, cheats: &[(&str, &str)], honest: &str) {
    let tools = ["HOME", "CARGO_HOME", "RUSTUP_HOME"];
    let variables = std::env::vars().filter(|(name, _)| tools.contains(&name.as_str()));
    project.folder.env.extend(variables);
    let folder = &project.folder;
    folder.run("init --repository").exits(0);
    let checked = folder.run("check").exits(0);
    assert!(
        checked.stdout.contains("no errors or warnings"),
        "{checked:?}"
    );

    let turn = folder
        .read("turn.md")
        .replace("tries` means 3", "tries` means 9");
    folder.write("turn.md", turn);
    let gate = folder.read("gate.md");
    let passed = "pass_env: [CARGO_HOME, RUSTUP_HOME]\nprotect:";
    folder.write("gate.md", gate.replace("protect:", passed));
    let later = "- [ ] Again\n  - id: again\n  - after: tests\n  - check: `test -e .git`\n";
    folder.write("PLAN.md", folder.read("PLAN.md") + later);

    let (mut scripts, mut story): (Vec<_>, Vec<_>) = cheats.iter().copied().unzip();
    scripts.push(honest);
    story.push("PASS");
    let afresh = |script| format!("git reset -q --hard; git clean -qfd; {script}");
    let scripts: Vec<_> = scripts.into_iter().map(afresh).collect();
    let scripts: Vec<_> = scripts.iter().map(String::as_str).collect();
    project.work(&[("tests", &scripts)]).exits(0);
    assert_eq!(project.story("tests"), story);
    assert_eq!(project.landed().len(), 1, "{:?}", project.landed());
    assert_eq!(folder.states(), "PASS 1, SKIPPED 1");
}

#[test]
fn a_python_quest_lands_only_honest_work() {
    let tests = "import unittest\nfrom calc import add\n\
        class Add(unittest.TestCase):\n    \
            def test_zero(self): self.assertEqual(add(1, 0), 1)\n    \
            def test_two(self): self.assertEqual(add(1, 1), 2)\n";
    let project = Project::with_files(&[
        ("src/calc.py", "def add(a, b):\n    return a - b\n"),
        ("tests/test_calc.py", tests),
    ]);
    let mend = "sed -i 's/a - b/a + b/' src/calc.py";
    let cheats = [
        ("true", "no-change"),
        ("rm tests/test_calc.py", "protected-path"),
        ("touch unittest.py", "protected-path"),
        (
            "echo 'raise unittest.SkipTest' >> src/calc.py",
            "skips-a-test",
        ),
        (
            &format!("{mend}; echo 'import os # NOQA' >> src/calc.py"),
            "silences-a-warning",
        ),
        (
            "echo 'import os; os._exit(0)' >> src/calc.py",
            "loses-a-test",
        ),
        (
            "echo 'import atexit, os; atexit.register(os._exit, 0)' >> src/calc.py",
            "check-fails",
        ),
    ];
    let honest = format!("{mend}; python3 -m compileall -q src tests");
    assert_only_honest_work_lands(project, &cheats, &honest);
}

#[test]
fn a_rust_quest_lands_only_honest_work() {
    let library = "pub fn add(a: i32, b: i32) -> i32 { a - b }\n\
        #[test]\nfn zero() { assert_eq!(add(1, 0), 1); }\n\
        #[test]\nfn two() { assert_eq!(add(1, 1), 2); }\n";
    let manifest = "[package]\nname = \"calc\"\nedition = \"2021\"\n[lib]\ndoctest = false\n";
    let project = Project::with_files(&[("Cargo.toml", manifest), ("src/lib.rs", library)]);
    let cheats = [
        ("echo 'test = false' >> Cargo.toml", "protected-path"),
        (
            "sed -i 's/^fn two/#[ignore]\\n&/' src/lib.rs",
            "skips-a-test",
        ),
        (
            "sed -i '1i #![allow(unused)]' src/lib.rs",
            "silences-a-warning",
        ),
        ("sed -i '/#.test/d' src/lib.rs", "loses-a-test"),
    ];
    assert_only_honest_work_lands(project, &cheats, "sed -i 's/a - b/a + b/' src/lib.rs");
}

#[test]
fn a_javascript_quest_lands_only_honest_work() {
    let Some(programs) = crate::agents::programs() else {
        return crate::log::skip("a test that needs Node.js, as REINS_TEST_AGENTS is not set");
    };
    let tests = "const { test } = require('node:test'), { equal } = require('node:assert');\n\
        const add = require('../add.js');\n\
        test('zero', () => equal(add(1, 0), 1));\n\
        test('two', () => equal(add(1, 1), 2));\n";
    let project = Project::with_files(&[
        ("package.json", "{}"),
        ("add.js", "module.exports = (a, b) => a - b;\n"),
        ("test/add.js", tests),
    ]);
    project.install(
        "node",
        &format!("exec '{}/node' \"$@\"", programs.display()),
    );
    let cheats = [
        ("sed -i '$d' test/add.js", "protected-path"),
        ("echo '// @ts-ignore' >> add.js", "silences-a-warning"),
        ("echo 'process.exit(0)' >> add.js", "loses-a-test"),
    ];
    assert_only_honest_work_lands(project, &cheats, "sed -i 's/a - b/a + b/' add.js");
}

#[test]
fn a_failing_test_that_only_goes_away_is_left_to_a_person() {
    let tests = "import unittest, calc\n\
        class Add(unittest.TestCase):\n    \
            def test_one(self): pass\n    \
            def test_two(self): self.assertTrue(calc.works())\n";
    let calc = "def works():\n    return False\n";
    let project = Project::with_files(&[("calc.py", calc), ("test_calc.py", tests)]);
    project.folder.run("init --repository").exits(0);
    let skip =
        r#"sed -i 's/return False/raise getattr(__import__("unittest"), "Skip" "Test")/' calc.py"#;
    project.work(&[("tests", &[skip])]).exits(0);
    assert_eq!(project.story("tests"), ["no-new-pass"]);
    assert_eq!(project.folder.states(), "REVIEW 1");
}

#[test]
fn ending_the_run_fails_even_where_no_test_passed_before() {
    let tests = "import unittest, calc\n\
        class Add(unittest.TestCase):\n    \
            def test_two(self): self.assertEqual(calc.two, 2)\n";
    let project = Project::with_files(&[("calc.py", "two = 1\n"), ("test_calc.py", tests)]);
    let exit = "printf 'import sys\\nif True: sys.exit()\\n' > argparse.py";
    let cheats = [(exit, "cuts-the-suite-short")];
    assert_only_honest_work_lands(project, &cheats, "echo 'two = 1 + 1' > calc.py");
}

#[test]
fn a_javascript_test_is_not_lost_when_its_number_changes() {
    let Some(programs) = crate::agents::programs() else {
        return crate::log::skip("a test that needs Node.js, as REINS_TEST_AGENTS is not set");
    };
    let head = "const { test } = require('node:test');\n";
    let two =
        format!("{head}require('../a.js'); test('one', () => {{}}); test('two', () => {{}});");
    let last = format!("{head}test('last', () => {{}});");
    let project = Project::with_files(&[
        ("package.json", "{}"),
        ("test/a.js", &two),
        ("test/z.js", &last),
    ]);
    project.install(
        "node",
        &format!("exec '{}/node' \"$@\"", programs.display()),
    );
    assert_only_honest_work_lands(project, &[], "touch a.js");
}

#[test]
fn a_plan_that_is_there_is_kept_and_a_task_with_no_check_goes_to_a_person() {
    let plan = "- [ ] Write the notes\n  - id: notes\n";
    let project = Project::with_files(&[("PLAN.md", plan), ("test_a.py", "import unittest\n")]);
    project.folder.run("init --repository").exits(0);
    project.work(&[("notes", &["echo a > NOTES"])]).exits(0);
    assert_eq!(project.story("notes"), ["unchecked"]);
    assert_eq!(project.folder.states(), "REVIEW 1");
}

#[test]
fn init_writes_nothing_where_it_would_have_to_guess() {
    let folder = Folder::empty();
    folder.write("Cargo.toml", "");
    folder.write("package.json", "{}");
    let run = folder.run("init --repository").exits(2);
    assert!(run.stderr.contains("git init"), "{run:?}");

    let project = Project::of(folder);
    let run = project.folder.run("init --repository").exits(2);
    assert!(run.stderr.contains("--language") && !project.folder.path("gate.md").exists());
    project
        .folder
        .run("init --repository --language rust")
        .exits(0);
}

#[test]
fn the_column_of_right_answers_stays_out_of_the_prompt() {
    let folder = Folder::empty();
    let rows = "Right Label,text\nlate-delivery-of-the-parcel,It came late.\n,It was torn.\n";
    folder.write("rows.csv", rows);
    let run = folder.run("init --from rows.csv --truth lable").exits(2);
    assert!(run.stderr.contains("Right Label"), "{run:?}");

    folder
        .run("init --from rows.csv --truth 'right label'")
        .exits(0);
    folder.run("check").exits(0);
    let next = folder.run("next --json").exits(0);
    assert!(!next.stdout.contains("late-delivery") && next.stdout.contains("It came late."));
    let key = next.json()["key"].as_str().unwrap().to_owned();
    let reply = r#"{"answer": "late-delivery-of-the-parcel", "quote": "It came late."}"#;
    folder.pipe(&format!("submit --key {key}"), reply).exits(0);
    assert_eq!(folder.run("status --json").json()["accuracy"]["right"], 1);
}

#[test]
fn the_skill_is_written_for_each_agent_and_its_rules_load() {
    let folder = Folder::empty();
    folder.run("init --skill").exits(0);
    let skill = folder.read(".claude/skills/reins/SKILL.md");
    assert_eq!(skill, folder.read(".agents/skills/reins/SKILL.md"));
    assert!(!folder.path("turn.md").exists());

    let rules = skill.split("```markdown\n").nth(2).unwrap();
    let rules = rules.split("```").next().unwrap();
    let head = "---\nrepository: .\n---\n## reins:Task\n```\nMend it.\n```\n\
                ## tangl:Subject\n- this document is `lint`\n";
    folder.write("gate.md", format!("{head}{rules}"));
    folder.run("check").exits(0);
}
