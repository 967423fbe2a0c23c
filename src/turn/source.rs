//! The front matter's `items`: where a quest's items come from.

use serde_yaml::{Mapping, Value as Yaml};

use super::settings::scalar;

/// What to write instead of a faulty `items`. It completes the sentence "Give it …".
type Wanted = &'static str;

const ANY_SOURCE: Wanted = "a file, a list of files, or one source such as {files: \"docs/*.pdf\"}";

/// Where a quest's items come from.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum SourceSetting {
    /// Items are only ever scanned by hand.
    #[default]
    Unnamed,
    /// The rows of some files.
    Files {
        /// Paths or globs, relative to the document.
        patterns: Vec<String>,
    },
    /// The tasks of some Markdown task lists.
    Tasks {
        /// Paths or globs, relative to the document.
        patterns: Vec<String>,
    },
    /// The rows that a command prints.
    Command {
        command: String,
        /// The field by which rows are gathered into items.
        key: Option<String>,
    },
}

impl SourceSetting {
    pub(super) fn read(value: &Yaml) -> Result<Self, Wanted> {
        let Some(mapping) = value.as_mapping() else {
            return Ok(Self::files(texts(value).ok_or(ANY_SOURCE)?));
        };
        if let Some(files) = mapping.get("files") {
            let wanted = "{files: GLOB}, with no other key";
            allow_only(mapping, &["files"], wanted)?;
            return Ok(Self::files(texts(files).ok_or(wanted)?));
        }
        if let Some(tasks) = mapping.get("tasks") {
            let wanted = "{tasks: FILE}, with no other key";
            allow_only(mapping, &["tasks"], wanted)?;
            let patterns = texts(tasks).ok_or(wanted)?;
            return Ok(Self::Tasks { patterns });
        }
        if let Some(command) = mapping.get("command") {
            let wanted = "{command: COMMAND} or {command: COMMAND, key: FIELD}, \
                          with a command that has a comma in quotes";
            allow_only(mapping, &["command", "key"], wanted)?;
            let key = mapping.get("key").map(|key| scalar(key).ok_or(wanted));
            return Ok(Self::Command {
                command: scalar(command).ok_or(wanted)?,
                key: key.transpose()?,
            });
        }
        Err(ANY_SOURCE)
    }

    fn files(patterns: Vec<String>) -> Self {
        if patterns.is_empty() {
            return Self::Unnamed;
        }
        Self::Files { patterns }
    }

    /// The paths or globs of the files that the items are in, relative to the document.
    pub fn patterns(&self) -> &[String] {
        match self {
            Self::Files { patterns } | Self::Tasks { patterns } => patterns,
            Self::Unnamed | Self::Command { .. } => &[],
        }
    }
}

/// Refuses a mapping with any other key, since a misspelt one would give other items.
fn allow_only(mapping: &Mapping, keys: &[&str], wanted: Wanted) -> Result<(), Wanted> {
    let is_allowed = |key: &Yaml| key.as_str().is_some_and(|key| keys.contains(&key));
    if mapping.keys().all(is_allowed) {
        Ok(())
    } else {
        Err(wanted)
    }
}

/// One text, or each of a list.
fn texts(value: &Yaml) -> Option<Vec<String>> {
    match value.as_sequence() {
        Some(entries) => entries.iter().map(scalar).collect(),
        None => Some(vec![scalar(value)?]),
    }
}
