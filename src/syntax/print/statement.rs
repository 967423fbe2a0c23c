//! Statements as list items.

use std::time::Duration;

use super::text::code;
use super::value::{function, name};
use super::{PrintedItem, Printer};
use crate::syntax::Locale;
use crate::syntax::phrase::{Mood, Phrase};
use crate::syntax::read::Statement;
use crate::syntax::tree::{
    Action, Case, CaseStatement, CaseStatementKind, Certainty, Definition, Endpoint, EndpointOp,
    Field, Meaning, Name, Node, Requirement, Rule, RuleBody, Schedule, See, Step, Trigger, Value,
    ValueKind,
};
use crate::syntax::wording::{self, GroundKind};
use crate::value::Decimal;

fn number(number: Decimal) -> String {
    number.normalize().to_string()
}

fn is_text_or_number(value: &Value) -> bool {
    matches!(value.kind, ValueKind::Text(_) | ValueKind::Number(_))
}

/// The seconds that a command is given, if it is one and they are written.
fn time_limit(ground: &Meaning) -> Option<u64> {
    match ground {
        Meaning::Command { within_seconds, .. } | Meaning::CommandIn { within_seconds, .. } => {
            *within_seconds
        }
        Meaning::BeforeChange(ground) => time_limit(ground),
        _ => None,
    }
}

impl Printer {
    pub(in crate::syntax) fn statement(&mut self, statement: &Statement) -> PrintedItem {
        match statement {
            Statement::Subject(name) => self.subject(name),
            Statement::See(see) => self.see(see),
            Statement::Definition(definition) => self.definition(definition),
            Statement::Rule(rule) => self.rule(rule),
            Statement::Case(case) => self.case(case),
            Statement::Endpoint(endpoint) => self.endpoint(endpoint),
            Statement::Trigger(trigger) => self.trigger(trigger),
        }
    }

    /// The line that `phrase` makes of one name.
    fn name_item(&mut self, phrase: &Phrase, named: &Name) -> PrintedItem {
        self.item(self.say(phrase, &[&name(named)]), named.span.start)
    }

    pub(super) fn subject(&mut self, subject: &Name) -> PrintedItem {
        self.name_item(&wording::SUBJECT, subject)
    }

    pub(super) fn see(&mut self, see: &See) -> PrintedItem {
        let text = self.say(&wording::SEE, &[&name(&see.alias), &name(&see.package)]);
        self.item(text, see.alias.span.start)
    }

    pub(super) fn definition(&mut self, definition: &Definition) -> PrintedItem {
        let defined = name(&definition.name);
        // What follows the meaning: `as` a function, or `within` a time.
        let mut ending = String::new();
        let meaning = match &definition.meaning {
            Meaning::Shape(fields) => {
                let children = self.each(fields, Self::field);
                let head = self.name_item(&wording::SHAPE, &definition.name);
                return PrintedItem { children, ..head };
            }
            Meaning::Reads { format, path } => {
                let text = self.say(
                    &wording::READS,
                    &[&defined, &name(format), &self.text(path)],
                );
                return self.item(text, definition.span.start);
            }
            Meaning::Value {
                value,
                constructor: Some(constructor),
            } => {
                ending = self.say(&wording::AS, &[&function(constructor)]);
                self.value(value)
            }
            Meaning::Value { value, .. } => match &value.kind {
                ValueKind::List(entries) if entries.iter().all(is_text_or_number) => {
                    self.wrapped_list(entries, defined.chars().count())
                }
                _ => self.last_value(value),
            },
            ground => {
                if let Some(seconds) = time_limit(ground) {
                    let limit = self.duration(Duration::from_secs(seconds), Duration::from_secs(1));
                    ending = self.say(&wording::WITHIN, &[&limit]);
                }
                self.ground(ground)
            }
        };
        let text = self.say(&wording::MEANS, &[&defined, &meaning, &ending]);
        self.item(text, definition.span.start)
    }

    /// A list that begins `column` characters in, over as many lines as it needs.
    fn wrapped_list(&mut self, entries: &[Value], mut column: usize) -> String {
        const WIDTH: usize = 108;
        let mut list = String::new();
        for entry in entries {
            let entry = self.value(entry);
            let width = entry.chars().count() + ", ".len();
            if !list.is_empty() {
                let fits = column + width <= WIDTH;
                list.push_str(if fits { ", " } else { ",\n" });
                column = if fits { column } else { 0 };
            }
            list.push_str(&entry);
            column += width;
        }
        format!("[{list}]")
    }

    /// A ground, without its time limit.
    fn ground(&mut self, ground: &Meaning) -> String {
        let (kind, address) = match ground {
            Meaning::Page(address) => (GroundKind::Page, address),
            Meaning::MailServers(domain) => (GroundKind::MailServers, domain),
            Meaning::File(path) => (GroundKind::File, path),
            Meaning::Command { words, .. } => return self.say(&wording::COMMAND, &[&name(words)]),
            Meaning::CommandIn { line, .. } => {
                let line = self.value(line);
                return self.say(&wording::COMMAND_IN, &[&line]);
            }
            Meaning::BeforeChange(ground) => {
                let ground = match &**ground {
                    Meaning::File(path) => {
                        let path = self.value(path);
                        self.say_row(
                            &wording::GROUNDS,
                            GroundKind::File,
                            Mood::Sentence,
                            &[&path],
                        )
                    }
                    command => self.ground(command),
                };
                return self.say(&wording::BEFORE_CHANGE, &[&ground]);
            }
            Meaning::Value { .. } | Meaning::Reads { .. } | Meaning::Shape(_) => {
                return String::new();
            }
        };
        let address = self.last_value(address);
        self.say_row(&wording::GROUNDS, kind, Mood::Sentence, &[&address])
    }

    fn field(&mut self, field: &Field) -> PrintedItem {
        let kind = self.type_name(&field.kind);
        let text = self.say_row(
            &wording::FIELDS,
            field.optional,
            Mood::Sentence,
            &[&name(&field.name), &kind],
        );
        self.item(text, field.name.span.start)
    }

    /// In the longest unit that it is a whole number of, and that is no longer than `longest_unit`.
    fn duration(&self, duration: Duration, longest_unit: Duration) -> String {
        let total = duration.as_millis();
        for unit in &wording::TIME_UNITS {
            let millis = u128::from(unit.millis);
            if millis <= longest_unit.as_millis() && total.is_multiple_of(millis) {
                return format!("{}{}", total / millis, unit.name(self.locale));
            }
        }
        total.to_string()
    }

    /// `phrase` around these names, or nothing if there are none.
    fn names(&self, phrase: &Phrase, names: &[Name]) -> String {
        if names.is_empty() {
            return String::new();
        }
        let and = format!(" {} ", self.say(&wording::AND, &[]));
        let names: Vec<_> = names.iter().map(name).collect();
        self.say(phrase, &[&names.join(&and)])
    }

    pub(super) fn rule(&mut self, rule: &Rule) -> PrintedItem {
        let text = match &rule.body {
            RuleBody::When(condition) => {
                let condition = self.whole_condition(condition);
                self.say(&wording::RULE, &[&name(&rule.name), &condition])
            }
            RuleBody::Uses {
                function: used,
                with,
                grounded_on,
            } => {
                let with = self.names(&wording::WITH, with);
                let grounds = self.names(&wording::GROUNDED_ON, grounded_on);
                self.say(
                    &wording::USES,
                    &[&name(&rule.name), &function(used), &with, &grounds],
                )
            }
        };
        self.item(text, rule.span.start)
    }

    pub(super) fn case(&mut self, case: &Case) -> PrintedItem {
        let children = self.each(&case.statements, Self::case_statement);
        PrintedItem {
            children,
            ..self.name_item(&wording::CASE, &case.name)
        }
    }

    pub(super) fn case_statement(&mut self, statement: &CaseStatement) -> PrintedItem {
        let mut item = PrintedItem {
            source_offset: statement.span.start,
            ..PrintedItem::default()
        };
        item.text = match &statement.kind {
            CaseStatementKind::Requirement(requirement) => self.requirement(requirement),
            CaseStatementKind::Node(node) => {
                item.children = self.details(node);
                self.node(node)
            }
            CaseStatementKind::Attack {
                attacker,
                target,
                force,
            } => {
                let phrase = if *force == Decimal::ONE {
                    &wording::DONT
                } else {
                    &wording::ATTACKS
                };
                self.say(phrase, &[&name(target), &name(attacker), &number(*force)])
            }
            CaseStatementKind::Supersede(names) => {
                match &names.iter().map(name).collect::<Vec<_>>()[..] {
                    [over, under] => self.say(&wording::SUPERSEDES, &[over, under]),
                    chain => self.say(&wording::CHAIN, &[&chain.join(" > ")]),
                }
            }
            CaseStatementKind::Step(step) => {
                item.numbered = step.numbered;
                self.step(step)
            }
        };
        item
    }

    fn requirement(&mut self, requirement: &Requirement) -> String {
        let kind = requirement.kind.as_ref().map(|kind| self.type_name(kind));
        let slots = [&*name(&requirement.name), &self.say_if(&wording::AS, kind)];
        self.say_row(
            &wording::REQUIREMENTS,
            requirement.optional,
            Mood::Sentence,
            &slots,
        )
    }

    fn node(&self, node: &Node) -> String {
        let using = self.say_if(&wording::USING, node.using.as_deref().map(function));
        let with = self.names(&wording::WITH, &node.with);
        let checking = self.say_if(&wording::CHECKING, node.checking.as_deref().map(function));
        let qualified = self.say_if(&wording::QUALIFIED, node.qualifier.map(number));
        let grounds = self.names(&wording::GROUNDED_ON, &node.grounded_on);
        let level = node
            .level
            .map(|level| self.say_row(&wording::LEVELS, level, Mood::Sentence, &[]));
        let level = self.say_if(&wording::LEVEL, level);
        let (mut modifiers, ending) = match self.locale {
            Locale::English => (vec![using, with, checking, qualified, grounds], level),
            Locale::Korean => (
                vec![with, grounds, qualified, level, using, checking],
                String::new(),
            ),
        };
        modifiers.retain(|modifier| !modifier.is_empty());
        let modifiers = modifiers.join(" ");
        let role = self.say_row(&wording::ROLES, node.role, Mood::Sentence, &[]);
        self.say(
            &wording::NODE,
            &[&name(&node.name), &modifiers, &role, &ending],
        )
    }

    /// The `expect`, `show` and `coach` lines under a node.
    fn details(&mut self, node: &Node) -> Vec<PrintedItem> {
        let offset = node.name.span.start;
        let mut items = Vec::new();
        if let Some(expected) = &node.expect {
            let line = self.say(&wording::EXPECT, &[&self.text(expected)]);
            items.push(self.item(line, offset));
        }
        for shown in &node.show {
            let shown = self.last_value(shown);
            let line = self.say(&wording::SHOW, &[&shown]);
            items.push(self.item(line, offset));
        }
        if let Some(advice) = &node.coach {
            let line = self.say(&wording::COACH, &[&self.text(advice)]);
            items.push(self.item(line, offset));
        }
        items
    }

    fn step(&self, step: &Step) -> String {
        let action = match &step.action {
            Action::Do {
                function: done,
                once,
            } => {
                let once = self.say_when(*once, &wording::ONCE);
                self.say(&wording::DO, &[&function(done), &once])
            }
            Action::Undo(undone) => self.say(&wording::UNDO, &[&function(undone)]),
            Action::Run(case) => self.say(&wording::RUN, &[&name(case)]),
        };
        let when = match (&step.when, step.certainty) {
            (Some(node), Some(Certainty { relation, percent })) => {
                let relation = self.say_row(&wording::CERTAINTIES, relation, Mood::Sentence, &[]);
                let percent = format!("{}%", number(percent));
                self.say(&wording::WHEN_CERTAIN, &[&name(node), &relation, &percent])
            }
            (node, _) => self.say_if(&wording::WHEN, node.as_ref().map(name)),
        };
        self.say(&wording::STEP, &[&action, &when])
    }

    fn operation(&mut self, operation: &EndpointOp) -> PrintedItem {
        match operation {
            EndpointOp::Require(requirement) => {
                let text = self.requirement(requirement);
                self.item(text, requirement.name.span.start)
            }
            EndpointOp::Run(case) => self.name_item(&wording::RUN, case),
            EndpointOp::Check(case) => self.name_item(&wording::CHECK, case),
        }
    }

    pub(super) fn endpoint(&mut self, endpoint: &Endpoint) -> PrintedItem {
        PrintedItem {
            children: self.each(&endpoint.orders, Self::operation),
            ..self.name_item(&wording::PROVIDES, &endpoint.name)
        }
    }

    pub(super) fn trigger(&mut self, trigger: &Trigger) -> PrintedItem {
        let until = self.say_if(&wording::UNTIL, trigger.until.as_ref().map(name));
        let text = match &trigger.schedule {
            Schedule::Event(event) => self.say(&wording::ON, &[&code(event)]),
            Schedule::Interval(interval) => {
                let interval = self.say(
                    &wording::REPEATING,
                    &[&self.duration(*interval, Duration::from_hours(1))],
                );
                self.say(&wording::EVERY, &[&interval, &until])
            }
            Schedule::Daily { hour, minute } => {
                self.say(&wording::EVERY, &[&format!("{hour}:{minute:02}"), &until])
            }
        };
        PrintedItem {
            children: self.each(&trigger.orders, Self::operation),
            ..self.item(text, trigger.span.start)
        }
    }
}
