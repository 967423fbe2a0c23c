//! `reins effects`.

use std::path::PathBuf;

use super::{Exit, Out, Shared};
use crate::{Result, Rulebook};

#[derive(clap::Args)]
pub struct Args {
    file: PathBuf,
    endpoint: String,
}

pub fn run(args: Args, shared: &Shared, out: &mut Out) -> Result<Exit> {
    let effects = Rulebook::open(&args.file)?.effects(&args.endpoint)?;
    if shared.json {
        out.json(&serde_json::json!({"effects": effects}))?;
    } else {
        effects.iter().try_for_each(|effect| out.line(effect))?;
    }
    Ok(Exit::Done)
}
