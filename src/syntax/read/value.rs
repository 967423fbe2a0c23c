//! Values: literals, paths, and the forms that compute one value from others.
//!
//! Forms are parsed by precedence climbing. A value starts with an atom, or in English with a
//! prefix form (`count of …`). Each operator that follows, or in Korean each suffix form
//! (`… 의 개수`), then wraps the value so far. [`Form::loosest_operand`] says how much an operand
//! may take in.

use nom::Parser;
use nom::branch::alt;
use nom::multi::separated_list0;

use super::atom::{BareWords, code, fields, function, name, path, sign, take_words, text};
use super::choice::choices_after;
use super::condition::{condition_height, inner_condition};
use super::explain::{Expected, connective_in_line, is_connective, is_or_equal};
use super::input::{
    BareReading, NO_MATCH, ParseMode, ParseResult, ParseStop, TokenStream, first_match, mark,
    optional,
};
use super::number::{is_numeral, number, percent, without_digit_groups};
use super::phrases::{Mention, around, phrase, skip_slot};
use crate::syntax::markdown::token::{Token, TokenKind};
use crate::syntax::phrase::Phrase;
use crate::syntax::tree::{Condition, Name, Value, ValueKind};
use crate::syntax::wording::{self, Form, Precedence};
use crate::syntax::{Locale, MAX_DEPTH, hangul};
use crate::value::Decimal;

/// Any value.
pub fn value(input: TokenStream<'_>) -> ParseResult<'_, Value> {
    let (rest, first) = value_without_choice(input)?;
    choices_after(input, rest, first)
}

/// Any value but one that chooses with `if`, unless that is in brackets.
pub fn value_without_choice(input: TokenStream<'_>) -> ParseResult<'_, Value> {
    value_up_to(input, Precedence::Loose)
}

/// Any value, inside brackets or between the words of a form.
pub fn inner_value(input: TokenStream<'_>) -> ParseResult<'_, Value> {
    input.cached(&input.line.values, value)
}

/// A value that holds together at least as tightly as `loosest`.
fn value_up_to(input: TokenStream<'_>, loosest: Precedence) -> ParseResult<'_, Value> {
    let (mut rest, mut found) = match optional(prefix_form(input))? {
        Some((rest, operands)) => (rest, operands.into_value(None, input, rest)?),
        None => atom(input)?,
    };
    let mut so_far = Precedence::Tight;
    loop {
        let takes_suffix = so_far == Precedence::Tight && loosest > Precedence::Atom;
        if takes_suffix && let Some((after, percent)) = optional(korean_percent_of(rest))? {
            let kind = ValueKind::PercentOf(percent, Box::new(found));
            found = within_depth(input, after, kind)?;
            rest = after;
        } else if let Some((after, operands)) = optional(following_form(rest, so_far, loosest))? {
            so_far = operands.form.precedence();
            found = operands.into_value(Some(found), input, after)?;
            rest = after;
        } else {
            return Ok((rest, found));
        }
    }
}

/// `의 80%`. Without its particle, the percentage would begin the next value.
#[inline]
fn korean_percent_of(input: TokenStream<'_>) -> ParseResult<'_, Decimal> {
    let is_korean = input.locale() == Locale::Korean;
    percent(input.after("의").filter(|_| is_korean).ok_or(NO_MATCH)?)
}

/// `43%`, and in English `80% of` a value.
fn percent_or_share<'t>(input: TokenStream<'t>) -> ParseResult<'t, ValueKind> {
    let (rest, percent) = percent(input)?;
    if input.locale() == Locale::Korean || rest.after("of").is_none() {
        return Ok((rest, ValueKind::Percent(percent)));
    }
    let whole = |input: TokenStream<'t>| input.nested(|it| value_up_to(it, Precedence::Tight));
    let (rest, ((), whole)) = rest.phrase(&wording::PERCENT_OF, (skip_slot, whole))?;
    Ok((rest, ValueKind::PercentOf(percent, Box::new(whole))))
}

/// An English form that begins with a keyword.
#[inline]
fn prefix_form(input: TokenStream<'_>) -> ParseResult<'_, ParsedOperands> {
    let may_be_keyword = |token: &Token<'_>| token.is_bare() && !is_numeral(&token.text);
    if input.locale() == Locale::Korean || !input.tokens.first().is_some_and(may_be_keyword) {
        return Err(NO_MATCH);
    }
    let forms = likely_forms(input, &wording::TIGHT_FORMS);
    first_match(forms, |row| form_operands(input, row, 0))
}

/// A form that begins with the value just read, which holds together as tightly as `so_far`.
#[inline]
fn following_form(
    input: TokenStream<'_>,
    so_far: Precedence,
    loosest: Precedence,
) -> ParseResult<'_, ParsedOperands> {
    let next = input.tokens.first().ok_or(NO_MATCH)?;
    if loosest == Precedence::Atom || next.is(",") {
        return Err(NO_MATCH);
    }
    let may_be_suffix = input.locale() == Locale::Korean
        && so_far == Precedence::Tight
        && !hangul::marks_subject(&next.text);
    let suffixes: &[_] = if may_be_suffix {
        &wording::TIGHT_FORMS
    } else {
        &[]
    };
    let operators =
        likely_forms(input, &wording::OPERATORS).filter(|(form, _)| form.precedence() <= loosest);
    // The first piece of each is the slot of the value just read.
    first_match(likely_forms(input, suffixes).chain(operators), |row| {
        form_operands(input, row, 1)
    })
}

/// The rows of `table` that are worth trying on this line.
#[inline]
fn likely_forms(
    input: TokenStream<'_>,
    table: &'static [(Form, Phrase)],
) -> impl Iterator<Item = &'static (Form, Phrase)> {
    table
        .iter()
        .filter(move |(_, phrase)| input.may_have(phrase))
}

/// What the slots of a form hold.
struct ParsedOperands {
    form: Form,
    values: [Option<Box<Value>>; 2],
    /// A binder or a pattern.
    name: Option<Box<Name>>,
    condition: Option<Box<Condition>>,
}

/// Reads one form's wording from its `first_piece` on.
#[inline]
fn form_operands<'t>(
    input: TokenStream<'t>,
    (form, words): &'static (Form, Phrase),
    first_piece: usize,
) -> ParseResult<'t, ParsedOperands> {
    let pieces = words
        .canonical(input.locale())
        .get(first_piece..)
        .unwrap_or_default();
    let mut operands = ParsedOperands {
        form: *form,
        values: [None, None],
        name: None,
        condition: None,
    };
    let rest = input.match_pieces(pieces, Mention::Quiet, |slot, input| match slot {
        Form::NAME_SLOT => operands.read_name(input),
        Form::CONDITION_SLOT => operands.read_condition(input),
        _ => operands.read_value(words, slot, input),
    })?;
    if form.yields_to_words() {
        input.admit_yielding_form()?;
    }
    Ok((rest, operands))
}

impl ParsedOperands {
    fn read_value<'t>(
        &mut self,
        words: &Phrase,
        slot: usize,
        input: TokenStream<'t>,
    ) -> Result<TokenStream<'t>, ParseStop> {
        let (rest, value) = match self.form.loosest_operand(words, slot, input.locale()) {
            Precedence::Choice => inner_value(input),
            Precedence::Tight => input.nested(|input| value_up_to(input, Precedence::Tight)),
            // These recurse only to tighter levels, so their depth needs no limit.
            loosest => value_up_to(input, loosest),
        }?;
        self.values[slot] = Some(Box::new(value));
        Ok(rest)
    }

    fn read_name<'t>(&mut self, input: TokenStream<'t>) -> Result<TokenStream<'t>, ParseStop> {
        let (rest, found) = match self.form {
            Form::Where | Form::ForEach => name(input)?,
            _ => code(input)?,
        };
        self.name = Some(Box::new(found));
        Ok(rest)
    }

    fn read_condition<'t>(&mut self, input: TokenStream<'t>) -> Result<TokenStream<'t>, ParseStop> {
        let (rest, condition) = input.within(ParseMode::IN_FILTER, inner_condition)?;
        self.condition = Some(Box::new(condition));
        Ok(rest)
    }

    /// The value from `start` to `rest`. `leading` fills the slot that was skipped, if one was.
    fn into_value(
        mut self,
        leading: Option<Value>,
        start: TokenStream<'_>,
        rest: TokenStream<'_>,
    ) -> Result<Value, ParseStop> {
        if let Some(vacant) = self.values.iter_mut().find(|operand| operand.is_none()) {
            *vacant = leading.map(Box::new);
        }
        within_depth(start, rest, self.into_kind().ok_or(NO_MATCH)?)
    }

    fn into_kind(self) -> Option<ValueKind> {
        let [first, second] = self.values;
        Some(match self.form {
            Form::Unary(unary) => ValueKind::Unary(unary, first?),
            Form::Binary(binary) => ValueKind::Binary(binary, first?, second?),
            Form::PartsAtPattern => ValueKind::PartsAtPattern(first?, self.name?),
            Form::MatchesOf => ValueKind::MatchesOf(self.name?, first?),
            Form::ForEach => ValueKind::ForEach {
                value: first?,
                list: second?,
                binder: self.name?,
            },
            Form::Where => ValueKind::Where {
                list: first?,
                binder: self.name?,
                condition: self.condition?,
            },
        })
    }
}

/// The value that was read between `start` and `rest`.
pub fn value_between(start: TokenStream<'_>, rest: TokenStream<'_>, kind: ValueKind) -> Value {
    Value {
        kind,
        span: start.span_to(rest),
    }
}

/// As [`value_between`], but refuses the line if the value nests too deeply.
pub fn within_depth(
    start: TokenStream<'_>,
    rest: TokenStream<'_>,
    kind: ValueKind,
) -> Result<Value, ParseStop> {
    let value = value_between(start, rest, kind);
    if height(&value) > MAX_DEPTH {
        return Err(start.refuse_depth(value.span));
    }
    Ok(value)
}

/// How many forms lie inside one another. A row of operators is as high as it is long: the parser
/// reads it in a loop, but later stages recurse over it.
pub fn height(value: &Value) -> usize {
    1 + match &value.kind {
        ValueKind::List(entries) => entries.iter().map(height).max().unwrap_or(0),
        ValueKind::Fields(a, _) | ValueKind::Unary(_, a) | ValueKind::PercentOf(_, a) => height(a),
        ValueKind::PartsAtPattern(a, _) | ValueKind::MatchesOf(_, a) => height(a),
        ValueKind::Binary(_, a, b)
        | ValueKind::ForEach {
            value: a, list: b, ..
        } => height(a).max(height(b)),
        ValueKind::Where {
            list, condition, ..
        } => height(list).max(condition_height(condition)),
        ValueKind::If {
            condition,
            then,
            otherwise,
        } => condition_height(condition).max(height(then).max(height(otherwise))),
        _ => return 0,
    }
}

/// A value that is not a form: a literal, a path, a list, or anything in round brackets.
fn atom(input: TokenStream<'_>) -> ParseResult<'_, Value> {
    let start = input.past_particles();
    let (rest, kind) = match start.tokens.first() {
        Some(token) if token.is("(") => return bracketed(start),
        Some(token) if token.is("[") => list_entries(start.skip(1))?,
        Some(token) if token.kind == TokenKind::Code => match input.locale() {
            Locale::English => path.map(ValueKind::Path).parse(start)?,
            // Here `result of` begins with the function's name.
            Locale::Korean => alt((result_of, path.map(ValueKind::Path))).parse(start)?,
        },
        _ => {
            let spec = around(&wording::SPEC, path).map(ValueKind::Spec);
            let found = alt((percent_or_share, scalar, spec, result_of, now, today)).parse(start);
            if found.is_err() {
                // A message then asks for "a value", and not for each way to begin one.
                _ = start.no_match(Expected::Value);
            }
            found?
        }
    };
    Ok((rest, value_between(start, rest, kind)))
}

fn result_of(input: TokenStream<'_>) -> ParseResult<'_, ValueKind> {
    around(&wording::RESULT_OF, function)
        .map(|called| ValueKind::ResultOf(Box::new(called)))
        .parse(input)
}

/// The keyword `now`, which is the path of that one name.
fn now(input: TokenStream<'_>) -> ParseResult<'_, ValueKind> {
    let (rest, ()) = input.phrase(&wording::NOW, ())?;
    let name = Name {
        text: "now".into(),
        span: input.span_to(rest),
    };
    Ok((rest, ValueKind::Path(vec![name])))
}

fn today(input: TokenStream<'_>) -> ParseResult<'_, ValueKind> {
    let (rest, ()) = input.phrase(&wording::TODAY, ())?;
    input.admit_yielding_form()?;
    Ok((rest, ValueKind::Today))
}

/// A number, a text, `true` or `false`.
fn scalar(input: TokenStream<'_>) -> ParseResult<'_, ValueKind> {
    alt((
        number.map(ValueKind::Number),
        text.map(ValueKind::Text),
        phrase(&wording::TRUE, ()).map(|()| ValueKind::Bool(true)),
        phrase(&wording::FALSE, ()).map(|()| ValueKind::Bool(false)),
    ))
    .parse(input)
}

/// A number, a percentage, a text, `true`, `false` or one bare word.
pub fn literal(input: TokenStream<'_>) -> ParseResult<'_, Value> {
    let (rest, kind) = among_bare_words(input, |input| {
        alt((percent.map(ValueKind::Percent), scalar, bare_word)).parse(input)
    })?;
    Ok((rest, value_between(input, rest, kind)))
}

fn bare_word(input: TokenStream<'_>) -> ParseResult<'_, ValueKind> {
    input.token(Expected::Value, |token| {
        token
            .is_plain_word()
            .then(|| ValueKind::Words((&*token.text).into()))
    })
}

/// A value in round brackets, and any fields below it.
fn bracketed(input: TokenStream<'_>) -> ParseResult<'_, Value> {
    let (rest, inner) = inner_value(input.skip(1))?;
    let (rest, ()) = sign(rest, ")", "`)`")?;
    let (rest, names) = fields(rest, Vec::new())?;
    let kind = if names.is_empty() {
        inner.kind
    } else {
        ValueKind::Fields(Box::new(inner), names)
    };
    Ok((rest, value_between(input, rest, kind)))
}

/// What follows `[`, up to and including `]`.
fn list_entries<'t>(input: TokenStream<'t>) -> ParseResult<'t, ValueKind> {
    let is_at_comma = |rest: TokenStream<'t>| rest.after(",").is_some();
    let entry = |input| value_or_words(input, inner_value, is_at_comma);
    let (rest, entries) = without_digit_groups(separated_list0(mark(","), entry)).parse(input)?;
    let (rest, ()) = sign(rest, "]", "`]`")?;
    Ok((rest, ValueKind::List(entries)))
}

/// A value, or else the bare words from here to the end of the line or to where `stops` says.
///
/// Keywords count as bare words (`free plus`, `lines of credit`) unless they make a whole value.
/// Words beside a name or a quoted text never do.
pub fn value_or_words<'t>(
    input: TokenStream<'t>,
    value: fn(TokenStream<'t>) -> ParseResult<'t, Value>,
    stops: impl Fn(TokenStream<'t>) -> bool,
) -> ParseResult<'t, Value> {
    let input = input.past_particles();
    let word_count = match bare_word_count(input, stops) {
        // `greater than or equal to 5` is a mistake, not a comparison with those words.
        Some(count) if !is_or_equal(input.tokens) => count,
        _ => return value(input),
    };
    let length = |rest: TokenStream<'t>| input.tokens.len() - rest.tokens.len();
    // A value that goes on past the words could not be text, whichever forms it has.
    if input.reading() == BareReading::Text
        && let Ok((rest, value)) = value(input)
        && length(rest) > word_count
    {
        return Ok((rest, value));
    }
    if let Some((rest, value)) = optional(among_bare_words(input, value))?
        && length(rest) >= word_count
    {
        return Ok((rest, value));
    }
    // `1 or 2` is a mistake too.
    if let Some([first, second, ..]) = input.tokens.get(..word_count)
        && is_numeral(&first.text)
        && is_connective(second, input.locale())
    {
        return Err(input.refuse(connective_in_line(second)));
    }
    if word_count > 1 {
        input.line.took_bare_words.set(true);
    }
    let (rest, BareWords { text, span }) = take_words(input, word_count);
    let kind = ValueKind::Words(text);
    Ok((rest, Value { kind, span }))
}

/// Runs `parser` on words that are all bare, and so are text unless they make a value.
fn among_bare_words<'t, T>(
    input: TokenStream<'t>,
    parser: impl FnOnce(TokenStream<'t>) -> ParseResult<'t, T>,
) -> ParseResult<'t, T> {
    match input.reading() {
        BareReading::Text => input.reading_as(BareReading::InText, parser),
        BareReading::Form | BareReading::InText => parser(input),
    }
}

/// How many tokens lie before the stop, if there are some and they could all be bare words.
fn bare_word_count<'t>(
    input: TokenStream<'t>,
    stops: impl Fn(TokenStream<'t>) -> bool,
) -> Option<usize> {
    let mut count = 0;
    let mut open_brackets = 0_usize;
    for token in input.tokens {
        let closes = token.is(")") || token.is("]");
        if open_brackets == 0 && (closes || (count > 0 && stops(input.peek(count)))) {
            break;
        }
        let cannot_begin = count == 0 && (token.is("[") || token.is(","));
        if !token.is_bare() || cannot_begin {
            // In ``gold and `b` ``, take `gold` as the words, so that the `and` gets the blame.
            let mut words = input.tokens.iter().take(count);
            let connective = words.position(|word| is_connective(word, input.locale()))?;
            return (connective > 0).then_some(connective);
        }
        if closes {
            open_brackets -= 1;
        } else if token.is("(") || token.is("[") {
            open_brackets += 1;
        }
        count += 1;
    }
    (count > 0).then_some(count)
}
