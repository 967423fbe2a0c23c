//! `reins compare`.

mod table;

use std::num::NonZeroUsize;
use std::path::PathBuf;

use super::r#loop::{CallArgs, ProgressView, why_stopped};
use super::signals::unless_interrupted;
use super::{Exit, Output, SharedArgs, notice};
use crate::runner::{Candidate, Draw, Options, Places, Plan, Session, compare};
use crate::{Error, ErrorKind, Interrupt, Result};

#[derive(clap::Args)]
pub struct Args {
    /// A model to compare, as backend:model. Give one for each [default: the front matter's]
    #[arg(long, value_name = "MODEL")]
    model: Vec<String>,
    /// A quest to compare. Give one for each
    #[arg(long, value_name = "FILE", default_value = "gate.md")]
    quest: Vec<PathBuf>,
    /// A turn to compare. Give one for each [default: turn.md beside the quest, else the built-in]
    #[arg(long, value_name = "FILE")]
    turn: Vec<PathBuf>,
    /// How many items to draw
    #[arg(long, value_name = "N", default_value = "100")]
    sample: NonZeroUsize,
    /// Draw the items that this number drew before [default: chosen at random]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Draw only from the items that have a right answer
    #[arg(long)]
    labelled: bool,
    #[command(flatten)]
    calls: CallArgs,
}

/// One model, quest and turn.
struct Combination<'a> {
    model: Option<&'a String>,
    quest: &'a PathBuf,
    turn: Option<&'a PathBuf>,
}

impl Args {
    /// Every quest under every turn with every model.
    fn combinations(&self) -> Vec<Combination<'_>> {
        let mut combinations = Vec::new();
        for quest in &self.quest {
            for turn in each_or_default(&self.turn) {
                for model in each_or_default(&self.model) {
                    combinations.push(Combination { model, quest, turn });
                }
            }
        }
        combinations
    }

    /// What tells `combination` from the others.
    fn name_of(&self, combination: &Combination) -> String {
        let Combination { model, quest, turn } = *combination;
        let parts = [
            (self.quest.len(), Some(quest.display().to_string())),
            (self.turn.len(), turn.map(|it| it.display().to_string())),
            (self.model.len(), model.cloned()),
        ];
        let varying = parts.into_iter().filter(|(choices, _)| *choices > 1);
        let names: Vec<_> = varying.filter_map(|(_, name)| name).collect();
        names.join(", ")
    }
}

fn each_or_default<T>(given: &[T]) -> Vec<Option<&T>> {
    match given {
        [] => vec![None],
        _ => given.iter().map(Some).collect(),
    }
}

pub fn run(args: Args, shared: &SharedArgs, out: &mut Output) -> Result<Exit> {
    let mut view = ProgressView::new(true);
    let mut candidates = open_candidates(&args, shared, &view)?;
    let interrupt = Interrupt::on_signal();
    for candidate in &mut candidates {
        candidate.session.stop_on(interrupt.clone());
    }
    view.announce_when_raised(interrupt.clone());

    let mut draw = Draw::new(args.sample.get(), args.seed);
    draw.only_labelled = args.labelled;
    let result = compare(&mut candidates, draw, &mut view);
    view.close();
    let Some(comparison) = unless_interrupted(result, &interrupt)? else {
        return Ok(Exit::Interrupted);
    };

    if shared.json {
        out.json(&comparison)?;
    } else {
        out.lines(table::lines(&comparison))?;
    }
    out.flush_all()?;
    let mut exit = Exit::Done;
    for run in comparison.runs.iter().filter(|run| !run.finished) {
        let why = why_stopped(&run.stopped);
        let (name, worked, sample) = (&run.name, run.worked, comparison.sample);
        notice(format_args!(
            "{name} stopped after {worked} of {sample} items: {why}"
        ));
        exit = Exit::Unfinished;
    }
    Ok(if interrupt.is_raised() {
        Exit::Interrupted
    } else {
        exit
    })
}

fn open_candidates(
    args: &Args,
    shared: &SharedArgs,
    view: &ProgressView,
) -> Result<Vec<Candidate>> {
    let combinations = args.combinations();
    if combinations.len() < 2 {
        return Err(Error::of(
            ErrorKind::Usage,
            "there is only one way to work the quest, so there is nothing to compare",
            "Give --model, --quest or --turn twice or more. To try one, use `reins loop --trial N`.",
        ));
    }
    let options = Options {
        notify: view.notify(),
        ..shared.session_options()?
    };
    let mut candidates = Vec::new();
    for combination in &combinations {
        let mut places = Places::new(combination.quest, shared.session.as_deref(), None)?;
        places.turn = combination.turn.cloned();
        candidates.push(Candidate {
            name: args.name_of(combination),
            session: Session::open(places, options.clone())?,
            plan: Plan {
                model: combination.model.cloned(),
                ..args.calls.plan()
            },
        });
    }
    check_one_backend_for_base_url(&candidates)?;
    Ok(candidates)
}

/// One backend's key must not go to the server that was named for another.
fn check_one_backend_for_base_url(candidates: &[Candidate]) -> Result<()> {
    let mut backends = Vec::new();
    for Candidate { session, plan, .. } in candidates {
        let front_matter = &session.documents().quest.settings;
        let model = plan.model.as_ref().or(front_matter.model.as_ref());
        if plan.settings.base_url.is_some() {
            backends.extend(model.and_then(|model| model.split(':').next()));
        }
    }
    backends.dedup();
    if backends.len() < 2 {
        return Ok(());
    }
    Err(Error::of(
        ErrorKind::Usage,
        "--base-url names one server, and the models have different backends",
        "Name each backend's server in its own variable, such as OPENAI_BASE_URL or OLLAMA_HOST.",
    ))
}
