//! Matching a file's headings to the names that a quest uses.

use std::sync::Arc;

use super::faults::excerpt;
use super::key::is_usual_key;
use super::{FolderView, RawRow, ReadOptions};
use crate::value::{Field, Text, Value, text};
use crate::{Error, ErrorKind, Result};

/// The names that a quest looks for in a file.
pub struct QuestNames<'a> {
    pub reading: &'a ReadOptions<'a>,
    /// The quest's folder, from which files are named.
    pub folder: FolderView,
    /// Whether the file is a table for a gate to look things up in, rather than items.
    pub is_lookup: bool,
    /// The key, the declared fields, and then the other columns that are read.
    wanted: Vec<WantedName<'a>>,
    /// How many of those are the key or declared.
    declared: usize,
}

struct WantedName<'a> {
    exact: &'a str,
    loose: String,
}

/// A name without its case, spaces, hyphens and underscores.
pub fn loose_name(name: &str) -> String {
    text::comparable(name, true)
        .chars()
        .filter(|c| !c.is_whitespace() && !matches!(c, '_' | '-'))
        .collect()
}

impl<'a> QuestNames<'a> {
    /// The names to look for in a file of items.
    pub fn of_items(reading: &'a ReadOptions<'a>) -> Self {
        let mut names = Self {
            reading,
            folder: FolderView::of(reading.folder),
            is_lookup: false,
            wanted: Vec::new(),
            declared: 0,
        };
        if let Some(key) = reading.key {
            names.want(key);
        }
        if let Some(shape) = reading.shape {
            for field in shape.keys.iter() {
                names.want(field);
            }
        }
        names.declared = names.wanted.len();
        for column in &reading.columns.named {
            names.want(column);
        }
        names
    }

    /// A gate spells a lookup table's columns as the file does, so no name is looked for.
    pub fn of_lookup(reading: &'a ReadOptions<'a>) -> Self {
        Self {
            reading,
            folder: FolderView::of(reading.folder),
            is_lookup: true,
            wanted: Vec::new(),
            declared: 0,
        }
    }

    fn want(&mut self, name: &'a str) {
        if !self.wants(name) {
            self.wanted.push(WantedName {
                exact: name,
                loose: loose_name(name),
            });
        }
    }

    /// Whether the quest names a column just so.
    pub fn wants(&self, name: &str) -> bool {
        self.wanted.iter().any(|wanted| wanted.exact == name)
    }

    /// Whether anything depends on the cells of this column.
    pub fn reads(&self, name: &str) -> bool {
        let is_key = !self.is_lookup && self.reading.key.is_none() && is_usual_key(name);
        let columns = &self.reading.columns;
        is_key || self.wants(name) || columns.is_every_column || columns.named.contains(name)
    }

    /// The declared field of this name.
    pub fn field(&self, name: &str) -> Option<&'a Field> {
        self.reading.shape?.field(name).map(|(_, field)| field)
    }

    /// The names that every file must have.
    pub fn required(&self) -> impl Iterator<Item = &'a str> {
        let names = self.wanted.iter().map(|wanted| wanted.exact);
        names.filter(|name| {
            Some(*name) == self.reading.key || self.field(name).is_some_and(|field| !field.optional)
        })
    }

    /// The names without which a row cannot be worked on, declared or not.
    #[cfg(feature = "xlsx")]
    pub fn needed(&self) -> impl Iterator<Item = &'a str> {
        let read = self.reading.columns.needed.iter().map(Text::as_str);
        let undeclared =
            read.filter(|name| self.field(name).is_none() && Some(*name) != self.reading.key);
        self.required().chain(undeclared)
    }

    /// How many of the quest's names are among `headings`.
    pub fn count_among<'h>(&self, headings: impl Iterator<Item = &'h str>) -> usize {
        let headings: Vec<_> = headings.map(loose_name).collect();
        self.wanted
            .iter()
            .filter(|wanted| headings.contains(&wanted.loose))
            .count()
    }

    /// A table's headings, with the quest's spelling for each that it reads.
    pub fn respell(&self, written: &[Text]) -> Result<Vec<Text>> {
        respelled(written, &self.wanted)
    }

    /// `written`, with the quest's spelling for its key and each field that it declares.
    pub fn respell_declared(&self, written: &[Text]) -> Result<Arc<[Text]>> {
        respelled(written, &self.wanted[..self.declared]).map(Arc::from)
    }

    /// The row that a JSON or YAML value stands for.
    pub fn row(&self, value: &Value) -> Result<RawRow> {
        let object = value.as_object().ok_or_else(|| {
            let help = "Give each item named fields, as in {\"id\": \"a1\", \"text\": \"…\"}.";
            Error::of(
                ErrorKind::Input,
                format!("{} is not an object", excerpt(value)),
                help,
            )
        })?;
        Ok(RawRow {
            keys: self.respell_declared(object.keys())?,
            values: object.values().to_vec(),
            stored: None,
            key: None,
        })
    }
}

/// `written`, with each `wanted` name in place of the one heading that is loosely the same.
fn respelled(written: &[Text], wanted: &[WantedName]) -> Result<Vec<Text>> {
    let mut keys = written.to_vec();
    let is_wanted = |key: &str| wanted.iter().any(|name| name.exact == key);
    for name in wanted {
        if written.iter().any(|key| key == name.exact) {
            continue;
        }
        let mut alike = keys
            .iter_mut()
            .filter(|key| !is_wanted(key) && loose_name(key) == name.loose);
        match (alike.next(), alike.next()) {
            (Some(key), None) => *key = name.exact.into(),
            (Some(one), Some(other)) => {
                return Err(Error::of(
                    ErrorKind::Input,
                    format!("both `{one}` and `{other}` could be `{}`", name.exact),
                    "Rename one.",
                ));
            }
            (None, _) => {}
        }
    }
    Ok(keys)
}
