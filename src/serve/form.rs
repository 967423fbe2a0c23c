//! An answer and its type, as the page's fields need them.

use serde::Serialize;

use crate::value::{Text, Type, Value};

/// What the fields are made from, and what they start with.
#[derive(Serialize)]
pub struct AnswerForm {
    pub shape: FormShape,
    pub value: Editable,
}

/// A value in which every number is a text, since JavaScript's own would lose digits.
#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Editable {
    Text(Text),
    /// The JSON of any other value that has no parts.
    Literal(String),
    List(Vec<Self>),
    Fields(Vec<(Text, Self)>),
}

/// Which kind of field a value is edited in.
#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum FormShape {
    Text,
    Number,
    Json,
    Choice { choices: Vec<Editable> },
    List { entry: Box<Self> },
    Fields { fields: Vec<FormField> },
}

#[derive(Serialize)]
pub struct FormField {
    name: Text,
    optional: bool,
    shape: FormShape,
}

impl From<&Value> for Editable {
    fn from(value: &Value) -> Self {
        match value {
            Value::Text(text) => Self::Text(text.clone()),
            Value::List(list) => Self::List(list.iter().map(Self::from).collect()),
            Value::Object(object) => {
                let fields = object
                    .iter()
                    .map(|(name, field)| (name.clone(), field.into()));
                Self::Fields(fields.collect())
            }
            _ => Self::Literal(value.to_json()),
        }
    }
}

impl From<&Type> for FormShape {
    fn from(kind: &Type) -> Self {
        let choice_of = |choices: &[Value]| Self::Choice {
            choices: choices.iter().map(Editable::from).collect(),
        };
        match kind {
            Type::Anything => Self::Json,
            Type::Integer | Type::Number => Self::Number,
            Type::Boolean => choice_of(&[true.into(), false.into()]),
            Type::OneOf(choices) => choice_of(choices),
            Type::List(entry) => Self::List {
                entry: Box::new(Self::from(&**entry)),
            },
            Type::Shape(shape) => {
                let fields = shape.fields.iter().map(|field| FormField {
                    name: field.name.clone(),
                    optional: field.optional,
                    shape: Self::from(&field.kind),
                });
                Self::Fields {
                    fields: fields.collect(),
                }
            }
            Type::Text | Type::Email | Type::Date | Type::Time | Type::Url | Type::Json => {
                Self::Text
            }
        }
    }
}
