//! Finds the answer in a reply: its text, or its one JSON object.
//!
//! `scan` finds the object among prose and reasoning, and `shape_reader` reads it straight into the
//! slots of its shape.

mod scan;
mod shape_reader;

use self::shape_reader::ShapeReader;
use super::Fact;
use super::facts::WHOLE_SUBMISSION;
use crate::syntax::Locale;
use crate::syntax::facts::{self, Template};
use crate::value::{Type, Value, reasoning};

/// The built-in rule that a malformed reply fails by.
pub const SHAPE_RULE: &str = "submission-shape";
/// A longer reply fails unread.
pub const MAX_REPLY_BYTES: usize = 16 << 20;

/// A reply as its gate reads it.
#[derive(Clone, Debug)]
pub struct Submission(Result<Value, Vec<Fact>>);

impl Submission {
    /// Reads `reply` as a value of `kind`. Any faults are worded in `locale`.
    pub(super) fn read(reply: &str, kind: &Type, is_code: bool, locale: Locale) -> Self {
        let unreadable = |expected: Template, actual: Template| {
            let expected = expected.text(locale).to_owned();
            let actual = actual.text(locale).to_owned();
            Self(Err(vec![shape_fact(WHOLE_SUBMISSION, expected, actual)]))
        };
        if reply.len() > MAX_REPLY_BYTES {
            return unreadable(facts::MAX_SIZE, facts::OVER_MAX_SIZE);
        }
        let Some(answer) = without_reasoning(reply, kind) else {
            return unreadable(facts::ANSWER_AFTER_REASONING, facts::ENDLESS_REASONING);
        };
        match kind {
            Type::Shape(shape) => Self(scan::sole_object(answer, shape, locale)),
            _ if is_code => match super::code::code_in(answer) {
                Ok(code) => Self(Ok(code.into())),
                Err(found) => unreadable(facts::ONE_CODE_BLOCK, found),
            },
            _ => Self(Ok(answer.into())),
        }
    }

    /// See [`Gate::read_leading`](super::Gate::read_leading).
    pub(super) fn read_leading<'t>(
        text: &'t str,
        kind: &Type,
        locale: Locale,
    ) -> Option<(&'t str, Self)> {
        let Type::Shape(shape) = kind else {
            return None;
        };
        if !text.starts_with('{') {
            return None;
        }
        let read = ShapeReader::read(text, shape, locale).ok()?;
        (read.written.len() <= MAX_REPLY_BYTES).then_some((read.written, Self(read.value)))
    }

    /// The declared fields, each in its slot, or else a fact for each fault.
    pub fn value(&self) -> Result<&Value, &[Fact]> {
        self.0.as_ref().map_err(Vec::as_slice)
    }

    /// What was judged, without the optional fields that were left out.
    #[doc(hidden)]
    pub fn exported(&self, kind: &Type) -> Option<Value> {
        let value = self.value().ok()?;
        Some(without_omitted_fields(value, kind))
    }
}

/// The reply without the reasoning that it begins with, or `None` if that is left open.
#[inline]
pub(super) fn without_reasoning<'r>(reply: &'r str, kind: &Type) -> Option<&'r str> {
    match kind {
        Type::Shape(_) => reasoning::json_answer(reply),
        _ => reasoning::text_answer(reply),
    }
}

fn without_omitted_fields(value: &Value, kind: &Type) -> Value {
    match (value, kind) {
        (Value::List(list), Type::List(entry_kind)) => list
            .iter()
            .map(|entry| without_omitted_fields(entry, entry_kind))
            .collect(),
        (Value::Object(object), Type::Shape(shape)) => {
            let mut fields = Vec::new();
            for ((name, value), field) in object.iter().zip(&shape.fields) {
                if !value.is_null() {
                    fields.push((name.clone(), without_omitted_fields(value, &field.kind)));
                }
            }
            Value::object(fields)
        }
        _ => value.clone(),
    }
}

fn shape_fact(place: impl ToString, expected: String, actual: String) -> Fact {
    Fact {
        rule: SHAPE_RULE.into(),
        place: place.to_string(),
        expected,
        actual,
        evidence: Vec::new(),
    }
}
