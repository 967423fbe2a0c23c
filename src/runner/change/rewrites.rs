//! Noticing a command that changes the very files which it judges.
//!
//! A linter that is configured to fix what it finds exits with 0, though the commit is as wrong as
//! before. Looking at every file after every command would cost too much, and builds do touch
//! tracked files. So only those are watched that the command names, or that the change has touched.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::Result;
use crate::grounds::CheckoutPlace;
use crate::platform::real_path;
use crate::repository::WorkTree;
use crate::value::Text;

/// Some paths of a checkout, as they were before a command ran.
pub(super) struct WatchedPaths(Vec<(PathBuf, Option<FileStamp>)>);

/// A file's size and time. A folder has none, as they say nothing of the files in it.
type FileStamp = (u64, SystemTime);

impl WatchedPaths {
    /// Those of a command's `words` that are paths in the checkout, and the `changed` paths.
    pub fn new(place: &CheckoutPlace, words: &[Text], changed: &[Text]) -> Self {
        let folder = place.folder();
        let named = words.iter().filter(|word| !word.is_empty());
        let named = named.filter_map(|word| real_path(&folder.join(word.as_str())).ok());
        let changed = changed.iter().map(|path| place.root.join(path.as_str()));
        let paths = named.chain(changed.filter(|path| path.is_file()));
        let stamped = paths
            .filter(|path| path.starts_with(&place.root))
            .map(|path| {
                let stamp = stamp_of(&path);
                (path, stamp)
            });
        Self(stamped.collect())
    }

    /// A tracked file among them that is no longer as the commit has it.
    pub fn rewritten(self, files: &WorkTree) -> Result<Option<String>> {
        let mut touched = Vec::new();
        for (path, before) in self.0 {
            if before.is_none() || stamp_of(&path) != before {
                touched.push(path);
            }
        }
        if touched.is_empty() {
            return Ok(None);
        }
        Ok(files.modified_among(&touched)?.into_iter().next())
    }
}

fn stamp_of(path: &Path) -> Option<FileStamp> {
    let file = path.metadata().ok().filter(|found| found.is_file())?;
    Some((file.len(), file.modified().ok()?))
}
