//! Checks a whole Log against itself: its hashes, its replay, and its counts.
//!
//! One thread reads a snapshot and hands batches of items to the others, which check each item on
//! its own (`item`). What spans items is checked afterwards (`whole_log`).

mod findings;
mod item;
mod landings;
mod repeats;
mod whole_log;

use std::mem;
use std::sync::mpsc::{Receiver, sync_channel};
use std::sync::{Arc, Mutex, PoisonError};

use serde::Serialize;

use self::findings::Findings;
pub use self::findings::Mismatch;
use self::item::{StoredDocuments, check_item};
use super::Records;
use crate::load::{Documents, hash_of};
use crate::log::{Adoption, DocumentHashes, Log, StoredItem, Walk};
use crate::replay::{ChangedScript, ScriptsRun};
use crate::runner::scripts::hash_of_script;
use crate::turn::digest;
use crate::value::Text;
use crate::{Error, Result};

/// About how much a batch of items holds.
const BATCH_BYTES: usize = 1 << 18;
const MAX_WORKERS: usize = 8;

/// What came of checking a Log. The Log is sound if there are no `mismatches`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Verification {
    /// How many items were checked.
    pub items: u64,
    /// How many attempts were replayed.
    pub attempts: u64,
    /// The mismatches of the Log as a whole, and then those of items, in scan order.
    pub mismatches: Vec<Mismatch>,
    /// How many more mismatches there are than are listed.
    pub unlisted: u64,
    /// A hash of every item, entry and adoption. It is the same for a copy of the Log.
    pub head: Text,
    /// Attempts by an earlier version of reins that this one would judge otherwise. They are no
    /// mismatch.
    pub judged_otherwise: Vec<Mismatch>,
    /// How many more of those there are than are listed.
    pub judged_otherwise_unlisted: u64,
    /// How many other attempts by an earlier version would now differ only in a prompt, a fact or
    /// the like.
    pub worded_otherwise: u64,
    /// Scripts that commands ran and that did not stay the same. They are no mismatch either.
    pub changed_scripts: Vec<ChangedScript>,
    /// Whether the gate or the turn on disk is not the Log's current one. That is no mismatch.
    pub documents_differ: bool,
    /// How many commits were compared with the repository, and agree with their attempts.
    pub commits: u64,
    /// How many more could not be, as they or git are not here. They are no mismatch.
    pub commits_missing: u64,
    #[serde(skip)]
    scripts: ScriptsRun,
}

impl Records {
    /// Checks the hash chains, replays every entry under the documents that it recorded, and
    /// derives each item's state and the tally again. If the quest is on disk, its documents and the
    /// scripts that its commands ran are compared with those that the Log has.
    pub fn verify(&mut self) -> Result<Verification> {
        let mut verification = verify(self.required_log()?)?;
        if self.places.quest.exists() {
            let on_disk = |path: &str| hash_of_script(&self.places.folder().join(path));
            verification.changed_scripts = verification.scripts.changed(on_disk);
            let documents = Documents::load(&self.places.quest, self.places.turn.as_deref());
            let on_disk = documents.ok().map(|documents| DocumentHashes {
                gate: hash_of(&documents.quest.gate.program.sources),
                turn: hash_of(&documents.turn.program.sources),
            });
            let current = self.current_documents()?;
            verification.documents_differ = current.is_some() && current != on_disk;
        }
        landings::check_commits(self, &mut verification)?;
        Ok(verification)
    }
}

/// Checks `log` as it is at one moment.
pub fn verify(log: &mut Log) -> Result<Verification> {
    log.snapshot(|log| {
        let mut findings = Findings::default();
        let adoptions = log.adoptions()?;
        let documents = StoredDocuments::load(log, &adoptions, &mut findings);

        let mut head = blake3::Hasher::new();
        for Adoption { time, edition } in &adoptions {
            let parts = [time, &edition.gate, &edition.turn].map(Text::as_str);
            head.update(digest(parts).as_bytes());
        }
        check_items(log, &documents, &mut head, &mut findings)?;
        whole_log::check(log, &mut findings)?;
        landings::check_moves(log, &mut head, &mut findings)?;

        Ok(Verification {
            documents_differ: false,
            items: findings.tally.total(),
            attempts: findings.tally.attempts(),
            unlisted: findings.mismatches.unlisted,
            mismatches: findings.mismatches.into_listed(),
            head: head.finalize().to_hex().as_str().into(),
            judged_otherwise_unlisted: findings.judged_otherwise.unlisted,
            judged_otherwise: findings.judged_otherwise.into_listed(),
            worded_otherwise: findings.worded_otherwise,
            changed_scripts: findings.scripts.changed(|_| None),
            commits: 0,
            commits_missing: 0,
            scripts: findings.scripts,
        })
    })
}

/// Checks every item on several threads, and adds each one's last hash to `head` in scan order.
fn check_items(
    log: &mut Log,
    documents: &StoredDocuments,
    head: &mut blake3::Hasher,
    findings: &mut Findings,
) -> Result<()> {
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let workers = cores.min(MAX_WORKERS);
    let findings = &Mutex::new(findings);

    std::thread::scope(|scope| {
        // Only the workers hold the receiver, so if they all die a send fails and does not hang.
        let (sender, receiver) = sync_channel(workers);
        for receiver in std::iter::repeat_n(Arc::new(Mutex::new(receiver)), workers) {
            scope.spawn(move || check_batches(&receiver, documents, findings));
        }
        let send = |batch| {
            let sent = sender.send(batch);
            sent.map_err(|_| Error::new("the replay stopped", "Run it again."))
        };

        let mut batch = Vec::new();
        let mut bytes = 0;
        log.each_item(Walk::All, |item| {
            head.update(item.head.as_bytes());
            bytes += size_in_memory(&item);
            batch.push(item);
            if bytes >= BATCH_BYTES {
                bytes = 0;
                send(mem::take(&mut batch))?;
            }
            Ok(())
        })?;
        send(batch)
    })
}

fn size_in_memory(item: &StoredItem) -> usize {
    let entries: usize = item.links.iter().map(|stored| stored.text.len()).sum();
    size_of::<StoredItem>() + item.content.len() + entries
}

/// A worker: checks batches until no more come.
fn check_batches(
    receiver: &Mutex<Receiver<Vec<StoredItem>>>,
    documents: &StoredDocuments,
    findings: &Mutex<&mut Findings>,
) {
    let next_batch = || receiver.lock().ok()?.recv().ok();
    while let Some(batch) = next_batch() {
        let checked: Vec<_> = batch
            .iter()
            .map(|item| check_item(item, documents))
            .collect();
        let mut findings = findings.lock().unwrap_or_else(PoisonError::into_inner);
        for (item, checked) in batch.iter().zip(checked) {
            findings.add_item(item, checked);
        }
    }
}
