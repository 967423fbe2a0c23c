//! A file, or standard input for `-`.

use std::io::{self, BufRead};
use std::path::Path;

use crate::runner::documents::decoded;
use crate::value::Value;
use crate::{Error, Result};

pub fn open(path: &Path) -> Result<Box<dyn BufRead>> {
    if path == "-" {
        return Ok(Box::new(decoded(io::stdin())));
    }
    Ok(Box::new(decoded(std::fs::File::open(path).map_err(|error| Error::file("read", path, &error))?)))
}

/// How a message names the input.
pub fn name(path: &Path) -> &Path {
    if path == "-" { Path::new("standard input") } else { path }
}

/// The JSON objects of the input: one after another, in any layout, or in one array.
pub fn objects(path: &Path) -> Result<impl Iterator<Item = Result<Value>>> {
    let refuse = |why: String| {
        let help = r#"Give JSON objects, such as {"amount": 5}."#;
        Error::new(format!("{} cannot be read: {why}", name(path).display()), help)
    };
    let values = serde_json::Deserializer::from_reader(open(path)?).into_iter::<Value>();
    let values = values.flat_map(|value| match value {
        Ok(Value::List(list)) => list.into_iter().map(Ok).collect(),
        other => vec![other],
    });
    Ok(values.map(move |value| match value.map_err(|error| refuse(error.to_string()))? {
        object @ Value::Object(_) => Ok(object),
        other => Err(refuse(format!("it holds {} where an object should be", other.kind()))),
    }))
}
