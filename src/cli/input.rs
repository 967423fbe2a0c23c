//! Reading a file that a flag names, or standard input for `-`.

use std::cell::Cell;
use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::Path;
use std::rc::Rc;

use crate::items::{MAX_ITEM_BYTES, Metered};
use crate::load::decoded;
use crate::value::Value;
use crate::{Error, ErrorKind, Result};

/// Room for the largest item and the largest reply, with their escapes.
pub const MAX_LINE_BYTES: usize = 2 * MAX_ITEM_BYTES;

/// The input as UTF-8, whichever Unicode encoding its byte order mark names.
pub fn open(path: &Path) -> Result<Box<dyn BufRead>> {
    if path == "-" {
        return Ok(Box::new(decoded(io::stdin())));
    }
    let file = File::open(path).map_err(|error| Error::file("read", path, &error))?;
    Ok(Box::new(decoded(file)))
}

/// How a message names the input.
pub fn name(path: &Path) -> &Path {
    if path == "-" {
        Path::new("standard input")
    } else {
        path
    }
}

/// The lines of the input, with their endings. Nothing follows an error.
pub fn lines(path: &Path) -> Result<impl Iterator<Item = Result<Vec<u8>>>> {
    let mut reader = open(path)?;
    let mut has_failed = false;
    Ok(std::iter::from_fn(move || {
        if has_failed {
            return None;
        }
        let line = read_line(&mut reader, path);
        has_failed = line.is_err();
        line.transpose()
    }))
}

fn read_line(reader: impl BufRead, path: &Path) -> Result<Option<Vec<u8>>> {
    let mut line = Vec::new();
    let mut limited = reader.take(MAX_LINE_BYTES as u64);
    match limited.read_until(b'\n', &mut line) {
        Ok(0) => Ok(None),
        Ok(MAX_LINE_BYTES) => Err(too_long(path, "a line", MAX_LINE_BYTES)),
        Ok(_) => Ok(Some(line)),
        Err(error) => Err(Error::file("read", name(path), &error)),
    }
}

/// The JSON objects of the input: one after another, in any layout, or in one array.
pub fn objects(path: &Path) -> Result<impl Iterator<Item = Result<Value>>> {
    // The reader adds to this count, and it is reset after each value.
    let bytes_read = Rc::new(Cell::new(0));
    let reader = BufReader::new(Metered(open(path)?, bytes_read.clone()));
    let values = serde_json::Deserializer::from_reader(reader).into_iter::<Value>();

    Ok(values.flat_map(move |value| {
        if bytes_read.take() > MAX_ITEM_BYTES {
            return vec![Err(too_long(path, "a value", MAX_ITEM_BYTES))];
        }
        match value {
            Ok(Value::List(list)) => list
                .into_iter()
                .map(|entry| require_object(entry, path))
                .collect(),
            Ok(value) => vec![require_object(value, path)],
            Err(error) => vec![Err(not_objects(path, &error.to_string()))],
        }
    }))
}

fn require_object(value: Value, path: &Path) -> Result<Value> {
    if matches!(value, Value::Object(_)) {
        return Ok(value);
    }
    let why = format!("it holds {} where an object should be", value.kind());
    Err(not_objects(path, &why))
}

fn not_objects(path: &Path, why: &str) -> Error {
    Error::of(
        ErrorKind::Input,
        format!("{} cannot be read: {why}", name(path).display()),
        r#"Give JSON objects, such as {"amount": 5}."#,
    )
}

/// The error for a line or a value that is past its limit.
pub fn too_long(path: &Path, what: &str, max_bytes: usize) -> Error {
    let input = name(path).display();
    let mebibytes = max_bytes >> 20;
    Error::of(
        ErrorKind::Limit,
        format!("{input} has {what} past the limit of {mebibytes} MiB"),
        "Put each entry on a line of its own, with no brackets around them all.",
    )
}
