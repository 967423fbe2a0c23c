//! A file's bytes as text.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};

use super::origin::{Format, Origin};
use super::{MAX_ITEM_BYTES, too_large};
use crate::{Error, Result};

const BLOCK: usize = 64 << 10;

/// A file read as UTF-8. Its errors do not name the file: the caller knows the place.
pub struct Decoded {
    pub bytes: BufReader<DecodeReaderBytes<File, Vec<u8>>>,
    pub encoding: &'static Encoding,
}

pub fn open(origin: &Origin) -> Result<Decoded> {
    let mut file = origin.open()?;
    let encoding = encoding_of(&file, origin.format).and_then(|encoding| file.rewind().map(|()| encoding));
    let encoding = encoding.map_err(|error| origin.unreadable(&error))?;
    let mut decoder = DecodeReaderBytesBuilder::new();
    decoder.encoding(Some(encoding).filter(|encoding| *encoding != UTF_8)).utf8_passthru(true).strip_bom(true);
    Ok(Decoded { bytes: BufReader::with_capacity(BLOCK, decoder.build(file)), encoding })
}

fn encoding_of(file: &File, format: Format) -> io::Result<&'static Encoding> {
    let mut file = BufReader::with_capacity(BLOCK, file);
    if let Some((encoding, _)) = Encoding::for_bom(file.fill_buf()?) {
        return Ok(encoding);
    }
    // JSON and YAML are Unicode by definition.
    if !matches!(format, Format::Delimited | Format::Plain) {
        return Ok(UTF_8);
    }
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    // The detector is slow on anything but ASCII, and two blocks of that are plenty.
    let mut telling_blocks = 0;
    while telling_blocks < 2 && !file.fill_buf()?.is_empty() {
        telling_blocks += usize::from(detector.feed(file.buffer(), false));
        file.consume(BLOCK);
    }
    Ok(detector.guess(None, Utf8Detection::Allow))
}

/// The file's first characters that are not white space.
pub fn start(origin: &Origin) -> Result<Vec<u8>> {
    let mut start = Vec::new();
    open(origin)?.bytes.take(BLOCK as u64).read_to_end(&mut start).map_err(|error| origin.unreadable(&error))?;
    Ok(start.trim_ascii_start().to_vec())
}

impl Decoded {
    /// The next line, without its LF, CRLF or CR.
    pub fn line(&mut self) -> Result<Option<String>> {
        let mut line = Vec::new();
        loop {
            let block = self.bytes.fill_buf().map_err(failed)?;
            if block.is_empty() && line.is_empty() {
                return Ok(None);
            }
            let (taken, rest) = block.split_at(memchr::memchr2(b'\n', b'\r', block).unwrap_or(block.len()));
            let (is_last, ending) = (block.is_empty(), rest.first().copied());
            line.extend_from_slice(taken);
            let used = taken.len() + usize::from(ending.is_some());
            self.bytes.consume(used);
            if line.len() > MAX_ITEM_BYTES {
                return Err(too_large());
            }
            if ending == Some(b'\r') && self.bytes.fill_buf().map_err(failed)?.starts_with(b"\n") {
                self.bytes.consume(1);
            }
            if is_last || ending.is_some() {
                return self.text(line).map(Some);
            }
        }
    }

    /// All of the text, with LF for CRLF.
    pub fn whole(mut self, past_the_limit: fn() -> Error) -> Result<String> {
        let mut bytes = Vec::new();
        self.bytes.by_ref().take(MAX_ITEM_BYTES as u64 + 1).read_to_end(&mut bytes).map_err(failed)?;
        if bytes.len() > MAX_ITEM_BYTES {
            return Err(past_the_limit());
        }
        Ok(self.text(bytes)?.replace("\r\n", "\n"))
    }

    fn text(&self, bytes: Vec<u8>) -> Result<String> {
        let text = String::from_utf8(bytes).map_err(|_| not_text(self.encoding))?;
        check(&text, self.encoding).map(|()| text)
    }
}

/// Refuses binary data, and the mark that the decoder leaves for bytes that it could not read.
pub fn check(text: &str, encoding: &'static Encoding) -> Result<()> {
    if text.contains('\0') {
        let help = "Save it as UTF-8 text. The text of a PDF or Word file must be taken out of it first.";
        return Err(Error::new("this is not text: it holds a zero byte", help));
    }
    if encoding != UTF_8 && text.contains(char::REPLACEMENT_CHARACTER) { Err(not_text(encoding)) } else { Ok(()) }
}

fn not_text(encoding: &'static Encoding) -> Error {
    Error::new(format!("some bytes are not {} text", encoding.name()), "Save the file as UTF-8.")
}

fn failed(error: io::Error) -> Error {
    Error::new(format!("reading failed: {error}"), "Check the file, then run the command again.")
}
