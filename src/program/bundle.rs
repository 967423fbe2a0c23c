//! A document gathered with its siblings and the files that it reads.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use super::codes::{UNKNOWN_NAME, UNREADABLE_FILE};
use super::names::suggest;
use super::resolver::MAIN_MODULE;
use crate::diagnostic::{Diagnostic, Source, Span};
use crate::syntax::{self, tree};
use crate::value::{Text, Value};

/// The form in which a file's content is wanted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReadAs {
    /// As it stands.
    Text,
    /// Rows in any format that items come in, given as the text of a JSON array.
    Table,
}

/// Where a document's siblings and lists come from.
pub trait Files {
    /// The file at `path`, relative to the first document's folder, or `None` if there is none.
    fn read(&self, path: &str, how: ReadAs) -> crate::Result<Option<String>>;

    /// The file of a `reads` Definition, which is read as the documents of `bundle` ask.
    fn read_list(
        &self,
        path: &str,
        how: ReadAs,
        _bundle: &Bundle,
    ) -> crate::Result<Option<String>> {
        self.read(path, how)
    }
}

/// The files of an earlier reading, such as those that a Log has stored.
impl Files for Vec<Source> {
    fn read(&self, path: &str, how: ReadAs) -> crate::Result<Option<String>> {
        let name = stored_name(path, how);
        // The first source is the document itself, whose name is not a path from its folder.
        let found = self.iter().skip(1).find(|source| source.name == name);
        Ok(found.map(|source| source.text.to_string()))
    }
}

/// The name under which a file is kept among the sources. One file may be read in both ways.
fn stored_name(path: &str, how: ReadAs) -> String {
    match how {
        ReadAs::Text => path.to_owned(),
        ReadAs::Table => format!("{path} (table)"),
    }
}

/// What a document is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DocumentKind {
    /// A gate: it has a `reins:Task`, or a `submission` shape.
    Quest,
    /// It sees `reins/ratchet`.
    Turn,
    /// Any other document.
    Plain,
}

/// One document of a bundle.
#[derive(Debug)]
pub(super) struct Module {
    pub tree: tree::Document,
    pub locale: syntax::Locale,
    /// Its path from the first document's folder; empty for the first.
    path: String,
    /// The module that each alias of a sibling stands for.
    pub siblings: FxHashMap<Text, usize>,
    /// What each `reads` Definition read.
    pub lists: FxHashMap<Text, Value>,
}

/// Parsed documents, not yet [resolved](Bundle::resolve).
#[derive(Debug)]
pub struct Bundle {
    pub(super) modules: Vec<Module>,
    pub(super) sources: Vec<Source>,
    pub(super) diagnostics: Vec<Diagnostic>,
    pub(super) is_stored: bool,
}

impl Bundle {
    /// Parses `document`, the siblings that it sees and theirs in turn, and reads their lists.
    pub fn read(document: Source, files: &dyn Files) -> Self {
        let mut bundle = Self {
            modules: Vec::new(),
            sources: Vec::new(),
            diagnostics: Vec::new(),
            is_stored: false,
        };
        bundle.add(document, String::new());
        // Each module may add more, which are reached in their turn.
        let mut next = 0;
        while next < bundle.modules.len() {
            bundle.add_siblings(next, files);
            bundle.add_lists(next, files);
            next += 1;
        }
        bundle
    }

    /// Marks the documents as ones that a Log stored. They have run already, and must be read again
    /// even if they would now be refused as misleading.
    #[must_use]
    pub fn stored(self) -> Self {
        Self {
            is_stored: true,
            ..self
        }
    }

    /// The first document's front matter.
    pub fn front_matter(&self) -> Option<&tree::Block> {
        self.modules[MAIN_MODULE].tree.front_matter.as_ref()
    }

    /// Whether the first document's front matter names a `repository`.
    pub(super) fn names_repository(&self) -> bool {
        let front_matter = self.front_matter();
        let settings = front_matter.and_then(|block| serde_yaml::from_str(&block.text).ok());
        settings.is_some_and(|settings: serde_yaml::Value| !settings["repository"].is_null())
    }

    /// The documents and lists that have been read so far.
    pub fn sources(&self) -> &[Source] {
        &self.sources
    }

    /// What the first document is. Nothing else decides this.
    pub fn kind(&self) -> DocumentKind {
        let document = &self.modules[MAIN_MODULE].tree;
        if document.is_turn() {
            DocumentKind::Turn
        } else if document.is_gate() {
            DocumentKind::Quest
        } else {
            DocumentKind::Plain
        }
    }

    /// Parses a document as a new module, and returns its index.
    fn add(&mut self, mut source: Source, path: String) -> usize {
        // Lines are counted by their line feeds.
        if let Cow::Owned(text) = syntax::with_line_feeds(&source.text) {
            source.text = text.into();
        }
        let file = self.sources.len() as u32;
        let parsed = if self.modules.is_empty() || self.kind() == DocumentKind::Plain {
            syntax::parse(&source.text, file)
        } else {
            syntax::parse_for_quest(&source.text, file)
        };
        self.diagnostics.extend(parsed.diagnostics);
        self.sources.push(source);
        self.modules.push(Module {
            tree: parsed.document,
            locale: parsed.locale,
            path,
            siblings: FxHashMap::default(),
            lists: FxHashMap::default(),
        });
        self.modules.len() - 1
    }

    /// Adds the documents that `module` sees.
    fn add_siblings(&mut self, module: usize, files: &dyn Files) {
        for tree::See { alias, package } in self.modules[module].tree.sees.clone() {
            let is_built_in =
                package.text.starts_with("reins/") || package.text.starts_with("tangl/");
            if is_built_in {
                continue;
            }
            let stem = package.text.strip_suffix(".md").unwrap_or(&package.text);
            let path = join_path(&self.modules[module].path, &format!("{stem}.md"));
            if let Some(sibling) = self.find_or_add(path, files, package.span) {
                self.modules[module].siblings.insert(alias.text, sibling);
            }
        }
    }

    /// The module at `path`. It is no error if there is no such file: the package may be a host's.
    fn find_or_add(&mut self, path: String, files: &dyn Files, span: Span) -> Option<usize> {
        if let Some(known) = self.modules.iter().position(|module| module.path == path) {
            return Some(known);
        }
        match files.read(&path, ReadAs::Text) {
            Ok(text) => {
                let source = Source {
                    name: path.clone(),
                    text: text?.into(),
                };
                Some(self.add(source, path))
            }
            Err(error) => {
                self.diagnostics.push(unreadable(error, span));
                None
            }
        }
    }

    /// Reads the file of each `reads` Definition of `module`.
    fn add_lists(&mut self, module: usize, files: &dyn Files) {
        let definitions = self.modules[module].tree.definitions.iter();
        let reading: Vec<_> = definitions
            .filter(|definition| matches!(definition.meaning, tree::Meaning::Reads { .. }))
            .cloned()
            .collect();
        for tree::Definition {
            name,
            meaning,
            span,
            ..
        } in reading
        {
            let tree::Meaning::Reads { format, path } = meaning else {
                continue;
            };
            let path = join_path(&self.modules[module].path, &path);
            if let Some(format) = self.list_format(&format)
                && let Some(list) = self.read_list(files, format, &path, span)
            {
                self.modules[module].lists.insert(name.text, list);
            }
        }
    }

    /// The format of this name. Reports one that does not exist.
    fn list_format(&mut self, written: &tree::Name) -> Option<ListFormat> {
        for (name, format) in ListFormat::BY_NAME {
            if name.eq_ignore_ascii_case(&written.text) {
                return Some(format);
            }
        }
        let message = format!("`{}` is not a way to read a file", written.text);
        let names = ListFormat::BY_NAME.map(|(name, _)| name);
        let help = suggest(
            &written.text,
            names,
            "Write `JSON list`, `lines` or `table`.",
        );
        self.diagnostics
            .push(UNKNOWN_NAME.at(written.span, message, help));
        None
    }

    /// The list in the file at `path`, whose text joins the sources. Reports any failure.
    fn read_list(
        &mut self,
        files: &dyn Files,
        format: ListFormat,
        path: &str,
        span: Span,
    ) -> Option<Value> {
        let how = format.read_as();
        let diagnostic = match files.read_list(path, how, self) {
            Ok(Some(text)) => {
                let parsed = format.parse(&text);
                self.sources.push(Source {
                    name: stored_name(path, how),
                    text: text.into(),
                });
                match parsed {
                    Ok(list) => return Some(list),
                    Err(why) => {
                        let help = r#"Write the file as ["one", "two"], or read it as `lines`."#;
                        UNREADABLE_FILE.at(span, format!("{path} is not a JSON list: {why}"), help)
                    }
                }
            }
            Ok(None) => {
                let help = "The path starts from the folder that this document is in.";
                UNREADABLE_FILE.at(span, format!("there is no file {path}"), help)
            }
            Err(error) => unreadable(error, span),
        };
        self.diagnostics.push(diagnostic);
        None
    }
}

/// How a `reads` Definition makes a list of its file.
#[derive(Clone, Copy)]
enum ListFormat {
    Json,
    Lines,
    Table,
}

impl ListFormat {
    const BY_NAME: [(&str, Self); 3] = [
        ("JSON list", Self::Json),
        ("lines", Self::Lines),
        ("table", Self::Table),
    ];

    fn read_as(self) -> ReadAs {
        match self {
            Self::Json | Self::Lines => ReadAs::Text,
            Self::Table => ReadAs::Table,
        }
    }

    /// The list in `text`, or why it holds none.
    fn parse(self, text: &str) -> Result<Value, String> {
        let text = text.trim_start_matches('\u{feff}');
        match self {
            Self::Lines => {
                let lines = text.split(['\n', '\r']).map(str::trim);
                Ok(lines.filter(|line| !line.is_empty()).collect())
            }
            Self::Json | Self::Table => match Value::from_json(text) {
                Ok(list @ Value::List(_)) => Ok(list),
                Ok(other) => Err(format!("it holds {}", other.kind())),
                Err(error) => Err(error.to_string()),
            },
        }
    }
}

fn unreadable(error: crate::Error, span: Span) -> Diagnostic {
    UNREADABLE_FILE.at(span, error.cause, error.help)
}

/// `path` as seen from the folder of `document`, in one spelling so that a file is read once.
fn join_path(document: &str, path: &str) -> String {
    let joined = match document.rsplit_once('/') {
        Some((folder, _)) if !path.starts_with('/') => format!("{folder}/{path}"),
        _ => path.to_owned(),
    };
    // An empty first part stands for the root.
    let mut parts: Vec<&str> = Vec::new();
    for part in joined.split('/') {
        match (part, parts.last()) {
            (".", _) | ("", Some(_)) => {}
            ("..", Some(&last)) if last != ".." && !last.is_empty() => {
                parts.pop();
            }
            _ => parts.push(part),
        }
    }
    parts.join("/")
}

#[cfg(test)]
mod tests {
    use super::join_path;

    #[test]
    fn a_file_has_one_name_however_it_is_reached() {
        assert_eq!(join_path("", "./lists//a.json"), "lists/a.json");
        assert_eq!(join_path("rules/b.md", "../c.md"), "c.md");
        assert_eq!(join_path("../b.md", "../c.md"), "../../c.md");
        assert_eq!(join_path("rules/b.md", "/srv/c.md"), "/srv/c.md");
    }
}
