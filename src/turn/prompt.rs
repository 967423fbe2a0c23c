//! The task's template: checked at load, and filled in for an item.

use std::rc::Rc;

use minijinja::value::Value as Jinja;
use minijinja::{ErrorKind, UndefinedBehavior};

use super::codes::BAD_TEMPLATE;
use super::jinja::{self, Variables};
use crate::diagnostic::Diagnostic;
use crate::eval::{Doubt, Judge, Question};
use crate::gate::{Gate, Setting};
use crate::program::{Expr, ITEM, Origins, Program, suggest};
use crate::syntax::tree::Block;
use crate::value::{Text, Type, Value};

const NAME: &str = "reins:Task";
const VARIABLES: [&str; 3] = ["item", "shape", "define"];

#[derive(Debug)]
pub(super) struct Task {
    templates: minijinja::Environment<'static>,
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
        let text = block.text.as_str();
        let mut report = |words: &str, message: String, help: &str| {
            diagnostics.push(BAD_TEMPLATE.at(block.find(words, &program.sources), message, help));
        };
        let mut templates = jinja::environment();
        if let Err((error, help)) = compile(&mut templates, text) {
            let line = text.lines().nth(error.line().unwrap_or(1).saturating_sub(1)).unwrap_or_default();
            report(line, format!("the task cannot be read: {}", error.detail().unwrap_or("it is not Jinja")), help);
        }
        let mut paths: Vec<_> =
            templates.get_template(NAME).into_iter().flat_map(|t| t.undeclared_variables(true)).collect();
        paths.sort();
        let variables = || paths.iter().map(|path| first_name(path));
        let is_known = |name: &&str| VARIABLES.contains(name) || templates.globals().any(|(global, _)| global == *name);
        for name in variables().filter(|name| !is_known(name)) {
            let help = suggest(name, VARIABLES, &format!("A column of the item is written {{{{ item.{name} }}}}."));
            report(name, format!("the task names `{name}`, but it can name only item, shape and define"), &help);
        }
        for name in defined_names(text).filter(|name| !usable(program).any(|(_, known)| known == *name)) {
            let otherwise = "The task can use only Definitions that need no submission.";
            let help = suggest(name, usable(program).map(|(_, known)| known), otherwise);
            report(name, format!("the task cannot use a Definition `{name}`"), &help);
        }
        let spellings = |name: &str| [format!("\"{name}\""), format!("'{name}'"), format!("define.{name}")];
        let is_named = |name: &str| tags(text).any(|tag| spellings(name).iter().any(|written| tag.contains(written)));
        let columns = paths.iter().filter_map(|path| path.strip_prefix("item.")).map(first_name);
        Self {
            defined: usable(program).filter(|(_, name)| is_named(name)).map(|(index, _)| index).collect(),
            names_shape: variables().any(|name| name == "shape"),
            item_paths: columns.filter(|name| is_needed(program, text, name)).map(|name| vec![name.into()]).collect(),
            templates,
        }
    }

    pub fn write(&self, gate: &Gate, setting: Setting) -> Result<String, Unwritten> {
        let mut fields = gate.item_shape().into_iter().flat_map(|shape| &shape.fields);
        if let Some(field) = fields.find(|field| !field.accepts(setting.item.field(&field.name))) {
            return Err(Unwritten::Trouble(format!(
                "the item was scanned under another shape, and its `{}` is not {}; scan it into a new Log with --session",
                field.name, field.kind
            )));
        }
        let inputs = setting.inputs(Value::Null);
        let (judge, mut variables) = (Judge::new(&gate.program, &inputs, setting.answers), Variables::default());
        let define = self.defined.iter().map(|&index| {
            let (name, value) = &gate.program.named[index];
            Ok((name.as_str(), variables.convert(&judge.value_or_null(value, &[])?, &value.about.kind)))
        });
        let define = define.collect::<Result<Vec<_>, Rc<Doubt>>>().map_err(|doubt| match &*doubt {
            Doubt::Pending(question) => Unwritten::Ask(question.clone()),
            other => Unwritten::Trouble(format!("the task cannot be written: {}", judge.describe(other))),
        })?;
        let item = variables.convert(setting.item, gate.item_type());
        let shape = if self.names_shape { gate.reply_type().to_string().into() } else { Jinja::UNDEFINED };
        let context = variables.context(VARIABLES.into_iter().zip([item, shape, Jinja::from_pairs(define)]));
        self.templates.get_template(NAME).and_then(|template| template.render(context)).map_err(|error| {
            let task = gate.program.document.task.as_ref().map_or("", |block| &block.text);
            let words = error.range().and_then(|range| task.get(range)).unwrap_or_default();
            let why = error.detail().map_or_else(|| error.kind().to_string(), str::to_owned);
            Unwritten::Trouble(format!("the task cannot be written for this item, at `{words}`: {why}"))
        })
    }
}

/// An error comes with its next step. An unknown filter shows only when it is used, so this renders once on nothing.
fn compile(
    templates: &mut minijinja::Environment<'static>,
    text: &str,
) -> Result<(), (minijinja::Error, &'static str)> {
    let help = "Close each {{ and {%. To write those marks themselves, put them between {% raw %} and {% endraw %}.";
    templates.add_template_owned(NAME, text.to_owned()).map_err(|error| (error, help))?;
    let strictness = templates.undefined_behavior();
    templates.set_undefined_behavior(UndefinedBehavior::Chainable);
    let rendered = templates.get_template(NAME).and_then(|template| template.render(()));
    templates.set_undefined_behavior(strictness);
    match rendered {
        Err(error) if matches!(error.kind(), ErrorKind::UnknownFilter | ErrorKind::UnknownTest) => {
            Err((error, "Check its spelling. Common filters are upper, trim, join, length, truncate and tojson."))
        }
        _ => Ok(()),
    }
}

/// The Definitions that need no submission.
fn usable(program: &Program) -> impl Iterator<Item = (usize, &str)> {
    let needs_none = |(_, (_, value)): &(usize, &(Text, Expr))| !value.about.from.contains(Origins::SUBMISSION);
    program.named.iter().enumerate().filter(needs_none).map(|(index, (name, _))| (index, name.as_str()))
}

/// Whether the task cannot do without this column: it is not optional, and no tag tests for it.
fn is_needed(program: &Program, template: &str, column: &str) -> bool {
    let guards =
        |tag: &str| tag.split(|c: char| !c.is_alphabetic()).any(|word| ["if", "elif", "or", "default"].contains(&word));
    let declared = if let Type::Shape(shape) = &program.inputs[ITEM].kind { shape.field(column) } else { None };
    !declared.is_some_and(|(_, field)| field.optional) && !tags(template).any(|tag| tag.contains(column) && guards(tag))
}

fn first_name(path: &str) -> &str {
    path.split('.').next().unwrap_or(path)
}

/// What stands between `{{` and `}}`, and between `{%` and `%}`.
fn tags(template: &str) -> impl Iterator<Item = &str> {
    let between =
        move |(open, close)| template.split(open).skip(1).filter_map(move |rest: &str| rest.split(close).next());
    [("{{", "}}"), ("{%", "%}")].into_iter().flat_map(between)
}

/// Each name in `define["name"]`.
fn defined_names(template: &str) -> impl Iterator<Item = &str> {
    tags(template).flat_map(|tag| tag.split("define[").skip(1)).filter_map(|rest| {
        let quote = rest.chars().next().filter(|c| matches!(c, '"' | '\''))?;
        rest.split(quote).nth(1)
    })
}
