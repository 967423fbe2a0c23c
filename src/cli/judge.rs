//! `reins judge`.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use serde_json::value::RawValue;

use super::{Exit, Output, SharedArgs, input};
use crate::gate::{Outcome, RuleAccount, Ruling};
use crate::load::now;
use crate::value::{Text, Value};
use crate::{Error, ErrorKind, Interrupt, Referee, Result};

#[derive(clap::Args)]
pub struct Args {
    /// Lines of {"item": …, "submission": …}, or - for standard input. A string is a raw reply
    #[arg(long, value_name = "FILE")]
    batch: PathBuf,
    /// Say why each rule did or did not count
    #[arg(long)]
    explain: bool,
}

/// A line of the batch. serde puts this name in its messages.
#[derive(serde::Deserialize)]
struct Line<'l> {
    #[serde(default)]
    item: Value,
    /// Raw, so that the gate is the one to read it.
    #[serde(borrow)]
    submission: &'l RawValue,
    /// The time that the gate reads. Without it, that is when the command started.
    now: Option<Text>,
}

impl<'l> Line<'l> {
    /// The text for the gate to judge: a string's content, and anything else as it is written.
    fn reply(&self) -> serde_json::Result<Cow<'l, str>> {
        let raw = self.submission.get();
        if raw.starts_with('"') {
            serde_json::from_str(raw).map(Cow::Owned)
        } else {
            Ok(Cow::Borrowed(raw))
        }
    }
}

/// A ruling as JSON, with what `--explain` adds.
#[derive(serde::Serialize)]
struct Explained<'r> {
    #[serde(flatten)]
    ruling: &'r Ruling,
    rules: &'r [RuleAccount],
}

pub fn run(args: Args, shared: &SharedArgs, out: &mut Output) -> Result<Exit> {
    let mut referee = Referee::open(&shared.quest, shared.start_shared_host()?)?;
    // A command has its own process group, so only reins can stop it.
    let interrupt = if referee.runs_commands() {
        Interrupt::on_signal()
    } else {
        Interrupt::default()
    };
    referee.stop_on(interrupt.clone());

    let started = now();
    let mut any_failed = false;
    for (index, bytes) in input::lines(&args.batch)?.enumerate() {
        let bytes = bytes?;
        let bytes = bytes.trim_ascii_end();
        if bytes.is_empty() {
            continue;
        }
        let refuse = |error| bad_line(&args.batch, index + 1, &error);
        let line: Line = serde_json::from_slice(bytes).map_err(refuse)?;
        let reply = line.reply().map_err(refuse)?;

        let now = line.now.as_ref().unwrap_or(&started);
        let (ruling, rules) = if args.explain {
            referee.explain(&line.item, &reply, now)
        } else {
            (referee.judge_at(&line.item, &reply, now), Vec::new())
        };
        if interrupt.is_raised() {
            return Ok(Exit::Interrupted);
        }
        if let Ruling::Verdict(verdict) = &ruling {
            any_failed |= verdict.outcome == Outcome::Fail;
        }
        if shared.json && args.explain {
            out.json(&Explained {
                ruling: &ruling,
                rules: &rules,
            })?;
        } else if shared.json {
            out.json(&ruling)?;
        } else {
            out.line(&ruling)?;
            out.lines(rules.iter().map(|rule| format!("  {rule}")))?;
        }
    }
    Ok(Exit::found_if(any_failed))
}

fn bad_line(batch: &Path, number: usize, error: &serde_json::Error) -> Error {
    Error::of(
        ErrorKind::Input,
        format!("{}, line {number}: {error}", input::name(batch).display()),
        r#"Write each line as {"item": {…}, "submission": …}."#,
    )
}
