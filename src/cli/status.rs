//! `reins status`.

use serde::Serialize;

use super::r#loop::cost::CostFigures;
use super::wording::{out_of_step, passes_and_causes};
use super::{Exit, Output, SharedArgs, notice};
use crate::runner::Records;
use crate::{Result, State, Tally};

#[derive(clap::Args)]
pub struct Args {
    /// Exit with 1 unless there are items and every one passed, as its row now stands
    #[arg(long)]
    check: bool,
}

/// What `--json` prints.
#[derive(Serialize)]
struct StatusJson<'a> {
    #[serde(flatten)]
    tally: &'a Tally,
    /// Left out until reins has called a model.
    #[serde(flatten)]
    cost: Option<&'a CostFigures>,
    /// How many rows of the quest's files the Log does not have yet, if there are any.
    #[serde(skip_serializing_if = "Option::is_none")]
    unscanned: Option<u64>,
}

pub fn run(args: Args, shared: &SharedArgs, out: &mut Output) -> Result<Exit> {
    let mut tally = Tally::default();
    // `None` if the item files could not be read.
    let mut unscanned = Some(0);
    if let Some(mut records) = shared.open_records_if_any()? {
        unscanned = compare_with_files(&mut records, args.check);
        tally = records.status()?;
    }

    let cost = CostFigures::of_log(&tally);
    if shared.json {
        out.json(&StatusJson {
            tally: &tally,
            cost: cost.as_ref(),
            unscanned: unscanned.filter(|rows| *rows > 0),
        })?;
    } else {
        for (name, count) in tally.by_state() {
            out.line(format_args!("{name:<8} {count}"))?;
        }
        out.lines(out_of_step(tally.stale(), unscanned.unwrap_or(0)))?;
        out.lines(passes_and_causes(&tally))?;
        out.lines(cost.map(|cost| cost.line()))?;
    }

    let passed = tally.in_state(State::Pass);
    let total = tally.total();
    let is_in_step = tally.stale() == 0 && unscanned == Some(0);
    let all_passed = passed > 0 && passed == total && is_in_step;
    if !args.check || all_passed {
        return Ok(Exit::Done);
    }
    out.flush_all()?;
    let also = if is_in_step {
        ""
    } else {
        ", and the Log is not in step with the item files"
    };
    notice(format_args!("{passed} of {total} items passed{also}."));
    Ok(Exit::Found)
}

/// As [`Records::compare_with_files`], which gives the number of rows not yet scanned. If the
/// files cannot be read it warns and gives `None`, since the Log can be shown without them.
pub fn compare_with_files(records: &mut Records, thorough: bool) -> Option<u64> {
    match records.compare_with_files(thorough) {
        Ok(unscanned) => Some(unscanned),
        Err(error) => {
            notice(format_args!(
                "warning: the items were not compared with their files: {error}"
            ));
            None
        }
    }
}
