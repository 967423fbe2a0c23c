//! The tokens of one line as nom's input, and the two ways in which a parser of them can stop.
//!
//! A parser that does not match returns [`NO_MATCH`], and the next wording is tried. A parser that
//! recognises a mistake calls [`TokenStream::refuse`], and nothing more is tried.

use std::cell::{Cell, RefCell};

use nom::error::{ErrorKind, ParseError};
use nom::{IResult, Needed};
use rustc_hash::FxHashMap;

use super::explain::{Expectations, Expected};
use crate::diagnostic::{Diagnostic, Span};
use crate::syntax::cue::WordSet;
use crate::syntax::markdown::token::{Token, TokenKind};
use crate::syntax::tree::{Condition, Value};
use crate::syntax::{Locale, MAX_DEPTH, codes};

/// The tokens that are left and what was parsed, or else why parsing stopped.
pub type ParseResult<'t, T> = IResult<TokenStream<'t>, T, NoMatch>;

/// nom's `Error` when a parser did not match, or its `Failure` when the line was refused.
pub type ParseStop = nom::Err<NoMatch>;

/// A parser did not match. Most wordings that are tried do not, so this is empty and costs nothing.
/// A line that cannot be read is parsed again to collect [`LineContext::expectations`].
#[derive(Clone, Copy, Debug)]
pub struct NoMatch;

pub const NO_MATCH: ParseStop = nom::Err::Error(NoMatch);

impl<I> ParseError<I> for NoMatch {
    fn from_error_kind(_: I, _: ErrorKind) -> Self {
        Self
    }

    fn append(_: I, _: ErrorKind, other: Self) -> Self {
        other
    }
}

/// The conditions nested under a line. They are parsed before the line is.
#[derive(Debug)]
pub struct NestedList {
    /// The whole list, as one condition.
    pub condition: Condition,
    /// Its first `or`, which is an error under `both`.
    pub first_or: Option<Span>,
}

/// What one parser gave at each position of a line, or `None` where it did not match. A position
/// is the number of tokens left.
pub type ParseCache<T> = RefCell<FxHashMap<(usize, BareReading), Option<CachedMatch<T>>>>;

/// How to read bare words that spell a form which yields to them, such as `today` or `43%`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum BareReading {
    /// As that form. A gate or a turn has no other use for bare words.
    #[default]
    Form,
    /// As text, if they are all of an operand.
    Text,
    /// This is inside such an operand, so those forms are not tried.
    InText,
}

#[derive(Clone)]
pub struct CachedMatch<T> {
    found: T,
    /// How many tokens it took.
    length: usize,
    /// [`ParseMode::USED_LIST`] after it.
    used_list: bool,
}

/// What all the parsers of one line share. One is made for each pass over the line.
pub struct LineContext<'t> {
    pub tokens: &'t [Token<'t>],
    pub locale: Locale,
    /// The whole line.
    pub span: Span,
    /// Its bare words. A wording whose keywords are not among them is not tried.
    pub words: WordSet,
    /// The conditions nested under it, if there are any.
    pub list: Option<&'t NestedList>,
    /// What the parsers wanted and did not find. Present only on a [thorough](Self::thorough) pass.
    pub expectations: Option<RefCell<Expectations>>,
    /// Why the line was [refused](TokenStream::refuse), if it was.
    pub refusal: Cell<Option<Box<Diagnostic>>>,
    /// Whether words were met that another [`BareReading`] might read otherwise.
    pub depends_on_reading: Cell<bool>,
    /// Whether several bare words were taken as one text.
    pub took_bare_words: Cell<bool>,
    /// The values that were parsed inside other forms.
    pub values: ParseCache<Value>,
    /// The conditions that were parsed inside other forms.
    pub conditions: ParseCache<Condition>,
}

impl<'t> LineContext<'t> {
    pub fn new(
        tokens: &'t [Token<'t>],
        locale: Locale,
        span: Span,
        list: Option<&'t NestedList>,
    ) -> Self {
        let bare = tokens.iter().filter(|token| token.is_bare());
        Self {
            tokens,
            locale,
            span,
            words: WordSet::of(bare.map(|token| &*token.text)),
            list,
            expectations: None,
            refusal: Cell::default(),
            depends_on_reading: Cell::default(),
            took_bare_words: Cell::default(),
            values: ParseCache::default(),
            conditions: ParseCache::default(),
        }
    }

    /// The context for a second pass, which tries every wording and notes what each expected.
    pub fn thorough(self) -> Self {
        Self {
            words: WordSet::ALL,
            expectations: Some(RefCell::default()),
            ..self
        }
    }
}

/// A position in a line. Parsers take and return it by value, so to backtrack is to use an older
/// copy.
#[derive(Clone, Copy)]
pub struct TokenStream<'t> {
    /// The tokens that have not been read.
    pub tokens: &'t [Token<'t>],
    pub line: &'t LineContext<'t>,
    /// How many values, conditions and types this is inside.
    depth: u32,
    pub mode: ParseMode,
}

bitflags::bitflags! {
    /// What the words so far have settled. It is one integer, as it is copied at every step.
    #[derive(Clone, Copy)]
    pub struct ParseMode: u32 {
        /// This only looks ahead, so what it fails to find is not noted as expected.
        const PEEKING = 1;
        /// This is inside a `where`, which more of a sentence may follow.
        const IN_FILTER = 1 << 1;
        /// This is between an `if` and its `else`.
        const IN_CHOICE = 1 << 2;
        /// The words so far have referred to the nested list.
        const USED_LIST = 1 << 3;
        /// [`BareReading::Text`].
        const AS_TEXT = 1 << 4;
        /// [`BareReading::InText`].
        const IN_TEXT = 1 << 5;
    }
}

impl<'t> TokenStream<'t> {
    pub fn new(line: &'t LineContext<'t>) -> Self {
        Self {
            tokens: line.tokens,
            line,
            depth: 0,
            mode: ParseMode::empty(),
        }
    }

    #[inline]
    pub fn locale(self) -> Locale {
        self.line.locale
    }

    #[inline]
    pub fn is(self, mode: ParseMode) -> bool {
        self.mode.contains(mode)
    }

    #[inline]
    pub fn reading(self) -> BareReading {
        if self.is(ParseMode::AS_TEXT) {
            BareReading::Text
        } else if self.is(ParseMode::IN_TEXT) {
            BareReading::InText
        } else {
            BareReading::Form
        }
    }

    #[inline]
    pub fn with_reading(mut self, reading: BareReading) -> Self {
        self.mode
            .set(ParseMode::AS_TEXT, reading == BareReading::Text);
        self.mode
            .set(ParseMode::IN_TEXT, reading == BareReading::InText);
        self
    }

    /// Runs `parser` with `mode` on.
    pub fn within<T>(
        self,
        mode: ParseMode,
        parser: impl FnOnce(Self) -> ParseResult<'t, T>,
    ) -> ParseResult<'t, T> {
        let mut inside = self;
        inside.mode |= mode;
        let (mut rest, found) = parser(inside)?;
        rest.mode.set(mode, self.is(mode));
        Ok((rest, found))
    }

    /// Runs `parser` under another reading of bare words.
    #[inline]
    pub fn reading_as<T>(
        self,
        reading: BareReading,
        parser: impl FnOnce(Self) -> ParseResult<'t, T>,
    ) -> ParseResult<'t, T> {
        let (rest, found) = parser(self.with_reading(reading))?;
        Ok((rest.with_reading(self.reading()), found))
    }

    /// Lets the parser go on with a form that yields to bare words, unless it must yield here.
    pub fn admit_yielding_form(self) -> Result<(), ParseStop> {
        self.line.depends_on_reading.set(true);
        if self.reading() == BareReading::InText {
            return Err(NO_MATCH);
        }
        Ok(())
    }

    /// The input `count` tokens on.
    #[inline]
    pub fn skip(self, count: usize) -> Self {
        Self {
            tokens: self.tokens.get(count..).unwrap_or_default(),
            ..self
        }
    }

    /// The input `count` tokens on, for looking ahead.
    pub fn peek(self, count: usize) -> Self {
        Self {
            mode: self.mode | ParseMode::PEEKING,
            ..self.skip(count)
        }
    }

    /// The input after `word`, if that very token is next.
    #[inline]
    pub fn after(self, word: &str) -> Option<Self> {
        let next = self.tokens.first()?;
        next.is(word).then(|| self.skip(1))
    }

    /// The input after a comma, if one is next.
    #[inline]
    pub fn past_comma(self) -> Self {
        self.after(",").unwrap_or(self)
    }

    /// How many particles and commas come next, which Korean ignores.
    #[inline]
    pub fn ignorable(self) -> usize {
        const MAX_IN_A_ROW: usize = 3;
        if self.locale() == Locale::English {
            return 0;
        }
        self.tokens
            .iter()
            .take(MAX_IN_A_ROW)
            .take_while(|token| token.kind == TokenKind::Particle || token.is(","))
            .count()
    }

    /// The input at the next token that is not [ignorable](Self::ignorable).
    #[inline]
    pub fn past_particles(self) -> Self {
        self.skip(self.ignorable())
    }

    pub fn is_at_end(self) -> bool {
        self.past_particles().tokens.is_empty()
    }

    /// Reads the next token that counts, if `pick` takes it.
    #[inline]
    pub fn token<T>(
        self,
        expected: Expected,
        pick: impl FnOnce(&'t Token<'t>) -> Option<T>,
    ) -> ParseResult<'t, T> {
        let here = self.past_particles();
        match here.tokens.first().and_then(pick) {
            Some(found) => Ok((here.skip(1), found)),
            None => Err(self.no_match(expected)),
        }
    }

    /// The span of what was read between here and `rest`, or of the line if nothing was.
    pub fn span_to(self, rest: Self) -> Span {
        let tokens = self.past_comma().past_particles().tokens;
        match tokens.get(..tokens.len().saturating_sub(rest.tokens.len())) {
            Some([first, .., last]) => first.span.join(last.span),
            Some([only]) => only.span,
            _ => self.line.span,
        }
    }

    /// Gives [`NO_MATCH`], and notes what was `expected` here if this pass explains an error.
    #[inline]
    pub fn no_match(self, expected: Expected) -> ParseStop {
        if let Some(expectations) = &self.line.expectations
            && !self.is(ParseMode::PEEKING)
        {
            let tokens_left = self.past_particles().tokens.len();
            expectations.borrow_mut().note(tokens_left, expected);
        }
        NO_MATCH
    }

    /// Stops the line with `error`: it is clear what was meant, and it is wrong.
    pub fn refuse(self, error: Diagnostic) -> ParseStop {
        self.line.refusal.set(Some(Box::new(error)));
        nom::Err::Failure(NoMatch)
    }

    /// Stops the line because what is at `span` nests too deeply.
    pub fn refuse_depth(self, span: Span) -> ParseStop {
        let message = format!("this nests more than {MAX_DEPTH} deep");
        let help = "Give a part of it a name of its own, under Definitions or Rules.";
        self.refuse(codes::TOO_DEEP.at(span, message, help))
    }

    /// Runs `parser` one level deeper. All recursion goes through here, which bounds the stack.
    pub fn nested<T>(self, parser: impl FnOnce(Self) -> ParseResult<'t, T>) -> ParseResult<'t, T> {
        if self.depth as usize == MAX_DEPTH {
            let next_token = self.span_to(self.past_particles().skip(1));
            return Err(self.refuse_depth(next_token));
        }
        let mut inside = self;
        inside.depth += 1;
        let (mut rest, found) = parser(inside)?;
        rest.depth = self.depth;
        Ok((rest, found))
    }

    /// Runs `parser` one level deeper, and only once at this position, however many wordings are
    /// tried around it. Otherwise each level of brackets would multiply the work.
    pub fn cached<T: Clone>(
        self,
        cache: &ParseCache<T>,
        parser: fn(Self) -> ParseResult<'t, T>,
    ) -> ParseResult<'t, T> {
        let position = (self.tokens.len(), self.reading());
        if !cache.borrow().contains_key(&position) {
            let outcome = optional(self.nested(parser))?.map(|(rest, found)| CachedMatch {
                found,
                length: self.tokens.len() - rest.tokens.len(),
                used_list: rest.is(ParseMode::USED_LIST),
            });
            cache.borrow_mut().insert(position, outcome);
        }
        let matched = cache
            .borrow()
            .get(&position)
            .cloned()
            .flatten()
            .ok_or(NO_MATCH)?;
        let mut rest = self.skip(matched.length);
        rest.mode.set(ParseMode::USED_LIST, matched.used_list);
        Ok((rest, matched.found))
    }
}

/// Turns "no match" into `None`. A refusal still stops the line.
#[inline]
pub fn optional<T>(result: Result<T, ParseStop>) -> Result<Option<T>, ParseStop> {
    match result {
        Err(nom::Err::Error(NoMatch)) => Ok(None),
        other => other.map(Some),
    }
}

/// Tries `parse` on each choice until one matches or refuses: nom's `alt`, over a table.
#[inline]
pub fn first_match<C, T>(
    choices: impl IntoIterator<Item = C>,
    mut parse: impl FnMut(C) -> Result<T, ParseStop>,
) -> Result<T, ParseStop> {
    for choice in choices {
        match parse(choice) {
            Err(nom::Err::Error(NoMatch)) => {}
            settled => return settled,
        }
    }
    Err(NO_MATCH)
}

/// A parser of a mark, which no particle may come before.
pub fn mark<'t>(mark: &'static str) -> impl Fn(TokenStream<'t>) -> ParseResult<'t, ()> + Copy {
    move |input| input.after(mark).map(|rest| (rest, ())).ok_or(NO_MATCH)
}

/// Matches the end of the line.
pub fn end(input: TokenStream<'_>) -> ParseResult<'_, ()> {
    if input.is_at_end() {
        Ok((input, ()))
    } else {
        Err(input.no_match(Expected::End))
    }
}

impl<'t> nom::Input for TokenStream<'t> {
    type Item = &'t Token<'t>;
    type Iter = std::slice::Iter<'t, Token<'t>>;
    type IterIndices = std::iter::Enumerate<Self::Iter>;

    fn input_len(&self) -> usize {
        self.tokens.len()
    }

    fn take(&self, count: usize) -> Self {
        Self {
            tokens: self.tokens.get(..count).unwrap_or(self.tokens),
            ..*self
        }
    }

    fn take_from(&self, count: usize) -> Self {
        self.skip(count)
    }

    fn take_split(&self, count: usize) -> (Self, Self) {
        (self.skip(count), self.take(count))
    }

    fn position<P: Fn(Self::Item) -> bool>(&self, predicate: P) -> Option<usize> {
        self.tokens.iter().position(predicate)
    }

    fn iter_elements(&self) -> Self::Iter {
        self.tokens.iter()
    }

    fn iter_indices(&self) -> Self::IterIndices {
        self.tokens.iter().enumerate()
    }

    fn slice_index(&self, count: usize) -> Result<usize, Needed> {
        if count <= self.tokens.len() {
            Ok(count)
        } else {
            Err(Needed::new(count - self.tokens.len()))
        }
    }
}
