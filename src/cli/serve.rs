//! `reins serve`.

use super::{Exit, Output, SharedArgs};
use crate::Result;

#[derive(clap::Args)]
pub struct Args {
    /// The port on 127.0.0.1 [default: any free one]
    #[arg(long, value_name = "N", default_value_t = 0, hide_default_value = true)]
    port: u16,
    /// The name that decisions carry [default: your user name]
    #[arg(long, value_name = "NAME")]
    by: Option<String>,
    /// Only print the address, and open no browser
    #[arg(long)]
    no_open: bool,
}

#[cfg(feature = "serve")]
pub fn run(args: Args, shared: &SharedArgs, out: &mut Output) -> Result<Exit> {
    use std::io::{IsTerminal, stdout};

    use super::notice;
    use crate::Interrupt;
    use crate::load::load_gate;
    use crate::runner::{Records, name_of_person};
    use crate::serve::{Server, Workbench, open_in_browser};

    let places = shared.places()?;
    // A gate with errors is served, to be mended. With neither a gate nor a Log there is nothing.
    if !Records::new(places.clone()).exists()? && !places.quest.exists() {
        load_gate(&places.quest)?;
    }
    let interrupt = Interrupt::on_signal();
    let reviewer = name_of_person(args.by.as_deref())?.to_string();
    let workbench = Workbench::new(
        places,
        shared.session_options()?,
        reviewer,
        interrupt.clone(),
    );
    let server = Server::bind(workbench, args.port)?;

    let address = server.address();
    if shared.json {
        out.json(&serde_json::json!({ "address": address }))?;
    } else {
        out.line(format_args!(
            "Serving {} at {address}",
            shared.quest.display()
        ))?;
    }
    out.flush_all()?;
    notice("Whoever has that address can edit the gate and run its commands. Ctrl-C stops.");

    // If no browser opens, the address has been printed.
    let is_wanted = !args.no_open && stdout().is_terminal();
    let _redirection = is_wanted.then(|| open_in_browser(&address));
    server.run(&interrupt)?;
    Ok(Exit::Done)
}

#[cfg(not(feature = "serve"))]
pub fn run(_: Args, _: &SharedArgs, _: &mut Output) -> Result<Exit> {
    Err(crate::Error::missing_feature("serve a page", "serve"))
}
