//! One file or pipe of items: its format, and its name as seen from the quest.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use tempfile::{NamedTempFile, TempPath};

use super::{FolderView, MAX_ITEM_BYTES, ReadOptions, SourcePlace, decode, too_large};
use crate::{Error, ErrorKind, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum FileFormat {
    Delimited,
    Workbook,
    Json,
    JsonLines,
    Yaml,
    /// The whole file is one item.
    Plain,
    Pdf,
    Word,
    Image,
    /// What a [`RowSpool`](super::RowSpool) wrote.
    Spool,
}

/// One file of items.
#[derive(Debug)]
pub struct Origin {
    path: PathBuf,
    /// What a pipe held, since a file may have to be read twice.
    copy: Option<TempPath>,
    pub(super) format: FileFormat,
    /// Why a source has no rows to give for now.
    pub(super) not_yet: Option<Box<str>>,
    /// As it was when the file was found, and so before it is read.
    pub stamp: FileStamp,
}

/// What tells whether a file has changed, short of reading it.
#[derive(Clone, Copy, Debug, Default)]
pub struct FileStamp {
    /// In bytes.
    pub size: u64,
    /// When it was last written, if the system says.
    pub modified: Option<SystemTime>,
}

impl Origin {
    /// The file at `path`, in the format that its name's ending gives.
    pub fn file(path: &Path) -> Result<Self> {
        let unreadable = |error| Error::file("read", path, &error);
        let metadata = path.metadata().map_err(unreadable)?;
        if metadata.is_dir() {
            let help = format!(
                "To take each file in it, name \"{}\".",
                path.join("*").display()
            );
            return Err(Error::of(
                ErrorKind::Usage,
                format!("{} is a folder", path.display()),
                help,
            ));
        }
        if !metadata.is_file() {
            return Self::piped(path, File::open(path).map_err(unreadable)?);
        }
        let ending = path.extension().unwrap_or_default().to_string_lossy();
        let format = match ending.to_lowercase().as_str() {
            "csv" | "tsv" | "tab" | "psv" => FileFormat::Delimited,
            "xlsx" | "xlsm" => FileFormat::Workbook,
            "json" => FileFormat::Json,
            "jsonl" | "ndjson" => FileFormat::JsonLines,
            "yaml" | "yml" => FileFormat::Yaml,
            "pdf" => FileFormat::Pdf,
            "docx" => FileFormat::Word,
            "png" | "jpg" | "jpeg" | "gif" | "webp" | "bmp" | "tif" | "tiff" | "heic" | "avif" => {
                FileFormat::Image
            }
            ending @ ("xls" | "xlsb" | "ods" | "numbers") => {
                let cause = format!(
                    "{} is a .{ending} spreadsheet, which reins does not read",
                    path.display()
                );
                return Err(Error::of(
                    ErrorKind::Input,
                    cause,
                    "Save it as .xlsx or .csv.",
                ));
            }
            _ => FileFormat::Plain,
        };
        Ok(Self {
            path: path.to_owned(),
            copy: None,
            format,
            not_yet: None,
            stamp: FileStamp {
                size: metadata.len(),
                modified: metadata.modified().ok(),
            },
        })
    }

    /// What a pipe holds, in the format that its first characters give.
    pub(crate) fn piped(name: &Path, pipe: impl Read) -> Result<Self> {
        let failed = |error| Error::file("keep a temporary copy of", name, &error);
        let (mut file, copy) = NamedTempFile::new().map_err(failed)?.into_parts();
        let mut origin = Self {
            path: name.to_owned(),
            copy: Some(copy),
            format: FileFormat::Json,
            not_yet: None,
            stamp: FileStamp::default(),
        };
        let mut pipe = BufReader::with_capacity(1 << 16, pipe);
        // The length so far of the line that is being copied.
        let mut line_bytes = 0;
        loop {
            let block = pipe.fill_buf().map_err(failed)?;
            let length = block.len();
            if length == 0 {
                break;
            }
            file.write_all(block).map_err(failed)?;
            let was_short = line_bytes <= MAX_ITEM_BYTES;
            line_bytes = match memchr::memrchr2(b'\n', b'\r', block) {
                Some(line_end) => length - line_end - 1,
                None => line_bytes + length,
            };
            pipe.consume(length);

            // A line with no end would fill the disk. Only an array holds many items on one.
            let has_passed_the_limit = was_short && line_bytes > MAX_ITEM_BYTES;
            if has_passed_the_limit && origin.apparent_format()? != FileFormat::Json {
                return Err(SourcePlace::file(name.to_string_lossy()).locate(too_large()));
            }
        }
        origin.format = origin.apparent_format()?;
        Ok(origin)
    }

    pub(super) fn spooled(name: &str, rows: TempPath) -> Self {
        Self {
            path: name.into(),
            copy: Some(rows),
            format: FileFormat::Spool,
            not_yet: None,
            stamp: FileStamp::default(),
        }
    }

    fn apparent_format(&self) -> Result<FileFormat> {
        Ok(match decode::start(self)?.as_slice() {
            // A zip archive.
            [b'P', b'K', 3, 4, ..] => FileFormat::Workbook,
            [b'[', ..] | [b'{', b'\r' | b'\n', ..] => FileFormat::Json,
            [b'{', ..] => FileFormat::JsonLines,
            [b'-', b' ' | b'\r' | b'\n', ..] | [b'-', b'-', b'-', ..] => FileFormat::Yaml,
            _ => FileFormat::Delimited,
        })
    }

    /// Where the file is; none for a pipe.
    pub fn path(&self) -> Option<&Path> {
        self.copy.is_none().then_some(&self.path)
    }

    /// Whether a row that it lacks is gone, and not merely still to come.
    pub fn is_complete(&self) -> bool {
        self.not_yet.is_none()
    }

    /// Whether the file is one text, and not a table or a list of rows.
    pub fn is_one_text(&self, reading: &ReadOptions) -> bool {
        match self.format {
            FileFormat::Plain => !reading.has_task_lists,
            FileFormat::Pdf | FileFormat::Word | FileFormat::Image => true,
            _ => false,
        }
    }

    /// Whether the file is an Excel workbook.
    pub fn is_workbook(&self) -> bool {
        self.format == FileFormat::Workbook
    }

    pub(super) fn has_ending(&self, ending: &str) -> bool {
        self.path
            .extension()
            .is_some_and(|own| own.eq_ignore_ascii_case(ending))
    }

    pub(super) fn open(&self) -> Result<File> {
        File::open(self.copy.as_deref().unwrap_or(&self.path))
            .map_err(|error| self.unreadable(&error))
    }

    pub(super) fn unreadable(&self, error: &io::Error) -> Error {
        Error::file("read", &self.path, error)
    }

    pub(super) fn place(&self) -> SourcePlace {
        let path = self.path.strip_prefix(".").unwrap_or(&self.path);
        SourcePlace::file(path.to_string_lossy())
    }

    /// How the Log names this file for a quest in `folder`. A pipe has no name.
    pub fn name_in(&self, folder: &FolderView) -> crate::value::Text {
        if self.format == FileFormat::Spool {
            return self.path.to_string_lossy().as_ref().into();
        }
        let name = self.path().map(|path| folder.way_to(path));
        name.unwrap_or_default().into()
    }

    /// The way from `folder` to this file, with `/` between its parts on every system.
    pub fn relative_to(&self, folder: &Path) -> String {
        FolderView::of(folder).way_to(&self.path)
    }
}
