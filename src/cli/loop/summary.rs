//! What a loop says at its end: what it did, why it stopped, and what to do next.

use indicatif::HumanCount;
use serde::Serialize;

use super::cost::CostFigures;
use super::stages;
use crate::Tally;
use crate::cli::accuracy::{accuracy_lines, tried_item_lines};
use crate::cli::next::{help_past, list_obstacles};
use crate::cli::notice;
use crate::cli::wording::{brief_tally, counted, passes_and_causes};
use crate::runner::{Accuracy, Places, Progress, State, Stopped, Summary, Trial, TriedItem};
use crate::turn::{Cost, TroubleKind};

/// What came of a loop.
pub enum LoopOutcome {
    Real(Summary),
    Trial(Trial),
}

/// What `--json` prints.
#[derive(Serialize)]
pub struct LoopJson<'a> {
    stopped: &'static str,
    status: &'a Tally,
    attempts: u64,
    tokens: u64,
    tokens_estimated: bool,
    #[serde(flatten)]
    cost: CostFigures,
    projected_tokens: Option<u64>,
    projected_cost: Option<Cost>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    stages: Vec<stages::StageJson<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    rechecked: Option<&'a crate::Rechecked>,
    #[serde(flatten)]
    trial: Option<TrialJson<'a>>,
}

#[derive(Serialize)]
struct TrialJson<'a> {
    seed: u64,
    items: &'a [TriedItem],
    #[serde(skip_serializing_if = "Option::is_none")]
    accuracy: Option<&'a Accuracy>,
}

impl LoopOutcome {
    pub fn summary(&self) -> &Summary {
        match self {
            Self::Real(summary) => summary,
            Self::Trial(trial) => &trial.summary,
        }
    }

    fn is_trial(&self) -> bool {
        matches!(self, Self::Trial(_))
    }

    /// What `--json` prints.
    pub fn to_json(&self) -> LoopJson<'_> {
        let Summary {
            stopped, progress, ..
        } = self.summary();
        let trial = match self {
            Self::Real(_) => None,
            Self::Trial(trial) => Some(trial),
        };
        LoopJson {
            stopped: stopped.name(),
            status: &progress.tally,
            attempts: progress.own.attempts(),
            tokens: progress.spent.tokens,
            tokens_estimated: progress.spent.estimated,
            cost: cost_of_run(progress),
            stages: progress.stages.iter().map(stages::to_json).collect(),
            projected_tokens: trial.and_then(Trial::projected_tokens),
            rechecked: self.summary().rechecked.as_ref(),
            projected_cost: trial.map(Trial::projected_cost),
            trial: trial.map(|trial| TrialJson {
                seed: trial.seed,
                items: &trial.items,
                accuracy: trial.accuracy.as_ref(),
            }),
        }
    }

    /// The summary for a person.
    pub fn lines(&self, places: &Places) -> Vec<String> {
        let Summary {
            stopped, progress, ..
        } = self.summary();
        let tally = &progress.tally;
        if tally.total() == 0 && progress.stages.is_empty() {
            let line =
                "Nothing is left to do: the quest has no items. `reins scan FILE` adds some.";
            return vec![line.to_owned()];
        }
        let did_nothing = progress.own.attempts() == 0 && progress.own.concluded() == 0;
        if *stopped == Stopped::Finished && did_nothing {
            return vec![
                format!("Nothing is left to do: {}.", brief_tally(tally)),
                how_to_start_over(places),
            ];
        }

        let mut lines = match self {
            Self::Real(_) => Vec::new(),
            Self::Trial(trial) => trial.items.iter().flat_map(tried_item_lines).collect(),
        };
        lines.push(String::new());
        // A chain may stop before its last quest has an item.
        if tally.total() > 0 {
            let items = counted(tally.total(), "item");
            lines.push(format!("{items}: {}", brief_tally(tally)));
        }
        lines.extend([work_of_run(progress), cost_of_run(progress).line()]);
        lines.extend(passes_and_causes(tally));
        lines.extend(match self {
            Self::Real(_) => next_steps(tally, places),
            Self::Trial(trial) => projection(trial),
        });
        lines
    }

    /// Says on standard error why the loop stopped early, if it did.
    pub fn explain_early_stop(&self) {
        let Summary {
            stopped, progress, ..
        } = self.summary();
        let why = match stopped {
            Stopped::Finished => return,
            Stopped::Failed(error) => return notice(format_args!("error: {error}")),
            _ => why_stopped(stopped),
        };
        let open = counted(stages::open_items(progress), "item");
        notice(format_args!("The loop stopped with {open} open: {why}."));
        if let Stopped::Waiting(obstacles) = stopped {
            list_obstacles(obstacles);
        }
        if matches!(stopped, Stopped::SetAside | Stopped::Breaker { .. })
            && let Some(trouble) = &progress.last_trouble
        {
            notice(format_args!("  last trouble: {}", trouble.detail));
        }
        notice(format_args!("  help: {}", self.help_after_early_stop()));
    }

    fn help_after_early_stop(&self) -> &'static str {
        let Summary {
            stopped, progress, ..
        } = self.summary();
        let last_trouble = progress.last_trouble.as_ref().map(|trouble| trouble.kind);
        match stopped {
            Stopped::Waiting(obstacles) => help_past(obstacles),
            Stopped::Cancelled => "Run `reins loop` to work on them, with or without --batch.",
            Stopped::Edited => "Run it again to go on with them.",
            Stopped::SetAside if self.is_trial() => "Mend the cause, then try again.",
            Stopped::SetAside => {
                "`reins log` shows each trouble. Mend the cause, then run it again."
            }
            Stopped::Breaker { .. } if last_trouble == Some(TroubleKind::Service) => {
                "Check the model's service, then run it again."
            }
            Stopped::Breaker { .. } if self.is_trial() => {
                "Check the prompt and the gate against the outcomes above, then try again."
            }
            Stopped::Breaker { .. } => {
                "Check the prompt and the gate against `reins log`, then try them with --trial."
            }
            _ if self.is_trial() => "A trial keeps nothing, so it starts afresh.",
            _ => "Run the command again to go on.",
        }
    }
}

/// Why a loop ended, as the end of a sentence.
pub fn why_stopped(stopped: &Stopped) -> String {
    let why = match stopped {
        Stopped::Finished => "no item is open",
        Stopped::Failed(error) => &error.to_string(),
        Stopped::MaxItems => "it reached --max-items",
        Stopped::MaxTokens => "it reached --max-tokens",
        Stopped::MaxCost => "going on would pass --max-cost",
        Stopped::Interrupted => "it was interrupted",
        Stopped::Cancelled => "its batches were cancelled",
        Stopped::Edited => "another command adopted edited documents",
        Stopped::SetAside => "what is left was set aside",
        Stopped::Waiting(_) => "it can go no further",
        Stopped::Breaker { line, rule } => &match rule {
            Some(rule) => format!("{line} halted it because `{rule}`"),
            None => format!("{line} halted it"),
        },
    };
    why.to_owned()
}

fn how_to_start_over(places: &Places) -> String {
    match places.log.file() {
        Some(log) => format!(
            "To start over, delete {} and {}, or name a new Log with --session.",
            log.display(),
            places.results.path().display()
        ),
        None => "To start over, add quest=NAME to the URL, and name a new results file with --out."
            .to_owned(),
    }
}

fn cost_of_run(progress: &Progress) -> CostFigures {
    CostFigures::new(progress.spent.cost, progress.own.in_state(State::Pass))
}

fn work_of_run(progress: &Progress) -> String {
    let attempts = counted(progress.own.attempts(), "attempt");
    let seconds = progress.elapsed.as_secs_f64();
    let about = if progress.spent.estimated {
        "about "
    } else {
        ""
    };
    let tokens = HumanCount(progress.spent.tokens);
    format!("This run: {attempts} in {seconds:.1} s, {about}{tokens} tokens")
}

fn next_steps(tally: &Tally, places: &Places) -> Vec<String> {
    let results = places.results.path();
    let mut lines = Vec::new();
    if tally.concluded() > 0 && results.exists() {
        lines.push(format!("Results: {}", results.display()));
    }
    if tally.in_state(State::Review) > 0 {
        lines.push("`reins review` lists the REVIEW items.".to_owned());
    }
    if tally.in_state(State::Done) > 0 {
        lines.push(
            "`reins export --state DONE` lists the items that ran out of tries, and \
             `reins redo --state DONE` opens them again."
                .to_owned(),
        );
    }
    lines
}

fn projection(trial: &Trial) -> Vec<String> {
    let mut lines = Vec::from_iter(trial.accuracy.iter().flat_map(accuracy_lines));
    if let Some(tokens) = trial.projected_tokens() {
        let items = counted(trial.of_items, "item");
        let tokens = HumanCount(tokens);
        let mut line = format!("Projected for {items}: about {tokens} tokens");
        if let Some(cost) = trial.projected_cost().total() {
            line += &format!(" and {cost}");
        }
        lines.push(line);
    }
    lines.push(format!(
        "To draw the same items again, add --seed {}.",
        trial.seed
    ));
    let reminder = "This was a trial, and nothing was kept. Leave out --trial to run the quest.";
    lines.push(reminder.to_owned());
    lines
}
