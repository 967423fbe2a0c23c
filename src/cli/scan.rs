//! `reins scan`.

use std::path::PathBuf;

use super::wording::counted;
use super::{Exit, Output, SharedArgs};
use crate::Result;
use crate::turn::QuestSettings;

#[derive(clap::Args)]
pub struct Args {
    /// Files or globs of items, or - for standard input [default: the front matter's `items`]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The encoding of files that are not UTF-8, such as windows-1252
    /// [default: the front matter's `encoding`]
    #[arg(long, value_name = "NAME", value_parser = QuestSettings::encoding_named)]
    encoding: Option<&'static encoding_rs::Encoding>,
    /// In a quest on a repository, make this commit the tip that work goes on from
    #[arg(long, value_name = "REV")]
    base: Option<String>,
}

pub fn run(args: Args, shared: &SharedArgs, out: &mut Output) -> Result<Exit> {
    let mut session = shared.open_session()?;
    if let Some(revision) = &args.base {
        let tip = session.move_base(revision)?;
        super::notice(format_args!("The tip is now {tip}."));
    }
    let scanned = session.scan_encoded(&args.files, args.encoding)?;
    if shared.json {
        out.json(&serde_json::json!({"added": scanned.added, "skipped": scanned.skipped}))?;
    } else {
        let added = counted(scanned.added, "item");
        let skipped = scanned.skipped;
        let total = session.status()?.total();
        out.line(format_args!(
            "Added {added} and skipped {skipped} that the Log had. It now has {total}."
        ))?;
    }
    Ok(Exit::Done)
}
