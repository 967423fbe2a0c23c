//! `reins export`: it brings the results file up to date, or writes a snapshot elsewhere.

use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Seek, Write};
use std::path::{Path, PathBuf};

use clap::ValueEnum;

use super::output::destination::Destination;
use super::output::folder::AnswerFolder;
use super::output::{BUFFER_BYTES, format_from_ending, stdout_error};
use super::status::compare_with_files;
use super::wording::{counted, out_of_step};
use super::{Exit, Output, SharedArgs, notice};
use crate::items::{MAX_CELL_LENGTH, TableFormat};
use crate::runner::{ExportFormat, Places, Records, Session, State, is_same_file};
use crate::{Error, ErrorKind, Result};

/// Endings that promise a table of a kind that reins does not write.
const OTHER_TABLES: [&str; 8] = ["tsv", "tab", "psv", "xls", "xlsm", "xlsb", "ods", "numbers"];

#[derive(clap::Args)]
pub struct Args {
    /// Write a snapshot to this file, or - for standard output. For files, name a folder
    /// [default with --state or --format: -]
    #[arg(long, value_name = "FILE")]
    to: Option<PathBuf>,
    /// Only the items in this state, such as DONE
    #[arg(long, value_parser = parse_state)]
    state: Option<State>,
    /// [default: by the file's ending, else jsonl]
    #[arg(long, value_enum)]
    format: Option<FormatArg>,
    /// Replace the file even if reins did not write it, or it has been changed since
    #[arg(long)]
    force: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum FormatArg {
    /// The lines of the results file
    Jsonl,
    /// A table of every item
    Csv,
    /// The same table, for a spreadsheet program
    Xlsx,
    /// The items alone, to scan into another session
    Items,
    /// Each answer as a file, at the path that the quest's `writes` gives it
    Files,
}

pub fn parse_state(name: &str) -> Result<State, String> {
    let known = State::ALL
        .into_iter()
        .find(|state| state.name().eq_ignore_ascii_case(name));
    known.ok_or_else(|| format!("write one of {}", State::ALL.map(State::name).join(", ")))
}

pub fn run(args: Args, shared: &SharedArgs, out: &mut Output) -> Result<Exit> {
    let places = shared.places()?;
    let to = args.to.as_deref();
    let named_format = args.format.or_else(|| format_from_ending(to?));
    let format = match named_format.unwrap_or(FormatArg::Jsonl) {
        FormatArg::Jsonl => ExportFormat::Jsonl,
        FormatArg::Csv => ExportFormat::Csv,
        FormatArg::Xlsx => ExportFormat::Xlsx,
        FormatArg::Items => ExportFormat::Items,
        FormatArg::Files => return write_files(&args, shared, out).map(|()| Exit::Done),
    };

    let wants_all_results = args.state.is_none() && format == ExportFormat::Jsonl;
    if wants_all_results && to.is_none_or(|to| is_same_file(to, places.results.path())) {
        update_results(places, shared, out)?;
        return Ok(Exit::Done);
    }
    if let (None, Some(to)) = (named_format, to) {
        refuse_other_tables(to)?;
    }
    if format == ExportFormat::Xlsx {
        TableFormat::Xlsx.check_supported()?;
    }

    let snapshot = Snapshot {
        state: args.state,
        format,
    };
    if let Some(to) = to.filter(|to| *to != "-") {
        let mut records = Records::open(places)?;
        let items = snapshot.save(&mut records, to, args.force)?;
        let summary = format!("Wrote {} to {}.", counted(items, "item"), to.display());
        show_written(items, &summary, shared, out)?;
    } else if let Some(mut records) = shared.open_records_if_any()? {
        snapshot.print(&mut records, out)?;
    }
    Ok(Exit::Done)
}

fn write_files(args: &Args, shared: &SharedArgs, out: &mut Output) -> Result<()> {
    let Some(to) = args.to.as_deref().filter(|to| *to != "-") else {
        let cause = "files are written into a folder";
        return Err(Error::of(ErrorKind::Usage, cause, "Name one with --to."));
    };
    let places = shared.open_records()?.places().clone();
    let mut session = Session::open_to_review(places.clone(), shared.session_options()?)?;
    let mut folder = AnswerFolder::new(to, &places, args.force);
    session.each_file(args.state, |file| folder.check(&file))?;

    let mut written = 0_u64;
    let mut removed = 0_u64;
    session.each_file(args.state, |file| {
        if let Some(text) = &file.text {
            folder.write(&file, text)?;
            written += 1;
        } else if folder.remove(&file)? {
            removed += 1;
        }
        Ok(())
    })?;
    let summary = format!("Wrote {} to {}.", counted(written, "file"), to.display());
    show_written(written, &summary, shared, out)?;
    out.flush_all()?;

    if removed > 0 {
        let files = counted(removed, "file");
        notice(format_args!(
            "Removed {files} that no longer had an answer."
        ));
    }
    let unscanned = compare_with_files(session.records(), true).unwrap_or(0);
    let tally = session.status()?;
    let unanswered = tally.total().saturating_sub(written);
    if args.state.is_none() && unanswered > 0 {
        let items = counted(unanswered, "item");
        notice(format_args!(
            "No file for {items} with no answer. See `reins status`."
        ));
    }
    out_of_step(tally.stale(), unscanned)
        .iter()
        .for_each(notice);
    Ok(())
}

fn refuse_other_tables(to: &Path) -> Result<()> {
    let ending = to.extension().unwrap_or_default();
    let is_ending = |other| ending.eq_ignore_ascii_case(other);
    if OTHER_TABLES.into_iter().any(is_ending) {
        return Err(Error::of(
            ErrorKind::Usage,
            format!("reins does not write .{} files", ending.display()),
            "End the name in .csv or .xlsx.",
        ));
    }
    Ok(())
}

fn update_results(places: Places, shared: &SharedArgs, out: &mut Output) -> Result<()> {
    let results = places.results.path().display().to_string();
    let added = match shared.open_records_if_any()? {
        Some(mut records) => {
            let added = records.update_results()?;
            // The results file's lines never change, so stale ones cannot be marked there.
            let unscanned = compare_with_files(&mut records, true).unwrap_or(0);
            let stale = records.status()?.stale();
            out_of_step(stale, unscanned).iter().for_each(notice);
            added
        }
        // This adds nothing, but it refuses a results file that has lost its Log.
        None => Records::new(places).update_results()?,
    };
    let lines = counted(added, "line");
    let summary = format!("{results} is up to date, with {lines} added.");
    show_written(added, &summary, shared, out)
}

fn show_written(count: u64, summary: &str, shared: &SharedArgs, out: &mut Output) -> Result<()> {
    if shared.json {
        out.json(&serde_json::json!({"written": count}))
    } else {
        out.line(summary)
    }
}

/// Which items to write, and how.
struct Snapshot {
    state: Option<State>,
    format: ExportFormat,
}

impl Snapshot {
    /// Writes it to standard output.
    fn print(&self, records: &mut Records, out: &mut Output) -> Result<()> {
        self.mark_stale_items(records);
        let is_terminal = out.is_terminal();
        match self.format {
            ExportFormat::Jsonl | ExportFormat::Items if !is_terminal => {
                records.export_lines(self.format, self.state, out, &stdout_error)?;
                Ok(())
            }
            ExportFormat::Xlsx if is_terminal => Err(Error::of(
                ErrorKind::Usage,
                "a workbook cannot be shown here",
                "Name a file with --to.",
            )),
            _ => self.print_through_file(records, out),
        }
    }

    /// A table's writer must be `Send`, which `out` is not, and a terminal needs each line's
    /// control characters spelled out. So both are written to a temporary file first.
    fn print_through_file(&self, records: &mut Records, out: &mut Output) -> Result<()> {
        let mut file = tempfile::tempfile().map_err(stdout_error)?;
        self.write(records, &file, &stdout_error)?;
        file.rewind().map_err(stdout_error)?;
        if out.is_terminal() {
            for line in BufReader::new(file).lines() {
                out.line(line.map_err(stdout_error)?)?;
            }
        } else {
            io::copy(&mut file, out).map_err(stdout_error)?;
        }
        Ok(())
    }

    /// Writes it to the file `to`, and gives the number of items.
    fn save(&self, records: &mut Records, to: &Path, force: bool) -> Result<u64> {
        self.mark_stale_items(records);
        let destination = Destination {
            path: to,
            force,
            has_signature: matches!(self.format, ExportFormat::Jsonl | ExportFormat::Csv),
        };
        destination.check_never_scanned(records)?;
        let places = records.places().clone();
        destination.write(&places, |file| {
            self.write(records, file, &|error| Error::file("write", to, &error))
        })
    }

    /// Has the export mark the items whose rows have changed, even since the last scan.
    fn mark_stale_items(&self, records: &mut Records) {
        if self.format != ExportFormat::Items {
            compare_with_files(records, true);
        }
    }

    fn write(
        &self,
        records: &mut Records,
        file: &File,
        map_io_error: &dyn Fn(io::Error) -> Error,
    ) -> Result<u64> {
        let mut writer = BufWriter::with_capacity(BUFFER_BYTES, file);
        let exported = records.export_with(self.format, self.state, &mut writer, map_io_error)?;
        if exported.cut_cells > 0 {
            let cells = counted(exported.cut_cells, "cell");
            notice(format_args!(
                "warning: cut {cells} to a worksheet's {MAX_CELL_LENGTH} characters. \
                 csv keeps them whole."
            ));
        }
        writer.flush().map_err(map_io_error)?;
        Ok(exported.items)
    }
}
