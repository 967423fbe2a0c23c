//! The names outside statements: in templates, in the examples and in the front matter.

use std::ops::Range;

use regex::regex;

use super::{NameMention, Spelling, Symbol, SymbolKind, Symbols};
use crate::syntax::outline::Outline;
use crate::syntax::tree::{Block, Document, Table};
use crate::value::text::nfc;

impl Symbols {
    pub(super) fn walk_settings(&mut self, document: &Document, outline: &Outline, text: &str) {
        self.binders.clear();
        let blocks = [&document.front_matter, &document.manual, &document.task];
        let blocks = blocks.into_iter().flatten().map(|it| it.span.range());
        // A `coach` and a command are templates too.
        let lexemes = outline.lines.iter().flat_map(|line| &line.lexemes);
        let enclosed = lexemes.filter(|it| !it.is_bare() && it.text.contains('{'));
        for template in blocks.chain(enclosed.map(|it| it.range.clone())) {
            self.template(text, template);
        }
        for table in &document.examples {
            self.table(table, text);
        }
        if let Some(front_matter) = &document.front_matter {
            self.front_matter(text, front_matter.span.range());
        }
    }

    fn note(&mut self, symbol: Symbol, range: Range<usize>, spelling: Spelling) {
        self.mentions.push(NameMention {
            symbol,
            range,
            spelling,
        });
    }

    /// The paths that start at `define` or `item`, in the tags of one template.
    fn template(&mut self, text: &str, range: Range<usize>) {
        let tags = regex!(r"(?s)\{%[-+ ]*raw[-+ ]*%\}.*?endraw|\{#.*?#\}|\{[{%](.*?)[}%]\}");
        let paths = regex!(r#"(?:^|[^\w.])(define|item)((?:\.\w+|\["[^"]*"\]|\['[^']*'\])+)"#);
        let steps = regex!(r#"\.(\w+)|\["([^"]*)"\]|\['([^']*)'\]"#);
        let template = text.get(range.clone()).unwrap_or_default();
        for tag in tags.captures_iter(template).filter_map(|it| it.get(1)) {
            for path in paths.captures_iter(tag.as_str()) {
                let Some(rest) = path.get(2) else {
                    continue;
                };
                let start = range.start + tag.start() + rest.start();
                let mut owner = (&path[1] == "item").then(|| SymbolKind::Definition.named("item"));
                for step in steps.captures_iter(rest.as_str()) {
                    let (whole, [name]) = step.extract();
                    let name = nfc(name);
                    let kind = match &owner {
                        Some(owner) => self.kind_of_field(self.shapes.get(owner).cloned(), &name),
                        None => SymbolKind::Definition,
                    };
                    let at = start + step.get_match().start();
                    let symbol = owner.insert(kind.named(&name)).clone();
                    self.note(symbol, at..at + whole.len(), Spelling::Accessor);
                }
            }
        }
    }

    fn table(&mut self, table: &Table, text: &str) {
        for (column, heading) in table.header.iter().enumerate() {
            match heading.text.trim().to_lowercase().as_str() {
                "example" | "예시" | "verdict" | "판정" => {}
                "root cause" | "근본 원인" => {
                    for cell in table.rows.iter().filter_map(|row| row.get(column)) {
                        if let Some(start) = start_of_text(cell, text) {
                            let rule = SymbolKind::Rule.named(&nfc(&cell.text));
                            self.note(rule, start..start + cell.text.len(), Spelling::Plain);
                        }
                    }
                }
                _ => {
                    if let Some(start) = start_of_text(heading, text) {
                        let path = heading.text.trim_end_matches(" was already passed");
                        self.dotted_path(path, start);
                    }
                }
            }
        }
    }

    /// A path such as `item.source`, which is written at `start`.
    fn dotted_path(&mut self, path: &str, mut start: usize) {
        let mut owner = None;
        for written in path.split('.') {
            let name = nfc(written);
            let kind = match &owner {
                Some(owner) => self.kind_of_field(self.shapes.get(owner).cloned(), &name),
                None => self.kind_of_value(&name),
            };
            let symbol = owner.insert(kind.named(&name)).clone();
            self.note(symbol, start..start + written.len(), Spelling::Plain);
            start += written.len() + 1;
        }
    }

    /// The names in the settings that take some.
    fn front_matter(&mut self, text: &str, range: Range<usize>) {
        let settings = regex!(r"(?m)^(\w+) *:(.*(?:\n(?:[ \t#-].*|\r?$))*)");
        let entries = regex!(r#"#.*|([^\s,\[\]{}:"'#-][^\r\n,\[\]{}:"'#]*)["']? *(:)?"#);
        let block = text.get(range.clone()).unwrap_or_default();
        for setting in settings.captures_iter(block) {
            let Some(value) = setting.get(2) else {
                continue;
            };
            for entry in entries.captures_iter(value.as_str()) {
                let Some(words) = entry.get(1) else {
                    continue;
                };
                let start = range.start + value.start() + words.start();
                let is_key = entry.get(2).is_some();
                let words = words.as_str().trim_end();
                match &setting[1] {
                    "export" => self.dotted_path(words, start),
                    "truth" if is_key => self.dotted_path(words, start),
                    "escalate_on" => {
                        let rule = SymbolKind::Rule.named(&nfc(words));
                        self.note(rule, start..start + words.len(), Spelling::Plain);
                    }
                    "silence" if is_key => self.silenced_name(words, start),
                    _ => {}
                }
            }
        }
    }

    /// The name after a warning's code, as in `unchecked-field note`.
    fn silenced_name(&mut self, words: &str, start: usize) {
        let Some((code, rest)) = words.split_once(' ') else {
            return;
        };
        let written = rest.trim_matches([' ', '`']);
        let name = nfc(written);
        let is_rule = self.is_declared(SymbolKind::Rule, &name) && code != "unchecked-field";
        let kind = match is_rule {
            true => SymbolKind::Rule,
            false => self.kind_of_value(&name),
        };
        let start = start + words.len() - rest.trim_start_matches([' ', '`']).len();
        self.note(
            kind.named(&name),
            start..start + written.len(),
            Spelling::Plain,
        );
    }
}

/// Where the text of a cell starts, if it is written there just as it reads.
fn start_of_text(cell: &Block, text: &str) -> Option<usize> {
    let written = text.get(cell.span.range())?;
    let at = written.find(&cell.text).filter(|_| !cell.text.is_empty())?;
    Some(cell.span.start as usize + at)
}
