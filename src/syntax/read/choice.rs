//! A value that a condition chooses: `5 if … else 50`.
//!
//! English puts the exception first and groups to the right. Korean begins with the usual value
//! and adds a proviso for each exception, so it groups to the left.

use super::condition::inner_condition;
use super::input::{ParseMode, ParseResult, TokenStream, optional};
use super::phrases::skip_slot;
use super::value::{inner_value, value_without_choice, within_depth};
use crate::syntax::tree::{Condition, Value, ValueKind};
use crate::syntax::{Locale, wording};

/// The value that begins at `start` with `first`, which ends at `rest`.
#[inline]
pub fn choices_after<'t>(
    start: TokenStream<'t>,
    mut rest: TokenStream<'t>,
    first: Value,
) -> ParseResult<'t, Value> {
    let mut found = first;
    while may_begin_choice(rest) {
        let Some((after, (condition, second))) = optional(rest_of_choice(rest))? else {
            break;
        };
        let (then, otherwise) = match start.locale() {
            Locale::English => (found, second),
            Locale::Korean => (second, found),
        };
        let kind = ValueKind::If {
            condition: Box::new(condition),
            then: Box::new(then),
            otherwise: Box::new(otherwise),
        };
        found = within_depth(start, after, kind)?;
        rest = after;
    }
    Ok((rest, found))
}

/// Whether the word that brings in the condition is next. `if given` ends a test instead.
#[inline]
fn may_begin_choice(input: TokenStream<'_>) -> bool {
    let word = match input.locale() {
        Locale::English => "if",
        Locale::Korean => "다만",
    };
    let Some(rest) = input.past_particles().after(word) else {
        return false;
    };
    rest.after("given").is_none() && input.admit_yielding_form().is_ok()
}

/// The condition, and the value that follows it.
fn rest_of_choice(input: TokenStream<'_>) -> ParseResult<'_, (Condition, Value)> {
    Ok(match input.locale() {
        Locale::English => {
            let slots = (skip_slot, choosing_condition, inner_value);
            let (rest, ((), condition, otherwise)) = input.phrase(&wording::IF_ELSE, slots)?;
            (rest, (condition, otherwise))
        }
        Locale::Korean => {
            let slots = (value_without_choice, choosing_condition, skip_slot);
            let (rest, (then, condition, ())) = input.phrase(&wording::IF_ELSE, slots)?;
            (rest, (condition, then))
        }
    })
}

fn choosing_condition(input: TokenStream<'_>) -> ParseResult<'_, Condition> {
    input.within(ParseMode::IN_CHOICE, inner_condition)
}
