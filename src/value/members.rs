//! Membership of a list, by search or by index, with the same answers.

use std::collections::HashMap;
use std::mem::{Discriminant, discriminant};

use super::Value;

/// An index of a long list that is searched many times.
#[derive(Debug)]
pub struct Members {
    /// By the value's canonical form.
    groups: HashMap<Value, EqualEntries>,
    /// For each position, the one before it that holds an equal value.
    previous_equal: Vec<Option<u32>>,
    /// The positions of each kind of value.
    kinds: Vec<(Discriminant<Value>, Vec<u32>)>,
    ignore_case: bool,
}

/// The entries that equal one value: the last of them, from which `previous_equal` leads to the
/// rest.
#[derive(Clone, Copy, Debug, Default)]
struct EqualEntries {
    last: Option<u32>,
    count: u32,
}

impl Members {
    /// Indexes `list`.
    pub fn new(list: &[Value], ignore_case: bool) -> Self {
        let mut index = Self {
            groups: HashMap::with_capacity(list.len()),
            previous_equal: Vec::with_capacity(list.len()),
            kinds: Vec::new(),
            ignore_case,
        };
        for (position, entry) in (0..).zip(list) {
            let group = index
                .groups
                .entry(entry.canonical(ignore_case))
                .or_default();
            index.previous_equal.push(group.last.replace(position));
            group.count += 1;

            let own_kind = discriminant(entry);
            match index.kinds.iter_mut().find(|(kind, _)| *kind == own_kind) {
                Some((_, positions)) => positions.push(position),
                None => index.kinds.push((own_kind, vec![position])),
            }
        }
        index
    }

    /// As [`Members::search`].
    pub fn contains(&self, value: &Value) -> Option<bool> {
        let own_kind = discriminant(value);
        let is_comparable =
            !value.is_null() && self.kinds.iter().any(|(kind, _)| *kind == own_kind);
        (is_comparable || self.groups.is_empty()).then(|| self.equal_entries(value).count > 0)
    }

    /// The positions of the entries that equal `value` or cannot be compared with it, in order.
    pub fn candidates(&self, value: &Value) -> Vec<u32> {
        let last = self.equal_entries(value).last;
        let equal = std::iter::successors(last, |position| self.previous_equal[*position as usize]);
        let mut positions: Vec<_> = equal
            .chain(self.of_other_kinds(value).flatten().copied())
            .collect();
        positions.sort_unstable();
        positions
    }

    /// How many [candidates](Members::candidates) there are, without listing them.
    pub fn candidate_count(&self, value: &Value) -> usize {
        self.equal_entries(value).count as usize
            + self.of_other_kinds(value).map(Vec::len).sum::<usize>()
    }

    fn equal_entries(&self, value: &Value) -> EqualEntries {
        self.groups
            .get(&value.canonical(self.ignore_case))
            .copied()
            .unwrap_or_default()
    }

    fn of_other_kinds(&self, value: &Value) -> impl Iterator<Item = &Vec<u32>> {
        self.kinds
            .iter()
            .filter(|(kind, _)| *kind != discriminant(value))
            .map(|(_, positions)| positions)
    }

    /// Whether `list` holds `value`; `None` if it has entries and none is of the value's kind.
    #[inline]
    pub fn search(list: &[Value], value: &Value, ignore_case: bool) -> Option<bool> {
        let mut comparable = false;
        for entry in list {
            match entry.same_as(value, ignore_case) {
                Some(true) => return Some(true),
                Some(false) => comparable = true,
                None => {}
            }
        }
        (comparable || list.is_empty()).then_some(false)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_index_answers_as_a_search_does() {
        let values =
            Value::from_json(r#"[1, 1.0, 2, "a", "A", "1", true, [1], {"a": 1}]"#).unwrap();
        for list in [
            "[]",
            "[null]",
            "[1, 3]",
            r#"["a", 2.00]"#,
            r#"[[1.0], {"a": 1, "b": null}]"#,
        ] {
            let list = Value::from_json(list).unwrap();
            let list = list.as_list().unwrap();
            for value in values.as_list().unwrap() {
                for ignore_case in [false, true] {
                    let indexed = Members::new(list, ignore_case).contains(value);
                    assert_eq!(
                        indexed,
                        Members::search(list, value, ignore_case),
                        "{value} in {list:?}"
                    );
                }
            }
        }
    }
}
