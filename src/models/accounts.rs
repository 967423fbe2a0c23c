//! One model's accounts: what each call cost, and from those, what the next may cost.

use std::sync::{Mutex, MutexGuard, PoisonError};

use super::Request;
use super::outcome::Bill;
use super::price::{PriceList, Rate};
use crate::turn::{Dollars, Tokens};

/// How long a batch's reply is feared to be, when it has no cap and there is nothing to go by.
const LONG_REPLY: u64 = 16_384;
/// About as many tokens as an image or one page of a PDF takes.
const USUAL_ATTACHMENT: u64 = 1_600;
/// As many as a PDF of a hundred pages may, which is feared in a batch with nothing to go by.
const LARGE_ATTACHMENT: u64 = 200_000;
/// A forecast is trusted for this many requests in batches for each call that it rests on.
const REQUESTS_PER_CALL_SEEN: u64 = 10;
/// From this many calls on, their mean says more than the largest of them.
const CALLS_FOR_A_MEAN: u64 = 20;

/// The most tokens that a reply may have.
#[derive(Clone, Copy)]
pub enum ReplyCap {
    None,
    /// One that the service needs, and that is far above most replies.
    Default(u64),
    /// The user's.
    Chosen(u64),
}

/// What a request in a batch may use.
#[derive(Clone, Copy)]
pub struct BatchForecast {
    /// As for a call.
    pub expected: Dollars,
    /// What to set aside for it beside others.
    pub cost_allowed: Dollars,
    pub tokens_allowed: u64,
}

/// What a call that has not been made may cost.
#[derive(Clone, Copy)]
pub struct Forecast {
    /// If its reply is as long as the longest so far.
    pub expected: Dollars,
    /// What to set aside for it beside other calls. With nothing to go by, it must run alone.
    pub ceiling: Option<Dollars>,
    /// How many calls the forecast rests on.
    pub calls_seen: u64,
}

/// What a model's calls have used so far.
#[derive(Clone, Copy, Default)]
struct CallsSeen {
    calls: u64,
    /// The sum of their counts.
    total: Tokens,
    /// The sum of their prompts' lengths.
    total_bytes: u64,
    /// The largest count of a prompt.
    prompt_tokens: u64,
    /// The length of the text that took `prompt_tokens`.
    prompt_bytes: u64,
    /// The largest count of a reply.
    reply_tokens: u64,
    /// The cost of the dearest.
    cost: Dollars,
    /// The counts of a usual call of an earlier run, to go by until the first has ended.
    earlier: Tokens,
}

impl CallsSeen {
    /// As many tokens as the longest prompt so far, and more in proportion if this is longer.
    fn high_prompt(&self, bytes: usize) -> u64 {
        let in_proportion = self.prompt_tokens.saturating_mul(bytes as u64);
        // An attachment or a schema may have taken most of those tokens, and does not grow with the
        // text. No token is shorter than a byte.
        let extra_bytes = (bytes as u64).saturating_sub(self.prompt_bytes);
        (in_proportion / self.prompt_bytes.max(1))
            .min(self.prompt_tokens.saturating_add(extra_bytes))
            .max(self.prompt_tokens)
            .max(Tokens::estimate(bytes))
    }

    /// The counts of a prompt of this length and its reply, at the mean rates.
    fn mean(&self, bytes: usize) -> (u64, u64) {
        let prompts = self.total.prompt.unwrap_or(0).saturating_mul(bytes as u64);
        let replies = self.total.reply.unwrap_or(0);
        (
            prompts.div_ceil(self.total_bytes.max(1)),
            replies.div_ceil(self.calls.max(1)),
        )
    }
}

/// Prices one model's calls.
pub struct Accounts {
    prices: PriceList,
    /// The service tier that is asked for.
    tier: Option<String>,
    reply_cap: ReplyCap,
    seen: Mutex<CallsSeen>,
}

impl Accounts {
    pub fn new(prices: PriceList, tier: Option<String>, reply_cap: ReplyCap) -> Self {
        Self {
            prices,
            tier,
            reply_cap,
            seen: Mutex::default(),
        }
    }

    /// The rate of an ordinary call, unless the service says that it used another.
    pub fn usual_rate(&self) -> Rate<'_> {
        Rate::of_tier(self.tier.as_deref())
    }

    /// Whether calls at the usual rate have a price.
    pub fn has_price(&self) -> bool {
        let tokens = Tokens::new(Some(1), Some(1));
        self.prices.cost(None, tokens, self.usual_rate()).is_some()
    }

    /// The cost of a call that has ended, if it is known. Later forecasts go by it.
    pub fn settle(&self, prompt_bytes: usize, bill: &Bill) -> Option<Dollars> {
        let tokens = with_estimates(prompt_bytes, bill);
        let rate = match &bill.tier {
            Some(tier) => Rate::of_tier(Some(tier)),
            None => self.usual_rate(),
        };
        let priced = || self.prices.cost(bill.model.as_deref(), tokens, rate);
        let cost = match self.prices {
            PriceList::Given(_) => priced(),
            _ => bill.reported_cost.or_else(priced),
        };
        if bill.shows_work() {
            self.note(prompt_bytes, tokens, cost);
        }
        cost
    }

    fn note(&self, prompt_bytes: usize, tokens: Tokens, cost: Option<Dollars>) {
        let mut seen = self.seen();
        seen.calls += 1;
        seen.total = seen.total + tokens;
        seen.total_bytes += prompt_bytes as u64;
        let prompt_tokens = tokens.prompt.unwrap_or(0);
        if prompt_tokens > seen.prompt_tokens {
            seen.prompt_tokens = prompt_tokens;
            seen.prompt_bytes = prompt_bytes as u64;
        }
        seen.reply_tokens = seen.reply_tokens.max(tokens.reply.unwrap_or(0));
        seen.cost = seen.cost.max(cost.unwrap_or_default());
    }

    /// Has the first call expected to use no less than this.
    pub fn expect_at_least(&self, earlier: Tokens) {
        self.seen().earlier = earlier;
    }

    /// The counts of the prompt and the reply that are expected of a first call.
    fn first_call(&self, request: &Request, earlier: Tokens) -> (u64, u64) {
        let attached = USUAL_ATTACHMENT * request.attachments.len() as u64;
        let prompt = Tokens::estimate(request.text_bytes()) + attached;
        let reply = match self.reply_cap {
            ReplyCap::Chosen(cap) => cap,
            _ => earlier.reply.unwrap_or(0),
        };
        (prompt.max(earlier.prompt.unwrap_or(0)), reply)
    }

    /// What `request` may cost at `rate`.
    pub fn forecast(&self, request: &Request, rate: Rate) -> Forecast {
        let seen = *self.seen();
        let (prompt, reply) = match seen.calls {
            0 => self.first_call(request, seen.earlier),
            _ => (seen.high_prompt(request.text_bytes()), seen.reply_tokens),
        };
        let with_reply = |reply| self.cost_of(prompt, reply, rate);

        // The dearest call also covers a surcharge, and a cost that only the program knows.
        let expected = with_reply(reply).max(seen.cost);
        let ceiling = match self.reply_cap {
            ReplyCap::Default(cap) | ReplyCap::Chosen(cap) => with_reply(cap).max(expected),
            ReplyCap::None => expected + expected,
        };
        Forecast {
            expected,
            ceiling: (seen.calls > 0).then_some(ceiling),
            calls_seen: seen.calls,
        }
    }

    /// What `request` may use in a batch, when `in_flight` others are unanswered.
    ///
    /// What is set aside is not freed for hours, so allowing for the worst would make a run take
    /// many rounds. That is done only for a cap of the user's, or with too little to go by.
    pub fn forecast_in_batch(&self, request: &Request, in_flight: u64) -> BatchForecast {
        let seen = *self.seen();
        let bytes = request.text_bytes();
        // No token is shorter than a byte.
        let high_prompt = match seen.calls {
            0 if request.attachments.is_empty() => bytes as u64,
            0 => bytes as u64 + LARGE_ATTACHMENT,
            _ => seen.high_prompt(bytes),
        };
        let twice =
            |(prompt, reply): (u64, u64)| (prompt.saturating_mul(2), reply.saturating_mul(2));
        let (prompt, reply) = match self.reply_cap {
            ReplyCap::Chosen(cap) => (high_prompt, cap),
            _ if in_flight >= seen.calls * REQUESTS_PER_CALL_SEEN => (high_prompt, LONG_REPLY),
            _ if seen.calls < CALLS_FOR_A_MEAN => twice((high_prompt, seen.reply_tokens)),
            _ => twice(seen.mean(bytes)),
        };
        BatchForecast {
            expected: self.forecast(request, Rate::Batch).expected,
            cost_allowed: self.cost_of(prompt, reply, Rate::Batch),
            tokens_allowed: prompt.saturating_add(reply),
        }
    }

    fn cost_of(&self, prompt: u64, reply: u64, rate: Rate) -> Dollars {
        let tokens = Tokens::new(Some(prompt), Some(reply));
        self.prices.cost(None, tokens, rate).unwrap_or_default()
    }

    fn seen(&self) -> MutexGuard<'_, CallsSeen> {
        self.seen.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The bill's counts, with an estimate for each of the two main ones that it lacks.
pub fn with_estimates(prompt_bytes: usize, bill: &Bill) -> Tokens {
    bill.tokens.or_estimated(prompt_bytes, bill.written_bytes)
}

#[cfg(test)]
mod tests {
    use super::CallsSeen;

    #[test]
    fn feedback_does_not_multiply_the_tokens_of_an_attachment() {
        let after = |prompt_tokens, prompt_bytes| CallsSeen {
            prompt_tokens,
            prompt_bytes,
            ..CallsSeen::default()
        };
        assert_eq!(after(1500, 10).high_prompt(210), 1700);
        assert_eq!(after(500, 1000).high_prompt(2000), 1000);
        assert_eq!(after(500, 1000).high_prompt(10), 500);
    }
}
