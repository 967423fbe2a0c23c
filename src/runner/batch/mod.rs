//! `loop --batch`: the loop, with a vendor's batches in place of calls.
//!
//! The loop plays the same turns. One that comes to call the model stops there, and its request is
//! gathered into a batch. Once the batch has ended, the turn is played again with the reply.
//!
//! No vendor can tell a repeated batch from a new one, so the Log hears of each step before it is
//! taken. A run that is killed at any stage leaves the next run this to do:
//!
//! | Stage | The next run | In |
//! |---|---|---|
//! | `Gathering` | frees the items, as nothing was bought | `send` |
//! | `Sending` | looks for the batch at the vendor, and frees the items only if it is not there | `watch` |
//! | `Sent` | waits for the batch to end, and stores its replies | `watch` |
//! | `Answered` | resumes the turns whose items have no entry from this batch | `resume` |

mod budget;
mod resume;
mod send;
mod watch;

use std::rc::Rc;
use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;
use tokio::runtime::Runtime;

use self::resume::Resumption;
use self::send::OpenBatch;
use self::watch::PendingBatch;
use super::batched_turn::{AskingTurn, BatchedTurn};
use super::job::Job;
use super::model_pool::{ModelPool, Plan};
use super::progress::Stopped;
use super::quest_runtime::QuestRuntime;
use super::queue::{ItemIds, Queue};
use super::records::stamp;
use crate::interrupt::Interrupt;
use crate::log::{Batch, BatchStage, Log, StoredItem};
use crate::models::{BatchClient, BatchFailure, ModelClient, Notify};
use crate::turn::{Dollars, Driver, Stamp, Streaks};
use crate::value::Text;
use crate::{Error, ErrorKind, Result};

/// How often the Log is looked at for batches that another loop has left behind.
const ADOPT_EVERY: Duration = Duration::from_secs(2);
/// After this many batches in a row have brought no reply, the run stops.
const MAX_FRUITLESS: u32 = 3;

/// The batches of one run of the loop.
pub(super) struct BatchRun<'s> {
    runtime: &'s QuestRuntime,
    models: &'s ModelPool,
    interrupt: &'s Interrupt,
    notify: Notify,
    max_cost: Option<Dollars>,
    max_tokens: Option<u64>,
    patience: Duration,
    /// The run is only to wind up the batches that there are.
    is_cancelling: bool,
    /// By their names with options. An earlier run's batch may be for a model that this one lacks.
    clients: FxHashMap<Text, Rc<ModelClient>>,
    /// The batches that requests are being gathered into.
    open: Vec<OpenBatch>,
    pending: Vec<PendingBatch>,
    /// The batch whose replies are being judged. Nothing is gathered meanwhile.
    resumption: Option<Resumption>,
    /// The most requests that the vendor has shown that it will queue.
    queue_limit: u64,
    /// A request found no room, and none is gathered until a batch has ended.
    is_held_back: bool,
    fruitless: u32,
    /// Whether any request of this run has been answered.
    has_worked: bool,
    adopted_at: Option<Instant>,
    are_others_at_work: bool,
    /// Why the run is to stop, once the replies in the Log are recorded.
    ending: Option<Stopped>,
}

/// The parts of the loop that batches work with, while no job is running.
pub(super) struct BatchContext<'a> {
    pub log: &'a mut Log,
    pub queue: &'a mut Queue,
    pub tokio: &'a Runtime,
}

/// What the loop is to do next.
pub(super) enum BatchStep {
    /// Come back, as there is or will be more to do.
    Wait,
    /// There are no batches.
    Idle,
    Stop(Stopped),
}

impl<'s> BatchRun<'s> {
    /// Prepares the batches that `plan` asks for, if it does. Nothing is sent yet.
    pub fn for_plan(
        plan: &Plan,
        runtime: &'s QuestRuntime,
        models: &'s ModelPool,
        interrupt: &'s Interrupt,
        notify: Notify,
    ) -> Option<Self> {
        (plan.batch || plan.cancel_batches).then(|| Self {
            runtime,
            models,
            interrupt,
            notify,
            max_cost: plan.max_cost,
            max_tokens: plan.max_tokens,
            patience: plan.settings.patience,
            is_cancelling: plan.cancel_batches,
            clients: FxHashMap::default(),
            open: Vec::new(),
            pending: Vec::new(),
            resumption: None,
            queue_limit: u64::MAX,
            is_held_back: false,
            fruitless: 0,
            has_worked: false,
            adopted_at: None,
            are_others_at_work: false,
            ending: None,
        })
    }

    /// Up to `room` jobs: turns whose replies have come, or else new ones.
    pub fn start_jobs(
        &mut self,
        log: &mut Log,
        queue: &mut Queue,
        streaks: Streaks,
        room: usize,
        running: &ItemIds,
    ) -> Result<Vec<Job<'s>>> {
        if self.resumption.is_some() {
            return self.resume_turns(log, room);
        }
        if self.adopted_at.is_none() || !self.is_gathering() {
            return Ok(Vec::new());
        }
        self.save_gathered(log, send::TURNS_PER_SAVE)?;
        let mut jobs = Vec::new();
        for item in queue.take(log, room, running)? {
            let stamp = Stamp {
                item: item.hash.clone(),
                ..stamp(log, self.runtime.edition.clone())
            };
            let asking = BatchedTurn::Asking(AskingTurn::new(stamp.clone(), streaks));
            jobs.push(self.new_job(log, item, stamp, streaks, asking)?);
        }
        Ok(jobs)
    }

    fn new_job(
        &self,
        log: &mut Log,
        item: StoredItem,
        stamp: Stamp,
        streaks: Streaks,
        batched: BatchedTurn,
    ) -> Result<Job<'s>> {
        let mut job = Job::stamped(self.runtime, log, stamp, Driver::Loop, item, None, streaks)?;
        job.batched = Some(Box::new(batched));
        Ok(job)
    }

    fn is_gathering(&self) -> bool {
        !self.is_cancelling
            && !self.is_held_back
            && self.ending.is_none()
            && !self.open.iter().any(OpenBatch::is_full)
    }

    /// Takes a job that stopped where it would have called the model.
    pub fn defer(&mut self, job: Job, queue: &mut Queue) -> Result<()> {
        match job.batched.map(|batched| *batched) {
            Some(BatchedTurn::Asking(asking)) => self.gather(asking, &job.item, queue)?,
            Some(BatchedTurn::Resumed { turn, reply }) => {
                self.note_mismatch(&job.item, &turn, &reply, queue);
            }
            None => {}
        }
        Ok(())
    }

    /// Sends no further batch, and stops once the replies in the Log are recorded. They are paid
    /// for, like calls in flight. A failure takes the place of any milder reason.
    pub fn wind_down(&mut self, why: Stopped) {
        let is_failure = |why: &Stopped| matches!(why, Stopped::Failed(_));
        if self
            .ending
            .as_ref()
            .is_none_or(|first| is_failure(&why) && !is_failure(first))
        {
            self.ending = Some(why);
        }
    }

    /// Moves every batch on as far as it can go now. The loop calls it when it has no job to run.
    pub fn advance(&mut self, context: &mut BatchContext) -> BatchStep {
        if let Err(error) = self.end_resumption(context) {
            return BatchStep::Stop(Stopped::Failed(error));
        }
        let was_started = self.adopted_at.is_some();
        let was_gathering = self.is_gathering();
        if self.resumption.is_none()
            && self.ending.is_none()
            && let Err(error) = self.attend_to_batches(context)
        {
            self.wind_down(Stopped::Failed(error));
        }
        self.begin_resumption();

        if self.resumption.is_some() {
            BatchStep::Wait
        } else if let Some(why) = self.ending.clone() {
            BatchStep::Stop(why)
        } else if !self.pending.is_empty() || self.are_others_at_work {
            BatchStep::Wait
        } else if self.is_cancelling {
            BatchStep::Stop(Stopped::Cancelled)
        } else if !was_started || !was_gathering || context.queue.has_begun_items() {
            self.is_held_back = false;
            BatchStep::Wait
        } else {
            BatchStep::Idle
        }
    }

    fn attend_to_batches(&mut self, context: &mut BatchContext) -> Result<()> {
        context.queue.give_back(context.log)?;
        let is_due = self.adopted_at.is_none_or(|at| at.elapsed() >= ADOPT_EVERY);
        if self.open.is_empty() && (is_due || self.pending.is_empty()) {
            self.adopt(context)?;
        }
        self.send_gathered(context)?;
        self.watch_pending(context)
    }

    /// Takes over the batches of runs that have ended.
    fn adopt(&mut self, context: &mut BatchContext) -> Result<()> {
        let (batches, are_others_held) = context.log.adopt_batches()?;
        self.adopted_at = Some(Instant::now());
        if are_others_held && !self.are_others_at_work {
            (self.notify)("Waiting for the batches that another loop is attending to.");
        }
        self.are_others_at_work = are_others_held;
        for batch in batches {
            if self.pending.iter().any(|it| it.batch.label == batch.label) {
                continue;
            }
            if batch.stage == BatchStage::Gathering {
                forget(&batch, context.log)?;
            } else {
                context.queue.use_allowance(batch.requests);
                (self.notify)(&format!("Going on with {}.", describe(&batch)));
                self.pending.push(PendingBatch::new(batch));
            }
        }
        Ok(())
    }

    /// Forgets a batch for which nothing was bought, and has this run take its items again.
    fn discard(&mut self, batch: &Batch, context: &mut BatchContext) -> Result<()> {
        context.free_unanswered(batch)?;
        context.log.remove_batch(&batch.label)
    }

    /// Counts a batch that brought no reply, and fails once too many in a row have.
    fn count_fruitless(&mut self, why: &str) -> Result<()> {
        self.fruitless += 1;
        if self.fruitless < MAX_FRUITLESS {
            return Ok(());
        }
        Err(Error::of(
            ErrorKind::Model,
            format!("{MAX_FRUITLESS} batches in a row brought no reply: {why}"),
            "No try was counted. Check the model's service, then run the command again.",
        ))
    }

    /// The model of this name, with its options.
    fn client(&mut self, spec: &str) -> Result<Rc<ModelClient>> {
        if let Some(client) = self.clients.get(spec) {
            return Ok(client.clone());
        }
        let client = Rc::new(self.models.open_for_batches(spec)?);
        self.clients.insert(spec.into(), client.clone());
        Ok(client)
    }

    /// Waits for `work`, unless the run is interrupted first.
    fn wait_for<T>(&self, tokio: &Runtime, work: impl Future<Output = T>) -> Option<T> {
        tokio.block_on(async {
            tokio::select! {
                biased;
                () = self.interrupt.raised() => None,
                done = work => Some(done),
            }
        })
    }

    /// Frees what was gathered and not sent, and leaves the rest for the next run.
    pub fn close(mut self, log: &mut Log) -> Result<()> {
        self.end_turns(log)?;
        for open in &self.open {
            forget(&open.batch, log)?;
        }
        log.leave_batches()
    }
}

impl BatchContext<'_> {
    /// Puts back in the queue the items of `batch` that have no reply, and gives their number.
    fn free_unanswered(&mut self, batch: &Batch) -> Result<usize> {
        let mut count = 0;
        loop {
            let items = self.log.free_unanswered(&batch.label)?;
            if items.is_empty() {
                return Ok(count);
            }
            count += items.len();
            items.into_iter().for_each(|id| self.queue.mark_begun(id));
        }
    }
}

/// Forgets a batch that was never sent, and frees its items for any run.
fn forget(batch: &Batch, log: &mut Log) -> Result<()> {
    while !log.free_unanswered(&batch.label)?.is_empty() {}
    log.remove_batch(&batch.label)
}

/// Such as `batch msgbatch_1 (20 requests)`.
fn describe(batch: &Batch) -> String {
    let name = batch.id.as_ref().unwrap_or(&batch.label);
    let plural = if batch.requests == 1 { "" } else { "s" };
    format!("batch {name} ({} request{plural})", batch.requests)
}

/// `failure` as the error that stops the run. `help` is for one that brings none of its own.
fn into_error(failure: BatchFailure, client: &BatchClient, help: &str) -> Error {
    match failure {
        BatchFailure::Fatal(error) => Error {
            cause: client.sanitize(error.cause.clone()),
            ..error
        },
        failure => {
            let cause = client.sanitize(failure.detail().to_owned());
            Error::of(ErrorKind::Model, cause, help)
        }
    }
}
