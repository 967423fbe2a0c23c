//! `reins report`.

use std::path::{Path, PathBuf};

use super::output::counted;
use super::output::file::replace_own;
use super::{Exit, Out, Shared, notice};
use crate::Result;
use crate::report::{self, SIGNATURE};

#[derive(clap::Args)]
pub struct Args {
    /// The page to write, or - for standard output
    #[arg(long, value_name = "FILE", default_value = "report.html")]
    to: PathBuf,
}

pub fn run(Args { to }: Args, shared: &Shared, out: &mut Out) -> Result<Exit> {
    let mut log = shared.existing_log()?;
    let written = if to == *"-" {
        report::write(&mut log, out, Path::new("standard output"))?
    } else {
        let written = replace_own(&to, SIGNATURE, "report", shared, |file| report::write(&mut log, file, &to))?;
        if shared.json {
            out.json(&serde_json::json!({"file": to.to_string_lossy(), "items": written.items}))?;
        } else {
            out.line(format_args!(
                "Wrote {}, with {}. Open it in a browser.",
                to.display(),
                counted(written.items, "item")
            ))?;
        }
        written
    };
    if written.untold > 0 {
        let untold = counted(written.untold, "item");
        notice(format_args!(
            "warning: the page lists the last {untold} without their stories. `reins log --key` has them."
        ));
    }
    Ok(Exit::Done)
}
