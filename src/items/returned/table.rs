//! The rows of an exported table that has come back, with no cell tidied or converted.
//!
//! The table is known by one heading that reins wrote. Whatever stands above that is passed over.

use std::path::Path;

use encoding_rs::Encoding;

use super::ReturnedCell;
use crate::items::decode::{NotText, TextFile};
use crate::items::{Origin, SourcePlace};
use crate::value::text;
use crate::{Error, ErrorKind, Result};

const DELIMITERS: [u8; 4] = *b",;\t|";
/// The headings are looked for in so many rows.
const MAX_ROWS_ABOVE: usize = 100;

/// One row below the headings.
pub struct ReturnedRow<'t> {
    pub place: SourcePlace,
    pub headings: &'t [String],
    cells: &'t [ReturnedCell],
}

impl ReturnedRow<'_> {
    /// The cell in this column, counted from 0.
    pub fn cell(&self, column: usize) -> &ReturnedCell {
        self.cells.get(column).unwrap_or(&ReturnedCell::Blank)
    }
}

/// Gives `each` the rows of every table in the file at `path` that has a column headed `known`.
/// `encoding` is for text that is not Unicode.
pub fn read_returned(
    path: &Path,
    encoding: Option<&'static Encoding>,
    known: &str,
    each: &mut dyn FnMut(ReturnedRow) -> Result<()>,
) -> Result<()> {
    let origin = Origin::file(path)?;
    let mut tables = Tables {
        known,
        each,
        headings: None,
        has_found_any: false,
    };
    if origin.is_workbook() {
        read_workbook(&origin, &mut tables)?;
    } else {
        read_delimited(&origin, encoding, &mut tables)?;
    }
    if tables.has_found_any {
        return Ok(());
    }
    Err(Error::of(
        ErrorKind::Input,
        format!("{} has no column `{known}`", path.display()),
        "That column tells which item each row is, and how it stood. Edit a table from \
         `reins export --to FILE.xlsx`, and keep the column.",
    ))
}

/// Parts rows into headings and what follows them.
struct Tables<'a> {
    known: &'a str,
    each: &'a mut dyn FnMut(ReturnedRow) -> Result<()>,
    headings: Option<Vec<String>>,
    has_found_any: bool,
}

impl Tables<'_> {
    fn is_known(&self, heading: &str) -> bool {
        let name = heading.trim().trim_start_matches("reins.");
        text::same(name, self.known, true)
    }

    fn add(&mut self, place: SourcePlace, cells: &[ReturnedCell]) -> Result<()> {
        if let Some(headings) = &self.headings {
            return (self.each)(ReturnedRow {
                place,
                headings,
                cells,
            });
        }
        let headings: Vec<_> = cells.iter().map(|it| it.text().trim().to_owned()).collect();
        if headings.iter().any(|heading| self.is_known(heading)) {
            self.headings = Some(headings);
            self.has_found_any = true;
        }
        Ok(())
    }
}

fn read_delimited(
    origin: &Origin,
    encoding: Option<&'static Encoding>,
    tables: &mut Tables,
) -> Result<()> {
    let place = origin.place();
    let file = TextFile::check(origin, encoding)?
        .map_err(|NotText { line, fault }| place.line(line).locate(fault))?;
    let records = |delimiter| -> Result<_> {
        let mut reader = csv::ReaderBuilder::new();
        reader
            .has_headers(false)
            .flexible(true)
            .delimiter(delimiter);
        Ok(reader.from_reader(file.open()?.bytes).into_records())
    };

    for delimiter in DELIMITERS {
        let mut opening = records(delimiter)?.take(MAX_ROWS_ABOVE).flatten();
        if !opening.any(|record| record.iter().any(|cell| tables.is_known(cell))) {
            continue;
        }
        for (index, record) in records(delimiter)?.enumerate() {
            let record = record.map_err(|error| origin.unreadable(&error.into()))?;
            let cell = |written: &str| ReturnedCell::Written {
                text: written.to_owned(),
                // Where commas part cells, they do not mark decimals.
                has_decimal_point: delimiter == b',',
            };
            let cells: Vec<_> = record.iter().map(cell).collect();
            tables.add(place.row(index + 1), &cells)?;
        }
        break;
    }
    Ok(())
}

#[cfg(not(feature = "xlsx"))]
fn read_workbook(_: &Origin, _: &mut Tables) -> Result<()> {
    Err(Error::missing_feature("read a workbook", "xlsx"))
}

#[cfg(feature = "xlsx")]
fn read_workbook(origin: &Origin, tables: &mut Tables) -> Result<()> {
    use calamine::{Reader, SheetType, Xlsx};

    let file = origin.place();
    let damaged = |error: calamine::XlsxError| file.locate(crate::items::workbook::damaged(error));
    let mut workbook = Xlsx::new(std::io::BufReader::new(origin.open()?)).map_err(damaged)?;
    let mut sheets = workbook.sheets_metadata().to_vec();
    sheets.retain(|sheet| sheet.typ == SheetType::WorkSheet);
    for sheet in &sheets {
        let place = match sheets.len() {
            1 => file.clone(),
            _ => SourcePlace::file(format!("{file}, sheet {}", sheet.name)),
        };
        tables.headings = None;
        let mut reader = workbook
            .worksheet_cells_reader(&sheet.name)
            .map_err(damaged)?;
        let mut cells = Vec::new();
        let mut row = 0;
        while let Some(cell) = reader.next_cell_with_formula().map_err(damaged)? {
            let (cell_row, column) = (cell.pos.0 as usize, cell.pos.1 as usize);
            if cell_row != row {
                tables.add(place.row(row + 1), &cells)?;
                cells.clear();
                row = cell_row;
            }
            if column <= usize::from(u16::MAX) {
                cells.resize(cells.len().max(column + 1), ReturnedCell::Blank);
                cells[column] = workbook_cell(cell);
            }
        }
        tables.add(place.row(row + 1), &cells)?;
    }
    Ok(())
}

#[cfg(feature = "xlsx")]
fn workbook_cell(cell: calamine::XlsxCellFormula) -> ReturnedCell {
    use calamine::DataRef;

    use crate::items::workbook::number_format;

    match (cell.value, cell.formula) {
        (DataRef::Empty | DataRef::Error(_), Some(formula)) => {
            ReturnedCell::Uncomputed(format!("={formula}"))
        }
        (DataRef::Empty, None) => ReturnedCell::Blank,
        (DataRef::Error(error), None) => ReturnedCell::Uncomputed(error.to_string()),
        (DataRef::SharedString(text), _) => ReturnedCell::Text(text.to_owned()),
        (DataRef::String(text), _) => ReturnedCell::Text(text),
        (DataRef::Bool(truth), _) => ReturnedCell::Stored(truth.into()),
        (DataRef::Int(whole), _) => ReturnedCell::Stored(whole.into()),
        (DataRef::Float(float), _) => ReturnedCell::Stored(number_format::number(float)),
        (DataRef::DateTime(moment), _) => ReturnedCell::Stored(number_format::iso(&moment)),
        (DataRef::DateTimeIso(text) | DataRef::DurationIso(text), _) => {
            ReturnedCell::Stored(text.into())
        }
    }
}
