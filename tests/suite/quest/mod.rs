//! The quest commands, through the binary.

mod by_hand;
mod exports;
mod holders;
#[cfg(unix)]
mod many_jobs;
mod order;
mod plans;
mod properties;
mod scripts;
mod unattended;

use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};
use std::time::Duration;

use serde_json::{Value, json};

use crate::support::{Folder, Run, edit};

fn email(address: &str) -> String {
    json!({"email": address}).to_string()
}

impl Folder {
    pub fn submit_email(&self, key: &str, address: &str) -> Run {
        self.pipe(&format!("submit --json --key {key}"), &email(address))
    }

    /// The states that have items, such as `PASS 1, TODO 2`.
    pub fn states(&self) -> String {
        let tally = self.run("status --json").exits(0).json();
        let is_state = |name: &str| name != "TOTAL" && !name.starts_with("cost");
        let counts = tally
            .as_object()
            .unwrap()
            .iter()
            .filter(|(state, count)| is_state(state) && **count != 0);
        let mut counts: Vec<_> = counts
            .map(|(state, count)| format!("{state} {count}"))
            .collect();
        counts.sort();
        counts.join(", ")
    }

    /// One field of every attempt in the Log.
    fn logged(&self, field: &str) -> Value {
        self.run("log --json")
            .exits(0)
            .rows()
            .iter()
            .map(|attempt| attempt[field].clone())
            .collect()
    }

    fn result_lines(&self) -> Vec<Value> {
        self.read("gate-results.jsonl")
            .lines()
            .map(|line| serde_json::from_str(line).unwrap())
            .collect()
    }

    /// Writes `answers.jsonl`, with these addresses for each of the items `k0`, `k1`...
    pub fn prepare_answers(&self, items: usize, addresses: impl Fn(usize) -> Vec<String>) {
        let line = |n| json!({"key": format!("k{n}"), "answers": addresses(n).iter().map(|a| email(a)).collect::<Vec<_>>()});
        self.write(
            "answers.jsonl",
            (0..items)
                .map(|n| format!("{}\n", line(n)))
                .collect::<String>(),
        );
    }

    fn edit_gate(&self, old: &str, new: &str) {
        self.write("gate.md", edit(&self.read("gate.md"), old, new));
    }

    /// Starts a loop whose model notes each call in `calls`, and answers rightly once `go` exists.
    pub fn start_held_loop(&self, flags: &str) -> Running {
        let script = r#"address=$(grep -o 'u[0-9]*@example.com' | head -1); echo $$ >> calls
            until [ -e go ] || [ ! -e calls ]; do sleep 0.01; done; echo "{\"email\": \"$address\"}""#;
        self.write("model.sh", script);
        self.start(&format!("loop --model 'exec:sh model.sh' {flags}"))
    }

    pub fn start(&self, words: &str) -> Running {
        Running(
            self.command(words)
                .stdout(Stdio::null())
                .stderr(Stdio::piped())
                .spawn()
                .unwrap(),
        )
    }

    pub fn calls(&self) -> Vec<String> {
        std::fs::read_to_string(self.path("calls"))
            .unwrap_or_default()
            .lines()
            .map(str::to_owned)
            .collect()
    }
}

/// A command in the background, which ends with the test.
pub struct Running(pub Child);

impl Running {
    #[track_caller]
    pub fn wait_for_notice(&mut self, words: &str) {
        let mut lines = BufReader::new(self.0.stderr.as_mut().unwrap()).lines();
        assert!(
            lines.any(|line| line.unwrap().contains(words)),
            "it never said {words:?}"
        );
    }

    pub fn code(&mut self) -> Option<i32> {
        self.0.wait().unwrap().code()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).ok();
    }
}

#[track_caller]
pub fn wait_until(mut holds: impl FnMut() -> bool) {
    let held = (0..6000).any(|_| {
        std::thread::sleep(Duration::from_millis(10));
        holds()
    });
    assert!(held, "it never came about");
}

pub fn right(n: usize) -> String {
    format!("u{n}@example.com")
}
