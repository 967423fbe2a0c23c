//! The drivers for a person or an agent: `next` and `submit`.

use std::path::PathBuf;

use serde::Serialize;

use super::attachments::{AttachmentCopy, copy_out};
use super::job::{Job, Pause};
use super::prepare::require_open;
use super::quest_runtime::QuestRuntime;
use super::records::{Records, normalize_key};
use super::scan::Work;
use super::session::Session;
use crate::gate::Ruling;
use crate::interrupt::BlockingRuntime;
use crate::log::{Claim, CommitOutcome, Lease, Log, Obstacle, StoredItem};
use crate::program::{Expr, ExprKind, Part};
use crate::turn::{Driver, Entry, Sequel, SourceSetting, State, Streaks, TurnOutcome};
use crate::value::{Text, Type};
use crate::{Error, ErrorKind, Result};

/// How long `next --claim` keeps an item from others.
const CLAIM: Lease = Lease::Seconds(30 * 60);
const MAX_HOLDER_BYTES: usize = 200;

/// What a model would be shown for an open item.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Next {
    /// The item's key, to submit a reply with.
    pub key: Text,
    /// How many tries the item has used.
    pub tries: u32,
    /// The system prompt.
    pub system: String,
    /// The prompt, with any feedback on earlier replies.
    pub prompt: String,
    /// In a quest on a repository, the folder in which to make the change.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub workspace: Option<PathBuf>,
    /// The images and PDFs that go with the prompt.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub attachments: Vec<AttachmentCopy>,
}

/// What came of a reply.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Submitted {
    /// The gate's verdict, or the trouble that kept it from giving one.
    #[serde(flatten)]
    pub ruling: Ruling,
    /// The item's key.
    pub key: Text,
    /// The item's state now.
    pub state: State,
    /// How many tries the item has now used.
    pub tries: u32,
}

/// Whether `next` claims its item, and under what name.
#[derive(Clone, Copy)]
enum Claimant<'a> {
    Nobody,
    Unnamed,
    Holder(&'a str),
}

impl<'a> Claimant<'a> {
    fn holder(self) -> Option<&'a str> {
        match self {
            Self::Holder(holder) => Some(holder),
            Self::Nobody | Self::Unnamed => None,
        }
    }
}

impl Session {
    /// Whether what is submitted is the change in a workspace.
    pub fn has_workspaces(&self) -> bool {
        let settings = &self.runtime.documents.quest.settings;
        settings.repository.is_some() && settings.writes.is_none()
    }

    /// Whether a submission needs a reply. A change in a workspace needs none, unless the gate
    /// reads one beside it.
    pub fn needs_reply(&self) -> bool {
        let gate = &self.runtime.documents.quest.gate;
        let program = &gate.program;
        let is_reply = |part| {
            matches!(part, Part::Value(Expr { kind: ExprKind::Input(input), .. })
                if program.inputs[*input].name == "submission")
        };
        !self.has_workspaces()
            || *gate.reply_type() != Type::Text
            || program.reach(program.statements()).any(is_reply)
    }

    /// The prompt for the item `key`, or for the first open item that is free and waits on no
    /// other. Items that the turn concludes or sets aside are passed over. `claim` keeps the item
    /// from others until a reply is submitted, and outside a repository for 30 minutes at most.
    pub fn next(&mut self, key: Option<&str>, claim: bool) -> Result<Option<Next>> {
        let claimant = if claim {
            Claimant::Unnamed
        } else {
            Claimant::Nobody
        };
        self.next_for(claimant, key)
    }

    /// Like [`next`](Self::next) with a claim, which `holder` keeps across a FAIL. With no `key`,
    /// a holder that has an item is given it again.
    pub fn next_as(&mut self, holder: &str, key: Option<&str>) -> Result<Option<Next>> {
        check_holder(holder)?;
        self.next_for(Claimant::Holder(holder), key)
    }

    fn next_for(&mut self, claimant: Claimant, key: Option<&str>) -> Result<Option<Next>> {
        let key = key.map(normalize_key);
        self.prepare(Work::OneItem(key.as_deref()))?;

        let mut run = ManualRun::new(self);
        let next = run.next(key.as_deref(), claimant);
        // A command that was killed may have concluded the last item and not exported it.
        if key.is_none() && next == Ok(None) && run.runtime.exports() {
            run.export_due = true;
        }
        run.finish();
        next
    }

    /// Takes one turn with this reply. A locked item is an error of the kind
    /// [`ErrorKind::Locked`], an unknown one of [`ErrorKind::NotFound`], and one that waits on
    /// another of [`ErrorKind::Busy`].
    pub fn submit(&mut self, key: &str, reply: &str) -> Result<Submitted> {
        let key = normalize_key(key);
        self.prepare(Work::Submission(&key))?;

        let mut run = ManualRun::new(self);
        let submitted = run.submit(&key, reply);
        run.finish();
        submitted
    }

    /// Like [`submit`](Self::submit), by default for the item that `holder` has. An item that has
    /// another holder is an error of the kind [`ErrorKind::Busy`].
    pub fn submit_as(&mut self, holder: &str, key: Option<&str>, reply: &str) -> Result<Submitted> {
        let key = match key {
            Some(key) => normalize_key(key),
            None => self.held_by(holder)?.ok_or_else(holds_nothing)?.into(),
        };
        if let Some(log) = self.records.existing()?
            && let Some(item) = log.item(&key)?.filter(|item| item.state.is_open())
            && let Some(other) = log.holder_of(item.id)?.filter(|other| other != holder)
        {
            return Err(Error::of(
                ErrorKind::Busy,
                format!("item {key} is held by {other}"),
                "Claim another with `next`. Nothing was recorded.",
            ));
        }
        self.submit(&key, reply)
    }

    /// The key of the open item that `holder` has claimed, if there is one.
    pub fn held_by(&mut self, holder: &str) -> Result<Option<Text>> {
        check_holder(holder)?;
        let Some(log) = self.records.existing()? else {
            return Ok(None);
        };
        Ok(log.held_by(holder)?.map(|item| item.key))
    }

    /// Ends any claim on the item `key`, so that a loop or another agent may take it.
    pub fn release(&mut self, key: &str) -> Result<()> {
        let log = self.records.log()?;
        let item = log.known_item(&normalize_key(key))?;
        log.end_claim(item.id)
    }

    /// The first few reasons why open items can be taken by nobody, causes first.
    pub fn obstacles(&mut self) -> Result<Vec<Obstacle>> {
        let log = self.records.existing()?;
        log.map_or(Ok(Vec::new()), Log::obstacles)
    }
}

/// One call of `next` or `submit`.
struct ManualRun<'s> {
    runtime: &'s QuestRuntime,
    records: &'s mut Records,
    blocking: &'s BlockingRuntime,
    streaks: Streaks,
    /// Whether the results file is to be brought up to date at the end.
    export_due: bool,
    /// Whether any item was set aside, and so must be freed at the end.
    has_set_aside: bool,
}

impl<'s> ManualRun<'s> {
    fn new(session: &'s mut Session) -> Self {
        Self {
            runtime: &session.runtime,
            records: &mut session.records,
            blocking: &session.blocking,
            streaks: Streaks::default(),
            export_due: false,
            has_set_aside: false,
        }
    }

    fn next(&mut self, key: Option<&str>, claimant: Claimant) -> Result<Option<Next>> {
        while let Some(item) = self.pick_item(key, claimant)? {
            let Some((job, outcome)) = self.take_turn(Driver::Next, item, None)? else {
                continue;
            };
            let Some(notice) = why_passed_over(&job, outcome.sequel) else {
                return self.hand_out(&job, claimant).map(Some);
            };
            (self.records.notify)(&notice);
            if let Claimant::Holder(_) = claimant {
                self.records.log()?.end_claim(job.item.id)?;
            }

            if job.item.state.is_open() && (key.is_some() || outcome.halt.is_some()) {
                break;
            }
            if outcome.sequel == Sequel::SetAside {
                self.has_set_aside = true;
                self.records.log()?.release(&[], &[job.item.id])?;
            }
        }
        Ok(None)
    }

    /// The prompt that the job's turn has composed, with a workspace if the quest has them.
    fn hand_out(&mut self, job: &Job, claimant: Claimant) -> Result<Next> {
        let item = &job.item;
        let log = self.records.log()?;
        let holder = claimant.holder();
        let workspace = self.runtime.workspace_for(log, self.blocking, item, holder);
        if workspace.is_err() && !matches!(claimant, Claimant::Nobody) {
            log.end_claim(item.id)?;
        }
        let (system, prompt) = job.execution.prompts();
        Ok(Next {
            key: item.key.clone(),
            tries: item.tries,
            system: system.into(),
            prompt: prompt.into(),
            attachments: copy_out(&job.attachments, self.records.places())?,
            workspace: workspace?,
        })
    }

    /// The item `key` if it is open. With no key, the holder's own, or the first that is free.
    fn pick_item(&mut self, key: Option<&str>, claimant: Claimant) -> Result<Option<StoredItem>> {
        let claim = self.claim_of(claimant);
        let log = self.records.log()?;
        let Some(key) = key else {
            return match claim {
                Some(claim) => log.claim_next(claim),
                None => Ok(log.take(1, Lease::None)?.pop()),
            };
        };

        let item = log.known_item(key)?;
        if !item.state.is_open() {
            return Ok(None);
        }
        require_ready(log.first_wait(item.id)?)?;
        let Some(claim) = claim else {
            return Ok(Some(item));
        };
        match log.claim_item(item.id, claim)? {
            Some(item) => Ok(Some(item)),
            None => Err(Error::of(
                ErrorKind::Busy,
                format!("item {key} is leased to someone else"),
                "Leave out --key to claim another.",
            )),
        }
    }

    fn claim_of<'a>(&self, claimant: Claimant<'a>) -> Option<Claim<'a>> {
        if let Claimant::Nobody = claimant {
            return None;
        }
        let holder = claimant.holder();
        // Work on a repository may take hours.
        let lease = if self.runtime.documents.quest.settings.repository.is_some() {
            Lease::Lasting
        } else {
            CLAIM
        };
        Some(Claim { holder, lease })
    }

    fn submit(&mut self, key: &str, reply: &str) -> Result<Submitted> {
        // If another process records an attempt first, the item is read again.
        let job = loop {
            let log = self.records.log()?;
            let item = log.known_item(key)?;
            require_open(&item)?;
            // Whoever did a task may have ticked it before submitting it.
            let is_task = matches!(self.runtime.source().setting(), SourceSetting::Tasks { .. });
            let wait = log.first_wait(item.id)?;
            require_ready(
                wait.filter(|it| !(is_task && matches!(it, Obstacle::Withdrawn { .. }))),
            )?;
            if let Some((job, _)) = self.take_turn(Driver::Submit, item, Some(reply.to_owned()))? {
                break job;
            }
        };

        let ruling = if let Some(verdict) = job.saved.iter().find_map(Entry::verdict) {
            Ruling::Verdict(verdict.clone())
        } else if let Some(trouble) = job.saved.iter().find_map(Entry::trouble) {
            Ruling::Trouble(trouble.detail.clone())
        } else {
            return Err(saved_but_not_judged(&job.item));
        };
        Ok(Submitted {
            ruling,
            key: job.item.key,
            state: job.item.state,
            tries: job.item.tries,
        })
    }

    /// Runs a turn to its end. Returns `None` if another process recorded an attempt first.
    fn take_turn(
        &mut self,
        driver: Driver,
        item: StoredItem,
        reply: Option<String>,
    ) -> Result<Option<(Job<'s>, TurnOutcome)>> {
        let log = self.records.log()?;
        let mut job = Job::new(self.runtime, log, driver, item, reply, self.streaks)?;
        loop {
            let pause = match self.blocking.block_on(job.proceed(None)) {
                Ok(pause) => pause?,
                Err(why) => {
                    let cause = format!("the turn was given up: {why}");
                    return Err(Error::of(why.kind(), cause, "Run the command again."));
                }
            };
            match pause {
                Pause::Save(commit) => match log.commit(&[&commit])?.outcomes[0] {
                    CommitOutcome::Saved => job.apply_commit(*commit, &mut self.streaks),
                    CommitOutcome::Outdated => job.judge_again()?,
                    CommitOutcome::Outrun => break,
                },
                Pause::NeedsLog(need) => job.read_log(need, log)?,
                Pause::Finished(outcome) => {
                    self.export_due |= outcome.export;
                    return Ok(Some((job, outcome)));
                }
                Pause::Halted(_) => break,
            }
        }

        // With the reply already saved, what is lost is only a later change to the item.
        if driver == Driver::Submit && !job.saved.is_empty() {
            return Ok(Some((job, TurnOutcome::default())));
        }
        Ok(None)
    }

    /// Frees what was set aside, and updates the results file. What was recorded stands whatever
    /// happens here, so a failure is only a warning.
    fn finish(self) {
        let freed = if self.has_set_aside {
            self.records.log().and_then(|log| log.release_all(true))
        } else {
            Ok(())
        };
        let exported = if self.export_due {
            self.records.append_results(true)
        } else {
            Ok(())
        };
        if let Err(Error { cause, help, .. }) = freed.and(exported) {
            (self.records.notify)(&format!(
                "warning: {cause}\n  help: {help} The Log is whole, and `reins export` catches up."
            ));
        }
    }
}

/// Why `next` has no prompt for the item of a finished turn, if it has none.
fn why_passed_over(job: &Job, sequel: Sequel) -> Option<String> {
    let StoredItem { key, state, .. } = &job.item;
    let trouble = job.saved.iter().find_map(Entry::trouble);
    match (sequel, trouble) {
        (Sequel::Concluded, _) => Some(format!("{key} is concluded as {state}.")),
        (_, Some(trouble)) => Some(format!(
            "{key} has no prompt, and stays open: {}",
            trouble.detail
        )),
        (Sequel::SetAside, None) => {
            Some(format!("{key} is set aside by the turn, and stays open."))
        }
        (Sequel::Again | Sequel::Later, None) => None,
    }
}

/// Refuses an item that has something to `wait` on.
fn require_ready(wait: Option<Obstacle>) -> Result<()> {
    let Some(obstacle) = wait else {
        return Ok(());
    };
    Err(Error::of(
        ErrorKind::Busy,
        format!("item {obstacle}"),
        "`reins next` shows an item that waits on nothing.",
    ))
}

fn check_holder(holder: &str) -> Result<()> {
    let is_fit = holder.len() <= MAX_HOLDER_BYTES && !holder.contains(char::is_control);
    if is_fit && !holder.trim().is_empty() {
        return Ok(());
    }
    Err(Error::of(
        ErrorKind::Usage,
        format!("a holder's name must be one line of 1 to {MAX_HOLDER_BYTES} bytes"),
        "Give a short name, as in --as kim.",
    ))
}

fn holds_nothing() -> Error {
    Error::of(
        ErrorKind::NotFound,
        "no open item is held under that name",
        "Claim one with `reins next --as NAME`, or name the item with --key.",
    )
}

fn saved_but_not_judged(item: &StoredItem) -> Error {
    let StoredItem { key, state, .. } = item;
    let why = if *state == State::Done {
        " was out of tries, and"
    } else {
        ""
    };
    let kind = if state.is_open() {
        // The turn has no step that judges this reply.
        ErrorKind::Document
    } else {
        ErrorKind::Locked
    };
    Error::of(
        kind,
        format!("item {key}{why} is now {state}: the reply was saved but not judged"),
        "`reins next` shows an open item.",
    )
}
