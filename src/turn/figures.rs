//! The figures of a run that a turn's rules can read, and an item's lot.

use serde::{Deserialize, Serialize};

use super::cost::Dollars;
use super::record::{Attempt, Entry, State};
use crate::value::Decimal;

/// How many concluded items `recent pass rate` looks back over.
pub const RECENT_ITEMS: u8 = 50;
/// How many decimal places `spend` has.
pub const SPEND_PLACES: u32 = Dollars::PLACES;
/// How many decimal places `lot` has.
pub const LOT_PLACES: u32 = 2;
/// How many values `lot` can have.
pub const LOTS: u64 = 100 * 10_u64.pow(LOT_PLACES);

/// What a run has used, and how its latest items have fared.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct RunFigures {
    /// What its calls have cost.
    pub spend: Dollars,
    /// The tokens of its prompts and replies.
    pub tokens: u64,
    /// How many items it has concluded, counted up to 50.
    pub concluded: u8,
    /// A bit for each of the last 50 of them, set if it passed. The newest is the lowest.
    pub passes: u64,
}

impl RunFigures {
    /// The figures once `entry` is in the Log.
    pub(super) fn after(mut self, entry: &Entry) -> Self {
        if let Some(attempt) = &entry.attempt {
            let prompts = [&attempt.system, &attempt.prompt].into_iter().flatten();
            self.add_calls(attempt, prompts.map(String::len).sum());
        }
        self.add_outcome(entry.state);
        self
    }

    /// Counts the calls of an attempt whose prompts have this many bytes.
    pub(super) fn add_calls(&mut self, attempt: &Attempt, prompt_bytes: usize) {
        let mut tokens = attempt.tokens;
        if let (Some(reply), Some(_)) = (&attempt.reply, attempt.calls.last()) {
            tokens = tokens.or_estimated(prompt_bytes, reply.len());
        }
        self.tokens = self.tokens.saturating_add(tokens.total());
        self.spend = self.spend + attempt.cost().known;
    }

    /// Counts an item that a turn left in `state`, if that concludes it.
    pub(super) fn add_outcome(&mut self, state: State) {
        if !state.is_open() {
            let window = (1 << RECENT_ITEMS) - 1;
            self.passes = (self.passes << 1 | u64::from(state == State::Pass)) & window;
            self.concluded = self.concluded.saturating_add(1).min(RECENT_ITEMS);
        }
    }

    /// A percentage. A few early failures say little, so it is 100 until the window is full.
    pub(super) fn recent_pass_rate(self) -> u32 {
        if self.concluded < RECENT_ITEMS {
            return 100;
        }
        self.passes.count_ones() * 100 / u32::from(RECENT_ITEMS)
    }
}

/// A number from 0 up to 100 that follows from the key alone, and is spread evenly over keys.
pub(super) fn lot_of(key: &str) -> Decimal {
    let mut bytes = [0; 8];
    let mut hasher = blake3::Hasher::new();
    hasher
        .update(key.as_bytes())
        .finalize_xof()
        .fill(&mut bytes);
    let lot = u64::from_be_bytes(bytes) % LOTS;
    Decimal::from_i128_with_scale(lot.into(), LOT_PLACES)
}
