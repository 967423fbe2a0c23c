//! `reins recheck`.

use std::fmt::Write;

use super::wording::counted;
use super::{Exit, Output, SharedArgs};
use crate::value::text;
use crate::{Interrupt, Rechecked, Result};

pub fn run(shared: &SharedArgs, out: &mut Output) -> Result<Exit> {
    let mut session = shared.open_session()?;
    session.stop_on(Interrupt::on_signal());
    let rechecked = session.recheck()?;
    if shared.json {
        out.json(&rechecked)?;
    } else {
        out.line(describe(&rechecked))?;
    }
    Ok(Exit::found_if(!rechecked.broken.is_empty()))
}

/// One line, and then each item that no longer holds.
pub fn describe(rechecked: &Rechecked) -> String {
    let items = counted(rechecked.items, "item");
    let tip = rechecked.tip.get(..12).unwrap_or_default();
    if rechecked.broken.is_empty() {
        return format!("Rechecked {items} on the tip, {tip}, and all hold.");
    }
    let mut lines = format!("Rechecked {items} on the tip, {tip}. These no longer hold:");
    for broken in &rechecked.broken {
        let feedback = broken.feedback.replace('\n', "\n  ");
        let _ = write!(lines, "\n  {}: {feedback}", broken.key);
    }
    lines.push_str("\nTo have one done again, run `reins redo --key KEY`.");
    text::escape_controls(&lines).into_owned()
}
