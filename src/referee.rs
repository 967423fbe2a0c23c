//! Judges replies with no Log.

use std::convert::Infallible;
use std::path::Path;

use crate::Result;
use crate::eval::{Answer, Question};
use crate::gate::{JudgeContext, RuleAccount, Ruling, Submission};
use crate::grounds::{GroundContext, Grounds, SharedHost};
use crate::interrupt::{BlockingRuntime, Interrupt};
use crate::load::{Folder, grounds_for, load_gate, load_gate_text, now};
use crate::turn::Quest;
use crate::value::{Text, Value};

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
    quest: Quest,
    grounds: Grounds,
    blocking: BlockingRuntime,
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
            quest,
            blocking: BlockingRuntime::default(),
        })
    }

    /// Judges a raw reply. It blocks while a ground is fetched, so async code should call it on a
    /// blocking thread.
    pub fn judge(&self, item: &Value, reply: &str) -> Ruling {
        self.judge_at(item, reply, &now())
    }

    /// As [`Referee::judge`], with the gate's `now` given in RFC 3339.
    pub fn judge_at(&self, item: &Value, reply: &str, now: &Text) -> Ruling {
        self.judge_read(item, reply, &self.read(reply), now)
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

    /// Whether judging may start a program.
    #[cfg(feature = "cli")]
    pub(crate) fn runs_commands(&self) -> bool {
        self.quest.gate.runs_commands()
    }

    /// A ground that is being fetched when `interrupt` is raised gives no answer.
    pub fn stop_on(&mut self, interrupt: Interrupt) {
        self.blocking.interrupt = interrupt;
    }
}
