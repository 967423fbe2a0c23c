//! The front matter's `items`: where a quest's items come from.

use regex::regex;
use serde_yaml::{Mapping, Value as Yaml};

use super::feed::{Feed, FeedStep};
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
        /// The most characters of a text that one item may have.
        chunk: Option<usize>,
    },
    /// The answers of another quest.
    Answers(Feed),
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
            return Ok(Self::files(texts(value).ok_or(ANY_SOURCE)?, None));
        };
        if let Some(files) = mapping.get("files") {
            let wanted = "{files: GLOB} or {files: GLOB, chunk: CHARACTERS}";
            allow_only(mapping, &["files", "chunk"], wanted)?;
            let chunk = mapping.get("chunk").map(|size| count(size).ok_or(wanted));
            return Ok(Self::files(texts(files).ok_or(wanted)?, chunk.transpose()?));
        }
        if let Some(quest) = mapping.get("quest") {
            let wanted = "{quest: FILE}, to which either each: FIELD or group: FIELD may be added";
            allow_only(mapping, &["quest", "each", "group"], wanted)?;
            let step = match (mapping.get("each"), mapping.get("group")) {
                (None, None) => FeedStep::Whole,
                (Some(path), None) => FeedStep::Each(scalar(path).ok_or(wanted)?),
                (None, Some(path)) => FeedStep::Group(scalar(path).ok_or(wanted)?),
                (Some(_), Some(_)) => return Err(wanted),
            };
            let quest = scalar(quest).ok_or(wanted)?;
            return Ok(Self::Answers(Feed { quest, step }));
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

    fn files(patterns: Vec<String>, chunk: Option<usize>) -> Self {
        if patterns.is_empty() {
            return Self::Unnamed;
        }
        Self::Files { patterns, chunk }
    }

    /// The most characters of a text that one item may have.
    pub fn chunk(&self) -> Option<usize> {
        match self {
            Self::Files { chunk, .. } => *chunk,
            _ => None,
        }
    }

    /// How the items are made from another quest's answers, if they are.
    pub fn feed(&self) -> Option<&Feed> {
        match self {
            Self::Answers(feed) => Some(feed),
            _ => None,
        }
    }

    /// The paths or globs of the files that the items are in, relative to the document.
    pub fn patterns(&self) -> &[String] {
        match self {
            Self::Files { patterns, .. } | Self::Tasks { patterns } => patterns,
            Self::Unnamed | Self::Answers(_) | Self::Command { .. } => &[],
        }
    }
}

/// Reads `repeat`.
pub(super) fn read_repeat(value: &Yaml) -> Result<usize, Wanted> {
    let repeat = count(value).filter(|repeat| *repeat <= 10_000_000);
    repeat.ok_or("a whole number from 1 to 10,000,000")
}

/// Reads `read_with`. However its slot is spaced, it becomes `{{path}}`, which is one word.
pub(super) fn read_converter(value: &Yaml) -> Result<String, Wanted> {
    let slot = regex!(r"\{\{\s*(item\.)?path\s*\}\}");
    let command = scalar(value).filter(|command| slot.is_match(command));
    let command =
        command.ok_or("a command with {{ path }} in it, such as pdftotext {{ path }} -")?;
    Ok(slot.replace_all(&command, "{{path}}").into_owned())
}

fn count(value: &Yaml) -> Option<usize> {
    let count: u32 = scalar(value)?.parse().ok()?;
    (count > 0).then_some(count as usize)
}

/// Refuses a mapping with any other key but `repeat`, since a misspelt one would give other items.
fn allow_only(mapping: &Mapping, keys: &[&str], wanted: Wanted) -> Result<(), Wanted> {
    let is_allowed = |key: &Yaml| {
        key.as_str()
            .is_some_and(|key| key == "repeat" || keys.contains(&key))
    };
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
