//! What a scan would find, for commands that must not change the Log.

use super::scanner::{ScanExtent, Scanner};
use super::selection::keeps_to_a_selection;
use super::source::ItemSource;
use crate::Result;
use crate::interrupt::Interrupt;
use crate::load::{Documents, hash_of};
use crate::log::Log;
use crate::runner::places::Places;
use crate::runner::source_home::SourceHome;

/// Looks at the quest's item files without changing the Log, and says how many of their rows it has
/// yet to scan. `log` then shows as stale the items that a scan would mark.
///
/// Unless it is `thorough`, it does not look inside each file of a source that has many.
pub fn preview_source(places: &Places, log: &mut Log, thorough: bool) -> Result<u64> {
    if !places.quest.exists() || keeps_to_a_selection(log)? {
        return Ok(0);
    }
    let documents = Documents::load(&places.quest, places.turn.as_deref())?;
    let gate = hash_of(&documents.quest.gate.program.sources);
    let home = SourceHome::new(places);
    let source = ItemSource::new(&documents, &home, &gate);
    let scanned = source.scanned_state(log)?;
    if !thorough
        && scanned
            .as_ref()
            .is_some_and(|scanned| source.looks_unchanged(scanned))
    {
        return Ok(0);
    }
    // A worker has only the Log.
    let Ok(found) = source.find() else {
        return Ok(0);
    };
    let is_scanned = scanned
        .as_ref()
        .is_some_and(|scanned| scanned.has_same_files_as(&found.state));
    let runs_a_program = !found.is_harmless() || documents.quest.settings.read_with.is_some();
    if is_scanned || runs_a_program {
        return Ok(0);
    }
    let interrupt = Interrupt::default();
    let origins = found.into_origins(log, &interrupt)?;
    let scanner = Scanner::new(source, &interrupt);
    let is_own_log = scanned.is_some() || places.has_usual_log();
    log.preview_scan(|scan| {
        let (merged, _) = scanner.merge(scan, &origins, ScanExtent::ChangesToSource)?;
        // `--session` may name the Log of another quest altogether.
        if !is_own_log && merged.agreeing == 0 {
            scan.forget_preview();
            return Ok(0);
        }
        Ok(merged.scanned.added)
    })
}
