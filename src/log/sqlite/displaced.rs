//! A Log whose file was removed or replaced while it was open, as `git clean` and `git reset` do.
//!
//! SQLite goes on writing to the file that it opened, which has no name and ends with the process.
//! All that was recorded can still be read through the connection, so it is copied to a new file.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use rusqlite::Connection;
use rusqlite::config::DbConfig;

use super::{store_error, with_suffix};
use crate::log::make_folder;
use crate::platform::FileId;
use crate::{Error, ErrorKind, Result};

/// Which files a Log's name and its write-ahead log's name lead to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct FilesInPlace {
    log: Option<FileId>,
    write_ahead_log: Option<FileId>,
}

impl FilesInPlace {
    pub fn at(path: &Path) -> Self {
        Self {
            log: FileId::of(path).ok(),
            write_ahead_log: FileId::of(&with_suffix(path, "-wal")).ok(),
        }
    }
}

/// Copies all that `connection` holds to `path` if no file is there now, or else to a new name
/// beside it. `opened` is what the connection has open. Gives the copy's path.
pub(super) fn rescue(
    connection: &Connection,
    path: &Path,
    opened: FilesInPlace,
) -> Result<PathBuf> {
    let folder = path.parent().unwrap_or(Path::new("."));
    let failed = |error| Error::file("keep a copy of the Log in", folder, &error);
    make_folder(folder).map_err(failed)?;
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let copy = tempfile::Builder::new()
        .prefix(&format!("{stem}-kept-"))
        .suffix(".db")
        .tempfile_in(folder);
    let copy = copy.map_err(failed)?.into_temp_path();
    connection
        .execute("VACUUM INTO ?1", [copy.to_string_lossy()])
        // Closing must not write to files that may now be another process's.
        .and_then(|_| connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true))
        .map_err(|error| store_error(path, &error).into_error())?;
    File::options()
        .write(true)
        .open(&copy)
        .and_then(|file| file.sync_all())
        .map_err(failed)?;

    // Left beside another file, this connection's write-ahead log would be taken for that one's.
    if FilesInPlace::at(path).write_ahead_log == opened.write_ahead_log {
        for suffix in ["-wal", "-shm"] {
            fs::remove_file(with_suffix(path, suffix)).ok();
        }
    }
    if with_suffix(path, "-wal").exists() {
        return copy.keep().map_err(|error| failed(error.error));
    }
    match copy.persist_noclobber(path) {
        Ok(()) => Ok(path.to_owned()),
        Err(taken) => taken.path.keep().map_err(|error| failed(error.error)),
    }
}

/// Tells the user that the Log they `named` is now in `copy`, which is in its place if
/// `is_restored`.
pub(super) fn rescued(named: &Path, copy: &Path, is_restored: bool) -> Error {
    let named = named.display();
    if is_restored {
        return Error::of(
            ErrorKind::LogUnavailable,
            format!("the Log {named} was removed while it was in use"),
            "It has been put back, with all that was recorded. Run the command again to go on.",
        );
    }
    Error::of(
        ErrorKind::LogUnavailable,
        format!("the Log {named} or its -wal file was replaced while it was in use"),
        format!(
            "All that was recorded is kept in {}. To go on from there, rename that to {named}.",
            copy.display()
        ),
    )
}
