//! `items: {quest: …}`: the rows that are made from another quest's answers.

use std::sync::Arc;

use ecow::eco_format;

use super::made::MadeSource;
use super::source::ItemSource;
use crate::interrupt::Interrupt;
use crate::items::{self, Groups, Origin, RowSpool};
use crate::log::{Conclusion, Log, Walk};
use crate::runner::feeders::Feeder;
use crate::turn::{Feed, FeedStep, Quest, digest, value_at};
use crate::value::{Text, Value};
use crate::{Error, ErrorKind, Result};

/// The key of the group of the answers that have no value.
const NO_VALUE: &str = "(none)";
/// A group with a longer value has a hash as its key.
const MAX_GROUP_KEY_BYTES: usize = 200;

/// The answers of the quest that feeds this one.
pub(super) struct AnswerSource<'a> {
    pub source: ItemSource<'a>,
    pub feed: &'a Feed,
}

impl MadeSource for AnswerSource<'_> {
    fn version(&self) -> Result<Text> {
        let feeders = self.feeders()?;
        let feeder = &feeders[0];
        let Some(mut log) = Log::open(&feeder.places.log)? else {
            return Ok("no Log".into());
        };
        let mut version = log.version_of_answers()?;
        // A field that becomes a right answer must leave the rows that were made with it.
        for pair in &feeder.quest.truth.pairs {
            version = eco_format!("{version} {:?}", pair.label);
        }
        if self.is_grouped() {
            return Ok(eco_format!("{version} {:?}", first_unfinished(&feeders)?));
        }
        Ok(version)
    }

    fn rows(&self, _: &mut Log, interrupt: &Interrupt) -> Result<Origin> {
        let quest = &self.feed.quest;
        let feeders = self.feeders()?;
        let feeder = &feeders[0];
        let Some(mut log) = Log::open(&feeder.places.log)? else {
            let why = "it has no answers yet. `reins loop` runs it first.";
            return RowSpool::not_yet(quest, why);
        };
        if self.is_grouped()
            && let Some(unfinished) = first_unfinished(&feeders)?
        {
            let why = format!("its answers are grouped once {unfinished} has no open item.");
            return RowSpool::not_yet(quest, &why);
        }

        let mut spool = RowSpool::new(quest)?;
        match &self.feed.step {
            FeedStep::Whole => {
                self.each_answer(&feeder.quest, &mut log, interrupt, |key, row| {
                    spool.push(Some(key), &row)
                })?;
            }
            FeedStep::Each(path) => {
                self.each_answer(&feeder.quest, &mut log, interrupt, |key, row| {
                    self.push_entries(&mut spool, key, &row, path)
                })?
            }
            FeedStep::Group(path) => {
                let mut groups = Groups::new()?;
                self.each_answer(&feeder.quest, &mut log, interrupt, |_, row| {
                    groups.push(&group_key(value_at(&row, path)), &row)
                })?;
                groups.each(|key, members| {
                    let group = ("group", value_at(&members[0], path).clone());
                    let members = ("members", members.into_iter().collect());
                    spool.push(Some(key), &Value::object([group, members]))
                })?;
            }
        }
        spool.into_origin()
    }
}

impl AnswerSource<'_> {
    fn is_grouped(&self) -> bool {
        matches!(self.feed.step, FeedStep::Group(_))
    }

    /// There is at least one. A cycle, whose rows would nest without end, is refused.
    fn feeders(&self) -> Result<Arc<[Feeder]>> {
        self.source.home.feeders(&self.source.documents.quest)
    }

    /// Visits each answer as a row, with its key. That of a stale item is passed over, since it
    /// answers a row that is no longer there, and so what was made from it becomes stale in turn.
    fn each_answer(
        &self,
        feeder: &Quest,
        log: &mut Log,
        interrupt: &Interrupt,
        mut visit: impl FnMut(&str, Value) -> Result<()>,
    ) -> Result<()> {
        log.each_item(Walk::All, |item| {
            super::scanner::stop_if_interrupted(interrupt)?;
            if item.state.is_open() || item.stale {
                return Ok(());
            }
            let conclusion = Conclusion::of(&item)?;
            let Some(answer) = conclusion.answer() else {
                return Ok(());
            };
            let parent = feeder.visible_item(&item.value()?).into_owned();
            let row = self.with_parent(&item.key, answer, "answer", parent)?;
            visit(&item.key, row)
        })
    }

    fn push_entries(&self, spool: &mut RowSpool, key: &str, row: &Value, path: &str) -> Result<()> {
        let entries = match value_at(row, path) {
            Value::Null => &[],
            Value::List(entries) => &entries[..],
            other => {
                let problem = format!("`{path}` is {}, and not a list", other.kind());
                return Err(self.refused(key, &problem, "Name a list as `each`."));
            }
        };
        for (index, entry) in entries.iter().enumerate() {
            let row = self.with_parent(key, entry, "entry", row.field("parent").clone())?;
            spool.push(Some(&format!("{key}#{}", index + 1)), &row)?;
        }
        Ok(())
    }

    /// The fields of `value`, or if it is no object then itself as `name`, and then `parent`.
    fn with_parent(&self, key: &str, value: &Value, name: &str, parent: Value) -> Result<Value> {
        let Some(object) = value.as_object() else {
            return Ok(Value::object([(name, value.clone()), ("parent", parent)]));
        };
        if object.get("parent").is_some() {
            let problem = "it has a field `parent`, which is where its item would go";
            return Err(self.refused(key, problem, "Rename that field in the submission."));
        }
        Ok(value.with_field("parent", parent))
    }

    fn refused(&self, key: &str, problem: &str, help: &str) -> Error {
        let cause = format!("{}, the answer to {key}: {problem}", self.feed.quest);
        Error::of(ErrorKind::Input, cause, help)
    }
}

/// The nearest of `feeders` that may yet give more answers.
fn first_unfinished(feeders: &[Feeder]) -> Result<Option<String>> {
    for feeder in feeders {
        if let Some(mut log) = Log::open(&feeder.places.log)?
            && log.count_workable()? > 0
        {
            return Ok(Some(feeder.places.quest.display().to_string()));
        }
    }
    Ok(None)
}

/// What the answers of one group have in common. It is the value itself, where that can be a key.
fn group_key(value: &Value) -> Text {
    if value.is_empty() {
        return NO_VALUE.into();
    }
    let value = value.canonical(false);
    match items::key_from(&value) {
        Ok(key) if key.len() <= MAX_GROUP_KEY_BYTES && key != NO_VALUE => key,
        _ => digest([value.to_json().as_str()]),
    }
}
