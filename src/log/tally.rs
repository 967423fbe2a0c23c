//! Counts that are kept as the Log grows, so that reading them costs the same at any size.

mod cost;

use std::collections::BTreeMap;

use super::standing::ReviewState;
use super::store::{Access, SqlValue, StoreError};
use super::{Log, Standing};
use crate::Result;
use crate::turn::{Entry, State};
use crate::value::{Text, text};

/// What a Log holds, or what some entries add to it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Tally(BTreeMap<Text, i64>);

const ITEMS: &str = "items";
const STALE: &str = "stale";
const ATTEMPTS: &str = "attempts";
const PROMPT_TOKENS: &str = "prompt tokens";
const REPLY_TOKENS: &str = "reply tokens";
const CAUSE: &str = "root cause ";
const PASS: &str = "pass at ";
const REVIEW: &str = "review ";
const DISPUTED: &str = "disputed passes";
const SAMPLED_RIGHT: &str = "sampled right";
const SAMPLED_WRONG: &str = "sampled wrong";

/// How many items wait for people, and how the others that people looked at were decided.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct ReviewCounts {
    /// Those that need a decision, or another that agrees.
    pub waiting: u64,
    /// Those whose answer was accepted as it was.
    pub accepted: u64,
    /// Those that were given another answer.
    pub corrected: u64,
    /// Those whose answer was rejected.
    pub rejected: u64,
}

impl ReviewCounts {
    /// How many were accepted, corrected or rejected.
    pub fn decided(&self) -> u64 {
        self.accepted + self.corrected + self.rejected
    }
}

impl Tally {
    /// How many items there are.
    pub fn total(&self) -> u64 {
        self.get(ITEMS)
    }

    /// How many items are in this state.
    pub fn in_state(&self, state: State) -> u64 {
        if state.is_open() {
            self.total().saturating_sub(self.concluded())
        } else {
            self.get(state.name())
        }
    }

    /// Each state's name and count, and then the total's.
    pub fn by_state(&self) -> impl Iterator<Item = (&'static str, u64)> {
        State::ALL
            .into_iter()
            .map(|state| (state.name(), self.in_state(state)))
            .chain([("TOTAL", self.total())])
    }

    /// How many items are locked.
    pub fn concluded(&self) -> u64 {
        State::ALL.iter().map(|state| self.get(state.name())).sum()
    }

    /// How many locked items have a row that has changed since.
    pub fn stale(&self) -> u64 {
        self.get(STALE)
    }

    /// How many attempts were recorded, trouble included.
    pub fn attempts(&self) -> u64 {
        self.get(ATTEMPTS)
    }

    /// The tokens of all the prompts, and of all the replies.
    pub fn tokens(&self) -> (u64, u64) {
        (self.get(PROMPT_TOKENS), self.get(REPLY_TOKENS))
    }

    /// How many attempts had each root cause, commonest first.
    pub fn root_causes(&self) -> Vec<(&str, u64)> {
        let mut causes: Vec<_> = self.under(CAUSE).collect();
        causes.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
        causes
    }

    /// How many items passed at their first attempt, their second... Trouble is not counted.
    pub fn passes(&self) -> BTreeMap<u32, u64> {
        self.under(PASS)
            .filter_map(|(attempt, count)| Some((attempt.parse().ok()?, count)))
            .collect()
    }

    /// How many items wait for people, and how many they have decided.
    pub fn reviews(&self) -> ReviewCounts {
        let count = |state: ReviewState| self.get(&format!("{REVIEW}{}", state.name()));
        ReviewCounts {
            waiting: count(ReviewState::Waiting),
            accepted: count(ReviewState::Accepted),
            corrected: count(ReviewState::Corrected),
            rejected: count(ReviewState::Rejected),
        }
    }

    /// How many PASS items have no answer, because somebody rejected or disputes it.
    pub fn disputed_passes(&self) -> u64 {
        self.get(DISPUTED)
    }

    /// How many PASSes that were drawn for a sample people found right, and how many wrong.
    pub(super) fn sampled(&self) -> (u64, u64) {
        (self.get(SAMPLED_RIGHT), self.get(SAMPLED_WRONG))
    }

    pub(crate) fn count_items(&mut self, items: u64) {
        self.add(ITEMS, items);
    }

    /// Counts items that have become stale, or with a negative number have stopped being so.
    pub(crate) fn count_stale(&mut self, change: i64) {
        self.shift(STALE, change);
    }

    /// Counts what people have made of an item, or with a `sign` of -1 takes it back.
    pub(super) fn count_review(&mut self, standing: &Standing, sign: i64) {
        let Some(review) = standing.review else {
            return;
        };
        self.shift(&format!("{REVIEW}{}", review.name()), sign);
        if standing.state == State::Pass && standing.answer.is_none() {
            self.shift(DISPUTED, sign);
        }
    }

    /// Likewise for a PASS that was drawn for a sample.
    pub(super) fn count_sampled(&mut self, state: Option<ReviewState>, sign: i64) {
        match state {
            Some(ReviewState::Accepted) => self.shift(SAMPLED_RIGHT, sign),
            Some(ReviewState::Corrected | ReviewState::Rejected) => self.shift(SAMPLED_WRONG, sign),
            Some(ReviewState::Waiting) | None => {}
        }
    }

    /// Counts what holds of an item while `lock` locks it. A redo takes it back with a `sign` of -1.
    pub(super) fn count_lock(&mut self, lock: &Entry, sign: i64) {
        self.shift(lock.state.name(), sign);
        if lock.state == State::Pass {
            self.shift(&format!("{PASS}{}", lock.tries.saturating_add(1)), sign);
        }
    }

    /// Adds the counts of `other` to these.
    pub(crate) fn merge(&mut self, other: &Self) {
        for (name, amount) in &other.0 {
            self.shift(name, *amount);
        }
    }

    /// Counts an entry's lock and its attempt. An attempt counts for good, in whatever round.
    pub(crate) fn count_entry(&mut self, entry: &Entry) {
        if entry.is_lock() {
            self.count_lock(entry, 1);
        }
        if let Some(cause) = entry
            .verdict()
            .and_then(|verdict| verdict.root_cause.as_ref())
        {
            self.add(&format!("{CAUSE}{}", text::truncate(cause, 200)), 1);
        }
        if let Some(attempt) = &entry.attempt {
            self.add(ATTEMPTS, 1);
            self.count_usage(attempt);
        }
    }

    /// A count of zero is not kept, so that equal tallies are equal maps.
    fn shift(&mut self, name: &str, change: i64) {
        let count = self.0.entry(name.into()).or_default();
        *count += change;
        if *count == 0 {
            self.0.remove(name);
        }
    }

    fn add(&mut self, name: &str, amount: u64) {
        if amount > 0 {
            // A service may claim any number of tokens, and the sum must not overflow in SQL.
            *self.0.entry(name.into()).or_default() +=
                i64::from(u32::try_from(amount).unwrap_or(u32::MAX));
        }
    }

    fn get(&self, name: &str) -> u64 {
        self.0.get(name).map_or(0, |count| count.unsigned_abs())
    }

    fn under(&self, prefix: &str) -> impl Iterator<Item = (&str, u64)> {
        self.0.iter().filter_map(move |(name, count)| {
            Some((name.strip_prefix(prefix)?, count.unsigned_abs()))
        })
    }
}

/// As `status --json` prints it.
impl serde::Serialize for Tally {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(
            self.by_state()
                .chain((self.stale() > 0).then_some((STALE, self.stale()))),
        )
    }
}

impl Log {
    pub fn tally(&mut self) -> Result<Tally> {
        let sql = "SELECT name, CAST(sum(amount) AS BIGINT) FROM counters GROUP BY name";
        let counts = self.transaction(Access::Read, |log| {
            log.query(sql, &[], |mut row| Ok((row.text()?.into(), row.number()?)))
        })?;
        let mut tally = Tally(counts.into_iter().collect());
        tally.0.retain(|_, count| *count != 0);
        tally.count_stale(
            self.previewed_staleness
                .values()
                .map(|stale| if *stale { 1 } else { -1 })
                .sum(),
        );
        Ok(tally)
    }

    /// Rows are written in the order of their names, so two workers cannot deadlock on them.
    pub(super) fn count(&mut self, more: &Tally) -> Result<(), StoreError> {
        let sql = "INSERT INTO counters (name, shard, amount) VALUES (?1, ?2, ?3)
                   ON CONFLICT (name, shard) DO UPDATE SET amount = counters.amount + ?3";
        let shard = self.holder % self.store.dialect().shards;
        let rows: Vec<[SqlValue; 3]> = more
            .0
            .iter()
            .map(|(name, amount)| [name.as_str().into(), shard.into(), (*amount).into()])
            .collect();
        self.execute_each(sql, &rows).map(drop)
    }
}
