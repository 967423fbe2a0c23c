//! Playing again the turns whose replies have come.
//!
//! A turn's entry names the batch that its reply came from. That, and nothing in memory, says
//! whether a reply has been used, so none is judged or counted twice.

use std::collections::VecDeque;
use std::mem;

use super::watch::PendingBatch;
use super::{BatchContext, BatchRun, describe};
use crate::log::{AnsweredTurn, Batch, BatchStage, Log, StoredItem, WaitingTurn};
use crate::runner::batched_turn::BatchedTurn;
use crate::runner::job::Job;
use crate::runner::progress::Stopped;
use crate::runner::queue::Queue;
use crate::runner::records::stamp;
use crate::turn::{Attempt, Entry, Stamp};
use crate::{Error, ErrorKind, Result};

/// How many turns are read from the Log at a time.
const PAGE: u32 = 64;

/// A walk through one batch's replies, in the order of their items.
pub(super) struct Resumption {
    batch: Batch,
    /// The last item that was read.
    after: i64,
    ready: VecDeque<AnsweredTurn>,
    /// How many turns this walk has read, and has not seen to their end.
    unfinished: u64,
    /// How many replies answer a prompt that the documents, since edited, no longer compose.
    outdated: u64,
    /// The items whose turns are over, which the Log has yet to be told.
    used: Vec<i64>,
    unused: Vec<i64>,
    unused_count: u64,
}

impl<'s> BatchRun<'s> {
    /// Begins on the replies of a batch that has some in the Log, unless one is under way.
    pub(super) fn begin_resumption(&mut self) {
        let is_answered = |pending: &PendingBatch| pending.batch.stage == BatchStage::Answered;
        if self.resumption.is_none()
            && let Some(index) = self.pending.iter().position(is_answered)
        {
            self.resumption = Some(Resumption {
                batch: self.pending.remove(index).batch,
                after: 0,
                ready: VecDeque::new(),
                unfinished: 0,
                outdated: 0,
                used: Vec::new(),
                unused: Vec::new(),
                unused_count: 0,
            });
        }
    }

    /// Up to `room` jobs for the next turns of the walk.
    pub(super) fn resume_turns(&mut self, log: &mut Log, room: usize) -> Result<Vec<Job<'s>>> {
        let mut jobs = Vec::new();
        while jobs.len() < room
            && let Some(answered) = self.next_answered(log)?
        {
            let AnsweredTurn { item, turn, reply } = answered;
            if has_used(&item.entries()?, &reply) {
                // An earlier run was killed after the entry, and was charged for it.
                self.count_turn(item.id, true);
            } else if item.state.is_open() {
                let stamp = Stamp {
                    time: turn.start.stamp.time.clone(),
                    ..stamp(log, self.runtime.edition.clone())
                };
                let streaks = turn.start.streaks;
                let resumed = BatchedTurn::Resumed { turn, reply };
                jobs.push(self.new_job(log, item, stamp, streaks, resumed)?);
            } else {
                self.end_turn(item.id, &reply, false);
            }
        }
        Ok(jobs)
    }

    fn next_answered(&mut self, log: &mut Log) -> Result<Option<AnsweredTurn>> {
        if self
            .resumption
            .as_ref()
            .is_some_and(|it| it.ready.is_empty())
        {
            self.end_turns(log)?;
        }
        let Some(walk) = &mut self.resumption else {
            return Ok(None);
        };
        if walk.ready.is_empty() {
            walk.ready = log
                .answered_turns(&walk.batch.label, walk.after, PAGE)?
                .into();
            walk.after = walk.ready.back().map_or(walk.after, |last| last.item.id);
            walk.unfinished += walk.ready.len() as u64;
        }
        Ok(walk.ready.pop_front())
    }

    /// Takes note of a job that is over, and says whether it was a resumed turn.
    pub fn finish(&mut self, job: &Job) -> bool {
        let Some(BatchedTurn::Resumed { reply, .. }) = job.batched.as_deref() else {
            return false;
        };
        self.end_turn(job.item.id, reply, has_used(&job.saved, reply));
        true
    }

    /// Deals with a reply to a request that its turn no longer makes.
    ///
    /// An edit of one item wastes one reply. An edit of the documents may waste them all, and can
    /// still be undone, so that is left to the user.
    pub(super) fn note_mismatch(
        &mut self,
        item: &StoredItem,
        turn: &WaitingTurn,
        reply: &Attempt,
        queue: &mut Queue,
    ) {
        let (then, now) = (&turn.start.stamp, &self.runtime.edition);
        let is_outdated = then.item == item.hash
            && (then.gate != now.gate || then.turn != now.turn)
            && reply.reply.is_some();
        if let Some(walk) = self
            .resumption
            .as_mut()
            .filter(|_| is_outdated && !self.is_cancelling)
        {
            walk.unfinished -= 1;
            walk.outdated += 1;
            return;
        }
        queue.mark_begun(item.id);
        self.end_turn(item.id, reply, false);
    }

    /// Charges a reply to this run, and counts its turn as over.
    fn end_turn(&mut self, item: i64, reply: &Attempt, is_used: bool) {
        if let Some(batch) = self.resumption.as_ref().map(|walk| &walk.batch) {
            self.models
                .meter
                .charge_reply(reply, batch.mean_text_bytes());
        }
        self.count_turn(item, is_used);
    }

    fn count_turn(&mut self, item: i64, is_used: bool) {
        let Some(walk) = &mut self.resumption else {
            return;
        };
        walk.unfinished -= 1;
        if is_used {
            walk.used.push(item);
        } else {
            walk.unused.push(item);
            walk.unused_count += 1;
        }
    }

    /// Tells the Log which turns are over, so that their items can be taken again.
    pub(super) fn end_turns(&mut self, log: &mut Log) -> Result<()> {
        match &mut self.resumption {
            Some(walk) if !walk.used.is_empty() || !walk.unused.is_empty() => {
                let used = mem::take(&mut walk.used);
                log.end_turns(&walk.batch.label, &used, &mem::take(&mut walk.unused))
            }
            _ => Ok(()),
        }
    }

    /// Ends the walk, now that none of its jobs is running.
    pub(super) fn end_resumption(&mut self, context: &mut BatchContext) -> Result<()> {
        self.end_turns(context.log)?;
        // These turns lost a race with a scan or another entry, and are played once more.
        if let Some(walk) = self.resumption.as_mut().filter(|walk| walk.unfinished > 0) {
            walk.ready.clear();
            walk.after = 0;
            walk.unfinished = 0;
            walk.outdated = 0;
            return Ok(());
        }
        let Some(walk) = self.resumption.take() else {
            return Ok(());
        };
        self.is_held_back = false;
        context.free_unanswered(&walk.batch)?;

        let name = describe(&walk.batch);
        if walk.unused_count > 0 {
            (self.notify)(&format!(
                "Not judged, as their items or prompts have changed: {} of the replies of {name}. \
                 `reins batches` shows them.",
                walk.unused_count
            ));
        }
        if walk.outdated == 0 {
            return context.log.remove_batch(&walk.batch.label);
        }
        self.wind_down(Stopped::Failed(Error::of(
            ErrorKind::Document,
            format!(
                "an edit of the documents has changed the prompt for {} of the replies of {name}",
                walk.outdated
            ),
            "To use them, undo the edit and run the command again. To pay for new ones instead, \
             run it once with --cancel-batches, and then as before.",
        )));
        Ok(())
    }
}

/// Whether one of `entries` records `reply`.
fn has_used(entries: &[Entry], reply: &Attempt) -> bool {
    let attempts = entries.iter().filter_map(|entry| entry.attempt.as_ref());
    let mut calls = attempts.flat_map(|attempt| &attempt.calls);
    calls.any(|call| reply.calls.iter().any(|own| own.batch == call.batch))
}
