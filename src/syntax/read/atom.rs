//! Names, paths, texts, bare words and types.

use nom::Parser;
use nom::branch::alt;
use nom::combinator::opt;
use nom::multi::separated_list1;
use nom::sequence::preceded;

use super::explain::Expected;
use super::input::{NO_MATCH, ParseResult, TokenStream, mark, optional};
use super::number::without_digit_groups;
use super::phrases::{around, phrase, skip_slot};
use super::value::{literal, value_between};
use crate::diagnostic::Span;
use crate::syntax::markdown::token::{Token, TokenKind};
use crate::syntax::tree::{Function, Name, Type, Value, ValueKind};
use crate::syntax::{Locale, MAX_DEPTH, codes, wording};
use crate::value::Text;
use crate::value::text::{is_blank, nfc};

fn code_token<'t>(input: TokenStream<'t>, expected: Expected) -> ParseResult<'t, &'t Token<'t>> {
    input.token(expected, |token| {
        (token.kind == TokenKind::Code).then_some(token)
    })
}

/// A code span as it is written: a pattern, a command or a verbatim text.
pub fn code(input: TokenStream<'_>) -> ParseResult<'_, Name> {
    let (rest, token) = code_token(input, Expected::Other("something in backticks"))?;
    let text = Text::from(&*token.text);
    Ok((
        rest,
        Name {
            text,
            span: token.span,
        },
    ))
}

/// A name in backticks.
pub fn name(input: TokenStream<'_>) -> ParseResult<'_, Name> {
    let (rest, token) = code_token(input, Expected::Name)?;
    let span = token.span;
    if is_blank(&token.text) {
        let error = codes::BARE_NAME.at(span, "this name is blank", "Write a name in it.");
        return Err(input.refuse(error));
    }
    let text = Text::from(&*nfc(&token.text));
    Ok((rest, Name { text, span }))
}

/// Names joined by `and`.
pub fn names(input: TokenStream<'_>) -> ParseResult<'_, Vec<Name>> {
    separated_list1(phrase(&wording::AND, ()), name).parse(input)
}

/// `` `name` `` or `` `alias`.`name` ``.
pub fn function(input: TokenStream<'_>) -> ParseResult<'_, Function> {
    let (rest, (first, second)) = (name, opt(preceded(mark("."), name))).parse(input)?;
    let function = match second {
        Some(name) => Function {
            alias: Some(first),
            name,
        },
        None => Function {
            alias: None,
            name: first,
        },
    };
    Ok((rest, function))
}

/// The names that follow the start of a path, added to `path`.
pub fn fields<'t>(mut input: TokenStream<'t>, mut path: Vec<Name>) -> ParseResult<'t, Vec<Name>> {
    let separator = match input.locale() {
        Locale::English => ".",
        Locale::Korean => "의",
    };
    while let Some((rest, field)) = optional(preceded(mark(separator), name).parse(input))? {
        path.push(field);
        input = rest;
    }
    Ok((input, path))
}

/// A name, and any fields below it.
pub fn path(input: TokenStream<'_>) -> ParseResult<'_, Vec<Name>> {
    let (rest, first) = name(input)?;
    fields(rest, vec![first])
}

/// `"text"`, or ``text `verbatim` ``.
pub fn text(input: TokenStream<'_>) -> ParseResult<'_, Text> {
    let verbatim = around(&wording::VERBATIM, code).map(|code| code.text);
    alt((quoted_text, verbatim)).parse(input)
}

fn quoted_text(input: TokenStream<'_>) -> ParseResult<'_, Text> {
    input.token(Expected::Other("a text in quotation marks"), |token| {
        (token.kind == TokenKind::Quoted).then(|| Text::from(&*token.text))
    })
}

/// A bracket or another sign, which a message calls `description`.
pub fn sign<'t>(
    input: TokenStream<'t>,
    sign: &str,
    description: &'static str,
) -> ParseResult<'t, ()> {
    input.token(Expected::Other(description), |token| {
        token.is(sign).then_some(())
    })
}

/// Words with no backticks or quotation marks around them.
pub struct BareWords {
    /// As they were written, with single spaces.
    pub text: Text,
    pub span: Span,
}

/// Takes the next `count` tokens as bare words.
pub fn take_words(input: TokenStream<'_>, count: usize) -> (TokenStream<'_>, BareWords) {
    let mut text = String::new();
    for token in input.tokens.iter().take(count) {
        if token.spaced && !text.is_empty() {
            text.push(' ');
        }
        text.push_str(&token.text);
    }
    let rest = input.skip(count);
    let words = BareWords {
        text: Text::from(&*nfc(&text)),
        span: input.span_to(rest),
    };
    (rest, words)
}

/// The bare words from here up to where `stops` says.
pub fn words_until<'t>(
    input: TokenStream<'t>,
    expected: Expected,
    stops: impl Fn(TokenStream<'t>) -> bool,
) -> ParseResult<'t, BareWords> {
    let input = input.past_particles();
    let belongs =
        |(index, token): &(usize, &Token<'_>)| token.is_bare() && !stops(input.peek(*index));
    match input.tokens.iter().enumerate().take_while(belongs).count() {
        0 => Err(input.no_match(expected)),
        count => Ok(take_words(input, count)),
    }
}

/// A type, such as `Text`, `one of 1, 2` or ``a list of `line` ``.
pub fn type_name(input: TokenStream<'_>) -> ParseResult<'_, Type> {
    let choices = alt((separated_list1(mark(","), literal), named_choices));
    let choices = around(&wording::ONE_OF, choices);
    let choices = without_digit_groups(choices).map(Type::OneOf);
    let shape = name.map(Type::Shape);
    let (mut rest, mut found) = alt((english_list_type, choices, shape, type_word)).parse(input)?;

    // Korean says "a list of" after the type.
    for _ in 0..=MAX_DEPTH {
        match rest.phrase(&wording::LIST_OF, (skip_slot,)) {
            Ok((after, _)) if input.locale() == Locale::Korean => {
                rest = after;
                found = Type::List(Box::new(found));
            }
            _ => return Ok((rest, found)),
        }
    }
    Err(input.refuse_depth(input.span_to(rest)))
}

/// The path of a list that holds the choices.
fn named_choices(input: TokenStream<'_>) -> ParseResult<'_, Vec<Value>> {
    let (rest, names) = path(input)?;
    Ok((
        rest,
        vec![value_between(input, rest, ValueKind::Path(names))],
    ))
}

fn english_list_type<'t>(input: TokenStream<'t>) -> ParseResult<'t, Type> {
    if input.locale() != Locale::English {
        return Err(NO_MATCH);
    }
    let entry = |inner: TokenStream<'t>| inner.nested(type_name);
    let (rest, entry) = around(&wording::LIST_OF, entry).parse(input)?;
    Ok((rest, Type::List(Box::new(entry))))
}

/// A type of one bare word. `a` is not one, since it begins `a list of`.
fn type_word(input: TokenStream<'_>) -> ParseResult<'_, Type> {
    let (rest, token) = input.token(Expected::Other("a type such as Text"), |token| {
        let is_word = token.kind == TokenKind::Word && token.text.starts_with(char::is_alphabetic);
        (is_word && !token.is("a")).then_some(token)
    })?;
    let word = Name {
        text: Text::from(&*token.text),
        span: token.span,
    };
    Ok((rest, Type::Word(word)))
}
