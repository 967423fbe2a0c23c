//! The entries of a list that a quantifier, a filter or a `for each` visits.

use std::borrow::Cow;
use std::rc::Rc;

use super::Evaluator;
use super::doubt::{Doubt, NoValue, join, unusable};
use super::lookup::SHORT_LIST;
use crate::program::{Binding, Condition};
use crate::syntax::facts::WantedKind;
use crate::syntax::tree::{Connective, Quantifier};
use crate::value::{List, Text, Value, text};

/// The most entries that one judgment visits. Lists inside lists multiply, and a reply chooses
/// their lengths.
const MAX_VISITS: usize = 20_000_000;

/// The entry that a binder, the `x` of `any of list as x`, stands for at the moment.
#[derive(Clone, Debug)]
pub struct BoundEntry<'a> {
    pub binding: &'a Binding,
    /// Its position in the binding's list.
    pub index: usize,
    pub value: Value,
}

/// The entry that `name` stands for, and the entries that were bound outside it.
#[inline(always)]
pub fn find_binder<'b, 'a>(
    bound: &'b [BoundEntry<'a>],
    name: &Text,
) -> Option<(&'b BoundEntry<'a>, &'b [BoundEntry<'a>])> {
    let mut rest = bound;
    while let [outer @ .., entry] = rest {
        if text::identical(&entry.binding.name, name) {
            return Some((entry, outer));
        }
        rest = outer;
    }
    None
}

/// Goes through a list, binding each entry in turn as the innermost one.
pub(super) struct EntryCursor<'a, 'v> {
    list: Cow<'v, List>,
    /// The positions to visit, if not all.
    positions: Option<Vec<u32>>,
    bound: BoundEntries<'a>,
    visited: usize,
}

/// The outer entries, and then the current one. Most lists are in no other, and allocate nothing.
enum BoundEntries<'a> {
    Outermost([BoundEntry<'a>; 1]),
    Nested(Vec<BoundEntry<'a>>),
}

impl<'a> EntryCursor<'a, '_> {
    /// Binds the next entry, and returns all that are then bound.
    #[inline(always)]
    pub fn advance(&mut self) -> Option<&[BoundEntry<'a>]> {
        let index = match &self.positions {
            Some(positions) => *positions.get(self.visited)? as usize,
            None => self.visited,
        };
        self.visited += 1;
        self.bind(index)
    }

    /// Binds the entry at `index`, and returns all that are then bound.
    #[inline(always)]
    pub fn bind(&mut self, index: usize) -> Option<&[BoundEntry<'a>]> {
        let bound = match &mut self.bound {
            BoundEntries::Outermost(bound) => bound.as_mut_slice(),
            BoundEntries::Nested(bound) => bound.as_mut_slice(),
        };
        let innermost = bound.last_mut()?;
        // In place where that can be, as moving a value just after it is made stalls the processor.
        match (&mut innermost.value, self.list.get(index)?) {
            (Value::Number(bound), Value::Number(entry)) => *bound = *entry,
            (bound, entry) => *bound = entry.clone(),
        }
        innermost.index = index;
        Some(bound)
    }
}

impl<'a> Evaluator<'a> {
    /// The first entry that settles a quantifier, after the entries bound outside it. That is one
    /// for which `body` holds, or for `all`, one for which it does not.
    pub(super) fn decisive_entry(
        &self,
        quantifier: Quantifier,
        binding: &'a Binding,
        body: &'a Condition,
        outer: &[BoundEntry<'a>],
    ) -> Result<Option<Vec<BoundEntry<'a>>>, Rc<Doubt<'a>>> {
        let sought = quantifier != Quantifier::All;
        let mut entries = self.entries_unless(binding, body, !sought, outer)?;
        // An undecided entry matters only if no later one settles the quantifier.
        let mut undecided = Ok(false);
        while let Some(bound) = entries.advance() {
            match self.truth_inline(body, bound) {
                Ok(truth) if truth == sought => return Ok(Some(bound.to_vec())),
                Ok(_) => {}
                Err(doubt) => {
                    undecided = join(Connective::Or, undecided, || Err(doubt));
                    if undecided.as_ref().is_err_and(|it| it.stops_evaluation()) {
                        break;
                    }
                }
            }
        }
        undecided.map(|_| None)
    }

    /// The entries that a filter keeps, with their positions. One undecided entry leaves the whole
    /// filter undecided.
    pub(super) fn filter_entries(
        &self,
        binding: &'a Binding,
        test: &'a Condition,
        outer: &[BoundEntry<'a>],
    ) -> Result<Vec<(usize, Value)>, Rc<Doubt<'a>>> {
        let mut entries = self.entries_unless(binding, test, false, outer)?;
        let mut kept = Vec::new();
        while let Some(bound) = entries.advance() {
            if self.truth(test, bound)? {
                kept.extend(bound.last().map(|entry| (entry.index, entry.value.clone())));
            }
        }
        Ok(kept)
    }

    /// Every entry of the binding's list.
    pub(super) fn entries<'v>(
        &self,
        binding: &'a Binding,
        outer: &'v [BoundEntry<'a>],
    ) -> Result<EntryCursor<'a, 'v>, Rc<Doubt<'a>>> {
        let list = self.bound_list(binding, outer)?;
        self.cursor(binding, list, None, outer)
    }

    /// The entries of the binding's list, less any for which an index shows that `body` comes to
    /// `skipped`.
    #[inline(always)]
    fn entries_unless<'v>(
        &self,
        binding: &'a Binding,
        body: &'a Condition,
        skipped: bool,
        outer: &'v [BoundEntry<'a>],
    ) -> Result<EntryCursor<'a, 'v>, Rc<Doubt<'a>>> {
        let list = self.bound_list(binding, outer)?;
        let positions = if list.len() > SHORT_LIST {
            self.candidates(binding, &list, body, skipped, outer)
        } else {
            None
        };
        self.cursor(binding, list, positions, outer)
    }

    /// An optional list that was left out has no entries.
    #[inline(always)]
    fn bound_list<'v>(
        &self,
        binding: &'a Binding,
        outer: &'v [BoundEntry<'a>],
    ) -> Result<Cow<'v, List>, Rc<Doubt<'a>>> {
        match self.value(&binding.list, outer) {
            Ok(Cow::Borrowed(Value::List(list))) => Ok(Cow::Borrowed(list)),
            Ok(Cow::Owned(Value::List(list))) => Ok(Cow::Owned(list)),
            Ok(other) => Err(unusable(&binding.list, &other, WantedKind::List, outer)),
            Err(NoValue::Omitted) => Ok(Cow::Owned(List::new())),
            Err(NoValue::Doubt(doubt)) => Err(doubt),
        }
    }

    /// Counts the entries against [`MAX_VISITS`] before any is visited.
    #[inline(always)]
    fn cursor<'v>(
        &self,
        binding: &'a Binding,
        list: Cow<'v, List>,
        positions: Option<Vec<u32>>,
        outer: &[BoundEntry<'a>],
    ) -> Result<EntryCursor<'a, 'v>, Rc<Doubt<'a>>> {
        let count = positions.as_ref().map_or(list.len(), Vec::len);
        self.visits.set(self.visits.get().saturating_add(count));
        if self.visits.get() > MAX_VISITS {
            let wanted = WantedKind::ShorterList {
                max_visits: MAX_VISITS,
            };
            let list = Value::List(list.into_owned());
            return Err(unusable(&binding.list, &list, wanted, outer));
        }
        // This is overwritten as each entry is bound.
        let current = [BoundEntry {
            binding,
            index: 0,
            value: Value::Null,
        }];
        let bound = if outer.is_empty() {
            BoundEntries::Outermost(current)
        } else {
            BoundEntries::Nested([outer, &current].concat())
        };
        Ok(EntryCursor {
            list,
            positions,
            bound,
            visited: 0,
        })
    }
}
