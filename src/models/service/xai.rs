//! xAI's Responses API.

use url::Url;

use super::access::{append_path, bearer};
use super::{Api, PartialReply, messages, system, whole_address};
use crate::models::attachment::xai_message;
use crate::models::envelope::{joined, of_type, text_of};
use crate::models::usage::tokens_with_details;
use crate::models::{Request, Spec, cache};
use crate::turn::digest;
use crate::value::Value;

pub static API: Api = Api {
    example: "grok-4.6",
    options: &[
        "max_output_tokens",
        "temperature",
        "schema",
        "stream",
        "cache",
        "effort",
        "service_tier",
    ],
    default_base: "https://api.x.ai/v1",
    base_variable: "XAI_BASE_URL",
    base: whole_address,
    key_variables: &["XAI_API_KEY"],
    default_cap: None,
    route: |_, url| append_path(url, "responses"),
    headers: |_, key, _| Ok(bearer(key)),
    body,
    read,
    tokens: |usage| tokens_with_details(usage, "input_tokens", "output_tokens"),
    marks_cache: |_| false,
    batches: None,
};

fn body(spec: &Spec, _: &Url, request: &Request) -> Value {
    let format =
        |schema: Value| object! {"format": schema.with_field("type", "json_schema".into())};
    object! {
        "model": &*spec.model,
        "input": messages(system(request), xai_message(request)),
        // Otherwise the service keeps the request for 30 days.
        "store": false,
        // Calls with one key go to one machine, whose cache then has their shared text.
        "prompt_cache_key": cache::shared_text(spec, request).map(|text| digest([text])),
        "max_output_tokens": spec.option("max_output_tokens"),
        "temperature": spec.option("temperature"),
        "reasoning": spec.option("effort").as_text().map(|effort| object! {"effort": effort}),
        "service_tier": spec.option("service_tier"),
        "text": spec.named_schema(request).map(format),
        "stream": spec.streams(),
    }
}

fn read(event: &Value, reply: &mut PartialReply) {
    let delta = event.field("delta");
    match event.field("type").as_text() {
        None if event.fields().next().is_some() => read_response(event, reply),
        Some("response.completed" | "response.incomplete" | "response.failed") => {
            read_response(event.field("response"), reply);
        }
        Some("response.output_text.delta") => reply.push_text(&text_of(delta)),
        Some("response.reasoning_text.delta" | "response.reasoning_summary_text.delta") => {
            reply.add_reasoning(delta)
        }
        Some("error") => reply.fail(event.clone()),
        _ => {}
    }
}

/// Takes in a whole response, which ends a stream too.
fn read_response(response: &Value, reply: &mut PartialReply) {
    reply.set_model(response.field("model"));
    reply.set_tier(response.field("service_tier"));
    reply.update_usage(response.field("usage"));
    reply.check_for_error(response);
    reply.is_closed = true;
    let messages = of_type(response.field("output"), "message");
    let parts = |kind| {
        messages
            .clone()
            .flat_map(move |message| of_type(message.field("content"), kind))
    };
    // A message here repeats all the pieces that were streamed.
    if messages.clone().next().is_some() {
        reply.text = Some(joined(parts("output_text")));
    }
    reply.refusal = parts("refusal")
        .map(|part| text_of(part.field("refusal")))
        .collect();

    let status = response.field("status");
    let reason = response.field("incomplete_details").field("reason");
    if status.as_text() == Some("failed") {
        reply.fail("the reply ended in an error".into());
    }
    reply.set_stop_reason(if reason.is_null() { status } else { reason });
}
