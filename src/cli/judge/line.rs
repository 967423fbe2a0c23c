//! One line of a batch.

use std::borrow::Cow;

use jiter::{Jiter, Peek};
use serde_json::value::RawValue;

use crate::gate::{Gate, Submission};
use crate::value::{Text, Value, next_value};

/// What a line gives to be judged.
pub struct BatchCase<'l> {
    pub item: Value,
    /// The content of a string, and any other submission as it is written.
    pub reply: Cow<'l, str>,
    /// What the gate reads in `reply`.
    pub submission: Submission,
    /// The time that the gate reads. Without it, that is when the command started.
    pub now: Option<Text>,
}

/// What a line may hold. serde puts this name in its messages.
#[derive(serde::Deserialize)]
struct Line<'l> {
    #[serde(default)]
    item: Value,
    /// Raw, so that the gate is the one to read it.
    #[serde(borrow)]
    submission: &'l RawValue,
    now: Option<Text>,
}

impl<'l> BatchCase<'l> {
    pub fn read(line: &'l [u8], gate: &Gate) -> serde_json::Result<Self> {
        if let Some(case) = Self::read_in_one_pass(line, gate) {
            return Ok(case);
        }
        let line: Line = serde_json::from_slice(line)?;
        let raw = line.submission.get();
        let reply = if raw.starts_with('"') {
            Cow::Owned(serde_json::from_str(raw)?)
        } else {
            Cow::Borrowed(raw)
        };
        Ok(Self {
            item: line.item,
            submission: gate.read(&reply),
            reply,
            now: line.now,
        })
    }

    /// serde has to pass over a value before it can be read exactly, which doubles the work. So it
    /// is left only the lines in which something is amiss, to tell whether that is a fault of the
    /// line or of the reply.
    fn read_in_one_pass(line: &'l [u8], gate: &Gate) -> Option<Self> {
        // What `json` is reading, which is less than the line once the gate has read a part.
        let mut bytes = line;
        let mut json = Jiter::new(line);
        let mut item = None;
        let mut submitted = None;
        let mut now = None;
        let mut key = json.next_object().ok()?;
        while let Some(name) = key {
            let is_repeated = match name {
                "item" => {
                    let peek = json.peek().ok()?;
                    item.replace(next_value(&mut json, peek, 0).ok()?).is_some()
                }
                "submission" => {
                    let read = if json.peek().ok()? == Peek::String {
                        let reply = json.known_str().ok()?;
                        (Cow::Owned(reply.to_owned()), gate.read(reply))
                    } else {
                        let rest = str::from_utf8(&bytes[json.current_index()..]).ok()?;
                        let (reply, submission) = gate.read_leading(rest)?;
                        bytes = &rest.as_bytes()[reply.len()..];
                        json = Jiter::new(bytes);
                        (Cow::Borrowed(reply), submission)
                    };
                    submitted.replace(read).is_some()
                }
                "now" => now.replace(json.next_str().ok()?.into()).is_some(),
                _ => {
                    json.next_skip().ok()?;
                    false
                }
            };
            if is_repeated {
                return None;
            }
            key = json.next_key().ok()?;
        }
        json.finish().ok()?;
        let (reply, submission) = submitted?;
        Some(Self {
            item: item.unwrap_or_default(),
            reply,
            submission,
            now,
        })
    }
}
