//! OpenAI's chat completions, which many other servers also speak.

use url::Url;

use super::{Api, bearer, messages, system, whole_address};
use crate::models::received::{Ending, entries, joined, of_type, text_of, tokens};
use crate::models::{Received, Request, Spec, schema};
use crate::value::Value;

pub static API: Api = Api {
    example: "gpt-5-mini",
    options: &["max_output_tokens", "temperature", "schema", "max_tokens_field"],
    default_base: "https://api.openai.com/v1",
    base_variable: "OPENAI_BASE_URL",
    base: whole_address,
    key_variables: &["OPENAI_API_KEY"],
    path: |_, _| "chat/completions".to_owned(),
    headers: bearer,
    body,
    read,
};

fn body(spec: &Spec, url: &Url, request: &Request) -> Value {
    // OpenAI's reasoning models reject the older name, and other servers ignore the newer.
    let is_openai = url.domain().is_some_and(|host| host.ends_with(".openai.com") || host.ends_with(".azure.com"));
    let chosen = spec.option("max_tokens_field");
    let cap = chosen.as_text().unwrap_or(if is_openai { "max_completion_tokens" } else { "max_tokens" });
    let format = |shape| object! {"type": "json_schema", "json_schema": schema::named(shape)};
    object! {
        "model": &*spec.model,
        "messages": messages(system(request), &request.prompt),
        cap: spec.option("max_output_tokens"),
        "temperature": spec.option("temperature"),
        "response_format": spec.shape(request).map(format),
    }
}

fn read(envelope: &Value) -> Option<Received> {
    let choice = entries(envelope.field("choices")).next()?;
    let (message, reason) = (choice.field("message"), choice.field("finish_reason"));
    if reason.as_text() == Some("error") {
        return None;
    }
    let (content, refusal) = (message.field("content"), message.field("refusal"));
    Some(Received {
        text: if content.as_list().is_some() { joined(of_type(content, "text")) } else { text_of(content) },
        tokens: tokens(envelope.field("usage"), &["prompt_tokens"], &["completion_tokens"]),
        ending: if refusal.is_empty() { Ending::named(reason) } else { Ending::Refused(refusal.to_string()) },
    })
}
