//! `reins lsp`.

use super::{Exit, Output};
use crate::Result;

#[derive(clap::Args)]
pub struct Args {
    /// Some editors always pass this. There is no other transport
    #[arg(long, hide = true)]
    stdio: bool,
}

#[cfg(feature = "lsp")]
pub fn run(_: Args, out: &mut Output) -> Result<Exit> {
    let was_shut_down = crate::lsp::serve(out).map_err(|error| {
        crate::Error::of(
            crate::ErrorKind::Input,
            format!("cannot talk with the editor: {error}"),
            "Have an editor start `reins lsp`. It speaks the Language Server Protocol.",
        )
    })?;
    // The protocol asks for 1 after an exit that was not announced.
    Ok(Exit::found_if(!was_shut_down))
}

#[cfg(not(feature = "lsp"))]
pub fn run(_: Args, _: &mut Output) -> Result<Exit> {
    Err(crate::Error::missing_feature("serve an editor", "lsp"))
}
