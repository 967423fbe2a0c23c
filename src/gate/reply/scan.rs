//! Finds the one JSON object in a reply, passing over prose, reasoning and lists.

use jiter::Jiter;

use super::shape_fact;
use super::shape_reader::{ReadObject, ShapeReader};
use crate::gate::Fact;
use crate::gate::facts::{MAX_ACTUAL_LENGTH, WHOLE_SUBMISSION};
use crate::syntax::{Locale, facts};
use crate::value::reasoning::ReasoningTag;
use crate::value::{JsonError, Shape, Value, text};

/// What an object, a list or a reasoning tag begins with.
const OPENERS: [char; 4] = ['{', '[', '<', '◁'];

/// The reply's one object, read as `shape`, or a fact for each fault.
pub(super) fn sole_object(reply: &str, shape: &Shape, locale: Locale) -> Result<Value, Vec<Fact>> {
    let mut scan = ReplyScan {
        shape,
        locale,
        found: None,
        refusal: None,
        syntax_error: None,
        list_retry_length: reply.len(),
    };
    let mut rest = reply;
    while let Some(start) = rest.find(OPENERS) {
        let text = &rest[start..];
        let length = if text.starts_with('{') {
            scan.read_object(text)
        } else {
            scan.pass_over(text)
        };
        rest = text.get(length..).unwrap_or_default();
    }

    let expected = match (scan.refusal, scan.found) {
        (None, Some(found)) => return found.value,
        (Some(refusal), _) => refusal,
        (None, None) => scan
            .syntax_error
            .unwrap_or_else(|| facts::ONE_OBJECT.text(locale).to_owned()),
    };
    let actual = text::truncate(reply.trim(), MAX_ACTUAL_LENGTH);
    Err(vec![shape_fact(WHOLE_SUBMISSION, expected, actual)])
}

/// What has been seen so far, walking a reply from left to right.
struct ReplyScan<'r> {
    shape: &'r Shape,
    locale: Locale,
    /// The first object.
    found: Option<ReadObject<'r>>,
    /// What was expected, if the reply fails whatever else it holds: two objects differ, or one is
    /// JSON that cannot be taken.
    refusal: Option<String>,
    /// What was expected of the first braces that were not JSON. They may be mere prose, so this is
    /// reported only if no object is found.
    syntax_error: Option<String>,
    /// A bracket is tried as a list only with at most this much of the reply left. So what failed
    /// to be a list is not read again from each bracket inside it.
    list_retry_length: usize,
}

impl<'r> ReplyScan<'r> {
    /// Reads the braces that `text` begins with, and returns their length.
    #[inline]
    fn read_object(&mut self, text: &'r str) -> usize {
        let read = match ShapeReader::read(text, self.shape, self.locale) {
            Ok(read) => read,
            Err(error) => {
                self.note_invalid_json(&error);
                return bracketed_length(text);
            }
        };
        let written = read.written;
        match &self.found {
            None => self.found = Some(read),
            // A model may well repeat its answer.
            Some(first) if self.refusal.is_some() || same_object(first.written, written) => {}
            Some(_) => self.refusal = Some(facts::NOT_TWO_OBJECTS.text(self.locale).to_owned()),
        }
        written.len()
    }

    #[cold]
    fn note_invalid_json(&mut self, error: &JsonError) {
        let expected = match error {
            JsonError::Syntax { .. } => &mut self.syntax_error,
            JsonError::RepeatedKey(_) | JsonError::TooDeep => &mut self.refusal,
        };
        expected.get_or_insert_with(|| {
            let why = facts::describe_json_error(self.locale, error);
            facts::VALID_OBJECT.fill(self.locale, &[&why])
        });
    }

    /// How much to pass over of a `text` that begins with a tag, a list or a stray bracket.
    fn pass_over(&mut self, text: &str) -> usize {
        match ReasoningTag::at_start_of(text) {
            Some(ReasoningTag::Block(length)) => length,
            Some(ReasoningTag::LeftOpen) => text.len(),
            Some(ReasoningTag::Closing(length)) => {
                // So everything before it was reasoning.
                self.found = None;
                self.refusal = None;
                self.syntax_error = None;
                length
            }
            None if text.starts_with('[') => self.list_length(text),
            None => text.ceil_char_boundary(1),
        }
    }

    /// The length of the list that `text` begins with, as an object in a list is not the answer.
    /// If it is no list, only its bracket is passed over.
    fn list_length(&mut self, text: &str) -> usize {
        let is_list_of_objects = text[1..].trim_start().starts_with('{');
        if is_list_of_objects {
            return bracketed_length(text);
        }
        if text.len() > self.list_retry_length {
            return 1;
        }
        let mut json = Jiter::new(text.as_bytes());
        match json.next_skip() {
            Ok(()) => json.current_index(),
            Err(error) => {
                self.list_retry_length = text.len().saturating_sub(error.index);
                1
            }
        }
    }
}

/// Whether two pieces of JSON say the same.
fn same_object(first: &str, later: &str) -> bool {
    if first == later {
        return true;
    }
    // Without a bound, many small objects after a large one would each have it parsed again.
    if first.len() > later.len().saturating_mul(16).saturating_add(1024) {
        return false;
    }
    match (Value::from_json(first), Value::from_json(later)) {
        (Ok(first), Ok(later)) => first.same_as(&later, false) == Some(true),
        _ => false,
    }
}

/// The length up to the bracket that closes the first one, or of everything if none does.
fn bracketed_length(text: &str) -> usize {
    let (open, close) = if text.starts_with('[') {
        (b'[', b']')
    } else {
        (b'{', b'}')
    };
    let mut depth = 0_usize;
    let mut in_string = false;
    let mut is_escaped = false;
    for (at, byte) in text.bytes().enumerate() {
        match byte {
            _ if is_escaped => is_escaped = false,
            b'\\' => is_escaped = in_string,
            b'"' => in_string = !in_string,
            _ if in_string => {}
            _ if byte == open => depth += 1,
            _ if byte == close && depth == 1 => return at + 1,
            _ if byte == close => depth -= 1,
            _ => {}
        }
    }
    text.len()
}
