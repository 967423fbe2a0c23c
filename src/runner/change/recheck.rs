//! Whether earlier items still hold on a commit.
//!
//! An item's attempt is judged again with its recorded change, reply and grounds `before the
//! change`. Only its other commands and files are asked afresh.

use std::collections::BTreeMap;

use serde::Serialize;

use super::checkout::Checkout;
use super::tip::Tip;
use super::{RepositoryRun, wait_for};
use crate::Result;
use crate::eval::{Answer, Answers, Question};
use crate::gate::{BrokenItem, GateStep, JudgeContext, Outcome, Ruling};
use crate::grounds::GroundContext;
use crate::interrupt::BlockingRuntime;
use crate::log::{Conclusion, Landing, Log, StoredItem, TipMove, Walk};
use crate::turn::{Entry, RecheckScope, State, current_round};
use crate::value::{Text, Value};

/// What came of rechecking every item on the tip.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Rechecked {
    /// The commit that they were checked on.
    pub tip: Text,
    /// How many items were checked.
    pub items: u64,
    /// Those that no longer hold.
    pub broken: Vec<BrokenItem>,
}

/// An item whose verdict is to stay true.
pub(super) struct Settled {
    pub key: Text,
    item: Value,
    /// None if it was skipped on sight.
    reply: Option<String>,
    time: Text,
    /// The recorded answers that are not asked afresh.
    answers: Answers,
    promise: Promise,
}

/// What is to stay true of an item.
enum Promise {
    /// Its change passes. `before` is the tip that it landed on.
    Passes {
        before: Text,
        was_accepted: bool,
    },
    IsSkipped,
}

impl Settled {
    /// The item that `entry` landed for.
    pub fn landed(item: &StoredItem, entry: &Entry, landing: &Landing) -> Result<Self> {
        let promise = Promise::Passes {
            before: landing.parent.clone(),
            was_accepted: !entry.is_turn(),
        };
        let is_afresh =
            |question: &Question| matches!(question, Question::File(_) | Question::Command { .. });
        Self::new(item, entry, promise, is_afresh)
    }

    fn new(
        item: &StoredItem,
        entry: &Entry,
        promise: Promise,
        is_afresh: impl Fn(&Question) -> bool,
    ) -> Result<Self> {
        let attempt = entry.judged();
        let recorded = attempt.iter().flat_map(|attempt| attempt.answers.iter());
        let kept = recorded.filter(|(question, answer)| {
            let is_built_in = matches!(question, Question::Commit | Question::Broken);
            !is_afresh(question) && !is_built_in && !matches!(answer, Answer::Trouble(_))
        });
        Ok(Self {
            key: item.key.clone(),
            item: item.value()?,
            reply: attempt.and_then(|attempt| attempt.reply.clone()),
            time: entry.stamp.time.clone(),
            answers: kept.cloned().collect::<Vec<_>>().into(),
            promise,
        })
    }

    /// Whether `ruling` keeps its promise. No ruling means that it would not be skipped.
    fn is_kept_by(&self, ruling: Option<&Ruling>) -> bool {
        let Some(Ruling::Verdict(verdict)) = ruling else {
            return false;
        };
        match (&self.promise, verdict.outcome) {
            (Promise::Passes { was_accepted, .. }, Outcome::Review) => *was_accepted,
            (Promise::Passes { .. }, outcome) => outcome == Outcome::Pass,
            (Promise::IsSkipped, outcome) => outcome == Outcome::Skipped,
        }
    }
}

/// An item that did not hold, and what the gate said.
struct Lapse<'i> {
    item: &'i Settled,
    ruling: Option<Ruling>,
}

impl From<Lapse<'_>> for BrokenItem {
    fn from(Lapse { item, ruling }: Lapse) -> Self {
        let feedback = match (&item.promise, ruling) {
            (Promise::Passes { .. }, Some(ruling)) => ruling.to_string(),
            _ => "It was SKIPPED, and would no longer be.".to_owned(),
        };
        Self {
            key: item.key.clone(),
            feedback,
        }
    }
}

impl RepositoryRun<'_> {
    /// The landed items that a change to `paths`, for the item `own`, must not break.
    pub(super) fn earlier_items(
        self,
        log: &mut Log,
        own: i64,
        paths: &[Text],
    ) -> Result<Vec<Settled>> {
        let scope = self.repository.settings.recheck;
        landed_items(log, |landing| {
            let overlaps = || landing.paths.iter().any(|path| paths.contains(path));
            landing.item != own && (scope == RecheckScope::All || overlaps())
        })
    }

    /// Those of `items` that hold at the tip, and not on `commit`.
    pub(super) async fn broken_by(
        self,
        checkout: &mut Checkout,
        tip: &Tip,
        commit: &str,
        items: &[Settled],
    ) -> Result<Vec<BrokenItem>> {
        let mut broken = Vec::new();
        for lapse in self.lapsing_twice(checkout, tip, commit, items).await? {
            let at_tip = self
                .judge_again(checkout, tip, &tip.commit, lapse.item)
                .await?;
            if lapse.item.is_kept_by(at_tip.as_ref()) {
                broken.push(lapse.into());
            }
        }
        Ok(broken)
    }

    /// Rechecks on the tip every item that has landed, and each that was skipped for what was
    /// there before.
    pub fn recheck_all(self, log: &mut Log, blocking: &BlockingRuntime) -> Result<Rechecked> {
        let tip = self.read_bare_tip(log)?.usable()?;
        let mut items = landed_items(log, |_| true)?;
        items.extend(skipped_items(log)?);

        let lapses = wait_for(blocking, async {
            let mut checkout = self.repository.judging.lock().await;
            checkout.forget();
            checkout.changed.clear();
            self.lapsing_twice(&mut checkout, &tip, &tip.commit, &items)
                .await
        })?;
        Ok(Rechecked {
            tip: tip.commit,
            items: items.len() as u64,
            broken: lapses.into_iter().map(BrokenItem::from).collect(),
        })
    }

    /// Whether the gate now fails, on the tip, the change that `item` landed.
    pub fn fails_on_tip(
        self,
        log: &mut Log,
        blocking: &BlockingRuntime,
        item: &StoredItem,
    ) -> Result<bool> {
        let tip = self.read_bare_tip(log)?.usable()?;
        let items = landed_items(log, |landing| landing.item == item.id)?;
        let lapses = wait_for(blocking, async {
            let mut checkout = self.repository.judging.lock().await;
            self.lapsing_twice(&mut checkout, &tip, &tip.commit, &items)
                .await
        })?;
        Ok(lapses.iter().any(|lapse| {
            matches!(&lapse.ruling, Some(Ruling::Verdict(it)) if it.outcome == Outcome::Fail)
        }))
    }

    /// A check that fails once may be flaky, so each gets a second run in a clean checkout.
    async fn lapsing_twice<'i>(
        self,
        checkout: &mut Checkout,
        tip: &Tip,
        commit: &str,
        items: &'i [Settled],
    ) -> Result<Vec<Lapse<'i>>> {
        let once = self
            .lapsing(checkout, tip, commit, items.iter().collect())
            .await?;
        if once.is_empty() {
            return Ok(once);
        }
        checkout.forget();
        let suspects = once.iter().map(|lapse| lapse.item).collect();
        self.lapsing(checkout, tip, commit, suspects).await
    }

    async fn lapsing<'i>(
        self,
        checkout: &mut Checkout,
        tip: &Tip,
        commit: &str,
        items: Vec<&'i Settled>,
    ) -> Result<Vec<Lapse<'i>>> {
        let mut lapses = Vec::new();
        for item in items {
            let ruling = self.judge_again(checkout, tip, commit, item).await?;
            if !item.is_kept_by(ruling.as_ref()) {
                lapses.push(Lapse { item, ruling });
            }
        }
        Ok(lapses)
    }

    /// What the gate says of `settled` on `commit`. With no reply, it may have nothing to say.
    async fn judge_again(
        self,
        checkout: &mut Checkout,
        tip: &Tip,
        commit: &str,
        settled: &Settled,
    ) -> Result<Option<Ruling>> {
        let quest = &self.runtime.documents.quest;
        let gate = &quest.gate;
        let item = quest.visible_item(&settled.item);
        let submission = settled.reply.as_deref().map(|reply| gate.read(reply));
        let mut answers = settled.answers.clone();
        loop {
            let context = JudgeContext {
                item: &item,
                now: &settled.time,
                answers: &answers,
            };
            let step = match &submission {
                Some(submission) => Some(gate.judge(submission, context)),
                None => gate.screen(context),
            };
            let question = match step {
                Some(GateStep::Ask(question)) => question,
                Some(GateStep::Verdict(verdict)) => return Ok(Some(Ruling::Verdict(verdict))),
                Some(GateStep::Trouble(why)) => return Ok(Some(Ruling::Trouble(why))),
                None => return Ok(None),
            };
            let answer = match (&question, &settled.promise) {
                // Its first verdict did not need this one.
                (Question::BeforeChange(ground), Promise::Passes { before, .. }) => {
                    let mut at_tip = self.repository.at_tip.lock().await;
                    at_tip.answer(self, tip, before, ground).await?
                }
                (Question::BeforeChange(ground), Promise::IsSkipped) => {
                    checkout.answer(self, tip, commit, ground).await?
                }
                (Question::File(_) | Question::Command { .. }, _) => {
                    checkout.answer(self, tip, commit, &question).await?
                }
                _ => {
                    let judged = GroundContext {
                        reply: gate.answer_in(settled.reply.as_deref().unwrap_or_default()),
                        item: &item,
                        context: &gate.host_context(submission.as_ref(), context),
                    };
                    let mut grounds = self.runtime.grounds.for_attempt();
                    grounds.answer(&question, judged).await
                }
            };
            answers.insert(question, answer);
        }
    }
}

/// The items whose last landing is `wanted` and still stands, in the order in which they landed.
fn landed_items(log: &mut Log, wanted: impl Fn(&Landing) -> bool) -> Result<Vec<Settled>> {
    let moves = log.tip_moves()?;
    let landings = moves.iter().filter_map(|moved| match moved {
        TipMove::Landing(landing) => Some(landing),
        TipMove::Base { .. } => None,
    });
    let last: BTreeMap<_, _> = landings.clone().map(|it| (it.item, it.number)).collect();

    let mut items = Vec::new();
    for landing in landings.filter(|it| last[&it.item] == it.number && wanted(it)) {
        for item in log.items_with_ids(&[landing.item])? {
            let entries = item.entries()?;
            let position = (landing.number as usize).saturating_sub(1);
            let is_in_round = entries.len() - current_round(&entries).len() <= position;
            if let Some(entry) = entries.get(position)
                && is_in_round
                && Conclusion::of(&item)?.answer().is_some()
            {
                items.push(Settled::landed(&item, entry, landing)?);
            }
        }
    }
    Ok(items)
}

/// The items that were skipped on a ground `before the change`.
fn skipped_items(log: &mut Log) -> Result<Vec<Settled>> {
    let is_before = |question: &Question| matches!(question, Question::BeforeChange(_));
    let is_skip_on_before = |entry: &&Entry| {
        let mut answers = entry.attempt.iter().flat_map(|it| it.answers.iter());
        entry
            .verdict()
            .is_some_and(|it| it.outcome == Outcome::Skipped)
            && answers.any(|(question, _)| is_before(question))
    };
    let mut items = Vec::new();
    log.each_item(Walk::InState(State::Skipped), |item| {
        let entries = item.entries()?;
        if let Some(entry) = current_round(&entries).iter().rfind(is_skip_on_before) {
            items.push(Settled::new(&item, entry, Promise::IsSkipped, is_before)?);
        }
        Ok(())
    })?;
    Ok(items)
}
