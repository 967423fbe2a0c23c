//! A command ground: its words, and the `{{ }}` placeholders in them.
//!
//! The line is split into words before any value is known, so no value can add a word or end a
//! quotation.

use regex::{Captures, regex};

use super::codes::{BAD_COMMAND, PLACEHOLDER_IN_SCRIPT};
use super::ir::{CommandWord, Expr, ExprKind, Ground, Origins};
use super::resolver::Resolver;
use super::script;
use super::types::OperandKind;
use crate::diagnostic::Span;
use crate::syntax::tree::{self, Name};
use crate::value::{Type, command_line, text};

const DEFAULT_COMMAND_SECONDS: u64 = 60;

/// Stands for a placeholder while the line is split. No command line can hold it.
pub(super) const MARK: char = '\0';

impl Resolver<'_> {
    /// The ground that runs `line`.
    pub(super) fn resolve_command(&mut self, line: &Name, within_seconds: Option<u64>) -> Ground {
        let reported_before = self.diagnostics.len();
        let mut words = self.resolve_words(line);
        if self.program.is_stored && self.diagnostics.len() > reported_before {
            // A stored gate with faulty placeholders is from a release in which braces were plain
            // text, and must be read as it ran.
            self.diagnostics.truncate(reported_before);
            words = plain_words(&line.text);
        }
        if words.is_empty() {
            let message = "this cannot be split into a command's words";
            let help = "Write a program and its arguments, and close every quotation.";
            self.report(BAD_COMMAND.at(line.span, message, help));
        }
        Ground::Command {
            words,
            within_seconds: within_seconds.unwrap_or(DEFAULT_COMMAND_SECONDS),
        }
    }

    /// The ground that runs the command which the text `line` holds.
    pub(super) fn resolve_command_in(
        &mut self,
        line: &tree::Value,
        within_seconds: Option<u64>,
    ) -> Ground {
        let line = self.resolve_operand(line, OperandKind::Text);
        let untrusted = Origins::SUBMISSION | Origins::GROUND | Origins::HOST;
        if line.info.origins.intersects(untrusted) {
            let message =
                "this comes from the reply or from a ground, which may not choose what runs";
            let help = "Take the command from a field of the item, as in `item`.`check`.";
            self.report(BAD_COMMAND.at(line.span, message, help));
        }
        Ground::CommandIn {
            line: Box::new(line),
            within_seconds: within_seconds.unwrap_or(DEFAULT_COMMAND_SECONDS),
        }
    }

    /// Whether `value` is the outcome of a command.
    pub(super) fn is_command(&self, value: &Expr) -> bool {
        matches!(&self.program.meaning(value).kind, ExprKind::Ground(ground) if ground.is_command())
    }

    /// Replaces each placeholder by a [`MARK`], splits the line, and puts the values back.
    fn resolve_words(&mut self, line: &Name) -> Vec<CommandWord> {
        // `{{ … }}`, in which quotes may hold anything.
        let placeholder = regex!(r#"\{\{((?:"[^"]*"|'[^']*'|[^"'])*?)\}\}"#);
        let written = line.text.as_str().replace(MARK, "\u{fffd}");
        if placeholder.replace_all(&written, "").contains("{{") {
            self.refuse_placeholder(line.span, "a {{ in this command is never closed".to_owned());
        }
        let mut values = Vec::new();
        let marked = placeholder.replace_all(&written, |found: &Captures| {
            let inside = found[1].trim();
            if let Some(braces) = quoted_braces(inside) {
                return braces.to_owned();
            }
            values.push(self.resolve_placeholder(inside, line.span));
            MARK.to_string()
        });

        let words = split(&marked);
        if script::has_placeholder(&words) {
            let message = "this {{ }} is inside a script, so its value would run as code";
            let help = "Pass it as an argument after the script, as in: \
                        sh -c 'cat \"$1\"' sh {{ item.path }}. \
                        Or read the item from the file that $REINS_ITEM names.";
            self.report(PLACEHOLDER_IN_SCRIPT.at(line.span, message, help));
        }
        let mut values = values.into_iter();
        words
            .iter()
            .map(|word| fill_marks(word, &mut values))
            .collect()
    }

    /// The value of what is `written` between `{{` and `}}`.
    fn resolve_placeholder(&mut self, written: &str, span: Span) -> Expr {
        let shown = format!("{{{{ {written} }}}}");
        let path = parse_path(written, span).unwrap_or_default();
        let value = match path.as_slice() {
            [first, _, ..] if first.text == "item" => self.resolve_path(&path),
            [first, definition, ..] if first.text == "define" => {
                match self.require_definition(definition) {
                    Some(_) => self.resolve_path(&path[1..]),
                    None => Expr::broken(span),
                }
            }
            _ => self.refuse_placeholder(span, format!("a command cannot use {shown}")),
        };
        if value.info.origins.contains(Origins::SUBMISSION) {
            let message =
                format!("{shown} depends on the reply, which never goes on a command line");
            let help = "Have the command read the reply from its standard input.";
            self.report(BAD_COMMAND.at(span, message, help));
        } else if matches!(value.info.ty, Type::List(_) | Type::Shape(_)) {
            let message = format!("{shown} is a list or an object, and a word holds one value");
            let help = "Name one field, or have the command read the item \
                        from the file that $REINS_ITEM names.";
            self.report(BAD_COMMAND.at(span, message, help));
        }
        value
    }

    fn refuse_placeholder(&mut self, span: Span, message: String) -> Expr {
        let help = "Write {{ item.name }} or {{ define.name }}, \
                    with [\"two words\"] for a name that has a space. \
                    Compute anything else in a Definition. \
                    For the braces themselves, write {{ \"{{\" }}.";
        self.report(BAD_COMMAND.at(span, message, help));
        Expr::broken(span)
    }
}

/// The words of a line in which braces are plain text.
fn plain_words(line: &str) -> Vec<CommandWord> {
    let plain = |word: String| CommandWord {
        start: word.into(),
        rest: Vec::new(),
    };
    split(line).into_iter().map(plain).collect()
}

/// `word`, with the next of `values` in place of each [`MARK`].
fn fill_marks(word: &str, values: &mut impl Iterator<Item = Expr>) -> CommandWord {
    let mut texts = word.split(MARK);
    let start = texts.next().unwrap_or_default().into();
    let rest = texts
        .zip(values)
        .map(|(after, value)| (value, after.into()));
    CommandWord {
        start,
        rest: rest.collect(),
    }
}

/// Splits a line as a shell would. It has no words if a quotation is left open.
fn split(line: &str) -> Vec<String> {
    command_line::words(line).unwrap_or_default()
}

/// The braces of `"{{"` or `'}}'`, which is how a template writes them as text.
fn quoted_braces(inside: &str) -> Option<&str> {
    let braces = inside
        .strip_prefix(['"', '\''])?
        .strip_suffix(['"', '\''])?;
    braces
        .chars()
        .all(|c| matches!(c, '{' | '}'))
        .then_some(braces)
}

/// The names of `item.a["b c"]`, if that is all that is `written`.
fn parse_path(written: &str, span: Span) -> Option<Vec<Name>> {
    let written = format!(".{written}");
    let mut rest = written.as_str();
    let mut names = Vec::new();
    while !rest.is_empty() {
        let (name, after) = next_name(rest)?;
        names.push(Name {
            text: text::nfc(name).into(),
            span,
        });
        rest = after;
    }
    Some(names)
}

/// The name of the `.name`, `["name"]` or `['name']` that `path` begins with, and what follows it.
fn next_name(path: &str) -> Option<(&str, &str)> {
    let path = path.trim_start();
    if let Some(dotted) = path.strip_prefix('.') {
        let dotted = dotted.trim_start();
        let after = dotted.trim_start_matches(regex_syntax::is_word_character);
        let name = dotted.strip_suffix(after).filter(|name| !name.is_empty())?;
        return Some((name, after));
    }
    let quoted = path.strip_prefix('[')?.trim_start();
    let quote = quoted.chars().next().filter(|c| matches!(c, '"' | '\''))?;
    let (name, after) = quoted[1..].split_once(quote)?;
    Some((name, after.trim_start().strip_prefix(']')?))
}
