//! `was already passed`, the one test that looks at other items.
//!
//! A Log keeps the tested values of every answer under a name. That name says what is tested, and
//! not how the document words it, so it outlasts a translation and the renaming of a Definition.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::codes::MISPLACED_ALREADY_PASSED;
use super::ir::{
    Binding, Check, Condition, ConditionKind, Expr, ExprKind, Origins, Program, SUBMISSION,
};
use super::resolver::Resolver;
use super::walk::Part;
use super::with_stack;
use crate::value::{Text, Type};

/// A longer name is replaced by its hash, since Definitions can double it at every step.
const MAX_NAME_BYTES: usize = 200;

impl Resolver<'_> {
    /// Reports a `value` whose like could not be found among other items' answers.
    pub(super) fn check_already_passed(&mut self, value: &Expr) {
        self.tests_across_items = true;
        let outside = Origins::GROUND | Origins::HOST | Origins::CONTEXT;
        let (message, help) = if !self.program.is_gate {
            (
                "only a quest's gate has other items to compare this with",
                "Move the rule to the gate, or remove it.",
            )
        } else if value.info.origins.intersects(outside) {
            (
                "this comes from a ground, a host or the clock, and is no part of an answer",
                "Test a field of the submission or of the item, or a value computed from them.",
            )
        } else {
            return;
        };
        self.report(MISPLACED_ALREADY_PASSED.at(value.span, message, help));
    }
}

impl Program {
    /// The rules and Definitions, which between them hold every test.
    pub fn statements(&self) -> impl Iterator<Item = Part<'_>> {
        let rules = self.rules.iter();
        let definitions = self.definitions.iter();
        rules
            .map(|rule| Part::Condition(&rule.condition))
            .chain(definitions.map(|definition| Part::Value(&definition.value)))
    }

    /// The list that `list` chooses its entries from, if it is a filter, and else itself.
    pub fn unfiltered<'p>(&'p self, mut list: &'p Expr) -> &'p Expr {
        while let ExprKind::Where(binding, _) = &self.meaning(list).kind {
            list = &binding.list;
        }
        list
    }
}

/// For each test of what `was already passed`, by its id, the name of what it tests.
pub(super) fn tested_names(program: &Program) -> BTreeMap<u32, Text> {
    let mut namer = StableNamer {
        program,
        bindings: Vec::new(),
        definitions: FxHashMap::default(),
        rules: FxHashMap::default(),
    };
    let mut names = BTreeMap::new();
    for statement in program.statements() {
        namer.collect(statement, &mut names);
    }
    names
}

struct StableNamer<'p> {
    program: &'p Program,
    /// Those in scope, innermost last.
    bindings: Vec<&'p Binding>,
    definitions: FxHashMap<usize, String>,
    rules: FxHashMap<usize, String>,
}

impl<'p> StableNamer<'p> {
    fn collect(&mut self, part: Part<'p>, names: &mut BTreeMap<u32, Text>) {
        if let Part::Condition(condition) = part
            && let ConditionKind::Test(test) = &condition.kind
            && matches!(test.check, Check::AlreadyPassed)
        {
            names.insert(condition.id, self.value(&test.left).into());
        }
        self.for_children(part, |namer, child| namer.collect(child, names));
    }

    /// Visits each child of `part`, with any binding of `part` in scope for its body.
    fn for_children(&mut self, part: Part<'p>, mut visit: impl FnMut(&mut Self, Part<'p>)) {
        let Some((binding, body)) = part.binding() else {
            return part
                .children()
                .into_iter()
                .for_each(|child| visit(self, child));
        };
        visit(self, Part::Value(&binding.list));
        self.bindings.push(binding);
        visit(self, body);
        self.bindings.pop();
    }

    /// Such as `question`, `pairs[].question` or `LowerCase(item.title)`.
    fn value(&mut self, value: &'p Expr) -> String {
        let program = self.program;
        let label = match &value.kind {
            ExprKind::Constant(constant, _) => return shortened(constant.to_json()),
            ExprKind::Input(slot) => return program.inputs[*slot].name.to_string(),
            ExprKind::Submitted(slot) => match &program.inputs[SUBMISSION].ty {
                Type::Shape(shape) => return shape.keys[*slot].to_string(),
                _ => String::new(),
            },
            ExprKind::Field(owner, field) => {
                return format!("{}.{}", self.value(owner), field.name);
            }
            ExprKind::Binder(name) => return self.entries_of(name),
            ExprKind::Definition(index) => {
                if !self.definitions.contains_key(index) {
                    let name = with_stack(|| self.value(&program.definitions[*index].value));
                    self.definitions.insert(*index, name);
                }
                return self.definitions[index].clone();
            }
            ExprKind::Unary(form, _) => format!("{form:?}"),
            ExprKind::Binary(form, ..) => format!("{form:?}"),
            ExprKind::PartsAtPattern(_, pattern) => format!("PartsAt {pattern}"),
            ExprKind::MatchesOf(pattern, _) => format!("MatchesOf {pattern}"),
            ExprKind::Where(..) => "Where".to_owned(),
            ExprKind::If(..) => "If".to_owned(),
            ExprKind::ForEach(..) => "ForEach".to_owned(),
            ExprKind::List(_) | ExprKind::Ground(_) | ExprKind::ResultOf(_) => String::new(),
        };
        self.applied(&label, Part::Value(value))
    }

    /// A filter only chooses among entries, so it is no part of their name.
    fn entries_of(&mut self, binder: &Text) -> String {
        let depth = self.bindings.iter().rposition(|it| it.name == *binder);
        let inner = self.bindings.split_off(depth.unwrap_or_default());
        let list = inner.first().map(|it| self.program.unfiltered(&it.list));
        let list = list.map(|list| self.value(list)).unwrap_or_default();
        self.bindings.extend(inner);
        format!("{list}[]")
    }

    fn condition(&mut self, condition: &'p Condition) -> String {
        let label = match &condition.kind {
            ConditionKind::Rule(index) => {
                if !self.rules.contains_key(index) {
                    let name = with_stack(|| self.condition(&self.program.rules[*index].condition));
                    self.rules.insert(*index, name);
                }
                return self.rules[index].clone();
            }
            ConditionKind::Test(test) => {
                let check = match &test.check {
                    Check::Empty => "Empty".to_owned(),
                    Check::Valid(ty) => format!("Valid {ty}"),
                    Check::Matches(pattern) => format!("Matches {pattern}"),
                    Check::Against(relation, ..) => format!("{relation:?}"),
                    Check::AlreadyPassed => "AlreadyPassed".to_owned(),
                };
                format!("{check} {} {}", test.negative, test.ignoring_case)
            }
            ConditionKind::List(list) => list.iter().map(|(it, _)| format!("{it:?}")).collect(),
            ConditionKind::Quantified(quantifier, ..) => format!("{quantifier:?}"),
            ConditionKind::Not(_) => "Not".to_owned(),
            _ => String::new(),
        };
        self.applied(&label, Part::Condition(condition))
    }

    /// `label`, and the names of the children of `part` in brackets.
    fn applied(&mut self, label: &str, part: Part<'p>) -> String {
        let mut operands = Vec::new();
        self.for_children(part, |namer, child| {
            operands.push(match child {
                Part::Value(value) => namer.value(value),
                Part::Condition(condition) => namer.condition(condition),
            });
        });
        shortened(format!("{label}({})", operands.join(", ")))
    }
}

fn shortened(name: String) -> String {
    if name.len() <= MAX_NAME_BYTES {
        return name;
    }
    blake3::hash(name.as_bytes()).to_hex().to_string()
}
