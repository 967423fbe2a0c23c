//! Why a line could not be read.
//!
//! Each parser that fails notes what it wanted. The wording that got furthest is most likely the
//! one that was meant, so only the notes from the furthest position are kept.

use super::phrases::Mention;
use crate::diagnostic::{Diagnostic, Span};
use crate::syntax::markdown::token::{Token, TokenKind};
use crate::syntax::phrase::{Mood, Phrase, Piece, PieceKind};
use crate::syntax::tree::{Binary, Relation};
use crate::syntax::wording::{self, Form};
use crate::syntax::{Locale, codes, keywords};
use crate::value::text::{nearest, truncate};

/// The most characters of a word, and of a name, that a message quotes.
const MAX_WORD_SHOWN: usize = 40;
const MAX_NAME_SHOWN: usize = 60;
/// The most words that are tried as one name that lacks its backticks.
const MAX_NAME_WORDS: usize = 4;

/// Something that a parser wanted and did not find.
#[derive(Clone, Copy, Debug)]
pub enum Expected {
    /// The rest of a phrase. A quiet one is offered only as the correction of a misspelling.
    Words {
        pieces: &'static [Piece],
        mention: Mention,
    },
    Name,
    Value,
    /// Anything else, as a message describes it.
    Other(&'static str),
    /// The end of the line.
    End,
}

/// All that was expected at the furthest position that any parser reached in a line.
#[derive(Debug, Default)]
pub struct Expectations {
    /// How many tokens are left at that position. `None` until something is noted.
    tokens_left: Option<usize>,
    expected: Vec<Expected>,
}

impl Expectations {
    /// Notes that `expected` was not found with so many tokens left.
    pub fn note(&mut self, tokens_left: usize, expected: Expected) {
        if self
            .tokens_left
            .is_none_or(|furthest| tokens_left < furthest)
        {
            self.tokens_left = Some(tokens_left);
            self.expected.clear();
        }
        if self.tokens_left == Some(tokens_left) {
            self.expected.push(expected);
        }
    }

    /// The finding for a line of these tokens. `sample` is a good line for its place.
    pub fn explain(
        &self,
        tokens: &[Token<'_>],
        line: Span,
        locale: Locale,
        sample: &str,
    ) -> Diagnostic {
        let stop = self
            .tokens_left
            .map_or(0, |left| tokens.len().saturating_sub(left));
        let (read, unread) = tokens.split_at(stop);
        if let Some(error) = self.common_mistake(read, unread, locale) {
            return error;
        }
        let help = match self.choices() {
            Some(choices) => format!("Here there should be {choices}. For example: {sample}"),
            None => format!("For example: {sample}"),
        };
        match (read.last(), unread.first()) {
            (_, Some(found)) => {
                let mut error = cannot_stand_here(found, help);
                if self.expects(|what| matches!(what, Expected::End)) {
                    // The statement was complete, so all the rest is too much.
                    error.span.end = line.end;
                }
                error
            }
            (Some(last), None) => {
                codes::UNREADABLE.at(last.span, "the statement stops too soon", help)
            }
            (None, None) => {
                let help = "Write a statement, or delete the item.";
                codes::UNREADABLE.at(line, "this list item is empty", help)
            }
        }
    }

    /// The finding for a name that holds a keyword and has no backticks, such as `count`.
    ///
    /// Each short run of words around the stop is tried as a name, to see if the line then
    /// `parses`.
    pub fn keyword_as_name(
        &self,
        tokens: &[Token<'_>],
        locale: Locale,
        parses: impl Fn(&[Token<'_>]) -> bool,
    ) -> Option<Diagnostic> {
        let tokens_left = self.tokens_left?;
        let stop = tokens.len().checked_sub(tokens_left)?;
        // Several keywords at the end of a line are more likely a wording that was cut short.
        let max_words = if tokens_left == 0 { 1 } else { MAX_NAME_WORDS };
        for length in 1..=max_words {
            for start in stop.saturating_sub(length)..=stop {
                let Some(words) = tokens.get(start..start + length) else {
                    continue;
                };
                let may_be_name = words
                    .iter()
                    .all(|word| word.is_plain_word() && !is_connective(word, locale))
                    && words.iter().any(|word| is_keyword(word, locale));
                if !may_be_name {
                    continue;
                }
                let mut name = words[0].clone();
                name.kind = TokenKind::Code;
                let mended = [&tokens[..start], &[name], &tokens[start + length..]].concat();
                if parses(&mended) {
                    return bare_name(words, false);
                }
            }
        }
        None
    }

    fn expects(&self, is_it: impl Fn(&Expected) -> bool) -> bool {
        self.expected.iter().any(is_it)
    }

    fn expects_value(&self) -> bool {
        self.expects(|what| matches!(what, Expected::Value))
    }

    /// A finding with advice of its own, if `unread` begins with a mistake that people often make.
    fn common_mistake(
        &self,
        read: &[Token<'_>],
        unread: &[Token<'_>],
        locale: Locale,
    ) -> Option<Diagnostic> {
        let found = unread
            .first()
            .filter(|token| token.kind == TokenKind::Word)?;
        let advise = |help: &str| Some(cannot_stand_here(found, help));
        if is_or_equal(unread) {
            return advise("Write `is at least` or `is at most`, which allow equal values.");
        }
        if found.text.contains('`') {
            let help = "Put a backtick at each end of the name.";
            return Some(codes::BARE_NAME.at(found.span, "this backtick has no partner", help));
        }
        if !read.is_empty() && is_connective(found, locale) {
            return Some(connective_in_line(found));
        }
        if self.follows_value()
            && let Some(phrase) = wording_of_symbol(&found.text)
        {
            let words = phrase.say(locale, Mood::Sentence, &[]);
            return advise(&format!("Write it in words: `{}`.", words.trim()));
        }
        if locale == Locale::Korean && found.is(".") {
            return advise(
                "Join the names of a path with `의`. In Korean, a dot joins only a package to a \
                 function.",
            );
        }
        if is_unknown_word(found, locale)
            && let Some(near) = nearest(&found.text, self.first_words())
        {
            return advise(&format!("Did you mean `{near}`?"));
        }
        let follows_text = read
            .last()
            .is_some_and(|last| last.kind == TokenKind::Quoted);
        if follows_text && !found.spaced && found.is_plain_word() {
            return advise("For a text that holds quotation marks, write: text `the text itself`");
        }
        self.missing_backticks(unread, locale)
    }

    /// The finding for unknown words where a name or a value should be.
    fn missing_backticks(&self, unread: &[Token<'_>], locale: Locale) -> Option<Diagnostic> {
        if !self.expects(|what| matches!(what, Expected::Name | Expected::Value)) {
            return None;
        }
        let unknown = unread
            .iter()
            .take_while(|token| is_unknown_word(token, locale));
        let (words, after) = unread.split_at(unknown.count());
        // Before a name that has its backticks, an unknown word is more likely a wrong keyword.
        let before_name = after
            .first()
            .is_some_and(|token| token.kind == TokenKind::Code);
        if locale == Locale::English && before_name {
            return None;
        }
        bare_name(words, self.expects_value())
    }

    /// Whether a form, such as an operator, could have stood here. Only forms are quiet.
    fn follows_value(&self) -> bool {
        self.expects(|what| {
            matches!(
                what,
                Expected::Words {
                    mention: Mention::Quiet,
                    ..
                }
            )
        })
    }

    /// Each keyword that could have come next.
    fn first_words(&self) -> impl Iterator<Item = &'static str> {
        self.expected.iter().filter_map(|what| match what {
            Expected::Words { pieces, .. } => leading_keywords(pieces).next(),
            _ => None,
        })
    }

    /// What could have stood here, as "a, b or c". "A value" stands for every way to begin one.
    fn choices(&self) -> Option<String> {
        let expects_value = self.expects_value();
        let mut choices = Vec::new();
        for what in &self.expected {
            let choice = match what {
                Expected::Words {
                    mention: Mention::Quiet,
                    ..
                } => continue,
                Expected::Words { pieces, .. } => {
                    let words: Vec<_> = leading_keywords(pieces).collect();
                    if expects_value && words.first().is_some_and(|word| begins_value(word)) {
                        continue;
                    }
                    format!("`{}`", words.join(" "))
                }
                Expected::Name | Expected::Other(_) if expects_value => continue,
                Expected::Name => "a name in backticks".to_owned(),
                Expected::Other(description) => (*description).to_owned(),
                Expected::Value => "a value".to_owned(),
                Expected::End => "nothing more".to_owned(),
            };
            if !choices.contains(&choice) {
                choices.push(choice);
            }
        }
        let last = choices.pop()?;
        if choices.is_empty() {
            return Some(last);
        }
        Some(format!("{} or {last}", choices.join(", ")))
    }
}

fn cannot_stand_here(found: &Token<'_>, help: impl Into<String>) -> Diagnostic {
    let word = truncate(&found.text, MAX_WORD_SHOWN);
    codes::UNREADABLE.at(found.span, format!("`{word}` cannot stand here"), help)
}

/// The wording that a sign of arithmetic or comparison stands for.
fn wording_of_symbol(symbol: &str) -> Option<&'static Phrase> {
    let relation = |relation, negative| wording::of(&wording::RELATIONS, &(relation, negative));
    let operator = |operator| wording::of(&wording::OPERATORS, &Form::Binary(operator));
    match symbol {
        "=" | "==" => relation(Relation::Equals, false),
        "!=" | "≠" => relation(Relation::Equals, true),
        ">" => relation(Relation::GreaterThan, false),
        "<" => relation(Relation::LessThan, false),
        ">=" | "≥" => relation(Relation::AtLeast, false),
        "<=" | "≤" => relation(Relation::AtMost, false),
        "+" => operator(Binary::Plus),
        "-" => operator(Binary::Minus),
        "*" | "×" => operator(Binary::Times),
        "/" | "÷" => operator(Binary::DividedBy),
        _ => None,
    }
}

fn is_unknown_word(token: &Token<'_>, locale: Locale) -> bool {
    token.is_plain_word() && !is_keyword(token, locale)
}

fn is_keyword(token: &Token<'_>, locale: Locale) -> bool {
    keywords(locale).iter().any(|keyword| token.is(keyword))
}

/// The finding for `words` that should be in backticks, unless there are none.
fn bare_name(words: &[Token<'_>], may_be_text: bool) -> Option<Diagnostic> {
    let span = words.first()?.span.join(words.last()?.span);
    let words: Vec<_> = words.iter().map(|token| &*token.text).collect();
    let name = truncate(&words.join(" "), MAX_NAME_SHOWN);
    let help = if may_be_text {
        format!("Write `{name}`, or \"{name}\" if it is a text.")
    } else {
        format!("Write `{name}`.")
    };
    Some(codes::BARE_NAME.at(span, "a name must be in backticks", help))
}

/// The keywords of `pieces` up to the next slot.
fn leading_keywords(pieces: &'static [Piece]) -> impl Iterator<Item = &'static str> {
    pieces
        .iter()
        .take_while(|piece| piece.slot().is_none())
        .filter_map(|piece| match &piece.kind {
            PieceKind::Word { forms, .. } => forms.first().copied(),
            _ => None,
        })
}

/// Whether `word` is the first keyword of an atom, in either locale.
fn begins_value(word: &str) -> bool {
    use wording::{FALSE, NOW, RESULT_OF, SPEC, TODAY, TRUE, VERBATIM};
    let begins = |phrase: &Phrase, locale| phrase.words(locale).next() == Some(word);
    [&TRUE, &FALSE, &NOW, &TODAY, &VERBATIM, &SPEC, &RESULT_OF]
        .iter()
        .any(|phrase| begins(phrase, Locale::English) || begins(phrase, Locale::Korean))
}

/// Whether `tokens` begin with the rest of `greater than or equal to`.
pub fn is_or_equal(tokens: &[Token<'_>]) -> bool {
    matches!(tokens, [or, equal, ..] if or.is("or") && equal.is("equal"))
}

/// Whether `token` is `and` or `or`.
pub fn is_connective(token: &Token<'_>, locale: Locale) -> bool {
    let is_this = |piece: &Piece| piece.forms().is_some_and(|forms| token.is_any(forms));
    wording::CONNECTIVES
        .iter()
        .any(|(_, phrase)| phrase.canonical(locale).iter().any(is_this))
}

/// The finding for an `and` or an `or` that does not begin a list item.
pub fn connective_in_line(token: &Token<'_>) -> Diagnostic {
    let word = &token.text;
    let message = format!("`{word}` cannot stand in the middle of a line");
    let help = format!(
        "Give each condition an item of its own in a nested list, and begin the later ones with \
         `{word}`."
    );
    codes::CONNECTIVE.at(token.span, message, help)
}
