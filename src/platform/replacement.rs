//! Writing a file so that it takes the place of an earlier one only once it is whole.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use super::system::files::draft_like;
use super::{real_path, replace};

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
        let target = real_path(target).or_else(|_| std::path::absolute(target))?;
        let folder = target.parent().unwrap_or(&target);
        // Only the error's kind is kept, since its words would name the draft.
        let draft = draft_like(&target, folder).map_err(|error| error.kind())?;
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
        replace(self.draft, &self.target)
    }
}
