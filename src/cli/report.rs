//! `reins report`.

use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use super::output::BUFFER_BYTES;
use super::output::destination::Destination;
use super::wording::counted;
use super::{Exit, Output, SharedArgs, notice};
use crate::report::{self, PageCounts};
use crate::runner::Records;
use crate::syntax::Locale;
use crate::{Error, Result};

#[derive(clap::Args)]
pub struct Args {
    /// The page to write, or - for standard output
    #[arg(long, value_name = "FILE", default_value = "report.html")]
    to: PathBuf,
    /// Replace the file even if reins did not write it, or it has been changed since
    #[arg(long)]
    force: bool,
    /// The language of the page's own words [default: the gate's]
    #[arg(long, value_enum)]
    locale: Option<PageLocale>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum PageLocale {
    En,
    Ko,
}

pub fn run(args: Args, shared: &SharedArgs, out: &mut Output) -> Result<Exit> {
    let mut records = shared.open_records()?;
    let locale = args.locale.map(|locale| match locale {
        PageLocale::En => Locale::English,
        PageLocale::Ko => Locale::Korean,
    });
    let counts = if args.to == *"-" {
        report::write(&mut records, locale, out, Path::new("standard output"))?
    } else {
        let counts = save(&mut records, locale, &args.to, args.force)?;
        let file = args.to.to_string_lossy();
        if shared.json {
            out.json(&serde_json::json!({"file": file, "items": counts.items}))?;
        } else {
            let items = counted(counts.items, "item");
            out.line(format_args!(
                "Wrote {file}, with {items}. Open it in a browser."
            ))?;
        }
        counts
    };

    if counts.without_story > 0 {
        let items = counted(counts.without_story, "item");
        notice(format_args!(
            "warning: the page lists the last {items} without their stories. \
             `reins log --key` has them."
        ));
    }
    if counts.attachments_left_out > 0 {
        let attachments = counted(counts.attachments_left_out, "attachment");
        notice(format_args!(
            "warning: the page leaves out {attachments}. `reins serve` shows each one."
        ));
    }
    Ok(Exit::Done)
}

fn save(
    records: &mut Records,
    locale: Option<Locale>,
    to: &Path,
    force: bool,
) -> Result<PageCounts> {
    let destination = Destination {
        path: to,
        force,
        has_signature: true,
    };
    destination.check_never_scanned(records)?;
    let places = records.places().clone();
    destination.write(&places, |file| {
        let mut writer = BufWriter::with_capacity(BUFFER_BYTES, file);
        let counts = report::write(records, locale, &mut writer, to)?;
        writer
            .flush()
            .map_err(|error| Error::file("write", to, &error))?;
        Ok(counts)
    })
}
