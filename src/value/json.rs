//! Values to and from JSON, with every digit kept.

use std::fmt;

use jiter::{Jiter, JiterError, Peek};
use rustc_hash::FxHashSet;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};
use serde_json::value::RawValue;

use super::{Decimal, List, Object, Text, Value};

/// How deep lists and objects may nest.
pub const MAX_JSON_DEPTH: usize = 128;
/// How deep they may nest in what a command or a host prints.
const MAX_GROUND_DEPTH: usize = 120;

/// How deep they may nest in a stored record, which wraps what it was given.
const MAX_STORED_DEPTH: usize = MAX_JSON_DEPTH + 8;

/// Why some text is not one JSON value.
#[derive(Debug, PartialEq, Eq)]
pub enum JsonError {
    /// It breaks JSON's grammar.
    Syntax {
        /// What the parser expected or found.
        problem: String,
        /// Where, in bytes from 0.
        offset: usize,
    },
    /// An object gives this key twice.
    RepeatedKey(Text),
    /// Lists and objects nest more than 128 deep.
    TooDeep,
}

impl fmt::Display for JsonError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Syntax { problem, offset } => write!(f, "{problem} at byte {}", offset + 1),
            Self::RepeatedKey(key) => write!(
                f,
                "the key {} is given twice",
                Value::from(key.clone()).to_json()
            ),
            Self::TooDeep => write!(f, "nested more than {MAX_JSON_DEPTH} deep"),
        }
    }
}

impl std::error::Error for JsonError {}

impl From<JiterError> for JsonError {
    #[cold]
    fn from(error: JiterError) -> Self {
        Self::Syntax {
            problem: error.error_type.to_string(),
            offset: error.index,
        }
    }
}

impl Value {
    /// Reads exactly one JSON value. A repeated key is an error, as either reading is a guess.
    pub fn from_json(text: &str) -> Result<Self, JsonError> {
        Self::from_json_within(text, MAX_JSON_DEPTH)
    }

    /// Reads JSON from a ground. It must be shallow enough to be read back from inside the records
    /// that will hold it.
    pub(crate) fn from_ground_json(text: &str) -> Result<Self, JsonError> {
        Self::from_json_within(text, MAX_GROUND_DEPTH)
    }

    /// Reads JSON that reins wrote.
    pub(crate) fn from_stored_json(text: &str) -> Result<Self, JsonError> {
        Self::from_json_within(text, MAX_STORED_DEPTH)
    }

    fn from_json_within(text: &str, levels: usize) -> Result<Self, JsonError> {
        let mut json = Jiter::new(text.as_bytes());
        let peek = json.peek()?;
        let value = value_within(&mut json, peek, levels)?;
        json.finish()?;
        Ok(value)
    }

    /// Compact JSON.
    pub fn to_json(&self) -> String {
        // Only a `LongNumber` built by hand from something other than a number can fail.
        serde_json::to_string(self).unwrap_or_else(|_| "null".to_owned())
    }
}

/// Reads the value that begins with `peek`, inside `depth` lists and objects.
pub(crate) fn next_value(json: &mut Jiter, peek: Peek, depth: usize) -> Result<Value, JsonError> {
    value_within(json, peek, MAX_JSON_DEPTH.saturating_sub(depth))
}

/// Reads a value that may have so many `levels` of lists and objects.
fn value_within(json: &mut Jiter, peek: Peek, levels: usize) -> Result<Value, JsonError> {
    Ok(match peek {
        Peek::Array | Peek::Object if levels == 0 => return Err(JsonError::TooDeep),
        Peek::String => json.known_str()?.into(),
        Peek::Null => json.known_null().map(|()| Value::Null)?,
        Peek::True | Peek::False => json.known_bool(peek)?.into(),
        Peek::Array => {
            let mut list = List::new();
            let mut next = json.known_array()?;
            while let Some(peek) = next {
                list.push(value_within(json, peek, levels - 1)?);
                next = json.array_step()?;
            }
            Value::List(list)
        }
        Peek::Object => {
            let mut keys = Vec::new();
            let mut values = Vec::new();
            let mut next = json.known_object()?.map(Text::from);
            while let Some(key) = next {
                let peek = json.peek()?;
                values.push(value_within(json, peek, levels - 1)?);
                keys.push(key);
                next = json.next_key()?.map(Text::from);
            }
            if let Some(key) = repeated(&keys) {
                return Err(JsonError::RepeatedKey(key.clone()));
            }
            Object::new(keys.into(), values).into()
        }
        _ => number_from_json(json.known_number_bytes(peek)?),
    })
}

/// The first key that repeats an earlier one.
fn repeated(keys: &[Text]) -> Option<&Text> {
    // A few keys are quicker to compare than to hash.
    if keys.len() <= 16 {
        let position = (0..keys.len()).find(|&n| keys[..n].contains(&keys[n]))?;
        return keys.get(position);
    }
    let mut seen = FxHashSet::default();
    keys.iter().find(|key| !seen.insert(*key))
}

/// The value of a well-formed JSON number.
#[inline]
pub(crate) fn number_from_json(digits: &[u8]) -> Value {
    match short_whole_number(digits) {
        Some(whole) => Value::Number(whole),
        None => any_number(&String::from_utf8_lossy(digits)),
    }
}

/// The usual number, which is only digits, and few enough of them for a `u64`.
#[inline(always)]
pub(crate) fn short_whole_number(digits: &[u8]) -> Option<Decimal> {
    if digits.len() > 18 {
        return None;
    }
    let mut whole = 0_u64;
    for digit in digits {
        whole = whole * 10 + u64::from(char::from(*digit).to_digit(10)?);
    }
    let (low, middle) = (whole as u32, (whole >> 32) as u32);
    Some(Decimal::from_parts(low, middle, 0, false, 0))
}

fn any_number(written: &str) -> Value {
    match exact_decimal(written) {
        Some(number) => Value::Number(number),
        None => Value::LongNumber(written.into()),
    }
}

/// The number, unless it would have to be rounded.
fn exact_decimal(written: &str) -> Option<Decimal> {
    let Some((mantissa, exponent)) = written.split_once(['e', 'E']) else {
        return Decimal::from_str_exact(written).ok();
    };
    let mantissa = Decimal::from_str_exact(mantissa).ok()?.normalize();
    let places = i64::from(mantissa.scale()).checked_sub(exponent.parse().ok()?)?;
    // A decimal cannot have fewer than no places, so the rest become zeros after its digits.
    let zeros = u32::try_from(places.min(0).unsigned_abs()).ok()?;
    let digits = mantissa
        .mantissa()
        .checked_mul(10_i128.checked_pow(zeros)?)?;
    let scale = u32::try_from(places.max(0)).ok()?;
    Decimal::try_from_i128_with_scale(digits, scale).ok()
}

/// For `serde_json` only: fractions and long numbers are written as raw JSON.
impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let raw = |digits: String, serializer: S| {
            RawValue::from_string(digits)
                .map_err(ser::Error::custom)?
                .serialize(serializer)
        };
        match self {
            Self::Null => serializer.serialize_unit(),
            Self::Bool(truth) => serializer.serialize_bool(*truth),
            Self::Number(n) if n.scale() == 0 => serializer.serialize_i128(n.mantissa()),
            Self::Number(n) => raw(n.to_string(), serializer),
            Self::LongNumber(digits) => raw(digits.to_string(), serializer),
            Self::Text(text) => serializer.serialize_str(text),
            Self::List(list) => serializer.collect_seq(list),
            Self::Object(object) => serializer.collect_map(object.iter()),
        }
    }
}

/// For `serde_json` only, and not beneath `flatten`, `untagged` or `tag`, which lose raw JSON.
impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::from_stored_json(Box::<RawValue>::deserialize(deserializer)?.get())
            .map_err(de::Error::custom)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_keep_their_digits() {
        let text = r#"[0.30,-12,9007199254740993,123456789012345678901234567890123,1e400]"#;
        assert_eq!(Value::from_json(text).unwrap().to_json(), text);
        assert_eq!(
            Value::from_json("[1.5e3,25E-2]").unwrap().to_json(),
            "[1500,0.25]"
        );
        assert!(matches!(
            Value::from_json("1e-40"),
            Ok(Value::LongNumber(_))
        ));
    }

    #[test]
    fn ambiguous_or_endless_json_is_refused() {
        assert_eq!(
            Value::from_json(r#"[{"a":1,"a":2}]"#),
            Err(JsonError::RepeatedKey("a".into()))
        );
        assert_eq!(Value::from_json(&"[".repeat(200)), Err(JsonError::TooDeep));
        for bad in ["", "NaN", "Infinity", "1 2", "{a:1}", "01"] {
            assert!(Value::from_json(bad).is_err(), "{bad}");
        }
    }
}
