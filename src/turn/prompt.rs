//! The task's template.

use std::rc::Rc;

use minijinja::value::Value as Jinja;
use minijinja::{AutoEscape, Environment, UndefinedBehavior};
use rust_decimal::prelude::ToPrimitive;

use super::codes::BAD_TEMPLATE;
use crate::diagnostic::Diagnostic;
use crate::eval::{Doubt, Judge, Question};
use crate::gate::{Gate, Setting};
use crate::program::{ITEM, Origins, Program, suggest};
use crate::syntax::tree::Block;
use crate::value::{Text, Type, Value};

const NAME: &str = "reins:Task";
const VARIABLES: [&str; 3] = ["item", "shape", "define"];
/// Bounds a template's loops.
const FUEL: u64 = 10_000_000;

#[derive(Debug)]
pub(super) struct Task {
    templates: Environment<'static>,
    /// Those of [`Program::named`] that the template may read.
    defined: Vec<usize>,
    names_shape: bool,
    pub item_paths: Vec<Vec<Text>>,
}

/// Why there is no prompt.
pub(super) enum Unwritten {
    Ask(Question),
    Trouble(String),
}

impl Task {
    pub fn new(program: &Program, diagnostics: &mut Vec<Diagnostic>) -> Self {
        let empty = Block { text: String::new(), span: program.span() };
        let block = program.document.task.as_ref().unwrap_or(&empty);
        let mut templates = Environment::new();
        templates.set_undefined_behavior(UndefinedBehavior::SemiStrict);
        templates.set_auto_escape_callback(|_| AutoEscape::None);
        templates.set_fuel(Some(FUEL));
        templates.set_formatter(|out, state, value| match value.is_none() {
            true => Ok(()),
            false => minijinja::escape_formatter(out, state, value),
        });
        let mut report = |words: &str, message: String, help: String| {
            diagnostics.push(BAD_TEMPLATE.at(block.find(words, &program.sources), message, help));
        };
        if let Err(error) = templates.add_template_owned(NAME, block.text.clone()) {
            let line = block.text.lines().nth(error.line().unwrap_or(1).saturating_sub(1)).unwrap_or_default();
            let help =
                "Close each {{ and {%. To write those marks themselves, put them between {% raw %} and {% endraw %}.";
            report(
                line,
                format!("the task cannot be read: {}", error.detail().unwrap_or("it is not Jinja")),
                help.into(),
            );
        }
        let mut paths: Vec<_> =
            templates.get_template(NAME).into_iter().flat_map(|t| t.undeclared_variables(true)).collect();
        paths.sort();
        let first_name = |path: &str| path.split('.').next().unwrap_or_default().to_owned();
        let is_known = |name: &str| VARIABLES.contains(&name) || templates.globals().any(|(global, _)| global == name);
        for name in paths.iter().map(|path| first_name(path)).filter(|name| !is_known(name)) {
            let help = suggest(&name, VARIABLES, &format!("A column of the item is written {{{{ item.{name} }}}}."));
            report(&name, format!("the task names `{name}`, but it can name only item, shape and define"), help);
        }
        let usable =
            || program.named.iter().enumerate().filter(|(_, (_, v))| !v.about.from.contains(Origins::SUBMISSION));
        for name in defined_names(&block.text).filter(|name| !usable().any(|(_, (known, _))| known == name)) {
            let otherwise = "The task can use only Definitions that need no submission.";
            let help = suggest(name, usable().map(|(_, (known, _))| known.as_str()), otherwise);
            report(name, format!("the task cannot use a Definition `{name}`"), help);
        }
        let reads = |variable: &str| paths.iter().any(|path| first_name(path) == variable);
        let spellings = |name: &str| [format!("\"{name}\""), format!("'{name}'"), format!("define.{name}")];
        let is_named =
            |name: &str| reads("define") && spellings(name).iter().any(|written| block.text.contains(written));
        let defined = usable().filter(|(_, (name, _))| is_named(name));
        // A template that tests for a field may do without it.
        let is_guarded = block.text.contains("{%") || block.text.contains("default") || block.text.contains(" if ");
        let columns =
            paths.iter().filter_map(|path| path.strip_prefix("item.")).map(first_name).filter(|_| !is_guarded);
        let is_optional = |name: &str| matches!(&program.inputs[ITEM].kind, Type::Shape(s) if s.field(name).is_some_and(|(_, f)| f.optional));
        Self {
            defined: defined.map(|(index, _)| index).collect(),
            names_shape: reads("shape"),
            item_paths: columns.filter(|name| !is_optional(name)).map(|name| vec![name.into()]).collect(),
            templates,
        }
    }

    pub fn write(&self, gate: &Gate, setting: Setting) -> Result<String, Unwritten> {
        let inputs = setting.inputs(Value::Null);
        let judge = Judge::new(&gate.program, &inputs, setting.answers);
        let define = self.defined.iter().map(|&index| {
            let (name, value) = &gate.program.named[index];
            Ok((name.as_str(), to_jinja(&judge.value_or_null(value, &[])?, &value.about.kind)))
        });
        let define = define.collect::<Result<Vec<_>, Rc<Doubt>>>().map_err(|doubt| match &*doubt {
            Doubt::Pending(question) => Unwritten::Ask(question.clone()),
            other => Unwritten::Trouble(format!("the task cannot be written: {}", judge.describe(other))),
        })?;
        let context = Jinja::from_pairs([
            ("item", to_jinja(setting.item, gate.item_type())),
            ("shape", if self.names_shape { gate.reply_type().to_string().into() } else { Jinja::UNDEFINED }),
            ("define", Jinja::from_pairs(define)),
        ]);
        self.templates.get_template(NAME).and_then(|template| template.render(context)).map_err(|error| {
            let task = gate.program.document.task.as_ref().map_or("", |block| &block.text);
            let words = error.range().and_then(|range| task.get(range)).unwrap_or_default();
            let why = error.detail().map_or_else(|| error.kind().to_string(), str::to_owned);
            Unwritten::Trouble(format!("the task cannot be written for this item, at `{words}`: {why}"))
        })
    }
}

/// Each name in `define["name"]`.
fn defined_names(template: &str) -> impl Iterator<Item = &str> {
    template.split("define[").skip(1).filter_map(|rest| {
        let quote = rest.chars().next().filter(|c| matches!(c, '"' | '\''))?;
        rest.split(quote).nth(1)
    })
}

/// An absent field is undefined, unless `kind` declares it optional: then it is none, and prints as nothing.
fn to_jinja(value: &Value, kind: &Type) -> Jinja {
    match value {
        Value::Null => Jinja::from(()),
        Value::Bool(truth) => Jinja::from(*truth),
        Value::Text(text) | Value::LongNumber(text) => Jinja::from(text.as_str()),
        Value::Number(number) if number.scale() == 0 => Jinja::from(number.mantissa()),
        // A float only where it prints as the number was written.
        Value::Number(number) => {
            let written = number.to_string();
            number
                .to_f64()
                .map(Jinja::from)
                .filter(|float| float.to_string() == written)
                .unwrap_or_else(|| written.into())
        }
        Value::List(list) => {
            let entry = if let Type::List(entry) = kind { entry } else { &Type::Anything };
            Jinja::from(list.iter().map(|value| to_jinja(value, entry)).collect::<Vec<_>>())
        }
        Value::Object(object) => {
            let fields = if let Type::Shape(shape) = kind { shape.fields.as_slice() } else { &[] };
            let kind =
                |name: &Text| fields.iter().find(|field| field.name == *name).map_or(&Type::Anything, |f| &f.kind);
            let present = object.iter().filter(|(_, value)| !value.is_null());
            let omitted = fields.iter().filter(|field| field.optional && value.field(&field.name).is_null());
            let present = present.map(|(name, value)| (name.as_str(), to_jinja(value, kind(name))));
            Jinja::from_pairs(present.chain(omitted.map(|field| (field.name.as_str(), Jinja::from(())))))
        }
    }
}
