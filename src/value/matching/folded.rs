//! A folded text, and the search of one for another.
//!
//! A search starts as a scan. Once scans have cost about as much as an index would, the index is
//! built: first the cheap one of [samples](super::samples), and then, if strings are too short for
//! that or the text too repetitive, a sorted list of its words. So no index is paid for unless it
//! is needed, and many quotations in a long text take no quadratic time.

use std::cell::{Cell, OnceCell};

use memchr::memmem::Finder;

use super::Placement;
use super::bounds::{self, TextCut};
use super::fold::fold;
use super::gap::{Gap, is_gap, plain_spelling};
use super::marks::Marks;
use super::samples::SampleIndex;

/// Sampling a text costs about as much as scanning it this many times.
const SCANS_BEFORE_SAMPLING: usize = 2;
/// Sorting its words costs about as much as scanning it this many times.
const SCANS_BEFORE_SORTING: usize = 256;
/// Trying one position costs about as much as scanning this many bytes.
const TRIAL_COST: usize = 128;
/// How many bytes the words are sorted by, so that a text that repeats itself sorts quickly too.
const SORT_KEY_BYTES: usize = 256;

/// A text made ready to be searched, or to be sought. Positions count bytes of `marks`.
pub struct FoldedText {
    folded: String,
    marks: Marks,
    /// What all searches together have cost, in bytes scanned.
    cost: Cell<usize>,
    samples: OnceCell<SampleIndex>,
    /// Each position at which a word could start, sorted by what follows it.
    sorted_words: OnceCell<Vec<u32>>,
}

/// A folded text that is sought, in three parts.
struct SoughtParts<'s> {
    leading: Gap<'s>,
    /// From its first mark to its last.
    middle: &'s str,
    trailing: &'s str,
}

impl FoldedText {
    pub fn new(text: &str, ignore_case: bool) -> Self {
        let folded = fold(text, ignore_case);
        Self {
            marks: Marks::of(&folded),
            folded,
            cost: Cell::new(0),
            samples: OnceCell::new(),
            sorted_words: OnceCell::new(),
        }
    }

    /// Whether `sought`, which must have a mark, stands in this text.
    pub fn finds(&self, sought: &Self, placement: Placement) -> bool {
        let (own, marks) = (&self.marks.bytes, &sought.marks.bytes);
        let parts = sought.parts();
        let fits = |at: usize| self.fits(&parts, at, placement);
        match placement {
            Placement::Start => own.starts_with(marks) && fits(0),
            Placement::End => own.ends_with(marks) && fits(own.len() - marks.len()),
            Placement::Word | Placement::Quotation if self.has_cost(SCANS_BEFORE_SORTING) => {
                self.sorted_positions(marks).any(fits)
            }
            _ => match self.sampled_positions(marks) {
                Some(mut positions) => positions.any(fits),
                None => self.scan(marks, fits),
            },
        }
    }

    /// The occurrences of `sought`, which must have a mark, that do not overlap.
    pub fn count(&self, sought: &Self) -> usize {
        let marks = &sought.marks.bytes;
        let parts = sought.parts();
        let mut free_from = 0;
        let mut is_occurrence = |at: &usize| {
            let is_counted = *at >= free_from && self.fits(&parts, *at, Placement::Anywhere);
            if is_counted {
                free_from = at + marks.len();
            }
            is_counted
        };
        let Some(positions) = self.sampled_positions(marks) else {
            self.add_cost(self.marks.bytes.len());
            return self.positions(marks).filter(is_occurrence).count();
        };
        let mut positions = Vec::from_iter(positions);
        positions.sort_unstable();
        positions.retain(&mut is_occurrence);
        positions.len()
    }

    fn has_cost(&self, scans: usize) -> bool {
        self.cost.get() / scans > self.marks.bytes.len()
    }

    fn add_cost(&self, bytes: usize) {
        self.cost.set(self.cost.get().saturating_add(bytes));
    }

    /// Every position of `marks`, overlapping ones too.
    fn positions(&self, marks: &[u8]) -> impl Iterator<Item = usize> {
        let finder = Finder::new(marks);
        let mut start = 0;
        std::iter::from_fn(move || {
            let at = start + finder.find(self.marks.bytes.get(start..)?)?;
            start = at + 1;
            Some(at)
        })
    }

    fn scan(&self, marks: &[u8], fits: impl Fn(usize) -> bool) -> bool {
        let mut tried = self.positions(marks).inspect(|_| self.add_cost(TRIAL_COST));
        let found = tried.find(|at| fits(*at));
        self.add_cost(found.unwrap_or(self.marks.bytes.len()));
        found.is_some()
    }

    /// As [`Self::positions`], in no order, unless a scan would be quicker.
    fn sampled_positions(&self, marks: &[u8]) -> Option<impl Iterator<Item = usize>> {
        if marks.len() < SampleIndex::MIN_SOUGHT_BYTES || !self.has_cost(SCANS_BEFORE_SAMPLING) {
            return None;
        }
        let own = &self.marks.bytes;
        let samples = self.samples.get_or_init(|| SampleIndex::new(own));
        let (candidates, count) = samples.candidates(marks);
        if count > own.len() / TRIAL_COST {
            return None;
        }
        // Hashing alone leaves a few candidates, which no other index would spare.
        self.add_cost(count.saturating_sub(marks.len()) * TRIAL_COST);
        Some(candidates.filter(move |at| own[*at..].starts_with(marks)))
    }

    /// As [`Self::positions`], in no order, and only where a word could start.
    fn sorted_positions(&self, marks: &[u8]) -> impl Iterator<Item = usize> {
        let own = &self.marks.bytes;
        let key_at = |at: u32| sort_key(&own[at as usize..]);
        let words = self.sorted_words.get_or_init(|| {
            let mut starts = self.word_starts();
            starts.sort_unstable_by_key(|at| key_at(*at));
            starts
        });
        let key = sort_key(marks);
        let first = words.partition_point(|at| key_at(*at) < key);
        let alike = words[first..]
            .iter()
            .take_while(move |at| key_at(**at).starts_with(key));
        alike
            .map(|at| *at as usize)
            .filter(move |at| own[*at..].starts_with(marks))
    }

    fn word_starts(&self) -> Vec<u32> {
        let mut starts = Vec::new();
        let mut at = 0;
        let mut follows_letter = false;
        for c in self.folded.chars() {
            if !is_gap(c) {
                if !(follows_letter && c.is_ascii_alphabetic()) {
                    starts.push(at);
                }
                at += c.len_utf8() as u32;
            }
            follows_letter = c.is_ascii_alphabetic();
        }
        starts
    }

    fn parts(&self) -> SoughtParts<'_> {
        let leading = Gap::at(&self.folded, 0);
        let rest = &self.folded[leading.end..];
        let (middle, trailing) = rest.split_at(rest.trim_end_matches(is_gap).len());
        SoughtParts {
            leading,
            middle,
            trailing,
        }
    }

    /// Whether `sought` stands at `at`, given that its marks do.
    fn fits(&self, sought: &SoughtParts, at: usize, placement: Placement) -> bool {
        let start = self.marks.offset(&self.folded, at);
        self.end_if_gaps_agree(sought, start, placement)
            .is_some_and(|end| self.ends_fit(sought, start, end, placement))
    }

    /// Where the last mark of `sought` ends if its first is at the offset `start`, provided that
    /// the gaps between them agree.
    fn end_if_gaps_agree(
        &self,
        sought: &SoughtParts,
        start: usize,
        placement: Placement,
    ) -> Option<usize> {
        let own = &self.folded;
        let mut end = start;
        let mut rest = sought.middle;
        loop {
            // As the marks are the same, the two can differ only in a gap.
            let pairs = own[end..].bytes().zip(rest.bytes());
            let same = rest.floor_char_boundary(pairs.take_while(|(a, b)| a == b).count());
            if same == rest.len() {
                return Some(end + same);
            }
            let before_gap = rest[..same].trim_end_matches(is_gap).len();
            let rest_start = sought.leading.end + sought.middle.len() - rest.len();
            let own_gap = Gap::at(own, end + before_gap);
            let other = Gap::at(sought.leading.folded, rest_start + before_gap);
            let agrees = own_gap.reads_as(other)
                || placement == Placement::Quotation && own_gap.is_respaced(other);
            if !agrees {
                return None;
            }
            end = own_gap.end;
            rest = &rest[other.end - rest_start..];
        }
    }

    /// Whether any gaps at the ends of `sought` are here too, around the offsets of its first mark
    /// and of the end of its last, and it then stands as `placement` asks.
    fn ends_fit(
        &self,
        sought: &SoughtParts,
        start: usize,
        end: usize,
        placement: Placement,
    ) -> bool {
        let before = self.folded[..start].chars().rev();
        let Some(lead) = shared_length(before, plain_spelling(sought.leading.text()).rev()) else {
            return false;
        };
        let after = self.folded[end..].chars();
        let Some(trail) = shared_length(after, plain_spelling(sought.trailing)) else {
            return false;
        };
        let start = start - lead;
        let end = end + trail;
        let cut = |offset| TextCut::new(&self.folded, offset);
        match placement {
            Placement::Anywhere => true,
            Placement::Start => self.folded[..start].trim().is_empty(),
            Placement::End => self.folded[end..].trim().is_empty(),
            Placement::Word => !bounds::splits_word(cut(start)) && !bounds::splits_word(cut(end)),
            Placement::Quotation => {
                bounds::may_start_quotation(cut(start)) && bounds::may_end_quotation(cut(end))
            }
        }
    }
}

fn sort_key(marks: &[u8]) -> &[u8] {
    marks.get(..SORT_KEY_BYTES).unwrap_or(marks)
}

/// How many bytes of `text` the `sought` spelling of a gap takes up, if the text begins with it.
fn shared_length(
    mut text: impl Iterator<Item = char>,
    sought: impl Iterator<Item = char>,
) -> Option<usize> {
    let mut length = 0;
    for wanted in sought {
        length += text
            .next()
            .filter(|c| is_gap(*c) && c.is_whitespace() == wanted.is_whitespace())?
            .len_utf8();
    }
    Some(length)
}
