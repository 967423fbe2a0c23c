//! `reins report`.

use std::fs::{File, Permissions};
use std::io::{BufWriter, Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use super::output::counted;
use super::{Exit, Out, Shared, notice};
use crate::report::{self, SIGNATURE};
use crate::runner::is_same_file;
use crate::{Error, Result};

/// How far into a file its signature may be.
const OPENING: u64 = 512;

#[derive(clap::Args)]
pub struct Args {
    /// The page to write, or - for standard output
    #[arg(long, value_name = "FILE", default_value = "report.html")]
    to: PathBuf,
}

pub fn run(Args { to }: Args, shared: &Shared, out: &mut Out) -> Result<Exit> {
    let mut log = shared.places()?.existing_log()?;
    log.on_wait(|why| notice(why));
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

/// Writes the file `to`, which must be new, empty, or an earlier `kind` that opens with this `signature`.
pub(super) fn replace_own<T>(
    to: &Path,
    signature: &str,
    kind: &str,
    shared: &Shared,
    write: impl FnOnce(&mut dyn Write) -> Result<T>,
) -> Result<T> {
    let failed = |error| Error::file("write", to, &error);
    let mut opening = Vec::new();
    if to.is_file() {
        File::open(to).and_then(|file| file.take(OPENING).read_to_end(&mut opening)).map_err(failed)?;
    }
    let first_line = String::from_utf8_lossy(&opening).lines().next().map(str::to_owned);
    if first_line.is_some_and(|line| !line.contains(signature))
        || shared.places()?.own_files().iter().any(|own| is_same_file(own, to))
    {
        let cause = format!("{} is not a {kind} that reins wrote, so it is left as it is", to.display());
        return Err(Error::new(cause, "Name another file with --to."));
    }
    replace(to, |file| {
        let mut buffered = BufWriter::with_capacity(1 << 16, file);
        let written = write(&mut buffered)?;
        buffered.flush().map_err(failed).map(|()| written)
    })
}

/// Puts a new file in the place of `to` only once it is whole. A device or a pipe is written directly.
pub(super) fn replace<T>(to: &Path, write: impl FnOnce(&File) -> Result<T>) -> Result<T> {
    let failed = |error| Error::file("write", to, &error);
    if to.metadata().is_ok_and(|about| !about.is_file()) {
        return write(&File::create(to).map_err(failed)?);
    }
    let to = to.canonicalize().or_else(|_| std::path::absolute(to)).map_err(failed)?;
    let permissions = to.metadata().map_or(Permissions::from_mode(0o666), |about| about.permissions());
    let file = tempfile::Builder::new().permissions(permissions).tempfile_in(to.parent().unwrap_or(&to));
    let file = file.map_err(|error| failed(error.kind().into()))?;
    let written = write(file.as_file())?;
    file.persist(&to).map(|_| written).map_err(|unmoved| failed(unmoved.error))
}
