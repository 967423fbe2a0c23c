//! The checks of a quest on a repository: its moves of the tip, and its commits.

use super::Verification;
use super::findings::{Findings, MAX_LISTED, Mismatch};
use crate::Result;
use crate::log::{Log, TipMove};
use crate::runner::records::Records;
use crate::runner::records::commits::CommitCheck;
use crate::turn::digest;

/// The tip is read from a table that no entry's hash covers. Each landing in it must be an entry's
/// and follow the tip before it, and the bases go into the `head`.
pub fn check_moves(
    log: &mut Log,
    head: &mut blake3::Hasher,
    findings: &mut Findings,
) -> Result<()> {
    let mut expected = std::mem::take(&mut findings.landings);
    let mut tip = None;
    for moved in log.tip_moves()? {
        match &moved {
            TipMove::Base { commit, time } => {
                head.update(digest([commit.as_str(), time]).as_bytes());
            }
            TipMove::Landing(landing) => {
                let commit = &landing.commit;
                if expected.remove(&(landing.item, landing.number)).as_ref() != Some(landing) {
                    findings.add_general(format!("{commit} is listed as landed, but by no entry"));
                } else if tip.as_ref() != Some(&landing.parent) {
                    findings.add_general(format!("{commit} did not land on the tip before it"));
                }
            }
        }
        tip = Some(moved.commit().clone());
    }
    for landing in expected.into_values() {
        for item in log.items_with_ids(&[landing.item])? {
            let why = format!("its commit {} is not listed as landed", landing.commit);
            let mismatch = Mismatch::of_item(&item.key, None, why);
            findings.mismatches.add(Some(item.id), mismatch);
        }
    }
    Ok(())
}

/// Compares each commit that the repository has with the attempt that names it.
pub fn check_commits(records: &mut Records, verification: &mut Verification) -> Result<()> {
    // What is damaged has been reported, and cannot be read again.
    if !verification.mismatches.is_empty() || records.required_log()?.tip()?.is_none() {
        return Ok(());
    }
    let commits = records.commits()?;
    records.each_entry(|key, stored| {
        let entry = stored.entry()?;
        match entry.judged().and_then(|attempt| commits.check(attempt)) {
            None => {}
            Some(CommitCheck::Agrees) => verification.commits += 1,
            Some(CommitCheck::Missing) => verification.commits_missing += 1,
            Some(CommitCheck::Differs(why)) if verification.mismatches.len() < MAX_LISTED => {
                let mismatch = Mismatch::of_item(key, Some(stored.turn), why);
                verification.mismatches.push(mismatch);
            }
            Some(CommitCheck::Differs(_)) => verification.unlisted += 1,
        }
        Ok(())
    })
}
