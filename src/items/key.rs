//! An item's key, which follows from its content alone and so survives sorting and export.

use super::ReadOptions;
use super::alike::is_file;
use super::faults::excerpt;
use crate::value::{Text, Type, Value, text};
use crate::{Error, ErrorKind, Result};

/// The fields that name an item when the quest does not say which does.
const USUAL_FIELDS: [&str; 2] = ["key", "id"];

const MAX_KEY_BYTES: usize = 2048;
/// How many hexadecimal digits of a hash make a key.
const HASH_LENGTH: usize = 20;

/// Whether a field of this name is the key when the quest names none.
pub fn is_usual_key(name: &str) -> bool {
    USUAL_FIELDS
        .iter()
        .any(|usual| name.trim().eq_ignore_ascii_case(usual))
}

/// The item's key: the field that the quest names, or else a usual one, or else a hash.
pub fn of(content: &Value, reading: &ReadOptions) -> Result<Text> {
    if let Some(name) = reading.key {
        return from_field(name, content.field(name));
    }
    match usual_field(content) {
        Some((name, value)) => from_field(name, value),
        None => Ok(hash(content, reading)),
    }
}

/// A key that an item's source gave it, if it is fit to be one.
pub fn checked(key: &Text) -> Result<Text> {
    from_value(&key.clone().into())
}

/// The key that a field with this value would give.
pub fn from_value(value: &Value) -> Result<Text> {
    from_field("key", value)
}

/// Whether no field names this item, so that its key is a hash.
pub fn is_keyless(content: &Value, reading: &ReadOptions) -> bool {
    reading.key.is_none() && usual_field(content).is_none()
}

/// The first filled field of a usual name. A whole file is named by its path.
fn usual_field(content: &Value) -> Option<(&Text, &Value)> {
    let filled_field = |usual: &str| {
        content
            .fields()
            .find(|(name, value)| name.trim().eq_ignore_ascii_case(usual) && !value.is_empty())
    };
    let path = is_file(content).then_some("path");
    USUAL_FIELDS.into_iter().chain(path).find_map(filled_field)
}

fn from_field(name: &str, value: &Value) -> Result<Text> {
    let refuse = |problem: String| {
        let help = "Give each item a short key of its own, or name another field as `key` \
                    in the front matter.";
        Err(Error::of(
            ErrorKind::Input,
            format!("the key `{name}` {problem}"),
            help,
        ))
    };
    let written = match value {
        _ if value.is_empty() => return refuse("is missing".to_owned()),
        Value::List(_) | Value::Object(_) => {
            return refuse(format!("is {}: {}", value.kind(), excerpt(value)));
        }
        Value::Number(number) if number.is_integer() => number.normalize().to_string(),
        other => other.to_string(),
    };
    let key = text::nfc(written.trim());
    if key.len() > MAX_KEY_BYTES {
        return refuse(format!(
            "is longer than {MAX_KEY_BYTES} bytes: {}",
            excerpt(value)
        ));
    }
    if key.contains(|c: char| c.is_control() || text::is_control(c)) {
        return refuse(format!(
            "holds a line break or a control character: {}",
            excerpt(value)
        ));
    }
    Ok(key.into())
}

/// Each field counts as a table's cell would show it, so that the format makes no difference.
fn hash(content: &Value, reading: &ReadOptions) -> Text {
    let cells = content.fields().map(|(name, value)| {
        let declared = reading
            .shape
            .and_then(|shape| shape.field(name))
            .map(|(_, field)| &field.kind);
        let cell = match (value, declared) {
            (Value::Null, _) => String::new(),
            (Value::Number(_), None | Some(Type::Anything)) => value.to_string(),
            _ => value.canonical(false).to_string(),
        };
        let filled = (!text::is_blank(&cell)).then_some(cell);
        (name.clone(), Value::from(filled))
    });
    let digest = blake3::hash(Value::object(cells).canonical(false).to_json().as_bytes());
    digest.to_hex().chars().take(HASH_LENGTH).collect()
}
