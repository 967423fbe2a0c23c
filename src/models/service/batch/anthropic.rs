//! Anthropic's Message Batches API: the requests are the body of the call that creates the batch.

use futures_util::future::LocalBoxFuture;
use reqwest::{Method, RequestBuilder, StatusCode};

use super::{
    BatchApi, BatchConnection, BatchFailure, BatchFile, BatchLayout, EntryResult, RemoteBatch,
    openai, safe_name, status_of,
};
use crate::models::envelope::whole_number;
use crate::value::Value;

static LAYOUT: BatchLayout = BatchLayout {
    max_requests: 100_000,
    max_bytes: 256_000_000,
    framing: [r#"{"requests":["#, ",", "]}"],
    call_segments: 1,
    collection: "messages/batches",
    cancel: "/cancel",
    paging: ["limit", "after_id"],
    has_labels: false,
};

pub struct AnthropicBatches;

impl BatchApi for AnthropicBatches {
    fn layout(&self) -> &'static BatchLayout {
        &LAYOUT
    }

    fn entry(&self, id: &str, body: Value) -> Value {
        object! {"custom_id": id, "params": body}
    }

    fn upload<'a>(
        &self,
        _: &'a BatchConnection,
        _: &'a BatchFile,
    ) -> LocalBoxFuture<'a, Result<String, BatchFailure>> {
        Box::pin(async { Ok(String::new()) })
    }

    fn create(
        &self,
        connection: &BatchConnection,
        file: &BatchFile,
        _: &str,
    ) -> Result<RequestBuilder, BatchFailure> {
        let request = connection.request(Method::POST, LAYOUT.collection);
        file.attach(request, String::new(), String::new())
    }

    fn read_batch(&self, batch: &Value) -> Option<RemoteBatch> {
        let id = safe_name(batch.field("id").as_text())?;
        let counts = batch.field("request_counts").fields();
        let requests = counts
            .filter_map(|(_, count)| whole_number(count))
            .reduce(u64::saturating_add);
        let created = batch.field("created_at").as_text();
        Some(RemoteBatch {
            created: created.and_then(|time| time.parse().ok()),
            requests,
            has_ended: batch.field("processing_status").as_text()? == "ended",
            was_cancelled: !batch.field("cancel_initiated_at").is_null(),
            // This is what `results_url` names, but on the server that the key is meant for.
            results: vec![format!("{}/{id}/results", LAYOUT.collection)],
            result_count: requests.unwrap_or(0),
            id,
            ..RemoteBatch::default()
        })
    }

    fn read_page<'v>(&self, page: &'v Value) -> Option<(&'v [Value], Option<&'v str>)> {
        openai::read_page(page)
    }

    fn read_result<'v>(&self, line: &'v Value) -> Option<(&'v str, EntryResult<'v>)> {
        let result = line.field("result");
        let result = match result.field("type").as_text()? {
            "succeeded" => EntryResult::Response(StatusCode::OK, result.field("message")),
            "errored" => {
                let error = result.field("error");
                EntryResult::Response(status_of_error(error), error)
            }
            other => EntryResult::NotRun(other),
        };
        Some((line.field("custom_id").as_text()?, result))
    }
}

/// The status that an ordinary call has for this type of error.
fn status_of_error(envelope: &Value) -> StatusCode {
    status_of(match envelope.field("error").field("type").as_text() {
        Some("invalid_request_error") => 400,
        Some("authentication_error") => 401,
        Some("billing_error") => 402,
        Some("permission_error") => 403,
        Some("not_found_error") => 404,
        Some("request_too_large") => 413,
        Some("rate_limit_error") => 429,
        _ => 500,
    })
}
