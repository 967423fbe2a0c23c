//! Cells to the types that the shape `item` declares.
//!
//! `1.234` and `01/02/2024` can each be read in two ways. Such a cell is read the way that the rest
//! of its column must be, which takes a second pass over the file, made only when one is met.

use super::faults::excerpt;
use super::{RawRow, RowSink, date, is_blank, number};
use crate::value::printed::keyed;
use crate::value::{Field, Shape, Type, Value, text};
use crate::{Error, ErrorKind, Result};

const TRUE_WORDS: [&str; 10] = [
    "true",
    "yes",
    "y",
    "t",
    "1",
    "wahr",
    "vrai",
    "verdadero",
    "예",
    "참",
];
const FALSE_WORDS: [&str; 10] = [
    "false",
    "no",
    "n",
    "f",
    "0",
    "falsch",
    "faux",
    "falso",
    "아니요",
    "거짓",
];

/// A cell's value under each of two conventions, where it has one. For a number they are a decimal
/// point and a decimal comma, and for a date the day first and the month first.
type Readings = [Option<Value>; 2];

/// Reads the file again from its start.
type ReadAgain<'a> = &'a dyn Fn(&mut RowSink) -> Result<()>;

/// Converts the rows of one file.
pub struct Converter<'a> {
    fields: &'a [Field],
    read_again: ReadAgain<'a>,
    /// What each field's column shows, once an ambiguous cell has made that worth finding out.
    conventions: Option<Vec<ConventionsSeen>>,
}

/// Which conventions a column must have, because some cell can be read by that one alone.
#[derive(Clone, Copy, Default)]
struct ConventionsSeen {
    first: bool,
    second: bool,
}

impl<'a> Converter<'a> {
    pub fn new(shape: Option<&'a Shape>, read_again: ReadAgain<'a>) -> Self {
        Self {
            fields: shape.map_or(&[], |shape| &shape.fields),
            read_again,
            conventions: None,
        }
    }

    /// Converts each declared field of `row` in place, or gives the fault of each that cannot be.
    pub fn convert(&mut self, row: &mut RawRow) -> Result<(), Vec<Error>> {
        let mut faults = Vec::new();
        for (position, field) in self.fields.iter().enumerate() {
            let mut absent = Value::Null;
            let cell = row.cell_mut(&field.name).unwrap_or(&mut absent);
            match self.convert_cell(position, field, cell) {
                Ok(value) => *cell = value,
                Err(fault) => faults.push(fault),
            }
        }
        if faults.is_empty() {
            Ok(())
        } else {
            Err(faults)
        }
    }

    fn convert_cell(&mut self, position: usize, field: &Field, cell: &Value) -> Result<Value> {
        let name = &field.name;
        let kind = &field.kind;
        if kind.accepts(cell) {
            return Ok(cell.clone());
        }
        if is_blank(cell) {
            if field.optional {
                return Ok(Value::Null);
            }
            let help =
                format!("Fill in `{name}`, or write \"may have `{name}`\" in the shape `item`.");
            return Err(Error::of(
                ErrorKind::Input,
                format!("`{name}` is missing"),
                help,
            ));
        }
        match readings(kind, cell) {
            [Some(first), Some(second)] if first != second => {
                let seen = self.conventions_in_column(position)?;
                if seen.first == seen.second {
                    let cell = excerpt(cell);
                    let cause = format!("`{name}` is {cell}, which could be {first} or {second}");
                    return Err(Error::of(ErrorKind::Input, cause, help_for_ambiguity(kind)));
                }
                Ok(if seen.first { first } else { second })
            }
            [Some(value), _] | [None, Some(value)] => Ok(value),
            [None, None] => {
                let cause = format!("`{name}` is {}, which is not {kind}", excerpt(cell));
                Err(Error::of(ErrorKind::Input, cause, help_for_type(kind)))
            }
        }
    }

    fn conventions_in_column(&mut self, position: usize) -> Result<ConventionsSeen> {
        if let Some(conventions) = &self.conventions {
            return Ok(conventions[position]);
        }
        let conventions = self.find_conventions()?;
        Ok(self.conventions.insert(conventions)[position])
    }

    /// Reads the whole file again, for the cells that can be read in only one way.
    fn find_conventions(&self) -> Result<Vec<ConventionsSeen>> {
        let mut conventions = vec![ConventionsSeen::default(); self.fields.len()];
        (self.read_again)(&mut |_, row| {
            // The first pass reports the bad rows.
            let Ok(mut row) = row else { return Ok(()) };
            for (field, seen) in self.fields.iter().zip(&mut conventions) {
                let Some(cell) = row.cell_mut(&field.name) else {
                    continue;
                };
                match readings(&field.kind, cell) {
                    [Some(_), None] => seen.first = true,
                    [None, Some(_)] => seen.second = true,
                    _ => {}
                }
            }
            Ok(())
        })?;
        Ok(conventions)
    }
}

/// What `cell` is as a value of `kind`, under each convention.
pub fn readings(kind: &Type, cell: &Value) -> Readings {
    let both = |value: Option<Value>| [value.clone(), value];
    if kind.accepts(cell) {
        return both(Some(cell.clone()));
    }
    let written = cell.to_string();
    let written = written.trim();
    let found = match (kind, cell) {
        (_, Value::Null) => both(None),
        (Type::List(_) | Type::Shape(_), Value::Text(_)) => {
            let parsed = Value::from_json(written).ok();
            both(parsed.and_then(|parsed| nested(kind, &parsed)))
        }
        (Type::List(_) | Type::Shape(_), _) => both(nested(kind, cell)),
        (Type::Json, _) => both(Some(written.into())),
        (_, Value::List(_) | Value::Object(_)) => both(None),
        (Type::Number | Type::Integer, Value::Text(_)) => {
            number::readings(&keyed(written)).map(|number| number.map(Value::from))
        }
        (Type::Date, _) => {
            date::readings(&keyed(written)).map(|date| date.map(|date| date.to_string().into()))
        }
        (Type::Time, _) => {
            let written = keyed(written);
            both(Some(date::time(&written).unwrap_or(written).into()))
        }
        (Type::Boolean, _) => both(boolean(written).map(Value::from)),
        (Type::OneOf(choices), _) => both(only_choice(choices, written).cloned()),
        _ => both(Some(written.into())),
    };
    found.map(|value| value.filter(|value| kind.accepts(value)))
}

fn boolean(written: &str) -> Option<bool> {
    let is_among = |words: &[&str]| words.iter().any(|word| text::same(word, written, true));
    if is_among(&TRUE_WORDS) {
        Some(true)
    } else if is_among(&FALSE_WORDS) {
        Some(false)
    } else {
        None
    }
}

/// The choice that `written` is, case aside, unless it could be two of them.
fn only_choice<'c>(choices: &'c [Value], written: &str) -> Option<&'c Value> {
    let mut alike = choices
        .iter()
        .filter(|choice| text::same(&choice.to_string(), written, true));
    let first = alike.next()?;
    alike.next().is_none().then_some(first)
}

/// A list or object with its parts converted. No column settles a part, so it must be beyond doubt.
fn nested(kind: &Type, value: &Value) -> Option<Value> {
    let part = |kind: &Type, value: &Value| match readings(kind, value) {
        [Some(first), Some(second)] if first != second => None,
        [first, second] => first.or(second),
    };
    match (kind, value) {
        (Type::List(entry), Value::List(list)) => {
            list.iter().map(|value| part(entry, value)).collect()
        }
        (Type::Shape(shape), Value::Object(_)) => {
            let fields = value.fields().map(|(name, value)| match shape.field(name) {
                Some((_, field)) if !value.is_null() => {
                    Some((name.clone(), part(&field.kind, value)?))
                }
                _ => Some((name.clone(), value.clone())),
            });
            fields.collect::<Option<Vec<_>>>().map(Value::object)
        }
        _ => None,
    }
}

fn help_for_ambiguity(kind: &Type) -> &'static str {
    if *kind == Type::Date {
        "Write the column's dates year first, as in 2027-01-31, or save the sheet as .xlsx."
    } else {
        "Write one number of the column in a way that shows the decimal mark, as in 1234.0 \
         or 1.2340, \
         or save the sheet as .xlsx."
    }
}

fn help_for_type(kind: &Type) -> &'static str {
    match kind {
        Type::Date => {
            "Write a date with a year of four digits and no time, as in 2027-01-31, or \
             format its cell as a date."
        }
        Type::Number | Type::Integer => {
            "Write a number with no unit or percent sign, or leave the cell blank if it has none."
        }
        Type::List(_) | Type::Shape(_) => {
            "In a table, write a list or an object as JSON, as in [\"a\", \"b\"]."
        }
        _ => "Correct the value, or change its type in the shape `item`.",
    }
}
