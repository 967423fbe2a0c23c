//! The task, the manual and the coaching. Each is a Jinja template, which is checked when the quest
//! loads and filled in for each item.

mod names;
mod numbers;
mod path;
mod tags;
mod values;

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use minijinja::value::Value as Jinja;
use minijinja::{AutoEscape, Environment, ErrorKind, UndefinedBehavior};

use super::codes::BAD_TEMPLATE;
use super::spans::span_of_words;
use super::truth::{Truth, reads_truth};
use crate::diagnostic::{Diagnostic, Span};
use crate::eval::{Doubt, Evaluator, Question};
use crate::gate::{Gate, JudgeContext};
use crate::program::{Origins, has_placeholder};
use crate::syntax::tree::Block;
use crate::value::{Text, Value};
use names::{RAW_HELP, TemplateNames};
use numbers::{SPELLINGS, Spellings};

/// Bounds a template's loops.
const FUEL: u64 = 10_000_000;

/// All that a quest can say to a model.
#[derive(Debug)]
pub(super) struct Prompts {
    templates: Environment<'static>,
    /// By the title that names each in `templates` and in messages.
    parts: BTreeMap<String, PartInputs>,
    /// The paths below `item` that some part cannot be written without, and where each is read.
    pub item_paths: Vec<(Vec<Text>, Span)>,
    /// Every path below `item` that some part spells out, likewise.
    pub named_paths: Vec<(Vec<Text>, Span)>,
    /// The item's fields that no template is given.
    truth: Truth,
}

/// What one template reads, beside the item.
#[derive(Debug)]
struct PartInputs {
    /// The Definitions, as indexes into [`crate::program::Program::named`].
    definitions: Vec<usize>,
    /// The reply's shape in words, or undefined if it does not show that.
    shape: Jinja,
    /// Whether it can come out differently for another item, or at another time.
    varies: bool,
    /// The finished text, kept if it reads neither the item nor a Definition.
    fixed_text: OnceLock<String>,
}

/// Why a part of the prompt cannot be written.
pub(super) enum PromptError {
    /// It needs this answer first.
    Ask(Question),
    Trouble(String),
}

const TASK: &str = "the task";
const MANUAL: &str = "the manual";

fn coaching_title(rule: &str) -> String {
    format!("the coaching of `{rule}`")
}

impl Prompts {
    /// Compiles the gate's templates. Faults in them are reported, unless a Log stored the gate.
    pub fn new(gate: &Gate, truth: &Truth, diagnostics: &mut Vec<Diagnostic>) -> Self {
        let program = &gate.program;
        let mut prompts = Self {
            templates: environment(),
            parts: BTreeMap::new(),
            item_paths: Vec::new(),
            named_paths: Vec::new(),
            truth: truth.clone(),
        };
        let mut faults = Vec::new();
        if let Some(task) = &program.document.task {
            faults.extend(prompts.add(TASK, task, gate));
        }
        if let Some(manual) = &program.document.manual {
            faults.extend(prompts.add(MANUAL, manual, gate));
        }
        // A document with errors may have no case.
        if !program.cases.is_empty() {
            for node in &gate.case().nodes {
                if node.expect.as_deref().is_some_and(has_placeholder) {
                    faults.push(placeholder_in_expect(node.span));
                }
                if let Some(coach) = &node.coach {
                    let block = Block {
                        text: coach.to_string(),
                        span: node.span,
                    };
                    faults.extend(prompts.add(&coaching_title(&node.name), &block, gate));
                }
            }
        }
        if !program.is_stored {
            diagnostics.extend(faults);
        }
        prompts
    }

    /// Compiles one template, and gives its faults.
    fn add(&mut self, title: &str, block: &Block, gate: &Gate) -> Vec<Diagnostic> {
        let program = &gate.program;
        let span_of = |words: &str| span_of_words(block, words, &program.sources);
        let mut faults = Vec::new();
        if let Err((error, help)) = compile(&mut self.templates, title, &block.text) {
            let line_index = error.line().unwrap_or(1).saturating_sub(1);
            let line = block.text.lines().nth(line_index).unwrap_or_default();
            let why = error.detail().unwrap_or("it is not Jinja");
            let message = format!("{title} cannot be read: {why}");
            faults.push(BAD_TEMPLATE.at(span_of(line), message, help));
        }
        let Ok(template) = self.templates.get_template(title) else {
            return faults;
        };

        let names = TemplateNames::of(&template, &block.text);
        for bad in names.bad_names(program, &self.templates) {
            let message = format!("{title} {}", bad.fault);
            faults.push(BAD_TEMPLATE.at(span_of(bad.name), message, bad.help));
        }
        for path in names.item_paths() {
            let dotted = path.join(".");
            let span = span_of(&dotted);
            if self.truth.covers(&path) {
                faults.push(reads_truth(title, &dotted, span));
            }
            self.named_paths
                .push((path.into_iter().map(Text::from).collect(), span));
        }
        for column in names.needed_columns(program) {
            self.item_paths.push((vec![column], block.span));
        }
        let definitions = names.definitions_read(program);
        let varying = Origins::ITEM | Origins::CONTEXT | Origins::HOST;
        let varies = |&index: &usize| program.named[index].1.info.origins.intersects(varying);
        let shape = if names.uses("shape") {
            gate.reply_type().to_string().into()
        } else {
            Jinja::UNDEFINED
        };
        let inputs = PartInputs {
            varies: names.uses("item") || definitions.iter().any(varies),
            definitions,
            shape,
            fixed_text: OnceLock::new(),
        };
        self.parts.insert(title.to_owned(), inputs);
        faults
    }

    /// The task for the item, which must fit the gate's `item` shape.
    pub fn task(&self, gate: &Gate, context: JudgeContext) -> Result<String, PromptError> {
        for field in gate.item_shape().iter().flat_map(|shape| &shape.fields) {
            let is_whole = !self.truth.is_within(&field.name);
            if is_whole && !field.accepts(context.item.field(&field.name)) {
                return Err(PromptError::Trouble(format!(
                    "the item was scanned under another shape, and its `{}` is not {}; \
                     correct its row, or use a new --session",
                    field.name, field.kind
                )));
            }
        }
        if let Some(Err(why)) = self.written_path(gate, context.item) {
            return Err(PromptError::Trouble(why));
        }
        Ok(self.render(TASK, gate, context)?.unwrap_or_default())
    }

    pub fn manual(&self, gate: &Gate, context: JudgeContext) -> Result<String, PromptError> {
        Ok(self.render(MANUAL, gate, context)?.unwrap_or_default())
    }

    /// Whether the manual is the same for every item.
    pub fn is_manual_shared(&self) -> bool {
        self.parts.get(MANUAL).is_some_and(|part| !part.varies)
    }

    /// What to tell a model after a FAIL of this root cause.
    pub fn coaching(
        &self,
        root_cause: &str,
        gate: &Gate,
        context: JudgeContext,
    ) -> Result<String, PromptError> {
        let written = self.render(&coaching_title(root_cause), gate, context)?;
        Ok(written
            .or_else(|| gate.coaching(root_cause))
            .unwrap_or_default())
    }

    /// The part of this title, if the quest has one.
    fn render(
        &self,
        title: &str,
        gate: &Gate,
        context: JudgeContext,
    ) -> Result<Option<String>, PromptError> {
        let Some(part) = self.parts.get(title) else {
            return Ok(None);
        };
        if let Some(text) = part.fixed_text.get() {
            return Ok(Some(text.clone()));
        }
        let Ok(template) = self.templates.get_template(title) else {
            return Ok(None);
        };
        let spellings = Arc::new(Spellings::default());
        let item = values::convert(context.item, gate.item_type(), &spellings);
        let define = values::object(part.evaluate(title, gate, context)?, &spellings);
        let variables = Jinja::from_pairs([
            ("item", item),
            ("define", define),
            ("shape", part.shape.clone()),
            (SPELLINGS, Jinja::from_dyn_object(spellings)),
        ]);
        let text = template.render(variables).map_err(|error| {
            let words = error
                .range()
                .and_then(|range| template.source().get(range))
                .unwrap_or_default();
            let why = error
                .detail()
                .map_or_else(|| error.kind().to_string(), str::to_owned);
            PromptError::Trouble(format!(
                "{title} cannot be written for this item, at `{words}`: {why}"
            ))
        })?;
        // Even a Definition that does not vary may ask for a ground, which each attempt records.
        if !part.varies && part.definitions.is_empty() {
            part.fixed_text.get_or_init(|| text.clone());
        }
        Ok(Some(text))
    }
}

impl PartInputs {
    /// Computes the Definitions that the template reads, which are its `define`.
    fn evaluate(
        &self,
        title: &str,
        gate: &Gate,
        context: JudgeContext,
    ) -> Result<values::TypedFields, PromptError> {
        let inputs = context.inputs(Value::Null);
        let evaluator = Evaluator::new(&gate.program, &inputs, context.answers);
        let mut definitions = values::TypedFields::new();
        for &index in &self.definitions {
            let (name, expr) = &gate.program.named[index];
            let value = evaluator
                .value_or_null(expr, &[])
                .map_err(|doubt| match &*doubt {
                    Doubt::Pending(question) => PromptError::Ask(question.clone()),
                    other => PromptError::Trouble(format!(
                        "{title} cannot be written: {}",
                        evaluator.describe(other)
                    )),
                })?;
            definitions.insert(name.clone(), (value, expr.info.ty.clone()));
        }
        Ok(definitions)
    }
}

/// Jinja's settings for every prompt. None prints as nothing, and a decimal as it was written.
fn environment() -> Environment<'static> {
    let mut templates = Environment::new();
    minijinja_contrib::add_to_environment(&mut templates);
    numbers::wrap_filters(&mut templates);
    templates.set_unknown_method_callback(minijinja_contrib::pycompat::unknown_method_callback);
    templates.set_undefined_behavior(UndefinedBehavior::SemiStrict);
    templates.set_auto_escape_callback(|_| AutoEscape::None);
    templates.set_fuel(Some(FUEL));
    templates.set_formatter(|out, state, value| {
        let shown = numbers::as_written(state, value);
        if shown.is_none() {
            Ok(())
        } else {
            minijinja::escape_formatter(out, state, &shown)
        }
    });
    templates
}

/// Adds a template to `templates`. An error comes with the help for it.
fn compile(
    templates: &mut Environment<'static>,
    title: &str,
    text: &str,
) -> Result<(), (minijinja::Error, String)> {
    let unclosed = |error| (error, format!("Close each {{{{ and {{%. {RAW_HELP}"));
    templates
        .add_template_owned(title.to_owned(), text.to_owned())
        .map_err(unclosed)?;
    // An unknown filter shows only when it is used, so render once, with no variables.
    let strictness = templates.undefined_behavior();
    templates.set_undefined_behavior(UndefinedBehavior::Chainable);
    let rendered = templates
        .get_template(title)
        .and_then(|template| template.render(()));
    templates.set_undefined_behavior(strictness);
    match rendered {
        Err(error)
            if matches!(
                error.kind(),
                ErrorKind::UnknownFilter | ErrorKind::UnknownTest
            ) =>
        {
            let help = "Check its spelling. \
                        Common filters are upper, trim, join, length, truncate and tojson.";
            Err((error, help.to_owned()))
        }
        _ => Ok(()),
    }
}

/// An `expect` is a fact's words, and is never filled in.
fn placeholder_in_expect(span: Span) -> Diagnostic {
    let message = "`expect` is sent as it is written, so its {{ }} would not be filled in";
    let help = "Move it to `coach`, which is filled in, or give the value with `show`.";
    BAD_TEMPLATE.at(span, message, help)
}
