//! The folders that a quest's attempts are worked and judged in, which are reused.
//!
//! Each has a numbered slot with a file lock. A slot's `state.json` is there only while its files
//! are as that says, so one whose run died has none, and is made anew.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::git::ObjectId;
use super::store::{ObjectStore, write_if_other};
use super::work_tree::WorkTree;
use crate::value::Text;
use crate::{Error, Result};

/// How long a holder's workspace waits for the holder's next item, before others may have it.
const RESERVED_FOR: Duration = Duration::from_secs(60 * 60);

/// What a folder is for. The two are never exchanged, as an agent may have left anything in one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FolderKind {
    Workspace,
    Checkout,
}

/// Whom a workspace is kept for, between two commands.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Claim {
    /// The item whose work it holds.
    pub key: Option<Text>,
    pub holder: Option<String>,
}

/// What is known of the files in a slot.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct SlotState {
    /// The folder in the slot that has the files and their index. It has a new name each time that
    /// it is made, since a git that a dead run started may still be writing to the old one.
    pub generation: String,
    /// What it was prepared for, if it has been.
    pub preparation: Option<Text>,
    /// The ignored folders that were made to prepare it.
    pub prepared: Vec<String>,
    pub submodules: Vec<String>,
    /// The commit that the files are a change to.
    pub base: ObjectId,
    pub claim: Claim,
}

/// A slot that this process has locked.
#[derive(Debug)]
pub(super) struct Slot {
    pub folder: PathBuf,
    lock: File,
}

/// All the folders of one quest.
#[derive(Clone, Debug)]
pub struct Pool {
    store: Arc<ObjectStore>,
    folder: PathBuf,
}

impl Pool {
    /// The pool in `folder`, whose files come from `store`.
    pub fn new(store: Arc<ObjectStore>, folder: &Path) -> Self {
        Self {
            store,
            folder: folder.to_owned(),
        }
    }

    /// A folder that nobody is using: that of `holder` if there is one, or else the first. If it
    /// was prepared for anything but `preparation`, it is emptied.
    pub fn take(
        &self,
        kind: FolderKind,
        preparation: &str,
        holder: Option<&str>,
    ) -> Result<WorkTree> {
        let is_own = |claim: &Claim| holder.is_some() && claim.holder.as_deref() == holder;
        let own = self.workspaces_where(|claim| claim.key.is_none() && is_own(claim));
        let mut folders = own.chain((1..).map(|number| self.slot_folder(kind, number)));
        loop {
            let folder = folders.next().unwrap_or_default();
            let is_free = || {
                read_state(&folder).is_none_or(|SlotState { claim, .. }| {
                    claim.key.is_none() && (is_own(&claim) || !is_reserved(&folder, &claim))
                })
            };
            if is_free()
                && let Some(slot) = Slot::try_lock(&folder)?
                && is_free()
            {
                let state = read_state(&folder)
                    .filter(|state| state.preparation.as_deref() == Some(preparation));
                let mut tree = WorkTree::new(self.store.clone(), slot, state)?;
                tree.state.claim = Claim::default();
                return Ok(tree);
            }
        }
    }

    /// The workspace that is kept for the item `key`, if one is.
    pub fn claimed(&self, key: &str) -> Result<Option<WorkTree>> {
        let is_for_key = |claim: &Claim| claim.key.as_deref() == Some(key);
        for folder in self.workspaces_where(is_for_key) {
            let slot = Slot::lock(&folder)?;
            if let Some(state) = read_state(&folder).filter(|state| is_for_key(&state.claim)) {
                let files = WorkTree::new(self.store.clone(), slot, Some(state))?;
                // If its folder was removed, it has been made anew and holds nothing.
                return Ok(Some(files).filter(|files| !files.base().is_empty()));
            }
        }
        Ok(None)
    }

    /// Keeps no workspace for anybody any longer.
    pub fn release_all(&self) -> Result<()> {
        for folder in self.workspaces_where(|claim| *claim != Claim::default()) {
            Slot::lock(&folder)?.forget();
        }
        Ok(())
    }

    fn workspaces_where(&self, matches: impl Fn(&Claim) -> bool) -> impl Iterator<Item = PathBuf> {
        (1..)
            .map(|number| self.slot_folder(FolderKind::Workspace, number))
            .take_while(|folder| folder.exists())
            .filter(move |folder| read_state(folder).is_some_and(|state| matches(&state.claim)))
    }

    fn slot_folder(&self, kind: FolderKind, number: usize) -> PathBuf {
        let kind = match kind {
            FolderKind::Workspace => "workspace",
            FolderKind::Checkout => "checkout",
        };
        self.folder.join(format!("{kind}-{number}"))
    }
}

impl Slot {
    fn lock(folder: &Path) -> Result<Self> {
        let file = lock_file(folder)?;
        file.lock()
            .map_err(|error| Error::file("lock", folder, &error))?;
        Ok(Self::locked(folder, file))
    }

    fn try_lock(folder: &Path) -> Result<Option<Self>> {
        let file = lock_file(folder)?;
        match file.try_lock() {
            Ok(()) => Ok(Some(Self::locked(folder, file))),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(Error::file("lock", folder, &error)),
        }
    }

    fn locked(folder: &Path, lock: File) -> Self {
        Self {
            folder: folder.to_owned(),
            lock,
        }
    }

    /// Says that the files are about to change, and are not to be trusted until [`Slot::save`].
    pub fn forget(&self) {
        fs::remove_file(state_file(&self.folder)).ok();
    }

    pub fn save(&self, state: &SlotState) -> Result<()> {
        let json = serde_json::to_vec(state).unwrap_or_default();
        write_if_other(&state_file(&self.folder), &json)
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        // A child that is being started just now has a copy of the file, which would keep the lock.
        self.lock.unlock().ok();
    }
}

fn lock_file(folder: &Path) -> Result<File> {
    fs::create_dir_all(folder)
        .and_then(|()| File::create(folder.join("lock")))
        .map_err(|error| Error::file("write in", folder, &error))
}

fn state_file(folder: &Path) -> PathBuf {
    folder.join("state.json")
}

fn read_state(folder: &Path) -> Option<SlotState> {
    serde_json::from_slice(&fs::read(state_file(folder)).ok()?).ok()
}

fn is_reserved(folder: &Path, claim: &Claim) -> bool {
    let saved = state_file(folder)
        .metadata()
        .and_then(|file| file.modified());
    let age = saved.ok().and_then(|saved| saved.elapsed().ok());
    claim.holder.is_some() && age.is_none_or(|age| age < RESERVED_FOR)
}
