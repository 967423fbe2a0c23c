//! What a test says of its left side.

use nom::Parser;
use nom::branch::alt;
use nom::multi::separated_list1;

use super::atom::{code, type_name};
use super::case::level_or_qualifier;
use super::input::{BareReading, NO_MATCH, ParseMode, ParseResult, TokenStream, mark};
use super::number::without_digit_groups;
use super::phrases::{key, skip_slot};
use super::value::{value, value_between, value_or_words};
use crate::syntax::Locale;
use crate::syntax::tree::{Relation, Test, Value, ValueKind};
use crate::syntax::wording::{self, Wordings};

pub struct Predicate {
    pub test: Test,
    /// Whether the wording is negative.
    pub negative: bool,
}

pub fn predicate(input: TokenStream<'_>) -> ParseResult<'_, Predicate> {
    match input.locale() {
        Locale::English => {
            alt((comparison, membership, without_operand, between, time_order)).parse(input)
        }
        // An operand comes first here, and would take the other tests' keywords for bare words.
        Locale::Korean => {
            alt((without_operand, between, membership, comparison, time_order)).parse(input)
        }
    }
}

/// The tests that have no value on their right.
fn without_operand(input: TokenStream<'_>) -> ParseResult<'_, Predicate> {
    let empty = key(&wording::EMPTY).map(|negative| (Test::Empty, negative));
    let passed = key(&wording::ALREADY_PASSED).map(|negative| (Test::AlreadyPassed, negative));
    let (rest, (test, negative)) = alt((empty, validity, pattern_match, passed)).parse(input)?;
    Ok((rest, Predicate { test, negative }))
}

fn validity(input: TokenStream<'_>) -> ParseResult<'_, (Test, bool)> {
    let (rest, (negative, (kind,))) = input.any_row(&wording::VALID, (type_name,))?;
    Ok((rest, (Test::Valid(kind), negative)))
}

fn pattern_match(input: TokenStream<'_>) -> ParseResult<'_, (Test, bool)> {
    let (rest, (negative, (pattern,))) = input.any_row(&wording::MATCHES, (code,))?;
    Ok((rest, (Test::Matches(pattern), negative)))
}

/// `contains any of 1, 2` could also be a search for those very words.
fn comparison(input: TokenStream<'_>) -> ParseResult<'_, Predicate> {
    match input.reading() {
        BareReading::Form => alt((contains_entries, plain_comparison)).parse(input),
        BareReading::Text | BareReading::InText => {
            alt((plain_comparison, contains_entries)).parse(input)
        }
    }
}

fn plain_comparison(input: TokenStream<'_>) -> ParseResult<'_, Predicate> {
    use Relation::{AtLeast, AtMost, GreaterThan, LessThan};
    let (rest, ((relation, negative), right)) = with_operand(input, &wording::RELATIONS, operand)?;
    // No text has a size, so here `43%` is a number in any document.
    let is_of_size = matches!(relation, GreaterThan | LessThan | AtLeast | AtMost);
    if is_of_size
        && input.reading() == BareReading::Text
        && matches!(right.kind, ValueKind::Words(_))
    {
        return input.reading_as(BareReading::Form, plain_comparison);
    }
    let (relation, negative) = wording::canonical_relation(relation, negative);
    let test = Test::Against(relation, right);
    Ok((rest, Predicate { test, negative }))
}

fn membership(input: TokenStream<'_>) -> ParseResult<'_, Predicate> {
    let (rest, ((relation, negative), list)) = with_members(input, &wording::MEMBERSHIP)?;
    let test = Test::Against(relation, list);
    Ok((rest, Predicate { test, negative }))
}

fn contains_entries(input: TokenStream<'_>) -> ParseResult<'_, Predicate> {
    let table = &wording::CONTAINS_ENTRIES;
    // Without this, any Korean operand would be read as a list first, and might be refused as one.
    if input.locale() == Locale::Korean && !has_words_of(input, table) {
        return Err(NO_MATCH);
    }
    let (rest, ((quantifier, negative), list)) = with_members(input, table)?;
    input.admit_yielding_form()?;
    let test = Test::ContainsEntries(quantifier, list);
    Ok((rest, Predicate { test, negative }))
}

fn between<'t>(input: TokenStream<'t>) -> ParseResult<'t, Predicate> {
    let ends_words = |rest: TokenStream<'t>| {
        rest.is_at_closing_words_of(&wording::BETWEEN[0].1) || ends_operand(rest)
    };
    // A Korean operand could run on over the rest of its line, and into the next test's words.
    let end = |input: TokenStream<'t>| match input.locale() {
        Locale::English => value_or_words(input, value, ends_words),
        Locale::Korean => value(input),
    };
    let (rest, (negative, (low, high))) = input.reading_as(BareReading::Form, |it| {
        it.any_row(&wording::BETWEEN, (end, end))
    })?;
    let test = Test::Between(Box::new([low, high]));
    Ok((rest, Predicate { test, negative }))
}

fn time_order(input: TokenStream<'_>) -> ParseResult<'_, Predicate> {
    let (rest, ((order, negative), right)) = input.reading_as(BareReading::Form, |input| {
        with_operand(input, &wording::TIME_ORDERS, operand)
    })?;
    let test = Test::InTime(order, right);
    Ok((rest, Predicate { test, negative }))
}

/// The words of a row of `table`, without their operand.
fn words_of<'t, K: Copy>(
    input: TokenStream<'t>,
    table: &'static Wordings<K>,
) -> ParseResult<'t, K> {
    let (rest, (row, _)) = input.any_row(table, (skip_slot,))?;
    Ok((rest, row))
}

/// Whether the words of a row of `table` stand anywhere in the rest of the line.
fn has_words_of<K: Copy>(input: TokenStream<'_>, table: &'static Wordings<K>) -> bool {
    input.may_have_row(table)
        && (0..input.tokens.len()).any(|skipped| words_of(input.peek(skipped), table).is_ok())
}

/// Reads the operand once, on whichever side of the words the locale has it.
fn with_operand<'t, K: Copy>(
    input: TokenStream<'t>,
    table: &'static Wordings<K>,
    operand: fn(TokenStream<'t>) -> ParseResult<'t, Value>,
) -> ParseResult<'t, (K, Value)> {
    let words = |input| words_of(input, table);
    match input.locale() {
        Locale::English => (words, operand).parse(input),
        Locale::Korean if !input.may_have_row(table) => Err(NO_MATCH),
        Locale::Korean => {
            let (rest, (right, row)) = (operand, words).parse(input)?;
            Ok((rest, (row, right)))
        }
    }
}

fn with_members<'t, K: Copy>(
    input: TokenStream<'t>,
    table: &'static Wordings<K>,
) -> ParseResult<'t, (K, Value)> {
    without_digit_groups(|input| with_operand(input, table, members)).parse(input)
}

fn operand(input: TokenStream<'_>) -> ParseResult<'_, Value> {
    value_or_words(input, value, ends_operand)
}

/// Whether the bare words on the right side of a test end here.
fn ends_operand(input: TokenStream<'_>) -> bool {
    let at_relation = || {
        words_of(input, &wording::RELATIONS).is_ok()
            || words_of(input, &wording::MEMBERSHIP).is_ok()
            || words_of(input, &wording::TIME_ORDERS).is_ok()
    };
    if input.locale() == Locale::Korean {
        return at_relation();
    }
    let at_ending = input.phrase(&wording::IGNORING_CASE, ()).is_ok()
        || input.phrase(&wording::IF_GIVEN, ()).is_ok()
        || level_or_qualifier(input).is_ok()
        || (input.is(ParseMode::IN_CHOICE) && input.after("else").is_some());
    // After a `where`, the sentence around it may go on.
    let at_outer_sentence =
        || at_relation() || key(&wording::EMPTY)(input).is_ok() || input.after("as").is_some();
    at_ending || (input.is(ParseMode::IN_FILTER) && at_outer_sentence())
}

/// The right side of `is in`: entries between commas, or one value that is itself a list.
fn members<'t>(input: TokenStream<'t>) -> ParseResult<'t, Value> {
    let ends_member = |rest: TokenStream<'t>| {
        let is_korean = rest.locale() == Locale::Korean;
        rest.after(",").is_some()
            || ends_operand(rest)
            || (is_korean && words_of(rest, &wording::CONTAINS_ENTRIES).is_ok())
    };
    let member = |input| value_or_words(input, value, ends_member);
    let (rest, mut members) = separated_list1(mark(","), member).parse(input)?;
    let list = match members.as_slice() {
        [only] if !wording::is_literal(only) => members.remove(0),
        _ => value_between(input, rest, ValueKind::List(members)),
    };
    Ok((rest, list))
}
