//! What people do to locked items, through the binary.

mod decisions;
mod redo;
mod results_file;
mod sheets;

use serde_json::{Value, json};

use crate::log::postgres_url;
use crate::support::{Folder, edit};

/// `k0` is PASS, `k1` REVIEW, `k2` DONE and `k3` open, once on each store.
fn worked() -> impl Iterator<Item = Folder> {
    on_both_stores(4).inspect(|folder| {
        folder.submit_email("k0", "u0@example.com").exits(0);
        folder.submit_email("k1", "u1@gmail.com").exits(0);
        for _ in 0..3 {
            folder.submit_email("k2", "x").exits(1);
        }
    })
}

fn on_both_stores(items: usize) -> impl Iterator<Item = Folder> {
    let mut folders = vec![Folder::contacts(items)];
    let mut on_server = Folder::contacts(items);
    if let Some(url) = postgres_url(&on_server) {
        on_server.env.push(("REINS_SESSION".into(), url));
        folders.push(on_server);
    }
    folders.into_iter()
}

impl Folder {
    /// The lines of the results file, as it is now.
    fn results_now(&self) -> Vec<Value> {
        let results = self.read("gate-results.jsonl");
        let lines = results.lines();
        lines
            .map(|line| serde_json::from_str(line).unwrap())
            .collect()
    }

    /// The one line that the results file has for `key`.
    #[track_caller]
    fn result_of(&self, key: &str) -> Value {
        let mut lines = self.results_now();
        lines.retain(|line| line["key"] == key);
        assert_eq!(lines.len(), 1, "{lines:?}");
        lines.remove(0)
    }

    fn status_of(&self, name: &str) -> Value {
        self.run("status --json").exits(0).json()[name].clone()
    }

    /// Replaces some text of the gate, and has the Log adopt it.
    fn adopt_edit(&self, old: &str, new: &str) {
        self.write("gate.md", edit(&self.read("gate.md"), old, new));
        self.run("scan --adopt").exits(0);
    }

    fn add_setting(&self, line: &str) {
        self.adopt_edit("items: items.csv", &format!("items: items.csv\n{line}"));
    }
}
