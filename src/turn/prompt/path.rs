//! The template under `writes`, which gives each item's answer its path.

use super::{PromptError, Prompts};
use crate::diagnostic::Diagnostic;
use crate::eval::Answers;
use crate::gate::{Gate, JudgeContext};
use crate::syntax::tree::Block;
use crate::turn::spans::span_of_key;
use crate::value::{Text, Value, text};

const WRITES: &str = "`writes`";
/// No common file system takes a longer name.
const MAX_NAME_BYTES: usize = 255;

impl Prompts {
    /// Compiles the template. Its faults are reported, unless a Log stored the gate.
    pub fn add_writes(&mut self, template: &str, gate: &Gate, diagnostics: &mut Vec<Diagnostic>) {
        let program = &gate.program;
        let Some(front_matter) = &program.document.front_matter else {
            return;
        };
        let block = Block {
            text: template.to_owned(),
            span: span_of_key(front_matter, "writes"),
        };
        let faults = self.add(WRITES, &block, gate);
        if !program.is_stored {
            diagnostics.extend(faults);
        }
    }

    /// See [`Quest::written_path`](crate::turn::Quest::written_path).
    pub fn written_path(&self, gate: &Gate, item: &Value) -> Option<Result<String, String>> {
        // A path must be the same whenever it is worked out, so it gets no time and no ground.
        let context = JudgeContext {
            item,
            now: &Text::new(),
            answers: &Answers::default(),
        };
        Some(match self.render(WRITES, gate, context).transpose()? {
            Ok(path) => inner_path(&path).map_err(|why| format!("its path `{path}` {why}")),
            Err(PromptError::Trouble(why)) => Err(why),
            Err(PromptError::Ask(_)) => Err(format!("{WRITES} cannot read a ground")),
        })
    }
}

/// `path` in its plainest spelling, if it names a file inside the folder that it is relative to.
fn inner_path(path: &str) -> Result<String, &'static str> {
    const LEAVES: &str = "leaves the folder";
    let has_drive = matches!(path.as_bytes(), [letter, b':', ..] if letter.is_ascii_alphabetic());
    if path.starts_with('/') || has_drive {
        return Err(LEAVES);
    }
    if path.contains(|c: char| c == '\\' || c.is_control()) {
        return Err("has a backslash or a control character");
    }
    let last = path.rsplit('/').next().unwrap_or_default();
    if text::is_blank(last) || matches!(last, "." | "..") {
        return Err("names no file");
    }

    let mut names = Vec::new();
    for name in path.split('/') {
        match name {
            "" | "." => {}
            ".." => names.truncate(names.len().checked_sub(1).ok_or(LEAVES)?),
            _ if name.eq_ignore_ascii_case(".git") => return Err("is among git's own files"),
            _ if name.len() > MAX_NAME_BYTES => return Err("has a name that is too long"),
            _ => names.push(name),
        }
    }
    Ok(names.join("/"))
}
