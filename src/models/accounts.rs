//! One model's accounts: what each call cost, and from those, what the next may cost.

use std::sync::{Mutex, MutexGuard, PoisonError};

use super::Request;
use super::outcome::Bill;
use super::price::{PriceList, Rate};
use crate::turn::{Dollars, Tokens};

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

/// The largest figures of a model's calls so far.
#[derive(Clone, Copy, Default)]
struct Extremes {
    calls: u64,
    prompt_tokens: u64,
    /// The length of the text that took `prompt_tokens`.
    prompt_bytes: u64,
    reply_tokens: u64,
    cost: Dollars,
}

/// Prices one model's calls.
pub struct Accounts {
    prices: PriceList,
    /// The service tier that is asked for.
    tier: Option<String>,
    /// The most tokens that a reply may have.
    reply_cap: Option<u64>,
    extremes: Mutex<Extremes>,
}

impl Accounts {
    pub fn new(prices: PriceList, tier: Option<String>, reply_cap: Option<u64>) -> Self {
        Self {
            prices,
            tier,
            reply_cap,
            extremes: Mutex::default(),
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
        let mut extremes = self.extremes();
        extremes.calls += 1;
        let prompt_tokens = tokens.prompt.unwrap_or(0);
        if prompt_tokens > extremes.prompt_tokens {
            extremes.prompt_tokens = prompt_tokens;
            extremes.prompt_bytes = prompt_bytes as u64;
        }
        extremes.reply_tokens = extremes.reply_tokens.max(tokens.reply.unwrap_or(0));
        extremes.cost = extremes.cost.max(cost.unwrap_or_default());
    }

    /// What `request` may cost at `rate`.
    pub fn forecast(&self, request: &Request, rate: Rate) -> Forecast {
        let seen = *self.extremes();
        let bytes = request.text_bytes();
        // As many tokens as the longest prompt so far, and more in proportion if this is longer.
        let in_proportion = seen.prompt_tokens.saturating_mul(bytes as u64);
        let prompt = (in_proportion / seen.prompt_bytes.max(1))
            .max(seen.prompt_tokens)
            .max(Tokens::estimate(bytes));
        let with_reply = |reply: u64| {
            let tokens = Tokens::new(Some(prompt), Some(reply));
            self.prices.cost(None, tokens, rate).unwrap_or_default()
        };

        // The dearest call also covers a surcharge, and a cost that only the program knows.
        let expected = with_reply(seen.reply_tokens).max(seen.cost);
        let ceiling = match self.reply_cap {
            Some(cap) => with_reply(cap).max(expected),
            None => expected + expected,
        };
        Forecast {
            expected,
            ceiling: (seen.calls > 0).then_some(ceiling),
            calls_seen: seen.calls,
        }
    }

    fn extremes(&self) -> MutexGuard<'_, Extremes> {
        self.extremes.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The bill's counts, with an estimate for each of the two main ones that it lacks.
pub fn with_estimates(prompt_bytes: usize, bill: &Bill) -> Tokens {
    bill.tokens.or_estimated(prompt_bytes, bill.written_bytes)
}
