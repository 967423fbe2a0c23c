//! Keeping a running loop in step with its item files.

use std::time::{Duration, Instant};

use super::scanner::Scanner;
use super::source::SourceState;
use crate::interrupt::Interrupt;
use crate::runner::quest_runtime::QuestRuntime;
use crate::runner::records::Records;
use crate::{Error, Result};

/// Looking and scanning may take this long, and beyond it one part in [`SHARE`] of the loop's time.
const ALLOWANCE: Duration = Duration::from_millis(20);
const SHARE: u32 = 50;

/// Files must stay as they are for this long, so that one is not read while it is being saved.
const SETTLE: Duration = Duration::from_millis(50);

pub(in crate::runner) struct Follower {
    started: Instant,
    spent: Duration,
    /// The files as they were when they were last read to the end, or refused.
    read: Option<SourceState>,
    /// Why they were refused.
    fault: Option<Error>,
}

impl Follower {
    pub fn new() -> Self {
        Self {
            started: Instant::now(),
            spent: Duration::ZERO,
            read: None,
            fault: None,
        }
    }

    /// Whether there is time to look at the files again.
    pub fn is_due(&self) -> bool {
        self.spent < ALLOWANCE + self.started.elapsed() / SHARE
    }

    /// Why the files as they now are cannot be scanned.
    pub fn fault(&self) -> Option<&Error> {
        self.fault.as_ref()
    }

    /// Scans the files if they have changed, after calling `release` to free the items that the
    /// loop holds and has not begun. Says whether there is nothing more to take from them.
    pub fn catch_up(
        &mut self,
        runtime: &QuestRuntime,
        records: &mut Records,
        interrupt: &Interrupt,
        release: impl FnOnce(&mut Records) -> Result<()>,
    ) -> Result<bool> {
        let began = Instant::now();
        let caught_up = self.scan_if_changed(runtime, records, interrupt, release);
        self.spent += began.elapsed();
        caught_up
    }

    fn scan_if_changed(
        &mut self,
        runtime: &QuestRuntime,
        records: &mut Records,
        interrupt: &Interrupt,
        release: impl FnOnce(&mut Records) -> Result<()>,
    ) -> Result<bool> {
        let source = runtime.source();
        // A worker needs only the Log, and a file that is being replaced may be missing for a
        // moment.
        let Ok(found) = source.find() else {
            return Ok(true);
        };
        let state = found.state.clone();
        if self.read.is_none() {
            self.read = source.scanned_state(records.log()?)?;
        }
        if self
            .read
            .as_ref()
            .is_some_and(|read| read.has_same_rows_as(&state))
        {
            return Ok(true);
        }
        std::thread::sleep(SETTLE);
        if !(source.find()).is_ok_and(|again| again.state.has_same_rows_as(&state)) {
            return Ok(false);
        }
        release(records)?;
        // Another worker in this folder may have scanned it meanwhile.
        let earlier = source.scanned_state(records.log()?)?;
        let followed = if earlier.as_ref() == Some(&state) {
            Ok(true)
        } else {
            Scanner::new(source, interrupt).follow(records, found, earlier)
        };
        self.fault = followed.as_ref().err().cloned();
        if let Some(fault) = &self.fault {
            (records.notify)(&format!(
                "warning: the changed items were not scanned: {fault}"
            ));
        }
        let is_read = followed.unwrap_or(true);
        if is_read {
            self.read = Some(state);
        }
        Ok(is_read)
    }
}
