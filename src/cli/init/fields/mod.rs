//! A first quest that copies named fields out of each item.
//!
//! That a value is printed does not make it the right one: a subtotal is printed too. So the gate
//! also reads each field by its label, and passes only a value on which both readings agree.

use std::str::FromStr;

use super::draft::Draft;
use super::fill_gaps;
use crate::value::text;
use crate::{Error, ErrorKind, Result};

const GATE: &str = include_str!("gate.md");
const LABELS: &str = include_str!("labels.md");
const ROWS: &str = include_str!("rows.md");

/// Names that mean something else in a gate's rules or in its table of examples.
const RESERVED_NAMES: [&str; 7] = [
    "item",
    "submission",
    "now",
    "example",
    "verdict",
    "root cause",
    "the text",
];

/// A value to copy out of each item, as `--field` names it.
#[derive(Clone)]
pub struct WantedField {
    name: String,
    kind: &'static FieldKind,
    /// The words that may be printed beside it. A quotation has none.
    labels: Vec<String>,
}

/// What the gate says of every field of one type.
struct FieldKind {
    /// As `--field` spells it.
    word: &'static str,
    type_name: &'static str,
    has_labels: bool,
    /// The rules `NAME not printed` and `NAME unconfirmed`.
    rules: &'static str,
    /// What the second of those expects.
    expected: &'static str,
    example: &'static str,
}

/// The first is the default.
static KINDS: [FieldKind; 4] = [
    FieldKind {
        word: "text",
        type_name: "Text",
        has_labels: true,
        rules: include_str!("text.md"),
        expected: "all that follows its label",
        example: "A-17",
    },
    FieldKind {
        word: "number",
        type_name: "Number",
        has_labels: true,
        rules: include_str!("number.md"),
        expected: "the only number beside its label",
        example: "12.50",
    },
    FieldKind {
        word: "date",
        type_name: "Date",
        has_labels: true,
        rules: include_str!("date.md"),
        expected: "the only date beside its label, with no doubt of day and month",
        example: "2027-01-31",
    },
    FieldKind {
        word: "quote",
        type_name: "Text",
        has_labels: false,
        rules: include_str!("quote.md"),
        expected: "an answer",
        example: "Acme",
    },
];

impl FromStr for WantedField {
    type Err = String;

    /// Reads `NAME[:TYPE][=LABEL,…]`.
    fn from_str(written: &str) -> Result<Self, String> {
        let written = text::nfc(written);
        let (head, labels) = written.split_once('=').unwrap_or((&written, ""));
        let (name, word) = head.split_once(':').unwrap_or((head, KINDS[0].word));

        let name = single_spaced(name);
        let is_plain = |c: char| c.is_alphanumeric() || " _-".contains(c);
        if !name.starts_with(char::is_alphabetic) || !name.chars().all(is_plain) {
            return Err(
                "name one field in letters and digits, as in --field total:number, and repeat \
                 --field for each"
                    .into(),
            );
        }
        if RESERVED_NAMES.contains(&name.to_lowercase().as_str()) {
            return Err(format!("a gate has its own `{name}`: choose another name"));
        }

        let mut kinds = KINDS.iter();
        let kind = kinds
            .find(|kind| kind.word.eq_ignore_ascii_case(word.trim()))
            .ok_or("the type is text, number, date or quote")?;

        let mut labels: Vec<_> = labels.split(',').map(single_spaced).collect();
        labels.retain(|label| !label.is_empty());
        let is_fit = |c: char| c.is_alphanumeric() || " .:#°/()'’-".contains(c);
        if let Some(label) = labels.iter().find(|label| !label.chars().all(is_fit)) {
            return Err(format!("give only the words of the label `{label}`"));
        }
        if !kind.has_labels && !labels.is_empty() {
            return Err("a quote has no label: for a value beside one, the type is text".into());
        }
        if kind.has_labels && labels.is_empty() {
            labels.push(single_spaced(&name.replace('_', " ")));
        }
        Ok(Self { name, kind, labels })
    }
}

fn single_spaced(words: &str) -> String {
    words.split_whitespace().collect::<Vec<_>>().join(" ")
}

impl WantedField {
    fn fill(&self, template: &str) -> String {
        fill_gaps(template.trim_end(), &[("name", &self.name)])
    }

    fn declaration(&self) -> String {
        format!("  - may have `{}` as {}", self.name, self.kind.type_name)
    }

    fn label_list(&self) -> String {
        let labels = self.labels.join("\", \"");
        format!("- `labels of {}` means [\"{labels}\"]", self.name)
    }

    /// Its lines in the case. An answer read from a picture cannot be found in a text.
    fn nodes(&self) -> String {
        let (name, expected) = (&self.name, self.kind.expected);
        [
            format!("  - `{name} not printed` is a counter rule, level fail"),
            "    - expect \"a value that is printed in the item, or none\"".to_owned(),
            format!("  - `{name} unconfirmed` is a counter rule, level review"),
            format!("    - expect \"{expected}\""),
            format!("  - `no text` supersedes `{name} not printed`"),
        ]
        .join("\n")
    }
}

/// Refuses a name that is given twice.
pub fn check_names(fields: &[WantedField]) -> Result<()> {
    for (position, field) in fields.iter().enumerate() {
        let is_same = |other: &WantedField| text::same(&other.name, &field.name, true);
        if fields[..position].iter().any(is_same) {
            return Err(Error::of(
                ErrorKind::Usage,
                format!("the field `{}` is named twice", field.name),
                "To give a field several labels, write --field total:number=Total,Summe.",
            ));
        }
    }
    Ok(())
}

/// The quest that asks for `fields`, of which there is at least one.
pub fn gate(draft: &Draft, fields: &[WantedField]) -> String {
    let nodes = lines(fields, WantedField::nodes);
    let rules = lines(fields, |field| field.fill(field.kind.rules));
    draft.fill(
        GATE,
        &[
            ("reply", &lines(fields, WantedField::declaration)),
            ("labels", &label_definitions(fields)),
            ("rules", &rules),
            ("nodes", &nodes),
            ("first", &fields[0].name),
            ("made up", fields[0].kind.example),
        ],
    )
}

fn label_definitions(fields: &[WantedField]) -> String {
    let mut labelled = fields.to_vec();
    labelled.retain(|field| field.kind.has_labels);
    if labelled.is_empty() {
        return String::new();
    }
    fill_gaps(
        LABELS.trim_end(),
        &[
            ("labels", &lines(&labelled, WantedField::label_list)),
            ("rows", &lines(&labelled, |field| field.fill(ROWS))),
        ],
    )
}

fn lines(fields: &[WantedField], line: impl Fn(&WantedField) -> String) -> String {
    fields.iter().map(line).collect::<Vec<_>>().join("\n")
}
