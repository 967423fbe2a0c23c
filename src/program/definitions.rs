//! Definitions: constants, computed values, lists from files, shapes and grounds.

use std::sync::Arc;

use super::codes::WRONG_TYPE;
use super::ir::{Definition, Expr, ExprKind, HostCall, Origins, StaticInfo};
use super::names::dotted_name;
use super::resolver::{Declared, Resolution, Resolver};
use super::types::type_of;
use crate::diagnostic::Span;
use crate::syntax::tree::{self, Meaning, Name, ValueKind};
use crate::value::{Shape, Text, Value};

/// What a Definition's name stands for.
#[derive(Clone)]
pub(super) enum Defined {
    /// A value that is copied to each mention.
    Constant(Value, StaticInfo),
    /// An index into [`Program::definitions`](super::Program::definitions).
    Computed(usize, StaticInfo),
    Shape(Arc<Shape>),
    /// An error has been reported for it.
    Broken,
}

impl Defined {
    /// Its value at this mention of its name. A shape has none.
    pub fn value_at(self, mention: &Name) -> Option<Expr> {
        let span = mention.span;
        match self {
            Self::Constant(value, info) => {
                let kind = ExprKind::Constant(value, Some(mention.text.clone()));
                Some(Expr::new(kind, info, span))
            }
            Self::Computed(index, info) => Some(Expr::new(ExprKind::Definition(index), info, span)),
            Self::Broken => Some(Expr::broken(span)),
            Self::Shape(_) => None,
        }
    }
}

impl Resolver<'_> {
    /// Resolves the Definition numbered `index`, which is named at `mention`, unless that is done
    /// already.
    pub(super) fn resolve_definition(&mut self, index: usize, mention: Span) -> Defined {
        let Declared {
            module, written, ..
        } = self.definitions[index];
        match &self.definitions[index].progress {
            Resolution::Done(defined) => return defined.clone(),
            Resolution::Started => {
                let message = format!("`{}` is defined in terms of itself", written.name.text);
                self.report_cycle(mention, message);
                return Defined::Broken;
            }
            Resolution::NotStarted => self.definitions[index].progress = Resolution::Started,
        }
        let defined = self.in_module(module, |this| this.resolve_meaning(written));
        self.definitions[index].progress = Resolution::Done(defined.clone());
        defined
    }

    /// The Definition of this name, if there is one.
    pub(super) fn definition_named(&mut self, name: &Name) -> Option<Defined> {
        let index = *self.scope().definitions.get(name.text.as_str())?;
        Some(self.resolve_definition(index, name.span))
    }

    fn resolve_meaning(&mut self, definition: &tree::Definition) -> Defined {
        let name = &definition.name;
        let span = definition.span;
        let value = match &definition.meaning {
            Meaning::Shape(fields) => return Defined::Shape(self.resolve_shape(name, fields)),
            Meaning::Reads { .. } => return self.list_from_file(name),
            Meaning::Value { value, constructor } => match &value.kind {
                // What a host makes of `65°C as Temperature` is its own affair, even in a quest.
                ValueKind::Words(words) if constructor.is_some() => {
                    Expr::constant(words.clone().into(), span)
                }
                _ => self.resolve_value(value),
            },
            ground => self.resolve_ground(ground, span),
        };
        if let ExprKind::Constant(constant, _) = value.kind {
            return Defined::Constant(constant, value.info);
        }
        let info = value.info.clone();
        Defined::Computed(self.add_definition(name.text.clone(), value), info)
    }

    /// The list that the bundle read for the `reads` Definition called `name`.
    fn list_from_file(&self, name: &Name) -> Defined {
        match self.modules[self.module].lists.get(&name.text) {
            Some(list) => {
                Defined::Constant(list.clone(), StaticInfo::of(type_of(list), Origins::FILE))
            }
            None => Defined::Broken,
        }
    }

    /// Adds a computed value to the program, and returns its index.
    pub(super) fn add_definition(&mut self, name: Text, value: Expr) -> usize {
        self.program.definitions.push(Definition { name, value });
        self.program.definitions.len() - 1
    }

    pub(super) fn resolve_host_call(
        &mut self,
        function: &tree::Function,
        with: &[Name],
    ) -> HostCall {
        if let Some(alias) = &function.alias {
            // Only to report an alias that is not declared: the host is given the alias itself.
            self.package_of(alias);
        }
        let arguments = with.iter().filter_map(|name| self.resolve_argument(name));
        HostCall {
            name: dotted_name(function),
            with: arguments.collect(),
        }
    }

    /// The value of a Definition that is passed `with` a call, and the function it is given `as`.
    fn resolve_argument(&mut self, name: &Name) -> Option<(Expr, Option<Text>)> {
        let index = self.require_definition(name)?;
        let Some(value) = self.resolve_definition(index, name.span).value_at(name) else {
            let message = format!("`{}` is a shape, and `with` passes a value", name.text);
            let help = "Name a Definition that means a value.";
            self.report(WRONG_TYPE.at(name.span, message, help));
            return None;
        };
        let constructor = match &self.definitions[index].written.meaning {
            Meaning::Value { constructor, .. } => constructor.as_ref().map(dotted_name),
            _ => None,
        };
        Some((value, constructor))
    }
}
