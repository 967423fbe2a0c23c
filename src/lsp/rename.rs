//! Renames a symbol everywhere in its document, or says why that would not be safe.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::buffer::Buffer;
use super::findings::BufferFindings;
use super::symbols::{NameMention, Spelling, Symbol, SymbolKind, Symbols};
use crate::diagnostic::{Diagnostic, SourceEdit};
use crate::syntax;
use crate::value::text::{is_control, nfc};

/// The names whose meaning reins gives, which no Definition may take or give up.
const RESERVED: [&str; 4] = ["item", "submission", "now", "change"];

/// The name at `offset`, if it can be renamed.
pub fn prepare(buffer: &Buffer, offset: usize) -> Result<Value, String> {
    let symbols = Symbols::of(&buffer.content.text);
    let Some(mention) = symbols.at(offset) else {
        return Ok(Value::Null);
    };
    refuse_outsider(&mention.symbol, &symbols)?;
    let name = mention.symbol.name.as_str();
    let written = buffer.content.at(mention.range.clone());
    let range = match written.find(name) {
        Some(at) => mention.range.start + at..mention.range.start + at + name.len(),
        None => mention.range.clone(),
    };
    Ok(json!({"range": buffer.content.range(range), "placeholder": name}))
}

/// The workspace edit that gives the name at `offset` this `new_name`.
pub fn edit(buffer: &Buffer, offset: usize, new_name: &str) -> Result<Value, String> {
    let text = &buffer.content.text;
    let symbols = Symbols::of(text);
    let symbol = &symbols.at(offset).ok_or("There is no name here.")?.symbol;
    let new_name = nfc(new_name.trim().trim_matches('`').trim());
    refuse_outsider(symbol, &symbols)?;
    refuse_new_name(symbol, &new_name, &symbols)?;
    refuse_if_named_beside(symbol, buffer)?;

    let mut edits = Vec::new();
    for mention in symbols.mentions_of(symbol) {
        let replacement = respelt(mention, &new_name, buffer, &symbols)?;
        edits.push(SourceEdit::new(mention.range.clone(), replacement));
    }
    refuse_new_findings(
        buffer,
        &buffer.with_text(&SourceEdit::apply_all(text, &edits)),
    )?;
    let edits = edits
        .iter()
        .map(|it| buffer.content.edit(it.span.range(), &it.replacement));
    Ok(buffer.workspace_edit(edits.collect()))
}

/// Refuses a name that something outside the document has given.
fn refuse_outsider(symbol: &Symbol, symbols: &Symbols) -> Result<(), String> {
    let name = &symbol.name;
    let is_reserved = symbol.kind == SymbolKind::Definition && RESERVED.contains(&name.as_str());
    if is_reserved || !symbols.declarations.contains_key(symbol) {
        return Err(format!("`{name}` is not this document's to name."));
    }
    let SymbolKind::Field(shape) = &symbol.kind else {
        return Ok(());
    };
    if is_given_from_outside(shape, symbols) {
        return Err(format!(
            "`{name}` is a field of the items or the input, which name it."
        ));
    }
    // A field of an unknown owner may or may not be this one.
    let undeclared = SymbolKind::UndeclaredField.named(name);
    let is_of_item = |it: &&NameMention| {
        let before = symbols
            .mentions
            .iter()
            .rfind(|other| other.range.end <= it.range.start);
        before.is_some_and(|owner| owner.symbol.name == "item")
    };
    let mut doubtful = symbols
        .mentions_of(&undeclared)
        .filter(|it| !is_of_item(it));
    match doubtful.next() {
        Some(_) => Err(format!(
            "`{name}` is also read from a value whose shape is not known."
        )),
        None => Ok(()),
    }
}

/// Whether the item or an input has this shape, or holds something that has.
fn is_given_from_outside(shape: &str, symbols: &Symbols) -> bool {
    let mut given = vec!["item"];
    loop {
        let is_inside = |symbol: &Symbol| match &symbol.kind {
            SymbolKind::Field(owner) => given.contains(&owner.as_str()),
            kind => *kind == SymbolKind::Input,
        };
        let mut shapes = symbols.shapes.iter();
        match shapes.find(|(symbol, it)| is_inside(symbol) && !given.contains(&it.as_str())) {
            Some((_, found)) => given.push(found),
            None => return given.contains(&shape),
        }
    }
}

fn refuse_new_name(symbol: &Symbol, new_name: &str, symbols: &Symbols) -> Result<(), String> {
    if new_name.is_empty() || new_name.contains(|c| c == '`' || c == '\n' || is_control(c)) {
        return Err("A name is one line of text, with no backtick in it.".to_owned());
    }
    // These can all start a path, so one could come to hide another.
    let starts_path = |kind: &SymbolKind| match kind {
        SymbolKind::Definition | SymbolKind::Binder(_) | SymbolKind::Input => true,
        SymbolKind::Field(shape) => shape == "submission",
        _ => false,
    };
    let clashes = |other: &Symbol| {
        let shares_names =
            other.kind == symbol.kind || (starts_path(&other.kind) && starts_path(&symbol.kind));
        other.name == new_name && other != symbol && shares_names
    };
    let is_reserved = starts_path(&symbol.kind) && RESERVED.contains(&new_name);
    if is_reserved || symbols.mentions.iter().any(|it| clashes(&it.symbol)) {
        return Err(format!("`{new_name}` already names something else here."));
    }
    Ok(())
}

/// Refuses a name that a turn in the same folder uses, or a document there that sees this one.
fn refuse_if_named_beside(symbol: &Symbol, buffer: &Buffer) -> Result<(), String> {
    let is_private = matches!(symbol.kind, SymbolKind::Alias | SymbolKind::Binder(_));
    let Some(folder) = buffer.folder().filter(|_| !is_private) else {
        return Ok(());
    };
    let own_name = buffer.source().name;
    let is_gate = syntax::parse(&buffer.content.text, 0).document.is_gate();
    for entry in std::fs::read_dir(&folder.0).into_iter().flatten().flatten() {
        let file = entry.file_name().to_string_lossy().into_owned();
        let is_other_document = file.ends_with(".md") && file != own_name;
        let Some(other) = is_other_document.then(|| buffer.neighbour(&file)).flatten() else {
            continue;
        };
        let document = syntax::parse(&other.content.text, 0).document;
        let symbols = Symbols::of(&other.content.text);
        let is_this = |package: &str| {
            package.trim_start_matches("./").trim_end_matches(".md")
                == own_name.trim_end_matches(".md")
        };
        let in_turn = is_gate && document.is_turn();
        let names_it = |it: &NameMention| match &it.symbol.kind {
            _ if it.symbol.name != symbol.name => false,
            SymbolKind::Foreign(alias) => symbols.packages.get(alias).is_some_and(|it| is_this(it)),
            kind => in_turn && *kind == SymbolKind::UndeclaredField,
        };
        let is_quoted = in_turn && other.content.text.contains(&format!("\"{}\"", symbol.name));
        if is_quoted || symbols.mentions.iter().any(names_it) {
            return Err(format!(
                "{file} names `{}` too. Rename it by hand in both.",
                symbol.name
            ));
        }
    }
    Ok(())
}

/// `name`, as it must be written in the place of `mention`.
fn respelt(
    mention: &NameMention,
    name: &str,
    buffer: &Buffer,
    symbols: &Symbols,
) -> Result<String, String> {
    let is_plain = |c: char| c.is_alphanumeric() || matches!(c, ' ' | '_' | '-');
    let is_identifier = !name.contains([' ', '-']) && name.starts_with(char::is_alphabetic);
    match mention.spelling {
        Spelling::Backticks => Ok(format!("`{name}`")),
        _ if !name.chars().all(is_plain) => {
            let line = buffer.content.position(mention.range.start).line + 1;
            Err(format!(
                "Line {line} can take only letters, digits, spaces, - and _ in this name."
            ))
        }
        Spelling::Plain => Ok(name.to_owned()),
        Spelling::Accessor if is_identifier => Ok(format!(".{name}")),
        Spelling::Accessor => {
            // A `coach` is itself between double quotation marks, and so may a setting be.
            let line = buffer
                .content
                .line(buffer.content.position(mention.range.start).line);
            let before = buffer.content.at(line.start..mention.range.start);
            let is_statement = symbols.outline.line_at(mention.range.start).is_some();
            let in_quotes = before.matches(['"', '“', '”']).count() % 2 == 1;
            let is_setting = before.starts_with("writes:");
            let quote = if in_quotes && (is_statement || is_setting) {
                '\''
            } else {
                '"'
            };
            Ok(format!("[{quote}{name}{quote}]"))
        }
    }
}

/// Refuses a rename that could have missed a mention, or after which something is wrong.
fn refuse_new_findings(before: &Buffer, after: &Buffer) -> Result<(), String> {
    let is_unread = |it: &Diagnostic| it.is_error() && syntax::CODES.contains(&it.code);
    let before = BufferFindings::quick(before).diagnostics;
    if before
        .iter()
        .any(|it| is_unread(it) && it.code.name != "missing-section")
    {
        return Err("A statement that cannot be read may hold this name. Mend it first.".into());
    }
    let mut allowed = BTreeMap::<_, usize>::new();
    for finding in &before {
        *allowed.entry(finding.code.name).or_default() += 1;
    }
    for finding in BufferFindings::quick(after).diagnostics {
        match allowed.get_mut(finding.code.name) {
            Some(count) if *count > 0 => *count -= 1,
            _ => {
                let line = after.content.position(finding.span.start as usize).line + 1;
                return Err(format!(
                    "That would break line {line}: {}.",
                    finding.message
                ));
            }
        }
    }
    Ok(())
}
