//! A command that is written on one line.

use regex::{Captures, regex};

/// Splits `line` into words as a POSIX shell would, and the same on every system. There are none if
/// a quotation is left open.
///
/// A shell drops a backslash before a letter, a digit, `.` or `_`, where it escapes nothing. Here
/// it stays, so that `C:\tools\check.cmd` can be written as it is.
pub fn words(line: &str) -> Option<Vec<String>> {
    if !line.contains('\\') {
        return shell_words::split(line).ok();
    }
    // A NUL stands for a placeholder.
    let quoted_or_escaped = regex!(r#"(?s)'[^']*'|"(?:[^"\\]|\\.)*"|(\\[\w.\x00])|\\."#);
    let escaped = quoted_or_escaped.replace_all(line, |found: &Captures| match found.get(1) {
        Some(_) => format!(r"\{}", &found[0]),
        None => found[0].to_owned(),
    });
    shell_words::split(&escaped).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_backslash_stays_unless_it_escapes_something() {
        for (line, expected) in [
            (
                r"C:\py\python.exe ..\..\_a\검사.py",
                &[r"C:\py\python.exe", r"..\..\_a\검사.py"][..],
            ),
            (
                r#""C:\Program Files\x" '\\server\a'"#,
                &[r"C:\Program Files\x", r"\\server\a"],
            ),
            (
                r#"a\ b \*.md \" \\n \;"#,
                &["a b", "*.md", "\"", r"\n", ";"],
            ),
        ] {
            assert_eq!(words(line).unwrap(), expected);
        }
        assert_eq!(words(r"a\b 'c"), None);
    }
}
