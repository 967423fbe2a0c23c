//! Comparing trees regardless of where their parts stand in the text.

use super::{
    Action, Block, Case, CaseStatement, CaseStatementKind, Condition, ConditionKind, Definition,
    Document, Endpoint, EndpointOp, Field, Function, Meaning, Name, Node, Requirement, Rule,
    RuleBody, See, Step, Table, Test, Trigger, Type, Value, ValueKind,
};
use crate::diagnostic::Span;

/// A part of a tree that can forget its positions.
///
/// Two trees say the same thing when `a.without_spans() == b.without_spans()`.
pub trait WithoutSpans: Sized {
    /// Sets every span in it to [`Span::default`].
    fn clear_spans(&mut self);

    /// The same tree, with every span set to [`Span::default`].
    #[must_use]
    fn without_spans(mut self) -> Self {
        self.clear_spans();
        self
    }
}

impl WithoutSpans for Span {
    fn clear_spans(&mut self) {
        *self = Self::default();
    }
}

impl<T: WithoutSpans> WithoutSpans for Box<T> {
    fn clear_spans(&mut self) {
        T::clear_spans(self);
    }
}

impl<T: WithoutSpans> WithoutSpans for Option<T> {
    fn clear_spans(&mut self) {
        self.iter_mut().for_each(T::clear_spans);
    }
}

impl<T: WithoutSpans> WithoutSpans for Vec<T> {
    fn clear_spans(&mut self) {
        self.iter_mut().for_each(T::clear_spans);
    }
}

/// Implements the trait for structs. Fields that hold no span come after `except`, so that a new
/// field does not compile until it is in one of the two lists.
macro_rules! clear_fields {
    ($($type:ident { $($field:ident),+ } $(except { $($plain:ident),+ })?;)+) => {$(
        impl WithoutSpans for $type {
            fn clear_spans(&mut self) {
                let Self { $($field,)+ $($($plain: _,)+)? } = self;
                $($field.clear_spans();)+
            }
        }
    )+};
}

clear_fields! {
    Document {
        subject, sees, definitions, rules, cases, endpoints, triggers,
        front_matter, manual, task, examples
    } except { unread_names };
    Name { span } except { text };
    Block { span } except { text };
    Table { header, rows };
    Function { alias, name };
    See { alias, package };
    Definition { name, meaning, span };
    Field { name, kind } except { optional };
    Rule { name, body, span };
    Condition { kind, span };
    Value { kind, span };
    Case { name, statements, span };
    CaseStatement { kind, span };
    Requirement { name, kind } except { optional };
    Node {
        name, using, with, checking, grounded_on, show
    } except { role, qualifier, level, expect, coach };
    Step { action, when } except { certainty, numbered };
    Endpoint { name, orders, span };
    Trigger { until, orders, span } except { schedule };
}

impl WithoutSpans for Meaning {
    fn clear_spans(&mut self) {
        match self {
            Self::Value { value, constructor } => {
                value.clear_spans();
                constructor.clear_spans();
            }
            Self::Reads { format, path: _ } => format.clear_spans(),
            Self::Shape(fields) => fields.clear_spans(),
            Self::Page(value) | Self::MailServers(value) | Self::File(value) => value.clear_spans(),
            Self::Command {
                words,
                within_seconds: _,
            } => words.clear_spans(),
            Self::CommandIn {
                line,
                within_seconds: _,
            } => line.clear_spans(),
            Self::BeforeChange(ground) => ground.clear_spans(),
        }
    }
}

impl WithoutSpans for Type {
    fn clear_spans(&mut self) {
        match self {
            Self::Word(name) | Self::Shape(name) => name.clear_spans(),
            Self::OneOf(choices) => choices.clear_spans(),
            Self::List(entry) => entry.clear_spans(),
        }
    }
}

impl WithoutSpans for RuleBody {
    fn clear_spans(&mut self) {
        match self {
            Self::When(condition) => condition.clear_spans(),
            Self::Uses {
                function,
                with,
                grounded_on,
            } => {
                function.clear_spans();
                with.clear_spans();
                grounded_on.clear_spans();
            }
        }
    }
}

impl WithoutSpans for ConditionKind {
    fn clear_spans(&mut self) {
        match self {
            Self::List { first, rest } => {
                first.clear_spans();
                for (_, condition) in rest {
                    condition.clear_spans();
                }
            }
            Self::Not(inner) => inner.clear_spans(),
            Self::Test { left, test, .. } => {
                left.clear_spans();
                test.clear_spans();
            }
            Self::Holds(function) => function.clear_spans(),
            Self::Quantified {
                quantifier: _,
                list,
                binder,
                body,
            } => {
                list.clear_spans();
                binder.clear_spans();
                body.clear_spans();
            }
        }
    }
}

impl WithoutSpans for Test {
    fn clear_spans(&mut self) {
        match self {
            Self::Empty | Self::AlreadyPassed => {}
            Self::Valid(kind) => kind.clear_spans(),
            Self::Matches(pattern) => pattern.clear_spans(),
            Self::Against(_, right) | Self::InTime(_, right) | Self::ContainsEntries(_, right) => {
                right.clear_spans();
            }
            Self::Between(ends) => ends.iter_mut().for_each(Value::clear_spans),
        }
    }
}

impl WithoutSpans for ValueKind {
    fn clear_spans(&mut self) {
        match self {
            Self::Number(_) | Self::Bool(_) | Self::Text(_) | Self::Words(_) => {}
            Self::Percent(_) | Self::Today => {}
            Self::List(entries) => entries.clear_spans(),
            Self::Path(names) | Self::Spec(names) => names.clear_spans(),
            Self::Fields(owner, names) => {
                owner.clear_spans();
                names.clear_spans();
            }
            Self::ResultOf(function) => function.clear_spans(),
            Self::Unary(_, operand) | Self::PercentOf(_, operand) => operand.clear_spans(),
            Self::If {
                condition,
                then,
                otherwise,
            } => {
                condition.clear_spans();
                then.clear_spans();
                otherwise.clear_spans();
            }
            Self::Binary(_, left, right) => {
                left.clear_spans();
                right.clear_spans();
            }
            Self::PartsAtPattern(text, pattern) | Self::MatchesOf(pattern, text) => {
                text.clear_spans();
                pattern.clear_spans();
            }
            Self::Where {
                list,
                binder,
                condition,
            } => {
                list.clear_spans();
                binder.clear_spans();
                condition.clear_spans();
            }
            Self::ForEach {
                value,
                list,
                binder,
            } => {
                value.clear_spans();
                list.clear_spans();
                binder.clear_spans();
            }
        }
    }
}

impl WithoutSpans for CaseStatementKind {
    fn clear_spans(&mut self) {
        match self {
            Self::Requirement(requirement) => requirement.clear_spans(),
            Self::Node(node) => node.clear_spans(),
            Self::Attack {
                attacker,
                target,
                force: _,
            } => {
                attacker.clear_spans();
                target.clear_spans();
            }
            Self::Supersede(names) => names.clear_spans(),
            Self::Step(step) => step.clear_spans(),
        }
    }
}

impl WithoutSpans for Action {
    fn clear_spans(&mut self) {
        match self {
            Self::Do { function, once: _ } | Self::Undo(function) => function.clear_spans(),
            Self::Run(case) => case.clear_spans(),
        }
    }
}

impl WithoutSpans for EndpointOp {
    fn clear_spans(&mut self) {
        match self {
            Self::Require(requirement) => requirement.clear_spans(),
            Self::Run(case) | Self::Check(case) => case.clear_spans(),
        }
    }
}
