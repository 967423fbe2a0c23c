//! The ways in which agents work a quest on a repository, with scripts for agents.

mod attended;
mod examples;
mod init;
mod unattended;

use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;

use serde_json::Value;

use crate::support::{Folder, Run, quest};

/// A git repository, and beside it a home for what must stay out of it.
pub struct Project {
    pub folder: Folder,
    pub home: Folder,
}

/// Runs git in `folder`, with none of the tester's settings, and gives what it printed.
#[track_caller]
pub fn git(folder: &Path, words: &str) -> String {
    let output = Command::new("git")
        .args(["-c", "user.name=Kim", "-c", "user.email=kim@example.com"])
        .args(shell_words::split(words).unwrap())
        .current_dir(folder)
        .env("GIT_CONFIG_GLOBAL", "/dev/null")
        .output()
        .unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

/// Makes `folder` a repository whose one commit has all its files.
pub fn commit_all(folder: &Path) {
    for words in ["init -b main", "add -A", "commit -m Start"] {
        git(folder, words);
    }
}

/// A quest on the plan beside it, which passes a task if its check succeeds.
pub fn plan_quest() -> String {
    let gate = quest(
        &[],
        &["`run` means the outcome of the command in `item`.`check`"],
        &["`fails` when `run`.`exit code` does not equal 0"],
        &["`fails` is a counter rule"],
    );
    let gate = gate.replace("Answer.", "{{ item.task }}");
    format!("---\nrepository: .\nitems: {{tasks: PLAN.md}}\n---\n\n{gate}")
}

/// A plan with a task for each key, which is to make KEY.txt say `good`.
pub fn plan_of(keys: &[&str]) -> String {
    let task =
        |key| format!("- [ ] Mend {key}.txt\n  - id: {key}\n  - check: `grep -q good {key}.txt`\n");
    keys.iter().map(task).collect()
}

impl Project {
    /// Commits what is in `folder`.
    pub fn of(mut folder: Folder) -> Self {
        let home = Folder::empty();
        commit_all(&folder.path(""));
        let path = std::env::var("PATH").unwrap();
        let path = format!("{}:{path}", home.path("bin").display());
        let cache = home.path("cache").display().to_string();
        folder.env.push(("PATH".into(), path));
        folder.env.push(("XDG_CACHE_HOME".into(), cache));
        Self { folder, home }
    }

    pub fn with_files(files: &[(&str, &str)]) -> Self {
        let folder = Folder::empty();
        for (name, content) in files {
            folder.write(name, content);
        }
        Self::of(folder)
    }

    pub fn with_tasks(keys: &[&str]) -> Self {
        Self::with_files(&[("gate.md", &plan_quest()), ("PLAN.md", &plan_of(keys))])
    }

    /// Puts a shell script on PATH. Its variable `here` is a folder outside the repository.
    pub fn install(&self, program: &str, script: &str) {
        let name = format!("bin/{program}");
        let here = self.home.path("");
        let script = format!("#!/bin/sh\nhere='{}'\n{script}\n", here.display());
        self.home.write(&name, script);
        std::fs::set_permissions(self.home.path(&name), PermissionsExt::from_mode(0o755)).unwrap();
    }

    /// Runs the loop with an agent that runs the next of its item's scripts at each call.
    pub fn work(&self, scripts: &[(&str, &[&str])]) -> Run {
        for (key, scripts) in scripts {
            for (index, script) in scripts.iter().enumerate() {
                self.home.write(&format!("{key}.{}.sh", index + 1), script);
            }
        }
        let agent = r#"name=$here/$(cut -d '"' -f 4 | tr / _)
            echo >> "$name.calls"; exec sh "$name.$(wc -l < "$name.calls").sh""#;
        self.install("agent", agent);
        self.folder.run("loop --model exec:agent --timeout 1m")
    }

    /// What came of each attempt at an item.
    pub fn story(&self, key: &str) -> Vec<String> {
        let outcome = |attempt: &Value| {
            let names = ["root_cause", "verdict", "trouble"];
            let first = names.iter().find_map(|name| attempt[name].as_str());
            first.unwrap().to_owned()
        };
        let attempts = self.folder.run(&format!("log --json --key {key}")).rows();
        attempts.iter().map(outcome).collect()
    }

    /// The paths in which the quest's branch differs from the user's.
    pub fn landed(&self) -> Vec<String> {
        let paths = git(&self.folder.path(""), "diff --name-only main reins/gate");
        paths.lines().map(str::to_owned).collect()
    }
}
