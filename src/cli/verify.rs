//! `reins verify`.

use super::output::counted;
use super::{Exit, Out, Shared};
use crate::Result;
use crate::runner::{Mismatch, verify};

#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: Args, shared: &Shared, out: &mut Out) -> Result<Exit> {
    let found = verify(&mut shared.existing_log()?)?;
    let exit = Exit::found_if(!found.mismatches.is_empty());
    if shared.json {
        return out.json(&found).map(|()| exit);
    }
    for Mismatch { key, turn, why } in &found.mismatches {
        let attempt = turn.filter(|turn| *turn > 0).map(|turn| format!(", attempt {turn}")).unwrap_or_default();
        out.line(format_args!("{}{attempt}: {why}", key.as_deref().unwrap_or("The Log")))?;
    }
    let outcome = match (found.mismatches.len(), found.unlisted) {
        (0, _) => "no mismatch".to_owned(),
        (1, _) => "1 mismatch".to_owned(),
        (listed, 0) => format!("{listed} mismatches"),
        (listed, more) => format!("{listed} mismatches, and {more} more that are not listed"),
    };
    out.line(format_args!(
        "Replayed {} at {}: {outcome}.",
        counted(found.attempts, "attempt"),
        counted(found.items, "item")
    ))?;
    out.line(format_args!("Head: {}", found.head))?;
    out.line(match exit {
        Exit::Done => "Keep the head somewhere else. It stays the same until the Log changes.",
        _ => "Do not rely on what is named above. Compare the Log with a backup, or run those items in a new session.",
    })?;
    Ok(exit)
}
