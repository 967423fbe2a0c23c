//! The phrases that several commands share: counts, tallies and entries.

use std::fmt::Display;

use crate::Tally;
use crate::runner::Review;
use crate::turn::{Entry, Mark, State};

/// How many root causes are shown.
const MAX_ROOT_CAUSES: usize = 5;

/// Such as `1 item` and `3 items`.
pub fn counted(count: impl TryInto<u64> + Copy + Display, noun: &str) -> String {
    match count.try_into() {
        Ok(1) => format!("{count} {noun}"),
        _ => format!("{count} {noun}s"),
    }
}

/// Every line of `text`, moved in by four spaces.
pub fn indented(text: &str) -> String {
    format!("    {}", text.replace('\n', "\n    "))
}

/// The states that have items, such as `TODO 3, PASS 1`.
pub fn brief_tally(tally: &Tally) -> String {
    let mut parts = Vec::new();
    for state in State::ALL {
        let count = tally.in_state(state);
        if count > 0 {
            parts.push(format!("{state} {count}"));
        }
    }
    parts.join(", ")
}

/// A line for the passes by attempt number and one for the commonest root causes, if any.
pub fn passes_and_causes(tally: &Tally) -> Vec<String> {
    let passes: Vec<String> = tally
        .passes()
        .iter()
        .map(|(attempt, count)| format!("{count} on attempt {attempt}"))
        .collect();
    let causes: Vec<String> = tally
        .root_causes()
        .into_iter()
        .take(MAX_ROOT_CAUSES)
        .map(|(cause, count)| format!("{cause} ({count})"))
        .collect();

    let mut lines = Vec::new();
    if !passes.is_empty() {
        lines.push(format!("Passes: {}", passes.join(", ")));
    }
    if !causes.is_empty() {
        lines.push(format!("Commonest root causes: {}", causes.join(", ")));
    }
    lines
}

/// A line for each way in which the Log differs from the item files.
pub fn out_of_step(stale: u64, unscanned: u64) -> Vec<String> {
    let mut lines = Vec::new();
    if stale > 0 {
        let items = counted(stale, "locked item");
        lines.push(format!(
            "Stale: {items} whose row has changed since. `reins export --to` marks them."
        ));
    }
    if unscanned > 0 {
        let rows = counted(unscanned, "row");
        lines.push(format!("Not yet scanned: {rows}. `reins scan` adds them."));
    }
    lines
}

/// An entry in one line, such as `acme, attempt 3: FAIL, locked as DONE`.
pub fn headline(key: &str, attempt_number: u32, entry: &Entry) -> String {
    let state = entry.state;
    if let Some(review) = &entry.review {
        return format!("{key}: {}", Review::from(review));
    }
    match &entry.mark {
        Some(Mark::Drawn) => return format!("{key}: drawn for a sample"),
        Some(Mark::Redo { by }) => return format!("{key}: opened for a new round by {by}"),
        None => {}
    }
    if entry.attempt.is_none() {
        return format!("{key}: now {state}");
    }

    let outcome = match (entry.verdict(), entry.trouble()) {
        (Some(verdict), _) => verdict.outcome.to_string(),
        (None, Some(trouble)) => format!("{} trouble", trouble.kind.name()),
        (None, None) => "not judged".to_owned(),
    };
    let mut headline = format!("{key}, attempt {attempt_number}: {outcome}");
    // "PASS, locked as PASS" would say it twice.
    if !state.is_open() && state.name() != outcome {
        headline += &format!(", locked as {state}");
    }
    headline
}

/// An entry's feedback or trouble, to go under its [`headline`].
pub fn explanation(entry: &Entry) -> Option<String> {
    if let Some(verdict) = entry.judged().and_then(|attempt| attempt.verdict.as_ref())
        && verdict.root_cause.is_some()
    {
        return Some(indented(&verdict.feedback()));
    }
    entry.trouble().map(|trouble| indented(&trouble.detail))
}
