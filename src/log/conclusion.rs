//! What an item came to, as results and exports give it.

use serde::Serialize;
use serde_json::value::RawValue;

use super::standing::{Review, ReviewState, ReviewedRound};
use super::{StoredItem, damaged, to_json};
use crate::Result;
use crate::gate::{Outcome, Verdict};
use crate::turn::{Attempt, Entry, Mark, State, current_round};
use crate::value::{Text, Value};

/// What an item came to in its newest round. As JSON, it is a line of the results file.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Conclusion {
    /// The item's key.
    pub key: Text,
    /// Where the item stands.
    pub state: State,
    /// The tries counted against it, which are its FAILs.
    pub tries: u32,
    /// The verdict of its last judged attempt.
    pub verdict: Option<Outcome>,
    /// That verdict's facts on one line, or the trouble that the item last met.
    pub reason: String,
    /// When its last turn was taken, in RFC 3339.
    pub collected_at: Option<Text>,
    /// Each judged attempt, oldest first.
    pub log: Vec<JudgedTry>,
    /// The item, exactly as it is stored.
    payload: Box<RawValue>,
    /// The rule that decided its last verdict.
    pub root_cause: Option<Text>,
    /// The hash of the gate that was in force.
    pub gate: Option<Text>,
    /// The correction that people agree on, or else the declared fields of a PASS or REVIEW reply.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub submission: Option<Value>,
    /// The Definitions under the quest's `export`, as they were for that submission.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub values: Option<Value>,
    /// What people decided, once enough of them agree.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub review: Option<Review>,
    /// Each person's decision, in a quest that needs several.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub decisions: Vec<Review>,
    /// Which round this is, from 1.
    #[serde(skip_serializing_if = "is_first")]
    pub round: usize,
    /// Whether its row has changed since. It is never in the results file.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub stale: bool,
    /// Whether the turn kept it out of the results file.
    #[serde(skip)]
    pub withheld: bool,
    /// Whether it needs a decision, or another that agrees.
    #[serde(skip)]
    pub waiting: bool,
    /// Whether it was drawn for a sample.
    #[serde(skip)]
    pub sampled: bool,
    /// A number that rises with each of the item's turns, decisions and redos.
    #[serde(skip)]
    pub version: u32,
    /// The attempt that `submission` comes from.
    #[serde(skip)]
    attempt: Option<Attempt>,
    #[serde(skip)]
    has_answer: bool,
}

fn is_first(round: &usize) -> bool {
    *round == 1
}

/// One judged attempt at an item.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct JudgedTry {
    /// Counts the item's judged attempts, from 1.
    #[serde(rename = "try")]
    pub number: usize,
    /// The gate's verdict.
    pub outcome: Outcome,
    /// Its facts, on one line.
    pub reason: String,
}

impl Conclusion {
    /// What `item` has come to so far.
    pub fn of(item: &StoredItem) -> Result<Self> {
        Self::with_entries(item, &item.entries()?)
    }

    /// Likewise, for a caller that has read its `entries`.
    pub(crate) fn with_entries(item: &StoredItem, entries: &[Entry]) -> Result<Self> {
        Ok(Self {
            state: item.state,
            tries: item.tries,
            stale: item.stale,
            ..Self::after(item, entries, &item.content)?
        })
    }

    /// What `item` had come to when it had only its first `length` entries.
    pub(crate) fn as_it_was(item: &StoredItem, length: usize) -> Result<Self> {
        let mut entries = item.entries()?;
        entries.truncate(length);
        let last = item.links.get(..length).and_then(<[_]>::last);
        let earlier_content = last.and_then(|link| link.earlier_content.as_deref());
        Self::after(item, &entries, earlier_content.unwrap_or(&item.content))
    }

    fn after(item: &StoredItem, entries: &[Entry], content: &str) -> Result<Self> {
        let round = current_round(entries);
        let reviewed = ReviewedRound::of(round);
        let last_entry = round.iter().rfind(|entry| entry.is_turn());
        let verdicts: Vec<_> = round.iter().filter_map(Entry::verdict).collect();
        let last_verdict = verdicts.last().copied();

        let reason = match last_entry.and_then(Entry::trouble) {
            Some(trouble) => trouble.detail.clone(),
            None => last_verdict.map(Verdict::reason).unwrap_or_default(),
        };
        let attempt = reviewed.shown_attempt();
        let is_draw = |entry: &Entry| entry.mark == Some(Mark::Drawn);
        let version = entries.iter().rposition(|entry| !is_draw(entry));
        let payload = serde_json::from_str(content)
            .map_err(|_| damaged(format!("item {} is not JSON", item.key)))?;
        let mut log = Vec::with_capacity(verdicts.len());
        for (index, verdict) in verdicts.iter().enumerate() {
            log.push(JudgedTry {
                number: index + 1,
                outcome: verdict.outcome,
                reason: verdict.reason(),
            });
        }

        Ok(Self {
            key: item.key.clone(),
            state: reviewed.state(),
            tries: last_entry.map_or(0, |entry| entry.tries),
            verdict: last_verdict.map(|verdict| verdict.outcome),
            reason,
            collected_at: last_entry.map(|entry| entry.stamp.time.clone()),
            log,
            payload,
            root_cause: last_verdict.and_then(|verdict| verdict.root_cause.clone()),
            gate: last_entry.map(|entry| entry.stamp.gate.clone()),
            submission: attempt.and_then(|attempt| attempt.submission.clone()),
            values: attempt.and_then(|attempt| attempt.values.clone()),
            review: reviewed.review(),
            decisions: reviewed.decisions(),
            round: 1 + entries.iter().filter(|entry| entry.is_redo()).count(),
            stale: false,
            withheld: last_entry.is_some_and(|entry| entry.withheld),
            waiting: reviewed.review_state() == Some(ReviewState::Waiting),
            sampled: reviewed.is_drawn,
            version: version.map_or(0, |index| index as u32 + 1),
            attempt: attempt.cloned(),
            has_answer: reviewed.has_answer(),
        })
    }

    /// The item's answer: a PASS that nobody rejected, or what reviewers accepted or corrected.
    pub fn answer(&self) -> Option<&Value> {
        self.submission.as_ref().filter(|_| self.has_answer)
    }

    /// The attempt in which the gate judged the [`answer`](Self::answer).
    pub fn answer_attempt(&self) -> Option<&Attempt> {
        self.attempt.as_ref().filter(|_| self.has_answer)
    }

    /// The attempt in which the gate judged `submission`, whether or not that is an answer.
    pub(crate) fn submission_attempt(&self) -> Option<&Attempt> {
        self.attempt.as_ref()
    }

    /// Whether anybody has given it another answer, even one that still waits for a second person.
    pub fn has_correction(&self) -> bool {
        let mut reviews = self.review.iter().chain(&self.decisions);
        reviews.any(|review| review.corrected)
    }

    /// What people have decided, in words, such as `rejected by kim: the total is wrong`.
    pub fn describe_review(&self) -> Option<String> {
        if let Some(review) = &self.review {
            return Some(review.to_string());
        }
        let decisions: Vec<_> = self.decisions.iter().map(Review::to_string).collect();
        (!decisions.is_empty()).then(|| format!("waiting ({})", decisions.join("; ")))
    }

    /// The item itself.
    pub fn item(&self) -> Result<Value> {
        Value::from_stored_json(self.payload.get())
            .map_err(|error| damaged(format!("item {} cannot be read ({error})", self.key)))
    }

    /// The conclusion as one line of JSON.
    pub fn to_json(&self) -> Result<String> {
        to_json(self)
    }
}

/// What the results file holds for a concluded item: a line, or nothing if the turn withheld it.
pub(super) fn results_line(item: &StoredItem) -> Result<String> {
    line_of(Conclusion::of(item)?)
}

/// The same line, from the item's `entries` as they were before they were stored.
pub(super) fn results_line_from(item: &StoredItem, entries: &[Entry]) -> Result<String> {
    let mut conclusion = Conclusion::after(item, entries, &item.content)?;
    // A computed number may be spelled otherwise once it is read back, as -0.00 is.
    for value in conclusion
        .submission
        .iter_mut()
        .chain(&mut conclusion.values)
    {
        *value = Value::from_stored_json(&value.to_json()).map_err(damaged)?;
    }
    let mut line = line_of(conclusion)?;
    debug_assert_eq!(Ok(&line), results_line(item).as_ref());
    line.shrink_to_fit();
    Ok(line)
}

/// Every line that the results file may have had for `item`, in this round or an earlier one.
pub(super) fn results_lines_so_far(item: &StoredItem) -> Result<Vec<String>> {
    let mut lines = Vec::new();
    for (index, entry) in item.entries()?.iter().enumerate() {
        if !entry.state.is_open() {
            lines.push(line_of(Conclusion::as_it_was(item, index + 1)?)?);
        }
    }
    Ok(lines)
}

fn line_of(mut conclusion: Conclusion) -> Result<String> {
    if conclusion.withheld {
        return Ok(String::new());
    }
    conclusion.stale = false;
    Ok(conclusion.to_json()? + "\n")
}
