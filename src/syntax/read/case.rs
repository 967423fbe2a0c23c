//! A case: its nodes, edges and steps.

use nom::Parser;
use nom::branch::alt;
use nom::combinator::opt;
use nom::multi::separated_list1;
use rustc_hash::FxHashSet;

use super::atom::{function, name, names, sign, text, type_name};
use super::input::{ParseResult, TokenStream, optional};
use super::number::{number, percentage, weight};
use super::phrases::{around, key, phrase};
use super::value::{value, value_or_words};
use super::{SampleLine, StatementParser};
use crate::diagnostic::{Diagnostic, Span};
use crate::syntax::markdown::ListItem;
use crate::syntax::tree::{
    Action, Case, CaseStatement, CaseStatementKind, Certainty, Function, Level, Name, Node,
    Requirement, Step, Value,
};
use crate::syntax::{codes, wording};
use crate::value::{Decimal, Text};

pub const CASE: SampleLine = SampleLine::new("in case of `can pass`", "`통과 가능` 의 경우에");
const STATEMENT: SampleLine = SampleLine::new(
    "`too large` is a counter rule, level fail",
    "`한도 초과` 는 실패를 보고하는 반박 규칙이다",
);
const DETAIL: SampleLine = SampleLine::new("expect \"at most 100\"", "\"100 이하\" 를 기대한다");

impl StatementParser {
    /// A case's line, and the statements nested under it.
    pub(super) fn case(&mut self, item: &ListItem<'_>) -> Option<Case> {
        if self.starts_like(item, case_statement) {
            let help = "Indent it, so that it is nested under the line that names its case.";
            let error = codes::NESTED_LIST.at(item.span, "this statement is in no case", help);
            return self.refuse(error);
        }
        let name = self.line(item, CASE, |input| {
            around(&wording::CASE, name).parse(input)
        });
        // The statements are read even if the line is bad, so that their errors are found too.
        let statements = self.each_child(item, Self::case_statement);
        Some(Case {
            name: name?,
            statements,
            span: item.span,
        })
    }

    fn case_statement(&mut self, item: &ListItem<'_>) -> Option<CaseStatement> {
        let mut kind = self.line(item, STATEMENT, case_statement)?;
        match &mut kind {
            CaseStatementKind::Node(node) => {
                self.each_child(item, |parser, child| parser.add_detail(child, node));
            }
            CaseStatementKind::Step(step) if step.when.is_none() && !item.numbered => {
                let help =
                    "Add `when` and the name of a node, or number the steps of this case: 1. 2. 3.";
                return self.refuse(codes::STEP.at(
                    item.span,
                    "this step does not say when it is taken",
                    help,
                ));
            }
            CaseStatementKind::Step(step) => {
                step.numbered = item.numbered;
                self.refuse_children(item);
            }
            _ => self.refuse_children(item),
        }
        Some(CaseStatement {
            kind,
            span: item.span,
        })
    }

    /// Parses a line under a node into that node.
    fn add_detail(&mut self, item: &ListItem<'_>, node: &mut Node) -> Option<()> {
        let is_first = match self.line_with_conditions(item, DETAIL, detail)? {
            Detail::Expect(text) => node.expect.replace(text).is_none(),
            Detail::Coach(text) => node.coach.replace(text).is_none(),
            Detail::Show(value) => {
                node.show.push(value);
                true
            }
        };
        if is_first {
            Some(())
        } else {
            self.refuse(said_twice(item.span))
        }
    }
}

fn said_twice(span: Span) -> Diagnostic {
    codes::REPEATED.at(
        span,
        "this node already has one of these",
        "Keep one of the two, or join them.",
    )
}

/// A line under a node.
enum Detail {
    Expect(Text),
    Show(Value),
    Coach(Text),
}

fn detail<'t>(input: TokenStream<'t>) -> ParseResult<'t, Detail> {
    let shown = |input| {
        value_or_words(input, value, |rest: TokenStream<'t>| {
            rest.is_at_closing_words_of(&wording::SHOW)
        })
    };
    alt((
        around(&wording::EXPECT, text).map(Detail::Expect),
        around(&wording::COACH, text).map(Detail::Coach),
        around(&wording::SHOW, shown).map(Detail::Show),
    ))
    .parse(input)
}

fn case_statement(input: TokenStream<'_>) -> ParseResult<'_, CaseStatementKind> {
    alt((
        node.map(CaseStatementKind::Node),
        attack,
        step.map(CaseStatementKind::Step),
        requirement.map(CaseStatementKind::Requirement),
        alt((supersedes, chain)).map(CaseStatementKind::Supersede),
    ))
    .parse(input)
}

fn attack(input: TokenStream<'_>) -> ParseResult<'_, CaseStatementKind> {
    let with_force = phrase(&wording::ATTACKS, (name, name, weight));
    let without_force = alt((
        phrase(&wording::DONT, (name, name)),
        phrase(&wording::ATTACKS_FULLY, (name, name)),
    ));
    let full_force = without_force.map(|(target, attacker)| (target, attacker, Decimal::ONE));
    let (rest, (target, attacker, force)) = alt((with_force, full_force)).parse(input)?;
    let attack = CaseStatementKind::Attack {
        attacker,
        target,
        force,
    };
    Ok((rest, attack))
}

/// `is required` or `is optional`, and perhaps a type.
pub fn requirement(input: TokenStream<'_>) -> ParseResult<'_, Requirement> {
    let slots = (name, opt(around(&wording::AS, type_name)));
    let (rest, (optional, (name, kind))) = input.any_row(&wording::REQUIREMENTS, slots)?;
    let requirement = Requirement {
        name,
        kind,
        optional,
    };
    Ok((rest, requirement))
}

fn supersedes(input: TokenStream<'_>) -> ParseResult<'_, Vec<Name>> {
    let (rest, (over, under)) = input.phrase(&wording::SUPERSEDES, (name, name))?;
    Ok((rest, vec![over, under]))
}

/// `supersede in order`, and its names.
fn chain(input: TokenStream<'_>) -> ParseResult<'_, Vec<Name>> {
    let names = separated_list1(|input| sign(input, ">", "`>`"), name);
    let (rest, names) = around(&wording::CHAIN, names).parse(input)?;

    let mut seen = FxHashSet::default();
    if let Some(again) = names.iter().find(|name| !seen.insert(&name.text)) {
        let message = format!("`{}` is in this chain twice", again.text);
        return Err(input.refuse(codes::CHAIN.at(again.span, message, "Keep one.")));
    }
    // If tokens are left, they are the likelier mistake.
    if names.len() < 3 && rest.is_at_end() {
        let message = "a chain has three or more names";
        let help = "Add a name. For two nodes, say that one `supersedes` the other.";
        return Err(input.refuse(codes::CHAIN.at(input.span_to(rest), message, help)));
    }
    Ok((rest, names))
}

/// One of the things that a node's line may add to its role.
enum Modifier {
    Using(Function),
    With(Vec<Name>),
    Checking(Function),
    Qualified(Decimal),
    GroundedOn(Vec<Name>),
    Level(Level),
}

impl Modifier {
    /// Sets it on `node`, and tells whether the node had none of this kind yet.
    fn apply(self, node: &mut Node) -> bool {
        match self {
            Self::Using(function) => node.using.replace(Box::new(function)).is_none(),
            Self::With(names) => std::mem::replace(&mut node.with, names).is_empty(),
            Self::Checking(case) => node.checking.replace(Box::new(case)).is_none(),
            Self::Qualified(qualifier) => node.qualifier.replace(qualifier).is_none(),
            Self::GroundedOn(names) => std::mem::replace(&mut node.grounded_on, names).is_empty(),
            Self::Level(level) => node.level.replace(level).is_none(),
        }
    }
}

fn modifier(input: TokenStream<'_>) -> ParseResult<'_, Modifier> {
    alt((
        around(&wording::LEVEL, key(&wording::LEVELS)).map(Modifier::Level),
        around(&wording::USING, function).map(Modifier::Using),
        around(&wording::WITH, names).map(Modifier::With),
        around(&wording::CHECKING, function).map(Modifier::Checking),
        around(&wording::QUALIFIED, weight).map(Modifier::Qualified),
        around(&wording::GROUNDED_ON, names).map(Modifier::GroundedOn),
    ))
    .parse(input.past_comma())
}

/// The modifiers that only a node may have, though people put them on rules too.
pub fn level_or_qualifier(input: TokenStream<'_>) -> ParseResult<'_, ()> {
    let level = around(&wording::LEVEL, key(&wording::LEVELS)).map(drop);
    alt((level, around(&wording::QUALIFIED, number).map(drop))).parse(input)
}

/// Modifiers in any order.
fn modifiers(mut input: TokenStream<'_>) -> ParseResult<'_, Vec<(Modifier, Span)>> {
    let mut found = Vec::new();
    while !input.tokens.is_empty()
        && let Some((rest, modifier)) = optional(modifier(input))?
    {
        found.push((modifier, input.span_to(rest)));
        input = rest;
    }
    Ok((input, found))
}

fn node(input: TokenStream<'_>) -> ParseResult<'_, Box<Node>> {
    let slots = (name, modifiers, key(&wording::ROLES), modifiers);
    let (rest, (name, before, role, after)) = input.phrase(&wording::NODE, slots)?;
    let mut node = Box::new(Node {
        name,
        role,
        using: None,
        with: Vec::new(),
        checking: None,
        qualifier: None,
        grounded_on: Vec::new(),
        level: None,
        expect: None,
        show: Vec::new(),
        coach: None,
    });
    for (modifier, span) in before.into_iter().chain(after) {
        if !modifier.apply(&mut node) {
            return Err(input.refuse(said_twice(span)));
        }
    }
    Ok((rest, node))
}

fn action(input: TokenStream<'_>) -> ParseResult<'_, Action> {
    let act = phrase(&wording::DO, (function, opt(phrase(&wording::ONCE, ()))));
    alt((
        act.map(|(function, once)| Action::Do {
            function,
            once: once.is_some(),
        }),
        around(&wording::UNDO, function).map(Action::Undo),
        around(&wording::RUN, name).map(Action::Run),
    ))
    .parse(input)
}

/// The node that a step waits on, and how certain that must be.
fn step_condition(input: TokenStream<'_>) -> ParseResult<'_, (Name, Option<Certainty>)> {
    let slots = (name, key(&wording::CERTAINTIES), percentage);
    let with_certainty = phrase(&wording::WHEN_CERTAIN, slots)
        .map(|(node, relation, percent)| (node, Some(Certainty { relation, percent })));
    let plain = around(&wording::WHEN, name).map(|node| (node, None));
    alt((with_certainty, plain)).parse(input)
}

fn step(input: TokenStream<'_>) -> ParseResult<'_, Box<Step>> {
    let conditional = phrase(&wording::STEP, (action, step_condition))
        .map(|(action, (node, certainty))| (action, Some(node), certainty));
    let unconditional = action.map(|action| (action, None, None));
    let (rest, (action, when, certainty)) = alt((conditional, unconditional)).parse(input)?;
    if certainty.is_some() && !matches!(action, Action::Do { .. }) {
        let message = "only a `do` step can ask for a certainty";
        let help = "Delete the certainty from this step.";
        return Err(input.refuse(codes::STEP.at(input.span_to(rest), message, help)));
    }
    let step = Step {
        action,
        when,
        certainty,
        numbered: false,
    };
    Ok((rest, Box::new(step)))
}
