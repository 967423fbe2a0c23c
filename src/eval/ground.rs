//! The question that a ground asks, once the values in it are known.

use std::rc::Rc;

use super::doubt::{Doubt, NoValue, unusable};
use super::{BoundEntry, Evaluator, Question};
use crate::program::{CommandWord, Expr, Ground};
use crate::syntax::facts::WantedKind;
use crate::value::{Text, Value, command_line};

impl<'a> Evaluator<'a> {
    pub(super) fn ground_question(
        &self,
        ground: &'a Ground,
        bound: &[BoundEntry<'a>],
    ) -> Result<Question, NoValue<'a>> {
        let address = |expr: &'a Expr| match &*self.value(expr, bound)? {
            Value::Text(address) => Ok(address.clone()),
            other => Err(unusable(expr, other, WantedKind::TEXT, bound).into()),
        };
        match ground {
            Ground::Page(url) => address(url).map(Question::Page),
            Ground::MailServers(domain) => address(domain).map(Question::MailServers),
            Ground::File(path) => address(path).map(Question::File),
            Ground::Command {
                words,
                within_seconds,
            } => {
                let words = words.iter().map(|word| self.command_word(word));
                Ok(Question::Command {
                    words: words.collect::<Result<_, _>>()?,
                    within_seconds: *within_seconds,
                })
            }
            Ground::CommandIn {
                line,
                within_seconds,
            } => {
                // A check that is left out must not count as one that passed.
                let written = self.value_or_null(line, bound)?;
                let words = command_words(&written)
                    .map_err(|wanted| unusable(line, &written, wanted, bound))?;
                Ok(Question::Command {
                    words,
                    within_seconds: *within_seconds,
                })
            }
            Ground::BeforeChange(ground) => {
                let question = self.ground_question(ground, bound)?;
                Ok(Question::BeforeChange(Box::new(question)))
            }
            Ground::Change => Ok(Question::Change),
        }
    }

    /// The question that `ground` asks, if the values in it are known.
    pub fn question_of(&self, ground: &'a Ground) -> Option<Question> {
        self.ground_question(ground, &[]).ok()
    }

    /// The word with its placeholders filled in. No value may turn it into an option.
    fn command_word(&self, word: &'a CommandWord) -> Result<Text, Rc<Doubt<'a>>> {
        let mut filled = word.start.clone();
        for (placeholder, after) in &word.rest {
            let value = self.value_or_null(placeholder, &[])?;
            let refuse = |wanted| Err(unusable(placeholder, &value, wanted, &[]));
            match &value {
                Value::Null | Value::List(_) | Value::Object(_) => {
                    return refuse(WantedKind::CommandArgument);
                }
                Value::Text(text) if text.contains('\0') => {
                    return refuse(WantedKind::CommandArgumentWithoutNul);
                }
                _ => {}
            }

            // After nothing, or after only dashes, the value would choose which option this is.
            let could_name_option = filled.chars().all(|c| c == '-');
            // A count is allowed there, as in `head -{{ item.n }}`.
            let is_count = !filled.is_empty()
                && matches!(value, Value::Number(number) if number.is_sign_positive());
            filled.push_str(&value.to_string());
            filled.push_str(after);
            if could_name_option && filled.starts_with('-') && !is_count {
                return refuse(WantedKind::CommandArgumentThatIsNoOption);
            }
        }
        Ok(filled)
    }
}

/// The words of a command that is held as text.
fn command_words(line: &Value) -> Result<Vec<Text>, WantedKind> {
    let line = line.as_text().filter(|line| !line.contains('\0'));
    let line = line.ok_or(WantedKind::CommandLine)?.trim();
    let words = command_line::words(line).unwrap_or_default();
    if words.first().is_none_or(String::is_empty) {
        return Err(WantedKind::CommandLine);
    }
    if needs_shell(line) {
        return Err(WantedKind::CommandLineWithoutShell);
    }
    Ok(words.into_iter().map(Text::from).collect())
}

/// Whether `line` joins or redirects commands outside any quotation. With no shell, only the first
/// would run, and its success would be taken for that of them all.
fn needs_shell(line: &str) -> bool {
    let quoted_or_escaped = regex::regex!(r#"(?s)'[^']*'|"(?:[^"\\]|\\.)*"|\\."#);
    let rest = quoted_or_escaped.replace_all(line, "x");
    let is_redirection = |word: &str| regex::regex!(r"^\d?[<>]").is_match(word);
    rest.contains(['|', ';', '\n'])
        || rest.contains("&&")
        || rest.split_whitespace().any(is_redirection)
}
