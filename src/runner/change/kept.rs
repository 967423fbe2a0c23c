//! The workspaces of `next` and `submit`, which are kept for an item from one command to the next.

use std::path::PathBuf;

use super::attempt::{change_to_retry, is_conflict};
use super::tip::Tip;
use super::{RepositoryRun, wait_for};
use crate::interrupt::BlockingRuntime;
use crate::log::{Log, StoredItem};
use crate::repository::{Claim, FolderKind, Snapshot, unblocked};
use crate::turn::{Entry, current_round};
use crate::{Error, ErrorKind, Result};

impl RepositoryRun<'_> {
    /// The workspace that is kept for `item`, which is made ready if there is none. A `holder`
    /// takes it over. There is none where the reply is the change.
    pub fn kept_workspace(
        self,
        log: &mut Log,
        blocking: &BlockingRuntime,
        item: &StoredItem,
        holder: Option<&str>,
    ) -> Result<Option<PathBuf>> {
        if self.writes_reply() {
            return Ok(None);
        }
        let mut files = match self.repository.pool.claimed(&item.key)? {
            Some(files) => files,
            None => {
                let tip = self.read_tip(log)?.usable()?;
                let failed = change_to_retry(current_round(&item.entries()?));
                let (files, _) = wait_for(blocking, async {
                    let files = self
                        .take_folder(FolderKind::Workspace, &tip, holder)
                        .await?;
                    self.start_work(files, &tip, failed.as_ref()).await
                })?;
                files
            }
        };
        let holder = holder.map(str::to_owned);
        files.put_back(Claim {
            key: Some(item.key.clone()),
            holder: holder.or_else(|| files.claim().holder.clone()),
        })?;
        Ok(Some(files.root().to_owned()))
    }

    /// What is in the workspace that is kept for the item `key`, or why that cannot be read.
    pub(super) fn snapshot_kept(self, key: &str) -> Result<Result<Snapshot, String>> {
        let files = self.repository.pool.claimed(key)?.ok_or_else(|| {
            Error::of(
                ErrorKind::Usage,
                format!("item {key} has no workspace, so there is no change to submit"),
                "Get one with `reins next`, and make the change there.",
            )
        })?;
        Ok(files.snapshot().map_err(|error| error.cause))
    }

    /// Has the workspace that is kept for the item `key` follow an entry. A lock frees it. After a
    /// FAIL or a conflict it is made ready for the next try, unless it has changed since it was
    /// `submitted`.
    pub(super) async fn follow_entry(
        self,
        key: &str,
        entry: &Entry,
        submitted: Option<Snapshot>,
        tip: &Tip,
    ) -> Result<()> {
        let Some(mut files) = self.repository.pool.claimed(key)? else {
            return Ok(());
        };
        let claim = files.claim().clone();
        if !entry.state.is_open() {
            return files.put_back(Claim { key: None, ..claim });
        }
        if tip.fault.is_some() || (entry.verdict().is_none() && !is_conflict(entry)) {
            return Ok(());
        }

        let (now, files) = unblocked(move || Ok((files.snapshot().ok(), files))).await?;
        if now.map(|it| it.tree) != submitted.map(|it| it.tree) {
            return Ok(());
        }
        let failed = change_to_retry(std::slice::from_ref(entry));
        let (mut files, _) = self.start_work(files, tip, failed.as_ref()).await?;
        files.put_back(claim)
    }
}
