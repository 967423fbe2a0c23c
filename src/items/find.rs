//! The files that a path or glob names.

use std::io;
use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};

use super::folder_view::real_folder;
use super::glob_walk::paths_matching;
use super::origin::Origin;
use super::outputs::is_output;
use crate::platform::is_visible_file;
use crate::{Error, ErrorKind, Result};

/// The files that `patterns` name, each once. A pattern is a path or glob relative to `base`, or
/// `-` for standard input.
///
/// A glob passes over folders, hidden files, the `excluded` files, and what reins itself wrote.
pub fn find(
    patterns: &[impl AsRef<Path>],
    base: &Path,
    excluded: &[PathBuf],
) -> Result<Vec<Origin>> {
    let excluded: Vec<_> = excluded
        .iter()
        .filter_map(|path| path.canonicalize().ok())
        .collect();
    let mut origins = Vec::new();
    let mut seen = FxHashSet::default();
    let mut real_folders = FxHashMap::default();
    for pattern in patterns.iter().map(AsRef::as_ref) {
        if pattern == Path::new("-") {
            origins.push(Origin::piped(
                Path::new("standard input"),
                io::stdin().lock(),
            )?);
            continue;
        }
        let path = base.join(pattern);
        let is_glob = pattern.to_string_lossy().contains(['*', '?', '[']) && !path.exists();
        let paths = if is_glob {
            expand_glob(pattern, base, &excluded)?
        } else {
            vec![path]
        };
        for path in paths {
            // Resolving a folder is slow, and a glob gives many files in each.
            let folder = path.parent().unwrap_or(&path);
            let real_folder = real_folders
                .entry(folder.to_owned())
                .or_insert_with(|| real_folder(folder));
            if seen.insert(real_folder.join(path.file_name().unwrap_or_default())) {
                origins.push(Origin::file(&path)?);
            }
        }
    }
    Ok(origins)
}

/// The files under `base` that `pattern` matches, of which there must be one.
pub fn expand_glob(pattern: &Path, base: &Path, excluded: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for path in paths_matching(pattern, base)? {
        // Office keeps a `~$` file beside each document that is open.
        let is_office_lock = path
            .file_name()
            .is_some_and(|name| name.as_encoded_bytes().starts_with(b"~$"));
        if is_visible_file(&path) && !is_office_lock && !is_output(&path, excluded) {
            check_name(path.strip_prefix(base).unwrap_or(&path))?;
            paths.push(path);
        }
    }
    if paths.is_empty() {
        let cause = format!("no file matches {}", base.join(pattern).display());
        let help = "Check the folder and the pattern. To scan a file that reins wrote, name \
                    it without a glob.";
        return Err(Error::of(ErrorKind::NotFound, cause, help));
    }
    Ok(paths)
}

/// A file's name may become a key, which is text.
fn check_name(path: &Path) -> Result<()> {
    path.to_str().map(drop).ok_or_else(|| {
        let cause = format!("the name of {} is not UTF-8", path.display());
        Error::of(ErrorKind::Input, cause, "Rename it.")
    })
}
