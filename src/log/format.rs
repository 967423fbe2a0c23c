//! The version of the stored format, and Logs that an earlier release wrote.
//!
//! An old Log is migrated by the first transaction that writes to it. Until then it is read through
//! a view that makes it look current, so that a command which only reads leaves it as it is.

use std::borrow::Cow;
use std::fmt::Display;

use super::store::{Access, SqlValue, StoreError};
use super::{Log, damaged};
use crate::{Error, ErrorKind, Result};

/// The format that this reins writes.
pub const FORMAT: i64 = 2;

/// Stands for the format of a Log that has not yet been looked at.
pub(super) const UNKNOWN_FORMAT: i64 = 0;

const MIGRATION: &str = include_str!("from_format_1.sql");

/// Goes before a `SELECT`, and shows it the tables of format 1 as the migration would leave them.
const FORMAT_1_VIEW: &str = "WITH
    contents AS NOT MATERIALIZED
        (SELECT *, CAST('' AS TEXT) AS file, CAST('' AS BLOB) AS packed FROM main.contents),
    items AS NOT MATERIALIZED
        (SELECT *, CAST(0 AS INTEGER) AS revision, CAST(0 AS INTEGER) AS stale FROM main.items),
    entries AS NOT MATERIALIZED
        (SELECT *, turn AS attempt, CAST('' AS BLOB) AS packed FROM main.entries),
    conclusions AS NOT MATERIALIZED
        (SELECT *, CAST(0 AS INTEGER) AS outdated FROM main.conclusions),
    newer_rows AS (SELECT item, entry AS content FROM main.entries LIMIT 0),
    reviews AS NOT MATERIALIZED (SELECT i.id AS item, CAST(0 AS INTEGER) AS drawn, CASE
            WHEN e.entry NOT LIKE '%},\"driver\":null,\"streaks\":%' THEN 'waiting'
            WHEN e.entry LIKE '%,\"review\":{\"accepted\":true,%' THEN 'accepted'
            ELSE 'rejected' END AS standing
        FROM main.items i CROSS JOIN main.entries e
        WHERE i.state = 'REVIEW' AND e.item = i.id AND e.number = i.length),
    counters AS NOT MATERIALIZED (SELECT * FROM main.counters UNION ALL
        SELECT 'attempts before costs', shard, amount FROM main.counters WHERE name = 'attempts'
        UNION ALL
        SELECT 'review ' || standing, 0, count(*) FROM reviews GROUP BY standing),
    waits AS (SELECT id AS item, id AS needs, id AS met FROM main.items LIMIT 0),
    claims AS (SELECT id AS item, head AS holder FROM main.items LIMIT 0),
    landings AS (SELECT id, id AS base, item, number, hash AS tip, hash AS parent, hash AS paths,
        hash AS time FROM main.entries LIMIT 0),
    batches AS (SELECT head AS label, id AS holder, head AS record FROM main.items LIMIT 0),
    batched_turns AS (SELECT head AS label, id AS item, head AS request, head AS start,
        head AS reply, id AS unused FROM main.items LIMIT 0),
    attachments AS (SELECT item, number AS place, hash AS path, hash AS media_type, hash
        FROM main.entries LIMIT 0),
    blobs AS (SELECT hash, CAST('' AS BLOB) AS packed FROM main.documents LIMIT 0),
    uses AS (SELECT item, number, hash AS role, hash FROM main.entries LIMIT 0) ";

/// Refuses a format that this reins cannot read.
pub(super) fn check_format(name: impl Display, format: i64) -> Result<()> {
    if (1..=FORMAT).contains(&format) {
        return Ok(());
    }
    Err(Error::of(
        ErrorKind::Unsupported,
        format!(
            "the Log {name} is in format {format}, and this reins reads formats up to {FORMAT}"
        ),
        "Use a newer reins. The Log was left as it is.",
    ))
}

impl Log {
    /// Begins a transaction, after migrating the Log if the transaction writes.
    pub(super) fn begin(&mut self, access: Access) -> Result<(), StoreError> {
        if self.format == FORMAT {
            return self.store.begin(access);
        }
        // An old format is looked at every time, since another process may have migrated it.
        self.store.begin(Access::Read)?;
        let looked = self.read_format("ACCESS SHARE");
        if access == Access::Read && looked.is_ok() {
            return Ok(());
        }
        self.store.rollback();
        looked?;
        if self.format != FORMAT {
            self.store.begin(Access::Exclusive)?;
            self.finish(Self::migrate)?;
            self.format = FORMAT;
        }
        self.store.begin(access)
    }

    /// Whether writing to the Log would first migrate it.
    pub(super) fn is_in_old_format(&self) -> bool {
        ![UNKNOWN_FORMAT, FORMAT].contains(&self.format)
    }

    /// `sql`, which is written for the current format, as it must be run on this Log.
    pub(super) fn adapted<'a>(&self, sql: &'a str) -> Cow<'a, str> {
        if self.is_in_old_format() && sql.starts_with("SELECT") {
            return Cow::Owned((self.store.dialect().translate)(FORMAT_1_VIEW) + sql);
        }
        Cow::Borrowed(sql)
    }

    /// `lock_mode` is how the format is locked, in a store whose snapshots do not cover its schema.
    fn read_format(&mut self, lock_mode: &str) -> Result<(), StoreError> {
        let dialect = self.store.dialect();
        self.format = UNKNOWN_FORMAT;
        if let Some(lock) = dialect.lock_format {
            self.execute(&format!("{lock} IN {lock_mode} MODE"), &[])?;
        }
        let format = self.numbers(dialect.read_format, &[])?.pop();
        let format = format.ok_or_else(|| damaged("it does not say its format"))?;
        check_format("in use", format)?;
        self.format = format;
        Ok(())
    }

    fn migrate(&mut self) -> Result<(), StoreError> {
        self.read_format("ACCESS EXCLUSIVE")?;
        if self.format == FORMAT {
            return Ok(());
        }
        // Such a loop could not record the calls that it has in flight.
        let (leases, _) = self.survey_leases()?;
        if leases.worked || leases.set_aside {
            let cause = "a loop of an older reins is still working on this Log";
            let help =
                "Stop it or let it finish, then run this command again. The Log was left as it is.";
            return Err(Error::of(ErrorKind::Busy, cause, help).into());
        }
        let dialect = self.store.dialect();
        // Format 1 kept no index of reviews, so the view works them out.
        let mut reviews = Vec::new();
        self.run_sql("SELECT item, standing FROM reviews", &[&[]], &mut |row| {
            reviews.push(row.0.iter().map(SqlValue::to_owned).collect::<Vec<_>>());
            Ok(())
        })?;
        let migration = (dialect.translate)(MIGRATION);
        for statement in migration.split_terminator(";\n").chain(dialect.new_ratchet) {
            self.execute(statement, &[])?;
        }
        self.execute_each("INSERT INTO reviews VALUES (?1, ?2, 0)", &reviews)?;
        let count = "INSERT INTO counters
                     SELECT 'review ' || standing, 0, count(*) FROM reviews GROUP BY standing";
        self.execute(count, &[])?;
        self.execute(&format!("{} = {FORMAT}", dialect.write_format), &[])?;
        Ok(())
    }
}
