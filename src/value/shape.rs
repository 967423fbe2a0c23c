//! The types that a document can declare, and which values have them.

use std::fmt;
use std::sync::Arc;

use email_address::{EmailAddress, Options};

use super::moment::Moment;
use super::{Text, Value, text};

/// A resolved type. Currency and Quantity are [`Type::Number`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Type {
    #[default]
    Anything,
    Text,
    Integer,
    Number,
    Boolean,
    Email,
    /// `YYYY-MM-DD`.
    Date,
    /// `HH:MM` or `HH:MM:SS`.
    Time,
    /// An `http` or `https` address.
    Url,
    /// Text that holds one JSON value.
    Json,
    OneOf(Arc<[Value]>),
    List(Arc<Type>),
    Shape(Arc<Shape>),
}

/// One declared field of a [`Shape`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Field {
    pub name: Text,
    pub kind: Type,
    pub optional: bool,
}

impl Field {
    /// Whether `value` is of the field's type, or is absent from an optional field.
    pub fn accepts(&self, value: &Value) -> bool {
        (self.optional && value.is_null()) || self.kind.accepts(value)
    }
}

/// The fields of an object.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Shape {
    pub name: Text,
    pub fields: Vec<Field>,
    /// The fields' names, for the objects of this shape to share.
    pub keys: Arc<[Text]>,
    /// Each name in JSON, as in `"total":`.
    pub(crate) json_keys: Vec<String>,
}

impl Shape {
    pub fn new(name: impl Into<Text>, fields: Vec<Field>) -> Self {
        let keys = fields.iter().map(|field| field.name.clone()).collect();
        let in_json = |field: &Field| Value::from(field.name.clone()).to_json() + ":";
        Self {
            name: name.into(),
            json_keys: fields.iter().map(in_json).collect(),
            fields,
            keys,
        }
    }

    /// The field of this name and its position.
    pub fn field(&self, name: &str) -> Option<(usize, &Field)> {
        self.fields
            .iter()
            .enumerate()
            .find(|(_, field)| field.name == name)
    }
}

impl Type {
    /// Whether `value` is of this type. Null is of none.
    pub fn accepts(&self, value: &Value) -> bool {
        match (self, value) {
            (_, Value::Null) => false,
            (Self::Anything, _)
            | (Self::Text, Value::Text(_))
            | (Self::Number, Value::Number(_))
            | (Self::Boolean, Value::Bool(_)) => true,
            (Self::Integer, Value::Number(n)) => n.scale() == 0 || n.is_integer(),
            (Self::Email, Value::Text(text)) => is_email(text),
            // With a zone in brackets after it, a date would no longer equal itself.
            (Self::Date, Value::Text(text)) => {
                text.len() == "YYYY-MM-DD".len()
                    && matches!(Moment::parse(text), Some(Moment::Date(_)))
            }
            (Self::Time, Value::Text(text)) => matches!(Moment::parse(text), Some(Moment::Time(_))),
            (Self::Url, Value::Text(text)) => web_address(text).is_some(),
            (Self::Json, Value::Text(text)) => {
                serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok()
            }
            (Self::OneOf(choices), _) => choices
                .iter()
                .any(|c| c.same_as(value, false) == Some(true)),
            (Self::List(entry), Value::List(list)) => list.iter().all(|v| entry.accepts(v)),
            (Self::Shape(shape), Value::Object(_)) => shape
                .fields
                .iter()
                .all(|field| field.accepts(value.field(&field.name))),
            _ => false,
        }
    }

    /// Whether every value of this type is text.
    pub fn is_textual(&self) -> bool {
        match self {
            Self::Text | Self::Email | Self::Date | Self::Time | Self::Url | Self::Json => true,
            Self::OneOf(choices) => choices.iter().all(|choice| choice.as_text().is_some()),
            _ => false,
        }
    }

    /// This type as JSON Schema, in the subset that every model service enforces.
    pub fn json_schema(&self) -> Value {
        let type_is = |name: &str| ("type", Value::from(name));
        match self {
            Self::Anything => Value::object::<&str>([]),
            Self::Integer => Value::object([type_is("integer")]),
            Self::Number => Value::object([type_is("number")]),
            Self::Boolean => Value::object([type_is("boolean")]),
            Self::OneOf(choices) => {
                let choices = ("enum", choices.iter().cloned().collect());
                if self.is_textual() {
                    Value::object([type_is("string"), choices])
                } else {
                    Value::object([choices])
                }
            }
            Self::List(entry) => Value::object([type_is("array"), ("items", entry.json_schema())]),
            Self::Shape(shape) => {
                let mut properties = Vec::new();
                let mut required = Vec::new();
                for field in &shape.fields {
                    properties.push((field.name.clone(), field.kind.json_schema()));
                    if !field.optional {
                        required.push(field.name.clone());
                    }
                }
                Value::object([
                    type_is("object"),
                    ("properties", Value::object(properties)),
                    ("required", Value::from_iter(required)),
                    ("additionalProperties", false.into()),
                ])
            }
            Self::Text | Self::Email | Self::Date | Self::Time | Self::Url | Self::Json => {
                Value::object([type_is("string")])
            }
        }
    }
}

/// In words that a model or a person can follow.
impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Anything => f.write_str("any value"),
            Self::Text => f.write_str("text"),
            Self::Integer => f.write_str("a whole number"),
            Self::Number => f.write_str("a number"),
            Self::Boolean => f.write_str("true or false"),
            Self::Email => f.write_str("an email address"),
            Self::Date => f.write_str("a date as YYYY-MM-DD"),
            Self::Time => f.write_str("a time as HH:MM"),
            Self::Url => f.write_str("an http or https URL"),
            Self::Json => f.write_str("text that is valid JSON"),
            Self::OneOf(choices) => {
                let choices: Vec<_> = choices.iter().map(Value::to_json).collect();
                write!(f, "one of {}", choices.join(", "))
            }
            Self::List(entry) => write!(f, "a list, each entry {entry}"),
            Self::Shape(shape) => {
                f.write_str("a JSON object {")?;
                for (n, field) in shape.fields.iter().enumerate() {
                    let comma = if n == 0 { "" } else { "; " };
                    let optional = if field.optional { " (optional)" } else { "" };
                    write!(f, "{comma}\"{}\"{optional}: {}", field.name, field.kind)?;
                }
                f.write_str("}")
            }
        }
    }
}

/// A bare address that mail could be sent to: no display name, no spaces, a dotted host.
fn is_email(address: &str) -> bool {
    let options = Options::default()
        .with_required_tld()
        .without_display_text()
        .without_domain_literal();
    !address.contains(|c: char| c.is_whitespace() || text::is_control(c))
        && EmailAddress::parse_with_options(address, options).is_ok()
}

/// The address as written, if it is a whole `http` or `https` URL. The URL standard would also
/// repair outer spaces, line breaks and missing slashes.
pub fn web_address(address: &str) -> Option<url::Url> {
    let url = url::Url::parse(address).ok()?;
    let whole = address.get(url.scheme().len()..)?.starts_with("://")
        && !address.contains(char::is_whitespace);
    (whole && matches!(url.scheme(), "http" | "https") && url.has_host()).then_some(url)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn textual_types_take_only_their_own_spelling() {
        for (kind, good, bad) in [
            (
                Type::Email,
                &["kim@example.com", "müller@example.de"][..],
                &[
                    "kim",
                    "a@b",
                    "K <k@example.com>",
                    " k@example.com",
                    "k@example..com",
                ][..],
            ),
            (
                Type::Url,
                &["https://example.com/a?b"],
                &[
                    "example.com",
                    "http:example.com",
                    "file:///etc",
                    " http://example.com",
                ],
            ),
            (
                Type::Date,
                &["2024-02-29"],
                &["2023-02-29", "2024-02-29T10:00Z", "2/3/2024"],
            ),
            (Type::Json, &[" {\"a\": 1} ", "3"], &["", "{a: 1}"]),
        ] {
            assert!(
                good.iter().all(|text| kind.accepts(&(*text).into())),
                "{kind}"
            );
            for text in bad {
                assert!(!kind.accepts(&(*text).into()), "{text}");
            }
        }
    }
}
