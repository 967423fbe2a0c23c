//! The statements of every section but Cases.

use nom::Parser;
use nom::branch::alt;
use nom::combinator::opt;
use nom::sequence::terminated;

use super::atom::{function, name, names, text, type_name, words_until};
use super::case::{level_or_qualifier, requirement};
use super::condition::condition;
use super::explain::Expected;
use super::ground::ground_definition;
use super::input::{BareReading, NO_MATCH, ParseResult, TokenStream, end};
use super::phrases::{around, phrase};
use super::time::schedule;
use super::value::{value, value_or_words};
use super::{SampleLine, Statement, StatementParser};
use crate::syntax::markdown::{ListItem, Section};
use crate::syntax::tree::{
    Definition, Endpoint, EndpointOp, Field, Meaning, Name, Rule, RuleBody, Schedule, See, Trigger,
    ValueKind,
};
use crate::syntax::{Locale, codes, wording};
use crate::value::Text;

pub const SUBJECT: SampleLine =
    SampleLine::new("this document is `invoices`", "이 문서는 `청구서` 이다");
const SEE: SampleLine = SampleLine::new(
    "see `bank` from `bank/core`",
    "`은행` 은 `bank/core` 에서 참조한다",
);
const DEFINITION: SampleLine = SampleLine::new("`limit` means 100", "`한도` 는 100 을 뜻한다");
const FIELD: SampleLine =
    SampleLine::new("has `amount` as Number", "`금액` 을 가진다, 타입 Number");
const RULE: SampleLine = SampleLine::new(
    "`too large` when `amount` is greater than 100",
    "`금액` 이 100 보다 크면 `한도 초과` 이다",
);
const ENDPOINT: SampleLine = SampleLine::new("provides `transfer`", "`이체` 를 한다면");
const TRIGGER: SampleLine =
    SampleLine::new("every 30s until `is done`", "매 30초마다, `완료` 까지");
const OPERATION: SampleLine = SampleLine::new("run `can pay`", "`지급 가능` 진행한다");

impl StatementParser {
    /// Parses a top-level item of `section`, with all that is nested under it.
    pub(super) fn statement(&mut self, section: Section, item: &ListItem<'_>) -> Option<Statement> {
        match section {
            Section::Subject => self.leaf(item, SUBJECT, subject).map(Statement::Subject),
            Section::See => self.leaf(item, SEE, see).map(Statement::See),
            Section::Definitions => self.definition(item).map(Statement::Definition),
            Section::Rules => self.rule(item).map(Statement::Rule),
            Section::Cases => self.case(item).map(Statement::Case),
            Section::Provides => self.endpoint(item).map(Statement::Endpoint),
            Section::Internal => self.trigger(item).map(Statement::Trigger),
            Section::Manual | Section::Task | Section::Examples => None,
        }
    }

    fn definition(&mut self, item: &ListItem<'_>) -> Option<Definition> {
        let (name, meaning) = match item.live_children().next() {
            None if self.starts_like(item, shape_head) => {
                let sample = FIELD.get(self.locale);
                let message = "this does not say what the name means";
                let help = format!("Give it a value, or nest fields under it, such as: - {sample}");
                return self.refuse(codes::NESTED_LIST.at(item.span, message, help));
            }
            // Either line is enough to tell a shape, since the other may be the one with a mistake.
            Some(child) if self.starts_like(item, shape_head) || self.starts_like(child, field) => {
                let fields =
                    self.each_child(item, |parser, child| parser.leaf(child, FIELD, field));
                let name = self.line(item, DEFINITION, shape_head)?;
                (name, Meaning::Shape(fields))
            }
            _ => self.line_with_conditions(item, DEFINITION, definition)?,
        };
        Some(Definition {
            name,
            meaning,
            span: item.span,
        })
    }

    fn rule(&mut self, item: &ListItem<'_>) -> Option<Rule> {
        let (name, body) = self.line_with_conditions(item, RULE, rule)?;
        Some(Rule {
            name,
            body,
            span: item.span,
        })
    }

    fn endpoint(&mut self, item: &ListItem<'_>) -> Option<Endpoint> {
        let name = self.line(item, ENDPOINT, endpoint_head);
        let orders = self.each_child(item, |parser, child| {
            parser.leaf(child, OPERATION, endpoint_operation)
        });
        Some(Endpoint {
            name: name?,
            orders,
            span: item.span,
        })
    }

    fn trigger(&mut self, item: &ListItem<'_>) -> Option<Trigger> {
        let head = self.line(item, TRIGGER, trigger_head);
        let orders = self.each_child(item, |parser, child| {
            parser.leaf(child, OPERATION, run_or_check)
        });
        let (schedule, until) = head?;
        Some(Trigger {
            schedule,
            until,
            orders,
            span: item.span,
        })
    }
}

fn subject(input: TokenStream<'_>) -> ParseResult<'_, Name> {
    around(&wording::SUBJECT, name).parse(input)
}

fn see(input: TokenStream<'_>) -> ParseResult<'_, See> {
    let (rest, (alias, package)) = input.phrase(&wording::SEE, (name, name))?;
    Ok((rest, See { alias, package }))
}

/// A name, `means`, and nothing more: the line above a shape's fields.
fn shape_head(input: TokenStream<'_>) -> ParseResult<'_, Name> {
    terminated(around(&wording::SHAPE, name), end).parse(input)
}

fn field(input: TokenStream<'_>) -> ParseResult<'_, Field> {
    let (rest, (optional, (name, kind))) = input.any_row(&wording::FIELDS, (name, type_name))?;
    let field = Field {
        name,
        kind,
        optional,
    };
    Ok((rest, field))
}

/// Any Definition but a shape. A value comes last, as it would take the others for bare words.
fn definition(input: TokenStream<'_>) -> ParseResult<'_, (Name, Meaning)> {
    let reads = phrase(&wording::READS, (name, name, text))
        .map(|(name, format, path)| (name, Meaning::Reads { format, path }));
    alt((reads, ground_definition, value_definition)).parse(input)
}

fn value_definition<'t>(input: TokenStream<'t>) -> ParseResult<'t, (Name, Meaning)> {
    let ends_words = |rest: TokenStream<'t>| match rest.locale() {
        Locale::English => around(&wording::AS, name).parse(rest).is_ok(),
        Locale::Korean => rest.is_at_closing_words_of(&wording::MEANS),
    };
    let value = |input| value_or_words(input, value, ends_words);
    let constructor = opt(around(&wording::AS, function));
    let (rest, (name, value, constructor)) =
        input.phrase(&wording::MEANS, (name, value, constructor))?;
    // What a host makes of `43% as Share` is its own affair, even in a gate.
    if constructor.is_some()
        && input.reading() == BareReading::Form
        && let Ok(as_text) = input.reading_as(BareReading::Text, value_definition)
        && let (_, (_, Meaning::Value { value, .. })) = &as_text
        && matches!(value.kind, ValueKind::Words(_))
    {
        return Ok(as_text);
    }
    Ok((rest, (name, Meaning::Value { value, constructor })))
}

fn rule(input: TokenStream<'_>) -> ParseResult<'_, (Name, RuleBody)> {
    let when_rule = phrase(&wording::RULE, (name, condition))
        .map(|(name, condition)| (name, RuleBody::When(condition)));
    alt((
        terminated(when_rule, end),
        terminated(uses_rule, end),
        refuse_node_wording,
    ))
    .parse(input)
}

fn uses_rule(input: TokenStream<'_>) -> ParseResult<'_, (Name, RuleBody)> {
    let with = opt(around(&wording::WITH, names));
    let grounded_on = opt(around(&wording::GROUNDED_ON, names));
    let (rest, (name, function, with, grounded_on)) =
        input.phrase(&wording::USES, (name, function, with, grounded_on))?;
    let body = RuleBody::Uses {
        function,
        with: with.unwrap_or_default(),
        grounded_on: grounded_on.unwrap_or_default(),
    };
    Ok((rest, (name, body)))
}

/// Refuses a rule that could not be read, if it has a level or a qualifier. It never matches.
fn refuse_node_wording<T>(input: TokenStream<'_>) -> ParseResult<'_, T> {
    for skipped in 1..input.tokens.len() {
        let start = input.peek(skipped);
        if let Ok((rest, ())) = level_or_qualifier(start) {
            return Err(input.refuse(codes::NODE_WORDING.at(
                start.span_to(rest),
                "an entry under Rules has no level and no qualifier",
                "Move it to the line under Cases that makes this rule a general, counter or \
                 except rule.",
            )));
        }
    }
    Err(NO_MATCH)
}

fn endpoint_head(input: TokenStream<'_>) -> ParseResult<'_, Name> {
    around(&wording::PROVIDES, name).parse(input)
}

fn endpoint_operation(input: TokenStream<'_>) -> ParseResult<'_, EndpointOp> {
    alt((run_or_check, requirement.map(EndpointOp::Require))).parse(input)
}

fn run_or_check(input: TokenStream<'_>) -> ParseResult<'_, EndpointOp> {
    alt((
        around(&wording::RUN, name).map(EndpointOp::Run),
        around(&wording::CHECK, name).map(EndpointOp::Check),
    ))
    .parse(input)
}

/// `on` an event, or `every` so often and perhaps `until` a case is established.
fn trigger_head(input: TokenStream<'_>) -> ParseResult<'_, (Schedule, Option<Name>)> {
    let on = around(&wording::ON, event).map(|event| (Schedule::Event(event), None));
    let until = opt(around(&wording::UNTIL, name));
    let every = phrase(&wording::EVERY, (schedule, until));
    alt((on, every)).parse(input)
}

/// The name of an event, which may be bare words.
fn event<'t>(input: TokenStream<'t>) -> ParseResult<'t, Text> {
    let ends_words = |rest: TokenStream<'t>| rest.is_at_closing_words_of(&wording::ON);
    let bare = |input| words_until(input, Expected::Name, ends_words);
    alt((name.map(|name| name.text), bare.map(|words| words.text))).parse(input)
}
