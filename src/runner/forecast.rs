//! What a budget expects of a run's first call, which has no call of its own to go by.

use super::model_pool::ModelPool;
use super::session::Session;
use crate::Result;
use crate::log::{Log, Tally};
use crate::turn::Tokens;

impl Session {
    /// Has `models` go by this quest's earlier calls, or else by those of the nearest quest before
    /// it that has made any.
    pub(super) fn forecast_from_records(&mut self, models: &ModelPool) -> Result<()> {
        let mut tally = self.status()?;
        for feeder in self.runtime.feeders()?.iter() {
            if !tally.has_calls()
                && let Some(mut log) = Log::open(&feeder.places.log)?
            {
                tally = log.tally()?;
            }
        }
        forecast_from(&tally, models);
        Ok(())
    }
}

/// Has `models` expect the tokens of the mean attempt in `tally`, at their own prices.
pub(super) fn forecast_from(tally: &Tally, models: &ModelPool) {
    let (prompts, replies) = tally.tokens();
    let mean = |tokens: u64| tokens.checked_div(tally.attempts());
    for model in models.models() {
        model.expect_at_least(Tokens::new(mean(prompts), mean(replies)));
    }
}
