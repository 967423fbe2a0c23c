//! What a loop over a chain says of each quest.

use serde::Serialize;

use crate::Tally;
use crate::cli::wording::counted;
use crate::runner::{HeldBack, Progress, Stage, State};

/// A stage, as `--json` prints it.
#[derive(Serialize)]
pub struct StageJson<'a> {
    quest: String,
    status: &'a Tally,
    tokens: u64,
    answers: u64,
    held_back: &'a [HeldBack],
}

pub fn to_json(stage: &Stage) -> StageJson<'_> {
    StageJson {
        quest: stage.quest.display().to_string(),
        status: &stage.tally,
        tokens: stage.spent.tokens,
        answers: stage.answers(),
        held_back: &stage.held_back,
    }
}

/// For each quest, how many items got through it and which did not. A lone quest has no lines.
pub fn lines(stages: &[Stage]) -> Vec<String> {
    let mut lines = Vec::new();
    for stage in stages {
        let quest = stage.quest.display();
        let items = counted(stage.tally.total(), "item");
        lines.push(format!(
            "{quest}: {} of {items} got through",
            stage.answers()
        ));
        for HeldBack { why, count, keys } in &stage.held_back {
            let more = if *count > keys.len() as u64 {
                ", …"
            } else {
                ""
            };
            lines.push(format!("  {count} {why}: {}{more}", keys.join(", ")));
        }
        if stage.tally.stale() > 0 {
            lines.push(format!(
                "  `reins redo --changed --quest {quest}` opens the stale ones again."
            ));
        }
    }
    lines
}

/// How many items are open, in the whole chain if there is one.
pub fn open_items(progress: &Progress) -> u64 {
    let open = |tally: &Tally| tally.in_state(State::Todo);
    match progress.stages.as_slice() {
        [] => open(&progress.tally),
        stages => stages.iter().map(|stage| open(&stage.tally)).sum(),
    }
}
