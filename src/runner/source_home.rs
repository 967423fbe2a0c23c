//! The folder from which a quest's items are scanned.

use std::sync::{Arc, OnceLock};
use std::time::{SystemTime, UNIX_EPOCH};

use super::feeders::{Feeder, LoadedFeeders};
use super::places::Places;
use crate::Result;
use crate::turn::{Quest, digest};

/// A quest's places, and the name by which its Log knows that folder from others that share it.
pub(super) struct SourceHome {
    pub places: Places,
    note_name: OnceLock<String>,
    feeders: LoadedFeeders,
}

impl SourceHome {
    pub fn new(places: &Places) -> Self {
        Self {
            places: places.clone(),
            note_name: OnceLock::new(),
            feeders: LoadedFeeders::default(),
        }
    }

    /// The quests before `quest`, which is the one here, nearest first. A cycle is refused.
    pub fn feeders(&self, quest: &Quest) -> Result<Arc<[Feeder]>> {
        self.feeders.get(quest, &self.places)
    }

    /// The name of the note that holds what was last scanned from here.
    pub fn note_name(&self) -> &str {
        self.note_name.get_or_init(|| {
            let quest = &self.places.quest;
            let path = quest.canonicalize().unwrap_or_else(|_| quest.clone());
            // Two machines may have the same path, but hardly with the same time of creation.
            let folder = self.places.folder().metadata();
            let created = nanoseconds(folder.and_then(|folder| folder.created()).ok());
            let name = digest([&*path.to_string_lossy(), &created.to_string()]);
            format!("source {name}")
        })
    }
}

/// A file's time as a number, which is 0 if it has none.
pub(super) fn nanoseconds(time: Option<SystemTime>) -> u128 {
    time.and_then(|time| time.duration_since(UNIX_EPOCH).ok())
        .map_or(0, |since| since.as_nanos())
}
