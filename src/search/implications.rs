//! What one test says of another, where the variables of an abstraction do not show it.
//!
//! A text that contains "red wine" contains "wine". A list that has an entry above 75 has one above
//! 50, and is not empty. Each such fact rules out some situations that no real submission has.

use std::collections::BTreeMap;

use biodivine_lib_bdd::Bdd;
use rustc_hash::FxHashSet;

use super::abstraction::{Abstraction, StandInTest};
use super::entries_or_self;
use super::keys::Key;
use super::logic::TruthSets;
use super::sketch::{QuantifierSketch, TestSketch};
use crate::program::Check;
use crate::syntax::tree::Relation;
use crate::value::{Type, Value, text};

/// With more constants than this, `is in` says nothing of the other tests of its value.
const MAX_CONSTANTS_TRIED: usize = 64;

impl Abstraction<'_> {
    /// Whether it is proved that no real item and submission are in `set`.
    pub fn is_impossible(&self, set: &Bdd) -> bool {
        set.is_false()
            || self
                .without_impossible(set)
                .is_some_and(|rest| rest.is_false())
    }

    fn without_impossible(&self, set: &Bdd) -> Option<Bdd> {
        let mut impossible = Vec::new();
        self.rule_out_by_tests(&mut impossible)?;
        self.rule_out_by_lists(&mut impossible)?;
        let mut rest = set.clone();
        for situations in impossible.iter().filter(|it| !it.is_false()) {
            rest = self.logic.and_not(&rest, situations)?;
            if rest.is_false() {
                break;
            }
        }
        Some(rest)
    }

    /// Compares the tests that one value has against constants, two by two.
    fn rule_out_by_tests(&self, impossible: &mut Vec<Bdd>) -> Option<()> {
        let mut by_value: BTreeMap<Key, Vec<(&TestSketch, TruthSets)>> = BTreeMap::new();
        let mut seen = FxHashSet::default();
        for sketch in &self.book.tests {
            let is_against_constant = sketch.sides[1..].iter().all(|it| it.constant.is_some());
            let is_new = seen.insert((sketch.fallback.variable, sketch.fallback.results.clone()));
            if is_against_constant && is_new && sketch.sides[0].constant.is_none() {
                let truth = self.test_truth(sketch)?;
                by_value
                    .entry(sketch.keys[0])
                    .or_default()
                    .push((sketch, truth));
            }
        }
        for tests in by_value.values() {
            self.logic.budget.spend(tests.len() * tests.len())?;
            for (first, first_truth) in tests {
                for (second, second_truth) in tests {
                    if std::ptr::eq(*first, *second)
                        || (first.operands.is_some() && second.operands.is_some())
                    {
                        continue;
                    }
                    self.rule_out_by_pair(
                        (first, first_truth),
                        (second, second_truth),
                        impossible,
                    )?;
                }
            }
        }
        Some(())
    }

    fn rule_out_by_pair(
        &self,
        (first, first_truth): (&TestSketch, &TruthSets),
        (second, second_truth): (&TestSketch, &TruthSets),
        impossible: &mut Vec<Bdd>,
    ) -> Option<()> {
        let logic = &self.logic;
        let Some(holds) = consequence(first, second) else {
            return Some(());
        };
        // A negative wording fails of a value that is left out, too, which says nothing of it.
        let mut affirmed = if first.test.negative {
            first_truth.fails.clone()
        } else {
            first_truth.holds.clone()
        };
        if first.sides[0].expr.info.optional
            && (first.test.negative || matches!(first.test.check, Check::Empty))
        {
            let presence = first.presences.first().filter(|_| first.is_core);
            let Some(presence) = presence else {
                return Some(());
            };
            affirmed = logic.and(&affirmed, &self.free_truth(presence)?.holds)?;
        }
        let implied = if holds {
            &second_truth.holds
        } else {
            &second_truth.fails
        };
        impossible.push(logic.and_not(&affirmed, implied)?);

        // One search of one value is decided wherever another of the same kind is.
        if !first.is_core
            && Search::of(first)
                .zip(Search::of(second))
                .is_some_and(|(a, b)| a.relation == b.relation)
        {
            impossible.push(logic.xor(
                &logic.undecided(first_truth)?,
                &logic.undecided(second_truth)?,
            )?);
            impossible.push(logic.xor(
                &first_truth.undecided_otherwise,
                &second_truth.undecided_otherwise,
            )?);
        }
        Some(())
    }

    fn rule_out_by_lists(&self, impossible: &mut Vec<Bdd>) -> Option<()> {
        let logic = &self.logic;
        let mut quantifiers = Vec::new();
        let mut seen = FxHashSet::default();
        for sketch in self
            .book
            .quantifiers
            .iter()
            .filter(|it| seen.insert(it.found.variable))
        {
            quantifiers.push((
                sketch,
                self.free_truth(&sketch.found)?,
                self.truth(&sketch.settles)?,
            ));
        }
        let without_entries = self.where_lists_are_empty(impossible)?;
        // What is impossible of any one entry helps to compare two bodies.
        let of_entries = impossible.clone();
        let is_within = |inner: &Bdd, outer: &Bdd| {
            let mut outside = logic.and_not(inner, outer)?;
            for situations in &of_entries {
                if !outside.is_false() {
                    outside = logic.and_not(&outside, situations)?;
                }
            }
            Some(outside.is_false())
        };
        logic.budget.spend(quantifiers.len() * quantifiers.len())?;
        for (first, first_found, first_settles) in &quantifiers {
            if let Some(is_empty) = without_entries.get(&first.list_key) {
                impossible.push(logic.and_not(is_empty, &first_found.fails)?);
            }
            for (second, second_found, second_settles) in &quantifiers {
                if std::ptr::eq(*first, *second) || !has_all_entries(second, first) {
                    continue;
                }
                if is_within(&first_settles.holds, &second_settles.holds)? {
                    impossible.push(logic.and_not(&first_found.holds, &second_found.holds)?);
                }
                if is_within(&second_settles.fails, &first_settles.fails)? {
                    impossible.push(logic.and_not(&second_found.fails, &first_found.fails)?);
                }
            }
        }
        Some(())
    }

    /// For each list that is counted or tested with `is empty`, where it has no entries. Where both
    /// are done, it is `impossible` that they disagree.
    fn where_lists_are_empty(&self, impossible: &mut Vec<Bdd>) -> Option<BTreeMap<Key, Bdd>> {
        let mut sets = Vec::new();
        for sketch in &self.book.tests {
            let is_of_list = matches!(sketch.sides[0].expr.info.ty, Type::List(_));
            if is_of_list && sketch.is_core && matches!(sketch.test.check, Check::Empty) {
                let truth = self.test_truth(sketch)?;
                sets.push((
                    sketch.keys[0],
                    if sketch.test.negative {
                        truth.fails
                    } else {
                        truth.holds
                    },
                ));
            }
        }
        for &(list, count) in &self.book.counts {
            let values = &self.book.tested.all[count].values;
            let is_zero =
                |choices: &[usize]| Some((values[choices[0]] == Value::from(0_i64)).into());
            let truth = self.logic.tabulate(&[self.variables[count]], is_zero);
            sets.extend(truth.map(|truth| (list, truth.holds)));
        }
        let mut by_list = BTreeMap::new();
        for (list, set) in sets {
            let first: &mut Bdd = by_list.entry(list).or_insert_with(|| set.clone());
            impossible.push(self.logic.xor(first, &set)?);
        }
        Some(by_list)
    }
}

/// Whether the list of `wider` has every entry that the list of `narrower` has.
fn has_all_entries(wider: &QuantifierSketch, narrower: &QuantifierSketch) -> bool {
    let entries = |it: &QuantifierSketch<'_>| -> Option<FxHashSet<Value>> {
        Some(it.list.constant?.as_list()?.iter().cloned().collect())
    };
    wider.list_key == narrower.list_key
        || entries(narrower)
            .zip(entries(wider))
            .is_some_and(|(few, many)| few.is_subset(&many))
}

/// Whether `second` holds or fails where the positive wording of `first` holds of a value that is
/// there, if that is known. Both test one value.
fn consequence(first: &TestSketch, second: &TestSketch) -> Option<bool> {
    let is_text = first.sides[0].expr.info.ty.is_textual();
    if matches!(first.test.check, Check::Empty) {
        let is_of_words =
            Search::of(second).is_some_and(|it| it.sought.iter().all(|it| is_plain(it)));
        return (is_text && is_of_words).then_some(second.test.negative);
    }
    let search = Search::of(first)?;
    if is_text && search.is_exact() && search.sought.len() <= MAX_CONSTANTS_TRIED {
        return result_on_each(&search.sought, second);
    }
    let is_implied = search.implies(&Search::of(second)?, is_text);
    is_implied.then_some(!second.test.negative)
}

/// What `test` comes to on all of `texts`, if it is the same on each.
fn result_on_each(texts: &[&str], test: &TestSketch) -> Option<bool> {
    // A valid address may be no longer so once it is composed in another way.
    if matches!(test.test.check, Check::Valid(_)) {
        return None;
    }
    let stand_in = StandInTest::of(test)?;
    let right = test.sides.get(1).and_then(|side| side.constant);
    let result = |text: &&str| stand_in.holds_of(&[Value::from(*text), right.cloned().into()]);
    let mut results = texts.iter().map(result);
    let first = results.next()??;
    results.all(|other| other == Some(first)).then_some(first)
}

/// A test that looks in a value for any of some texts.
struct Search<'a> {
    /// `is in` is an `equals` with several texts.
    relation: Relation,
    sought: Vec<&'a str>,
    ignoring_case: bool,
}

impl<'a> Search<'a> {
    fn of(sketch: &TestSketch<'a>) -> Option<Self> {
        use Relation::{Contains, ContainsWord, EndsWith, Equals, In, StartsWith};
        let Check::Against(relation, ..) = sketch.test.check else {
            return None;
        };
        let constant = sketch.sides.get(1)?.constant?;
        let (relation, sought) = match relation {
            In => (Equals, entries_or_self(constant)),
            Equals | Contains | ContainsWord | StartsWith | EndsWith => {
                (relation, std::slice::from_ref(constant))
            }
            _ => return None,
        };
        Some(Self {
            relation,
            sought: sought.iter().map(Value::as_text).collect::<Option<_>>()?,
            ignoring_case: sketch.test.ignoring_case,
        })
        .filter(|search| !search.sought.is_empty())
    }

    fn is_exact(&self) -> bool {
        self.relation == Relation::Equals && !self.ignoring_case
    }

    /// Whether `other` finds something wherever this does. Unless the value `is_text`, it may be a
    /// list, in which only whole entries are found.
    fn implies(&self, other: &Self, is_text: bool) -> bool {
        if self.ignoring_case && !other.ignoring_case {
            return false;
        }
        let comparable = |texts: &[&'a str]| -> FxHashSet<_> {
            texts
                .iter()
                .map(|it| text::comparable(it, other.ignoring_case))
                .collect()
        };
        let [found, wanted] = [&self.sought, &other.sought].map(|texts| comparable(texts));
        if other.relation == Relation::Equals {
            return self.relation == Relation::Equals && found.is_subset(&wanted);
        }
        // These few letters stay apart from some accents after them, and their folded forms do not.
        let gains_accent = self.ignoring_case != other.ignoring_case
            && self
                .sought
                .iter()
                .any(|it| it.ends_with(['i', 'H', 'I', 'J', 'T', 'W', 'Y']));
        let Some(wanted) = wanted
            .iter()
            .next()
            .filter(|it| is_plain(it) && !gains_accent)
        else {
            return false;
        };
        let has_wanted = |found: &str| match (self.relation, other.relation) {
            (ours, theirs) if ours == theirs && found == wanted => true,
            _ if !is_text => false,
            (_, Relation::Contains) => found.contains(&**wanted),
            (Relation::StartsWith, Relation::StartsWith) => found.starts_with(&**wanted),
            (Relation::EndsWith, Relation::EndsWith) => found.ends_with(&**wanted),
            _ => false,
        };
        self.sought.iter().all(|it| is_plain(it)) && found.iter().all(|it| has_wanted(it))
    }
}

/// Whether it is words that no typesetting bears on: Latin letters, digits or Hangul, with single
/// spaces between them.
fn is_plain(sought: &str) -> bool {
    let is_letter = |c: char| c.is_ascii_alphanumeric() || ('가'..='힣').contains(&c);
    sought
        .split(' ')
        .all(|word| !word.is_empty() && word.chars().all(is_letter))
}
