//! Whose fault a failed call is: the run's, the item's or the service's.

use std::time::Duration;

use super::usage_limit::UsageLimit;
use crate::Error;
use crate::turn::Tokens;

/// Why a call brought no reply.
pub enum CallFailure {
    /// No call can succeed until the user changes something.
    Fatal(Error),
    /// Fatal, unless the same options have already worked.
    Rejected(Error),
    /// A 403: fatal if every item meets it, and otherwise this item's fault.
    Forbidden(Error),
    /// This item cannot be answered.
    Item(String),
    /// The service is failing, and says that a repeat would not help.
    Lasting(String),
    /// The service is failing for now. `wait` is how long it asked callers to wait.
    Outage {
        detail: String,
        wait: Option<Duration>,
    },
    /// The account's allowance is used up until it resets.
    UsedUp(UsageLimit),
    /// The service wants fewer calls.
    Limited {
        detail: String,
        wait: Option<Duration>,
    },
}

impl CallFailure {
    /// An outage with no request to wait.
    pub fn outage(detail: impl Into<String>) -> Self {
        Self::Outage {
            detail: detail.into(),
            wait: None,
        }
    }

    /// What went wrong, in words.
    pub fn detail(&self) -> &str {
        match self {
            Self::Fatal(error) | Self::Rejected(error) | Self::Forbidden(error) => &error.cause,
            Self::Item(detail) | Self::Lasting(detail) => detail,
            Self::UsedUp(limit) => &limit.detail,
            Self::Outage { detail, .. } | Self::Limited { detail, .. } => detail,
        }
    }

    /// This failure, of a call that may have been billed. Counts that are not known stay `None`.
    pub fn billed(self, tokens: Tokens) -> FailedCall {
        FailedCall {
            failure: self,
            billed: Some(tokens),
        }
    }
}

/// A failure, and what the call that met it used.
pub struct FailedCall {
    pub failure: CallFailure,
    /// `None` if the call cannot have been billed.
    pub billed: Option<Tokens>,
}

impl From<CallFailure> for FailedCall {
    fn from(failure: CallFailure) -> Self {
        Self {
            failure,
            billed: None,
        }
    }
}
