//! The settings of a quest on a repository, and the commits of its attempts.

use serde_yaml::Value as Yaml;

use super::codes::BAD_SETTING;
use super::record::Attempt;
use super::settings::scalar;
use super::spans::span_of_key;
use crate::diagnostic::Diagnostic;
use crate::gate::Candidate;
use crate::syntax::tree::Block;
use crate::value::{Text, command_line};

/// How a quest works on its repository.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct RepositorySettings {
    /// A folder of the repository, relative to the document.
    pub path: String,
    /// Gitignore patterns of what no change may touch. The last that matches wins.
    pub protect: Vec<String>,
    /// The words of the command that prepares each workspace and checkout. Empty if there is none.
    pub setup: Vec<String>,
    pub recheck: RecheckScope,
}

/// Which earlier items a change is checked against before it lands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum RecheckScope {
    #[default]
    All,
    /// Those that changed a file which it changes too.
    Touched,
}

impl RepositorySettings {
    /// Takes one line of the front matter, or says what its value should be.
    pub(super) fn set(&mut self, key: &str, value: &Yaml) -> Result<(), &'static str> {
        match key {
            "repository" => {
                let path = scalar(value).filter(|path| !path.trim().is_empty());
                self.path = path.ok_or("the repository's folder, such as .")?;
            }
            "protect" => {
                let wanted = "a list of patterns, with any that starts with ! or * in quotes";
                self.protect = patterns(value).ok_or(wanted)?;
            }
            "setup" => self.setup = words(value).ok_or("one command, such as uv sync --locked")?,
            _ => {
                self.recheck = match value.as_str() {
                    Some("all") => RecheckScope::All,
                    Some("touched") => RecheckScope::Touched,
                    _ => return Err("all or touched"),
                }
            }
        }
        Ok(())
    }

    /// Reports a setting that was given without `repository`, and so would protect nothing.
    pub(super) fn stray_setting(&self, block: &Block) -> Option<Diagnostic> {
        let key = if !self.protect.is_empty() {
            "protect"
        } else if !self.setup.is_empty() {
            "setup"
        } else if self.recheck == RecheckScope::Touched {
            "recheck"
        } else {
            return None;
        };
        let message = format!("`{key}` is only for a quest on a repository");
        let help = "Add `repository: .`, or remove this line.";
        Some(BAD_SETTING.at(span_of_key(block, key), message, help))
    }
}

impl Attempt {
    /// In a quest on a repository, the commit that holds its change.
    pub fn commit(&self) -> Option<Text> {
        Candidate::among(&self.answers).map(|candidate| candidate.commit)
    }

    /// Whether its change could not be merged onto the tip.
    pub(crate) fn has_conflict(&self) -> bool {
        Candidate::among(&self.answers).is_some_and(|candidate| candidate.conflicts.is_some())
    }
}

fn patterns(value: &Yaml) -> Option<Vec<String>> {
    match value.as_sequence() {
        Some(entries) => entries.iter().map(scalar).collect(),
        None => Some(vec![scalar(value)?]),
    }
}

fn words(value: &Yaml) -> Option<Vec<String>> {
    // YAML reads the commands `true` and `false` as its own words.
    let command = scalar(value).or_else(|| value.as_bool().map(|word| word.to_string()))?;
    let words = command_line::words(&command)?;
    (!words.is_empty()).then_some(words)
}
