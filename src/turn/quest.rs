//! A quest: a gate with its prompt and its settings.

use std::borrow::Cow;

use super::codes::BAD_SETTING;
use super::prompt::Prompts;
use super::settings::QuestSettings;
use super::spans::{span_of_key, span_of_words};
use super::truth::{Truth, reads_truth};
use crate::diagnostic::{Built, Diagnostic, Span};
use crate::eval::fold_constant;
use crate::gate::Gate;
use crate::program::{Bundle, Context, suggest};
use crate::value::{Text, Value, text};

/// A `gate.md` that has been resolved and checked: what to ask a model, and how to judge its reply.
#[derive(Debug)]
pub struct Quest {
    pub gate: Gate,
    pub settings: QuestSettings,
    pub truth: Truth,
    pub(super) prompts: Prompts,
}

impl Quest {
    /// A document with no `reins:Task` makes a quest that can judge, and has an empty prompt.
    pub fn build(bundle: Bundle) -> Built<Self> {
        let (program, mut diagnostics) = bundle.resolve(Context::Gate, fold_constant);
        let sources = program.sources.clone();
        let mut settings =
            QuestSettings::read(program.document.front_matter.as_ref(), &mut diagnostics);
        for name in &mut settings.escalate_on {
            *name = text::nfc(name).into_owned();
        }
        let mut gate = Gate::new(program, &mut diagnostics);
        gate.reply_is_code = settings.reply_is_code;
        let truth = Truth::new(&settings.truth, &gate, &mut diagnostics);
        truth.refuse_readers(&gate.program, &mut diagnostics);
        let mut prompts = Prompts::new(&gate, &truth, &mut diagnostics);
        if let Some(template) = &settings.writes {
            prompts.add_writes(template, &gate, &mut diagnostics);
        }
        let quest = Self {
            gate,
            settings,
            truth,
            prompts,
        };
        quest.check_escalation(&mut diagnostics);
        quest.check_result_settings(&mut diagnostics);
        quest.check_settings_hide_truth(&mut diagnostics);
        Built::new(quest, sources, diagnostics)
    }

    /// `item` as a gate, a prompt, a turn or another quest may see it: without its right answers.
    pub fn visible_item<'v>(&self, item: &'v Value) -> Cow<'v, Value> {
        self.truth.hidden_from(item)
    }

    /// Refuses a setting that would show a right answer, or act on one.
    fn check_settings_hide_truth(&self, diagnostics: &mut Vec<Diagnostic>) {
        let program = &self.gate.program;
        let Some(front_matter) = &program.document.front_matter else {
            return;
        };
        let fields_named = [
            ("key", &self.settings.key),
            ("after", &self.settings.after),
            ("attach", &self.settings.attach),
        ];
        for (setting, field) in fields_named {
            if let Some(field) = field
                && self.truth.covers(&[field])
                && !program.is_stored
            {
                let span = span_of_key(front_matter, setting);
                diagnostics.push(reads_truth(&format!("`{setting}`"), field, span));
            }
        }
        for pair in self.truth.pairs.iter().filter(|_| !program.is_stored) {
            let is_usual_key = |name: &str| ["key", "id"].contains(&&*name.to_lowercase());
            let reader = match &pair.label[..] {
                [name] if self.settings.key.is_none() && is_usual_key(name) => "the key".to_owned(),
                _ if let Some(file) = self.item_file_read() => format!("the Definition of {file}"),
                _ => continue,
            };
            diagnostics.push(reads_truth(&reader, &pair.label.join("."), self.truth.span));
        }
    }

    /// A file of items that a `reads` Definition also reads, if there is one.
    fn item_file_read(&self) -> Option<&str> {
        let sources = self.gate.program.sources.iter().skip(1);
        let mut files = sources.map(|source| source.name.trim_end_matches(" (table)"));
        files.find(|file| {
            let mut patterns = self.settings.items.patterns().iter();
            patterns.any(|pattern| {
                let pattern = pattern.trim_start_matches("./");
                pattern == *file || glob::Pattern::new(pattern).is_ok_and(|glob| glob.matches(file))
            })
        })
    }

    /// Reports each name under `escalate_on` that could never cause an escalation.
    fn check_escalation(&self, diagnostics: &mut Vec<Diagnostic>) {
        let program = &self.gate.program;
        let Some(front_matter) = &program.document.front_matter else {
            return;
        };
        if program.is_stored {
            return;
        }
        let mut causes = self.gate.failing_causes();
        // A statement that could not be parsed may have declared the rule.
        causes.extend(program.document.unread_names.iter().map(Text::as_str));
        for name in &self.settings.escalate_on {
            if causes.contains(&name.as_str()) {
                continue;
            }
            let span = span_of_words(front_matter, name, &program.sources);
            let message =
                format!("`escalate_on` names `{name}`, which is never the root cause of a FAIL");
            let otherwise = "Name a rule that can fail a reply, or remove this one.";
            let help = suggest(name, causes.iter().copied(), otherwise);
            diagnostics.push(BAD_SETTING.at(span, message, help));
        }
    }

    /// The paths below `item` that a prompt cannot be written without, and where each is read.
    pub fn prompt_paths(&self) -> &[(Vec<Text>, Span)] {
        &self.prompts.item_paths
    }
}
