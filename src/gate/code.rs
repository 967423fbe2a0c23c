//! The code in a reply, under the setting `reply: code`.
//!
//! Fences are found a line at a time and not by a Markdown parser, which would take one that
//! follows a tag such as `<answer>` for part of an HTML block.

use crate::syntax::facts::{self, Template};

/// A closing fence may be indented this much further than its opening one.
const MAX_EXTRA_INDENT: usize = 3;

/// A line that begins with three or more backticks or tildes.
struct Fence<'l> {
    indent: usize,
    marks: &'l str,
    /// What follows the marks, such as `sql`.
    info: &'l str,
}

impl<'l> Fence<'l> {
    fn in_line(line: &'l str) -> Option<Self> {
        let bare = line.trim_start();
        let mark = bare.chars().next().filter(|c| matches!(c, '`' | '~'))?;
        let info = bare.trim_start_matches(mark);
        let marks = &bare[..bare.len() - info.len()];
        (marks.len() >= 3 && !info.contains(mark)).then(|| Self {
            indent: line.len() - bare.len(),
            marks,
            info: info.trim(),
        })
    }

    fn closes(&self, opening: &Self) -> bool {
        self.marks.starts_with(opening.marks)
            && self.info.is_empty()
            && self.indent <= opening.indent + MAX_EXTRA_INDENT
    }
}

/// What the one fenced block of `reply` holds, or the whole reply if it has none. An error says
/// what the reply has instead.
pub(super) fn code_in(reply: &str) -> Result<&str, Template> {
    let mut code = None;
    // The fence of the block that is being read, and where its code starts.
    let mut open: Option<(Fence, usize)> = None;
    let mut line_start = 0;
    for line in reply.split_inclusive('\n') {
        let line_end = line_start + line.len();
        match (Fence::in_line(line), &open) {
            (Some(_), None) if code.is_some() => return Err(facts::SEVERAL_CODE_BLOCKS),
            (Some(fence), None) => open = Some((fence, line_end)),
            (Some(fence), Some((opening, code_start))) if fence.closes(opening) => {
                code = Some(reply[*code_start..line_start].trim_end_matches(['\r', '\n']));
                open = None;
            }
            _ => {}
        }
        line_start = line_end;
    }
    match open {
        // The reply was most likely cut short.
        Some(_) => Err(facts::UNCLOSED_CODE_BLOCK),
        None => Ok(code.unwrap_or(reply)),
    }
}

/// A reply whose code is `text`, unless that begins with a fence and so is such a reply already.
pub(super) fn reply_with_code(text: &str) -> String {
    let mut lines = text.trim_start().lines();
    let is_fenced = lines.next().and_then(Fence::in_line).is_some();
    let longest = lines.filter_map(Fence::in_line).map(|it| it.marks.len());
    match longest.max() {
        Some(longest) if !is_fenced => {
            let marks = "`".repeat(longest + 1);
            format!("{marks}\n{text}\n{marks}")
        }
        _ => text.to_owned(),
    }
}
