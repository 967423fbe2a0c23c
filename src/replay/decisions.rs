//! Holds a person's decision to the gate that it was made under.

use super::Missing;
use super::mismatch::EntryMismatch;
use crate::turn::{Attempt, Entry, Quest};
use crate::value::Value;

/// How `entry`, which a person made, differs from what `quest` would have had recorded.
pub(super) fn mismatch(quest: &Quest, item: &Value, entry: &Entry) -> Option<EntryMismatch> {
    let decision = entry.review.as_ref()?;
    if !decision.by.is_empty() && decision.needed != quest.reviews_needed() {
        return Some(EntryMismatch::MisplacedReview);
    }
    let recorded = decision.judged.as_deref()?;
    let Some(reply) = &recorded.reply else {
        return Some(EntryMismatch::Unrecorded(Missing::Reply));
    };
    let replayed = quest.judge_alone(item, reply, &entry.stamp.time, |question, _, _| {
        let answer = recorded.answers.get(question);
        answer.cloned().ok_or(Missing::Answer)
    });
    let alone = |attempt: Attempt| Entry {
        attempt: Some(attempt),
        ..Entry::default()
    };
    match replayed {
        Ok(replayed) => EntryMismatch::between(&alone(recorded.clone()), &alone(replayed)),
        Err(missing) => Some(EntryMismatch::Unrecorded(missing)),
    }
}
