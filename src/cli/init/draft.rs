//! A first quest around a file's columns.

use encoding_rs::Encoding;

use super::columns::{ColumnSurvey, FileSurvey};
use super::fill_gaps;
use crate::value::Value;

const TEMPLATE: &str = include_str!("draft.md");

/// What every first quest says of its items.
pub struct Draft<'a> {
    /// The paths or globs of the items, from the quest's folder.
    pub items: Vec<String>,
    pub encoding: Option<&'static Encoding>,
    pub survey: &'a FileSurvey,
}

impl Draft<'_> {
    /// The quest that asks for each item's topic.
    pub fn topic_gate(&self) -> String {
        self.fill(TEMPLATE, &[])
    }

    /// Fills the gaps of `template` that are about the items, and `more`.
    pub fn fill(&self, template: &str, more: &[(&str, &str)]) -> String {
        let columns = &self.survey.columns;
        let source = &self.survey.source;
        let prompt_lines: Vec<_> = columns.iter().map(prompt_line).collect();
        let declarations: Vec<_> = columns
            .iter()
            .filter(|column| column.can_be_declared())
            .map(declaration)
            .collect();
        let is_source_optional = columns
            .iter()
            .any(|column| column.name == *source && column.is_optional);
        let fallback = if is_source_optional {
            " otherwise \"\""
        } else {
            ""
        };

        let fillings = [
            ("settings", &*self.front_matter()),
            ("columns", &prompt_lines.join("\n")),
            ("fields", &declarations.join("\n")),
            ("source", source),
            ("source in prompt", &name_in_prompt(source)),
            ("fallback", fallback),
            ("heading", &format!("`item.{}`", source.replace("|", "\\|"))),
        ];
        fill_gaps(template, &[&fillings, more].concat())
    }

    fn front_matter(&self) -> String {
        let items: Vec<_> = self.items.iter().map(|path| quoted(path)).collect();
        let mut lines = vec![match items.as_slice() {
            [only] => format!("items: {only}"),
            several => format!("items: [{}]", several.join(", ")),
        }];
        if let Some(encoding) = self.encoding {
            lines.push(format!("encoding: {}", encoding.name().to_lowercase()));
        }
        if let Some(key) = &self.survey.key {
            lines.push(format!("key: {}", quoted(key)));
        }
        if let Some(truth) = &self.survey.truth {
            lines.push(format!("truth: {{answer: {}}}", quoted(truth)));
        }
        lines.join("\n")
    }
}

/// A string that YAML and Jinja read alike, with whatever might not be seen spelled out.
fn quoted(text: &str) -> String {
    let mut quoted = String::new();
    for c in Value::from(text).to_json().chars() {
        // `\u` takes four digits, so it cannot spell a later character.
        if c.is_ascii() || c.is_alphanumeric() || c > '\u{ffff}' {
            quoted.push(c);
        } else {
            quoted += &format!("\\u{:04x}", u32::from(c));
        }
    }
    quoted
}

/// The prompt's line for a column, such as `name: {{ item["name"] }}`.
fn prompt_line(column: &ColumnSurvey) -> String {
    let name = &column.name;
    let literal = quoted(name);
    // A name that is not plain text, or could be taken for a tag or a fence, goes in as a string.
    if column.can_be_declared() && !name.contains(['{', '~']) {
        format!("{name}: {{{{ item[{literal}] }}}}")
    } else {
        format!("{{{{ {literal} }}}}: {{{{ item[{literal}] | default(\"\") }}}}")
    }
}

/// A name as the prompt spells it, so that none is taken for a tag or a fence.
fn name_in_prompt(name: &str) -> String {
    if name
        .chars()
        .all(|c| c.is_alphanumeric() || " _-".contains(c))
    {
        name.to_owned()
    } else {
        format!("{{{{ {} }}}}", quoted(name))
    }
}

/// A column's line in the shape of `item`.
fn declaration(column: &ColumnSurvey) -> String {
    let verb = if column.is_optional {
        "may have"
    } else {
        "has"
    };
    let type_name = if column.is_nested { "Anything" } else { "Text" };
    format!("  - {verb} `{}` as {type_name}", column.name)
}
