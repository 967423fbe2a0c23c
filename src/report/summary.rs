//! The values that `web/templates/report.html` is filled with.

use minijinja::{Value, context};

use crate::Result;
use crate::load::{Documents, now};
use crate::log::{Adoption, DocumentHashes, Log, ReviewList, StoredItem};
use crate::page::leaves::{Leaf, TextCutter};
use crate::page::quotations::{Quotation, quotations};
use crate::page::story::ReadItem;
use crate::page::{
    MAX_CELL_CHARS, MAX_DOCUMENT_CHARS, cell, displayable, is_longer_than, overview, readable_time,
};
use crate::picture::Picture;
use crate::replay::{ScriptVersion, ScriptsRun};
use crate::value::text;

/// How many waiting items the summary shows, and how many decided ones. The list has them all.
const MAX_REVIEW_ROWS: usize = 50;
/// How many of an answer's values a row shows.
const MAX_ANSWER_LEAVES: usize = 16;
/// How many bytes of the source are shown on each side of a quotation.
const EXCERPT_BYTES: usize = 120;
/// How many characters of a hash are shown.
const HASH_LENGTH: usize = 12;

/// Everything that the summary says of `log`, whose current documents are `current`.
pub fn values(log: &mut Log, current: Option<&Documents>) -> Result<Value> {
    let gate = current.map(|documents| &documents.quest.gate);
    let adoptions = log.adoptions()?;
    Ok(context! {
        title => overview::title(gate),
        time => readable_time(&now()),
        engine => env!("CARGO_PKG_VERSION"),
        waiting => review_rows(log, ReviewList::Waiting)?,
        decided => review_rows(log, ReviewList::Decided)?,
        current => current.map(pictures_and_promises),
        versions => document_versions(log, &adoptions)?,
        scripts => changed_scripts(log)?,
        ..overview::progress(&log.tally()?, gate)
    })
}

fn review_rows(log: &mut Log, list: ReviewList) -> Result<Vec<Value>> {
    let items = log.reviews(list, 0, MAX_REVIEW_ROWS)?;
    items.iter().map(review_row).collect()
}

fn review_row(item: &StoredItem) -> Result<Value> {
    let item = ReadItem::new(item)?;
    let conclusion = &item.conclusion;
    let answer = conclusion.submission.clone().unwrap_or_default();
    let source = item.source(&mut TextCutter::new(MAX_DOCUMENT_CHARS))?;
    let quotations = quotations(&source, &answer);
    let objection = item
        .shown_attempt()
        .and_then(|it| it.verdict.as_ref()?.facts.first());
    let is_objected_to = |it: &Quotation| objection.is_some_and(|fact| fact.place == it.path);
    let telling = quotations
        .iter()
        .rev()
        .max_by_key(|it| (is_objected_to(it), it.bytes.len()));
    let leaves = TextCutter::new(MAX_CELL_CHARS)
        .leaves("", &answer)
        .into_iter();
    let leaves = leaves
        .take(MAX_ANSWER_LEAVES)
        .map(|it| context! { name => it.name, text => it.text });

    let reviews = conclusion.review.as_slice();
    let reviews = if reviews.is_empty() {
        &conclusion.decisions
    } else {
        reviews
    };
    let remarks = reviews
        .iter()
        .map(|it| context! { by => cell(&it.by), note => cell(&it.note) });
    Ok(context! {
        key => conclusion.key.as_str(),
        shown_key => cell(&conclusion.key),
        state => conclusion.state.name(),
        excerpt => excerpt(&source, telling),
        answer => leaves.collect::<Value>(),
        reason => cell(&conclusion.reason),
        standing => item.standing(),
        remarks => remarks.collect::<Value>(),
    })
}

/// The source around a quotation, or with none the start of its longest text.
fn excerpt(source: &[Leaf], quotation: Option<&Quotation>) -> Value {
    let Some(quotation) = quotation else {
        let longest = source.iter().max_by_key(|leaf| leaf.text.len());
        return context! { before => longest.map_or_else(String::new, |leaf| cell(&leaf.text)) };
    };
    let whole = &source[quotation.leaf].text;
    let place = &quotation.bytes;
    let start = whole.floor_char_boundary(place.start.saturating_sub(EXCERPT_BYTES));
    let end = whole.ceil_char_boundary(place.end + EXCERPT_BYTES);
    let ellipsis = |is_cut| if is_cut { "…" } else { "" };
    context! {
        before => [ellipsis(start > 0), &whole[start..place.start]].concat(),
        quoted => text::truncate(&whole[place.clone()], MAX_CELL_CHARS),
        after => [&whole[place.end..end], ellipsis(end < whole.len())].concat(),
    }
}

fn pictures_and_promises(documents: &Documents) -> Value {
    context! {
        gate => overview::drawn(Picture::of_gate(&documents.quest.gate, None)),
        turn => overview::drawn(Picture::of(&documents.turn.program, None)),
        proof => overview::promises(&documents.turn),
    }
}

/// The scripts that were not the same for every attempt that ran them.
fn changed_scripts(log: &mut Log) -> Result<Value> {
    let mut scripts_run = ScriptsRun::default();
    log.each_entry(|key, stored| {
        // Most entries name no script, and need not be read to show it.
        if stored.text.contains("\"scripts\"") {
            scripts_run.add(key, stored.turn, &stored.entry()?);
        }
        Ok(())
    })?;

    // The page is of the Log alone, so no script is compared with its file.
    let hash_on_disk = |_: &_| None;
    let mut scripts = Vec::new();
    for script in scripts_run.changed(hash_on_disk) {
        let versions: Value = script.versions.iter().map(script_version).collect();
        scripts.push(context! { path => cell(&script.path), versions });
    }
    Ok(scripts.into())
}

fn script_version(version: &ScriptVersion) -> Value {
    context! {
        from => readable_time(&version.from),
        key => version.key.as_str(),
        shown_key => cell(&version.key),
        turn => version.turn,
        hash => short_hash(&version.hash),
        attempts => version.attempts,
    }
}

/// Each adoption, with the text of whichever documents it changed.
fn document_versions(log: &mut Log, adoptions: &[Adoption]) -> Result<Value> {
    let mut versions = Vec::new();
    let mut previous = &DocumentHashes::default();
    for adoption in adoptions {
        let hashes = &adoption.edition;
        let mut changed = Vec::new();
        if hashes.gate != previous.gate {
            changed.push(document(log, "Gate", &hashes.gate)?);
        }
        if hashes.turn != previous.turn {
            changed.push(document(log, "Turn", &hashes.turn)?);
        }
        versions.push(context! { time => readable_time(&adoption.time), changed });
        previous = hashes;
    }
    Ok(versions.into())
}

/// The stored document that has this hash, with the files that it reads.
fn document(log: &mut Log, role: &str, hash: &str) -> Result<Value> {
    let mut files = Vec::new();
    for source in log.documents(hash)?.unwrap_or_default() {
        files.push(context! {
            name => cell(&source.name),
            text => displayable(&source.text, MAX_DOCUMENT_CHARS),
            is_cut => is_longer_than(&source.text, MAX_DOCUMENT_CHARS),
        });
    }
    Ok(context! { role, hash => short_hash(hash), files })
}

fn short_hash(hash: &str) -> &str {
    hash.get(..HASH_LENGTH).unwrap_or(hash)
}
