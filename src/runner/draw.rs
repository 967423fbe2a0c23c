//! Drawing a few of a quest's items at random.
//!
//! Each key is ranked by its hash with a seed, and the lowest ranks are drawn. So one seed draws
//! the same items from any order of rows and for any quest, and memory holds only those drawn.

use std::collections::BTreeMap;
use std::hash::{BuildHasher, RandomState};

use super::accuracy::Labels;
use super::scan::{ItemOrder, check_fields};
use super::session::Session;
use crate::log::{Fields, Log, NewItem};
use crate::turn::{State, Truth, digest};
use crate::value::{Text, Value};
use crate::{Error, ErrorKind, Result, items};

/// Seeds that reins chooses are below this, so that they are short enough to type again.
const SEEDS: u64 = 1_000_000;

/// Which items to draw.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Draw {
    /// How many.
    pub count: usize,
    /// The same seed draws the same items.
    pub seed: u64,
    /// Whether to draw only from the items that have a right answer.
    pub only_labelled: bool,
}

impl Draw {
    /// A draw of `count` items. Without a `seed`, one is chosen at random.
    pub fn new(count: usize, seed: Option<u64>) -> Self {
        Self {
            count,
            seed: seed.unwrap_or_else(|| RandomState::new().hash_one(count) % SEEDS),
            only_labelled: false,
        }
    }
}

/// What a [`Draw`] came to.
#[derive(Clone)]
pub(super) struct DrawnItems {
    /// In the order in which they were read.
    pub items: Vec<NewItem>,
    /// How many items there are in all.
    pub total: u64,
    pub seed: u64,
}

/// Keeps the items of the lowest ranks so far.
struct Urn<'t> {
    draw: Draw,
    seed: String,
    truth: &'t Truth,
    /// Items that wait on others are drawn last, since they might fail without those.
    order: Option<ItemOrder<'t>>,
    /// By rank, and then by place among those offered.
    kept: BTreeMap<(bool, Text, u64), NewItem>,
    offered: u64,
}

impl<'t> Urn<'t> {
    fn new(draw: Draw, truth: &'t Truth, order: Option<ItemOrder<'t>>) -> Self {
        Self {
            draw,
            seed: draw.seed.to_string(),
            truth,
            order,
            kept: BTreeMap::new(),
            offered: 0,
        }
    }

    /// `content` is called only if the item may be kept.
    fn offer(
        &mut self,
        key: Text,
        file: Text,
        content: impl FnOnce() -> Result<Value>,
    ) -> Result<()> {
        self.offered += 1;
        let mut rank = (false, digest([self.seed.as_str(), &key]), self.offered);
        let is_full = self.kept.len() >= self.draw.count;
        if is_full && self.kept.keys().next_back().is_none_or(|last| *last < rank) {
            return Ok(());
        }
        let content = content()?;
        if self.draw.only_labelled && Labels::of(self.truth, &content).is_empty() {
            return Ok(());
        }
        rank.0 = (self.order.as_ref()).is_some_and(|order| !order.needs_of(&content).is_empty());
        self.kept.insert(rank, NewItem::new(key, file, content));
        if is_full {
            self.kept.pop_last();
        }
        Ok(())
    }

    fn finish(self) -> DrawnItems {
        let mut kept = Vec::from_iter(self.kept);
        kept.sort_by_key(|((.., place), _)| *place);
        DrawnItems {
            items: kept.into_iter().map(|(_, item)| item).collect(),
            total: self.offered,
            seed: self.draw.seed,
        }
    }
}

impl Session {
    /// Draws from the Log's items, or only from those in `state`.
    pub(super) fn draw_from_log(&mut self, draw: Draw, state: Option<State>) -> Result<DrawnItems> {
        let documents = &self.runtime.documents;
        check_fields(documents, &self.records.required_log()?.fields()?)?;
        let mut urn = Urn::new(
            draw,
            &documents.quest.truth,
            ItemOrder::of(self.runtime.source())?,
        );
        self.records.each_item(state, |item| {
            urn.offer(item.key.clone(), item.file.clone(), || item.value())
        })?;
        Ok(urn.finish())
    }

    /// Draws from the front matter's `items`, as they would be read for the throwaway `log`.
    pub(super) fn draw_from_source(&self, draw: Draw, log: &mut Log) -> Result<DrawnItems> {
        let documents = &self.runtime.documents;
        let source = self.runtime.source();
        let origins = source.all_origins(log, &self.blocking.interrupt)?;
        let mut urn = Urn::new(draw, &documents.quest.truth, ItemOrder::of(source)?);
        let mut fields = Fields::default();
        let mut room = fields.room();
        items::read(&origins, &source.reading(), |item| {
            fields.add(&item.content, 0, &mut room);
            urn.offer(item.key, item.file, || Ok(item.content))
        })?;
        if let Some(feed) = documents.quest.settings.items.feed()
            && urn.offered == 0
        {
            let feeder = self.places().quest.with_file_name(&feed.quest);
            let feeder = feeder.display();
            return Err(Error::of(
                ErrorKind::Usage,
                format!("{feeder} has given no items to draw from yet"),
                format!("Run `reins loop --quest {feeder}` first."),
            ));
        }
        check_fields(documents, &fields)?;
        Ok(urn.finish())
    }
}
