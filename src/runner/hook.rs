//! The driver for an agent's Stop hook: each time the agent stops, its work is judged and it is
//! given more.

use super::manual::{Next, Submitted};
use super::session::Session;
use crate::turn::TroubleKind;
use crate::{ErrorKind, Result};

/// What came of an agent's stopping.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct HandOver {
    /// What came of its work, if it had an item.
    pub submitted: Option<Submitted>,
    /// What it is to do next. After a FAIL that is the same item. With none, it may stop.
    pub next: Option<Next>,
}

impl Session {
    /// Submits `reply` for the item that `holder` has, if it has one, and claims what it is to do
    /// next.
    pub fn hand_over(&mut self, holder: &str, reply: &str) -> Result<HandOver> {
        let submitted = self.submit_held(holder, reply)?;
        let next = match &submitted {
            Some(Submitted { key, .. }) if self.is_in_trouble(key)? => {
                self.release(key)?;
                self.next_untroubled(holder)?
            }
            _ => self.next_as(holder, None)?,
        };
        Ok(HandOver { submitted, next })
    }

    fn submit_held(&mut self, holder: &str, reply: &str) -> Result<Option<Submitted>> {
        let Some(key) = self.held_by(holder)? else {
            return Ok(None);
        };
        match self.submit_as(holder, Some(&key), reply) {
            Ok(submitted) => {
                (self.records.notify)(&format!("{key}: {}", submitted.ruling));
                Ok(Some(submitted))
            }
            // Someone else has concluded the item or taken it, or it has to wait again.
            Err(error) if matches!(error.kind, ErrorKind::Locked | ErrorKind::Busy) => {
                (self.records.notify)(&format!("Nothing was judged: {}.", error.cause));
                Ok(None)
            }
            Err(error) => Err(error),
        }
    }

    /// Trouble costs no try, so an agent that was given such items would never stop. They wait
    /// behind all others.
    fn next_untroubled(&mut self, holder: &str) -> Result<Option<Next>> {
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
        Ok(trouble.is_some_and(|it| it.kind != TroubleKind::Conflict))
    }
}
