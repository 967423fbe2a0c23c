//! Go to definition, references and hover.

use serde_json::{Value, json};

use super::buffer::Buffer;
use super::symbols::{Symbol, SymbolKind, Symbols};
use super::verdicts;
use crate::syntax::outline::{Outline, OutlineLine, Section};
use crate::value::text::truncate;

/// The most characters of a statement that a hover shows.
const MAX_SHOWN: usize = 2000;

/// Where the name at `offset` is declared, which may be in a document that this one sees.
pub fn definition(buffer: &Buffer, offset: usize) -> Option<Value> {
    let symbols = Symbols::of(&buffer.content.text);
    let symbol = &symbols.at(offset)?.symbol;
    let SymbolKind::Foreign(alias) = &symbol.kind else {
        return Some(buffer.location(symbols.declarations.get(symbol)?.clone()));
    };
    let package = symbols.packages.get(alias)?;
    let sibling = buffer.neighbour(&format!("{}.md", package.trim_end_matches(".md")))?;
    let declarations = Symbols::of(&sibling.content.text).declarations;
    let mut kinds = [SymbolKind::Case, SymbolKind::Rule].into_iter();
    let declared = kinds.find_map(|kind| declarations.get(&kind.named(&symbol.name)))?;
    Some(sibling.location(declared.clone()))
}

/// Every place in this document that names what is named at `offset`.
pub fn references(buffer: &Buffer, offset: usize, with_declaration: bool) -> Option<Vec<Value>> {
    let symbols = Symbols::of(&buffer.content.text);
    let symbol = &symbols.at(offset)?.symbol;
    let left_out = symbols
        .declarations
        .get(symbol)
        .filter(|_| !with_declaration);
    let mentions = symbols.mentions_of(symbol);
    let wanted = mentions.filter(|it| Some(&it.range) != left_out);
    Some(wanted.map(|it| buffer.location(it.range.clone())).collect())
}

/// What the name at `offset` is, or else the verdict of the example there.
pub fn hover(buffer: &Buffer, offset: usize) -> Option<Value> {
    let symbols = Symbols::of(&buffer.content.text);
    let (range, text) = match symbols.at(offset) {
        Some(it) => (it.range.clone(), describe(&it.symbol, &symbols, buffer)),
        None => {
            let mut rows = verdicts::of_rows(buffer).into_iter();
            rows.find(|(line, _)| line.contains(&offset))?
        }
    };
    let contents = json!({"kind": "markdown", "value": text});
    Some(json!({"contents": contents, "range": buffer.content.range(range)}))
}

/// What kind of thing `symbol` is, in a few words.
pub fn kind_in_words(symbol: &Symbol) -> String {
    match &symbol.kind {
        SymbolKind::Alias => "an alias".to_owned(),
        SymbolKind::Definition => "a Definition".to_owned(),
        SymbolKind::Field(shape) => format!("a field of `{shape}`"),
        SymbolKind::Rule => "a rule".to_owned(),
        SymbolKind::Case => "a case".to_owned(),
        SymbolKind::Binder(_) => "an entry of a list".to_owned(),
        SymbolKind::Input => "not declared in this document".to_owned(),
        SymbolKind::UndeclaredField => "a field that no shape here declares".to_owned(),
        SymbolKind::Foreign(_) => "from a host or another document".to_owned(),
    }
}

/// The statement that declares `symbol`. For a rule, also the lines that give it its role.
fn describe(symbol: &Symbol, symbols: &Symbols, buffer: &Buffer) -> String {
    let outline = &symbols.outline;
    let declared = symbols.declarations.get(symbol);
    let mut lines = Vec::from_iter(declared.and_then(|it| outline.line_at(it.start)));
    if symbol.kind == SymbolKind::Rule {
        let mentions = symbols.mentions_of(symbol);
        let naming = mentions.filter_map(|it| outline.line_at(it.range.start));
        lines.extend(naming.filter(|line| line.section == Section::Cases));
        lines.dedup_by_key(|line| line.range.start);
    }

    let mut statements = String::new();
    for line in lines {
        write_statement(outline, line, buffer, 0, &mut statements);
    }
    let title = format!("`{}` is {}.", symbol.name, kind_in_words(symbol));
    if statements.is_empty() {
        return title;
    }
    // No line of a statement is a fence, as each starts with its marker.
    let statements = truncate(statements.trim_end(), MAX_SHOWN);
    format!("{title}\n\n```markdown\n{statements}\n```")
}

fn write_statement(
    outline: &Outline,
    line: &OutlineLine,
    buffer: &Buffer,
    depth: usize,
    written: &mut String,
) {
    let own: Vec<_> = buffer
        .content
        .at(line.range.clone())
        .lines()
        .map(str::trim)
        .collect();
    *written += &format!("{}- {}\n", "  ".repeat(depth), own.join(" "));
    for child in &line.children {
        write_statement(outline, &outline.lines[*child], buffer, depth + 1, written);
    }
}
