//! A git repository, as a quest works on it.
//!
//! Three parties have a `.git`, and none is trusted with another's business. The user's is asked
//! where things are, and is given objects and refs. An agent's is written afresh for each attempt,
//! and its settings are never read. Everything that decides what a change is runs in a third, the
//! [`ObjectStore`], whose few settings reins wrote itself.
//!
//! | File | Holds |
//! |---|---|
//! | `git` | running git |
//! | `user` | the user's repository, and the quest's branch and refs in it |
//! | `store` | commits, merges and trees, with no files checked out |
//! | `difference` | what differs between two commits |
//! | `protection`, `links` | what a change may not do |
//! | `scripts` | the files that a command runs as code |
//! | `pool` | the folders that are reused, and who has each |
//! | `work_tree`, `clone`, `snapshot` | the files in one of them, and the `.git` beside them |
//! | `workspace` | the folder that a model is given |
//!
//! Every call blocks. Asynchronous code makes them through [`unblocked`].

mod clone;
mod difference;
mod exclude;
mod git;
mod links;
mod pool;
mod protection;
mod scripts;
mod snapshot;
mod store;
mod user;
mod work_tree;
mod workspace;

pub use git::{ObjectId, locates_git};
pub use links::Listing;
pub use pool::{Claim, FolderKind, Pool};
pub use protection::Protection;
pub use scripts::scripts_in;
pub use snapshot::Snapshot;
pub use store::{Merged, ObjectStore, tree_of};
pub use user::{Branch, UserRepository};
pub use work_tree::WorkTree;
pub use workspace::Workspace;

use crate::{Error, Result};

/// Does blocking `work` on another thread, so that the other jobs go on meanwhile.
pub async fn unblocked<T: Send + 'static>(
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    match tokio::task::spawn_blocking(work).await {
        Ok(result) => result,
        Err(error) => Err(Error::new(
            format!("work on the repository stopped: {error}"),
            "Report this as a bug.",
        )),
    }
}
