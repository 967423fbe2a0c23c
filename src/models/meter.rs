//! What the models of one run share: the count of tokens and money, and the limits on those and on
//! calls at once.

use std::ops::Add;
use std::sync::{Mutex, MutexGuard, PoisonError};

use tokio::sync::{Notify, Semaphore, SemaphorePermit};

use super::accounts::Forecast;
use crate::turn::{Attempt, Cost, Dollars, ModelCall};

/// What some calls used.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Spent {
    /// The prompts' and the replies' tokens together.
    pub tokens: u64,
    /// Some were not counted by the model, and were reckoned from the text's length.
    pub estimated: bool,
    /// What they cost.
    pub cost: Cost,
}

impl Add for Spent {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            tokens: self.tokens.saturating_add(other.tokens),
            estimated: self.estimated || other.estimated,
            cost: self.cost + other.cost,
        }
    }
}

/// Counts every call that may have been billed, as soon as it ends. The default has no limits.
pub struct Meter {
    max_tokens: Option<u64>,
    max_cost: Option<Dollars>,
    readings: Mutex<MeterReadings>,
    slots: Semaphore,
    /// Held by the call whose turn it is to wait for money.
    money_queue: tokio::sync::Mutex<()>,
    call_ended: Notify,
}

#[derive(Default)]
struct MeterReadings {
    spent: Spent,
    /// The forecasts of the calls that ended with no price, which the budget must still allow for.
    presumed: Dollars,
    /// What is set aside for the calls in flight.
    reserved: Dollars,
    in_flight: u64,
    /// A call was refused for want of money.
    is_out_of_money: bool,
}

/// Money that is set aside for one call, until this is dropped.
pub(super) struct Reservation<'m> {
    meter: &'m Meter,
    amount: Dollars,
    expected: Dollars,
}

impl Default for Meter {
    fn default() -> Self {
        Self::new(None, Semaphore::MAX_PERMITS)
    }
}

impl Meter {
    /// A meter that allows `calls_at_once`, until `max_tokens` have been used.
    pub fn new(max_tokens: Option<u64>, calls_at_once: usize) -> Self {
        Self {
            max_tokens,
            max_cost: None,
            readings: Mutex::default(),
            slots: Semaphore::new(calls_at_once),
            money_queue: tokio::sync::Mutex::default(),
            call_ended: Notify::new(),
        }
    }

    /// This meter, which also starts no call that is expected to take the cost past `max_cost`.
    #[must_use]
    pub fn with_max_cost(self, max_cost: Option<Dollars>) -> Self {
        Self { max_cost, ..self }
    }

    /// What the calls that have ended used.
    pub fn spent(&self) -> Spent {
        self.readings().spent
    }

    /// Whether either budget forbids another call.
    pub fn is_exhausted(&self) -> bool {
        let readings = self.readings();
        let has_used = |most| readings.spent.tokens >= most;
        readings.is_out_of_money || self.max_tokens.is_some_and(has_used)
    }

    /// Whether a call was refused because it would have cost too much.
    pub fn is_out_of_money(&self) -> bool {
        self.readings().is_out_of_money
    }

    /// Waits for room for one call, which lasts until the result is dropped.
    pub(super) async fn slot(&self) -> Option<SemaphorePermit<'_>> {
        self.slots.acquire().await.ok()
    }

    /// Waits until the budget covers a call beside those in flight. It gives `None` if the budget
    /// cannot cover the call even alone.
    pub(super) async fn reserve(&self, forecast: impl Fn() -> Forecast) -> Option<Reservation<'_>> {
        let Some(max_cost) = self.max_cost else {
            return Some(self.set_aside(&mut self.readings(), Dollars::ZERO, Dollars::ZERO));
        };
        let _turn = self.money_queue.lock().await;
        loop {
            let call_ended = self.call_ended.notified();
            {
                let forecast = forecast();
                let mut readings = self.readings();
                let used = readings.spent.cost.known + readings.presumed + readings.reserved;
                let amount = forecast.ceiling.unwrap_or(max_cost);
                let is_alone = readings.in_flight == 0;
                readings.is_out_of_money |= is_alone && used + forecast.expected > max_cost;
                if readings.is_out_of_money {
                    return None;
                }
                // A forecast from a few calls is trusted for only as many more.
                let is_founded = readings.in_flight < forecast.calls_seen;
                if is_alone || (is_founded && used + amount <= max_cost) {
                    return Some(self.set_aside(&mut readings, amount, forecast.expected));
                }
            }
            call_ended.await;
        }
    }

    fn set_aside(
        &self,
        readings: &mut MeterReadings,
        amount: Dollars,
        expected: Dollars,
    ) -> Reservation<'_> {
        readings.reserved = readings.reserved + amount;
        readings.in_flight += 1;
        Reservation {
            meter: self,
            amount,
            expected,
        }
    }

    /// Counts one call. `tokens` is its total, with an estimate for each count that it lacks.
    pub(super) fn charge(&self, call: &ModelCall, tokens: u64) {
        let mut readings = self.readings();
        readings.spent = readings.spent
            + Spent {
                tokens,
                estimated: !call.tokens.is_counted(),
                cost: call.as_cost(),
            };
    }

    /// Counts the calls of a batch's reply, whose prompt had about `prompt_bytes`.
    pub(crate) fn charge_reply(&self, reply: &Attempt, prompt_bytes: usize) {
        let reply_bytes = reply.reply.as_ref().map_or(0, String::len);
        for call in &reply.calls {
            self.charge(
                call,
                call.tokens.or_estimated(prompt_bytes, reply_bytes).total(),
            );
        }
    }

    fn readings(&self) -> MutexGuard<'_, MeterReadings> {
        self.readings.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Reservation<'_> {
    /// Takes the call's forecast out of the budget, since its cost is unknown.
    pub fn presume_spent(&self) {
        let mut readings = self.meter.readings();
        readings.presumed = readings.presumed + self.expected;
    }
}

impl Drop for Reservation<'_> {
    fn drop(&mut self) {
        let mut readings = self.meter.readings();
        readings.reserved = readings.reserved.saturating_sub(self.amount);
        readings.in_flight -= 1;
        self.meter.call_ended.notify_waiters();
    }
}
