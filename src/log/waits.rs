//! Which items must be finished before which.
//!
//! Each row of `waits` says whether the item that it needs is finished, so whether an item may
//! start is one look in an index, however many it needs. An item that may not is parked outside the
//! queue, and costs nothing until one that it needs is locked, decided on or opened again.
//!
//! Parking is only a short cut: whoever takes an item looks at its waits first. So any code may set
//! an item free.

use super::lease::LeaseState;
use super::standing::ReviewedRound;
use super::store::{SqlRow, SqlValue, StoreError};
use super::{Change, Log, ReviewState, Scan, Standing};
use crate::Result;
use crate::turn::State;

const INSERT: &str = "INSERT INTO waits (item, needs, met) VALUES (?1, ?2, 0)";
const DELETE: &str = "DELETE FROM waits WHERE item = ?1 AND needs = ?2";
const MARK: &str = "UPDATE waits SET met = ?2 WHERE needs = ?1 AND met <> ?2";

/// An item that the row of `items` still needs, or null. It is no `EXISTS`, which PostgreSQL may
/// answer by reading the whole table.
pub(super) const FIRST_UNMET: &str =
    "(SELECT needs FROM waits WHERE item = items.id AND met = 0 LIMIT 1)";

/// What an item needs while the row that it was made from is withdrawn. No item has this id.
pub(super) const ITS_SOURCE: i64 = 0;
/// What an item needs while its request is in a batch. No item has this id either.
pub(super) const ITS_REPLY: i64 = -1;

/// That one item may not start before another is finished. Both are ids.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Dependency {
    pub item: i64,
    pub needs: i64,
}

/// Whether the items that need this one may start.
fn is_finished(standing: &Standing) -> bool {
    let is_rejected = standing.review == Some(ReviewState::Rejected);
    standing.answer.is_some() || (standing.state == State::Skipped && !is_rejected)
}

impl Log {
    /// Tells the items that need any of these that they are now finished, or no longer are.
    pub(super) fn update_waits(&mut self, changes: &[&Change]) -> Result<(), StoreError> {
        let any_wait = "SELECT item FROM waits WHERE needs > ?1 LIMIT 1";
        if changes.is_empty() || self.execute(any_wait, &[ITS_SOURCE.into()])? == 0 {
            return Ok(());
        }
        let (mut needed, mut marks) = (Vec::new(), Vec::new());
        for change in changes {
            let is_met = is_finished(&change.after);
            if is_met != is_finished(&change.before) {
                needed.push(SqlValue::from(change.item));
                marks.push(mark(change.item, is_met));
            }
        }
        self.execute_each(MARK, &marks)?;

        // With RETURNING, SQLite would make a temporary table for each, which costs more than a turn.
        let select = "SELECT item FROM waits WHERE needs = ?1";
        let batch: Vec<_> = needed.chunks(1).collect();
        let mut dependants = Vec::new();
        self.run_sql(select, &batch, &mut |mut row| {
            row.number().map(|item| dependants.push(item))
        })?;
        self.park_or_wake(dependants)
    }

    /// Of these items, parks those that wait and frees those that no longer do.
    fn park_or_wake(&mut self, mut ids: Vec<i64>) -> Result<(), StoreError> {
        ids.sort_unstable();
        ids.dedup();
        // This locks each row, parked or not. Of two workers that each finish an item which it
        // needs, the second therefore sees the work of the first when it comes to park.
        let wake = "UPDATE items SET lease = CASE WHEN lease = ?2 THEN 0 ELSE lease END
                    WHERE id = ?1 AND state = 'TODO'";
        self.execute_each(wake, &with_parked(&ids))?;
        self.park(&ids)
    }

    /// Takes out of the queue those of these free items that wait.
    pub(super) fn park(&mut self, ids: &[i64]) -> Result<(), StoreError> {
        let sql = format!(
            "UPDATE items SET lease = ?2
             WHERE id = ?1 AND state = 'TODO' AND lease = 0 AND {FIRST_UNMET} IS NOT NULL"
        );
        self.execute_each(&sql, &with_parked(ids)).map(drop)
    }

    fn replace_waits(&mut self, wanted: &[Dependency]) -> Result<(), StoreError> {
        let read = |mut row: SqlRow| {
            Ok(Dependency {
                item: row.number()?,
                needs: row.number()?,
            })
        };
        let select = "SELECT item, needs FROM waits WHERE needs > ?1";
        let mut stored = self.query(select, &[ITS_SOURCE.into()], read)?;
        stored.sort_unstable();
        let removed = difference(&stored, wanted);
        let added = difference(wanted, &stored);

        self.execute_for_each_dependency(DELETE, &removed)?;
        self.execute_for_each_dependency(INSERT, &added)?;

        let mut needed: Vec<i64> = added.iter().map(|dependency| dependency.needs).collect();
        needed.sort_unstable();
        needed.dedup();
        // A worker that is finishing one of these has either committed, or will see the new waits.
        let lock = self.store.dialect().for_lease.replace("SKIP LOCKED", "");
        let select = format!("SELECT length FROM items WHERE id = ?1 {lock}");
        for needs in needed {
            let has_entries = self.numbers(&select, &[needs.into()])? != [0];
            if has_entries {
                for item in self.items_by_id(&[needs])? {
                    let standing = Standing::of(&ReviewedRound::of(&item.entries()?));
                    self.execute(MARK, &mark(needs, is_finished(&standing)))?;
                }
            }
        }
        let changed = removed.iter().chain(&added);
        self.park_or_wake(changed.map(|dependency| dependency.item).collect())
    }

    fn set_withdrawn(&mut self, item: i64, is_withdrawn: bool) -> Result<(), StoreError> {
        let values = [item.into(), ITS_SOURCE.into()];
        self.execute(DELETE, &values)?;
        if is_withdrawn {
            self.execute(INSERT, &values)?;
        }
        self.park_or_wake(vec![item])
    }

    /// Keeps these items from being worked on while they are in a batch, or ends that.
    pub(super) fn set_batched(
        &mut self,
        ids: Vec<i64>,
        is_batched: bool,
    ) -> Result<(), StoreError> {
        let wait = |&item: &i64| Dependency {
            item,
            needs: ITS_REPLY,
        };
        let waits: Vec<_> = ids.iter().map(wait).collect();
        self.execute_for_each_dependency(DELETE, &waits)?;
        if is_batched {
            self.execute_for_each_dependency(INSERT, &waits)?;
        }
        self.park_or_wake(ids)
    }

    fn execute_for_each_dependency(
        &mut self,
        sql: &str,
        dependencies: &[Dependency],
    ) -> Result<(), StoreError> {
        let rows: Vec<[SqlValue; 2]> = dependencies
            .iter()
            .map(|dependency| [dependency.item.into(), dependency.needs.into()])
            .collect();
        self.execute_each(sql, &rows).map(drop)
    }
}

impl Scan<'_> {
    /// Makes these, which are sorted and distinct, the Log's only dependencies.
    pub fn set_dependencies(&mut self, dependencies: &[Dependency]) -> Result<()> {
        let replaced = self.log().replace_waits(dependencies);
        replaced.map_err(StoreError::into_error)
    }

    /// Keeps an item from being worked on while what it was made from is withdrawn, or ends that.
    pub fn set_withdrawn(&mut self, id: i64, is_withdrawn: bool) -> Result<()> {
        let done = self.log().set_withdrawn(id, is_withdrawn);
        done.map_err(StoreError::into_error)
    }
}

/// Those of `these` that are not among the sorted `others`.
fn difference(these: &[Dependency], others: &[Dependency]) -> Vec<Dependency> {
    let is_missing = |dependency: &Dependency| others.binary_search(dependency).is_err();
    these.iter().copied().filter(is_missing).collect()
}

/// The parameters with which [`MARK`] records whether the item `needs` is finished.
fn mark(needs: i64, is_met: bool) -> [SqlValue<'static>; 2] {
    [needs.into(), i64::from(is_met).into()]
}

/// For each id, the parameters of a statement that names it and the lease of a parked item.
fn with_parked(ids: &[i64]) -> Vec<[SqlValue<'static>; 2]> {
    let parked = LeaseState::Parked.column();
    ids.iter().map(|&id| [id.into(), parked.into()]).collect()
}
