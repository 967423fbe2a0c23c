//! What calls to a model used, as the Log records it.

use std::iter::Sum;
use std::ops::Add;

use serde::{Deserialize, Serialize};

use super::cost::{Cost, Dollars};
use super::record::Attempt;
use crate::value::Text;

/// A common rule of thumb, for a call whose tokens were not counted.
const BYTES_PER_TOKEN: usize = 4;

/// Token counts as the service gave them. A missing count is unknown, not zero.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tokens {
    /// All that the model read, cached or not.
    pub prompt: Option<u64>,
    /// All that the model wrote, reasoning included.
    pub reply: Option<u64>,
    /// The part of `prompt` that was read from the service's cache.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cache_read: Option<u64>,
    /// The part of `prompt` that was written to the service's cache.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cache_write: Option<u64>,
    /// The part of `reply` that was reasoning.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reasoning: Option<u64>,
}

impl Tokens {
    /// The two main counts, with no detail.
    pub fn new(prompt: Option<u64>, reply: Option<u64>) -> Self {
        Self {
            prompt,
            reply,
            ..Self::default()
        }
    }

    /// The known counts of the prompt and the reply together.
    pub fn total(self) -> u64 {
        sum_of_known(self.prompt, self.reply).unwrap_or(0)
    }

    /// About how many tokens a text of this length has.
    pub(crate) fn estimate(bytes: usize) -> u64 {
        bytes.div_ceil(BYTES_PER_TOKEN) as u64
    }

    /// These counts, with one reckoned from the length of its text for each that is missing.
    #[must_use]
    pub(crate) fn or_estimated(self, prompt_bytes: usize, reply_bytes: usize) -> Self {
        Self {
            prompt: self.prompt.or(Some(Self::estimate(prompt_bytes))),
            reply: self.reply.or(Some(Self::estimate(reply_bytes))),
            ..self
        }
    }

    /// Whether the service gave both of the main counts.
    pub fn is_counted(self) -> bool {
        self.prompt.is_some() && self.reply.is_some()
    }
}

impl Add for Tokens {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            prompt: sum_of_known(self.prompt, other.prompt),
            reply: sum_of_known(self.reply, other.reply),
            cache_read: sum_of_known(self.cache_read, other.cache_read),
            cache_write: sum_of_known(self.cache_write, other.cache_write),
            reasoning: sum_of_known(self.reasoning, other.reasoning),
        }
    }
}

impl Sum for Tokens {
    fn sum<I: Iterator<Item = Self>>(counts: I) -> Self {
        counts.fold(Self::default(), Add::add)
    }
}

fn sum_of_known(left: Option<u64>, right: Option<u64>) -> Option<u64> {
    left.into_iter().chain(right).reduce(u64::saturating_add)
}

/// One call to a model that was, or may have been, billed. An attempt has several when calls were
/// repeated.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ModelCall {
    /// The model that answered, in the service's own spelling, if it said.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub model: Option<Text>,
    /// What the call used.
    pub tokens: Tokens,
    /// What it cost, if its model has a price. A count that `tokens` lacks was estimated for this.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cost: Option<Dollars>,
    /// The label of the batch that it was part of, if it was.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub batch: Option<Text>,
    /// Why the call failed, if it did.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub failure: Option<String>,
}

impl ModelCall {
    /// The call's cost, in the form that can be summed.
    pub fn as_cost(&self) -> Cost {
        match self.cost {
            Some(known) => Cost {
                known,
                is_partial: false,
                is_estimated: !self.tokens.is_counted(),
            },
            None => Cost::UNKNOWN,
        }
    }
}

impl Attempt {
    /// What the attempt's calls cost. That is unknown for a reply that reins made no call for, such
    /// as one given to `submit`.
    pub fn cost(&self) -> Cost {
        if self.calls.is_empty() && self.reply.is_some() && !self.judged_again {
            return Cost::UNKNOWN;
        }
        self.calls.iter().map(ModelCall::as_cost).sum()
    }
}
