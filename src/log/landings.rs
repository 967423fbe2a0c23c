//! The commits that have been a repository quest's tip. The last of them is the tip now.
//!
//! A landing is written in the transaction of the entry that makes it, and only onto the tip that
//! the entry's commit was judged on. A base is any other tip: HEAD at first, or a person's choice.

use super::store::{Access, SqlRow, StoreError};
use super::{Commit, Log, damaged, to_json};
use crate::Result;
use crate::eval::{Answer, Question};
use crate::gate::{Candidate, changed_paths};
use crate::turn::Attempt;
use crate::value::Text;

/// The `item` of a row that is a base. Its `number` is 1 if a person chose it, and else 0.
const NO_ITEM: i64 = 0;

/// A commit that an entry makes the tip.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Landing {
    /// The id of the entry's item.
    pub item: i64,
    /// The entry's number in that item's chain.
    pub number: u32,
    pub commit: Text,
    /// The tip that it was judged on.
    pub parent: Text,
    /// The files that it changes.
    pub paths: Vec<Text>,
}

/// One move of the tip.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum TipMove {
    Base { commit: Text, time: Text },
    Landing(Landing),
}

/// The tip, and the base that it descends from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RecordedTip {
    pub commit: Text,
    pub base: Text,
    /// Whether it is only where HEAD happened to be, and nothing has been tried on it.
    pub is_provisional: bool,
}

impl Landing {
    /// The landing of `attempt`'s commit by this entry, if it has one and the gate allowed it.
    pub(crate) fn of(item: i64, number: u32, attempt: &Attempt) -> Option<Self> {
        let Candidate { commit, parent, .. } = Candidate::among(&attempt.answers)?;
        let Answer::Value(change) = attempt.answers.get(&Question::Change)? else {
            return None;
        };
        attempt.is_allowed().then(|| Self {
            item,
            number,
            commit,
            parent,
            paths: changed_paths(change),
        })
    }
}

impl TipMove {
    /// The commit that became the tip.
    pub fn commit(&self) -> &Text {
        match self {
            Self::Base { commit, .. } | Self::Landing(Landing { commit, .. }) => commit,
        }
    }
}

impl Log {
    /// The tip, once there is a base.
    pub fn tip(&mut self) -> Result<Option<RecordedTip>> {
        self.transaction(Access::Read, Self::current_tip)
    }

    fn current_tip(&mut self) -> Result<Option<RecordedTip>, StoreError> {
        let sql = "SELECT l.tip, b.tip, CAST(CASE WHEN l.item = 0 AND l.number = 0
                       AND NOT EXISTS (SELECT 1 FROM entries) THEN 1 ELSE 0 END AS BIGINT)
                   FROM landings l CROSS JOIN landings b
                   WHERE l.id = (SELECT max(id) FROM landings) AND b.id = l.base";
        let read = |mut row: SqlRow| {
            Ok(RecordedTip {
                commit: row.text()?.into(),
                base: row.text()?.into(),
                is_provisional: row.flag()?,
            })
        };
        Ok(self.query(sql, &[], read)?.pop())
    }

    /// Makes `commit` the tip, provided that the tip is still `from`. Says whether it was.
    /// `is_chosen` is whether a person named the commit.
    pub(crate) fn set_base(
        &mut self,
        commit: &str,
        from: Option<&str>,
        is_chosen: bool,
        time: &str,
    ) -> Result<bool> {
        let sql = "INSERT INTO landings (id, base, item, number, tip, parent, paths, time)
                   SELECT count(*) + 1, count(*) + 1, ?1, ?4, ?2, '', '[]', ?3 FROM landings";
        self.transaction(Access::Exclusive, |log| {
            let tip = log.current_tip()?.map(|tip| tip.commit);
            if tip.as_deref() != from {
                return Ok(false);
            }
            let chosen = i64::from(is_chosen).into();
            log.execute(sql, &[NO_ITEM.into(), commit.into(), time.into(), chosen])?;
            Ok(true)
        })
    }

    /// Every move of the tip, oldest first.
    pub fn tip_moves(&mut self) -> Result<Vec<TipMove>> {
        let sql = "SELECT item, number, tip, parent, paths, time FROM landings ORDER BY id";
        self.transaction(Access::Read, |log| log.query(sql, &[], read_move))
    }

    /// A number that changes whenever an item is added or corrected.
    pub(crate) fn items_version(&mut self) -> Result<i64> {
        let sql = "SELECT CAST(coalesce(sum(revision + 1), 0) AS BIGINT) FROM items";
        self.transaction(Access::Read, |log| {
            Ok(log.numbers(sql, &[])?.pop().unwrap_or_default())
        })
    }

    /// Clears the flag of each commit that would land on another tip than it was judged on.
    pub(super) fn refuse_if_tip_moved(
        &mut self,
        commits: &[&Commit],
        still_hold: &mut [bool],
    ) -> Result<(), StoreError> {
        if !any_lands(commits) {
            return Ok(());
        }
        let mut tip = self.current_tip()?.map(|tip| tip.commit);
        for (commit, holds) in commits.iter().zip(still_hold) {
            if let Some(landing) = commit.landing() {
                *holds &= tip.as_ref() == Some(&landing.parent);
                if *holds {
                    tip = Some(landing.commit.clone());
                }
            }
        }
        Ok(())
    }

    /// Makes a commit the tip. Its parent must be the tip now.
    pub(super) fn land(&mut self, landing: &Landing) -> Result<(), StoreError> {
        let sql = "INSERT INTO landings (id, base, item, number, tip, parent, paths, time)
                   SELECT id + 1, base, ?1, ?2, ?3, tip, ?5, '' FROM landings
                   WHERE id = (SELECT max(id) FROM landings) AND tip = ?4";
        let paths = to_json(&landing.paths)?;
        let values = [
            landing.item.into(),
            landing.number.into(),
            landing.commit.as_str().into(),
            landing.parent.as_str().into(),
            paths.as_str().into(),
        ];
        if self.execute(sql, &values)? == 0 {
            return Err(damaged("a commit was to land on what is not the tip").into());
        }
        Ok(())
    }
}

/// The transaction that `commits` need. Those that move the tip take turns.
pub(super) fn access_for(commits: &[&Commit]) -> Access {
    if any_lands(commits) {
        Access::Exclusive
    } else {
        Access::Durable
    }
}

fn any_lands(commits: &[&Commit]) -> bool {
    commits.iter().any(|commit| commit.landing().is_some())
}

fn read_move(mut row: SqlRow) -> Result<TipMove> {
    let item = row.number()?;
    let number = row.number()?;
    let commit = row.text()?.into();
    let parent = row.text()?.into();
    let paths = serde_json::from_str(row.text()?)
        .map_err(|error| damaged(format!("a landing cannot be read ({error})")))?;
    if item == NO_ITEM {
        let time = row.text()?.into();
        return Ok(TipMove::Base { commit, time });
    }
    Ok(TipMove::Landing(Landing {
        item,
        number,
        commit,
        parent,
        paths,
    }))
}
