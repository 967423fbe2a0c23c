//! Model services reached over HTTP. Replies are streamed, so that no gateway finds a long call
//! idle.

mod access;
pub mod anthropic;
pub mod batch;
mod events;
mod exchange;
pub mod gemini;
pub mod ollama;
pub mod openai;
mod partial_reply;
pub mod xai;

use std::time::Duration;

use tokio::task::JoinSet;
use url::Url;

use self::access::{ApiKey, Headers, ServiceEndpoint};
use self::batch::BatchApi;
use self::exchange::{Exchange, ReadError};
use self::partial_reply::PartialReply;
use super::accounts::Accounts;
use super::outcome::{Bill, CallOutcome};
use super::provider_error::ProviderError;
use super::received::StopReason;
use super::{CallFailure, MAX_ENVELOPE, ModelOptions, ReceivedReply, Request, Spec};
use crate::environment::Secrets;
use crate::turn::Tokens;
use crate::value::{Value, web_address};
use crate::{Result, http};

/// The statuses of a gateway that gave up waiting, while the model behind it may have worked on.
const GATEWAY_GAVE_UP: [u16; 4] = [408, 502, 504, 524];

/// What is particular to one service.
pub struct Api {
    /// A model's name, for a message.
    pub example: &'static str,
    /// The options that may follow the model's name.
    pub options: &'static [&'static str],
    /// The server's address, unless `base_variable` or `--base-url` gives another.
    default_base: &'static str,
    base_variable: &'static str,
    /// Reads the server's address as the user wrote it.
    base: fn(&str) -> Option<Url>,
    /// The variables that may hold the key. The first that is set counts.
    key_variables: &'static [&'static str],
    /// The cap on a reply that is sent when the user sets none.
    default_cap: Option<u32>,
    /// Turns the server's address into the one that is called.
    route: fn(&Spec, &mut Url),
    headers: fn(&Spec, Option<ApiKey>, &ModelOptions) -> Result<Headers>,
    body: fn(&Spec, &Url, &Request) -> Value,
    /// Takes in one event of a stream, or a whole envelope.
    read: fn(&Value, &mut PartialReply),
    /// Reads [`PartialReply::usage`].
    tokens: fn(&Value) -> Tokens,
    /// Whether this model is sent marks for a cache that it charges for writing to.
    marks_cache: fn(&Spec) -> bool,
    batches: Option<&'static dyn BatchApi>,
}

/// One model at one service.
pub struct Service {
    api: &'static Api,
    spec: Spec,
    endpoint: ServiceEndpoint,
    timeout: Duration,
}

impl Service {
    /// Adds the keys and passwords that it will send to `secrets`.
    pub fn open(
        api: &'static Api,
        spec: Spec,
        options: &ModelOptions,
        secrets: &mut Secrets,
    ) -> Result<Self> {
        let endpoint = ServiceEndpoint::open(api, &spec, options, secrets)?;
        Ok(Self {
            api,
            spec,
            endpoint,
            timeout: options.timeout,
        })
    }

    /// A local server seldom works on more than one call at a time.
    pub fn default_jobs(&self) -> usize {
        if self.endpoint.is_local() { 2 } else { 8 }
    }

    /// The accounts for this model's calls.
    pub fn accounts(&self) -> Accounts {
        let address = format!("{}{}", self.endpoint.origin, self.endpoint.url.path());
        self.spec.accounts(Some(&address), self.api.default_cap)
    }

    /// Whether its calls are marked for a cache that it charges for writing to.
    pub fn marks_cache(&self) -> bool {
        (self.api.marks_cache)(&self.spec)
    }

    fn body(&self, request: &Request) -> Value {
        (self.api.body)(&self.spec, &self.endpoint.url, request)
    }

    /// Makes one call. With a `continuation`, it asks for the next part of a reply.
    pub async fn call(&self, request: &Request, continuation: Option<&str>) -> CallOutcome {
        let ServiceEndpoint {
            client,
            url,
            headers,
            ..
        } = &self.endpoint;
        let mut body = self.body(request);
        if let Some(token) = continuation {
            body = gemini::continued(&body, token);
        }
        let post = client
            .post(url.clone())
            .headers(headers.clone())
            .timeout(self.timeout)
            .body(body.to_json());
        // The caller's thread also waits for the Log. A task of its own keeps reading the stream
        // meanwhile.
        let mut task = JoinSet::new();
        task.spawn(exchange::send(post, self.api));
        match task.join_all().await.remove(0) {
            Ok(exchange) => self.outcome_of(exchange),
            Err(error) => {
                let bill = Bill {
                    timed_out: error.is_timeout(),
                    ..Bill::default()
                };
                // A request that never reached the server cannot have been billed.
                let bill = (!error.is_connect()).then_some(bill);
                CallOutcome::failed(self.unanswered(error), bill)
            }
        }
    }

    fn outcome_of(&self, mut exchange: Exchange) -> CallOutcome {
        let bill = Bill {
            model: exchange.reply.model.take(),
            tokens: (self.api.tokens)(&exchange.reply.usage),
            tier: exchange.reply.tier.take(),
            reported_cost: None,
            written_bytes: exchange.reply.written_bytes(),
            timed_out: exchange
                .read_error
                .as_ref()
                .is_some_and(ReadError::is_timeout),
        };
        let status = exchange.status;
        let may_be_billed =
            status.is_success() || GATEWAY_GAVE_UP.contains(&status.as_u16()) || bill.shows_work();
        let continuation = if exchange.reply.is_unfinished {
            exchange.reply.continuation.take()
        } else {
            None
        };
        let result = match &exchange.reply.error {
            Some(error) => Err(self.classify_error(error, &exchange)),
            None => self.received(exchange.reply, exchange.read_error, bill.tokens),
        };
        CallOutcome {
            result,
            bill: may_be_billed.then_some(bill),
            continuation,
        }
    }

    /// The reply in a response that reported no error.
    fn received(
        &self,
        reply: PartialReply,
        read_error: Option<ReadError>,
        tokens: Tokens,
    ) -> Result<ReceivedReply, CallFailure> {
        let origin = &self.endpoint.origin;
        let has_text = reply.text.is_some();
        let outage = |what: &str| Err(CallFailure::outage(format!("{origin} {what}")));
        let stop_reason = match (read_error, reply.stop_reason) {
            (Some(ReadError::TooLarge), _) => {
                let detail = format!("{origin} sent more than {} MiB", MAX_ENVELOPE >> 20);
                return Err(CallFailure::Item(detail));
            }
            (Some(ReadError::Garbled), _) => return outage("sent JSON that cannot be read"),
            (Some(ReadError::Network(error)), None) => return Err(self.unanswered(error)),
            (None, None) if has_text => return outage("broke off before the end of the reply"),
            (None, None) => return outage("sent something other than a model's reply"),
            (_, Some(_)) if !reply.refusal.trim().is_empty() => StopReason::Refused(reply.refusal),
            (_, Some(StopReason::Complete)) if !has_text => {
                return outage("sent an answer with no message in it");
            }
            // Once the reply has ended, a lost connection loses at most the count of tokens.
            (_, Some(stop_reason)) => stop_reason,
        };
        Ok(ReceivedReply::new(
            reply.text.unwrap_or_default(),
            tokens,
            stop_reason,
        ))
    }

    fn classify_error(&self, error: &Value, exchange: &Exchange) -> CallFailure {
        let ServiceEndpoint { origin, advice, .. } = &self.endpoint;
        let mut provider_error = ProviderError::from_envelope(error);
        provider_error.wait = http::retry_after(&exchange.headers).or(provider_error.wait);
        if exchange.status.is_success() {
            return provider_error.classify_within_success(origin, advice);
        }
        provider_error.status = Some(exchange.status.as_u16());
        // A service's own word on whether to repeat the call outranks our guess.
        let should_retry = exchange
            .headers
            .get("x-should-retry")
            .and_then(|said| said.to_str().ok()?.parse().ok());
        match (provider_error.classify(origin, advice), should_retry) {
            (
                CallFailure::Outage { detail, .. } | CallFailure::Limited { detail, .. },
                Some(false),
            ) => CallFailure::Lasting(detail),
            (failure @ (CallFailure::Outage { .. } | CallFailure::Limited { .. }), _) => failure,
            (failure, Some(true)) => CallFailure::outage(failure.detail()),
            (failure, _) => failure,
        }
    }

    fn unanswered(&self, error: reqwest::Error) -> CallFailure {
        CallFailure::outage(format!(
            "no answer from {}: {}",
            self.endpoint.origin,
            http::reason(error)
        ))
    }
}

fn whole_address(written: &str) -> Option<Url> {
    web_address(written.trim())
}

/// The system text, if there is any.
fn system(request: &Request) -> Option<&str> {
    Some(request.system.as_str()).filter(|system| !system.is_empty())
}

/// The system text and the user's message as a chat.
fn messages(system: impl Into<Value>, user: Value) -> Value {
    let system = Some(system.into()).filter(|system| !system.is_null());
    let system = system.map(|system| object! {"role": "system", "content": system});
    system.into_iter().chain([user]).collect()
}
