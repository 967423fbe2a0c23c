//! One request sent, and its response read to the end. It judges nothing.

use std::time::Duration;

use reqwest::header::HeaderMap;
use reqwest::{RequestBuilder, Response, StatusCode};

use super::Api;
use super::events::{self, EventReader, StreamEvent};
use super::partial_reply::PartialReply;
use crate::http;
use crate::models::MAX_ENVELOPE;
use crate::value::Value;

/// How long to wait for a body to end after its last event. A connection is used again only if it
/// does.
const LINGER: Duration = Duration::from_secs(1);
/// The most that is read of an error's body.
pub const MAX_ERROR: usize = 1 << 20;

/// A response, as far as it came.
pub struct Exchange {
    pub status: StatusCode,
    pub headers: HeaderMap,
    /// Under an error's status, its `error` is the body.
    pub reply: PartialReply,
    /// Why the body was not read to its end.
    pub read_error: Option<ReadError>,
}

/// What stopped the reading of a body.
pub enum ReadError {
    Network(reqwest::Error),
    Garbled,
    TooLarge,
}

impl ReadError {
    pub fn is_timeout(&self) -> bool {
        matches!(self, Self::Network(error) if error.is_timeout())
    }
}

/// Sends `request`. It is an error only if no response begins.
pub async fn send(request: RequestBuilder, api: &Api) -> reqwest::Result<Exchange> {
    let mut response = request.send().await?;
    let mut reply = PartialReply::default();
    let read_error = if response.status().is_success() {
        read_reply(&mut response, api, &mut reply).await
    } else {
        // The status says enough, even if the body is lost.
        let body = match http::body(&mut response, MAX_ERROR).await {
            Ok(Some(body)) => body,
            Ok(None) | Err(_) => Vec::new(),
        };
        read_error_body(&body, api, &mut reply);
        None
    };
    Ok(Exchange {
        status: response.status(),
        headers: std::mem::take(response.headers_mut()),
        reply,
        read_error,
    })
}

/// The exchange of a call that was answered with `envelope`, as each request of a batch is.
pub fn of_envelope(status: StatusCode, envelope: &Value, api: &Api) -> Exchange {
    let mut reply = PartialReply::default();
    if status.is_success() {
        reply.check_for_error(envelope);
    } else {
        reply.fail(envelope.clone());
    }
    (api.read)(envelope, &mut reply);
    Exchange {
        status,
        headers: HeaderMap::new(),
        reply,
        read_error: None,
    }
}

async fn read_reply(
    response: &mut Response,
    api: &Api,
    reply: &mut PartialReply,
) -> Option<ReadError> {
    let mut reader = EventReader::default();
    let broken = loop {
        if reply.is_closed {
            tokio::time::timeout(LINGER, response.chunk()).await.ok();
            return None;
        }
        let piece = match response.chunk().await {
            Ok(Some(piece)) => piece,
            Ok(None) => break None,
            Err(error) => break Some(ReadError::Network(error)),
        };
        if let Err(read_error) = apply_events(reader.push(&piece), api, reply) {
            return Some(read_error);
        }
        if reader.held_bytes() + reply.written_bytes() > MAX_ENVELOPE {
            return Some(ReadError::TooLarge);
        }
    };
    let garbled = apply_events(reader.finish(), api, reply).err();
    broken.or(garbled)
}

fn apply_events(
    events: Vec<StreamEvent>,
    api: &Api,
    reply: &mut PartialReply,
) -> Result<(), ReadError> {
    for event in events {
        match event {
            StreamEvent::Json(event) => {
                reply.check_for_error(&event);
                (api.read)(&event, reply);
            }
            StreamEvent::Done => reply.close(),
            StreamEvent::Garbled if reply.is_closed => {}
            StreamEvent::Garbled => return Err(ReadError::Garbled),
        }
    }
    Ok(())
}

fn read_error_body(body: &[u8], api: &Api, reply: &mut PartialReply) {
    let envelope = match events::parse(body) {
        // Google puts the error of a stream in a list.
        Some(Value::List(errors)) if errors.len() == 1 => errors[0].clone(),
        Some(envelope) => envelope,
        None => String::from_utf8_lossy(body).as_ref().into(),
    };
    reply.fail(envelope.clone());
    // It may say what the call used.
    (api.read)(&envelope, reply);
}
