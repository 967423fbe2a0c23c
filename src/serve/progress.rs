//! The Progress view, and the few counts that every view shows.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use minijinja::{Value, context};
use serde::Serialize;

use super::workbench::{Workbench, locked};
use crate::Result;
use crate::log::Tally;
use crate::page::{cell, overview, templates};
use crate::runner::Records;
use crate::syntax::Locale;
use crate::turn::State;

/// The rate is that of at most this long.
const PACE_WINDOW: Duration = Duration::from_secs(60);
/// A shorter time gives no rate.
const MIN_PACE_TIME: Duration = Duration::from_secs(1);

#[derive(Serialize)]
pub struct Outline {
    waiting: u64,
    causes: Vec<String>,
}

#[derive(Serialize)]
pub struct Figures {
    html: String,
    waiting: u64,
}

/// A part of a view, from a template.
#[derive(Serialize)]
pub struct Fragment {
    pub html: String,
}

pub fn outline(bench: &Workbench) -> Result<Outline> {
    let tally = bench.with_records(Records::status)?;
    Ok(Outline {
        waiting: tally.reviews().waiting,
        causes: tally
            .root_causes()
            .iter()
            .map(|(rule, _)| cell(rule))
            .collect(),
    })
}

pub fn figures(bench: &Workbench, locale: Locale) -> Result<Figures> {
    let (tally, documents) = bench.with_records(|records| {
        if !records.exists()? {
            return Ok((Tally::default(), None));
        }
        let log = records.required_log()?;
        Ok((log.tally()?, bench.adopted_documents(log)?))
    })?;
    let gate = documents.as_ref().map(|documents| &documents.quest.gate);
    let values = context! {
        is_live => true,
        pace => locked(&bench.pace).observe(&tally),
        ..overview::progress(&tally, gate)
    };
    Ok(Figures {
        html: templates::render("progress.html", locale, values)?,
        waiting: tally.reviews().waiting,
    })
}

pub fn accuracy(bench: &Workbench, locale: Locale) -> Result<Fragment> {
    let accuracy = bench.with_records(Records::accuracy)?;
    let html = templates::render("accuracy.html", locale, overview::accuracy(accuracy))?;
    Ok(Fragment { html })
}

/// The tallies of the last minute, from which the rate of all the loops together is worked out.
#[derive(Default)]
pub struct Pace(VecDeque<(Instant, Tally)>);

impl Pace {
    /// Notes the present tally, and gives the rates if any attempt was made of late.
    fn observe(&mut self, tally: &Tally) -> Option<Value> {
        let now = Instant::now();
        self.0.retain(|(time, _)| now - *time <= PACE_WINDOW);
        self.0.push_back((now, tally.clone()));

        // Counting starts with the first attempt, so that a wait before a loop does not slow it.
        let first_attempts = self.0.front()?.1.attempts();
        let idle = self
            .0
            .iter()
            .take_while(|(_, it)| it.attempts() == first_attempts);
        let (then, earlier) = idle.last()?;
        let elapsed = now - *then;
        if elapsed < MIN_PACE_TIME {
            return None;
        }

        let minutes = elapsed.as_secs_f64() / 60.0;
        let items = tally.concluded().saturating_sub(earlier.concluded()) as f64 / minutes;
        let attempts = tally.attempts().saturating_sub(earlier.attempts()) as f64 / minutes;
        let open = tally.in_state(State::Todo);
        let spent = tally.cost().known.saturating_sub(earlier.cost().known);
        let an_hour = spent.scaled(3_600_000, elapsed.as_millis() as u64);
        Some(context! {
            items => items.round() as u64,
            attempts => attempts.round() as u64,
            minutes_left => (items > 0.0 && open > 0).then(|| (open as f64 / items).ceil() as u64),
            spend => an_hour.filter(|_| !tally.cost().is_partial).map(|it| it.to_string()),
        })
    }
}
