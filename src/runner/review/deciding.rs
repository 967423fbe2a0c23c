//! Recording decisions: one, or many that stand or fall together.

use super::judging::ruling_of;
use super::{Correction, name_of_person};
use crate::gate::{Ruling, Verdict};
use crate::log::{Commit, Conclusion, StoredItem};
use crate::runner::passed::PendingValues;
use crate::runner::records::stamp;
use crate::runner::repository_session::refusal_to_land;
use crate::runner::session::Session;
use crate::turn::{Decision, Entry, Stamp};
use crate::value::{Text, text};
use crate::{Error, ErrorKind, Result};

/// What a person says of an item.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Choice {
    /// Its `submission`, as the results show it, is right.
    Accept,
    /// It is wrong.
    Reject,
    /// This is the right answer.
    Correct(Correction),
}

/// A decision that is yet to be recorded.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Proposal {
    /// The item's key.
    pub key: String,
    /// What the person says of it.
    pub choice: Choice,
    /// The person's name. By default it is the user's.
    pub by: Option<String>,
    /// Why.
    pub note: String,
    /// Whether it is to stand even against the gate's verdict. That needs a `note`.
    pub overrides: bool,
    /// The [`version`](Conclusion::version) of the item that the person saw. If it has another by
    /// now, the decision is an error of the kind [`ErrorKind::Busy`].
    pub seen: Option<u32>,
}

impl Proposal {
    /// The user's own decision, with no note, on the item as it is now.
    pub fn new(key: impl Into<String>, choice: Choice) -> Self {
        Self {
            key: key.into(),
            choice,
            by: None,
            note: String::new(),
            overrides: false,
            seen: None,
        }
    }
}

/// What came of a [`Proposal`].
#[derive(Clone, Debug)]
pub enum Decided {
    /// It is in the Log, and this is the item now.
    Recorded(Box<Conclusion>),
    /// The gate would not have the answer, and nothing was recorded.
    Refused(Verdict),
}

impl Session {
    /// Records a decision beside a locked item, in place of that person's earlier one. The gate
    /// judges a correction first.
    pub fn decide(&mut self, proposal: &Proposal) -> Result<Decided> {
        if let Some((_, verdict)) = self.decide_all(std::slice::from_ref(proposal))?.pop() {
            return Ok(Decided::Refused(verdict));
        }
        let item = self.records.item(&proposal.key)?;
        Ok(Decided::Recorded(Box::new(Conclusion::of(&item)?)))
    }

    /// Records decisions on different items, all of them or none. It gives the key and the verdict
    /// of each that the gate refused, so they were recorded if it gives nothing.
    pub fn decide_all(&mut self, proposals: &[Proposal]) -> Result<Vec<(Text, Verdict)>> {
        self.records.required_log()?;
        let is_current = self.records.check_documents(&self.runtime)?;
        let mut proposals = proposals.to_vec();
        require_distinct_keys(&proposals)?;
        loop {
            let mut commits = Vec::new();
            let mut refusals = Vec::new();
            let mut pending = PendingValues::default();
            for proposal in &mut proposals {
                let item = self.records.item(&proposal.key)?;
                match self.entry_for(&item, proposal, &pending, &commits)? {
                    Ok(entry) => {
                        let mut commit = Commit::new(&item, entry)?;
                        if let Some(others) = self.runtime.other_answers() {
                            pending.extend(others.attach_values(&mut commit, &item)?);
                        }
                        commits.push(commit);
                    }
                    Err(verdict) => refusals.push((item.key, verdict)),
                }
            }
            if !refusals.is_empty() || commits.is_empty() {
                return Ok(refusals);
            }
            if !is_current {
                self.records.adopt(&self.runtime)?;
            }
            if self.commit_decisions(&commits)? {
                self.refresh_results();
                return Ok(Vec::new());
            }
        }
    }

    /// The entry that records `proposal`, or the verdict that refuses it. From now on the proposal
    /// is bound to this version of the item.
    fn entry_for(
        &mut self,
        item: &StoredItem,
        proposal: &mut Proposal,
        pending: &PendingValues,
        earlier: &[Commit],
    ) -> Result<Result<Entry, Verdict>> {
        let conclusion = Conclusion::of(item)?;
        check(proposal, &conclusion)?;
        proposal.seen = Some(conclusion.version);

        let quest = &self.runtime.documents.quest;
        let mut decision = Decision {
            accepted: proposal.choice != Choice::Reject,
            note: proposal.note.clone(),
            by: name_of_person(proposal.by.as_deref())?,
            needed: quest.reviews_needed(),
            corrects: matches!(proposal.choice, Choice::Correct(_)),
            ..Decision::default()
        };
        let reply = match &proposal.choice {
            Choice::Correct(correction) => Some(correction.reply(&quest.gate, item)?),
            Choice::Accept if self.judges_acceptance(item)? => reply_shown(&conclusion),
            Choice::Accept | Choice::Reject => None,
        };
        let stamp = Stamp {
            item: item.hash.clone(),
            ..stamp(self.records.log()?, self.runtime.edition.clone())
        };

        if let Some(reply) = reply {
            let attempt = self.judge_for_decision(item, &reply, &stamp.time, pending, earlier)?;
            if let Some(refusal) = refusal_to_land(&attempt)? {
                return Ok(Err(refusal));
            }
            // A reply that does not fit its shape is no answer, whatever anybody says.
            let may_override = proposal.overrides && attempt.submission.is_some();
            if !attempt.is_allowed() && !may_override {
                return match ruling_of(attempt) {
                    Ruling::Verdict(verdict) => Ok(Err(verdict)),
                    Ruling::Trouble(why) => Err(not_judged(&item.key, &why)),
                };
            }
            decision.overridden = !attempt.is_allowed();
            decision.judged = Some(Box::new(attempt));
        }
        Ok(Ok(Entry {
            stamp,
            state: item.state,
            tries: item.tries,
            review: Some(decision),
            ..Entry::default()
        }))
    }
}

/// The reply that the item's submission was read from.
fn reply_shown(conclusion: &Conclusion) -> Option<String> {
    conclusion.submission_attempt()?.reply.clone()
}

fn require_distinct_keys(proposals: &[Proposal]) -> Result<()> {
    let mut keys = std::collections::HashSet::new();
    for Proposal { key, .. } in proposals {
        if !keys.insert(crate::runner::normalize_key(key)) {
            let cause = format!("item {key} has two decisions");
            return Err(Error::of(ErrorKind::Input, cause, "Keep one of them."));
        }
    }
    Ok(())
}

/// Refuses a proposal that cannot stand beside this item, whatever the gate says.
fn check(proposal: &Proposal, conclusion: &Conclusion) -> Result<()> {
    let Conclusion { key, state, .. } = conclusion;
    if proposal.seen.is_some_and(|seen| seen != conclusion.version) {
        return Err(changed_since(key));
    }
    if state.is_open() {
        let cause = format!("item {key} is still open, so there is nothing to decide");
        let help = "Give it a reply with `reins submit`.";
        return Err(Error::of(ErrorKind::Locked, cause, help));
    }
    if proposal.choice == Choice::Accept && conclusion.submission.is_none() {
        let cause = format!("item {key} is {state}, and has no answer to accept");
        let help =
            "Give it one with --set FIELD=VALUE or --in FILE, or try again with `reins redo`.";
        return Err(Error::of(ErrorKind::Locked, cause, help));
    }
    if proposal.overrides && text::is_blank(&proposal.note) {
        let cause = format!("overriding the gate on item {key} needs a reason");
        return Err(Error::of(ErrorKind::Usage, cause, "Give one with --note."));
    }
    Ok(())
}

pub(super) fn changed_since(key: &str) -> Error {
    Error::of(
        ErrorKind::Busy,
        format!("item {key} has since had another round or decision"),
        "Look at it as it is now, and decide again. Nothing was recorded.",
    )
}

fn not_judged(key: &str, why: &str) -> Error {
    Error::of(
        ErrorKind::Input,
        format!("the gate could not judge the answer for item {key}: {why}"),
        "Try again, or record it as it is with --override --note REASON.",
    )
}
