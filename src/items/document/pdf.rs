//! The text of a PDF: its pages, and then what was filled into its form.

use std::cell::Cell;

use pdfboss_core::form::FormField;
use pdfboss_core::{Document, Immediate, ObjRef, Object, ObjectSource, Stream, block_on};
use pdfboss_text::{FontCache, ReadingOrder, SkippedTextKind};

use super::{FileText, lines, unreadable};
use crate::items::{MAX_ITEM_BYTES, too_large};
use crate::{Error, ErrorKind, Result};

/// How many bytes one page may unpack to. A small file can ask for any number.
const MAX_PAGE_BYTES: usize = 32 << 20;
/// How many texts one page may draw. Each costs hundreds of bytes of memory.
const MAX_PAGE_TEXTS: usize = 500_000;
/// How far from its end a file's end mark may be. Some servers add a page of their own after it.
const MAX_TRAILING_BYTES: usize = 16 << 10;
/// How many pages are named in a sentence.
const MAX_NAMED_PAGES: usize = 12;

/// A document that refuses to unpack more than is left of a page's allowance.
struct MeteredPage<'a> {
    document: &'a Document,
    unpacked: Cell<usize>,
    /// How many of those bytes could begin a text.
    texts: Cell<usize>,
}

impl ObjectSource for MeteredPage<'_> {
    fn get(&self, reference: ObjRef) -> pdfboss_core::Result<Object> {
        self.document.get(reference)
    }

    fn stream_data(&self, stream: &Stream) -> pdfboss_core::Result<Vec<u8>> {
        let refused = || pdfboss_core::Error::Other("the page is too large".to_owned());
        if self.is_exhausted() {
            return Err(refused());
        }
        let data = self.document.stream_data(stream)?;
        self.unpacked.set(self.unpacked.get() + data.len());
        let texts = memchr::memchr2_iter(b'(', b'<', &data).count();
        self.texts.set(self.texts.get() + texts);
        if self.is_exhausted() {
            return Err(refused());
        }
        Ok(data)
    }
}

impl MeteredPage<'_> {
    fn is_exhausted(&self) -> bool {
        self.unpacked.get() > MAX_PAGE_BYTES || self.texts.get() > MAX_PAGE_TEXTS
    }
}

pub(super) fn read(bytes: Vec<u8>) -> Result<FileText> {
    let document = Document::load(bytes).map_err(damaged)?;
    if !has_its_end(document.bytes()) {
        let help = "Download or save it again.";
        return Err(Error::of(ErrorKind::Input, "the file is cut short", help));
    }
    let fonts = FontCache::default();
    let layers = document.oc_state();
    let mut pages = Vec::new();
    let mut length = 0;
    let mut without_text = Vec::new();
    for index in 0..document.flattened_page_count() {
        let number = index + 1;
        let page = document.page(index).map_err(damaged)?;
        let metered = MeteredPage {
            document: &document,
            unpacked: Cell::new(0),
            texts: Cell::new(0),
        };
        let extraction = pdfboss_text::extract_spans_reporting_cached_with(
            Immediate(&metered),
            &page,
            &fonts,
            layers.as_ref(),
            None,
            ReadingOrder::Content,
        );
        let (mut spans, report) = block_on(extraction).map_err(damaged)?;
        if metered.is_exhausted() {
            return Err(unreadable(format!("page {number} is too large to read")));
        }
        // A missing object is nearly always a picture, and viewers show the page without it.
        let mut skipped = report.skipped.iter();
        if let Some(lost) = skipped.find(|lost| lost.kind != SkippedTextKind::XObject) {
            let (part, why) = (lost.kind, &lost.cause);
            return Err(unreadable(format!(
                "on page {number}, {part} cannot be read ({why})"
            )));
        }

        pdfboss_output::retain_spans_on_page(&mut spans, &page);
        let text = lines::text_of(&spans);
        length += text.len();
        if length > MAX_ITEM_BYTES {
            return Err(too_large());
        } else if is_legible(&text) {
            pages.push(text);
        } else {
            without_text.push(number);
        }
    }

    let filled: String = document.form_fields().iter().filter_map(filled).collect();
    pages.extend((!filled.is_empty()).then_some(filled));
    let text = pages.join("\n");
    let mut gaps = Vec::from_iter(describe_gap(&without_text));
    let unknown = text.matches(char::REPLACEMENT_CHARACTER).count();
    if unknown > 0 {
        gaps.push(format!(
            "glyphs that could not be read, and stand as \u{fffd}: {unknown}."
        ));
    }
    Ok(FileText { text, gaps })
}

/// The library makes what it can of a file that lacks its end, and that may be the wrong letters.
fn has_its_end(bytes: &[u8]) -> bool {
    let length = bytes.iter().rposition(|byte| *byte != 0).unwrap_or(0) + 1;
    let tail = bytes.get(length.saturating_sub(MAX_TRAILING_BYTES)..length);
    tail.is_some_and(|tail| memchr::memmem::find(tail, b"%%EOF").is_some())
}

/// Whether most of it is characters. A font that does not say what its glyphs mean gives none.
fn is_legible(text: &str) -> bool {
    let marks = text.chars().filter(|c| !c.is_whitespace());
    let is_unknown = |c: &char| *c == char::REPLACEMENT_CHARACTER || c.is_control();
    marks.clone().count() > 2 * marks.filter(is_unknown).count()
}

/// A field of a form as a line, unless it is empty. Such values are on no page.
fn filled(field: &FormField) -> Option<String> {
    let ticked = field.state().filter(|state| *state != "Off");
    let value =
        (field.text().or(ticked.map(str::to_owned))).unwrap_or_else(|| field.selected().join(", "));
    let label = field.alternate_name.as_ref().unwrap_or(&field.name);
    let is_shown = field.kids.is_empty() && !value.trim().is_empty() && !field.flags.password();
    is_shown.then(|| format!("{label}: {}\n", value.replace('\r', "\n")))
}

fn describe_gap(pages: &[usize]) -> Option<String> {
    let named = pages.iter().take(MAX_NAMED_PAGES).map(usize::to_string);
    let mut list = named.collect::<Vec<_>>().join(", ");
    if pages.len() > MAX_NAMED_PAGES {
        list += &format!(" and {} more", pages.len() - MAX_NAMED_PAGES);
    }
    let which = if pages.len() == 1 { "page" } else { "pages" };
    (!pages.is_empty()).then(|| format!("no text could be read on {which} {list}."))
}

fn damaged(error: pdfboss_core::Error) -> Error {
    match error {
        pdfboss_core::Error::Encrypted => Error::of(
            ErrorKind::Input,
            "it needs a password",
            "Save a copy that opens without one.",
        ),
        other => unreadable(format!("it cannot be read as a PDF ({other})")),
    }
}
