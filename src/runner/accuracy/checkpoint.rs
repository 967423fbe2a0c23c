//! The counts as they stood at one place in a Log, kept in a file beside the quest.
//!
//! They follow from the Log and from a setting that may be edited at any time, so they are no part
//! of the record. A file that is missing, unreadable or of another Log only costs a recount.

use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::counts::AccuracyCounts;
use crate::Result;
use crate::load::hash_of;
use crate::log::Log;
use crate::runner::places::Places;
use crate::turn::{Quest, digest};
use crate::value::Text;

/// Fewer changed items than this are quicker to read again than to keep.
const MIN_ITEMS_KEPT: usize = 200;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Checkpoint {
    /// The place of the last lock, decision or redo that is counted.
    place: i64,
    /// See [`fingerprint`].
    fingerprint: Text,
    counts: AccuracyCounts,
}

impl Checkpoint {
    /// The counts of `log` as it is now.
    pub fn current_counts(places: &Places, quest: &Quest, log: &mut Log) -> Result<AccuracyCounts> {
        let file = file_for(places);
        let mut checkpoint = Self::read(&file).unwrap_or_default();
        if checkpoint.fingerprint != fingerprint(quest, log, checkpoint.place)? {
            checkpoint = Self::default();
        }

        let counts = &mut checkpoint.counts;
        let mut items_read = 0;
        checkpoint.place = log.each_item_changed_after(checkpoint.place, |item, [then, now]| {
            items_read += 1;
            counts.remove(quest, item, then)?;
            counts.add(quest, item, now)
        })?;
        if items_read >= MIN_ITEMS_KEPT {
            checkpoint.fingerprint = fingerprint(quest, log, checkpoint.place)?;
            // Whoever may only read the quest's folder still gets the counts.
            checkpoint.write(places, &file).ok();
        }
        Ok(checkpoint.counts)
    }

    fn read(file: &Path) -> Option<Self> {
        serde_json::from_slice(&std::fs::read(file).ok()?).ok()
    }

    fn write(&self, places: &Places, file: &Path) -> io::Result<()> {
        places.make_own_folder()?;
        let draft = tempfile::NamedTempFile::new_in(places.own_folder())?;
        std::fs::write(draft.path(), serde_json::to_vec(self)?)?;
        draft.persist(file)?;
        Ok(())
    }
}

fn file_for(places: &Places) -> PathBuf {
    let log = digest([places.log.to_string().as_str()]);
    places.own_folder().join(format!("accuracy-{log:.16}.json"))
}

/// What counts up to `place` depend on: this version of reins, the quest, and which Log it is. The
/// last is told by the first entry of the item at that place, which has a time and a run.
fn fingerprint(quest: &Quest, log: &mut Log, place: i64) -> Result<Text> {
    let at_place = log.changed_after(place - 1, 1)?.pop();
    let item = at_place.filter(|(found, _)| *found == place);
    let entry = item.as_ref().and_then(|(_, item)| item.links.first());
    Ok(digest([
        env!("CARGO_PKG_VERSION"),
        &hash_of(&quest.gate.program.sources),
        entry.map_or("", |entry| &entry.hash),
    ]))
}
