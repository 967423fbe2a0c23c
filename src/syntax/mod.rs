//! Markdown to a tree and back, in English and Korean. Nothing after this knows the locale.
//!
//! [`parse`] has two stages: `markdown` finds the list items that are statements and cuts them into
//! tokens, and `read` parses those into a [`tree`]. [`print`](mod@print) goes the other way. Both
//! directions take their words from the tables in `wording`.

mod codes;
mod cue;
pub(crate) mod facts;
mod format;
mod hangul;
pub(crate) mod hints;
mod markdown;
#[cfg_attr(not(feature = "lsp"), allow(dead_code, unused_imports))]
pub(crate) mod outline;
mod phrase;
pub mod print;
mod read;
pub mod tree;
mod wording;

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::sync::OnceLock;

pub use codes::CODES;
pub use format::format;
pub(crate) use hangul::is_syllable;
pub(crate) use wording::Form;

use self::markdown::ListItem;
use self::read::{BareReading, Observed, Statement};
use crate::diagnostic::{Built, Diagnostic, Source};

/// The largest document, in bytes.
pub const MAX_BYTES: usize = 16 << 20;
/// How deep lists may nest, and how deep a condition or a value may.
pub const MAX_DEPTH: usize = 64;

/// The language that a document's statements are written in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Locale {
    #[default]
    English,
    Korean,
}

/// One thing for each locale.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Localized<T> {
    english: T,
    korean: T,
}

impl<T> Localized<T> {
    pub const fn new(english: T, korean: T) -> Self {
        Self { english, korean }
    }

    #[inline]
    pub fn get(&self, locale: Locale) -> &T {
        match locale {
            Locale::English => &self.english,
            Locale::Korean => &self.korean,
        }
    }
}

/// All that could be read of a document, and what is wrong with the rest.
#[derive(Clone, Debug, Default)]
pub struct Parsed {
    /// The statements that were read without an error.
    pub document: tree::Document,
    /// The language of its first `tangl:` heading.
    pub locale: Locale,
    /// In the order of the text.
    pub diagnostics: Vec<Diagnostic>,
    /// How its bare words were read, if that could make a difference.
    reading: Option<BareReading>,
}

/// Reads a document. Every span is in `file`, as byte offsets in `text`.
///
/// Outside a gate or a turn, bare words are text even if they spell a form such as `today`. What
/// kind of document this is shows only once it is read, so one that has such words is read again.
pub fn parse(text: &str, file: u32) -> Parsed {
    parse_observed(&with_line_feeds(text), file, |_, _, _| ()).parsed
}

/// As [`parse`], with what `observe` makes of each top-level item.
fn parse_observed<T: Send>(
    text: &str,
    file: u32,
    observe: impl Fn(&ListItem<'_>, Option<&Statement>, Locale) -> T + Sync,
) -> Observed<T> {
    let as_quest = read::document(text, file, BareReading::Form, &observe);
    let Parsed {
        document, reading, ..
    } = &as_quest.parsed;
    if reading.is_none() || document.is_gate() || document.is_turn() {
        return as_quest;
    }
    read::document(text, file, BareReading::Text, &observe)
}

/// Reads a gate, a turn, or a document that one of those sees.
pub fn parse_for_quest(text: &str, file: u32) -> Parsed {
    let text = with_line_feeds(text);
    read::document(&text, file, BareReading::Form, |_, _, _| ()).parsed
}

/// What reading gives for the document of this name, which is larger than [`MAX_BYTES`]. A caller
/// that knows the size need not hold the text.
pub fn too_large<T>(name: String) -> Built<T> {
    let source = Source {
        name,
        text: "".into(),
    };
    Built::failed(source, markdown::too_large(0))
}

/// `text` with a line feed for each carriage return that ends a line on its own. No offset moves.
pub fn with_line_feeds(text: &str) -> Cow<'_, str> {
    let bytes = text.as_bytes();
    let mut returns = memchr::memchr_iter(b'\r', bytes);
    if returns.all(|at| bytes.get(at + 1) == Some(&b'\n')) {
        return Cow::Borrowed(text);
    }
    let parts: Vec<_> = text
        .split("\r\n")
        .map(|part| part.replace('\r', "\n"))
        .collect();
    Cow::Owned(parts.join("\r\n"))
}

/// Every way to spell a keyword or a particle in this locale, sorted.
pub fn keywords(locale: Locale) -> &'static [&'static str] {
    static KEYWORDS: Localized<OnceLock<Vec<&str>>> =
        Localized::new(OnceLock::new(), OnceLock::new());
    KEYWORDS.get(locale).get_or_init(|| {
        let words = wording::all().flat_map(|phrase| phrase.words(locale));
        Vec::from_iter(BTreeSet::from_iter(words))
    })
}
