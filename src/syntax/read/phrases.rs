//! Matches a [`Phrase`] against tokens, so that one parser serves both locales.
//!
//! The caller gives a parser for each slot, in the order of the slots' numbers. `RULE` is
//! `{0} when {1}` in English and `{1} {0} 이다` in Korean, and `phrase(&RULE, (name, condition))`
//! reads either into the same pair.

use nom::Parser;

use super::explain::Expected;
use super::input::{NO_MATCH, NoMatch, ParseResult, ParseStop, TokenStream, first_match};
use crate::syntax::phrase::{Phrase, Piece, PieceKind};
use crate::syntax::wording::Wordings;

/// Whether an error message lists a phrase among the things that could have stood somewhere.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mention {
    Listed,
    /// Not until its first word has matched. Dozens of forms can begin or follow any value, and
    /// listing them would bury the useful choices.
    Quiet,
}

impl<'t> TokenStream<'t> {
    /// Matches `pieces` in turn, and hands each slot, by its number, to `parse_slot`.
    #[inline]
    pub fn match_pieces(
        mut self,
        pieces: &'static [Piece],
        mut mention: Mention,
        mut parse_slot: impl FnMut(usize, Self) -> Result<Self, ParseStop>,
    ) -> Result<Self, ParseStop> {
        for (index, piece) in pieces.iter().enumerate() {
            self = match &piece.kind {
                PieceKind::Word { forms, .. } => {
                    let Some(rest) = self.after_keyword(forms) else {
                        let (_, pieces) = pieces.split_at(index);
                        return Err(self.no_match(Expected::Words { pieces, mention }));
                    };
                    mention = Mention::Listed;
                    rest
                }
                PieceKind::Slot(slot) => parse_slot(*slot, self)?,
                PieceKind::Comma => self.past_comma(),
                // Particles are optional, so whatever comes next skips them.
                PieceKind::Particle(_) => self,
            };
        }
        Ok(self)
    }

    /// The input after any of a keyword's `forms`. Some keywords are spelt like particles, so the
    /// tokens that could be ignored are tried too.
    #[inline]
    fn after_keyword(self, forms: &[&str]) -> Option<Self> {
        if self.tokens.first()?.is_any(forms) {
            return Some(self.skip(1));
        }
        let mut candidates = self.tokens.iter().skip(1).take(self.ignorable());
        let index = candidates.position(|token| token.is_any(forms))?;
        Some(self.skip(index + 2))
    }

    /// Reads `phrase`, with a parser for each of its slots.
    #[inline]
    pub fn phrase<S: SlotParsers<'t>>(
        self,
        phrase: &'static Phrase,
        mut slots: S,
    ) -> ParseResult<'t, S::Output> {
        if !self.may_have(phrase) {
            return Err(NO_MATCH);
        }
        self.any_spelling(phrase, &mut slots)
    }

    /// Reads the first phrase of `table` that matches, and gives its key too.
    #[inline]
    pub fn any_row<K: Copy, S: SlotParsers<'t>>(
        self,
        table: &'static Wordings<K>,
        mut slots: S,
    ) -> ParseResult<'t, (K, S::Output)> {
        let likely = table.iter().filter(|(_, phrase)| self.may_have(phrase));
        first_match(likely, |(key, phrase)| {
            let (rest, found) = self.any_spelling(phrase, &mut slots)?;
            Ok((rest, (*key, found)))
        })
    }

    /// Reads `phrase`, whatever words the line has.
    fn any_spelling<S: SlotParsers<'t>>(
        self,
        phrase: &'static Phrase,
        slots: &mut S,
    ) -> ParseResult<'t, S::Output> {
        first_match(phrase.spellings(self.locale()), |spelling| {
            slots.read(self, &spelling.pieces)
        })
    }

    /// Whether the line may have the keywords of `phrase`. If not, it is no use to try that.
    #[inline]
    pub fn may_have(self, phrase: &Phrase) -> bool {
        let mut spellings = phrase.spellings(self.locale()).iter();
        spellings.any(|spelling| spelling.cue.may_be_in(self.line.words))
    }

    /// Whether the line may have the keywords of any row of `table`.
    #[inline]
    pub fn may_have_row<K>(self, table: &Wordings<K>) -> bool {
        table.iter().any(|(_, phrase)| self.may_have(phrase))
    }

    /// Whether the first keywords that follow a slot of `phrase` are next. They tell where bare
    /// words in that slot end.
    pub fn is_at_closing_words_of(self, phrase: &'static Phrase) -> bool {
        let is_keyword = |piece: &Piece| matches!(piece.kind, PieceKind::Word { .. });
        let pieces = phrase.canonical(self.locale());
        let mut after_slots = pieces.split(|piece| piece.slot().is_some()).skip(1);
        let Some(closing) = after_slots.find(|run| run.iter().any(is_keyword)) else {
            return false;
        };
        self.match_pieces(closing, Mention::Listed, |_, rest| Ok(rest))
            .is_ok()
    }
}

/// A parser of a phrase, which gives what its slots hold.
pub fn phrase<'t, S: SlotParsers<'t>>(
    phrase: &'static Phrase,
    mut slots: S,
) -> impl Parser<TokenStream<'t>, Output = S::Output, Error = NoMatch> {
    move |input: TokenStream<'t>| {
        if !input.may_have(phrase) {
            return Err(NO_MATCH);
        }
        input.any_spelling(phrase, &mut slots)
    }
}

/// A parser of a phrase that has one slot.
pub fn around<'t, P: Parser<TokenStream<'t>, Error = NoMatch>>(
    words: &'static Phrase,
    slot: P,
) -> impl Parser<TokenStream<'t>, Output = P::Output, Error = NoMatch> {
    phrase(words, (slot,)).map(|(found,)| found)
}

/// A parser of any phrase of a table that has no slots, which gives its key.
pub fn key<'t, K: Copy>(
    table: &'static Wordings<K>,
) -> impl Fn(TokenStream<'t>) -> ParseResult<'t, K> + Copy {
    move |input| {
        input
            .any_row(table, ())
            .map(|(rest, (key, ()))| (rest, key))
    }
}

/// The parser for a slot that is read before or after its phrase, or is unused. It takes no tokens.
#[inline]
pub fn skip_slot(input: TokenStream<'_>) -> ParseResult<'_, ()> {
    Ok((input, ()))
}

/// A tuple of parsers, one for each slot of a phrase. They run in the order of the locale's words,
/// and their results come in the order of the tuple.
pub trait SlotParsers<'t> {
    type Output;

    /// Reads one spelling of a phrase.
    fn read(
        &mut self,
        input: TokenStream<'t>,
        pieces: &'static [Piece],
    ) -> ParseResult<'t, Self::Output>;
}

impl<'t> SlotParsers<'t> for () {
    type Output = ();

    #[inline]
    fn read(&mut self, input: TokenStream<'t>, pieces: &'static [Piece]) -> ParseResult<'t, ()> {
        let rest = input.match_pieces(pieces, Mention::Listed, |_, _| Err(NO_MATCH))?;
        Ok((rest, ()))
    }
}

/// Implements [`SlotParsers`] for a tuple, given each member's type and index.
macro_rules! slot_parsers {
    ($($parser:ident $slot:tt),+) => {
        impl<'t, $($parser),+> SlotParsers<'t> for ($($parser,)+)
        where
            $($parser: Parser<TokenStream<'t>, Error = NoMatch>,)+
        {
            type Output = ($($parser::Output,)+);

            #[inline]
            fn read(
                &mut self,
                input: TokenStream<'t>,
                pieces: &'static [Piece],
            ) -> ParseResult<'t, Self::Output> {
                let mut found = ($(None::<$parser::Output>,)+);
                let rest = input.match_pieces(pieces, Mention::Listed, |slot, input| match slot {
                    $($slot => self.$slot.parse(input).map(|(rest, output)| {
                        found.$slot = Some(output);
                        rest
                    }),)+
                    _ => Err(NO_MATCH),
                })?;
                Ok((rest, ($(found.$slot.ok_or(NO_MATCH)?,)+)))
            }
        }
    };
}
slot_parsers!(A 0);
slot_parsers!(A 0, B 1);
slot_parsers!(A 0, B 1, C 2);
slot_parsers!(A 0, B 1, C 2, D 3);
