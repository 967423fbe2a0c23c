//! What an agent left in its workspace. The files decide, and not what it staged or committed.

use std::fs;

use super::git::{ObjectId, fields, lossy};
use super::work_tree::WorkTree;
use crate::gate::{Offence, OffenceKind};
use crate::platform::{real_path, remove_tree};
use crate::{Error, Result};

/// The files of a workspace at one moment.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Snapshot {
    /// The commit that they are a change to.
    pub base: ObjectId,
    pub tree: ObjectId,
    /// What was done that no tree can hold.
    pub offences: Vec<Offence>,
}

impl WorkTree {
    /// Stores every file that git does not ignore, and any other that the agent added by force.
    pub fn snapshot(&self) -> Result<Snapshot> {
        let has_own_index = self.has_own_index();
        let mut offences = self.edited_submodules()?;
        let added = self
            .git("add")?
            .args(["--all", "--ignore-errors"])
            .output()?;
        if !added.is_success() {
            let nested = self.repositories_without_commits()?;
            if nested.is_empty() {
                added.into_success()?;
            }
            offences.extend(nested);
        }
        if has_own_index {
            self.add_forced_files()?;
        }
        Ok(Snapshot {
            base: self.base().clone(),
            tree: self.git("write-tree")?.line()?,
            offences,
        })
    }

    /// Whether the agent's index may have changed since it was copied from ours.
    fn has_own_index(&self) -> bool {
        let written = |index| fs::metadata(index).and_then(|file| file.modified()).ok();
        written(self.root().join(".git/index")) != written(self.index())
    }

    fn add_forced_files(&self) -> Result<()> {
        let index = self.root().join(".git/index");
        if !index.is_file() {
            return Ok(());
        }
        let listed = self.git("ls-files")?.env("GIT_INDEX_FILE", index);
        let listed = listed.args(["-z", "--cached", "--ignored", "--exclude-standard"]);
        // An index that cannot be read, or names what is no file, adds nothing.
        let forced = listed.output()?.bytes;
        if !forced.is_empty() {
            let add = self.git("update-index")?;
            let add = add.args(["--add", "--remove", "-z", "--stdin"]);
            add.input(forced).output()?;
        }
        Ok(())
    }

    /// Git refuses to add these, and lists each as a folder.
    fn repositories_without_commits(&self) -> Result<Vec<Offence>> {
        let listed = self.git("ls-files")?;
        let listed = listed
            .args(["-z", "--others", "--exclude-standard"])
            .run()?;
        let folders = fields(&listed).filter_map(|path| path.strip_suffix(b"/"));
        let offence = |path| Offence {
            path: lossy(path),
            kind: OffenceKind::NestedRepository,
        };
        Ok(folders.map(offence).collect())
    }

    fn edited_submodules(&self) -> Result<Vec<Offence>> {
        let submodules = &self.state.submodules;
        if submodules.is_empty() {
            return Ok(Vec::new());
        }
        let listed = self.git("diff-index")?;
        let listed = listed.args(["-z", "--name-only", "--ignore-submodules=none"]);
        let listed = listed.args([self.base(), "--"]).args(submodules).run()?;
        let differing: Vec<_> = fields(&listed).map(lossy).collect();

        // Git does not look into a submodule that was never fetched.
        let has_stray_files = |path: &String| {
            let folder = self.root().join(path);
            let is_filled = fs::read_dir(&folder).is_ok_and(|mut files| files.next().is_some());
            is_filled && !folder.join(".git").exists()
        };
        let edited = submodules
            .iter()
            .filter(|path| differing.contains(path) || has_stray_files(path));
        let offence = |path: &String| Offence {
            path: path.clone(),
            kind: OffenceKind::Submodule,
        };
        Ok(edited.map(offence).collect())
    }

    /// Empties the submodules that were edited, which no move would put right. If there were any,
    /// the folder must be prepared again.
    pub(super) fn discard_submodule_edits(&mut self) -> Result<()> {
        for Offence { path, .. } in self.edited_submodules()? {
            let folder = self.root().join(path);
            if real_path(&folder).is_ok_and(|real| real == folder) {
                remove_tree(&folder).map_err(|error| Error::file("remove", &folder, &error))?;
            }
            self.state.preparation = None;
        }
        Ok(())
    }
}
