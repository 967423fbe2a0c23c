//! Agents under `loop`.

use super::{Project, plan_quest};

const DONE: &str = r#"echo '{"type":"result","subtype":"success","result":"Done."}'"#;

#[test]
fn an_agent_that_fails_is_judged_only_if_it_changed_something() {
    let project = Project::with_tasks(&["a", "b"]);
    let fails = ["exit 1"; 30];
    let run = project.work(&[("a", &["echo good > a.txt; exit 1"]), ("b", &fails)]);
    run.exits(3);
    assert_eq!(project.story("a"), ["PASS"]);
    assert_eq!(project.folder.states(), "PASS 1, TODO 1");
    assert!(!project.story("b").contains(&"fails".to_owned()));
}

#[test]
fn an_agent_that_runs_out_of_time_is_judged_on_what_it_left() {
    for model in ["exec:claude", "claude", "codex", "geminicli", "grok"] {
        let project = Project::with_tasks(&["a"]);
        for program in ["claude", "codex", "gemini", "grok"] {
            project.install(program, "echo good > a.txt; sleep 600");
        }
        let command = format!("loop --model {model} --timeout 1s");
        project.folder.run(&command).exits(0);
        assert_eq!(project.landed(), ["a.txt"], "{model}");
    }
}

#[test]
fn an_agent_at_its_turn_limit_is_judged_though_it_changed_nothing() {
    let project = Project::with_tasks(&["a"]);
    let result = r#"{"type":"result","subtype":"error_max_turns","is_error":true}"#;
    project.install(
        "claude",
        &format!("echo \"$@\" > $here/words; echo '{result}'; exit 1"),
    );
    project
        .folder
        .run("loop --model claude?max_turns=7")
        .exits(0);
    assert_eq!(project.story("a"), ["fails"; 3]);
    let words = project.home.read("words");
    assert!(words.contains("--max-turns 7") && words.contains("Bash(grep *)"));
}

#[test]
fn a_usage_limit_is_slept_through_and_the_work_goes_on_from_where_it_stood() {
    let claude = r#"{"type":"result","subtype":"success","is_error":true,"result":"%s"}"#;
    let codex = r#"{"type":"turn.failed","error":{"message":"%s"}}"#;
    for (program, envelope, message) in [
        ("claude", claude, "usage limit reached|$(($(date +%s) + 2))"),
        (
            "codex",
            codex,
            "You've hit your usage limit. Try again in 1 second.",
        ),
    ] {
        let project = Project::with_tasks(&["a"]);
        let script = format!(
            "if [ -e begun ]; then echo good > a.txt; {DONE}; exit; fi
             touch begun; printf '{envelope}\\n' \"{message}\"; exit 1"
        );
        project.install(program, &script);
        let command = format!("loop --model {program} --patience 0");
        let run = project.folder.run(&command).exits(0);
        assert!(run.stderr.contains("sleeping until"), "{run:?}");
        assert_eq!(project.story("a"), ["PASS"]);
        assert_eq!(project.landed(), ["a.txt", "begun"]);
    }
}

#[test]
fn an_agent_gets_the_workspaces_git_and_a_script_that_was_never_committed() {
    let mut project = Project::with_tasks(&["a"]);
    let users_git = project.folder.path(".git").display().to_string();
    project.folder.env.push(("GIT_DIR".into(), users_git));
    let script = "echo good > a.txt; git add a.txt; git commit -qm Mend";
    project.folder.write("agent.sh", script);
    project
        .folder
        .run("loop --model 'exec:sh agent.sh'")
        .exits(0);
    assert_eq!(project.landed(), ["a.txt"]);
}

#[test]
fn the_items_command_sees_the_tip_and_its_paths_are_relative() {
    let gate = plan_quest().replace("{tasks: PLAN.md}", "{command: sh list.sh, key: file}");
    let gate = gate.replace("{{ item.task }}", "{{ item.file }}");
    let gate = gate.replace("the command in `item`.`check`", "command `true`");
    let list = r#"for f in *.txt; do echo "{\"file\": \"$PWD/$f\"}"; done"#;
    let project = Project::with_files(&[("gate.md", &gate), ("list.sh", list), ("a.txt", "")]);
    project.folder.write("uncommitted.txt", "");
    project.work(&[("a.txt", &["touch b.txt"])]).exits(0);
    project.folder.run("scan").exits(0);
    assert_eq!(project.folder.next_key(""), "b.txt");
    assert_eq!(project.folder.states(), "PASS 1, TODO 1");
}
