//! A table as an Excel workbook.

use std::io::{self, Write};

use rust_xlsxwriter::{Format, Workbook, XlsxError};

use super::{CUT_MARK, MAX_CELL_LENGTH};
use crate::value::{Decimal, Value};

const MAX_SHEET_ROWS: u32 = 1 << 20;
const COLUMN_WIDTH: u16 = 24;

/// A workbook being written. Each of its sheets begins with the headings.
pub struct XlsxWriter<W> {
    out: W,
    workbook: Workbook,
    headings: Vec<Value>,
    text_columns: Vec<usize>,
    sheet_count: usize,
    /// In the last sheet.
    next_row: u32,
    cut_cells: usize,
}

impl<W: Write + Send> XlsxWriter<W> {
    pub fn new(out: W, headings: Vec<Value>, text_columns: Vec<usize>) -> io::Result<Self> {
        let mut writer = Self {
            out,
            workbook: Workbook::new(),
            headings,
            text_columns,
            sheet_count: 0,
            next_row: 0,
            cut_cells: 0,
        };
        writer.begin_sheet().map_err(from_xlsx)?;
        Ok(writer)
    }

    pub fn row(&mut self, cells: &[Value]) -> io::Result<()> {
        if self.next_row == MAX_SHEET_ROWS {
            self.begin_sheet().map_err(from_xlsx)?;
        }
        self.write_row(cells).map_err(from_xlsx)
    }

    /// Writes the file, and says how many cells were cut.
    pub fn finish(mut self) -> io::Result<usize> {
        self.workbook
            .save_to_writer(&mut self.out)
            .map_err(from_xlsx)?;
        self.out.flush()?;
        Ok(self.cut_cells)
    }

    fn begin_sheet(&mut self) -> Result<(), XlsxError> {
        let sheet = self.workbook.add_worksheet_with_constant_memory()?;
        sheet.set_freeze_panes(1, 0)?;
        sheet.set_row_format(0, &Format::new().set_bold())?;
        for column in (0..u16::MAX).take(self.headings.len()) {
            sheet.set_column_width(column, COLUMN_WIDTH)?;
            if self.text_columns.contains(&column.into()) {
                sheet.set_column_format(column, &Format::new().set_num_format("@"))?;
            }
        }
        self.sheet_count += 1;
        self.next_row = 0;
        self.write_row(&self.headings.clone())
    }

    fn write_row(&mut self, cells: &[Value]) -> Result<(), XlsxError> {
        let sheet = self.workbook.worksheet_from_index(self.sheet_count - 1)?;
        let row = self.next_row;
        for (column, cell) in (0..=u16::MAX).zip(cells) {
            match cell {
                Value::Null => continue,
                Value::Bool(truth) => sheet.write_boolean(row, column, *truth)?,
                Value::Number(number) if let Some(float) = exact_float(*number) => {
                    sheet.write_number(row, column, float)?
                }
                other => {
                    let text = other.to_string();
                    let cut = cut_to_fit(&text);
                    self.cut_cells += usize::from(cut.is_some());
                    sheet.write_string(row, column, cut.unwrap_or(text))?
                }
            };
        }
        self.next_row += 1;
        Ok(())
    }
}

/// A spreadsheet keeps 15 digits of a number, so a longer one is written as text.
fn exact_float(number: Decimal) -> Option<f64> {
    if number.normalize().mantissa().abs() >= 10_i128.pow(15) {
        return None;
    }
    number.to_string().parse().ok()
}

/// The start of `text` and a mark, if the whole is too long for a cell.
fn cut_to_fit(text: &str) -> Option<String> {
    if text.len() <= MAX_CELL_LENGTH || text.encode_utf16().count() <= MAX_CELL_LENGTH {
        return None;
    }
    let mut length = CUT_MARK.len();
    let kept = text.chars().take_while(|c| {
        length += c.len_utf16();
        length <= MAX_CELL_LENGTH
    });
    Some(kept.chain(CUT_MARK.chars()).collect())
}

fn from_xlsx(error: XlsxError) -> io::Error {
    match error {
        XlsxError::IoError(error) => error,
        XlsxError::RowColumnLimitError => {
            io::Error::other("a worksheet holds at most 16,384 columns")
        }
        other => io::Error::other(other),
    }
}
