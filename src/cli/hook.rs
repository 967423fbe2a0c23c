//! `reins hook`.
//!
//! Claude Code, Codex and Gemini CLI all take the exit code 2 for "keep going", so a hook that
//! fails in the usual way would hold its agent for ever. This one says why, and lets it stop.

use std::ffi::OsString;
use std::io::{self, Read, Write};

use serde::Deserialize;
use serde_json::{Value as Json, json};

use super::signals::stop_on_signal;
use super::{Exit, Output, SharedArgs, notice};
use crate::gate::MAX_REPLY_BYTES;
use crate::{Adopt, Error, ErrorKind, HandOver, Next, Options, Result, Ruling, Session};

/// What a hook prints to let its agent stop.
const LET_IT_STOP: &str = "{}";

const CONFLICT: &str = "Your change conflicts with one that has landed meanwhile, which costs you \
    no try. The workspace has been reset to all that has landed, so start again.\n\n";

/// Room for the longest reply that a gate judges, with every character escaped.
const MAX_EVENT_BYTES: u64 = 8 * MAX_REPLY_BYTES as u64;

#[derive(clap::Args)]
pub struct Args {
    /// Hold items under this name [default: the event's session_id]
    #[arg(long = "as", value_name = "NAME")]
    holder: Option<String>,
}

/// What an agent's program tells its hook.
#[derive(Deserialize)]
struct StopEvent {
    session_id: Option<String>,
    hook_event_name: Option<String>,
    last_assistant_message: Option<String>,
    /// Gemini CLI's name for the last message.
    prompt_response: Option<String>,
    #[serde(default)]
    background_tasks: Json,
}

impl StopEvent {
    fn read() -> Result<Self> {
        let input = io::BufReader::new(io::stdin().lock().take(MAX_EVENT_BYTES));
        serde_json::from_reader(input).map_err(|error| {
            Error::of(
                ErrorKind::Input,
                format!("standard input is not a hook's event: {error}"),
                "Have an agent's program run this as its Stop hook, as `reins work` does.",
            )
        })
    }

    /// An agent that only waits for a task, or whose helper has stopped, has not finished its item.
    fn is_end_of_work(&self) -> bool {
        let tasks = self.background_tasks.as_array();
        let name = self.hook_event_name.as_deref();
        tasks.is_none_or(Vec::is_empty) && matches!(name, None | Some("Stop" | "AfterAgent"))
    }
}

pub fn run(args: Args, shared: &SharedArgs, out: &mut Output) -> Result<Exit> {
    let answer = match next_work(args, shared) {
        Ok(Some(reason)) => json!({"decision": "block", "reason": reason}).to_string(),
        Ok(None) => LET_IT_STOP.to_owned(),
        Err(error) => {
            notice(format_args!("error: {error}"));
            LET_IT_STOP.to_owned()
        }
    };
    out.line(answer)?;
    Ok(Exit::Done)
}

/// Exits as clap would, unless the command is `hook`.
pub fn exit_on_bad_arguments(
    error: &clap::Error,
    reins: clap::Command,
    arguments: &[OsString],
) -> ! {
    let matches = reins.ignore_errors(true).try_get_matches_from(arguments);
    let is_hook = matches.is_ok_and(|matches| matches.subcommand_name() == Some("hook"));
    if !is_hook || !error.use_stderr() {
        error.exit();
    }
    error.print().ok();
    writeln!(io::stdout(), "{LET_IT_STOP}").ok();
    std::process::exit(Exit::Done as i32)
}

/// What the agent is to be told, unless it may stop.
fn next_work(args: Args, shared: &SharedArgs) -> Result<Option<String>> {
    let event = StopEvent::read()?;
    if !event.is_end_of_work() {
        return Ok(None);
    }
    let holder = args.holder.or(event.session_id).ok_or_else(|| {
        let help = "Name the holder with --as.";
        Error::of(ErrorKind::Input, "the event has no session_id", help)
    })?;
    let reply = event.last_assistant_message.or(event.prompt_response);

    // The agent may be able to edit the documents that judge it.
    let options = Options {
        adopt: Adopt::Never,
        ..shared.session_options()?
    };
    let mut session = Session::open(shared.places()?, options)?;
    stop_on_signal(&mut session);
    let HandOver { submitted, next } = session.hand_over(&holder, &reply.unwrap_or_default())?;
    let Some(next) = next else {
        return Ok(None);
    };

    // The agent remembers files that its workspace may no longer have.
    let news = match submitted.filter(|_| next.workspace.is_some()) {
        Some(last) if last.key != next.key => format!(
            "Item {} is now {}. The workspace has been reset to all that has landed.\n\n",
            last.key, last.state
        ),
        Some(last) if matches!(last.ruling, Ruling::Trouble(_)) => CONFLICT.to_owned(),
        _ => String::new(),
    };
    Ok(Some(news + &instructions(&next)))
}

/// An item's system text, prompt and workspace as one message, since a hook can give no more.
pub fn instructions(next: &Next) -> String {
    let place = match &next.workspace {
        Some(folder) => format!("Make the change in {}, and nowhere else.", folder.display()),
        None => String::new(),
    };
    let files = next.attachments.iter().map(|it| it.file.display());
    let files: String = files.map(|file| format!("Attached: {file}\n")).collect();
    let parts = [next.system.as_str(), files.trim_end(), &next.prompt, &place];
    let filled: Vec<_> = parts.into_iter().filter(|it| !it.is_empty()).collect();
    filled.join("\n\n")
}
