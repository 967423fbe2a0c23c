//! Anthropic's Messages API.

use url::Url;

use super::access::{ApiKey, Headers, append_path, append_version, bearer};
use super::batch::AnthropicBatches;
use super::{Api, PartialReply, messages, whole_address};
use crate::models::attachment::anthropic_message;
use crate::models::envelope::{entries, is_type, text_of};
use crate::models::usage::tokens_with_cache;
use crate::models::{ModelOptions, Request, Spec, cache, schema};
use crate::value::Value;
use crate::{Error, ErrorKind, Result};

pub static API: Api = Api {
    example: "claude-sonnet-5-6",
    options: &[
        "max_output_tokens",
        "temperature",
        "schema",
        "stream",
        "version",
        "cache",
        "effort",
        "service_tier",
    ],
    default_base: "https://api.anthropic.com",
    base_variable: "ANTHROPIC_BASE_URL",
    base: whole_address,
    key_variables: &[KEY_VARIABLE, "ANTHROPIC_AUTH_TOKEN"],
    default_cap: Some(DEFAULT_CAP),
    route,
    headers,
    body,
    read,
    tokens: tokens_with_cache,
    marks_cache: |spec| spec.option("cache") != Value::Bool(false),
    batches: Some(&AnthropicBatches),
};

const KEY_VARIABLE: &str = "ANTHROPIC_API_KEY";
const VERSION: &str = "2026-10-21";
/// The last version that takes a temperature. It has an API key, but not a token, in a header of
/// its own.
const EARLIER_VERSION: &str = "2023-06-01";
/// The service requires a cap, and thinking counts against it.
const DEFAULT_CAP: u32 = 16_384;

fn route(_: &Spec, url: &mut Url) {
    append_version(url, "v1");
    append_path(url, "messages");
}

fn headers(spec: &Spec, key: Option<ApiKey>, options: &ModelOptions) -> Result<Headers> {
    let chosen = spec.option("version");
    let version = match chosen.as_text() {
        Some(version) => version,
        None if spec.option("temperature").is_null() => VERSION,
        None => EARLIER_VERSION,
    };
    let mut headers = match key {
        Some(ApiKey {
            variable: KEY_VARIABLE,
            value,
        }) if version == EARLIER_VERSION => {
            vec![("x-api-key".to_owned(), value.to_owned())]
        }
        _ => bearer(key),
    };
    headers.push(("anthropic-version".to_owned(), version.to_owned()));
    if let Some(workspace) = options.environment.get("ANTHROPIC_WORKSPACE_ID") {
        headers.push(("anthropic-workspace-id".to_owned(), workspace.to_owned()));
    }
    let custom = options
        .environment
        .get("ANTHROPIC_CUSTOM_HEADERS")
        .unwrap_or_default();
    for line in custom.lines().filter(|line| !line.trim().is_empty()) {
        let (name, value) = line.split_once(':').ok_or_else(|| {
            Error::of(
                ErrorKind::Usage,
                "a line of ANTHROPIC_CUSTOM_HEADERS has no colon",
                "Write each line as `Name: value`.",
            )
        })?;
        headers.push((name.trim().to_owned(), value.trim().to_owned()));
    }
    Ok(headers)
}

fn body(spec: &Spec, _: &Url, request: &Request) -> Value {
    // Optional fields are allowed here, but a value with no type is not.
    let shape = spec
        .shape(request)
        .filter(|shape| schema::strict(shape).is_some());
    let format = shape.map(|shape| object! {"type": "json_schema", "schema": shape.json_schema()});
    let output_config = object! {"format": format, "effort": spec.option("effort")};
    let cap = spec.option("max_output_tokens");
    object! {
        "model": &*spec.model,
        "max_tokens": if cap.is_null() { DEFAULT_CAP.into() } else { cap },
        "system": cache::marked_system(spec, request, ("cache_control", object! {"type": "ephemeral"})),
        "messages": messages(Value::Null, anthropic_message(request)),
        "temperature": spec.option("temperature"),
        "output_config": Some(output_config).filter(|config| !config.is_empty()),
        "service_tier": spec.option("service_tier"),
        "stream": spec.streams(),
    }
}

fn read(event: &Value, reply: &mut PartialReply) {
    match event.field("type").as_text() {
        Some("message_start") => {
            let message = event.field("message");
            read_message(message, reply);
            // Its count of output is of the first token alone, and would hide the cost of a broken
            // stream.
            let usage = message.field("usage");
            reply.update_usage(&usage.with_field("output_tokens", Value::Null));
        }
        Some("content_block_start") => read_block(event.field("content_block"), reply),
        Some("content_block_delta") => read_block(event.field("delta"), reply),
        Some("message_delta") => {
            reply.update_usage(event.field("usage"));
            reply.set_stop_reason(event.field("delta").field("stop_reason"));
        }
        Some("message_stop") => reply.close(),
        None | Some("message") if event.fields().next().is_some() => {
            read_message(event, reply);
            reply.update_usage(event.field("usage"));
            reply.set_stop_reason(event.field("stop_reason"));
            reply.close();
        }
        Some("error") => {
            reply.update_usage(event.field("usage"));
            reply.fail(event.clone());
        }
        _ => {}
    }
}

fn read_message(message: &Value, reply: &mut PartialReply) {
    reply.set_model(message.field("model"));
    let content = message.field("content");
    if content.as_list().is_some() {
        reply.push_text("");
    }
    for block in entries(content) {
        read_block(block, reply);
    }
}

/// Takes in a whole block or a piece of one.
fn read_block(block: &Value, reply: &mut PartialReply) {
    if is_type(block, "text") || is_type(block, "text_delta") {
        reply.push_text(&text_of(block.field("text")));
    }
    reply.add_reasoning(block.field("thinking"));
}
