//! Reads lines a block at a time.

use std::io::{self, BufRead, Read};
use std::path::Path;

use crate::cli::input::{self, MAX_LINE_BYTES};
use crate::{Error, Result};

/// How much is read at once, unless a line is longer.
const BLOCK_BYTES: usize = 1 << 20;

/// The input as blocks of whole lines. A block is what has arrived, so a caller who writes one line
/// and waits has a block of one line.
pub struct LineBlocks<'p> {
    path: &'p Path,
    reader: Box<dyn BufRead>,
    buffer: Vec<u8>,
    /// How much of the buffer the last block took.
    given: usize,
    /// How much of the buffer has been read into.
    filled: usize,
    /// A terminal can be read again after its end.
    has_ended: bool,
}

impl<'p> LineBlocks<'p> {
    pub fn open(path: &'p Path) -> Result<Self> {
        Ok(Self {
            path,
            reader: input::open(path)?,
            buffer: vec![0; BLOCK_BYTES],
            given: 0,
            filled: 0,
            has_ended: false,
        })
    }

    /// The next lines, with their endings. There are none at the end of the input.
    pub fn next_lines(&mut self) -> Result<Vec<&[u8]>> {
        self.buffer.copy_within(self.given..self.filled, 0);
        self.filled -= self.given;
        self.given = self.read_to_line_end()?;

        let mut rest = &self.buffer[..self.given];
        let mut lines = Vec::new();
        while !rest.is_empty() {
            let length = memchr::memchr(b'\n', rest).map_or(rest.len(), |end| end + 1);
            if length >= MAX_LINE_BYTES {
                return Err(self.too_long());
            }
            lines.extend(rest.split_off(..length));
        }
        Ok(lines)
    }

    /// Reads until the buffer holds a whole line, and returns where its last whole line ends.
    fn read_to_line_end(&mut self) -> Result<usize> {
        while !self.has_ended {
            let start = self.filled;
            if start >= MAX_LINE_BYTES {
                return Err(self.too_long());
            }
            if start == self.buffer.len() {
                self.buffer.resize(start + BLOCK_BYTES, 0);
            }
            let count = match self.reader.read(&mut self.buffer[start..]) {
                Ok(count) => count,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                Err(error) => return Err(Error::file("read", input::name(self.path), &error)),
            };
            self.filled += count;
            self.has_ended = count == 0;
            if let Some(end) = memchr::memrchr(b'\n', &self.buffer[start..self.filled]) {
                return Ok(start + end + 1);
            }
        }
        Ok(self.filled)
    }

    fn too_long(&self) -> Error {
        input::too_long(self.path, "a line", MAX_LINE_BYTES)
    }
}
