//! `reins work`.

use std::io;
use std::path::Path;

use tempfile::NamedTempFile;

use super::hook::instructions;
use super::next::explain_no_prompt;
use super::signals::{stop_on_signal, unless_interrupted};
use super::wording::{brief_tally, counted};
use super::{Exit, Output, SharedArgs, notice, recheck};
use crate::models::InteractiveAgent;
use crate::repository::locates_git;
use crate::{Error, ErrorKind, Next, Result, Session, State};

const INTRODUCTION: &str = "\
    You are working through a quest, one item at a time. When you have finished an item, end your \
    turn. A gate then judges your work and your last message, and you are given its feedback or \
    the next item. Tries are limited, so do not end your turn to ask or to report progress.";

/// How many of the hook's last lines are shown when the agent has left items open.
const TAIL_LINES: usize = 8;

#[derive(clap::Args)]
pub struct Args {
    /// claude or codex
    agent: String,
    /// Hold items under this name [default: one that no running agent has]
    #[arg(long = "as", value_name = "NAME")]
    holder: Option<String>,
    /// Arguments for the agent's program
    #[arg(last = true, value_name = "ARGUMENT")]
    arguments: Vec<String>,
}

pub fn run(args: Args, shared: &SharedArgs, out: &mut Output) -> Result<Exit> {
    let agent = InteractiveAgent::named(&args.agent)?;
    let mut session = shared.open_session()?;
    let seat = session.take_seat(agent.program())?;
    let holder = args.holder.as_ref().unwrap_or(&seat.holder);
    let interrupt = stop_on_signal(&mut session);
    let Some(first) = unless_interrupted(session.next_as(holder, None), &interrupt)? else {
        return Ok(Exit::Interrupted);
    };
    let Some(first) = first else {
        let open = explain_no_prompt(&mut session, None)?;
        return Ok(if open > 0 {
            Exit::Unfinished
        } else {
            Exit::Done
        });
    };

    let hook_notices = NamedTempFile::new()
        .map_err(|error| Error::file("write in", &std::env::temp_dir(), &error))?;
    let hook = hook_command(shared, holder, hook_notices.path())?;
    if let Err(error) = run_agent(agent, &hook, &args.arguments, &first) {
        session.release(&first.key)?;
        return Err(error);
    }

    let tally = session.status()?;
    let total = counted(tally.total(), "item");
    out.line(format_args!("{total}: {}", brief_tally(&tally)))?;
    out.flush_all()?;
    if tally.in_state(State::Todo) > 0 {
        explain_early_stop(&mut session, holder, hook_notices.path())?;
        return Ok(Exit::Unfinished);
    }
    if session.documents().quest.settings.repository.is_none() {
        return Ok(Exit::Done);
    }
    let Some(rechecked) = unless_interrupted(session.recheck(), &interrupt)? else {
        return Ok(Exit::Interrupted);
    };
    out.line(recheck::describe(&rechecked))?;
    Ok(Exit::found_if(!rechecked.broken.is_empty()))
}

/// The shell's line for the hook. It runs where this command does, so that paths mean the same.
fn hook_command(shared: &SharedArgs, holder: &str, notices: &Path) -> Result<String> {
    let unknown = |error| Error::file("find", Path::new("this program"), &error);
    let quoted = |path: &Path| shell_words::quote(&path.to_string_lossy()).into_owned();
    let folder = quoted(&std::env::current_dir().map_err(unknown)?);
    let program = shared.program().map_err(unknown)?;
    let reins: Vec<_> = program.iter().map(|word| quoted(word.as_ref())).collect();
    let reins = reins.join(" ");
    let mut arguments = shared.as_arguments();
    arguments.push(format!("--as={holder}"));
    let arguments = shell_words::join(arguments);
    let notices = quoted(notices);
    Ok(format!(
        "cd {folder} && {reins} hook {arguments} 2>>{notices}"
    ))
}

/// Runs the agent on this terminal until the person ends it.
fn run_agent(
    agent: InteractiveAgent,
    hook: &str,
    arguments: &[String],
    first: &Next,
) -> Result<()> {
    let message = format!("{INTRODUCTION}\n\n{}", instructions(first));
    let mut command = agent.command(hook, arguments, &message);
    if let Some(workspace) = &first.workspace {
        command.current_dir(workspace).env("PWD", workspace);
        for (name, _) in std::env::vars_os().filter(|(name, _)| locates_git(name)) {
            command.env_remove(name);
        }
    }
    command.status().map(drop).map_err(|error| {
        let help = match error.kind() {
            io::ErrorKind::ArgumentListTooLong => "The prompt is too long. Use `reins loop`.",
            _ => "Install it, or check PATH.",
        };
        let cause = format!("cannot run `{}`: {error}", agent.program());
        Error::of(ErrorKind::Model, cause, help)
    })
}

/// Agents' programs hide what a hook says, and that may be why the agent was let go.
fn explain_early_stop(session: &mut Session, holder: &str, notices: &Path) -> Result<()> {
    let notices = std::fs::read_to_string(notices).unwrap_or_default();
    let lines: Vec<_> = notices.lines().collect();
    if !lines.is_empty() {
        let tail = lines[lines.len().saturating_sub(TAIL_LINES)..].join("\n  ");
        notice(format_args!("The hook last said:\n  {tail}"));
    }
    match session.held_by(holder)? {
        Some(key) if session.has_workspaces() => notice(format_args!(
            "{holder} keeps {key} and its workspace. Run this again to go on, or free the item \
             with `reins next --release --key KEY`."
        )),
        Some(key) => session.release(&key)?,
        None => drop(explain_no_prompt(session, None)?),
    }
    Ok(())
}
