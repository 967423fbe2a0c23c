//! The store in PostgreSQL: one schema for each quest.

mod server;
mod tls;

use std::borrow::Cow;
use std::error::Error as _;
use std::pin::pin;

use futures_util::{StreamExt, stream};
use rustc_hash::FxHashMap;
use tokio::runtime::Runtime;
use tokio_postgres::error::{Severity, SqlState};
use tokio_postgres::types::{ToSql, Type};
use tokio_postgres::{Client, Statement};
use tokio_postgres_rustls::MakeRustlsConnect;

pub use server::PostgresServer;

use super::store::{Access, Dialect, SqlRow, SqlValue, Store, StoreError};
use super::{FORMAT, SCHEMA, check_format};
use crate::{Error, ErrorKind, Result};

const DIALECT: Dialect = Dialect {
    now: "SELECT extract(epoch FROM clock_timestamp())::BIGINT",
    for_lease: "FOR UPDATE SKIP LOCKED",
    place_conclusions: Some("SELECT place_conclusions()"),
    shards: 256,
    translate,
    new_ratchet: ["DROP TRIGGER ratchet ON items", RATCHET],
    read_format: "SELECT format FROM reins_format",
    write_format: "UPDATE reins_format SET format",
    lock_format: Some("LOCK TABLE reins_format"),
};

/// A locked item changes only with one more entry, which opens a new round.
const RATCHET: &str = "
CREATE TRIGGER ratchet BEFORE UPDATE ON items FOR EACH ROW
    WHEN (old.state <> 'TODO'
        AND (new.state, new.tries, new.attempts) <> (old.state, old.tries, old.attempts)
        AND (new.state, new.tries, new.attempts, new.length)
            <> ('TODO', 0, old.attempts, old.length + 1))
    EXECUTE FUNCTION refuse('a locked item cannot change');
";

fn translate(sql: &str) -> String {
    let names = [
        ("INTEGER", "BIGINT"),
        ("BLOB", "BYTEA"),
        ("x''", "''"),
        ("main.", ""),
    ];
    names
        .into_iter()
        .fold(sql.to_owned(), |sql, (theirs, ours)| {
            sql.replace(theirs, ours)
        })
}

/// The server ends a session whose machine has gone, or which was paused while it held rows. Each
/// statement has an index made for it, which the planner must use even before it has statistics.
const SETTINGS: &str = "
    SET tcp_keepalives_idle = 30; SET tcp_keepalives_interval = 10; SET tcp_keepalives_count = 3;
    SET idle_in_transaction_session_timeout = '30s';
    SET default_transaction_isolation = 'read committed';
    SET enable_seqscan = off; SET enable_bitmapscan = off; SET enable_sort = off;
    SET enable_hashjoin = off; SET enable_mergejoin = off; SET jit = off;
    SELECT set_config('synchronous_commit', 'on', false)
    WHERE current_setting('synchronous_commit') = 'off'";

/// How many statements are sent ahead of their answers.
const PIPELINE: usize = 256;

pub(super) struct Postgres {
    server: PostgresServer,
    tls: MakeRustlsConnect,
    link: Option<Connection>,
    holder: Option<i64>,
    in_transaction: bool,
    runtime: Runtime,
}

struct Connection {
    client: Client,
    statements: FxHashMap<String, Statement>,
}

impl Postgres {
    pub(super) fn open(server: &PostgresServer, create: bool) -> Result<Option<Self>> {
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build()
            .map_err(|error| {
                Error::of(
                    ErrorKind::Io,
                    format!("cannot start a connection: {error}"),
                    "Close some programs, then try again.",
                )
            })?;
        let tls = MakeRustlsConnect::new(server.tls.configure()?);
        let mut store = Self {
            server: server.clone(),
            tls,
            link: None,
            holder: None,
            in_transaction: false,
            runtime,
        };
        let format = match store.format().map_err(StoreError::into_error)? {
            None if create => store.create().map_err(StoreError::into_error)?,
            format => format,
        };
        format
            .map(|format| check_format(server, format).map(|()| store))
            .transpose()
    }

    /// The format of the quest's schema, if that has anything in it.
    fn format(&mut self) -> Result<Option<i64>, StoreError> {
        let sql = "SELECT count(*), count(*) FILTER (WHERE relname = 'reins_format') FROM pg_class
                   WHERE relnamespace = (SELECT oid FROM pg_namespace WHERE nspname::TEXT = ?1)";
        let schema = self.server.schema();
        match self.numbers(sql, &[schema.as_str().into()])?.as_slice() {
            [0, _] => Ok(None),
            [_, 1] => Ok(Some(
                self.numbers(DIALECT.read_format, &[])?.pop().unwrap_or(0),
            )),
            _ => Err(Error::of(
                ErrorKind::WouldOverwrite,
                format!("the schema {schema} at {} is not a reins Log", self.server),
                "It was left as it is. Add quest=NAME to the URL to use another.",
            )
            .into()),
        }
    }

    fn create(&mut self) -> Result<Option<i64>, StoreError> {
        let schema = self.server.schema();
        // The lock comes before the transaction, which then sees whatever its last owner made.
        self.script(&format!("SELECT pg_advisory_lock(hashtext('{schema}'), 0)"))?;
        if self.format()?.is_none() {
            let shared = translate(SCHEMA);
            let own = include_str!("schema.sql");
            let absent =
                self.numbers("SELECT 1::BIGINT WHERE current_schema() IS NULL", &[])? == [1];
            let create = if absent {
                format!("CREATE SCHEMA {schema};")
            } else {
                String::new()
            };
            self.script(&format!(
                "{create} {shared} {own} {RATCHET} INSERT INTO reins_format VALUES ({FORMAT})"
            ))?;
        }
        self.script(&format!(
            "SELECT pg_advisory_unlock(hashtext('{schema}'), 0)"
        ))?;
        self.format()
    }

    /// The connection, made anew if it was lost between transactions.
    fn connected(&mut self) -> Result<(&mut Connection, &Runtime, &PostgresServer), StoreError> {
        let link = match self.link.take() {
            Some(link) if self.in_transaction || !link.client.is_closed() => link,
            _ => self.runtime.block_on(self.connect())?,
        };
        Ok((self.link.insert(link), &self.runtime, &self.server))
    }

    async fn connect(&self) -> Result<Connection, StoreError> {
        let client = self.server.connect(&self.tls).await?;
        let hold = self.holder.map(hold).unwrap_or_default();
        let setup = format!(
            "SET search_path = {}; {SETTINGS}; {hold}",
            self.server.schema()
        );
        client
            .batch_execute(&setup)
            .await
            .map_err(|error| store_error(&self.server, &error))?;
        Ok(Connection {
            client,
            statements: FxHashMap::default(),
        })
    }

    fn script(&mut self, sql: &str) -> Result<(), StoreError> {
        let (link, runtime, server) = self.connected()?;
        runtime
            .block_on(link.client.batch_execute(sql))
            .map_err(|error| store_error(server, &error))
    }

    /// Every column of every row.
    fn numbers(&mut self, sql: &str, values: &[SqlValue]) -> Result<Vec<i64>, StoreError> {
        let mut numbers = Vec::new();
        self.run(sql, &[values], &mut |mut row| {
            while !row.0.is_empty() {
                numbers.push(row.number()?);
            }
            Ok(())
        })?;
        Ok(numbers)
    }
}

impl Store for Postgres {
    fn dialect(&self) -> &'static Dialect {
        &DIALECT
    }

    fn begin(&mut self, access: Access) -> Result<(), StoreError> {
        self.script(match access {
            Access::Read => {
                "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; SET LOCAL \
                 idle_in_transaction_session_timeout = 0"
            }
            Access::Unsynced => "BEGIN; SET LOCAL synchronous_commit = off",
            Access::Durable => "BEGIN",
            Access::Exclusive => {
                "BEGIN; SET LOCAL idle_in_transaction_session_timeout = 0;
                 SELECT pg_advisory_xact_lock(hashtext(current_schema()), 1)"
            }
        })
        .inspect_err(|_| self.link = None)?;
        self.in_transaction = true;
        Ok(())
    }

    fn run(
        &mut self,
        sql: &str,
        batch: &[&[SqlValue]],
        row: &mut dyn FnMut(SqlRow) -> Result<()>,
    ) -> Result<Vec<u64>, StoreError> {
        let Some(first) = batch.first() else {
            return Ok(Vec::new());
        };
        let (Connection { client, statements }, runtime, server) = self.connected()?;
        let failed = |error| store_error(server, &error);
        let statement = match statements.get(sql) {
            Some(statement) => statement.clone(),
            None => {
                let kind = |cell: &SqlValue| match cell {
                    SqlValue::Text(_) => Type::TEXT,
                    SqlValue::Bytes(_) => Type::BYTEA,
                    SqlValue::Null | SqlValue::Number(_) => Type::INT8,
                };
                let types: Vec<_> = first.iter().map(kind).collect();
                let prepared = runtime
                    .block_on(client.prepare_typed(&sql.replace('?', "$"), &types))
                    .map_err(failed)?;
                statements.entry(sql.to_owned()).or_insert(prepared).clone()
            }
        };
        let queries = batch
            .iter()
            .map(|values| client.query_raw(&statement, values.iter().map(parameter)));
        let mut answers = stream::iter(queries).buffered(PIPELINE);
        let mut counts = Vec::with_capacity(batch.len());
        // `row` is called outside the runtime, because it may use another store.
        while let Some(rows) = runtime.block_on(answers.next()) {
            let mut rows = pin!(rows.map_err(failed)?);
            while let Some(found) = runtime.block_on(rows.next()) {
                row(SqlRow(&cells(&found.map_err(failed)?).map_err(failed)?))?;
            }
            counts.push(rows.rows_affected().unwrap_or(0));
        }
        Ok(counts)
    }

    fn commit(&mut self) -> Result<(), StoreError> {
        self.script("COMMIT")?;
        self.in_transaction = false;
        Ok(())
    }

    fn rollback(&mut self) {
        if self.script("ROLLBACK").is_err() {
            self.link = None;
        }
        self.in_transaction = false;
    }

    fn hold(&mut self, holder: i64) -> Result<(), StoreError> {
        self.holder = Some(holder);
        self.script(&hold(holder))
    }

    fn is_held(&mut self, holder: i64) -> Result<bool, StoreError> {
        let sql = "SELECT 1::BIGINT FROM pg_locks WHERE locktype = 'advisory' AND objsubid = 1
                   AND (classid::BIGINT << 32 | objid::BIGINT) = ?1";
        Ok(!self.numbers(sql, &[holder.into()])?.is_empty())
    }
}

/// Shared, so that a worker that reconnects does not wait for its own old session to end.
fn hold(holder: i64) -> String {
    format!("SELECT pg_advisory_lock_shared({holder})")
}

/// TEXT cannot hold U+0000, so that is stored as U+0001 `0`, and U+0001 as U+0001 `1`.
fn parameter<'a>(cell: &'a SqlValue) -> Box<dyn ToSql + Sync + 'a> {
    match cell {
        SqlValue::Null => Box::new(None::<i64>),
        SqlValue::Number(number) => Box::new(number),
        SqlValue::Bytes(bytes) => Box::new(bytes),
        SqlValue::Text(text) if memchr::memchr2(0, 1, text.as_bytes()).is_none() => Box::new(text),
        SqlValue::Text(text) => Box::new(text.replace('\u{1}', "\u{1}1").replace('\0', "\u{1}0")),
    }
}

fn cells(row: &tokio_postgres::Row) -> Result<Vec<SqlValue<'_>>, tokio_postgres::Error> {
    let unescaped = |text| match str::contains(text, '\u{1}') {
        true => SqlValue::Text(Cow::Owned(
            text.replace("\u{1}0", "\0").replace("\u{1}1", "\u{1}"),
        )),
        false => SqlValue::from(text),
    };
    let cell = |(index, column): (usize, &tokio_postgres::Column)| {
        let cell = match *column.type_() {
            Type::TEXT => row.try_get::<_, Option<&str>>(index)?.map(unescaped),
            Type::BYTEA => row
                .try_get::<_, Option<&[u8]>>(index)?
                .map(|bytes| SqlValue::Bytes(bytes.into())),
            _ => row.try_get::<_, Option<i64>>(index)?.map(SqlValue::Number),
        };
        Ok(cell.unwrap_or(SqlValue::Null))
    };
    row.columns().iter().enumerate().map(cell).collect()
}

fn store_error(server: &PostgresServer, error: &tokio_postgres::Error) -> StoreError {
    let kind = match error.code() {
        Some(&SqlState::DISK_FULL) => ErrorKind::DiskFull,
        Some(&SqlState::INSUFFICIENT_PRIVILEGE | &SqlState::READ_ONLY_SQL_TRANSACTION) => {
            ErrorKind::PermissionDenied
        }
        _ => ErrorKind::LogUnavailable,
    };
    let failure =
        |why: &str, help| Error::of(kind, format!("cannot use the Log {server}: {why}"), help);
    let Some(refusal) = error.as_db_error() else {
        let why = error
            .source()
            .map_or_else(|| error.to_string(), |source| format!("{error}: {source}"));
        let help = "Check that the server is running, and the URL's host, port, password, sslmode \
            and sslrootcert.";
        return StoreError::Disconnected(failure(&why, help));
    };
    // The first two characters of an SQLSTATE are its class.
    let class = refusal.code().code().get(..2);
    let help = match class {
        Some("28") => {
            "Check the user and the password, which may be given in PGPASSWORD or ~/.pgpass."
        }
        Some("3D") => "Create the database, or correct its name in the URL.",
        Some("22") => "Use a database whose encoding is UTF8.",
        Some("53") => {
            "Give the server more disk space, memory or connections. Nothing recorded is lost."
        }
        _ if *refusal.code() == SqlState::INSUFFICIENT_PRIVILEGE => {
            "Grant this user CREATE on the database, or the use of the quest's schema and tables."
        }
        _ if matches!(refusal.code().code(), "42P05" | "26000") => server::POOLER_HELP,
        _ => "Check the server's own log, then run the command again.",
    };
    // A deadlock, or the end of a session that was not refused for who or where it is.
    let is_transient = match class {
        Some("40") => true,
        Some("28" | "3D") => false,
        _ => matches!(
            refusal.parsed_severity(),
            Some(Severity::Fatal | Severity::Panic)
        ),
    };
    let error = failure(refusal.message(), help);
    if is_transient {
        StoreError::Disconnected(error)
    } else {
        StoreError::Fatal(error)
    }
}
