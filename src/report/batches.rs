//! Items as data for the page's script, in batches that it parses only when they are opened.
//!
//! A batch is two JSON elements: its rows of the list, and its stories. Prompts and the names of
//! fields repeat from story to story, so the batch stores each line and each list of names once,
//! and a story refers to them by number. `web/script/report/store.js` unpacks it.
//!
//! | A value | Is packed as |
//! |---|---|
//! | a text of one line | the line's number |
//! | a text of several | `[-1, numbers…]` |
//! | a list | `[-2, entries…]` |
//! | an object | `[the number of its names, values…]` |
//! | a number | a text |

use std::borrow::Borrow;
use std::hash::Hash;
use std::io::{self, Write};
use std::mem;

use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use super::PageCounts;
use crate::page::embeddable_json;
use crate::page::story::{ItemRow, Story};

const MAX_BATCH_ITEMS: usize = 500;
const MAX_BATCH_BYTES: usize = 2 << 20;
/// The bytes of stories past which a browser would struggle to open the page.
const MAX_PAGE_BYTES: usize = 200 << 20;
/// What each line of a text adds to the size of a batch, besides the line itself.
const BYTES_PER_LINE_NUMBER: usize = 8;
const PACKED_TEXT: i8 = -1;
const PACKED_LIST: i8 = -2;

/// Gathers items, and writes them a batch at a time.
pub struct BatchWriter {
    pub counts: PageCounts,
    /// How many more bytes of stories the page can take.
    bytes_left: usize,
    rows: Vec<Value>,
    stories: Vec<Value>,
    lines: Numbering<String>,
    shapes: Numbering<Vec<String>>,
    /// Roughly how large the batch's texts are.
    batch_bytes: usize,
}

impl BatchWriter {
    pub fn new() -> Self {
        Self {
            counts: PageCounts::default(),
            bytes_left: MAX_PAGE_BYTES,
            rows: Vec::new(),
            stories: Vec::new(),
            lines: Numbering::default(),
            shapes: Numbering::default(),
            batch_bytes: 0,
        }
    }

    /// Whether the page can take no more stories. It still takes rows.
    pub fn is_page_full(&self) -> bool {
        self.bytes_left == 0
    }

    pub fn is_batch_full(&self) -> bool {
        self.rows.len() >= MAX_BATCH_ITEMS || self.batch_bytes >= MAX_BATCH_BYTES
    }

    pub fn add_story(&mut self, story: &Story) {
        self.list(&story.row);
        let packed = self.pack(json!(story));
        self.stories.push(packed);
    }

    pub fn add_row_alone(&mut self, row: &ItemRow) {
        self.list(row);
        self.counts.without_story += 1;
    }

    /// Adds what the script needs to filter an item without parsing its story.
    fn list(&mut self, row: &ItemRow) {
        self.counts.items += 1;
        self.rows.push(json!([
            row.key,
            row.state,
            row.attempts,
            row.causes,
            row.standing,
            row.stale,
            row.sampled
        ]));
    }

    fn pack(&mut self, value: Value) -> Value {
        match value {
            Value::Null | Value::Bool(_) => value,
            Value::Number(number) => number.to_string().into(),
            Value::String(text) if !text.contains('\n') => self.pack_line(&text),
            Value::String(text) => {
                let lines = text.split('\n').map(|line| self.pack_line(line));
                led_by(PACKED_TEXT, lines)
            }
            Value::Array(list) => led_by(PACKED_LIST, list.into_iter().map(|it| self.pack(it))),
            Value::Object(object) => {
                let (names, values): (Vec<_>, Vec<_>) = object.into_iter().unzip();
                let shape = self.shapes.number(&names);
                led_by(shape, values.into_iter().map(|it| self.pack(it)))
            }
        }
    }

    fn pack_line(&mut self, line: &str) -> Value {
        let next_number = self.lines.0.len();
        let number = self.lines.number(line);
        let new_bytes = if number == next_number { line.len() } else { 0 };
        self.batch_bytes += BYTES_PER_LINE_NUMBER + new_bytes;
        number.into()
    }

    /// Writes what has been added, and begins a new batch.
    pub fn write_batch(&mut self, out: &mut dyn Write) -> io::Result<()> {
        write_element(out, "rows", &mem::take(&mut self.rows).into())?;
        let batch = Value::from_iter([
            ("lines", Value::from(self.lines.take())),
            ("shapes", self.shapes.take().into()),
            ("stories", mem::take(&mut self.stories).into()),
        ]);
        self.batch_bytes = 0;
        let bytes = write_element(out, "stories", &batch)?;
        self.bytes_left = self.bytes_left.saturating_sub(bytes);
        Ok(())
    }
}

fn led_by(first: impl Into<Value>, rest: impl Iterator<Item = Value>) -> Value {
    std::iter::once(first.into()).chain(rest).collect()
}

/// Distinct values, numbered in the order that they were met.
#[derive(Default)]
struct Numbering<T>(FxHashMap<T, usize>);

impl<T: Hash + Eq> Numbering<T> {
    fn number<Q>(&mut self, value: &Q) -> usize
    where
        T: Borrow<Q>,
        Q: ToOwned<Owned = T> + Hash + Eq + ?Sized,
    {
        if let Some(number) = self.0.get(value) {
            return *number;
        }
        let number = self.0.len();
        self.0.insert(value.to_owned(), number);
        number
    }

    /// Empties it, and gives the values in the order of their numbers.
    fn take(&mut self) -> Vec<T> {
        let mut values: Vec<_> = self.0.drain().collect();
        values.sort_unstable_by_key(|(_, number)| *number);
        values.into_iter().map(|(value, _)| value).collect()
    }
}

/// Writes `data` as a JSON element, and gives the length of the JSON.
fn write_element(out: &mut dyn Write, class: &str, data: &Value) -> io::Result<usize> {
    let json = embeddable_json(data)?;
    writeln!(
        out,
        "<script type=\"application/json\" class=\"{class}\">{json}</script>"
    )?;
    Ok(json.len())
}
