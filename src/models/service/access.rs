//! Where a service is and how to be let in: its address, key and headers.

use percent_encoding::percent_decode_str;
use reqwest::Client;
use reqwest::header::{AUTHORIZATION, CONTENT_TYPE, HeaderMap, HeaderName, HeaderValue};
use url::{Host, Url};

use super::Api;
use crate::environment::{Environment, Secrets};
use crate::models::provider_error::Advice;
use crate::models::{ModelOptions, Spec};
use crate::{Error, ErrorKind, Result, http};

/// Headers by name. A later one replaces an earlier.
pub type Headers = Vec<(String, String)>;

/// A key, and the variable that it came from.
#[derive(Clone, Copy)]
pub struct ApiKey<'s> {
    pub variable: &'static str,
    pub value: &'s str,
}

/// All that the calls to one service have in common.
pub struct ServiceEndpoint {
    pub client: Client,
    pub url: Url,
    pub headers: HeaderMap,
    /// The server without its password, for messages.
    pub origin: String,
    pub advice: Advice,
}

impl ServiceEndpoint {
    /// Reads the address and the key from `options`, and adds what is secret in them to `secrets`.
    pub fn open(
        api: &Api,
        spec: &Spec,
        options: &ModelOptions,
        secrets: &mut Secrets,
    ) -> Result<Self> {
        let environment = &options.environment;
        let (source, base) = match &options.base_url {
            Some(base) => ("--base-url", base.as_str()),
            None => (
                api.base_variable,
                environment
                    .get(api.base_variable)
                    .unwrap_or(api.default_base),
            ),
        };
        let mut url = (api.base)(base).ok_or_else(|| {
            Error::of(
                ErrorKind::Usage,
                format!("{source} is not a server's address"),
                format!("Write it like {}.", api.default_base),
            )
        })?;
        (api.route)(spec, &mut url);
        let origin = url.origin().ascii_serialization();

        let key = find_key(api, environment);
        let key_variable = match key {
            Some(key) => key.variable.to_owned(),
            None => api.key_variables.join(" or "),
        };
        let set_key = format!("Set {key_variable} to a valid key.");
        // Only the provider's own server is sure to need a key.
        let is_providers_server = url.scheme() == "https" && api.default_base.starts_with(&origin);
        if key.is_none() && is_providers_server {
            let cause = format!("{} needs a key, and {key_variable} is not set", spec.name);
            return Err(Error::of(ErrorKind::Usage, cause, set_key));
        }
        if key.is_some_and(|key| HeaderValue::from_str(key.value).is_err()) {
            let cause = format!("{key_variable} holds a character that no key has");
            return Err(Error::of(ErrorKind::Usage, cause, set_key));
        }

        let headers = (api.headers)(spec, key, options)?;
        let client = build_client(&url, &origin)?;
        secrets.extend(secrets_in_headers(&headers));
        secrets.extend(secrets_in_address(&client, &url).iter().map(String::as_str));
        secrets.extend(key.map(|key| key.value));

        let advice = Advice {
            key: set_key,
            model: format!(
                "{}, and that {source} names the right server.",
                spec.check_the_name()
            ),
            option: "Change the options after `?` in the model's name. \
                     `schema=false` sends no JSON Schema, `cache=false` marks nothing for a \
                     cache, and `stream=false` asks for the reply in one piece.",
        };
        Ok(Self {
            client,
            url,
            headers: header_map(headers)?,
            origin,
            advice,
        })
    }

    /// Whether the server is on this machine.
    pub fn is_local(&self) -> bool {
        is_local(&self.url)
    }
}

fn find_key<'e>(api: &Api, environment: &'e Environment) -> Option<ApiKey<'e>> {
    api.key_variables.iter().find_map(|&variable| {
        let value = environment.get(variable)?;
        Some(ApiKey { variable, value })
    })
}

fn build_client(url: &Url, origin: &str) -> Result<Client> {
    // A proxy may speak TLS even when the server behind it does not.
    let builder = if is_local(url) {
        http::client(url.scheme() == "https").no_proxy()
    } else {
        http::client(true)
    };
    let builder = builder.dns_resolver(http::SharedLookups::default());
    builder.build().map_err(|error| {
        let cause = format!(
            "cannot set up a connection to {origin}: {}",
            http::reason(error)
        );
        Error::of(
            ErrorKind::Model,
            cause,
            "Check that this machine has its CA certificates installed.",
        )
    })
}

fn is_local(url: &Url) -> bool {
    match url.host() {
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        host => host == Some(Host::Domain("localhost")),
    }
}

fn header_map(headers: Headers) -> Result<HeaderMap> {
    let mut map =
        HeaderMap::from_iter([(CONTENT_TYPE, HeaderValue::from_static("application/json"))]);
    for (name, value) in headers {
        let (Ok(header), Ok(mut value)) =
            (HeaderName::try_from(&name), HeaderValue::try_from(value))
        else {
            let cause = format!("the header {name:?} holds a character that no header may");
            return Err(Error::of(
                ErrorKind::Usage,
                cause,
                "Check the variable that sets it.",
            ));
        };
        value.set_sensitive(true);
        map.insert(header, value);
    }
    Ok(map)
}

/// The credentials in `headers`, without a scheme such as `Bearer`.
fn secrets_in_headers(headers: &Headers) -> impl Iterator<Item = &str> {
    let is_secret = |name: &str| {
        ["auth", "key", "token", "secret"]
            .iter()
            .any(|word| name.to_lowercase().contains(word))
    };
    headers
        .iter()
        .filter(move |(name, _)| is_secret(name))
        .filter_map(|(_, value)| value.split(' ').next_back())
}

/// The secret parts of an address, in each spelling that a server might echo.
fn secrets_in_address(client: &Client, url: &Url) -> Vec<String> {
    let password = url.password().unwrap_or(url.username());
    let mut secrets = vec![
        password.to_owned(),
        percent_decode_str(password)
            .decode_utf8_lossy()
            .into_owned(),
        basic_credentials(client, url).unwrap_or_default(),
    ];
    for (name, value) in url.query_pairs() {
        if name.ends_with("key") {
            secrets.push(value.into_owned());
        }
    }
    secrets
}

/// The address's user and password as the client will send them, in Base64.
fn basic_credentials(client: &Client, url: &Url) -> Option<String> {
    let request = client.post(url.clone()).build().ok()?;
    let header = request.headers().get(AUTHORIZATION)?.to_str().ok()?;
    header.strip_prefix("Basic ").map(str::to_owned)
}

/// The key as a bearer token, if there is one.
pub fn bearer(key: Option<ApiKey>) -> Headers {
    key.map(|key| ("authorization".to_owned(), format!("Bearer {}", key.value)))
        .into_iter()
        .collect()
}

/// Adds `path` to the server's address.
pub fn append_path(url: &mut Url, path: &str) {
    url.set_path(&format!("{}/{path}", url.path().trim_end_matches('/')));
}

/// Adds `version` to the server's address, unless the user has.
pub fn append_version(url: &mut Url, version: &str) {
    let path = url.path().trim_end_matches('/');
    if !path.ends_with(&format!("/{version}")) {
        append_path(url, version);
    }
}
