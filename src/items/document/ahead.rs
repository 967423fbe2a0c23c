//! Reading the next few PDFs and Word files on other cores.
//!
//! A program that is named as `read_with` still gets one file at a time. It may write to a fixed
//! path, or refuse to run twice, as office suites do.

use std::collections::VecDeque;
use std::num::NonZeroUsize;
use std::thread::{self, JoinHandle};

use super::{FileText, document_text, give_item, unreadable};
use crate::Result;
use crate::items::names::QuestNames;
use crate::items::note::Note;
use crate::items::origin::FileFormat;
use crate::items::{Origin, RowSink};

/// Each of these files and its text is in memory.
const MAX_AT_ONCE: usize = 8;

/// A file whose text is being read on a thread of its own.
pub struct BegunText(JoinHandle<Result<FileText>>);

/// Gives `origins` in order, each with its text if the reading of that has begun.
pub fn read_ahead<'o>(
    mut origins: impl Iterator<Item = &'o Origin>,
    names: &QuestNames,
) -> impl Iterator<Item = (&'o Origin, Option<BegunText>)> {
    // More than the cores, so that none is idle while a long file is awaited.
    let cores = thread::available_parallelism().map_or(1, NonZeroUsize::get);
    let at_once = MAX_AT_ONCE.min(2 * cores);
    let mut coming = VecDeque::new();
    std::iter::from_fn(move || {
        for origin in origins.by_ref().take(at_once - coming.len()) {
            coming.push_back((origin, BegunText::of(origin, names)));
        }
        coming.pop_front()
    })
}

impl BegunText {
    fn of(origin: &Origin, names: &QuestNames) -> Option<Self> {
        let reading = names.reading;
        let format = origin.format;
        if !matches!(format, FileFormat::Pdf | FileFormat::Word) || reading.converter.is_some() {
            return None;
        }
        let file = reading.folder.join(origin.name_in(&names.folder).as_str());
        let cache = reading.text_cache.clone();
        let read = move || document_text(&file, format, cache.as_deref());
        thread::Builder::new().spawn(read).ok().map(Self)
    }

    /// Waits for the text, and gives `sink` the whole file as one item.
    pub(in crate::items) fn finish(
        self,
        origin: &Origin,
        names: &QuestNames,
        sink: &mut RowSink,
    ) -> Result<Vec<Note>> {
        let found = self.0.join();
        let found = found.unwrap_or_else(|_| Err(unreadable("reading it failed")));
        give_item(found, origin, names, sink)
    }
}
