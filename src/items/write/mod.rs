//! Tables for spreadsheet programs, written a row at a time.

#[cfg(feature = "xlsx")]
mod xlsx;

use std::io::{self, Write};

use crate::value::{Value, plain_decimal};
use crate::{Error, Result};

/// The longest text of an xlsx cell, in UTF-16 units.
pub const MAX_CELL_LENGTH: usize = 32_767;
/// Ends a text that was cut to that length.
pub(super) const CUT_MARK: &str = " [cut to fit this cell]";

/// The kind of file that a table is written as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TableFormat {
    /// UTF-8 with a byte-order mark, as Excel reads it.
    Csv,
    /// An Excel workbook. It needs the Cargo feature `xlsx`.
    Xlsx,
}

impl TableFormat {
    /// Fails if this build cannot write the format.
    pub fn check_supported(self) -> Result<()> {
        if self == Self::Xlsx && cfg!(not(feature = "xlsx")) {
            return Err(Error::missing_feature("write a workbook", "xlsx"));
        }
        Ok(())
    }
}

/// Writes a table in which no cell is a formula. Lists and objects are written as JSON.
pub struct TableWriter<W: Write + Send>(FormatWriter<W>);

enum FormatWriter<W: Write> {
    Csv(Box<csv::Writer<W>>),
    #[cfg(feature = "xlsx")]
    Xlsx(Box<xlsx::XlsxWriter<W>>),
}

impl<W: Write + Send> TableWriter<W> {
    /// Begins a table with its row of headings. Call [`TableFormat::check_supported`] first.
    pub fn new(format: TableFormat, out: W, headings: &[impl AsRef<str>]) -> io::Result<Self> {
        Self::with_text_columns(format, out, headings, Vec::new())
    }

    /// Likewise. In a workbook, whatever is typed into one of `text_columns` stays text, so that
    /// `007` keeps its zeros. They are counted from 0.
    #[cfg_attr(not(feature = "xlsx"), allow(unused_variables))]
    pub fn with_text_columns(
        format: TableFormat,
        out: W,
        headings: &[impl AsRef<str>],
        text_columns: Vec<usize>,
    ) -> io::Result<Self> {
        let headings: Vec<Value> = headings
            .iter()
            .map(|heading| heading.as_ref().into())
            .collect();
        match format {
            TableFormat::Csv => Self::csv(out, &headings),
            #[cfg(feature = "xlsx")]
            TableFormat::Xlsx => {
                let writer = xlsx::XlsxWriter::new(out, headings, text_columns)?;
                Ok(Self(FormatWriter::Xlsx(Box::new(writer))))
            }
            #[cfg(not(feature = "xlsx"))]
            TableFormat::Xlsx => Err(io::ErrorKind::Unsupported.into()),
        }
    }

    fn csv(mut out: W, headings: &[Value]) -> io::Result<Self> {
        // Without the mark, Excel reads the file in the system's code page.
        out.write_all("\u{feff}".as_bytes())?;
        let writer = csv::WriterBuilder::new()
            .terminator(csv::Terminator::CRLF)
            .from_writer(out);
        let mut table = Self(FormatWriter::Csv(Box::new(writer)));
        table.row(headings)?;
        Ok(table)
    }

    /// Adds a row of one cell for each heading. A full worksheet continues on the next.
    pub fn row(&mut self, cells: &[Value]) -> io::Result<()> {
        match &mut self.0 {
            FormatWriter::Csv(writer) => writer
                .write_record(cells.iter().map(csv_cell))
                .map_err(from_csv),
            #[cfg(feature = "xlsx")]
            FormatWriter::Xlsx(writer) => writer.row(cells),
        }
    }

    /// Completes the file, and says how many cells were cut to [`MAX_CELL_LENGTH`] and marked so.
    pub fn finish(self) -> io::Result<usize> {
        match self.0 {
            FormatWriter::Csv(mut writer) => writer.flush().map(|()| 0),
            #[cfg(feature = "xlsx")]
            FormatWriter::Xlsx(writer) => writer.finish(),
        }
    }
}

/// CSV has no types, so text that a spreadsheet would run gets the apostrophe that marks text.
fn csv_cell(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::Text(text) if looks_like_a_formula(text) => format!("'{text}"),
        other => other.to_string(),
    }
}

pub(super) fn looks_like_a_formula(text: &str) -> bool {
    const FORMULA_SIGNS: [char; 8] = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];
    let has_sign = text.starts_with(['\t', '\r']) || text.trim_start().starts_with(FORMULA_SIGNS);
    // A negative number is safe. A leading `+`, as of a phone number, would be lost.
    has_sign && (text.starts_with('+') || plain_decimal(text).is_none())
}

/// The kind of a failure to write is kept, so that a closed pipe or a full disk is known as one.
fn from_csv(error: csv::Error) -> io::Error {
    match error.kind() {
        csv::ErrorKind::Io(cause) => io::Error::new(cause.kind(), error),
        _ => error.into(),
    }
}
