//! Environment variables as a value, and the keys and passwords among them.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};

/// A set of environment variables. The default is this process's.
#[derive(Clone)]
pub struct Environment(BTreeMap<OsString, OsString>);

impl Default for Environment {
    fn default() -> Self {
        std::env::vars_os().collect()
    }
}

impl<N: Into<OsString>, V: Into<OsString>> FromIterator<(N, V)> for Environment {
    fn from_iter<I: IntoIterator<Item = (N, V)>>(variables: I) -> Self {
        Self(variables.into_iter().map(|(name, value)| (name.into(), value.into())).collect())
    }
}

impl Environment {
    /// The variable, unless it is blank, without the spaces and quotes that pasting leaves around it.
    pub(crate) fn get(&self, name: &str) -> Option<&str> {
        self.0.get(OsStr::new(name))?.to_str().map(unwrapped).filter(|value| !value.is_empty())
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (&OsString, &OsString)> {
        self.0.iter()
    }

    /// The values of the variables that are named like keys and passwords.
    pub(crate) fn secrets(&self) -> Secrets {
        let is_secret = |name: &&str| ["_KEY", "_TOKEN", "_SECRET", "PASSWORD"].iter().any(|end| name.ends_with(end));
        let mut secrets = Secrets::default();
        secrets.extend(self.0.keys().filter_map(|name| self.get(name.to_str().filter(is_secret)?)));
        secrets
    }
}

fn unwrapped(value: &str) -> &str {
    value.trim_matches(|c: char| c.is_whitespace() || matches!(c, '"' | '\''))
}

/// Texts that must never be shown or logged, longest first.
#[derive(Clone, Default)]
pub(crate) struct Secrets(Vec<String>);

impl Secrets {
    pub fn extend(&mut self, secrets: impl IntoIterator<Item = impl Into<String>>) {
        self.0.extend(secrets.into_iter().map(Into::into));
        self.0.sort_by_key(|secret| std::cmp::Reverse(secret.len()));
    }

    /// An error's words, with the secrets hidden.
    pub fn hide_in_message(&self, message: String) -> String {
        self.hide(message, 3)
    }

    /// Text that will be judged. Local servers are given keys such as `none`, and hiding a common
    /// word would change the verdict, so only secrets too long to occur by chance are hidden.
    pub fn hide_in_content(&self, content: String) -> String {
        self.hide(content, 12)
    }

    fn hide(&self, mut text: String, shortest: usize) -> String {
        for secret in self.0.iter().filter(|secret| secret.len() >= shortest) {
            if text.contains(secret) {
                text = text.replace(secret, "[hidden]");
            }
        }
        text
    }
}
