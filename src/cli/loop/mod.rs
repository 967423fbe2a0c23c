//! `reins loop`.

pub(super) mod cost;
mod progress;
mod summary;

use std::num::{NonZeroU32, NonZeroUsize};
use std::time::Duration;

use super::shared::parse_duration;
use super::signals::{stop_on_signal, unless_interrupted};
use super::{Exit, Output, SharedArgs};
use crate::Result;
use crate::models::ModelOptions;
use crate::runner::{Options, Plan, Session, Stopped};
use crate::turn::Dollars;
use progress::ProgressView;
use summary::LoopOutcome;

#[derive(clap::Args)]
pub struct Args {
    /// backend:model, such as ollama:gemma4:e4b [default: the front matter's `model`]
    #[arg(long)]
    model: Option<String>,
    /// The stronger model, for the items that the turn escalates
    /// [default: the front matter's `escalate_to`]
    #[arg(long, value_name = "MODEL")]
    escalate_to: Option<String>,
    /// How many turns to take at once [default: the front matter's `jobs`, else the backend's]
    #[arg(long, value_name = "N")]
    jobs: Option<usize>,
    /// Work on no more than this many items, each to its end
    #[arg(long, value_name = "N")]
    max_items: Option<u64>,
    /// Make no further call once prompts and replies have used this many tokens
    #[arg(long, value_name = "N")]
    max_tokens: Option<u64>,
    /// Make no call that would take this run's cost past this many dollars
    #[arg(long, value_name = "DOLLARS")]
    max_cost: Option<Dollars>,
    /// Work on this many items in a throwaway Log, and project the tokens and the cost for all
    #[arg(long, value_name = "N")]
    trial: Option<NonZeroUsize>,
    /// Make no more than this many requests a minute to each model
    #[arg(long, value_name = "N")]
    rpm: Option<NonZeroU32>,
    /// The limit on one call to a model [default: 15m]
    #[arg(long, value_name = "TIME", value_parser = parse_duration)]
    timeout: Option<Duration>,
    /// How long a call that may succeed later is repeated [default: 2m]
    #[arg(long, value_name = "TIME", value_parser = parse_duration)]
    patience: Option<Duration>,
    /// The model's server, in place of the one that the environment names
    #[arg(long, value_name = "URL")]
    base_url: Option<String>,
}

impl Args {
    fn into_plan(self) -> Plan {
        let defaults = ModelOptions::default();
        Plan {
            model: self.model,
            escalate_to: self.escalate_to,
            jobs: self.jobs,
            max_items: self.max_items,
            max_tokens: self.max_tokens,
            max_cost: self.max_cost,
            settings: ModelOptions {
                timeout: self.timeout.unwrap_or(defaults.timeout),
                patience: self.patience.unwrap_or(defaults.patience),
                requests_per_minute: self.rpm.map(u32::from),
                base_url: self.base_url,
                ..defaults
            },
        }
    }
}

pub fn run(args: Args, shared: &SharedArgs, out: &mut Output) -> Result<Exit> {
    let trial_items = args.trial;
    let plan = args.into_plan();
    let mut view = ProgressView::new(trial_items.is_some());
    let places = shared.places()?;
    let options = Options {
        notify: view.notify(),
        ..shared.session_options()?
    };
    let mut session = Session::open(places, options)?;

    let interrupt = stop_on_signal(&mut session);
    view.announce_when_raised(interrupt.clone());
    let result = match trial_items {
        Some(count) => session
            .trial(count.get(), &plan, &mut view)
            .map(LoopOutcome::Trial),
        None => session.run(&plan, &mut view).map(LoopOutcome::Real),
    };
    let trial_attempts = view.close();
    let Some(outcome) = unless_interrupted(result, &interrupt)? else {
        return Ok(Exit::Interrupted);
    };

    let rechecked = outcome.summary().rechecked.as_ref();
    if shared.json {
        out.json(&outcome.to_json())?;
    } else {
        out.lines(trial_attempts)?;
        out.lines(outcome.lines(session.places()))?;
        out.lines(rechecked.map(super::recheck::describe))?;
    }
    out.flush_all()?;
    outcome.explain_early_stop();
    Ok(match outcome.summary().stopped {
        _ if rechecked.is_some_and(|it| !it.broken.is_empty()) => Exit::Found,
        Stopped::Finished | Stopped::MaxItems => Exit::Done,
        Stopped::Interrupted => Exit::Interrupted,
        _ => Exit::Unfinished,
    })
}
