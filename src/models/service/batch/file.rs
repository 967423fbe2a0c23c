//! A batch's requests, gathered on disk so that its size does not matter to memory.

use std::fs::File;
use std::io::{self, Cursor, Read, Seek, Write};

use futures_util::stream;
use reqwest::header::CONTENT_LENGTH;
use reqwest::{Body, RequestBuilder};

use super::{BatchFailure, BatchLayout};
use crate::{Error, Result};

const CHUNK_BYTES: u64 = 64 << 10;

/// The requests of one batch, as its vendor wants them. The file has no name, so not even a kill
/// leaves it behind.
pub struct BatchFile {
    label: String,
    layout: &'static BatchLayout,
    file: File,
    requests: u64,
    written: u64,
}

impl BatchFile {
    pub fn new(label: &str, layout: &'static BatchLayout) -> Result<Self> {
        Ok(Self {
            label: label.to_owned(),
            layout,
            file: tempfile::tempfile().map_err(unwritable)?,
            requests: 0,
            written: 0,
        })
    }

    pub fn label(&self) -> &str {
        &self.label
    }

    /// Its size when it is sent.
    pub fn bytes(&self) -> u64 {
        let [_, _, closing] = self.layout.framing;
        self.written + closing.len() as u64
    }

    /// Whether the vendor's limits leave room for `entry`.
    pub fn has_room_for(&self, entry: &str) -> bool {
        let added = self.lead().len() + entry.len();
        self.requests < self.layout.max_requests
            && self.bytes() + added as u64 <= self.layout.max_bytes
    }

    pub fn push(&mut self, entry: &str) -> Result<()> {
        let piece = [self.lead(), entry].concat();
        self.file.write_all(piece.as_bytes()).map_err(unwritable)?;
        self.written += piece.len() as u64;
        self.requests += 1;
        Ok(())
    }

    /// What comes before the next request.
    fn lead(&self) -> &'static str {
        let [opening, separator, _] = self.layout.framing;
        if self.requests == 0 {
            opening
        } else {
            separator
        }
    }

    /// Gives `request` a body of `before`, this file and `after`.
    pub(super) fn attach(
        &self,
        request: RequestBuilder,
        before: String,
        after: String,
    ) -> Result<RequestBuilder, BatchFailure> {
        let length = self.bytes() + (before.len() + after.len()) as u64;
        let file = self
            .file
            .try_clone()
            .and_then(|mut file| file.rewind().map(|()| file));
        let file = file.map_err(|error| BatchFailure::Fatal(unwritable(error)))?;
        let [_, _, closing] = self.layout.framing;
        let mut whole = Cursor::new(before)
            .chain(file)
            .chain(closing.as_bytes())
            .chain(Cursor::new(after));
        let chunks = std::iter::from_fn(move || {
            let mut chunk = Vec::new();
            match whole.by_ref().take(CHUNK_BYTES).read_to_end(&mut chunk) {
                Ok(0) => None,
                read => Some(read.map(|_| chunk)),
            }
        });
        let body = Body::wrap_stream(stream::iter(chunks));
        Ok(request.header(CONTENT_LENGTH, length).body(body))
    }
}

fn unwritable(error: io::Error) -> Error {
    Error::file("write a batch in", &std::env::temp_dir(), &error)
}
