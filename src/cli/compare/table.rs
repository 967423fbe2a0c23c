//! A comparison for a person: a column for each run, and then where they differ.

use std::time::Duration;

use indicatif::{HumanCount, HumanDuration};

use crate::cli::accuracy::brief;
use crate::cli::wording::{counted, indented};
use crate::runner::{ComparedRun, Comparison, DisputedItem, RunDifference, State};
use crate::value::text;

/// How many of the items on which the runs disagree are shown.
const MAX_DISPUTED_SHOWN: usize = 10;
/// Stands for a figure that a run does not have.
const NO_FIGURE: &str = "-";

pub fn lines(comparison: &Comparison) -> Vec<String> {
    let Comparison { sample, seed, .. } = comparison;
    let items = counted(comparison.of_items, "item");
    let mut lines = vec![
        format!("{sample} of {items}, drawn with --seed {seed}. In brackets are 95% intervals."),
        String::new(),
    ];
    lines.extend(aligned(&rows(comparison)));
    lines.push(String::new());
    lines.extend(comparison.differences.iter().map(difference_line));
    lines.push(String::new());
    lines.extend(disagreement_lines(comparison));
    lines
}

/// Each row has its heading, and then a cell for each run. One with no figures is left out.
fn rows(comparison: &Comparison) -> Vec<Vec<String>> {
    type Cell = fn(&ComparedRun) -> Option<String>;
    let rows: [(&str, Cell); _] = [
        ("", |run| Some(run.name.clone())),
        ("passed", |run| {
            share(run.passed, run.worked, run.passed_interval?)
        }),
        ("passed and right", |run| {
            share(run.right?, run.labelled, run.right_interval?)
        }),
        ("passed but wrong", |run| Some(run.wrong?.to_string())),
        ("attempts", |run| Some(HumanCount(run.attempts).to_string())),
        ("tokens", |run| {
            let about = if run.tokens_estimated { "about " } else { "" };
            Some(format!("{about}{}", HumanCount(run.tokens)))
        }),
        ("right per 1,000 tokens", |run| {
            let [low, high] = run.right_per_1000_tokens_interval?;
            Some(format!(
                "{:.2} ({low:.2} to {high:.2})",
                run.right_per_1000_tokens?
            ))
        }),
        ("cost", |run| Some(run.cost.to_string())),
        ("cost of a right answer", |run| {
            let cost = run.cost_of_a_right_answer;
            cost.is_worth_showing().then(|| cost.to_string())
        }),
        ("time", |run| duration(run.seconds)),
        ("projected cost", |run| Some(run.projected_cost.to_string())),
        ("projected time", |run| duration(run.projected_seconds?)),
    ];
    let mut table = Vec::new();
    for (heading, cell) in rows {
        let cells: Vec<_> = comparison.runs.iter().map(cell).collect();
        if cells.iter().any(Option::is_some) {
            let mut row = vec![heading.to_owned()];
            row.extend(
                cells
                    .into_iter()
                    .map(|it| it.unwrap_or_else(|| NO_FIGURE.to_owned())),
            );
            table.push(row);
        }
    }
    table
}

/// Such as `45/50, 90% (79 to 96)`.
fn share(count: u64, of: u64, interval: [f64; 2]) -> Option<String> {
    let percent = 100.0 * count as f64 / of as f64;
    let [low, high] = interval.map(|end| 100.0 * end);
    (of > 0).then(|| format!("{count}/{of}, {percent:.0}% ({low:.0} to {high:.0})"))
}

fn duration(seconds: f64) -> Option<String> {
    if seconds < 120.0 {
        return Some(format!("{seconds:.1} s"));
    }
    Some(HumanDuration(Duration::try_from_secs_f64(seconds).ok()?).to_string())
}

fn aligned(rows: &[Vec<String>]) -> Vec<String> {
    let width_of = |column: usize| rows.iter().map(|row| row[column].chars().count()).max();
    let line = |row: &Vec<String>| {
        let mut line = String::new();
        for (column, cell) in row.iter().enumerate() {
            let width = width_of(column).unwrap_or(0);
            line += &format!("{cell:width$}   ");
        }
        line.trim_end().to_owned()
    };
    rows.iter().map(line).collect()
}

fn difference_line(difference: &RunDifference) -> String {
    let RunDifference {
        runs,
        alone,
        measure,
        p,
        ..
    } = difference;
    let (ahead, behind) = if alone[0] >= alone[1] { (0, 1) } else { (1, 0) };
    let finding = if difference.within_noise {
        format!(
            "{} against {}: the difference is within noise.",
            runs[ahead], runs[behind]
        )
    } else {
        format!("{} is better than {}.", runs[ahead], runs[behind])
    };
    let p = if *p < 0.001 {
        "p < 0.001".to_owned()
    } else {
        format!("p = {p:.3}")
    };
    let split = format!("{} to {}", alone[ahead], alone[behind]);
    let succeeded = if *measure == "right" {
        "got right"
    } else {
        "passed"
    };
    format!("{finding}\n  The items that only one of them {succeeded} split {split} ({p}).")
}

fn disagreement_lines(comparison: &Comparison) -> Vec<String> {
    let disputed = &comparison.disagreements;
    let mut lines = vec![match disputed.len() {
        0 => "They disagree on no item.".to_owned(),
        count @ ..=MAX_DISPUTED_SHOWN => format!("They disagree on {}:", counted(count, "item")),
        count => format!("They disagree on {count} items, all of which --json lists. The first:"),
    }];
    for item in disputed.iter().take(MAX_DISPUTED_SHOWN) {
        lines.extend(disputed_item_lines(item, &comparison.runs));
    }
    lines
}

fn disputed_item_lines(disputed: &DisputedItem, runs: &[ComparedRun]) -> Vec<String> {
    let mut lines = vec![format!("{}: {}", disputed.key, brief(&disputed.item))];
    for (run, result) in runs.iter().zip(&disputed.runs) {
        let mut line = format!("{}: {}", text::escape_controls(&run.name), result.state);
        if let Some(submission) = &result.submission {
            line += &format!(" {}", brief(submission));
        }
        if let (Some(is_right), State::Pass) = (result.right, result.state) {
            line += if is_right { ", right" } else { ", wrong" };
        }
        lines.push(indented(&line));
    }
    let truth = disputed.truth.iter().map(brief);
    lines.extend(truth.map(|truth| indented(&format!("the right answer: {truth}"))));
    lines
}
