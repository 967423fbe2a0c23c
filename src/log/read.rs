//! Reading items and entries. Walks stream, each from one snapshot.

use super::blobs::EntryReader;
use super::store::{Access, SqlRow, SqlValue, StoreError};
use super::{Log, StoredEntry, StoredItem, damaged};
use crate::turn::State;
use crate::{Error, Result};

/// What [`item`] reads, from `items i` and `contents c`.
macro_rules! item_columns {
    () => {
        "i.id, c.key, c.file, c.content, c.packed, c.hash, i.revision, i.stale,
         i.state, i.tries, i.attempts, i.length, i.head"
    };
}
const ITEM_COLUMNS: usize = 13;

/// What [`EntryReader`] reads, from `entries e` and what [`join_blobs`] adds.
macro_rules! entry_columns {
    () => {
        "e.id, e.attempt, e.hash, e.entry, e.packed, u.role, u.hash, b.packed"
    };
}

macro_rules! join_blobs {
    () => {
        " LEFT JOIN uses u ON u.item = e.item AND u.number = e.number LEFT JOIN blobs b ON b.hash \
         = u.hash "
    };
}

/// Selects items, after a number that orders them. Each has a row for every entry and blob.
macro_rules! select_items {
    ($order:literal, $from:literal, $rest:literal) => {
        concat!(
            "SELECT ",
            $order,
            ", ",
            item_columns!(),
            ", ",
            entry_columns!(),
            " FROM ",
            $from,
            " LEFT JOIN entries e ON e.item = i.id",
            join_blobs!(),
            $rest
        )
    };
}

// CROSS JOIN keeps SQLite to the order written, so that it never has to sort the whole Log.
const BY_ID: &str = select_items!(
    "i.id",
    "items i CROSS JOIN contents c",
    "WHERE i.id = ?1 AND c.id = i.id ORDER BY e.number"
);
const BY_KEY: &str = select_items!(
    "i.id",
    "contents c CROSS JOIN items i",
    "WHERE c.key = ?1 AND i.id = c.id ORDER BY e.number"
);
const ALL: &str = select_items!(
    "i.id",
    "items i CROSS JOIN contents c",
    "WHERE c.id = i.id ORDER BY i.id, e.number"
);
const IN_STATE: &str = select_items!(
    "i.id",
    "items i CROSS JOIN contents c",
    "WHERE c.id = i.id AND i.state = ?1 ORDER BY i.id, e.number"
);
const PLACED: &str = select_items!(
    "n.place",
    "conclusions n CROSS JOIN items i CROSS JOIN contents c",
    "WHERE n.place > ?1 AND n.outdated = 0 AND i.id = n.item AND c.id = i.id
     ORDER BY n.place, e.number"
);
const UNPLACED: &str = select_items!(
    "n.arrival",
    "conclusions n CROSS JOIN items i CROSS JOIN contents c",
    "WHERE n.place IS NULL AND n.outdated = 0 AND i.id = n.item AND c.id = i.id
     ORDER BY n.arrival, e.number"
);

/// Which items a walk visits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Walk {
    /// In scan order.
    All,
    /// In scan order.
    InState(State),
    /// In the order in which they were locked or last decided.
    Concluded,
}

impl Log {
    pub fn item(&mut self, key: &str) -> Result<Option<StoredItem>> {
        self.transaction(Access::Read, |log| {
            Ok(log.collect(BY_KEY, &[&[key.into()]])?.pop())
        })
    }

    /// Visits items with their entries.
    pub fn each_item(
        &mut self,
        walk: Walk,
        mut visit: impl FnMut(StoredItem) -> Result<()>,
    ) -> Result<()> {
        let visit = &mut |_, item| visit(item);
        self.transaction_once(Access::Read, |log| match walk {
            Walk::All => log.stream(ALL, &[&[]], visit),
            Walk::InState(state) => log.stream(IN_STATE, &[&[state.name().into()]], visit),
            Walk::Concluded => {
                log.stream(PLACED, &[&[SqlValue::Number(0)]], visit)?;
                match log.store.dialect().place_conclusions {
                    Some(_) => log.stream(UNPLACED, &[&[]], visit),
                    None => Ok(()),
                }
            }
        })
    }

    /// Visits every entry with its item's key, oldest first.
    pub fn each_entry(
        &mut self,
        mut visit: impl FnMut(&str, StoredEntry) -> Result<()>,
    ) -> Result<()> {
        let sql = concat!(
            "SELECT c.key, CASE WHEN e.entry = '' THEN c.content END, CASE WHEN e.entry = '' THEN \
             c.packed END, ",
            entry_columns!(),
            " FROM entries e CROSS JOIN contents c",
            join_blobs!(),
            "WHERE c.id = e.item ORDER BY e.id"
        );
        let mut entries = EntryReader::default();
        let mut key = String::new();
        let mut content = String::new();
        let mut read = |row: SqlRow| {
            let (mut item_row, entry_row) = row.split_at(3);
            if !entries.continues(entry_row) {
                entries
                    .finish(&content)
                    .map_or(Ok(()), |link| visit(&key, link))?;
                key = item_row.text()?.to_owned();
                // Only a packed entry needs its item's content.
                content = if item_row.starts_with_null() {
                    String::new()
                } else {
                    item_row.stored_text()?.text()
                };
            }
            entries.read(entry_row)
        };
        self.transaction_once(Access::Read, |log| log.run_sql(sql, &[&[]], &mut read))?;
        entries
            .finish(&content)
            .map_or(Ok(()), |link| visit(&key, link))
    }

    /// Visits each item that the results would not hold as they should, once if it is locked and
    /// never if it is open: its id, its key, and how often they would.
    pub fn each_misplaced(&mut self, mut visit: impl FnMut(i64, &str, u64)) -> Result<()> {
        let sql = "SELECT i.id, c.key, coalesce(n.times, 0)
                   FROM items i JOIN contents c ON c.id = i.id
                   LEFT JOIN (SELECT item, count(*) AS times FROM conclusions
                              WHERE outdated = 0 GROUP BY item) n
                       ON n.item = i.id
                   WHERE coalesce(n.times, 0) <> CASE WHEN i.state = 'TODO' THEN 0 ELSE 1 END";
        let read = &mut |mut row: SqlRow| {
            visit(row.number()?, row.text()?, row.number()?);
            Ok(())
        };
        self.transaction_once(Access::Read, |log| log.run_sql(sql, &[&[]], read).map(drop))
    }

    /// Up to `limit` of the items that were last locked or decided after `place`, in order, each
    /// with its own place. The first place is 1.
    pub fn concluded_after(&mut self, place: i64, limit: usize) -> Result<Vec<(i64, StoredItem)>> {
        self.place_conclusions()?;
        let sql = "SELECT place, item FROM conclusions WHERE place > ?1 AND outdated = 0
                   ORDER BY place LIMIT ?2";
        self.transaction(Access::Read, |log| log.placed_items(sql, place, limit))
    }

    /// Up to `limit` of the locks, decisions and redos after `place`, each as its place and its
    /// item as that is now. So an item may be open, and may come more than once.
    pub fn changed_after(&mut self, place: i64, limit: usize) -> Result<Vec<(i64, StoredItem)>> {
        self.place_conclusions()?;
        self.transaction(Access::Read, |log| log.placed_changes(place, limit))
    }

    /// Likewise inside a transaction, of the changes that have their places already.
    pub(super) fn placed_changes(
        &mut self,
        place: i64,
        limit: usize,
    ) -> Result<Vec<(i64, StoredItem)>, StoreError> {
        let sql = "SELECT place, item FROM conclusions WHERE place > ?1 ORDER BY place LIMIT ?2";
        self.placed_items(sql, place, limit)
    }

    fn placed_items(
        &mut self,
        sql: &str,
        after: i64,
        limit: usize,
    ) -> Result<Vec<(i64, StoredItem)>, StoreError> {
        let limit = i64::try_from(limit).unwrap_or(i64::MAX);
        let read = |mut row: SqlRow| Ok((row.number::<i64>()?, row.number::<i64>()?));
        let page = self.query(sql, &[after.into(), limit.into()], read)?;
        let mut items = Vec::with_capacity(page.len());
        // Rows are told apart by their item's id, so a batch must not have one twice in a row.
        for run in page.chunk_by(|(_, one), (_, next)| one != next) {
            let (places, ids): (Vec<_>, Vec<_>) = run.iter().copied().unzip();
            items.extend(places.into_iter().zip(self.items_by_id(&ids)?));
        }
        Ok(items)
    }

    /// The place of the last lock, decision or redo that has one, or 0.
    pub(super) fn last_place(&mut self) -> Result<i64, StoreError> {
        let mut places = self.numbers("SELECT coalesce(max(place), 0) FROM conclusions", &[])?;
        Ok(places.pop().unwrap_or(0))
    }

    /// Those of the items with these ids that there are, in this order.
    pub fn items_with_ids(&mut self, ids: &[i64]) -> Result<Vec<StoredItem>> {
        self.transaction(Access::Read, |log| log.items_by_id(ids))
    }

    /// Gives each conclusion its place, in a store where committing does not.
    pub(super) fn place_conclusions(&mut self) -> Result<()> {
        if let Some(sql) = self.store.dialect().place_conclusions {
            self.with_retry(|log| log.store.run(sql, &[&[]], &mut |_| Ok(())))?;
        }
        Ok(())
    }

    /// Visits the items that were concluded after the place `after`, each with its own place.
    pub(super) fn each_placed(
        &mut self,
        after: i64,
        mut visit: impl FnMut(i64, StoredItem) -> Result<()>,
    ) -> Result<(), StoreError> {
        self.stream(PLACED, &[&[after.into()]], &mut visit)
    }

    pub(super) fn items_by_id(&mut self, ids: &[i64]) -> Result<Vec<StoredItem>, StoreError> {
        let ids: Vec<_> = ids.iter().map(|id| SqlValue::from(*id)).collect();
        self.collect(BY_ID, &ids.chunks(1).collect::<Vec<_>>())
    }

    /// Likewise, without their entries.
    pub(super) fn bare_items(&mut self, ids: &[i64]) -> Result<Vec<StoredItem>, StoreError> {
        let sql = concat!(
            "SELECT ",
            item_columns!(),
            " FROM items i CROSS JOIN contents c WHERE i.id = ?1 AND c.id = i.id"
        );
        let ids: Vec<_> = ids.iter().map(|id| SqlValue::from(*id)).collect();
        let mut items = Vec::with_capacity(ids.len());
        self.run_sql(sql, &ids.chunks(1).collect::<Vec<_>>(), &mut |row| {
            item(row).map(|item| items.push(item))
        })?;
        Ok(items)
    }

    fn collect(&mut self, sql: &str, batch: &[&[SqlValue]]) -> Result<Vec<StoredItem>, StoreError> {
        let mut items = Vec::new();
        self.stream(sql, batch, &mut |_, item| {
            items.push(item);
            Ok(())
        })?;
        Ok(items)
    }

    fn stream(
        &mut self,
        sql: &str,
        batch: &[&[SqlValue]],
        visit: &mut dyn FnMut(i64, StoredItem) -> Result<()>,
    ) -> Result<(), StoreError> {
        let sql = self.adapted(sql);
        let mut entries = EntryReader::default();
        let mut current: Option<(i64, StoredItem)> = None;
        let mut finish = |(order, mut item): (i64, StoredItem), entries: &mut EntryReader| {
            item.links.extend(entries.finish(&item.content));
            item.stale = self
                .previewed_staleness
                .get(&item.id)
                .copied()
                .unwrap_or(item.stale);
            visit(order, item)
        };
        self.store.run(&sql, batch, &mut |mut row| {
            let order = row.number()?;
            let (item_row, entry_row) = row.split_at(ITEM_COLUMNS);
            if let Some(whole) = current.take_if(|(earlier, _)| *earlier != order) {
                finish(whole, &mut entries)?;
            }
            let (_, item) = match &mut current {
                Some(current) => current,
                none => none.insert((order, item(item_row)?)),
            };
            if !entries.continues(entry_row) {
                item.links.extend(entries.finish(&item.content));
            }
            if entry_row.starts_with_null() {
                Ok(())
            } else {
                entries.read(entry_row)
            }
        })?;
        Ok(current.map_or(Ok(()), |last| finish(last, &mut entries))?)
    }
}

fn item(mut row: SqlRow) -> Result<StoredItem> {
    let state = |name| State::ALL.into_iter().find(|state| state.name() == name);
    let id = row.number()?;
    let key = row.text()?;
    let unknown = || Error {
        help: "Restore a backup, or run that item in a new session.".into(),
        ..damaged(format_args!("item {key} is in an unknown state"))
    };
    Ok(StoredItem {
        id,
        key: key.into(),
        file: row.text()?.into(),
        content: row.stored_text()?.text(),
        hash: row.text()?.into(),
        revision: row.number()?,
        stale: row.flag()?,
        state: state(row.text()?).ok_or_else(unknown)?,
        tries: row.number()?,
        attempts: row.number()?,
        length: row.number()?,
        head: row.text()?.into(),
        links: Vec::new(),
    })
}
