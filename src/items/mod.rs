//! Items from the files that people keep them in, and tables for them to take away.
//!
//! `find` turns paths and globs into `Origin`s, and `read` turns those into items. Each
//! format has a reader, which hands raw rows to a sink. CSV files and worksheets first go through
//! `grid`, which finds the table among titles and footers. A row is then converted to the quest's
//! types, and given its key.

pub mod alike;
mod chunks;
mod convert;
mod copies;
mod date;
mod decode;
mod delimited;
mod document;
mod faults;
mod find;
mod folder_view;
mod glob_walk;
mod grid;
mod groups;
mod json;
mod key;
mod lookup;
mod names;
mod note;
mod number;
mod origin;
pub mod outputs;
mod place;
mod printed;
mod reading;
pub mod returned;
mod spool;
mod tasks;
#[cfg(feature = "xlsx")]
mod workbook;
mod write;
mod yaml;

use std::sync::Arc;

pub use chunks::chunks;
pub use convert::readings as cell_readings;
pub use copies::REPEAT;
pub use document::FileConverter;
pub use find::{expand_glob, find};
pub use folder_view::FolderView;
pub use groups::Groups;
pub use json::Metered;
pub use key::{from_value as key_from, is_usual_key, of as key_of};
pub use lookup::{lookup_table, lookup_text};
pub use origin::Origin;
pub use place::SourcePlace;
pub use printed::printed_rows;
pub use reading::{ColumnsRead, ReadOptions};
pub use spool::RowSpool;
pub use tasks::ticked_keys;
pub use write::{MAX_CELL_LENGTH, TableFormat, TableWriter};

use crate::value::{Object, Text, Value, text};
use crate::{Error, ErrorKind, Result};
use convert::Converter;
use copies::RowCopy;
use decode::{NotText, TextFile};
use faults::Faults;
use names::QuestNames;
use note::Note;
use origin::FileFormat;

/// The size of the largest item.
pub const MAX_ITEM_BYTES: usize = 64 << 20;

/// One row, entry or file, converted to the quest's shape.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SourceItem {
    pub key: Text,
    /// Whether nothing names the item, so that its key is a hash.
    pub is_keyless: bool,
    /// An object. A blank cell is null.
    pub content: Value,
    /// The row with its cells' stored values, where they differ from what a workbook shows.
    /// A Log of release 0.1.0 knows the row by these.
    pub stored: Option<Value>,
    /// Its file, relative to the quest. Empty for a pipe.
    pub file: Text,
    /// Where in the file it is.
    pub place: SourcePlace,
}

/// An item as its file spells it, with its fields under the quest's names.
struct RawRow {
    keys: Arc<[Text]>,
    values: Vec<Value>,
    /// What becomes [`SourceItem::stored`].
    stored: Option<Box<RawRow>>,
    /// The key that its source gives it, unless the quest names a field as `key`.
    key: Option<Text>,
}

/// Takes each row of a file, or what is wrong at that place.
type RowSink<'a> = dyn FnMut(SourcePlace, Result<RawRow>) -> Result<()> + 'a;

/// Gives `each` every item of `origins`, in order, holding only a few at a time. Returns a sentence
/// for each guess at a table's headings, and for the rows and sheets that were left out.
///
/// The error for bad rows comes at the end and names them all, so the caller must be able to take
/// back the items that it was given before the first of them.
pub fn read<'o>(
    origins: impl IntoIterator<Item = &'o Origin>,
    reading: &ReadOptions,
    mut each: impl FnMut(SourceItem) -> Result<()>,
) -> Result<Vec<String>> {
    let names = QuestNames::of_items(reading);
    let mut faults = Faults::default();
    let mut notes = Vec::new();
    for (origin, begun) in document::read_ahead(origins.into_iter(), &names) {
        let file = origin.name_in(&names.folder);
        let read_again = |sink: &mut RowSink| read_rows(origin, &names, sink).map(drop);
        let mut converter = Converter::new(reading.shape, &read_again);
        let is_piped = file.is_empty();
        let sink: &mut RowSink = &mut |place, row| {
            let mut take = |copy: Result<RowCopy>| {
                let item = match copy {
                    Ok(copy) => to_item(copy, &file, &place, &mut converter, reading),
                    Err(fault) => Err(vec![fault]),
                };
                match item {
                    Ok(item) if faults.is_empty() => each(item)?,
                    // After the first fault, rows are read only to find the others.
                    Ok(_) => {}
                    Err(found) => faults.add(&place, found),
                }
                Ok(())
            };
            match row {
                Ok(row) => copies::make(row, reading, is_piped, &mut take),
                Err(fault) => take(Err(fault)),
            }
        };
        let found = match begun {
            Some(begun) => begun.finish(origin, &names, sink)?,
            None => read_rows(origin, &names, sink)?,
        };
        notes.extend(found.iter().map(Note::to_string));
    }
    faults.into_result().map(|()| notes)
}

fn to_item(
    RowCopy { mut row, suffix }: RowCopy,
    file: &Text,
    place: &SourcePlace,
    converter: &mut Converter,
    reading: &ReadOptions,
) -> Result<SourceItem, Vec<Error>> {
    let stored = row
        .stored
        .take()
        .filter(|stored| stored.keys != row.keys || stored.values != row.values);
    let given_key = row.key.take();
    let mut converted = |mut row: RawRow| converter.convert(&mut row).map(|()| row.into_value());
    let content = converted(row)?;
    // Stored values that do not fit the shape were never scanned.
    let stored = stored
        .and_then(|stored| converted(*stored).ok())
        .filter(|stored| *stored != content);
    let (key, is_keyless) =
        copies::key_of(&content, given_key, &suffix, reading).map_err(|fault| vec![fault])?;
    Ok(SourceItem {
        key,
        is_keyless,
        content,
        stored,
        file: file.clone(),
        place: place.clone(),
    })
}

impl RawRow {
    fn cell_mut(&mut self, name: &str) -> Option<&mut Value> {
        let position = self.keys.iter().position(|key| key == name)?;
        self.values.get_mut(position)
    }

    fn into_value(self) -> Value {
        Object::new(self.keys, self.values).into()
    }
}

/// Gives `sink` the rows of one file.
fn read_rows(origin: &Origin, names: &QuestNames, sink: &mut RowSink) -> Result<Vec<Note>> {
    let read_text = match origin.format {
        #[cfg(feature = "xlsx")]
        FileFormat::Workbook => return workbook::read(origin, names, sink),
        #[cfg(not(feature = "xlsx"))]
        FileFormat::Workbook => {
            let error = Error::missing_feature("read a workbook", "xlsx");
            return Err(origin.place().locate(error));
        }
        FileFormat::Spool => return spool::read(origin, names, sink),
        FileFormat::Delimited => delimited::read,
        FileFormat::Json | FileFormat::JsonLines => json::read,
        FileFormat::Yaml => yaml::read,
        FileFormat::Plain if names.reading.has_task_lists => tasks::read,
        FileFormat::Plain if names.reading.converter.is_none() => read_plain,
        FileFormat::Plain | FileFormat::Pdf | FileFormat::Word | FileFormat::Image => {
            return document::read(origin, names, sink);
        }
    };
    match TextFile::check(origin, names.reading.encoding)? {
        Ok(file) => read_text(&file, names, sink),
        Err(NotText { line, fault }) => {
            sink(origin.place().line(line), Err(fault))?;
            Ok(Vec::new())
        }
    }
}

/// Gives `sink` the whole file as one item.
fn read_plain(file: &TextFile, names: &QuestNames, sink: &mut RowSink) -> Result<Vec<Note>> {
    let path = file.origin.name_in(&names.folder);
    let row = |text: &str| {
        let fields = [("path", path.as_str().into()), ("text", text.into())];
        Ok(RawRow {
            key: Some(path.as_str().into()),
            ..names.row(&Value::object(fields))?
        })
    };
    let row = file.open()?.read_normalized(too_large).and_then(|text| {
        // Amid other line endings, a lone CR is a terminal's and ends no line.
        if text.contains('\n') || !text.contains('\r') {
            return row(&text);
        }
        Ok(RawRow {
            stored: Some(Box::new(row(&text)?)),
            ..row(&text.replace('\r', "\n"))?
        })
    });
    sink(file.origin.place(), row)?;
    Ok(Vec::new())
}

fn too_large() -> Error {
    Error::of(
        ErrorKind::Limit,
        format!("the item is past the limit of {} MiB", MAX_ITEM_BYTES >> 20),
        "Split it into smaller items.",
    )
}

/// Whether a cell is null, or only white space.
fn is_blank(cell: &Value) -> bool {
    cell.is_null() || cell.as_text().is_some_and(text::is_blank)
}
