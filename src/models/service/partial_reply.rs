//! A reply as far as it has arrived. Each service's adapter fills it in, an event at a time.

use crate::models::envelope::text_of;
use crate::models::received::StopReason;
use crate::models::usage::update_counts;
use crate::value::{Text, Value};

/// What the events of one call have said so far. An unstreamed answer is a single event.
#[derive(Default)]
pub struct PartialReply {
    /// `None` until a message has begun, even an empty one.
    pub text: Option<String>,
    /// The length of the reasoning that came beside the text.
    pub reasoning_bytes: usize,
    /// The model's words of refusal, where they come apart from the text.
    pub refusal: String,
    /// `None` until the service has said why the model stopped.
    pub stop_reason: Option<StopReason>,
    /// The service's counts of tokens, in its own form.
    pub usage: Value,
    /// The model that is answering.
    pub model: Option<Text>,
    /// The service tier that is serving the call.
    pub tier: Option<String>,
    /// The first part of an event that reported an error.
    pub error: Option<Value>,
    /// The token that asks for the next part of an unfinished reply.
    pub continuation: Option<String>,
    /// The model stopped only because a call's share of the reply was used up.
    pub is_unfinished: bool,
    /// No further event is expected.
    pub is_closed: bool,
}

impl PartialReply {
    /// Adds to the text.
    pub fn push_text(&mut self, text: &str) {
        self.text.get_or_insert_default().push_str(text);
    }

    /// Notes a piece of reasoning, which is billed but never kept.
    pub fn add_reasoning(&mut self, reasoning: &Value) {
        self.reasoning_bytes += reasoning.as_text().map_or(0, str::len);
    }

    /// Notes the reason for stopping, if there is one yet.
    pub fn set_stop_reason(&mut self, reason: &Value) {
        if !reason.is_empty() {
            self.stop_reason = Some(StopReason::parse(reason));
        }
    }

    /// Notes that the reply is over, whether or not a reason was given.
    pub fn close(&mut self) {
        self.is_closed = true;
        if self.text.is_some() {
            self.stop_reason
                .get_or_insert_with(|| StopReason::parse(&Value::Null));
        }
    }

    /// Takes in an event's counts of tokens.
    pub fn update_usage(&mut self, usage: &Value) {
        update_counts(&mut self.usage, usage);
        self.set_tier(usage.field("service_tier"));
        self.set_tier(usage.field("serviceTier"));
    }

    /// Notes the name of the model, if this is one.
    pub fn set_model(&mut self, name: &Value) {
        if self.model.is_none() && !name.is_empty() {
            self.model = Some(text_of(name).into());
        }
    }

    /// Notes the service tier, if this is one.
    pub fn set_tier(&mut self, tier: &Value) {
        if let Some(tier) = tier.as_text().filter(|tier| !tier.is_empty()) {
            self.tier = Some(tier.to_lowercase());
        }
    }

    /// Notes `part` of an event, if it has an `error`.
    pub fn check_for_error(&mut self, part: &Value) {
        let error = part.field("error");
        if !error.is_empty() && *error != Value::Bool(false) {
            self.fail(part.clone());
        }
    }

    /// Notes an error. The first is kept, as later ones follow from it.
    pub fn fail(&mut self, error: Value) {
        self.error.get_or_insert(error);
    }

    /// The length of all that the model has written.
    pub fn written_bytes(&self) -> usize {
        self.text.as_ref().map_or(0, String::len) + self.refusal.len() + self.reasoning_bytes
    }
}
