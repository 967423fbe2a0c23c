//! Writes an item, a reply and their verdict as a row of examples.

use super::columns::{ExampleColumn, read_header};
use super::examples::cells_of_ruling;
use crate::gate::{Gate, Ruling};
use crate::program::Origins;
use crate::syntax::tree::Block;
use crate::value::{Text, Type, Value};

/// What a row is to say.
pub(crate) struct NewRow<'r> {
    pub name: &'r str,
    pub item: &'r Value,
    /// An object, or else a raw reply.
    pub submission: &'r Value,
    pub now: &'r Text,
    pub ruling: &'r Ruling,
}

/// A table of one row, in Markdown.
pub(crate) struct RowInTable {
    /// The headings, and the line beneath them.
    pub header: String,
    pub row: String,
    /// Whether the gate has a table with these headings.
    pub has_table: bool,
}

impl NewRow<'_> {
    /// The row under each header that might hold it, the gate's own first. A header may lack a
    /// column that matters, so the caller must try them.
    pub fn layouts(&self, gate: &Gate) -> Vec<RowInTable> {
        let mut layouts = Vec::new();
        for table in gate.program.document.examples.iter().rev() {
            layouts.extend(self.under(gate, &table.header, true));
        }
        let fields = match gate.reply_type() {
            Type::Shape(shape) => &shape.keys[..],
            _ => &[],
        };
        let by_field = fields.iter().map(|field| format!("submission.{field}"));
        for reply_headings in [by_field.collect(), vec!["submission".to_owned()]] {
            layouts.extend(self.under(gate, &self.header(gate, reply_headings), false));
        }
        layouts
    }

    fn header(&self, gate: &Gate, reply_headings: Vec<String>) -> Vec<Block> {
        let mut headings = vec!["example".to_owned()];
        headings.extend(self.item.fields().map(|(name, _)| format!("item.{name}")));
        headings.extend(reply_headings);
        if gate.case().origins.contains(Origins::CONTEXT) {
            headings.push("now".to_owned());
        }
        headings.extend(["verdict", "root cause"].map(str::to_owned));
        let block = |text| Block {
            text,
            span: Default::default(),
        };
        headings.into_iter().map(block).collect()
    }

    fn under(&self, gate: &Gate, header: &[Block], has_table: bool) -> Option<RowInTable> {
        let columns = read_header(gate, header).ok()?;
        let cells = columns.iter().map(|column| self.cell(column));
        let headings = line(header.iter().map(|heading| heading.text.clone()));
        Some(RowInTable {
            header: format!("{headings}\n|{}", "---|".repeat(header.len())),
            row: line(cells),
            has_table,
        })
    }

    fn cell(&self, column: &ExampleColumn) -> String {
        let (verdict, root_cause) = cells_of_ruling(self.ruling);
        let column = match column {
            ExampleColumn::Name => return self.name.to_owned(),
            ExampleColumn::Verdict { .. } => return verdict.to_owned(),
            ExampleColumn::RootCause => return root_cause.to_owned(),
            ExampleColumn::Reply => return self.submission.to_string(),
            ExampleColumn::Value(column) => column,
        };
        let roots = Value::object([
            ("item", self.item.clone()),
            ("submission", self.submission.clone()),
            ("now", self.now.clone().into()),
        ]);
        let path = column.path.iter();
        match path.fold(&roots, |owner, name| owner.field(name)) {
            Value::Null => String::new(),
            // In a column of no declared type, it would be read back as JSON.
            Value::Text(text) if column.ty.is_textual() || Value::from_json(text).is_err() => {
                text.to_string()
            }
            other => other.to_json(),
        }
    }
}

fn line(cells: impl Iterator<Item = String>) -> String {
    let cells: Vec<_> = cells.map(|cell| escaped(&cell)).collect();
    format!("| {} |", cells.join(" | "))
}

/// `text` as a cell that Markdown leaves as it is.
fn escaped(text: &str) -> String {
    let in_code = |line: &str| {
        let is_plain = |c: char| c.is_alphanumeric() || " .,:@/+-%'?".contains(c);
        if line.chars().all(is_plain) && line.trim() == line {
            return line.to_owned();
        }
        let line = line.replace('|', "\\|");
        if line.contains('`') {
            format!("`` {line} ``")
        } else {
            format!("`{line}`")
        }
    };
    let lines: Vec<_> = text.split('\n').map(in_code).collect();
    lines.join("<br>")
}
