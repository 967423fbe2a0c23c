//! What the checks of a Log have found so far.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::repeats::NewValues;
use crate::log::{Change, Landing, ReviewState, StoredItem, Tally};
use crate::replay::{Discrepancy, DiscrepancyKind, ScriptsRun, Version};
use crate::turn::Entry;
use crate::value::Text;

/// How many mismatches are kept. The rest are only counted.
pub const MAX_LISTED: usize = 10_000;

/// A place where a Log does not agree with itself.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Mismatch {
    /// The item's key. Absent if it concerns the Log as a whole.
    pub key: Option<Text>,
    /// The number of the item's attempt, if it concerns one.
    pub turn: Option<u32>,
    /// What does not agree.
    pub why: String,
}

impl Mismatch {
    pub(super) fn of_item(key: &str, turn: Option<u32>, why: impl Into<String>) -> Self {
        Self {
            key: Some(key.into()),
            turn,
            why: why.into(),
        }
    }
}

/// What came of checking one item.
pub struct CheckedItem {
    /// The entries before the first that cannot be read.
    pub entries: Vec<Entry>,
    /// What is wrong with the stored record itself.
    pub damage: Vec<Mismatch>,
    /// Where a replay differs from the record.
    pub discrepancies: Vec<Discrepancy>,
}

#[derive(Default)]
pub struct Findings {
    /// The tally as derived from the entries.
    pub tally: Tally,
    /// By id, what the table `reviews` should hold: how each item stands, and if it was drawn.
    pub reviews: BTreeMap<i64, (ReviewState, bool)>,
    /// By item and entry, what the table `landings` should hold.
    pub landings: BTreeMap<(i64, u32), Landing>,
    pub mismatches: MismatchList,
    pub judged_otherwise: MismatchList,
    pub worded_otherwise: u64,
    pub scripts: ScriptsRun,
    /// By hash, the path of each file that an entry had attached.
    pub attachments: BTreeMap<Text, Text>,
    /// The versions of reins that stamped the entries.
    pub versions: BTreeSet<Version>,
    new_values: NewValues,
}

impl Findings {
    /// Adds a mismatch of the Log as a whole.
    pub fn add_general(&mut self, why: String) {
        let mismatch = Mismatch {
            key: None,
            turn: None,
            why,
        };
        self.mismatches.add(None, mismatch);
    }

    pub fn add_item(&mut self, item: &StoredItem, checked: CheckedItem) {
        self.tally.count_items(1);
        self.tally.count_stale(item.stale.into());
        for (stored, entry) in item.links.iter().zip(&checked.entries) {
            self.tally.count_entry(entry);
            self.scripts.add(&item.key, stored.turn, entry);
            let attached = entry.stamp.attachments.iter();
            self.attachments
                .extend(attached.map(|file| (file.hash.clone(), file.path.clone())));
            self.versions.insert(Version::of(&entry.stamp));
        }
        self.add_changes(item, &checked.entries);

        let id = Some(item.id);
        for why in self.new_values.add(&checked.entries) {
            self.mismatches
                .add(id, Mismatch::of_item(&item.key, None, why));
        }
        for mismatch in checked.damage {
            self.mismatches.add(id, mismatch);
        }
        for Discrepancy { entry, kind, why } in checked.discrepancies {
            let turn = item.links.get(entry).map(|stored| stored.turn);
            let mismatch = Mismatch::of_item(&item.key, turn, why);
            match kind {
                DiscrepancyKind::Mismatch => self.mismatches.add(id, mismatch),
                DiscrepancyKind::JudgedOtherwise => self.judged_otherwise.add(id, mismatch),
                DiscrepancyKind::WordedOtherwise => self.worded_otherwise += 1,
            }
        }
    }

    fn add_changes(&mut self, item: &StoredItem, entries: &[Entry]) {
        for (index, entry) in entries.iter().enumerate() {
            let Some(change) = Change::of(item, index as u32 + 1, &entries[..index], entry) else {
                continue;
            };
            self.tally.merge(&change.counts);
            self.landings
                .extend(change.landing.map(|it| ((it.item, it.number), it)));
            match change.after.review {
                Some(state) => self.reviews.insert(item.id, (state, change.after.is_drawn)),
                None => self.reviews.remove(&item.id),
            };
        }
    }
}

/// The first mismatches in scan order, whatever order they are found in.
#[derive(Default)]
pub struct MismatchList {
    /// Each after its item's id, which sorts it.
    listed: BTreeSet<(Option<i64>, Mismatch)>,
    pub unlisted: u64,
}

impl MismatchList {
    pub fn add(&mut self, item_id: Option<i64>, mismatch: Mismatch) {
        self.listed.insert((item_id, mismatch));
        if self.listed.len() > MAX_LISTED {
            self.listed.pop_last();
            self.unlisted += 1;
        }
    }

    pub fn into_listed(self) -> Vec<Mismatch> {
        let listed = self.listed.into_iter();
        listed.map(|(_, mismatch)| mismatch).collect()
    }
}
