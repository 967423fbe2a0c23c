//! The index behind `was already passed`: a digest of each tested value of each answer.
//!
//! It is derived from the answers, and notes the place in the conclusions up to which it is whole.
//! A commit that carries its values keeps it so. Any other lock, decision or redo leaves it behind,
//! and no verdict that consulted it is then accepted until it has caught up.

use rustc_hash::{FxHashMap, FxHashSet};

use super::store::{Access, SqlValue, StoreError};
use super::{Commit, Log, StoredItem, damaged};
use crate::Result;
use crate::eval::{Answer, Answers, Question, TestedValue};
use crate::value::{Text, Value};

/// How many changes one transaction takes in, so that other writers need not wait long.
const PAGE: usize = 1000;

const FIND: &str = "SELECT item FROM passed WHERE digest = ?1 AND item <> ?2 LIMIT 1";

type Digest = [u8; 16];

/// Names the index of one set of tests. A gate that is edited to test other values gets its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct PassedIndex(i64);

impl PassedIndex {
    /// `tests` has the name of each tested value, and whether its test ignores case.
    pub fn of(tests: &[(Text, bool)]) -> Self {
        let mut hasher = blake3::Hasher::new();
        for (name, ignoring_case) in tests {
            add_test(&mut hasher, name, *ignoring_case);
        }
        let mut id = [0; 8];
        hasher.finalize_xof().fill(&mut id);
        Self(i64::from_le_bytes(id))
    }

    fn digest(self, tested: &TestedValue) -> Digest {
        let mut hasher = blake3::Hasher::new();
        hasher.update(&self.0.to_le_bytes());
        add_test(&mut hasher, &tested.name, tested.ignoring_case);
        hasher.update(tested.value.to_json().as_bytes());
        let mut digest = Digest::default();
        hasher.finalize_xof().fill(&mut digest);
        digest
    }

    fn digests(self, values: &[TestedValue]) -> Vec<Digest> {
        let mut digests: Vec<_> = values.iter().map(|value| self.digest(value)).collect();
        digests.sort_unstable();
        digests.dedup();
        digests
    }

    fn note_name(self) -> String {
        format!("passed {:016x}", self.0)
    }
}

fn add_test(hasher: &mut blake3::Hasher, name: &str, ignoring_case: bool) {
    hasher.update(&(name.len() as u64).to_le_bytes());
    hasher.update(name.as_bytes());
    hasher.update(&[u8::from(ignoring_case)]);
}

/// What one commit has to do with an index.
#[derive(Clone, Debug)]
pub(crate) struct PassedValues {
    index: PassedIndex,
    /// Each value that its verdict asked about, and whether another item was said to have it.
    asked: Vec<(Digest, bool)>,
    /// The values of the item's answer once it is saved.
    given: Vec<Digest>,
}

impl PassedValues {
    pub fn new(index: PassedIndex, answers: Option<&Answers>, given: &[TestedValue]) -> Self {
        let mut asked = Vec::new();
        for (question, answer) in answers.into_iter().flat_map(Answers::iter) {
            if let Question::AlreadyPassed(tested) = question {
                let was_passed = *answer == Answer::Value(Value::Bool(true));
                asked.push((index.digest(tested), was_passed));
            }
        }
        Self {
            index,
            asked,
            given: index.digests(given),
        }
    }
}

/// An index that this transaction has to itself.
pub(super) struct LockedIndex {
    index: PassedIndex,
    /// The place up to which it is whole.
    place: i64,
    is_behind: bool,
}

impl Log {
    /// For each value and item's id, whether the answer of any other item has that value, as far as
    /// `index` knows.
    pub(crate) fn were_passed<'t>(
        &mut self,
        index: PassedIndex,
        asked: impl IntoIterator<Item = (&'t TestedValue, i64)>,
    ) -> Result<Vec<bool>> {
        let mut lookups = Vec::new();
        for (tested, item) in asked {
            let digest = index.digest(tested).to_vec();
            lookups.push([SqlValue::Bytes(digest.into()), item.into()]);
        }
        let found = self.transaction(Access::Read, |log| log.execute_each(FIND, &lookups))?;
        Ok(found.into_iter().map(|rows| rows > 0).collect())
    }

    /// Takes in the changes that `index` has missed. `values_of` gives the tested values of an
    /// item's answer.
    pub(crate) fn catch_up_index(
        &mut self,
        index: PassedIndex,
        values_of: impl Fn(&StoredItem) -> Result<Vec<TestedValue>>,
    ) -> Result<()> {
        let take_in_page = |log: &mut Self| {
            let locked = log.lock_index(index)?;
            let changes = log.placed_changes(locked.place, PAGE)?;
            let mut digests = FxHashMap::default();
            for (_, item) in &changes {
                digests.insert(item.id, index.digests(&values_of(item)?));
            }
            let rows: Vec<_> = digests.iter().map(|(id, it)| (*id, &it[..])).collect();
            log.forget_values(index, digests.keys().copied())?;
            log.add_values(index, &rows)?;
            if let Some((place, _)) = changes.last() {
                log.set_note(&index.note_name(), &place.to_string())?;
            }
            Ok(changes.len())
        };
        while self.transaction(Access::Unsynced, take_in_page)? == PAGE {}
        Ok(())
    }

    /// Locks the index that a batch's commits carry values for, until the transaction ends.
    pub(super) fn lock_index_of(
        &mut self,
        commits: &[&Commit],
    ) -> Result<Option<LockedIndex>, StoreError> {
        let values = commits.iter().find_map(|commit| commit.values());
        values
            .map(|values| self.lock_index(values.index))
            .transpose()
    }

    fn lock_index(&mut self, index: PassedIndex) -> Result<LockedIndex, StoreError> {
        // Writing the note is what makes other workers wait.
        let lock = "INSERT INTO notes (name, note) VALUES (?1, '0')
                    ON CONFLICT (name) DO UPDATE SET note = notes.note";
        let name = index.note_name();
        self.execute(lock, &[name.as_str().into()])?;
        let place = self.note(&name)?.and_then(|place| place.parse().ok());
        let place = place.ok_or_else(|| damaged("the index of passed values has no place"))?;
        Ok(LockedIndex {
            index,
            place,
            is_behind: self.newest_place()? > place,
        })
    }

    /// For each of a batch's commits in turn, whether all that it was told still holds once those
    /// before it are saved.
    pub(super) fn admit_values(
        &mut self,
        locked: &LockedIndex,
        commits: &[&Commit],
    ) -> Result<Vec<bool>, StoreError> {
        let mut lookups = Vec::new();
        for commit in commits {
            let asked = commit.values().into_iter().flat_map(|it| &it.asked);
            lookups.extend(asked.map(|(digest, _)| [bytes(digest), commit.item_id().into()]));
        }
        let mut found = self.execute_each(FIND, &lookups)?.into_iter();

        let mut in_batch = FxHashSet::default();
        let mut admit = |values: &PassedValues| {
            let mut holds = values.asked.is_empty() || !locked.is_behind;
            for ((digest, was_passed), rows) in values.asked.iter().zip(&mut found) {
                let is_passed = rows > 0 || in_batch.contains(digest);
                holds &= is_passed == *was_passed;
            }
            if holds {
                in_batch.extend(values.given.iter().copied());
            }
            holds
        };
        let commits = commits.iter();
        Ok(commits
            .map(|it| it.values().is_none_or(&mut admit))
            .collect())
    }

    /// Indexes the values of the commits that this transaction has appended.
    pub(super) fn index_commits<'c>(
        &mut self,
        locked: &LockedIndex,
        commits: impl Iterator<Item = &'c Commit> + Clone,
    ) -> Result<(), StoreError> {
        // An item that a turn locks was open. If a redo has left values of it, the index is behind.
        let decided = commits.clone().filter(|commit| !commit.entry.is_turn());
        self.forget_values(locked.index, decided.map(Commit::item_id))?;

        let changes: Vec<_> = commits
            .filter(|commit| commit.makes_change())
            .filter_map(|commit| Some((commit.item_id(), &commit.values()?.given[..])))
            .collect();
        self.add_values(locked.index, &changes)?;

        // Any further place is that of a change which did not come through here.
        let place = locked.place + changes.len() as i64;
        if !changes.is_empty() && self.newest_place()? == place {
            self.set_note(&locked.index.note_name(), &place.to_string())?;
        }
        Ok(())
    }

    fn forget_values(
        &mut self,
        PassedIndex(index): PassedIndex,
        items: impl Iterator<Item = i64>,
    ) -> Result<(), StoreError> {
        let rows: Vec<_> = items.map(|item| [item.into(), index.into()]).collect();
        let forget = "DELETE FROM passed WHERE item = ?1 AND tests = ?2";
        self.execute_each(forget, &rows).map(drop)
    }

    fn add_values(
        &mut self,
        PassedIndex(index): PassedIndex,
        items: &[(i64, &[Digest])],
    ) -> Result<(), StoreError> {
        let mut rows = Vec::with_capacity(items.len());
        for (item, digests) in items {
            for digest in *digests {
                rows.push([(*item).into(), index.into(), bytes(digest)]);
            }
        }
        let add = "INSERT INTO passed (item, tests, digest) VALUES (?1, ?2, ?3)";
        self.execute_each(add, &rows).map(drop)
    }

    /// The place of the last change, once every change has one.
    fn newest_place(&mut self) -> Result<i64, StoreError> {
        match self.store.dialect().place_conclusions {
            Some(place) => Ok(self.numbers(place, &[])?.pop().unwrap_or(0)),
            None => self.last_place(),
        }
    }
}

fn bytes(digest: &Digest) -> SqlValue<'_> {
    SqlValue::Bytes(digest.as_slice().into())
}
