//! The files that `--from` names, and how the new quest names them.

use std::path::{Path, PathBuf};

use crate::cli::notice;
use crate::cli::wording::counted;
use crate::items::{self, Origin};
use crate::value::text;
use crate::{Error, ErrorKind, Result};

/// What a folder is searched for. Anything else in it, such as a thumbnail cache, is no item.
const DOCUMENT_ENDINGS: [&str; 3] = ["pdf", "docx", "txt"];

/// A file, the files of a glob, or the documents in a folder.
pub struct ItemFiles {
    /// There is at least one.
    pub origins: Vec<Origin>,
    /// The folder that the globs start from.
    base: PathBuf,
    /// The globs that find them. A single file has none.
    globs: Vec<String>,
}

impl ItemFiles {
    pub fn named(from: &Path) -> Result<Self> {
        if from.is_dir() {
            return Self::in_folder(from);
        }
        let is_glob = |path: &Path| path.to_string_lossy().contains(['*', '?', '[']);
        if from.exists() || !is_glob(from) {
            return Self::single(from);
        }
        let mut folders = from.ancestors();
        let base = folders.find(|folder| folder.is_dir() || !is_glob(folder));
        let base = base.unwrap_or(Path::new(""));
        let parts = from.iter().skip(base.iter().count());
        let parts: Vec<_> = parts.map(|part| part.to_string_lossy()).collect();
        Self::matching(base, vec![parts.join("/")])
    }

    fn single(file: &Path) -> Result<Self> {
        let origin = Origin::file(file)?;
        if origin.path().is_none() {
            return Err(Error::of(
                ErrorKind::Usage,
                format!("{} cannot be read again later", file.display()),
                "Save the items in a file.",
            ));
        }
        Ok(Self {
            origins: vec![origin],
            base: PathBuf::new(),
            globs: Vec::new(),
        })
    }

    fn matching(base: &Path, globs: Vec<String>) -> Result<Self> {
        Ok(Self {
            origins: items::find(&globs, base, &[])?,
            base: base.to_owned(),
            globs,
        })
    }

    /// Takes the documents at any depth, and says what else is there.
    fn in_folder(folder: &Path) -> Result<Self> {
        let has_ending = |file: &Path, ending: &str| {
            let own = file.extension().unwrap_or_default();
            own.eq_ignore_ascii_case(ending)
        };
        let mut others = items::expand_glob(Path::new("**/*"), folder, &[])?;
        let mut globs = Vec::new();
        for ending in DOCUMENT_ENDINGS {
            let found = others.extract_if(.., |file| has_ending(file, ending));
            if found.count() > 0 {
                globs.push(format!("**/*.{}", in_any_case(ending)));
            }
        }
        if globs.is_empty() {
            let example = folder.join("*.csv");
            return Err(Error::of(
                ErrorKind::Input,
                format!("{} has no PDF, Word or text file", folder.display()),
                format!(
                    "Name one file, or several as in --from \"{}\".",
                    example.display()
                ),
            ));
        }
        if let Some(first) = others.first() {
            notice(format_args!(
                "Only PDF, Word and text files are items. That leaves out {}, such as {}.",
                counted(others.len() as u64, "file"),
                text::escape_controls(&first.to_string_lossy()),
            ));
        }
        Self::matching(folder, globs)
    }

    /// The front matter's `items`, for a quest in `folder`, which must exist.
    pub fn as_seen_from(&self, folder: &Path) -> Vec<String> {
        if self.globs.is_empty() {
            return vec![self.origins[0].relative_to(folder)];
        }
        let way = items::FolderView::of(folder).way_to(&self.base.join("*"));
        let start = glob::Pattern::escape(way.trim_end_matches('*'));
        let globs = self.globs.iter();
        globs.map(|glob| format!("{start}{glob}")).collect()
    }
}

/// Scanners write `.PDF`, and a glob minds the case.
fn in_any_case(ending: &str) -> String {
    let either = |letter: char| format!("[{letter}{}]", letter.to_ascii_uppercase());
    ending.chars().map(either).collect()
}
