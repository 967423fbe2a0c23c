//! `reins loop`.

pub(super) mod cost;
mod progress;
mod stages;
mod summary;

use std::num::{NonZeroU32, NonZeroUsize};
use std::time::Duration;

use super::shared::parse_duration;
use super::signals::{stop_on_signal, unless_interrupted};
use super::{Exit, Output, SharedArgs};
use crate::Result;
use crate::models::ModelOptions;
use crate::runner::{Draw, Options, Plan, Session, Stopped};
use crate::turn::Dollars;
pub use progress::ProgressView;
use summary::LoopOutcome;
pub use summary::why_stopped;

#[derive(clap::Args)]
pub struct Args {
    /// backend:model, such as ollama:gemma4:e4b [default: the front matter's `model`]
    #[arg(long)]
    model: Option<String>,
    /// The stronger model, for the items that the turn escalates
    /// [default: the front matter's `escalate_to`]
    #[arg(long, value_name = "MODEL")]
    escalate_to: Option<String>,
    /// Work on no more than this many items, each to its end
    #[arg(long, value_name = "N")]
    max_items: Option<u64>,
    /// Send the requests in batches, at half price. Each round may take a day
    #[arg(long, conflicts_with = "trial")]
    batch: bool,
    /// Cancel the pending batches, record the replies that they have, and stop
    #[arg(long, conflicts_with = "trial")]
    cancel_batches: bool,
    /// Work on this many random items in a throwaway Log, and project the cost for all
    #[arg(long, value_name = "N")]
    trial: Option<NonZeroUsize>,
    /// Have the trial draw the items that this number drew before [default: chosen at random]
    #[arg(long, value_name = "N", requires = "trial")]
    seed: Option<u64>,
    #[command(flatten)]
    calls: CallArgs,
}

/// The flags of every command that calls models.
#[derive(clap::Args)]
pub struct CallArgs {
    /// How many turns to take at once [default: the front matter's `jobs`, else the backend's]
    #[arg(long, value_name = "N")]
    jobs: Option<usize>,
    /// Make no further call once prompts and replies have used this many tokens
    #[arg(long, value_name = "N")]
    max_tokens: Option<u64>,
    /// Make no call that would take this run's cost past this many dollars
    #[arg(long, value_name = "DOLLARS")]
    max_cost: Option<Dollars>,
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
        Plan {
            model: self.model,
            escalate_to: self.escalate_to,
            max_items: self.max_items,
            batch: self.batch,
            cancel_batches: self.cancel_batches,
            ..self.calls.plan()
        }
    }
}

impl CallArgs {
    /// A plan that names no model.
    pub fn plan(&self) -> Plan {
        let defaults = ModelOptions::default();
        Plan {
            jobs: self.jobs,
            max_tokens: self.max_tokens,
            max_cost: self.max_cost,
            settings: ModelOptions {
                timeout: self.timeout.unwrap_or(defaults.timeout),
                patience: self.patience.unwrap_or(defaults.patience),
                requests_per_minute: self.rpm.map(u32::from),
                base_url: self.base_url.clone(),
                ..defaults
            },
            ..Plan::default()
        }
    }
}

pub fn run(args: Args, shared: &SharedArgs, out: &mut Output) -> Result<Exit> {
    let trial = args.trial.map(|count| Draw::new(count.get(), args.seed));
    let plan = args.into_plan();
    let mut view = ProgressView::new(trial.is_some()).in_batches(plan.batch || plan.cancel_batches);
    let places = shared.places()?;
    let options = Options {
        notify: view.notify(),
        ..shared.session_options()?
    };
    let mut session = Session::open(places, options)?;

    let interrupt = stop_on_signal(&mut session);
    view.announce_when_raised(interrupt.clone());
    let result = match trial {
        Some(draw) => session
            .trial_of(draw, &plan, &mut view)
            .map(LoopOutcome::Trial),
        None => session.run(&plan, &mut view).map(LoopOutcome::Real),
    };
    view.close();
    let Some(outcome) = unless_interrupted(result, &interrupt)? else {
        return Ok(Exit::Interrupted);
    };

    let rechecked = outcome.summary().rechecked.as_ref();
    if shared.json {
        out.json(&outcome.to_json())?;
    } else {
        out.lines(stages::lines(&outcome.summary().progress.stages))?;
        out.lines(outcome.lines(session.places()))?;
        out.lines(rechecked.map(super::recheck::describe))?;
    }
    out.flush_all()?;
    outcome.explain_early_stop();
    Ok(match outcome.summary().stopped {
        _ if rechecked.is_some_and(|it| !it.broken.is_empty()) => Exit::Found,
        Stopped::Finished | Stopped::MaxItems => Exit::Done,
        Stopped::Cancelled if plan.cancel_batches => Exit::Done,
        Stopped::Interrupted => Exit::Interrupted,
        _ => Exit::Unfinished,
    })
}
