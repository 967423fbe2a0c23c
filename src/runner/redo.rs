//! Opening a new round of some locked items.

use serde::Serialize;

use super::passed::PendingValues;
use super::records::stamp;
use super::review::name_of_person;
use super::scan::{Work, update_order};
use super::session::Session;
use crate::gate::Outcome;
use crate::load::now;
use crate::log::{Conclusion, ReviewList, StoredItem};
use crate::turn::State;
use crate::value::Text;
use crate::{Error, ErrorKind, Result};

/// So many items are read, judged and opened at a time.
const BATCH_ITEMS: usize = 256;
/// How many keys are named.
const MAX_NAMED: usize = 20;

/// Which items to redo. An item must meet every condition that is given, and one must be given.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Redo {
    /// It has one of these keys. Only this reopens an item that a person has corrected.
    pub keys: Vec<String>,
    /// It is in one of these states.
    pub states: Vec<State>,
    /// People rejected it.
    pub rejected: bool,
    /// It is stale: its row has changed since it was locked.
    pub changed: bool,
    /// It has an answer, which today's gate would FAIL.
    pub failing: bool,
    /// Only count the items, and change nothing.
    pub dry_run: bool,
    /// The person's name. By default it is the user's.
    pub by: Option<String>,
}

/// What a redo did, or in a dry run would do.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Redone {
    /// How many items were opened.
    pub opened: u64,
    /// The first few of the keys that were chosen.
    #[serde(skip)]
    pub keys: Vec<Text>,
    /// How many were left locked only because a person has corrected them.
    #[serde(skip_serializing_if = "is_zero")]
    pub corrected: u64,
    /// How many answers were left locked because the gate could give no verdict on them.
    #[serde(skip_serializing_if = "is_zero")]
    pub unjudged: u64,
}

fn is_zero(count: &u64) -> bool {
    *count == 0
}

impl Session {
    /// Opens a new round of the chosen items, each with all its tries. A stale item takes its row
    /// as it is now. Earlier rounds stay in the Log.
    pub fn redo(&mut self, redo: &Redo) -> Result<Redone> {
        redo.check()?;
        let by = name_of_person(redo.by.as_deref())?;
        self.records.required_log()?;
        if redo.dry_run {
            self.records.check_documents(&self.runtime)?;
            if redo.changed {
                self.records.compare_with_files(true)?;
            }
        } else {
            self.prepare(Work::AllItems)?;
        }

        let mut redone = Redone::default();
        let worked = self.redo_candidates(redo).and_then(|ids| {
            let mut batches = ids.chunks(BATCH_ITEMS);
            batches.try_for_each(|ids| self.redo_batch(ids, redo, &by, &mut redone))
        });
        if !redo.dry_run && redone.opened > 0 {
            self.refresh_results();
        }
        // A stale item's new row may name other items to wait on.
        let source = self.runtime.source();
        if !redo.dry_run && source.documents.quest.settings.order_field().is_some() {
            self.records
                .log()?
                .scan(|scan| update_order(scan, source))?;
        }
        worked.map(|()| redone)
    }

    /// The ids of the items that meet every condition but `failing`.
    fn redo_candidates(&mut self, redo: &Redo) -> Result<Vec<i64>> {
        let mut ids = Vec::new();
        let mut consider = |item: StoredItem| {
            if redo.may_choose(&item)? {
                ids.push(item.id);
            }
            Ok(())
        };
        if redo.keys.is_empty() && redo.rejected {
            let list = ReviewList::Rejected;
            let mut page = self.records.reviews(list, 0, BATCH_ITEMS)?;
            while let Some(last) = page.last().map(|item| item.id) {
                page.into_iter().try_for_each(&mut consider)?;
                page = self.records.reviews(list, last, BATCH_ITEMS)?;
            }
        } else if redo.keys.is_empty() {
            let only_state = redo.states.first().filter(|_| redo.states.len() == 1);
            self.records.each_item(only_state.copied(), &mut consider)?;
        }
        for key in &redo.keys {
            consider(self.records.item(key)?)?;
        }
        ids.sort_unstable();
        ids.dedup();
        Ok(ids)
    }

    fn redo_batch(
        &mut self,
        ids: &[i64],
        redo: &Redo,
        by: &Text,
        redone: &mut Redone,
    ) -> Result<()> {
        let mut chosen = Vec::new();
        for item in self.records.log()?.items_with_ids(ids)? {
            // It may have changed since it was found.
            if !redo.may_choose(&item)? {
                continue;
            }
            let conclusion = Conclusion::of(&item)?;
            if redo.failing && !self.is_failing(&item, &conclusion, redone)? {
                continue;
            }
            if conclusion.has_correction() && redo.keys.is_empty() {
                redone.corrected += 1;
            } else {
                chosen.push(item);
            }
        }
        let room = MAX_NAMED - redone.keys.len();
        let keys = chosen.iter().map(|item| item.key.clone());
        redone.keys.extend(keys.take(room));

        if redo.dry_run {
            redone.opened += chosen.len() as u64;
        } else if !chosen.is_empty() {
            let log = self.records.log()?;
            let stamp = stamp(log, self.runtime.edition.clone());
            redone.opened += log.reopen(&chosen, &stamp, by)?;
        }
        Ok(())
    }

    /// Whether the item has an answer that the gate now fails.
    fn is_failing(
        &mut self,
        item: &StoredItem,
        conclusion: &Conclusion,
        redone: &mut Redone,
    ) -> Result<bool> {
        if let Some(repository) = self.runtime.repository()? {
            return repository.fails_on_tip(self.records.log()?, &self.blocking, item);
        }
        let attempt = conclusion.answer_attempt();
        let Some(reply) = attempt.and_then(|attempt| attempt.reply.as_ref()) else {
            return Ok(false);
        };
        let nothing_pending = PendingValues::default();
        let verdict = self
            .judge_for_decision(item, reply, &now(), &nothing_pending, &[])?
            .verdict;
        redone.unjudged += u64::from(verdict.is_none());
        Ok(verdict.is_some_and(|verdict| verdict.outcome == Outcome::Fail))
    }
}

impl Redo {
    fn check(&self) -> Result<()> {
        let has_flag = self.rejected || self.changed || self.failing;
        if has_flag || !self.keys.is_empty() || !self.states.is_empty() {
            return Ok(());
        }
        Err(Error::of(
            ErrorKind::Usage,
            "no items were chosen to redo",
            "Choose them with --key, --state, --rejected, --changed or --failing.",
        ))
    }

    /// Whether a locked item meets the conditions that need no gate.
    fn may_choose(&self, item: &StoredItem) -> Result<bool> {
        let has_state = self.states.is_empty() || self.states.contains(&item.state);
        if item.state.is_open() || !has_state || (self.changed && !item.stale) {
            return Ok(false);
        }
        if !self.rejected {
            return Ok(true);
        }
        let review = Conclusion::of(item)?.review;
        Ok(review.is_some_and(|review| !review.accepted))
    }
}
