//! Holds an item's entries to what its documents would have saved.
//!
//! An entry is first checked against the rules that every version of reins keeps. Its turn is then
//! replayed, and what that saves is compared with it. A difference is excused only if an earlier
//! version made the entry.

use super::mismatch::{EntryMismatch, MismatchSeverity};
use super::version::Version;
use super::{Missing, Recording, Replayed, decisions};
use crate::gate::Outcome;
use crate::turn::{Entry, Quest, Stamp, State, Turn};
use crate::value::Value;

/// An entry that replay does not bear out.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Discrepancy {
    /// Its place among the item's entries.
    pub entry: usize,
    pub kind: DiscrepancyKind,
    pub why: String,
}

/// What a [`Discrepancy`] means for the Log.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DiscrepancyKind {
    /// The record is not to be trusted.
    Mismatch,
    /// An earlier version made it, and this one would come to another result.
    JudgedOtherwise,
    /// An earlier version made it, and this one would differ only in a prompt or the like.
    WordedOtherwise,
}

/// Why a stamp's documents cannot be had.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Unusable {
    /// They are missing, or are not those that were hashed.
    Altered,
    /// This version cannot run them, for this reason.
    Refused(String),
}

/// Replays each of an item's `entries` under the documents that `documents` gives for its stamp.
/// `values` holds the item as it was at each entry.
pub fn discrepancies<'d>(
    key: &str,
    values: &[Value],
    entries: &[Entry],
    documents: impl Fn(&Stamp) -> Result<(&'d Quest, &'d Turn), Unusable>,
) -> Vec<Discrepancy> {
    let mut found = Vec::new();
    // A turn can save several entries. These are the rest of those of the turn last replayed.
    let mut expected = Vec::new().into_iter();
    for (index, (entry, item)) in entries.iter().zip(values).enumerate() {
        if let Some(next) = expected.next()
            && EntryMismatch::between(entry, &next).is_none()
        {
            continue;
        }
        let (earlier, rest) = entries.split_at(index);
        let mismatch = match (
            impossibility(entry, earlier.last()),
            documents(&entry.stamp),
        ) {
            (Some(impossible), _) => Some(impossible),
            // A person made it, so there is no turn to replay.
            (_, Ok((quest, _))) if !entry.is_turn() => decisions::mismatch(quest, item, entry),
            _ if !entry.is_turn() && entry.judged().is_none() => None,
            (_, Err(Unusable::Altered)) => Some(EntryMismatch::DocumentsAltered),
            (_, Err(Unusable::Refused(why))) => Some(EntryMismatch::DocumentsRefused(why)),
            (_, Ok((quest, turn))) => {
                let mut same_turn = rest.iter().take_while(|later| later.stamp == entry.stamp);
                let attempt = same_turn.find_map(|later| later.attempt.as_ref());
                let recording = Recording {
                    quest,
                    turn,
                    key,
                    item,
                    earlier,
                    first: entry,
                    attempt,
                };
                match recording.replay() {
                    Replayed::Saved(saved) => {
                        expected = saved.into_iter();
                        match expected.next() {
                            Some(replayed) => EntryMismatch::between(entry, &replayed),
                            None => Some(EntryMismatch::NothingSaved),
                        }
                    }
                    // Answers are kept with an attempt, so a turn that made none has kept none.
                    Replayed::Unrecorded(Missing::Answer) if attempt.is_none() => None,
                    Replayed::Unrecorded(missing) => Some(EntryMismatch::Unrecorded(missing)),
                }
            }
        };
        found.extend(mismatch.map(|mismatch| Discrepancy::new(index, entry, &mismatch)));
    }
    found
}

impl Discrepancy {
    fn new(index: usize, entry: &Entry, mismatch: &EntryMismatch) -> Self {
        let version = Version::of(&entry.stamp);
        let severity = mismatch.severity();
        let kind = match severity {
            MismatchSeverity::Result if version < Version::current() => {
                DiscrepancyKind::JudgedOtherwise
            }
            MismatchSeverity::Detail if version < Version::current() => {
                DiscrepancyKind::WordedOtherwise
            }
            _ => DiscrepancyKind::Mismatch,
        };
        let mut why = mismatch.to_string();
        if severity != MismatchSeverity::Impossible && version > Version::current() {
            why += &format!(" (it was recorded by reins {version}; verify it with that)");
        }
        Self {
            entry: index,
            kind,
            why,
        }
    }
}

/// Why no version of reins would have written `entry` after `previous`.
fn impossibility(entry: &Entry, previous: Option<&Entry>) -> Option<EntryMismatch> {
    let version = Version::of(&entry.stamp);
    if let Some(why) = previous.and_then(|it| version.out_of_order(Version::of(&it.stamp))) {
        return Some(EntryMismatch::VersionOutOfOrder(why));
    }
    let state_before = previous.map(|it| it.state).unwrap_or_default();
    let tries_before = previous.map_or(0, |it| it.tries);
    if !entry.is_turn() {
        let is_in_place = entry.may_stand_beside(state_before, tries_before);
        return (!is_in_place).then_some(EntryMismatch::MisplacedReview);
    }
    if !state_before.is_open() {
        return Some(EntryMismatch::AfterLock(state_before));
    }
    let gate_passed = entry
        .verdict()
        .is_some_and(|it| it.outcome == Outcome::Pass);
    (entry.state == State::Pass && !gate_passed).then_some(EntryMismatch::PassWithoutGate)
}
