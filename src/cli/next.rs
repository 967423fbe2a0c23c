//! `reins next`.

use serde_json::json;

use super::signals::{stop_on_signal, unless_interrupted};
use super::wording::counted;
use super::{Exit, Output, SharedArgs, notice};
use crate::{Next, Obstacle, Result, Session, State};

#[derive(clap::Args)]
pub struct Args {
    /// Show this item instead of the first open one
    #[arg(long, allow_hyphen_values = true)]
    key: Option<String>,
    /// Keep the item from other agents and loops until its next submit: for 30 minutes at most,
    /// except on a repository
    #[arg(long)]
    claim: bool,
    /// Claim it under this name, which keeps it across a FAIL and is given it again
    #[arg(long = "as", value_name = "NAME")]
    holder: Option<String>,
    /// End the claim on the item that --key names, and show nothing
    #[arg(long, requires = "key", conflicts_with_all = ["claim", "holder"])]
    release: bool,
}

pub fn run(args: Args, shared: &SharedArgs, out: &mut Output) -> Result<Exit> {
    let key = args.key.as_deref();
    let mut session = shared.open_session()?;
    if let Some(key) = key.filter(|_| args.release) {
        session.release(key)?;
        notice(format_args!("Nobody has a claim on {key} now."));
        return Ok(Exit::Done);
    }

    let interrupt = stop_on_signal(&mut session);
    let result = match &args.holder {
        Some(holder) => session.next_as(holder, key),
        None => session.next(key, args.claim),
    };
    let Some(next) = unless_interrupted(result, &interrupt)? else {
        return Ok(Exit::Interrupted);
    };

    match next {
        Some(next) if shared.json => out.json(&next)?,
        Some(next) => show(&next, out)?,
        None => {
            let open = explain_no_prompt(&mut session, key)?;
            if shared.json {
                let mut answer = json!({"key": null});
                if open > 0 && key.is_none() {
                    answer["open"] = open.into();
                }
                out.json(&answer)?;
            }
        }
    }
    Ok(Exit::Done)
}

fn show(next: &Next, out: &mut Output) -> Result<()> {
    out.line(format_args!("key: {}\ntries: {}", next.key, next.tries))?;
    if let Some(workspace) = &next.workspace {
        out.line(format_args!("workspace: {}", workspace.display()))?;
    }
    for attachment in &next.attachments {
        out.line(format_args!("attachment: {}", attachment.file.display()))?;
    }
    if !next.system.is_empty() {
        out.line(format_args!("\n--- system ---\n{}", next.system))?;
    }
    out.line(format_args!("\n--- prompt ---\n{}", next.prompt))
}

/// Says on standard error why `next` gave nothing, and gives the number of open items.
pub fn explain_no_prompt(session: &mut Session, key: Option<&str>) -> Result<u64> {
    let open = session.status()?.in_state(State::Todo);
    notice(why_no_prompt(key, open));
    if key.is_none() {
        list_obstacles(&session.obstacles()?);
    }
    Ok(open)
}

/// Says on standard error what waits on what.
pub fn list_obstacles(obstacles: &[Obstacle]) {
    for obstacle in obstacles {
        notice(format_args!("  {obstacle}"));
    }
}

/// The next step for the first of `obstacles`, which the others may follow from.
pub fn help_past(obstacles: &[Obstacle]) -> &'static str {
    match obstacles.first() {
        Some(Obstacle::Held { .. }) => {
            "If its holder has gone, free it with `reins next --release --key KEY`."
        }
        Some(Obstacle::Batched { .. }) => {
            "`reins loop --batch` collects the replies. With --cancel-batches it frees the rest."
        }
        Some(Obstacle::Withdrawn { .. }) => {
            "To have it worked on, bring back its task or its text. In a chain, give that item of \
             the earlier quest an answer, with `reins review` or `reins redo`."
        }
        Some(Obstacle::Needs { state, .. }) if state.is_open() => {
            "`reins log` shows why that one is still open. Mend the cause, then run it again."
        }
        _ => "Decide on that one with `reins review`, or try it again with `reins redo --key KEY`.",
    }
}

fn why_no_prompt(key: Option<&str>, open: u64) -> String {
    match key {
        Some(key) => format!("There is no prompt for {key}. `reins log --key` shows why."),
        None if open == 0 => "No item is open. `reins status` shows the tally.".to_owned(),
        None => format!(
            "No item is free. Still open: {}, leased to others, waiting, set aside or in trouble.",
            counted(open, "item")
        ),
    }
}
