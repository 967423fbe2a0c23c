//! The flags that every command takes, and opening what they name.

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use super::notice;
use crate::Result;
use crate::grounds::{ProcessHost, SharedHost};
use crate::runner::{Adopt, Options, Places, Records, Session};

/// The longest time that a flag may give: a year.
const MAX_SECONDS: u64 = 366 * 24 * 60 * 60;

/// The flags that may stand before or after a command's name.
#[derive(clap::Args)]
#[command(next_help_heading = "Shared options")]
pub struct SharedArgs {
    /// The quest's document
    #[arg(long, global = true, value_name = "FILE", default_value = "gate.md")]
    pub quest: PathBuf,
    /// Whether `--quest` was given, and is not merely its default.
    #[arg(skip)]
    pub quest_is_given: bool,
    /// The words that start reins, if it runs inside another program.
    #[arg(skip)]
    pub launcher: Option<Vec<OsString>>,
    /// The turn's document [default: turn.md beside the quest, else the built-in one]
    #[arg(long, global = true, value_name = "FILE")]
    turn: Option<PathBuf>,
    /// The Log: an SQLite file, or a PostgreSQL database named as for psql
    /// [default: .reins/gate.db beside gate.md]
    #[arg(
        long,
        global = true,
        value_name = "LOG",
        env = "REINS_SESSION",
        hide_env_values = true
    )]
    pub session: Option<String>,
    /// The results file [default: gate-results.jsonl beside the quest, for gate.db]
    #[arg(long, global = true, value_name = "FILE")]
    pub out: Option<PathBuf>,
    /// Make edited documents the current ones of a PostgreSQL Log
    #[arg(long, global = true)]
    pub adopt: bool,
    /// The program that answers the document's host functions
    #[arg(long, global = true, value_name = "COMMAND")]
    host: Option<String>,
    /// How long the host may take over one call
    #[arg(long, global = true, value_name = "TIME", default_value = "30s")]
    #[arg(value_parser = parse_duration)]
    host_timeout: Duration,
    /// How many of the gate's commands may run at once [default: one for each core]
    #[arg(long, global = true, value_name = "N", env = "REINS_MAX_COMMANDS")]
    pub max_commands: Option<NonZeroUsize>,
    /// Print JSON for programs
    #[arg(long, global = true)]
    pub json: bool,
}

impl SharedArgs {
    /// Where the quest's documents, Log and results are.
    pub fn places(&self) -> Result<Places> {
        let mut places = Places::new(&self.quest, self.session.as_deref(), self.out.clone())?;
        places.turn = self.turn.clone();
        Ok(places)
    }

    /// The words that start another run of reins.
    pub fn program(&self) -> std::io::Result<Vec<OsString>> {
        match &self.launcher {
            Some(words) => Ok(words.clone()),
            None => Ok(vec![std::env::current_exe()?.into()]),
        }
    }

    /// The flags that give another run of reins, in this folder, the same quest and Log.
    pub fn as_arguments(&self) -> Vec<String> {
        let path = |path: &PathBuf| path.display().to_string();
        // A URL from the environment may hold a password, and stays there.
        let from_environment = std::env::var("REINS_SESSION").ok();
        let flags = [
            ("quest", Some(path(&self.quest))),
            ("turn", self.turn.as_ref().map(path)),
            (
                "session",
                self.session
                    .clone()
                    .filter(|_| self.session != from_environment),
            ),
            ("out", self.out.as_ref().map(path)),
            ("host", self.host.clone()),
            (
                "host-timeout",
                Some(self.host_timeout.as_secs_f64().to_string()),
            ),
            (
                "max-commands",
                self.max_commands.map(|count| count.to_string()),
            ),
        ];
        let flag = |(name, value): (&str, Option<String>)| Some(format!("--{name}={}", value?));
        flags.into_iter().filter_map(flag).collect()
    }

    /// The quest that the turn at `turn` serves: that of `--quest`, or else any beside it.
    pub fn quest_of_turn(&self, turn: &Path) -> Option<PathBuf> {
        if self.quest_is_given {
            return Some(self.quest.clone());
        }
        let beside = turn.with_file_name("gate.md");
        (beside.exists() && beside != turn).then_some(beside)
    }

    /// The session in which turns are taken.
    pub fn open_session(&self) -> Result<Session> {
        Session::open(self.places()?, self.session_options()?)
    }

    /// A session's options, with its notices going to standard error. This starts the host.
    pub fn session_options(&self) -> Result<Options> {
        let adopt = if self.adopt {
            Adopt::Always
        } else {
            Adopt::IfLocal
        };
        Ok(Options {
            adopt,
            host: self.start_shared_host()?,
            notify: Arc::new(|line| notice(line)),
        })
    }

    /// What the quest has recorded. It is an error if there is no Log.
    pub fn open_records(&self) -> Result<Records> {
        let mut records = Records::open(self.places()?)?;
        records.on_wait(|why| notice(why));
        Ok(records)
    }

    /// What the quest has recorded. If there is no Log, it tells the user so and gives `None`.
    pub fn open_records_if_any(&self) -> Result<Option<Records>> {
        let mut records = Records::new(self.places()?);
        records.on_wait(|why| notice(why));
        if records.exists()? {
            return Ok(Some(records));
        }
        notice(format_args!(
            "There is no Log {} yet. `reins scan`, `next` or `loop` starts one.",
            records.places().log
        ));
        Ok(None)
    }

    /// Starts the program that `--host` names, if it names one.
    pub fn start_host(&self) -> Result<Option<ProcessHost>> {
        match &self.host {
            Some(command) => ProcessHost::start(command, self.host_timeout).map(Some),
            None => Ok(None),
        }
    }

    /// As [`SharedArgs::start_host`], for use by several jobs.
    pub fn start_shared_host(&self) -> Result<Option<SharedHost>> {
        let host = self.start_host()?;
        Ok(host.map(|host| Arc::new(Mutex::new(host)) as SharedHost))
    }
}

/// Reads `90`, `90s`, `2m` or `1h 30m`.
pub fn parse_duration(written: &str) -> Result<Duration, String> {
    let duration = if let Ok(seconds) = written.parse() {
        Duration::try_from_secs_f64(seconds).ok()
    } else if let Ok(with_units) = written.parse::<jiff::SignedDuration>() {
        Duration::try_from(with_units).ok()
    } else {
        None
    };
    duration
        .filter(|duration| duration.as_secs() <= MAX_SECONDS)
        .ok_or_else(|| "write a time such as 30s, 2m or 1h".to_owned())
}
