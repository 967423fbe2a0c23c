//! `reins redo`.

use super::export::parse_state;
use super::signals::{stop_on_signal, unless_interrupted};
use super::wording::counted;
use super::{Exit, Output, SharedArgs, notice};
use crate::Result;
use crate::runner::{Redo, Redone, State};

#[derive(clap::Args)]
pub struct Args {
    /// This item, even if a person corrected it. It may be repeated
    #[arg(long, allow_hyphen_values = true)]
    key: Vec<String>,
    /// Only the items in this state, or in any of several, as in DONE,BLOCKED
    #[arg(long, value_parser = parse_state, value_delimiter = ',')]
    state: Vec<State>,
    /// Only the items that people rejected
    #[arg(long)]
    rejected: bool,
    /// Only the stale items, which then take their rows as they are now
    #[arg(long)]
    changed: bool,
    /// Only the answers that today's gate would FAIL
    #[arg(long)]
    failing: bool,
    /// Say what would be opened, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Who asks for it [default: the user's name]
    #[arg(long, value_name = "NAME")]
    by: Option<String>,
}

pub fn run(args: Args, shared: &SharedArgs, out: &mut Output) -> Result<Exit> {
    let redo = Redo {
        keys: args.key,
        states: args.state,
        rejected: args.rejected,
        changed: args.changed,
        failing: args.failing,
        dry_run: args.dry_run,
        by: args.by,
    };
    let mut session = shared.open_session()?;
    let interrupt = stop_on_signal(&mut session);
    let Some(redone) = unless_interrupted(session.redo(&redo), &interrupt)? else {
        return Ok(Exit::Interrupted);
    };

    if shared.json {
        out.json(&redone)?;
    } else {
        out.line(summary(&redone, redo.dry_run))?;
    }
    out.flush_all()?;
    if redone.corrected > 0 {
        let items = counted(redone.corrected, "corrected item");
        notice(format_args!(
            "Left {items} locked. Only --key redoes a correction."
        ));
    }
    if redone.unjudged > 0 {
        let answers = counted(redone.unjudged, "answer");
        notice(format_args!(
            "warning: the gate could not judge {answers}, which stay locked."
        ));
    }
    Ok(Exit::Done)
}

/// Such as `Opened 2 items: acme, choir.`
fn summary(redone: &Redone, is_dry_run: bool) -> String {
    let verb = if is_dry_run { "Would open" } else { "Opened" };
    let mut summary = format!("{verb} {}", counted(redone.opened, "item"));
    if !redone.keys.is_empty() {
        summary += &format!(": {}", redone.keys.join(", "));
    }
    if redone.opened > redone.keys.len() as u64 {
        summary += " and more";
    }
    summary + "."
}
