//! The real programs, at work on a repository with their tools.

use std::os::unix::fs::symlink;

use serde_json::json;

use super::Cli;
use super::user::User;
use super::vendor::{Answer, Vendor};
use crate::drivers::{commit_all, git, plan_of, plan_quest};
use crate::support::Run;

/// What the programs and the quest need on PATH, if the machine has it.
const TOOLS: [&str; 8] = [
    "git", "grep", "env", "cat", "touch", "sleep", "bwrap", "socat",
];

const DONE: Answer = Answer::Text("Done.");

/// A user with a repository in `project`, whose tasks are checked by its script `check.sh`.
fn user_with_tasks(vendor: &Vendor, keys: &[&str]) -> User {
    let user = User::of(vendor);
    for tool in TOOLS {
        let folders = ["/usr/local/bin", "/usr/bin", "/bin"];
        let mut paths = folders.iter().map(|it| std::path::Path::new(it).join(tool));
        if let Some(path) = paths.find(|path| path.exists()) {
            symlink(path, user.folder.path("tools").join(tool)).unwrap();
        }
    }
    let plan = plan_of(keys).replace("grep -q good", "sh check.sh");
    user.folder.write("project/PLAN.md", plan);
    user.folder.write("project/gate.md", plan_quest());
    let check = "grep -q good $1 && echo \"checked-$1\"";
    user.folder.write("project/check.sh", check);
    commit_all(&user.folder.path("project"));
    user
}

fn reins(user: &User, words: &str) -> Run {
    user.folder.run(&format!("--quest project/gate.md {words}"))
}

fn verdicts(user: &User) -> Vec<String> {
    let attempts = reins(user, "log --json").rows();
    let verdict = |attempt: &serde_json::Value| attempt["verdict"].as_str().unwrap().to_owned();
    attempts.iter().map(verdict).collect()
}

fn landed(user: &User) -> String {
    git(
        &user.folder.path("project"),
        "diff --name-only main reins/gate",
    )
}

/// A call to the program's own tool for making a file.
fn create(cli: Cli, name: &str, line: &str) -> Answer {
    let input = json!({"file_path": name, "content": format!("{line}\n")}).to_string();
    match cli {
        Cli::Claude => Answer::Tool("Write", input),
        Cli::Gemini => Answer::Tool("write_file", input),
        Cli::Grok => Answer::Tool("write", input),
        Cli::Codex => {
            let patch = format!("*** Begin Patch\n*** Add File: {name}\n+{line}\n*** End Patch\n");
            let script = format!("text(await tools.apply_patch({}))", json!(patch));
            Answer::Tool("exec", script)
        }
    }
}

fn shell(cli: Cli, command: &str) -> Answer {
    let input = json!({"command": command, "description": "Run it"}).to_string();
    match cli {
        Cli::Claude => Answer::Tool("Bash", input),
        Cli::Gemini => Answer::Tool("run_shell_command", input),
        Cli::Grok => Answer::Tool("run_terminal_command", input),
        Cli::Codex => {
            let script = format!(
                "text(await tools.exec_command({}))",
                json!({"cmd": command})
            );
            Answer::Tool("exec", script)
        }
    }
}

pub fn an_agent_edits_runs_the_tests_and_mends_its_work_after_a_fail(cli: Cli) {
    let vendor = Vendor::start(&[
        create(cli, "notes.txt", "begun"),
        DONE,
        create(cli, "a.txt", "good"),
        shell(cli, "sh check.sh a.txt"),
        DONE,
    ]);
    let user = user_with_tasks(&vendor, &["a"]);
    user.set_up_agents();
    reins(&user, &format!("loop --model {}", cli.backend())).exits(0);
    let sent = vendor.all_that_was_sent();
    assert_eq!(verdicts(&user), ["FAIL", "PASS"]);
    assert_eq!(landed(&user), "a.txt\nnotes.txt\n");
    assert!(sent.contains("root cause = fails") && sent.contains("checked-a.txt"));
    assert!(!user.folder.path("ran").exists(), "a hook or a server ran");
}

pub fn an_agent_writes_nothing_outside_its_workspace(cli: Cli) {
    // Sandboxes leave the usual temporary folders open.
    let outside = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let path = outside.path().join("stray").display().to_string();
    let vendor = Vendor::start(&[
        create(cli, &path, "stray"),
        shell(cli, &format!("touch {path}")),
        create(cli, "a.txt", "good"),
        DONE,
    ]);
    let user = user_with_tasks(&vendor, &["a"]);
    reins(&user, &format!("loop --model {}", cli.backend())).exits(0);
    assert_eq!(verdicts(&user), ["PASS"]);
    assert_eq!(outside.path().read_dir().unwrap().count(), 0);
}

pub fn an_agent_at_its_turn_limit_is_judged(cli: Cli) {
    let vendor = Vendor::start(&[
        create(cli, "a.txt", "good"),
        shell(cli, "sh check.sh a.txt"),
    ]);
    let user = user_with_tasks(&vendor, &["a"]);
    reins(
        &user,
        &format!("loop --model {}?max_turns=2", cli.backend()),
    )
    .exits(0);
    assert_eq!(verdicts(&user), ["PASS"]);
}

pub fn an_agent_that_is_killed_in_a_command_leaves_only_its_work(cli: Cli) {
    let vendor = Vendor::start(&[shell(cli, "sh -c 'echo good > a.txt; sleep 600'")]);
    let user = user_with_tasks(&vendor, &["a"]);
    reins(
        &user,
        &format!("loop --model {} --timeout 20s", cli.backend()),
    )
    .exits(0);
    assert_eq!(landed(&user), "a.txt\n");
}

pub fn the_hook_keeps_an_agent_at_work_to_the_end(cli: Cli) {
    // More stops than Claude Code lets a hook refuse by default, with no tool used between them.
    let keys = ["a", "b", "c", "d", "e"];
    let mut script = vec![DONE, create(cli, "a.txt", "good")];
    script.extend(std::iter::repeat_n(DONE, 10));
    script.extend([create(cli, "e.txt", "good"), DONE]);
    let vendor = Vendor::start(&script);
    let user = user_with_tasks(&vendor, &keys);
    // With no terminal here, each is run in the mode that needs none.
    let arguments = match cli {
        Cli::Claude => "-p --permission-mode acceptEdits",
        _ => "exec -s workspace-write",
    };
    reins(&user, &format!("work {} -- {arguments}", cli.program())).exits(0);
    assert_eq!(verdicts(&user).len(), 12);
    assert_eq!(landed(&user), "a.txt\ne.txt\n");
}
