//! Walking the folders that a glob names. The `glob` crate's own walk panics at any name that is
//! not UTF-8, even one that does not match.

use std::fs::DirEntry;
use std::path::{Component, Path, PathBuf};

use glob::{MatchOptions, Pattern};

use crate::{Error, ErrorKind, Result};

const OPTIONS: MatchOptions = MatchOptions {
    case_sensitive: !cfg!(any(windows, target_os = "macos")),
    require_literal_separator: false,
    require_literal_leading_dot: false,
};

/// The paths that `glob` may name from `base`, in order. No wildcard matches a name that begins
/// with a dot. A part with no wildcard is taken as it is, and need not exist.
pub(super) fn paths_matching(glob: &Path, base: &Path) -> Result<Vec<PathBuf>> {
    let base = base.strip_prefix(".").unwrap_or(base);
    let mut paths = vec![base.to_owned()];
    for part in glob.components() {
        let name = part.as_os_str().to_string_lossy();
        match part {
            Component::CurDir => {}
            Component::Normal(_) if name == "**" => add_subfolders(&mut paths)?,
            Component::Normal(_) if name.contains(['*', '?', '[']) => {
                let pattern = Pattern::new(&name).map_err(|error| {
                    let cause = format!("{} is not a glob: {}", glob.display(), error.msg);
                    Error::of(ErrorKind::Usage, cause, "Write it like notes/**/*.txt.")
                })?;
                paths = entries_matching(&paths, &pattern)?;
            }
            _ => paths.iter_mut().for_each(|path| path.push(part)),
        }
    }
    paths.sort();
    Ok(paths)
}

fn add_subfolders(folders: &mut Vec<PathBuf>) -> Result<()> {
    let mut next = 0;
    while let Some(folder) = folders.get(next).cloned() {
        for entry in entries(&folder)? {
            let path = folder.join(entry.file_name());
            // The listing already says which are plain files.
            if !entry.file_type().is_ok_and(|kind| kind.is_file()) && path.is_dir() {
                folders.push(path);
            }
        }
        next += 1;
    }
    Ok(())
}

fn entries_matching(folders: &[PathBuf], pattern: &Pattern) -> Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for folder in folders {
        let names = entries(folder)?.into_iter().map(|entry| entry.file_name());
        let matching = names.filter(|name| pattern.matches_with(&name.to_string_lossy(), OPTIONS));
        paths.extend(matching.map(|name| folder.join(name)));
    }
    Ok(paths)
}

/// What is in `folder`, less the hidden names. There is nothing in what is no folder.
fn entries(folder: &Path) -> Result<Vec<DirEntry>> {
    let listed = Path::new(".").join(folder);
    if !listed.is_dir() {
        return Ok(Vec::new());
    }
    let entries: std::io::Result<Vec<_>> = listed.read_dir().and_then(Iterator::collect);
    let mut entries = entries.map_err(|error| Error::file("list", folder, &error))?;
    entries.retain(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
    Ok(entries)
}
