//! `reins status`, and how a tally is worded.

use super::{Exit, Out, Shared, notice};
use crate::Result;
use crate::log::Tally;
use crate::turn::State;

/// How many root causes are shown.
const COMMONEST: usize = 5;

#[derive(clap::Args)]
pub struct Args {
    /// Exit with 1 unless there are items and every one passed
    #[arg(long)]
    check: bool,
}

pub fn run(args: Args, shared: &Shared, out: &mut Out) -> Result<Exit> {
    let tally = shared.log()?.map(|mut log| log.tally()).transpose()?.unwrap_or_default();
    if shared.json {
        out.json(&tally)?;
    } else {
        for (name, count) in tally.by_state() {
            out.line(format_args!("{name:<8} {count}"))?;
        }
        analysis(&tally).try_for_each(|line| out.line(line))?;
    }
    let all_passed = tally.total() > 0 && tally.in_state(State::Pass) == tally.total();
    if args.check && !all_passed {
        out.finish()?;
        notice(format_args!("{} of {} items passed.", tally.in_state(State::Pass), tally.total()));
    }
    Ok(Exit::found_if(args.check && !all_passed))
}

/// Such as `TODO 3, PASS 1`.
pub(super) fn in_brief(tally: &Tally) -> String {
    let counts = State::ALL.into_iter().map(|state| (state, tally.in_state(state))).filter(|(_, count)| *count > 0);
    counts.map(|(state, count)| format!("{state} {count}")).collect::<Vec<_>>().join(", ")
}

/// The passes by attempt number and the commonest root causes, if there are any.
pub(super) fn analysis(tally: &Tally) -> impl Iterator<Item = String> {
    let passes: Vec<_> =
        tally.passes().iter().map(|(attempt, count)| format!("{count} on attempt {attempt}")).collect();
    let causes = tally.root_causes().into_iter().take(COMMONEST).map(|(cause, count)| format!("{cause} ({count})"));
    let lists = [("Passes", passes), ("Commonest root causes", causes.collect())];
    lists.into_iter().filter(|(_, list)| !list.is_empty()).map(|(title, list)| format!("{title}: {}", list.join(", ")))
}
