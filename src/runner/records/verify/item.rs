//! The checks of one item: its hash chain, the order of its entries, their replay, and its state.

use std::collections::HashMap;

use super::findings::{CheckedItem, Findings, Mismatch};
use crate::diagnostic::Source;
use crate::load::{Documents, hash_as_written, hash_of};
use crate::log::{Adoption, Log, StoredItem};
use crate::replay::{Unusable, discrepancies};
use crate::turn::{Entry, Quest, Stamp, Turn};
use crate::value::Text;

/// Every pair of documents that a Log has adopted, by the hashes of the gate and the turn.
pub struct StoredDocuments(HashMap<(Text, Text), Result<Documents, Unusable>>);

impl StoredDocuments {
    /// Builds the documents of each adoption. Text that is missing or altered is a mismatch.
    pub fn load(log: &mut Log, adoptions: &[Adoption], findings: &mut Findings) -> Self {
        let mut by_hashes = HashMap::new();
        for Adoption { time, edition } in adoptions {
            let hashes = (edition.gate.clone(), edition.turn.clone());
            by_hashes.entry(hashes).or_insert_with(|| {
                let gate = unaltered_sources(log, "gate", &edition.gate);
                let turn = unaltered_sources(log, "turn", &edition.turn);
                match (gate, turn) {
                    (Ok(gate), Ok(turn)) => Documents::stored(gate, turn)
                        .map_err(|error| Unusable::Refused(error.cause)),
                    (Err(why), _) | (_, Err(why)) => {
                        findings.add_general(format!(
                            "the documents adopted at {time} cannot be used: {why}"
                        ));
                        Err(Unusable::Altered)
                    }
                }
            });
        }
        Self(by_hashes)
    }

    /// The documents that an entry with this stamp was made under.
    fn stamped(&self, stamp: &Stamp) -> Result<(&Quest, &Turn), Unusable> {
        match self.0.get(&(stamp.gate.clone(), stamp.turn.clone())) {
            Some(Ok(Documents { quest, turn })) => Ok((quest, turn)),
            Some(Err(why)) => Err(why.clone()),
            None => Err(Unusable::Altered),
        }
    }
}

/// The files that are stored under `hash`, if they still have that hash, or else why not.
fn unaltered_sources(log: &mut Log, role: &str, hash: &Text) -> Result<Vec<Source>, String> {
    match log.documents(hash) {
        Ok(Some(sources)) if hash_of(&sources) == *hash || hash_as_written(&sources) == *hash => {
            Ok(sources)
        }
        Ok(_) => Err(format!("the {role}'s text is missing or was altered")),
        Err(error) => Err(error.cause),
    }
}

pub fn check_item(item: &StoredItem, documents: &StoredDocuments) -> CheckedItem {
    let mut check = ItemCheck {
        item,
        damage: Vec::new(),
    };
    for error in item.breaks() {
        check.add(error.turn, error.why);
    }
    let entries = check.read_entries();
    let attempts = check.check_sequence(&entries);
    if entries.len() == item.links.len() {
        check.check_state(entries.last(), attempts);
    }

    let discrepancies = match item.values_of_entries() {
        Ok(contents) => discrepancies(&item.key, &contents, &entries, |stamp| {
            documents.stamped(stamp)
        }),
        Err(error) => {
            check.add(None, error.cause);
            Vec::new()
        }
    };
    CheckedItem {
        entries,
        damage: check.damage,
        discrepancies,
    }
}

struct ItemCheck<'a> {
    item: &'a StoredItem,
    damage: Vec<Mismatch>,
}

impl ItemCheck<'_> {
    fn add(&mut self, turn: Option<u32>, why: impl Into<String>) {
        let mismatch = Mismatch::of_item(&self.item.key, turn, why);
        self.damage.push(mismatch);
    }

    /// The entries before the first that cannot be read.
    fn read_entries(&mut self) -> Vec<Entry> {
        let mut entries = Vec::new();
        for stored in &self.item.links {
            match stored.entry() {
                Ok(entry) => entries.push(entry),
                Err(error) => {
                    self.add(Some(stored.turn), error.cause);
                    break;
                }
            }
        }
        entries
    }

    /// Checks each entry's number, and the content that it was made for. Returns the number of the
    /// last attempt.
    fn check_sequence(&mut self, entries: &[Entry]) -> u32 {
        let mut attempts = 0;
        for (stored, entry) in self.item.links.iter().zip(entries) {
            attempts += u32::from(entry.attempt.is_some());
            if stored.turn != attempts {
                let why = format!(
                    "it stands as attempt {attempts}, so an attempt was removed, added or moved"
                );
                self.add(Some(stored.turn), why);
                // Counting on from here reports one gap once.
                attempts = stored.turn;
            }
            if entry.stamp.item != self.item.hash_for(stored) {
                let why = "it was made for other content than the item has";
                self.add(Some(stored.turn), why);
            }
        }
        for (pair, stored) in entries.windows(2).zip(self.item.links.iter().skip(1)) {
            if !pair[0].state.is_open() && pair[0].stamp.item != pair[1].stamp.item {
                let why = "the item's content was replaced after its lock";
                self.add(Some(stored.turn), why);
            }
        }
        attempts
    }

    /// Checks that the item is stored as its last entry left it.
    fn check_state(&mut self, last: Option<&Entry>, attempts: u32) {
        let item = self.item;
        let state = last.map(|entry| entry.state).unwrap_or_default();
        let tries = last.map_or(0, |entry| entry.tries);
        if item.state != state || item.tries != tries || item.attempts != attempts {
            let why = format!(
                "the item is stored as {} (tries {}, attempts {}), \
                 but its entries give {state} (tries {tries}, attempts {attempts})",
                item.state, item.tries, item.attempts
            );
            self.add(None, why);
        }
    }
}
