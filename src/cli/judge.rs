//! `reins judge`.

mod blocks;
mod line;

use std::path::{Path, PathBuf};

use self::blocks::LineBlocks;
use self::line::BatchCase;
use super::{Exit, Output, SharedArgs, input};
use crate::gate::{Outcome, RuleAccount, Ruling};
use crate::load::now;
use crate::value::text;
use crate::{Error, ErrorKind, Interrupt, Referee, Result};

/// How many lines are judged before any is printed, which bounds the memory for their verdicts.
const MAX_LINES_AT_ONCE: usize = 2048;

#[derive(clap::Args)]
pub struct Args {
    /// Lines of {"item": …, "submission": …}, or - for standard input. A string is a raw reply
    #[arg(long, value_name = "FILE")]
    batch: PathBuf,
    /// Say why each rule did or did not count
    #[arg(long)]
    explain: bool,
}

pub fn run(args: Args, shared: &SharedArgs, out: &mut Output) -> Result<Exit> {
    let mut referee = Referee::open(&shared.quest, shared.start_shared_host()?)?;
    let runs_commands = referee.gate().runs_commands();
    // A command has its own process group, so only reins can stop it.
    let interrupt = if runs_commands {
        Interrupt::on_signal()
    } else {
        Interrupt::default()
    };
    referee.stop_on(interrupt.clone());
    // Commands share the gate's folder, and like a host they should see nothing after a bad line.
    let lines_at_once = if runs_commands || referee.has_host() {
        1
    } else {
        MAX_LINES_AT_ONCE
    };
    let judge = LineJudge {
        referee: &referee,
        started: &now(),
        is_json: shared.json,
        explains: args.explain,
    };

    let mut blocks = LineBlocks::open(&args.batch)?;
    let mut line_number = 0;
    let mut any_failed = false;
    loop {
        let block = blocks.next_lines()?;
        if block.is_empty() {
            return Ok(Exit::found_if(any_failed));
        }
        for lines in block.chunks(lines_at_once) {
            let judged = referee.map_on_cores(lines, |line| judge.judge(line));
            if interrupt.is_raised() {
                return Ok(Exit::Interrupted);
            }
            for judged in judged {
                line_number += 1;
                let judged = judged.map_err(|error| bad_line(&args.batch, line_number, &error))?;
                any_failed |= judged.has_failed;
                out.raw(&judged.printed)?;
            }
            // The caller may be waiting for these before it writes more.
            out.flush_all()?;
        }
    }
}

/// Takes a line from its bytes to what is printed, so that all of that is shared among the cores.
struct LineJudge<'j> {
    referee: &'j Referee,
    /// When the command started.
    started: &'j str,
    is_json: bool,
    explains: bool,
}

#[derive(Default)]
struct JudgedLine {
    /// Whole lines, in which control characters are spelled out.
    printed: String,
    has_failed: bool,
}

/// A ruling as JSON, with what `--explain` adds.
#[derive(serde::Serialize)]
struct Explained<'r> {
    #[serde(flatten)]
    ruling: &'r Ruling,
    rules: &'r [RuleAccount],
}

impl LineJudge<'_> {
    fn judge(&self, line: &[u8]) -> serde_json::Result<JudgedLine> {
        let line = line.trim_ascii_end();
        if line.is_empty() {
            return Ok(JudgedLine::default());
        }
        let referee = self.referee;
        let case = BatchCase::read(line, referee.gate())?;
        let now = case.now.unwrap_or_else(|| self.started.into());
        let (ruling, rules) = if self.explains {
            referee.explain(&case.item, &case.reply, &now)
        } else {
            let ruling = referee.judge_read(&case.item, &case.reply, &case.submission, &now);
            (ruling, Vec::new())
        };
        Ok(JudgedLine {
            printed: self.print(&ruling, &rules)?,
            has_failed: matches!(&ruling, Ruling::Verdict(it) if it.outcome == Outcome::Fail),
        })
    }

    fn print(&self, ruling: &Ruling, rules: &[RuleAccount]) -> serde_json::Result<String> {
        if !self.is_json {
            let rules = rules.iter().map(|rule| whole_line(format!("  {rule}")));
            return Ok(rules.fold(whole_line(ruling.to_string()), |all, rule| all + &rule));
        }
        let json = if self.explains {
            serde_json::to_string(&Explained { ruling, rules })
        } else {
            serde_json::to_string(ruling)
        };
        json.map(whole_line)
    }
}

fn whole_line(line: String) -> String {
    text::with_escaped_controls(line) + "\n"
}

fn bad_line(batch: &Path, number: usize, error: &serde_json::Error) -> Error {
    Error::of(
        ErrorKind::Input,
        format!("{}, line {number}: {error}", input::name(batch).display()),
        r#"Write each line as {"item": {…}, "submission": …}."#,
    )
}
