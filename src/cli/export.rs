//! `reins export`.

use std::fs::{File, Permissions};
use std::io::{self, BufRead, BufReader, BufWriter, IsTerminal, Seek, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use clap::ValueEnum;

use super::output::counted;
use super::{Exit, Out, Shared, notice};
use crate::items::{self, MAX_CELL_LENGTH, TableFormat};
use crate::log::Log;
use crate::runner::documents::load_gate;
use crate::runner::export::{self, Unwritten};
use crate::runner::{Places, State, is_same_file};
use crate::{Error, Result};

#[derive(clap::Args)]
pub struct Args {
    /// Write a snapshot to this file, or - for standard output [default with --state or --format: -]
    #[arg(long, value_name = "FILE")]
    to: Option<PathBuf>,
    /// Only the items in this state, such as DONE
    #[arg(long, value_parser = state)]
    state: Option<State>,
    /// [default: by the file's ending, else jsonl]
    #[arg(long, value_enum)]
    format: Option<Format>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Format {
    /// The lines of the results file
    Jsonl,
    /// A table of every item
    Csv,
    /// The same table, for a spreadsheet program
    Xlsx,
    /// The items alone, to scan into another session
    Items,
}

fn state(name: &str) -> Result<State, String> {
    let known = State::ALL.into_iter().find(|state| state.name().eq_ignore_ascii_case(name));
    known.ok_or_else(|| format!("write one of {}", State::ALL.map(State::name).join(", ")))
}

pub fn run(Args { to, state, format }: Args, shared: &Shared, out: &mut Out) -> Result<Exit> {
    let places = shared.places()?;
    let by_ending = || Format::from_str(to.as_ref()?.extension()?.to_str()?, true).ok();
    let format = format.or_else(by_ending);
    let is_whole = state.is_none() && format.is_none_or(|format| format == Format::Jsonl);
    if is_whole && to.as_ref().is_none_or(|to| is_same_file(to, places.results.path())) {
        return update_results(&places, shared, out);
    }
    let snapshot = Snapshot { state, format: format.unwrap_or(Format::Jsonl) };
    match to.filter(|to| to != "-") {
        None => shared.log()?.map_or(Ok(()), |mut log| snapshot.print(&mut log, out))?,
        Some(to) => {
            let items = snapshot.save(&places, &to)?;
            report(items, &format!("Wrote {} to {}.", counted(items, "item"), to.display()), shared, out)?;
        }
    }
    Ok(Exit::Done)
}

fn update_results(places: &Places, shared: &Shared, out: &mut Out) -> Result<Exit> {
    let added = match shared.log()? {
        Some(mut log) => places.results.repair(&mut log)?,
        None => places.results.check(None).map(|()| 0)?,
    };
    let words = format!("{} is up to date, with {} added.", places.results.path().display(), counted(added, "line"));
    report(added, &words, shared, out).map(|()| Exit::Done)
}

fn report(written: u64, words: &str, shared: &Shared, out: &mut Out) -> Result<()> {
    if shared.json { out.json(&serde_json::json!({"written": written})) } else { out.line(words) }
}

struct Snapshot {
    state: Option<State>,
    format: Format,
}

impl Snapshot {
    fn print(&self, log: &mut Log, out: &mut Out) -> Result<()> {
        let failed = &|error| Error::file("write to", Path::new("standard output"), &error);
        let is_terminal = io::stdout().is_terminal();
        match self.format {
            Format::Jsonl if !is_terminal => export::results(log, self.state, out, failed).map(drop),
            Format::Items if !is_terminal => export::items(log, self.state, out, failed).map(drop),
            Format::Xlsx if is_terminal => Err(Error::new("a workbook cannot be shown here", "Name a file with --to.")),
            _ => {
                let mut spool = tempfile::tempfile().map_err(failed)?;
                self.write(log, &spool, failed)?;
                spool.rewind().map_err(failed)?;
                if is_terminal {
                    return BufReader::new(spool).lines().try_for_each(|line| out.line(line.map_err(failed)?));
                }
                io::copy(&mut spool, out).map(drop).map_err(failed)
            }
        }
    }

    /// An earlier snapshot is replaced only by a whole one.
    fn save(&self, places: &Places, to: &Path) -> Result<u64> {
        let (mut log, failed) = (places.existing_log()?, &|error| Error::file("write", to, &error));
        refuse_own_file(places, to)?;
        if to.metadata().is_ok_and(|about| !about.is_file()) {
            return self.write(&mut log, &File::create(to).map_err(failed)?, failed);
        }
        let to = to.canonicalize().or_else(|_| std::path::absolute(to)).map_err(failed)?;
        let permissions = to.metadata().map_or(Permissions::from_mode(0o666), |about| about.permissions());
        let file = tempfile::Builder::new().permissions(permissions).tempfile_in(to.parent().unwrap_or(&to));
        let file = file.map_err(|error| failed(error.kind().into()))?;
        let items = self.write(&mut log, file.as_file(), failed)?;
        file.persist(&to).map(|_| items).map_err(|unmoved| failed(unmoved.error))
    }

    fn write(&self, log: &mut Log, file: &File, failed: Unwritten) -> Result<u64> {
        let mut out = BufWriter::with_capacity(1 << 16, file);
        let (items, cut) = match self.format {
            Format::Jsonl => (export::results(log, self.state, &mut out, failed)?, 0),
            Format::Items => (export::items(log, self.state, &mut out, failed)?, 0),
            Format::Csv => export::table(log, self.state, TableFormat::Csv, &mut out, failed)?,
            Format::Xlsx => export::table(log, self.state, TableFormat::Xlsx, &mut out, failed)?,
        };
        if cut > 0 {
            let cells = counted(cut, "cell");
            notice(format_args!(
                "warning: cut {cells} to a worksheet's {MAX_CELL_LENGTH} characters. csv keeps them whole."
            ));
        }
        out.flush().map_err(failed).map(|()| items)
    }
}

fn refuse_own_file(places: &Places, to: &Path) -> Result<()> {
    if !to.exists() {
        return Ok(());
    }
    let (patterns, sources) = match load_gate(&places.quest) {
        Ok((quest, _)) => (quest.settings.items, quest.gate.program.sources),
        Err(_) => Default::default(),
    };
    let origins = items::find(&patterns, places.folder(), &[]).unwrap_or_default();
    let read = sources.iter().skip(1).map(|source| places.folder().join(&source.name));
    let mut used =
        origins.iter().filter_map(|origin| Some(origin.path()?.to_owned())).chain(read).chain(places.own_files());
    match used.any(|file| is_same_file(&file, to)) {
        true => Err(Error::new(format!("{} is one of the quest's own files", to.display()), "Export to another name.")),
        false => Ok(()),
    }
}
