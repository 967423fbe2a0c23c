//! Gathering requests into batches, and sending them.

use std::hash::{BuildHasher, RandomState};
use std::mem;

use super::watch::PendingBatch;
use super::{BatchContext, BatchRun, describe, into_error};
use crate::Result;
use crate::load::now;
use crate::log::{Batch, BatchStage, Log, StoredItem, WaitingTurn};
use crate::models::{BatchClient, BatchFailure, BatchFile};
use crate::runner::batched_turn::AskingTurn;
use crate::runner::queue::Queue;
use crate::turn::Dollars;
use crate::value::Text;

/// How many gathered turns are held in memory before they go to the Log.
pub(super) const TURNS_PER_SAVE: usize = 256;

const NOTHING_WAS_SENT: &str =
    "The batch was not created. Check that the server has a batch API and takes this model in it.";

/// A batch that requests are being gathered into.
pub(super) struct OpenBatch {
    pub batch: Batch,
    file: BatchFile,
    /// The turns that the Log does not have yet.
    unsaved: Vec<WaitingTurn>,
    is_full: bool,
}

impl OpenBatch {
    fn new(model: &str, client: &BatchClient) -> Result<Self> {
        let random = || RandomState::new().hash_one(std::process::id());
        let label: Text = ecow::eco_format!("reins-{:016x}{:08x}", random(), random() as u32);
        Ok(Self {
            file: client.new_file(&label)?,
            batch: Batch {
                label,
                model: model.into(),
                stage: BatchStage::Gathering,
                id: None,
                time: now(),
                requests: 0,
                bytes: 0,
                text_bytes: 0,
                cost_allowed: Dollars::ZERO,
                tokens_allowed: 0,
                account: client.account(),
            },
            unsaved: Vec::new(),
            is_full: false,
        })
    }

    pub fn is_full(&self) -> bool {
        self.is_full
    }
}

impl BatchRun<'_> {
    /// Adds a turn's request to a batch. If there is no room, its item goes back to the queue.
    pub(super) fn gather(
        &mut self,
        asking: AskingTurn,
        item: &StoredItem,
        queue: &mut Queue,
    ) -> Result<()> {
        let Some((request, rung, turn)) = asking.into_request(item.id) else {
            return Ok(());
        };
        let spec = self.models.at(rung).spec();
        let model = self.client(spec)?;
        let client = model.batches()?;
        let forecast = client.forecast(&request, self.requests_in_flight());
        if !self.admit(forecast) {
            queue.release(item);
            return Ok(());
        }

        let (open, entry) = loop {
            let is_fit = |open: &OpenBatch| open.batch.model == spec && !open.is_full;
            let Some(index) = self.open.iter().position(is_fit) else {
                self.open.push(OpenBatch::new(spec, &client)?);
                continue;
            };
            let open = &mut self.open[index];
            let entry = client.entry(&open.batch.label, item.id, &request);
            // A request that fits in no batch gets one to itself, which is then refused.
            open.is_full = !open.file.has_room_for(&entry);
            if !open.is_full || open.batch.requests == 0 {
                break (open, entry);
            }
        };
        open.file.push(&entry)?;
        open.unsaved.push(turn);
        let batch = &mut open.batch;
        batch.requests += 1;
        batch.bytes = open.file.bytes();
        batch.text_bytes += request.text_bytes() as u64;
        batch.cost_allowed = batch.cost_allowed + forecast.cost_allowed;
        batch.tokens_allowed = batch.tokens_allowed.saturating_add(forecast.tokens_allowed);
        Ok(())
    }

    /// Moves to the Log the turns of each open batch that has `at_least` so many in memory.
    pub(super) fn save_gathered(&mut self, log: &mut Log, at_least: usize) -> Result<()> {
        for open in &mut self.open {
            if open.unsaved.len() >= at_least {
                log.save_batch(&open.batch, &mem::take(&mut open.unsaved))?;
            }
        }
        Ok(())
    }

    /// Sends the batches that are full. If none is, there is no more to gather, and all are sent.
    pub(super) fn send_gathered(&mut self, context: &mut BatchContext) -> Result<()> {
        self.save_gathered(context.log, 1)?;
        let is_more_to_gather = !self.is_held_back && self.open.iter().any(OpenBatch::is_full);
        let is_ready = |open: &OpenBatch| open.is_full || !is_more_to_gather;
        while let Some(index) = self.open.iter().position(is_ready) {
            let open = self.open.remove(index);
            self.send(open, context)?;
        }
        Ok(())
    }

    fn send(&mut self, open: OpenBatch, context: &mut BatchContext) -> Result<()> {
        let OpenBatch {
            mut batch, file, ..
        } = open;
        let model = self.client(&batch.model)?;
        let client = model.batches()?;
        let uploaded = match self.wait_for(context.tokio, client.upload(&file)) {
            Some(Ok(uploaded)) => uploaded,
            Some(Err(failure)) => return self.after_refusal(batch, failure, &client, context),
            None => return self.discard(&batch, context),
        };

        batch.stage = BatchStage::Sending;
        batch.time = now();
        context.log.save_batch(&batch, &[])?;
        match self.wait_for(context.tokio, client.create(&file, &uploaded)) {
            Some(Ok(id)) => {
                batch.stage = BatchStage::Sent;
                batch.id = Some(id.into());
                context.log.save_batch(&batch, &[])?;
                (self.notify)(&format!(
                    "Sent {} to {}. It may take a day: you can stop, and run the command again later.",
                    describe(&batch),
                    model.name()
                ));
            }
            Some(Err(BatchFailure::Uncertain(detail))) => (self.notify)(&format!(
                "Looking for {}, which may not have been created ({}).",
                describe(&batch),
                client.sanitize(detail)
            )),
            Some(Err(failure)) => return self.after_refusal(batch, failure, &client, context),
            None => {}
        }
        self.pending.push(PendingBatch::new(batch));
        Ok(())
    }

    /// Deals with a batch that the vendor has surely not created.
    fn after_refusal(
        &mut self,
        mut batch: Batch,
        failure: BatchFailure,
        client: &BatchClient,
        context: &mut BatchContext,
    ) -> Result<()> {
        if let BatchFailure::TooLarge(detail) = &failure
            && batch.requests == 1
        {
            let trouble = client.too_large(&batch.label, detail);
            batch.stage = BatchStage::Answered;
            context.log.save_batch(&batch, &[])?;
            context.log.answer_all(&batch.label, trouble)?;
            self.pending.push(PendingBatch::new(batch));
            return Ok(());
        }

        self.discard(&batch, context)?;
        let is_too_much = matches!(
            failure,
            BatchFailure::TooLarge(_) | BatchFailure::Limited { .. }
        );
        if !is_too_much || !self.queue_less(&batch) {
            return Err(into_error(failure, client, NOTHING_WAS_SENT));
        }
        let detail = client.sanitize(failure.detail().to_owned());
        (self.notify)(&format!("Sending fewer requests at a time ({detail})."));
        Ok(())
    }
}
