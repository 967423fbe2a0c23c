//! Answers `was already passed` from the Log, and tells the Log which values an answer has.

use rustc_hash::FxHashSet;

use crate::Result;
use crate::eval::{Answer, TestedValue};
use crate::log::{Commit, Conclusion, Log, PassedIndex, StoredItem};
use crate::turn::Quest;
use crate::value::Value;

/// The values of answers that are about to be recorded together, and so are not in the Log yet.
pub(super) type PendingValues = FxHashSet<TestedValue>;

/// The other items' answers, as a gate that tests them sees them.
#[derive(Clone, Copy)]
pub(super) struct OtherAnswers<'q> {
    quest: &'q Quest,
    index: PassedIndex,
}

/// The index that `quest` needs, if its gate tests what was already passed.
pub(super) fn index_for(quest: &Quest) -> Option<PassedIndex> {
    let gate = &quest.gate;
    gate.tests_across_items()
        .then(|| PassedIndex::of(&gate.tested_names()))
}

impl<'q> OtherAnswers<'q> {
    pub fn new(quest: &'q Quest, index: PassedIndex) -> Self {
        Self { quest, index }
    }

    /// Brings the index up to date with the decisions, redos and earlier gates' answers.
    pub fn catch_up(self, log: &mut Log) -> Result<()> {
        log.catch_up_index(self.index, |item| {
            self.values_of(item, Conclusion::of(item)?.answer())
        })
    }

    /// Whether the answer of an item other than `item` has this value.
    pub fn answer(self, log: &mut Log, item: &StoredItem, tested: &TestedValue) -> Result<Answer> {
        Ok(self.answer_each(log, [(tested, item.id)])?.remove(0))
    }

    /// Likewise for several values, each with the id of the item that asks.
    pub fn answer_each<'t>(
        self,
        log: &mut Log,
        asked: impl IntoIterator<Item = (&'t TestedValue, i64)>,
    ) -> Result<Vec<Answer>> {
        let answer = |was_passed: bool| Answer::Value(was_passed.into());
        let found = log.were_passed(self.index, asked)?;
        Ok(found.into_iter().map(answer).collect())
    }

    /// Has `commit` carry the values that its item's answer will have, and gives them.
    pub fn attach_values(self, commit: &mut Commit, item: &StoredItem) -> Result<Vec<TestedValue>> {
        let values = self.values_of(item, commit.answer())?;
        commit.carry_values(self.index, &values);
        Ok(values)
    }

    fn values_of(self, item: &StoredItem, answer: Option<&Value>) -> Result<Vec<TestedValue>> {
        let Some(answer) = answer else {
            return Ok(Vec::new());
        };
        let content = item.value()?;
        let visible = self.quest.visible_item(&content);
        Ok(self.quest.gate.tested_values(&visible, answer))
    }
}
