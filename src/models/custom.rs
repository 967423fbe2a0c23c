//! A model that a caller of the library implements.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::oneshot;

use super::outcome::{Bill, CallOutcome};
use super::received::{ReceivedReply, StopReason};
use super::{CallFailure, Price, Request};
use crate::turn::Tokens;
use crate::{Error, ErrorKind, http};

/// Something that writes replies.
///
/// Implement it to run a loop with a model that reins has no backend for. reins counts its tokens,
/// keeps to the budget, and repeats failed calls, just as for its own backends.
///
/// ```
/// use tangeul::{Model, ModelError, ModelReply, Request};
///
/// struct Echo;
///
/// impl Model for Echo {
///     fn name(&self) -> &str {
///         "echo"
///     }
///
///     fn generate(&self, request: &Request) -> Result<ModelReply, ModelError> {
///         Ok(ModelReply::new(&request.prompt))
///     }
/// }
/// ```
pub trait Model: Send + Sync {
    /// The name that is shown, and recorded with each attempt.
    fn name(&self) -> &str;

    /// Makes one call, and does not repeat it.
    ///
    /// Each call has a thread of its own, so it may block. One that outlasts the time limit counts
    /// as failed: its thread is left to finish, and its result is dropped. A panic stops the run.
    fn generate(&self, request: &Request) -> Result<ModelReply, ModelError>;

    /// How many calls to make at once, unless the plan or the front matter says.
    fn default_jobs(&self) -> usize {
        1
    }

    /// Whether it reads [`Request::attachments`] of this kind. If not, a quest that has any is
    /// refused.
    fn takes(&self, _kind: crate::turn::MediaType) -> bool {
        false
    }

    /// What its tokens cost. Without a price, the cost of its calls is unknown.
    fn price(&self) -> Option<Price> {
        None
    }
}

/// What a [`Model`] wrote.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ModelReply {
    /// The text for the gate to judge.
    pub text: String,
    /// What the call used. For the budget, a missing count is estimated from the text's length.
    pub tokens: Tokens,
}

impl From<String> for ModelReply {
    fn from(text: String) -> Self {
        Self::new(text)
    }
}

impl From<&str> for ModelReply {
    fn from(text: &str) -> Self {
        Self::new(text)
    }
}

impl ModelReply {
    /// A reply whose tokens were not counted.
    pub fn new(text: impl Into<String>) -> Self {
        Self {
            text: text.into(),
            tokens: Tokens::default(),
        }
    }

    /// This reply, with the tokens that its call used.
    #[must_use]
    pub fn with_tokens(self, tokens: Tokens) -> Self {
        Self { tokens, ..self }
    }
}

/// Why a [`Model`] gave no reply. The variant decides what reins does next.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ModelError {
    /// No call can succeed until something is changed, such as a key. The run stops.
    Fatal(Error),
    /// This item cannot be answered, as when its prompt is too long. It is recorded as trouble.
    Item(String),
    /// The call failed, and a later one may succeed. It is repeated.
    Unavailable(String),
    /// There have been too many calls. Every job pauses, and then the call is repeated.
    RateLimited {
        /// What the service said.
        detail: String,
        /// How long it asked callers to wait, if it did.
        wait: Option<Duration>,
    },
}

impl std::fmt::Display for ModelError {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Fatal(error) => error.fmt(f),
            Self::Item(detail) | Self::Unavailable(detail) | Self::RateLimited { detail, .. } => {
                f.write_str(detail)
            }
        }
    }
}

impl std::error::Error for ModelError {}

impl From<ModelError> for CallFailure {
    fn from(error: ModelError) -> Self {
        match error {
            ModelError::Fatal(error) => Self::Fatal(error),
            ModelError::Item(detail) => Self::Item(detail),
            ModelError::Unavailable(detail) => Self::outage(detail),
            ModelError::RateLimited { detail, wait } => Self::Limited {
                detail,
                wait: wait.map(|wait| wait.min(http::MAX_WAIT)),
            },
        }
    }
}

/// The adapter that makes a blocking [`Model`] one of the backends.
pub(super) struct CustomModel {
    pub model: Arc<dyn Model>,
    pub timeout: Duration,
}

impl CustomModel {
    pub async fn call(&self, request: &Request) -> CallOutcome {
        match tokio::time::timeout(self.timeout, self.call_on_a_thread(request)).await {
            Ok(result) => CallOutcome::from_result(result),
            Err(_elapsed) => {
                let name = self.model.name();
                let detail = format!("`{name}` gave no reply in {:?}", self.timeout);
                let bill = Bill {
                    timed_out: true,
                    ..Bill::default()
                };
                CallOutcome::failed(CallFailure::outage(detail), Some(bill))
            }
        }
    }

    /// The thread is not tokio's, so the model may use a runtime of its own, and a call that hangs
    /// does not keep ours from shutting down.
    async fn call_on_a_thread(&self, request: &Request) -> Result<ReceivedReply, CallFailure> {
        let (sender, receiver) = oneshot::channel();
        let model = self.model.clone();
        let request = request.clone();
        std::thread::Builder::new()
            .spawn(move || sender.send(model.generate(&request)).ok())
            .map_err(|error| CallFailure::outage(format!("cannot start a thread: {error}")))?;

        let Ok(result) = receiver.await else {
            return Err(CallFailure::Fatal(Error::of(
                ErrorKind::Model,
                format!("the model `{}` panicked", self.model.name()),
                "Make its `generate` return an error instead.",
            )));
        };
        let reply = result?;
        Ok(ReceivedReply::new(
            reply.text,
            reply.tokens,
            StopReason::Complete,
        ))
    }
}
