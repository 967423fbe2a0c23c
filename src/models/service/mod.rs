//! Model services reached over HTTP.

pub mod anthropic;
pub mod gemini;
pub mod ollama;
pub mod openai;
pub mod xai;

use std::time::Duration;

use percent_encoding::percent_decode_str;
use reqwest::Client;
use reqwest::header::{AUTHORIZATION, CONTENT_TYPE, HeaderMap, HeaderName, HeaderValue};
use url::{Host, Url};

use super::failure::{Advice, Complaint};
use super::{Failure, MAX_ENVELOPE, Received, Request, Settings, Spec};
use crate::environment::Secrets;
use crate::value::{Value, web_address};
use crate::{Error, Result, http};

/// What is particular to one service.
pub struct Api {
    /// A model's name, for a message.
    pub example: &'static str,
    pub options: &'static [&'static str],
    default_base: &'static str,
    base_variable: &'static str,
    /// Reads the server's address as the user wrote it.
    base: fn(&str) -> Option<Url>,
    key_variables: &'static [&'static str],
    /// The path below the server's address.
    path: fn(&Spec, &Url) -> String,
    headers: fn(&Spec, Option<&str>) -> Headers,
    body: fn(&Spec, &Url, &Request) -> Value,
    /// `None` when the envelope is not this service's.
    read: fn(&Value) -> Option<Received>,
}

type Headers = Vec<(&'static str, String)>;

pub struct Service {
    api: &'static Api,
    spec: Spec,
    client: Client,
    url: Url,
    headers: HeaderMap,
    timeout: Duration,
    /// The server without its password, for messages.
    origin: String,
    advice: Advice,
}

impl Service {
    /// Adds the password in the server's address to `secrets`.
    pub fn open(api: &'static Api, spec: Spec, settings: &Settings, secrets: &mut Secrets) -> Result<Self> {
        let (source, base) = match &settings.base_url {
            Some(base) => ("--base-url", base.as_str()),
            None => (api.base_variable, settings.environment.get(api.base_variable).unwrap_or(api.default_base)),
        };
        let mut url = (api.base)(base).ok_or_else(|| {
            Error::new(format!("{source} is not a server's address"), format!("Write it like {}.", api.default_base))
        })?;
        url.set_path(&format!("{}/{}", url.path().trim_end_matches('/'), (api.path)(&spec, &url)));
        let origin = url.origin().ascii_serialization();

        let key = api.key_variables.iter().find_map(|&name| Some((name, settings.environment.get(name)?)));
        let key_variable = key.map_or_else(|| api.key_variables.join(" or "), |(name, _)| name.to_owned());
        let set_key = format!("Set {key_variable} to a valid key.");
        if key.is_none() && url.scheme() == "https" && api.default_base.starts_with(&origin) {
            return Err(Error::new(format!("{} needs a key, and {key_variable} is not set", spec.name), set_key));
        }
        let mut headers = HeaderMap::from_iter([(CONTENT_TYPE, HeaderValue::from_static("application/json"))]);
        for (name, value) in (api.headers)(&spec, key.map(|(_, key)| key)) {
            let unsendable = |_| Error::new(format!("{key_variable} holds a character that no key has"), &set_key);
            let mut value = HeaderValue::try_from(value).map_err(unsendable)?;
            value.set_sensitive(true);
            headers.insert(HeaderName::from_static(name), value);
        }

        let builder = http::client(url.scheme() == "https");
        let client = if is_local(&url) { builder.no_proxy() } else { builder }.build().map_err(|error| {
            let cause = format!("cannot set up a connection to {origin}: {}", http::reason(error));
            Error::new(cause, "Check that this machine has its CA certificates installed.")
        })?;
        secrets.extend(credentials(&client, &url));
        let advice = Advice {
            key: set_key,
            model: format!("{}, and that {source} names the right server.", spec.check_the_name()),
            option: "Change the options after `?` in the model's name. `schema=false` sends no JSON Schema.",
        };
        Ok(Self { api, spec, client, url, headers, timeout: settings.timeout, origin, advice })
    }

    /// A local server seldom works on more than one call at a time.
    pub fn default_jobs(&self) -> usize {
        if is_local(&self.url) { 2 } else { 8 }
    }

    pub async fn call(&self, request: &Request) -> Result<Received, Failure> {
        let origin = &self.origin;
        let unreached = |error| Failure::outage(format!("no answer from {origin}: {}", http::reason(error)));
        let body = (self.api.body)(&self.spec, &self.url, request).to_json();
        let post = self.client.post(self.url.clone()).headers(self.headers.clone()).timeout(self.timeout);
        let mut response = post.body(body).send().await.map_err(unreached)?;
        let Some(body) = http::body(&mut response, MAX_ENVELOPE).await.map_err(unreached)? else {
            return Err(Failure::Item(format!("{origin} sent more than {} MiB", MAX_ENVELOPE >> 20)));
        };
        let body = String::from_utf8_lossy(&body);
        let envelope = Value::from_json(&body).or_else(|_| Value::from_json(&without_lone_surrogates(&body)));
        let envelope = envelope.unwrap_or_else(|_| body.as_ref().into());
        let status = response.status();
        // Some gateways report an error under status 200.
        if status.is_success() && envelope.field("error").is_empty() {
            let foreign = || Failure::outage(format!("{origin} sent something other than a model's reply"));
            return (self.api.read)(&envelope).ok_or_else(foreign);
        }
        let mut complaint = Complaint::in_envelope(&envelope);
        complaint.wait = http::retry_after(response.headers()).or(complaint.wait);
        if !status.is_success() {
            complaint.status = Some(status.as_u16());
        }
        let should_retry = response.headers().get("x-should-retry").and_then(|said| said.to_str().ok()?.parse().ok());
        Err(match (complaint.sort(origin, &self.advice), should_retry) {
            (Failure::Outage { detail, .. } | Failure::Limited { detail, .. }, Some(false)) => Failure::Lasting(detail),
            (Failure::Fatal(error) | Failure::Rejected(error), Some(true)) => Failure::outage(error.cause),
            (Failure::Item(detail), Some(true)) => Failure::outage(detail),
            (failure, _) => failure,
        })
    }
}

fn is_local(url: &Url) -> bool {
    match url.host() {
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        host => host == Some(Host::Domain("localhost")),
    }
}

/// The secret parts of an address, in each spelling that a server might echo.
fn credentials(client: &Client, url: &Url) -> Vec<String> {
    let password = url.password().unwrap_or(url.username());
    let request = client.post(url.clone()).build().ok();
    let basic =
        request.as_ref().and_then(|sent| sent.headers().get(AUTHORIZATION)?.to_str().ok()?.strip_prefix("Basic "));
    let spellings =
        [password.into(), percent_decode_str(password).decode_utf8_lossy(), basic.unwrap_or_default().into()];
    let keys = url.query_pairs().filter(|(name, _)| name.ends_with("key")).map(|(_, key)| key);
    spellings.into_iter().chain(keys).map(String::from).collect()
}

fn whole_address(written: &str) -> Option<Url> {
    web_address(written.trim())
}

/// `path` below `version`, unless the user's address already ends in that.
fn versioned(base: &Url, version: &str, path: &str) -> String {
    let has_version = base.path().trim_end_matches('/').ends_with(&format!("/{version}"));
    if has_version { path.to_owned() } else { format!("{version}/{path}") }
}

fn bearer(_: &Spec, key: Option<&str>) -> Headers {
    key.map(|key| ("authorization", format!("Bearer {key}"))).into_iter().collect()
}

/// The system text, if there is any.
fn system(request: &Request) -> Option<&str> {
    Some(request.system.as_str()).filter(|system| !system.is_empty())
}

/// The system text and the prompt as a chat.
fn messages(system: Option<&str>, prompt: &str) -> Value {
    let said = system.map(|system| ("system", system)).into_iter().chain([("user", prompt)]);
    said.map(|(role, content)| object! {"role": role, "content": content}).collect()
}

/// A service that cuts an emoji in two writes half of it as an escape, which no text can hold.
fn without_lone_surrogates(json: &str) -> std::borrow::Cow<'_, str> {
    let Ok(escapes) = regex::Regex::new(r"(?i)\\ud[89ab]..\\ud[c-f]..|(\\ud[89a-f]..)|\\.") else { return json.into() };
    escapes.replace_all(json, |found: &regex::Captures| found.get(1).map_or(&found[0], |_| "\u{fffd}").to_owned())
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_half_an_emoji_is_replaced() {
        let mended = super::without_lone_surrogates(r#""\ud83d\ude00 \\ud83d \ud83d""#);
        assert_eq!(crate::Value::from_json(&mended).unwrap().to_string(), "😀 \\ud83d \u{fffd}");
    }
}
