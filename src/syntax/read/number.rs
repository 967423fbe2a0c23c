//! Numbers, percentages and weights.

use nom::Parser;
use nom::branch::alt;
use nom::sequence::terminated;

use super::atom::sign;
use super::explain::Expected;
use super::input::{NO_MATCH, NoMatch, ParseResult, TokenStream};
use crate::syntax::codes;
use crate::syntax::markdown::token::Token;
use crate::value::{Decimal, plain_decimal};

/// The most digits that a [`Decimal`] always holds exactly.
const MAX_DIGITS: usize = 28;
const MAX_WEIGHT_DECIMALS: u32 = 4;

/// A number, with as many decimals as were written.
pub fn number(input: TokenStream<'_>) -> ParseResult<'_, Decimal> {
    number_with_suffix(input, "", "a number")
}

/// One token that is a number and then `suffix`. A message calls it `description`.
fn number_with_suffix<'t>(
    input: TokenStream<'t>,
    suffix: &str,
    description: &'static str,
) -> ParseResult<'t, Decimal> {
    let (rest, digits) = input.token(Expected::Other(description), |token| {
        let digits = token.text.strip_suffix(suffix)?;
        (token.is_bare() && is_numeral(digits)).then_some(digits)
    })?;
    let significant = digits.trim_start_matches(['-', '+', '0']);
    let digit_count = significant.bytes().filter(u8::is_ascii_digit).count();
    match plain_decimal(digits) {
        Some(number) if digit_count <= MAX_DIGITS => Ok((rest, number)),
        _ => Err(input.refuse(codes::LONG_NUMBER.at(
            input.span_to(rest),
            format!("this number has more than {MAX_DIGITS} digits"),
            "Shorten it. If it is an identifier, put it in quotation marks.",
        ))),
    }
}

/// Whether `word` is digits, with perhaps a sign and a decimal point.
pub fn is_numeral(word: &str) -> bool {
    let unsigned = word.strip_prefix(['-', '+']).unwrap_or(word);
    let mut parts = unsigned.as_bytes().splitn(2, |byte| *byte == b'.');
    parts.all(|part| !part.is_empty() && part.iter().all(u8::is_ascii_digit))
}

/// `75%` or `75 %`.
pub fn percentage<'t>(input: TokenStream<'t>) -> ParseResult<'t, Decimal> {
    const DESCRIPTION: &str = "a percentage such as 75%";
    let joined = |input| number_with_suffix(input, "%", DESCRIPTION);
    let spaced = terminated(
        |input| number_with_suffix(input, "", DESCRIPTION),
        |input: TokenStream<'t>| sign(input, "%", "`%`"),
    );
    alt((joined, spaced)).parse(input)
}

/// A percentage that is a value, such as `43%`. It gives the 43.
#[inline]
pub fn percent(input: TokenStream<'_>) -> ParseResult<'_, Decimal> {
    let mut next_two = input.past_particles().tokens.iter().take(2);
    if !next_two.any(|token| token.text.ends_with('%')) {
        return Err(NO_MATCH);
    }
    let (rest, percent) = percentage(input)?;
    input.admit_yielding_form()?;
    if percent.scale() + 2 > Decimal::MAX_SCALE {
        let message = "this percentage has too many decimals";
        let error = codes::LONG_NUMBER.at(input.span_to(rest), message, "Shorten it.");
        return Err(input.refuse(error));
    }
    Ok((rest, percent))
}

/// A force or a qualifier.
pub fn weight(input: TokenStream<'_>) -> ParseResult<'_, Decimal> {
    let (rest, weight) = number(input)?;
    let refuse = |message, help| input.refuse(codes::WEIGHT.at(input.span_to(rest), message, help));
    if weight < Decimal::ZERO || weight > Decimal::ONE {
        return Err(refuse(
            "a force or a qualifier lies between 0 and 1",
            "Write a share, such as 0.5 for one half.",
        ));
    }
    if weight.scale() > MAX_WEIGHT_DECIMALS {
        return Err(refuse(
            "a force or a qualifier has four decimals at most",
            "Leave out the later ones.",
        ));
    }
    Ok((rest, weight))
}

/// The parser `list`, but it refuses a comma that probably groups the digits of one number.
pub fn without_digit_groups<'t, T>(
    mut list: impl Parser<TokenStream<'t>, Output = T, Error = NoMatch>,
) -> impl Parser<TokenStream<'t>, Output = T, Error = NoMatch> {
    move |input: TokenStream<'t>| {
        let (rest, found) = list.parse(input)?;
        let (taken, _) = input
            .tokens
            .split_at(input.tokens.len() - rest.tokens.len());
        match taken.array_windows().find(|three| is_one_number(three)) {
            None => Ok((rest, found)),
            Some([before, _, after]) => Err(input.refuse(codes::UNREADABLE.at(
                before.span.join(after.span),
                "this could be one number, or two entries of the list",
                "For one number, leave out the comma, as in 1000, or write a decimal point, as \
                 in 1.05. For two entries, put a space after the comma.",
            ))),
        }
    }
}

/// Whether these read as `1,000`, `1,05` or `$1,200` do. `200,404` is two entries.
fn is_one_number([before, comma, after]: &[Token<'_>; 3]) -> bool {
    let is_tight_comma = comma.is(",") && !comma.spaced && !after.spaced;
    if !is_tight_comma || !before.is_bare() || !after.is_bare() {
        return false;
    }
    let head = before
        .text
        .trim_start_matches(|c: char| !c.is_alphanumeric());
    if head.is_empty() || !head.bytes().all(|byte| byte.is_ascii_digit()) {
        return false;
    }
    let group = after
        .text
        .split(|c: char| !c.is_ascii_digit())
        .next()
        .unwrap_or_default();
    let has_currency_sign = head.len() < before.text.trim_start_matches('-').len();
    // Nobody writes 05 as an entry of its own, unless its neighbour is padded too.
    let is_padded = |digits: &str| digits.len() > 1 && digits.starts_with('0');
    (has_currency_sign && group.len() == 3) || (is_padded(group) && !is_padded(head))
}
