//! Writing a file so that it takes the place of an earlier one only once it is whole.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use super::files::default_file_permissions;

/// A new file beside the one that it is to replace, with that one's permissions.
/// If it is dropped unfinished, it is removed.
pub struct Replacement {
    draft: NamedTempFile,
    target: PathBuf,
}

impl Replacement {
    /// Makes an empty draft for `target`, which need not exist.
    pub fn begin(target: &Path) -> io::Result<Self> {
        // A link is followed, so that it stays a link.
        let target = target
            .canonicalize()
            .or_else(|_| std::path::absolute(target))?;
        let old_permissions = target.metadata().ok().map(|old| old.permissions());
        let permissions = old_permissions
            .clone()
            .unwrap_or_else(default_file_permissions);

        // Only the error's kind is kept, since its words would name the draft.
        let draft = tempfile::Builder::new()
            .permissions(permissions)
            .tempfile_in(target.parent().unwrap_or(&target))
            .map_err(|error| error.kind())?;
        // Creating the draft applied the umask, so they are set again. A disk that has no
        // permissions may refuse this.
        if let Some(permissions) = old_permissions {
            draft.as_file().set_permissions(permissions).ok();
        }
        Ok(Self { draft, target })
    }

    /// The draft, to write to.
    pub fn file(&self) -> &File {
        self.draft.as_file()
    }

    /// Where the new file is until it is finished.
    pub fn draft_path(&self) -> &Path {
        self.draft.path()
    }

    /// Moves the draft into its target's place.
    pub fn finish(self) -> io::Result<()> {
        match self.draft.persist(self.target) {
            Ok(_) => Ok(()),
            Err(failure) => Err(failure.error),
        }
    }
}
