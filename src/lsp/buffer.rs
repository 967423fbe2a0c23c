//! A document that is open in the editor.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::{Value, json};
use url::Url;

use super::positions::IndexedText;
use crate::Result;
use crate::diagnostic::Source;
use crate::load::{Folder, folder_of};
use crate::program::{Bundle, Files, ReadAs};
use crate::syntax::outline::has_sections;

/// The editor's text of each open file, which may not have been saved.
pub type OpenTexts = BTreeMap<PathBuf, Arc<str>>;

/// A document at one moment, with the other files as the editor then had them.
#[derive(Clone)]
pub struct Buffer {
    pub uri: String,
    /// `None` if it is no file yet.
    pub path: Option<PathBuf>,
    pub content: IndexedText,
    pub others: Arc<OpenTexts>,
}

impl Buffer {
    pub fn new(uri: String, text: &str) -> Self {
        Self {
            path: Url::parse(&uri).ok().and_then(|it| it.to_file_path().ok()),
            uri,
            content: IndexedText::new(text.into()),
            others: Arc::default(),
        }
    }

    /// Whether it has a `tangl:` or `reins:` section, and so is not just Markdown.
    pub fn is_ours(&self) -> bool {
        has_sections(&self.content.text)
    }

    pub fn source(&self) -> Source {
        let name = self.path.as_deref().and_then(Path::file_name);
        Source {
            name: name.unwrap_or_default().to_string_lossy().into_owned(),
            text: self.content.text.clone(),
        }
    }

    pub fn bundle(&self) -> Bundle {
        Bundle::read(self.source(), self)
    }

    /// This document with another text.
    pub fn with_text(&self, text: &str) -> Self {
        Self {
            content: IndexedText::new(text.into()),
            ..self.clone()
        }
    }

    /// The document at this path from its folder, if there is one.
    pub fn neighbour(&self, name: &str) -> Option<Self> {
        let text = self.read(name, ReadAs::Text).ok()??;
        let uri = Url::from_file_path(self.folder()?.0.join(name)).ok()?;
        Some(Self {
            others: self.others.clone(),
            ..Self::new(uri.into(), &text)
        })
    }

    pub fn folder(&self) -> Option<Folder> {
        Some(Folder(folder_of(self.path.as_ref()?).to_owned()))
    }

    /// The protocol's location of these bytes.
    pub fn location(&self, bytes: Range<usize>) -> Value {
        json!({"uri": self.uri, "range": self.content.range(bytes)})
    }

    /// The protocol's workspace edit that makes these edits here.
    pub fn workspace_edit(&self, edits: Vec<Value>) -> Value {
        json!({"changes": {&self.uri: edits}})
    }
}

impl Files for Buffer {
    fn read(&self, path: &str, how: ReadAs) -> Result<Option<String>> {
        let Some(folder) = self.folder() else {
            return Ok(None);
        };
        match self.others.get(&folder.0.join(path)) {
            Some(open) if how == ReadAs::Text => Ok(Some(open.to_string())),
            _ => folder.read(path, how),
        }
    }

    fn read_list(&self, path: &str, how: ReadAs, bundle: &Bundle) -> Result<Option<String>> {
        match self.folder() {
            Some(folder) => folder.read_list(path, how, bundle),
            None => Ok(None),
        }
    }
}
