//! Documents, attachments, chunks and chains, through the binary.

#[cfg(feature = "documents")]
mod attachments;
mod chains;
mod chunks;
#[cfg(feature = "documents")]
mod documents;
mod examples;
mod folders;

use serde_json::{Value, json};
use tangeul::{Places, Records};

use crate::support::{Folder, edit, quest};

/// A quest with these `settings` and this `task`, which fails only a reply that says "wrong".
fn stage(settings: &str, task: &str, fields: &[&str]) -> String {
    let rule = match fields.first().and_then(|field| field.split('`').nth(1)) {
        Some(name) => format!("`wrong` when `{name}` is empty"),
        None => "`wrong` when `submission` equals \"wrong\"".to_owned(),
    };
    let case = ["`wrong` is a counter rule, level fail"];
    let document = edit(&quest(fields, &[], &[&rule], &case), "Answer.", task);
    format!("---\n{settings}\n---\n\n{document}")
}

/// A folder whose `gate.md` has these `settings` and takes a text.
fn with_settings(settings: &str) -> Folder {
    let folder = Folder::empty();
    folder.write("gate.md", stage(settings, "Read it.", &[]));
    folder
}

impl Folder {
    /// The key and content of each item of the quest `name`, in scan order.
    fn keyed_items(&self, name: &str) -> Vec<(String, Value)> {
        let places = Places::new(self.path(name), None, None).unwrap();
        let mut items = Vec::new();
        let visited = Records::new(places).each_item(None, |item| {
            let content = serde_json::from_str(&item.value()?.to_json()).unwrap();
            items.push((item.key.to_string(), content));
            Ok(())
        });
        visited.unwrap();
        items
    }

    fn item_keys(&self, name: &str) -> Vec<String> {
        let items = self.keyed_items(name).into_iter();
        items.map(|(key, _)| key).collect()
    }

    fn stale_keys(&self, flags: &str) -> Vec<Value> {
        let rows = self.run(&format!("export --to - {flags}")).exits(0).rows();
        let stale = rows.iter().filter(|row| row["stale"] == true);
        stale.map(|row| row["key"].clone()).collect()
    }

    /// Writes `answers.jsonl`, in which each key always gets the same reply.
    fn always_answer(&self, replies: &[(&str, Value)]) {
        let line = |(key, reply): &(&str, Value)| {
            format!(
                "{}\n",
                json!({"key": key, "answers": [reply, reply, reply]})
            )
        };
        self.write(
            "answers.jsonl",
            replies.iter().map(line).collect::<String>(),
        );
    }
}

#[track_caller]
fn assert_says(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{text}\nlacks {part:?}");
    }
}
