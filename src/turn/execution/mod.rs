//! One turn, run step by step.
//!
//! The turn does what its document says, and does no I/O. Wherever it needs a model, a ground or
//! the Log, [`TurnExecution::advance`] returns a [`TurnRequest`]. The caller does that, hands over
//! the result and advances again. The runner and replay are two such callers.

mod actions;
mod ending;

use super::context::{log_value, reply_values};
use super::document::Turn;
use super::figures::lot_of;
use super::kept::KeptReply;
use super::quest::Quest;
use super::record::{Attempt, Driver, Entry, Generation, Script, Stamp, Streaks};
use super::sequel::Sequel;
use super::state::TurnState;
use super::verb::{Event, Verb};
use crate::diagnostic::Span;
use crate::eval::{Answer, Cascade, Ending, Need, Question};
use crate::gate::{JudgeContext, Submission, Verdict};
use crate::value::{Text, Value};

/// What a turn starts from.
pub struct TurnInput<'e> {
    pub driver: Driver,
    pub key: &'e str,
    /// The item as it is stored, with any right answers.
    pub item: Value,
    /// The item's entries, oldest first.
    pub entries: &'e [Entry],
    /// Under `submit`, the reply.
    pub reply: Option<String>,
    pub stamp: Stamp,
    pub streaks: Streaks,
}

/// What a [`TurnExecution`] needs before it can go on.
#[derive(Debug)]
pub enum TurnRequest {
    /// Call a model with [`TurnExecution::prompts`], and reply with [`TurnExecution::generated`].
    Generate {
        /// How many steps up the ladder of `escalate_to` the model is. The quest's own is 0.
        rung: usize,
    },
    /// Reply with [`TurnExecution::answer`].
    Ask(Question),
    /// Write this durably, and reply with [`TurnExecution::saved`].
    Save(Box<Entry>),
    Finished(TurnOutcome),
}

/// What a finished turn asks of its driver.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct TurnOutcome {
    pub sequel: Sequel,
    /// Whether the turn took its `export` step.
    pub export: bool,
    /// The step that halted the loop, with the name of the rule that it waited on.
    pub halt: Option<(Span, Option<Text>)>,
    /// Why the document could not be run to its end.
    pub failure: Option<String>,
    /// What the host is to do, in order. No answer of its can change the turn.
    pub host_actions: Vec<HostAction>,
}

/// An action that a turn asks of the host.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct HostAction {
    /// The alias and the name as written, joined by a dot.
    pub name: Text,
    /// The turn's context at that step, with the item's `key`.
    pub context: Value,
}

/// One turn on one item, in progress. One is made for each `next`, `submit` or turn of `loop`.
#[derive(Clone)]
pub struct TurnExecution<'q> {
    quest: &'q Quest,
    turn: &'q Turn,
    /// How far the document has got.
    cascade: Cascade<'q>,
    /// What the document's rules read.
    current: TurnState,
    key: Text,
    stamp: Stamp,
    /// The run's streaks when the turn began, which its entry records.
    initial_streaks: Streaks,
    initial_tries: u32,
    /// The item's latest verdict before this turn, for the feedback and the coaching.
    last_verdict: Option<Verdict>,
    /// The reply that had that verdict, if the turn has a step that adds it.
    last_reply: Option<String>,
    /// The system text so far: the manual and the coaching.
    system: String,
    /// How much of the start of `system` every item's turn has too.
    pub shared_bytes: usize,
    /// The prompt so far: the task and the feedback.
    prompt: String,
    rung: usize,
    /// The attempt so far, which `save` takes.
    attempt: Attempt,
    /// The reply as the gate read it, kept so that it is read once however many questions follow.
    submission: Option<Submission>,
    kept: Option<KeptReply>,
    is_set_aside: bool,
    /// What the steps so far have asked of the driver.
    outcome: TurnOutcome,
}

impl<'q> TurnExecution<'q> {
    /// A turn that has taken no step yet.
    pub fn new(quest: &'q Quest, turn: &'q Turn, input: TurnInput) -> Self {
        let TurnInput {
            driver,
            key,
            item,
            entries,
            reply,
            stamp,
            streaks,
        } = input;
        let (state, tries) = entries
            .last()
            .map(|entry| (entry.state, entry.tries))
            .unwrap_or_default();
        let last_judged = entries.iter().rfind(|entry| entry.verdict().is_some());
        let last_verdict = last_judged.and_then(Entry::verdict).cloned();
        let last_reply = last_judged
            .filter(|_| turn.verbs.contains(&Verb::AddLastReply))
            .and_then(|entry| entry.attempt.as_ref()?.reply.clone());
        let figures = streaks.figures.unwrap_or_default();
        let escalate_on = quest.settings.escalate_on.iter();
        let current = TurnState {
            item: quest.visible_item(&item).into_owned(),
            log: log_value(entries, turn.reads_earlier_replies().then_some(&quest.gate)),
            last_verdict: last_verdict.as_ref().map(|verdict| verdict.outcome),
            has_submission: reply.is_some(),
            streaks: Streaks {
                figures: Some(figures),
                ..streaks
            },
            now: stamp.time.clone(),
            quest: TurnState::quest_value(escalate_on.map(|name| name.as_str().into())),
            ..TurnState::new(driver, state, tries)
        };
        let mut execution = Self {
            quest,
            turn,
            cascade: Cascade::new(&turn.program, turn.orders(driver)),
            current,
            kept: KeptReply::find(entries, &stamp),
            key: key.into(),
            stamp,
            initial_streaks: Streaks {
                figures: turn.reads_figures().then_some(figures),
                ..streaks
            },
            initial_tries: tries,
            last_verdict,
            last_reply,
            system: String::new(),
            shared_bytes: 0,
            prompt: String::new(),
            rung: 0,
            attempt: Attempt {
                reply,
                ..Attempt::default()
            },
            submission: None,
            is_set_aside: false,
            outcome: TurnOutcome::default(),
        };
        if execution.is_needed(TurnState::LOT) {
            execution.current.lot = lot_of(key);
        }
        execution.show_reply();
        execution
    }

    /// Whether a rule reads this slot of the context, or a host is shown it.
    fn is_needed(&self, slot: usize) -> bool {
        self.turn.reads(slot) || self.turn.has_host_action()
    }

    /// Lets the rules read the attempt's reply, if it has one.
    fn show_reply(&mut self) {
        if let Some(reply) = &self.attempt.reply
            && (self.is_needed(TurnState::REPLY) || self.is_needed(TurnState::SUBMISSION))
        {
            [self.current.reply, self.current.submission] = reply_values(&self.quest.gate, reply);
        }
    }

    /// Takes steps until the turn needs something from its caller, or is finished.
    pub fn advance(&mut self) -> TurnRequest {
        loop {
            let context = || self.current.context_for(self.turn);
            let request = match self.cascade.advance_lazily(context) {
                Need::Act(action) => self.act(action),
                Need::Done(Ending::Ok) => Some(self.finish(None)),
                Need::Done(Ending::Failed(failure) | Ending::Review { failure, .. }) => {
                    Some(self.finish(Some(failure)))
                }
                Need::Ask(_) => Some(self.finish(Some("its rules need a host".to_owned()))),
            };
            if let Some(request) = request {
                return request;
            }
        }
    }

    /// Hands over what came of a [`TurnRequest::Generate`].
    pub fn generated(&mut self, generation: Generation) {
        let Generation {
            model,
            reply,
            trouble,
            tokens,
            calls,
        } = generation;
        let event = trouble
            .as_ref()
            .map_or(Event::Reply, |trouble| Event::Trouble(trouble.kind));
        self.current.apply_event(Verb::Generate, event);
        // Set aside the answers that must be asked for again. The model may have changed local
        // files, a ground that failed may answer now, and what was learnt about a kept reply says
        // nothing of this one.
        let tried_kept_reply = self.submission.take().is_some();
        self.attempt.answers_before = self.attempt.answers.split_off(|question, answer| {
            let is_local = question.is_local();
            tried_kept_reply || is_local || matches!(answer, Answer::Trouble(_))
        });
        // A call that succeeded with no text gave an empty reply.
        let reply = reply.or_else(|| trouble.is_none().then(String::new));
        self.attempt = Attempt {
            model: Some(model),
            reply,
            trouble,
            tokens,
            calls,
            ..std::mem::take(&mut self.attempt)
        };
        self.show_reply();
        if let Some(figures) = &mut self.current.streaks.figures {
            figures.add_calls(&self.attempt, self.system.len() + self.prompt.len());
        }
        self.cascade.acted(Ok(()));
    }

    /// Hands over the answer to a [`TurnRequest::Ask`].
    pub fn answer(&mut self, question: Question, answer: Answer) {
        self.attempt.answers.insert(question, answer);
    }

    /// Every command of the gate whose words are known for this item.
    pub fn commands(&self) -> Vec<Question> {
        self.quest.gate.commands(self.judge_context())
    }

    /// The programs that the gate's commands start for this item, each once.
    pub fn programs(&self) -> Vec<Text> {
        let commands = self.commands();
        let program = |command| match command {
            Question::Command { words, .. } => words.into_iter().next(),
            _ => None,
        };
        let mut programs: Vec<_> = commands.into_iter().filter_map(program).collect();
        programs.sort_unstable();
        programs.dedup();
        programs
    }

    /// Records what the scripts of a command hold now.
    pub fn record_scripts(&mut self, scripts: Vec<Script>) {
        for script in scripts {
            if !self.attempt.scripts.contains(&script) {
                self.attempt.scripts.push(script);
            }
        }
    }

    /// Confirms a [`TurnRequest::Save`]. `streaks` are the run's, now that they include the entry.
    pub fn saved(&mut self, streaks: Streaks) {
        self.current.streaks = streaks;
    }

    /// The system text and the prompt, as composed so far.
    pub fn prompts(&self) -> (&str, &str) {
        (&self.system, &self.prompt)
    }

    /// The turn as it stands.
    pub fn turn_state(&self) -> &TurnState {
        &self.current
    }

    /// The reply without its reasoning, for a command ground.
    pub fn answer_text(&self) -> &str {
        self.quest.gate.answer_in(self.reply())
    }

    fn reply(&self) -> &str {
        self.attempt.reply.as_deref().unwrap_or_default()
    }

    /// The gate's context, for a host.
    pub fn host_context(&self) -> Value {
        self.quest
            .gate
            .host_context(self.submission.as_ref(), self.judge_context())
    }

    fn judge_context(&self) -> JudgeContext<'_> {
        JudgeContext {
            item: &self.current.item,
            now: &self.stamp.time,
            answers: &self.attempt.answers,
        }
    }
}
