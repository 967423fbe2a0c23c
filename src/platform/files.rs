//! Replacing and removing files.

use std::fs;
use std::io;
use std::path::Path;

use tempfile::NamedTempFile;

use super::system::files::{make_removable, rename};

/// Puts `draft` in the place of `target` in one step, even while others are reading that. After a
/// failure the draft is gone.
pub fn replace(draft: NamedTempFile, target: &Path) -> io::Result<()> {
    let draft = draft.into_temp_path().keep()?;
    rename(&draft, target).inspect_err(|_| drop(fs::remove_file(&draft)))
}

/// Removes a file, or a folder with all in it, even parts that were made read-only. No link is
/// followed.
pub fn remove_tree(path: &Path) -> io::Result<()> {
    let found = path.symlink_metadata()?;
    // Windows removes a link to a folder as it does a folder.
    let remove = || match found.is_dir() || found.is_symlink() {
        true => fs::remove_dir_all(path),
        false => fs::remove_file(path),
    };
    let removed = remove();
    if removed.is_ok() || found.is_symlink() {
        return removed;
    }
    make_removable(path, &found)?;
    if found.is_dir() {
        for entry in fs::read_dir(path)? {
            remove_tree(&entry?.path())?;
        }
    }
    remove()
}
