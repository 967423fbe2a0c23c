//! The little that must be read from a template's own text.
//!
//! minijinja lists the paths that a template reads, such as `item.source`. That list stops at a
//! subscript, leaves out what is sliced, takes a method for a field, and does not say what is
//! conditional, and minijinja's parser is not part of its stable API. So these things are read from
//! the tags themselves.
//!
//! Every command loads the templates, and compiling a pattern can cost more than all the rest of
//! that. So a pattern is compiled only for a template that could match it, and a letter of a name
//! is anything beyond ASCII, which is far smaller than Unicode's `\w`.

use regex::{Regex, regex};

/// What stands inside each `{{ }}` and `{% %}` of one template.
pub(super) struct Tags<'t>(Vec<&'t str>);

impl<'t> Tags<'t> {
    pub fn of(template: &'t str) -> Self {
        let pattern = regex!(
            r"(?sx)
              \{%[-+]?\ *raw\ *[-+]?%\} .*? endraw\ *[-+]?%\}  # a raw block, which is skipped
            | \{\# .*? \#\}                                    # a comment, likewise
            | \{[{%] (.*?) [}%]\}                              # a tag
            "
        );
        let tags = pattern
            .captures_iter(template)
            .filter_map(|found| found.get(1));
        Self(tags.map(|inside| inside.as_str()).collect())
    }

    /// Each name in `variable["name"]` or `variable['name']`.
    pub fn subscripts_of(&self, variable: &str) -> Vec<&'t str> {
        if !self.contain("[") {
            return Vec::new();
        }
        let pattern = regex!(r#"([[:word:].[:^ascii:]]+)\[(?:"([^"\\]*)"|'([^'\\]*)')\]"#);
        self.names_after(variable, pattern)
    }

    /// Each name in `variable.get("name")` or `variable | attr("name")`.
    pub fn lookups_in(&self, variable: &str) -> Vec<&'t str> {
        if !self.contain(".get(") && !self.contain("attr(") {
            return Vec::new();
        }
        let pattern = regex!(
            r#"([[:word:].[:^ascii:]]+?)(?:\.get| *\| *attr)\( *(?:"([^"\\]*)"|'([^'\\]*)')"#
        );
        self.names_after(variable, pattern)
    }

    /// `pattern` captures a variable and then a name. These are the names beside `variable`.
    fn names_after(&self, variable: &str, pattern: &Regex) -> Vec<&'t str> {
        let mut names = Vec::new();
        for found in self.0.iter().flat_map(|tag| pattern.captures_iter(tag)) {
            let (_, [owner, name]) = found.extract();
            if owner == variable {
                names.push(name);
            }
        }
        names
    }

    /// Each path, such as `item.text`, in the tags that have a slice such as `[:500]`.
    pub fn paths_beside_slices(&self) -> Vec<&'t str> {
        if !self.contain("[") {
            return Vec::new();
        }
        let slice = regex!(r"\[[^\[\]]*:");
        // A string is matched only so that nothing inside it is.
        let path = regex!(r#""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|([[:word:].[:^ascii:]]+)"#);
        let tags = self.0.iter().filter(|tag| slice.is_match(tag));
        let found = tags.flat_map(|tag| path.captures_iter(tag));
        found.filter_map(|it| Some(it.get(1)?.as_str())).collect()
    }

    /// Whether `variable.name` is called as a method.
    pub fn calls(&self, variable: &str, name: &str) -> bool {
        self.contain(&format!("{variable}.{name}("))
    }

    /// Whether `name` stands anywhere as a string.
    pub fn quote(&self, name: &str) -> bool {
        self.contain(&format!("\"{name}\"")) || self.contain(&format!("'{name}'"))
    }

    /// Whether `name` stands in a tag that tests a value or gives a fallback for one.
    pub fn guard(&self, name: &str) -> bool {
        let is_guard = |tag: &str| {
            let mut words = tag.split(|c: char| !c.is_alphabetic());
            words.any(|word| matches!(word, "if" | "elif" | "or" | "default"))
        };
        self.0.iter().any(|tag| tag.contains(name) && is_guard(tag))
    }

    fn contain(&self, text: &str) -> bool {
        self.0.iter().any(|tag| tag.contains(text))
    }
}

#[cfg(test)]
mod tests {
    use super::Tags;

    #[test]
    fn subscripts_are_read_from_tags_alone() {
        let tags = Tags::of(
            r#"item["prose"] {# {{ item["comment"] }} #} {% raw %}{{ item["raw"] }}{% endraw %}
            {{ item["a b"] ~ x.item["c"] ~ my_item["d"] ~ x[item['e']] }} {% if item['f'] %}"#,
        );
        assert_eq!(tags.subscripts_of("item"), ["a b", "e", "f"]);
        assert!(tags.guard("'f'"));
        assert!(!tags.guard("a b"));
    }

    #[test]
    fn a_name_may_be_in_any_script() {
        let tags =
            Tags::of(r#"{{ item.본문[:9] ~ 내item["a"] ~ 내item.get("b") ~ item.get("값") }}"#);
        assert_eq!(tags.paths_beside_slices()[0], "item.본문");
        assert_eq!(tags.subscripts_of("item"), [""; 0]);
        assert_eq!(tags.lookups_in("item"), ["값"]);
    }
}
