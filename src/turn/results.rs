//! The settings that shape a quest's results: `reply`, `export` and `writes`.

use super::codes::BAD_SETTING;
use super::quest::Quest;
use super::spans::span_of_key;
use crate::diagnostic::Diagnostic;
use crate::eval::{Doubt, Evaluator};
use crate::gate::{GateStep, JudgeContext, Outcome, Submission};
use crate::program::suggest;
use crate::value::{Text, Type, Value, text};

impl Quest {
    /// Judges `submission` as far as the answers in `context` allow. A PASS or a REVIEW comes with
    /// the values of the Definitions under `export`, if there are any.
    pub(super) fn judge_with_values(
        &self,
        submission: &Submission,
        context: JudgeContext,
    ) -> (GateStep, Option<Value>) {
        let step = self.gate.judge_attempt(submission, context);
        let is_allowed = matches!(
            &step,
            GateStep::Verdict(verdict) if matches!(verdict.outcome, Outcome::Pass | Outcome::Review)
        );
        if !is_allowed {
            return (step, None);
        }
        match self.exported_values(submission, context) {
            Ok(values) => (step, values),
            Err(unfinished) => (unfinished, None),
        }
    }

    /// The values under `export`. An error is the question that they need, or its trouble.
    pub(super) fn exported_values(
        &self,
        submission: &Submission,
        context: JudgeContext,
    ) -> Result<Option<Value>, GateStep> {
        let (Ok(submitted), false) = (submission.value(), self.settings.export.is_empty()) else {
            return Ok(None);
        };
        let program = &self.gate.program;
        let inputs = context.inputs(submitted.clone());
        let evaluator = Evaluator::new(program, &inputs, context.answers);
        let mut values = Vec::new();
        for wanted in &self.settings.export {
            let mut named = program.named.iter();
            let Some((name, expr)) = named.find(|(name, _)| text::same(name, wanted, false)) else {
                continue;
            };
            let value = match evaluator.value_or_null(expr, &[]) {
                Ok(value) => value,
                Err(doubt) => match &*doubt {
                    Doubt::Pending(question) => return Err(GateStep::Ask(question.clone())),
                    // Another try may get the answer, and a lock would lose it for good.
                    Doubt::Unanswered(..) => {
                        return Err(GateStep::Trouble(evaluator.describe(&doubt)));
                    }
                    _ => Value::Null,
                },
            };
            values.push((name.clone(), value));
        }
        Ok(Some(Value::object(values)))
    }

    /// Where the answer of `item` is written, or `None` if the quest has no `writes`. The path is
    /// relative and its parts are parted by `/`. An error says why the item can have none.
    pub fn written_path(&self, item: &Value) -> Option<Result<String, String>> {
        let item = self.visible_item(item);
        self.prompts.written_path(&self.gate, &item)
    }

    /// What the file of a text `answer` holds. Code gets back the line ending before its fence.
    pub fn file_text(&self, answer: &str) -> String {
        let lacks_ending = self.settings.reply_is_code && !answer.ends_with('\n');
        match (lacks_ending && !answer.is_empty(), answer.contains("\r\n")) {
            (true, true) => format!("{answer}\r\n"),
            (true, false) => format!("{answer}\n"),
            (false, _) => answer.to_owned(),
        }
    }

    /// Reports those of these settings that the gate cannot meet.
    pub(super) fn check_result_settings(&self, diagnostics: &mut Vec<Diagnostic>) {
        let program = &self.gate.program;
        let Some(front_matter) = &program.document.front_matter else {
            return;
        };
        if program.is_stored {
            return;
        }
        let mut report = |key: &str, message: String, help: String| {
            diagnostics.push(BAD_SETTING.at(span_of_key(front_matter, key), message, help));
        };

        let has_shape = matches!(self.gate.reply_type(), Type::Shape(_));
        let for_text = [
            ("reply", self.settings.reply_is_code),
            ("writes", self.settings.writes.is_some()),
        ];
        for (key, _) in for_text.iter().filter(|(_, is_set)| *is_set && has_shape) {
            let message = format!("`{key}` is for a reply that is text, and this one has a shape");
            let help = format!("Remove `{key}`, or the Definition of `submission`.");
            report(key, message, help);
        }

        let mut known: Vec<_> = program.named.iter().map(|(name, _)| name).collect();
        // A statement that could not be parsed may have been the Definition.
        known.extend(&program.document.unread_names);
        for name in &self.settings.export {
            if !known.iter().any(|known| text::same(known, name, false)) {
                let message = format!("`export` names `{name}`, which is no Definition of a value");
                let otherwise = "Define it under Definitions. The submission's own fields are in \
                                 the results already.";
                let known = known.iter().copied().map(Text::as_str);
                report("export", message, suggest(name, known, otherwise));
            }
        }
    }
}
