//! Appending entries: the only way in which an item changes.

use super::blobs::{MIN_PACKED_ENTRY_BYTES, PackedEntry};
use super::landings::access_for;
use super::passed::{PassedIndex, PassedValues};
use super::store::{SqlValue, StoreError};
use super::{Change, DocumentHashes, Landing, Log, StoredEntry, StoredItem, Tally, record};
use crate::eval::{Question, TestedValue};
use crate::gate::Outcome;
use crate::turn::{Attempt, Entry, State, digest};
use crate::value::{Text, Value};
use crate::{Error, ErrorKind, Result};

/// Added to an entry's id to rank its item behind every item that met no trouble.
pub(super) const BEHIND: i64 = 1 << 62;

/// An entry that is to follow an item as it was read.
#[derive(Clone, Debug)]
pub(crate) struct Commit {
    item: i64,
    number: u32,
    /// The item's head and revision when the turn began.
    follows: Text,
    revision: u32,
    /// The item's content, if the entry is long enough to be packed after it.
    content: Option<String>,
    stored_entry: StoredEntry,
    change: Option<Change>,
    /// Only under a gate that tests what was already passed.
    values: Option<PassedValues>,
    pub entry: Entry,
}

/// What became of a batch.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Committed {
    /// One for each commit.
    pub outcomes: Vec<CommitOutcome>,
    /// The documents that are current, which may no longer be the committer's.
    pub edition: Option<DocumentHashes>,
}

/// What became of one commit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum CommitOutcome {
    /// It is in the Log.
    Saved,
    /// Its item had another entry first, or was corrected.
    Outrun,
    /// Its verdict rests on something that another item has since changed. The reply is to be
    /// judged again.
    Outdated,
}

/// The Log's own guard of the ratchet, which holds whatever a turn asks for.
fn check_allowed(item: &StoredItem, entry: &Entry) -> Result<()> {
    let state = item.state;
    let is_passed = entry
        .verdict()
        .is_some_and(|verdict| verdict.outcome == Outcome::Pass);
    let refusal = if !entry.is_turn() && !entry.may_stand_beside(state, item.tries) {
        format!("is {state}, and this cannot be recorded beside it")
    } else if entry.is_turn() && !state.is_open() {
        format!("is locked as {state}")
    } else if entry.is_turn() && entry.state == State::Pass && !is_passed {
        "cannot be locked as PASS, because the gate did not pass it".to_owned()
    } else {
        return Ok(());
    };
    Err(Error::of(
        ErrorKind::Locked,
        format!("item {} {refusal}", item.key),
        "`reins status` shows what is left.",
    ))
}

/// Whether the attempt holds more than text, and JSON that reins has read once already.
fn may_be_unreadable(attempt: &Attempt) -> bool {
    let is_about_text = |question: &Question| matches!(question, Question::AlreadyPassed(tested) if tested.value.as_text().is_some());
    let mut answers = attempt.answers.iter().chain(attempt.answers_before.iter());
    answers.any(|(question, _)| !is_about_text(question))
}

impl Commit {
    /// Prepares `entry` to follow `item`, unless the ratchet forbids it.
    pub fn new(item: &StoredItem, entry: Entry) -> Result<Self> {
        check_allowed(item, &entry)?;
        let text = record::write(&entry)?;
        let turn = item.attempts.saturating_add(entry.attempt.is_some().into());
        let stored_entry = StoredEntry {
            turn,
            hash: digest([item.head.as_str(), &text]),
            text,
            earlier_content: None,
        };
        if entry.judged().is_some_and(may_be_unreadable)
            && let Err(Error { cause, .. }) = stored_entry.entry()
        {
            let cause = format!(
                "an attempt at item {} was not recorded, as it could not be read back: {cause}",
                item.key
            );
            return Err(Error::new(
                cause,
                "Report this as a bug. The Log was left as it is.",
            ));
        }
        let number = item.length.saturating_add(1);
        let earlier = if entry.is_turn() {
            Vec::new()
        } else {
            item.entries()?
        };
        Ok(Self {
            item: item.id,
            number,
            change: Change::of(item, number, &earlier, &entry),
            values: None,
            follows: item.head.clone(),
            revision: item.revision,
            content: (stored_entry.text.len() >= MIN_PACKED_ENTRY_BYTES)
                .then(|| item.content.clone()),
            stored_entry,
            entry,
        })
    }

    /// The answer that the item has once this is saved.
    pub fn answer(&self) -> Option<&Value> {
        self.change.as_ref()?.after.answer.as_ref()
    }

    /// Gives the tested `values` of that answer, for `index`. The commit is then outdated if what
    /// its verdict was told of other items no longer holds.
    pub fn carry_values(&mut self, index: PassedIndex, values: &[TestedValue]) {
        let answers = self.entry.judged().map(|attempt| &attempt.answers);
        self.values = Some(PassedValues::new(index, answers, values));
    }

    pub(super) fn values(&self) -> Option<&PassedValues> {
        self.values.as_ref()
    }

    pub(super) fn item_id(&self) -> i64 {
        self.item
    }

    /// Whether it is a lock, or something that a person did.
    pub(super) fn makes_change(&self) -> bool {
        self.change.is_some()
    }

    /// The commit of a repository that this makes the tip.
    pub fn landing(&self) -> Option<&Landing> {
        self.change.as_ref()?.landing.as_ref()
    }

    /// Brings `item` up to date once this is saved, and gives the entry back.
    pub fn apply(self, item: &mut StoredItem) -> Entry {
        item.state = self.entry.state;
        item.tries = self.entry.tries;
        item.attempts = self.stored_entry.turn;
        item.length = self.number;
        item.head = self.stored_entry.hash.clone();
        item.links.push(self.stored_entry);
        self.entry
    }

    /// A statement's parameters: the item's id, the entry's number, attempt and hash, then `more`.
    fn parameters<'a, const N: usize>(&'a self, more: [SqlValue<'a>; N]) -> Vec<SqlValue<'a>> {
        let own = [
            self.item.into(),
            self.number.into(),
            self.stored_entry.turn.into(),
            self.stored_entry.hash.as_str().into(),
        ];
        own.into_iter().chain(more).collect()
    }
}

impl Log {
    /// Appends entries in one synced transaction. A repeated commit is reported as saved again.
    ///
    /// It ends a claim with no holder on each item, and leaves any other lease.
    pub(crate) fn commit(&mut self, commits: &[&Commit]) -> Result<Committed> {
        // Packing comes first, so that no other writer waits for it.
        let mut packed = Vec::with_capacity(commits.len());
        for commit in commits {
            packed.push(match &commit.content {
                Some(content) => {
                    self.pack_entry(&commit.entry, &commit.stored_entry.text, content)?
                }
                None => PackedEntry::default(),
            });
        }
        self.transaction(access_for(commits), |log| {
            let index = log.lock_index_of(commits)?;
            let mut still_hold = match &index {
                Some(index) => log.admit_values(index, commits)?,
                None => vec![true; commits.len()],
            };
            log.refuse_if_tip_moved(commits, &mut still_hold)?;
            let admitted = commits.iter().zip(&still_hold).filter(|(_, holds)| **holds);
            let admitted: Vec<_> = admitted.map(|(commit, _)| *commit).collect();
            let mut advanced = log.advance(&admitted)?.into_iter();

            let mut fresh = Vec::new();
            let mut outcomes = Vec::new();
            for ((commit, packed), holds) in commits.iter().zip(&packed).zip(still_hold) {
                let outcome = if holds && advanced.next() == Some(1) {
                    fresh.push((*commit, packed));
                    CommitOutcome::Saved
                } else if log.has_entry_of(commit)? {
                    CommitOutcome::Saved
                } else if holds {
                    CommitOutcome::Outrun
                } else {
                    CommitOutcome::Outdated
                };
                outcomes.push(outcome);
            }
            log.append(&fresh)?;
            if let Some(index) = &index {
                log.index_commits(index, fresh.iter().map(|(commit, _)| *commit))?;
            }
            Ok(Committed {
                outcomes,
                edition: log.current_edition()?,
            })
        })
    }

    /// Appends all of the entries or none, and says whether it did.
    pub(crate) fn commit_all(&mut self, commits: &[&Commit]) -> Result<bool> {
        if commits.len() == 1 {
            return Ok(self.commit(commits)?.outcomes == [CommitOutcome::Saved]);
        }
        let mut is_refused = false;
        let committed = self.transaction_once(access_for(commits), |log| {
            let outcomes = log.commit(commits)?.outcomes;
            is_refused = outcomes.iter().any(|it| *it != CommitOutcome::Saved);
            if is_refused {
                // Only a failure rolls a transaction back.
                return Err(Error::new("an entry was refused", "Try again.").into());
            }
            Ok(())
        });
        if is_refused {
            return Ok(false);
        }
        committed.map(|()| true)
    }

    /// A commit whose answer was lost is sent again, and then finds its own entry.
    fn has_entry_of(&mut self, commit: &Commit) -> Result<bool, StoreError> {
        let sql = "SELECT id FROM entries
                   WHERE item = ?1 AND number = ?2 AND attempt = ?3 AND hash = ?4";
        Ok(self.execute(sql, &commit.parameters([]))? > 0)
    }

    /// Moves each item on if it is still as its commit found it, and gives 1 for each that was.
    fn advance(&mut self, commits: &[&Commit]) -> Result<Vec<u64>, StoreError> {
        let sql = "UPDATE items
                   SET length = ?2, attempts = ?3, head = ?4, state = ?5, tries = ?6, rank = id,
                       lease = CASE WHEN ?5 <> 'TODO' THEN 0 WHEN lease <= 0 THEN lease
                           WHEN (SELECT item FROM claims WHERE item = ?1) = ?1 THEN lease ELSE 0 END
                   WHERE id = ?1 AND head = ?7 AND revision = ?8";
        let mut rows = Vec::with_capacity(commits.len());
        for commit in commits {
            let Commit {
                entry,
                follows,
                revision,
                ..
            } = commit;
            let state = entry.state.name().into();
            rows.push(commit.parameters([
                state,
                entry.tries.into(),
                follows.as_str().into(),
                (*revision).into(),
            ]));
        }
        self.execute_each(sql, &rows)
    }

    fn append(&mut self, commits: &[(&Commit, &PackedEntry)]) -> Result<(), StoreError> {
        let mut rows = Vec::with_capacity(commits.len());
        for (commit, packed) in commits {
            let plain = if packed.bytes.is_empty() {
                commit.stored_entry.text.as_str()
            } else {
                ""
            };
            rows.push(commit.parameters([
                plain.into(),
                SqlValue::Bytes(packed.bytes.as_slice().into()),
            ]));
            self.store_context(commit.item, commit.number, packed)?;
        }
        let sql = "INSERT INTO entries (item, number, attempt, hash, entry, packed)
                   VALUES (?1, ?2, ?3, ?4, ?5, ?6)";
        self.execute_each(sql, &rows)?;

        let mut tally = Tally::default();
        let mut changes = Vec::new();
        let mut troubled = Vec::new();
        for (commit, _) in commits {
            let Commit { item, entry, .. } = commit;
            tally.count_entry(entry);
            if entry.state.is_open() && entry.trouble().is_some() {
                troubled.push([BEHIND.into(), (*item).into()]);
            }
            if let Some(change) = &commit.change {
                tally.merge(&change.counts);
                changes.push(change);
            }
        }
        // An item in trouble waits behind the others, least recently tried first.
        let send_behind = "UPDATE items
            SET rank = ?1 + (SELECT id FROM entries WHERE item = ?2 AND number = items.length)
            WHERE id = ?2";
        self.execute_each(send_behind, &troubled)?;
        self.follow_changes(&changes)?;
        self.count(&tally)
    }

    /// The item of this key, or an error that says there is none.
    pub fn known_item(&mut self, key: &str) -> Result<StoredItem> {
        self.item(key)?.ok_or_else(|| {
            Error::of(
                ErrorKind::NotFound,
                format!("no item has the key `{key}`"),
                "`reins next` shows an open item and its key.",
            )
        })
    }
}
