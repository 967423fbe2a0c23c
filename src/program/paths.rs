//! Paths such as `item.customer.name`: a binder, a Definition or an input, and then its fields.

use std::sync::Arc;

use super::change;
use super::choices::FIXED_AT_LOAD;
use super::codes::UNKNOWN_SPEC;
use super::ir::{Expr, ExprKind, FieldName, Input, Origins, Proviso, SUBMISSION, StaticInfo};
use super::resolver::{Context, Resolver};
use super::types::Family;
use crate::diagnostic::Span;
use crate::syntax::tree::Name;
use crate::value::{Shape, Text, Type, Value, text};

impl Resolver<'_> {
    pub(super) fn resolve_path(&mut self, names: &[Name]) -> Expr {
        let Some((first, fields)) = names.split_first() else {
            return Expr::broken(Span::default());
        };
        let base = self.resolve_name(first);
        self.resolve_fields(base, fields)
    }

    /// A path after `spec`, which must start at a Definition. If there is none, it is absent.
    pub(super) fn resolve_spec(&mut self, names: &[Name]) -> Expr {
        let is_defined = |name: &Name| self.scope().definitions.contains_key(name.text.as_str());
        let first = match names.first() {
            Some(first) if !is_defined(first) => first,
            _ => return self.resolve_path(names),
        };
        let message = format!(
            "there is no Definition `{}`, so this value is absent",
            first.text
        );
        let help = self.suggest_definition(first);
        self.report(UNKNOWN_SPEC.at(first.span, message, help));
        let absent = ExprKind::Constant(Value::Null, Some(first.text.clone()));
        Expr::new(absent, StaticInfo::default(), first.span)
    }

    /// The first name of a path: a binder, a Definition, a field of the submission or an input,
    /// whichever is found first.
    pub(super) fn resolve_name(&mut self, name: &Name) -> Expr {
        if let Some(binder) = self.binder_named(&name.text) {
            let kind = ExprKind::Binder(name.text.clone());
            return Expr::new(kind, binder.entry.clone(), name.span);
        }
        if let Some(defined) = self.definition_named(name)
            && let Some(value) = defined.value_at(name)
        {
            return value;
        }
        if let Some(field) = self.submitted_field(name) {
            return field;
        }
        if let Some(change) = self.change_named(&name.text)
            && let Some(value) = change.clone().value_at(name)
        {
            return value;
        }
        let slot = match self.input_slots.get(&name.text) {
            Some(&slot) => slot,
            None if !self.is_strict() => self.find_or_add_input(name),
            None => {
                let help = self.help_for_unknown_name(name);
                self.report_unknown(name, "there is no value named", help);
                return Expr::broken(name.span);
            }
        };
        let input = &self.program.inputs[slot];
        let info = StaticInfo {
            optional: input.optional,
            item_path: (input.origins == Origins::ITEM).then(Arc::default),
            ..StaticInfo::of(input.ty.clone(), input.origins)
        };
        Expr::new(ExprKind::Input(slot), info, name.span)
    }

    /// Whether `name` is a Definition, or a declared field of the item or the submission.
    pub(super) fn names_a_value(&self, name: &str) -> bool {
        self.scope().definitions.contains_key(name) || self.input_with_field(name).is_some()
    }

    fn input_with_field(&self, name: &str) -> Option<&Input> {
        self.program.inputs.iter().find(|input| match &input.ty {
            Type::Shape(shape) => shape.field(name).is_some(),
            _ => false,
        })
    }

    /// The shape of the submission, in a gate that declares one.
    fn submission_shape(&self) -> Option<&Shape> {
        match (&self.context, &self.program.inputs.get(SUBMISSION)?.ty) {
            (Context::Gate, Type::Shape(shape)) => Some(shape),
            _ => None,
        }
    }

    fn submitted_field(&self, name: &Name) -> Option<Expr> {
        let (slot, field) = self.submission_shape()?.field(&name.text)?;
        let mut info = StaticInfo::of(field.kind.clone(), Origins::SUBMISSION);
        info.optional = field.optional;
        Some(Expr::new(ExprKind::Submitted(slot), info, name.span))
    }

    fn help_for_unknown_name(&self, name: &Name) -> String {
        let written = name.text.as_str();
        if let Some(input) = self.input_with_field(written) {
            return format!("Did you mean `{}`.`{written}`?", input.name);
        }
        if self.scope().rules.contains_key(written) {
            return format!("That is a rule. To use it in a condition, write: `{written}` holds.");
        }
        if self.program.is_gate && change::english_name(written) == change::NAME {
            return "Only a quest with `repository` in its front matter has a change.".to_owned();
        }
        let mut known: Vec<&str> = Vec::new();
        if let Some(shape) = self.submission_shape() {
            known.extend(shape.keys.iter().map(Text::as_str));
        }
        known.extend(self.program.inputs.iter().map(|input| input.name.as_str()));
        if self.program.in_repository && !known.is_empty() {
            known.push(change::NAME);
        }
        // Only the choices of a shape are resolved before there are any inputs.
        let otherwise = match known.join("`, `").as_str() {
            "" => FIXED_AT_LOAD.to_owned(),
            names => format!("Declare it under Definitions, or use one of: `{names}`."),
        };

        let binders = self.binders.iter().map(|binder| binder.name.as_str());
        // A Definition of this very name is a shape, which has no value.
        let definitions = self.scope().definitions.keys().copied();
        let definitions = definitions.filter(|definition| *definition != written);
        let candidates = known.into_iter().chain(binders).chain(definitions);
        self.suggest(name, candidates, &otherwise)
    }

    /// `base`, followed through the fields `names`.
    pub(super) fn resolve_fields(&mut self, base: Expr, names: &[Name]) -> Expr {
        let mut value = base;
        for name in names {
            value = self.resolve_field(value, name);
        }
        let is_required = !value.info.optional && !value.info.optional_entries;
        if !names.is_empty()
            && is_required
            && let Some(path) = &value.info.item_path
        {
            self.program.item_paths.push((path.to_vec(), value.span));
        }
        value
    }

    fn resolve_field(&mut self, base: Expr, name: &Name) -> Expr {
        let span = base.span.join(name.span);
        // `submission.total` is the same value as `total`.
        if matches!(base.kind, ExprKind::Input(SUBMISSION))
            && let Some(field) = self.submitted_field(name)
        {
            return Expr { span, ..field };
        }

        // The field of a list is that field of each entry.
        let mut owner = &base.info.ty;
        let mut list_depth = 0;
        while let Type::List(entry) = owner {
            owner = entry;
            list_depth += 1;
        }
        let is_of_change = matches!(owner, Type::Shape(shape) if change::is_part_of_change(shape));
        let in_english = is_of_change.then(|| Name {
            text: change::english_name(&name.text).into(),
            span: name.span,
        });
        let name = in_english.as_ref().unwrap_or(name);
        let declared = match owner {
            Type::Shape(shape) => shape.field(&name.text),
            _ => None,
        };
        if declared.is_none() && self.is_strict() {
            self.check_undeclared_field(owner, base.info.item_path.is_some(), name);
        }
        let (slot, ty, optional) = match declared {
            Some((slot, field)) => (slot, field.kind.clone(), field.optional),
            None => (0, Type::Anything, false),
        };

        let mut info = base.info.field(&name.text, ty, optional, list_depth);
        info.reads_as_text |= is_of_change && name.text.ends_with("lines");
        let is_command_data = name.text == "data" && self.is_command(&base);
        let field = FieldName {
            name: name.text.clone(),
            slot,
            optional,
            proviso: is_command_data.then_some(Proviso::Printed),
        };
        Expr::new(ExprKind::Field(Box::new(base), field), info, span)
    }

    /// Reports a field that the type `owner` does not declare, unless it may exist all the same.
    fn check_undeclared_field(&mut self, owner: &Type, is_of_item: bool, name: &Name) {
        let shape = match owner {
            Type::Anything => return,
            Type::Shape(shape) => shape,
            other => {
                let message = format!("this is a field of {}, which has none", Family::of(other));
                let help = "Remove it, or declare a shape that has this field.";
                return self.report_wrong_type(name.span, message, help);
            }
        };
        // An item may have columns that its shape leaves out, and `scan` shows whether it does.
        // Only a near miss of a declared one is taken for a mistake here.
        let known = || shape.keys.iter().map(Text::as_str);
        if is_of_item && text::nearest(&name.text, known()).is_none() {
            return;
        }
        let fields: Vec<_> = known().collect();
        let otherwise = format!("Its fields are `{}`.", fields.join("`, `"));
        let mut help = self.suggest(name, fields, &otherwise);
        if is_of_item {
            help.push_str(" If not, declare it in the shape.");
        }
        self.report_unknown(name, &format!("`{}` has no field", shape.name), help);
    }
}
