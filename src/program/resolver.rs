//! The resolver's state, and the order in which it works.
//!
//! It first numbers every name that the documents declare. It then resolves the Definitions, the
//! rules, the cases and the entry points. A Definition or a rule is resolved when it is first
//! mentioned, so statements may come in any order, and one that is mentioned again while it is
//! being resolved is part of a circle.
//!
//! An error does not stop the resolver. It reports the error and carries on with a stand-in that
//! draws no further ones, so that one reading shows all of a document's faults.

use std::cell::Cell;

use rustc_hash::FxHashMap;

use super::bundle::{Bundle, Module};
use super::codes::CYCLE;
use super::definitions::Defined;
use super::ir::{
    Condition, Endpoint, EndpointOp, Expr, Input, Origins, Program, Rule, StaticInfo, Trigger,
};
use super::names::{ModuleNames, SUGGESTION_BUDGET};
use crate::diagnostic::{Diagnostic, Span};
use crate::syntax::Locale;
use crate::syntax::tree::{self, Name};
use crate::value::{Text, Value};

/// The index of the document itself among a bundle's modules. Its siblings follow it.
pub(super) const MAIN_MODULE: usize = 0;

/// Which names a document may read without declaring them.
#[derive(Clone, Debug)]
pub enum Context {
    /// Any.
    Open,
    /// `item`, `submission`, `now` and the submission's declared fields.
    Gate,
    /// These alone.
    Closed(Vec<Input>),
}

/// Works out a value that reads no input, or says why it cannot be. The resolver needs that for a
/// shape's choices, and is given it since the evaluator is built on the resolver.
pub type ConstantFolder = fn(&Program, &Expr) -> Result<Value, String>;

/// A Definition or a rule, which is resolved when it is first mentioned.
pub(super) struct Declared<'t, Written, Resolved> {
    /// The module that declares it.
    pub module: usize,
    pub written: &'t Written,
    pub progress: Resolution<Resolved>,
}

impl<'t, Written, Resolved> Declared<'t, Written, Resolved> {
    pub fn new(module: usize, written: &'t Written) -> Self {
        Self {
            module,
            written,
            progress: Resolution::NotStarted,
        }
    }
}

pub(super) enum Resolution<T> {
    NotStarted,
    Started,
    Done(T),
}

/// A name that stands for each entry of a list, as in `any of lines as line`.
pub(super) struct Binder {
    pub name: Text,
    pub entry: StaticInfo,
}

/// Turns the syntax trees of a bundle into a [`Program`]. Its methods are spread over this folder,
/// a file for each kind of statement or value.
pub(super) struct Resolver<'t> {
    pub modules: &'t [Module],
    /// What each of `modules` declares.
    pub names: Vec<ModuleNames<'t>>,
    /// The module whose statement is being resolved.
    pub module: usize,
    pub context: Context,
    pub fold: ConstantFolder,
    /// The index of each name in [`Program::inputs`].
    pub input_slots: FxHashMap<Text, usize>,
    /// The binders in scope, outermost first.
    pub binders: Vec<Binder>,
    /// The Definitions of all modules.
    pub definitions: Vec<Declared<'t, tree::Definition, Defined>>,
    /// The rules of all modules.
    pub rules: Vec<Declared<'t, tree::Rule, Condition>>,
    /// For each of `rules`, whether anything has named it.
    pub used_rules: Vec<bool>,
    /// The general rules of a gate that have no rule of their name, each with its module.
    pub unbound_generals: Vec<(usize, &'t Name)>,
    /// What `change` stands for, in a quest on a repository.
    pub change: Option<Defined>,
    /// The id of the condition that was made last.
    pub last_condition_id: u32,
    /// Whether any test reads an optional field, so that there is absence to account for.
    pub tests_optional_field: bool,
    /// Whether any test is of what `was already passed`.
    pub tests_across_items: bool,
    pub program: Program,
    pub diagnostics: Vec<Diagnostic>,
    /// What is left of [`SUGGESTION_BUDGET`].
    pub suggestion_budget: Cell<usize>,
}

impl Bundle {
    /// Resolves names and checks types. The program may run only if no diagnostic is an error.
    pub fn resolve(mut self, context: Context, fold: ConstantFolder) -> (Program, Vec<Diagnostic>) {
        let is_gate = matches!(context, Context::Gate);
        let program = Program {
            in_repository: is_gate && self.names_repository(),
            sources: self.sources,
            is_gate,
            is_stored: self.is_stored,
            ..Program::default()
        };
        let mut resolver = Resolver {
            modules: &self.modules,
            names: Vec::new(),
            module: MAIN_MODULE,
            context,
            fold,
            input_slots: FxHashMap::default(),
            binders: Vec::new(),
            definitions: Vec::new(),
            rules: Vec::new(),
            used_rules: Vec::new(),
            unbound_generals: Vec::new(),
            change: None,
            last_condition_id: 0,
            tests_optional_field: false,
            tests_across_items: false,
            program,
            diagnostics: self.diagnostics,
            suggestion_budget: Cell::new(SUGGESTION_BUDGET),
        };
        resolver.run();
        let Resolver {
            mut program,
            mut diagnostics,
            tests_optional_field,
            tests_across_items,
            ..
        } = resolver;

        let main = self.modules.swap_remove(MAIN_MODULE);
        program.document = main.tree;
        program.locale = main.locale;
        if tests_optional_field {
            diagnostics.extend(super::absence::check(&program));
        }
        if tests_across_items {
            program.tested_names = super::across_items::tested_names(&program);
        }
        (program, diagnostics)
    }
}

impl Resolver<'_> {
    fn run(&mut self) {
        self.declare_names();
        self.declare_change();
        self.declare_inputs();
        self.resolve_definitions();
        for index in 0..self.rules.len() {
            self.resolve_rule(index, self.rules[index].written.name.span);
        }
        self.resolve_cases();
        self.module = MAIN_MODULE;
        self.resolve_entry_points();
        self.report_unbound_generals();
        self.finish_rules();
    }

    fn resolve_definitions(&mut self) {
        for index in 0..self.definitions.len() {
            let Declared {
                module, written, ..
            } = self.definitions[index];
            let name = &written.name;
            let defined = self.resolve_definition(index, name.span);
            if module == MAIN_MODULE
                && let Some(value) = defined.value_at(name)
            {
                self.program.named.push((name.text.clone(), value));
            }
        }
    }

    /// Moves the rules, all of which are resolved by now, into the program.
    fn finish_rules(&mut self) {
        self.program.rules.reserve_exact(self.rules.len());
        for (rule, &used) in self.rules.drain(..).zip(&self.used_rules) {
            if let Resolution::Done(condition) = rule.progress {
                let name = &rule.written.name;
                self.program.rules.push(Rule {
                    name: name.text.clone(),
                    condition,
                    span: name.span,
                    used,
                });
            }
        }
    }

    /// Resolves the document's endpoints and triggers. Those of its siblings never run.
    fn resolve_entry_points(&mut self) {
        let document = &self.modules[MAIN_MODULE].tree;
        // The table is made only to report names that are given twice.
        let names = document.endpoints.iter().map(|endpoint| &endpoint.name);
        self.name_table("an endpoint", 0, names);
        for endpoint in &document.endpoints {
            let orders = self.resolve_ops(&endpoint.orders);
            self.program.endpoints.push(Endpoint {
                name: endpoint.name.text.clone(),
                orders,
                span: endpoint.span,
            });
        }
        for trigger in &document.triggers {
            let until = trigger.until.as_ref();
            let until = until.and_then(|name| self.case_named(MAIN_MODULE, name));
            let orders = self.resolve_ops(&trigger.orders);
            self.program.triggers.push(Trigger {
                schedule: trigger.schedule.clone(),
                until: until.map(EndpointOp::Check),
                orders,
                span: trigger.span,
            });
        }
    }

    fn resolve_ops(&mut self, ops: &[tree::EndpointOp]) -> Vec<EndpointOp> {
        ops.iter().filter_map(|op| self.resolve_op(op)).collect()
    }

    fn resolve_op(&mut self, op: &tree::EndpointOp) -> Option<EndpointOp> {
        Some(match op {
            tree::EndpointOp::Require(requirement) => {
                EndpointOp::Require(Box::new(self.resolve_requirement(requirement)))
            }
            tree::EndpointOp::Run(name) => EndpointOp::Run(self.case_named(MAIN_MODULE, name)?),
            tree::EndpointOp::Check(name) => EndpointOp::Check(self.case_named(MAIN_MODULE, name)?),
        })
    }

    /// The language of the statement being resolved, in which a fix is to be written.
    pub fn locale(&self) -> Locale {
        self.modules[self.module].locale
    }

    /// Whether every name must be declared and every type must fit.
    pub fn is_strict(&self) -> bool {
        !matches!(self.context, Context::Open)
    }

    /// What a host's answer depends on: it is shown the whole context.
    pub fn host_origins(&self) -> Origins {
        match self.context {
            Context::Gate => Origins::HOST | Origins::SUBMISSION,
            Context::Open | Context::Closed(_) => Origins::HOST | Origins::CONTEXT,
        }
    }

    /// Resolves a statement of `module`, out of reach of the binders around its mention.
    pub fn in_module<T>(&mut self, module: usize, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer_module = std::mem::replace(&mut self.module, module);
        let outer_binders = std::mem::take(&mut self.binders);
        let result = super::with_stack(|| work(self));
        self.module = outer_module;
        self.binders = outer_binders;
        result
    }

    pub fn report(&mut self, diagnostic: Diagnostic) {
        self.diagnostics.push(diagnostic);
    }

    pub fn report_cycle(&mut self, span: Span, message: String) {
        let help = "Break the circle by removing or rewriting one of the statements in it.";
        self.report(CYCLE.at(span, message, help));
    }
}
