//! The driver for an agent's Stop hook: each time the agent stops, its work is judged and it is
//! given more.

use super::manual::Next;
use super::session::Session;
use crate::gate::Ruling;
use crate::turn::TroubleKind;
use crate::{ErrorKind, Result};

impl Session {
    /// Submits `reply` for the item that `holder` has, if it has one, and claims what it is to do
    /// next. After a FAIL that is the same item. `None` means that the agent may stop.
    pub fn hand_over(&mut self, holder: &str, reply: &str) -> Result<Option<Next>> {
        let Some(key) = self.held_by(holder)? else {
            return self.next_as(holder, None);
        };
        let submitted = match self.submit_as(holder, Some(&key), reply) {
            Ok(submitted) => submitted,
            // Someone else has concluded the item or taken it, or it has to wait again.
            Err(error) if matches!(error.kind, ErrorKind::Locked | ErrorKind::Busy) => {
                (self.records.notify)(&format!("Nothing was judged: {}.", error.cause));
                return self.next_as(holder, None);
            }
            Err(error) => return Err(error),
        };
        (self.records.notify)(&format!("{key}: {}", submitted.ruling));
        if matches!(submitted.ruling, Ruling::Verdict(_)) || !self.is_in_trouble(&key)? {
            return self.next_as(holder, None);
        }

        // Trouble costs no try, so nothing else would end it. Such items wait behind all others.
        self.release(&key)?;
        match self.next_as(holder, None)? {
            Some(next) if self.is_in_trouble(&next.key)? => {
                self.release(&next.key)?;
                Ok(None)
            }
            next => Ok(next),
        }
    }

    /// Whether the item's last attempt met trouble that a fresh start would not mend.
    fn is_in_trouble(&mut self, key: &str) -> Result<bool> {
        let entries = self.records.log()?.known_item(key)?.entries()?;
        let trouble = entries.last().and_then(|entry| entry.trouble());
        Ok(trouble.is_some_and(|it| matches!(it.kind, TroubleKind::Item | TroubleKind::Service)))
    }
}
