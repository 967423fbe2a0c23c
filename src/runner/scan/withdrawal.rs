//! Items that were made from something which is no longer there.
//!
//! An item whose row is deleted simply stays. But a piece past the end of a shortened text, or an
//! item made from an answer that was rejected, must not pass for a result. It is *withdrawn*: stale
//! if it is locked, and not worked on if it is open. That ends when its row is made again.
//!
//! A task that is ticked or deleted is withdrawn too, so that nobody pays for it. Its result stands
//! if it has one, since ticking is what people do to finished tasks.

use super::merge::MergeOutcome;
use super::source::ItemSource;
use crate::Result;
use crate::items::REPEAT;
use crate::log::{NewItem, Scan, StoredItem};
use crate::turn::SourceSetting;

/// Which items a scan withdraws when no row claims them.
enum Withdraws {
    None,
    All,
    /// All, but their results stand, and so does the work that has begun.
    Tasks,
    /// Those that are not numbered from 1 to this.
    RepeatsPast(usize),
}

pub(super) struct Withdrawal {
    withdraws: Withdraws,
    /// The ids of the items that were withdrawn before this scan, in order.
    earlier: Vec<i64>,
}

impl Withdrawal {
    pub fn new(scan: &mut Scan, source: ItemSource) -> Result<Self> {
        let setting = source.setting();
        let withdraws = if setting.feed().is_some() || setting.chunk().is_some() {
            Withdraws::All
        } else if matches!(setting, SourceSetting::Tasks { .. }) {
            Withdraws::Tasks
        } else {
            let repeat = source.documents.quest.settings.repeat;
            repeat.map_or(Withdraws::None, Withdraws::RepeatsPast)
        };
        Ok(Self {
            withdraws,
            earlier: scan.withdrawn()?,
        })
    }

    /// Whether this quest's items are ever withdrawn.
    pub fn applies(&self) -> bool {
        !matches!(self.withdraws, Withdraws::None)
    }

    pub fn is_withdrawn(&self, id: i64) -> bool {
        self.earlier.binary_search(&id).is_ok()
    }

    /// Takes back an item that a row has claimed.
    pub fn restore(&self, scan: &mut Scan, id: i64) -> Result<()> {
        if self.is_withdrawn(id) && !scan.is_preview() {
            scan.set_withdrawn(id, false)?;
        }
        Ok(())
    }

    /// Withdraws an item that no row of its source has claimed.
    pub fn withdraw(
        &self,
        scan: &mut Scan,
        item: &StoredItem,
        merged: &mut MergeOutcome,
    ) -> Result<()> {
        let content = item.value()?;
        if let Withdraws::RepeatsPast(count) = self.withdraws
            && (content.field(REPEAT).as_number()).is_some_and(|number| number <= count.into())
        {
            return Ok(());
        }
        let is_task = matches!(self.withdraws, Withdraws::Tasks);
        // An agent that ticks its own task must still get past the gate.
        if is_task && item.state.is_open() && scan.log().holder_of(item.id)?.is_some() {
            merged.is_incomplete = true;
            return Ok(());
        }
        if !self.is_withdrawn(item.id) && !scan.is_preview() {
            scan.set_withdrawn(item.id, true)?;
        }
        if is_task {
            return Ok(());
        }
        // There is no newer row, so a redo opens it as it is, to wait for one.
        let same = NewItem::new(item.key.clone(), item.file.clone(), content);
        if item.state.is_open() {
            // This outruns a reply that is on its way. One from a loop is marked by a later scan.
            merged.is_incomplete |= !scan.correct(item, &same)?;
        } else if !item.stale {
            scan.set_stale(item, Some(&same))?;
            merged.count_change(&item.key);
        }
        Ok(())
    }
}
