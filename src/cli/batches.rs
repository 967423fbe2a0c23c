//! `reins batches`.

use serde::Serialize;

use super::wording::{counted, indented};
use super::{Exit, Output, SharedArgs};
use crate::{Batch, BatchStage, Cost, Result, UnusedReply};

#[derive(clap::Args)]
pub struct Args {}

/// An unused reply, as `--json` prints it.
#[derive(Serialize)]
struct UnusedJson<'a> {
    stage: &'static str,
    key: &'a str,
    model: Option<&'a str>,
    reply: Option<&'a str>,
    cost: Cost,
}

pub fn run(_: Args, shared: &SharedArgs, out: &mut Output) -> Result<Exit> {
    let mut batches = Vec::new();
    let mut records = shared.open_records_if_any()?;
    if let Some(records) = &mut records {
        batches = records.batches()?;
    }
    for batch in &batches {
        if shared.json {
            out.json(batch)?;
        } else {
            out.line(describe(batch))?;
        }
    }
    if batches.is_empty() && !shared.json {
        out.line("No batch is pending.")?;
    }
    if let Some(records) = &mut records {
        records.each_unused_reply(|unused| show_unused(&unused, shared.json, out))?;
    }
    Ok(Exit::Done)
}

fn describe(batch: &Batch) -> String {
    let stage = match batch.stage {
        BatchStage::Gathering => "not sent",
        BatchStage::Sending => "sent, and not confirmed",
        BatchStage::Sent => "sent",
        BatchStage::Answered => "received, and not all judged",
    };
    let name = batch.id.as_ref().unwrap_or(&batch.label);
    let requests = counted(batch.requests, "request");
    format!(
        "{}  {name}: {requests} to {}, {stage}",
        batch.time, batch.model
    )
}

fn show_unused(unused: &UnusedReply, as_json: bool, out: &mut Output) -> Result<()> {
    let UnusedReply { key, attempt, .. } = unused;
    let (reply, cost) = (attempt.reply.as_deref(), attempt.cost());
    if as_json {
        return out.json(&UnusedJson {
            stage: "unused",
            key,
            model: attempt.model.as_deref(),
            reply,
            cost,
        });
    }
    out.line(format_args!(
        "{key}: a reply that was not judged (cost: {cost})"
    ))?;
    out.lines(reply.map(indented))
}

/// The line of `status` for the requests that are in batches.
pub fn pending_line(requests: u64) -> String {
    let requests = counted(requests, "request");
    format!("In batches: {requests}. `reins loop --batch` goes on with them.")
}
