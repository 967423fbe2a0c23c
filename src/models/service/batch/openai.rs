//! OpenAI's Batch API: a file of requests is uploaded, and a batch is made of it.

use futures_util::future::LocalBoxFuture;
use jiff::Timestamp;
use reqwest::header::CONTENT_TYPE;
use reqwest::{Method, RequestBuilder};

use super::{
    BatchApi, BatchConnection, BatchFailure, BatchFile, BatchLayout, EntryResult, RemoteBatch,
    safe_name, status_of,
};
use crate::models::envelope::{entries, text_of, whole_number};
use crate::value::Value;

const ENDPOINT: &str = "/v1/chat/completions";

static LAYOUT: BatchLayout = BatchLayout {
    max_requests: 50_000,
    max_bytes: 200_000_000,
    framing: ["", "\n", "\n"],
    call_segments: 2,
    collection: "batches",
    cancel: "/cancel",
    paging: ["limit", "after"],
    has_labels: true,
};

pub struct OpenAiBatches;

impl BatchApi for OpenAiBatches {
    fn layout(&self) -> &'static BatchLayout {
        &LAYOUT
    }

    fn entry(&self, id: &str, body: Value) -> Value {
        object! {"custom_id": id, "method": "POST", "url": ENDPOINT, "body": body}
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
        let body = object! {
            "input_file_id": uploaded,
            "endpoint": ENDPOINT,
            "completion_window": "24h",
            "metadata": object! {"reins": file.label()},
        };
        let request = connection.request(Method::POST, LAYOUT.collection);
        Ok(request.body(body.to_json()))
    }

    fn read_batch(&self, batch: &Value) -> Option<RemoteBatch> {
        let status = batch.field("status").as_text()?;
        let files = ["output_file_id", "error_file_id"]
            .into_iter()
            .filter_map(|name| safe_name(batch.field(name).as_text()));
        let count = |name| whole_number::<u32>(batch.field("request_counts").field(name));
        let error = entries(batch.field("errors").field("data")).next();
        let created = whole_number(batch.field("created_at"));
        Some(RemoteBatch {
            id: safe_name(batch.field("id").as_text())?,
            label: (batch.field("metadata").field("reins").as_text()).map(str::to_owned),
            created: created.and_then(|second| Timestamp::from_second(second).ok()),
            requests: None,
            has_ended: matches!(status, "completed" | "failed" | "expired" | "cancelled"),
            was_cancelled: status == "cancelled",
            results: files.map(|file| format!("files/{file}/content")).collect(),
            result_count: count("completed").unwrap_or(0).into(),
            failure: match error {
                Some(error) => Some(text_of(error.field("message"))),
                None => matches!(status, "failed" | "expired").then(|| format!("it {status}")),
            },
            was_too_much: error
                .is_some_and(|error| error.field("code").as_text() == Some("token_limit_exceeded")),
        })
    }

    fn read_page<'v>(&self, page: &'v Value) -> Option<(&'v [Value], Option<&'v str>)> {
        read_page(page)
    }

    fn read_result<'v>(&self, line: &'v Value) -> Option<(&'v str, EntryResult<'v>)> {
        let response = line.field("response");
        let result = match whole_number(response.field("status_code")) {
            Some(status) => EntryResult::Response(status_of(status), response.field("body")),
            None => {
                let message = line.field("error").field("message").as_text();
                EntryResult::NotRun(message.unwrap_or("it was not run"))
            }
        };
        Some((line.field("custom_id").as_text()?, result))
    }
}

/// Reads a page that goes on after the id of its last batch, as Anthropic's does too.
pub(super) fn read_page(page: &Value) -> Option<(&[Value], Option<&str>)> {
    let batches = page.field("data").as_list()?;
    let has_more = *page.field("has_more") == Value::Bool(true);
    let last = batches.last().filter(|_| has_more);
    Some((batches, last.and_then(|last| last.field("id").as_text())))
}

async fn upload(
    connection: &BatchConnection<'_>,
    file: &BatchFile,
) -> Result<String, BatchFailure> {
    // The label is random, and no line of JSON starts with two hyphens.
    let label = file.label();
    let before = format!(
        "--{label}\r\nContent-Disposition: form-data; name=\"purpose\"\r\n\r\nbatch\r\n\
         --{label}\r\nContent-Disposition: form-data; name=\"file\"; filename=\"{label}.jsonl\"\r\n\
         Content-Type: application/jsonl\r\n\r\n"
    );
    let after = format!("\r\n--{label}--\r\n");
    let form = format!("multipart/form-data; boundary={label}");
    let request = connection.request_with(Method::POST, "files", CONTENT_TYPE, &form);
    let uploaded = connection
        .json(file.attach(request, before, after)?)
        .await?;
    let id = uploaded.field("id").as_text().map(str::to_owned);
    id.ok_or_else(|| connection.garbled())
}
