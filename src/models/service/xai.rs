//! xAI's Responses API.

use url::Url;

use super::{Api, bearer, messages, system, whole_address};
use crate::models::received::{Ending, joined, of_type, text_of, tokens};
use crate::models::{Received, Request, Spec, schema};
use crate::value::Value;

pub static API: Api = Api {
    example: "grok-4",
    options: &["max_output_tokens", "temperature", "schema"],
    default_base: "https://api.x.ai/v1",
    base_variable: "XAI_BASE_URL",
    base: whole_address,
    key_variables: &["XAI_API_KEY"],
    path: |_, _| "responses".to_owned(),
    headers: bearer,
    body,
    read,
};

fn body(spec: &Spec, _: &Url, request: &Request) -> Value {
    let format = |shape| object! {"format": schema::named(shape).with_field("type", "json_schema".into())};
    object! {
        "model": &*spec.model,
        "input": messages(system(request), &request.prompt),
        // Otherwise the service keeps the request for 30 days.
        "store": false,
        "max_output_tokens": spec.option("max_output_tokens"),
        "temperature": spec.option("temperature"),
        "text": spec.shape(request).map(format),
    }
}

fn read(envelope: &Value) -> Option<Received> {
    let status = envelope.field("status");
    status.as_text().filter(|status| *status != "failed")?;
    let parts =
        |kind| of_type(envelope.field("output"), "message").flat_map(move |m| of_type(m.field("content"), kind));
    let reason = envelope.field("incomplete_details").field("reason");
    let ending = match parts("refusal").next() {
        Some(refusal) => Ending::Refused(text_of(refusal.field("refusal"))),
        None => Ending::named(if reason.is_null() { status } else { reason }),
    };
    let tokens = tokens(envelope.field("usage"), &["input_tokens"], &["output_tokens"]);
    Some(Received { text: joined(parts("output_text")), tokens, ending })
}
