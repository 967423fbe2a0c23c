//! Values that people type, on a command line or into an exported table.

use super::convert::readings;
use super::faults::excerpt;
use crate::value::{Type, Value, plain_decimal};
use crate::{Error, ErrorKind, Result};

/// What `typed` is as a value of `kind`. If it is none, it stays text, for the gate to say so.
pub fn typed_value(kind: &Type, typed: &str) -> Result<Value> {
    if let (Type::Number | Type::Integer, Some(number)) = (kind, plain_decimal(typed.trim())) {
        return Ok(number.into());
    }
    let typed = Value::from(typed);
    match readings(kind, &typed) {
        [Some(first), Some(second)] if first != second => Err(Error::of(
            ErrorKind::Input,
            format!("{} could be {first} or {second}", excerpt(&typed)),
            "Write the one that you mean as it is written here.",
        )),
        [first, second] => Ok(first.or(second).unwrap_or(typed)),
    }
}
