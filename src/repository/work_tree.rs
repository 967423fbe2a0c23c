//! The files of a workspace or a checkout. Their index is kept outside them, so nothing that runs
//! there can mark a file as unchanged.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::difference::REPOSITORY;
use super::git::{Git, ObjectId, fields, lossy};
use super::pool::{Claim, FolderKind, Slot, SlotState};
use super::store::ObjectStore;
use crate::platform::{real_path, remove_tree};
use crate::value::Text;
use crate::{Error, ErrorKind, Result};

/// How many paths a message names.
const MAX_NAMED: usize = 5;
/// How many paths fit on any command line.
const MAX_ARGUMENTS: usize = 100;

/// A folder of the [`Pool`](super::Pool), which is this process's until it is dropped. It is
/// reused only if it is [put back](Self::put_back).
#[derive(Debug)]
pub struct WorkTree {
    pub(super) store: Arc<ObjectStore>,
    slot: Slot,
    pub(super) state: SlotState,
    root: PathBuf,
}

impl WorkTree {
    /// The files that `state` describes, or with none an empty folder.
    pub(super) fn new(
        store: Arc<ObjectStore>,
        slot: Slot,
        state: Option<SlotState>,
    ) -> Result<Self> {
        let mut tree = Self {
            store,
            slot,
            state: state.unwrap_or_default(),
            root: PathBuf::new(),
        };
        tree.root = tree.root_of_generation();
        if tree.state.generation.is_empty() || !tree.is_in_place() {
            tree.start_over()?;
        }
        Ok(tree)
    }

    /// The top folder of the files.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// The commit that the files are a change to. It is empty before the first move.
    pub fn base(&self) -> &ObjectId {
        &self.state.base
    }

    /// Whom it is kept for.
    pub fn claim(&self) -> &Claim {
        &self.state.claim
    }

    /// The ignored folders that were made to prepare it.
    pub fn prepared_folders(&self) -> &[String] {
        &self.state.prepared
    }

    /// Whether it has been [prepared](Self::mark_prepared).
    pub fn is_prepared(&self) -> bool {
        self.state.preparation.is_some()
    }

    /// Throws all the files away.
    pub fn start_over(&mut self) -> Result<()> {
        self.slot.forget();
        let folder = &self.slot.folder;
        let failed = |error| Error::file("write in", folder, &error);
        for entry in fs::read_dir(folder).map_err(failed)?.flatten() {
            if entry.file_name() != "lock" {
                // What cannot be removed only takes up room.
                remove_tree(&entry.path()).ok();
            }
        }
        let generation = tempfile::Builder::new().prefix("").tempdir_in(folder);
        let generation = generation.map_err(failed)?.keep();
        self.state = SlotState {
            generation: lossy(
                generation
                    .file_name()
                    .unwrap_or_default()
                    .as_encoded_bytes(),
            ),
            ..SlotState::default()
        };
        self.root = self.root_of_generation();
        fs::create_dir(&self.root).map_err(failed)
    }

    /// Makes the files those of `commit`, and removes all others but the prepared folders. A
    /// workspace also keeps its ignored files, so that builds stay warm.
    pub fn move_to(&mut self, commit: &str, kind: FolderKind) -> Result<()> {
        self.discard_submodule_edits()?;
        self.check_out(commit)?;
        self.state.base = commit.into();
        self.write_clone()?;

        let prepared = &self.state.prepared;
        let kept = prepared
            .iter()
            .map(|it| format!("--exclude=/{}/", escaped(it)));
        let ignored_too = (kind == FolderKind::Checkout).then_some("-x");
        self.git("clean")?
            .arg("-ffdq")
            .args(ignored_too)
            .args(kept)
            .run()?;
        if !prepared.iter().all(|it| self.root.join(it).is_dir()) {
            self.state.preparation = None;
        }
        Ok(())
    }

    /// Makes the files those of `tree`, as a change to the base that is not even staged.
    pub fn apply(&mut self, tree: &str) -> Result<()> {
        self.check_out(tree)?;
        let unstage = self.git("read-tree")?.args(["--reset", self.base()]);
        unstage.run().map(drop)
    }

    fn check_out(&mut self, tree: &str) -> Result<()> {
        self.slot.forget();
        let git = self.git("read-tree")?;
        git.args(["--reset", "-u", tree]).run().map(drop)
    }

    /// Takes the files as prepared for `preparation`, and notes the folders that this made.
    pub fn mark_prepared(&mut self, preparation: Text) -> Result<()> {
        let listed = self.git("ls-files")?.args(["-z", "--exclude-standard"]);
        let left = listed.args(["--others", "--modified"]).run()?;
        if !left.is_empty() {
            let left: Vec<_> = fields(&left).take(MAX_NAMED).map(lossy).collect();
            return Err(Error::of(
                ErrorKind::Document,
                format!(
                    "`setup` left files that git does not ignore: {}",
                    left.join(", ")
                ),
                "Add them to .git/info/exclude, or have `setup` leave them alone.",
            ));
        }

        let listed = self.git("ls-files")?.args(["-z", "--stage"]);
        let listed = listed.args(["--others", "--directory"]).run()?;
        self.state.prepared.clear();
        self.state.submodules.clear();
        for entry in fields(&listed) {
            if let Some(folder) = entry.strip_suffix(b"/") {
                self.state.prepared.push(lossy(folder));
            } else if entry.starts_with(REPOSITORY.as_bytes())
                && let Some((_, path)) = lossy(entry).split_once('\t')
            {
                self.state.submodules.push(path.to_owned());
            }
        }
        self.state.preparation = Some(preparation);
        Ok(())
    }

    /// The tracked files at or under `paths` that have changed since the last move.
    pub fn modified_among(&self, paths: &[PathBuf]) -> Result<Vec<String>> {
        let mut modified = Vec::new();
        for paths in paths.chunks(MAX_ARGUMENTS) {
            let listed = self.git("ls-files")?.args(["-z", "--modified", "--"]);
            modified.extend(fields(&listed.args(paths).run()?).map(lossy));
        }
        Ok(modified)
    }

    /// Leaves the folder for the next user, or for the one that `claim` names.
    pub fn put_back(&mut self, claim: Claim) -> Result<()> {
        self.state.claim = claim;
        self.slot.save(&self.state)
    }

    /// Git on these files, with the store's settings and the index that is kept outside them.
    pub(super) fn git(&self, verb: &'static str) -> Result<Git> {
        if !self.is_in_place() {
            return Err(Error::of(
                ErrorKind::Io,
                format!("{} was removed or replaced", self.root.display()),
                "Run the command again.",
            ));
        }
        // Only a git of ours takes this lock, and no other process has the slot.
        fs::remove_file(self.index().with_extension("lock")).ok();
        let git = self.store.git_in(&self.root, verb);
        Ok(git
            .env("GIT_WORK_TREE", &self.root)
            .env("GIT_INDEX_FILE", self.index()))
    }

    pub(super) fn index(&self) -> PathBuf {
        self.slot.folder.join(&self.state.generation).join(".index")
    }

    /// It has the name of the user's folder, which some tools take for the project's.
    fn root_of_generation(&self) -> PathBuf {
        let name = self.store.user.root.file_name();
        let generation = self.slot.folder.join(&self.state.generation);
        generation.join(name.unwrap_or("repository".as_ref()))
    }

    /// Whether the folder is still there. Cleaning through a link in its place could wipe anything.
    fn is_in_place(&self) -> bool {
        let real = real_path(&self.root);
        real.is_ok_and(|real| real == self.root && real.is_dir())
    }
}

/// A path as a gitignore pattern that matches nothing else.
fn escaped(path: &str) -> String {
    let mut pattern = String::new();
    for c in path.chars() {
        if matches!(c, '*' | '?' | '[' | '\\' | ' ') {
            pattern.push('\\');
        }
        pattern.push(c);
    }
    pattern
}
