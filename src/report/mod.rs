//! A Log as one offline HTML page.
//!
//! The page opens with a summary that needs no script: `summary` gathers the values, and
//! `web/templates/report.html` lays them out. Every item's story follows as data in `batches`.

mod attachments;
mod batches;
mod summary;

use std::io::Write;
use std::path::Path;

use minijinja::value::merge_maps;
use minijinja::{Value, context};

use crate::log::{Browsing, Log};
use crate::page::assets::{PageCode, web_files};
use crate::page::leaves::TextCutter;
use crate::page::story::{ReadItem, StoryContext};
use crate::page::{overview, templates};
use crate::runner::Records;
use crate::syntax::Locale;
use crate::{Error, Result};
use attachments::AttachmentWriter;
use batches::BatchWriter;

/// Every report says this in its first line, by which it is known from other files.
const SIGNATURE: &str = "Written by reins report";

const SCRIPTS: &[&str] = web_files!("script/report": "store.js", "main.js");
const STYLES: &[&str] = web_files!("style": "report.css");

/// The most characters of one text in a story.
const MAX_TEXT_CHARS: usize = 10_000;

/// How many items are read from the Log together.
const ITEMS_AT_ONCE: u32 = 100;

/// How many items a page lists.
#[derive(Default)]
pub struct PageCounts {
    pub items: u64,
    /// Those that are listed without their stories, because the page was full.
    pub without_story: u64,
    /// How many attachments it names and does not hold.
    pub attachments_left_out: u64,
}

/// Writes the Log as it is at one moment, holding only a few hundred items in memory at a time.
/// With no `locale`, the page is in the gate's. An error calls `out` by `out_name`.
pub fn write(
    records: &mut Records,
    locale: Option<Locale>,
    out: &mut dyn Write,
    out_name: &Path,
) -> Result<PageCounts> {
    let write_error = |error| Error::file("write", out_name, &error);
    let code = PageCode::new(SCRIPTS, STYLES);
    let context = StoryContext::of(records)?;
    let accuracy = overview::accuracy(records.accuracy()?);
    records.required_log()?.snapshot(|log| {
        let summary = render_summary(log, &code, locale, accuracy)?;
        out.write_all(summary.as_bytes()).map_err(write_error)?;

        let mut batches = BatchWriter::new();
        let mut attachments = AttachmentWriter::new();
        let mut last_id = 0;
        loop {
            let items = log.browse(Browsing::default(), last_id, ITEMS_AT_ONCE)?;
            let Some(last) = items.last() else { break };
            last_id = last.id;
            for item in &items {
                let item = ReadItem::new(item)?;
                if batches.is_page_full() {
                    batches.add_row_alone(&item.row(&mut TextCutter::new(0))?);
                } else {
                    let story = item.story(log, &context, MAX_TEXT_CHARS)?;
                    for element in attachments.new_elements(log, &story.attachments)? {
                        out.write_all(element.as_bytes()).map_err(write_error)?;
                    }
                    batches.add_story(&story);
                }
                if batches.is_batch_full() {
                    batches.write_batch(out).map_err(write_error)?;
                }
            }
        }
        batches.write_batch(out).map_err(write_error)?;
        batches.counts.attachments_left_out = attachments.left_out;

        let script = &code.script;
        writeln!(
            out,
            "<script type=\"module\">{script}</script>\n</body>\n</html>"
        )
        .map_err(write_error)?;
        Ok(batches.counts)
    })
}

/// The page up to its data.
fn render_summary(
    log: &mut Log,
    code: &PageCode,
    locale: Option<Locale>,
    accuracy: Value,
) -> Result<String> {
    // If this version of reins cannot build the documents, the page shows only their text.
    let documents = match log.edition()? {
        Some(hashes) => overview::stored_documents(log, &hashes)?,
        None => None,
    };
    let of_gate = documents.as_ref().map(|it| it.quest.gate.program.locale);
    let locale = locale.or(of_gate).unwrap_or_default();
    let values = context! {
        signature => SIGNATURE,
        policy => Value::from_safe_string(code.policy()),
        ..templates::head_values(code, locale)?
    };
    let values = merge_maps([values, accuracy, summary::values(log, documents.as_ref())?]);
    templates::render("report.html", locale, values)
}
