//! Markdown task lists: each list entry with an empty box is an item.
//!
//! The Markdown parser only says where entries and code blocks are. An item's words are cut from
//! the file itself, so that a model sees them as they were written.

use std::ops::Range;
use std::sync::LazyLock;

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use regex::Regex;

use super::decode::TextFile;
use super::names::QuestNames;
use super::note::Note;
use super::origin::FileFormat;
use super::{Origin, RawRow, ReadOptions, RowSink, key, too_large};
use crate::value::{Text, Value};
use crate::{Error, ErrorKind, Result};

/// The fields that are meant for reins, however they are capitalised.
const OWN_FIELDS: [&str; 3] = ["id", "check", "after"];
/// The fields that no line may set.
const GIVEN_FIELDS: [&str; 3] = ["task", "details", "parent"];

static BULLET: LazyLock<Regex> = LazyLock::new(|| pattern(r"\A\s*(?:[-*+]|\d+[.)])\s+"));
static BOX: LazyLock<Regex> = LazyLock::new(|| pattern(r"\A\[\s*([xX✓✔~/>?!-]?)\s*\]"));
/// `name: value`, where the name may be in bold or in backticks.
static FIELD: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?s)\A(?:\*\*|`)?(\p{L}[\w-]*(?: [\w-]+)?)(?:\*\*|`)? ?:(?:\*\*)?(\s.*|`.*|\z)")
});

#[allow(clippy::expect_used)]
fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is a constant")
}

/// Gives `sink` each task of `file` that is not ticked.
pub fn read(file: &TextFile, names: &QuestNames, sink: &mut RowSink) -> Result<Vec<Note>> {
    let place = file.origin.place();
    let markdown = markdown_of(file).map_err(|fault| place.locate(fault))?;
    let list = TaskList::parse(&markdown);
    if list.tasks().next().is_none() {
        let help = "Write each task as a list entry with a box, as in: - [ ] Add a login page";
        let fault = Error::of(ErrorKind::Input, "there is no task in it", help);
        return Err(place.locate(fault));
    }

    let mut line = 1;
    let mut counted = 0;
    for (entry, mark) in list.tasks() {
        line += markdown[counted..entry.words.start].matches('\n').count();
        counted = entry.words.start;
        match mark {
            BoxMark::Ticked => {}
            BoxMark::Empty => sink(place.line(line), list.row(entry, names))?,
            BoxMark::Unknown => {
                let cause = "this task's box is neither empty nor ticked";
                let help = "Write [ ] to have it worked on, or [x] to leave it out.";
                let fault = Error::of(ErrorKind::Input, cause, help);
                sink(place.line(line), Err(fault))?;
            }
        }
    }
    Ok(Vec::new())
}

/// The keys of the ticked tasks in `origins`.
pub fn ticked_keys(origins: &[Origin], reading: &ReadOptions) -> Result<Vec<Text>> {
    let names = QuestNames::of_items(reading);
    let mut keys = Vec::new();
    for origin in origins.iter().filter(|it| it.format == FileFormat::Plain) {
        let Ok(file) = TextFile::check(origin, reading.encoding)? else {
            continue;
        };
        let markdown = markdown_of(&file)?;
        let list = TaskList::parse(&markdown);
        for (entry, _) in list.tasks().filter(|(_, mark)| *mark == BoxMark::Ticked) {
            // A finished task need not be fit to be an item.
            let row = list.row(entry, &names);
            keys.extend(row.and_then(|row| key::of(&row.into_value(), reading)));
        }
    }
    Ok(keys)
}

/// In Markdown a lone CR ends a line too.
fn markdown_of(file: &TextFile) -> Result<String> {
    let text = file.open()?.read_normalized(too_large)?;
    Ok(text.replace('\r', "\n"))
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum BoxMark {
    Empty,
    Ticked,
    /// Such as `[-]`, which means "begun" to some people and "cancelled" to others.
    Unknown,
}

/// An entry of a Markdown list. Its ranges are of bytes in the file.
struct ListEntry {
    whole: Range<usize>,
    /// All that follows the bullet and any box.
    words: Range<usize>,
    /// Only a task has a box.
    mark: Option<BoxMark>,
    /// The index of the entry that it is nested in.
    parent: Option<usize>,
    /// The indices of the entries that are nested directly in it.
    children: Vec<usize>,
    /// The code blocks that are directly in it, each with its code.
    code: Vec<(Range<usize>, String)>,
}

/// A `name: value` line under a task.
struct FieldLine {
    name: String,
    value: String,
    range: Range<usize>,
}

/// Every list entry of a file, in the order written.
struct TaskList<'a> {
    markdown: &'a str,
    entries: Vec<ListEntry>,
}

impl<'a> TaskList<'a> {
    fn parse(markdown: &'a str) -> Self {
        let mut entries: Vec<ListEntry> = Vec::new();
        let mut current: Option<usize> = None;
        let mut is_in_code = false;
        let options = Options::ENABLE_YAML_STYLE_METADATA_BLOCKS;
        for (event, range) in Parser::new_ext(markdown, options).into_offset_iter() {
            let count = entries.len();
            match (event, current.map(|index| &mut entries[index])) {
                (Event::Start(Tag::Item), parent) => {
                    if let Some(parent) = parent {
                        parent.children.push(count);
                    }
                    entries.push(ListEntry::at(markdown, range, current));
                    current = Some(count);
                }
                (Event::End(TagEnd::Item), Some(entry)) => current = entry.parent,
                (Event::Start(Tag::CodeBlock(_)), Some(entry)) => {
                    entry.code.push((range, String::new()));
                    is_in_code = true;
                }
                (Event::Text(text), Some(entry)) if is_in_code => {
                    if let Some((_, code)) = entry.code.last_mut() {
                        *code += &text;
                    }
                }
                (Event::End(TagEnd::CodeBlock), _) => is_in_code = false,
                _ => {}
            }
        }
        Self { markdown, entries }
    }

    fn tasks(&self) -> impl Iterator<Item = (&ListEntry, BoxMark)> {
        let entries = self.entries.iter();
        entries.filter_map(|entry| Some((entry, entry.mark?)))
    }

    fn children<'s>(&'s self, entry: &'s ListEntry) -> impl Iterator<Item = &'s ListEntry> {
        entry.children.iter().map(|&index| &self.entries[index])
    }

    fn words(&self, entry: &ListEntry) -> &'a str {
        &self.markdown[entry.words.clone()]
    }

    fn title(&self, task: &ListEntry) -> &'a str {
        self.words(task).lines().next().unwrap_or_default().trim()
    }

    /// The item that a task stands for.
    fn row(&self, task: &ListEntry, names: &QuestNames) -> Result<RawRow> {
        let title = self.title(task);
        if title.is_empty() {
            let help = "Say what is to be done after the box, or remove the line.";
            return Err(Error::of(ErrorKind::Input, "this task is empty", help));
        }
        let lines = self.field_lines(task);
        let mut fields = vec![
            ("task".to_owned(), title.to_owned()),
            ("details".to_owned(), self.details(task, &lines)),
        ];
        if let Some(parent) = self.enclosing_task(task) {
            fields.push(("parent".to_owned(), self.title(parent).to_owned()));
        }
        for line in lines {
            add_field(&mut fields, line)?;
        }

        let (written, values): (Vec<Text>, Vec<Value>) = fields
            .into_iter()
            .map(|(name, value)| (name.into(), value.into()))
            .unzip();
        let keys = names.respell(&written)?;
        names.row(&Value::object(keys.into_iter().zip(values)))
    }

    fn enclosing_task(&self, entry: &ListEntry) -> Option<&ListEntry> {
        let parent = |entry: &ListEntry| Some(&self.entries[entry.parent?]);
        std::iter::successors(parent(entry), |entry| parent(entry)).find(|it| it.mark.is_some())
    }

    /// The lines of a task after its first, each with its range.
    fn later_lines(&self, task: &ListEntry) -> impl Iterator<Item = (Range<usize>, &'a str)> {
        let mut end = task.words.start;
        let lines = self.words(task).split_inclusive('\n').map(move |line| {
            end += line.len();
            (end - line.len()..end, line)
        });
        lines.skip(1)
    }

    /// A task's fields, whether they are nested entries or lines with no bullet.
    fn field_lines(&self, task: &ListEntry) -> Vec<FieldLine> {
        let mut fields = Vec::new();
        for child in self.children(task).filter(|child| child.mark.is_none()) {
            fields.extend(self.field_in_entry(child));
        }
        let mut nested: Vec<_> = self.children(task).map(|it| it.whole.clone()).collect();
        nested.extend(task.code.iter().map(|(range, _)| range.clone()));
        for (range, line) in self.later_lines(task) {
            if !is_within(&range, &nested) {
                fields.extend(FieldLine::parse(line.trim(), range));
            }
        }
        fields.sort_by_key(|field| field.range.start);
        fields
    }

    /// After a bare `name:`, the value may follow as a code block or a list.
    fn field_in_entry(&self, entry: &ListEntry) -> Option<FieldLine> {
        if self.children(entry).any(|child| child.mark.is_some()) {
            return None;
        }
        let mut field = FieldLine::parse(self.title(entry), entry.whole.clone())?;
        if entry.children.is_empty() && entry.code.is_empty() {
            return FieldLine::parse(&unwrapped(self.words(entry)), field.range);
        }
        if !field.value.is_empty() {
            // What is nested under it is left for the details.
            let first_line = self.words(entry).lines().next().unwrap_or_default();
            field.range.end = entry.words.start + first_line.len();
        } else if let [(_, code)] = entry.code.as_slice() {
            field.value = code.trim().to_owned();
        } else {
            let values: Vec<_> = self
                .children(entry)
                .map(|child| without_backticks(&unwrapped(self.words(child))).to_owned())
                .collect();
            field.value = values.join(", ");
        }
        Some(field)
    }

    /// All else that is written under a task, but for other tasks.
    fn details(&self, task: &ListEntry, fields: &[FieldLine]) -> String {
        let data = fields.iter().filter(|field| !field.may_be_prose());
        let mut left_out: Vec<_> = data.map(|field| field.range.clone()).collect();
        let mut unvisited: Vec<_> = self.children(task).collect();
        while let Some(entry) = unvisited.pop() {
            match entry.mark {
                Some(_) => left_out.push(entry.whole.clone()),
                None => unvisited.extend(self.children(entry)),
            }
        }
        let lines: Vec<_> = self
            .later_lines(task)
            .filter(|(range, _)| !is_within(range, &left_out))
            .map(|(_, line)| line.trim_end())
            .collect();
        dedented(&lines)
    }
}

impl ListEntry {
    fn at(markdown: &str, whole: Range<usize>, parent: Option<usize>) -> Self {
        let written = &markdown[whole.clone()];
        let mut start = BULLET.find(written).map_or(0, |bullet| bullet.end());
        let mut mark = None;
        if let Some(found) = BOX.captures(&written[start..]) {
            let end = start + found[0].len();
            // `[x](address)` is a link.
            if !written[end..].starts_with('(') {
                start = end;
                mark = Some(match &found[1] {
                    "" => BoxMark::Empty,
                    "x" | "X" | "✓" | "✔" => BoxMark::Ticked,
                    _ => BoxMark::Unknown,
                });
            }
        }
        // The parser's range may end with the indent of the next line.
        let end = whole.start + written.trim_end().len().max(start);
        Self {
            words: whole.start + start..end,
            whole: whole.start + written.len() - written.trim_start().len()..end,
            mark,
            parent,
            children: Vec::new(),
            code: Vec::new(),
        }
    }
}

impl FieldLine {
    fn parse(line: &str, range: Range<usize>) -> Option<Self> {
        let (_, [name, value]) = FIELD.captures(line)?.extract();
        let lower_case = name.to_lowercase();
        if GIVEN_FIELDS.contains(&lower_case.as_str()) {
            return None;
        }
        let is_own = OWN_FIELDS.contains(&lower_case.as_str());
        Some(Self {
            name: if is_own { lower_case } else { name.to_owned() },
            value: without_backticks(value.trim()).to_owned(),
            range,
        })
    }

    /// Whether it may be a sentence such as `Note: keep the old name`, which the model must see.
    fn may_be_prose(&self) -> bool {
        !self.name.starts_with(char::is_lowercase) || self.name.contains(' ')
    }
}

/// A name that comes again adds to its field, unless the task can have only one.
fn add_field(fields: &mut Vec<(String, String)>, line: FieldLine) -> Result<()> {
    let FieldLine { name, value, .. } = line;
    let earlier = fields.iter_mut().find(|(known, _)| *known == name);
    if matches!(name.as_str(), "id" | "check") && (earlier.is_some() || value.is_empty()) {
        return Err(Error::of(
            ErrorKind::Input,
            format!("this task's `{name}` is empty or is given twice"),
            format!("Give it once, as in: - {name}: `…`"),
        ));
    }
    match earlier {
        Some((_, earlier)) => *earlier += &format!(", {value}"),
        None => fields.push((name, value)),
    }
    Ok(())
}

/// Whether any of `ranges` has a part of this `line`.
fn is_within(line: &Range<usize>, ranges: &[Range<usize>]) -> bool {
    let overlaps = |range: &Range<usize>| range.start < line.end && line.start < range.end;
    ranges.iter().any(overlaps)
}

/// The code of a value that is one code span, or else the value.
fn without_backticks(value: &str) -> &str {
    let fence = &value[..value.len() - value.trim_start_matches('`').len()];
    match value[fence.len()..].strip_suffix(fence) {
        Some(code) if !code.contains(fence) => code.trim(),
        _ => value,
    }
}

fn unwrapped(lines: &str) -> String {
    let lines: Vec<_> = lines.lines().map(str::trim).collect();
    lines.join(" ")
}

/// `lines` as one text, without the indent that they share.
fn dedented(lines: &[&str]) -> String {
    let indent_of = |line: &&str| line.len() - line.trim_start_matches([' ', '\t']).len();
    let filled = lines.iter().filter(|line| !line.is_empty());
    let indent = filled.map(indent_of).min().unwrap_or(0);
    let lines: Vec<_> = lines
        .iter()
        .map(|line| line.get(indent..).unwrap_or_default())
        .collect();
    lines.join("\n").trim_matches('\n').to_owned()
}
