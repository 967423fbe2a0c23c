//! What a gate could ask of the outside world, found without judging.

use super::{Gate, JudgeContext};
use crate::eval::{Answers, Evaluator, Question, TestedValue};
use crate::program::{Check, ConditionKind, ExprKind, Ground, Part};
use crate::value::{Text, Value};

impl Gate {
    /// Whether judging may start a program.
    pub fn runs_commands(&self) -> bool {
        self.command_grounds().next().is_some()
    }

    /// Whether judging may need a page, a file, a command or any other ground.
    pub fn has_grounds(&self) -> bool {
        let mut definitions = self.program.definitions.iter();
        definitions.any(|definition| matches!(definition.value.kind, ExprKind::Ground(_)))
    }

    /// Every command of the gate whose words are known for this item, those `before the change`
    /// included.
    pub fn commands(&self, context: JudgeContext) -> Vec<Question> {
        let inputs = context.inputs(Value::Null);
        let evaluator = Evaluator::new(&self.program, &inputs, context.answers);
        let commands = self.command_grounds();
        commands
            .filter_map(|command| evaluator.question_of(command))
            .collect()
    }

    fn command_grounds(&self) -> impl Iterator<Item = &Ground> {
        let definitions = self.program.definitions.iter();
        definitions.filter_map(|definition| match &definition.value.kind {
            ExprKind::Ground(ground) if ground.is_command() => Some(ground),
            _ => None,
        })
    }

    /// Whether any rule tests what `was already passed`.
    pub fn tests_across_items(&self) -> bool {
        !self.program.tested_names.is_empty()
    }

    /// The name of each value that is tested with `was already passed`, and whether that ignores
    /// case. They are sorted, and come once each.
    pub fn tested_names(&self) -> Vec<(Text, bool)> {
        let program = &self.program;
        let mut names = Vec::new();
        for part in program.reach(program.statements()) {
            if let Part::Condition(condition) = part
                && let ConditionKind::Test(test) = &condition.kind
                && matches!(test.check, Check::AlreadyPassed)
            {
                let name = program.tested_names.get(&condition.id);
                names.extend(name.map(|name| (name.clone(), test.ignoring_case)));
            }
        }
        names.sort_unstable();
        names.dedup();
        names
    }

    /// The values that other items would find already passed, if `answer` were this item's. One
    /// that is absent is left out.
    pub fn tested_values(&self, item: &Value, answer: &Value) -> Vec<TestedValue> {
        let context = JudgeContext {
            item,
            now: &Text::new(),
            answers: &Answers::default(),
        };
        let inputs = context.inputs(answer.clone());
        Evaluator::new(&self.program, &inputs, context.answers).tested_values()
    }
}
