//! `the file at`: the text of a file inside the document's folder.

use std::fs::File;
use std::io::Read;
use std::path::{Component, Path, PathBuf};

use super::{GroundsConfig, MAX_GROUND, too_large};
use crate::platform::{FileId, is_ordinary_name, is_visible_file, real_path};
use crate::value::{Value, text};

/// Null when there is no such file that may be read.
pub fn read(config: &GroundsConfig, written: &str) -> Result<Value, String> {
    let Some(path) = permitted_file(&config.folder, &config.forbidden, Path::new(written)) else {
        return Ok(Value::Null);
    };
    let named = format!("the file {}", text::escape_controls(written));
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(MAX_GROUND as u64 + 1).read_to_end(&mut bytes))
        .map_err(|error| format!("cannot read {named}: {error}"))?;
    if bytes.len() > MAX_GROUND {
        return Err(too_large(&named));
    }
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
    if is_malformed {
        return Err(format!("{named} is not UTF-8 text"));
    }
    Ok(text.as_ref().into())
}

/// The real path of an ordinary file that is inside the folder, not hidden and not forbidden.
pub(crate) fn permitted_file(
    folder: &Path,
    forbidden: &[PathBuf],
    written: &Path,
) -> Option<PathBuf> {
    let folder = real_path(&Path::new(".").join(folder)).ok()?;
    if !may_be_looked_up(written, &folder) {
        return None;
    }
    let path = real_path(&folder.join(written)).ok()?;
    let is_hidden = has_dot_name(path.strip_prefix(&folder).ok()?)
        || (written.is_relative() && has_dot_name(written));
    let file = FileId::of(&path).ok()?;
    let is_forbidden = || forbidden.iter().any(|log| is_part_of(log, file));
    (is_visible_file(&path) && !is_hidden && !is_forbidden()).then_some(path)
}

/// On Windows the mere look at a path opens the device that it names, or gives the user's login to
/// the server that it names.
fn may_be_looked_up(written: &Path, folder: &Path) -> bool {
    written.components().all(|part| match part {
        Component::Prefix(_) => folder.components().next() == Some(part),
        Component::Normal(name) => is_ordinary_name(name),
        _ => true,
    })
}

fn has_dot_name(path: &Path) -> bool {
    path.components().any(
        |part| matches!(part, Component::Normal(name) if name.as_encoded_bytes().starts_with(b".")),
    )
}

/// Whether `file` is the Log or a file that SQLite keeps beside it. Files are compared by identity,
/// so that no link or other spelling gets through.
fn is_part_of(log: &Path, file: FileId) -> bool {
    let Ok(log) = log.canonicalize() else {
        return false;
    };
    ["", "-wal", "-shm", "-journal"].iter().any(|suffix| {
        let mut part = log.clone().into_os_string();
        part.push(suffix);
        FileId::of(Path::new(&part)).is_ok_and(|part| part == file)
    })
}
