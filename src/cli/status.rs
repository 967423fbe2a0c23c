//! `reins status`.

use serde::Serialize;

use super::accuracy::accuracy_lines;
use super::r#loop::cost::CostFigures;
use super::wording::{out_of_step, passes_and_causes};
use super::{Exit, Output, SharedArgs, notice};
use crate::runner::{Accuracy, Records};
use crate::{Estimate, Result, ReviewCounts, State, Tally};

#[derive(clap::Args)]
pub struct Args {
    /// Exit with 1 unless there are items and every one passed, as its row now stands, and none
    /// was rejected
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
    /// Left out unless the quest has `truth`.
    #[serde(skip_serializing_if = "Option::is_none")]
    accuracy: Option<&'a Accuracy>,
    /// How many requests are in pending batches, if any are.
    #[serde(skip_serializing_if = "Option::is_none")]
    batched: Option<u64>,
    /// How many rows of the quest's files the Log does not have yet, if there are any.
    #[serde(skip_serializing_if = "Option::is_none")]
    unscanned: Option<u64>,
    /// Absent until people have decided anything, or a sample has been drawn.
    #[serde(skip_serializing_if = "Option::is_none")]
    reviews: Option<ReviewsJson>,
    #[serde(skip_serializing_if = "Option::is_none")]
    estimate: Option<Estimate>,
}

#[derive(Serialize)]
struct ReviewsJson {
    decided: u64,
    #[serde(flatten)]
    counts: ReviewCounts,
}

pub fn run(args: Args, shared: &SharedArgs, out: &mut Output) -> Result<Exit> {
    let mut tally = Tally::default();
    let mut accuracy = None;
    // `None` if the item files could not be read.
    let mut unscanned = Some(0);
    let mut batches = Vec::new();
    if let Some(mut records) = shared.open_records_if_any()? {
        unscanned = compare_with_files(&mut records, args.check);
        tally = records.status()?;
        accuracy = records.accuracy()?;
        batches = records.batches()?;
    }

    let batched = batches
        .iter()
        .map(|it| it.requests)
        .reduce(u64::saturating_add);
    let cost = CostFigures::of_log(&tally);
    let counts = tally.reviews();
    if shared.json {
        let decided = counts.decided();
        let says_more = decided > 0 || counts.waiting != tally.in_state(State::Review);
        out.json(&StatusJson {
            reviews: says_more.then_some(ReviewsJson { decided, counts }),
            estimate: tally.estimate(),
            tally: &tally,
            cost: cost.as_ref(),
            accuracy: accuracy.as_ref(),
            batched,
            unscanned: unscanned.filter(|rows| *rows > 0),
        })?;
    } else {
        for (name, count) in tally.by_state() {
            out.line(format_args!("{name:<8} {count}"))?;
        }
        out.lines(describe_reviews(counts))?;
        out.lines(tally.estimate().map(describe_estimate))?;
        out.lines(out_of_step(tally.stale(), unscanned.unwrap_or(0)))?;
        out.lines(passes_and_causes(&tally))?;
        out.lines(cost.map(|cost| cost.line()))?;
        out.lines(accuracy.iter().flat_map(accuracy_lines))?;
        out.lines(batched.map(super::batches::pending_line))?;
    }

    let passed = tally
        .in_state(State::Pass)
        .saturating_sub(tally.disputed_passes());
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

fn describe_reviews(counts: ReviewCounts) -> Option<String> {
    let ReviewCounts {
        waiting,
        accepted,
        corrected,
        rejected,
        ..
    } = counts;
    match counts.decided() {
        0 if waiting == 0 => None,
        0 => Some(format!("Reviews: {waiting} waiting, 0 decided.")),
        decided => Some(format!(
            "Reviews: {waiting} waiting, {decided} decided \
             ({accepted} accepted, {corrected} corrected, {rejected} rejected)."
        )),
    }
}

fn describe_estimate(estimate: Estimate) -> String {
    let passes = estimate.passes as f64;
    format!(
        "Sample: {} of {} wrong ({:.1}%, 95% interval {:.1}% to {:.1}%). \
         So about {} of the {passes} PASS items are wrong (from {} to {}).",
        estimate.wrong,
        estimate.sampled,
        estimate.rate * 100.0,
        estimate.low * 100.0,
        estimate.high * 100.0,
        estimate.wrong_passes,
        (estimate.low * passes).floor(),
        (estimate.high * passes).ceil(),
    )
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
