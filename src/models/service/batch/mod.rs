//! The vendors' batch APIs: many requests sent at once, and answered within a day at half price.
//!
//! A request in a batch has the body of an ordinary call, and its result the same envelope. So each
//! [`BatchApi`] says only how those are wrapped, and where they go.

mod anthropic;
mod connection;
mod file;
mod gemini;
mod openai;

use futures_util::future::LocalBoxFuture;
use jiff::Timestamp;
use reqwest::{RequestBuilder, StatusCode};

pub use self::anthropic::AnthropicBatches;
pub use self::connection::{BatchConnection, BatchFailure, ResultLines};
pub use self::file::BatchFile;
pub use self::gemini::GeminiBatches;
pub use self::openai::OpenAiBatches;
use crate::value::Value;

/// What is particular to one vendor's batches. Paths start at the API's root, such as `/v1`.
pub trait BatchApi: Sync {
    fn layout(&self) -> &'static BatchLayout;

    /// One request of a batch.
    fn entry(&self, id: &str, body: Value) -> Value;

    /// Does what must come before [`Self::create`], all of which is free and may be repeated. It
    /// gives the name of the uploaded file.
    fn upload<'a>(
        &self,
        connection: &'a BatchConnection,
        file: &'a BatchFile,
    ) -> LocalBoxFuture<'a, Result<String, BatchFailure>>;

    /// The request that creates the batch, and so spends the money.
    fn create(
        &self,
        connection: &BatchConnection,
        file: &BatchFile,
        uploaded: &str,
    ) -> Result<RequestBuilder, BatchFailure>;

    /// Reads a batch as the vendor describes it.
    fn read_batch(&self, batch: &Value) -> Option<RemoteBatch>;

    /// The batches on one page of a listing, and what asks for the next page. It is `None` if this
    /// is no listing.
    fn read_page<'v>(&self, page: &'v Value) -> Option<(&'v [Value], Option<&'v str>)>;

    /// Reads one line of results: the request's id, and what came of it.
    fn read_result<'v>(&self, line: &'v Value) -> Option<(&'v str, EntryResult<'v>)>;
}

/// A vendor's limits on a batch, and its names for things.
pub struct BatchLayout {
    pub max_requests: u64,
    pub max_bytes: u64,
    /// What comes before the first request in the file, between two, and after the last.
    framing: [&'static str; 3],
    /// How many segments the path of an ordinary call has past the API's root.
    call_segments: usize,
    /// The path that lists batches. A batch's own path is this and its id.
    collection: &'static str,
    /// What a batch's path is followed by to cancel it.
    cancel: &'static str,
    /// The parameters of a listing: for the size of a page, and for where it starts.
    paging: [&'static str; 2],
    /// Whether a batch can be given a label. If not, only its results show whose it is.
    pub has_labels: bool,
}

/// A batch as its vendor sees it.
#[derive(Default)]
pub struct RemoteBatch {
    pub id: String,
    pub label: Option<String>,
    /// When it was created, from a vendor that lists the newest first.
    pub created: Option<Timestamp>,
    /// How many requests it has, from a vendor that has no labels.
    pub requests: Option<u64>,
    pub has_ended: bool,
    pub was_cancelled: bool,
    /// The paths of its files of results.
    pub results: Vec<String>,
    /// How many lines those have, at least.
    pub result_count: u64,
    /// Why it ended without running, or without results.
    pub failure: Option<String>,
    /// It failed because the account has too much queued.
    pub was_too_much: bool,
}

/// What came of one request of a batch.
pub enum EntryResult<'v> {
    /// The status and the body that an ordinary call would have got.
    Response(StatusCode, &'v Value),
    /// It expired or was cancelled, and cost nothing.
    NotRun(&'v str),
}

/// `number` as a status, or 500 if it is none.
fn status_of(number: u16) -> StatusCode {
    StatusCode::from_u16(number).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR)
}

/// A vendor's name for something, if it can stand in a path without leading elsewhere.
fn safe_name(name: Option<&str>) -> Option<String> {
    let is_safe = |c: char| c.is_ascii_alphanumeric() || c == '-' || c == '_';
    name.filter(|name| !name.is_empty() && name.chars().all(is_safe))
        .map(str::to_owned)
}
