//! The tree as canonical statements, in either locale.

mod condition;
mod statement;
mod text;
mod value;

use std::iter::repeat_n;
use std::slice;

use super::Locale;
use super::markdown::Section;
use super::phrase::{Mood, Phrase};
use super::tree::{Case, CaseStatement, Condition, Definition, Document, Endpoint, Rule, Trigger};
use super::wording::{self, Wordings};

/// A condition on one line. Where a document would nest a list, this has round brackets.
pub fn condition(condition: &Condition, locale: Locale) -> String {
    Printer::flat(locale).whole_condition(condition)
}

/// A Definition as the lines of a list item.
pub fn definition(definition: &Definition, locale: Locale) -> Vec<String> {
    lines(&[Printer::new(locale).definition(definition)])
}

/// A rule as the lines of a list item.
pub fn rule(rule: &Rule, locale: Locale) -> Vec<String> {
    lines(&[Printer::new(locale).rule(rule)])
}

/// A case as the lines of a list item.
pub fn case(case: &Case, locale: Locale) -> Vec<String> {
    lines(&[Printer::new(locale).case(case)])
}

/// An endpoint as the lines of a list item.
pub fn endpoint(endpoint: &Endpoint, locale: Locale) -> Vec<String> {
    lines(&[Printer::new(locale).endpoint(endpoint)])
}

/// A trigger as the lines of a list item.
pub fn trigger(trigger: &Trigger, locale: Locale) -> Vec<String> {
    lines(&[Printer::new(locale).trigger(trigger)])
}

/// One statement of a case, without its marker or anything nested under it.
pub fn case_statement(statement: &CaseStatement, locale: Locale) -> String {
    Printer::new(locale).case_statement(statement).text
}

/// The text of a document that has these statements and their headings, and nothing else.
pub fn statements(document: &Document, locale: Locale) -> String {
    let mut printer = Printer::new(locale);
    let subject = document.subject.as_slice();
    let sections = [
        (Section::Subject, printer.each(subject, Printer::subject)),
        (Section::See, printer.each(&document.sees, Printer::see)),
        (
            Section::Definitions,
            printer.each(&document.definitions, Printer::definition),
        ),
        (Section::Rules, printer.each(&document.rules, Printer::rule)),
        (Section::Cases, printer.each(&document.cases, Printer::case)),
        (
            Section::Provides,
            printer.each(&document.endpoints, Printer::endpoint),
        ),
        (
            Section::Internal,
            printer.each(&document.triggers, Printer::trigger),
        ),
    ];
    let mut text = String::new();
    for (section, items) in sections.iter().filter(|(_, items)| !items.is_empty()) {
        text += &format!("## {}\n\n", section.heading(locale));
        write_list(items, 0, "\n", &mut text);
        text.push('\n');
    }
    text.truncate(text.trim_end_matches('\n').len());
    text
}

/// A list item to be written.
#[derive(Debug, Default)]
pub(super) struct PrintedItem {
    pub text: String,
    pub children: Vec<PrintedItem>,
    pub numbered: bool,
    /// Where what it says stood in the source.
    pub source_offset: u32,
}

/// A list as lines of Markdown.
fn lines(items: &[PrintedItem]) -> Vec<String> {
    let mut text = String::new();
    write_list(items, 0, "\n", &mut text);
    text.split_terminator('\n').map(str::to_owned).collect()
}

/// An item as Markdown, with `line_end` between its lines.
pub(super) fn text(item: &PrintedItem, line_end: &str) -> String {
    let mut text = String::new();
    write_list(slice::from_ref(item), 0, line_end, &mut text);
    text.truncate(text.len() - line_end.len());
    text
}

fn write_list(items: &[PrintedItem], indent: usize, line_end: &str, text: &mut String) {
    let mut number = 0;
    for item in items {
        number += usize::from(item.numbered);
        let start = text.len();
        text.extend(repeat_n(' ', indent));
        if item.numbered {
            *text += &format!("{number}. ");
        } else {
            *text += "- ";
        }
        let inner_indent = text.len() - start;
        for (index, line) in item.text.split('\n').enumerate() {
            if index > 0 && !line.is_empty() {
                text.extend(repeat_n(' ', inner_indent));
            }
            *text += line;
            *text += line_end;
        }
        write_list(&item.children, inner_indent, line_end, text);
    }
}

/// Prints one line at a time. A list of conditions in a line is printed as `the following`, and
/// waits in `nested` until [`Printer::item`] finishes the line.
pub(super) struct Printer {
    locale: Locale,
    /// Whether a list of conditions is run into the line instead of nested under it.
    flat: bool,
    /// The list to nest under the line that is being printed.
    nested: Vec<PrintedItem>,
    /// Whether more of the line follows the part that is being printed, in English.
    mid_line: bool,
}

impl Printer {
    pub(super) fn new(locale: Locale) -> Self {
        Self {
            locale,
            flat: false,
            nested: Vec::new(),
            mid_line: false,
        }
    }

    fn flat(locale: Locale) -> Self {
        Self {
            flat: true,
            ..Self::new(locale)
        }
    }

    fn each<T>(
        &mut self,
        parts: &[T],
        print: fn(&mut Self, &T) -> PrintedItem,
    ) -> Vec<PrintedItem> {
        parts.iter().map(|part| print(self, part)).collect()
    }

    /// `phrase` if it `is_wanted`, or else nothing.
    fn say_when(&self, is_wanted: bool, phrase: &Phrase) -> String {
        if is_wanted {
            self.say(phrase, &[])
        } else {
            String::new()
        }
    }

    fn say(&self, phrase: &Phrase, slots: &[&str]) -> String {
        phrase.say(self.locale, Mood::Sentence, slots)
    }

    /// `phrase` around `slot`, or nothing if there is none.
    fn say_if(&self, phrase: &Phrase, slot: Option<String>) -> String {
        slot.map(|slot| self.say(phrase, &[&slot]))
            .unwrap_or_default()
    }

    fn say_row<K: PartialEq>(
        &self,
        table: &'static Wordings<K>,
        key: K,
        mood: Mood,
        slots: &[&str],
    ) -> String {
        wording::say_row(table, key, self.locale, mood, slots)
    }

    /// Finishes a line, with any list of conditions that it referred to.
    fn item(&mut self, mut text: String, source_offset: u32) -> PrintedItem {
        if self.locale == Locale::English && !self.nested.is_empty() {
            // At the end of a line, English needs no words for the list.
            let needless = format!(" {}", self.say(&wording::THE_FOLLOWING, &[]));
            text.truncate(text.strip_suffix(&needless).unwrap_or(&text).len());
        }
        PrintedItem {
            text,
            children: std::mem::take(&mut self.nested),
            numbered: false,
            source_offset,
        }
    }
}
