//! Excel workbooks, read as they show, a row at a time.

mod choice;
mod layout;
pub(super) mod number_format;
mod rows;

use std::fs::File;
use std::io::BufReader;

use calamine::{Reader, SheetType, SheetVisible, Xlsx};

use super::grid::{self, Headings};
use super::names::QuestNames;
use super::note::Note;
use super::{Origin, RowSink, SourcePlace};
use crate::{Error, ErrorKind, Result};
use layout::{Layout, Package};
use rows::SheetRows;

type Workbook = Xlsx<BufReader<File>>;

/// A worksheet that is not empty.
struct Sheet {
    name: String,
    is_hidden: bool,
    layout: Layout,
    headings: Option<Headings>,
}

/// Reads the sheets that fit the quest, and names the others.
pub fn read(origin: &Origin, names: &QuestNames, sink: &mut RowSink) -> Result<Vec<Note>> {
    let place = origin.place();
    let with_file = |fault: Error| place.locate(fault);
    let mut workbook = Workbook::new(BufReader::new(origin.open()?))
        .map_err(damaged)
        .map_err(with_file)?;
    let sheets = sheets(&mut workbook, origin.open()?, names).map_err(with_file)?;
    let mut notes = Vec::new();
    for (sheet, objection) in sheets.iter().zip(choice::objections(&sheets, names)) {
        if let Some(objection) = objection {
            notes.push(sheet.note(&place, &objection));
            continue;
        }
        let sheet_place = if sheets.len() > 1 {
            SourcePlace::file(format!("{place}, sheet {}", sheet.name))
        } else {
            place.clone()
        };
        let rows = SheetRows::open(&mut workbook, &sheet.name, &sheet.layout).map_err(with_file)?;
        let headings = sheet.headings.as_ref();
        notes.extend(grid::read(rows, headings, &sheet_place, names, sink)?);
    }
    Ok(notes)
}

fn sheets(workbook: &mut Workbook, file: File, names: &QuestNames) -> Result<Vec<Sheet>> {
    let mut package = Package::open(file)?;
    let mut sheets = Vec::new();
    for metadata in workbook.sheets_metadata().to_vec() {
        if metadata.typ != SheetType::WorkSheet {
            continue;
        }
        let layout = package.layout(&metadata.name)?;
        let mut rows = SheetRows::open(workbook, &metadata.name, &layout)?.peekable();
        if rows.peek().is_some() {
            let headings = Headings::find(rows, names);
            sheets.push(Sheet {
                name: metadata.name,
                is_hidden: metadata.visible != SheetVisible::Visible,
                layout,
                headings,
            });
        }
    }
    Ok(sheets)
}

impl Sheet {
    fn note(&self, place: &SourcePlace, objection: &str) -> Note {
        let sentence = format!("the sheet `{}` is left out: {objection}.", self.name);
        let is_table = self
            .headings
            .as_ref()
            .is_some_and(|headings| headings.row.filled() > 1);
        if is_table && !self.is_hidden && !choice::is_cover(self) {
            Note::left_out(
                place,
                sentence,
                "Hide or delete the sheets that are not meant to be read.",
            )
        } else {
            Note::remark(place, sentence)
        }
    }
}

pub(super) fn damaged(error: impl std::fmt::Display) -> Error {
    let help = "Open it in a spreadsheet program and save it again as .xlsx, with no password.";
    Error::of(
        ErrorKind::Input,
        format!("this is not a readable workbook ({error})"),
        help,
    )
}
