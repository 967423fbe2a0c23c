//! How the cost of a Log or of a run is shown.

use serde::Serialize;

use crate::Tally;
use crate::turn::{Cost, Dollars, State};

/// What some calls cost, and what that comes to for each item that they got to PASS.
#[derive(Serialize)]
pub struct CostFigures {
    cost: Cost,
    cost_of_a_pass: Cost,
    /// What the calls that have a price cost, if there are also some that have none.
    #[serde(skip_serializing_if = "Option::is_none")]
    cost_at_least: Option<Dollars>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    cost_estimated: bool,
}

impl CostFigures {
    pub fn new(cost: Cost, passes: u64) -> Self {
        Self {
            cost,
            cost_of_a_pass: cost.scaled(1, passes),
            cost_at_least: (cost.is_partial && cost.is_worth_showing()).then_some(cost.known),
            cost_estimated: cost.is_estimated,
        }
    }

    /// The figures of a whole Log, once reins has called a model for it.
    pub fn of_log(tally: &Tally) -> Option<Self> {
        let figures = || Self::new(tally.cost(), tally.in_state(State::Pass));
        tally.has_calls().then(figures)
    }

    /// Such as `Cost: $0.44, or $0.11 a PASS`.
    pub fn line(&self) -> String {
        let mut line = format!("Cost: {}", self.cost);
        if self.cost_of_a_pass.is_worth_showing() {
            line += &format!(", or {} a PASS", self.cost_of_a_pass);
        }
        if self.cost.is_partial && self.cost.is_worth_showing() {
            line += " (some calls have no price)";
        }
        line
    }
}
