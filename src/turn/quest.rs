//! A quest: a gate with its prompt and its settings.

use super::codes::BAD_SETTING;
use super::prompt::Task;
use super::settings::Settings;
use crate::diagnostic::{Built, Diagnostic};
use crate::gate::{Gate, SHAPE_RULE};
use crate::program::{Bundle, Context, suggest};
use crate::value::text;

#[derive(Debug)]
pub struct Quest {
    pub gate: Gate,
    pub settings: Settings,
    pub(super) task: Task,
}

impl Quest {
    /// A document with no `reins:Task` makes a quest that can judge, and has an empty prompt.
    pub fn build(bundle: Bundle) -> Built<Self> {
        let (program, mut diagnostics) = bundle.resolve(Context::Gate);
        let sources = program.sources.clone();
        let settings = Settings::read(program.document.front_matter.as_ref(), &mut diagnostics);
        let task = Task::new(&program, &mut diagnostics);
        let mut quest = Self { gate: Gate::new(program, &mut diagnostics), settings, task };
        quest.settings.escalate_on.iter_mut().for_each(|name| *name = text::nfc(name).into_owned());
        quest.check_escalation(&mut diagnostics);
        Built::new(quest, sources, diagnostics)
    }

    fn check_escalation(&self, diagnostics: &mut Vec<Diagnostic>) {
        let program = &self.gate.program;
        let Some(block) = &program.document.front_matter else { return };
        let nodes = program.cases.iter().flat_map(|case| &case.nodes).map(|node| node.name.as_str());
        let causes: Vec<_> =
            nodes.chain(program.document.unread_names.iter().map(|n| n.as_str())).chain([SHAPE_RULE]).collect();
        for name in self.settings.escalate_on.iter().filter(|name| !causes.contains(&name.as_str())) {
            let help = suggest(name, causes.iter().copied(), "Name a node of the gate's case, or remove this one.");
            let message = format!("`escalate_on` names `{name}`, which is never a root cause");
            diagnostics.push(BAD_SETTING.at(block.find(name, &program.sources), message, help));
        }
    }

    /// The system prompt.
    pub fn manual(&self) -> &str {
        self.gate.program.document.manual.as_ref().map_or("", |block| &block.text)
    }

    /// The paths below `item` that the task cannot be written without.
    pub fn task_paths(&self) -> &[Vec<crate::value::Text>] {
        &self.task.item_paths
    }
}
