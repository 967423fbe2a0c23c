//! One wording in both locales, written once for the parser and the printer.
//!
//! A template is pieces between spaces. `;` separates its spellings. The first is printed.
//!
//! | Piece | Is |
//! |---|---|
//! | `word`, `a\|an` | a keyword, and other ways to write it |
//! | `같으면/같은` | a keyword that ends a sentence, and its form before a noun |
//! | `{0}` | a slot, which the caller fills |
//! | `~을` | a particle: printed to fit the sound before it, and optional |
//! | `,` | a comma: printed, and optional |
//! | `+piece` | printed with no space before it |

use std::sync::OnceLock;

use super::cue::Cue;
use super::{Locale, Localized, hangul};

/// A wording: a template for each locale, in the notation above.
#[derive(Debug)]
pub struct Phrase {
    templates: Localized<&'static str>,
    /// The templates cut into pieces, on first use.
    spellings: Localized<OnceLock<Vec<Spelling>>>,
}

/// One way to write a phrase.
#[derive(Debug)]
pub struct Spelling {
    pub pieces: Vec<Piece>,
    pub cue: Cue,
}

/// What stands between two spaces of a template.
#[derive(Debug)]
pub struct Piece {
    pub kind: PieceKind,
    /// Whether it is printed with no space before it.
    joined: bool,
}

#[derive(Debug)]
pub enum PieceKind {
    Word {
        /// Every way to write it. The first is printed at the end of a sentence.
        forms: Vec<&'static str>,
        /// The form that is printed before a noun.
        before_noun: &'static str,
    },
    Slot(usize),
    Particle(&'static str),
    Comma,
}

/// How a Korean condition ends. English has one form for both.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mood {
    Sentence,
    BeforeNoun,
}

impl Phrase {
    pub const fn new(english: &'static str, korean: &'static str) -> Self {
        Self {
            templates: Localized::new(english, korean),
            spellings: Localized::new(OnceLock::new(), OnceLock::new()),
        }
    }

    /// The ways to write it in a locale. There are none if that locale has no such wording.
    #[inline]
    pub fn spellings(&self, locale: Locale) -> &[Spelling] {
        self.spellings.get(locale).get_or_init(|| {
            let spellings = self.templates.get(locale).split_terminator(';');
            spellings.map(Spelling::new).collect()
        })
    }

    /// The spelling that is printed.
    pub fn canonical(&self, locale: Locale) -> &[Piece] {
        let first = self.spellings(locale).first();
        first.map_or(&[], |spelling| &spelling.pieces)
    }

    /// The keywords and particles of all its spellings.
    pub fn words(&self, locale: Locale) -> impl Iterator<Item = &'static str> {
        self.spellings(locale)
            .iter()
            .flat_map(|spelling| &spelling.pieces)
            .flat_map(|piece| {
                let pair = match piece.kind {
                    PieceKind::Particle(particle) => Some(hangul::pair(particle)),
                    _ => None,
                };
                let forms = piece.forms().unwrap_or_default();
                forms.iter().copied().chain(pair.into_iter().flatten())
            })
    }

    /// The phrase with its slots filled. An empty slot leaves no gap.
    pub fn say(&self, locale: Locale, mood: Mood, slots: &[&str]) -> String {
        let filling: usize = slots.iter().map(|slot| slot.len()).sum();
        let mut line = String::with_capacity(self.templates.get(locale).len() + filling);
        for piece in self.canonical(locale) {
            let text = match &piece.kind {
                PieceKind::Word { before_noun, .. } if mood == Mood::BeforeNoun => before_noun,
                PieceKind::Word { forms, .. } => forms.first().copied().unwrap_or_default(),
                PieceKind::Slot(slot) => slots.get(*slot).copied().unwrap_or_default(),
                PieceKind::Particle(particle) => hangul::fitting(particle, &line),
                PieceKind::Comma => ",",
            };
            let joined = match piece.kind {
                PieceKind::Particle(_) => piece.joined || hangul::ends_in_keyword(&line),
                PieceKind::Word { .. } => piece.joined,
                PieceKind::Slot(_) | PieceKind::Comma => false,
            };
            if !(joined || line.is_empty() || text.is_empty() || text.starts_with(',')) {
                line.push(' ');
            }
            line.push_str(text);
        }
        line
    }
}

impl Spelling {
    fn new(template: &'static str) -> Self {
        let pieces: Vec<_> = template.split_whitespace().map(Piece::new).collect();
        Self {
            cue: Cue::of(pieces.iter().filter_map(Piece::forms)),
            pieces,
        }
    }
}

impl Piece {
    fn new(written: &'static str) -> Self {
        let text = written.trim_start_matches('+');
        let kind = match (text.as_bytes(), text.strip_prefix('~')) {
            (_, Some(particle)) => PieceKind::Particle(particle),
            ([b'{', digit, b'}'], _) => PieceKind::Slot(usize::from(digit - b'0')),
            (b",", _) => PieceKind::Comma,
            _ => {
                let after_slash = text.rsplit('/').next().unwrap_or(text);
                let before_noun = after_slash.split('|').next().unwrap_or(text);
                PieceKind::Word {
                    forms: text.split(['|', '/']).collect(),
                    before_noun,
                }
            }
        };
        Self {
            kind,
            joined: written.starts_with('+'),
        }
    }

    /// Every way to write it, if it is a keyword.
    pub fn forms(&self) -> Option<&[&'static str]> {
        match &self.kind {
            PieceKind::Word { forms, .. } => Some(forms),
            _ => None,
        }
    }

    /// Its number, if it is a slot.
    pub fn slot(&self) -> Option<usize> {
        match self.kind {
            PieceKind::Slot(slot) => Some(slot),
            _ => None,
        }
    }
}
