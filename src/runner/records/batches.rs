//! What a Log holds of the batches of `loop --batch`.

use super::Records;
use crate::Result;
use crate::log::{Batch, Log, UnusedReply};

impl Records {
    /// The batches whose replies are not all recorded, oldest first.
    pub fn batches(&mut self) -> Result<Vec<Batch>> {
        self.existing()?.map_or(Ok(Vec::new()), Log::batches)
    }

    /// Visits every reply of a batch that was paid for and never judged.
    pub fn each_unused_reply(
        &mut self,
        visit: impl FnMut(UnusedReply) -> Result<()>,
    ) -> Result<()> {
        self.existing()?
            .map_or(Ok(()), |log| log.each_unused_reply(visit))
    }
}
