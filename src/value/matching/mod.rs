//! The one comparison behind every test that looks for words.
//!
//! Both texts are first [folded](fold) to what a keyboard would type. That cannot settle spaces and
//! hyphens: one at a line's end may or may not belong to the word. So the search runs on the other
//! characters, the *marks*, and each place where they agree is then checked [gap by gap](gap), and
//! [at both ends](bounds).

mod bounds;
mod fold;
mod folded;
mod gap;
mod marks;
mod samples;

use std::cell::{Cell, RefCell};
use std::hash::{Hash, Hasher};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::{Text, skim, text};
use folded::FoldedText;

/// A shorter text is folded again for each search. This is more than a [`Text`] holds inline, so
/// the clones of a cached one share their bytes.
const MIN_CACHED_BYTES: usize = 128;
/// Computed texts can be many, and the cache keeps each one alive.
const MAX_CACHED_BYTES: usize = 64 << 20;
/// A longer text is worth folding once, even if it is plain.
const MAX_DIRECT_BYTES: usize = 4096;

/// Where in a text the sought words must stand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Placement {
    Anywhere,
    Start,
    End,
    /// Between two boundaries of words.
    Word,
    /// Between two boundaries of words and numbers, however its punctuation is spaced.
    Quotation,
}

/// Looks for words in texts. One is made for each judgment, so that a long text is folded only
/// once.
#[derive(Default)]
pub struct Matcher {
    cache: RefCell<FxHashMap<CacheKey, Rc<FoldedText>>>,
    cached_bytes: Cell<usize>,
}

/// A long text, and how it is to be folded.
///
/// Two keys are equal if they hold clones of one text, which share their bytes. To hash the content
/// instead would read a whole book again for every quotation that is sought in it. As the key owns
/// its text, no other can come to have the same bytes in memory.
struct CacheKey {
    text: Text,
    ignore_case: bool,
}

impl PartialEq for CacheKey {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.text.as_str(), other.text.as_str())
            && self.ignore_case == other.ignore_case
    }
}

impl Eq for CacheKey {}

impl Hash for CacheKey {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::ptr::hash(self.text.as_str(), state);
    }
}

impl Matcher {
    /// Whether `sought` stands in `whole`. Sought text with no letter or digit is matched exactly.
    #[inline]
    pub fn finds(
        &self,
        whole: &Text,
        sought: &str,
        placement: Placement,
        ignore_case: bool,
    ) -> bool {
        if placement == Placement::Anywhere
            && !ignore_case
            && whole.len() <= MAX_DIRECT_BYTES
            && let Some(is_found) = contains_unfolded(whole.as_bytes(), sought.as_bytes())
        {
            return is_found;
        }
        self.finds_folded(whole, sought, placement, ignore_case)
    }

    #[inline(never)]
    fn finds_folded(
        &self,
        whole: &Text,
        sought: &str,
        placement: Placement,
        ignore_case: bool,
    ) -> bool {
        let sought = if placement == Placement::Quotation {
            sought.trim()
        } else {
            sought
        };
        if !fold::has_words(sought) {
            return finds_exactly(&text::nfc(whole), &text::nfc(sought), placement);
        }
        let is_direct = placement != Placement::Quotation && whole.len() <= MAX_DIRECT_BYTES;
        if is_direct && is_plain(whole) && is_plain(sought) {
            let whole = text::comparable(whole, ignore_case);
            return finds_exactly(&whole, &text::comparable(sought, ignore_case), placement);
        }
        let sought = FoldedText::new(sought, ignore_case);
        self.folded(whole, ignore_case).finds(&sought, placement)
    }

    /// How many times `sought` stands in `whole`, without overlapping itself.
    pub fn count(&self, whole: &Text, sought: &str) -> usize {
        if fold::has_words(sought) {
            self.folded(whole, false)
                .count(&FoldedText::new(sought, false))
        } else {
            text::nfc(whole).matches(&*text::nfc(sought)).count()
        }
    }

    fn folded(&self, whole: &Text, ignore_case: bool) -> Rc<FoldedText> {
        let fold = || Rc::new(FoldedText::new(whole, ignore_case));
        if whole.len() < MIN_CACHED_BYTES {
            return fold();
        }
        let key = CacheKey {
            text: whole.clone(),
            ignore_case,
        };
        let mut cache = self.cache.borrow_mut();
        if let Some(folded) = cache.get(&key) {
            return folded.clone();
        }
        if self.cached_bytes.get() > MAX_CACHED_BYTES {
            cache.clear();
            self.cached_bytes.set(0);
        }
        self.cached_bytes.set(self.cached_bytes.get() + whole.len());
        let folded = fold();
        cache.insert(key, folded.clone());
        folded
    }
}

/// Whether `whole` contains `sought`, if that shows before anything that folding could change. Of
/// printable ASCII it changes only runs of spaces, which matter only if `sought` has a space.
#[inline]
fn contains_unfolded(whole: &[u8], sought: &[u8]) -> Option<bool> {
    let &[sought_first, sought_second, ..] = sought else {
        return None;
    };
    let mut space = 0;
    let mut next = 0;
    for &byte in sought.iter().rev() {
        if may_fold(byte, next, b' ') {
            return None;
        }
        if byte == b' ' {
            space = byte;
        }
        next = byte;
    }
    let is_stop = |first: u8, second: u8| {
        ((first == sought_first) & (second == sought_second)) | may_fold(first, second, space)
    };
    let mut rest = whole;
    while let Some(at) = skim::find_pair(rest, is_stop) {
        rest = &rest[at..];
        if let Some(after) = rest.strip_prefix(sought) {
            // An accent that follows would change the last letter.
            return after.first().is_none_or(u8::is_ascii).then_some(true);
        }
        if may_fold(rest[0], rest.get(1).map_or(0, |it| *it), space) {
            return None;
        }
        rest = &rest[1..];
    }
    Some(false)
}

/// Whether `first` is not printable ASCII, or begins a run of `space`. That is zero where runs of
/// spaces do not matter.
#[inline(always)]
fn may_fold(first: u8, second: u8, space: u8) -> bool {
    !is_printable(first) | ((first == space) & (second == space))
}

/// As a signed number, a byte of any character beyond ASCII is negative.
#[inline(always)]
fn is_printable(byte: u8) -> bool {
    byte.cast_signed() >= 0x20
}

/// Searches texts that need no folding.
fn finds_exactly(whole: &str, sought: &str, placement: Placement) -> bool {
    match placement {
        Placement::Anywhere => whole.contains(sought),
        Placement::Start => whole.starts_with(sought),
        Placement::End => whole.ends_with(sought),
        Placement::Quotation => !text::is_blank(sought) && whole.contains(sought),
        Placement::Word => {
            let is_boundary = |at: usize| !bounds::splits_word(bounds::TextCut::new(whole, at));
            let is_word_at = |at: usize| {
                whole[at..].starts_with(sought) && is_boundary(at) && is_boundary(at + sought.len())
            };
            // By its first character, since `match_indices` would miss occurrences that overlap.
            let Some(first) = sought.chars().next() else {
                return false;
            };
            whole.match_indices(first).any(|(at, _)| is_word_at(at))
        }
    }
}

/// Whether folding would leave the text as it is, and it has no outer space to pass over.
fn is_plain(text: &str) -> bool {
    let first_change = skim::find_pair(text.as_bytes(), |first, second| {
        may_fold(first, second, b' ')
    });
    first_change.is_none() && text.trim_ascii().len() == text.len()
}
