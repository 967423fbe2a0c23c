//! How many requests may be with the vendor at once: by the budgets, and by the vendor's queue.

use super::BatchRun;
use crate::log::Batch;
use crate::models::BatchForecast;
use crate::runner::progress::Stopped;
use crate::turn::Dollars;

/// Fewer than any vendor allows at once.
const MAX_PENDING: usize = 50;

impl BatchRun<'_> {
    /// The batches whose replies are still to be charged, an earlier run's included.
    fn uncharged(&self) -> impl Iterator<Item = &Batch> {
        let open = self.open.iter().map(|open| &open.batch);
        open.chain(self.pending.iter().map(|pending| &pending.batch))
    }

    pub(super) fn requests_in_flight(&self) -> u64 {
        self.uncharged().map(|batch| batch.requests).sum()
    }

    /// Whether there is room for one more request. If there is none even with nothing in flight,
    /// the run winds down.
    pub(super) fn admit(&mut self, forecast: BatchForecast) -> bool {
        let spent = self.models.meter.spent();
        let in_flight = self.requests_in_flight();
        if in_flight == 0 {
            if self
                .max_cost
                .is_some_and(|most| spent.cost.known + forecast.expected > most)
            {
                self.wind_down(Stopped::MaxCost);
            } else if self.max_tokens.is_some_and(|most| spent.tokens >= most) {
                self.wind_down(Stopped::MaxTokens);
            }
            return self.ending.is_none();
        }

        let mut cost: Dollars = spent.cost.known + forecast.cost_allowed;
        let mut tokens = spent.tokens.saturating_add(forecast.tokens_allowed);
        for batch in self.uncharged() {
            cost = cost + batch.cost_allowed;
            tokens = tokens.saturating_add(batch.tokens_allowed);
        }
        self.is_held_back |= in_flight >= self.queue_limit
            || self.pending.len() >= MAX_PENDING
            || self.max_cost.is_some_and(|most| cost > most)
            || self.max_tokens.is_some_and(|most| tokens > most);
        !self.is_held_back
    }

    /// Halves what is queued at once, after the vendor found `batch` to be too much. It is false if
    /// there is no less to try.
    pub(super) fn queue_less(&mut self, batch: &Batch) -> bool {
        let queued = self.requests_in_flight() + batch.requests;
        self.queue_limit = self.queue_limit.min(queued / 2).max(1);
        queued > 1
    }
}
