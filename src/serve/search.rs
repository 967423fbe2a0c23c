//! The Items view: finding items by their state, their review, their root causes and their words.
//!
//! The Log's tables answer for the first two. For the rest the items are read in order, and a
//! search that has not filled its page in a moment pauses, to be taken up by the next request. So
//! no request is long, and a search that nobody waits for ends by itself.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use regex::{Regex, RegexBuilder};
use serde::Serialize;
use unicode_normalization::UnicodeNormalization;

use super::routes::{Asked, malformed};
use super::workbench::Workbench;
use crate::Result;
use crate::log::{Browsing, Log, ReviewFilter, ReviewState, StoredItem, Tally};
use crate::page::leaves::{TextCutter, each_scalar};
use crate::page::story::{ItemRow, ReadItem};
use crate::page::{MAX_CELL_CHARS, cell};
use crate::runner::normalize_key;
use crate::value::{Value, text};

const MAX_ROWS: u32 = 200;
/// The most items that the Log sifts at once, and the most of them that are then read together.
const MAX_STRETCH: u32 = 4096;
const ITEMS_AT_ONCE: usize = 32;
const PAUSE_AFTER: Duration = Duration::from_millis(200);
/// How many leaves of its source and of its answer a row keeps.
const MAX_ROW_LEAVES: usize = 12;

/// What the address of the Items view asks for.
pub struct Search<'a> {
    browsing: Browsing,
    /// The id of the item that the search starts beyond.
    from: Option<i64>,
    limit: u32,
    words: Option<SoughtWords<'a>>,
    cause: &'a str,
    /// Leaves out the items on which this person has decided.
    undecided_by: &'a str,
}

/// What a search found before it ended or paused.
#[derive(Default, Serialize)]
pub struct FoundItems {
    rows: Vec<ItemRow>,
    /// The item whose whole key was sought.
    exact: Option<ItemRow>,
    /// The id to go on from, unless no item is left.
    resume: Option<i64>,
    /// The share of the items that lies behind.
    searched: f64,
    /// How many items match, where the tally knows.
    total: Option<u64>,
}

impl<'a> Search<'a> {
    pub fn of(asked: &'a Asked) -> Result<Self> {
        let before = asked.number("before")?;
        let has_state = !asked.text("state").is_empty();
        Ok(Self {
            browsing: Browsing {
                state: has_state.then(|| asked.choice("state")).transpose()?,
                review: review_filter(asked.text("review"))?,
                only_stale: !asked.text("stale").is_empty(),
                is_backwards: before.is_some(),
            },
            from: before.or(asked.number("after")?),
            limit: asked
                .number("limit")?
                .unwrap_or(MAX_ROWS)
                .clamp(1, MAX_ROWS),
            words: SoughtWords::new(asked.text("q").trim())?,
            cause: asked.text("cause"),
            undecided_by: asked.text("undecided_by"),
        })
    }

    /// Whether an item must be read to know if it matches.
    fn reads_items(&self) -> bool {
        self.words.is_some() || !self.cause.is_empty() || !self.undecided_by.is_empty()
    }

    /// A pattern that rules out most items before any is parsed.
    fn sieve(&self) -> Result<Option<Regex>> {
        // A cause that is too long for a cell ends in an ellipsis.
        let cause = escaped_for_json(self.cause.trim_end_matches('…'));
        match &self.words {
            Some(words) => pattern_for(&[words.typed, &escaped_for_json(words.typed)]).map(Some),
            None if cause.is_empty() => Ok(None),
            None => pattern_for(&[&format!("\"root_cause\":\"{cause}")]).map(Some),
        }
    }

    /// The row of an item that `browsing` allows, if it matches the rest of the search.
    fn row_of(&self, stored: &StoredItem) -> Result<Option<ItemRow>> {
        let item = ReadItem::new(stored)?;
        let mut deciders = item.conclusion.decisions.iter().map(|review| &review.by);
        let is_decided = !self.undecided_by.is_empty()
            && deciders.any(|by| text::same(by, self.undecided_by, true));
        let has_words = match &self.words {
            Some(words) => words.is_in(&item)?,
            None => true,
        };
        let has_cause = self.cause.is_empty() || item.causes().any(|it| cell(it) == self.cause);
        if is_decided || !has_words || !has_cause {
            return Ok(None);
        }
        let mut row = item.row(&mut TextCutter::new(MAX_CELL_CHARS))?;
        row.source.truncate(MAX_ROW_LEAVES);
        row.answer.truncate(MAX_ROW_LEAVES);
        Ok(Some(row))
    }

    /// The item whose key is the sought words, if the filters allow it.
    fn exact(&self, log: &mut Log) -> Result<Option<ItemRow>> {
        let Some(words) = self.words.as_ref().filter(|_| self.from.is_none()) else {
            return Ok(None);
        };
        let Some(item) = log.item(&normalize_key(words.typed))? else {
            return Ok(None);
        };
        match log.browse(self.browsing, item.id - 1, 1)?.pop() {
            Some(allowed) if allowed.id == item.id => self.row_of(&allowed),
            _ => Ok(None),
        }
    }

    fn total(&self, tally: &Tally) -> Option<u64> {
        let Browsing {
            state,
            review,
            only_stale,
            ..
        } = self.browsing;
        let reviews = tally.reviews();
        match (state, review, only_stale) {
            _ if self.reads_items() => None,
            (None, None, false) => Some(tally.total()),
            (None, None, true) => Some(tally.stale()),
            (Some(state), None, false) => Some(tally.in_state(state)),
            (None, Some(review), false) => match review {
                ReviewFilter::In(ReviewState::Waiting) => Some(reviews.waiting),
                ReviewFilter::In(ReviewState::Accepted) => Some(reviews.accepted),
                ReviewFilter::In(ReviewState::Corrected) => Some(reviews.corrected),
                ReviewFilter::In(ReviewState::Rejected) => Some(reviews.rejected),
                ReviewFilter::Decided => Some(reviews.decided()),
                ReviewFilter::Sampled => None,
            },
            _ => None,
        }
    }
}

fn review_filter(name: &str) -> Result<Option<ReviewFilter>> {
    Ok(Some(match name {
        "" => return Ok(None),
        "waiting" => ReviewFilter::In(ReviewState::Waiting),
        "accepted" => ReviewFilter::In(ReviewState::Accepted),
        "corrected" => ReviewFilter::In(ReviewState::Corrected),
        "rejected" => ReviewFilter::In(ReviewState::Rejected),
        "decided" => ReviewFilter::Decided,
        "sampled" => ReviewFilter::Sampled,
        _ => return Err(malformed(format!("`review` cannot be `{name}`"))),
    }))
}

pub fn find(bench: &Workbench, search: &Search) -> Result<FoundItems> {
    bench.with_records(|records| {
        if !records.exists()? {
            return Ok(FoundItems::default());
        }
        let log = records.required_log()?;
        let tally = log.tally()?;
        let exact = search.exact(log)?;
        // The item of a whole key is shown at once, and the rest are looked for afterwards.
        let (rows, resume) = match exact {
            Some(_) => (Vec::new(), Some(0)),
            None => read_on(log, search)?,
        };
        // Ids count the items in scan order, nearly enough for a share.
        let share = (resume.unwrap_or(0) as f64 / tally.total().max(1) as f64).min(1.0);
        Ok(FoundItems {
            rows,
            exact,
            resume,
            searched: if search.browsing.is_backwards {
                1.0 - share
            } else {
                share
            },
            total: search.total(&tally),
        })
    })
}

/// The rows that are found before the search pauses, and the id to go on from.
fn read_on(log: &mut Log, search: &Search) -> Result<(Vec<ItemRow>, Option<i64>)> {
    let started = Instant::now();
    let sieve = search.sieve()?;
    let mut rows = Vec::new();
    let mut from = search.from.unwrap_or(0);
    let mut stretch = search.limit;
    while started.elapsed() < PAUSE_AFTER {
        let sifted = log.sift(search.browsing, from, stretch, sieve.as_ref())?;
        for ids in sifted.kept.chunks(ITEMS_AT_ONCE) {
            for item in log.items_with_ids(ids)? {
                rows.extend(search.row_of(&item)?);
                if rows.len() == search.limit as usize || started.elapsed() > PAUSE_AFTER {
                    return Ok((rows, Some(item.id)));
                }
            }
        }
        let Some(last) = sifted.last else {
            return Ok((rows, None));
        };
        from = last;
        stretch = MAX_STRETCH.min(2 * stretch);
    }
    Ok((rows, Some(from)))
}

/// Words that are sought in an item's key, its fields and its answer, ignoring case.
struct SoughtWords<'a> {
    typed: &'a str,
    in_text: Regex,
}

impl<'a> SoughtWords<'a> {
    fn new(typed: &'a str) -> Result<Option<Self>> {
        if typed.is_empty() {
            return Ok(None);
        }
        let in_text = pattern_for(&[typed])?;
        Ok(Some(Self { typed, in_text }))
    }

    fn is_in(&self, item: &ReadItem) -> Result<bool> {
        let mut is_found = self.in_text.is_match(&item.stored.key);
        let content = item.stored.value()?;
        for value in std::iter::once(&content).chain(&item.conclusion.submission) {
            each_scalar("", value, &mut |_, scalar| {
                is_found |= !scalar.is_null() && self.in_text.is_match(&scalar.to_string());
            });
        }
        Ok(is_found)
    }
}

/// `text` as it stands inside a JSON string.
fn escaped_for_json(text: &str) -> String {
    let json = Value::from(text).to_json();
    json[1..json.len() - 1].to_owned()
}

/// Matches any of the texts, whether their accents and syllables are composed or not.
fn pattern_for(texts: &[&str]) -> Result<Regex> {
    let mut spellings = BTreeSet::new();
    for text in texts {
        spellings.insert(regex::escape(&text.nfc().collect::<String>()));
        spellings.insert(regex::escape(&text.nfd().collect::<String>()));
    }
    let mut pattern = RegexBuilder::new(&Vec::from_iter(spellings).join("|"));
    pattern
        .case_insensitive(true)
        .build()
        .map_err(|_| malformed("the search is too long"))
}
