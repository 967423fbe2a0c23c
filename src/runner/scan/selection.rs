//! Logs that hold only some of a quest's items, picked to be tried again.
//!
//! Any Log but the quest's default one is such a *selection* if it is first filled from something
//! other than the front matter's files. Adding those unasked could have them all paid for twice.

use crate::Result;
use crate::log::Log;

/// Marks a Log that has scanned any of the front matter's files, and so takes whatever they gain.
pub(super) const FOLLOWS: &str = "front matter";
/// Marks a Log that was first filled with items to try again, and so takes no others unasked.
pub(super) const SELECTION: &str = "selection";

pub(super) fn keeps_to_a_selection(log: &mut Log) -> Result<bool> {
    Ok(log.has_mark(SELECTION)? && !log.has_mark(FOLLOWS)?)
}
