//! The calls that a batch API takes. Each is made once, and its failure is only sorted.

use std::time::Duration;

use jiff::Timestamp;
use reqwest::header::{DATE, HeaderName, HeaderValue, LOCATION};
use reqwest::{Method, RequestBuilder, Response, StatusCode};
use tokio::time::timeout;
use url::Url;

use super::{BatchApi, BatchFile, EntryResult, RemoteBatch};
use crate::models::outcome::CallOutcome;
use crate::models::provider_error::ProviderError;
use crate::models::service::{Service, events, exchange};
use crate::models::{CallFailure, MAX_ENVELOPE, Request, Spec};
use crate::turn::digest;
use crate::value::{Text, Value};
use crate::{Error, ErrorKind, http};

/// What an ordinary call has, and a request in a batch may not.
const NOT_IN_A_BATCH: [&str; 4] = ["stream", "stream_options", "service_tier", "serviceTier"];
const PAGE_SIZE: &str = "100";
const MAX_REDIRECTS: usize = 3;

/// Why a call to a batch API failed.
pub enum BatchFailure {
    /// The server was not reached, so it did nothing.
    Unreached(String),
    /// The server failed or its answer was lost. It may have done what was asked.
    Uncertain(String),
    /// The server wants fewer calls, or has too much queued. It did nothing.
    Limited {
        detail: String,
        wait: Option<Duration>,
    },
    /// The batch is more than the server takes.
    TooLarge(String),
    /// The server has no such thing.
    Missing(String),
    /// The server refused, and will until the user changes something.
    Fatal(Error),
}

impl BatchFailure {
    /// What went wrong, in words.
    pub fn detail(&self) -> &str {
        match self {
            Self::Unreached(detail)
            | Self::Uncertain(detail)
            | Self::Limited { detail, .. }
            | Self::TooLarge(detail)
            | Self::Missing(detail) => detail,
            Self::Fatal(error) => &error.cause,
        }
    }
}

impl From<Error> for BatchFailure {
    fn from(error: Error) -> Self {
        Self::Fatal(error)
    }
}

/// One page of a vendor's batches.
pub struct BatchListing {
    pub batches: Vec<RemoteBatch>,
    /// What asks for the next page, if there is one.
    pub next: Option<String>,
    /// The time by the server's own clock.
    pub server_time: Option<Timestamp>,
}

/// One model's service, as its batch API is reached.
pub struct BatchConnection<'s> {
    service: &'s Service,
    pub api: &'static dyn BatchApi,
}

impl<'s> BatchConnection<'s> {
    /// `None` if the service has no batch API.
    pub fn new(service: &'s Service) -> Option<Self> {
        let api = service.api.batches?;
        Some(Self { service, api })
    }

    pub(super) fn spec(&self) -> &Spec {
        &self.service.spec
    }

    /// The server, for messages.
    pub fn origin(&self) -> &str {
        &self.service.endpoint.origin
    }

    /// A hash of the server and the credentials, too short to help anyone guess them.
    pub fn account(&self) -> Text {
        let headers = &self.service.endpoint.headers;
        let names = [
            "authorization",
            "x-api-key",
            "x-goog-api-key",
            "anthropic-workspace-id",
        ];
        let values = names.map(|name| headers.get(name).and_then(|value| value.to_str().ok()));
        let hash = digest(values.into_iter().flatten().chain([self.origin()]));
        hash[..6].into()
    }

    /// `request` as it stands in a batch under `id`.
    pub fn entry(&self, id: &str, request: &Request) -> String {
        let body = self.service.body(request);
        let kept = body
            .fields()
            .filter(|(name, _)| !NOT_IN_A_BATCH.contains(&name.as_str()));
        let body = Value::object(kept.map(|(name, value)| (name.clone(), value.clone())));
        self.api.entry(id, body).to_json()
    }

    /// Asks the vendor to create the batch.
    pub async fn create(&self, file: &BatchFile, uploaded: &str) -> Result<String, BatchFailure> {
        let created = self.json(self.api.create(self, file, uploaded)?).await?;
        let batch = self.api.read_batch(&created);
        Ok(batch.ok_or_else(|| self.garbled())?.id)
    }

    /// How the batch stands.
    pub async fn look_at(&self, id: &str) -> Result<RemoteBatch, BatchFailure> {
        let path = format!("{}/{id}", self.api.layout().collection);
        let batch = self.json(self.request(Method::GET, &path)).await?;
        self.api.read_batch(&batch).ok_or_else(|| self.garbled())
    }

    pub async fn cancel(&self, id: &str) -> Result<(), BatchFailure> {
        let layout = self.api.layout();
        let path = format!("{}/{id}{}", layout.collection, layout.cancel);
        let request = self.request(Method::POST, &path).body("{}");
        self.send(request).await.map(drop)
    }

    /// The first page of the account's batches, or the one that `after` asks for.
    pub async fn list(&self, after: Option<&str>) -> Result<BatchListing, BatchFailure> {
        let layout = self.api.layout();
        let [size, start] = layout.paging;
        let mut address = self.address(layout.collection);
        address
            .query_pairs_mut()
            .append_pair(size, PAGE_SIZE)
            .extend_pairs(after.map(|after| (start, after)));
        let response = self.send(self.request_to(Method::GET, address)).await?;
        let date = response.headers().get(DATE).and_then(|it| it.to_str().ok());
        let date = date.and_then(|date| jiff::fmt::rfc2822::parse(date).ok());

        let page = self.read_json(response).await?;
        let (batches, next) = self.api.read_page(&page).ok_or_else(|| self.garbled())?;
        Ok(BatchListing {
            batches: (batches.iter().filter_map(|it| self.api.read_batch(it))).collect(),
            next: next.map(str::to_owned),
            server_time: date.map(|date| date.timestamp()),
        })
    }

    /// Begins to read a file of results, which a vendor may keep at another address.
    pub async fn download(&self, path: &str) -> Result<ResultLines<'_>, BatchFailure> {
        let endpoint = &self.service.endpoint;
        let mut address = self.address(path);
        for _ in 0..=MAX_REDIRECTS {
            let mut request = endpoint.client.get(address.clone());
            if address.origin() == endpoint.url.origin() {
                request = request.headers(endpoint.headers.clone());
            }
            let response = self.in_time(request.send()).await?;
            let location = response.headers().get(LOCATION);
            match location.and_then(|location| address.join(location.to_str().ok()?).ok()) {
                Some(next) if response.status().is_redirection() => address = next,
                _ => {
                    return Ok(ResultLines {
                        connection: self,
                        response: self.unless_refused(response).await?,
                        buffer: Vec::new(),
                        start: 0,
                    });
                }
            }
        }
        Err(self.garbled())
    }

    /// A line of results as the outcome of an ordinary call, with the id of its request.
    pub fn outcome<'v>(&self, line: &'v Value) -> Option<(&'v str, CallOutcome)> {
        let (id, result) = self.api.read_result(line)?;
        let outcome = match result {
            EntryResult::Response(status, body) => {
                let exchange = exchange::of_envelope(status, body, self.service.api);
                self.service.outcome_of(exchange)
            }
            EntryResult::NotRun(why) => {
                let detail = format!("{} did not run a request: {why}", self.origin());
                CallOutcome::failed(CallFailure::outage(detail), None)
            }
        };
        Some((id, outcome))
    }

    /// The address of `path`, which starts at the API's root. It is always on the same server.
    fn address(&self, path: &str) -> Url {
        let mut address = self.service.endpoint.url.clone();
        let (path, query) = path.split_once('?').unwrap_or((path, ""));
        if path.starts_with('/') {
            address.set_path(path);
        } else {
            let segments = self.api.layout().call_segments;
            let root = address.path().rsplitn(segments + 1, '/').last();
            address.set_path(&format!("{}/{path}", root.unwrap_or_default()));
        }
        // The user's own parameters stay. `alt` is how Gemini is asked for a stream.
        let own = self.service.endpoint.url.query_pairs();
        let mut pairs = url::form_urlencoded::Serializer::for_suffix(query.to_owned(), 0);
        let query = pairs
            .extend_pairs(own.filter(|(name, _)| name != "alt"))
            .finish();
        address.set_query(Some(query.as_str()).filter(|query| !query.is_empty()));
        address
    }

    pub(super) fn request(&self, method: Method, path: &str) -> RequestBuilder {
        self.request_to(method, self.address(path))
    }

    /// Likewise, with this value in place of one of the usual headers.
    pub(super) fn request_with(
        &self,
        method: Method,
        path: &str,
        name: HeaderName,
        value: &str,
    ) -> RequestBuilder {
        let header = HeaderValue::from_str(value).map(|value| (name, value));
        self.request(method, path)
            .headers(header.into_iter().collect())
    }

    fn request_to(&self, method: Method, address: Url) -> RequestBuilder {
        let endpoint = &self.service.endpoint;
        let request = endpoint.client.request(method, address);
        request
            .headers(endpoint.headers.clone())
            .timeout(self.service.timeout)
    }

    /// Sends `request`, and gives its response if that is a success.
    pub(super) async fn send(&self, request: RequestBuilder) -> Result<Response, BatchFailure> {
        let response = request.send().await.map_err(|error| self.lost(error))?;
        self.unless_refused(response).await
    }

    /// Likewise, and reads the response.
    pub(super) async fn json(&self, request: RequestBuilder) -> Result<Value, BatchFailure> {
        self.read_json(self.send(request).await?).await
    }

    async fn read_json(&self, mut response: Response) -> Result<Value, BatchFailure> {
        let body = self
            .in_time(http::body(&mut response, MAX_ENVELOPE))
            .await?;
        body.and_then(|body| events::parse(&body))
            .ok_or_else(|| self.garbled())
    }

    async fn unless_refused(&self, mut response: Response) -> Result<Response, BatchFailure> {
        let status = response.status();
        if status.is_success() {
            return Ok(response);
        }
        let body = self
            .in_time(http::body(&mut response, exchange::MAX_ERROR))
            .await;
        let body = body.ok().flatten().unwrap_or_default();
        let envelope =
            events::parse(&body).unwrap_or_else(|| String::from_utf8_lossy(&body).as_ref().into());
        let mut error = ProviderError::from_envelope(&envelope);
        error.status = Some(status.as_u16());
        error.wait = http::retry_after(response.headers()).or(error.wait);

        let origin = self.origin();
        let said = format!("{origin} said HTTP {}: {}", status.as_u16(), error.message);
        Err(
            match (
                status,
                error.classify(origin, &self.service.endpoint.advice),
            ) {
                (StatusCode::NOT_FOUND | StatusCode::GONE, _) => BatchFailure::Missing(said),
                (StatusCode::PAYLOAD_TOO_LARGE, _) => BatchFailure::TooLarge(said),
                (_, CallFailure::UsedUp(limit)) => BatchFailure::Uncertain(limit.detail),
                (_, CallFailure::Limited { detail, wait }) => {
                    BatchFailure::Limited { detail, wait }
                }
                (_, CallFailure::Outage { detail, .. } | CallFailure::Lasting(detail)) => {
                    BatchFailure::Uncertain(detail)
                }
                (
                    _,
                    CallFailure::Fatal(error)
                    | CallFailure::Rejected(error)
                    | CallFailure::Forbidden(error),
                ) => BatchFailure::Fatal(error),
                (_, CallFailure::Item(_)) => BatchFailure::Fatal(Error::of(
                    ErrorKind::Model,
                    said,
                    "Check that this model takes batches. `--trial 1` without --batch tries one request.",
                )),
            },
        )
    }

    /// Waits for one step of an exchange, which as a whole may take longer than the time limit.
    async fn in_time<T>(
        &self,
        step: impl Future<Output = reqwest::Result<T>>,
    ) -> Result<T, BatchFailure> {
        let late = |_| BatchFailure::Uncertain(format!("{} took too long", self.origin()));
        let done = timeout(self.service.timeout, step).await.map_err(late)?;
        done.map_err(|error| self.lost(error))
    }

    fn lost(&self, error: reqwest::Error) -> BatchFailure {
        let was_never_sent = error.is_connect();
        let detail = self.service.unanswered(error).detail().to_owned();
        if was_never_sent {
            BatchFailure::Unreached(detail)
        } else {
            BatchFailure::Uncertain(detail)
        }
    }

    /// The failure of a call whose answer makes no sense.
    pub(super) fn garbled(&self) -> BatchFailure {
        let detail = format!(
            "{} sent something that its batch API does not",
            self.origin()
        );
        BatchFailure::Uncertain(detail)
    }
}

/// A file of results, read a line at a time.
pub struct ResultLines<'c> {
    connection: &'c BatchConnection<'c>,
    response: Response,
    buffer: Vec<u8>,
    /// Where in `buffer` the next line starts.
    start: usize,
}

impl ResultLines<'_> {
    /// The next line, which is null if it is not JSON.
    pub async fn next(&mut self) -> Result<Option<Value>, BatchFailure> {
        let mut searched = self.start;
        let end = loop {
            if let Some(length) = memchr::memchr(b'\n', &self.buffer[searched..]) {
                break searched + length + 1;
            }
            self.buffer.drain(..std::mem::take(&mut self.start));
            searched = self.buffer.len();
            if searched > MAX_ENVELOPE {
                return Err(self.connection.garbled());
            }
            match self.connection.in_time(self.response.chunk()).await? {
                Some(chunk) => self.buffer.extend_from_slice(&chunk),
                None if self.buffer.is_empty() => return Ok(None),
                None => break searched,
            }
        };
        let line = &self.buffer[std::mem::replace(&mut self.start, end)..end];
        Ok(Some(events::parse(line).unwrap_or_default()))
    }
}
