//! Questions about a program's structure, answered without judging anything.

use rustc_hash::FxHashSet;

use super::ir::{
    Binding, Case, Condition, ConditionKind, Effect, Expr, ExprKind, HostCall, Node, Program,
};
use crate::diagnostic::Span;
use crate::value::Text;

/// A value or a condition: any one piece of a rule or a Definition.
#[derive(Clone, Copy, Debug)]
pub enum Part<'p> {
    Value(&'p Expr),
    Condition(&'p Condition),
}

impl<'p> Part<'p> {
    /// The parts written inside this one, in order.
    pub fn children(self) -> Vec<Self> {
        let arguments = |call: &'p HostCall| {
            call.with
                .iter()
                .map(|(value, _)| Self::Value(value))
                .collect()
        };
        match self {
            Self::Value(value) => match &value.kind {
                ExprKind::Constant(..)
                | ExprKind::Input(_)
                | ExprKind::Submitted(_)
                | ExprKind::Definition(_)
                | ExprKind::Binder(_) => Vec::new(),
                ExprKind::Ground(ground) => {
                    ground.operands().into_iter().map(Self::Value).collect()
                }
                ExprKind::Field(a, _)
                | ExprKind::Unary(_, a)
                | ExprKind::PartsAtPattern(a, _)
                | ExprKind::MatchesOf(_, a) => vec![Self::Value(a)],
                ExprKind::Binary(_, a, b) => vec![Self::Value(a), Self::Value(b)],
                ExprKind::List(entries) => entries.iter().map(Self::Value).collect(),
                ExprKind::Where(binding, test) => {
                    vec![Self::Value(&binding.list), Self::Condition(test)]
                }
                ExprKind::ForEach(binding, each) => {
                    vec![Self::Value(&binding.list), Self::Value(each)]
                }
                ExprKind::If(test, values) => {
                    let values = values.iter().map(Self::Value);
                    [Self::Condition(test)].into_iter().chain(values).collect()
                }
                ExprKind::ResultOf(call) => arguments(call),
            },
            Self::Condition(condition) => match &condition.kind {
                ConditionKind::Always | ConditionKind::Rule(_) | ConditionKind::Established(_) => {
                    Vec::new()
                }
                ConditionKind::List(list) => {
                    list.iter().map(|(_, next)| Self::Condition(next)).collect()
                }
                ConditionKind::Not(inner) => vec![Self::Condition(inner)],
                ConditionKind::Test(test) => test.sides().map(Self::Value).collect(),
                ConditionKind::Predicate(call) => arguments(call),
                ConditionKind::Quantified(_, binding, body) => {
                    vec![Self::Value(&binding.list), Self::Condition(body)]
                }
            },
        }
    }

    /// The binding that this part makes, and the body in which it holds.
    pub fn binding(self) -> Option<(&'p Binding, Self)> {
        match self {
            Self::Value(value) => match &value.kind {
                ExprKind::Where(binding, test) => Some((binding, Self::Condition(test))),
                ExprKind::ForEach(binding, each) => Some((binding, Self::Value(each))),
                _ => None,
            },
            Self::Condition(condition) => match &condition.kind {
                ConditionKind::Quantified(_, binding, body) => {
                    Some((binding, Self::Condition(body)))
                }
                _ => None,
            },
        }
    }

    /// The host function that this part calls, and where.
    pub(super) fn host_call(self) -> Option<(&'p Text, Span)> {
        match self {
            Self::Value(Expr {
                kind: ExprKind::ResultOf(call),
                span,
                ..
            })
            | Self::Condition(Condition {
                kind: ConditionKind::Predicate(call),
                span,
                ..
            }) => Some((&call.name, *span)),
            _ => None,
        }
    }
}

impl Node {
    /// The condition that its rule, `using` or `checking` gives it. For a rule that must hold, this
    /// is the opposite of [`Node::condition`].
    pub fn stated(&self) -> &Condition {
        match &self.condition.kind {
            ConditionKind::Not(required) => required,
            _ => &self.condition,
        }
    }

    /// The case that it is `checking`.
    pub fn checked_case(&self) -> Option<(usize, Span)> {
        match self.stated().kind {
            ConditionKind::Established(case) => Some((case, self.condition.span)),
            _ => None,
        }
    }
}

impl Case {
    /// Everything that judging this case starts from.
    pub fn parts(&self) -> impl Iterator<Item = Part<'_>> {
        let requirements = self.requirements.iter();
        let values = requirements.map(|requirement| Part::Value(&requirement.value));
        let conditions = self
            .nodes
            .iter()
            .map(|node| Part::Condition(&node.condition));
        values.chain(conditions)
    }

    /// The cases that its nodes are `checking`.
    pub fn checks(&self) -> impl Iterator<Item = (usize, Span)> {
        self.nodes.iter().filter_map(Node::checked_case)
    }

    /// The cases that its steps `run`.
    pub fn runs(&self) -> impl Iterator<Item = (usize, Span)> {
        self.steps.iter().filter_map(|step| match step.effect {
            Effect::Run(case) => Some((case, step.span)),
            Effect::Do { .. } => None,
        })
    }
}

impl Program {
    /// The text that a part was written as.
    pub fn written(&self, span: Span) -> &str {
        self.sources
            .get(span.file as usize)
            .map_or("", |source| source.at(span))
    }

    /// Whether a document that reads one way and would act another is refused.
    pub fn refuses_traps(&self) -> bool {
        self.is_gate && !self.is_stored
    }

    /// What `value` is, behind any Definitions that name it.
    pub fn meaning<'p>(&'p self, mut value: &'p Expr) -> &'p Expr {
        while let ExprKind::Definition(index) = value.kind {
            value = &self.definitions[index].value;
        }
        value
    }

    /// `roots` and every part that they reach, in document order, through Definitions, rules and
    /// checked cases, each of which is entered once.
    pub fn reach<'p>(
        &'p self,
        roots: impl IntoIterator<Item = Part<'p>>,
    ) -> impl Iterator<Item = Part<'p>> {
        let mut pending: Vec<_> = roots.into_iter().collect();
        pending.reverse();
        let mut definitions = FxHashSet::default();
        let mut rules = FxHashSet::default();
        let mut cases = FxHashSet::default();
        std::iter::from_fn(move || {
            let part = pending.pop()?;
            let inner = match part {
                Part::Value(value) => match value.kind {
                    ExprKind::Definition(index) if definitions.insert(index) => {
                        vec![Part::Value(&self.definitions[index].value)]
                    }
                    _ => part.children(),
                },
                Part::Condition(condition) => match condition.kind {
                    ConditionKind::Rule(index) if rules.insert(index) => {
                        vec![Part::Condition(&self.rules[index].condition)]
                    }
                    ConditionKind::Established(index) if cases.insert(index) => {
                        self.cases[index].parts().collect()
                    }
                    _ => part.children(),
                },
            };
            pending.extend(inner.into_iter().rev());
            Some(part)
        })
    }
}
