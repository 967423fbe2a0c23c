//! `reins review`.

use super::{Exit, Out, Shared};
use crate::{Error, Result};

#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: Args, _: &Shared, _: &mut Out) -> Result<Exit> {
    Err(Error::new("this command is not built yet", "Use another."))
}
