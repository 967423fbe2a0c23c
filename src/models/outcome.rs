//! What one call came to, and what it may have cost.

use super::failure::{CallFailure, FailedCall};
use super::received::ReceivedReply;
use crate::turn::{Dollars, Tokens};
use crate::value::Text;

/// The end of one call, from any backend.
pub struct CallOutcome {
    pub result: Result<ReceivedReply, CallFailure>,
    /// `None` if the call cannot have been billed.
    pub bill: Option<Bill>,
    /// The reply is unfinished, and a call that carries this token gets its next part.
    pub continuation: Option<String>,
}

/// What is known of the cost of a call that may have been billed.
#[derive(Default)]
pub struct Bill {
    /// The model that answered, if the service said.
    pub model: Option<Text>,
    pub tokens: Tokens,
    /// The service tier that served the call, if the service said.
    pub tier: Option<String>,
    /// What a program said that its call cost.
    pub reported_cost: Option<Dollars>,
    /// The length of the reply and the reasoning that arrived, for when tokens were not counted.
    pub written_bytes: usize,
    /// The call was given up at its time limit.
    pub timed_out: bool,
}

impl Bill {
    /// Whether there is a sign that the model worked, so that each repeat would cost as much again.
    pub fn shows_work(&self) -> bool {
        self.tokens.total() > 0 || self.written_bytes > 0 || self.timed_out
    }
}

impl CallOutcome {
    /// The outcome of a call that brought no reply.
    pub fn failed(failure: CallFailure, bill: Option<Bill>) -> Self {
        Self {
            result: Err(failure),
            bill,
            continuation: None,
        }
    }

    /// The outcome of a backend that answers all at once.
    pub fn from_result(result: Result<ReceivedReply, impl Into<FailedCall>>) -> Self {
        match result.map_err(Into::into) {
            Ok(received) => {
                let bill = Bill {
                    model: received.model.clone(),
                    tokens: received.tokens,
                    reported_cost: received.cost,
                    written_bytes: received.text.len(),
                    ..Bill::default()
                };
                Self {
                    result: Ok(received),
                    bill: Some(bill),
                    continuation: None,
                }
            }
            Err(FailedCall { failure, billed }) => {
                // A program that died or was stopped may have called its service first.
                let unreported =
                    matches!(failure, CallFailure::Outage { .. }).then(Tokens::default);
                let bill = billed.or(unreported).map(|tokens| Bill {
                    tokens,
                    ..Bill::default()
                });
                Self::failed(failure, bill)
            }
        }
    }
}
