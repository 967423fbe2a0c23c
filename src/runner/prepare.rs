//! What comes before any turn.

use super::scan::{Work, is_ordered_otherwise, update_order};
use super::session::Session;
use crate::log::StoredItem;
use crate::{Error, ErrorKind, Result};

impl Session {
    /// Checks the results file and the documents, scans the front matter's items if they are new
    /// or changed, and adopts the documents.
    ///
    /// No edit is adopted for a submission whose item is locked or unknown.
    pub(super) fn prepare(&mut self, work: Work) -> Result<()> {
        self.records.check_results_file()?;
        let is_current = self.records.check_documents(&self.runtime)?;
        if let Work::Submission(key) = work
            && let Some(log) = self.records.existing()?
            && let Some(item) = log.item(key)?
        {
            require_open(&item)?;
        }

        self.scan_if_changed(work)?;
        if let Some(others) = self.runtime.other_answers() {
            others.catch_up(self.records.log()?)?;
        }
        if let Some(repository) = self.runtime.repository()? {
            repository.check(self.records.log()?)?;
        }
        if is_current {
            return Ok(());
        }

        // Only now can a key be called unknown, since the scan may have added it.
        if let Work::Submission(key) = work
            && self.records.current_documents()?.is_some()
        {
            self.records.log()?.known_item(key)?;
        }
        // An edit to `after` applies even if there was nothing to scan.
        let source = self.runtime.source();
        let log = self.records.log()?;
        if is_ordered_otherwise(log, source)? {
            log.scan(|scan| update_order(scan, source))?;
        }
        self.records.adopt(&self.runtime)
    }
}

/// Refuses an item that is locked.
pub(super) fn require_open(item: &StoredItem) -> Result<()> {
    if item.state.is_open() {
        return Ok(());
    }
    Err(Error::of(
        ErrorKind::Locked,
        format!("item {} is locked as {}", item.key, item.state),
        "A locked item never changes. `reins next` shows an open one.",
    ))
}
