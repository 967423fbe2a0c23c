//! What each action of a turn does.

use super::{HostAction, TurnExecution, TurnRequest};
use crate::diagnostic::Span;
use crate::gate::{GateStep, JudgeContext, Outcome, Verdict};
use crate::program::Effect;
use crate::syntax::Locale;
use crate::turn::kept::unanswered_questions;
use crate::turn::prompt::PromptError;
use crate::turn::{Event, Quest, Trouble, TroubleKind, Turn, Verb};
use crate::value::{Text, Value};

/// Which of the two texts for the model a part is added to.
#[derive(Clone, Copy)]
enum PromptPart {
    System,
    Prompt,
}

impl TurnExecution<'_> {
    /// Takes the action numbered `action`, if the ratchet allows it.
    pub(super) fn act(&mut self, action: usize) -> Option<TurnRequest> {
        let verb = self.turn.verbs[action];
        if let Err(refusal) = self.current.ratchet(verb) {
            self.cascade.acted(Err(refusal.to_string()));
            return None;
        }
        let request = if self.current.ignores(verb) {
            None
        } else {
            self.perform(verb, action)
        };
        // An action that asks is tried again with the answer, and `generated` completes a call.
        let is_waiting = matches!(
            request,
            Some(TurnRequest::Ask(_) | TurnRequest::Generate { .. })
        );
        if !is_waiting {
            self.cascade.acted(Ok(()));
        }
        request
    }

    fn perform(&mut self, verb: Verb, action: usize) -> Option<TurnRequest> {
        let Quest { gate, prompts, .. } = self.quest;
        let last_verdict = self.last_verdict.as_ref();
        match verb {
            Verb::AddManual => {
                let manual = prompts.manual(gate, self.judge_context());
                let is_shared = self.system.is_empty() && prompts.is_manual_shared();
                let request = self.add_part(manual, PromptPart::System);
                if is_shared {
                    self.shared_bytes = self.system.len();
                }
                request
            }
            Verb::AddCoaching => {
                let root_cause = last_verdict?.root_cause.as_ref()?;
                let coaching = prompts.coaching(root_cause, gate, self.judge_context());
                self.add_part(coaching, PromptPart::System)
            }
            Verb::AddTask => {
                let task = prompts.task(gate, self.judge_context());
                self.add_part(task, PromptPart::Prompt)
            }
            Verb::AddLastReply => {
                let reply = gate.answer_in(self.last_reply.as_deref()?);
                let part = last_reply_part(reply, gate.program.locale)?;
                self.add_part(Ok(part), PromptPart::Prompt)
            }
            Verb::AddFeedback => self.add_part(Ok(last_verdict?.feedback()), PromptPart::Prompt),
            Verb::Generate => self.generate(),
            Verb::Screen => self.apply_gate_step(gate.screen(self.judge_context())?),
            Verb::Judge => self.judge(),
            Verb::Save => self.save(),
            Verb::ChooseStronger => {
                self.rung += 1;
                None
            }
            Verb::SetAside => {
                self.is_set_aside = true;
                None
            }
            Verb::Export => {
                self.outcome.export = true;
                None
            }
            Verb::Halt => {
                if self.outcome.halt.is_none() {
                    self.outcome.halt = Some(halting_step(self.turn, action));
                }
                None
            }
            Verb::Host => {
                self.outcome.host_actions.push(self.host_action(action));
                None
            }
            // The ratchet has already done these.
            Verb::Lock(_) | Verb::CountTry => None,
        }
    }

    fn host_action(&self, action: usize) -> HostAction {
        let program = &self.turn.program;
        let names = program.inputs.iter().map(|input| input.name.clone());
        let context = Value::object(names.zip(self.current.context()));
        HostAction {
            name: program.actions[action].call.clone(),
            context: context.with_field("key", self.key.clone().into()),
        }
    }

    fn add_part(
        &mut self,
        part: Result<String, PromptError>,
        destination: PromptPart,
    ) -> Option<TurnRequest> {
        let text = match destination {
            PromptPart::System => &mut self.system,
            PromptPart::Prompt => &mut self.prompt,
        };
        match part {
            Ok(part) => append(text, &part),
            Err(PromptError::Ask(question)) => return Some(TurnRequest::Ask(question)),
            Err(PromptError::Trouble(detail)) => self.record_item_trouble(detail),
        }
        None
    }

    /// Calls the model, unless a kept reply can stand in for its answer. The gate is tried on that
    /// reply first, and the turn's own `judge` then finds its questions answered.
    fn generate(&mut self) -> Option<TurnRequest> {
        let call_model = TurnRequest::Generate { rung: self.rung };
        let kept = match &self.kept {
            Some(kept) if kept.replies_to(&self.system, &self.prompt) => kept,
            _ => return Some(call_model),
        };
        let gate = &self.quest.gate;
        self.attempt.reply.get_or_insert_with(|| kept.reply.clone());
        let submission = self
            .submission
            .get_or_insert_with(|| gate.read(&kept.reply));
        let context = JudgeContext {
            item: &self.current.item,
            now: &self.stamp.time,
            answers: &self.attempt.answers,
        };
        match gate.judge_attempt(submission, context) {
            GateStep::Ask(question) => Some(TurnRequest::Ask(question)),
            GateStep::Trouble(_) if kept.is_dead_end(gate, submission, context) => Some(call_model),
            GateStep::Trouble(_) | GateStep::Verdict(_) => {
                self.attempt.model.clone_from(&kept.model);
                self.attempt.judged_again = true;
                self.current.apply_event(Verb::Generate, Event::Reply);
                self.show_reply();
                None
            }
        }
    }

    fn judge(&mut self) -> Option<TurnRequest> {
        let gate = &self.quest.gate;
        let submission = match self.submission.take() {
            Some(submission) => submission,
            None => gate.read(self.reply()),
        };
        let (step, values) = self
            .quest
            .judge_with_values(&submission, self.judge_context());
        self.attempt.values = values;
        self.submission = Some(submission);
        self.attempt.awaits_ground = matches!(step, GateStep::Trouble(_))
            && unanswered_questions(&self.attempt.answers).next().is_some();
        self.apply_gate_step(step)
    }

    fn apply_gate_step(&mut self, step: GateStep) -> Option<TurnRequest> {
        match step {
            GateStep::Ask(question) => return Some(TurnRequest::Ask(question)),
            GateStep::Trouble(detail) if self.attempt.has_conflict() => {
                self.record_trouble(TroubleKind::Conflict, detail);
            }
            GateStep::Trouble(detail) => self.record_item_trouble(detail),
            GateStep::Verdict(verdict) => self.record_verdict(verdict),
        }
        None
    }

    fn record_verdict(&mut self, verdict: Verdict) {
        let is_accepted = matches!(verdict.outcome, Outcome::Pass | Outcome::Review);
        self.attempt.submission = match &self.submission {
            Some(submission) if is_accepted => submission.exported(self.quest.gate.reply_type()),
            _ => None,
        };
        self.current.verdict = Some(verdict.outcome);
        self.current.root_cause.clone_from(&verdict.root_cause);
        self.attempt.verdict = Some(verdict);
    }

    /// Records trouble that did not come from the model, and so cannot be the service's.
    pub(super) fn record_item_trouble(&mut self, detail: String) {
        self.record_trouble(TroubleKind::Item, detail);
    }

    fn record_trouble(&mut self, kind: TroubleKind, detail: String) {
        self.current.trouble = Some(kind);
        self.attempt.trouble = Some(Trouble { kind, detail });
    }
}

/// Where the action numbered `halt` is written, and the name of the rule that it waits on.
fn halting_step(turn: &Turn, halt: usize) -> (Span, Option<Text>) {
    let rule = turn.program.cases.iter().find_map(|case| {
        let step = case
            .steps
            .iter()
            .find(|step| matches!(step.effect, Effect::Do { action, .. } if action == halt))?;
        Some(case.nodes[step.when?].name.clone())
    });
    (turn.program.actions[halt].span, rule)
}

/// The last reply under a line that says what it is. A blank one has nothing to mend.
fn last_reply_part(reply: &str, locale: Locale) -> Option<String> {
    let heading = match locale {
        Locale::English => "Your last reply was:",
        Locale::Korean => "지난번 답변:",
    };
    (!reply.trim().is_empty()).then(|| format!("{heading}\n{reply}"))
}

/// Parts have no final newline and are joined by one blank line; empty ones are left out.
fn append(text: &mut String, part: &str) {
    let part = part.trim_end_matches(['\n', '\r']);
    if !part.is_empty() {
        text.push_str(if text.is_empty() { "" } else { "\n\n" });
        text.push_str(part);
    }
}
