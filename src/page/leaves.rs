//! An item or an answer as a flat list of texts.

use serde::Serialize;

use super::{MAX_DOCUMENT_CHARS, displayable, is_longer_than};
use crate::value::Value;

/// The most leaves that are shown of one value.
const MAX_LEAVES: usize = 2000;

/// One text to show, with its name. That of a value's part is its path, such as `lines[0].price`.
#[derive(Debug, Serialize)]
pub struct Leaf {
    pub name: String,
    pub text: String,
}

/// Makes users' texts fit to show, and notes whether it had to cut any.
pub struct TextCutter {
    max_chars: usize,
    pub has_cut: bool,
}

impl TextCutter {
    pub fn new(max_chars: usize) -> Self {
        Self {
            max_chars,
            has_cut: false,
        }
    }

    pub fn text(&mut self, raw: &str) -> String {
        self.has_cut |= is_longer_than(raw, self.max_chars);
        displayable(raw, self.max_chars)
    }

    /// Like [`text`](Self::text), with at least the room that a document has.
    pub fn long_text(&mut self, raw: &str) -> String {
        let mut roomy = Self::new(self.max_chars.max(MAX_DOCUMENT_CHARS));
        let text = roomy.text(raw);
        self.has_cut |= roomy.has_cut;
        text
    }

    pub fn leaf(&mut self, name: &str, text: &str) -> Leaf {
        Leaf {
            name: self.text(name),
            text: self.text(text),
        }
    }

    /// The leaves of `value`, whose own path is `path`.
    pub fn leaves(&mut self, path: &str, value: &Value) -> Vec<Leaf> {
        let mut leaves = Vec::new();
        each_scalar(path, value, &mut |path, scalar| match scalar {
            _ if leaves.len() == MAX_LEAVES => self.has_cut = true,
            Value::Null => leaves.push(self.leaf(path, "")),
            Value::Text(text) => leaves.push(self.leaf(path, text)),
            _ => leaves.push(self.leaf(path, &scalar.to_string())),
        });
        leaves
    }
}

/// Visits each part of `value` that has no parts, with its path as a fact would give it.
pub fn each_scalar(path: &str, value: &Value, visit: &mut dyn FnMut(&str, &Value)) {
    match value {
        Value::List(list) if !list.is_empty() => {
            for (index, entry) in list.iter().enumerate() {
                each_scalar(&format!("{path}[{index}]"), entry, visit);
            }
        }
        Value::Object(object) => {
            let dot = if path.is_empty() { "" } else { "." };
            for (name, field) in object.iter() {
                each_scalar(&format!("{path}{dot}{name}"), field, visit);
            }
        }
        _ => visit(path, value),
    }
}
