//! Gemini's Batch API. The requests always go in a file, as large inline results cannot be fetched.

use futures_util::future::LocalBoxFuture;
use reqwest::header::CONTENT_TYPE;
use reqwest::{Method, RequestBuilder, StatusCode};
use url::Url;

use super::{
    BatchApi, BatchConnection, BatchFailure, BatchFile, BatchLayout, EntryResult, RemoteBatch,
    safe_name, status_of,
};
use crate::models::envelope::{text_of, whole_number};
use crate::value::Value;

const FILE_TYPE: &str = "application/jsonl";

static LAYOUT: BatchLayout = BatchLayout {
    // Google sets no limit on the count, but loses all of a batch that it has not finished in time.
    max_requests: 50_000,
    max_bytes: 2_000_000_000,
    framing: ["", "\n", "\n"],
    call_segments: 2,
    collection: "batches",
    cancel: ":cancel",
    paging: ["pageSize", "pageToken"],
    has_labels: true,
};

pub struct GeminiBatches;

impl BatchApi for GeminiBatches {
    fn layout(&self) -> &'static BatchLayout {
        &LAYOUT
    }

    fn entry(&self, id: &str, body: Value) -> Value {
        object! {"key": id, "request": body}
    }

    fn upload<'a>(
        &self,
        connection: &'a BatchConnection,
        file: &'a BatchFile,
    ) -> LocalBoxFuture<'a, Result<String, BatchFailure>> {
        Box::pin(upload(connection, file))
    }

    fn create(
        &self,
        connection: &BatchConnection,
        file: &BatchFile,
        uploaded: &str,
    ) -> Result<RequestBuilder, BatchFailure> {
        let input = object! {"fileName": uploaded};
        let body = object! {"batch": object! {"displayName": file.label(), "inputConfig": input}};
        let model = crate::models::service::gemini::model_path(connection.spec());
        let request = connection.request(Method::POST, &format!("{model}:batchGenerateContent"));
        Ok(request.body(body.to_json()))
    }

    /// A batch comes as a long-running operation, which has it as its `metadata`.
    fn read_batch(&self, operation: &Value) -> Option<RemoteBatch> {
        let batch = operation.field("metadata");
        // It is `BATCH_STATE_…` on the wire, and `JOB_STATE_…` in Google's guide.
        let state = batch.field("state").as_text().unwrap_or_default();
        let state = state.rsplit('_').next().unwrap_or_default();
        let file = [batch.field("output"), operation.field("response")]
            .into_iter()
            .find_map(|output| output.field("responsesFile").as_text());
        let file = safe_name(file.and_then(|name| name.strip_prefix("files/")));
        if state == "SUCCEEDED" && file.is_none() {
            return None;
        }
        let error = operation.field("error");
        let successes = text_of(batch.field("batchStats").field("successfulRequestCount"));
        Some(RemoteBatch {
            id: safe_name(operation.field("name").as_text()?.strip_prefix("batches/"))?,
            label: batch.field("displayName").as_text().map(str::to_owned),
            has_ended: matches!(state, "SUCCEEDED" | "FAILED" | "CANCELLED" | "EXPIRED"),
            was_cancelled: state == "CANCELLED",
            results: Vec::from_iter(file.map(|file| format!("files/{file}:download?alt=media"))),
            result_count: successes.parse().unwrap_or(0),
            failure: match error.field("message").as_text() {
                Some(message) => Some(message.to_owned()),
                None => matches!(state, "FAILED" | "EXPIRED")
                    .then(|| format!("it {}", state.to_lowercase())),
            },
            was_too_much: status_of_error(error) == StatusCode::TOO_MANY_REQUESTS,
            ..RemoteBatch::default()
        })
    }

    fn read_page<'v>(&self, page: &'v Value) -> Option<(&'v [Value], Option<&'v str>)> {
        // An empty list is left out.
        page.as_object()?;
        let batches = page.field("operations").as_list().unwrap_or_default();
        let next = page.field("nextPageToken").as_text();
        Some((batches, next.filter(|token| !token.is_empty())))
    }

    fn read_result<'v>(&self, line: &'v Value) -> Option<(&'v str, EntryResult<'v>)> {
        let result = match line.field("response") {
            Value::Null => EntryResult::Response(status_of_error(line.field("error")), line),
            response => EntryResult::Response(StatusCode::OK, response),
        };
        Some((line.field("key").as_text()?, result))
    }
}

/// The status that an ordinary call has for this error, whose code may be gRPC's.
fn status_of_error(error: &Value) -> StatusCode {
    status_of(match whole_number(error.field("code")) {
        Some(status @ 400..600) => status,
        Some(3 | 9 | 11) => 400,
        Some(5) => 404,
        Some(7) => 403,
        Some(8) => 429,
        Some(16) => 401,
        _ => 500,
    })
}

/// A resumable upload: one request says what is coming, and is told where to send it.
async fn upload(
    connection: &BatchConnection<'_>,
    file: &BatchFile,
) -> Result<String, BatchFailure> {
    let about = object! {"file": object! {"displayName": file.label(), "mimeType": FILE_TYPE}};
    let start = connection
        .request(Method::POST, "../upload/v1beta/files")
        .header("x-goog-upload-protocol", "resumable")
        .header("x-goog-upload-command", "start")
        .header("x-goog-upload-header-content-length", file.bytes())
        .header("x-goog-upload-header-content-type", FILE_TYPE)
        .body(about.to_json());
    let started = connection.send(start).await?;
    let address = started.headers().get("x-goog-upload-url");
    let address = address.and_then(|address| Url::parse(address.to_str().ok()?).ok());
    let address = address.ok_or_else(|| connection.garbled())?;

    // As in Google's SDK, the file goes to the server that the user named, which may be a gateway.
    let path = &address[url::Position::BeforePath..url::Position::AfterQuery];
    let request = connection
        .request_with(Method::POST, path, CONTENT_TYPE, FILE_TYPE)
        .header("x-goog-upload-command", "upload, finalize")
        .header("x-goog-upload-offset", 0);
    let request = file.attach(request, String::new(), String::new())?;
    let uploaded = connection.json(request).await?;
    let name = uploaded.field("file").field("name").as_text();
    name.map(str::to_owned).ok_or_else(|| connection.garbled())
}
