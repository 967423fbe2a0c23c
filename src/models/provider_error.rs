//! Reading a provider's error, and deciding whose fault it is.
//!
//! The status decides where it can. Services give one status to unlike faults (400 is a wrong key
//! at xAI, no credit at Anthropic and a long prompt everywhere), so the error's own words decide
//! the rest. The text of a reply never comes here.

use std::time::Duration;

use super::envelope::{entries, text_of, whole_number};
use super::failure::CallFailure;
use crate::value::Value;
use crate::{Error, ErrorKind, http};

/// What to tell the user to do about each fatal fault.
pub struct Advice {
    /// For a key or login that is refused.
    pub key: String,
    /// For a model that is unknown.
    pub model: String,
    /// For an option that is rejected.
    pub option: &'static str,
}

/// An error as a service or a program reported it.
#[derive(Default)]
pub struct ProviderError {
    pub status: Option<u16>,
    pub message: String,
    /// The error's type and code, which are matched but not shown.
    pub codes: String,
    /// How long the provider asked callers to wait.
    pub wait: Option<Duration>,
}

/// The phrases by which providers name each fault, in lower case.
const NO_CREDIT: &[&str] = &[
    "insufficient_quota",
    "credit balance",
    "available credits",
    "spending limit",
    "specified api usage limits",
    "specified workspace api usage limits",
];
const WRONG_KEY: &[&str] = &[
    "api key not valid",
    "api key expired",
    "incorrect api key",
    "invalid api key",
    "invalid_api_key",
    "api_key_invalid",
    "authentication_error",
    "not logged in",
    "not signed in",
    "not authenticated",
    "run /login",
    "set an auth method",
];
const WRONG_MODEL: &[&str] = &[
    "model_not_found",
    "model not found",
    "modelnotfound",
    "unknown model",
    "invalid model",
    "not a valid model",
];
const PAST_CONTEXT: &[&str] = &[
    "context length",
    "context_length",
    "context size",
    "context_size",
    "context window",
    "context limit",
];
const TOO_LONG: &[&str] = &[
    "is too long",
    "string too long",
    "maximum prompt length",
    "input token count",
];
const FORBIDDEN_CONTENT: &[&str] = &[
    "content_filter",
    "content_policy",
    "flagged",
    "usage policy",
    "usage guidelines",
];
const WRONG_OPTION: &[&str] = &[
    "temperature",
    "max_tokens",
    "max_completion_tokens",
    "max_output_tokens",
    "maxoutputtokens",
    "think",
    "num_ctx",
    "schema",
    "response_format",
    "output_config",
    "anthropic-version",
    "stream_options",
    "effort",
    "service_tier",
    "servicetier",
    "cache_control",
    "prompt_cache",
    "to stream",
    "streaming",
    "not support",
    "unsupported",
];
const RATE_LIMIT: &[&str] = &[
    "rate limit",
    "rate_limit",
    "usage limit",
    "too many requests",
];
const WRONG_FLAG: &[&str] = &[
    "unknown option",
    "unknown argument",
    "unexpected argument",
    "unknown feature",
];
const NAME_THE_WORKSPACE: &str =
    "Put the line `anthropic-workspace-id: ID` in ANTHROPIC_CUSTOM_HEADERS.";

impl ProviderError {
    /// Reads `{"error": "…"}`, `{"error": {"message": …}}` and their like.
    pub fn from_envelope(envelope: &Value) -> Self {
        let error = match envelope.field("error") {
            Value::Null => envelope,
            error => error,
        };
        let places = [error.field("message"), error.field("detail"), error];
        let message = places.into_iter().find(|message| !message.is_null());

        // Google lists its reasons, the quotas that were passed and its wait under `details`.
        let details = entries(error.field("details"));
        let mut codes = vec![
            error.field("type"),
            error.field("code"),
            error.field("status"),
        ];
        codes.extend(details.clone().map(|detail| detail.field("reason")));
        for detail in details.clone() {
            let violations = entries(detail.field("violations"));
            codes.extend(violations.map(|violation| violation.field("quotaId")));
        }
        let codes: Vec<_> = codes.into_iter().filter_map(Value::as_text).collect();

        Self {
            status: whole_number(error.field("code")).filter(is_error_status),
            message: message.map(text_of).unwrap_or_default(),
            codes: codes.join(" "),
            wait: details.clone().find_map(retry_delay),
        }
    }

    /// An error of which only the words are known.
    pub fn from_message(message: impl Into<String>) -> Self {
        Self {
            message: message.into(),
            ..Self::default()
        }
    }

    /// Classifies an error that came inside a 200. The service took the request, so the fault is
    /// its own, unless a gateway is passing on a refused key or an empty account.
    pub fn classify_within_success(self, source: &str, advice: &Advice) -> CallFailure {
        if matches!(self.status, Some(401 | 402)) {
            return self.classify(source, advice);
        }
        let outage = CallFailure::Outage {
            detail: format!("{source} failed: {}", self.message),
            wait: self.wait,
        };
        match self.classify(source, advice) {
            failure @ (CallFailure::Limited { .. } | CallFailure::Outage { .. }) => failure,
            _ => outage,
        }
    }

    /// Decides whose fault the error is. `source` names the service or the program.
    pub fn classify(self, source: &str, advice: &Advice) -> CallFailure {
        let words = format!("{} {}", self.message, self.codes).to_lowercase();
        let says = |phrases: &[&str]| phrases.iter().any(|phrase| words.contains(phrase));
        let status = self.status.or_else(|| status_in(&words));
        let shown_status = status
            .map(|status| format!("HTTP {status}: "))
            .unwrap_or_default();
        let detail = |what: &str| format!("{source} {what}: {shown_status}{}", self.message);
        let fatal = |what: &str, help: &str| {
            CallFailure::Fatal(Error::of(ErrorKind::Model, detail(what), help))
        };
        let rejected = |help: &str| {
            CallFailure::Rejected(Error::of(
                ErrorKind::Model,
                detail("rejected the request"),
                help,
            ))
        };
        let too_long = || CallFailure::Item(detail("found the prompt too long"));
        let no_credit = || {
            fatal(
                "has no credit or quota left",
                "Check the account's billing and daily limits.",
            )
        };
        let wrong_key = || fatal("refused the key or login", &advice.key);
        let wrong_model = || fatal("has no such model", &advice.model);
        let limited = || CallFailure::Limited {
            detail: detail("is limiting calls"),
            wait: self.wait,
        };
        let outage = || CallFailure::Outage {
            detail: detail("failed"),
            wait: self.wait,
        };
        let is_daily_quota = self.codes.contains("PerDay") || self.codes.contains("Daily");

        // The order matters: the first arm that fits decides.
        match status {
            Some(401) => wrong_key(),
            Some(402) => no_credit(),
            Some(404) => wrong_model(),
            Some(413) => too_long(),
            Some(500) if says(PAST_CONTEXT) => too_long(),
            Some(408 | 409 | 425 | 500..) => outage(),
            _ if says(NO_CREDIT) || is_daily_quota => no_credit(),
            // The prompt alone is more than a minute's allowance of tokens.
            Some(429) if says(&["request too large"]) => too_long(),
            Some(429) => limited(),
            _ if says(FORBIDDEN_CONTENT) => CallFailure::Item(detail("refused the prompt")),
            _ if says(PAST_CONTEXT) || says(TOO_LONG) => too_long(),
            _ if says(WRONG_KEY) => wrong_key(),
            _ if says(WRONG_MODEL) => wrong_model(),
            Some(403) => CallFailure::Forbidden(Error::of(
                ErrorKind::Model,
                detail("forbade the call"),
                &advice.key,
            )),
            _ if says(&["anthropic-workspace-id"]) => {
                fatal("needs the key's workspace", NAME_THE_WORKSPACE)
            }
            Some(400 | 422) if says(WRONG_OPTION) => rejected(advice.option),
            Some(400 | 422) => CallFailure::Item(detail("rejected the prompt")),
            Some(_) => fatal("did not take the call", &advice.model),
            None if says(RATE_LIMIT) => limited(),
            None if says(WRONG_FLAG) => rejected(advice.option),
            None => outage(),
        }
    }
}

/// Reads `{"retryDelay": "1.5s"}`.
fn retry_delay(detail: &Value) -> Option<Duration> {
    let delay = detail.field("retryDelay").as_text()?;
    http::seconds(delay.strip_suffix('s')?)
}

fn is_error_status(status: &u16) -> bool {
    (400..600).contains(status)
}

/// The HTTP status that a program quotes, as in `unexpected status 401 Unauthorized`.
fn status_in(message: &str) -> Option<u16> {
    let words: Vec<_> = message
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .collect();
    words.array_windows().find_map(|pair| match pair {
        ["status" | "http" | "error", number] => number.parse().ok().filter(is_error_status),
        _ => None,
    })
}
