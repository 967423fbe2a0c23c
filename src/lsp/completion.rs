//! Completion of names, phrases and headings.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use serde_json::{Value, json};

use super::buffer::Buffer;
use super::navigation::kind_in_words;
use super::symbols::{SymbolKind, Symbols};
use crate::mend::resolve_despite_errors;
use crate::program::{Program, type_words};
use crate::syntax::Locale;
use crate::syntax::outline::{SECTIONS, Section, wordings};
use crate::value::{Text, Type};

/// The protocol's numbers for the kinds of item.
const VARIABLE: u8 = 6;
const KEYWORD: u8 = 14;
/// Stands for each slot in the label of a phrase.
const GAP: &str = "…";

/// The place where something is being typed.
struct Typing<'b> {
    buffer: &'b Buffer,
    symbols: &'b Symbols,
    offset: usize,
    /// The line, up to the cursor.
    typed: &'b str,
}

/// What could be written at `offset`. Commentary gets nothing.
pub fn items(buffer: &Buffer, offset: usize) -> Vec<Value> {
    let content = &buffer.content;
    let symbols = Symbols::of(&content.text);
    let line = content.line(content.position(offset).line);
    let typing = Typing {
        buffer,
        symbols: &symbols,
        offset,
        typed: content.at(line.start..offset),
    };
    let outline = &symbols.outline;
    if typing.typed.starts_with("## ") {
        let headings = SECTIONS.iter().map(|it| it.heading(outline.locale));
        return headings.map(|it| typing.phrase(&it)).collect();
    }

    let before_spaces = line.start + typing.typed.trim_end().len();
    let in_statement = outline.line_at(offset).or(outline.line_at(before_spaces));
    let is_in_quotes = typing.typed.matches(['"', '“', '”']).count() % 2 == 1;
    let Some(statement) = in_statement.filter(|_| !is_in_quotes) else {
        return Vec::new();
    };
    let (mut items, takes_phrase) = typing.names(statement.section);
    if takes_phrase {
        let phrases = phrases(outline.locale);
        items.extend(phrases.iter().map(|it| typing.phrase(it)));
    }
    items
}

/// Every wording from its first word on, and the types.
fn phrases(locale: Locale) -> BTreeSet<String> {
    let from_first_word = |it: String| it.trim_matches(['…', ' ', ',']).to_owned();
    let phrases = wordings(locale, GAP).map(from_first_word);
    let phrases = phrases.filter(|it| !it.is_empty());
    phrases.chain(type_words().map(str::to_owned)).collect()
}

impl Typing<'_> {
    /// An item that writes `phrase` up to its first slot, over as much of it as has been typed.
    fn phrase(&self, phrase: &str) -> Value {
        let words = phrase.split(GAP).next().unwrap_or_default();
        let starts = self.typed.match_indices([' ', '(']).map(|(at, _)| at + 1);
        let mut endings = starts.filter_map(|start| self.typed.get(start..));
        let last_word = self
            .typed
            .rsplit([' ', '(', '`'])
            .next()
            .unwrap_or_default();
        let begun = endings
            .find(|it| words.starts_with(it))
            .unwrap_or(last_word);
        let edit = self.edit(self.offset - begun.len()..self.offset, words);
        // What goes on from more of the typed words comes first.
        let order = format!("{:03}{phrase}", 999_usize.saturating_sub(begun.len()));
        json!({"label": phrase, "kind": KEYWORD, "sortText": order, "textEdit": edit})
    }

    fn edit(&self, bytes: Range<usize>, text: &str) -> Value {
        self.buffer.content.edit(bytes, text)
    }

    /// The items for names, and whether a phrase could stand here as well.
    fn names(&self, section: Section) -> (Vec<Value>, bool) {
        let is_open = self.typed.matches('`').count() % 2 == 1;
        let begun = match self.typed.rfind('`') {
            Some(at) if is_open => self.typed.len() - at,
            _ => self.typed.len() - self.typed.trim_end_matches(char::is_alphanumeric).len(),
        };
        let start = self.offset - begun;
        let rest = self
            .buffer
            .content
            .at(self.offset..self.buffer.content.text.len());
        let rest = rest.lines().next().unwrap_or_default();
        // The rest of the name and its closing backtick are replaced too, if they are there.
        let is_closed = is_open && rest.matches('`').count() % 2 == 1;
        let closing = rest.find('`').filter(|_| is_closed);
        let end = self.offset + closing.map_or(0, |at| at + 1);

        let program = resolve_despite_errors(self.buffer.bundle());
        let owner = self.owner_before(start);
        let names = match owner {
            Some(owner_end) => self.fields_of(owner_end, &program),
            None => self.first_names(section, &program),
        };
        let items = names.into_iter().map(|(name, detail)| {
            let written = format!("`{name}`");
            json!({
                "label": name,
                "kind": VARIABLE,
                "detail": detail,
                "filterText": if is_open { written.as_str() } else { name.as_str() },
                "textEdit": self.edit(start..end, &written),
            })
        });
        (items.collect(), !is_open && owner.is_none())
    }

    /// Where the name ends whose field would start at `start`.
    fn owner_before(&self, start: usize) -> Option<usize> {
        let before = self.buffer.content.at(0..start).trim_end_matches(' ');
        let owner = before.strip_suffix(['.', '의'])?.trim_end_matches(' ');
        owner.ends_with('`').then_some(owner.len())
    }

    fn fields_of(&self, owner_end: usize, program: &Program) -> BTreeMap<Text, String> {
        let mut fields = BTreeMap::new();
        let Some(owner) = self.symbols.at(owner_end - 1).map(|it| &it.symbol) else {
            return fields;
        };
        // A ground or a table has fields that no shape declares.
        let named = program.named.iter().map(|(name, it)| (name, &it.info.ty));
        let mut values = named.chain(program.inputs.iter().map(|it| (&it.name, &it.ty)));
        let mut ty = values
            .find(|(name, _)| **name == owner.name)
            .map(|(_, ty)| ty);
        while let Some(Type::List(entry)) = ty {
            ty = Some(entry);
        }
        if let Some(Type::Shape(shape)) = ty {
            fields.extend(
                shape
                    .fields
                    .iter()
                    .map(|it| (it.name.clone(), it.kind.to_string())),
            );
        }
        let kind = self
            .symbols
            .shapes
            .get(owner)
            .cloned()
            .map(SymbolKind::Field);
        for symbol in self.symbols.declarations.keys() {
            if Some(&symbol.kind) == kind.as_ref() {
                let field = fields.entry(symbol.name.clone());
                field.or_insert_with(|| kind_in_words(symbol));
            }
        }
        fields
    }

    /// The names that a path or a statement of `section` can start with.
    fn first_names(&self, section: Section, program: &Program) -> BTreeMap<Text, String> {
        let outline = &self.symbols.outline;
        let mut top_level = outline.lines.iter().filter(|line| line.parent.is_none());
        let statement = top_level.rfind(|line| line.range.start <= self.offset);
        let own_text = statement.map_or(0, |line| line.range.start)..self.offset;

        let inputs = program.inputs.iter();
        let mut names: BTreeMap<_, _> = inputs
            .map(|it| (it.name.clone(), it.ty.to_string()))
            .collect();
        for symbol in self.symbols.declarations.keys() {
            let is_wanted = match &symbol.kind {
                SymbolKind::Field(shape) => shape == "submission",
                SymbolKind::Binder(at) => own_text.contains(at),
                SymbolKind::Case => section >= Section::Cases,
                _ => true,
            };
            if is_wanted {
                names.insert(symbol.name.clone(), kind_in_words(symbol));
            }
        }
        names
    }
}
