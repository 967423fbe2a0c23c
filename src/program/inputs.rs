//! The program's inputs: the names that a document reads from its context.

use super::codes::{DUPLICATE_NAME, STILL_REQUIRED};
use super::definitions::Defined;
use super::ir::{ExprKind, Input, Origins, Requirement};
use super::resolver::{Context, MAIN_MODULE, Resolver};
use crate::syntax::tree::{self, CaseStatementKind, Meaning, Name};
use crate::value::Type;

impl Resolver<'_> {
    /// Declares the inputs that are known before any rule is read.
    pub(super) fn declare_inputs(&mut self) {
        match self.context.clone() {
            Context::Open => self.declare_required_inputs(),
            Context::Closed(mut inputs) => {
                // The document may say more about the item than its caller knows.
                for input in &mut inputs {
                    if input.origins == Origins::ITEM
                        && let Some(shape) = self.shape_called(&input.name)
                    {
                        input.ty = shape;
                    }
                }
                for input in inputs {
                    self.add_input(input);
                }
            }
            Context::Gate => {
                let item = self.shape_called("item").unwrap_or_default();
                let submission = self.shape_called("submission").unwrap_or(Type::Text);
                // In the order of `ITEM`, `SUBMISSION` and `NOW`.
                self.add_input(Input::new("item", item, Origins::ITEM));
                self.add_input(Input::new("submission", submission, Origins::SUBMISSION));
                self.add_input(Input::new("now", Type::Text, Origins::CONTEXT));
                self.refuse_shadowed_names();
            }
        }
    }

    fn add_input(&mut self, input: Input) -> usize {
        let slot = self.program.inputs.len();
        self.input_slots.insert(input.name.clone(), slot);
        self.program.inputs.push(input);
        slot
    }

    /// The slot of an input in an open context, where mentioning a name declares it.
    pub(super) fn find_or_add_input(&mut self, name: &Name) -> usize {
        if let Some(&slot) = self.input_slots.get(&name.text) {
            return slot;
        }
        let ty = self.shape_called(&name.text).unwrap_or_default();
        self.add_input(Input::new(name.text.clone(), ty, Origins::CONTEXT))
    }

    /// The shape of this name, if the document declares one.
    fn shape_called(&mut self, name: &str) -> Option<Type> {
        let index = *self.scope().definitions.get(name)?;
        let written = self.definitions[index].written;
        if !matches!(written.meaning, Meaning::Shape(_)) {
            return None;
        }
        match self.resolve_definition(index, written.name.span) {
            Defined::Shape(shape) => Some(Type::Shape(shape)),
            _ => None,
        }
    }

    /// Declares each name that a case requires. Rules are shared by cases, so a name that any case
    /// calls optional is optional in all.
    fn declare_required_inputs(&mut self) {
        let cases = self.modules.iter().flat_map(|module| &module.tree.cases);
        for statement in cases.flat_map(|case| &case.statements) {
            let CaseStatementKind::Requirement(requirement) = &statement.kind else {
                continue;
            };
            let slot = self.find_or_add_input(&requirement.name);
            self.program.inputs[slot].optional |= requirement.optional;
            if let Some(tree::Type::Shape(name)) = &requirement.kind
                && let Some(shape) = self.shape_called(&name.text)
            {
                self.program.inputs[slot].ty = shape;
            }
        }
    }

    /// In a gate, inputs, Definitions and the submission's fields are all read by their bare names.
    /// A rule that meant one of two things of the same name would silently read the other.
    fn refuse_shadowed_names(&mut self) {
        let mut values = Vec::new();
        let mut fields = Vec::new();
        for definition in &self.modules[MAIN_MODULE].tree.definitions {
            match &definition.meaning {
                Meaning::Shape(declared) if definition.name.text == "submission" => {
                    fields.extend(declared.iter().map(|field| &field.name));
                }
                Meaning::Shape(_) => {}
                _ => values.push(&definition.name),
            }
        }
        for name in values.iter().chain(&fields) {
            if self.input_slots.contains_key(&name.text) {
                let message = format!("`{}` already has a meaning in every quest", name.text);
                self.report(DUPLICATE_NAME.at(name.span, message, "Choose another name."));
            } else if self.change_named(&name.text).is_some() {
                let message = format!("`{}` already has a meaning on a repository", name.text);
                self.refuse_trap(DUPLICATE_NAME.at(name.span, message, "Choose another name."));
            }
        }
        for name in values {
            if let Some(field) = fields.iter().find(|field| field.text == name.text) {
                let message = format!(
                    "`{}` is both a Definition and a field of the submission",
                    name.text
                );
                let diagnostic = DUPLICATE_NAME.at(name.span, message, "Rename the Definition.");
                self.report(diagnostic.and(field.span, "the field"));
            }
        }
    }

    /// `name is required` or `name is optional`.
    pub(super) fn resolve_requirement(&mut self, written: &tree::Requirement) -> Requirement {
        let ty = match &written.kind {
            Some(ty) => self.resolve_type(ty),
            None => Type::Anything,
        };
        let value = self.resolve_name(&written.name);
        let is_required_by_shape =
            matches!(value.kind, ExprKind::Submitted(_)) && !value.info.optional;
        if written.optional && is_required_by_shape {
            let message = format!(
                "`submission` has `{}`, so a reply without it would still fail",
                written.name.text
            );
            let help = "Remove this line, and declare the field with `may have`.";
            self.refuse_trap(STILL_REQUIRED.at(value.span, message, help));
        }
        Requirement {
            value,
            ty,
            optional: written.optional,
        }
    }
}
