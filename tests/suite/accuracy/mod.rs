//! `truth`, the accuracy that `status` gives, trials and `reins compare`.

mod compare;
mod hidden;
mod status;

use serde_json::{Value, json};

use crate::support::{Folder, edit, quest};

/// A quest that asks for the `kind` of each of `items`, whose right answer is its `label`.
fn labelled(task: &str, items: impl IntoIterator<Item = Value>) -> Folder {
    let document = quest(
        &["has `kind` as Text", "may have `note` as Text"],
        &[],
        &[
            "`blank` when `kind` is empty",
            "`noted` when `note` is not empty",
        ],
        &["`blank` is a counter rule", "`noted` is a counter rule"],
    );
    let folder = Folder::empty();
    let settings = "---\nitems: items.jsonl\ntruth: {kind: label}\n---\n\n";
    folder.write(
        "gate.md",
        format!("{settings}{}", edit(&document, "Answer.", task)),
    );
    folder.write("items.jsonl", lines(items));
    folder
}

/// The items `k0`, `k1`... labelled as even or odd.
fn numbers(count: usize) -> Folder {
    let item = |n| json!({"id": format!("k{n}"), "n": n, "label": parity(n)});
    labelled("{{ item.n }}", (0..count).map(item))
}

fn parity(n: usize) -> &'static str {
    ["even", "odd"][n % 2]
}

fn lines(values: impl IntoIterator<Item = Value>) -> String {
    values
        .into_iter()
        .map(|value| format!("{value}\n"))
        .collect()
}

impl Folder {
    /// Writes the file of the model `answers:NAME`, which gives the item `kN` these `replies`.
    fn scripted(&self, name: &str, count: usize, replies: impl Fn(usize) -> Vec<Value>) {
        let line = |n| {
            let replies: Vec<_> = replies(n).iter().map(Value::to_string).collect();
            json!({"key": format!("k{n}"), "answers": replies})
        };
        self.write(name, lines((0..count).map(line)));
    }

    #[track_caller]
    fn reword(&self, old: &str, new: &str) {
        self.write("gate.md", edit(&self.read("gate.md"), old, new));
    }
}
