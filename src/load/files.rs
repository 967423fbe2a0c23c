//! Reads a document, and the files that it names, from disk.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use super::reading::list_reading;
use crate::diagnostic::{Built, Source};
use crate::items::{self, ReadOptions};
use crate::program::{Bundle, Files, ReadAs};
use crate::syntax::{self, MAX_BYTES};
use crate::{Error, ErrorKind, Result};

/// The text of `reader` in UTF-8, whichever Unicode encoding its byte order mark names.
pub fn decoded(reader: impl Read) -> impl BufRead {
    let decoder = encoding_rs_io::DecodeReaderBytesBuilder::new()
        .utf8_passthru(true)
        .strip_bom(true)
        .build(reader);
    BufReader::new(decoder)
}

/// The folder that holds the file at `path`. It is `.` for a bare name.
pub fn folder_of(path: &Path) -> &Path {
    match path.parent() {
        Some(folder) if !folder.as_os_str().is_empty() => folder,
        _ => Path::new("."),
    }
}

/// The document at `path`, and the folder that its other files are in.
pub fn read_document(path: &Path) -> Result<(Source, Folder)> {
    let source = read_source(path)?.into_result()?;
    Ok((source, Folder(folder_of(path).to_owned())))
}

/// The text at `path`. A file that is too large is not read to its end, and gives a finding.
pub fn read_source(path: &Path) -> Result<Built<Source>> {
    let name = path.display().to_string();
    let cannot_read = |error| Error::file("read", path, &error);

    let file = File::open(path).map_err(cannot_read)?;
    let size = file.metadata().map_or(0, |metadata| metadata.len());
    let mut bytes = Vec::with_capacity(size.min(MAX_BYTES as u64) as usize + 1);
    let mut limited = decoded(file).take(MAX_BYTES as u64 + 1);
    limited.read_to_end(&mut bytes).map_err(cannot_read)?;
    if bytes.len() > MAX_BYTES {
        return Ok(syntax::too_large(name));
    }

    let text = str::from_utf8(&bytes)
        .map_err(|error| cannot_read(io::Error::new(io::ErrorKind::InvalidData, error)))?;
    let source = Source {
        name,
        text: text.into(),
    };
    Ok(Built::ok(source))
}

/// A document's folder, where its siblings and its `reads` files are.
pub struct Folder(pub PathBuf);

impl Files for Folder {
    fn read(&self, path: &str, how: ReadAs) -> Result<Option<String>> {
        self.read_as(path, how, &ReadOptions::new(&self.0))
    }

    fn read_list(&self, path: &str, how: ReadAs, bundle: &Bundle) -> Result<Option<String>> {
        self.read_as(path, how, &list_reading(bundle, &self.0))
    }
}

impl Folder {
    fn read_as(&self, path: &str, how: ReadAs, reading: &ReadOptions) -> Result<Option<String>> {
        let path = self.0.join(path);
        if !path.is_file() {
            return Ok(None);
        }
        let metadata = path
            .metadata()
            .map_err(|error| Error::file("read", &path, &error))?;
        if metadata.len() > MAX_BYTES as u64 {
            return Err(too_large(&path));
        }

        match how {
            ReadAs::Table => Ok(Some(items::lookup_table(&path, reading)?.to_json())),
            ReadAs::Text => {
                let text = items::lookup_text(&path, reading)?;
                // UTF-16 can grow as it is decoded.
                if text.len() > MAX_BYTES {
                    return Err(too_large(&path));
                }
                Ok(Some(text))
            }
        }
    }
}

fn too_large(path: &Path) -> Error {
    Error::of(
        ErrorKind::Limit,
        format!("{} is over the limit of 16 MiB", path.display()),
        "Make it smaller.",
    )
}
