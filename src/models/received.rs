//! What a call that succeeded brought back.

use crate::turn::{Dollars, Tokens};
use crate::value::{Text, Value};

/// A reply, with what the provider said about it.
pub struct ReceivedReply {
    pub text: String,
    pub tokens: Tokens,
    pub stop_reason: StopReason,
    /// The model that answered, if a program said.
    pub model: Option<Text>,
    /// What a program said that its call cost.
    pub cost: Option<Dollars>,
}

impl ReceivedReply {
    pub fn new(text: String, tokens: Tokens, stop_reason: StopReason) -> Self {
        Self {
            text,
            tokens,
            stop_reason,
            model: None,
            cost: None,
        }
    }

    /// A complete reply that came with no envelope.
    pub fn whole(text: String) -> Self {
        Self::new(text, Tokens::default(), StopReason::Complete)
    }
}

/// Why the model stopped, with the service's own word for it.
pub enum StopReason {
    Complete,
    CutOff(String),
    Refused(String),
    Other(String),
}

impl StopReason {
    /// Reads a stop reason of any service. They keep adding reasons, so an unknown one is not a
    /// success.
    pub fn parse(reason: &Value) -> Self {
        let Some(reason) = reason.as_text() else {
            return Self::Other("no reason was given".to_owned());
        };
        match reason.to_lowercase().replace('_', "").as_str() {
            "stop" | "endturn" | "stopsequence" | "eos" | "eostoken" | "completed" => {
                Self::Complete
            }
            "length" | "maxtokens" | "maxoutputtokens" | "modelcontextwindowexceeded" => {
                Self::CutOff(reason.into())
            }
            "refusal" | "contentfilter" | "safety" | "recitation" | "blocklist"
            | "prohibitedcontent" | "spii" => Self::Refused(reason.into()),
            _ => Self::Other(reason.into()),
        }
    }

    /// Why the reply cannot be judged, if it cannot.
    pub fn fault(self) -> Option<String> {
        match self {
            Self::Complete => None,
            Self::CutOff(reason) => Some(format!(
                "the reply was cut off ({reason}); the model needs a higher \
                 max_output_tokens or a larger context"
            )),
            Self::Refused(reason) => Some(format!("the model refused ({reason})")),
            Self::Other(reason) => Some(format!("the reply did not end normally ({reason})")),
        }
    }
}
