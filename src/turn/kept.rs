//! A reply that was paid for and has no verdict, because a ground gave no answer.

use super::record::{Entry, Stamp};
use crate::eval::{Answer, Answers, Doubt, Evaluator, Question};
use crate::gate::{Gate, JudgeContext, Submission};
use crate::program::{ExprKind, Ground, Origins};
use crate::value::Text;

/// The item's last reply, which stands in for the next one that a model would be asked for.
#[derive(Clone)]
pub(super) struct KeptReply {
    pub model: Option<Text>,
    pub reply: String,
    /// The questions that had no answer when it was last judged.
    unanswered: Vec<Question>,
    /// The system text and the prompt that it answers, if the gate has been edited since.
    prompts_of_other_gate: Option<(String, String)>,
}

impl KeptReply {
    /// The reply that `entries` leave waiting for the turn that has this `stamp`.
    pub fn find(entries: &[Entry], stamp: &Stamp) -> Option<Self> {
        let (entry, attempt, reply) = entries.iter().rev().find_map(|entry| {
            let attempt = entry.attempt.as_ref()?;
            Some((entry, attempt, attempt.reply.as_ref()?))
        })?;
        let is_same_item = entry.stamp.item == stamp.item;
        if !attempt.awaits_ground || !is_same_item {
            return None;
        }
        let is_gate_edited = entry.stamp.gate != stamp.gate;
        let prompts_of_other_gate = is_gate_edited.then(|| {
            let system = attempt.system.clone().unwrap_or_default();
            let prompt = attempt.prompt.clone().unwrap_or_default();
            (system, prompt)
        });
        Some(Self {
            model: attempt.model.clone(),
            reply: reply.clone(),
            unanswered: unanswered_questions(&attempt.answers).cloned().collect(),
            prompts_of_other_gate,
        })
    }

    /// Whether it is a reply to this system text and prompt. It still is after an edit of the gate
    /// that only mends the ground.
    pub fn replies_to(&self, system: &str, prompt: &str) -> bool {
        match &self.prompts_of_other_gate {
            Some((old_system, old_prompt)) => old_system == system && old_prompt == prompt,
            None => true,
        }
    }

    /// Whether a ground whose address came from this reply has failed to answer again, so that only
    /// another reply can help.
    pub fn is_dead_end(&self, gate: &Gate, submission: &Submission, context: JudgeContext) -> bool {
        let mut unanswered_again = unanswered_questions(context.answers)
            .filter(|question| self.unanswered.contains(question));
        unanswered_again.any(|question| comes_from_reply(question, gate, submission, context))
    }
}

/// The questions that were asked and got no answer.
pub(super) fn unanswered_questions(answers: &Answers) -> impl Iterator<Item = &Question> {
    answers
        .iter()
        .filter(|(_, answer)| matches!(answer, Answer::Trouble(_)))
        .map(|(question, _)| question)
}

/// Whether another reply could have led to another question than this one.
fn comes_from_reply(
    question: &Question,
    gate: &Gate,
    submission: &Submission,
    context: JudgeContext,
) -> bool {
    // A host is shown the whole reply, and a repository's files are the model's own work.
    let is_of_change = gate.program.in_repository && question.is_about_files();
    if is_of_change || matches!(question, Question::Predicate(_) | Question::Value(_)) {
        return true;
    }
    let inputs = context.inputs(submission.value().ok().cloned().unwrap_or_default());
    let evaluator = Evaluator::new(&gate.program, &inputs, context.answers);
    gate.program.definitions.iter().any(|definition| {
        let ExprKind::Ground(
            Ground::Page(address) | Ground::MailServers(address) | Ground::File(address),
        ) = &definition.value.kind
        else {
            return false;
        };
        let doubt = evaluator.value_or_null(&definition.value, &[]).err();
        address.info.origins.contains(Origins::SUBMISSION)
            && matches!(doubt.as_deref(), Some(Doubt::Unanswered(asked, _)) if asked == question)
    })
}
