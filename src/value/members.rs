//! Membership of a list, by search or by index, with the same answers.

use std::collections::HashSet;
use std::mem::{Discriminant, discriminant};

use super::Value;

/// An index of a long list that is searched many times.
#[derive(Debug)]
pub struct Members {
    canonical: HashSet<Value>,
    kinds: Vec<Discriminant<Value>>,
    ignore_case: bool,
}

impl Members {
    pub fn new(list: &[Value], ignore_case: bool) -> Self {
        let mut kinds = Vec::new();
        for kind in list.iter().filter(|entry| !entry.is_null()).map(discriminant) {
            if !kinds.contains(&kind) {
                kinds.push(kind);
            }
        }
        Self { canonical: list.iter().map(|entry| entry.canonical(ignore_case)).collect(), kinds, ignore_case }
    }

    /// As [`Members::search`].
    pub fn contains(&self, value: &Value) -> Option<bool> {
        let comparable = self.canonical.is_empty() || self.kinds.contains(&discriminant(value));
        comparable.then(|| self.canonical.contains(&value.canonical(self.ignore_case)))
    }

    /// Whether `list` holds `value`; `None` if it has entries and none is of the value's kind.
    #[inline]
    pub fn search(list: &[Value], value: &Value, ignore_case: bool) -> Option<bool> {
        if let Value::Text(sought) = value
            && list.iter().any(|entry| matches!(entry, Value::Text(text) if text == sought))
        {
            return Some(true);
        }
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
        let values = Value::from_json(r#"[1, 1.0, 2, "a", "A", "1", true, [1], {"a": 1}]"#).unwrap();
        for list in ["[]", "[null]", "[1, 3]", r#"["a", 2.00]"#, r#"[[1.0], {"a": 1, "b": null}]"#] {
            let list = Value::from_json(list).unwrap();
            let list = list.as_list().unwrap();
            for value in values.as_list().unwrap() {
                for ignore_case in [false, true] {
                    let indexed = Members::new(list, ignore_case).contains(value);
                    assert_eq!(indexed, Members::search(list, value, ignore_case), "{value} in {list:?}");
                }
            }
        }
    }
}
