//! The commits that a Log names, as the quest's repository has them. Git need not be there.

use std::fmt::Write;

use tempfile::TempDir;

use super::Records;
use crate::Result;
use crate::eval::{Answer, Question};
use crate::gate::Candidate;
use crate::load::Documents;
use crate::repository::{ObjectStore, UserRepository};
use crate::turn::Attempt;
use crate::value::Value;

/// Reads the commits of a quest on a repository. [`Records::commits`] makes one.
#[derive(Debug, Default)]
pub struct Commits {
    /// None if there is no git, or no repository where the quest says.
    store: Option<(ObjectStore, TempDir)>,
}

/// How an attempt's commit compares with what the attempt recorded.
pub(super) enum CommitCheck {
    Agrees,
    Missing,
    Differs(String),
}

impl Records {
    /// What gives the diffs of attempts. For a quest with no repository it costs nothing.
    pub fn commits(&mut self) -> Result<Commits> {
        let folder = self.places.folder().to_owned();
        let Some(log) = self.existing()? else {
            return Ok(Commits::default());
        };
        let (Some(_), Some(edition)) = (log.tip()?, log.edition()?) else {
            return Ok(Commits::default());
        };
        let sources = log
            .documents(&edition.gate)?
            .zip(log.documents(&edition.turn)?);
        let store = sources.and_then(|(gate, turn)| {
            let settings = Documents::stored(gate, turn).ok()?.quest.settings;
            let user = UserRepository::find(&folder.join(settings.repository?.path)).ok()?;
            let scratch = TempDir::with_prefix("reins-").ok()?;
            Some((ObjectStore::throwaway(user, scratch.path()).ok()?, scratch))
        });
        Ok(Commits { store })
    }
}

impl Commits {
    /// The change that `attempt` made, as a unified diff, if it made one. Where git cannot give it,
    /// it has the lines that the Log recorded, with none around them.
    pub fn diff(&self, attempt: &Attempt) -> Option<String> {
        let Candidate { commit, parent, .. } = Candidate::among(&attempt.answers)?;
        let from_git = self.store().and_then(|it| it.patch(&parent, &commit).ok());
        from_git.or_else(|| recorded_change(attempt).map(as_diff))
    }

    /// Compares the commit of `attempt`, if it has one, with its recorded parent and change.
    pub(super) fn check(&self, attempt: &Attempt) -> Option<CommitCheck> {
        let Candidate { commit, parent, .. } = Candidate::among(&attempt.answers)?;
        let Some(store) = self.store() else {
            return Some(CommitCheck::Missing);
        };
        let Ok(Some(parents)) = store.parents(&commit) else {
            return Some(CommitCheck::Missing);
        };
        if parents != [parent.clone()] {
            let why = format!("its commit {commit} does not have {parent} as its only parent");
            return Some(CommitCheck::Differs(why));
        }
        let Some(recorded) = recorded_change(attempt) else {
            return Some(CommitCheck::Agrees);
        };
        let Ok(difference) = store.difference(&parent, &commit) else {
            return Some(CommitCheck::Missing);
        };
        Some(if difference.map(Value::from).as_ref() == Some(recorded) {
            CommitCheck::Agrees
        } else {
            CommitCheck::Differs(format!(
                "its commit {commit} is not the change that was judged"
            ))
        })
    }

    fn store(&self) -> Option<&ObjectStore> {
        self.store.as_ref().map(|(store, _)| store)
    }
}

fn recorded_change(attempt: &Attempt) -> Option<&Value> {
    match attempt.answers.get(&Question::Change)? {
        Answer::Value(change) => Some(change),
        Answer::Explained { .. } | Answer::Trouble(_) => None,
    }
}

fn as_diff(change: &Value) -> String {
    let mut diff = String::new();
    for file in change.field("files").as_list().unwrap_or_default() {
        let path = file.field("path");
        let _ = writeln!(
            diff,
            "diff --git a/{path} b/{path}\n--- a/{path}\n+++ b/{path}"
        );
        for (sign, lines) in [('-', "removed lines"), ('+', "added lines")] {
            for line in file.field(lines).as_list().unwrap_or_default() {
                let _ = writeln!(diff, "{sign}{line}");
            }
        }
    }
    diff
}
