//! The Review view: one item, the verdict on an edit of its answer, and a person's decision.

use serde::{Deserialize, Serialize};

use super::form::{AnswerForm, Editable};
use super::workbench::Workbench;
use crate::gate::Ruling;
use crate::log::{Review, ReviewState};
use crate::page::cell;
use crate::page::leaves::TextCutter;
use crate::page::quotations::{Quotation, quotations};
use crate::page::story::{ReadItem, ShownVerdict, Story, StoryContext, standing_of};
use crate::runner::{Choice, Correction, Decided, Proposal, Session};
use crate::value::{Type, Value};
use crate::{Error, ErrorKind, Result};

/// The most characters of one text that the page shows: a long book.
const MAX_TEXT_CHARS: usize = 2_000_000;

/// An item with what it takes to decide on it.
#[derive(Serialize)]
pub struct Reviewable {
    story: Story,
    /// A decision carries it back, and is refused if the item has moved on.
    version: u32,
    can_accept: bool,
    /// There is none if its answer cannot be corrected.
    form: Option<AnswerForm>,
    /// Why the documents cannot be used.
    fault: Option<String>,
    /// Each person's decision, in a quest that needs several.
    pending: Vec<PendingDecision>,
    /// How many items wait for a person.
    waiting: u64,
}

#[derive(Serialize)]
struct PendingDecision {
    by: String,
    standing: &'static str,
    note: String,
    /// The person's correction.
    value: Option<Editable>,
}

/// An edit of an item's answer, as a model would have replied it.
#[derive(Deserialize)]
pub struct EditedAnswer {
    key: String,
    reply: String,
    run_commands: bool,
}

#[derive(Serialize)]
pub struct JudgedEdit {
    /// There is none if a command must run first.
    verdict: Option<ShownVerdict>,
    quotations: Vec<Quotation>,
}

#[derive(Deserialize)]
pub struct PostedDecision {
    key: String,
    choice: PostedChoice,
    by: String,
    note: String,
    overrides: bool,
    /// The item's version, as the person saw it.
    seen: u32,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum PostedChoice {
    Accept,
    Reject,
    Correct(String),
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
pub enum DecisionOutcome {
    /// It was recorded, and the item's review now stands so.
    Standing(&'static str),
    Refusal(ShownVerdict),
}

pub fn reviewable(bench: &Workbench, key: &str) -> Result<Reviewable> {
    let stored = bench.with_records(|records| records.item(key))?;
    let item = ReadItem::new(&stored)?;
    let (mut story, tally) = bench.with_records(|records| {
        let context = StoryContext::of(records)?;
        let log = records.required_log()?;
        Ok((item.story(log, &context, MAX_TEXT_CHARS)?, log.tally()?))
    })?;
    let form = match stored.state.is_open() {
        true => Ok(None),
        false => bench.with_session(|session| answer_form(session, &mut story)),
    };
    Ok(Reviewable {
        story,
        version: item.conclusion.version,
        can_accept: item.conclusion.submission.is_some(),
        fault: form.as_ref().err().map(Error::to_string),
        form: form.ok().flatten(),
        pending: item
            .conclusion
            .decisions
            .iter()
            .map(pending_decision)
            .collect(),
        waiting: tally.reviews().waiting,
    })
}

/// An item with no answer starts from its last reply, whose quotations are then put in `story`.
fn answer_form(session: &mut Session, story: &mut Story) -> Result<Option<AnswerForm>> {
    let settings = &session.documents().quest.settings;
    // What an agent left in a repository is not in its reply, so no edit of that could mend it.
    if settings.repository.is_some() && settings.writes.is_none() {
        return Ok(None);
    }
    let start = session.starting_answer(&story.row.key)?;
    if story.row.answer.is_empty() {
        story.quotations = quotations(&story.row.source, &start);
    }
    Ok(Some(AnswerForm {
        value: (&start).into(),
        shape: session.documents().quest.gate.reply_type().into(),
    }))
}

fn pending_decision(review: &Review) -> PendingDecision {
    PendingDecision {
        by: cell(&review.by),
        standing: standing_of(review),
        note: cell(&review.note),
        value: review.submission.as_ref().map(Editable::from),
    }
}

/// The bytes of the item's attachment that has this hash.
pub fn attachment(bench: &Workbench, key: &str, hash: &str) -> Result<Vec<u8>> {
    bench.with_records(|records| {
        let item = records.item(key)?;
        let files = records.attached_files(&item)?;
        let Some(file) = files.iter().find(|file| file.hash == hash) else {
            let cause = format!("item {key} has no such attachment");
            return Err(Error::of(
                ErrorKind::NotFound,
                cause,
                "Load the page again.",
            ));
        };
        Ok(records.attachment(file)?.bytes.to_vec())
    })
}

pub fn judge(bench: &Workbench, edit: EditedAnswer) -> Result<JudgedEdit> {
    let cutter = &mut TextCutter::new(MAX_TEXT_CHARS);
    let stored = bench.with_records(|records| records.item(&edit.key))?;
    let source = ReadItem::new(&stored)?.source(cutter)?;
    let (draft, answer) = bench.with_session(|session| {
        // An answer that does not fit its shape still has its quotations marked.
        let answer = match has_fields(session) {
            true => Value::from_json(&edit.reply).unwrap_or_default(),
            false => edit.reply.as_str().into(),
        };
        let correction = correction(session, edit.reply);
        Ok((
            session.judge_draft(&edit.key, &correction, edit.run_commands)?,
            answer,
        ))
    })?;
    Ok(JudgedEdit {
        verdict: draft.ruling.map(|ruling| match ruling {
            Ruling::Verdict(verdict) => ShownVerdict::of(&verdict, cutter),
            Ruling::Trouble(why) => ShownVerdict::of_trouble(&why, cutter),
        }),
        quotations: quotations(&source, &answer),
    })
}

fn has_fields(session: &Session) -> bool {
    matches!(session.documents().quest.gate.reply_type(), Type::Shape(_))
}

/// `typed` is the JSON of the fields, or else the answer's text without any fence around it.
fn correction(session: &Session, typed: String) -> Correction {
    match has_fields(session) {
        true => Correction::Reply(typed),
        false => Correction::Fields(vec![("submission".to_owned(), typed)]),
    }
}

pub fn decide(bench: &Workbench, posted: PostedDecision) -> Result<DecisionOutcome> {
    let decided = bench.with_session(|session| {
        let choice = match posted.choice {
            PostedChoice::Accept => Choice::Accept,
            PostedChoice::Reject => Choice::Reject,
            PostedChoice::Correct(typed) => Choice::Correct(correction(session, typed)),
        };
        session.decide(&Proposal {
            key: posted.key,
            choice,
            by: Some(posted.by),
            note: posted.note,
            overrides: posted.overrides,
            seen: Some(posted.seen),
        })
    })?;
    Ok(match decided {
        Decided::Recorded(conclusion) => {
            let review = conclusion.review.as_ref();
            DecisionOutcome::Standing(review.map_or(ReviewState::Waiting.name(), standing_of))
        }
        Decided::Refused(verdict) => {
            let cutter = &mut TextCutter::new(MAX_TEXT_CHARS);
            DecisionOutcome::Refusal(ShownVerdict::of(&verdict, cutter))
        }
    })
}
