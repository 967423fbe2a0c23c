//! Excel workbooks, a cell at a time.

use std::fs::File;
use std::io::BufReader;

use calamine::{Cell, DataRef, ExcelDateTime, Reader, SheetType, SheetVisible, Style, Xlsx, XlsxError};

use super::grid::{self, MAX_COLUMNS, Record};
use super::names::Names;
use super::{MAX_ITEM_BYTES, Origin, Place, Sink, too_large};
use crate::value::{Value, number_from_json};
use crate::{Error, Result};

type Workbook = Xlsx<BufReader<File>>;

/// Reads the first visible sheet that fits the quest best, and any other with the same headings.
pub fn read(origin: &Origin, names: &Names, sink: &mut Sink) -> Result<Option<String>> {
    let file = origin.place().file;
    let named = |fault: Error| Error::new(format!("{file}: {}", fault.cause), fault.help);
    let mut workbook = Workbook::new(BufReader::new(origin.open()?)).map_err(|error| named(damaged(error)))?;
    let mut sheets = Vec::new();
    for sheet in workbook.sheets_metadata().to_vec() {
        if sheet.typ == SheetType::WorkSheet && sheet.visible == SheetVisible::Visible {
            let headings = grid::headings(records(&mut workbook, &sheet.name).map_err(named)?, names);
            sheets.push((sheet.name, headings));
        }
    }
    let found = sheets.iter().rev().filter_map(|(_, headings)| headings.as_ref());
    let best = found.max_by_key(|headings| (headings.likelihood.expected_names, headings.likelihood.has_columns));
    for (name, headings) in &sheets {
        if headings.as_ref().map(|headings| &headings.cells) == best.map(|best| &best.cells) {
            let file = if sheets.len() > 1 { format!("{file}, sheet {name}").into() } else { file.clone() };
            let records = records(&mut workbook, name).map_err(named)?;
            grid::read(records, headings.as_ref(), &Place { file, within: None }, names, sink)?;
        }
    }
    Ok(best.and_then(|headings| headings.guess(&origin.place())))
}

fn damaged(error: XlsxError) -> Error {
    let help = "Open it in a spreadsheet program and save it again as .xlsx, with no password.";
    Error::new(format!("this is not a readable workbook ({error})"), help)
}

fn records<'a>(workbook: &'a mut Workbook, sheet: &str) -> Result<impl Iterator<Item = Record> + use<'a>> {
    let mut reader = workbook.worksheet_cells_reader(sheet).map_err(damaged)?;
    let mut failed = false;
    let cells = std::iter::from_fn(move || {
        let cell = if failed { None } else { reader.next_cell_with_style_id().transpose() };
        failed = matches!(cell, Some(Err(_)));
        Some(cell?.map(|(cell, style)| with_leading_zeros(cell, reader.styles().get(style))))
    });
    let mut cells =
        cells.filter(|cell| !cell.as_ref().is_ok_and(|cell| *cell.get_value() == DataRef::Empty)).peekable();
    let (mut number, mut width) = (0, 0);
    Ok(std::iter::from_fn(move || {
        let mut row = match cells.next()? {
            Ok(first) => vec![first],
            Err(error) => return Some((number + 1, Err(damaged(error)))),
        };
        number = row.first()?.get_position().0 as usize + 1;
        let is_in_row = |cell: &Cell<DataRef>| cell.get_position().0 as usize + 1 == number;
        while let Some(Ok(cell)) = cells.next_if(|cell| cell.as_ref().is_ok_and(is_in_row)) {
            row.push(cell);
        }
        Some((number, values(&row, &mut width)))
    }))
}

/// A postcode or an account is often a number whose format, such as `00000`, shows its zeros.
fn with_leading_zeros<'a>(cell: Cell<DataRef<'a>>, style: Option<&Style>) -> Cell<DataRef<'a>> {
    let format = style.and_then(|style| style.number_format.as_ref()).map_or("", |format| &format.format_code);
    match cell.get_value() {
        DataRef::Float(float) if float.fract() == 0.0 && format.len() > 1 && format.bytes().all(|b| b == b'0') => {
            Cell::new(cell.get_position(), DataRef::String(format!("{float:0width$}", width = format.len().min(64))))
        }
        _ => cell,
    }
}

/// The row's cells, padded to the `width` of the widest row so far: a sheet leaves blank ones out.
fn values(row: &[Cell<DataRef>], width: &mut usize) -> Result<Vec<Value>> {
    let column = |cell: &Cell<DataRef>| (cell.get_position().1 as usize).min(MAX_COLUMNS);
    *width = row.iter().map(|cell| column(cell) + 1).fold(*width, usize::max);
    let mut values = vec![Value::Null; *width];
    for cell in row {
        if let Some(slot) = values.get_mut(column(cell)) {
            *slot = value(cell.get_value(), column(cell))?;
        }
    }
    let size: usize = values.iter().filter_map(Value::as_text).map(str::len).sum();
    if size > MAX_ITEM_BYTES { Err(too_large()) } else { Ok(values) }
}

fn value(data: &DataRef, column: usize) -> Result<Value> {
    let text = |text: &str| grid::cell(&text.replace("\r\n", "\n"));
    Ok(match data {
        DataRef::Empty => Value::Null,
        DataRef::Bool(truth) => (*truth).into(),
        DataRef::Int(whole) => (*whole).into(),
        DataRef::Float(float) => number(*float),
        DataRef::SharedString(written) => text(written),
        DataRef::String(written) | DataRef::DateTimeIso(written) | DataRef::DurationIso(written) => text(written),
        DataRef::DateTime(moment) => iso(moment),
        DataRef::Error(error) => {
            let cause = format!("column {} holds the error {error}", grid::letter(column));
            return Err(Error::new(cause, "Correct the cell's formula, or clear the cell."));
        }
    })
}

/// The number as a spreadsheet shows it: to 15 digits, so that 0.1 + 0.2 is 0.3.
fn number(float: f64) -> Value {
    if !float.is_finite() {
        return float.to_string().into();
    }
    let is_exact = float.fract() == 0.0 && float.abs() <= 2_f64.powi(53);
    if is_exact { (float as i64).into() } else { number_from_json(format!("{float:.14e}").as_bytes()) }
}

fn iso(moment: &ExcelDateTime) -> Value {
    const DAY: u64 = 86_400;
    let days = moment.as_f64();
    if !(0.0..3e6).contains(&days) {
        return number(days);
    }
    let clock = |seconds: u64| match (seconds / 3600, seconds / 60 % 60, seconds % 60) {
        (hour, minute, 0) => format!("{hour:02}:{minute:02}"),
        (hour, minute, second) => format!("{hour:02}:{minute:02}:{second:02}"),
    };
    let seconds = (days * DAY as f64).round() as u64;
    if moment.is_duration() || seconds < DAY {
        return clock(seconds).into();
    }
    match moment.to_ymd_hms_milli() {
        (year, month, day, 0, 0, 0, _) => format!("{year:04}-{month:02}-{day:02}"),
        (year, month, day, hour, minute, second, _) => {
            format!("{year:04}-{month:02}-{day:02}T{hour:02}:{minute:02}:{second:02}")
        }
    }
    .into()
}
