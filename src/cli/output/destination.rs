//! The file that `export --to`, `report` or `graph` writes, and what it may take the place of.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use blake3::Hash;

use super::notice;
use super::receipt::{Receipt, content_hash};
use crate::items::{self, Origin};
use crate::load::load_gate;
use crate::platform::Replacement;
use crate::runner::{Places, Records, is_same_file};
use crate::{Error, ErrorKind, Result};

/// A file to be written. It replaces only an empty file, or one that reins wrote and nobody has
/// changed.
pub struct Destination<'a> {
    pub path: &'a Path,
    /// Replace any other file too, except the quest's own.
    pub force: bool,
    /// Whether the content's first line shows that reins wrote it, so that a glob of items can
    /// pass over it.
    pub has_signature: bool,
}

impl Destination<'_> {
    /// Refuses a file that was once given to `reins scan`.
    pub fn check_never_scanned(&self, records: &mut Records) -> Result<()> {
        if records.was_scanned_by_hand(self.path)? {
            return Err(self.belongs_to_quest());
        }
        Ok(())
    }

    /// Has `fill` write the file, whole or not at all. A device or a pipe is written directly.
    pub fn write<T>(&self, places: &Places, fill: impl FnOnce(&File) -> Result<T>) -> Result<T> {
        let write_error = |error| Error::file("write", self.path, &error);
        if self.path.metadata().is_ok_and(|old| !old.is_file()) {
            return fill(&File::create(self.path).map_err(write_error)?);
        }
        // This comes first. Closing any handle on a file ends the process's locks on it, so the
        // Log must never be opened to be hashed.
        self.check_apart_from_quest(places)?;
        self.replace(places, fill)
    }

    /// Likewise for a file that is known to be none of the quest's.
    pub(super) fn replace<T>(
        &self,
        places: &Places,
        fill: impl FnOnce(&File) -> Result<T>,
    ) -> Result<T> {
        let write_error = |error| Error::file("write", self.path, &error);
        let receipt = Receipt::for_file(self.path, places);
        self.check_replaceable(&receipt)?;

        let replacement = Replacement::begin(self.path).map_err(write_error)?;
        let result = fill(replacement.file())?;
        let new_hash = content_hash(replacement.draft_path()).map_err(write_error)?;

        // Someone may have saved the file during a long export.
        let old_hash = self.check_replaceable(&receipt)?;
        // With both listed, the receipt is right whether or not the replacement happens.
        if let Err(error) = receipt.save(old_hash.into_iter().chain([new_hash])) {
            notice(format_args!(
                "warning: replacing {} will need --force, since its hash cannot be kept in {}: \
                 {error}",
                self.path.display(),
                places.own_folder().display()
            ));
        }
        replacement.finish().map_err(write_error)?;
        Ok(result)
    }

    /// Refuses a file that holds something of the user's. Gives the hash of what the file holds
    /// now, if that had to be looked at.
    pub(super) fn check_replaceable(&self, receipt: &Receipt) -> Result<Option<Hash>> {
        if self.force || !has_content(self.path) {
            return Ok(None);
        }
        let why = if receipt.exists() {
            let hash =
                content_hash(self.path).map_err(|error| Error::file("read", self.path, &error))?;
            if receipt.lists(hash) {
                return Ok(Some(hash));
            }
            "has been changed since reins wrote it"
        } else {
            "is not a file that reins is known to have written"
        };
        Err(Error::of(
            ErrorKind::WouldOverwrite,
            format!("{} {why}, so it is left as it is", self.path.display()),
            "Name another file with --to, or replace this one with --force.",
        ))
    }

    /// Refuses a file that the quest uses, or would then scan.
    pub(super) fn check_apart_from_quest(&self, places: &Places) -> Result<()> {
        if self.is_used_by_quest(places) {
            return Err(self.belongs_to_quest());
        }
        let is_passed_over = self.has_signature && items::outputs::has_output_ending(self.path);
        if !is_passed_over && self.would_be_scanned(places) {
            let path = self.path.display();
            let cause = format!(
                "{path} would be scanned as items, since the front matter's glob matches it"
            );
            let help = "Write it to another folder.";
            return Err(Error::of(ErrorKind::Usage, cause, help));
        }
        Ok(())
    }

    fn is_used_by_quest(&self, places: &Places) -> bool {
        let mut used = places.own_files();
        if let Some(log) = places.log.file() {
            used.extend(sqlite_side_files(log));
        }
        if has_content(self.path) {
            used.extend(files_read_by_quest(places));
        }
        used.iter().any(|file| is_same_file(file, self.path))
    }

    /// Finds out by making the file for a moment, and seeing whether the quest's globs match it.
    fn would_be_scanned(&self, places: &Places) -> bool {
        let Ok(mut probe) = File::create_new(self.path) else {
            return false;
        };
        let is_found = probe.write_all(b"\n").is_ok() && self.is_used_by_quest(places);
        fs::remove_file(self.path).ok();
        is_found
    }

    fn belongs_to_quest(&self) -> Error {
        let path = self.path.display();
        Error::of(
            ErrorKind::WouldOverwrite,
            format!("{path} is one of the quest's own files, so it is left as it is"),
            "Name another file with --to.",
        )
    }
}

/// The quest's item files, and the documents and tables that it reads.
pub(super) fn files_read_by_quest(places: &Places) -> Vec<PathBuf> {
    let Ok((quest, _)) = load_gate(&places.quest) else {
        return Vec::new();
    };
    let mut files = Vec::new();
    // One at a time, so that a pattern with no match hides none of the others.
    for pattern in quest.settings.items.patterns() {
        let is_stdin = Path::new(pattern) == "-";
        if is_stdin {
            continue;
        }
        let origins =
            items::find(&[pattern], places.folder(), &places.own_files()).unwrap_or_default();
        files.extend(origins.iter().filter_map(Origin::path).map(Path::to_owned));
    }
    // The first source is the quest itself.
    for source in quest.gate.program.sources.iter().skip(1) {
        files.push(places.folder().join(&source.name));
    }
    files
}

pub(super) fn sqlite_side_files(database: &Path) -> [PathBuf; 3] {
    ["-wal", "-shm", "-journal"].map(|suffix| {
        let mut name = database.as_os_str().to_owned();
        name.push(suffix);
        name.into()
    })
}

fn has_content(file: &Path) -> bool {
    file.metadata().is_ok_and(|metadata| metadata.len() > 0)
}
