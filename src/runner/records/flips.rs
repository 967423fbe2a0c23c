//! Replays the recorded attempts under an edited gate or turn, to see which would end otherwise.

use std::collections::hash_map::{self, HashMap};

use serde::Serialize;

use super::Records;
use crate::Result;
use crate::diff::{Flip, FlipCheck, gate_flip, turn_flip};
use crate::document::AnyDocument;
use crate::load::Documents;
use crate::log::{Log, StoredItem};
use crate::value::Text;

/// What was found at one attempt.
#[derive(Serialize)]
pub struct AtAttempt<T> {
    pub key: Text,
    /// The attempt's number.
    pub turn: u32,
    #[serde(flatten)]
    pub what: T,
}

/// What an edit would have done to the recorded attempts.
#[derive(Default, Serialize)]
pub struct FlipHistory {
    pub replayed: u64,
    pub flips: Vec<AtAttempt<Flip>>,
    /// The attempts that cannot be replayed under the new document.
    pub unreplayed: Vec<AtAttempt<()>>,
}

impl FlipHistory {
    fn add(&mut self, key: &Text, turn: u32, check: FlipCheck) {
        let key = key.clone();
        match check {
            FlipCheck::Unjudged => {}
            FlipCheck::Same => self.replayed += 1,
            FlipCheck::Flipped(what) => {
                self.replayed += 1;
                self.flips.push(AtAttempt { key, turn, what });
            }
            FlipCheck::Unrecorded => self.unreplayed.push(AtAttempt {
                key,
                turn,
                what: (),
            }),
        }
    }
}

impl Records {
    /// Replays every attempt under `edited`, which is a gate or a turn.
    #[doc(hidden)]
    pub fn flips(&mut self, edited: &AnyDocument) -> Result<FlipHistory> {
        let mut replay = EditReplay {
            edited,
            log: self.places.existing_log()?,
            documents_by_gate: HashMap::new(),
            history: FlipHistory::default(),
        };
        self.each_item(None, |item| replay.replay_item(&item))?;
        Ok(replay.history)
    }
}

struct EditReplay<'a> {
    edited: &'a AnyDocument,
    /// A second connection to read stored gates with, since the walk keeps the first busy.
    log: Log,
    /// The edited turn, built for each stored gate, by that gate's hash.
    documents_by_gate: HashMap<Text, Documents>,
    history: FlipHistory,
}

impl EditReplay<'_> {
    fn replay_item(&mut self, item: &StoredItem) -> Result<()> {
        if item.links.is_empty() {
            return Ok(());
        }
        let contents = item.values_of_entries()?;
        let entries = item.entries()?;
        for (index, (entry, stored)) in entries.iter().zip(&item.links).enumerate() {
            let content = &contents[index];
            let check = match self.edited {
                AnyDocument::Quest(quest) => {
                    gate_flip(&quest.gate, &quest.visible_item(content), entry)
                }
                _ if !entry.is_turn() => continue,
                _ => {
                    let Documents { quest, turn } = self.with_stored_gate(&entry.stamp.gate)?;
                    turn_flip(quest, turn, &item.key, content, &entries[..index], entry)
                }
            };
            self.history.add(&item.key, stored.turn, check);
        }
        Ok(())
    }

    /// The edited turn, with the stored gate that has this hash.
    fn with_stored_gate(&mut self, hash: &Text) -> Result<&Documents> {
        match self.documents_by_gate.entry(hash.clone()) {
            hash_map::Entry::Occupied(known) => Ok(known.into_mut()),
            hash_map::Entry::Vacant(slot) => {
                let gate = self.log.documents(hash)?.unwrap_or_default();
                let turn = self.edited.program().sources.clone();
                Ok(slot.insert(Documents::stored(gate, turn)?))
            }
        }
    }
}
