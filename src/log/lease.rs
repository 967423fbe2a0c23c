//! The queue of open items, and who is working on which.
//!
//! A lease only keeps two workers from paying for the same item. Whose attempt is recorded is
//! decided by the hash chain alone, so leases are never synced to disk.

use std::ops::RangeInclusive;
use std::time::{Duration, Instant};

use super::store::{Access, SqlRow, SqlValue, StoreError};
use super::waits::FIRST_UNMET;
use super::{Log, StoredItem};
use crate::Result;

/// How often a busy run looks for leases that have ended.
const SWEEP_EVERY: Duration = Duration::from_secs(1);

const FREE: &str = "FROM items WHERE state = 'TODO' AND lease = 0";

const PARKED: i64 = i64::MAX;
const CLAIMED: i64 = PARKED - 1;

/// For how long an item is taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Lease {
    /// It is only looked at.
    None,
    /// Until this connection lets it go or ends.
    Run,
    /// For this many seconds. With no holder, it also ends at the item's next entry.
    Seconds(i64),
    /// Likewise, with no time limit.
    Lasting,
}

impl Lease {
    fn access(self) -> Access {
        match self {
            Self::None => Access::Read,
            _ => Access::Unsynced,
        }
    }
}

/// Who has an open item. A holder is the number of a connection to the Log.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum LeaseState {
    Free,
    /// Claimed until this second of the store's clock.
    ClaimedUntil(i64),
    /// Claimed with no time limit.
    Claimed,
    /// Out of the queue, until the items that it needs are finished.
    Parked,
    WorkedBy(i64),
    SetAsideBy(i64),
}

impl LeaseState {
    /// The state as the column `lease` holds it. It is one number, so that one index serves every
    /// question: claims are above zero in the order in which they end, parked items above them,
    /// and each holder has two neighbouring numbers below zero. The SQL of a commit and of a scan
    /// relies on this too.
    pub fn column(self) -> i64 {
        match self {
            Self::Free => 0,
            Self::ClaimedUntil(second) => second,
            Self::Claimed => CLAIMED,
            Self::Parked => PARKED,
            Self::WorkedBy(holder) => -2 * holder,
            Self::SetAsideBy(holder) => -2 * holder - 1,
        }
    }

    fn from_column(column: i64) -> Self {
        match column {
            0 => Self::Free,
            CLAIMED => Self::Claimed,
            PARKED => Self::Parked,
            1.. => Self::ClaimedUntil(column),
            _ if column % 2 == 0 => Self::WorkedBy(-(column / 2)),
            _ => Self::SetAsideBy(-(column / 2)),
        }
    }
}

/// Values of the column `lease`.
type LeaseRange = RangeInclusive<i64>;

/// How the open items stand.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Leases {
    /// Some can be taken.
    pub free: bool,
    /// Another loop is working on some.
    pub worked: bool,
    /// Some were claimed for a time.
    pub claimed: bool,
    /// A loop that is still running has set some aside.
    pub set_aside: bool,
    /// Some wait for other items, or were claimed with no time limit.
    pub obstructed: bool,
}

impl Log {
    /// Takes up to `count` free items from the front of the queue.
    pub(crate) fn take(&mut self, count: usize, lease: Lease) -> Result<Vec<StoredItem>> {
        let was_swept_lately = self.swept.is_some_and(|at| at.elapsed() <= SWEEP_EVERY);
        if lease != Lease::Run || !was_swept_lately {
            self.sweep()?;
        }
        let count = i64::try_from(count).unwrap_or(i64::MAX);
        self.transaction(lease.access(), |log| {
            log.take_where("ORDER BY rank LIMIT ?1", count, lease)
        })
    }

    /// Takes this item if it is open and free.
    pub(crate) fn take_item(&mut self, id: i64, lease: Lease) -> Result<Option<StoredItem>> {
        self.sweep()?;
        self.transaction(lease.access(), |log| {
            Ok(log.take_where("AND id = ?1", id, lease)?.pop())
        })
    }

    /// Takes the free items that `clause` selects, given `value` as its parameter.
    pub(super) fn take_where(
        &mut self,
        clause: &str,
        value: i64,
        lease: Lease,
    ) -> Result<Vec<StoredItem>, StoreError> {
        let state = match lease {
            Lease::None => {
                let select = format!("SELECT id {FREE} AND {FIRST_UNMET} IS NULL {clause}");
                let ids = self.numbers(&select, &[value.into()])?;
                return self.items_by_id(&ids);
            }
            Lease::Seconds(seconds) => LeaseState::ClaimedUntil(self.now()? + seconds),
            Lease::Lasting => LeaseState::Claimed,
            Lease::Run => LeaseState::WorkedBy(self.holder),
        };
        let ids = self.lock_ready(clause, value)?;
        if lease == Lease::Run {
            self.show_alive()?;
        }
        let column = state.column();
        let rows: Vec<_> = ids.iter().map(|&id| [column.into(), id.into()]).collect();
        self.execute_each("UPDATE items SET lease = ?1 WHERE id = ?2", &rows)?;
        // Most have no entries, and are read far faster without looking for any.
        let mut items = self.bare_items(&ids)?;
        let mut begun: Vec<_> = items.iter_mut().filter(|item| item.length > 0).collect();
        let begun_ids: Vec<_> = begun.iter().map(|item| item.id).collect();
        for (bare, whole) in begun.iter_mut().zip(self.items_by_id(&begun_ids)?) {
            **bare = whole;
        }
        Ok(items)
    }

    /// The ids of the free items that `clause` selects, once any that wait have been parked.
    fn lock_ready(&mut self, clause: &str, value: i64) -> Result<Vec<i64>, StoreError> {
        let lock = self.store.dialect().for_lease;
        let select = format!("SELECT id, {FIRST_UNMET} {FREE} {clause} {lock}");
        let read = |mut row: SqlRow| Ok((row.number::<i64>()?, row.starts_with_null()));
        loop {
            let free = self.query(&select, &[value.into()], read)?;
            let ids: Vec<i64> = free.iter().map(|(id, _)| *id).collect();
            if free.iter().all(|(_, is_ready)| *is_ready) {
                return Ok(ids);
            }
            self.park(&ids)?;
        }
    }

    /// Lets go of items that this run took: `freed` go back to the queue, and `set_aside` stay out
    /// of it while this run lasts, even if they were claimed for a time.
    pub(crate) fn release(&mut self, freed: &[i64], set_aside: &[i64]) -> Result<()> {
        let own = LeaseState::WorkedBy(self.holder).column();
        let mut rows: Vec<[SqlValue; 3]> = Vec::new();
        for (ids, state) in [
            (freed, LeaseState::Free),
            (set_aside, LeaseState::SetAsideBy(self.holder)),
        ] {
            for &id in ids {
                rows.push([state.column().into(), id.into(), own.into()]);
            }
        }
        if rows.is_empty() {
            return Ok(());
        }
        let sql = "UPDATE items SET lease = ?1
                   WHERE id = ?2 AND (lease IN (?3, 0) OR (lease > 0 AND ?1 <> 0))";
        self.transaction(Access::Unsynced, |log| {
            log.execute_each(sql, &rows).map(drop)
        })
    }

    /// Frees all that this run is working on, and with `set_aside` what it set aside too.
    pub(crate) fn release_all(&mut self, set_aside: bool) -> Result<()> {
        let worked = LeaseState::WorkedBy(self.holder).column();
        let lowest = if set_aside {
            LeaseState::SetAsideBy(self.holder).column()
        } else {
            worked
        };
        self.free(&[lowest..=worked])
    }

    /// Frees the items whose leases have ended, and says which kinds remain.
    pub fn sweep(&mut self) -> Result<Leases> {
        let (leases, ended) = self.transaction(Access::Read, Self::survey_leases)?;
        self.free(&ended)?;
        self.swept = Some(Instant::now());
        Ok(leases)
    }

    /// The kinds of lease that are in force, and the ranges of those that have ended.
    pub(super) fn survey_leases(&mut self) -> Result<(Leases, Vec<LeaseRange>), StoreError> {
        let mut leases = Leases::default();
        let mut ended = Vec::new();

        // Each step jumps to the next holder's value, so the cost does not grow with the items.
        let mut unseen_from = i64::MIN;
        while let Some(column) = self.lowest_lease(unseen_from..=-1)? {
            match LeaseState::from_column(column) {
                LeaseState::WorkedBy(holder) if self.is_alive(holder)? => {
                    leases.worked |= holder != self.holder;
                }
                LeaseState::SetAsideBy(holder) if self.is_alive(holder)? => leases.set_aside = true,
                _ => ended.push(column..=column),
            }
            unseen_from = column + 1;
        }

        let now = self.now()?;
        if self.lowest_lease(1..=now)?.is_some() {
            ended.push(1..=now);
        }
        leases.claimed = self.lowest_lease(now + 1..=CLAIMED - 1)?.is_some();
        leases.obstructed = self.lowest_lease(CLAIMED..=PARKED)?.is_some();
        leases.free = !ended.is_empty() || self.lowest_lease(0..=0)?.is_some();
        Ok((leases, ended))
    }

    /// Lets others see that this connection's holder is alive, for as long as it is.
    pub(super) fn show_alive(&mut self) -> Result<(), StoreError> {
        if !self.holding {
            self.store.hold(self.holder)?;
            self.holding = true;
        }
        Ok(())
    }

    pub(super) fn is_alive(&mut self, holder: i64) -> Result<bool, StoreError> {
        Ok(holder == self.holder || self.store.is_held(holder)?)
    }

    fn lowest_lease(&mut self, range: LeaseRange) -> Result<Option<i64>, StoreError> {
        let sql = "SELECT lease FROM items WHERE state = 'TODO' AND lease BETWEEN ?1 AND ?2
                   ORDER BY lease LIMIT 1";
        Ok(self.numbers(sql, &bounds(&range))?.pop())
    }

    fn free(&mut self, ranges: &[LeaseRange]) -> Result<()> {
        if ranges.is_empty() {
            return Ok(());
        }
        let rows: Vec<_> = ranges.iter().map(bounds).collect();
        let sql = "UPDATE items SET lease = 0 WHERE state = 'TODO' AND lease BETWEEN ?1 AND ?2";
        self.transaction(Access::Unsynced, |log| {
            log.execute_each(sql, &rows).map(drop)
        })
    }

    /// The store's clock, which all the workers share.
    fn now(&mut self) -> Result<i64, StoreError> {
        let mut seconds = self.numbers(self.store.dialect().now, &[])?;
        Ok(seconds.pop().unwrap_or(0))
    }
}

fn bounds(range: &LeaseRange) -> [SqlValue<'static>; 2] {
    [(*range.start()).into(), (*range.end()).into()]
}
