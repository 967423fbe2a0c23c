//! The jobs that a loop has begun, and how they are gathered into groups that share a commit.
//!
//! A job makes no call while it waits for the rest of its group, so a group must be quick to work
//! through. Were a thousand replies that came together all judged before any was committed, their
//! next calls would start together too, and the service would stand idle in every round. Yet each
//! commit costs as much as several turns, so a group of one is a waste.

use std::future::poll_fn;
use std::mem;
use std::task::{Context, Poll, Waker};
use std::time::{Duration, Instant};

use futures_util::future::LocalBoxFuture;
use futures_util::stream::FuturesUnordered;
use futures_util::{FutureExt, StreamExt};
use tokio::runtime::Runtime;
use tokio::task::coop::unconstrained;
use tokio::time::{Interval, MissedTickBehavior};

use super::job::{Job, Pause};
use super::model_pool::ModelPool;
use super::queue::ItemIds;
use crate::Result;

/// Jobs are added to a group for this long, or for as long as the last commit took if that is more.
const GATHERING_TIME: Duration = Duration::from_millis(1);

/// A job that wakes an idle loop gives others one part in this of the time that it was away.
const LINGER_PARTS: u32 = 200;
const MAX_LINGER: Duration = Duration::from_millis(5);
/// With fewer jobs away than this, none is likely to come in that time.
const MIN_AWAY_TO_LINGER: usize = 32;

/// A job that has returned to the loop, and why.
pub(super) struct PausedJob<'s> {
    pub job: Box<Job<'s>>,
    pub pause: Result<Pause>,
    /// When it last left the loop.
    left_at: Instant,
}

/// The jobs of one loop.
pub(super) struct RunningJobs<'s, 'r> {
    models: &'s ModelPool,
    tokio: &'r Runtime,
    ticks: Interval,
    /// Those that wait for the outside world.
    away: FuturesUnordered<LocalBoxFuture<'s, PausedJob<'s>>>,
    /// Those that wait for the loop.
    paused: Vec<PausedJob<'s>>,
    /// The items of both.
    items: ItemIds,
}

impl<'s, 'r> RunningJobs<'s, 'r> {
    /// No jobs yet. Whatever they do, [`wait`](Self::wait) returns once in each `tick`.
    pub fn new(models: &'s ModelPool, tokio: &'r Runtime, tick: Duration) -> Self {
        let mut ticks = tokio.block_on(async { tokio::time::interval(tick) });
        ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
        Self {
            models,
            tokio,
            ticks,
            away: FuturesUnordered::new(),
            paused: Vec::new(),
            items: ItemIds::default(),
        }
    }

    pub fn count(&self) -> usize {
        self.away.len() + self.paused.len()
    }

    pub fn items(&self) -> &ItemIds {
        &self.items
    }

    /// Runs each job as far as it can go now, ahead of any whose wait is over.
    #[expect(
        clippy::vec_box,
        reason = "jobs are large, and move from one list to another"
    )]
    pub fn proceed(&mut self, jobs: Vec<Box<Job<'s>>>) {
        let _in_runtime = self.tokio.enter();
        let models = self.models;
        let left_at = Instant::now();
        for mut job in jobs {
            self.items.insert(job.item.id);
            let mut proceeding = async move {
                let pause = job.proceed(Some(models)).await;
                PausedJob {
                    job,
                    pause,
                    left_at,
                }
            }
            .boxed_local();
            // `away` polls it once more, and so gives it a real waker.
            match proceeding.poll_unpin(&mut Context::from_waker(Waker::noop())) {
                Poll::Ready(paused) => self.paused.push(paused),
                Poll::Pending => self.away.push(proceeding),
            }
        }
    }

    /// Takes the jobs that have paused.
    pub fn take_paused(&mut self) -> Vec<PausedJob<'s>> {
        for paused in &self.paused {
            self.items.remove(&paused.job.item.id);
        }
        mem::take(&mut self.paused)
    }

    /// Waits until a group of jobs has paused or a tick is due, and says whether one is.
    pub fn wait(&mut self, last_commit_took: Duration) -> bool {
        let gathering_time = GATHERING_TIME.max(last_commit_took);
        let mut was_idle = false;
        let mut is_tick = false;
        let tokio = self.tokio;
        // tokio's budget would make jobs yield that could go on, and so split one commit into many.
        tokio.block_on(unconstrained(poll_fn(|context| {
            self.gather(context, gathering_time);
            is_tick = self.ticks.poll_tick(context).is_ready();
            if self.paused.is_empty() && !is_tick {
                was_idle = true;
                return Poll::Pending;
            }
            if let Some(first) = self.paused.first()
                && was_idle
                && self.away.len() >= MIN_AWAY_TO_LINGER
            {
                // Asleep, the loop is not woken for each reply.
                std::thread::sleep(MAX_LINGER.min(first.left_at.elapsed() / LINGER_PARTS));
                self.gather(context, gathering_time);
            }
            Poll::Ready(())
        })));
        is_tick
    }

    /// Runs the jobs whose wait is over until they pause, until there are none or `time` is up.
    fn gather(&mut self, context: &mut Context, time: Duration) {
        let began = Instant::now();
        while let Poll::Ready(Some(job)) = self.away.poll_next_unpin(context) {
            self.paused.push(job);
            if began.elapsed() >= time {
                return;
            }
        }
    }
}
