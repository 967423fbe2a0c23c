//! What a person typed, made into a reply for the gate.

use crate::gate::Gate;
use crate::items::returned::typed_value;
use crate::log::{Conclusion, StoredItem};
use crate::program::suggest;
use crate::runner::records::TEXT_FIELD;
use crate::runner::session::Session;
use crate::turn::current_round;
use crate::value::{Field, Shape, Text, Type, Value, text};
use crate::{Error, ErrorKind, Result};

/// A person's own answer to an item.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Correction {
    /// A whole reply, as a model would give it.
    Reply(String),
    /// Changes to the [starting answer](Session::starting_answer). Each is a path, such as
    /// `lines[0].amount`, with the text that was typed for it. No text removes an optional field.
    /// A reply that is text has the one field `submission`.
    Fields(Vec<(String, String)>),
    /// A JSON object, whose fields replace those of the starting answer. Null removes one. Where
    /// the reply is text, this is the whole text.
    Merge(String),
}

impl Session {
    /// What a correction of the item starts from: its submission, or else as much of its last reply
    /// as can be read. It is null if there is neither.
    pub fn starting_answer(&mut self, key: &str) -> Result<Value> {
        let item = self.records.item(key)?;
        starting_answer(&self.runtime.documents.quest.gate, &item)
    }
}

fn starting_answer(gate: &Gate, item: &StoredItem) -> Result<Value> {
    if let Some(submission) = Conclusion::of(item)?.submission {
        return Ok(submission);
    }
    let entries = item.entries()?;
    let mut latest_first = current_round(&entries).iter().rev();
    let Some(reply) = latest_first.find_map(|entry| entry.attempt.as_ref()?.reply.as_ref()) else {
        return Ok(Value::Null);
    };
    if let Some(submission) = gate.read(reply).exported(gate.reply_type()) {
        return Ok(submission);
    }
    let answer = gate.answer_in(reply);
    Ok(match gate.reply_type() {
        // One field of the wrong type should not cost the person the others.
        Type::Shape(_) => outermost_object(answer).unwrap_or_default(),
        _ => answer.into(),
    })
}

fn outermost_object(text: &str) -> Option<Value> {
    Value::from_json(text.get(text.find('{')?..=text.rfind('}')?)?).ok()
}

impl Correction {
    /// The reply that this makes for `item`.
    pub(super) fn reply(&self, gate: &Gate, item: &StoredItem) -> Result<String> {
        let answer = match (self, gate.reply_type()) {
            (Self::Fields(fields), kind) => {
                let mut answer = starting_answer(gate, item)?;
                for (path, typed) in fields {
                    answer = with_typed(kind, &answer, path, typed)?;
                }
                answer
            }
            (Self::Merge(json), Type::Shape(shape)) => {
                merged(shape, starting_answer(gate, item)?, json)?
            }
            (Self::Merge(text), _) => text.as_str().into(),
            (Self::Reply(reply), _) => return Ok(reply.clone()),
        };
        Ok(gate.reply_for(&answer))
    }
}

fn merged(shape: &Shape, mut answer: Value, json: &str) -> Result<Value> {
    let help = "Give an object with the fields to change, such as {\"total\": 12.5}.";
    let not_an_object = |why: String| {
        let cause = format!("the correction is not a JSON object{why}");
        Error::of(ErrorKind::Input, cause, help)
    };
    let given = Value::from_json(json).map_err(|error| not_an_object(format!(": {error}")))?;
    let given = given
        .as_object()
        .ok_or_else(|| not_an_object(String::new()))?;
    for (name, value) in given.iter() {
        answer = answer.with_field(&declared(shape, name)?.name, value.clone());
    }
    Ok(answer)
}

fn with_typed(kind: &Type, answer: &Value, path: &str, typed: &str) -> Result<Value> {
    let path = text::nfc(path.trim());
    if matches!(kind, Type::Shape(_)) {
        return set(kind, answer, &format!(".{path}"), typed).map_err(|error| Error {
            cause: format!("cannot set `{path}`: {}", error.cause),
            ..error
        });
    }
    if path == TEXT_FIELD {
        return Ok(typed.into());
    }
    Err(Error::of(
        ErrorKind::Usage,
        format!("this quest's reply is text, and has no field `{path}`"),
        format!("Give the text as {TEXT_FIELD}=TEXT, or in a file with --in."),
    ))
}

/// `value`, which is meant to be of `kind`, with `typed` at `path`, such as `.lines[0].amount`.
fn set(kind: &Type, value: &Value, path: &str, typed: &str) -> Result<Value> {
    if path.is_empty() {
        return typed_value(kind, typed);
    }
    match (kind, path.strip_prefix('.'), entry_number(path)) {
        (Type::Shape(shape), Some(path), _) => {
            // A field's own name may hold a dot.
            let end = match shape.field(path) {
                Some(_) => path.len(),
                None => path.find(['.', '[']).unwrap_or(path.len()),
            };
            let (name, rest) = path.split_at(end);
            let field = declared(shape, name)?;
            let is_removed = field.optional && rest.is_empty() && text::is_blank(typed);
            let changed = if is_removed {
                Value::Null
            } else {
                set(&field.kind, value.field(name), rest, typed)?
            };
            Ok(value.with_field(name, changed))
        }
        (Type::List(entry_kind), _, Some((index, rest))) => {
            let mut entries = value.as_list().unwrap_or_default().to_vec();
            let count = entries.len();
            if index == count {
                entries.push(Value::Null);
            }
            let Some(entry) = entries.get_mut(index) else {
                let cause = format!("the list has no entry {index}");
                let help = format!("Entries are numbered from 0, and [{count}] adds one.");
                return Err(Error::of(ErrorKind::Usage, cause, help));
            };
            *entry = set(entry_kind, entry, rest, typed)?;
            Ok(entries.into_iter().collect())
        }
        _ => Err(Error::of(
            ErrorKind::Usage,
            format!("{kind} has no part `{path}`"),
            "Name a field as a fact does, such as total or lines[0].amount.",
        )),
    }
}

/// The number in a leading `[2]`, and what follows it.
fn entry_number(path: &str) -> Option<(usize, &str)> {
    let (number, rest) = path.strip_prefix('[')?.split_once(']')?;
    Some((number.parse().ok()?, rest))
}

fn declared<'s>(shape: &'s Shape, name: &str) -> Result<&'s Field> {
    if let Some((_, field)) = shape.field(&text::nfc(name)) {
        return Ok(field);
    }
    let fields = format!("Its fields are {}.", shape.keys.join(", "));
    Err(Error::of(
        ErrorKind::Usage,
        format!("`{}` has no field `{name}`", shape.name),
        suggest(name, shape.keys.iter().map(Text::as_str), &fields),
    ))
}
