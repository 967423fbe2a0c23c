//! The folder that `export --format files` writes into, and what it may take the place of there.

use std::collections::HashSet;
use std::ffi::OsString;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use super::destination::{Destination, files_read_by_quest, sqlite_side_files};
use super::receipt::{Receipt, content_hash};
use crate::platform::is_ordinary_name;
use crate::runner::{AnswerFile, Places};
use crate::{Error, ErrorKind, Result};

/// A folder of answers. Like a [`Destination`], it replaces only what reins wrote.
pub struct AnswerFolder<'a> {
    root: &'a Path,
    places: &'a Places,
    force: bool,
    /// The real paths of the quest's own files.
    quest_files: HashSet<PathBuf>,
    /// The endings of the files that the quest's globs were found not to match.
    unscanned_endings: HashSet<OsString>,
}

impl<'a> AnswerFolder<'a> {
    pub fn new(root: &'a Path, places: &'a Places, force: bool) -> Self {
        let mut used = places.own_files();
        used.extend(places.log.file().into_iter().flat_map(sqlite_side_files));
        used.extend(files_read_by_quest(places));
        let real_paths = used.iter().filter_map(|file| file.canonicalize().ok());
        Self {
            root,
            places,
            force,
            quest_files: real_paths.collect(),
            unscanned_endings: HashSet::new(),
        }
    }

    /// Refuses an answer that may not be written. It writes no file.
    pub fn check(&mut self, file: &AnswerFile) -> Result<()> {
        let Some(text) = &file.text else {
            return Ok(());
        };
        let path = self.path_of(file)?;
        let destination = self.destination(&path);
        if path.exists() {
            if !holds(&path, text) {
                destination.check_replaceable(&Receipt::for_file(&path, self.places))?;
            }
            return Ok(());
        }
        // Trying the globs for every file would cost the square of their number.
        let ending = path.extension().unwrap_or_default();
        if self.unscanned_endings.insert(ending.to_owned()) {
            make_parent(&path)?;
            destination.check_apart_from_quest(self.places)?;
        }
        Ok(())
    }

    /// Writes an answer, unless its file holds it already.
    pub fn write(&self, file: &AnswerFile, text: &str) -> Result<()> {
        let path = self.path_of(file)?;
        if holds(&path, text) {
            return Ok(());
        }
        make_parent(&path)?;
        self.destination(&path).replace(self.places, |mut out| {
            let written = out.write_all(text.as_bytes());
            written.map_err(|error| Error::file("write", &path, &error))
        })
    }

    /// Removes the file of an item that has lost its answer, if reins wrote it and nobody has
    /// changed it. It says whether it did.
    pub fn remove(&self, file: &AnswerFile) -> Result<bool> {
        let Ok(path) = self.path_of(file) else {
            return Ok(false);
        };
        let receipt = Receipt::for_file(&path, self.places);
        if !receipt.exists() || !content_hash(&path).is_ok_and(|hash| receipt.lists(hash)) {
            return Ok(false);
        }
        fs::remove_file(&path).map_err(|error| Error::file("remove", &path, &error))?;
        Ok(true)
    }

    /// Where `file` goes, unless a link takes that out of the folder or the quest uses it.
    fn path_of(&self, file: &AnswerFile) -> Result<PathBuf> {
        let path = self.root.join(&file.path);
        let refused = |why| {
            let AnswerFile { key, .. } = file;
            Error::of(
                ErrorKind::WouldOverwrite,
                format!("item {key} cannot be written to {}: {why}", path.display()),
                "Name another folder with --to, or mend `writes`.",
            )
        };
        if !Path::new(&file.path).iter().all(is_ordinary_name) {
            return Err(refused("Windows allows no file of that name"));
        }
        let Ok(root) = self.root.canonicalize() else {
            return Ok(path);
        };
        let mut ancestors = path.ancestors();
        let existing = ancestors.find(|ancestor| ancestor.symlink_metadata().is_ok());
        let real = existing.and_then(|existing| existing.canonicalize().ok());
        let why = match real.filter(|real| real.starts_with(root)) {
            None => "a link leads out of the folder",
            Some(real) if self.quest_files.contains(&real) => "it is one of the quest's own files",
            Some(_) if path.exists() && !path.is_file() => "something other than a file is there",
            Some(_) => return Ok(path),
        };
        Err(refused(why))
    }

    fn destination<'p>(&self, path: &'p Path) -> Destination<'p> {
        Destination {
            path,
            force: self.force,
            has_signature: false,
        }
    }
}

fn holds(path: &Path, text: &str) -> bool {
    content_hash(path).is_ok_and(|hash| hash == blake3::hash(text.as_bytes()))
}

fn make_parent(path: &Path) -> Result<()> {
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder).map_err(|error| Error::file("create", folder, &error))
}
