//! Environment variables as a value, and the keys and passwords among them.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::{OsStr, OsString};

use percent_encoding::percent_decode_str;
use url::Url;

use crate::platform::variable_name;
use crate::value::Value;

/// Local servers are given keys such as `none`, and hiding a common word would change a verdict.
/// A secret of this many bytes does not occur by chance.
const MIN_LENGTH_IN_CONTENT: usize = 12;
/// An error's words are not judged, so far shorter secrets are hidden there.
const MIN_LENGTH_IN_MESSAGES: usize = 3;
/// How the variables that model programs log in with are named.
const ENDINGS_OF_API_KEYS: [&str; 6] = [
    "API_KEY",
    "AUTH_TOKEN",
    "CODEX_ACCESS_TOKEN",
    "AWS_SECRET_ACCESS_KEY",
    "AWS_SESSION_TOKEN",
    "AWS_BEARER_TOKEN_BEDROCK",
];

/// A set of environment variables. The default is this process's.
///
/// Collect pairs of names and values into one, to choose what models and commands are given.
#[derive(Clone)]
pub struct Environment(BTreeMap<OsString, OsString>);

impl Default for Environment {
    fn default() -> Self {
        std::env::vars_os().collect()
    }
}

impl<N: Into<OsString>, V: Into<OsString>> FromIterator<(N, V)> for Environment {
    fn from_iter<I: IntoIterator<Item = (N, V)>>(variables: I) -> Self {
        let pairs = variables.into_iter();
        Self(
            pairs
                .map(|(name, value)| (variable_name(name), value.into()))
                .collect(),
        )
    }
}

impl Environment {
    /// The variable, unless it is blank, without the spaces and quotes that pasting leaves around
    /// it.
    pub(crate) fn get(&self, name: &str) -> Option<&str> {
        let value = trim_quotes(self.exact(name)?.to_str()?);
        (!value.is_empty()).then_some(value)
    }

    /// The variable as it is.
    pub(crate) fn exact(&self, name: &str) -> Option<&OsStr> {
        self.0.get(&variable_name(name)).map(OsString::as_os_str)
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (&OsString, &OsString)> {
        self.0.iter()
    }

    /// The values of these variables, as secrets.
    pub(crate) fn secrets_in(&self, names: impl IntoIterator<Item = impl AsRef<str>>) -> Secrets {
        let mut secrets = Secrets::default();
        secrets.extend(names.into_iter().filter_map(|name| self.get(name.as_ref())));
        secrets
    }

    /// The secrets of a program that is given all these variables, and does not say which it uses.
    /// Keys to APIs are taken as in use. Whatever else is named like a secret is hidden only in
    /// errors.
    pub(crate) fn secrets_of_a_model_program(&self) -> Secrets {
        let mut secrets = self.secrets_in(self.names_ending(&ENDINGS_OF_API_KEYS));
        let possible = self.names_ending(&["_KEY", "_TOKEN", "_SECRET", "PASSWORD"]);
        secrets.add(possible.filter_map(|name| self.get(name)), false);
        secrets
    }

    fn names_ending(&self, endings: &[&str]) -> impl Iterator<Item = &str> {
        let names = self.0.keys().filter_map(|name| name.to_str());
        names.filter(move |name| endings.iter().any(|ending| name.ends_with(ending)))
    }
}

fn trim_quotes(value: &str) -> &str {
    value.trim_matches(|c: char| c.is_whitespace() || matches!(c, '"' | '\''))
}

/// Texts that must never be shown or logged, longest first.
#[derive(Clone, Default)]
pub(crate) struct Secrets(Vec<Secret>);

#[derive(Clone)]
struct Secret {
    text: String,
    /// It is sent or passed on, and not merely named like a secret.
    is_in_use: bool,
}

impl Secrets {
    /// Adds secrets that are in use.
    pub fn extend<'s>(&mut self, secrets: impl IntoIterator<Item = &'s str>) {
        self.add(secrets, true);
    }

    fn add<'s>(&mut self, secrets: impl IntoIterator<Item = &'s str>, is_in_use: bool) {
        for text in secrets.into_iter().flat_map(spellings) {
            self.0.push(Secret { text, is_in_use });
        }
        // Hiding a secret that is part of a longer one first would leave the rest of that showing.
        self.0
            .sort_by_key(|secret| std::cmp::Reverse(secret.text.len()));
    }

    /// An error's words, with the secrets hidden.
    pub fn hide_in_message(&self, message: String) -> String {
        self.hide(message, |secret| {
            secret.text.len() >= MIN_LENGTH_IN_MESSAGES
        })
    }

    /// The name of a model or a command, with the secrets hidden.
    pub fn hide_in_label(&self, label: String) -> String {
        self.hide(label, |secret| secret.text.len() >= MIN_LENGTH_IN_CONTENT)
    }

    /// Text that will be judged, with the secrets that are in use hidden.
    pub fn hide_in_content(&self, content: String) -> String {
        self.hide(content, |secret| {
            secret.is_in_use && secret.text.len() >= MIN_LENGTH_IN_CONTENT
        })
    }

    fn hide(&self, mut text: String, applies: impl Fn(&Secret) -> bool) -> String {
        for secret in self.0.iter().filter(|secret| applies(secret)) {
            if text.contains(&secret.text) {
                text = text.replace(&secret.text, "[hidden]");
            }
        }
        text
    }
}

/// A secret as programs print it: as it is, inside a JSON string, and for an address its password
/// alone.
fn spellings(secret: &str) -> BTreeSet<String> {
    let mut spellings = BTreeSet::from([secret.to_owned()]);
    if secret.len() < MIN_LENGTH_IN_CONTENT {
        return spellings;
    }
    let quoted = Value::from(secret).to_json();
    spellings.extend(quoted.get(1..quoted.len() - 1).map(str::to_owned));
    if let Some(password) = Url::parse(secret).ok().as_ref().and_then(Url::password) {
        spellings.insert(password.to_owned());
        spellings.insert(
            percent_decode_str(password)
                .decode_utf8_lossy()
                .into_owned(),
        );
    }
    spellings
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_named_variable_is_hidden_from_twelve_bytes_in_each_spelling() {
        let environment = Environment::from_iter([
            ("DB", "postgres://kim:hunter2%40hunter2@db/x"),
            ("PEM", "first line\nsecond line"),
            ("TWELVE", "123456789012"),
            ("ELEVEN", "abcdefghijk"),
            ("OTHER_KEY", "customer_number"),
        ]);
        let secrets = environment.secrets_in(["DB", "PEM", "TWELVE", "ELEVEN", "UNSET"]);
        for (printed, shown) in [
            ("postgres://kim:hunter2%40hunter2@db/x", "[hidden]"),
            ("password=hunter2@hunter2", "password=[hidden]"),
            (
                r#"{"pem": "first line\nsecond line"}"#,
                r#"{"pem": "[hidden]"}"#,
            ),
            (
                "123456789012 abcdefghijk customer_number",
                "[hidden] abcdefghijk customer_number",
            ),
        ] {
            assert_eq!(secrets.hide_in_content(printed.to_owned()), shown);
        }
    }
}
