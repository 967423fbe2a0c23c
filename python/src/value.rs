//! Python's values as the library's, with every digit kept.
//!
//! JSON's own types and `Decimal` are read here. `tangeul._values.plain` stands in for any other.

use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyBool, PyDict, PyFloat, PyInt, PyList, PyMapping, PyString, PyTuple, PyType};
use tangeul::items::MAX_ITEM_BYTES;
use tangeul::value::MAX_JSON_DEPTH;
use tangeul::{Error, ErrorKind, List, Object, Text, Value};

use crate::error::exception;

/// What each value counts for against the limit on size, beside its text.
const BYTES_A_VALUE: usize = 8;

/// Reads an item, which is a dict or `None`. As in pandas, NaN is a blank cell.
pub fn read_item(item: &Bound<'_, PyAny>) -> PyResult<Value> {
    let value = ValueReader::new(NotANumber::Absent).read_whole(item, "item")?;
    match value {
        Value::Object(_) | Value::Null => Ok(value),
        _ => Err(wrong_type("an item must be a dict", item)),
    }
}

/// The text of a reply, which is a str, or a dict that stands for its JSON.
pub enum ReplyText<'a> {
    Given(&'a str),
    Written(String),
}

impl<'a> ReplyText<'a> {
    pub fn of(reply: &'a Bound<'_, PyAny>) -> PyResult<Self> {
        if let Ok(text) = reply.cast::<PyString>() {
            let text = text_of(text).map_err(|fault| fault.raised(reply.py(), "reply"))?;
            return Ok(Self::Given(text));
        }
        // A gate for text would otherwise judge `null`, or the JSON of a list of chat messages.
        if reply.cast::<PyMapping>().is_err() {
            return Err(wrong_type("a reply must be a str or a dict", reply));
        }
        let value = ValueReader::new(NotANumber::Refused).read_whole(reply, "reply")?;
        Ok(Self::Written(value.to_json()))
    }

    pub fn as_str(&self) -> &str {
        match self {
            Self::Given(text) => text,
            Self::Written(json) => json,
        }
    }

    pub fn into_string(self) -> String {
        match self {
            Self::Given(text) => text.to_owned(),
            Self::Written(json) => json,
        }
    }
}

/// The `TypeError` for a value that breaks this `rule`.
pub fn wrong_type(rule: &str, found: &Bound<'_, PyAny>) -> PyErr {
    PyTypeError::new_err(format!("{rule}, not {}", type_name(found)))
}

fn type_name(value: &Bound<'_, PyAny>) -> String {
    let name = value.get_type().name();
    name.map(|name| name.to_string()).unwrap_or_default()
}

/// What is made of a float that is NaN.
#[derive(Clone, Copy, PartialEq)]
enum NotANumber {
    Absent,
    Refused,
}

struct ValueReader {
    not_a_number: NotANumber,
    /// A list that holds another twice, which holds another twice, and so on, is small only in
    /// Python.
    bytes_left: usize,
}

impl ValueReader {
    fn new(not_a_number: NotANumber) -> Self {
        Self {
            not_a_number,
            bytes_left: MAX_ITEM_BYTES,
        }
    }

    fn read_whole(mut self, value: &Bound<'_, PyAny>, name: &str) -> PyResult<Value> {
        let read = self.read(value, 0);
        read.map_err(|fault| fault.raised(value.py(), name))
    }

    fn read(&mut self, value: &Bound<'_, PyAny>, depth: usize) -> Result<Value, ValueFault> {
        self.spend(BYTES_A_VALUE)?;
        if let Ok(text) = value.cast::<PyString>() {
            Ok(Value::Text(self.read_text(text)?))
        } else if let Ok(dict) = value.cast::<PyDict>() {
            self.read_dict(dict, deeper(depth)?)
        } else if let Ok(truth) = value.cast::<PyBool>() {
            Ok(truth.is_true().into())
        } else if let Ok(whole) = value.cast::<PyInt>() {
            read_int(whole)
        } else if let Ok(list) = value.cast::<PyList>() {
            self.read_entries(list.iter(), deeper(depth)?)
        } else if value.is_none() {
            Ok(Value::Null)
        } else if let Ok(float) = value.cast::<PyFloat>() {
            self.read_float(float.value())
        } else if let Ok(tuple) = value.cast::<PyTuple>() {
            self.read_entries(tuple.iter(), deeper(depth)?)
        } else {
            self.read_other(value, depth)
        }
    }

    fn read_text(&mut self, text: &Bound<'_, PyString>) -> Result<Text, ValueFault> {
        let text = text_of(text)?;
        self.spend(text.len())?;
        Ok(text.into())
    }

    /// A float is the shortest decimal that gives it back, which is what Python prints.
    fn read_float(&self, float: f64) -> Result<Value, ValueFault> {
        if float.is_nan() && self.not_a_number == NotANumber::Absent {
            return Ok(Value::Null);
        }
        number(&format!("{float:?}"))
    }

    fn read_dict(&mut self, dict: &Bound<'_, PyDict>, depth: usize) -> Result<Value, ValueFault> {
        let mut keys = Vec::with_capacity(dict.len());
        let mut values = Vec::with_capacity(dict.len());
        for (key, value) in dict {
            let Ok(key) = key.cast::<PyString>() else {
                let problem = format!("has a key of the type {}", type_name(&key));
                return Err(ValueFault::unfit(problem, "Make each key a str."));
            };
            let key = self.read_text(key)?;
            let value = self.read(&value, depth);
            values.push(value.map_err(|fault| fault.within(format!("[{key:?}]")))?);
            keys.push(key);
        }
        Ok(Object::new(keys.into(), values).into())
    }

    fn read_entries<'py>(
        &mut self,
        entries: impl ExactSizeIterator<Item = Bound<'py, PyAny>>,
        depth: usize,
    ) -> Result<Value, ValueFault> {
        let mut list = List::with_capacity(entries.len());
        for (index, entry) in entries.enumerate() {
            let entry = self.read(&entry, depth);
            list.push(entry.map_err(|fault| fault.within(format!("[{index}]")))?);
        }
        Ok(Value::List(list))
    }

    fn read_other(&mut self, value: &Bound<'_, PyAny>, depth: usize) -> Result<Value, ValueFault> {
        static DECIMAL: PyOnceLock<Py<PyType>> = PyOnceLock::new();
        static PLAIN: PyOnceLock<Py<PyAny>> = PyOnceLock::new();

        let py = value.py();
        if value.is_instance(DECIMAL.import(py, "decimal", "Decimal")?)? {
            return number(value.str()?.to_str()?);
        }
        let plain = PLAIN.import(py, "tangeul._values", "plain")?;
        let plain = plain.call1((value,))?;
        if plain.is(value) {
            let problem = format!("is of the type {}, which JSON lacks", type_name(value));
            let help = "Give text, a number, a date, True, False, None, a list or a dict.";
            return Err(ValueFault::unfit(problem, help));
        }
        // What stands in for a value may be another such, without end.
        self.read(&plain, deeper(depth)?)
    }

    fn spend(&mut self, bytes: usize) -> Result<(), ValueFault> {
        self.bytes_left = (self.bytes_left.checked_sub(bytes)).ok_or(ValueFault::TooLarge)?;
        Ok(())
    }
}

fn deeper(depth: usize) -> Result<usize, ValueFault> {
    if depth < MAX_JSON_DEPTH {
        Ok(depth + 1)
    } else {
        Err(ValueFault::TooDeep)
    }
}

fn text_of<'a>(text: &'a Bound<'_, PyString>) -> Result<&'a str, ValueFault> {
    text.to_str().map_err(|_| {
        ValueFault::unfit(
            "holds a lone surrogate, which is no character".into(),
            "Decode its bytes with errors=\"replace\".",
        )
    })
}

fn read_int(whole: &Bound<'_, PyInt>) -> Result<Value, ValueFault> {
    if let Ok(small) = whole.extract::<i64>() {
        return Ok(small.into());
    }
    // A subclass may print itself otherwise.
    let int = whole.py().get_type::<PyInt>();
    let digits = int.call_method1("__repr__", (whole,))?;
    number(digits.extract()?)
}

fn number(written: &str) -> Result<Value, ValueFault> {
    Value::from_json(written).map_err(|_| {
        let problem = format!("is {written}, which is no number in JSON");
        ValueFault::unfit(problem, "Give a finite number, or None.")
    })
}

/// Why a value cannot be read.
enum ValueFault {
    Unfit {
        /// The subscripts that lead to it, such as `["lines"][0]`.
        path: String,
        problem: String,
        help: &'static str,
    },
    TooDeep,
    TooLarge,
    Raised(Box<PyErr>),
}

impl From<PyErr> for ValueFault {
    fn from(error: PyErr) -> Self {
        Self::Raised(Box::new(error))
    }
}

impl ValueFault {
    fn unfit(problem: String, help: &'static str) -> Self {
        Self::Unfit {
            path: String::new(),
            problem,
            help,
        }
    }

    fn within(mut self, subscript: String) -> Self {
        if let Self::Unfit { path, .. } = &mut self {
            path.insert_str(0, &subscript);
        }
        self
    }

    /// The exception, for a value that is called `name`.
    fn raised(self, py: Python<'_>, name: &str) -> PyErr {
        let error = match self {
            Self::Raised(error) => return *error,
            Self::Unfit {
                path,
                problem,
                help,
            } => Error::of(ErrorKind::Input, format!("{name}{path} {problem}"), help),
            Self::TooDeep => Error::of(
                ErrorKind::Input,
                format!("the {name} holds itself, or is nested more than {MAX_JSON_DEPTH} deep"),
                "Give a flatter one.",
            ),
            Self::TooLarge => Error::of(
                ErrorKind::Limit,
                format!(
                    "the {name} is past the limit of {} MiB",
                    MAX_ITEM_BYTES >> 20
                ),
                "Give a smaller one.",
            ),
        };
        exception(py, error)
    }
}
