//! Names and texts, written so that Markdown hands them back unchanged.

use crate::syntax::markdown::token::is_quote;

/// A code span that holds `text`.
pub fn code(text: &str) -> String {
    if !text.starts_with(' ') && !text.bytes().any(|byte| byte == b'`') {
        return ["`", text, "`"].concat();
    }
    let longest_run = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run + 1);
    // Markdown takes one space off each end, if both have one.
    let would_lose_spaces =
        text.starts_with(' ') && text.ends_with(' ') && text.contains(|c| c != ' ');
    let pad = if would_lose_spaces || text.starts_with('`') || text.ends_with('`') {
        " "
    } else {
        ""
    };
    format!("{fence}{pad}{text}{pad}{fence}")
}

/// `text` in quotation marks, unless it is better off verbatim.
pub fn quoted(text: &str) -> Option<String> {
    let escaped = escaped(text);
    let is_plain = escaped == text && !text.contains(is_quote);
    // A code span cannot hold a line break.
    (is_plain || text.contains(['\n', '\r'])).then(|| format!("\"{escaped}\""))
}

/// `text` with a backslash before each character that Markdown might act on.
pub fn escaped(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for (at, c) in text.char_indices() {
        let (before, after) = text.split_at(at);
        let after = after.strip_prefix(c).unwrap_or_default();
        let is_markup = match c {
            '\\' | '`' | '*' | '~' | ']' => true,
            '_' => {
                !(before.ends_with(char::is_alphanumeric)
                    && after.starts_with(char::is_alphanumeric))
            }
            '<' => !after.starts_with([' ', '=']),
            '&' => after
                .trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '#')
                .starts_with(';'),
            _ => false,
        };
        match c {
            '\n' | '\r' => escaped.push_str(&format!("&#{};", u32::from(c))),
            _ if is_markup => escaped.extend(['\\', c]),
            _ => escaped.push(c),
        }
    }
    escaped
}
