//! The counts of a [`Tally`] that say what a Log's calls cost.

use super::{PROMPT_TOKENS, REPLY_TOKENS, Tally};
use crate::turn::{Attempt, Cost, Dollars};

const MILLIONTHS: &str = "cost in millionths";
const TRILLIONTHS: &str = "cost in trillionths";
const PRICED_CALLS: &str = "priced calls";
const ESTIMATED_CALLS: &str = "estimated calls";
const UNPRICED_CALLS: &str = "unpriced calls";
/// How many attempts a Log had in format 1, which recorded no calls. Only the migration counts it.
const ATTEMPTS_BEFORE_COSTS: &str = "attempts before costs";

impl Tally {
    /// What the calls that reins made cost. If there are attempts and it made no call for any, as
    /// when an agent submits the replies, the cost is unknown.
    pub fn cost(&self) -> Cost {
        let unpriced = self.get(UNPRICED_CALLS) + self.get(ATTEMPTS_BEFORE_COSTS);
        let has_no_prices = self.attempts() > 0 && self.get(PRICED_CALLS) == 0;
        Cost {
            known: Dollars::from_parts(self.get(MILLIONTHS), self.get(TRILLIONTHS)),
            is_partial: unpriced > 0 || has_no_prices,
            is_estimated: self.get(ESTIMATED_CALLS) > 0,
        }
    }

    /// This tally without what the migration counted and no entry gives.
    pub(crate) fn without_migrated_counts(mut self) -> Self {
        self.0.remove(ATTEMPTS_BEFORE_COSTS);
        self
    }

    /// Whether reins has called a model.
    pub fn has_calls(&self) -> bool {
        self.get(PRICED_CALLS) + self.get(UNPRICED_CALLS) > 0 || self.tokens() != (0, 0)
    }

    /// Counts what the attempt's calls used and cost.
    pub(crate) fn count_usage(&mut self, attempt: &Attempt) {
        self.add(PROMPT_TOKENS, attempt.tokens.prompt.unwrap_or(0));
        self.add(REPLY_TOKENS, attempt.tokens.reply.unwrap_or(0));
        for call in &attempt.calls {
            let Some(cost) = call.cost else {
                self.add(UNPRICED_CALLS, 1);
                continue;
            };
            let (millionths, trillionths) = cost.to_parts();
            self.add(MILLIONTHS, millionths);
            self.add(TRILLIONTHS, trillionths);
            self.add(PRICED_CALLS, 1);
            self.add(ESTIMATED_CALLS, u64::from(!call.tokens.is_counted()));
        }
    }
}
