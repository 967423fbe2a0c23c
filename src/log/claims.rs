//! Items that a person or an agent has taken with `next --claim`.
//!
//! A claim is a lease. One that has a holder also has a row in `claims`, and then outlasts a FAIL.
//! A holder has one item at a time.

use super::lease::{Lease, LeaseState};
use super::store::{Access, SqlValue, StoreError};
use super::{Change, Log, StoredItem};
use crate::Result;
use crate::value::Text;

/// Who claims an item, and for how long.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Claim<'a> {
    pub holder: Option<&'a str>,
    pub lease: Lease,
}

impl Log {
    /// Claims the item that the holder has already, or else the first free one.
    pub(crate) fn claim_next(&mut self, claim: Claim) -> Result<Option<StoredItem>> {
        if let Some(holder) = claim.holder
            && let Some(held) = self.held_by(holder)?
            && let Some(item) = self.claim_item(held.id, claim)?
        {
            return Ok(Some(item));
        }
        self.sweep()?;
        self.transaction(Access::Unsynced, |log| {
            let taken = log.take_where("ORDER BY rank LIMIT ?1", 1, claim.lease)?;
            log.record_claim(taken, claim)
        })
    }

    /// Claims this item, unless a loop has it or it waits for another. A claim that would end by
    /// itself is left to its holder. One that would not is taken over, since nothing else ends it.
    pub(crate) fn claim_item(&mut self, id: i64, claim: Claim) -> Result<Option<StoredItem>> {
        self.sweep()?;
        let end_claim = "UPDATE items SET lease = 0 WHERE id = ?1 AND lease > 0 AND
                         (lease = ?2 OR (SELECT holder FROM claims WHERE item = ?1) = ?3)";
        let values = [
            id.into(),
            LeaseState::Claimed.column().into(),
            claim.holder.unwrap_or_default().into(),
        ];
        self.transaction(Access::Unsynced, |log| {
            log.execute(end_claim, &values)?;
            let taken = log.take_where("AND id = ?1", id, claim.lease)?;
            log.record_claim(taken, claim)
        })
    }

    /// Makes the claim's holder, or nobody, the holder of the item that was `taken`, if one was.
    fn record_claim(
        &mut self,
        mut taken: Vec<StoredItem>,
        claim: Claim,
    ) -> Result<Option<StoredItem>, StoreError> {
        let Some(item) = taken.pop() else {
            return Ok(None);
        };
        self.execute("DELETE FROM claims WHERE item = ?1", &[item.id.into()])?;
        if let Some(holder) = claim.holder {
            for earlier in self.ids_held_by(holder)? {
                self.free_claimed(earlier)?;
            }
            let insert = "INSERT INTO claims (item, holder) VALUES (?1, ?2)";
            self.execute(insert, &[item.id.into(), holder.into()])?;
        }
        Ok(Some(item))
    }

    /// The open item that `holder` claimed last, unless someone else has it now. A claim that has
    /// run out still counts while the item is free.
    pub(crate) fn held_by(&mut self, holder: &str) -> Result<Option<StoredItem>> {
        let sql = "SELECT i.id FROM claims h CROSS JOIN items i
                   WHERE h.holder = ?1 AND i.id = h.item AND i.state = 'TODO' AND i.lease >= 0";
        self.transaction(Access::Read, |log| {
            let ids = log.numbers(sql, &[holder.into()])?;
            Ok(log.items_by_id(&ids)?.pop())
        })
    }

    /// The name under which this item was last claimed, if that claim has not been ended.
    pub(crate) fn holder_of(&mut self, id: i64) -> Result<Option<Text>> {
        let sql = "SELECT holder FROM claims WHERE item = ?1";
        self.transaction(Access::Read, |log| {
            let mut holders = log.query(sql, &[id.into()], |mut row| Ok(row.text()?.into()))?;
            Ok(holders.pop())
        })
    }

    /// Ends any claim on this item.
    pub(crate) fn end_claim(&mut self, id: i64) -> Result<()> {
        self.transaction(Access::Unsynced, |log| log.free_claimed(id))
    }

    /// Whoever held an item before its lock does not hold it in a new round.
    pub(super) fn end_old_claims(&mut self, changes: &[&Change]) -> Result<(), StoreError> {
        let mut reopened = changes.iter().filter(|it| it.after.state.is_open());
        reopened.try_for_each(|change| self.free_claimed(change.item))
    }

    fn ids_held_by(&mut self, holder: &str) -> Result<Vec<i64>, StoreError> {
        let sql = "SELECT item FROM claims WHERE holder = ?1";
        self.numbers(sql, &[holder.into()])
    }

    fn free_claimed(&mut self, id: i64) -> Result<(), StoreError> {
        let values: [SqlValue; 2] = [id.into(), LeaseState::Claimed.column().into()];
        let free = "UPDATE items SET lease = 0 WHERE id = ?1 AND lease BETWEEN 1 AND ?2";
        self.execute(free, &values)?;
        self.execute("DELETE FROM claims WHERE item = ?1", &[id.into()])?;
        Ok(())
    }
}
