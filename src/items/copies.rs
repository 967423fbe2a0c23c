//! Several items from one row: the pieces of its `text`, and its repeats.

use ecow::eco_format;

use super::chunks::chunks;
use super::{RawRow, ReadOptions, key};
use crate::value::{Text, Value};
use crate::{Error, ErrorKind, Result};

/// The field that numbers the pieces of a text, from 1.
pub const PART: &str = "part";
/// The field that numbers the repeats of a row, from 1.
pub const REPEAT: &str = "repeat";

/// One of the rows that a row becomes.
pub(super) struct RowCopy {
    pub row: RawRow,
    /// What follows the row's key in this one's, such as `#2`.
    pub suffix: Text,
}

/// Gives `each` the rows that `row` becomes. One that was exported and is `piped` back keeps the
/// numbers that it has.
pub(super) fn make(
    row: RawRow,
    reading: &ReadOptions,
    piped: bool,
    each: &mut dyn FnMut(Result<RowCopy>) -> Result<()>,
) -> Result<()> {
    let whole = RowCopy {
        row,
        suffix: Text::new(),
    };
    let mut repeat = |piece: Result<RowCopy>| match (piece, reading.repeat) {
        (Ok(piece), Some(_)) if piece.has(REPEAT) => each(piece.keep_number(REPEAT, piped)),
        (Ok(piece), Some(count)) => {
            (1..=count).try_for_each(|number| each(Ok(piece.numbered(REPEAT, number))))
        }
        (piece, _) => each(piece),
    };
    let Some(limit) = reading.chunk else {
        return repeat(Ok(whole));
    };
    if whole.has(PART) {
        return repeat(whole.keep_number(PART, piped));
    }
    let Some(text) = whole.cell("text").and_then(Value::as_text) else {
        return repeat(Err(Error::of(
            ErrorKind::Input,
            "it has no `text` to cut into pieces",
            "Leave it out, or name a program that reads it as `read_with` in the front matter.",
        )));
    };
    for (index, text) in chunks(text, limit).enumerate() {
        let mut piece = whole.numbered(PART, index + 1);
        if let Some(cell) = piece.row.cell_mut("text") {
            *cell = text.into();
        }
        repeat(Ok(piece))?;
    }
    Ok(())
}

impl RowCopy {
    fn cell(&self, name: &str) -> Option<&Value> {
        let position = self.row.keys.iter().position(|key| key == name)?;
        self.row.values.get(position)
    }

    fn has(&self, name: &str) -> bool {
        self.cell(name).is_some()
    }

    fn numbered(&self, name: &str, number: usize) -> Self {
        let mut keys = self.row.keys.to_vec();
        let mut values = self.row.values.clone();
        keys.push(name.into());
        values.push(number.into());
        Self {
            row: RawRow {
                keys: keys.into(),
                values,
                stored: None,
                key: self.row.key.clone(),
            },
            suffix: eco_format!("{}#{number}", self.suffix),
        }
    }

    fn keep_number(mut self, name: &str, piped: bool) -> Result<Self> {
        let Some(number) = self.cell(name).filter(|_| piped) else {
            return Err(Error::of(
                ErrorKind::Input,
                format!("it already has `{name}`, which reins would number it in"),
                "Rename that field.",
            ));
        };
        self.suffix = eco_format!("{}#{number}", self.suffix);
        Ok(self)
    }
}

/// The key of the copy that holds `content`, and whether that is a hash. `given` is the key that
/// the row's source gave it.
pub(super) fn key_of(
    content: &Value,
    given: Option<Text>,
    suffix: &str,
    reading: &ReadOptions,
) -> Result<(Text, bool)> {
    let own = match given.filter(|_| reading.key.is_none()) {
        Some(given) => key::checked(&given)?,
        // A hash covers the copy's numbers.
        None if key::is_keyless(content, reading) => return Ok((key::of(content, reading)?, true)),
        None => key::of(content, reading)?,
    };
    Ok((own + suffix, false))
}
