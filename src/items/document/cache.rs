//! Texts that were read before, so that adding one file to a folder does not convert them all
//! again.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use super::FileText;
use crate::Result;
use crate::turn::digest;

/// What `read` gave when `method` and the contents of the files among `inputs` were as they are
/// now, or else what it gives. With no `cache` nothing is kept.
pub(super) fn get_or_read(
    cache: Option<&Path>,
    method: &[String],
    inputs: &[PathBuf],
    read: impl FnOnce() -> Result<FileText>,
) -> Result<FileText> {
    let (Some(cache), Ok(name)) = (cache, entry_name(method, inputs)) else {
        return read();
    };
    let entry = cache.join(name);
    let kept = fs::read(&entry).ok();
    if let Some(kept) = kept.and_then(|kept| serde_json::from_slice(&kept).ok()) {
        return Ok(kept);
    }
    let found = read()?;
    // A folder that cannot be written costs only time.
    keep(&found, cache, &entry).ok();
    Ok(found)
}

fn entry_name(method: &[String], inputs: &[PathBuf]) -> io::Result<String> {
    let mut parts = method.to_vec();
    for input in inputs.iter().filter(|input| input.is_file()) {
        let mut hasher = blake3::Hasher::new();
        hasher.update_reader(File::open(input)?)?;
        parts.push(hasher.finalize().to_string());
    }
    Ok(digest(parts.iter().map(String::as_str)).to_string())
}

fn keep(found: &FileText, cache: &Path, entry: &Path) -> io::Result<()> {
    // The texts may be confidential, and the folder above may have no Log to hide it from git.
    fs::create_dir_all(cache)?;
    let ignore_file = cache.join(".gitignore");
    if !ignore_file.exists() {
        fs::write(ignore_file, "*\n")?;
    }
    let file = NamedTempFile::new_in(cache)?;
    fs::write(&file, serde_json::to_vec(found)?)?;
    file.persist(entry)?;
    Ok(())
}
