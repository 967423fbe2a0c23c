//! Exact, typed values: what items, replies and documents are made of.

pub mod command_line;
mod json;
mod matching;
mod members;
pub mod moment;
pub mod printed;
pub mod reasoning;
mod shape;
mod skim;
pub mod text;

use std::fmt;
use std::sync::Arc;

pub use json::{JsonError, MAX_JSON_DEPTH};
pub(crate) use json::{next_value, number_from_json, short_whole_number};
pub use matching::{Matcher, Placement};
pub use members::Members;
pub use rust_decimal::Decimal;
pub use shape::{Field, Shape, Type, web_address};

/// Text that is cheap to clone.
pub type Text = ecow::EcoString;
/// A list that is cheap to clone.
pub type List = ecow::EcoVec<Value>;

/// A JSON value whose numbers are exact decimals.
///
/// `==` compares representations. The language's `equals` is [`Value::same_as`].
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum Value {
    /// Null, or absent: no rule tells the two apart.
    #[default]
    Null,
    /// True or false.
    Bool(bool),
    /// A number of at most 28 digits, held exactly.
    Number(Decimal),
    /// A number past 28 digits. It is kept as written, and no test on it is decided.
    LongNumber(Text),
    /// A string.
    Text(Text),
    /// An array.
    List(List),
    /// Named values in their written order.
    Object(Arc<Object>),
}

/// Named values in their written order. Objects of one shape or table share their `keys`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Object {
    keys: Arc<[Text]>,
    values: Vec<Value>,
}

impl Object {
    /// Pairs `keys` with `values`, which is truncated or padded with nulls to the same length.
    pub fn new(keys: Arc<[Text]>, mut values: Vec<Value>) -> Self {
        values.resize(keys.len(), Value::Null);
        Self { keys, values }
    }

    /// The value of `key`, compared in NFC.
    pub fn get(&self, key: &str) -> Option<&Value> {
        self.values.get(text::position(&self.keys, key)?)
    }

    /// As [`Object::get`], looking at position `slot` first.
    #[inline]
    pub fn get_near(&self, slot: usize, key: &str) -> Option<&Value> {
        match self.keys.get(slot) {
            Some(found) if text::identical(found, key) => self.values.get(slot),
            _ => self.get(key),
        }
    }

    /// The names, in their written order.
    pub fn keys(&self) -> &[Text] {
        &self.keys
    }

    /// The values, in the order of the names.
    pub fn values(&self) -> &[Value] {
        &self.values
    }

    /// Each name with its value, in order.
    pub fn iter(&self) -> impl Iterator<Item = (&Text, &Value)> {
        self.keys.iter().zip(&self.values)
    }
}

impl<K: Into<Text>> FromIterator<(K, Value)> for Object {
    fn from_iter<I: IntoIterator<Item = (K, Value)>>(pairs: I) -> Self {
        let (keys, values): (Vec<Text>, _) = pairs.into_iter().map(|(k, v)| (k.into(), v)).unzip();
        Self {
            keys: keys.into(),
            values,
        }
    }
}

impl Value {
    /// An object of these fields, in this order.
    pub fn object<K: Into<Text>>(fields: impl IntoIterator<Item = (K, Value)>) -> Self {
        Object::from_iter(fields).into()
    }

    /// The field `key`, or null if there is none or this is not an object.
    pub fn field(&self, key: &str) -> &Value {
        self.as_object()
            .and_then(|o| o.get(key))
            .unwrap_or(&Value::Null)
    }

    /// This object with `key` set to `value`. Any other value counts as an empty object.
    pub fn with_field(&self, key: &str, value: Value) -> Self {
        let mut fields: Vec<_> = self.fields().map(|(k, v)| (k.clone(), v.clone())).collect();
        match fields.iter_mut().find(|(k, _)| k == key) {
            Some((_, slot)) => *slot = value,
            None => fields.push((key.into(), value)),
        }
        Self::object(fields)
    }

    /// The fields of an object; nothing for any other value.
    pub fn fields(&self) -> impl Iterator<Item = (&Text, &Value)> {
        self.as_object().into_iter().flat_map(Object::iter)
    }

    /// The object, if this is one.
    pub fn as_object(&self) -> Option<&Object> {
        match self {
            Self::Object(object) => Some(object),
            _ => None,
        }
    }

    /// The text, if this is text.
    pub fn as_text(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text),
            _ => None,
        }
    }

    /// The entries, if this is a list.
    pub fn as_list(&self) -> Option<&[Value]> {
        match self {
            Self::List(list) => Some(list),
            _ => None,
        }
    }

    /// A number, or text that is a plain decimal.
    pub fn as_number(&self) -> Option<Decimal> {
        match self {
            Self::Number(number) => Some(*number),
            Self::Text(text) => plain_decimal(text),
            _ => None,
        }
    }

    /// Whether this is null, or absent.
    pub fn is_null(&self) -> bool {
        matches!(self, Self::Null)
    }

    /// Null, blank text, or a list or object with nothing in it.
    #[inline]
    pub fn is_empty(&self) -> bool {
        match self {
            Self::Null => true,
            Self::Text(text) => text::is_blank(text),
            Self::List(list) => list.is_empty(),
            Self::Object(object) => object.values.iter().all(Value::is_null),
            Self::Bool(_) | Self::Number(_) | Self::LongNumber(_) => false,
        }
    }

    /// The language's `equals`: numbers by value, text in NFC, lists and objects by content.
    /// `None` when the two cannot be compared.
    #[inline(always)]
    pub fn same_as(&self, other: &Value, ignore_case: bool) -> Option<bool> {
        match (self, other) {
            (Self::Text(a), Self::Text(b)) => Some(text::same(a, b, ignore_case)),
            (Self::Number(a), Self::Number(b)) => Some(compare_numbers(*a, *b).is_eq()),
            (Self::Bool(a), Self::Bool(b)) => Some(a == b),
            _ => self.has_same_content(other, ignore_case),
        }
    }

    fn has_same_content(&self, other: &Value, ignore_case: bool) -> Option<bool> {
        let inner = |a: &Value, b: &Value| a.same_as(b, ignore_case).unwrap_or_else(|| a == b);
        Some(match (self, other) {
            (Self::List(a), Self::List(b)) => {
                a.len() == b.len() && a.iter().zip(b).all(|(a, b)| inner(a, b))
            }
            (Self::Object(_), Self::Object(_)) => {
                self.canonical(ignore_case) == other.canonical(ignore_case)
            }
            _ => return None,
        })
    }

    /// The one representation shared by all values that are the [same](Self::same_as) as this.
    pub fn canonical(&self, ignore_case: bool) -> Value {
        match self {
            Self::Text(written) => match text::comparable(written, ignore_case) {
                std::borrow::Cow::Borrowed(_) => self.clone(),
                std::borrow::Cow::Owned(changed) => changed.into(),
            },
            Self::Number(number) => number.normalize().into(),
            Self::List(list) => list.iter().map(|v| v.canonical(ignore_case)).collect(),
            Self::Object(object) => {
                let mut fields = Vec::new();
                for (key, value) in object.iter().filter(|(_, value)| !value.is_null()) {
                    fields.push((Text::from(text::nfc(key)), value.canonical(ignore_case)));
                }
                fields.sort_by(|a, b| a.0.cmp(&b.0));
                Self::object(fields)
            }
            _ => self.clone(),
        }
    }

    /// What sort of value this is, for a message.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Null => "absent",
            Self::Bool(_) => "true or false",
            Self::Number(_) => "a number",
            Self::LongNumber(_) => "a number of more than 28 digits",
            Self::Text(_) => "text",
            Self::List(_) => "a list",
            Self::Object(_) => "an object",
        }
    }
}

/// As `Decimal::cmp`, but inline for the usual case of as many decimal places on both sides.
#[inline(always)]
pub fn compare_numbers(a: Decimal, b: Decimal) -> std::cmp::Ordering {
    if a.scale() == b.scale() {
        return a.mantissa().cmp(&b.mantissa());
    }
    compare_across_scales(a, b)
}

fn compare_across_scales(a: Decimal, b: Decimal) -> std::cmp::Ordering {
    // A mantissa has 96 bits, so these factors cannot overflow it.
    const FACTORS: [i128; 7] = [1, 10, 100, 1_000, 10_000, 100_000, 1_000_000];
    match FACTORS.get(a.scale().abs_diff(b.scale()) as usize) {
        Some(factor) if a.scale() < b.scale() => (a.mantissa() * factor).cmp(&b.mantissa()),
        Some(factor) => a.mantissa().cmp(&(b.mantissa() * factor)),
        None => a.cmp(&b),
    }
}

/// Reads digits with an optional sign and fraction, exactly. No exponent, no grouping.
pub fn plain_decimal(text: &str) -> Option<Decimal> {
    let digits = text.strip_prefix(['-', '+']).unwrap_or(text);
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, "0"));
    let all_digits = |part: &str| !part.is_empty() && part.bytes().all(|b| b.is_ascii_digit());
    if !all_digits(whole) || !all_digits(fraction) {
        return None;
    }
    Decimal::from_str_exact(text).ok()
}

/// Text as it is; anything else as JSON.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Text(text) => f.write_str(text),
            other => f.write_str(&other.to_json()),
        }
    }
}

macro_rules! value_from {
    ($($source:ty => $variant:ident),*) => {$(
        impl From<$source> for Value {
            fn from(source: $source) -> Self {
                Self::$variant(source.into())
            }
        }
    )*};
}
value_from!(bool => Bool, Decimal => Number, i64 => Number, u32 => Number, usize => Number,
    Text => Text, Object => Object);

impl From<&str> for Value {
    #[inline]
    fn from(source: &str) -> Self {
        // `Text::from` may copy a byte at a time, which this does not.
        let mut text = Text::with_capacity(source.len());
        text.push_str(source);
        Self::Text(text)
    }
}

impl From<String> for Value {
    fn from(source: String) -> Self {
        source.as_str().into()
    }
}

impl<T: Into<Value>> From<Option<T>> for Value {
    fn from(option: Option<T>) -> Self {
        option.map_or(Self::Null, Into::into)
    }
}

impl<T: Into<Value>> FromIterator<T> for Value {
    fn from_iter<I: IntoIterator<Item = T>>(entries: I) -> Self {
        Self::List(entries.into_iter().map(Into::into).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn same(a: &str, b: &str) -> Option<bool> {
        Value::from_json(a)
            .unwrap()
            .same_as(&Value::from_json(b).unwrap(), false)
    }

    #[test]
    fn numbers_compare_by_value_whatever_their_places() {
        let mantissas = [
            0,
            1,
            -1,
            10,
            999,
            -1_000_000,
            Decimal::MAX.mantissa(),
            Decimal::MIN.mantissa(),
        ];
        let at_each_scale = |mantissa| {
            [0, 1, 3, 6, 7, 28].map(|scale| Decimal::from_i128_with_scale(mantissa, scale))
        };
        let numbers = mantissas.map(at_each_scale).concat();
        for &a in &numbers {
            for &b in &numbers {
                assert_eq!(compare_numbers(a, b), a.cmp(&b), "{a} and {b}");
            }
        }
    }

    #[test]
    fn equality_is_typed_and_exact() {
        assert_eq!(same("1", "1.0"), Some(true));
        assert_eq!(same("9007199254740993", "9007199254740992"), Some(false));
        assert_eq!(same("1", "\"1\""), None);
        assert_eq!(same("null", "null"), None);
        assert_eq!(same(r#""cafe\u0301""#, "\"café\""), Some(true));
        assert_eq!(
            same(r#"{"a":1,"b":[2.0],"c":null}"#, r#"{"b":[2],"a":1}"#),
            Some(true)
        );
        assert_eq!(same("[1,null]", "[1,\"x\"]"), Some(false));
    }

    #[test]
    fn only_plain_decimals_count_as_numbers() {
        assert_eq!(plain_decimal("-007.50"), Some(Decimal::new(-75, 1)));
        for other in ["", "1e3", "1,000", "1_000", ".5", "5.", " 5", "١"] {
            assert_eq!(plain_decimal(other), None, "{other}");
        }
    }
}
