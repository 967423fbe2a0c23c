//! What a file's columns hold, as far as a first quest needs to know.

use std::hash::BuildHasher;
use std::path::Path;

use encoding_rs::Encoding;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::cli::notice;
use crate::cli::wording::counted;
use crate::items::{self, Origin, ReadOptions};
use crate::program::suggest;
use crate::value::{Text, Value, text};
use crate::{Error, ErrorKind, Result};

/// Longer values are prose, not names for items.
const MAX_KEY_LENGTH: usize = 200;

/// What was learnt from reading a whole file of items.
pub struct FileSurvey {
    /// All but the column of right answers.
    pub columns: Vec<ColumnSurvey>,
    /// The column of right answers.
    pub truth: Option<Text>,
    /// The column that names each row. Without one, rows are known by their content.
    pub key: Option<Text>,
    /// The column with the most text, which the first rules are written about.
    pub source: Text,
}

impl FileSurvey {
    /// Reads all of `origins`, which the user calls `file`.
    pub fn of(
        origins: &[Origin],
        file: &Path,
        encoding: Option<&'static Encoding>,
        truth: Option<&str>,
    ) -> Result<Self> {
        let mut columns = read_columns(origins, encoding)?;
        let is_workbook = origins.iter().any(Origin::is_workbook);
        let truth = truth.map(|name| take_column(&mut columns, name, file));
        let truth = truth.transpose()?;
        // A quest that read such a column would refuse the file.
        for column in columns.extract_if(.., |column| column.has_errors && is_workbook) {
            let name = text::escape_controls(&column.name);
            notice(format!(
                "{}: the column `{name}` is left out of the quest: it holds errors.",
                file.display()
            ));
        }
        Ok(Self {
            key: choose_key(&columns, file)?,
            source: choose_source(&columns, file)?,
            columns,
            truth,
        })
    }
}

/// What was learnt of one column.
pub struct ColumnSurvey {
    pub name: Text,
    /// Whether some row leaves it empty.
    pub is_optional: bool,
    /// Whether it holds lists or objects.
    pub is_nested: bool,
    /// Whether a cell holds a spreadsheet's error, such as `#N/A`.
    has_errors: bool,
    filled_cells: usize,
    total_bytes: usize,
    /// The hashes of its values. `None` once a value repeats, or is unfit to be a key.
    key_hashes: Option<FxHashSet<u64>>,
}

impl ColumnSurvey {
    fn new(name: Text) -> Self {
        Self {
            name,
            is_optional: false,
            is_nested: false,
            has_errors: false,
            filled_cells: 0,
            total_bytes: 0,
            key_hashes: Some(FxHashSet::default()),
        }
    }

    fn add_cell(&mut self, value: &Value) {
        let is_nested = matches!(value, Value::List(_) | Value::Object(_));
        if value.is_empty() && !is_nested {
            return;
        }
        let cell = value.to_string();
        self.is_nested |= is_nested;
        self.has_errors |= is_spreadsheet_error(&cell);
        self.filled_cells += 1;
        self.total_bytes += cell.len();

        let Some(hashes) = &mut self.key_hashes else {
            return;
        };
        let is_fit = !is_nested && cell.len() <= MAX_KEY_LENGTH && !cell.contains(char::is_control);
        let is_new = hashes.insert(FxBuildHasher.hash_one(text::nfc(cell.trim())));
        if !(is_fit && is_new) {
            self.key_hashes = None;
        }
    }

    /// Whether a document can show this name as it is, in backticks.
    pub fn can_be_declared(&self) -> bool {
        let is_visible =
            |c: char| c.is_alphanumeric() || c.is_ascii_graphic() || " €£¥₩°’–".contains(c);
        let name = self.name.as_str();
        let is_tidy = !name.is_empty()
            && name.trim() == name
            && !name.contains("  ")
            && text::nfc(name) == name;
        is_tidy && name.chars().all(is_visible) && !name.contains('`')
    }

    fn could_be_key(&self) -> bool {
        !self.is_optional && self.key_hashes.is_some()
    }
}

/// The columns, in the order that they are first met.
fn read_columns(
    origins: &[Origin],
    encoding: Option<&'static Encoding>,
) -> Result<Vec<ColumnSurvey>> {
    let mut columns = Vec::new();
    let mut positions = FxHashMap::default();
    let mut rows = 0;
    let mut reading = ReadOptions::new(Path::new(""));
    reading.encoding = encoding;
    // So that a scan is read as an item with no text, and not refused.
    reading.attach = Some("path");
    let mut pictures = Vec::new();
    let mut has_documents = false;

    let notes = items::read(origins, &reading, |item| {
        rows += 1;
        let is_whole_file = item.key == item.file;
        has_documents |= is_whole_file;
        if is_whole_file && item.content.fields().count() == 1 {
            pictures.push(item.file);
        }
        for (name, value) in item.content.fields() {
            let position = *positions.entry(name.clone()).or_insert_with(|| {
                columns.push(ColumnSurvey::new(name.clone()));
                columns.len() - 1
            });
            columns[position].add_cell(value);
        }
        Ok(())
    })?;
    notes.iter().for_each(notice);
    tell_of_pictures(&pictures, rows)?;

    for column in &mut columns {
        // The next document to be added may be a scan.
        let may_be_unread = has_documents && column.name == "text";
        column.is_optional = column.filled_cells < rows || may_be_unread;
    }
    Ok(columns)
}

/// Says what to do about the files that have no text, which would stop the quest's first scan.
fn tell_of_pictures(pictures: &[Text], rows: usize) -> Result<()> {
    let Some(first) = pictures.first() else {
        return Ok(());
    };
    let first = text::escape_controls(first);
    if pictures.len() == rows {
        return Err(Error::of(
            ErrorKind::Input,
            format!(
                "{first} is a scan or a picture, and there is no text to check answers against"
            ),
            "Have an OCR program, such as OCRmyPDF or your scanner's, save the files with text.",
        ));
    }
    notice(format_args!(
        "There is no text in {}, such as {first}. Before you run the quest, move any scans and \
         pictures away, or add the line `attach: path` under `items` to show every file to a \
         model that can see.",
        counted(pictures.len() as u64, "file"),
    ));
    Ok(())
}

/// Takes out the column that the user calls `name`, and gives its name as the file spells it.
fn take_column(columns: &mut Vec<ColumnSurvey>, name: &str, file: &Path) -> Result<Text> {
    let exact = columns.iter().position(|column| column.name == name);
    let is_alike = |column: &ColumnSurvey| text::same(column.name.trim(), name.trim(), true);
    if let Some(position) = exact.or_else(|| columns.iter().position(is_alike)) {
        return Ok(columns.remove(position).name);
    }
    let names: Vec<_> = columns.iter().map(|column| column.name.as_str()).collect();
    let otherwise = format!(
        "Its columns are: {}.",
        text::truncate(&names.join(", "), 300)
    );
    Err(Error::of(
        ErrorKind::Usage,
        format!("{} has no column `{name}`", file.display()),
        suggest(name, names, &otherwise),
    ))
}

/// Whether `cell` is written as a spreadsheet's errors are, such as `#DIV/0!`.
fn is_spreadsheet_error(cell: &str) -> bool {
    let is_in_capitals =
        cell.starts_with('#') && !cell.contains(|c: char| c.is_lowercase() || c == ' ');
    is_in_capitals && (cell.ends_with(['!', '?']) || matches!(cell, "#N/A" | "#GETTING_DATA"))
}

/// Prefers a column that is named as keys usually are, such as `id`, and then the first.
fn choose_key(columns: &[ColumnSurvey], file: &Path) -> Result<Option<Text>> {
    let mut candidates: Vec<_> = columns
        .iter()
        .filter(|column| items::is_usual_key(&column.name))
        .collect();
    // With no key named, a scan would take this column for one, and pass over rows that share a
    // value. So another must be found, wherever it stands.
    let unfit = candidates
        .iter()
        .copied()
        .find(|column| column.key_hashes.is_none());
    if unfit.is_some() {
        candidates.extend(columns);
    } else if let [first, _, ..] = columns {
        candidates.push(first);
    }

    let key = candidates.into_iter().find(|column| column.could_be_key());
    if let (None, Some(unfit)) = (key, unfit) {
        let name = &unfit.name;
        let file = file.display();
        return Err(Error::of(
            ErrorKind::Input,
            format!("the column `{name}` of {file} does not tell its rows apart"),
            "Give each row its own short value there, or rename the column.",
        ));
    }
    Ok(key.map(|column| column.name.clone()))
}

/// The column with the most text. One named `path` is taken only if there is no other.
fn choose_source(columns: &[ColumnSurvey], file: &Path) -> Result<Text> {
    let longest = columns
        .iter()
        .filter(|column| !column.is_nested && column.can_be_declared())
        .max_by_key(|column| (column.name != "path", column.total_bytes));
    let Some(longest) = longest else {
        let file = file.display();
        return Err(Error::of(
            ErrorKind::Input,
            format!("{file} has no column of text to write a quest around"),
            "Give it a row of headings, in letters and digits, and at least one row of text below.",
        ));
    };
    Ok(longest.name.clone())
}
