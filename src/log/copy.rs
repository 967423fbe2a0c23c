//! Copying a whole Log to another store.

use super::commit::BEHIND;
use super::store::{Access, SqlValue, StoreError};
use super::{Log, Tally};
use crate::{Error, ErrorKind, Result};

const BATCH_BYTES: usize = 1 << 20;

/// What is copied of one table.
struct CopiedTable {
    name: &'static str,
    columns: &'static str,
    /// Which rows, and in what order.
    clause: &'static str,
}

/// The target numbers entries and conclusions itself, so the notes on how far a results file or an
/// index has got are left behind.
const TABLES: &[CopiedTable] = &[
    CopiedTable {
        name: "contents",
        columns: "id, key, hash, file, content, packed",
        clause: "ORDER BY id",
    },
    CopiedTable {
        name: "items",
        columns: "id, state, tries, attempts, length, head, lease, rank, revision, stale",
        clause: "ORDER BY id",
    },
    CopiedTable {
        name: "waits",
        columns: "item, needs, met",
        clause: "",
    },
    CopiedTable {
        name: "entries",
        columns: "item, number, attempt, hash, entry, packed",
        clause: "ORDER BY id",
    },
    CopiedTable {
        name: "landings",
        columns: "id, base, item, number, tip, parent, paths, time",
        clause: "",
    },
    CopiedTable {
        name: "blobs",
        columns: "hash, packed",
        clause: "",
    },
    CopiedTable {
        name: "attachments",
        columns: "item, place, path, media_type, hash",
        clause: "",
    },
    CopiedTable {
        name: "uses",
        columns: "item, number, role, hash",
        clause: "",
    },
    CopiedTable {
        name: "conclusions",
        columns: "item, outdated",
        clause: "ORDER BY place NULLS LAST",
    },
    CopiedTable {
        name: "reviews",
        columns: "item, standing, drawn",
        clause: "",
    },
    CopiedTable {
        name: "newer_rows",
        columns: "item, content",
        clause: "",
    },
    CopiedTable {
        name: "batches",
        columns: "label, holder, record",
        clause: "",
    },
    CopiedTable {
        name: "batched_turns",
        columns: "label, item, request, start, reply, unused",
        clause: "",
    },
    CopiedTable {
        name: "documents",
        columns: "hash, sources",
        clause: "",
    },
    CopiedTable {
        name: "adoptions",
        columns: "id, time, gate, turn",
        clause: "",
    },
    CopiedTable {
        name: "notes",
        columns: "name, note",
        clause: "WHERE name NOT LIKE 'results %' AND name NOT LIKE 'passed %'",
    },
];

/// Frees every item, and ranks those that wait behind the others by their entries' new ids.
const REQUEUE: &str = "
    UPDATE items
    SET lease = 0, rank = CASE WHEN rank < ?1 THEN rank ELSE
        ?1 + (SELECT id FROM entries WHERE item = items.id AND number = items.length) END
    WHERE state = 'TODO' AND (lease <> 0 OR rank > ?1)";

impl Log {
    /// Copies one snapshot of this Log, all or nothing, into an empty one. Leases are not copied.
    pub fn copy_to(&mut self, target: &mut Log) -> Result<Tally> {
        self.snapshot(|source| {
            target.transaction_once(Access::Exclusive, |target| copy_tables(source, target))
        })
    }
}

fn copy_tables(source: &mut Log, target: &mut Log) -> Result<Tally, StoreError> {
    if target.tally()?.total() > 0 {
        let cause = "the Log to copy into has items already";
        let help = "Name a new file, or a new quest=NAME in the URL. Nothing was copied.";
        return Err(Error::of(ErrorKind::WouldOverwrite, cause, help).into());
    }
    // A scan that found no items leaves rows in these.
    for table in ["documents", "adoptions", "notes"] {
        target.execute(&format!("DELETE FROM {table}"), &[])?;
    }
    for table in TABLES {
        copy_table(source, target, table)?;
    }
    target.execute(REQUEUE, &[BEHIND.into()])?;
    let tally = source.tally()?;
    target.count(&tally)?;
    Ok(tally)
}

fn copy_table(source: &mut Log, target: &mut Log, table: &CopiedTable) -> Result<(), StoreError> {
    let CopiedTable {
        name,
        columns,
        clause,
    } = table;
    let column_count = columns.split(',').count();
    let parameters: Vec<_> = (1..=column_count).map(|n| format!("?{n}")).collect();
    let insert = format!(
        "INSERT INTO {name} ({columns}) VALUES ({})",
        parameters.join(", ")
    );
    let select = format!("SELECT {columns} FROM {name} {clause}");

    let mut batch: Vec<Vec<SqlValue>> = Vec::new();
    let mut batch_bytes = 0;
    source.run_sql(&select, &[&[]], &mut |row| {
        batch_bytes += row.0.iter().map(SqlValue::size).sum::<usize>();
        batch.push(row.0.iter().map(SqlValue::to_owned).collect());
        if batch_bytes >= BATCH_BYTES {
            target
                .execute_each(&insert, &batch)
                .map_err(StoreError::into_error)?;
            batch.clear();
            batch_bytes = 0;
        }
        Ok(())
    })?;
    target.execute_each(&insert, &batch).map(drop)
}
