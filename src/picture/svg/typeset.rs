//! A card's text, measured and broken into rows.

use unicode_segmentation::UnicodeSegmentation;

use super::layout::{Size, text_width};
use crate::picture::line::{StyledLine, TextRun};
use crate::picture::{Card, CardKind};

/// Nearly every system has one of the first three, and their letters are equally wide.
pub const FONTS: &str =
    "Arial, Helvetica, 'Liberation Sans', 'Noto Sans CJK KR', 'Malgun Gothic', sans-serif";
pub const FONT_SIZE: f64 = 13.0;
pub const SMALL_FONT_SIZE: f64 = 12.0;
pub const LINE_HEIGHT: f64 = 18.0;
/// The room for a step's number.
pub const INDENT: f64 = 20.0;
pub const PADDING: f64 = 10.0;
const VERTICAL_PADDING: f64 = 8.0;
const MAX_WIDTH: f64 = 270.0;
const MAX_VERDICT_WIDTH: f64 = 100.0;
const MAX_TERMS_WIDTH: f64 = 640.0;

/// A card's rows of text, and the size that they need.
pub struct CardText {
    pub rows: Vec<TextRow>,
    /// How far down the line under the heading is, if anything follows it.
    pub divider: Option<f64>,
    pub size: Size,
}

/// As much of a line as fits the card's width.
pub struct TextRow {
    pub line: StyledLine,
    pub indent: f64,
    pub baseline: f64,
}

/// A part of a [`TextRun`].
#[derive(Clone, Copy)]
struct Fragment<'t> {
    text: &'t str,
    is_name: bool,
}

impl Fragment<'_> {
    fn words(self) -> impl Iterator<Item = Self> {
        self.text
            .split_inclusive(' ')
            .map(move |text| Self { text, ..self })
    }

    fn letters(self) -> impl Iterator<Item = Self> {
        self.text
            .graphemes(true)
            .map(move |text| Self { text, ..self })
    }
}

impl CardText {
    pub fn of(card: &Card) -> Self {
        // Only a verdict's heading is one name and nothing else.
        let is_verdict = matches!(card.heading.runs[..], [TextRun { is_name: true, .. }]);
        let max_width = if is_verdict {
            MAX_VERDICT_WIDTH
        } else if card.kind == CardKind::Terms {
            MAX_TERMS_WIDTH
        } else {
            MAX_WIDTH
        };
        let mut text = Self {
            rows: Vec::new(),
            divider: None,
            size: Size {
                width: 0.0,
                height: VERTICAL_PADDING,
            },
        };
        text.add_line(&card.heading, 0.0, max_width);
        if !card.lines.is_empty() {
            text.divider = Some(text.size.height + PADDING / 2.0);
            text.size.height += PADDING;
        }
        let has_steps = card.lines.iter().any(|line| line.number.is_some());
        for line in &card.lines {
            let is_indented = line.number.is_some() || (line.is_aside && has_steps);
            text.add_line(line, if is_indented { INDENT } else { 0.0 }, max_width);
        }
        text.size.width = text.size.width.ceil() + 2.0 * PADDING;
        text.size.height += VERTICAL_PADDING;
        text
    }

    /// Adds `line`, starting a new row whenever the next word would pass `max_width`.
    fn add_line(&mut self, line: &StyledLine, indent: f64, max_width: f64) {
        let font_size = if line.is_aside {
            SMALL_FONT_SIZE
        } else {
            FONT_SIZE
        };
        let width_of = |fragments: &[Fragment]| -> f64 {
            let widths = fragments
                .iter()
                .map(|part| text_width(part.text, font_size, part.is_name));
            widths.sum()
        };
        let fits = |fragments: &[Fragment]| indent + width_of(fragments) <= max_width;
        let empty_row = |number| StyledLine {
            number,
            is_aside: line.is_aside,
            runs: Vec::new(),
        };

        let mut row = empty_row(line.number);
        let mut used = indent;
        for group in unbreakable_groups(line, &fits) {
            let width = width_of(&group);
            if used + width > max_width {
                self.add_row(row, indent);
                row = empty_row(None);
                used = indent;
            }
            used += width;
            self.size.width = self.size.width.max(used);
            for Fragment { text, is_name } in group {
                match row.runs.last_mut() {
                    Some(last) if last.is_name == is_name => last.text.push_str(text),
                    _ => row.runs.push(TextRun {
                        text: text.to_owned(),
                        is_name,
                    }),
                }
            }
        }
        self.add_row(row, indent);
    }

    fn add_row(&mut self, line: StyledLine, indent: f64) {
        let baseline = self.size.height + FONT_SIZE;
        self.rows.push(TextRow {
            line,
            indent,
            baseline,
        });
        self.size.height += LINE_HEIGHT;
    }
}

/// What stays on one row: a word or a whole path of names if it `fits`, else its words, else their
/// letters.
fn unbreakable_groups<'t>(
    line: &'t StyledLine,
    fits: &dyn Fn(&[Fragment]) -> bool,
) -> Vec<Vec<Fragment<'t>>> {
    let mut fragments = Vec::new();
    for run in &line.runs {
        let whole = Fragment {
            text: &run.text,
            is_name: run.is_name,
        };
        if run.is_name {
            fragments.push(whole);
        } else {
            fragments.extend(whole.words());
        }
    }
    let mut groups = Vec::new();
    for group in fragments.split_inclusive(|fragment| fragment.text.ends_with(' ')) {
        if fits(group) {
            groups.push(group.to_vec());
            continue;
        }
        for word in group.iter().flat_map(|fragment| fragment.words()) {
            if fits(&[word]) {
                groups.push(vec![word]);
            } else {
                groups.extend(word.letters().map(|letter| vec![letter]));
            }
        }
    }
    groups
}
