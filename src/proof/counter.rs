//! The inputs that are whole multiples of some unit, whose tests the prover decides exactly.

use rust_decimal::prelude::ToPrimitive;

use crate::turn::{LOT_PLACES, LOTS, RECENT_ITEMS, SPEND_PLACES, TurnState};
use crate::value::{Decimal, Value};

/// No count ever reaches this, so a range that ends here has no end.
pub(super) const UNBOUNDED: u64 = 1 << 62;

/// A path runs the real [`TurnState`], whose tries and streaks are plain numbers, without knowing
/// where they started. So each starts at this base, and what it holds above it is what the turn has
/// added. One that holds less has been reset, and holds its true value.
pub(super) const COUNTER_BASE: u32 = 1 << 30;

/// Tells apart the points of a turn at which the run's counts may differ.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct RunReading {
    /// Other jobs move the run's counts, so each save reads them afresh. This numbers the readings.
    pub epoch: u32,
    /// Whether the turn's own call, which may have used anything, has been made.
    pub has_called: bool,
}

/// A count as the turn found it. A number in it is the [epoch](RunReading::epoch) of its reading.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Counter {
    Tries,
    Outages(u32),
    Losses(u32),
    Lot,
    Spend(RunReading),
    TokensUsed(RunReading),
    PassRate(u32),
}

impl Counter {
    /// The counter in this slot of the context, if there is one.
    pub fn at(slot: usize, reading: RunReading) -> Option<Self> {
        match slot {
            TurnState::TRIES => Some(Self::Tries),
            TurnState::OUTAGES => Some(Self::Outages(reading.epoch)),
            TurnState::LOSSES => Some(Self::Losses(reading.epoch)),
            TurnState::LOT => Some(Self::Lot),
            TurnState::SPEND => Some(Self::Spend(reading)),
            TurnState::TOKENS_USED => Some(Self::TokensUsed(reading)),
            TurnState::PASS_RATE => Some(Self::PassRate(reading.epoch)),
            _ => None,
        }
    }

    /// What a rule reads when the count is 1.
    fn unit(self) -> Decimal {
        match self {
            Self::Lot => Decimal::new(1, LOT_PLACES),
            Self::Spend(_) => Decimal::new(1, SPEND_PLACES),
            Self::PassRate(_) => Decimal::ONE_HUNDRED / Decimal::from(RECENT_ITEMS),
            _ => Decimal::ONE,
        }
    }

    /// What a rule reads at this count.
    pub fn value_at(self, count: u64) -> Decimal {
        Decimal::from(count) * self.unit()
    }

    /// The greatest count at which a rule reads no more than `value`.
    pub fn count_for(self, value: Decimal) -> Option<u64> {
        value.checked_div(self.unit())?.to_u64()
    }

    pub fn max_count(self) -> u64 {
        match self {
            Self::Lot => LOTS - 1,
            Self::PassRate(_) => RECENT_ITEMS.into(),
            _ => UNBOUNDED,
        }
    }

    /// The count for a new item in a new run.
    pub fn usual_count(self) -> u64 {
        match self {
            Self::PassRate(_) => self.max_count(),
            _ => 0,
        }
    }

    /// What the turn has added to it, given what a path holds in its slot. `None` if the turn has
    /// reset it. See [`COUNTER_BASE`].
    pub fn added(self, stand_in: &Value) -> Option<u64> {
        match self {
            Self::Tries | Self::Outages(_) | Self::Losses(_) => {
                let held = stand_in.as_number()?.to_u64()?;
                held.checked_sub(COUNTER_BASE.into())
            }
            // Wherever these may have changed, they are another counter.
            _ => Some(0),
        }
    }
}
