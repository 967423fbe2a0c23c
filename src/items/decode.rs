//! A file's bytes as text. An encoding is never guessed: it is Unicode, or the one that the user
//! named.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};

use encoding_rs::{DecoderResult, Encoding, UTF_8};
use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};

use super::origin::Origin;
use super::{MAX_ITEM_BYTES, too_large};
use crate::{Error, ErrorKind, Result};

const BLOCK: usize = 64 << 10;

/// A file whose bytes were all found to be text in one encoding.
pub struct TextFile<'a> {
    pub origin: &'a Origin,
    encoding: &'static Encoding,
}

/// The first thing in a file that is not text.
pub struct NotText {
    /// Counted from 1.
    pub line: usize,
    pub fault: Error,
}

impl<'a> TextFile<'a> {
    /// Checks the whole file. The `named` encoding is for a file that has no byte-order mark and is
    /// not UTF-8, since one setting serves all of a quest's files.
    ///
    /// The outer error is a file that cannot be read, and the inner one a file that is not text.
    pub fn check(
        origin: &'a Origin,
        named: Option<&'static Encoding>,
    ) -> Result<Result<Self, NotText>> {
        let check_as = |encoding| {
            let found =
                first_fault(origin.open()?, encoding).map_err(|error| origin.unreadable(&error))?;
            Ok(found.map_or(Ok(Self { origin, encoding }), Err))
        };
        match named {
            None => check_as(UTF_8),
            // The bytes of these can pass for UTF-8.
            Some(named) if !named.is_ascii_compatible() => check_as(named),
            Some(named) => match check_as(UTF_8)? {
                Ok(file) => Ok(Ok(file)),
                Err(_) => check_as(named),
            },
        }
    }

    /// Reads the file from its start.
    pub fn open(&self) -> Result<Decoded> {
        let mut decoder = DecodeReaderBytesBuilder::new();
        decoder.encoding(Some(self.encoding).filter(|encoding| *encoding != UTF_8));
        decoder
            .bom_override(true)
            .utf8_passthru(true)
            .strip_bom(true);
        Ok(Decoded {
            bytes: BufReader::with_capacity(BLOCK, decoder.build(self.origin.open()?)),
        })
    }
}

/// Decodes all of `file`, by its byte-order mark or else as `encoding`.
fn first_fault(file: File, encoding: &'static Encoding) -> io::Result<Option<NotText>> {
    let mut file = BufReader::with_capacity(BLOCK, file);
    let mut decoder = encoding.new_decoder();
    let mut lines = LineCounter::default();
    let mut buffer = [0; 8 << 10];
    loop {
        let block = file.fill_buf()?;
        let is_end = block.is_empty();
        let (outcome, read, written) =
            decoder.decode_to_utf8_without_replacement(block, &mut buffer, is_end);
        let text = &buffer[..written];
        let zero = memchr::memchr(0, text);
        lines.count(&text[..zero.unwrap_or(written)]);
        let is_malformed = matches!(outcome, DecoderResult::Malformed(..));
        if zero.is_some() || is_malformed {
            let is_binary =
                zero.is_some() || (decoder.encoding().is_ascii_compatible() && block.contains(&0));
            let fault = if is_binary {
                binary()
            } else {
                malformed(decoder.encoding())
            };
            return Ok(Some(NotText {
                line: lines.ended + 1,
                fault,
            }));
        }
        if is_end {
            return Ok(None);
        }
        file.consume(read);
    }
}

/// Counts the lines that LF, CRLF or CR has ended, in text that comes a block at a time.
#[derive(Default)]
struct LineCounter {
    ended: usize,
    last_byte: u8,
}

impl LineCounter {
    fn count(&mut self, block: &[u8]) {
        let before = |at: usize| at.checked_sub(1).map_or(self.last_byte, |at| block[at]);
        let endings = memchr::memchr2_iter(b'\n', b'\r', block);
        self.ended += endings
            .filter(|at| block[*at] == b'\r' || before(*at) != b'\r')
            .count();
        self.last_byte = block.last().copied().unwrap_or(self.last_byte);
    }
}

fn binary() -> Error {
    let help = "Save it as UTF-8 text, or for UTF-16 put `encoding: utf-16` in the front matter. \
                For another kind of file, name a program that reads it as `read_with`.";
    Error::of(
        ErrorKind::Input,
        "this is not text: it holds a zero byte",
        help,
    )
}

fn malformed(encoding: &'static Encoding) -> Error {
    let help = "Save the file as UTF-8, or name its encoding in the front matter, as in \
                `encoding: windows-1252` \
                (for `scan` and `init`, --encoding).";
    Error::of(
        ErrorKind::Input,
        format!("some bytes are not {} text", encoding.name()),
        help,
    )
}

/// The file's first characters that are not white space, which need not be text.
pub fn start(origin: &Origin) -> Result<Vec<u8>> {
    let mut start = Vec::new();
    let unchecked = TextFile {
        origin,
        encoding: UTF_8,
    };
    unchecked
        .open()?
        .bytes
        .take(BLOCK as u64)
        .read_to_end(&mut start)
        .map_err(|error| origin.unreadable(&error))?;
    Ok(start.trim_ascii_start().to_vec())
}

/// A file read as UTF-8. Its errors do not name the file: the caller knows the place.
pub struct Decoded {
    pub bytes: BufReader<DecodeReaderBytes<File, Vec<u8>>>,
}

impl Decoded {
    /// The next line, without its LF, CRLF or CR.
    pub fn line(&mut self) -> Result<Option<String>> {
        let mut line = Vec::new();
        loop {
            let block = self.bytes.fill_buf().map_err(read_error)?;
            let is_last = block.is_empty();
            if is_last && line.is_empty() {
                return Ok(None);
            }
            let line_end = memchr::memchr2(b'\n', b'\r', block).unwrap_or(block.len());
            let (taken, rest) = block.split_at(line_end);
            let ending = rest.first().copied();
            line.extend_from_slice(taken);
            let used = taken.len() + usize::from(ending.is_some());
            self.bytes.consume(used);
            if line.len() > MAX_ITEM_BYTES {
                return Err(too_large());
            }
            if ending == Some(b'\r')
                && self
                    .bytes
                    .fill_buf()
                    .map_err(read_error)?
                    .starts_with(b"\n")
            {
                self.bytes.consume(1);
            }
            if is_last || ending.is_some() {
                let line = String::from_utf8(line).map_err(|_| malformed(UTF_8))?;
                // Files that were joined each bring their own byte-order mark.
                return Ok(Some(match line.strip_prefix('\u{feff}') {
                    Some(rest) => rest.to_owned(),
                    None => line,
                }));
            }
        }
    }

    /// All of the text, with LF for CRLF.
    pub fn read_normalized(self, too_large_error: fn() -> Error) -> Result<String> {
        self.read_verbatim(too_large_error)
            .map(|text| text.replace("\r\n", "\n"))
    }

    /// All of the text, as it is.
    pub fn read_verbatim(self, too_large_error: fn() -> Error) -> Result<String> {
        let mut bytes = Vec::new();
        self.bytes
            .take(MAX_ITEM_BYTES as u64 + 1)
            .read_to_end(&mut bytes)
            .map_err(read_error)?;
        if bytes.len() > MAX_ITEM_BYTES {
            return Err(too_large_error());
        }
        String::from_utf8(bytes).map_err(|_| malformed(UTF_8))
    }
}

fn read_error(error: io::Error) -> Error {
    Error::of(
        ErrorKind::Io,
        format!("reading failed: {error}"),
        "Check the file, then run the command again.",
    )
}
