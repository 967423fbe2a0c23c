//! What CSV files and worksheets share: finding the headings, and pairing cells with them.

use std::cmp::Reverse;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::faults::shown;
use super::names::Names;
use super::{Place, Row, Sink};
use crate::value::{Text, Type, Value, text};
use crate::{Error, Result};

/// How many rows are looked at to find the headings.
const OPENING_ROWS: usize = 40;
/// Their cells are cut to this many characters, so that huge rows are not held together.
const LONGEST_HEADING: usize = 1000;
/// The most columns that a worksheet can have.
pub const MAX_COLUMNS: usize = 16_384;

/// A row's number, as a spreadsheet shows it, and its cells. A blank cell is null.
pub type Record = (usize, Result<Vec<Value>>);

/// The row of headings that a table most likely has.
pub struct Headings {
    pub cells: Vec<Value>,
    row: usize,
    /// Whether the rows above were taken for a title by their layout alone.
    pub is_guess: bool,
    pub likelihood: Likelihood,
}

impl Headings {
    /// What to tell the user, if rows were passed over on a guess.
    pub fn guess(&self, place: &Place) -> Option<String> {
        self.is_guess.then(|| {
            let cells = self.cells.iter().filter(|cell| !cell.is_null()).map(Value::to_string);
            format!(
                "{place}: the headings are taken from row {}: `{}`. What is above it is left out as a title.",
                self.row,
                text::cut(&cells.collect::<Vec<_>>().join("`, `"), 400)
            )
        })
    }
}

/// Ordered by its fields, the first counting most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Likelihood {
    pub expected_names: usize,
    pub has_columns: bool,
    /// The share of the rows below that have as many cells.
    pub percent_regular: usize,
}

/// How many cells there are, up to the last that is not blank.
fn width(cells: &[Value]) -> usize {
    cells.iter().rposition(|cell| !cell.is_null()).map_or(0, |last| last + 1)
}

fn filled(cells: &[Value]) -> usize {
    cells.iter().filter(|cell| !cell.is_null()).count()
}

/// Finds the headings below any title: by the names that the quest expects, or else by the layout.
pub fn headings(records: impl Iterator<Item = Record>, names: &Names) -> Option<Headings> {
    let short =
        |cell: Value| cell.as_text().map_or_else(|| cell.clone(), |text| text::cut(text, LONGEST_HEADING).into());
    let readable = records.map_while(|(number, cells)| Some((number, cells.ok()?.into_iter().map(short).collect())));
    let rows: Vec<(usize, Vec<_>)> =
        readable.filter(|(_, cells): &(_, Vec<_>)| width(cells) > 0).take(OPENING_ROWS).collect();
    let counts = rows.iter().enumerate().map(|(n, (row, cells))| {
        // One name in the midst of a table is a cell that happens to hold that word.
        let above = n.checked_sub(1).and_then(|n| rows.get(n)).filter(|(above, _)| above + 1 == *row);
        let is_amid_table = above.is_some_and(|(_, above)| filled(above) >= filled(cells).max(2));
        let count = names.count_among(cells);
        (if count == 1 && is_amid_table { 0 } else { count }, width(cells) > 1, Reverse(n))
    });
    let (expected_names, _, Reverse(best_named)) = counts.max()?;
    let position = if expected_names > 0 { best_named } else { below_the_title(&rows) };
    let ((row, cells), below) = rows.get(position..)?.split_first()?;
    let regular = below.iter().filter(|(_, other)| other.len() == cells.len()).count();
    let likelihood = Likelihood {
        expected_names,
        has_columns: cells.len() > 1,
        percent_regular: 100 * (regular + 1) / (below.len() + 1),
    };
    let is_guess = expected_names == 0 && position > 0;
    Some(Headings { cells: cells.iter().take(width(cells)).cloned().collect(), row: *row, is_guess, likelihood })
}

/// A title is rows of one cell each, or narrow rows that a blank one parts from a wider table.
fn below_the_title(rows: &[(usize, Vec<Value>)]) -> usize {
    let is_lone = |cells: &[Value]| filled(cells) == 1;
    let starts = |only_if_parted: bool| {
        (0..rows.len()).find(|position| {
            let (above, table) = rows.split_at(*position);
            let Some(((row, cells), below)) = table.split_first() else { return false };
            let fitting = below.iter().filter(|(_, other)| other.len() == cells.len() && width(other) <= width(cells));
            let could_be_headings = if only_if_parted {
                !is_lone(cells)
                    && above.last().is_some_and(|(last, _)| last + 1 < *row)
                    && above.iter().all(|(_, title)| width(title) < width(cells))
            } else {
                // Lone cells on both sides are one column, with a note beside it.
                let lone_below = below.iter().filter(|(_, other)| width(other) == 1).count();
                let is_amid_a_column = above.len() > 1 && filled(cells) == 2 && 2 * lone_below > below.len();
                // An index column has no heading, so the first row may have a lone cell further on.
                let has_columns = if above.is_empty() { width(cells) > 1 } else { !is_lone(cells) };
                has_columns && !is_amid_a_column && above.iter().all(|(_, title)| is_lone(title))
            };
            could_be_headings && 2 * fitting.count() > below.len()
        })
    };
    starts(true).or_else(|| starts(false)).unwrap_or(0)
}

/// Gives `sink` the rows below `headings`.
pub fn read(
    records: impl Iterator<Item = Record>,
    headings: Option<&Headings>,
    place: &Place,
    names: &Names,
    sink: &mut Sink,
) -> Result<()> {
    let mut columns = None;
    for (number, cells) in records {
        let row = match (cells, headings, &columns) {
            (Err(fault), ..) => Err(fault),
            (Ok(cells), _, Some(columns)) => match Columns::row(columns, cells) {
                Some(row) => row,
                None => continue,
            },
            (Ok(_), Some(headings), None) if number == headings.row => match Columns::new(&headings.cells, names) {
                Ok(found) => {
                    columns = Some(found);
                    continue;
                }
                Err(fault) => return sink(place.at("row", number), Err(fault)),
            },
            (Ok(_), ..) => continue,
        };
        sink(place.at("row", number), row)?;
    }
    Ok(())
}

struct Columns<'a> {
    headings: &'a [Value],
    keys: Arc<[Text]>,
    /// Whether each column is declared with a type. The others are text, as they would be in CSV.
    typed: Vec<bool>,
    /// A row may end early only where every column after it is declared optional.
    least_cells: usize,
}

impl<'a> Columns<'a> {
    fn new(headings: &'a [Value], names: &Names) -> Result<Self> {
        let name = |(n, cell): (usize, &Value)| match cell {
            Value::Null => Text::from(format!("column {}", letter(n))),
            _ => text::one_line(&text::nfc(&cell.to_string())).into(),
        };
        let keys = names.respell(&headings.iter().enumerate().map(name).collect::<Vec<_>>())?;
        let mut seen = FxHashSet::default();
        if let Some(key) = keys.iter().find(|key| !seen.insert(*key)) {
            return Err(Error::new(format!("two columns are headed `{key}`"), "Rename one."));
        }
        let missing: Vec<_> = names.required().filter(|name| !keys.iter().any(|key| key == name)).collect();
        if !missing.is_empty() {
            let found = text::cut(&keys.join("`, `"), 400);
            let cause = format!("no column is headed `{}`; the headings are `{found}`", missing.join("` or `"));
            return Err(Error::new(cause, "Head each column with the name that the quest uses, or change the quest."));
        }
        let typed = keys.iter().map(|key| names.field(key).is_some_and(|field| field.kind != Type::Anything)).collect();
        let last_needed = keys.iter().rposition(|key| !names.field(key).is_some_and(|field| field.optional));
        Ok(Self { headings, typed, least_cells: last_needed.map_or(0, |last| last + 1), keys })
    }

    /// None for a blank row, and for the headings again, as where two files were joined.
    fn row(&self, mut cells: Vec<Value>) -> Option<Result<Row>> {
        let (used, columns) = (width(&cells), self.keys.len());
        if used == 0 || (columns > 1 && cells.starts_with(self.headings)) {
            return None;
        }
        if let Some(stray) = cells.get(used - 1).filter(|_| used > columns) {
            let cause = format!("{} is in column {}, which has no heading", shown(stray), letter(used - 1));
            let help = "Give that column a heading or, if a cell holds the separator, put the cell in double quotes.";
            return Some(Err(Error::new(cause, help)));
        }
        if cells.len() < self.least_cells {
            let cause = format!("the row ends after {} of its {columns} cells", cells.len());
            let help = "Add the missing separators or, if a cell holds a line break, put the cell in double quotes.";
            return Some(Err(Error::new(cause, help)));
        }
        cells.resize(columns, Value::Null);
        for (cell, _) in cells.iter_mut().zip(&self.typed).filter(|(_, typed)| !**typed) {
            if !matches!(cell, Value::Null | Value::Text(_)) {
                *cell = cell.to_string().into();
            }
        }
        Some(Ok(Row { keys: self.keys.clone(), values: cells }))
    }
}

/// A cell of this text.
pub fn cell(written: &str) -> Value {
    if text::is_blank(written) { Value::Null } else { written.into() }
}

/// A column's name in a spreadsheet: A for 0.
pub fn letter(column: usize) -> String {
    u16::try_from(column).map_or_else(|_| (column + 1).to_string(), rust_xlsxwriter::utility::column_number_to_name)
}
