//! Judges replies with no Log.

use std::cell::RefCell;
use std::convert::Infallible;
use std::path::Path;
use std::sync::Arc;

use crate::eval::{Answer, Question};
use crate::gate::{JudgeContext, RuleAccount, Ruling, Submission};
use crate::grounds::{GroundContext, Grounds, SharedHost};
use crate::interrupt::{BlockingRuntime, Interrupt};
use crate::load::{Folder, grounds_for, load_gate, load_gate_text, now};
use crate::turn::Quest;
use crate::value::{Text, Value};
use crate::{Result, parallel};

/// Cases differ in cost, and a core may be busy. With many small shares the threads end together.
const SHARES_PER_CORE: usize = 32;

/// A gate with its grounds. It records nothing, and may be shared between threads.
///
/// ```
/// use tangeul::{Referee, Value};
///
/// let referee = Referee::open("gate.md", None)?;
/// let item = Value::object([("source", "Write to kim@example.com.".into())]);
/// assert_eq!(referee.judge(&item, r#"{"email": "kim@example.com"}"#).to_string(), "PASS.");
/// # Ok::<(), tangeul::Error>(())
/// ```
pub struct Referee {
    quest: Arc<Quest>,
    grounds: Grounds,
    blocking: BlockingRuntime,
}

/// A clone shares the gate, and has its own connections and its own [interrupt](Referee::stop_on).
impl Clone for Referee {
    fn clone(&self) -> Self {
        Self {
            quest: self.quest.clone(),
            grounds: Grounds::new(self.grounds.config().clone()),
            blocking: BlockingRuntime::default(),
        }
    }
}

impl Referee {
    /// Reads and checks the gate at `path`.
    pub fn open(path: impl AsRef<Path>, host: Option<SharedHost>) -> Result<Self> {
        let (quest, Folder(folder)) = load_gate(path.as_ref())?;
        Self::new(quest, &folder, host)
    }

    /// Like [`open`](Self::open), with the gate given as text. Any files that it names are looked
    /// for in `folder`, where its commands also run. Messages call it `gate.md`.
    pub fn from_text(
        gate: &str,
        folder: impl AsRef<Path>,
        host: Option<SharedHost>,
    ) -> Result<Self> {
        let folder = folder.as_ref();
        Self::new(load_gate_text("gate.md", gate, folder)?, folder, host)
    }

    fn new(quest: Quest, folder: &Path, host: Option<SharedHost>) -> Result<Self> {
        Ok(Self {
            grounds: grounds_for(&quest, folder, Vec::new(), host)?,
            quest: Arc::new(quest),
            blocking: BlockingRuntime::default(),
        })
    }

    /// Judges a raw reply. It blocks while a ground is fetched, so async code should call it on a
    /// blocking thread.
    pub fn judge(&self, item: &Value, reply: &str) -> Ruling {
        self.judge_at(item, reply, &this_second())
    }

    /// As [`Referee::judge`], with the gate's `now` given in RFC 3339.
    pub fn judge_at(&self, item: &Value, reply: &str, now: &Text) -> Ruling {
        self.judge_read(item, reply, &self.read(reply), now)
    }

    /// Judges each pair of an item and a raw reply [on every core](Referee::map_on_cores), and
    /// gives the rulings in the pairs' order. `now` is as for [`Referee::judge_at`].
    pub fn judge_many<R: AsRef<str> + Sync>(
        &self,
        pairs: &[(Value, R)],
        now: &Text,
    ) -> Vec<Ruling> {
        self.map_on_cores(pairs, |(item, reply)| {
            // A copy of its own, or the threads would contend for one count of references.
            self.judge_at(item, reply.as_ref(), &now.as_str().into())
        })
    }

    /// What `work`, which judges with this referee, makes of each case, in the cases' order.
    ///
    /// The cases are shared among the cores, so several of the gate's commands may run at once.
    /// With a host, which may remember what it was asked, they are worked one after another.
    pub fn map_on_cores<T: Sync, R: Send>(
        &self,
        cases: &[T],
        work: impl Fn(&T) -> R + Sync,
    ) -> Vec<R> {
        let work_through = |share: &[T]| Vec::from_iter(share.iter().map(&work));
        if self.has_host() || cases.is_empty() {
            return work_through(cases);
        }
        let share_length = cases.len().div_ceil(parallel::cores() * SHARES_PER_CORE);
        let shares = parallel::map(cases.chunks(share_length).collect(), work_through);
        let mut results = Vec::with_capacity(cases.len());
        results.extend(shares.into_iter().flatten());
        results
    }

    /// Whether judging may have to wait for a ground or a host.
    pub fn may_wait(&self) -> bool {
        self.has_host() || self.quest.gate.has_grounds()
    }

    /// Whether it was given a host.
    pub(crate) fn has_host(&self) -> bool {
        self.grounds.config().host.is_some()
    }

    /// Reads a reply once, to be judged against any number of items.
    pub fn read(&self, reply: &str) -> Submission {
        self.quest.gate.read(reply)
    }

    /// Judges what was [read](Referee::read) from `reply`.
    pub fn judge_read(
        &self,
        item: &Value,
        reply: &str,
        submission: &Submission,
        now: &Text,
    ) -> Ruling {
        let gate = &self.quest.gate;
        let item = &*self.quest.visible_item(item);
        let Ok(ruling) = gate.judge_with(submission, item, now, self.answerer(reply, submission));
        ruling
    }

    /// As [`Referee::judge_at`], and says why each rule did or did not count.
    pub fn explain(&self, item: &Value, reply: &str, now: &Text) -> (Ruling, Vec<RuleAccount>) {
        let gate = &self.quest.gate;
        let item = &*self.quest.visible_item(item);
        let submission = self.read(reply);
        let answer = self.answerer(reply, &submission);
        let Ok((ruling, answers)) = gate.judge_keeping_answers(&submission, item, now, answer);
        let verdict = match &ruling {
            Ruling::Verdict(verdict) => Some(verdict),
            Ruling::Trouble(_) => None,
        };
        let context = JudgeContext {
            item,
            now,
            answers: &answers,
        };
        let accounts = gate.account_for(verdict, &submission, context);
        (ruling, accounts)
    }

    /// What fetches the grounds for one judgment.
    fn answerer(
        &self,
        reply: &str,
        submission: &Submission,
    ) -> impl FnMut(&Question, JudgeContext) -> Result<Answer, Infallible> {
        let gate = &self.quest.gate;
        let mut grounds = self.grounds.for_attempt();
        move |question, judge_context| {
            let context = GroundContext {
                reply: gate.answer_in(reply),
                item: judge_context.item,
                context: &gate.host_context(Some(submission), judge_context),
            };
            Ok(self.blocking.answer(&mut grounds, question, context))
        }
    }

    /// The gate that it judges by.
    #[cfg(feature = "cli")]
    pub(crate) fn gate(&self) -> &crate::gate::Gate {
        &self.quest.gate
    }

    /// A ground that is being fetched when `interrupt` is raised gives no answer.
    pub fn stop_on(&mut self, interrupt: Interrupt) {
        self.blocking.interrupt = interrupt;
    }
}

/// As [`now`], which is written out only once a second: that takes a tenth of a plain judgment.
fn this_second() -> Text {
    thread_local! {
        static LATEST: RefCell<Option<(i64, Text)>> = const { RefCell::new(None) };
    }
    let second = jiff::Timestamp::now().as_second();
    LATEST.with_borrow_mut(|latest| {
        latest.take_if(|(written_at, _)| *written_at != second);
        latest.get_or_insert_with(|| (second, now())).1.clone()
    })
}
