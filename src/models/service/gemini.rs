//! Google's Gemini API.

use url::Url;

use super::{Api, system, versioned, whole_address};
use crate::models::received::{Ending, entries, joined, tokens};
use crate::models::{Received, Request, Spec};
use crate::value::{Type, Value};

pub static API: Api = Api {
    example: "gemini-2.5-flash",
    options: &["max_output_tokens", "temperature", "schema"],
    default_base: "https://generativelanguage.googleapis.com",
    base_variable: "GOOGLE_GEMINI_BASE_URL",
    base: whole_address,
    key_variables: &["GEMINI_API_KEY", "GOOGLE_API_KEY"],
    path,
    headers: |_, key| key.map(|key| ("x-goog-api-key", key.to_owned())).into_iter().collect(),
    body,
    read,
};

fn path(spec: &Spec, base: &Url) -> String {
    // The name may come from a document, which must not steer the key to another path.
    let model = spec.model.trim_start_matches("models/").replace('/', "%2F").replace('\\', "%5C");
    versioned(base, "v1beta", &format!("models/{model}:generateContent"))
}

fn body(spec: &Spec, _: &Url, request: &Request) -> Value {
    let parts = |text: &str| Value::from_iter([object! {"text": text}]);
    let shape = spec.shape(request);
    object! {
        "systemInstruction": system(request).map(|system| object! {"parts": parts(system)}),
        "contents": Value::from_iter([object! {"role": "user", "parts": parts(&request.prompt)}]),
        "generationConfig": object! {
            "maxOutputTokens": spec.option("max_output_tokens"),
            "temperature": spec.option("temperature"),
            "responseMimeType": shape.map(|_| "application/json"),
            "responseJsonSchema": shape.map(Type::json_schema),
        },
    }
}

fn read(envelope: &Value) -> Option<Received> {
    let (usage, blocked) = (envelope.field("usageMetadata"), envelope.field("promptFeedback").field("blockReason"));
    let candidate = entries(envelope.field("candidates")).next().unwrap_or(&Value::Null);
    if candidate.is_null() && blocked.is_null() && usage.is_null() {
        return None;
    }
    let parts = entries(candidate.field("content").field("parts"));
    Some(Received {
        text: joined(parts.filter(|part| *part.field("thought") != Value::Bool(true))),
        tokens: tokens(usage, &["promptTokenCount"], &["candidatesTokenCount", "thoughtsTokenCount"]),
        ending: match blocked.as_text() {
            Some(reason) => Ending::Refused(reason.to_owned()),
            None => Ending::named(candidate.field("finishReason")),
        },
    })
}
