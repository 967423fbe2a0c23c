//! The text of files that are not text: PDFs, Word documents, and what a converter reads.

mod ahead;
mod cache;
mod converter;
#[cfg(feature = "documents")]
mod lines;
#[cfg(feature = "documents")]
mod pdf;

use std::path::Path;

use serde::{Deserialize, Serialize};

pub(super) use ahead::read_ahead;
pub use converter::FileConverter;

use super::names::QuestNames;
use super::note::Note;
use super::origin::FileFormat;
use super::{MAX_ITEM_BYTES, Origin, RawRow, ReadOptions, RowSink, too_large};
use crate::value::{Value, text};
use crate::{Error, ErrorKind, Result};

const TRY_A_CONVERTER: &str =
    "Check that it opens. `read_with` in the front matter can name another program to read it.";

/// What could be read of a file.
#[derive(Default, Serialize, Deserialize)]
struct FileText {
    text: String,
    /// A sentence for each part that may be missing from the text.
    gaps: Vec<String>,
}

/// Gives `sink` the whole file as one item.
pub(super) fn read(origin: &Origin, names: &QuestNames, sink: &mut RowSink) -> Result<Vec<Note>> {
    let found = file_text(origin, &origin.name_in(&names.folder), names.reading);
    give_item(found, origin, names, sink)
}

/// Gives `sink` the item of what was `found` in the file.
fn give_item(
    found: Result<FileText>,
    origin: &Origin,
    names: &QuestNames,
    sink: &mut RowSink,
) -> Result<Vec<Note>> {
    let reading = names.reading;
    let place = origin.place();
    let path = origin.name_in(&names.folder);
    let mut notes = Vec::new();
    let row = found.and_then(|found| {
        let mut fields = vec![("path", Value::from(path.as_str()))];
        if found.text.len() > MAX_ITEM_BYTES {
            return Err(too_large());
        } else if !text::is_blank(&found.text) {
            fields.push(("text", found.text.as_str().into()));
            notes.extend(found.gaps.into_iter().map(|gap| Note::remark(&place, gap)));
        } else if !may_lack_text(origin.format, reading) {
            return Err(no_text(origin.format));
        }
        Ok(RawRow {
            key: Some(path.as_str().into()),
            ..names.row(&Value::object(fields))?
        })
    });
    sink(place, row)?;
    Ok(notes)
}

/// `path` leads to the file from the quest's folder.
fn file_text(origin: &Origin, path: &str, reading: &ReadOptions) -> Result<FileText> {
    let file = reading.folder.join(path);
    let cache = reading.text_cache.as_deref();
    if let Some(converter) = &reading.converter {
        let words = converter.words(path)?;
        // The file is among the words, and so is any script that reads it.
        let mut inputs: Vec<_> = words.iter().map(|word| reading.folder.join(word)).collect();
        inputs.push(file);
        return cache::get_or_read(cache, &words, &inputs, || {
            converter.run(&words, reading.folder)
        });
    }
    if origin.format == FileFormat::Image {
        return Ok(FileText::default());
    }
    document_text(&file, origin.format, cache)
}

/// The text of a PDF or a Word file, as reins itself reads it.
fn document_text(file: &Path, format: FileFormat, cache: Option<&Path>) -> Result<FileText> {
    let method = [env!("CARGO_PKG_VERSION").to_owned()];
    cache::get_or_read(cache, &method, &[file.to_owned()], || extract(file, format))
}

fn may_lack_text(format: FileFormat, reading: &ReadOptions) -> bool {
    match format {
        FileFormat::Image => true,
        FileFormat::Pdf => reading.attach == Some("path"),
        _ => false,
    }
}

fn no_text(format: FileFormat) -> Error {
    let help = if format == FileFormat::Pdf {
        "It may be a scan. To go on without it, move it out of the folder. To show it to a model \
         that can see, put `attach: path` in the front matter. To recognise its text, name an OCR \
         program as `read_with`."
    } else {
        "Leave it out, or name a program that can read it as `read_with` in the front matter."
    };
    Error::of(ErrorKind::Input, "it has no text that can be read", help)
}

/// Reads on a thread of its own, so that a file which makes a library panic or spin is named like
/// any other that cannot be read.
#[cfg(feature = "documents")]
fn extract(file: &Path, format: FileFormat) -> Result<FileText> {
    use std::sync::mpsc::{RecvTimeoutError, channel};

    const MAX_FILE_BYTES: u64 = 512 << 20;
    const MAX_SECONDS: u64 = 120;
    const STACK_BYTES: usize = 64 << 20;

    let failed = |error| Error::file("read", file, &error);
    if file.metadata().map_err(failed)?.len() > MAX_FILE_BYTES {
        let cause = format!("it is past the limit of {} MiB", MAX_FILE_BYTES >> 20);
        return Err(Error::of(ErrorKind::Limit, cause, "Split it."));
    }
    let bytes = std::fs::read(file).map_err(failed)?;
    let read = match format {
        FileFormat::Pdf => pdf::read,
        _ => read_word,
    };
    let (sender, receiver) = channel();
    let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
    thread
        .spawn(move || sender.send(read(bytes)).ok())
        .map_err(failed)?;
    match receiver.recv_timeout(std::time::Duration::from_secs(MAX_SECONDS)) {
        Ok(found) => found,
        Err(RecvTimeoutError::Timeout) => {
            Err(unreadable(format!("it was not read in {MAX_SECONDS} s")))
        }
        Err(RecvTimeoutError::Disconnected) => Err(unreadable("reading it failed")),
    }
}

#[cfg(not(feature = "documents"))]
fn extract(_: &Path, _: FileFormat) -> Result<FileText> {
    Err(Error::missing_feature(
        "read a PDF or a Word file",
        "documents",
    ))
}

#[cfg(feature = "documents")]
fn read_word(bytes: Vec<u8>) -> Result<FileText> {
    let document = office_oxide::docx::DocxDocument::from_reader(std::io::Cursor::new(bytes))
        .map_err(|error| unreadable(format!("it cannot be read as a Word document ({error})")))?;
    Ok(FileText {
        text: document.plain_text(),
        gaps: Vec::new(),
    })
}

fn unreadable(cause: impl Into<String>) -> Error {
    Error::of(ErrorKind::Input, cause, TRY_A_CONVERTER)
}
