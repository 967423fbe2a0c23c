//! `reins mcp`.
//!
//! `server` speaks the protocol, `descriptions` tells an agent of the four tools, and `tools`
//! carries them out.

#[cfg(feature = "mcp")]
mod content;
#[cfg(feature = "mcp")]
mod descriptions;
#[cfg(feature = "mcp")]
mod server;
#[cfg(feature = "mcp")]
mod tools;

use super::{Exit, Output, SharedArgs};
use crate::{Error, Result};

#[derive(clap::Args)]
pub struct Args {}

#[cfg(feature = "mcp")]
pub fn run(_: Args, shared: &SharedArgs, out: &mut Output) -> Result<Exit> {
    if shared.adopt {
        return Err(Error::of(
            crate::ErrorKind::Usage,
            "`reins mcp` never adopts edited documents",
            "Run `reins scan --adopt` first.",
        ));
    }
    let options = crate::Options {
        adopt: crate::Adopt::Never,
        ..shared.session_options()?
    };
    let session = crate::Session::open(shared.places()?, options)?;
    server::serve(session, out)
}

#[cfg(not(feature = "mcp"))]
pub fn run(_: Args, _: &SharedArgs, _: &mut Output) -> Result<Exit> {
    Err(Error::missing_feature("serve MCP", "mcp"))
}
