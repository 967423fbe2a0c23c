//! The checks that span items. They come after every item's own.

use std::hash::{BuildHasher, RandomState};

use rustc_hash::FxHashSet;

use super::findings::{Findings, MAX_LISTED, Mismatch};
use crate::Result;
use crate::log::{Log, Tally, Walk};
use crate::replay::Version;
use crate::value::Text;

pub fn check(log: &mut Log, findings: &mut Findings) -> Result<()> {
    check_tally(log, findings)?;
    check_conclusions(log, findings)?;
    check_reviews(log, findings)?;
    check_attachments(log, findings)?;
    check_order_of_versions(log, findings)
}

/// The Log must hold every file that a model was shown.
fn check_attachments(log: &mut Log, findings: &mut Findings) -> Result<()> {
    for (hash, path) in std::mem::take(&mut findings.attachments) {
        if log.attached_bytes(&hash)?.is_none() {
            findings.add_general(format!("the attachment {path} is missing or was altered"));
        }
    }
    Ok(())
}

/// The stored tally must be the one that the entries give.
fn check_tally(log: &mut Log, findings: &mut Findings) -> Result<()> {
    log.each_unused_reply(|unused| {
        findings.tally.count_usage(&unused.attempt);
        Ok(())
    })?;
    let stored = log.tally()?.without_migrated_counts();
    if stored == findings.tally {
        return Ok(());
    }
    let detail = describe_difference(&stored, &findings.tally);
    if stored.total() > findings.tally.total() {
        findings.add_general(format!("an item was removed: the tally has {detail}"));
        return name_removed_items(log, findings);
    }
    findings.add_general(format!(
        "the tally is not that of the entries: the tally has {detail}"
    ));
    Ok(())
}

/// Such as `PASS 3 for 2, attempts 5 for 4`.
fn describe_difference(stored: &Tally, derived: &Tally) -> String {
    let counts = |tally: &Tally| {
        let mut counts: Vec<_> = tally.by_state().collect();
        counts.push(("attempts", tally.attempts()));
        counts
    };
    let mut differences = Vec::new();
    for ((name, stored), (_, derived)) in counts(stored).into_iter().zip(counts(derived)) {
        if stored != derived {
            differences.push(format!("{name} {stored} for {derived}"));
        }
    }
    if differences.is_empty() {
        return "other root causes, passes, reviews or tokens".to_owned();
    }
    differences.join(", ")
}

/// Names the items whose entries were left behind.
fn name_removed_items(log: &mut Log, findings: &mut Findings) -> Result<()> {
    // Hashes take less memory than the keys would.
    let hasher = RandomState::new();
    let mut seen = FxHashSet::default();
    log.each_item(Walk::All, |item| {
        seen.insert(hasher.hash_one(item.key.as_str()));
        Ok(())
    })?;
    log.each_entry(|key, _| {
        if seen.insert(hasher.hash_one(key)) {
            let mismatch = Mismatch::of_item(key, None, "the item was removed");
            findings.mismatches.add(None, mismatch);
        }
        Ok(())
    })
}

/// The results file is written from the conclusions, which no hash covers.
fn check_conclusions(log: &mut Log, findings: &mut Findings) -> Result<()> {
    log.each_misplaced(|id, key, times| {
        let why = match times {
            0 => "it is locked, but the results would leave it out".to_owned(),
            1 => "it is open, but the results would have it".to_owned(),
            _ => format!("the results would have it {times} times"),
        };
        let mismatch = Mismatch::of_item(key, None, why);
        findings.mismatches.add(Some(id), mismatch);
    })
}

/// The lists of waiting and decided items are read from a table, which no hash covers either.
fn check_reviews(log: &mut Log, findings: &mut Findings) -> Result<()> {
    let mut expected = std::mem::take(&mut findings.reviews);
    let mut wrong = Vec::new();
    log.each_review(|id, standing, is_drawn| {
        let derived = expected.remove(&id);
        if derived.map(|(state, drawn)| (state.name(), drawn)) != Some((standing, is_drawn)) {
            wrong.push(id);
        }
    })?;
    wrong.extend(expected.into_keys());
    wrong.truncate(MAX_LISTED);
    for item in log.items_with_ids(&wrong)? {
        let why = "the list of reviews does not have it as its entries do";
        let mismatch = Mismatch::of_item(&item.key, None, why);
        findings.mismatches.add(Some(item.id), mismatch);
    }
    Ok(())
}

/// No entry may claim an earlier version of reins than one before it. Replay checks this within an
/// item, and this checks it across the Log.
fn check_order_of_versions(log: &mut Log, findings: &mut Findings) -> Result<()> {
    if findings.versions.len() < 2 {
        return Ok(());
    }
    let mut latest = None;
    let mut misplaced = Vec::new();
    log.each_entry(|key, stored| {
        // An entry that cannot be read has been reported.
        let Ok(entry) = stored.entry() else {
            return Ok(());
        };
        let version = Version::of(&entry.stamp);
        if let Some(why) = latest.and_then(|latest| version.out_of_order(latest))
            && misplaced.len() <= MAX_LISTED
        {
            misplaced.push((Text::from(key), stored.turn, why));
        }
        latest = latest.max(Some(version));
        Ok(())
    })?;

    // The walk kept the connection busy, so the ids are looked up only now.
    for (key, turn, why) in misplaced {
        let id = log.item(&key)?.map(|item| item.id);
        let mismatch = Mismatch::of_item(&key, Some(turn), why);
        findings.mismatches.add(id, mismatch);
    }
    Ok(())
}
