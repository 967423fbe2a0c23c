//! An item and all that happened to it, as the data that `web/script/types.js` describes.

use std::collections::BTreeSet;

use serde::Serialize;

use super::leaves::{Leaf, TextCutter};
use super::quotations::{Quotation, quotations};
use super::{cell, readable_time};
use crate::Result;
use crate::eval::{Answer, Question};
use crate::gate::{Outcome, Verdict};
use crate::log::{Adoption, Conclusion, Log, Review, ReviewState, StoredItem};
use crate::runner::{Commits, Records};
use crate::turn::{AttachedFile, Attempt, Decision, Entry, Mark, State, current_round};
use crate::value::{Text, Value};

/// An item as a list shows it.
#[derive(Serialize)]
pub struct ItemRow {
    pub id: i64,
    pub key: Text,
    pub state: State,
    /// How far its review has got.
    pub standing: Option<&'static str>,
    pub stale: bool,
    pub sampled: bool,
    pub attempts: u32,
    /// The root causes of all its attempts.
    pub causes: BTreeSet<String>,
    pub source: Vec<Leaf>,
    pub answer: Vec<Leaf>,
}

/// An item as its own page shows it.
#[derive(Serialize)]
pub struct Story {
    pub row: ItemRow,
    pub quotations: Vec<Quotation>,
    /// The script asks for their bytes by their hashes.
    pub attachments: Vec<AttachedFile>,
    /// What its answer, or else its last attempt, changes in the repository.
    pub change: Option<ShownChange>,
    /// The verdict on the same.
    pub verdict: Option<ShownVerdict>,
    pub entries: Vec<ShownEntry>,
    /// Whether any text was too long to show whole.
    pub is_cut: bool,
}

#[derive(Serialize)]
pub struct ShownChange {
    commit: String,
    diff: String,
}

/// A verdict, or with no `outcome` the trouble that kept the gate from one.
#[derive(Serialize)]
pub struct ShownVerdict {
    outcome: Option<Outcome>,
    cause: Option<String>,
    facts: Vec<ShownFact>,
}

#[derive(Serialize)]
struct ShownFact {
    rule: String,
    place: String,
    expected: String,
    actual: String,
    evidence: String,
}

#[derive(Serialize)]
pub struct ShownEntry {
    kind: &'static str,
    time: String,
    /// Which version of the documents was in force, from 1.
    version: Option<usize>,
    /// A person, or the command that took a turn.
    by: String,
    state: State,
    attempt: Option<ShownAttempt>,
    decision: Option<ShownDecision>,
}

#[derive(Serialize)]
struct ShownAttempt {
    model: Option<String>,
    judged_again: bool,
    system: Option<String>,
    prompt: Option<String>,
    reply: Option<String>,
    verdict: Option<ShownVerdict>,
    grounds: Vec<Leaf>,
    prompt_tokens: Option<u64>,
    reply_tokens: Option<u64>,
    cost: Option<String>,
    change: Option<ShownChange>,
}

#[derive(Serialize)]
struct ShownDecision {
    standing: &'static str,
    note: String,
    overridden: bool,
}

/// What the stories of one Log's items need besides the items.
pub struct StoryContext {
    adoptions: Vec<Adoption>,
    commits: Commits,
}

impl StoryContext {
    pub fn of(records: &mut Records) -> Result<Self> {
        Ok(Self {
            adoptions: records.required_log()?.adoptions()?,
            commits: records.commits()?,
        })
    }
}

/// An item whose entries have been read.
pub struct ReadItem<'i> {
    pub stored: &'i StoredItem,
    pub entries: Vec<Entry>,
    pub conclusion: Conclusion,
}

impl<'i> ReadItem<'i> {
    pub fn new(stored: &'i StoredItem) -> Result<Self> {
        let entries = stored.entries()?;
        Ok(Self {
            stored,
            conclusion: Conclusion::with_entries(stored, &entries)?,
            entries,
        })
    }

    /// The attempt that its submission comes from, or else the last one of its round.
    pub fn shown_attempt(&self) -> Option<&Attempt> {
        let mut latest_first = current_round(&self.entries).iter().rev();
        let submitted = self.conclusion.submission_attempt();
        submitted.or_else(|| latest_first.find_map(|entry| entry.attempt.as_ref()))
    }

    /// The item's fields, and then the pages and files that the gate read to judge its answer.
    pub fn source(&self, cutter: &mut TextCutter) -> Result<Vec<Leaf>> {
        let mut source = cutter.leaves("", &self.stored.value()?);
        let answers = self
            .shown_attempt()
            .into_iter()
            .flat_map(|attempt| attempt.answers.iter());
        for (question, answer) in answers {
            let text = match (question, answer) {
                (Question::Page(_), Answer::Value(page)) => page.field("text").as_text(),
                (Question::File(_), Answer::Value(file)) => file.as_text(),
                _ => None,
            };
            source.extend(text.map(|text| cutter.leaf(&describe_question(question), text)));
        }
        Ok(source)
    }

    /// The root causes of all its attempts.
    pub fn causes(&self) -> impl Iterator<Item = &Text> {
        let verdicts = self.entries.iter().filter_map(Entry::verdict);
        verdicts.filter_map(|verdict| verdict.root_cause.as_ref())
    }

    /// How far its review has got.
    pub fn standing(&self) -> Option<&'static str> {
        match &self.conclusion.review {
            Some(review) => Some(standing_of(review)),
            None => self
                .conclusion
                .waiting
                .then_some(ReviewState::Waiting.name()),
        }
    }

    pub fn row(&self, cutter: &mut TextCutter) -> Result<ItemRow> {
        let answer = self.conclusion.submission.as_ref();
        Ok(ItemRow {
            id: self.stored.id,
            key: self.stored.key.clone(),
            state: self.stored.state,
            standing: self.standing(),
            stale: self.stored.stale,
            sampled: self.conclusion.sampled,
            attempts: self.stored.attempts,
            causes: self.causes().map(|cause| cell(cause)).collect(),
            source: self.source(cutter)?,
            answer: answer.map_or_else(Vec::new, |answer| cutter.leaves("", answer)),
        })
    }

    /// No text in it is longer than `max_chars`, unless it is a diff.
    pub fn story(&self, log: &mut Log, context: &StoryContext, max_chars: usize) -> Result<Story> {
        let cutter = &mut TextCutter::new(max_chars);
        let row = self.row(cutter)?;
        let attempt = self.shown_attempt();
        let entries = self.entries.iter();
        let answer = self.conclusion.submission.as_ref();
        Ok(Story {
            quotations: quotations(&row.source, answer.unwrap_or(&Value::Null)),
            row,
            attachments: log.files_answered_with(self.stored)?,
            change: attempt.and_then(|attempt| shown_change(attempt, context, cutter)),
            verdict: attempt.and_then(|attempt| ShownVerdict::of_attempt(attempt, cutter)),
            entries: entries
                .map(|entry| shown_entry(entry, context, cutter))
                .collect(),
            is_cut: cutter.has_cut,
        })
    }
}

/// The name of the standing that this review would give an item.
pub fn standing_of(review: &Review) -> &'static str {
    let state = match review.accepted {
        true if review.corrected => ReviewState::Corrected,
        true => ReviewState::Accepted,
        false => ReviewState::Rejected,
    };
    state.name()
}

impl ShownVerdict {
    pub fn of(verdict: &Verdict, cutter: &mut TextCutter) -> Self {
        let mut facts = Vec::new();
        for fact in &verdict.facts {
            facts.push(ShownFact {
                rule: cutter.text(&fact.rule),
                place: cutter.text(&fact.place),
                expected: cutter.text(&fact.expected),
                actual: cutter.text(&fact.actual),
                evidence: cutter.text(&fact.evidence.join("\n")),
            });
        }
        Self {
            outcome: Some(verdict.outcome),
            cause: verdict.root_cause.as_ref().map(|cause| cutter.text(cause)),
            facts,
        }
    }

    pub fn of_trouble(detail: &str, cutter: &mut TextCutter) -> Self {
        Self {
            outcome: None,
            cause: Some(cutter.text(detail)),
            facts: Vec::new(),
        }
    }

    fn of_attempt(attempt: &Attempt, cutter: &mut TextCutter) -> Option<Self> {
        match (&attempt.verdict, &attempt.trouble) {
            (Some(verdict), _) => Some(Self::of(verdict, cutter)),
            (None, Some(trouble)) => Some(Self::of_trouble(&trouble.detail, cutter)),
            (None, None) => None,
        }
    }
}

fn shown_entry(entry: &Entry, context: &StoryContext, cutter: &mut TextCutter) -> ShownEntry {
    let (kind, by) = match (&entry.review, &entry.mark, entry.driver) {
        (Some(decision), ..) => ("decision", decision.by.to_string()),
        (_, Some(Mark::Redo { by }), _) => ("redo", by.to_string()),
        (_, Some(Mark::Drawn), _) => ("drawn", String::new()),
        (_, _, Some(driver)) => ("turn", format!("reins {}", driver.name())),
        (None, None, None) => ("turn", String::new()),
    };
    let was_in_force = |adoption: &Adoption| {
        adoption.edition.gate == entry.stamp.gate && adoption.edition.turn == entry.stamp.turn
    };
    let shown_decision = |decision: &Decision| ShownDecision {
        standing: standing_of(&decision.into()),
        note: cutter.text(&decision.note),
        overridden: decision.overridden,
    };
    ShownEntry {
        decision: entry.review.as_ref().map(shown_decision),
        kind,
        time: readable_time(&entry.stamp.time),
        version: context
            .adoptions
            .iter()
            .position(was_in_force)
            .map(|index| index + 1),
        by: cell(&by),
        state: entry.state,
        attempt: entry
            .judged()
            .map(|attempt| shown_attempt(attempt, context, cutter)),
    }
}

fn shown_attempt(
    attempt: &Attempt,
    context: &StoryContext,
    cutter: &mut TextCutter,
) -> ShownAttempt {
    let is_priced = attempt.calls.iter().any(|call| call.cost.is_some());
    let mut optional = |text: Option<&str>| text.map(|text| cutter.text(text));
    ShownAttempt {
        model: optional(attempt.model.as_deref()),
        judged_again: attempt.judged_again,
        system: optional(attempt.system.as_deref()),
        prompt: optional(attempt.prompt.as_deref()),
        reply: optional(attempt.reply.as_deref()),
        verdict: ShownVerdict::of_attempt(attempt, cutter),
        grounds: grounds(attempt, cutter),
        prompt_tokens: attempt.tokens.prompt,
        reply_tokens: attempt.tokens.reply,
        cost: is_priced.then(|| attempt.cost().to_string()),
        change: shown_change(attempt, context, cutter),
    }
}

fn shown_change(
    attempt: &Attempt,
    context: &StoryContext,
    cutter: &mut TextCutter,
) -> Option<ShownChange> {
    Some(ShownChange {
        commit: cutter.text(&attempt.commit()?),
        diff: cutter.long_text(&context.commits.diff(attempt)?),
    })
}

/// What the gate looked up, and what it found.
fn grounds(attempt: &Attempt, cutter: &mut TextCutter) -> Vec<Leaf> {
    let mut grounds = Vec::new();
    for (answers, when) in [
        (&attempt.answers_before, ", before the model ran"),
        (&attempt.answers, ""),
    ] {
        for (question, answer) in answers.iter() {
            // The diff says the same more plainly.
            if matches!(question, Question::Change | Question::Commit) && attempt.commit().is_some()
            {
                continue;
            }
            let found = match answer {
                Answer::Value(result) | Answer::Explained { result, .. } => result.to_string(),
                Answer::Trouble(why) => why.clone(),
            };
            grounds.push(cutter.leaf(&(describe_question(question) + when), &found));
        }
    }
    grounds
}

fn describe_question(question: &Question) -> String {
    match question {
        Question::Page(url) => format!("the page at {url}"),
        Question::MailServers(domain) => format!("the mail servers of {domain}"),
        Question::File(path) => format!("the file at {path}"),
        Question::Command { words, .. } => format!("the command {}", shell_words::join(words)),
        Question::BeforeChange(ground) => describe_question(ground) + " before the change",
        Question::Change => "the change".to_owned(),
        Question::Commit => "the commit".to_owned(),
        Question::Broken => "the earlier items that it breaks".to_owned(),
        Question::AlreadyPassed(tested) => format!("whether {} was already passed", tested.name),
        Question::Predicate(call) | Question::Value(call) => format!("the host's {}", call.name),
        Question::Assumption(_) => String::new(),
    }
}
