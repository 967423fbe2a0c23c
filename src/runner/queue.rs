//! The items that a loop has leased, and which it takes next.

use std::collections::VecDeque;
use std::mem;
use std::time::{Duration, Instant};

use rustc_hash::FxHashSet;

use crate::Result;
use crate::log::{Lease, Log, StoredItem};

/// A fast loop takes more items than it needs: as many as it has lately used in this time. It thus
/// holds only a few moments' work that others could be doing.
const PREFETCH_TIME: Duration = Duration::from_millis(50);
const MAX_PREFETCH: usize = 256;

/// The ids of some items.
pub(super) type ItemIds = FxHashSet<i64>;

#[derive(Default)]
pub(super) struct Queue {
    /// Leased, and waiting for a job.
    ready: VecDeque<StoredItem>,
    /// How many more items may be begun, if there is a limit.
    allowance: Option<u64>,
    /// Under a limit, the ids of the items that were begun and then released, least recently tried
    /// first. Taking one again uses none of the allowance.
    begun: VecDeque<i64>,
    /// The ids that the Log has yet to be told are free.
    to_release: Vec<i64>,
    /// The ids that the Log has yet to be told are set aside.
    to_set_aside: Vec<i64>,
    /// How many more items than were needed were last asked for.
    prefetch: usize,
    /// When items were last asked for, and how many.
    last_lease: Option<(Instant, usize)>,
}

impl Queue {
    pub fn new(max_items: Option<u64>) -> Self {
        Self {
            allowance: max_items,
            ..Self::default()
        }
    }

    /// Whether no new item may be begun.
    pub fn is_at_limit(&self) -> bool {
        self.allowance == Some(0)
    }

    /// Up to `count` items to start turns on, beside those that are `running`.
    pub fn take(
        &mut self,
        log: &mut Log,
        count: usize,
        running: &ItemIds,
    ) -> Result<Vec<StoredItem>> {
        self.flush_releases(log)?;
        if self.ready.len() < count && !self.is_at_limit() {
            self.lease(log, count - self.ready.len(), running)?;
        }
        while self.ready.len() < count
            && self.is_at_limit()
            && let Some(id) = self.begun.pop_front()
        {
            self.ready.extend(log.take_item(id, Lease::Run)?);
        }
        let available = count.min(self.ready.len());
        Ok(self.ready.drain(..available).collect())
    }

    /// Leases the `needed` items, and more if the loop is fast, within the allowance.
    fn lease(&mut self, log: &mut Log, needed: usize, running: &ItemIds) -> Result<()> {
        let at_recent_pace = self.last_lease.map_or(0, |(then, taken)| {
            (taken as f64 * PREFETCH_TIME.div_duration_f64(then.elapsed())) as usize
        });
        // It at most doubles, since a few jobs that end together say little of the pace.
        let most = (self.prefetch * 2).clamp(1, MAX_PREFETCH);
        self.prefetch = at_recent_pace.saturating_sub(needed).min(most);

        let mut wanted = needed + self.prefetch;
        self.last_lease = Some((Instant::now(), wanted));
        if let Some(allowance) = self.allowance {
            wanted = wanted.min(usize::try_from(allowance).unwrap_or(usize::MAX));
        }
        let ready: ItemIds = self.ready.iter().map(|item| item.id).collect();
        for item in log.take(wanted, Lease::Run)? {
            // A server that crashes forgets the latest leases, and offers those items again.
            if running.contains(&item.id) || ready.contains(&item.id) {
                continue;
            }
            if let Some(index) = self.begun.iter().position(|id| *id == item.id) {
                self.begun.remove(index);
            } else if let Some(allowance) = &mut self.allowance {
                *allowance -= 1;
            }
            self.ready.push_back(item);
        }
        Ok(())
    }

    /// Keeps an item that is still open, ahead of any new one.
    pub fn put_first(&mut self, item: StoredItem) {
        self.ready.push_front(item);
    }

    /// Sends an item back to the Log, to wait wherever that ranks it.
    pub fn release(&mut self, item: &StoredItem) {
        self.to_release.push(item.id);
        self.mark_begun(item.id);
    }

    /// Notes that a free item is to be worked on to its end, whatever the limit.
    pub fn mark_begun(&mut self, id: i64) {
        if self.allowance.is_some() {
            self.begun.push_back(id);
        }
    }

    /// Whether items that were begun are all that is left to take.
    pub fn has_begun_items(&self) -> bool {
        self.is_at_limit() && !self.begun.is_empty()
    }

    /// Counts against the limit some items that an earlier run began.
    pub fn use_allowance(&mut self, items: u64) {
        self.allowance = self.allowance.map(|left| left.saturating_sub(items));
    }

    /// Keeps an item from every loop until this one ends.
    pub fn set_aside(&mut self, item: &StoredItem) {
        self.to_set_aside.push(item.id);
    }

    /// Frees the items that were taken and have not been started, so that they are read afresh.
    pub fn give_back(&mut self, log: &mut Log) -> Result<()> {
        for item in mem::take(&mut self.ready) {
            self.release(&item);
        }
        self.flush_releases(log)
    }

    fn flush_releases(&mut self, log: &mut Log) -> Result<()> {
        let freed = mem::take(&mut self.to_release);
        let set_aside = mem::take(&mut self.to_set_aside);
        log.release(&freed, &set_aside)
    }
}
