//! What the model services and the page ground share of HTTP.

mod resolver;
mod trust;

use std::error::Error;
use std::time::Duration;

use backon::{BackoffBuilder, ExponentialBuilder};
use reqwest::header::{HeaderMap, RETRY_AFTER};
use reqwest::{ClientBuilder, Response, redirect};
use rustls::crypto::CryptoProvider;

pub use self::resolver::SharedLookups;

/// How long a failed call is repeated when nothing suggests that waiting will help.
pub const BRIEF_RETRY_WINDOW: Duration = Duration::from_secs(5);
/// The longest wait that a server can ask for. Any longer might overflow when added to a time.
pub const MAX_WAIT: Duration = Duration::from_secs(365 * 86_400);

/// A client that follows no redirect. The system's certificates, slow to load, are read only for
/// `tls`.
pub fn client(tls: bool) -> ClientBuilder {
    // It fails when a provider is already installed.
    crypto().install_default().ok();
    let builder = ClientBuilder::new()
        .user_agent(concat!("reins/", env!("CARGO_PKG_VERSION")))
        .redirect(redirect::Policy::none())
        .connect_timeout(BRIEF_RETRY_WINDOW)
        // HTTP/2 would queue every call behind one connection's limit on streams.
        .http1_only();
    match tls.then(trust::configuration).flatten() {
        Some(configuration) => builder.tls_backend_preconfigured(configuration),
        None => builder.tls_certs_only([]),
    }
}

#[expect(
    deprecated,
    reason = "ring lacks post-quantum key exchange, but builds far faster than aws-lc"
)]
fn crypto() -> CryptoProvider {
    rustls::crypto::ring::default_provider()
}

/// The body, or `None` if it is longer than `cap`.
pub async fn body(response: &mut Response, cap: usize) -> reqwest::Result<Option<Vec<u8>>> {
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await? {
        if body.len() + chunk.len() > cap {
            return Ok(None);
        }
        body.extend_from_slice(&chunk);
    }
    Ok(Some(body))
}

/// The waits between repeats of a failed call, without end.
pub fn backoff() -> impl Iterator<Item = Duration> + Send {
    let waits = ExponentialBuilder::new()
        .with_min_delay(Duration::from_millis(200))
        .with_jitter();
    waits
        .with_max_delay(Duration::from_secs(10))
        .without_max_times()
        .build()
}

/// How long the server asks us to wait.
pub fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let header = |name: &str| Some(headers.get(name)?.to_str().ok()?.trim());
    if let Some(thousandfold) = header("retry-after-ms").and_then(seconds) {
        return Some(thousandfold / 1000);
    }
    let written = header(RETRY_AFTER.as_str())?;
    seconds(written).or_else(|| time_until(written))
}

/// How far ahead an HTTP date is. `None` if it is past.
fn time_until(date: &str) -> Option<Duration> {
    let date = jiff::fmt::rfc2822::parse(date).ok()?.timestamp();
    Duration::try_from(date.duration_since(jiff::Timestamp::now())).ok()
}

/// Reads a possibly fractional number of seconds, up to [`MAX_WAIT`].
pub fn seconds(number: &str) -> Option<Duration> {
    let wait = Duration::try_from_secs_f64(number.parse().ok()?).ok()?;
    Some(wait.min(MAX_WAIT))
}

/// `error` and what caused it, outermost first.
pub fn causes<'a>(
    error: &'a (dyn Error + 'static),
) -> impl Iterator<Item = &'a (dyn Error + 'static)> {
    std::iter::successors(Some(error), |&error| error.source())
}

/// Why a request failed, without its URL, which may hold a password.
pub fn reason(error: reqwest::Error) -> String {
    if error.is_timeout() {
        return "it took too long".to_owned();
    }
    let reason = causes(&error.without_url())
        .last()
        .map(ToString::to_string)
        .unwrap_or_default();
    if reason.contains("UnknownIssuer") || reason.contains("CaUsedAsEndEntity") {
        return "its certificate is not trusted; SSL_CERT_FILE must name a PEM file that \
                holds it or its authority's"
            .to_owned();
    }
    reason
}

#[cfg(test)]
mod tests {
    use super::*;

    fn wait(headers: &[(&'static str, &str)]) -> Option<Duration> {
        retry_after(
            &headers
                .iter()
                .map(|(name, value)| (name.parse().unwrap(), value.parse().unwrap()))
                .collect(),
        )
    }

    #[test]
    fn a_wait_is_read_in_each_spelling() {
        assert_eq!(
            wait(&[("retry-after", "1.5")]),
            Some(Duration::from_millis(1500))
        );
        assert_eq!(
            wait(&[("retry-after", "9"), ("retry-after-ms", "250")]),
            Some(Duration::from_millis(250))
        );
        assert!(
            wait(&[("retry-after", "Fri, 01 Jan 2100 00:00:00 GMT")])
                > Some(Duration::from_secs(86_400))
        );
        for useless in ["Sun, 06 Nov 1994 08:49:37 GMT", "-1", "NaN", "soon"] {
            assert_eq!(wait(&[("retry-after", useless)]), None, "{useless}");
        }
    }
}
