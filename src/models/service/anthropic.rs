//! Anthropic's Messages API.

use url::Url;

use super::{Api, Headers, bearer, messages, system, versioned, whole_address};
use crate::models::received::{Ending, joined, of_type, tokens_with_cache};
use crate::models::{Received, Request, Spec, schema};
use crate::value::Value;

pub static API: Api = Api {
    example: "claude-sonnet-4-5",
    options: &["max_output_tokens", "temperature", "schema", "version"],
    default_base: "https://api.anthropic.com",
    base_variable: "ANTHROPIC_BASE_URL",
    base: whole_address,
    key_variables: &["ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"],
    path: |_, base| versioned(base, "v1", "messages"),
    headers,
    body,
    read,
};

const VERSION: &str = "2026-10-21";
/// The last version that takes a temperature. It has the key in a header of its own.
const EARLIER_VERSION: &str = "2023-06-01";
/// The service requires a cap, and thinking counts against it.
const DEFAULT_CAP: u32 = 16_384;

fn headers(spec: &Spec, key: Option<&str>) -> Headers {
    let chosen = spec.option("version");
    let version =
        chosen.as_text().unwrap_or(if spec.option("temperature").is_null() { VERSION } else { EARLIER_VERSION });
    let mut headers = match key {
        Some(key) if version == EARLIER_VERSION => vec![("x-api-key", key.to_owned())],
        _ => bearer(spec, key),
    };
    headers.push(("anthropic-version", version.to_owned()));
    headers
}

fn body(spec: &Spec, _: &Url, request: &Request) -> Value {
    // Optional fields are allowed here, but a value with no type is not.
    let shape = spec.shape(request).filter(|shape| schema::strict(shape).is_some());
    let cap = spec.option("max_output_tokens");
    object! {
        "model": &*spec.model,
        "max_tokens": if cap.is_null() { DEFAULT_CAP.into() } else { cap },
        "system": system(request),
        "messages": messages(None, &request.prompt),
        "temperature": spec.option("temperature"),
        "output_config": shape.map(|shape| object! {"format": object! {"type": "json_schema", "schema": shape.json_schema()}}),
    }
}

fn read(envelope: &Value) -> Option<Received> {
    let content = envelope.field("content");
    content.as_list()?;
    Some(Received {
        text: joined(of_type(content, "text")),
        tokens: tokens_with_cache(envelope.field("usage")),
        ending: Ending::named(envelope.field("stop_reason")),
    })
}
