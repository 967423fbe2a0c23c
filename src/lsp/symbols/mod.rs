//! What each name in a document stands for, and where else it is written.
//!
//! Declarations are taken from the outline, so that a statement with an error still declares its
//! name. `statements` finds the names in statements, and `settings` those in templates, in examples
//! and in the front matter.

mod settings;
mod statements;

use std::collections::BTreeMap;
use std::ops::Range;

use crate::syntax::outline::{Lexeme, Outline, OutlineLine, Section};
use crate::syntax::{self, tree};
use crate::value::Text;

/// One thing that has a name.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Symbol {
    pub kind: SymbolKind,
    pub name: Text,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum SymbolKind {
    Alias,
    Definition,
    /// A field of the shape of this name.
    Field(Text),
    /// A rule, and the nodes that it gives a condition.
    Rule,
    Case,
    /// The entry of a list that is named by the `as` at this offset.
    Binder(usize),
    /// A value that the document is given.
    Input,
    /// A field of a value whose shape is not declared here.
    UndeclaredField,
    /// A case or a function behind the alias of this name.
    Foreign(Text),
}

impl SymbolKind {
    pub fn named(self, name: &str) -> Symbol {
        Symbol {
            kind: self,
            name: name.into(),
        }
    }
}

/// How a name is written where it is mentioned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spelling {
    Backticks,
    /// `.name` or `["name"]`, in a template.
    Accessor,
    /// The name alone, in a table or the front matter.
    Plain,
}

/// One place where a symbol is written.
#[derive(Clone, Debug)]
pub struct NameMention {
    pub symbol: Symbol,
    /// With all that its spelling has around the name.
    pub range: Range<usize>,
    pub spelling: Spelling,
}

/// The names of one document.
#[derive(Default)]
pub struct Symbols {
    pub outline: Outline,
    /// Where each symbol is first declared.
    pub declarations: BTreeMap<Symbol, Range<usize>>,
    /// In the order of the text. Declarations are among them.
    pub mentions: Vec<NameMention>,
    /// The shape of each value that has one, or whose entries have one.
    pub shapes: BTreeMap<Symbol, Text>,
    /// The package of each alias.
    pub packages: BTreeMap<Text, Text>,
    /// Whether it is a gate, where a field of the submission needs no path.
    is_gate: bool,
    /// The entries that are named where the walk now is, the innermost last.
    binders: Vec<Symbol>,
}

impl Symbols {
    pub fn of(text: &str) -> Self {
        let document = syntax::parse(text, 0).document;
        let outline = Outline::of(text);
        let mut symbols = Self {
            is_gate: document.is_gate(),
            ..Self::default()
        };
        for line in &outline.lines {
            symbols.declare(&outline, line);
        }
        symbols.walk_statements(&document);
        symbols.walk_unread_lines(&document, &outline);
        symbols.walk_settings(&document, &outline, text);
        symbols.mentions.sort_by_key(|it| it.range.start);
        symbols.mentions.dedup_by_key(|it| it.range.start);
        symbols.outline = outline;
        symbols
    }

    fn declare(&mut self, outline: &Outline, line: &OutlineLine) {
        let parent = line.parent.map(|it| &outline.lines[it]);
        let declared = match (line.section, parent) {
            (Section::See, None) => first_name(line).zip(Some(SymbolKind::Alias)),
            (Section::Definitions, None) => first_name(line).zip(Some(SymbolKind::Definition)),
            (Section::Definitions, Some(shape)) if shape.heads_shape() => {
                let kind = first_name(shape).map(|it| SymbolKind::Field(it.text.as_str().into()));
                first_name(line).zip(kind)
            }
            (Section::Rules, _) => outline.rule_name(line).zip(Some(SymbolKind::Rule)),
            (Section::Cases, None) => first_name(line).zip(Some(SymbolKind::Case)),
            _ => None,
        };
        if let Some((name, kind)) = declared {
            let name = as_name(name);
            self.declaration(kind, &name);
        }
    }

    /// Notes `name` as a mention, and as the declaration unless there is an earlier one.
    fn declaration(&mut self, kind: SymbolKind, name: &tree::Name) -> Symbol {
        let symbol = self.mention(kind, name);
        let declared = self.declarations.entry(symbol.clone());
        declared.or_insert(name.span.range());
        symbol
    }

    fn mention(&mut self, kind: SymbolKind, name: &tree::Name) -> Symbol {
        let symbol = kind.named(&name.text);
        self.mentions.push(NameMention {
            symbol: symbol.clone(),
            range: name.span.range(),
            spelling: Spelling::Backticks,
        });
        symbol
    }

    pub fn is_declared(&self, kind: SymbolKind, name: &str) -> bool {
        self.declarations.contains_key(&kind.named(name))
    }

    /// What the first name of a path stands for, in the order in which the resolver looks.
    fn kind_of_value(&self, name: &str) -> SymbolKind {
        let submitted = SymbolKind::Field("submission".into());
        if let Some(binder) = self.binders.iter().rfind(|it| it.name == name) {
            binder.kind.clone()
        } else if self.is_declared(SymbolKind::Definition, name) {
            SymbolKind::Definition
        } else if self.is_gate && self.is_declared(submitted.clone(), name) {
            submitted
        } else {
            SymbolKind::Input
        }
    }

    /// What `name` stands for below a value of this shape.
    fn kind_of_field(&self, shape: Option<Text>, name: &str) -> SymbolKind {
        let field = shape.map(SymbolKind::Field);
        let declared = field.filter(|kind| self.is_declared(kind.clone(), name));
        declared.unwrap_or(SymbolKind::UndeclaredField)
    }

    /// The mention under the cursor, or else the one that ends at it.
    pub fn at(&self, offset: usize) -> Option<&NameMention> {
        let after = self.mentions.partition_point(|it| it.range.start <= offset);
        let mention = self.mentions[..after].last()?;
        (offset <= mention.range.end).then_some(mention)
    }

    pub fn mentions_of<'s>(&'s self, symbol: &'s Symbol) -> impl Iterator<Item = &'s NameMention> {
        self.mentions.iter().filter(move |it| it.symbol == *symbol)
    }
}

fn first_name(line: &OutlineLine) -> Option<&Lexeme> {
    line.lexemes.iter().find(|it| it.is_code())
}

fn as_name(lexeme: &Lexeme) -> tree::Name {
    tree::Name {
        text: lexeme.text.as_str().into(),
        span: crate::diagnostic::Span::new(0, lexeme.range.clone()),
    }
}
