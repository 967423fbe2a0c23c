//! Reads a JSON object into the slots of its shape, and checks its types, in one pass.

use std::fmt;

use jiter::{Jiter, Peek};
use rustc_hash::FxHashSet;

use super::shape_fact;
use crate::gate::Fact;
use crate::gate::facts::actual;
use crate::syntax::{Locale, facts};
use crate::value::{
    JsonError, List, MAX_JSON_DEPTH, Object, Shape, Text, Type, Value, next_value,
    number_from_json, short_whole_number, text,
};

/// More would bury the feedback.
const MAX_FAULTS: usize = 100;

/// Where a value is in the object. It lives on the stack, and is written out only for a fault.
enum JsonPath<'p> {
    Top,
    Field(&'p JsonPath<'p>, &'p str),
    Entry(&'p JsonPath<'p>, usize),
}

impl fmt::Display for JsonPath<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Top => Ok(()),
            Self::Field(Self::Top, name) => f.write_str(name),
            Self::Field(owner, name) => write!(f, "{owner}.{name}"),
            Self::Entry(list, index) => write!(f, "{list}[{index}]"),
        }
    }
}

/// Reads one object. Text that is not JSON is an error, while a value of the wrong type is a fault
/// that is noted, so that a model hears of them all at once.
pub(super) struct ShapeReader<'j> {
    text: &'j str,
    /// It reads `text` from `json_start` on.
    json: Jiter<'j>,
    json_start: usize,
    locale: Locale,
    faults: Vec<Fact>,
}

/// An object that has been read.
pub(super) struct ReadObject<'j> {
    pub written: &'j str,
    /// A value or null in the slot of each declared field, or else a fact for each fault.
    pub value: Result<Value, Vec<Fact>>,
}

/// A key of an object.
#[derive(Clone, Copy)]
enum ObjectKey {
    /// That of the field in this slot.
    Declared(usize),
    Undeclared,
}

impl ObjectKey {
    /// An undeclared `name` is put in `kept`, as the parser's is gone once its value is read.
    #[inline]
    fn of(shape: &Shape, name: &str, kept: &mut Text) -> Self {
        match text::position(&shape.keys, name) {
            Some(slot) => Self::Declared(slot),
            None => {
                *kept = name.into();
                Self::Undeclared
            }
        }
    }
}

impl<'j> ShapeReader<'j> {
    /// Reads the object that `text` begins with. It must begin with `{`.
    #[inline]
    pub fn read(text: &'j str, shape: &Shape, locale: Locale) -> Result<ReadObject<'j>, JsonError> {
        let mut reader = Self {
            text,
            json: Jiter::new(text.as_bytes()),
            json_start: 0,
            locale,
            faults: Vec::new(),
        };
        let object = match reader.read_object(shape, &JsonPath::Top, 0) {
            Ok(object) => object,
            Err(JsonError::Syntax { problem, offset }) => {
                let offset = reader.json_start + offset;
                return Err(JsonError::Syntax { problem, offset });
            }
            Err(other) => return Err(other),
        };
        Ok(ReadObject {
            written: text.get(..reader.bytes_read()).unwrap_or(text),
            value: if reader.faults.is_empty() {
                Ok(object)
            } else {
                Err(reader.faults)
            },
        })
    }

    #[inline]
    fn bytes_read(&self) -> usize {
        self.json_start + self.json.current_index()
    }

    /// Replies mostly follow their shape's order. So if a comma and the `expected` key are next,
    /// this passes over them, which is several times quicker than parsing a key and looking it up.
    #[inline(always)]
    fn passes_over(&mut self, expected: &str) -> bool {
        let bytes = self.text.as_bytes();
        let comma = self.bytes_read();
        if bytes.get(comma) != Some(&b',') {
            return false;
        }
        let mut start = comma + 1;
        while matches!(bytes.get(start), Some(b' ' | b'\n' | b'\r' | b'\t')) {
            start += 1;
        }
        let end = start + expected.len();
        let is_next = |key| text::identical(key, expected);
        if !self.text.get(start..end).is_some_and(is_next) {
            return false;
        }
        let tape = std::mem::replace(&mut self.json, Jiter::new(&[])).into_tape();
        self.json = Jiter::with_tape(&bytes[end..], tape);
        self.json_start = end;
        true
    }

    fn read_object(
        &mut self,
        shape: &Shape,
        path: &JsonPath,
        depth: usize,
    ) -> Result<Value, JsonError> {
        let mut slots: Vec<_> = shape.fields.iter().map(|_| Value::Null).collect();
        let mut filled_count = 0;
        // The keys that filled no slot: the undeclared, and those given as null.
        let mut unused_keys = FxHashSet::default();
        let mut next_slot = 0;
        let mut undeclared = Text::new();

        let first_name = self.json.known_object()?;
        let mut next_key = first_name.map(|name| ObjectKey::of(shape, name, &mut undeclared));
        while let Some(key) = next_key {
            let (slot, name) = match key {
                ObjectKey::Declared(slot) => (Some(slot), &shape.keys[slot]),
                ObjectKey::Undeclared => (None, &undeclared),
            };
            let is_repeated = slot.is_some_and(|slot| !slots[slot].is_null())
                || (!unused_keys.is_empty() && unused_keys.contains(name));
            if is_repeated {
                return Err(JsonError::RepeatedKey(name.clone()));
            }

            match (slot, self.json.peek()?) {
                (Some(slot), peek) if peek != Peek::Null => {
                    let kind = &shape.fields[slot].kind;
                    let path = JsonPath::Field(path, name);
                    self.read_into(&mut slots[slot], peek, kind, &path, depth + 1)?;
                    filled_count += 1;
                }
                (_, peek) => {
                    unused_keys.insert(name.clone());
                    next_value(&mut self.json, peek, depth + 1)?;
                }
            }
            next_slot = slot.map_or(next_slot, |slot| slot + 1);
            next_key = match shape.json_keys.get(next_slot) {
                Some(expected) if self.passes_over(expected) => {
                    Some(ObjectKey::Declared(next_slot))
                }
                _ => {
                    (self.json.next_key()?).map(|name| ObjectKey::of(shape, name, &mut undeclared))
                }
            };
        }

        if filled_count < slots.len() {
            self.note_missing_fields(shape, &slots, path);
        }
        Ok(Object::new(shape.keys.clone(), slots).into())
    }

    /// Reads the value that begins with `peek`. Text and numbers are built in their `slot`, since
    /// moving a value just after it is made stalls the processor.
    #[inline(always)]
    fn read_into(
        &mut self,
        slot: &mut Value,
        peek: Peek,
        kind: &Type,
        path: &JsonPath,
        depth: usize,
    ) -> Result<(), JsonError> {
        match kind {
            Type::Text if peek == Peek::String => {
                let start = self.json.current_index();
                let text = self.json.known_str()?;
                let end_if_unescaped = start + text.len() + 2;
                fill(slot, const { Value::Text(Text::new()) });
                match slot {
                    Value::Text(short) if text.len() <= Text::INLINE_LIMIT => short.push_str(text),
                    _ => *slot = text.into(),
                }
                // JSON holds a control character only as an escape, which is longer than it is.
                if self.json.current_index() != end_if_unescaped {
                    self.check(slot, kind, path);
                }
            }
            Type::Number | Type::Integer if peek.is_num() => {
                let digits = self.json.known_number_bytes(peek)?;
                // A whole number is of both types.
                if let Some(whole) = short_whole_number(digits) {
                    fill(slot, Value::Number(whole));
                    return Ok(());
                }
                *slot = number_from_json(digits);
                self.check(slot, kind, path);
            }
            _ => *slot = self.read_other(peek, kind, path, depth)?,
        }
        Ok(())
    }

    fn read_other(
        &mut self,
        peek: Peek,
        kind: &Type,
        path: &JsonPath,
        depth: usize,
    ) -> Result<Value, JsonError> {
        match (peek, kind) {
            (Peek::Object, Type::Shape(shape)) if depth < MAX_JSON_DEPTH => {
                self.read_object(shape, path, depth)
            }
            (Peek::Array, Type::List(entry_kind)) if depth < MAX_JSON_DEPTH => {
                // A `List` checks at each push that it is not shared.
                let mut entries = Vec::with_capacity(8);
                let mut next = self.json.known_array()?;
                while let Some(peek) = next {
                    let path = JsonPath::Entry(path, entries.len());
                    let entry = entries.push_mut(const { Value::Null });
                    self.read_into(entry, peek, entry_kind, &path, depth + 1)?;
                    next = self.json.array_step()?;
                }
                Ok(Value::List(List::from(entries)))
            }
            _ => {
                let value = next_value(&mut self.json, peek, depth)?;
                self.check(&value, kind, path);
                Ok(value)
            }
        }
    }

    /// Notes a fault if `value` is not of its type, or seems to have lost a backslash.
    fn check(&mut self, value: &Value, kind: &Type, path: &JsonPath) {
        if !kind.accepts(value) {
            self.note_wrong_type(path, kind, value);
        } else if let Some(escape) = accidental_escape(value)
            && self.faults.len() < MAX_FAULTS
        {
            let expected = facts::WITHOUT_CONTROL.fill(self.locale, &[escape]);
            let actual = actual(self.locale, &value.to_json().into());
            self.faults.push(shape_fact(path, expected, actual));
        }
    }

    fn note_missing_fields(&mut self, shape: &Shape, slots: &[Value], path: &JsonPath) {
        for (field, slot) in shape.fields.iter().zip(slots) {
            if slot.is_null() && !field.optional {
                self.note_wrong_type(&JsonPath::Field(path, &field.name), &field.kind, slot);
            }
        }
    }

    #[cold]
    fn note_wrong_type(&mut self, path: &JsonPath, kind: &Type, found: &Value) {
        if self.faults.len() >= MAX_FAULTS {
            return;
        }
        let mut expected = facts::describe_type(self.locale, kind);
        if matches!(found, Value::LongNumber(_)) {
            expected = facts::OF_FEWER_DIGITS.fill(self.locale, &[&expected]);
        }
        let actual = match found {
            // In quotes, or "7" for a number would read as if it were right.
            Value::Text(_) if !kind.is_textual() => actual(self.locale, &found.to_json().into()),
            _ => actual(self.locale, found),
        };
        self.faults.push(shape_fact(path, expected, actual));
    }
}

/// Puts `value` in a slot that is null. An assignment would first call the old value's destructor,
/// and so have to make the new one elsewhere.
#[inline(always)]
fn fill(slot: &mut Value, value: Value) {
    debug_assert!(slot.is_null());
    std::mem::forget(std::mem::replace(slot, value));
}

/// The escape of a NUL, a backspace or a form feed anywhere in `value`. A model that writes
/// `"\frac"` means a backslash, but JSON reads it as a form feed and then `rac`.
fn accidental_escape(value: &Value) -> Option<&'static str> {
    match value {
        Value::Text(text) => text.bytes().find_map(|byte| match byte {
            0x00 => Some("\\u0000"),
            0x08 => Some("\\b"),
            0x0c => Some("\\f"),
            _ => None,
        }),
        Value::List(list) => list.iter().find_map(accidental_escape),
        Value::Object(object) => object.values().iter().find_map(accidental_escape),
        _ => None,
    }
}
