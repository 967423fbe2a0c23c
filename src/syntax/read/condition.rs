//! The conditions that fit on one line, which may refer to the list nested under it.

use nom::Parser;
use nom::branch::alt;
use nom::combinator::opt;

use super::atom::{function, name};
use super::input::{NO_MATCH, NoMatch, ParseMode, ParseResult, ParseStop, TokenStream, optional};
use super::phrases::{around, phrase, skip_slot};
use super::predicate::{Predicate, predicate};
use super::value::{height, value};
use crate::diagnostic::Span;
use crate::syntax::phrase::Phrase;
use crate::syntax::tree::{Condition, ConditionKind, Relation, Test, Value, ValueKind};
use crate::syntax::{Locale, MAX_DEPTH, codes, wording};

/// `is between` works out its left side twice, so few of them may lie inside one another.
const BETWEEN_HEIGHT: usize = 8;

/// Any condition.
pub fn condition(input: TokenStream<'_>) -> ParseResult<'_, Condition> {
    if let Some((rest, found)) = optional(nested_list(input))? {
        return trailing_negations(input, rest, found);
    }
    let holds = around(&wording::HOLDS, function).map(ConditionKind::Holds);
    let (rest, kind) = match input.locale() {
        Locale::English => {
            let not = around(&wording::NOT, inner_condition).map(negated);
            alt((not, holds, english_quantifier, starting_with_value)).parse(input)?
        }
        Locale::Korean => alt((holds, starting_with_value)).parse(input)?,
    };
    let found = within_depth(input, kind, input.span_to(rest))?;
    trailing_negations(input, rest, found)
}

/// Any condition, inside another one or inside a value.
pub fn inner_condition(input: TokenStream<'_>) -> ParseResult<'_, Condition> {
    input.cached(&input.line.conditions, condition)
}

fn negated(condition: Condition) -> ConditionKind {
    ConditionKind::Not(Box::new(condition))
}

/// Korean says `not` after the condition. This wraps `found` in each one that follows it.
fn trailing_negations<'t>(
    start: TokenStream<'t>,
    mut rest: TokenStream<'t>,
    mut found: Condition,
) -> ParseResult<'t, Condition> {
    while start.locale() == Locale::Korean
        && let Ok((after, _)) = rest.phrase(&wording::NOT, (skip_slot,))
    {
        found = within_depth(start, negated(found), start.span_to(after))?;
        rest = after;
    }
    Ok((rest, found))
}

/// Makes a condition, or refuses the line if that nests too deeply.
fn within_depth(
    input: TokenStream<'_>,
    kind: ConditionKind,
    span: Span,
) -> Result<Condition, ParseStop> {
    let condition = Condition { kind, span };
    if condition_height(&condition) > MAX_DEPTH {
        return Err(input.refuse_depth(span));
    }
    Ok(condition)
}

/// Like [`height`]. Lists do not count, since their depth has a limit of its own.
pub fn condition_height(condition: &Condition) -> usize {
    match &condition.kind {
        ConditionKind::List { first, rest } => rest
            .iter()
            .map(|(_, next)| condition_height(next))
            .fold(condition_height(first), usize::max),
        ConditionKind::Not(inner) => 1 + condition_height(inner),
        ConditionKind::Test { left, test, .. } => match test {
            Test::Against(_, right) | Test::InTime(_, right) | Test::ContainsEntries(_, right) => {
                height(left).max(height(right))
            }
            Test::Between(ends) => {
                BETWEEN_HEIGHT + ends.iter().map(height).fold(height(left), usize::max)
            }
            _ => height(left),
        },
        ConditionKind::Holds(_) => 0,
        ConditionKind::Quantified { list, body, .. } => {
            1 + height(list).max(condition_height(body))
        }
    }
}

/// How a line refers to the list nested under it.
#[derive(Clone, Copy)]
enum ListReference {
    /// `the following` or `either`.
    Plain,
    /// `both`, which allows no `or` in the list.
    Both,
    /// Korean's one phrase for `not the following`.
    Negated,
}

fn list_reference(input: TokenStream<'_>) -> ParseResult<'_, ListReference> {
    // At the end of an English line, no words are needed.
    if input.line.list.is_some() && input.tokens.is_empty() && input.locale() == Locale::English {
        return Ok((input, ListReference::Plain));
    }
    let next = input.past_particles().tokens.first();
    if next.is_some_and(|token| !token.is_bare()) {
        return Err(NO_MATCH);
    }
    alt((
        phrase(&wording::EITHER, ()).map(|()| ListReference::Plain),
        phrase(&wording::THE_FOLLOWING, ()).map(|()| ListReference::Plain),
        phrase(&wording::BOTH, ()).map(|()| ListReference::Both),
        phrase(&wording::NOT_THE_FOLLOWING, ()).map(|()| ListReference::Negated),
    ))
    .parse(input)
}

/// Reads the words that stand for the nested list, and gives that list. A line can use it once.
fn nested_list(input: TokenStream<'_>) -> ParseResult<'_, Condition> {
    let (mut rest, reference) = list_reference(input)?;
    let span = input.span_to(rest);
    let Some(list) = input.line.list.filter(|_| !input.is(ParseMode::USED_LIST)) else {
        let message = "this needs a nested list of its own";
        let help = "Put the conditions under this line, each as an indented list item.";
        return Err(input.refuse(codes::NESTED_LIST.at(span, message, help)));
    };
    rest.mode |= ParseMode::USED_LIST;
    let condition = match (reference, list.first_or) {
        (ListReference::Both, Some(or)) => {
            let help = "Write `either` for a list that has `or`.";
            let error = codes::CONNECTIVE.at(or, "`both` holds only `and`", help);
            return Err(input.refuse(error.and(span, "this says that all must hold")));
        }
        (ListReference::Negated, _) => within_depth(input, negated(list.condition.clone()), span)?,
        _ => list.condition.clone(),
    };
    Ok((rest, condition))
}

fn english_quantifier(input: TokenStream<'_>) -> ParseResult<'_, ConditionKind> {
    let (rest, (quantifier, (list, binder, body))) =
        input.any_row(&wording::QUANTIFIERS, (value, name, inner_condition))?;
    let kind = ConditionKind::Quantified {
        quantifier,
        list,
        binder,
        body: Box::new(body),
    };
    Ok((rest, kind))
}

/// A test, or a Korean quantifier. Both begin with a value, which is read only once.
fn starting_with_value(input: TokenStream<'_>) -> ParseResult<'_, ConditionKind> {
    let (rest, left) = value(input)?;
    let is_korean = input.locale() == Locale::Korean;

    if is_korean {
        let quantified = rest.any_row(&wording::QUANTIFIERS, (skip_slot, name, inner_condition));
        if let Some((rest, (quantifier, ((), binder, body)))) = optional(quantified)? {
            let kind = ConditionKind::Quantified {
                quantifier,
                list: left,
                binder,
                body: Box::new(body),
            };
            return Ok((rest, kind));
        }
    }

    let may_stand_alone = is_korean && wording::may_stand_alone(&left);
    if may_stand_alone
        && let Ok((rest, (negative, _))) = rest.any_row(&wording::TRUTH, (skip_slot,))
    {
        return Ok((rest, equals_true(left, negative)));
    }

    let slots = (
        skip_slot,
        predicate,
        is_present(&wording::IGNORING_CASE),
        is_present(&wording::IF_GIVEN),
    );
    match optional(rest.phrase(&wording::TEST, slots))? {
        Some((rest, ((), Predicate { test, negative }, ignoring_case, if_given))) => {
            let kind = ConditionKind::Test {
                left,
                test,
                negative,
                ignoring_case,
                if_given,
            };
            Ok((rest, kind))
        }
        None if may_stand_alone => Ok((rest, equals_true(left, false))),
        None => Err(NO_MATCH),
    }
}

/// The test that Korean means by a value alone.
fn equals_true(left: Value, negative: bool) -> ConditionKind {
    let right = Value {
        kind: ValueKind::Bool(true),
        span: left.span,
    };
    ConditionKind::Test {
        left,
        test: Test::Against(Relation::Equals, right),
        negative,
        ignoring_case: false,
        if_given: false,
    }
}

/// A parser of words that may be left out, which tells whether they were there.
fn is_present<'t>(
    words: &'static Phrase,
) -> impl Parser<TokenStream<'t>, Output = bool, Error = NoMatch> {
    opt(phrase(words, ())).map(|said| said.is_some())
}
