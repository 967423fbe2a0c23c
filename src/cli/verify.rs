//! `reins verify`.

use super::wording::counted;
use super::{Exit, Output, SharedArgs};
use crate::Result;
use crate::replay::ChangedScript;
use crate::runner::{Mismatch, Verification};

/// How many characters of a script's hash are shown.
const HASH_LENGTH: usize = 12;

#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: Args, shared: &SharedArgs, out: &mut Output) -> Result<Exit> {
    let verification = shared.open_records()?.verify()?;
    if shared.json {
        out.json(&verification)?;
    } else {
        for script in &verification.changed_scripts {
            show_changed_script(script, out)?;
        }
        if verification.documents_differ {
            out.line(
                "The gate or the turn on disk is not the one that the Log was last worked under. \
                 `reins report` shows those that were used.",
            )?;
        }
        show_earlier_versions(&verification, out)?;
        out.lines(verification.mismatches.iter().map(describe_mismatch))?;
        show_summary(&verification, out)?;
    }
    Ok(Exit::found_if(!verification.mismatches.is_empty()))
}

fn show_changed_script(script: &ChangedScript, out: &mut Output) -> Result<()> {
    out.line(format_args!("The script {} changed:", script.path))?;
    for version in &script.versions {
        out.line(format_args!(
            "  {:.HASH_LENGTH$}  seen in {}, first at {} ({}, attempt {})",
            version.hash.as_str(),
            counted(version.attempts, "attempt"),
            version.from,
            version.key,
            version.turn
        ))?;
    }
    if let Some(hash) = script.on_disk.as_deref() {
        out.line(format_args!("  {hash:.HASH_LENGTH$}  is on disk now"))?;
    }
    Ok(())
}

/// Shows where an earlier version of reins differs from this one, which is no mismatch.
fn show_earlier_versions(verification: &Verification, out: &mut Output) -> Result<()> {
    let listed = &verification.judged_otherwise;
    if !listed.is_empty() {
        let count = listed.len() as u64 + verification.judged_otherwise_unlisted;
        let attempts = counted(count, "attempt");
        out.line(format_args!(
            "{attempts} by an earlier version of reins would now be judged otherwise:"
        ))?;
        for difference in listed {
            out.line(format_args!("  {}", describe_mismatch(difference)))?;
        }
        out.line(
            "The record stands. To have those items judged again, run them in a new session.",
        )?;
    }
    if verification.worded_otherwise > 0 {
        let attempts = counted(verification.worded_otherwise, "attempt");
        out.line(format_args!(
            "{attempts} by an earlier version would now differ only in a prompt, a fact or the \
             like."
        ))?;
    }
    Ok(())
}

fn show_summary(verification: &Verification, out: &mut Output) -> Result<()> {
    let outcome = match (verification.mismatches.len(), verification.unlisted) {
        (0, _) => "no mismatch".to_owned(),
        (1, _) => "1 mismatch".to_owned(),
        (listed, 0) => format!("{listed} mismatches"),
        (listed, more) => format!("{listed} mismatches, and {more} more that are not listed"),
    };
    let attempts = counted(verification.attempts, "attempt");
    let items = counted(verification.items, "item");
    out.line(format_args!("Replayed {attempts} at {items}: {outcome}."))?;
    if verification.commits + verification.commits_missing > 0 {
        let commits = counted(verification.commits, "commit");
        let missing = match verification.commits_missing {
            0 => String::new(),
            missing => format!(", and could not find {missing}"),
        };
        out.line(format_args!(
            "Checked {commits} in the repository{missing}."
        ))?;
    }
    out.line(format_args!("Head: {}", verification.head))?;

    let advice = if verification.mismatches.is_empty() {
        "Keep the head somewhere else. It stays the same until the Log changes."
    } else {
        "Do not rely on what is named above. Compare the Log with a backup, or run those items \
         in a new session."
    };
    out.line(advice)
}

/// Such as `acme, attempt 2: …`.
fn describe_mismatch(mismatch: &Mismatch) -> String {
    let subject = mismatch.key.as_deref().unwrap_or("The Log");
    let why = &mismatch.why;
    match mismatch.turn {
        Some(attempt) if attempt > 0 => format!("{subject}, attempt {attempt}: {why}"),
        _ => format!("{subject}: {why}"),
    }
}
