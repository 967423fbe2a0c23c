//! The rows that a command printed: JSON, JSON Lines or plain lines.

use rustc_hash::FxHashMap;
use serde_json::value::RawValue;

use super::faults::excerpt;
use super::{Origin, ReadOptions, RowSpool, key};
use crate::value::{Text, Value, text};
use crate::{Error, ErrorKind, Result};

/// What messages and the Log call these rows' source.
const SOURCE_NAME: &str = "the command's output";

/// The rows in `output`. With a `key`, those that share that field become one, with `rows`.
pub fn printed_rows(output: &str, key: Option<&str>) -> Result<Origin> {
    let rows = parse(output.trim_start_matches('\u{feff}'))?;
    let mut spool = RowSpool::new(SOURCE_NAME)?;
    match key {
        None => rows.iter().try_for_each(|row| spool.push(None, row))?,
        Some(field) => {
            for (key, rows) in grouped(rows, field)? {
                let shared = rows[0].field(field).clone();
                let item = Value::object([(field, shared), ("rows", Value::from_iter(rows))]);
                spool.push(Some(&key), &item)?;
            }
        }
    }
    spool.into_origin()
}

fn parse(output: &str) -> Result<Vec<Value>> {
    if !starts_as_json(output) {
        let lines = output.lines().filter(|line| !text::is_blank(line));
        return Ok(lines.map(|line| as_row(line.trim_end().into())).collect());
    }
    let mut rows = Vec::new();
    for json in serde_json::Deserializer::from_str(output).into_iter::<&RawValue>() {
        let value = Value::from_json(json.map_err(not_json)?.get()).map_err(not_json)?;
        match value.as_list() {
            Some(entries) => rows.extend(entries.iter().cloned().map(as_row)),
            None => rows.push(as_row(value)),
        }
    }
    Ok(rows)
}

/// Output that breaks off must not pass for plain lines, nor `[error] a.py` for broken JSON.
fn starts_as_json(output: &str) -> bool {
    let mut marks = output.chars().filter(|c| !c.is_whitespace());
    match (marks.next(), marks.next()) {
        (Some('{'), Some('"' | '}')) | (Some('['), Some('{' | '"')) => true,
        (Some('['), _) => serde_json::from_str::<&RawValue>(output).is_ok(),
        _ => false,
    }
}

fn as_row(value: Value) -> Value {
    match value {
        Value::Object(_) => value,
        other => Value::object([("text", other)]),
    }
}

/// The rows under each key, with the keys in the order that they were first printed.
fn grouped(rows: Vec<Value>, field: &str) -> Result<Vec<(Text, Vec<Value>)>> {
    let mut reading = ReadOptions::new(std::path::Path::new(""));
    reading.key = Some(field);
    let mut groups: Vec<(Text, Vec<Value>)> = Vec::new();
    let mut positions = FxHashMap::default();
    for row in rows {
        let key = key::of(&row, &reading).map_err(|fault| {
            Error::of(
                ErrorKind::Input,
                format!("in {SOURCE_NAME}, {}: {}", fault.cause, excerpt(&row)),
                "Name as `key` a field that every row has, or have the command print only those.",
            )
        })?;
        let position = *positions.entry(key.clone()).or_insert_with(|| {
            groups.push((key, Vec::new()));
            groups.len() - 1
        });
        groups[position].1.push(row);
    }
    Ok(groups)
}

fn not_json(problem: impl std::fmt::Display) -> Error {
    Error::of(
        ErrorKind::Input,
        format!("{SOURCE_NAME} starts as JSON, but is not: {problem}"),
        "Have the command print only JSON on its standard output.",
    )
}
