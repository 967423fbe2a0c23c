//! Bringing items into the Log, and keeping them in step with their files.

mod answers;
mod attach;
mod checks;
mod command;
mod follower;
mod made;
mod merge;
mod order;
mod preview;
mod rows;
mod scanner;
mod selection;
mod source;
mod unchanged;
mod unmatched;
mod withdrawal;

use std::path::{Path, PathBuf};

pub(super) use self::checks::check_fields;
pub(super) use self::follower::Follower;
pub(super) use self::order::{ItemOrder, is_ordered_otherwise, order_sample, update_order};
pub use self::preview::preview_source;
pub use self::rows::Rows;
use self::scanner::Scanner;
pub use self::scanner::was_named_by_hand;
pub(super) use self::source::ItemSource;
use self::source::SourceState;
use super::quest_runtime::QuestRuntime;
use super::session::Session;
use crate::log::Log;
use crate::value::Text;
use crate::{Result, items};

/// What a scan did.
#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize)]
pub struct Scanned {
    /// Rows that became new items.
    pub added: u64,
    /// Rows that the Log had already.
    pub skipped: u64,
    /// Those of them that have changed. An open item took its row, and a locked one is now stale.
    pub changed: u64,
    /// The first few of their keys.
    pub changed_keys: Vec<Text>,
    /// How many of the changed items were open.
    pub corrected: u64,
}

impl Session {
    /// Adds the new items in `files`, or with none in the front matter's, and has the others follow
    /// their rows. `-` is standard input.
    pub fn scan(&mut self, files: &[PathBuf]) -> Result<Scanned> {
        self.scan_encoded(files, None)
    }

    /// Likewise, reading text that is not UTF-8 in `encoding`, whatever the front matter says.
    pub(crate) fn scan_encoded(
        &mut self,
        files: &[PathBuf],
        encoding: Option<&'static encoding_rs::Encoding>,
    ) -> Result<Scanned> {
        let is_current = self.records.check_documents(&self.runtime)?;
        let mut scanner = Scanner::new(self.runtime.source(), &self.blocking.interrupt);
        scanner.reading.encoding = encoding.or(scanner.reading.encoding);
        let scanned = if files.is_empty() {
            scanner.scan_afresh(&mut self.records)?
        } else {
            let origins = items::find(files, Path::new(""), &self.places().own_files())?;
            scanner.scan_by_hand(&mut self.records, &origins)?
        };
        if !is_current {
            self.records.adopt(&self.runtime)?;
        }
        Ok(scanned)
    }

    /// Scans the front matter's items if they are new or changed, and refuses documents that read
    /// what no item has. `work` says how closely a source of many files must be looked at.
    pub(super) fn scan_if_changed(&mut self, work: Work) -> Result<()> {
        let source = self.runtime.source();
        let mut earlier = None;
        let mut is_up_to_date = false;
        if let Some(log) = self.records.existing()? {
            earlier = source.scanned_state(log)?;
            is_up_to_date = looks_up_to_date(log, source, earlier.as_ref(), work)?;
        }
        if !is_up_to_date {
            match source.find() {
                Ok(found) if earlier.as_ref() == Some(&found.state) => {}
                Ok(found) => {
                    let scanner = Scanner::new(source, &self.blocking.interrupt);
                    scanner.follow(&mut self.records, found, earlier)?;
                }
                Err(error) if self.records.existing()?.map_or(Ok(0), total)? == 0 => {
                    return Err(error);
                }
                Err(_) if !source.is_named() => {}
                // A worker needs only the Log, which holds every item.
                Err(error) => (self.records.notify)(&format!(
                    "Using only the items in the Log: {}.",
                    error.cause
                )),
            }
        }
        check_fields(source.documents, &self.records.log()?.fields()?)
    }
}

/// Whether a glance at a source of many files shows that the Log needs no scan before `work`.
fn looks_up_to_date(
    log: &mut Log,
    source: ItemSource,
    scanned: Option<&SourceState>,
    work: Work,
) -> Result<bool> {
    let key = match work {
        Work::OneItem(key) => key,
        Work::Submission(key) => Some(key),
        Work::AllItems => return Ok(false),
    };
    let Some(scanned) = scanned else {
        return Ok(false);
    };
    Ok(source.looks_unchanged(scanned) && source.has_unchanged_item(scanned, log, key)?)
}

/// What a Log is about to be used for.
#[derive(Clone, Copy)]
pub(super) enum Work<'a> {
    /// The item of this key, or with none the next.
    OneItem(Option<&'a str>),
    /// A reply to the item of this key.
    Submission(&'a str),
    AllItems,
}

fn total(log: &mut Log) -> Result<u64> {
    Ok(log.tally()?.total())
}

impl QuestRuntime {
    pub fn source(&self) -> ItemSource<'_> {
        let mut source = ItemSource::new(&self.documents, &self.home, &self.edition.gate);
        source.runtime = Some(self);
        source
    }
}
