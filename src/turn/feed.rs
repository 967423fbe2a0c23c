//! How one quest's answers become another's items, and which fields those items then have.

use std::sync::Arc;

use super::Quest;
use crate::value::{Field, Shape, Type, Value};

/// `items: {quest: …}`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Feed {
    /// The path of the quest that gives the answers, relative to the document.
    pub quest: String,
    pub step: FeedStep,
}

/// What an item is made of. A path is the names of fields, with dots between them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FeedStep {
    /// One answer.
    Whole,
    /// One entry of the list at this path in an answer.
    Each(String),
    /// All the answers that have the same value at this path.
    Group(String),
}

/// A field that some type does not have.
pub struct MissingField<'a> {
    pub name: &'a str,
    /// The fields that it has in that place.
    pub known: Vec<&'a str>,
}

/// What is at `path` in `value`. A field may also have a dot in its own name.
pub fn value_at<'v>(value: &'v Value, path: &str) -> &'v Value {
    match (value.field(path), path.split_once('.')) {
        (Value::Null, Some((first, rest))) => value_at(value.field(first), rest),
        (found, _) => found,
    }
}

impl Feed {
    /// The type of an answer of `feeder` as a row, when its items are of the type `parent`.
    pub fn answer_type(feeder: &Quest, parent: Type) -> Type {
        let reply = match feeder.gate.reply_type() {
            Type::Anything => &Type::Text,
            declared => declared,
        };
        with_parent(reply, "answer", parent)
    }

    /// The type of the items that are made of such `answers`.
    pub fn item_type(&self, answers: &Type) -> Type {
        let at = |path| type_at(answers, path).cloned().unwrap_or_default();
        match &self.step {
            FeedStep::Whole => answers.clone(),
            FeedStep::Each(path) => match at(path) {
                Type::List(entry) if *entry != Type::Anything => {
                    with_parent(&entry, "entry", at("parent"))
                }
                _ => Type::Anything,
            },
            FeedStep::Group(path) => shape_of(vec![
                field("group", at(path)),
                field("members", Type::List(Arc::new(answers.clone()))),
            ]),
        }
    }
}

/// The type of what [`value_at`] finds.
pub fn type_at<'t>(kind: &'t Type, path: &'t str) -> Result<&'t Type, MissingField<'t>> {
    match (field_type(kind, path), path.split_once('.')) {
        (Err(_), Some((first, rest))) => type_at(field_type(kind, first)?, rest),
        (found, _) => found,
    }
}

/// The type of the field `name`. What is not declared may have any field.
pub fn field_type<'t>(kind: &'t Type, name: &'t str) -> Result<&'t Type, MissingField<'t>> {
    let fields = match kind {
        Type::Anything => return Ok(kind),
        Type::Shape(shape) => shape.fields.as_slice(),
        _ => &[],
    };
    match fields.iter().find(|field| field.name == name) {
        Some(field) => Ok(&field.kind),
        None => Err(MissingField {
            name,
            known: fields.iter().map(|field| field.name.as_str()).collect(),
        }),
    }
}

/// The shape `kind` with one more field. Any other type has no fields, and is left as it is.
pub fn with_field(kind: &Type, name: &str, added: Type) -> Type {
    let Type::Shape(shape) = kind else {
        return kind.clone();
    };
    let mut fields = shape.fields.clone();
    fields.push(field(name, added));
    shape_of(fields)
}

/// The fields of `kind`, or if it is no shape then itself as `name`, and then `parent`.
fn with_parent(kind: &Type, name: &str, parent: Type) -> Type {
    match kind {
        Type::Shape(_) => with_field(kind, "parent", parent),
        other => shape_of(vec![field(name, other.clone()), field("parent", parent)]),
    }
}

fn field(name: &str, kind: Type) -> Field {
    Field {
        name: name.into(),
        kind,
        optional: false,
    }
}

fn shape_of(fields: Vec<Field>) -> Type {
    Type::Shape(Arc::new(Shape::new("item", fields)))
}
