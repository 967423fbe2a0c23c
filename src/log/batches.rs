//! Batches that are with a vendor, and the turns that wait for their replies.
//!
//! Unlike a lease, all this is synced and outlives the process, since it stands for money that has
//! been spent. Each item in a batch has a wait, which keeps every other worker from it.

use serde::{Deserialize, Serialize};

use super::lease::LeaseState;
use super::store::{Access, SqlRow, SqlValue, StoreError};
use super::{Log, StoredItem, Tally, damaged, record, to_json};
use crate::Result;
use crate::turn::{Attempt, Dollars, Entry};
use crate::value::Text;

/// The holder of a batch that no run is attending to.
const NOBODY: i64 = 0;
/// How many turns are let go of at a time.
const PAGE: i64 = 1000;

/// Requests that go to a vendor together, at half price.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Batch {
    /// Reins's own name for it, with which the id of each of its requests begins.
    pub label: Text,
    /// The model, with its options.
    pub model: Text,
    /// How far it has got.
    pub stage: BatchStage,
    /// The vendor's name for it, once that is known.
    pub id: Option<Text>,
    /// When it was sent, or until then when it was begun. RFC 3339, in UTC.
    pub time: Text,
    /// How many requests it has.
    pub requests: u64,
    /// Their size.
    pub bytes: u64,
    /// The length of their prompts and system texts.
    pub text_bytes: u64,
    /// What a budget must allow for it.
    pub cost_allowed: Dollars,
    /// Likewise, in tokens.
    pub tokens_allowed: u64,
    /// A short hash of the server and the key that it was sent with.
    pub account: Text,
}

impl Batch {
    pub(crate) fn mean_text_bytes(&self) -> usize {
        usize::try_from(self.text_bytes / self.requests.max(1)).unwrap_or(usize::MAX)
    }
}

/// How far a [`Batch`] has got.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum BatchStage {
    /// The vendor has not been asked to create it.
    Gathering,
    /// The vendor may have created it, and has not said so.
    Sending,
    /// The vendor has it.
    Sent,
    /// Its replies are in the Log, and are being judged.
    Answered,
}

/// A turn that stopped where it would have called the model.
#[derive(Clone, Debug)]
pub(crate) struct WaitingTurn {
    pub item: i64,
    /// The hash of what the model was asked.
    pub request: Text,
    /// The turn's stamp and streaks, and in the attempt the answers that it had been given.
    pub start: Entry,
}

/// A waiting turn whose reply has come.
pub(crate) struct AnsweredTurn {
    pub item: StoredItem,
    pub turn: WaitingTurn,
    /// The model, the reply or trouble, and the call.
    pub reply: Attempt,
}

/// A reply that was paid for and never judged, because its item or its prompt changed meanwhile.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct UnusedReply {
    /// The item's key.
    pub key: Text,
    /// The model, the reply or trouble, and the call.
    pub attempt: Attempt,
}

impl Log {
    /// The batches whose replies are not all recorded, oldest first.
    pub fn batches(&mut self) -> Result<Vec<Batch>> {
        let held = self.transaction(Access::Read, Self::held_batches)?;
        Ok(held.into_iter().map(|(_, batch)| batch).collect())
    }

    fn held_batches(&mut self) -> Result<Vec<(i64, Batch)>, StoreError> {
        let read = |mut row: SqlRow| {
            let holder = row.number()?;
            let batch: Batch = serde_json::from_str(row.text()?)
                .map_err(|error| damaged(format!("a batch cannot be read ({error})")))?;
            Ok((holder, batch))
        };
        let mut batches = self.query("SELECT holder, record FROM batches", &[], read)?;
        batches.sort_by_key(|(_, batch)| batch.time.clone());
        Ok(batches)
    }

    /// Takes over the batches that no running loop attends to. It gives all that are then this
    /// connection's, and says whether another has any.
    pub(crate) fn adopt_batches(&mut self) -> Result<(Vec<Batch>, bool)> {
        self.transaction(Access::Unsynced, |log| {
            let mut own = Vec::new();
            let mut are_others_held = false;
            for (holder, batch) in log.held_batches()? {
                let is_free = holder == log.holder || holder == NOBODY || !log.is_alive(holder)?;
                if is_free && log.take_batch(&batch, holder)? {
                    own.push(batch);
                } else {
                    are_others_held = true;
                }
            }
            Ok((own, are_others_held))
        })
    }

    /// Takes a batch from `holder`, unless another has just done so.
    fn take_batch(&mut self, batch: &Batch, holder: i64) -> Result<bool, StoreError> {
        self.show_alive()?;
        let sql = "UPDATE batches SET holder = ?2 WHERE label = ?1 AND holder = ?3";
        let values = [
            batch.label.as_str().into(),
            self.holder.into(),
            holder.into(),
        ];
        Ok(self.execute(sql, &values)? > 0)
    }

    /// Leaves this connection's batches for any other to take over.
    pub(crate) fn leave_batches(&mut self) -> Result<()> {
        self.transaction(Access::Unsynced, |log| {
            let sql = "UPDATE batches SET holder = ?1 WHERE holder = ?2";
            log.execute(sql, &[NOBODY.into(), log.holder.into()])
                .map(drop)
        })
    }

    /// Records `batch` as it now stands, and takes the items of these further turns out of the
    /// queue.
    pub(crate) fn save_batch(&mut self, batch: &Batch, turns: &[WaitingTurn]) -> Result<()> {
        let label = SqlValue::from(batch.label.as_str());
        let record = to_json(batch)?;
        let mut rows = Vec::with_capacity(turns.len());
        for turn in turns {
            let start = SqlValue::Text(record::write(&turn.start)?.into());
            rows.push([
                label.clone(),
                turn.item.into(),
                turn.request.as_str().into(),
                start,
            ]);
        }
        self.transaction(Access::Durable, |log| {
            log.show_alive()?;
            let save = "INSERT INTO batches (label, holder, record) VALUES (?1, ?2, ?3)
                        ON CONFLICT (label) DO UPDATE SET record = ?3 WHERE batches.holder = ?2";
            let values = [label.clone(), log.holder.into(), record.as_str().into()];
            if log.execute(save, &values)? == 0 {
                return Err(taken_over(batch).into());
            }
            let add = "INSERT INTO batched_turns (label, item, request, start, reply, unused)
                       VALUES (?1, ?2, ?3, ?4, '', 0) ON CONFLICT DO NOTHING";
            log.execute_each(add, &rows)?;

            let own = LeaseState::WorkedBy(log.holder).column();
            let leases: Vec<_> = turns
                .iter()
                .map(|it| [it.item.into(), own.into()])
                .collect();
            let let_go = "UPDATE items SET lease = 0 WHERE id = ?1 AND lease = ?2";
            log.execute_each(let_go, &leases)?;
            log.set_batched(turns.iter().map(|turn| turn.item).collect(), true)
        })
    }

    /// Stores replies by the ids of their items. One that is stored already stays as it is.
    pub(crate) fn save_replies(&mut self, label: &str, replies: Vec<(i64, Attempt)>) -> Result<()> {
        let mut rows = Vec::with_capacity(replies.len());
        for (item, attempt) in replies {
            rows.push([label.into(), item.into(), write_reply(attempt)?]);
        }
        let sql =
            "UPDATE batched_turns SET reply = ?3 WHERE label = ?1 AND item = ?2 AND reply = ''";
        self.transaction(Access::Durable, |log| {
            log.execute_each(sql, &rows).map(drop)
        })
    }

    /// Stores one reply for every turn of a batch.
    pub(crate) fn answer_all(&mut self, label: &str, reply: Attempt) -> Result<()> {
        let values = [label.into(), write_reply(reply)?];
        let sql = "UPDATE batched_turns SET reply = ?2 WHERE label = ?1";
        self.transaction(Access::Durable, |log| log.execute(sql, &values).map(drop))
    }

    /// Up to `count` of a batch's turns that have replies to judge, for the items past `after`.
    pub(crate) fn answered_turns(
        &mut self,
        label: &str,
        after: i64,
        count: u32,
    ) -> Result<Vec<AnsweredTurn>> {
        let sql = "SELECT item, request, start, reply FROM batched_turns
                   WHERE label = ?1 AND item > ?2 AND reply <> '' AND unused = 0
                   ORDER BY item LIMIT ?3";
        let read = |mut row: SqlRow| {
            let turn = WaitingTurn {
                item: row.number()?,
                request: row.text()?.into(),
                start: read_entry(row.text()?)?,
            };
            Ok((turn, read_reply(row.text()?)?))
        };
        self.transaction(Access::Read, |log| {
            let mut turns = Vec::new();
            for (turn, reply) in
                log.query(sql, &[label.into(), after.into(), count.into()], read)?
            {
                let item = log.items_by_id(&[turn.item])?.pop();
                let item = item.ok_or_else(|| damaged("an item of a batch is missing"))?;
                turns.push(AnsweredTurn { item, turn, reply });
            }
            Ok(turns)
        })
    }

    /// Puts the items of these turns back in the queue. The replies of `used` are in the items' own
    /// entries by now. Those of `unused` are kept here, and counted in the tally.
    pub(crate) fn end_turns(&mut self, label: &str, used: &[i64], unused: &[i64]) -> Result<()> {
        let keep =
            "UPDATE batched_turns SET unused = 1 WHERE label = ?1 AND item = ?2 AND unused = 0";
        let select = "SELECT reply FROM batched_turns WHERE label = ?1 AND item = ?2";
        self.transaction(Access::Durable, |log| {
            let mut tally = Tally::default();
            let mut kept = Vec::new();
            for &item in unused {
                let values = [label.into(), item.into()];
                if log.execute(keep, &values)? > 0 {
                    let replies = log.query(select, &values, |mut row| read_reply(row.text()?))?;
                    replies.iter().for_each(|reply| tally.count_usage(reply));
                    kept.push(item);
                }
            }
            log.count(&tally)?;
            log.set_batched(kept, false)?;
            log.drop_turns(label, used)
        })
    }

    /// Puts back in the queue some items of a batch that have no reply, and gives their ids. None
    /// are left once it gives none.
    pub(crate) fn free_unanswered(&mut self, label: &str) -> Result<Vec<i64>> {
        let sql = "SELECT item FROM batched_turns WHERE label = ?1 AND reply = ''
                   ORDER BY item LIMIT ?2";
        self.transaction(Access::Durable, |log| {
            let items = log.numbers(sql, &[label.into(), PAGE.into()])?;
            log.drop_turns(label, &items)?;
            Ok(items)
        })
    }

    fn drop_turns(&mut self, label: &str, items: &[i64]) -> Result<(), StoreError> {
        let rows: Vec<_> = items.iter().map(|&id| [label.into(), id.into()]).collect();
        let sql = "DELETE FROM batched_turns WHERE label = ?1 AND item = ?2";
        let deleted = self.execute_each(sql, &rows)?;
        // An item whose turn was dropped earlier may be in another batch by now.
        let freed = items.iter().zip(deleted).filter(|(_, rows)| *rows > 0);
        self.set_batched(freed.map(|(id, _)| *id).collect(), false)
    }

    /// Forgets a batch, once each of its turns has been ended or freed.
    pub(crate) fn remove_batch(&mut self, label: &str) -> Result<()> {
        self.transaction(Access::Durable, |log| {
            let sql = "DELETE FROM batches WHERE label = ?1";
            log.execute(sql, &[label.into()]).map(drop)
        })
    }

    /// Visits every reply that was paid for and never judged.
    pub fn each_unused_reply(
        &mut self,
        mut visit: impl FnMut(UnusedReply) -> Result<()>,
    ) -> Result<()> {
        let sql = "SELECT c.key, t.reply FROM batched_turns t CROSS JOIN contents c
                   WHERE t.unused = 1 AND c.id = t.item ORDER BY t.label, t.item";
        self.transaction_once(Access::Read, |log| {
            let visited = log.run_sql(sql, &[&[]], &mut |mut row| {
                let key = row.text()?.into();
                let attempt = read_reply(row.text()?)?;
                visit(UnusedReply { key, attempt })
            });
            visited.map(drop)
        })
    }
}

fn read_entry(json: &str) -> Result<Entry> {
    record::read(json).map_err(|error| damaged(format!("a batch's turn cannot be read ({error})")))
}

fn write_reply(attempt: Attempt) -> Result<SqlValue<'static>> {
    let entry = Entry {
        attempt: Some(attempt),
        ..Entry::default()
    };
    Ok(SqlValue::Text(record::write(&entry)?.into()))
}

fn read_reply(json: &str) -> Result<Attempt> {
    Ok(read_entry(json)?.attempt.unwrap_or_default())
}

/// A run that lost its connection for a while may be taken for dead.
fn taken_over(batch: &Batch) -> crate::Error {
    crate::Error::of(
        crate::ErrorKind::Busy,
        format!("another loop has taken over the batch {}", batch.label),
        "Let that one finish.",
    )
}
