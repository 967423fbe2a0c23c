//! Following a batch at its vendor: finding it, waiting for it to end, and storing its replies.

use std::mem;
use std::time::{Duration, Instant};

use jiff::Timestamp;

use super::{BatchContext, BatchRun, describe, into_error};
use crate::log::{Batch, BatchStage};
use crate::models::{BatchClient, BatchFailure, BatchResult, BatchSearch, LostBatch, RemoteBatch};
use crate::runner::progress::Stopped;
use crate::turn::Attempt;
use crate::{Error, Result};

/// A batch is looked at after a tenth of the time that it has been watched, within these bounds.
const PAUSES: (Duration, Duration) = (Duration::from_millis(200), Duration::from_secs(60));
/// A vendor may still be creating a batch whose sender has gone. It is sought for this long, and a
/// second more for each megabyte, before it is taken not to exist.
const TIME_TO_APPEAR: Duration = Duration::from_secs(15);
/// Waiting for a batch costs nothing, so an outage is borne this many times longer than for a call.
const PATIENCE_TIMES: u32 = 30;
/// How much of the replies is held in memory before it goes to the Log.
const REPLY_BYTES_PER_SAVE: usize = 1 << 20;
/// About what a reply takes beside its text.
const REPLY_OVERHEAD: usize = 1000;

const IT_IS_SAFE: &str = "The batch is kept in the Log. Run the command again to go on with it.";
const USE_THE_SAME_ACCOUNT: &str = "Run the command with the server and the key that sent the \
    batch. If it is gone for good, `--cancel-batches` frees its items.";

/// A batch that is, or may be, with its vendor, or whose replies are in the Log.
pub(super) struct PendingBatch {
    pub batch: Batch,
    watched_since: Instant,
    next_look: Instant,
    failing_since: Option<Instant>,
    /// The ids of the vendor's batches that were taken for this one, and are not.
    look_alikes: Vec<String>,
    /// How many results came the last time, if that was fewer than the vendor counted.
    short_count: Option<u64>,
    is_cancel_sent: bool,
}

impl PendingBatch {
    pub fn new(batch: Batch) -> Self {
        Self {
            batch,
            watched_since: Instant::now(),
            next_look: Instant::now(),
            failing_since: None,
            look_alikes: Vec::new(),
            short_count: None,
            is_cancel_sent: false,
        }
    }

    fn is_due(&self) -> bool {
        self.batch.stage != BatchStage::Answered && self.next_look <= Instant::now()
    }
}

/// What a look at a batch came to.
enum Look {
    /// It has not ended, or the run was interrupted.
    Later,
    Ended(Box<RemoteBatch>, Harvest),
    /// It was never created.
    Absent,
}

/// What a batch's results held.
#[derive(Default)]
struct Harvest {
    results: u64,
    /// How many are replies or trouble for a turn to record.
    attempts: u64,
    /// Why the first request that is to be sent again failed.
    failure: Option<String>,
    fatal: Option<Error>,
}

impl BatchRun<'_> {
    /// Looks at each batch whose time has come.
    pub(super) fn watch_pending(&mut self, context: &mut BatchContext) -> Result<()> {
        for _ in 0..self.pending.len() {
            let mut pending = self.pending.remove(0);
            let is_kept = if pending.is_due() {
                self.watch(&mut pending, context)
            } else {
                Ok(true)
            };
            if is_kept != Ok(false) {
                self.pending.push(pending);
            }
            is_kept?;
        }
        Ok(())
    }

    /// Looks at one batch, and says whether it is still pending.
    fn watch(&mut self, pending: &mut PendingBatch, context: &mut BatchContext) -> Result<bool> {
        let model = self.client(&pending.batch.model)?;
        let client = model.batches()?;
        let look = self.look(pending, &client, context);
        let pause = (pending.watched_since.elapsed() / 10).clamp(PAUSES.0, PAUSES.1);
        pending.next_look = Instant::now() + pause;
        if look.is_ok() {
            pending.failing_since = None;
        }

        let name = describe(&pending.batch);
        match look {
            Ok(Look::Later) => {}
            Ok(Look::Ended(remote, harvest)) => {
                self.end(&mut pending.batch, *remote, harvest, &client, context)?;
            }
            Ok(Look::Absent) => {
                (self.notify)(&format!("The vendor never created {name}."));
                self.discard(&pending.batch, context)?;
                self.is_held_back = false;
                self.count_fruitless("the vendor did not create them")?;
                return Ok(false);
            }
            Err(BatchFailure::Missing(_)) if self.is_cancelling => {
                (self.notify)(&format!(
                    "The vendor does not have {name}, so it is given up."
                ));
                self.mark_answered(&mut pending.batch, context)?;
            }
            Err(BatchFailure::Missing(said)) => {
                let missing = BatchFailure::Missing(format!("cannot find {name}: {said}"));
                return Err(into_error(missing, &client, USE_THE_SAME_ACCOUNT));
            }
            Err(failure) => self.bear(failure, pending, &client)?,
        }
        Ok(true)
    }

    /// Waits out a failure to reach the vendor, for a time.
    fn bear(
        &self,
        failure: BatchFailure,
        pending: &mut PendingBatch,
        client: &BatchClient,
    ) -> Result<()> {
        let is_first = pending.failing_since.is_none();
        let since = pending.failing_since.get_or_insert_with(Instant::now);
        let is_too_long = since.elapsed() > client.patience(PATIENCE_TIMES);
        if is_too_long || matches!(failure, BatchFailure::Fatal(_)) {
            return Err(into_error(failure, client, IT_IS_SAFE));
        }
        if let BatchFailure::Limited {
            wait: Some(wait), ..
        } = failure
        {
            pending.next_look = pending.next_look.max(Instant::now() + wait);
        }
        if is_first {
            let detail = client.sanitize(failure.detail().to_owned());
            (self.notify)(&format!(
                "{}: trying again ({detail})",
                describe(&pending.batch)
            ));
        }
        Ok(())
    }

    fn look(
        &self,
        pending: &mut PendingBatch,
        client: &BatchClient,
        context: &mut BatchContext,
    ) -> Result<Look, BatchFailure> {
        let Some(id) = pending.batch.id.clone() else {
            return self.seek(pending, client, context);
        };
        let Some(remote) = self
            .wait_for(context.tokio, client.look_at(&id))
            .transpose()?
        else {
            return Ok(Look::Later);
        };
        if !remote.has_ended {
            if self.is_cancelling && !pending.is_cancel_sent {
                match self.wait_for(context.tokio, client.cancel(&id)) {
                    // A vendor refuses to cancel a batch that is already ending.
                    None | Some(Ok(()) | Err(BatchFailure::Fatal(_))) => {}
                    Some(Err(failure)) => return Err(failure),
                }
                pending.is_cancel_sent = true;
                (self.notify)(&format!(
                    "Waiting for {} to stop.",
                    describe(&pending.batch)
                ));
            }
            return Ok(Look::Later);
        }

        let Some(harvest) = self.store_results(&pending.batch, &remote, client, context)? else {
            return Ok(Look::Later);
        };
        // What is missing would be bought again, so it must be missing twice.
        let is_short = harvest.results < remote.result_count;
        if is_short && pending.short_count.replace(harvest.results) != Some(harvest.results) {
            let detail = format!("{} sent only part of the results", client.origin());
            return Err(BatchFailure::Uncertain(detail));
        }
        if is_short && harvest.results == 0 {
            let detail = "its results have no line that answers one of its requests";
            return Err(BatchFailure::Missing(detail.to_owned()));
        }
        Ok(Look::Ended(Box::new(remote), harvest))
    }

    /// Looks for a batch whose creation was not confirmed.
    fn seek(
        &self,
        pending: &mut PendingBatch,
        client: &BatchClient,
        context: &mut BatchContext,
    ) -> Result<Look, BatchFailure> {
        let batch = &mut pending.batch;
        let lost = LostBatch {
            label: &batch.label,
            requests: batch.requests,
            sent: batch.time.parse().unwrap_or(Timestamp::UNIX_EPOCH),
        };
        let known = self.pending.iter().filter_map(|it| it.batch.id.as_deref());
        pending.look_alikes.extend(known.map(str::to_owned));
        pending.look_alikes.sort();
        pending.look_alikes.dedup();
        let time_to_appear = TIME_TO_APPEAR + Duration::from_secs(batch.bytes >> 20);
        let has_had_time = pending.watched_since.elapsed() >= time_to_appear.min(self.patience);

        let search = client.find(&lost, &mut pending.look_alikes);
        match self.wait_for(context.tokio, search).transpose()? {
            Some(BatchSearch::Found(id)) => {
                batch.id = Some(id.into());
                batch.stage = BatchStage::Sent;
                context.log.save_batch(batch, &[])?;
                self.look(pending, client, context)
            }
            Some(BatchSearch::Absent) if batch.account != client.account() => {
                let detail = "it was sent to another server, or with another key";
                Err(BatchFailure::Missing(detail.to_owned()))
            }
            Some(BatchSearch::Absent) if has_had_time => Ok(Look::Absent),
            _ => Ok(Look::Later),
        }
    }

    /// Reads a batch's results into the Log. It gives `None` if the run is interrupted.
    fn store_results(
        &self,
        batch: &Batch,
        remote: &RemoteBatch,
        client: &BatchClient,
        context: &mut BatchContext,
    ) -> Result<Option<Harvest>, BatchFailure> {
        let mut harvest = Harvest::default();
        let mut unsaved: Vec<(i64, Attempt)> = Vec::new();
        let mut unsaved_bytes = 0;
        for path in &remote.results {
            let Some(mut lines) = self
                .wait_for(context.tokio, client.download(path))
                .transpose()?
            else {
                return Ok(None);
            };
            loop {
                let line = match self.wait_for(context.tokio, lines.next()).transpose()? {
                    Some(Some(line)) => line,
                    Some(None) => break,
                    None => return Ok(None),
                };
                let read = client.read(
                    &line,
                    &batch.label,
                    batch.mean_text_bytes(),
                    self.has_worked,
                );
                if let Some((item, attempt)) = read.and_then(|read| harvest.add(read)) {
                    unsaved_bytes += REPLY_OVERHEAD + attempt.reply.as_ref().map_or(0, String::len);
                    unsaved.push((item, attempt));
                }
                if unsaved_bytes >= REPLY_BYTES_PER_SAVE {
                    context
                        .log
                        .save_replies(&batch.label, mem::take(&mut unsaved))?;
                    unsaved_bytes = 0;
                }
            }
        }
        context.log.save_replies(&batch.label, unsaved)?;
        Ok(Some(harvest))
    }

    /// Takes in a batch that has ended, and whose replies are stored.
    fn end(
        &mut self,
        batch: &mut Batch,
        remote: RemoteBatch,
        harvest: Harvest,
        client: &BatchClient,
        context: &mut BatchContext,
    ) -> Result<()> {
        let unanswered = self.mark_answered(batch, context)?;
        let why = remote.failure.map(|failure| client.sanitize(failure));
        let why = why.or(harvest.failure);
        let why = why.or(harvest.fatal.as_ref().map(|error| error.cause.clone()));
        let why = why.unwrap_or_else(|| "the results left them out".to_owned());
        let mut line = format!("Received {}.", describe(batch));
        if unanswered > 0 {
            line += &format!(" {unanswered} got no reply, which costs no try ({why}).");
        }
        (self.notify)(&line);

        // Whoever cancelled it did not want it sent again.
        if remote.was_cancelled && !self.is_cancelling {
            self.wind_down(Stopped::Cancelled);
        }
        if harvest.attempts > 0 {
            self.fruitless = 0;
            self.has_worked = true;
        } else if let Some(error) = harvest.fatal {
            return Err(error);
        } else if !(self.is_cancelling || remote.was_too_much && self.queue_less(batch)) {
            self.count_fruitless(&why)?;
        }
        Ok(())
    }

    /// Notes that no more replies will come, frees the items that have none, and counts those.
    fn mark_answered(&self, batch: &mut Batch, context: &mut BatchContext) -> Result<usize> {
        batch.stage = BatchStage::Answered;
        context.log.save_batch(batch, &[])?;
        context.free_unanswered(batch)
    }
}

impl Harvest {
    /// Counts an item's result, and gives it back if it is for the item's turn to record.
    fn add(&mut self, (item, result): (i64, BatchResult)) -> Option<(i64, Attempt)> {
        self.results += 1;
        match result {
            BatchResult::Attempt(attempt) => {
                self.attempts += 1;
                return Some((item, *attempt));
            }
            BatchResult::Again(why) => self.failure = self.failure.take().or(Some(why)),
            BatchResult::Fatal(error) => self.fatal = self.fatal.take().or(Some(error)),
        }
        None
    }
}
