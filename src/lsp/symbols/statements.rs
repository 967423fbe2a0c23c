//! The names in statements. Each walk of a value gives the name of its shape, if it has one.

use std::collections::{BTreeMap, BTreeSet};

use super::{SymbolKind, Symbols, as_name};
use crate::syntax::outline::{Outline, OutlineLine, Section};
use crate::syntax::tree::{
    Action, CaseStatementKind, Condition, ConditionKind, Document, EndpointOp, Function, Meaning,
    Name, Requirement, RuleBody, Test, Type, Value, ValueKind,
};
use crate::value::Text;

/// A Definition may take its shape from a later one. Each pass follows one more such step.
const SHAPE_PASSES: usize = 4;

impl Symbols {
    pub(super) fn walk_statements(&mut self, document: &Document) {
        for see in &document.sees {
            self.packages
                .insert(see.alias.text.clone(), see.package.text.clone());
        }
        for case in &document.cases {
            for statement in &case.statements {
                match &statement.kind {
                    CaseStatementKind::Node(node) => {
                        self.declaration(SymbolKind::Rule, &node.name);
                    }
                    CaseStatementKind::Requirement(requirement) => self.requirement(requirement),
                    _ => {}
                }
            }
        }
        let mentions_before = self.mentions.len();
        for _ in 0..SHAPE_PASSES {
            self.mentions.truncate(mentions_before);
            for definition in &document.definitions {
                let shape = self.meaning(&definition.name, &definition.meaning);
                let symbol = SymbolKind::Definition.named(&definition.name.text);
                self.shapes.extend(shape.map(|shape| (symbol, shape)));
            }
        }
        // A node may `show` the entries that its rule names.
        let mut entries_of_rules = BTreeMap::new();
        for rule in &document.rules {
            let start = self.mentions.len();
            self.rule_body(&rule.body);
            let named = self.mentions[start..].iter().map(|it| it.symbol.clone());
            let entries = named.filter(|it| matches!(it.kind, SymbolKind::Binder(_)));
            entries_of_rules.insert(&rule.name.text, Vec::from_iter(entries));
        }
        for statement in document.cases.iter().flat_map(|case| &case.statements) {
            if let CaseStatementKind::Node(node) = &statement.kind {
                let entries = entries_of_rules.get(&node.name.text);
                self.binders = entries.cloned().unwrap_or_default();
            }
            self.case_statement(&statement.kind);
            self.binders.clear();
        }
        let of_endpoints = document.endpoints.iter().flat_map(|it| &it.orders);
        for order in of_endpoints.chain(document.triggers.iter().flat_map(|it| &it.orders)) {
            match order {
                EndpointOp::Require(requirement) => self.requirement(requirement),
                EndpointOp::Run(case) | EndpointOp::Check(case) => {
                    self.mention(SymbolKind::Case, case);
                }
            }
        }
        self.mention_all(
            &SymbolKind::Case,
            document.triggers.iter().flat_map(|it| &it.until),
        );
    }

    fn mention_all<'n>(&mut self, kind: &SymbolKind, names: impl IntoIterator<Item = &'n Name>) {
        for name in names {
            self.mention(kind.clone(), name);
        }
    }

    fn meaning(&mut self, name: &Name, meaning: &Meaning) -> Option<Text> {
        match meaning {
            Meaning::Shape(fields) => {
                for field in fields {
                    let shape = self.type_name(&field.kind);
                    let symbol = SymbolKind::Field(name.text.clone()).named(&field.name.text);
                    self.shapes.extend(shape.map(|shape| (symbol, shape)));
                }
                Some(name.text.clone())
            }
            Meaning::Value { value, constructor } => {
                constructor.iter().for_each(|it| self.host_function(it));
                self.value(value)
            }
            Meaning::Page(value)
            | Meaning::MailServers(value)
            | Meaning::File(value)
            | Meaning::CommandIn { line: value, .. } => {
                self.value(value);
                None
            }
            Meaning::BeforeChange(ground) => self.meaning(name, ground),
            Meaning::Reads { .. } | Meaning::Command { .. } => None,
        }
    }

    fn type_name(&mut self, kind: &Type) -> Option<Text> {
        match kind {
            Type::Word(name) if !self.is_declared(SymbolKind::Definition, &name.text) => None,
            Type::Word(name) | Type::Shape(name) => {
                Some(self.mention(SymbolKind::Definition, name).name)
            }
            Type::OneOf(choices) => self.values(choices).and(None),
            Type::List(entry) => self.type_name(entry),
        }
    }

    fn requirement(&mut self, requirement: &Requirement) {
        let symbol = self.mention(
            self.kind_of_value(&requirement.name.text),
            &requirement.name,
        );
        let shape = requirement.kind.as_ref().and_then(|it| self.type_name(it));
        self.shapes.extend(shape.map(|shape| (symbol, shape)));
    }

    fn rule_body(&mut self, body: &RuleBody) {
        match body {
            RuleBody::When(condition) => self.condition(condition),
            RuleBody::Uses {
                function,
                with,
                grounded_on,
            } => {
                self.host_function(function);
                self.mention_all(&SymbolKind::Definition, with.iter().chain(grounded_on));
            }
        }
    }

    fn case_statement(&mut self, statement: &CaseStatementKind) {
        match statement {
            CaseStatementKind::Requirement(_) => {}
            CaseStatementKind::Node(node) => {
                node.using.iter().for_each(|it| self.host_function(it));
                node.checking
                    .iter()
                    .for_each(|it| self.function(it, SymbolKind::Case));
                let definitions = node.with.iter().chain(&node.grounded_on);
                self.mention_all(&SymbolKind::Definition, definitions);
                self.values(&node.show);
            }
            CaseStatementKind::Attack {
                attacker, target, ..
            } => self.mention_all(&SymbolKind::Rule, [attacker, target]),
            CaseStatementKind::Supersede(names) => self.mention_all(&SymbolKind::Rule, names),
            CaseStatementKind::Step(step) => {
                self.mention_all(&SymbolKind::Rule, &step.when);
                match &step.action {
                    Action::Do { function, .. } | Action::Undo(function) => {
                        self.host_function(function);
                    }
                    Action::Run(case) => self.mention_all(&SymbolKind::Case, [case]),
                }
            }
        }
    }

    /// `own_kind` is what the function is if it has no alias.
    fn function(&mut self, function: &Function, own_kind: SymbolKind) {
        let alias = function.alias.as_ref();
        let alias = alias.map(|alias| self.mention(SymbolKind::Alias, alias).name);
        self.mention(alias.map_or(own_kind, SymbolKind::Foreign), &function.name);
    }

    fn host_function(&mut self, function: &Function) {
        self.function(function, SymbolKind::Foreign(Text::new()));
    }

    fn condition(&mut self, condition: &Condition) {
        match &condition.kind {
            ConditionKind::List { first, rest } => {
                self.condition(first);
                rest.iter().for_each(|(_, next)| self.condition(next));
            }
            ConditionKind::Not(inner) => self.condition(inner),
            ConditionKind::Holds(function) => self.function(function, SymbolKind::Rule),
            ConditionKind::Quantified {
                list, binder, body, ..
            } => {
                let shape = self.value(list);
                self.bind(binder, shape);
                self.condition(body);
                self.binders.pop();
            }
            ConditionKind::Test { left, test, .. } => {
                self.value(left);
                match test {
                    Test::Against(_, it) | Test::InTime(_, it) | Test::ContainsEntries(_, it) => {
                        self.value(it)
                    }
                    Test::Between(ends) => self.values(&ends[..]),
                    Test::Valid(kind) => self.type_name(kind),
                    Test::Empty | Test::Matches(_) | Test::AlreadyPassed => None,
                };
            }
        }
    }

    fn bind(&mut self, binder: &Name, shape: Option<Text>) {
        let symbol = self.declaration(SymbolKind::Binder(binder.span.start as usize), binder);
        self.shapes
            .extend(shape.map(|shape| (symbol.clone(), shape)));
        self.binders.push(symbol);
    }

    fn values<'v>(&mut self, values: impl IntoIterator<Item = &'v Value>) -> Option<Text> {
        let shapes = values.into_iter().map(|value| self.value(value));
        shapes.fold(None, Option::or)
    }

    fn value(&mut self, value: &Value) -> Option<Text> {
        match &value.kind {
            ValueKind::Path(names) | ValueKind::Spec(names) => self.path(names),
            ValueKind::Fields(owner, names) => {
                let shape = self.value(owner);
                self.fields(shape, names)
            }
            ValueKind::ResultOf(function) => {
                self.host_function(function);
                None
            }
            ValueKind::List(entries) => self.values(entries),
            // A form that gives no object or list of them has no fields to be asked for.
            ValueKind::Unary(_, operand)
            | ValueKind::PercentOf(_, operand)
            | ValueKind::PartsAtPattern(operand, _)
            | ValueKind::MatchesOf(_, operand) => self.value(operand),
            ValueKind::Binary(_, left, right) => self.values([&**left, &**right]),
            ValueKind::If {
                condition,
                then,
                otherwise,
            } => {
                self.condition(condition);
                self.values([&**then, &**otherwise])
            }
            ValueKind::Where {
                list,
                binder,
                condition,
            } => {
                let shape = self.value(list);
                self.bind(binder, shape.clone());
                self.condition(condition);
                self.binders.pop();
                shape
            }
            ValueKind::ForEach {
                value,
                list,
                binder,
            } => {
                let of_entries = self.value(list);
                self.bind(binder, of_entries);
                let shape = self.value(value);
                self.binders.pop();
                shape
            }
            ValueKind::Number(_) | ValueKind::Percent(_) | ValueKind::Bool(_) => None,
            ValueKind::Text(_) | ValueKind::Words(_) | ValueKind::Today => None,
        }
    }

    fn path(&mut self, names: &[Name]) -> Option<Text> {
        let (first, fields) = names.split_first()?;
        let symbol = self.mention(self.kind_of_value(&first.text), first);
        self.fields(self.shapes.get(&symbol).cloned(), fields)
    }

    fn fields(&mut self, mut shape: Option<Text>, names: &[Name]) -> Option<Text> {
        for name in names {
            let symbol = self.mention(self.kind_of_field(shape, &name.text), name);
            shape = self.shapes.get(&symbol).cloned();
        }
        shape
    }

    /// Takes each name in a statement with an error for what it looks like.
    pub(super) fn walk_unread_lines(&mut self, document: &Document, outline: &Outline) {
        let unread: BTreeSet<_> = document.unread_names.iter().map(Text::as_str).collect();
        let found: BTreeSet<_> = self.mentions.iter().map(|it| it.range.start).collect();
        for line in &outline.lines {
            if line.parent.is_none() {
                self.binders.clear();
            }
            let mut names = line.lexemes.iter().filter(|it| it.is_code());
            if names.all(|it| unread.contains(it.text.as_str())) {
                self.walk_unread(line, &found);
            }
        }
    }

    fn walk_unread(&mut self, line: &OutlineLine, found: &BTreeSet<usize>) {
        let mut shape = None;
        for (at, lexeme) in line.lexemes.iter().enumerate() {
            let follows = |words| at > 0 && line.lexemes[at - 1].is(words);
            let is_no_name = follows("pattern|command|text|reads|패턴|명령|원문");
            if !lexeme.is_code() || is_no_name || found.contains(&lexeme.range.start) {
                continue;
            }
            let name = as_name(lexeme);
            let is_rule = self.is_declared(SymbolKind::Rule, &name.text)
                && (line.section == Section::Cases
                    || self.kind_of_value(&name.text) == SymbolKind::Input);
            if follows(".|의") {
                shape = self.fields(shape, &[name]);
            } else if follows("as|중") {
                self.bind(&name, shape.take());
            } else if is_rule {
                self.mention(SymbolKind::Rule, &name);
            } else {
                shape = self.path(&[name]);
            }
        }
    }
}
