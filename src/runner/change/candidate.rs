//! From what an agent left to the commit that is judged.

use std::sync::Arc;

use super::tip::Tip;
use crate::Result;
use crate::gate::{Candidate, Offence};
use crate::repository::{Merged, ObjectId, ObjectStore, Snapshot, tree_of};
use crate::value::{Value, text};

/// How many offences an attempt records, and its feedback shows.
const MAX_OFFENCES: usize = 20;
const MAX_SUBJECT_LENGTH: usize = 68;

/// A change that has not been merged yet.
#[derive(Clone, Debug)]
pub(super) enum Work {
    /// What a workspace held.
    Left(Snapshot),
    /// That of an earlier attempt, to be judged again.
    Earlier(Candidate),
    /// A reply, as the file at this path from the repository's root.
    Written { path: String, content: String },
    /// That of a reply which cannot be read.
    Nothing,
}

/// A change as one commit on the tip.
#[derive(Clone, Debug)]
pub(super) struct MergedWork {
    pub candidate: Candidate,
    /// What rules read as `change`. It is null if the candidate has none.
    pub change: Value,
}

/// All that merging needs, so that it can be done on another thread.
pub(super) struct Merge {
    pub store: Arc<ObjectStore>,
    pub tip: Tip,
    pub message: String,
    /// The folders that `setup` makes.
    pub prepared: Vec<String>,
    /// Where refs keep commits, if they are to be kept.
    pub namespace: Option<String>,
}

impl Merge {
    /// Makes `work` one commit whose parent is the tip, and keeps that.
    pub fn of(&self, work: Work) -> Result<MergedWork> {
        let merged = self.merge(work)?;
        if let Some(namespace) = &self.namespace {
            self.store.user.keep(namespace, &merged.candidate.commit)?;
        }
        Ok(merged)
    }

    fn merge(&self, work: Work) -> Result<MergedWork> {
        let Self { store, message, .. } = self;
        let tip = &self.tip.commit;
        let Snapshot {
            base,
            tree,
            offences,
        } = self.snapshot_of(work)?;
        let own = store.commit(&tree, &base, message)?;
        if base == *tip {
            return self.examine(own, offences);
        }
        match store.merge(&own, tip)? {
            Merged::Tree(tree) => self.examine(store.commit(&tree, tip, message)?, offences),
            Merged::Conflict(paths) => Ok(MergedWork {
                candidate: Candidate {
                    commit: own,
                    parent: base,
                    conflicts: Some(paths),
                    ..Candidate::default()
                },
                change: Value::Null,
            }),
        }
    }

    fn snapshot_of(&self, work: Work) -> Result<Snapshot> {
        let tip = &self.tip.commit;
        let (base, tree) = match work {
            Work::Left(snapshot) => return Ok(snapshot),
            Work::Earlier(Candidate { commit, parent, .. }) => (parent, tree_of(&commit)),
            Work::Nothing => (tip.clone(), tree_of(tip)),
            Work::Written { path, content } => {
                (tip.clone(), self.store.with_file(tip, &path, &content)?)
            }
        };
        Ok(Snapshot {
            base,
            tree,
            offences: Vec::new(),
        })
    }

    /// Reads a commit on the tip. `offences` are those that its tree does not show.
    fn examine(&self, commit: ObjectId, mut offences: Vec<Offence>) -> Result<MergedWork> {
        let Self { store, tip, .. } = self;
        let with_lines = store.difference(&tip.commit, &commit)?;
        let too_large = with_lines.is_none();
        let difference = match with_lines {
            Some(difference) => difference,
            None => store.changed_files(&tip.commit, &commit)?,
        };
        let commits = [tip.commit.as_str(), &commit];
        for offence in tip
            .protection
            .offences(store, commits, &difference, &self.prepared)?
        {
            if !offences.contains(&offence) && offences.len() < MAX_OFFENCES {
                offences.push(offence);
            }
        }
        Ok(MergedWork {
            candidate: Candidate {
                commit,
                parent: tip.commit.clone(),
                conflicts: None,
                offences,
                too_large,
            },
            change: difference.into(),
        })
    }
}

/// The message of an item's commit: its task, or else its key, and the key again as a trailer.
pub(super) fn message_for(key: &str, item: &Value) -> String {
    let task = item
        .field("task")
        .as_text()
        .filter(|it| !text::is_blank(it));
    let subject = text::one_line(task.unwrap_or(key));
    let subject = text::truncate(&subject, MAX_SUBJECT_LENGTH);
    format!("{subject}\n\nReins-Item: {}\n", text::one_line(key))
}
