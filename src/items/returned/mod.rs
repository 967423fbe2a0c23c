//! Values that people type, on a command line or into a table that reins exported.
//!
//! `table` reads such a table's cells as they are. `cell` tells a person's edit from what a
//! spreadsheet does to a cell by itself, with the help of `reformatted`.

mod cell;
mod reformatted;
mod table;

pub use self::cell::{AS_TYPED, CellChange, DateOrders, ReturnedCell};
pub use self::table::{ReturnedRow, read_returned};
use super::convert::readings;
pub(crate) use super::faults::Faults;
use super::faults::excerpt;
use crate::value::{Type, Value, plain_decimal};
use crate::{Error, ErrorKind, Result};

/// What `typed` is as a value of `kind`. If it is none, it stays text, for the gate to say so.
pub fn typed_value(kind: &Type, typed: &str) -> Result<Value> {
    match (kind, plain_decimal(typed.trim())) {
        (Type::Number | Type::Integer, Some(number)) => Ok(number.into()),
        _ => only_reading(kind, typed),
    }
}

/// Likewise where even a point may part thousands.
fn only_reading(kind: &Type, typed: &str) -> Result<Value> {
    let typed = Value::from(typed);
    match readings(kind, &typed) {
        [Some(first), Some(second)] if first != second => Err(Error::of(
            ErrorKind::Input,
            format!("{} could be {first} or {second}", excerpt(&typed)),
            "Write a date year first, and a number with no thousands mark and, if it has three \
             decimals, a fourth.",
        )),
        [first, second] => Ok(first.or(second).unwrap_or(typed)),
    }
}
