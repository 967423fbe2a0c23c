//! The results file: a line for each concluded item, as a view of the Log.
//!
//! Writers take turns by locking the file. After appending, a writer notes in the Log the file's
//! fingerprint and the last conclusion in it, and whoever finds that fingerprint carries on from
//! there. A file with any other fingerprint is read in full, which is also how a crash is mended.

use std::fs::{self, File, TryLockError};
use std::io::{self, BufRead, BufReader, BufWriter, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use serde::Deserialize;

use super::conclusion::{results_line, results_lines_so_far};
use super::outdated_lines::WrittenLines;
use super::store::{Access, StoreError};
use super::{FreshLines, Log, StoredItem, Walk};
use crate::turn::State;
use crate::value::Text;
use crate::{Error, ErrorKind, Result};

/// The file may be anybody's, so no more than this is read of one line.
const MAX_LINE_BYTES: u64 = 1 << 28;

/// The results file at a path.
#[derive(Clone, Debug)]
pub struct Results {
    path: PathBuf,
}

/// The start of a file that is as the Log would write it.
#[derive(Clone, Copy, Default)]
pub(super) struct ValidPrefix {
    pub bytes: u64,
    /// The place of the last conclusion that it accounts for.
    pub place: i64,
}

impl Results {
    /// The results file at `path`, which need not exist yet.
    pub fn at(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into() }
    }

    /// Where the file is.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Refuses a file that holds anything which `log` would not write. It changes no file.
    pub(crate) fn check(&self, log: Option<&mut Log>) -> Result<()> {
        let file = match File::options().read(true).append(true).open(&self.path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(()),
            opened => opened.map_err(|error| self.failed(&error))?,
        };
        self.lock(&file, true)?;
        let (fingerprint, size) = self.fingerprint(&file)?;
        if size == 0 {
            return Ok(());
        }
        let Some(log) = log else {
            return Err(self.foreign(&self.next_line(&mut BufReader::new(&file))?));
        };
        if log.noted_place(&fingerprint)?.is_none() {
            let valid = self.read_through(log, &file)?;
            if valid.bytes == size {
                log.note_place(&fingerprint, &fingerprint, valid.place);
            }
        }
        Ok(())
    }

    /// Takes out the lines that are outdated, appends those that the file lacks, and says how many.
    /// Unless it is to `wait`, it leaves this for later when another process is writing the file.
    #[cfg(test)]
    pub(crate) fn update(&self, log: &mut Log, wait: bool) -> Result<u64> {
        self.update_with(log, wait, &FreshLines::default())
    }

    /// Likewise, taking what lines it can from `fresh`.
    pub(crate) fn update_with(&self, log: &mut Log, wait: bool, fresh: &FreshLines) -> Result<u64> {
        self.sync(log, wait, false, fresh)
    }

    /// Like [`update`](Self::update), but it reads the whole file, however untouched that looks.
    pub(crate) fn repair(&self, log: &mut Log) -> Result<u64> {
        self.sync(log, true, true, &FreshLines::default())
    }

    fn sync(&self, log: &mut Log, wait: bool, in_full: bool, fresh: &FreshLines) -> Result<u64> {
        let failed = |error| self.failed(&error);
        self.path
            .parent()
            .map_or(Ok(()), fs::create_dir_all)
            .map_err(failed)?;
        let file = File::options()
            .read(true)
            .write(true)
            .create(true)
            .truncate(false)
            .open(&self.path)
            .map_err(failed)?;
        if !self.lock(&file, wait)? {
            return Ok(0);
        }
        log.place_conclusions()?;
        let (before, size) = self.fingerprint(&file)?;
        let noted = if in_full {
            None
        } else {
            log.noted_place(&before)?
        };
        let mut valid = match noted {
            Some(place) => ValidPrefix { bytes: size, place },
            None if size == 0 => ValidPrefix::default(),
            None => self.read_through(log, &file)?,
        };
        let mut added = 0;
        // If this is cut off, it goes on from the last line written.
        log.transaction(Access::Read, |log| {
            let written = WrittenLines {
                results: self,
                file: &file,
                written: valid,
            };
            valid = written.remove_outdated(log)?;
            self.append(log, &file, fresh, &mut valid, &mut added)
        })?;
        if noted != Some(valid.place) {
            log.note_place(&before, &self.fingerprint(&file)?.0, valid.place);
        }
        Ok(added)
    }

    /// Cuts the file after its `valid` part, and extends that by the later conclusions.
    fn append(
        &self,
        log: &mut Log,
        file: &File,
        fresh: &FreshLines,
        valid: &mut ValidPrefix,
        added: &mut u64,
    ) -> Result<(), StoreError> {
        let failed = |error| self.failed(&error);
        if valid.bytes < file.metadata().map_err(failed)?.len() {
            file.set_len(valid.bytes).map_err(failed)?;
        }
        let mut writer = BufWriter::with_capacity(1 << 16, file);
        writer.seek(SeekFrom::Start(valid.bytes)).map_err(failed)?;
        let mut write = |valid: &mut ValidPrefix, place, line: &str| {
            writer.write_all(line.as_bytes()).map_err(failed)?;
            valid.bytes += line.len() as u64;
            valid.place = place;
            *added += u64::from(!line.is_empty());
            Ok(())
        };
        let mut walked =
            fresh.each_placed(log, valid.place, |place, line| write(valid, place, line));
        if walked.is_ok() {
            walked = log.each_placed(valid.place, |place, item| {
                write(valid, place, &results_line(&item)?)
            });
        }
        writer.flush().map_err(failed)?;
        walked?;
        // A redo has a place and no line.
        valid.place = log.last_place()?;
        Ok(())
    }

    /// Compares the file with the Log, and gives the part that they agree on.
    ///
    /// The rest of the file is going to be written anew. So it must hold only lines that the Log
    /// has had, or the start of one, or else something would be lost.
    fn read_through(&self, log: &mut Log, file: &File) -> Result<ValidPrefix> {
        let mut reader = BufReader::with_capacity(1 << 16, file);
        let mut valid = ValidPrefix::default();
        let mut line = self.next_line(&mut reader)?;
        let mut has_diverged = false;
        let mut ends_mid_line = false;
        let mut lacks_lines = false;
        log.transaction_once(Access::Read, |log| {
            log.each_placed(0, |place, item| {
                lacks_lines |= line.is_empty();
                if has_diverged || lacks_lines {
                    return Ok(());
                }
                let expected = results_line(&item)?;
                if expected.as_bytes() == line {
                    valid.bytes += line.len() as u64;
                    valid.place = place;
                    line = self.next_line(&mut reader)?;
                } else if !expected.is_empty() {
                    has_diverged = true;
                    ends_mid_line = expected.as_bytes().starts_with(&line);
                }
                Ok(())
            })?;
            if !has_diverged && !lacks_lines {
                valid.place = log.last_place()?;
            }
            Ok(())
        })?;
        while !ends_mid_line && !line.is_empty() {
            if !log.would_write(&line)? {
                return Err(self.foreign(&line));
            }
            line = self.next_line(&mut reader)?;
        }
        Ok(valid)
    }

    /// Empty at the end of the file.
    fn next_line(&self, reader: &mut impl BufRead) -> Result<Vec<u8>> {
        let mut line = Vec::new();
        reader
            .take(MAX_LINE_BYTES)
            .read_until(b'\n', &mut line)
            .map_err(|error| self.failed(&error))?;
        Ok(line)
    }

    /// Whether the lock was had. It ends when the file is closed.
    fn lock(&self, file: &File, wait: bool) -> Result<bool> {
        let locked = if wait {
            file.lock().map_err(TryLockError::Error)
        } else {
            file.try_lock()
        };
        match locked {
            Ok(()) => Ok(true),
            Err(TryLockError::WouldBlock) => Ok(false),
            Err(TryLockError::Error(error)) => Err(self.failed(&error)),
        }
    }

    /// The name of the note on the file as it is now, and its size.
    fn fingerprint(&self, file: &File) -> Result<(String, u64)> {
        let metadata = file.metadata().map_err(|error| self.failed(&error))?;
        if !metadata.is_file() {
            let help =
                "Name an ordinary file with --out. `reins export --to -` prints the results.";
            return Err(Error::of(
                ErrorKind::Usage,
                format!("{} is not a file", self.path.display()),
                help,
            ));
        }
        let mut hasher = blake3::Hasher::new();
        hasher.update(self.path.file_name().unwrap_or_default().as_encoded_bytes());
        hasher.update(&metadata.len().to_le_bytes());
        for time in [metadata.created(), metadata.modified()] {
            let age = time
                .ok()
                .and_then(|time| time.duration_since(UNIX_EPOCH).ok());
            hasher.update(&age.unwrap_or_default().as_nanos().to_le_bytes());
        }
        Ok((format!("results {}", hasher.finalize()), metadata.len()))
    }

    pub(super) fn failed(&self, error: &io::Error) -> Error {
        Error::file("write the results file", &self.path, error)
    }

    /// The error for a `line` that this Log would not write.
    pub(super) fn foreign(&self, line: &[u8]) -> Error {
        #[derive(Deserialize)]
        struct AnyResult {
            key: Text,
            state: State,
        }
        let path = self.path.display();
        match serde_json::from_slice(line) {
            Ok(AnyResult { key, state }) => Error::of(
                ErrorKind::WouldOverwrite,
                format!("{path} holds results that this Log does not, such as {key} as {state}"),
                "Keep that file: it may be their only copy. The Log may be missing, an older \
                 copy, or a copy made without its -wal file, which holds the newest attempts. Put \
                 the whole Log back, or name another results file with --out.",
            ),
            Err(_) => Error::of(
                ErrorKind::WouldOverwrite,
                format!("{path} holds something other than this Log's results"),
                "It was left as it is. Rename it, or name another results file with --out.",
            ),
        }
    }
}

impl Log {
    fn noted_place(&mut self, fingerprint: &str) -> Result<Option<i64>> {
        let note = self.read_note(fingerprint)?;
        Ok(note.and_then(|place| place.parse().ok()))
    }

    /// The note only saves time, so a Log does without if it is read-only or would have to be
    /// migrated.
    fn note_place(&mut self, old: &str, new: &str, place: i64) {
        if self.is_in_old_format() {
            return;
        }
        let noted = self.transaction(Access::Unsynced, |log| {
            log.execute("DELETE FROM notes WHERE name = ?1", &[old.into()])?;
            log.set_note(new, &place.to_string())
        });
        noted.ok();
    }

    /// Whether `line` is one that an item has or once had, or what a kill left of one: its start if
    /// it was being appended, or its end if it was being blanked.
    fn would_write(&mut self, line: &[u8]) -> Result<bool> {
        let is_half_blanked = line.starts_with(b" ");
        let is_part_of = |known: &String| {
            let known = known.as_bytes().trim_ascii();
            known.starts_with(line.trim_ascii())
                || (is_half_blanked && known.ends_with(line.trim_ascii()))
        };
        let has_had =
            |item: &StoredItem| Ok::<_, Error>(results_lines_so_far(item)?.iter().any(is_part_of));
        if let Some(key) = key_of_line(line) {
            return self.item(&key)?.map_or(Ok(false), |item| has_had(&item));
        }
        let mut found = false;
        if is_half_blanked || !line.ends_with(b"\n") {
            self.each_item(Walk::All, |item| {
                found = found || has_had(&item)?;
                Ok(())
            })?;
        }
        Ok(found)
    }
}

/// The key in a whole line of results.
pub(super) fn key_of_line(line: &[u8]) -> Option<String> {
    #[derive(Deserialize)]
    struct Keyed {
        key: String,
    }
    serde_json::from_slice(line).ok().map(|Keyed { key }| key)
}
