//! Each engine behind one interface, through the fastest API that it documents.

use std::sync::Arc;

use regex::Regex;
use serde_json::Value as Json;
use tangeul::{Referee, Ruling, Submission, Text};

use crate::rules::{CATEGORIES, CURRENCIES, EMAIL, EMBARGOED, ID, RULES};

pub trait Engine {
    /// An invoice in the engine's own form.
    type Parsed<'j>;

    /// Prepared for the first `count` rules.
    fn new(count: usize) -> Self;
    fn parse<'j>(&self, json: &'j str) -> Self::Parsed<'j>;
    /// The rules that fire, as bits.
    fn fired(&mut self, invoice: &Self::Parsed<'_>) -> u32;
}

pub fn bits(truths: impl IntoIterator<Item = bool>) -> u32 {
    truths
        .into_iter()
        .enumerate()
        .map(|(n, truth)| u32::from(truth) << n)
        .sum()
}

/// The patterns for an email address and an id, if the first `count` rules have them.
pub fn patterns(count: usize) -> Option<[Regex; 2]> {
    (count == RULES.len()).then(|| [EMAIL, ID].map(|pattern| Regex::new(pattern).unwrap()))
}

fn said(count: usize, say: impl Fn(usize, &str, &crate::rules::Test) -> String) -> Vec<String> {
    RULES
        .iter()
        .take(count)
        .enumerate()
        .map(|(n, (field, test))| say(n, field, test))
        .collect()
}

/// It does more than the others: it checks the shape, and words a fact for each rule that fires.
pub struct Reins(Referee, Text);

impl Engine for Reins {
    type Parsed<'j> = Submission;

    fn new(count: usize) -> Self {
        let example: Json = serde_json::from_str(&crate::invoices::generate(1, 0)[0]).unwrap();
        let kind = |field: &str| match field {
            "tags" => "a list of Text",
            "quantities" => "a list of Integer",
            _ if example[field].is_number() => "Number",
            _ => "Text",
        };
        let fields: String = example
            .as_object()
            .unwrap()
            .keys()
            .map(|f| format!("  - has `{f}` as {}\n", kind(f)))
            .collect();
        let rules = said(count, |n, field, test| {
            format!("- `{n}` when {}\n", test.tangeul(field))
        })
        .concat();
        let nodes = said(count, |n, _, _| format!("  - `{n}` is a counter rule\n")).concat();
        let gate = tempfile::NamedTempFile::new().unwrap();
        let document = format!(
            "## tangl:Subject\n- this document is `invoice`\n## tangl:Definitions\n- `submission` means\n{fields}\
             ## tangl:Rules\n{rules}## tangl:Cases\n- in case of `can pass`\n{nodes}"
        );
        std::fs::write(&gate, document).unwrap();
        Self(
            Referee::open(&gate, None).unwrap(),
            "2027-01-01T00:00:00Z".into(),
        )
    }

    fn parse<'j>(&self, json: &'j str) -> Self::Parsed<'j> {
        self.0.read(json)
    }

    fn fired(&mut self, invoice: &Submission) -> u32 {
        let Ruling::Verdict(verdict) =
            self.0
                .judge_read(&tangeul::Value::Null, "", invoice, &self.1)
        else {
            panic!()
        };
        verdict
            .facts
            .iter()
            .map(|fact| 1 << fact.rule.parse::<u32>().unwrap())
            .sum()
    }
}

pub struct Zen(
    Vec<zen_expression::Expression<zen_expression::expression::Standard>>,
    zen_expression::vm::VM,
);

impl Engine for Zen {
    type Parsed<'j> = zen_expression::Scope;

    fn new(count: usize) -> Self {
        let rules = said(count, |_, field, test| test.zen(field));
        Self(
            rules
                .iter()
                .map(|rule| zen_expression::compile_expression(rule).unwrap())
                .collect(),
            zen_expression::vm::VM::new(),
        )
    }

    fn parse<'j>(&self, json: &'j str) -> Self::Parsed<'j> {
        zen_expression::Scope::new(serde_json::from_str(json).unwrap())
    }

    fn fired(&mut self, invoice: &Self::Parsed<'_>) -> u32 {
        bits(self.0.iter().map(|rule| {
            rule.evaluate_with_scope(invoice, &mut self.1)
                .unwrap()
                .as_bool()
                .unwrap()
        }))
    }
}

pub struct Cel(Vec<cel::Program>, &'static cel::Context<'static, 'static>);

impl Engine for Cel {
    type Parsed<'j> = cel::Context<'static, 'static>;

    fn new(count: usize) -> Self {
        let mut functions = cel::Context::default();
        for (name, pattern) in [("valid_email", EMAIL), ("valid_id", ID)] {
            let pattern = Regex::new(pattern).unwrap();
            functions
                .add_function(name, move |text: Arc<String>| pattern.is_match(&text))
                .unwrap();
        }
        let rules = said(count, |_, field, test| test.cel(field));
        Self(
            rules
                .iter()
                .map(|rule| cel::Program::compile(rule).unwrap())
                .collect(),
            Box::leak(Box::new(functions)),
        )
    }

    fn parse<'j>(&self, json: &'j str) -> Self::Parsed<'j> {
        fn convert(json: Json) -> cel::Value {
            match json {
                Json::String(text) => text.into(),
                Json::Array(list) => list.into_iter().map(convert).collect::<Vec<_>>().into(),
                number => number.as_i64().unwrap().into(),
            }
        }
        let mut scope = self.1.new_inner_scope();
        for (field, value) in serde_json::from_str::<serde_json::Map<_, _>>(json).unwrap() {
            scope.add_variable_from_value(field, convert(value));
        }
        scope
    }

    fn fired(&mut self, invoice: &Self::Parsed<'_>) -> u32 {
        bits(
            self.0
                .iter()
                .map(|rule| rule.execute(invoice).unwrap() == cel::Value::Bool(true)),
        )
    }
}

pub struct Regorus(regorus::rvm::RegoVM);

impl Engine for Regorus {
    type Parsed<'j> = regorus::Value;

    fn new(count: usize) -> Self {
        let rules = said(count, |n, field, test| {
            format!("fired contains {n} if {{ {} }}\n", test.rego(field))
        })
        .concat();
        let module = regorus::PolicyModule {
            id: "gate.rego".into(),
            content: format!("package gate\n{rules}").into(),
        };
        let entry = "data.gate.fired";
        let policy = regorus::compile_policy_with_entrypoint(
            regorus::Value::new_object(),
            &[module],
            entry.into(),
        )
        .unwrap();
        let mut machine = regorus::rvm::RegoVM::new();
        machine.load_program(
            regorus::languages::rego::compiler::Compiler::compile_from_policy(&policy, &[entry])
                .unwrap(),
        );
        Self(machine)
    }

    fn parse<'j>(&self, json: &'j str) -> Self::Parsed<'j> {
        regorus::Value::from_json_str(json).unwrap()
    }

    fn fired(&mut self, invoice: &Self::Parsed<'_>) -> u32 {
        self.0.set_input(invoice.clone());
        self.0
            .execute()
            .unwrap()
            .as_set()
            .map_or(0, |set| set.iter().map(|n| 1 << n.as_u64().unwrap()).sum())
    }
}

/// The rules as plain Rust over `serde_json::Value`.
pub struct ByHand(Option<[Regex; 2]>);

impl Engine for ByHand {
    type Parsed<'j> = Json;

    fn new(count: usize) -> Self {
        Self(patterns(count))
    }

    fn parse<'j>(&self, json: &'j str) -> Self::Parsed<'j> {
        serde_json::from_str(json).unwrap()
    }

    fn fired(&mut self, invoice: &Json) -> u32 {
        let number = |field: &str| invoice[field].as_f64().unwrap();
        let text = |field: &str| invoice[field].as_str().unwrap();
        let list = |field: &str| invoice[field].as_array().unwrap();
        let (amount, tax, summary) = (number("amount"), number("tax"), text("summary"));
        bits([
            amount <= 0.0,
            amount > 100_000.0,
            tax < 0.0,
            tax > amount,
            number("discount") > 50.0,
            number("confidence") < 60.0,
            text("kind") != "invoice",
            text("status") == "draft",
            text("vendor") == "unknown",
            !CURRENCIES.contains(&text("currency")),
            EMBARGOED.contains(&text("country")),
            !CATEGORIES.contains(&text("category")),
            text("title").is_empty(),
            list("tags").is_empty(),
            summary.contains("TODO"),
            summary.contains("as an AI"),
            !summary.contains("total"),
            list("quantities")
                .iter()
                .any(|n| n.as_f64().unwrap() <= 0.0),
            self.0
                .as_ref()
                .is_some_and(|[email, _]| !email.is_match(text("email"))),
            self.0
                .as_ref()
                .is_some_and(|[_, id]| !id.is_match(text("id"))),
        ])
    }
}
