//! The Definitions that name a ground: a page, mail servers, a file or a command's outcome.

use nom::Parser;
use nom::branch::alt;
use nom::combinator::opt;

use super::atom::{code, name};
use super::input::{ParseResult, TokenStream, optional};
use super::phrases::{around, skip_slot};
use super::time::seconds;
use super::value::{value, value_or_words};
use crate::syntax::tree::{Meaning, Name};
use crate::syntax::wording::{self, GroundKind};
use crate::syntax::{Locale, codes};

/// A name, and the ground that it means.
pub fn ground_definition(input: TokenStream<'_>) -> ParseResult<'_, (Name, Meaning)> {
    if let Some(found) = optional(command_definition(input))? {
        return Ok(found);
    }
    let ground = |input| with_time_of_change(input, addressed_ground);
    let (rest, (name, (ground, is_before), ())) =
        input.phrase(&wording::MEANS, (name, ground, skip_slot))?;
    if is_before && !matches!(ground, Meaning::File(_)) {
        let message = "only a command or a file can be taken before the change";
        let help = "Remove those words. A change to the repository does not alter this ground.";
        return Err(input.refuse(codes::UNREADABLE.at(input.span_to(rest), message, help)));
    }
    Ok((rest, (name, placed_in_time(ground, is_before))))
}

fn command_definition(input: TokenStream<'_>) -> ParseResult<'_, (Name, Meaning)> {
    let command = |input| with_time_of_change(input, command);
    let within = opt(around(&wording::WITHIN, seconds));
    let (mut rest, (name, (mut command, mut is_before), limit)) =
        input.phrase(&wording::MEANS, (name, command, within))?;
    if let Meaning::Command { within_seconds, .. } | Meaning::CommandIn { within_seconds, .. } =
        &mut command
    {
        *within_seconds = limit;
    }
    // In English, the time limit may come first.
    if !is_before && input.locale() == Locale::English {
        (rest, is_before) = before_change(rest);
    }
    Ok((rest, (name, placed_in_time(command, is_before))))
}

/// A command that is written out, or that a value holds, with no time limit yet.
fn command(input: TokenStream<'_>) -> ParseResult<'_, Meaning> {
    let written = around(&wording::COMMAND, code).map(|words| Meaning::Command {
        words,
        within_seconds: None,
    });
    let held = around(&wording::COMMAND_IN, value).map(|line| Meaning::CommandIn {
        line,
        within_seconds: None,
    });
    alt((written, held)).parse(input)
}

/// `the page at`, `the mail servers of` or `the file at`, and its value.
fn addressed_ground<'t>(input: TokenStream<'t>) -> ParseResult<'t, Meaning> {
    let ends_words = |rest: TokenStream<'t>| {
        let mut grounds = wording::GROUNDS.iter();
        grounds.any(|(_, words)| rest.is_at_closing_words_of(words))
            || rest.is_at_closing_words_of(&wording::BEFORE_CHANGE)
    };
    let address = |input| value_or_words(input, value, ends_words);
    let (rest, (ground, (address,))) = input.any_row(&wording::GROUNDS, (address,))?;
    let meaning = match ground {
        GroundKind::Page => Meaning::Page(address),
        GroundKind::MailServers => Meaning::MailServers(address),
        GroundKind::File => Meaning::File(address),
    };
    Ok((rest, meaning))
}

/// A `ground`, and whether it is said to be `before the change`. Korean says so first.
fn with_time_of_change<'t>(
    input: TokenStream<'t>,
    ground: fn(TokenStream<'t>) -> ParseResult<'t, Meaning>,
) -> ParseResult<'t, (Meaning, bool)> {
    if input.locale() == Locale::Korean {
        let (rest, is_before) = before_change(input);
        let (rest, ground) = ground(rest)?;
        return Ok((rest, (ground, is_before)));
    }
    let (rest, ground) = ground(input)?;
    let (rest, is_before) = before_change(rest);
    Ok((rest, (ground, is_before)))
}

/// Takes the words `before the change` if they are next, and says whether they were.
fn before_change(input: TokenStream<'_>) -> (TokenStream<'_>, bool) {
    match input.phrase(&wording::BEFORE_CHANGE, (skip_slot,)) {
        Ok((rest, _)) => (rest, true),
        Err(_) => (input, false),
    }
}

fn placed_in_time(ground: Meaning, is_before: bool) -> Meaning {
    if is_before {
        Meaning::BeforeChange(Box::new(ground))
    } else {
        ground
    }
}
