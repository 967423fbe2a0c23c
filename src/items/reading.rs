//! What a quest asks of the files that it reads.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use encoding_rs::Encoding;

use super::FileConverter;
use crate::value::{Shape, Text};

/// What a quest asks of its items.
#[derive(Clone, Debug)]
pub struct ReadOptions<'a> {
    /// The shape `item`, if the quest declares one.
    pub shape: Option<&'a Shape>,
    /// The front matter's `key`.
    pub key: Option<&'a str>,
    /// The quest's folder, which the `path` of a plain file is relative to.
    pub folder: &'a Path,
    /// The encoding of files that are not Unicode.
    pub encoding: Option<&'static Encoding>,
    /// The columns that the documents read, declared or not.
    pub columns: ColumnsRead,
    /// Whether a plain file is a Markdown task list.
    pub has_task_lists: bool,
    /// The most characters of a row's `text` that one item may have.
    pub chunk: Option<usize>,
    /// How many items are made of each.
    pub repeat: Option<usize>,
    /// The field that names the files which go with the prompt.
    pub attach: Option<&'a str>,
    /// The program that reads the files which are not tables.
    pub converter: Option<FileConverter>,
    /// The folder in which the texts of such files are kept from one scan to the next.
    pub text_cache: Option<PathBuf>,
}

/// The columns that a quest's rules and prompts read. A fault in any other refuses no file.
#[derive(Clone, Debug, Default)]
pub struct ColumnsRead {
    /// Those that an item cannot be worked on without.
    pub needed: BTreeSet<Text>,
    /// All that are named, whether needed or not.
    pub named: BTreeSet<Text>,
    /// Whether a prompt shows the whole item.
    pub is_every_column: bool,
}

impl<'a> ReadOptions<'a> {
    /// The options when no quest asks for anything.
    pub fn new(folder: &'a Path) -> Self {
        Self {
            shape: None,
            key: None,
            folder,
            encoding: None,
            columns: ColumnsRead::default(),
            has_task_lists: false,
            chunk: None,
            repeat: None,
            attach: None,
            converter: None,
            text_cache: None,
        }
    }
}
