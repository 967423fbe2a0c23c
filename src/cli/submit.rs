//! `reins submit`.

use std::io::{self, Read};
use std::path::{Path, PathBuf};

use super::signals::{stop_on_signal, unless_interrupted};
use super::{Exit, Output, SharedArgs, input, notice};
use crate::gate::{MAX_REPLY_BYTES, Outcome, Ruling};
use crate::{Error, Result};

#[derive(clap::Args)]
pub struct Args {
    /// The item that the reply is for
    #[arg(long, allow_hyphen_values = true, required_unless_present = "holder")]
    key: Option<String>,
    /// Submit as this holder, by default for the item that it has
    #[arg(long = "as", value_name = "NAME")]
    holder: Option<String>,
    /// The reply, or - for standard input [default: -, or none if a workspace is all that is judged]
    #[arg(long = "in", value_name = "FILE")]
    input: Option<PathBuf>,
}

pub fn run(args: Args, shared: &SharedArgs, out: &mut Output) -> Result<Exit> {
    let mut session = shared.open_session()?;
    let reply = match &args.input {
        Some(input) => read_reply(input)?,
        None if session.needs_reply() => read_reply(Path::new("-"))?,
        None => String::new(),
    };
    let interrupt = stop_on_signal(&mut session);
    let key = args.key.as_deref();
    let result = match &args.holder {
        Some(holder) => session.submit_as(holder, key, &reply),
        None => session.submit(key.unwrap_or_default(), &reply),
    };
    let Some(submitted) = unless_interrupted(result, &interrupt)? else {
        return Ok(Exit::Interrupted);
    };

    if shared.json {
        out.json(&submitted)?;
    } else {
        out.line(&submitted.ruling)?;
        out.flush_all()?;
        notice(format_args!(
            "{} is {}. Tries used: {}.",
            submitted.key, submitted.state, submitted.tries
        ));
    }
    match submitted.ruling {
        Ruling::Verdict(verdict) if verdict.outcome != Outcome::Fail => Ok(Exit::Done),
        _ => Ok(Exit::Found),
    }
}

/// Reads no more than the gate needs in order to see that a reply is too long.
fn read_reply(path: &Path) -> Result<String> {
    let read_error = |error| Error::file("read", input::name(path), &error);
    let mut bytes = Vec::new();
    input::open(path)?
        .take(MAX_REPLY_BYTES as u64 + 1)
        .read_to_end(&mut bytes)
        .map_err(read_error)?;

    if bytes.len() > MAX_REPLY_BYTES {
        // The cut may have fallen inside a character.
        return Ok(String::from_utf8_lossy(&bytes).into_owned());
    }
    String::from_utf8(bytes).map_err(|error| {
        let error = io::Error::new(io::ErrorKind::InvalidData, error.utf8_error());
        read_error(error)
    })
}
