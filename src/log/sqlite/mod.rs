//! The store in one SQLite file.

mod displaced;
mod leftover;

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::config::DbConfig;
use rusqlite::types::{Assign, ValueRef};
use rusqlite::{Connection, ErrorCode, OpenFlags, ToSql};

use self::displaced::{FilesInPlace, rescue, rescued};
use self::leftover::check_leftover;
use super::store::{Access, Dialect, SqlRow, SqlValue, Store, StoreError};
use super::{FORMAT, SCHEMA, check_format, make_folder};
use crate::{Error, ErrorKind, Result};

const APPLICATION_ID: i64 = i32::from_be_bytes(*b"rein") as i64;

const DIALECT: Dialect = Dialect {
    now: "SELECT unixepoch()",
    for_lease: "",
    place_conclusions: None,
    shards: 1,
    translate: str::to_owned,
    new_ratchet: ["DROP TRIGGER ratchet", RATCHET],
    read_format: "PRAGMA user_version",
    write_format: "PRAGMA user_version",
    lock_format: None,
};

const OWN_SCHEMA: &str = "
CREATE UNIQUE INDEX keys ON contents (key);
CREATE TABLE conclusions
    (place INTEGER PRIMARY KEY, item INTEGER NOT NULL, outdated INTEGER NOT NULL DEFAULT 0);
CREATE INDEX conclusions_of_items ON conclusions (item);
CREATE TRIGGER no_removal BEFORE DELETE ON items
    BEGIN SELECT raise(ABORT, 'an item cannot be removed'); END;
";

/// A locked item changes only with one more entry, which opens a new round.
const RATCHET: &str = "
CREATE TRIGGER ratchet BEFORE UPDATE OF state, tries, attempts ON items
    WHEN old.state <> 'TODO'
        AND (new.state, new.tries, new.attempts) <> (old.state, old.tries, old.attempts)
        AND (new.state, new.tries, new.attempts, new.length)
            <> ('TODO', 0, old.attempts, old.length + 1)
    BEGIN SELECT raise(ABORT, 'a locked item cannot change'); END;
";

/// Follows the Log's name, and is followed by a holder's number, in the name of a run's lock file.
const RUN: &str = "-run-";

pub(super) struct Sqlite {
    connection: Connection,
    /// As the user named it.
    path: PathBuf,
    /// With links followed, so that every process finds the same lock files.
    real: PathBuf,
    /// The files that the connection has open.
    opened: FilesInPlace,
    /// Once those have been displaced, the error that every later write ends with.
    displacement: Option<Error>,
    is_writing: bool,
    synced: bool,
    run_lock: Option<(PathBuf, File)>,
}

impl Sqlite {
    pub(super) fn open(path: &Path, create: bool) -> Result<Option<Self>> {
        let size = match fs::metadata(path) {
            Ok(metadata) if metadata.is_file() => metadata.len(),
            Ok(_) => return Err(not_a_log(path)),
            Err(error) if error.kind() == io::ErrorKind::NotFound => 0,
            Err(error) => return Err(Error::file("read", path, &error)),
        };
        if size > 0 {
            identify(path)?;
            check_leftover(path)?;
        } else if with_suffix(path, "-wal")
            .metadata()
            .is_ok_and(|metadata| metadata.len() > 0)
            && create
        {
            return Err(Error::of(
                ErrorKind::LogDamaged,
                format!(
                    "the Log {} is missing, but its -wal file is there",
                    path.display()
                ),
                "Put the Log back, or move the -wal file away to start a new one.",
            ));
        } else if !create {
            return Ok(None);
        } else if let Some(folder) = path.parent() {
            make_folder(folder).map_err(|error| Error::file("create", folder, &error))?;
        }
        let (connection, format) =
            connect(path, create).map_err(|error| store_error(path, &error).into_error())?;
        if format == 0 {
            return Ok(None);
        }
        check_format(path.display(), format)?;
        let real = fs::canonicalize(path).map_err(|error| Error::file("read", path, &error))?;
        Ok(Some(Self {
            connection,
            path: path.into(),
            opened: FilesInPlace::at(&real),
            real,
            displacement: None,
            is_writing: false,
            synced: true,
            run_lock: None,
        }))
    }

    /// Fails if the Log's name no longer leads to the open file. What was recorded is then copied,
    /// and the copy takes whatever is still to be recorded, such as the calls in flight.
    fn check_place(&mut self) -> Result<()> {
        if self.displacement.is_none() && FilesInPlace::at(&self.real) != self.opened {
            let copy = rescue(&self.connection, &self.real, self.opened)?;
            self.displacement = Some(rescued(&self.path, &copy, copy == self.real));
            self.connection = connect(&copy, false)
                .map_err(|error| store_error(&copy, &error).into_error())?
                .0;
            self.synced = true;
        }
        self.displacement.clone().map_or(Ok(()), Err)
    }

    fn control(&self, sql: &str) -> Result<(), StoreError> {
        let done = self
            .connection
            .prepare_cached(sql)
            .and_then(|mut statement| statement.raw_execute());
        done.map(drop)
            .map_err(|error| store_error(&self.path, &error))
    }

    /// Removes the lock files of runs that were killed.
    fn tidy(&self) -> Option<()> {
        let prefix = format!("{}{RUN}", self.real.file_name()?.to_str()?);
        for file in fs::read_dir(self.real.parent()?).ok()?.flatten() {
            let holder = file
                .file_name()
                .to_str()
                .and_then(|name| name.strip_prefix(&prefix)?.parse::<i64>().ok());
            if holder.is_some()
                && file.metadata().is_ok_and(|it| it.len() == 0)
                && is_locked(&file.path()) == Ok(false)
            {
                fs::remove_file(file.path()).ok();
            }
        }
        Some(())
    }
}

impl Store for Sqlite {
    fn dialect(&self) -> &'static Dialect {
        &DIALECT
    }

    fn begin(&mut self, access: Access) -> Result<(), StoreError> {
        self.is_writing = access != Access::Read;
        if access == Access::Exclusive
            && let Some(folder) = self.real.parent()
        {
            // The folder may be from a release that did not have git ignore it.
            make_folder(folder).ok();
        }
        if access == Access::Read {
            return self.control("BEGIN");
        }
        let synced = access != Access::Unsynced;
        if synced != self.synced {
            let pragma = if synced {
                "PRAGMA synchronous = FULL"
            } else {
                "PRAGMA synchronous = NORMAL"
            };
            self.connection
                .execute_batch(pragma)
                .map_err(|error| store_error(&self.path, &error))?;
            self.synced = synced;
        }
        self.control("BEGIN IMMEDIATE")
    }

    fn run(
        &mut self,
        sql: &str,
        batch: &[&[SqlValue]],
        row: &mut dyn FnMut(SqlRow) -> Result<()>,
    ) -> Result<Vec<u64>, StoreError> {
        let failed = |error| store_error(&self.path, &error);
        let mut statement = self.connection.prepare_cached(sql).map_err(failed)?;
        let columns = statement.column_count();
        let mut counts = Vec::with_capacity(batch.len());
        for values in batch {
            let mut rows = statement
                .query(rusqlite::params_from_iter(*values))
                .map_err(failed)?;
            let mut count = 0;
            while let Some(found) = rows.next().map_err(failed)? {
                let mut cells = Vec::with_capacity(columns);
                for column in 0..columns {
                    cells.push(cell(found.get_ref(column).map_err(failed)?));
                }
                row(SqlRow(&cells))?;
                count += 1;
            }
            counts.push(if columns == 0 {
                self.connection.changes()
            } else {
                count
            });
        }
        Ok(counts)
    }

    fn commit(&mut self) -> Result<(), StoreError> {
        self.control("COMMIT")?;
        if self.is_writing {
            self.check_place()?;
        }
        Ok(())
    }

    fn rollback(&mut self) {
        // After some errors SQLite has rolled back already.
        self.control("ROLLBACK").ok();
    }

    fn hold(&mut self, holder: i64) -> Result<(), StoreError> {
        self.tidy();
        let path = with_suffix(&self.real, &format!("{RUN}{holder}"));
        let locked = File::create(&path).and_then(|file| file.lock().map(|()| file));
        let file = locked.map_err(|error| Error::file("create", &path, &error))?;
        self.run_lock = Some((path, file));
        Ok(())
    }

    fn is_held(&mut self, holder: i64) -> Result<bool, StoreError> {
        Ok(is_locked(&with_suffix(
            &self.real,
            &format!("{RUN}{holder}"),
        ))?)
    }
}

impl Drop for Sqlite {
    fn drop(&mut self) {
        if let Some((path, _)) = &self.run_lock {
            fs::remove_file(path).ok();
        }
    }
}

/// Refuses any file but a Log of a known format, without writing to it or beside it.
fn identify(path: &Path) -> Result<()> {
    // SQLite reads the header: closing a descriptor of our own would drop the process's locks.
    let header = open_frozen(path).and_then(|connection| {
        // This forgives a header that is ahead of the file, as it is while another process writes.
        connection.execute_batch("PRAGMA writable_schema = ON")?;
        Ok((
            pragma(&connection, "application_id")?,
            pragma(&connection, "user_version")?,
        ))
    });
    match header.map_err(|error| store_error(path, &error).into_error())? {
        (APPLICATION_ID, format) => check_format(path.display(), format),
        _ => Err(not_a_log(path)),
    }
}

/// The connection and the file's format, which is 0 if it is still empty.
fn connect(path: &Path, create: bool) -> rusqlite::Result<(Connection, i64)> {
    let mut flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    flags.set(OpenFlags::SQLITE_OPEN_CREATE, create);
    // As a relative path, `:memory:` would be no file.
    let mut connection = Connection::open_with_flags(Path::new(".").join(path), flags)?;
    // A write-ahead log is read through a file beside it, which a read-only place cannot have.
    let read_only = connection.is_readonly(rusqlite::MAIN_DB)?
        || pragma(&connection, "user_version").is_err_and(|error| is_read_only(&error));
    if read_only && !with_suffix(path, "-wal").exists() {
        connection = open_frozen(path)?;
    }
    connection.set_prepared_statement_cache_capacity(64);
    // Otherwise a statement with a parameter for its LIMIT is compiled again for each run.
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true)?;
    // A checkpoint copies each changed page once, so it waits until the `-wal` file nears its limit.
    connection.execute_batch(
        "PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA cache_size = -16000;
         PRAGMA journal_size_limit = 16000000; PRAGMA wal_autocheckpoint = 3600",
    )?;
    if create && pragma(&connection, "user_version")? == 0 {
        let transaction =
            connection.transaction_with_behavior(rusqlite::TransactionBehavior::Immediate)?;
        if pragma(&transaction, "user_version")? == 0 {
            transaction.execute_batch(&format!(
                "{SCHEMA}{OWN_SCHEMA}{RATCHET} PRAGMA application_id = {APPLICATION_ID}; \
                 PRAGMA user_version = {FORMAT}"
            ))?;
        }
        transaction.commit()?;
    }
    let format = pragma(&connection, "user_version")?;
    connection.busy_handler(Some(wait_for_writer))?;
    if (1..=FORMAT).contains(&format) && !read_only {
        use_write_ahead_log(&connection)?;
        // Reading makes the `-wal` file, so that it can be told from a later one.
        pragma(&connection, "user_version")?;
    }
    Ok((connection, format))
}

/// This follows the making of the tables, so that the header is in the file itself from the start.
fn use_write_ahead_log(connection: &Connection) -> rusqlite::Result<()> {
    loop {
        match connection.pragma_update(None, "journal_mode", "WAL") {
            // SQLite does not wait here by itself.
            Err(error) if error.sqlite_error_code() == Some(ErrorCode::DatabaseBusy) => {
                wait_for_writer(0)
            }
            done => return done,
        };
    }
}

/// Asks often, because a quick loop leaves only short gaps between its commits.
fn wait_for_writer(waits: i32) -> bool {
    std::thread::sleep(Duration::from_millis(1));
    waits < 2000
}

/// Opens the file as one that nobody writes: with no locks, and no files beside it.
fn open_frozen(path: &Path) -> rusqlite::Result<Connection> {
    let url = std::path::absolute(path)
        .ok()
        .and_then(|path| url::Url::from_file_path(path).ok());
    let url = url.ok_or_else(|| rusqlite::Error::InvalidPath(path.into()))?;
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY
        | OpenFlags::SQLITE_OPEN_URI
        | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    // SQLite takes the server of a Windows share only as part of the path.
    let server = url.host_str().map(|server| format!("//{server}"));
    let url = format!("file://{}{}", server.unwrap_or_default(), url.path());
    Connection::open_with_flags(format!("{url}?immutable=1"), flags)
}

fn pragma(connection: &Connection, name: &str) -> rusqlite::Result<i64> {
    connection.pragma_query_value(None, name, |row| row.get(0))
}

fn with_suffix(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

fn is_locked(path: &Path) -> Result<bool> {
    match File::open(path)
        .map_err(TryLockError::Error)
        .and_then(|file| file.try_lock_shared())
    {
        Ok(()) => Ok(false),
        Err(TryLockError::WouldBlock) => Ok(true),
        Err(TryLockError::Error(error)) if error.kind() == io::ErrorKind::NotFound => Ok(false),
        Err(TryLockError::Error(error)) => Err(Error::file("read", path, &error)),
    }
}

fn cell(value: ValueRef<'_>) -> SqlValue<'_> {
    match value {
        ValueRef::Integer(number) => SqlValue::Number(number),
        // Valid text, which is all but a damaged Log's, is checked far faster by `from_utf8`.
        ValueRef::Text(bytes) => str::from_utf8(bytes).map_or_else(
            |_| SqlValue::Text(String::from_utf8_lossy(bytes)),
            SqlValue::from,
        ),
        ValueRef::Blob(bytes) => SqlValue::Bytes(bytes.into()),
        ValueRef::Null | ValueRef::Real(_) => SqlValue::Null,
    }
}

impl ToSql for SqlValue<'_> {
    fn to_sql(&self, parameter: Assign) -> rusqlite::Result<()> {
        let value = match self {
            Self::Null => ValueRef::Null,
            Self::Number(number) => ValueRef::Integer(*number),
            Self::Text(text) => ValueRef::Text(text.as_bytes()),
            Self::Bytes(bytes) => ValueRef::Blob(bytes),
        };
        value.to_sql(parameter)
    }
}

fn not_a_log(path: &Path) -> Error {
    Error::of(
        ErrorKind::WouldOverwrite,
        format!("{} is not a reins Log", path.display()),
        "It was left as it is. Name another file with --session.",
    )
}

fn is_read_only(error: &rusqlite::Error) -> bool {
    matches!(
        error.sqlite_error_code(),
        Some(ErrorCode::ReadOnly | ErrorCode::CannotOpen | ErrorCode::PermissionDenied)
    )
}

fn store_error(path: &Path, error: &rusqlite::Error) -> StoreError {
    const FREE_SPACE: &str =
        "Check that the disk has free space, then run the command again. Nothing recorded is lost.";
    let (kind, help) = match error.sqlite_error_code() {
        Some(ErrorCode::NotADatabase) => return not_a_log(path).into(),
        Some(ErrorCode::DatabaseBusy) => {
            let cause = format!("another process is writing to the Log {}", path.display());
            let help = "Run the command again when it has finished.";
            return StoreError::Busy(Error::of(ErrorKind::Busy, cause, help));
        }
        Some(ErrorCode::DiskFull) => (ErrorKind::DiskFull, FREE_SPACE),
        Some(ErrorCode::SystemIoFailure) => (ErrorKind::Io, FREE_SPACE),
        Some(ErrorCode::DatabaseCorrupt) => (
            ErrorKind::LogDamaged,
            "A Log that is copied while in use, or after a crash, is whole only with the -wal \
             file that was beside it. Put both back together, or restore a backup.",
        ),
        _ if is_read_only(error) => (
            ErrorKind::PermissionDenied,
            "Check the permissions of the file and its folder, or name another with --session.",
        ),
        _ => (
            ErrorKind::LogDamaged,
            "The file may be damaged. Restore it from a backup, or name another with --session.",
        ),
    };
    let cause = format!("cannot use the Log {}: {error}", path.display());
    Error::of(kind, cause, help).into()
}
