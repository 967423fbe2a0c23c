//! Google's Gemini API.

use url::Url;

use super::access::{ApiKey, Headers, append_path, append_version};
use super::batch::GeminiBatches;
use super::{Api, PartialReply, system, whole_address};
use crate::Result;
use crate::models::attachment::gemini_parts;
use crate::models::envelope::{entries, text_of, whole_number};
use crate::models::received::StopReason;
use crate::models::usage::tokens;
use crate::models::{ModelOptions, Request, Spec};
use crate::turn::Tokens;
use crate::value::{Type, Value};

pub static API: Api = Api {
    example: "gemini-3.8-flash",
    options: &[
        "max_output_tokens",
        "temperature",
        "schema",
        "stream",
        "effort",
        "service_tier",
    ],
    default_base: "https://generativelanguage.googleapis.com",
    base_variable: "GOOGLE_GEMINI_BASE_URL",
    base: whole_address,
    key_variables: &["GEMINI_API_KEY", "GOOGLE_API_KEY"],
    default_cap: None,
    route,
    headers,
    body,
    read,
    tokens: read_usage,
    marks_cache: |_| false,
    batches: Some(&GeminiBatches),
};

/// `models/NAME`.
pub(super) fn model_path(spec: &Spec) -> String {
    // The name may come from a document, which must not steer the key to another path.
    let model = spec
        .model
        .trim_start_matches("models/")
        .replace('/', "%2F")
        .replace('\\', "%5C");
    format!("models/{model}")
}

fn route(spec: &Spec, url: &mut Url) {
    let model = model_path(spec);
    append_version(url, "v1beta");
    if spec.streams() {
        append_path(url, &format!("{model}:streamGenerateContent"));
        url.query_pairs_mut().append_pair("alt", "sse");
    } else {
        append_path(url, &format!("{model}:generateContent"));
    }
}

fn headers(_: &Spec, key: Option<ApiKey>, options: &ModelOptions) -> Result<Headers> {
    // Without it, the server applies a time limit of its own.
    let seconds = options.timeout.as_secs_f64().ceil();
    let mut headers = vec![("x-server-timeout".to_owned(), seconds.to_string())];
    headers.extend(key.map(|key| ("x-goog-api-key".to_owned(), key.value.to_owned())));
    Ok(headers)
}

fn body(spec: &Spec, _: &Url, request: &Request) -> Value {
    let parts = |text: &str| Value::from_iter([object! {"text": text}]);
    let shape = spec.shape(request);
    let level = spec.option("effort").as_text().map(str::to_uppercase);
    object! {
        "systemInstruction": system(request).map(|system| object! {"parts": parts(system)}),
        "contents": Value::from_iter([object! {"role": "user", "parts": gemini_parts(request)}]),
        "generationConfig": object! {
            "maxOutputTokens": spec.option("max_output_tokens"),
            "temperature": spec.option("temperature"),
            "responseMimeType": shape.map(|_| "application/json"),
            "responseJsonSchema": shape.map(Type::json_schema),
            "thinkingConfig": level.map(|level| object! {"thinkingLevel": level.as_str()}),
        },
        "serviceTier": spec.option("service_tier"),
    }
}

/// The same request, asking for the part of the reply that follows `token`.
pub(super) fn continued(body: &Value, token: &str) -> Value {
    body.with_field("continuationToken", token.into())
}

/// Each event is a whole envelope, with some of the text.
fn read(event: &Value, reply: &mut PartialReply) {
    reply.set_model(event.field("modelVersion"));
    reply.update_usage(event.field("usageMetadata"));
    if let Some(reason) = event.field("promptFeedback").field("blockReason").as_text() {
        reply.stop_reason = Some(StopReason::Refused(reason.to_owned()));
    }
    let Some(candidate) = entries(event.field("candidates")).next() else {
        return;
    };
    let content = candidate.field("content");
    if !content.is_null() {
        reply.push_text("");
    }
    for part in entries(content.field("parts")) {
        if *part.field("thought") == Value::Bool(true) {
            reply.add_reasoning(part.field("text"));
        } else {
            reply.push_text(&text_of(part.field("text")));
        }
    }

    // A token may also come earlier, as a checkpoint. It is used only if the call stops in order to
    // go on.
    if let Some(token) = candidate.field("continuationToken").as_text() {
        reply.continuation = Some(token.to_owned());
    }
    let reason = candidate.field("finishReason");
    reply.set_stop_reason(reason);
    reply.is_unfinished |= reason.as_text() == Some("CONTINUATION");
}

fn read_usage(usage: &Value) -> Tokens {
    Tokens {
        cache_read: whole_number(usage.field("cachedContentTokenCount")),
        reasoning: whole_number(usage.field("thoughtsTokenCount")),
        ..tokens(
            usage,
            &["promptTokenCount"],
            &["candidatesTokenCount", "thoughtsTokenCount"],
        )
    }
}
