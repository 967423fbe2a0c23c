//! A scratch folder to run the binary in, and small documents to run.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;

pub const GATE: &str = include_str!("../../gate.md");
pub const TURN: &str = include_str!("../../turn.md");

/// A path in the repository.
pub fn project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// `text` with its one `old` replaced.
#[track_caller]
pub fn edit(text: &str, old: &str, new: &str) -> String {
    assert_eq!(text.matches(old).count(), 1, "{old:?} must occur once");
    text.replace(old, new)
}

/// A quest document. `fields` is the submission's shape; with none, the reply is text.
pub fn quest(fields: &[&str], definitions: &[&str], rules: &[&str], case: &[&str]) -> String {
    let list = |lines: &[&str], indent: &str| {
        lines
            .iter()
            .map(|line| format!("{indent}- {line}\n"))
            .collect::<String>()
    };
    let shape = if fields.is_empty() {
        String::new()
    } else {
        format!("- `submission` means\n{}", list(fields, "  "))
    };
    format!(
        "## reins:Task\n\n```\nAnswer.\n```\n\n## tangl:Subject\n\n- this document is `test`\n\n\
         ## tangl:Definitions\n\n{shape}{}\n## tangl:Rules\n\n{}\n## tangl:Cases\n\n- in case of `can pass`\n{}",
        list(definitions, ""),
        list(rules, ""),
        list(case, "  ")
    )
}

/// Property tests that take the same `cases` on every run.
pub fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(2027);
    proptest::test_runner::Config {
        cases,
        rng_seed,
        failure_persistence: None,
        ..Default::default()
    }
}

pub struct Folder {
    directory: tempfile::TempDir,
    pub env: Vec<(String, String)>,
}

impl Folder {
    pub fn empty() -> Self {
        Self {
            directory: tempfile::tempdir().unwrap(),
            env: Vec::new(),
        }
    }

    /// The contact quest, with the items `k0`, `k1`... whose right answers are `u0@example.com`...
    pub fn contacts(items: usize) -> Self {
        let folder = Self::empty();
        folder.write(
            "gate.md",
            edit(GATE, "examples/contacts/items.csv", "items.csv"),
        );
        let rows: String = (0..items)
            .map(|n| format!("k{n},Write to u{n}@example.com or u{n}@gmail.com.\n"))
            .collect();
        folder.write("items.csv", format!("id,source\n{rows}"));
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.directory.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    /// `reins` with these words, in this folder, with no key or proxy from the environment.
    pub fn command(&self, words: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_reins"));
        command
            .args(shell_words::split(words).unwrap())
            .current_dir(self.directory.path())
            .env_clear();
        let is_needed =
            |name: &str| matches!(&*name.to_uppercase(), "PATH" | "SYSTEMROOT" | "TEMP");
        command
            .envs(std::env::vars().filter(|(name, _)| is_needed(name)))
            .envs(self.env.iter().cloned());
        // Tests that are run under `nohup` would pass on its ignoring of SIGHUP.
        #[cfg(unix)]
        // SAFETY: `signal` may be called between fork and exec.
        unsafe {
            std::os::unix::process::CommandExt::pre_exec(&mut command, || {
                libc::signal(libc::SIGHUP, libc::SIG_DFL);
                Ok(())
            });
        }
        command
    }

    pub fn run(&self, words: &str) -> Run {
        self.pipe(words, "")
    }

    pub fn pipe(&self, words: &str, input: &str) -> Run {
        let mut command = self.command(words);
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let mut stdin = child.stdin.take().unwrap();
        let output = std::thread::scope(|scope| {
            // A command that refuses its arguments never reads its input.
            scope.spawn(move || stdin.write_all(input.as_bytes()).ok());
            child.wait_with_output().unwrap()
        });
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Run {
            code: output.status.code(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }
}

#[derive(Debug)]
pub struct Run {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "\n{}\n{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:?}"))
    }

    #[track_caller]
    pub fn rows(&self) -> Vec<Value> {
        self.stdout
            .lines()
            .map(|line| serde_json::from_str(line).unwrap())
            .collect()
    }
}
