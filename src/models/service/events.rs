//! A response's body as a series of events, whether it is server-sent events, JSON lines or one
//! JSON value.
//!
//! Servers ignore a request to stream, and gateways mislabel what they pass on, so the body's first
//! byte tells the forms apart and its `Content-Type` is not asked.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::value::Value;

/// One message of a response.
#[derive(Debug, PartialEq)]
pub enum StreamEvent {
    Json(Value),
    /// OpenAI's `[DONE]`.
    Done,
    /// Data that is not JSON. Some of the reply may have been in it.
    Garbled,
}

/// Splits a body that arrives in pieces.
#[derive(Default)]
pub struct EventReader {
    /// Whether the body is JSON with no framing. `None` until its first byte.
    is_bare_json: Option<bool>,
    /// Bare JSON so far, or else the unfinished line.
    unread: Vec<u8>,
    /// The `data` lines of the unfinished event.
    data: Vec<u8>,
}

impl EventReader {
    /// Takes the next piece of the body, and gives the events that it completes.
    pub fn push(&mut self, piece: &[u8]) -> Vec<StreamEvent> {
        if self.is_bare_json.is_none() {
            self.is_bare_json = piece
                .trim_ascii_start()
                .first()
                .map(|first| matches!(first, b'{' | b'['));
        }
        if self.is_bare_json == Some(true) {
            self.unread.extend_from_slice(piece);
            return Vec::new();
        }
        let mut events = Vec::new();
        let mut line_start = 0;
        for line_end in memchr::memchr_iter(b'\n', piece) {
            self.unread.extend_from_slice(&piece[line_start..=line_end]);
            events.extend(self.end_line());
            line_start = line_end + 1;
        }
        self.unread.extend_from_slice(&piece[line_start..]);
        events
    }

    /// How many bytes are waiting for the end of their event.
    pub fn held_bytes(&self) -> usize {
        self.unread.len() + self.data.len()
    }

    /// Gives the events that the end of the body completes.
    pub fn finish(mut self) -> Vec<StreamEvent> {
        if self.is_bare_json != Some(true) {
            // The last event may lack its blank line.
            let last = self.push(b"\n\n").into_iter();
            return last
                .filter(|event| *event != StreamEvent::Garbled)
                .collect();
        }
        match parse(&self.unread) {
            Some(Value::List(events)) => events.iter().cloned().map(StreamEvent::Json).collect(),
            Some(whole) => vec![StreamEvent::Json(whole)],
            None => self
                .unread
                .split(|byte| *byte == b'\n')
                .filter_map(event_in)
                .collect(),
        }
    }

    fn end_line(&mut self) -> Option<StreamEvent> {
        let mut event = None;
        if let Some(data) = self.unread.strip_prefix(b"data:") {
            self.data.extend_from_slice(data);
        } else if self.unread.trim_ascii().is_empty() {
            event = event_in(&self.data);
            self.data.clear();
        }
        self.unread.clear();
        event
    }
}

fn event_in(data: &[u8]) -> Option<StreamEvent> {
    match data.trim_ascii() {
        b"" => None,
        b"[DONE]" => Some(StreamEvent::Done),
        json => Some(parse(json).map_or(StreamEvent::Garbled, StreamEvent::Json)),
    }
}

/// One JSON value as a service sends it.
pub fn parse(bytes: &[u8]) -> Option<Value> {
    // Valid text is checked far faster by `from_utf8`.
    let json = str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::from);
    Value::from_json(&json)
        .or_else(|_| Value::from_json(&without_lone_surrogates(&json)))
        .ok()
}

/// A service that cuts an emoji in two writes half of it as an escape, which no text can hold.
fn without_lone_surrogates(json: &str) -> Cow<'_, str> {
    static ESCAPES: LazyLock<Option<Regex>> =
        LazyLock::new(|| Regex::new(r"(?i)\\ud[89ab]..\\ud[c-f]..|(\\ud[89a-f]..)|\\.").ok());
    let Some(escapes) = &*ESCAPES else {
        return json.into();
    };
    escapes.replace_all(json, |found: &Captures| {
        found.get(1).map_or(&found[0], |_| "\u{fffd}").to_owned()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn events(body: &str, piece_size: usize) -> Vec<StreamEvent> {
        let mut reader = EventReader::default();
        let mut events: Vec<_> = body
            .as_bytes()
            .chunks(piece_size)
            .flat_map(|piece| reader.push(piece))
            .collect();
        events.extend(reader.finish());
        events
    }

    #[test]
    fn every_form_gives_the_same_events_wherever_it_is_cut() {
        let wanted = ["한😀", "b"].map(|text| StreamEvent::Json(object! {"t": text}));
        for body in [
            "data: {\"t\": \"한😀\"}\n\ndata: {\"t\": \"b\"}\n\n",
            ": hello\r\n\r\nevent: x\r\ndata:{\"t\":\r\ndata: \
             \"한😀\"}\r\n\r\ndata:\r\n\r\ndata: {\"t\": \"b\"}",
            "{\"t\": \"한😀\"}\n{\"t\": \"b\"}\n",
            "\n \n[{\"t\": \"한😀\"},\n{\"t\": \"b\"}]",
        ] {
            for piece_size in 1..=body.len() {
                assert_eq!(
                    events(body, piece_size),
                    wanted,
                    "{body:?} in pieces of {piece_size}"
                );
            }
        }
    }

    #[test]
    fn a_damaged_event_is_not_passed_over() {
        assert_eq!(
            events("data: {\"t\n\ndata: [DONE]\n\n", 99),
            [StreamEvent::Garbled, StreamEvent::Done]
        );
    }

    #[test]
    fn only_half_an_emoji_is_replaced() {
        let mended = parse(br#""\ud83d\ude00 \\ud83d \ud83d""#).unwrap();
        assert_eq!(mended.to_string(), "😀 \\ud83d \u{fffd}");
    }
}
