//! What a lock, a decision, a draw or a redo changes, and the tables that follow it.

use super::standing::{ReviewState, ReviewedRound};
use super::store::{SqlValue, StoreError};
use super::{Landing, Log, StoredItem, Tally};
use crate::turn::{Entry, Mark, State};
use crate::value::Value;

/// Where an item stands in its newest round.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Standing {
    pub state: State,
    /// As [`Conclusion::answer`](super::Conclusion::answer).
    pub answer: Option<Value>,
    /// `None` if nobody need look at it, and nobody has.
    pub review: Option<ReviewState>,
    /// Whether it was drawn for a sample.
    pub is_drawn: bool,
}

impl Standing {
    pub(super) fn of(round: &ReviewedRound) -> Self {
        let attempt = round.shown_attempt().filter(|_| round.has_answer());
        Self {
            state: round.state(),
            answer: attempt.and_then(|attempt| attempt.submission.clone()),
            review: round.review_state(),
            is_drawn: round.is_drawn,
        }
    }
}

/// What one entry does to its item. An attempt that leaves the item open makes none.
#[derive(Clone, Debug)]
pub struct Change {
    /// The item's id.
    pub item: i64,
    pub before: Standing,
    pub after: Standing,
    /// What it adds to the tally, beyond [`Tally::count_entry`].
    pub counts: Tally,
    /// The commit that it makes the tip of the repository.
    pub landing: Option<Landing>,
    /// Whether the results gain, change or lose the item's line.
    alters_results: bool,
}

impl Change {
    /// What `entry` does as the entry `number` of `item`. For an entry that a turn saved, the
    /// `earlier` ones may be left out.
    pub fn of(item: &StoredItem, number: u32, earlier: &[Entry], entry: &Entry) -> Option<Self> {
        if entry.is_turn() && entry.state.is_open() {
            return None;
        }
        let round = ReviewedRound::of(earlier);
        let before = Standing::of(&round);
        let round_after = ReviewedRound::of(earlier.iter().chain([entry]));
        let after = Standing::of(&round_after);
        let shown = round_after
            .shown_attempt()
            .filter(|_| after.answer.is_some());
        let new_answer = entry
            .judged()
            .filter(|own| shown.is_some_and(|it| std::ptr::eq(it, *own)));

        let mut counts = Tally::default();
        counts.count_review(&before, -1);
        counts.count_review(&after, 1);
        if let Some(lock) = round.lock().filter(|_| entry.is_redo()) {
            // The sample keeps the decision, or redoing the wrong PASSes would hide their rate.
            counts.count_lock(lock, -1);
        } else {
            counts.count_sampled(before.review.filter(|_| before.is_drawn), -1);
            counts.count_sampled(after.review.filter(|_| after.is_drawn), 1);
        }
        Some(Self {
            item: item.id,
            before,
            after,
            counts,
            landing: new_answer.and_then(|attempt| Landing::of(item.id, number, attempt)),
            alters_results: entry.mark != Some(Mark::Drawn),
        })
    }
}

impl Log {
    /// Brings the tables that are derived from locks and decisions up to date, in the transaction
    /// that commits them.
    pub(super) fn follow_changes(&mut self, changes: &[&Change]) -> Result<(), StoreError> {
        self.add_conclusions(changes)?;
        self.update_waits(changes)?;
        self.end_old_claims(changes)?;
        for landing in changes.iter().filter_map(|change| change.landing.as_ref()) {
            self.land(landing)?;
        }
        self.update_reviews(changes)
    }

    /// Each change gets a new place among the conclusions, which outdates the item's earlier ones.
    fn add_conclusions(&mut self, changes: &[&Change]) -> Result<(), StoreError> {
        let mut revisited = Vec::new();
        let mut rows = Vec::new();
        for change in changes.iter().filter(|change| change.alters_results) {
            let item = SqlValue::from(change.item);
            if !change.before.state.is_open() {
                revisited.push([item.clone()]);
            }
            // An item that is open again has no line, so its place is outdated from the start.
            rows.push([item, i64::from(change.after.state.is_open()).into()]);
        }
        let outdate = "UPDATE conclusions SET outdated = 1 WHERE item = ?1 AND outdated = 0";
        self.execute_each(outdate, &revisited)?;
        let add = "INSERT INTO conclusions (item, outdated) VALUES (?1, ?2)";
        self.execute_each(add, &rows).map(drop)
    }

    fn update_reviews(&mut self, changes: &[&Change]) -> Result<(), StoreError> {
        let mut removed = Vec::new();
        let mut added = Vec::new();
        for change in changes {
            let item = SqlValue::from(change.item);
            if change.before.review.is_some() {
                removed.push([item.clone()]);
            }
            if let Some(review) = change.after.review {
                let drawn = i64::from(change.after.is_drawn);
                added.push([item, review.name().into(), drawn.into()]);
            }
        }
        self.execute_each("DELETE FROM reviews WHERE item = ?1", &removed)?;
        let add = "INSERT INTO reviews (item, standing, drawn) VALUES (?1, ?2, ?3)";
        self.execute_each(add, &added).map(drop)
    }
}
