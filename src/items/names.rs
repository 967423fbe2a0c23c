//! Matching a file's headings to the names that a quest uses.

use std::sync::Arc;

use super::faults::shown;
use super::{Reading, Row};
use crate::value::{Field, Text, Value, text};
use crate::{Error, Result};

pub struct Names<'a> {
    pub reading: Reading<'a>,
    /// The key and the declared fields, each with its [`loose`] spelling.
    wanted: Vec<(&'a str, String)>,
}

/// A name without its case, spaces, hyphens and underscores.
fn loose(name: &str) -> String {
    text::comparable(name, true).chars().filter(|c| !c.is_whitespace() && !matches!(c, '_' | '-')).collect()
}

impl<'a> Names<'a> {
    pub fn new(reading: &Reading<'a>) -> Self {
        let declared = reading.shape.into_iter().flat_map(|shape| shape.keys.iter().map(Text::as_str));
        let names = reading.key.into_iter().chain(declared.filter(|name| Some(*name) != reading.key));
        Self { reading: *reading, wanted: names.map(|name| (name, loose(name))).collect() }
    }

    pub fn field(&self, name: &str) -> Option<&'a Field> {
        self.reading.shape?.field(name).map(|(_, field)| field)
    }

    /// The names that every item must have.
    pub fn required(&self) -> impl Iterator<Item = &'a str> {
        let names = self.wanted.iter().map(|(name, _)| *name);
        names.filter(|name| Some(*name) == self.reading.key || self.field(name).is_some_and(|field| !field.optional))
    }

    /// How many of the quest's names are among `cells`.
    pub fn count_among(&self, cells: &[Value]) -> usize {
        let cells: Vec<_> = cells.iter().filter_map(Value::as_text).map(loose).collect();
        self.wanted.iter().filter(|(_, name)| cells.contains(name)).count()
    }

    /// `written`, with the quest's spelling for each name that it uses.
    pub fn respell(&self, written: &[Text]) -> Result<Arc<[Text]>> {
        let mut keys = written.to_vec();
        let is_wanted = |key: &str| self.wanted.iter().any(|(name, _)| *name == key);
        for (name, spelling) in self.wanted.iter().filter(|(name, _)| !written.iter().any(|key| key == name)) {
            let mut alike = keys.iter_mut().filter(|key| !is_wanted(key) && loose(key) == *spelling);
            match (alike.next(), alike.next()) {
                (Some(key), None) => *key = (*name).into(),
                (Some(one), Some(other)) => {
                    return Err(Error::new(format!("both `{one}` and `{other}` could be `{name}`"), "Rename one."));
                }
                (None, _) => {}
            }
        }
        Ok(keys.into())
    }

    /// The row that a JSON or YAML value stands for.
    pub fn row(&self, value: &Value) -> Result<Row> {
        let object = value.as_object().ok_or_else(|| {
            let help = "Give each item named fields, as in {\"id\": \"a1\", \"text\": \"…\"}.";
            Error::new(format!("{} is not an object", shown(value)), help)
        })?;
        Ok(Row { keys: self.respell(object.keys())?, values: object.values().to_vec() })
    }
}
