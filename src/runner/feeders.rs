//! The quests that come before one in a chain, and where their records are.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use super::places::{Places, is_same_file};
use crate::diagnostic::Diagnostic;
use crate::load::{labelled_files, load_gate, read_document};
use crate::turn::{Feed, Quest};
use crate::{Error, ErrorKind, Result};

/// A quest whose answers are another's items.
pub(super) struct Feeder {
    pub places: Places,
    pub quest: Quest,
}

impl Feeder {
    /// Whether its document is still the one that was loaded. That costs far less than loading it.
    fn is_as_on_disk(&self) -> bool {
        let loaded = self.quest.gate.program.sources.first();
        let on_disk = read_document(&self.places.quest).ok();
        loaded.map(|it| &it.text) == on_disk.as_ref().map(|(it, _)| &it.text)
    }
}

/// One quest's feeders, which are loaded again only after one of them has been edited.
#[derive(Default)]
pub(super) struct LoadedFeeders(Mutex<Option<Arc<[Feeder]>>>);

impl LoadedFeeders {
    /// The quests before `quest`, which is at `places`, nearest first. A cycle is refused.
    pub fn get(&self, quest: &Quest, places: &Places) -> Result<Arc<[Feeder]>> {
        let mut kept = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let current = match kept.take() {
            Some(loaded) if loaded.iter().all(Feeder::is_as_on_disk) => loaded,
            _ => load_feeders(quest, places)?.into(),
        };
        Ok(kept.insert(current).clone())
    }
}

/// The places of the quest that feeds the one at `places`. It has its usual Log and results, or on
/// PostgreSQL a Log in the same database.
fn feeder_places(places: &Places, feed: &Feed) -> Result<Places> {
    let quest = places.quest.with_file_name(&feed.quest);
    let mut feeder = Places::new(&quest, None, None)?;
    if let Some(log) = places.log.of_feeder(&stem(&places.quest), &stem(&quest)) {
        feeder.log = log;
    }
    Ok(feeder)
}

fn load_feeders(quest: &Quest, places: &Places) -> Result<Vec<Feeder>> {
    let mut found: Vec<Feeder> = Vec::new();
    loop {
        let (last_quest, last_places) = match found.last() {
            Some(last) => (&last.quest, &last.places),
            None => (quest, places),
        };
        let Some(feed) = last_quest.settings.items.feed() else {
            return Ok(found);
        };
        let next = feeder_places(last_places, feed)?;
        let later: Vec<_> = std::iter::once(places)
            .chain(found.iter().map(|feeder| &feeder.places))
            .collect();
        check_distinct(&next, &later)?;
        let (quest, _) = load_gate(&next.quest)?;
        found.push(Feeder {
            places: next,
            quest,
        });
    }
}

/// The files in which `feeders` have their right answers.
pub(super) fn labelled_files_of(feeders: &[Feeder]) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for Feeder { places, quest } in feeders {
        if !quest.truth.is_empty() {
            files.extend(labelled_files(quest, places.folder()));
            files.extend(places.records());
        }
    }
    files
}

/// Refuses a quest that is one of the `later` ones, or has the Log of one.
fn check_distinct(next: &Places, later: &[&Places]) -> Result<()> {
    let is_next = |other: &&Places| is_same_file(&other.quest, &next.quest);
    if let Some(start) = later.iter().position(is_next) {
        let cycle = later[start..].iter().chain([&next]);
        let names: Vec<_> = cycle.map(|it| it.quest.display().to_string()).collect();
        return Err(Error::of(
            ErrorKind::Document,
            format!("the quests form a cycle: {}", names.join(" is fed by ")),
            "Give the first quest of the chain a file as its `items`.",
        ));
    }
    let shares_log = |other: &&&Places| match (other.log.file(), next.log.file()) {
        (Some(one), Some(other)) => is_same_file(one, other),
        _ => other.log.to_string() == next.log.to_string(),
    };
    match later.iter().find(shares_log) {
        None => Ok(()),
        Some(other) => Err(Error::of(
            ErrorKind::Usage,
            format!(
                "{} and {} would share the Log {}",
                next.quest.display(),
                other.quest.display(),
                next.log
            ),
            "Rename one of the quests, or name another Log with --session.",
        )),
    }
}

/// The quests before `quest`, which is at `path`, nearest first, each with its own path.
pub fn feeders_of(quest: &Quest, path: &Path) -> Result<Vec<(PathBuf, Quest)>> {
    let found = load_feeders(quest, &Places::new(path, None, None)?)?.into_iter();
    Ok(found.map(|it| (it.places.quest, it.quest)).collect())
}

/// What is wrong between `quest`, which is at `path`, and the quests that feed it.
pub fn chain_findings(quest: &Quest, path: &Path) -> Vec<Diagnostic> {
    match feeders_of(quest, path) {
        Ok(found) => quest.check_feeding(&found.iter().map(|it| &it.1).collect::<Vec<_>>()),
        Err(error) => {
            let cause = error.cause.lines().next().unwrap_or_default();
            let message = format!("the chain cannot be followed: {cause}");
            vec![quest.source_fault(message, &error.help)]
        }
    }
}

fn stem(path: &Path) -> String {
    let stem = path.file_stem().unwrap_or_default();
    stem.to_string_lossy().into_owned()
}
