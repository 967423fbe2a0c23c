//! Quests on a repository, worked by shell scripts that are honest or that cheat.

mod changes;
mod cheating;
mod checkouts;
mod deciding;
mod landing;
mod rechecks;
mod scripts;
mod soak;

use std::ops::Deref;
use std::process::Command;

use serde_json::{Value, json};

use crate::log::postgres_url;
use crate::support::{Folder, Run, quest};

/// Runs an item's nth script on its nth call, and its last one after that.
const AGENT: &str = r#"
call=$(cat)
key=$(printf %s "$call" | sed 's/^{"key":"\([^"]*\)".*/\1/')
printf '%s\n' "$call" >> "$OUTSIDE/$key.calls"
n=$(($(wc -l < "$OUTSIDE/$key.calls")))
while [ ! -e "$OUTSIDE/$key.$n" ]; do n=$((n - 1)); done
wait_for() { until eval "$1" > /dev/null 2>&1; do sleep 0.05; done; }
landed() { git -C "$USERS" cat-file -e "reins/gate:$1"; }
. "$OUTSIDE/$key.$n" >&2
echo done
"#;

const RUN: &str = "`run` means the outcome of the command in `item`.`check`";
const FAILS: &str = "`fails` when `run`.`exit code` does not equal 0";
const COUNTS: &str = "`fails` is a counter rule";

/// The user's checkout. `outside` holds the cache, the agent, and whatever they leave.
struct Repo {
    folder: Folder,
    outside: Folder,
}

impl Deref for Repo {
    type Target = Folder;

    fn deref(&self) -> &Folder {
        &self.folder
    }
}

/// A quest on the repository that it is in, with more `front` matter.
fn gate(front: &str, definitions: &[&str], rules: &[&str], case: &[&str]) -> String {
    let body = quest(&[], definitions, rules, case);
    let front = format!("repository: .\nitems: items.jsonl\npass_env: OUTSIDE\n{front}");
    format!("---\n{}\n---\n\n{body}", front.trim_end())
}

/// The quest that fails a change under which the item's `check` fails.
fn checking(front: &str) -> String {
    gate(front, &[RUN], &[FAILS], &[COUNTS])
}

impl Repo {
    /// One commit of `files`, the quest, and an item for each key and check.
    fn new(gate: &str, checks: &[(&str, &str)], files: &[(&str, &str)]) -> Self {
        let outside = Folder::empty();
        outside.write("agent.sh", AGENT);
        let mut folder = Folder::empty();
        let text = |folder: &Folder, name| folder.path(name).display().to_string();
        folder.env = vec![
            ("OUTSIDE".into(), text(&outside, "")),
            ("HOME".into(), text(&outside, "")),
            ("TMPDIR".into(), text(&outside, "tmp")),
            ("USERS".into(), text(&folder, "")),
            ("GIT_CONFIG_NOSYSTEM".into(), "1".into()),
        ];
        std::fs::create_dir(outside.path("tmp")).unwrap();

        let repo = Self { folder, outside };
        repo.write("gate.md", gate);
        repo.write(".gitignore", "*.tmp\n/built/\n*-results.jsonl\n");
        repo.items(checks);
        for (name, content) in files {
            repo.write(name, content);
        }
        repo.sh(
            "git init -qb main; git config user.name Kim; git config user.email kim@example.com",
        );
        repo.commit();
        repo
    }

    /// Has the Log be on PostgreSQL, if there is a server.
    fn move_to_postgres(&mut self) -> bool {
        let Some(url) = postgres_url(self) else {
            return false;
        };
        self.folder.env.push(("REINS_SESSION".into(), url));
        true
    }

    fn items(&self, checks: &[(&str, &str)]) {
        let row = |(key, check): &(&str, &str)| format!("{}\n", json!({"id": key, "check": check}));
        self.write("items.jsonl", checks.iter().map(row).collect::<String>());
    }

    fn commit(&self) {
        self.sh("git add -A; git commit -qm Start");
    }

    /// Gives the item `key` its scripts.
    fn agent(&self, key: &str, scripts: &[&str]) {
        for (index, script) in scripts.iter().enumerate() {
            self.outside.write(&format!("{key}.{}", index + 1), script);
        }
    }

    fn loop_words(&self, flags: &str) -> String {
        let agent = self.outside.path("agent.sh");
        format!("loop --model 'exec:sh {}' {flags}", agent.display())
    }

    /// The loop, one item at a time unless `flags` say otherwise.
    fn work(&self, flags: &str) -> Run {
        let jobs = if flags.contains("--jobs") {
            ""
        } else {
            "--jobs 1"
        };
        self.run(&self.loop_words(&format!("{jobs} {flags}")))
    }

    /// What a script prints in the user's checkout. It must succeed.
    #[track_caller]
    fn sh(&self, script: &str) -> String {
        let output = Command::new("sh")
            .args(["-ec", script])
            .current_dir(self.path(""))
            .env_clear()
            .envs(std::env::vars().filter(|(name, _)| name == "PATH"))
            .envs(self.env.iter().cloned())
            .output()
            .unwrap();
        let text = |bytes| String::from_utf8_lossy(bytes).trim().to_owned();
        assert!(
            output.status.success(),
            "{script}: {}",
            text(&output.stderr)
        );
        text(&output.stdout)
    }

    fn attempts(&self, key: &str) -> Vec<Value> {
        self.run(&format!("log --json --key {key}")).exits(0).rows()
    }

    /// What came of each of an item's attempts, in a word.
    fn causes(&self, key: &str) -> Vec<String> {
        let cause = |attempt: &Value| {
            let fields = ["root_cause", "verdict", "trouble"];
            let word = fields.iter().find_map(|field| attempt[field].as_str());
            word.unwrap().to_owned()
        };
        self.attempts(key).iter().map(cause).collect()
    }

    /// The paths in which the quest's branch differs from the user's, parted by spaces.
    fn landed(&self) -> String {
        self.sh("git diff --name-only main reins/gate")
            .replace('\n', " ")
    }

    /// The lines of a file that agents or commands wrote outside.
    fn noted(&self, name: &str) -> Vec<String> {
        let text = std::fs::read_to_string(self.outside.path(name)).unwrap_or_default();
        text.lines().map(str::to_owned).collect()
    }

    fn calls(&self, key: &str) -> Vec<String> {
        self.noted(&format!("{key}.calls"))
    }

    #[track_caller]
    fn assert_verifies(&self) {
        let verified = self.run("verify --json").exits(0).json();
        assert_eq!(verified["commits_missing"], 0, "{verified}");
    }
}

#[track_caller]
fn assert_says(run: &Run, words: &str) {
    assert!(
        run.stdout.contains(words) || run.stderr.contains(words),
        "{words}: {run:?}"
    );
}
