//! OpenAI's chat completions, which many other servers also speak.

use url::Url;

use super::access::{append_path, bearer};
use super::batch::OpenAiBatches;
use super::{Api, PartialReply, messages, system, whole_address};
use crate::models::attachment::openai_message;
use crate::models::envelope::{entries, joined, of_type, text_of};
use crate::models::usage::tokens_with_details;
use crate::models::{Request, Spec, cache};
use crate::value::Value;

pub static API: Api = Api {
    example: "gpt-6-luna",
    options: &[
        "max_output_tokens",
        "temperature",
        "schema",
        "stream",
        "max_tokens_field",
        "cache",
        "effort",
        "service_tier",
    ],
    default_base: "https://api.openai.com/v1",
    base_variable: "OPENAI_BASE_URL",
    base: whole_address,
    key_variables: &["OPENAI_API_KEY"],
    default_cap: None,
    route: |_, url| append_path(url, "chat/completions"),
    headers: |_, key, _| Ok(bearer(key)),
    body,
    read,
    tokens: |usage| tokens_with_details(usage, "prompt_tokens", "completion_tokens"),
    marks_cache,
    batches: Some(&OpenAiBatches),
};

/// The first version of GPT that charges for writing to its cache, and takes marks for it.
const FIRST_TO_TAKE_MARKS: (u32, u32) = (5, 6);

fn marks_cache(spec: &Spec) -> bool {
    if let Value::Bool(chosen) = spec.option("cache") {
        return chosen;
    }
    let version = || {
        let version = spec.model.strip_prefix("gpt-")?.split('-').next()?;
        let (major, minor) = version.split_once('.').unwrap_or((version, "0"));
        // Azure writes 3.5 as 35.
        Some((
            major.parse().ok().filter(|major| *major != 35)?,
            minor.parse().ok()?,
        ))
    };
    version().is_some_and(|version| version >= FIRST_TO_TAKE_MARKS)
}

fn body(spec: &Spec, url: &Url, request: &Request) -> Value {
    // OpenAI's reasoning models reject the older name, and other servers ignore the newer.
    let is_openai = url
        .domain()
        .is_some_and(|host| host.ends_with(".openai.com") || host.ends_with(".azure.com"));
    let chosen = spec.option("max_tokens_field");
    let cap_field = chosen.as_text().unwrap_or(if is_openai {
        "max_completion_tokens"
    } else {
        "max_tokens"
    });
    let format = |schema: Value| object! {"type": "json_schema", "json_schema": schema};
    let explicit = || object! {"mode": "explicit"};
    let system = match marks_cache(spec) {
        true => cache::marked_system(spec, request, ("prompt_cache_breakpoint", explicit())),
        false => system(request).into(),
    };
    object! {
        "model": &*spec.model,
        "messages": messages(system, openai_message(request)),
        // Otherwise the whole prompt is written to the cache, at a surcharge.
        "prompt_cache_options": marks_cache(spec).then(explicit),
        cap_field: spec.option("max_output_tokens"),
        "temperature": spec.option("temperature"),
        "reasoning_effort": spec.option("effort"),
        "service_tier": spec.option("service_tier"),
        "response_format": spec.named_schema(request).map(format),
        "stream": spec.streams(),
        "stream_options": spec.streams().then(|| object! {"include_usage": true}),
    }
}

fn read(event: &Value, reply: &mut PartialReply) {
    reply.set_model(event.field("model"));
    reply.set_tier(event.field("service_tier"));
    reply.update_usage(event.field("usage"));
    let Some(choice) = entries(event.field("choices")).next() else {
        return;
    };
    reply.check_for_error(choice);
    let reason = choice.field("finish_reason");
    if reason.as_text() == Some("error") {
        reply.fail("the reply ended in an error".into());
    }
    reply.set_stop_reason(reason);
    let delta = choice.field("delta");
    let whole_message = choice.field("message");
    if !delta.is_null() {
        read_message(delta, reply);
    } else if !whole_message.is_null() {
        read_message(whole_message, reply);
        reply.close();
    }
}

/// Takes in a whole message or a piece of one.
fn read_message(message: &Value, reply: &mut PartialReply) {
    if message.fields().next().is_none() {
        return;
    }
    reply.check_for_error(message);
    let content = message.field("content");
    let text = match content {
        Value::List(_) => joined(of_type(content, "text")),
        _ => text_of(content),
    };
    reply.push_text(&text);
    reply.refusal += &text_of(message.field("refusal"));
    // Some servers send the same reasoning under both names.
    let reasoning = match message.field("reasoning_content") {
        Value::Null => message.field("reasoning"),
        reasoning => reasoning,
    };
    reply.add_reasoning(reasoning);
}
