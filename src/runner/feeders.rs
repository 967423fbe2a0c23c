//! The quests that come before one in a chain, and where their records are.

use std::path::{Path, PathBuf};

use super::places::{Places, is_same_file};
use crate::diagnostic::Diagnostic;
use crate::load::{labelled_files, load_gate};
use crate::turn::{Feed, Quest};
use crate::{Error, ErrorKind, Result};

/// A quest whose answers are another's items.
pub(super) struct Feeder {
    pub places: Places,
    pub quest: Quest,
}

/// The places of the quest that feeds the one at `places`. It has its usual Log and results, or on
/// PostgreSQL a Log in the same database.
pub(super) fn feeder_places(places: &Places, feed: &Feed) -> Result<Places> {
    let quest = places.quest.with_file_name(&feed.quest);
    let mut feeder = Places::new(&quest, None, None)?;
    if let Some(log) = places.log.of_feeder(&stem(&places.quest), &stem(&quest)) {
        feeder.log = log;
    }
    Ok(feeder)
}

/// The quests before `quest`, which is at `places`, nearest first. A cycle is refused.
pub(super) fn feeders(quest: &Quest, places: &Places) -> Result<Vec<Feeder>> {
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

/// The files in which the quests before `quest` have their right answers.
pub(super) fn labelled_files_of_feeders(quest: &Quest, places: &Places) -> Vec<PathBuf> {
    let mut files = Vec::new();
    // A chain that cannot be followed is refused when it is scanned.
    for Feeder { places, quest } in feeders(quest, places).unwrap_or_default() {
        if !quest.truth.is_empty() {
            files.extend(labelled_files(&quest, places.folder()));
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
    let found = feeders(quest, &Places::new(path, None, None)?)?.into_iter();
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
