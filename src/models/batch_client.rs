//! One model, as it is asked in batches: what to send, how to find a batch again, and what its
//! results come to.

use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use tokio::time::Instant;

use super::accounts::BatchForecast;
use super::outcome::{Bill, CallOutcome};
use super::service::batch::{BatchConnection, BatchFailure, BatchFile, RemoteBatch, ResultLines};
use super::{Adapter, CallFailure, ModelClient, Request};
use crate::turn::{Attempt, Dollars, ModelCall, Tokens, Trouble, TroubleKind};
use crate::value::{Text, Value};
use crate::{Error, ErrorKind, Result, http};

/// How much earlier than it was sent a batch may seem to have been created.
const CLOCK_SLACK: SignedDuration = SignedDuration::from_mins(5);

/// A model's batch API.
pub struct BatchClient<'m> {
    model: &'m ModelClient,
    connection: BatchConnection<'m>,
}

/// A batch whose creation was asked for, and not confirmed.
pub struct LostBatch<'a> {
    pub label: &'a str,
    pub requests: u64,
    pub sent: Timestamp,
}

/// What came of looking for a [`LostBatch`].
pub enum BatchSearch {
    /// The vendor has it, under this id.
    Found(String),
    /// A batch that may be it has not ended, and until then nothing shows whose it is.
    Undecided,
    Absent,
}

/// What came of one request of a batch.
pub enum BatchResult {
    /// A reply or trouble for the item's turn to record.
    Attempt(Box<Attempt>),
    /// The request cost nothing, and may succeed in another batch.
    Again(String),
    /// The request cost nothing, and no other can succeed until the user changes something.
    Fatal(Error),
}

impl ModelClient {
    /// Its batch API, or an error that says it has none.
    pub fn batches(&self) -> Result<BatchClient<'_>> {
        let connection = match &self.adapter {
            Adapter::Service(service) => BatchConnection::new(service),
            _ => None,
        };
        let connection = connection.ok_or_else(|| {
            Error::of(
                ErrorKind::Usage,
                format!("`{}` takes no batches", self.name),
                "--batch works with the backends openai, anthropic and gemini. Leave it out.",
            )
        })?;
        Ok(BatchClient {
            model: self,
            connection,
        })
    }
}

impl BatchClient<'_> {
    /// A short hash of the server and the key.
    pub fn account(&self) -> Text {
        self.connection.account()
    }

    /// The server, for messages.
    pub fn origin(&self) -> &str {
        self.connection.origin()
    }

    /// A service's words, as they may be shown.
    pub fn sanitize(&self, message: String) -> String {
        self.model.sanitize(message)
    }

    /// An empty file for the requests of the batch `label`.
    pub fn new_file(&self, label: &str) -> Result<BatchFile> {
        BatchFile::new(label, self.connection.api.layout())
    }

    /// The request for the item numbered `item`, as it stands in the batch `label`.
    pub fn entry(&self, label: &str, item: i64, request: &Request) -> String {
        self.connection.entry(&format!("{label}-{item}"), request)
    }

    /// What `request` may use, when `in_flight` others are still unanswered.
    pub fn forecast(&self, request: &Request, in_flight: u64) -> BatchForecast {
        self.model.accounts.forecast_in_batch(request, in_flight)
    }

    /// Does all that is free of sending a batch. The result is for [`Self::create`].
    pub async fn upload(&self, file: &BatchFile) -> Result<String, BatchFailure> {
        let api = self.connection.api;
        let most = api.layout().max_bytes;
        if file.bytes() > most {
            let detail = format!("a batch may have {} MB at most", most / 1_000_000);
            return Err(BatchFailure::TooLarge(detail));
        }
        self.repeating(true, || api.upload(&self.connection, file))
            .await
    }

    /// Has the vendor create the batch, and gives its id. The call is repeated only when it surely
    /// did nothing, since no vendor can tell a repeat from a second batch.
    pub async fn create(&self, file: &BatchFile, uploaded: &str) -> Result<String, BatchFailure> {
        self.repeating(false, || self.connection.create(file, uploaded))
            .await
    }

    async fn repeating<T, F: Future<Output = Result<T, BatchFailure>>>(
        &self,
        is_harmless: bool,
        call: impl Fn() -> F,
    ) -> Result<T, BatchFailure> {
        let started = Instant::now();
        let mut backoff = http::backoff();
        loop {
            let result = self.noting_answers(call()).await;
            let (asked, patience) = match &result {
                Err(BatchFailure::Limited { wait, .. }) => (*wait, self.model.patience),
                Err(BatchFailure::Unreached(_)) => (None, self.patience(1)),
                Err(BatchFailure::Uncertain(_)) if is_harmless => (None, self.patience(1)),
                _ => return result,
            };
            let wait = backoff.next().max(asked).unwrap_or_default();
            if started.elapsed() + wait > patience {
                return result;
            }
            tokio::time::sleep(wait).await;
        }
    }

    /// How long an outage is waited out: `times` the run's patience, once the service has shown
    /// that it is there.
    pub fn patience(&self, times: u32) -> Duration {
        let patience = self.model.patience.saturating_mul(times);
        if self.model.rate_limiter.has_answered() {
            patience
        } else {
            patience.min(http::BRIEF_RETRY_WINDOW)
        }
    }

    async fn noting_answers<T>(
        &self,
        call: impl Future<Output = Result<T, BatchFailure>>,
    ) -> Result<T, BatchFailure> {
        call.await.inspect(|_| self.model.rate_limiter.replied())
    }

    /// How the batch stands.
    pub async fn look_at(&self, id: &str) -> Result<RemoteBatch, BatchFailure> {
        self.noting_answers(self.connection.look_at(id)).await
    }

    /// Asks the vendor to run no more of the batch.
    pub async fn cancel(&self, id: &str) -> Result<(), BatchFailure> {
        self.connection.cancel(id).await
    }

    /// Looks for a batch among the vendor's. The ids in `others` are known not to be its, and more
    /// may be added.
    pub async fn find(
        &self,
        lost: &LostBatch<'_>,
        others: &mut Vec<String>,
    ) -> Result<BatchSearch, BatchFailure> {
        let mut search = BatchSearch::Absent;
        let mut after = None;
        loop {
            let age = Timestamp::now().duration_since(lost.sent);
            let page = self
                .noting_answers(self.connection.list(after.as_deref()))
                .await?;
            // The vendor dates batches by its own clock, which this machine's may be far from.
            let now = page.server_time.unwrap_or_else(Timestamp::now);
            let earliest = now.checked_sub(age + CLOCK_SLACK).unwrap_or(Timestamp::MIN);
            let is_older = |batch: &RemoteBatch| batch.created.is_some_and(|time| time < earliest);

            for batch in &page.batches {
                if others.contains(&batch.id) {
                    continue;
                }
                match self.is_same(batch, lost).await? {
                    Some(true) => return Ok(BatchSearch::Found(batch.id.clone())),
                    Some(false) if batch.requests == Some(lost.requests) => {
                        others.push(batch.id.clone());
                    }
                    None if !is_older(batch) => search = BatchSearch::Undecided,
                    _ => {}
                }
            }
            if page.next.is_none() || page.next == after || page.batches.iter().any(is_older) {
                return Ok(search);
            }
            after = page.next;
        }
    }

    /// Whether `batch` is the lost one, if that can be told yet.
    async fn is_same(
        &self,
        batch: &RemoteBatch,
        lost: &LostBatch<'_>,
    ) -> Result<Option<bool>, BatchFailure> {
        if self.connection.api.layout().has_labels {
            return Ok(Some(batch.label.as_deref() == Some(lost.label)));
        }
        if batch.requests.is_some_and(|count| count != lost.requests) {
            return Ok(Some(false));
        }
        let Some(path) = batch.results.first().filter(|_| batch.has_ended) else {
            return Ok(None);
        };
        let first = match self.download(path).await {
            Ok(mut lines) => lines.next().await?,
            Err(BatchFailure::Missing(_)) => return Ok(Some(false)),
            Err(failure) => return Err(failure),
        };
        let id = first
            .as_ref()
            .and_then(|line| self.connection.api.read_result(line));
        Ok(id.map(|(id, _)| item_in(id, lost.label).is_some()))
    }

    /// Begins to read one of a batch's files of results.
    pub async fn download(&self, path: &str) -> Result<ResultLines<'_>, BatchFailure> {
        self.connection.download(path).await
    }

    /// Reads a line of the results of the batch `label`: the number of its item, and what came of
    /// it. `has_worked` says whether another request with these options has been answered.
    pub fn read(
        &self,
        line: &Value,
        label: &str,
        prompt_bytes: usize,
        has_worked: bool,
    ) -> Option<(i64, BatchResult)> {
        let (id, CallOutcome { result, bill, .. }) = self.connection.outcome(line)?;
        let item = item_in(id, label)?;
        let (reply, trouble) = match result {
            Ok(received) => {
                let fault = received.stop_reason.fault();
                (Some(received.text), fault.map(|it| (TroubleKind::Item, it)))
            }
            Err(CallFailure::Item(detail)) => (None, Some((TroubleKind::Item, detail))),
            Err(CallFailure::Rejected(error) | CallFailure::Forbidden(error)) if has_worked => {
                (None, Some((TroubleKind::Item, error.cause)))
            }
            Err(failure) if bill.as_ref().is_some_and(Bill::shows_work) => (
                None,
                Some((TroubleKind::Service, failure.detail().to_owned())),
            ),
            Err(
                CallFailure::Fatal(error)
                | CallFailure::Rejected(error)
                | CallFailure::Forbidden(error),
            ) => {
                let cause = self.sanitize(error.cause.clone());
                return Some((item, BatchResult::Fatal(Error { cause, ..error })));
            }
            Err(failure) => {
                let detail = self.sanitize(failure.detail().to_owned());
                return Some((item, BatchResult::Again(detail)));
            }
        };
        let attempt = self.attempt(label, reply, trouble, bill.map(|it| (prompt_bytes, it)));
        Some((item, BatchResult::Attempt(Box::new(attempt))))
    }

    /// The trouble of a request that is too large even for a batch of its own.
    pub fn too_large(&self, label: &str, detail: &str) -> Attempt {
        let detail = format!("the request is too large for a batch: {detail}");
        self.attempt(label, None, Some((TroubleKind::Item, detail)), None)
    }

    /// `bill` comes with the length of the prompt. There is a call even with no bill, since it is
    /// the call that shows which batch an entry was made from.
    fn attempt(
        &self,
        label: &str,
        reply: Option<String>,
        trouble: Option<(TroubleKind, String)>,
        bill: Option<(usize, Bill)>,
    ) -> Attempt {
        let model = self.model;
        let trouble = trouble.map(|(kind, detail)| Trouble {
            kind,
            detail: model.sanitize(detail),
        });
        let mut call = match bill {
            Some((prompt_bytes, bill)) => {
                let tier = Some("batch".to_owned());
                model.price(prompt_bytes, &Bill { tier, ..bill })
            }
            None => ModelCall {
                tokens: Tokens::new(Some(0), Some(0)),
                cost: Some(Dollars::ZERO),
                ..ModelCall::default()
            },
        };
        call.batch = Some(label.into());
        if reply.is_none() {
            call.failure = trouble.as_ref().map(|trouble| trouble.detail.clone());
        }
        Attempt {
            model: Some(model.name.clone()),
            reply: reply
                .filter(|text| trouble.is_none() || !text.is_empty())
                .map(|text| model.secrets.hide_in_content(text)),
            trouble,
            tokens: call.tokens,
            calls: vec![call],
            ..Attempt::default()
        }
    }
}

/// The number of the item in a request's `id`, if that is of the batch `label`.
fn item_in(id: &str, label: &str) -> Option<i64> {
    id.strip_prefix(label)?.strip_prefix('-')?.parse().ok()
}
