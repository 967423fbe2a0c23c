//! The loop: turns until no item is open.
//!
//! One thread runs every turn and makes every call to the Log. It gathers a group of jobs that have
//! paused, commits together all that want to save, and starts as many as have finished. Only the
//! network runs beside it, so the run's streaks are in the order of the Log.

use std::mem;
use std::time::{Duration, Instant};

use tokio::runtime::{Builder, Runtime};

use super::attachments::check_models;
use super::batch::{BatchContext, BatchRun, BatchStep};
use super::job::{Job, LogNeed, Pause};
use super::model_pool::{ModelPool, Plan};
use super::progress::{Progress, Stopped, Summary, Watcher};
use super::quest_runtime::QuestRuntime;
use super::queue::{ItemIds, Queue};
use super::records::Records;
use super::running::{PausedJob, RunningJobs};
use super::scan::{Follower, Work};
use super::session::Session;
use crate::interrupt::Interrupt;
use crate::load::line_of;
use crate::log::{Commit, CommitOutcome, FreshLines};
use crate::models::{Halt, Spent};
use crate::turn::{Driver, RunFigures, Sequel, State, Streaks, TroubleKind, TurnOutcome};
use crate::{Error, ErrorKind, Result};

/// How often the results file and the progress are brought up to date, and leases are looked at.
const TICK: Duration = Duration::from_millis(250);

/// A group is seen through to its end before the next is gathered, unless it keeps pausing.
const MAX_PAUSES_IN_A_ROW: usize = 8;

impl Session {
    /// Takes turns at this quest's items, without running any quest that feeds it. The turns'
    /// figures begin at what the run has `spent` on those.
    pub(super) fn run_alone(
        &mut self,
        plan: &Plan,
        spent: Spent,
        watcher: &mut dyn Watcher,
    ) -> Result<Summary> {
        let models = self.open_models(plan)?;
        self.prepare(Work::AllItems)?;
        self.check_shared_paths()?;
        if plan.max_cost.is_some() {
            self.forecast_from_records(&models)?;
        }
        let interrupt = &self.blocking.interrupt;
        let notify = self.records.notify.clone();
        let mut run = LoopRun::new(
            &self.runtime,
            &mut self.records,
            &models,
            plan,
            interrupt,
            watcher,
        );
        run.streaks.figures = Some(RunFigures {
            spend: spent.cost.known,
            tokens: spent.tokens,
            ..RunFigures::default()
        });
        run.batches = BatchRun::for_plan(plan, &self.runtime, &models, interrupt, notify);
        // On a repository an item holds its own check, and an agent may be the one who edits it.
        if self.runtime.documents.quest.settings.repository.is_none() {
            run.follower = Some(Follower::new());
        }
        let summary = run.run()?;
        Ok(self.with_last_recheck(summary))
    }
}

/// One run of the loop.
pub(super) struct LoopRun<'s> {
    runtime: &'s QuestRuntime,
    records: &'s mut Records,
    models: &'s ModelPool,
    interrupt: &'s Interrupt,
    watcher: &'s mut dyn Watcher,
    /// Scans the item files as they change. A trial has none, as it keeps to its sample.
    follower: Option<Follower>,
    queue: Queue,
    /// Under `--batch`, what takes the place of calls.
    batches: Option<BatchRun<'s>>,
    streaks: Streaks,
    started: Instant,
    progress: Progress,
    /// Once set, no turn starts.
    stopped: Option<Stopped>,
    /// Whether the results file is to be brought up to date at the next tick.
    export_due: bool,
    fresh_lines: FreshLines,
    last_commit_took: Duration,
    has_told_of_waiting: bool,
}

impl<'s> LoopRun<'s> {
    pub fn new(
        runtime: &'s QuestRuntime,
        records: &'s mut Records,
        models: &'s ModelPool,
        plan: &Plan,
        interrupt: &'s Interrupt,
        watcher: &'s mut dyn Watcher,
    ) -> Self {
        Self {
            runtime,
            records,
            models,
            interrupt,
            watcher,
            follower: None,
            queue: Queue::new(plan.max_items),
            batches: None,
            streaks: Streaks::default(),
            started: Instant::now(),
            progress: Progress::default(),
            stopped: None,
            export_due: false,
            fresh_lines: FreshLines::default(),
            last_commit_took: Duration::ZERO,
            has_told_of_waiting: false,
        }
    }

    pub fn run(mut self) -> Result<Summary> {
        check_models(
            &self.runtime.documents.quest,
            self.records.log()?,
            self.models,
        )?;
        self.progress.tally = self.records.log()?.tally()?;
        self.watcher
            .started(&self.progress.tally, self.models.name(), self.models.jobs);
        if let Err(error) = self.take_turns() {
            self.fail(error);
        }
        self.close()
    }

    /// Returns only when no job is running. A failure before then just stops new turns, since the
    /// calls in flight were paid for and may still be saved.
    fn take_turns(&mut self) -> Result<()> {
        let tokio = self.start_tokio()?;
        let mut running = RunningJobs::new(self.models, &tokio, TICK);
        loop {
            let room = self.models.turns_at_once().saturating_sub(running.count());
            match self.start_jobs(room, running.items()) {
                Ok(jobs) => running.proceed(jobs),
                Err(error) => self.fail(error),
            }
            if running.count() == 0 && !self.advance_batches(&tokio)? && self.is_over()? {
                return Ok(());
            }

            let is_tick = running.wait(self.last_commit_took);
            for _ in 0..MAX_PAUSES_IN_A_ROW {
                let paused = running.take_paused();
                if paused.is_empty() {
                    break;
                }
                match self.commit_paused(paused) {
                    Ok(jobs) => running.proceed(jobs),
                    Err(error) => self.fail(error),
                }
            }
            if is_tick && let Err(error) = self.tick() {
                self.fail(error);
            }
        }
    }

    /// A runtime whose one worker drives the network, and passes an interrupt on to the models.
    fn start_tokio(&self) -> Result<Runtime> {
        let built = Builder::new_multi_thread()
            .worker_threads(1)
            .enable_all()
            .build();
        let tokio = built.map_err(|error| {
            Error::of(
                ErrorKind::Io,
                format!("cannot start the loop: {error}"),
                "Close some programs, then try again.",
            )
        })?;

        let interrupt = self.interrupt.clone();
        let stop_models = self.models.stop.clone();
        tokio.spawn(async move {
            interrupt.raised().await;
            stop_models.send_replace(true);
        });
        Ok(tokio)
    }

    /// Takes up to `room` items, and makes a job for each.
    #[expect(
        clippy::vec_box,
        reason = "jobs are large, and move from one list to another"
    )]
    fn start_jobs(&mut self, room: usize, running: &ItemIds) -> Result<Vec<Box<Job<'s>>>> {
        if let Some(error) = self.models.fatal() {
            return Err(error.clone());
        }
        if self.interrupt.is_raised() {
            self.stop(Stopped::Interrupted);
        } else if self.models.meter.is_out_of_money() {
            self.stop(Stopped::MaxCost);
        } else if self.models.meter.is_exhausted() && self.batches.is_none() {
            self.stop(Stopped::MaxTokens);
        }
        if room == 0 || self.stopped.is_some() {
            return Ok(Vec::new());
        }

        if self.follower.as_ref().is_some_and(Follower::is_due) {
            self.follow_item_files()?;
        }
        let log = self.records.log()?;
        if let Some(batches) = &mut self.batches {
            let jobs = batches.start_jobs(log, &mut self.queue, self.streaks, room, running)?;
            return Ok(jobs.into_iter().map(Box::new).collect());
        }
        let items = self.queue.take(log, room, running)?;
        let new_job = |item| Job::new(self.runtime, log, Driver::Loop, item, None, self.streaks);
        let jobs = items.into_iter().map(new_job);
        jobs.map(|job| job.map(Box::new)).collect()
    }

    /// Scans the item files if they have changed. Returns whether the Log has caught up with them.
    fn follow_item_files(&mut self) -> Result<bool> {
        let Some(follower) = &mut self.follower else {
            return Ok(true);
        };
        follower.catch_up(self.runtime, self.records, self.interrupt, |records| {
            self.queue.give_back(records.log()?)
        })
    }

    /// With no job running: moves any batches on, and says whether to wait for them.
    fn advance_batches(&mut self, tokio: &Runtime) -> Result<bool> {
        let Some(batches) = self.batches.as_mut().filter(|_| self.stopped.is_none()) else {
            return Ok(false);
        };
        let mut context = BatchContext {
            log: self.records.log()?,
            queue: &mut self.queue,
            tokio,
        };
        match batches.advance(&mut context) {
            BatchStep::Wait => return Ok(true),
            BatchStep::Idle => {}
            BatchStep::Stop(why) => self.stop(why),
        }
        Ok(false)
    }

    /// With no job running and no item to take: whether there is nothing to wait for either.
    fn is_over(&mut self) -> Result<bool> {
        if self.stopped.is_some() || self.queue.is_at_limit() {
            return Ok(true);
        }
        // If a connection was lost as items were leased, this run holds them without knowing it.
        self.records.log()?.release_all(false)?;
        if !self.follow_item_files()? {
            return Ok(false);
        }

        let leases = self.records.log()?.sweep()?;
        if leases.worked {
            self.tell_of_waiting("another loop is working on");
        } else if leases.claimed {
            self.tell_of_waiting("were claimed with `next --claim`");
        }
        if leases.free || leases.worked || leases.claimed {
            return Ok(false);
        }

        if let Some(fault) = self.follower.as_ref().and_then(Follower::fault) {
            return Err(fault.clone());
        }
        if leases.obstructed {
            let obstacles = self.records.log()?.obstacles()?;
            self.stop(Stopped::Waiting(obstacles));
        } else if !leases.set_aside {
            // Settled now, since a scan may add items before the tally is next read.
            self.stop(Stopped::Finished);
        }
        Ok(true)
    }

    /// Says which items the loop is waiting for, the first time that it has to.
    fn tell_of_waiting(&mut self, which: &str) {
        if !self.has_told_of_waiting {
            self.has_told_of_waiting = true;
            (self.records.notify)(&format!("Waiting for the items that {which}."));
        }
    }

    /// Ends the jobs that are over, and commits for all the others in one transaction. Returns
    /// those that go on.
    #[expect(
        clippy::vec_box,
        reason = "jobs are large, and move from one list to another"
    )]
    fn commit_paused(&mut self, paused: Vec<PausedJob<'s>>) -> Result<Vec<Box<Job<'s>>>> {
        let mut saving = Vec::new();
        let mut asking = Vec::new();
        let mut asked = Vec::new();
        let mut going_on = Vec::new();
        for PausedJob { mut job, pause, .. } in paused {
            match pause {
                Ok(Pause::Save(commit)) => saving.push((job, commit)),
                Ok(Pause::NeedsLog(LogNeed::Passed(tested))) => {
                    asking.push(job);
                    asked.push(tested);
                }
                Ok(Pause::NeedsLog(need)) => {
                    match self.records.log().and_then(|log| job.read_log(need, log)) {
                        Ok(()) => going_on.push(job),
                        Err(error) => self.fail(error),
                    }
                }
                Ok(Pause::Finished(outcome)) => self.finish_job(job, outcome),
                Ok(Pause::Halted(Halt::Interrupted)) => self.queue.release(&job.item),
                Ok(Pause::Halted(Halt::Deferred)) => {
                    if let Some(batches) = &mut self.batches {
                        batches.defer(*job, &mut self.queue)?;
                    }
                }
                Ok(Pause::Halted(Halt::Fatal(error))) | Err(error) => self.fail(error),
            }
        }
        let lookups = asking.iter_mut().map(Box::as_mut).zip(asked).collect();
        match self
            .records
            .log()
            .and_then(|log| Job::look_up_values(lookups, log))
        {
            Ok(()) => going_on.append(&mut asking),
            Err(error) => self.fail(error),
        }
        if saving.is_empty() {
            return Ok(going_on);
        }

        let commits: Vec<&Commit> = saving.iter().map(|(_, commit)| &**commit).collect();
        let began = Instant::now();
        let committed = self.records.log()?.commit(&commits)?;
        self.last_commit_took = began.elapsed();
        if committed.edition.as_ref() != Some(&self.runtime.edition) {
            self.stop(Stopped::Edited);
        }

        for ((mut job, commit), outcome) in saving.into_iter().zip(committed.outcomes) {
            match outcome {
                CommitOutcome::Saved => {
                    job.apply_commit(*commit, &mut self.streaks);
                    self.report_last_entry(&job);
                    going_on.push(job);
                }
                CommitOutcome::Outdated => {
                    job.judge_again()?;
                    going_on.push(job);
                }
                // A batch's reply stays in the Log, and its turn is played once more.
                CommitOutcome::Outrun if job.batched.as_ref().is_some_and(|it| it.is_resumed()) => {
                }
                CommitOutcome::Outrun => {
                    (self.records.notify)(&format!(
                        "{}: another attempt was recorded first, so this one is dropped.",
                        job.item.key
                    ));
                    self.queue.release(&job.item);
                }
            }
        }
        Ok(going_on)
    }

    fn report_last_entry(&mut self, job: &Job) {
        let Some(entry) = job.saved.last() else {
            return;
        };
        self.progress.own.count_entry(entry);
        // A conflict never keeps an item open, so it explains no stop.
        if let Some(trouble) = entry
            .trouble()
            .filter(|it| it.kind != TroubleKind::Conflict)
        {
            self.progress.last_trouble = Some(trouble.clone());
        }
        self.watcher.saved(&job.item, entry);
    }

    /// Carries out what a turn decided should follow it.
    fn finish_job(&mut self, job: Box<Job>, outcome: TurnOutcome) {
        if let Some((span, rule)) = outcome.halt {
            let line = line_of(&self.runtime.documents.turn.program, span);
            let why = Stopped::Breaker { line, rule };
            match &mut self.batches {
                Some(batches) => batches.wind_down(why),
                None => self.stop(why),
            }
        }
        let was_resumed = self.batches.as_mut().is_some_and(|it| it.finish(&job));
        // A failure that was saved as trouble has been shown already.
        if let Some(failure) = &outcome.failure
            && job.saved.iter().all(|entry| entry.trouble().is_none())
        {
            (self.records.notify)(&format!("{}: the turn stopped: {failure}", job.item.key));
        }

        match outcome.sequel {
            Sequel::Concluded if self.runtime.exports() => {
                self.export_due |= outcome.export;
                if let Err(error) = job.leave_line(&mut self.fresh_lines) {
                    self.fail(error);
                }
            }
            Sequel::Concluded => {}
            // A resumed turn holds no lease.
            Sequel::Again if was_resumed => self.queue.release(&job.item),
            Sequel::Again => self.queue.put_first(job.item),
            Sequel::Later => self.queue.release(&job.item),
            Sequel::SetAside => {
                self.progress.set_aside += 1;
                self.queue.set_aside(&job.item);
            }
        }
    }

    fn tick(&mut self) -> Result<()> {
        if self.records.current_documents()?.as_ref() != Some(&self.runtime.edition) {
            self.stop(Stopped::Edited);
        }
        self.update_progress()?;
        self.watcher.progressed(&self.progress);
        if mem::take(&mut self.export_due) {
            self.append_results(false)?;
        }
        Ok(())
    }

    fn append_results(&mut self, wait: bool) -> Result<()> {
        let fresh = mem::take(&mut self.fresh_lines);
        self.records.append_results_with(wait, &fresh)
    }

    fn update_progress(&mut self) -> Result<()> {
        self.progress.spent = self.models.meter.spent();
        self.progress.elapsed = self.started.elapsed();
        self.progress.tally = self.records.log()?.tally()?;
        Ok(())
    }

    /// Starts no further turn or call. The first reason is the one given.
    fn stop(&mut self, why: Stopped) {
        self.stopped.get_or_insert(why);
        self.models.stop.send_replace(true);
    }

    /// Stops, with the first failure as the reason in place of any milder one.
    fn fail(&mut self, error: Error) {
        if self.failure().is_none() {
            self.stopped = None;
        }
        self.stop(Stopped::Failed(error));
    }

    fn failure(&self) -> Option<&Error> {
        match &self.stopped {
            Some(Stopped::Failed(error)) => Some(error),
            _ => None,
        }
    }

    /// Frees the leases, brings the results file up to date, and settles why the loop ended.
    fn close(mut self) -> Result<Summary> {
        if let Some(batches) = self.batches.take()
            && let Err(error) = self.records.log().and_then(|log| batches.close(log))
        {
            self.fail(error);
        }
        let released = self
            .update_progress()
            .and_then(|()| self.records.log()?.release_all(true));
        if let Err(error) = released {
            self.fail(error);
        }

        // A Log that has failed cannot be exported either, and its own failure says more.
        if self.runtime.exports()
            && let Err(error) = self.append_results(true)
            && self.failure().is_none_or(|first| *first == error)
        {
            return Err(error);
        }

        let stopped = match self.stopped {
            Some(Stopped::Failed(error)) => Stopped::Failed(error),
            _ if self.interrupt.is_raised() => Stopped::Interrupted,
            _ if self.progress.tally.in_state(State::Todo) == 0 => Stopped::Finished,
            Some(stopped) => stopped,
            None if self.queue.is_at_limit() => Stopped::MaxItems,
            None => Stopped::SetAside,
        };
        Ok(Summary {
            stopped,
            progress: self.progress,
            rechecked: None,
        })
    }
}
