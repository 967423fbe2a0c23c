//! The `.git` that an agent or a command finds beside its files: a clone that borrows the user's
//! objects and has no remote. It is a handful of small files, written afresh at every move, so no
//! hook, setting or stash passes from one attempt to the next.

use std::fs;
use std::io;
use std::path::Path;

use super::store::ATTRIBUTES;
use super::work_tree::WorkTree;
use crate::platform::remove_tree;
use crate::{Error, Result};

/// Where git keeps the submodules that `setup` may have fetched.
const SUBMODULES: &str = "modules";

impl WorkTree {
    /// Writes a `.git` in which the base is checked out.
    pub(super) fn write_clone(&self) -> Result<()> {
        let store = &self.store;
        let config =
            store.core_config(false) + "[user]\n\tname = reins\n\temail = reins@localhost\n";
        let alternates = format!("{}\n", store.objects.display());
        let branch = format!("{}\n", self.base());
        let mut files = vec![
            ("HEAD", b"ref: refs/heads/work\n".as_slice()),
            ("refs/heads/work", branch.as_bytes()),
            ("packed-refs", store.tags()),
            ("config", config.as_bytes()),
            ("objects/info/alternates", alternates.as_bytes()),
            ("info/attributes", ATTRIBUTES.as_bytes()),
            ("info/exclude", &store.config.excludes),
        ];
        let shallow = store.shallow();
        files.extend(shallow.as_deref().map(|shallow| ("shallow", shallow)));

        let folder = self.root().join(".git");
        let write = || -> io::Result<()> {
            empty(&folder)?;
            for (name, content) in files {
                let path = folder.join(name);
                fs::create_dir_all(path.parent().unwrap_or(&folder))?;
                fs::write(path, content)?;
            }
            copy_with_time(&self.index(), &folder.join("index"))
        };
        write().map_err(|error| Error::file("write", &folder, &error))
    }
}

fn empty(folder: &Path) -> io::Result<()> {
    match folder.symlink_metadata() {
        Ok(found) if found.is_dir() => {}
        Ok(_) => return fs::remove_file(folder),
        Err(_) => return Ok(()),
    }
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        if entry.file_name() != SUBMODULES {
            remove_tree(&entry.path())?;
        }
    }
    Ok(())
}

/// Git tells by an index's time which files may have changed in the second that it was written.
fn copy_with_time(from: &Path, to: &Path) -> io::Result<()> {
    fs::copy(from, to)?;
    let copy = fs::File::options().write(true).open(to)?;
    copy.set_modified(from.metadata()?.modified()?)
}
