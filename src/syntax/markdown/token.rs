//! The text of one list item, as it renders, cut into tokens.

use std::borrow::Cow;
use std::ops::Range;

use pulldown_cmark::CowStr;

use crate::diagnostic::Span;
use crate::syntax::hangul;

/// A word, a sign, a code span or a quoted text.
#[derive(Clone, Debug)]
pub struct Token<'a> {
    pub kind: TokenKind,
    /// Without the backticks or quotes.
    pub text: Cow<'a, str>,
    pub span: Span,
    /// Whether white space comes before it.
    pub spaced: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    /// A keyword, a number, a bare word, a bracket or a comma.
    Word,
    /// A word that a Korean statement may hold or leave out.
    Particle,
    /// In backticks.
    Code,
    /// In quotation marks.
    Quoted,
}

impl Token<'_> {
    /// Whether it is this keyword or sign, in any case.
    #[inline]
    pub fn is(&self, word: &str) -> bool {
        self.text.len() == word.len() && self.is_bare() && is_same_word(&self.text, word)
    }

    /// Whether it is one of these keywords.
    #[inline]
    pub fn is_any(&self, words: &[&str]) -> bool {
        words.iter().any(|word| self.is(word))
    }

    /// Whether it is in neither backticks nor quotation marks.
    #[inline]
    pub fn is_bare(&self) -> bool {
        matches!(self.kind, TokenKind::Word | TokenKind::Particle)
    }

    /// Whether it is a word that begins with a letter or a digit, and so is no sign.
    pub fn is_plain_word(&self) -> bool {
        self.kind == TokenKind::Word && self.text.starts_with(char::is_alphanumeric)
    }
}

/// Whether two words of one length differ at most in case. Most often they do not differ at all.
#[inline]
fn is_same_word(written: &str, keyword: &str) -> bool {
    let mut pairs = written.bytes().zip(keyword.bytes());
    pairs.all(|(a, b)| a == b || a.eq_ignore_ascii_case(&b))
}

/// What the last token is still taking in. Markdown may hand over one word in several parts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Pending {
    #[default]
    Nothing,
    Word,
    /// `inner` counts the curly quotes that are open inside it.
    Quote {
        inner: usize,
    },
}

/// Gathers the tokens of one list item from its text and its code spans.
#[derive(Debug)]
pub struct Lexer<'a> {
    pub tokens: Vec<Token<'a>>,
    pending: Pending,
    /// Whether white space has come since the last token.
    spaced: bool,
    /// How many round brackets are open.
    brackets: isize,
}

impl Default for Lexer<'_> {
    fn default() -> Self {
        Self {
            // Most lines then need no second allocation.
            tokens: Vec::with_capacity(12),
            pending: Pending::Nothing,
            spaced: false,
            brackets: 0,
        }
    }
}

pub fn is_quote(c: char) -> bool {
    matches!(c, '"' | '“' | '”' | '„' | '＂')
}

fn is_space(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{200b}' | '\u{feff}')
}

fn is_punctuation(c: char) -> bool {
    matches!(c, '(' | ')' | '[' | ']' | ',')
}

#[inline]
fn is_in_word(c: char) -> bool {
    // The first test only makes the usual case quick.
    hangul::is_syllable(c) || !(is_space(c) || is_quote(c) || is_punctuation(c))
}

/// The character that begins at `start`, and where it ends.
#[inline]
fn char_at(text: &str, start: usize) -> (char, usize) {
    let c = text[start..].chars().next().unwrap_or_default();
    (c, start + c.len_utf8())
}

#[inline]
fn end_of_word(text: &str, start: usize) -> usize {
    let bytes = text.as_bytes();
    let mut end = start;
    while let Some(byte) = bytes.get(end) {
        end = match byte {
            b'a'..=b'z' => end + 1,
            b' ' => break,
            _ => match char_at(text, end) {
                (c, next) if is_in_word(c) => next,
                _ => break,
            },
        };
    }
    end
}

/// Some or all of a token.
struct TextPart<'a> {
    text: Cow<'a, str>,
    span: Span,
}

/// Some plain text as it renders, and where it stands.
struct Rendered<'t, 'a> {
    text: &'t str,
    /// The same text, if it is a part of the document's own.
    borrowed: Option<&'a str>,
    span: Span,
}

impl<'a> Rendered<'_, 'a> {
    #[inline(always)]
    fn part(&self, range: Range<usize>) -> TextPart<'a> {
        // An entity is longer in the file than it renders, so all its parts share its span.
        let mut span = self.span;
        if self.text.len() == (span.end - span.start) as usize {
            span.end = span.start + range.end as u32;
            span.start += range.start as u32;
        }
        let text = match self.borrowed {
            Some(text) => Cow::Borrowed(&text[range]),
            None => Cow::Owned(self.text[range].to_owned()),
        };
        TextPart { text, span }
    }
}

impl TextPart<'_> {
    /// A quotation mark is in its token's span, but not in its text.
    fn span_only(self) -> Self {
        Self {
            text: Cow::Borrowed(""),
            span: self.span,
        }
    }
}

impl<'a> Lexer<'a> {
    /// Takes in some plain text, which stands at `span`.
    pub fn text(&mut self, text: &CowStr<'a>, span: Span) {
        let borrowed = match text {
            CowStr::Borrowed(text) => Some(*text),
            _ => None,
        };
        let text: &str = text;
        let rendered = Rendered {
            text,
            borrowed,
            span,
        };
        let mut start = 0;
        while let Some(&byte) = text.as_bytes().get(start) {
            // The first two arms only make the usual cases quick.
            start = match self.pending {
                Pending::Nothing | Pending::Word if byte == b' ' => self.space(start + 1),
                Pending::Nothing if byte.is_ascii_alphanumeric() => {
                    let end = end_of_word(text, start);
                    self.push(TokenKind::Word, rendered.part(start..end), Pending::Word);
                    end
                }
                Pending::Quote { inner } => self.inside_quotes(&rendered, start, inner),
                Pending::Nothing | Pending::Word => self.outside_quotes(&rendered, start),
            };
        }
    }

    /// Takes in white space, and gives where it ends.
    fn space(&mut self, end: usize) -> usize {
        self.pending = Pending::Nothing;
        self.spaced = true;
        end
    }

    /// Takes in the word or the mark at `start`, and gives where it ends.
    fn outside_quotes(&mut self, rendered: &Rendered<'_, 'a>, start: usize) -> usize {
        let (c, mut end) = char_at(rendered.text, start);
        let (kind, pending) = if is_in_word(c) {
            end = end_of_word(rendered.text, start);
            (TokenKind::Word, Pending::Word)
        } else if is_space(c) {
            return self.space(end);
        } else if is_quote(c) {
            (TokenKind::Quoted, Pending::Quote { inner: 0 })
        } else {
            self.brackets += isize::from(c == '(') - isize::from(c == ')');
            (TokenKind::Word, Pending::Nothing)
        };
        let part = rendered.part(start..end);
        match (self.pending, pending) {
            (Pending::Word, Pending::Word) => self.extend(part),
            (_, Pending::Quote { .. }) => self.push(kind, part.span_only(), pending),
            _ => self.push(kind, part, pending),
        }
        end
    }

    /// Takes in the words or the quotation mark at `start`, and gives where that ends.
    fn inside_quotes(&mut self, rendered: &Rendered<'_, 'a>, start: usize, inner: usize) -> usize {
        let (c, mut end) = char_at(rendered.text, start);
        match c {
            '“' => self.pending = Pending::Quote { inner: inner + 1 },
            '”' if inner > 0 => self.pending = Pending::Quote { inner: inner - 1 },
            _ if is_quote(c) => self.pending = Pending::Nothing,
            _ => {
                let rest = &rendered.text[end..];
                end += rest.find(is_quote).unwrap_or(rest.len());
            }
        }
        let part = rendered.part(start..end);
        let is_closed = self.pending == Pending::Nothing;
        self.extend(if is_closed { part.span_only() } else { part });
        end
    }

    /// Takes in the content of a code span.
    #[inline]
    pub fn code(&mut self, text: Cow<'a, str>, span: Span) {
        let part = TextPart { text, span };
        match self.pending {
            Pending::Quote { .. } => self.extend(part),
            _ => self.push(TokenKind::Code, part, Pending::Nothing),
        }
    }

    /// The text whose closing quote has not come.
    pub fn unclosed(&self) -> Option<Span> {
        self.tokens
            .last()
            .filter(|_| matches!(self.pending, Pending::Quote { .. }))
            .map(|token| token.span)
    }

    /// Whether a text or a round bracket is still open.
    pub fn is_enclosed(&self) -> bool {
        self.brackets > 0 || self.unclosed().is_some()
    }

    /// Begins a token.
    #[inline(always)]
    fn push(&mut self, kind: TokenKind, part: TextPart<'a>, pending: Pending) {
        self.tokens.push(Token {
            kind,
            text: part.text,
            span: part.span,
            spaced: self.spaced,
        });
        self.pending = pending;
        self.spaced = false;
    }

    /// Adds to the last token.
    fn extend(&mut self, part: TextPart<'a>) {
        if let Some(last) = self.tokens.last_mut() {
            last.text += part.text;
            last.span.end = part.span.end;
        }
    }
}
