//! A statement as it renders: plain text, with its names picked out.

use pulldown_cmark::{Event, Parser};

use crate::value::text;

/// The most characters of a statement that a card shows.
const MAX_LENGTH: usize = 400;

/// One line of a card, before it is wrapped.
#[derive(Clone, Debug, Default)]
pub struct StyledLine {
    /// A step's number.
    pub number: Option<usize>,
    /// It explains the line before it.
    pub is_aside: bool,
    pub runs: Vec<TextRun>,
}

/// Text in one typeface. A name is bold.
#[derive(Clone, Debug)]
pub struct TextRun {
    pub text: String,
    pub is_name: bool,
}

impl StyledLine {
    /// A statement as Markdown renders it, cut short if it is long.
    pub fn of(markdown: &str) -> Self {
        let mut line = Self::default();
        let mut room = MAX_LENGTH;
        for event in Parser::new(markdown) {
            let part = match &event {
                Event::Code(part)
                | Event::Text(part)
                | Event::Html(part)
                | Event::InlineHtml(part) => part,
                Event::SoftBreak | Event::HardBreak => " ",
                _ => continue,
            };
            line.runs.push(TextRun {
                text: printable(&text::truncate(part, room)),
                is_name: matches!(event, Event::Code(_)),
            });
            room = room.saturating_sub(part.chars().count());
            if room == 0 {
                break;
            }
        }
        line
    }

    /// A line that explains the one before it.
    pub fn aside(markdown: &str) -> Self {
        Self {
            is_aside: true,
            ..Self::of(markdown)
        }
    }

    /// Likewise, for words that are not Markdown.
    pub fn plain_aside(words: &str) -> Self {
        let run = TextRun {
            text: printable(&text::truncate(words, MAX_LENGTH)),
            is_name: false,
        };
        Self {
            number: None,
            is_aside: true,
            runs: vec![run],
        }
    }

    /// The line for a notation that has only one typeface.
    pub fn plain(&self) -> String {
        let mut plain = String::new();
        if let Some(number) = self.number {
            plain += &format!("{number}. ");
        }
        if self.is_aside {
            plain += &"\u{a0}".repeat(4);
        }
        for run in &self.runs {
            if run.is_name {
                plain.extend(["‘", &run.text, "’"]);
            } else {
                plain += &run.text;
            }
        }
        plain
    }
}

/// On one line, with nothing that a terminal would act on or XML cannot hold.
pub fn printable(text: &str) -> String {
    text::escape_controls(text)
        .replace(['\n', '\t'], " ")
        .replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}
