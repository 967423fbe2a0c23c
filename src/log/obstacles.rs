//! Why open items cannot be taken, for when nothing else is left to do.

use std::fmt;

use super::lease::LeaseState;
use super::store::{Access, SqlRow};
use super::waits::{ITS_REPLY, ITS_SOURCE};
use super::{Log, damaged};
use crate::Result;
use crate::turn::State;
use crate::value::Text;

/// How many obstacles of each kind are read.
const MAX_READ: i64 = 1000;
/// How many are given.
const MAX_GIVEN: usize = 20;

/// What keeps an open item from being worked on.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Obstacle {
    /// It comes after an item that is not finished.
    Needs {
        /// The item that waits.
        key: Text,
        /// The item that it waits on.
        needs: Text,
        /// Where that one stands.
        state: State,
    },
    /// The answer or the text that it was made from is gone, or its task is ticked or gone.
    Withdrawn {
        /// The item.
        key: Text,
    },
    /// Its request is in a batch, which has been paid for.
    Batched {
        /// The item.
        key: Text,
    },
    /// It was claimed with no time limit.
    Held {
        /// The item.
        key: Text,
        /// The name that it was claimed under, if any.
        holder: Option<Text>,
    },
}

impl Obstacle {
    /// Whether it goes away once another obstacle has.
    fn follows_from_another(&self) -> bool {
        matches!(self, Self::Needs { state, .. } if state.is_open())
    }
}

impl fmt::Display for Obstacle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Needs { key, needs, state } => {
                let decision = match state {
                    State::Pass | State::Skipped => ", but was rejected",
                    State::Review => " and not accepted",
                    _ => "",
                };
                write!(f, "{key} waits on {needs}, which is {state}{decision}")
            }
            Self::Withdrawn { key } => {
                write!(f, "{key} is withdrawn, as its source no longer has it")
            }
            Self::Batched { key } => write!(f, "{key} waits for the reply of a batch"),
            Self::Held { key, holder } => match holder {
                Some(holder) => write!(f, "{key} is held by {holder}"),
                None => write!(f, "{key} is claimed"),
            },
        }
    }
}

/// Selects what [`read_wait`] reads, for the unmet waits of `items i`.
const UNMET: &str = "SELECT c.key, w.needs, nc.key, n.state
    FROM items i CROSS JOIN waits w CROSS JOIN contents c
        LEFT JOIN items n ON n.id = w.needs LEFT JOIN contents nc ON nc.id = w.needs
    WHERE w.item = i.id AND w.met = 0 AND c.id = i.id";

impl Log {
    /// Something that this item waits on, if there is anything.
    pub(crate) fn first_wait(&mut self, id: i64) -> Result<Option<Obstacle>> {
        let sql = format!("{UNMET} AND i.id = ?1 LIMIT 1");
        self.transaction(Access::Read, |log| {
            Ok(log.query(&sql, &[id.into()], read_wait)?.pop())
        })
    }

    /// The first few obstacles, with causes before their consequences.
    pub(crate) fn obstacles(&mut self) -> Result<Vec<Obstacle>> {
        let held = "SELECT c.key, coalesce((SELECT holder FROM claims WHERE item = i.id), '')
                    FROM items i CROSS JOIN contents c
                    WHERE i.state = 'TODO' AND i.lease = ?1 AND c.id = i.id
                    ORDER BY i.rank LIMIT ?2";
        let parked =
            format!("{UNMET} AND i.state = 'TODO' AND i.lease = ?1 ORDER BY i.rank LIMIT ?2");
        let values = |state: LeaseState| [state.column().into(), MAX_READ.into()];
        let mut obstacles = self.transaction(Access::Read, |log| {
            let mut found = log.query(held, &values(LeaseState::Claimed), read_held)?;
            found.extend(log.query(&parked, &values(LeaseState::Parked), read_wait)?);
            Ok(found)
        })?;
        obstacles.sort_by_key(Obstacle::follows_from_another);
        obstacles.truncate(MAX_GIVEN);
        Ok(obstacles)
    }
}

fn read_held(mut row: SqlRow) -> Result<Obstacle> {
    let key = row.text()?.into();
    let holder = row.text()?;
    Ok(Obstacle::Held {
        key,
        holder: (!holder.is_empty()).then(|| holder.into()),
    })
}

fn read_wait(mut row: SqlRow) -> Result<Obstacle> {
    let key = row.text()?.into();
    match row.number()? {
        ITS_SOURCE => return Ok(Obstacle::Withdrawn { key }),
        ITS_REPLY => return Ok(Obstacle::Batched { key }),
        _ => {}
    }
    let needs = row.text()?.into();
    let name = row.text()?;
    let state = State::ALL.into_iter().find(|state| state.name() == name);
    let state = state.ok_or_else(|| damaged(format!("item {needs} is in an unknown state")))?;
    Ok(Obstacle::Needs { key, needs, state })
}
