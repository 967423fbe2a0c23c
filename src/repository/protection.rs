//! What a change may not touch.

use std::collections::BTreeSet;
use std::path::Path;

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::difference::{Difference, LINK, REPOSITORY};
use super::git::ObjectId;
use super::links::folded;
use super::store::ObjectStore;
use crate::gate::{Offence, OffenceKind};
use crate::{Error, ErrorKind, Result};

/// The paths that are protected. All are from the repository's root.
#[derive(Clone, Debug, Default)]
pub struct Protection {
    /// No pattern frees these.
    documents: BTreeSet<String>,
    /// Protected unless a pattern frees them.
    files: BTreeSet<String>,
    /// Later ones override earlier ones.
    patterns: Vec<Pattern>,
    ignores_case: bool,
}

/// One gitignore pattern. Each has its own matcher, because git never looks inside a folder that
/// has matched, and here a later pattern may free a file in it.
#[derive(Clone, Debug)]
struct Pattern {
    matcher: Gitignore,
    /// The folder that it starts from.
    base: String,
}

impl Protection {
    /// Protects nothing yet.
    pub fn new(ignores_case: bool) -> Self {
        Self {
            ignores_case,
            ..Self::default()
        }
    }

    /// Protects a file for good.
    pub fn add_document(&mut self, path: &str) {
        self.documents.insert(self.folded(path));
    }

    /// Protects a file or a folder, unless a pattern frees it.
    pub fn add_file(&mut self, path: &str) {
        self.files.insert(self.folded(path));
    }

    /// Adds a gitignore pattern, as if it stood in the folder `base`.
    pub fn add_pattern(&mut self, base: &str, pattern: &str) -> Result<()> {
        let mut builder = GitignoreBuilder::new(".");
        let matcher = builder
            .add_line(None, &self.folded(pattern))
            .and_then(|builder| builder.build())
            .map_err(|error| {
                Error::of(
                    ErrorKind::Document,
                    format!("`{pattern}` is not a pattern of paths: {error}"),
                    "Write it as in a .gitignore file.",
                )
            })?;
        self.patterns.push(Pattern {
            matcher,
            base: self.folded(base),
        });
        Ok(())
    }

    /// Whether a change to the file at `path` is refused.
    pub fn covers(&self, path: &str) -> bool {
        let path = self.folded(path);
        let mut patterns = self.patterns.iter().rev();
        self.documents.contains(&path)
            || patterns
                .find_map(|pattern| pattern.protects(&path))
                .unwrap_or_else(|| self.is_in_files(&path))
    }

    /// All that `commit` did and should not have. `difference` is from `parent` to it. Nothing may
    /// be put in the `prepared` folders either, as it would outlast the commit there.
    pub fn offences(
        &self,
        store: &ObjectStore,
        [parent, commit]: [&str; 2],
        difference: &Difference,
        prepared: &[String],
    ) -> Result<Vec<Offence>> {
        let mut offences = Vec::new();
        for file in &difference.files {
            let path = self.folded(&file.path);
            let is_in = |folder: &String| Path::new(&path).starts_with(self.folded(folder));
            // A link can stand in for a folder, and bring other files under its name.
            let is_protected_folder = || file.involves(LINK) && self.covers(&format!("{path}/*"));
            let kind = if file.old_mode == REPOSITORY || path == ".gitmodules" {
                OffenceKind::Submodule
            } else if file.new_mode == REPOSITORY {
                OffenceKind::NestedRepository
            } else if self.covers(&path) || is_protected_folder() || prepared.iter().any(is_in) {
                OffenceKind::Protected
            } else {
                continue;
            };
            let path = file.path.clone();
            offences.push(Offence { path, kind });
        }
        if difference.files.iter().any(|file| file.involves(LINK)) {
            for path in store.new_links_outside(parent, commit)? {
                let kind = OffenceKind::LinkOutside;
                offences.push(Offence { path, kind });
            }
        }
        Ok(offences)
    }

    /// The tree of `commit`, with each of its [offences](Self::offences) as it was in `parent`.
    pub fn restored(
        &self,
        store: &ObjectStore,
        [parent, commit]: [&str; 2],
        prepared: &[String],
    ) -> Result<ObjectId> {
        let difference = store.changed_files(parent, commit)?;
        let offences = self.offences(store, [parent, commit], &difference, prepared)?;
        let paths: BTreeSet<_> = offences.iter().map(|it| self.folded(&it.path)).collect();
        let files = difference.files.iter();
        let files: Vec<_> = files
            .filter(|file| paths.contains(&self.folded(&file.path)))
            .collect();
        store.without(commit, &files)
    }

    fn is_in_files(&self, path: &str) -> bool {
        let mut folders = path.match_indices('/').map(|(index, _)| &path[..index]);
        self.files.contains(path) || folders.any(|folder| self.files.contains(folder))
    }

    fn folded(&self, path: &str) -> String {
        folded(path, self.ignores_case)
    }
}

impl Pattern {
    /// Whether it protects `path` or frees it, if it matches that or a folder above it.
    fn protects(&self, path: &str) -> Option<bool> {
        let path = Path::new(path).strip_prefix(&self.base).ok()?;
        let mut places = path.ancestors().filter(|place| *place != Path::new(""));
        places.find_map(|place| {
            let matched = self.matcher.matched(place, place != path);
            (!matched.is_none()).then(|| matched.is_ignore())
        })
    }
}
