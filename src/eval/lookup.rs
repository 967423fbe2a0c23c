//! Look-ups in a long list, by an index where that gives the same answer as a search.
//!
//! A quantifier or a filter that matches on a field need not visit the entries whose field differs:
//! for them its condition is settled, whatever else it tests. Entries whose field cannot be
//! compared are still visited, so what was undecided stays so.

use std::sync::{Arc, OnceLock};

use super::doubt::NoValue;
use super::operand::is_comparable;
use super::{BoundEntry, Evaluator};
use crate::program::{Binding, Check, Condition, ConditionKind, Expr, ExprKind, Origins, Test};
use crate::syntax::tree::{Connective, Relation};
use crate::value::{Members, Value};

/// Lists up to this long are searched from the start.
pub(super) const SHORT_LIST: usize = 16;

/// Indexing a list costs about as much as searching it this many times.
const SEARCHES_BEFORE_INDEX: usize = 16;

/// A test that searches a list.
#[derive(Clone, Copy)]
pub(super) struct Lookup<'a> {
    pub test_id: u32,
    pub list: &'a Expr,
    /// Where the index is kept if the list is the same in every judgment.
    pub lasting_index: &'a OnceLock<Arc<Members>>,
    /// Whether a quantifier around the test will make it again.
    pub recurs: bool,
}

/// A test that something of each entry, its `key`, equals a `sought` value that no entry changes.
struct KeyTest<'a> {
    id: u32,
    test: &'a Test,
    key: &'a Expr,
    sought: &'a Expr,
    lasting_index: &'a OnceLock<Arc<Members>>,
}

impl<'a> Evaluator<'a> {
    /// The index for `lookup`, if it will be used more than once.
    pub(super) fn index(
        &self,
        lookup: Lookup<'a>,
        build: impl FnOnce() -> Members,
    ) -> Option<Arc<Members>> {
        let info = &lookup.list.info;
        let varies_by_entry = info.binders != 0;
        if varies_by_entry {
            return None;
        }
        let build = || Arc::new(build());
        // A constant, or a file that was read as the document loaded, is the same in every
        // judgment. A file ground is not, and is kept out by also coming from `GROUND`.
        if Origins::FILE.contains(info.origins) {
            return Some(lookup.lasting_index.get_or_init(build).clone());
        }
        if !lookup.recurs {
            return None;
        }
        Some(self.cached(|cache| &mut cache.indexes, lookup.test_id, build))
    }

    /// Counts one more search by this test, and says whether an index would have paid by now.
    pub(super) fn has_searched_often(&self, test_id: u32) -> bool {
        let mut cache = self.cache.borrow_mut();
        let searches = cache.searches.entry(test_id).or_default();
        *searches += 1;
        *searches > SEARCHES_BEFORE_INDEX
    }

    /// Whether a list holds a value, if an earlier judgment indexed it. The list is then not
    /// computed again.
    pub(super) fn indexed_membership(
        &self,
        test: &'a Test,
        bound: &[BoundEntry<'a>],
    ) -> Option<bool> {
        let (sought, index) = match &test.check {
            Check::Against(Relation::In, _, index) => (&test.left, index.get()?),
            Check::Against(Relation::Contains, right, index) => (right, index.get()?),
            _ => return None,
        };
        let sought = self.value(sought, bound).ok()?;
        if !is_comparable(&sought) {
            return None;
        }
        index.contains(&sought)
    }

    /// The positions in `list` that must be visited, if an index can tell. At every other one,
    /// `body` surely comes to `elsewhere`.
    pub(super) fn candidates(
        &self,
        binding: &'a Binding,
        list: &[Value],
        body: &'a Condition,
        elsewhere: bool,
        outer: &[BoundEntry<'a>],
    ) -> Option<Vec<u32>> {
        // A host must be asked about every entry, in order.
        if body.origins.intersects(Origins::HOST | self.assumed) {
            return None;
        }
        let mut tests = Vec::new();
        collect_key_tests(body, elsewhere, binding, &mut tests);

        // Any one of the tests would do, so take the one that leaves the fewest entries.
        let mut narrowest: Option<(Arc<Members>, Value)> = None;
        let mut fewest = usize::MAX;
        for key_test in tests {
            let test = key_test.test;
            let sought = match self.value(key_test.sought, outer) {
                Ok(value) if is_comparable(&value) => value.into_owned(),
                // Nothing equals a field that was left out.
                Err(NoValue::Omitted) if !test.negative => return Some(Vec::new()),
                _ => continue,
            };
            let lookup = Lookup {
                test_id: key_test.id,
                list: &binding.list,
                lasting_index: key_test.lasting_index,
                recurs: !outer.is_empty(),
            };
            let index = self.index(lookup, || {
                Members::new(&self.keys(binding, list, key_test.key), test.ignoring_case)
            })?;
            let count = index.candidate_count(&sought);
            if count < fewest {
                fewest = count;
                narrowest = Some((index, sought));
            }
            if count <= SHORT_LIST {
                break;
            }
        }
        narrowest.map(|(index, sought)| index.candidates(&sought))
    }

    /// The `key` of each entry, or null where it has none.
    fn keys(&self, binding: &'a Binding, list: &[Value], key: &'a Expr) -> Vec<Value> {
        let key_of = |(index, entry): (usize, &Value)| {
            let entry = BoundEntry {
                binding,
                index,
                value: entry.clone(),
            };
            self.value_or_null(key, &[entry]).unwrap_or_default()
        };
        list.iter().enumerate().map(key_of).collect()
    }
}

/// Adds each test in `condition` whose sides need only differ for the whole to be `outcome`.
fn collect_key_tests<'a>(
    condition: &'a Condition,
    outcome: bool,
    binding: &Binding,
    tests: &mut Vec<KeyTest<'a>>,
) {
    match &condition.kind {
        ConditionKind::Not(inner) => collect_key_tests(inner, !outcome, binding, tests),
        ConditionKind::List(list) => {
            // A list is folded from the top. So `a or b and c` is made false by `c` alone, but not
            // by `a` or `b`: only what follows the last other connective can settle it.
            let settling = if outcome {
                Connective::Or
            } else {
                Connective::And
            };
            let last_other = list
                .iter()
                .rposition(|(connective, _)| *connective != settling);
            // The first member's connective joins it to nothing.
            let first = last_other.filter(|at| *at > 0).map_or(0, |at| at + 1);
            for (_, member) in &list[first..] {
                collect_key_tests(member, outcome, binding, tests);
            }
        }
        ConditionKind::Test(test) if test.negative == outcome => {
            let Check::Against(Relation::Equals, right, lasting_index) = &test.check else {
                return;
            };
            for (key, sought) in [(&test.left, right), (right, &test.left)] {
                let share_a_binder = key.info.binders & sought.info.binders != 0;
                if is_of_entry_alone(key, binding) && !share_a_binder {
                    tests.push(KeyTest {
                        id: condition.id,
                        test,
                        key,
                        sought,
                        lasting_index,
                    });
                }
            }
        }
        _ => {}
    }
}

/// Whether a value is computed from the binding's entry and nothing else that varies, such as
/// `p`, `lower case of p.sku` or `p.price plus 0`.
fn is_of_entry_alone(value: &Expr, binding: &Binding) -> bool {
    match &value.kind {
        ExprKind::Binder(name) => *name == binding.name,
        ExprKind::Field(operand, _) | ExprKind::Unary(_, operand) => {
            is_of_entry_alone(operand, binding)
        }
        ExprKind::Binary(_, first, second) => {
            is_of_entry_alone(first, binding) && matches!(second.kind, ExprKind::Constant(..))
        }
        _ => false,
    }
}
