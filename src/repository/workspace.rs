//! The folder in which a model makes its change.

use std::path::Path;
use std::sync::Arc;

use super::git::ObjectId;
use super::pool::Claim;
use super::snapshot::Snapshot;
use super::unblocked;
use super::work_tree::WorkTree;
use crate::Result;

/// A private clone of a quest's repository, for one attempt. Whatever is left in it is the
/// submission. Clones of this value share the folder.
#[derive(Clone, Debug)]
pub struct Workspace {
    files: Arc<WorkTree>,
    /// The commit or the tree that the attempt began with.
    start: ObjectId,
}

impl Workspace {
    pub(crate) fn new(files: WorkTree, start: ObjectId) -> Self {
        Self {
            files: Arc::new(files),
            start,
        }
    }

    /// The top folder of the clone.
    pub fn path(&self) -> &Path {
        self.files.root()
    }

    /// Whether its files differ from those that the attempt began with.
    #[doc(hidden)]
    pub async fn has_changed(&self) -> bool {
        let Self { files, start } = self.clone();
        let compare = move || {
            let Snapshot { tree, offences, .. } = files.snapshot()?;
            let difference = files.store.changed_files(&start, &tree)?;
            Ok(!offences.is_empty() || !difference.files.is_empty())
        };
        // Only a change can have made the files unreadable.
        unblocked(compare).await.unwrap_or(true)
    }

    /// Ends the attempt with what it left.
    pub(crate) fn finish(self) -> Result<Snapshot> {
        let snapshot = self.files.snapshot()?;
        self.abandon()?;
        Ok(snapshot)
    }

    /// Ends the attempt, and frees the folder for another. One that a model still has is not.
    pub(crate) fn abandon(self) -> Result<()> {
        match Arc::into_inner(self.files) {
            Some(mut files) => files.put_back(Claim::default()),
            None => Ok(()),
        }
    }
}
