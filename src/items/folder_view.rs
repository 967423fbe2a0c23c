//! The names of files as seen from a quest's folder.

use std::path::{Component, Path, PathBuf};

use crate::platform::{real_path, with_slashes};

/// A folder whose own path has been resolved, so that naming a file in it needs no system call.
pub struct FolderView {
    real: PathBuf,
    /// Absolute, with any links that it was reached through.
    typed: PathBuf,
    working_folder: PathBuf,
}

impl FolderView {
    /// The view from `folder`.
    pub fn of(folder: &Path) -> Self {
        let folder = Path::new(".").join(folder);
        Self {
            real: real_path(&folder).unwrap_or_else(|_| folder.clone()),
            typed: std::path::absolute(&folder).unwrap_or(folder),
            working_folder: std::env::current_dir().unwrap_or_default(),
        }
    }

    /// The way from here to `file`, with `/` between its parts on every system.
    pub fn way_to(&self, file: &Path) -> String {
        // A linked folder inside the quest's keeps its own name, so that keys survive a move.
        let typed = std::path::absolute(self.working_folder.join(file)).unwrap_or_default();
        let inside = below(&typed, &self.typed).or_else(|| below(&typed, &self.real));
        let path = match inside {
            Some(rest) => self.real.join(rest),
            None => resolved(file),
        };

        let pairs = path.iter().zip(&self.real);
        let shared = pairs.take_while(|(a, b)| a == b).count();
        if shared == 0 {
            // No way leads to another of Windows's drives.
            return with_slashes(&path);
        }
        let up = self.real.iter().skip(shared).map(|_| "..".into());
        let down = path.iter().skip(shared).map(|part| part.to_string_lossy());
        up.chain(down).collect::<Vec<_>>().join("/")
    }
}

/// One spelling for a folder, however it was reached.
pub(super) fn real_folder(folder: &Path) -> PathBuf {
    real_path(&Path::new(".").join(folder)).unwrap_or_else(|_| folder.to_owned())
}

/// One spelling for a file, which need not exist.
fn resolved(path: &Path) -> PathBuf {
    match (path.parent(), path.file_name()) {
        (Some(folder), Some(name)) => real_folder(folder).join(name),
        _ => path.to_owned(),
    }
}

/// The rest of `path` after `folder`, unless that climbs out again.
fn below<'p>(path: &'p Path, folder: &Path) -> Option<&'p Path> {
    let rest = path.strip_prefix(folder).ok()?;
    let climbs = rest.components().any(|part| part == Component::ParentDir);
    (!climbs).then_some(rest)
}
