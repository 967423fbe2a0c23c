//! The concluded items: read a page at a time, and kept in the results file.

use serde::{Deserialize, Serialize};

use super::Records;
use crate::Result;
use crate::log::{Conclusion, FreshLines};

/// A position among a Log's results. It can be serialized, and stays valid for that Log.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cursor(i64);

impl Cursor {
    /// Before the first result.
    pub const START: Self = Self(0);
}

/// Some results, and where to go on from.
#[derive(Debug)]
#[non_exhaustive]
pub struct ResultsPage {
    /// In the order in which the items were locked or last decided. It is empty when there are no
    /// more for now.
    pub results: Vec<Conclusion>,
    /// The position after these. An item that is locked or decided later comes after it, even if it
    /// came before it too.
    pub next: Cursor,
}

impl Records {
    /// Reads up to `limit` concluded items, from the position `after`. A page costs the same
    /// wherever it is in the Log.
    pub fn results(&mut self, after: Cursor, limit: usize) -> Result<ResultsPage> {
        let mut page = ResultsPage {
            results: Vec::new(),
            next: after,
        };
        let Some(log) = self.existing()? else {
            return Ok(page);
        };
        for (position, item) in log.concluded_after(after.0, limit)? {
            page.results.push(Conclusion::of(&item)?);
            page.next = Cursor(position);
        }
        Ok(page)
    }

    /// Reads the whole results file, and adds the lines that it lacks. Returns how many.
    pub fn update_results(&mut self) -> Result<u64> {
        let file = self.places.results.clone();
        match self.existing()? {
            Some(log) => file.repair(log),
            None => file.check(None).map(|()| 0),
        }
    }

    /// Refuses a results file that holds anything which the Log would not write.
    pub(in crate::runner) fn check_results_file(&mut self) -> Result<()> {
        let file = self.places.results.clone();
        file.check(self.existing()?)
    }

    /// Appends the newly concluded items to the results file, which is made with the first. If
    /// another process is writing the file, it leaves them for later unless it is to `wait`.
    pub(in crate::runner) fn append_results(&mut self, wait: bool) -> Result<()> {
        self.append_results_with(wait, &FreshLines::default())
    }

    /// Likewise, taking what lines it can from `fresh`.
    pub(in crate::runner) fn append_results_with(
        &mut self,
        wait: bool,
        fresh: &FreshLines,
    ) -> Result<()> {
        let file = self.places.results.clone();
        let log = self.log()?;
        if log.tally()?.concluded() > 0 || file.path().exists() {
            file.update_with(log, wait, fresh)?;
        }
        Ok(())
    }
}
