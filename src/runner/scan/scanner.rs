//! One scan, from its files to the notes that it leaves in the Log.

use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};

use super::checks::{check_fields, check_key_field, check_not_strangers};
use super::merge::{MergeOutcome, RowMerge};
use super::order::update_order;
use super::selection::{FOLLOWS, SELECTION, keeps_to_a_selection};
use super::source::{FoundSource, ItemSource, SourceState};
use super::unchanged::KnownFiles;
use super::{Scanned, total};
use crate::interrupt::Interrupt;
use crate::items::{self, FolderView, Origin, ReadOptions};
use crate::log::{Log, Scan};
use crate::runner::records::Records;
use crate::turn::digest;
use crate::value::Text;
use crate::{Error, ErrorKind, Result};

/// What the files of a scan are, and which of them it reads.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ScanExtent {
    /// Files that were named by hand.
    SomeFiles,
    /// All the front matter's files.
    WholeSource,
    /// Likewise, but it may pass over those that have not changed.
    ChangesToSource,
}

/// Reads the files of one scan into a Log.
pub(super) struct Scanner<'a> {
    pub source: ItemSource<'a>,
    pub reading: ReadOptions<'a>,
    pub interrupt: &'a Interrupt,
}

impl<'a> Scanner<'a> {
    pub fn new(source: ItemSource<'a>, interrupt: &'a Interrupt) -> Self {
        Self {
            source,
            reading: source.reading(),
            interrupt,
        }
    }

    /// Scans the front matter's source unasked, as it is no longer in the `earlier` state in which
    /// this folder last scanned it. Says whether the Log is now up to date.
    pub fn follow(
        &self,
        records: &mut Records,
        found: FoundSource,
        earlier: Option<SourceState>,
    ) -> Result<bool> {
        let source = self.source;
        let state = found.state.clone();
        let mut is_selection = false;
        let mut has_items = false;
        if let Some(log) = records.existing()? {
            is_selection = keeps_to_a_selection(log)?;
            has_items = total(log)? > 0;
        }
        let has_same_rows = earlier
            .as_ref()
            .is_some_and(|earlier| earlier.has_same_rows_as(&state));
        if has_same_rows || is_selection {
            records
                .log()?
                .scan(|scan| source.note_state(scan, &state))?;
            if !has_same_rows {
                (records.notify)(
                    "This Log holds a selection of the quest's items. `reins scan` would add the \
                     rest.",
                );
            }
            return Ok(true);
        }
        let is_newcomer = earlier.is_none() && has_items && source.places.log.file().is_none();
        let origins = found.into_origins(records.log()?, self.interrupt)?;
        let extent = ScanExtent::ChangesToSource;
        let merged = self.scan_source(records, &origins, extent, &state, |scan, merged| {
            if is_newcomer {
                check_not_strangers(merged, source.places)?;
            }
            check_fields(source.documents, scan.fields())
        })?;
        let Scanned {
            added,
            skipped,
            changed,
            ..
        } = merged.scanned;
        if added + changed > 0 {
            (records.notify)(&format!(
                "Scanned the items: {added} added, {skipped} skipped."
            ));
        }
        Ok(!merged.is_incomplete)
    }

    /// Scans the front matter's source, whether or not it has changed.
    pub fn scan_afresh(&self, records: &mut Records) -> Result<Scanned> {
        let found = self.source.find()?;
        let state = found.state.clone();
        let origins = found.into_origins(records.log()?, self.interrupt)?;
        let extent = ScanExtent::WholeSource;
        let merged = self.scan_source(records, &origins, extent, &state, |_, _| Ok(()))?;
        Ok(merged.scanned)
    }

    /// Scans the front matter's files, which are in this `state`. Nothing is stored if `check`
    /// fails.
    fn scan_source(
        &self,
        records: &mut Records,
        origins: &[Origin],
        extent: ScanExtent,
        state: &SourceState,
        check: impl FnOnce(&mut Scan, &MergeOutcome) -> Result<()>,
    ) -> Result<MergeOutcome> {
        self.scan(records, origins, extent, |scan, merged| {
            check(scan, merged)?;
            scan.mark(FOLLOWS)?;
            // A state that no files have has them scanned again.
            let unfinished = SourceState::default();
            self.source.note_state(
                scan,
                if merged.is_incomplete {
                    &unfinished
                } else {
                    state
                },
            )
        })
    }

    pub fn scan_by_hand(&self, records: &mut Records, origins: &[Origin]) -> Result<Scanned> {
        let own = self.source.origins().unwrap_or_default();
        let own_paths: FxHashSet<_> = real_paths(&own).collect();
        let (of_source, others): (Vec<_>, Vec<_>) =
            real_paths(origins).partition(|path| own_paths.contains(path));
        if !own.is_empty() && of_source.len() == own.len() && origins.len() == own.len() {
            let state = self.source.state(&own);
            let extent = ScanExtent::WholeSource;
            let merged = self.scan_source(records, origins, extent, &state, |_, _| Ok(()))?;
            return Ok(merged.scanned);
        }
        let is_first = total(records.log()?)? == 0;
        let merged = self.scan(records, origins, ScanExtent::SomeFiles, |scan, _| {
            others
                .iter()
                .try_for_each(|path| scan.mark(&file_mark(path)))?;
            if !of_source.is_empty() {
                scan.mark(FOLLOWS)?;
            } else if is_first && !self.source.places.has_usual_log() {
                scan.mark(SELECTION)?;
            }
            Ok(())
        })?;
        if merged.is_incomplete {
            (records.notify)(
                "A running loop is working on some items, which did not take their rows. Scan \
                 them again.",
            );
        }
        Ok(merged.scanned)
    }

    /// Nothing is stored unless `finish` then succeeds.
    fn scan(
        &self,
        records: &mut Records,
        origins: &[Origin],
        extent: ScanExtent,
        finish: impl FnOnce(&mut Scan, &MergeOutcome) -> Result<()>,
    ) -> Result<MergeOutcome> {
        let (merged, notes) = records.log()?.scan(|scan| {
            let (merged, notes) = self.merge(scan, origins, extent)?;
            check_key_field(scan, &merged, &self.reading)?;
            finish(scan, &merged)?;
            update_order(scan, self.source)?;
            Ok((merged, notes))
        })?;
        for note in notes.into_iter().chain(describe_changes(&merged.scanned)) {
            (records.notify)(&note);
        }
        Ok(merged)
    }

    /// Also gives what the readers had to say of the files.
    pub fn merge(
        &self,
        scan: &mut Scan,
        origins: &[Origin],
        extent: ScanExtent,
    ) -> Result<(MergeOutcome, Vec<String>)> {
        let folder = FolderView::of(self.reading.folder);
        let names: Vec<_> = origins.iter().map(|it| it.name_in(&folder)).collect();
        let named = || origins.iter().zip(&names);
        let known = KnownFiles::new(scan, self.source, &self.reading, named())?;
        let unchanged = match extent {
            ScanExtent::ChangesToSource => known.unchanged(scan)?,
            ScanExtent::SomeFiles | ScanExtent::WholeSource => FxHashMap::default(),
        };

        let complete = named().filter(|(origin, _)| origin.is_complete());
        let files = complete.map(|(_, name)| name.clone()).collect();
        let is_whole_source = extent != ScanExtent::SomeFiles;
        let mut merge = RowMerge::new(scan, self.source, &self.reading, files, is_whole_source)?;
        unchanged.values().flatten().for_each(|id| merge.keep(*id));
        let to_read = named().filter(|(_, name)| !unchanged.contains_key(name.as_str()));
        let notes = items::read(to_read.map(|(origin, _)| origin), &self.reading, |item| {
            stop_if_interrupted(self.interrupt)?;
            merge.push(item)
        })?;
        let merged = merge.finish()?;
        if !merged.repeated_keys.is_empty() {
            return Err(self.repeated_keys(origins, &merged.repeated_keys));
        }
        known.note(scan, is_whole_source && !merged.is_incomplete)?;
        Ok((merged, notes))
    }

    /// Reads the files again to say where the rows are, which would take memory to keep for all.
    fn repeated_keys(&self, origins: &[Origin], keys: &[Text]) -> Error {
        let mut places: FxHashMap<&str, Vec<String>> =
            keys.iter().map(|key| (key.as_str(), Vec::new())).collect();
        let read = items::read(origins, &self.reading, |item| {
            if let Some(places) = places
                .get_mut(item.key.as_str())
                .filter(|places| places.len() < 4)
            {
                places.push(item.place.to_string());
            }
            Ok(())
        });
        let lines: Vec<_> = keys
            .iter()
            .map(|key| format!("  `{key}`: {}", places[key.as_str()].join("; ")))
            .collect();
        read.err().unwrap_or_else(|| {
            Error::of(
                ErrorKind::Input,
                format!("different rows have the same key:\n{}", lines.join("\n")),
                "Give each row a key of its own, or name another field as `key` in the front \
                 matter. Nothing was added.",
            )
        })
    }
}

pub(super) fn stop_if_interrupted(interrupt: &Interrupt) -> Result<()> {
    if !interrupt.is_raised() {
        return Ok(());
    }
    Err(Error::of(
        ErrorKind::Interrupted,
        "the scan was interrupted",
        "It added nothing. Run the command again.",
    ))
}

fn describe_changes(scanned: &Scanned) -> Option<String> {
    let Scanned {
        changed,
        corrected,
        changed_keys,
        ..
    } = scanned;
    let unnamed = changed - changed_keys.len() as u64;
    let more = if unnamed > 0 {
        format!(" and {unnamed} more")
    } else {
        String::new()
    };
    let mut lines = vec![format!(
        "These rows have changed: {}{more}.",
        changed_keys.join(", ")
    )];
    if *corrected > 0 {
        lines.push(format!(
            "  Open items that took their new row: {corrected}."
        ));
    }
    if changed > corrected {
        lines.push(format!(
            "  Locked items that are now stale: {}.\n  help: `reins redo --changed` opens them again.",
            changed - corrected
        ));
    }
    (*changed > 0).then(|| lines.join("\n"))
}

/// Whether this file was ever named to `scan`, and was not then one of the front matter's.
pub fn was_named_by_hand(log: &mut Log, file: &Path) -> Result<bool> {
    file.canonicalize()
        .map_or(Ok(false), |real| log.has_mark(&file_mark(&real)))
}

fn file_mark(real: &Path) -> Text {
    digest(["file", &*real.to_string_lossy()])
}

fn real_paths(origins: &[Origin]) -> impl Iterator<Item = PathBuf> {
    origins
        .iter()
        .filter_map(|origin| origin.path()?.canonicalize().ok())
}
