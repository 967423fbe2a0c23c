//! `reins review`.

use std::io::Read;
use std::path::{Path, PathBuf};

use serde_json::json;

use super::signals::{stop_on_signal, unless_interrupted};
use super::wording::{counted, indented};
use super::{Exit, Output, SharedArgs, input, notice};
use crate::gate::{MAX_REPLY_BYTES, Ruling, SHAPE_RULE};
use crate::runner::{
    Choice, Conclusion, Correction, Decided, Proposal, Records, ReviewList, Session, StoredItem,
};
use crate::value::{Text, text};
use crate::{Error, ErrorKind, Result};

/// How many characters of an item, its submission and its reason the list shows.
const LIST_WIDTH: usize = 300;
/// How many items of the list are read at a time.
const PAGE_ITEMS: usize = 256;

/// The flags that decide on one item.
const CHOICES: [&str; 4] = ["accept", "reject", "set", "input"];

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("choice").args(CHOICES).requires("key"))]
#[command(group = clap::ArgGroup::new("decision").args(CHOICES).arg("from"))]
pub struct Args {
    /// The item to decide on, or to show in full
    #[arg(long, allow_hyphen_values = true)]
    key: Option<String>,
    /// Record that its submission is right
    #[arg(long)]
    accept: bool,
    /// Record that its submission is wrong
    #[arg(long)]
    reject: bool,
    /// Correct a field of its last reply, such as total or lines[0].amount. It may be repeated
    #[arg(long, value_name = "FIELD=VALUE", value_parser = parse_assignment)]
    set: Vec<(String, String)>,
    /// Correct it with the fields of this JSON file, or with its text. - is standard input
    #[arg(long = "in", value_name = "FILE")]
    input: Option<PathBuf>,
    /// Record the edits to the answer and `review` cells of a table that `export` wrote
    #[arg(long, value_name = "FILE", conflicts_with_all = ["key", "sample"])]
    from: Option<PathBuf>,
    /// Record a correction even if the gate fails it
    #[arg(long = "override", requires = "note")]
    overrides: bool,
    /// Why
    #[arg(
        long,
        value_name = "TEXT",
        requires = "decision",
        allow_hyphen_values = true
    )]
    note: Option<String>,
    /// Who decides [default: the user's name]
    #[arg(long, value_name = "NAME", requires = "decision")]
    by: Option<String>,
    /// Draw this many PASS items at random, to be decided like the others
    #[arg(long, value_name = "N", conflicts_with = "key")]
    sample: Option<usize>,
}

fn parse_assignment(written: &str) -> Result<(String, String), String> {
    match written.split_once('=') {
        Some((field, value)) => Ok((field.to_owned(), value.to_owned())),
        None => Err("write a field and its value, as in email=kim@example.com".to_owned()),
    }
}

pub fn run(args: Args, shared: &SharedArgs, out: &mut Output) -> Result<Exit> {
    if let Some(key) = &args.key {
        if let Some(choice) = args.choice()? {
            let proposal = Proposal {
                by: args.by,
                note: args.note.unwrap_or_default(),
                overrides: args.overrides,
                ..Proposal::new(key, choice)
            };
            return decide(&proposal, shared, out);
        }
        show(&shared.open_records()?.item(key)?, usize::MAX, shared, out)?;
    } else if let Some(path) = &args.from {
        return decide_from_sheet(path, &args, shared, out);
    } else if let Some(count) = args.sample {
        sample(count, shared, out)?;
    } else if let Some(mut records) = shared.open_records_if_any()? {
        list(&mut records, shared, out)?;
    }
    Ok(Exit::Done)
}

impl Args {
    fn choice(&self) -> Result<Option<Choice>> {
        Ok(if self.accept {
            Some(Choice::Accept)
        } else if self.reject {
            Some(Choice::Reject)
        } else if let Some(path) = &self.input {
            Some(Choice::Correct(Correction::Merge(read_correction(path)?)))
        } else if !self.set.is_empty() {
            Some(Choice::Correct(Correction::Fields(self.set.clone())))
        } else {
            None
        })
    }
}

fn read_correction(path: &Path) -> Result<String> {
    let name = input::name(path);
    let mut correction = String::new();
    let mut limited = input::open(path)?.take(MAX_REPLY_BYTES as u64 + 1);
    let read = limited.read_to_string(&mut correction);
    if limited.limit() == 0 {
        let cause = format!("{} is over {} MiB", name.display(), MAX_REPLY_BYTES >> 20);
        return Err(Error::of(ErrorKind::Limit, cause, "Give a shorter answer."));
    }
    read.map_err(|error| Error::file("read", name, &error))?;
    Ok(correction)
}

fn decide(proposal: &Proposal, shared: &SharedArgs, out: &mut Output) -> Result<Exit> {
    let mut session = Session::open_to_review(shared.places()?, shared.session_options()?)?;
    let interrupt = stop_on_signal(&mut session);
    match unless_interrupted(session.decide(proposal), &interrupt)? {
        None => Ok(Exit::Interrupted),
        Some(Decided::Recorded(_)) => {
            show(
                &session.records().item(&proposal.key)?,
                usize::MAX,
                shared,
                out,
            )?;
            Ok(Exit::Done)
        }
        Some(Decided::Refused(verdict)) => {
            let is_malformed = verdict.root_cause.as_deref() == Some(SHAPE_RULE);
            let ruling = Ruling::Verdict(verdict);
            if shared.json {
                out.json(&ruling)?;
            } else {
                out.line(&ruling)?;
            }
            out.flush_all()?;
            notice(refusal_help(is_malformed));
            Ok(Exit::Found)
        }
    }
}

fn decide_from_sheet(
    path: &Path,
    args: &Args,
    shared: &SharedArgs,
    out: &mut Output,
) -> Result<Exit> {
    let mut session = Session::open_to_review(shared.places()?, shared.session_options()?)?;
    let mut sheet = session.read_sheet(path)?;
    sheet.remarks.iter().for_each(notice);
    for proposal in &mut sheet.proposals {
        proposal.by.clone_from(&args.by);
        proposal.overrides |= args.overrides;
        if proposal.note.is_empty() {
            proposal.note = args.note.clone().unwrap_or_default();
        }
    }
    let interrupt = stop_on_signal(&mut session);
    let decided = session.decide_all(&sheet.proposals);
    let Some(refusals) = unless_interrupted(decided, &interrupt)? else {
        return Ok(Exit::Interrupted);
    };
    if refusals.is_empty() {
        show_recorded(&sheet.proposals, session.records(), shared, out)?;
        return Ok(Exit::Done);
    }

    if shared.json {
        let refused = refusals.into_iter().map(|(key, verdict)| RefusalJson {
            key,
            ruling: Ruling::Verdict(verdict),
        });
        out.json(&json!({"recorded": 0, "refused": refused.collect::<Vec<_>>()}))?;
    } else {
        for (key, verdict) in refusals {
            out.line(format_args!("{key}: {}", verdict.feedback()))?;
        }
    }
    out.flush_all()?;
    notice(
        "Nothing was recorded. Mend those rows, or where the gate is wrong write \
         \"override: REASON\" under `review`.",
    );
    Ok(Exit::Found)
}

#[derive(serde::Serialize)]
struct RefusalJson {
    key: Text,
    #[serde(flatten)]
    ruling: Ruling,
}

/// Lists the decisions of a table, so that one which nobody meant is seen at once.
fn show_recorded(
    proposals: &[Proposal],
    records: &mut Records,
    shared: &SharedArgs,
    out: &mut Output,
) -> Result<()> {
    if shared.json {
        return out.json(&json!({"recorded": proposals.len()}));
    }
    for Proposal { key, choice, .. } in proposals {
        let conclusion = Conclusion::of(&records.item(key)?)?;
        let review = conclusion.describe_review().unwrap_or_default();
        out.line(format_args!(
            "{key}: {}",
            text::truncate(&review, LIST_WIDTH)
        ))?;
        if let (Choice::Correct(_), Some(answer)) = (choice, conclusion.answer()) {
            out.line(indented(&text::truncate(&answer.to_json(), LIST_WIDTH)))?;
        }
    }
    out.line(format_args!(
        "Recorded {}.",
        counted(proposals.len(), "decision")
    ))
}

fn refusal_help(is_malformed: bool) -> &'static str {
    if is_malformed {
        "Nothing was recorded. An answer must fit its shape, even with --override."
    } else {
        "Nothing was recorded. If the gate is wrong, add --override --note REASON."
    }
}

fn sample(count: usize, shared: &SharedArgs, out: &mut Output) -> Result<()> {
    let drawn = shared.open_records()?.draw_sample(count)?;
    for item in &drawn {
        show(item, LIST_WIDTH, shared, out)?;
    }
    out.flush_all()?;
    notice(format_args!(
        "Drew {}. As they are decided, `reins status` estimates how many PASSes are wrong.",
        counted(drawn.len(), "PASS item")
    ));
    Ok(())
}

fn list(records: &mut Records, shared: &SharedArgs, out: &mut Output) -> Result<()> {
    for list in [ReviewList::Waiting, ReviewList::Decided] {
        let mut page = records.reviews(list, 0, PAGE_ITEMS)?;
        while let Some(last) = page.last() {
            for item in &page {
                show(item, LIST_WIDTH, shared, out)?;
            }
            page = records.reviews(list, last.id, PAGE_ITEMS)?;
        }
    }
    out.flush_all()?;

    let counts = records.status()?.reviews();
    let decided = counts.decided();
    match counts.waiting {
        0 if decided == 0 => notice("No item waits for a review."),
        0 => notice(format_args!(
            "No item waits for a review, and {decided} decided."
        )),
        waiting => notice(format_args!(
            "{waiting} waiting, and {decided} decided. Decide one with \
             `reins review --key KEY` and --accept, --reject or --set FIELD=VALUE."
        )),
    }
    Ok(())
}

/// Shows an item, with each part cut to `width` characters.
fn show(item: &StoredItem, width: usize, shared: &SharedArgs, out: &mut Output) -> Result<()> {
    let conclusion = Conclusion::of(item)?;
    if shared.json {
        return out.json(&conclusion);
    }
    let decision = conclusion.describe_review();
    let decision = decision.as_deref().unwrap_or("undecided");
    out.line(format_args!("{}: {}, {decision}", item.key, item.state))?;

    let submission = conclusion.submission.clone().unwrap_or_default().to_json();
    for (label, part) in [
        ("item", &item.content),
        ("submission", &submission),
        ("reason", &conclusion.reason),
    ] {
        let part = text::truncate(part, width);
        out.line(indented(&format!("{label}: {part}")))?;
    }
    Ok(())
}
