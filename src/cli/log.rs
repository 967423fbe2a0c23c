//! `reins log`.

use serde::Serialize;

use super::wording::{explanation, headline, indented};
use super::{Exit, Output, SharedArgs};
use crate::Result;
use crate::eval::Answers;
use crate::gate::{Fact, Outcome, Verdict};
use crate::runner::{Commits, Review, StoredEntry};
use crate::turn::{Cost, Driver, Mark, ModelCall, Script, Stamp, State, Tokens, TroubleKind};
use crate::value::Value;

#[derive(clap::Args)]
pub struct Args {
    /// Show only this item's attempts, with their prompts
    #[arg(long, allow_hyphen_values = true)]
    key: Option<String>,
    /// Show what people did in place of the attempts: decisions, draws for a sample and redos
    #[arg(long)]
    decisions: bool,
}

pub fn run(args: Args, shared: &SharedArgs, out: &mut Output) -> Result<Exit> {
    let with_prompts = args.key.is_some();
    let mut show = |commits: &Commits, key: &str, stored: StoredEntry| {
        if args.decisions && stored.entry()?.is_turn() {
            Ok(())
        } else if args.decisions && shared.json {
            show_decision_as_json(key, &stored, out)
        } else if shared.json {
            show_as_json(key, &stored, out)
        } else {
            show_as_text(key, &stored, with_prompts, commits, out)
        }
    };

    if let Some(key) = &args.key {
        let mut records = shared.open_records()?;
        let commits = records.commits()?;
        let item = records.item(key)?;
        for stored in item.links {
            show(&commits, &item.key, stored)?;
        }
    } else if let Some(mut records) = shared.open_records_if_any()? {
        let commits = records.commits()?;
        records.each_entry(|key, stored| show(&commits, key, stored))?;
    }
    Ok(Exit::Done)
}

fn show_as_text(
    key: &str,
    stored: &StoredEntry,
    with_prompts: bool,
    commits: &Commits,
    out: &mut Output,
) -> Result<()> {
    let entry = stored.entry()?;
    let headline = headline(key, stored.turn, &entry);
    out.line(format_args!("{}  {headline}", entry.stamp.time))?;

    if let Some(attempt) = &entry.attempt {
        let author = attempt.model.as_deref().or(entry.driver.map(Driver::name));
        show_part("by", author, out)?;
        if attempt.calls.iter().any(|call| call.cost.is_some()) {
            show_part("cost", Some(&attempt.cost().to_string()), out)?;
        }
        if with_prompts {
            show_part("system", attempt.system.as_deref(), out)?;
            show_part("prompt", attempt.prompt.as_deref(), out)?;
        }
        show_part("reply", attempt.reply.as_deref(), out)?;
    }
    if let Some(decision) = entry.review.as_ref().filter(|decision| decision.corrects) {
        let attempt = decision.judged.as_deref();
        show_part(
            "correction",
            attempt.and_then(|it| it.reply.as_deref()),
            out,
        )?;
    }
    if let Some(attempt) = entry.judged() {
        show_part("commit", attempt.commit().as_deref(), out)?;
        show_part("diff", commits.diff(attempt).as_deref(), out)?;
    }
    out.lines(explanation(&entry))
}

/// Shows `text`, if there is any, with a bar before each line after its first.
fn show_part(label: &str, text: Option<&str>, out: &mut Output) -> Result<()> {
    let Some(text) = text else {
        return Ok(());
    };
    let text = text.trim_end().replace('\n', "\n  | ");
    out.line(indented(&format!("{label}: {text}")))
}

/// An attempt, as `--json` prints it.
#[derive(Serialize)]
struct AttemptJson<'a> {
    key: &'a str,
    turn: u32,
    driver: Option<Driver>,
    model: Option<&'a str>,
    system: Option<&'a str>,
    prompt: Option<&'a str>,
    reply: Option<&'a str>,
    commit: Option<crate::Text>,
    verdict: Option<Outcome>,
    root_cause: Option<&'a str>,
    facts: Option<&'a [Fact]>,
    trouble: Option<TroubleKind>,
    detail: Option<&'a str>,
    state: State,
    tries: u32,
    tokens: Tokens,
    cost: Cost,
    calls: &'a [ModelCall],
    answers: &'a Answers,
    answers_before: &'a Answers,
    scripts: &'a [Script],
    judged_again: bool,
    stamp: &'a Stamp,
    hash: &'a str,
}

/// An entry with no attempt, such as a review, is passed over.
fn show_as_json(key: &str, stored: &StoredEntry, out: &mut Output) -> Result<()> {
    let entry = stored.entry()?;
    let Some(attempt) = &entry.attempt else {
        return Ok(());
    };
    let verdict = entry.verdict();
    let trouble = entry.trouble();
    out.json(&AttemptJson {
        key,
        turn: stored.turn,
        driver: entry.driver,
        model: attempt.model.as_deref(),
        system: attempt.system.as_deref(),
        prompt: attempt.prompt.as_deref(),
        reply: attempt.reply.as_deref(),
        commit: attempt.commit(),
        verdict: verdict.map(|verdict| verdict.outcome),
        root_cause: verdict.and_then(|verdict| verdict.root_cause.as_deref()),
        facts: verdict.map(|verdict| verdict.facts.as_slice()),
        trouble: trouble.map(|trouble| trouble.kind),
        detail: trouble.map(|trouble| trouble.detail.as_str()),
        state: entry.state,
        tries: entry.tries,
        tokens: attempt.tokens,
        cost: attempt.cost(),
        calls: &attempt.calls,
        answers: &attempt.answers,
        answers_before: &attempt.answers_before,
        scripts: &attempt.scripts,
        judged_again: attempt.judged_again,
        stamp: &entry.stamp,
        hash: &stored.hash,
    })
}

/// What a person did, as `--decisions --json` prints it.
#[derive(Serialize)]
struct DecisionJson<'a> {
    key: &'a str,
    /// `review`, `sample` or `redo`.
    action: &'static str,
    by: Option<&'a str>,
    review: Option<Review>,
    /// The answer that the gate judged for the decision, and its verdict.
    submission: Option<&'a Value>,
    #[serde(flatten)]
    verdict: Option<&'a Verdict>,
    stamp: &'a Stamp,
    hash: &'a str,
}

fn show_decision_as_json(key: &str, stored: &StoredEntry, out: &mut Output) -> Result<()> {
    let entry = stored.entry()?;
    let (action, by) = match (&entry.review, &entry.mark) {
        (Some(decision), _) => ("review", Some(decision.by.as_str())),
        (_, Some(Mark::Redo { by })) => ("redo", Some(by.as_str())),
        _ => ("sample", None),
    };
    out.json(&DecisionJson {
        key,
        action,
        by,
        review: entry.review.as_ref().map(Review::from),
        submission: entry.judged().and_then(|it| it.submission.as_ref()),
        verdict: entry.judged().and_then(|it| it.verdict.as_ref()),
        stamp: &entry.stamp,
        hash: &stored.hash,
    })
}
