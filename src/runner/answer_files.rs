//! Answers as files, each at the path that `writes` gives it.

use std::collections::HashMap;

use super::session::Session;
use crate::log::{Conclusion, StoredItem};
use crate::turn::{Quest, State};
use crate::value::{Text, Value, text};
use crate::{Error, ErrorKind, Result};

/// The file of one item.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct AnswerFile {
    /// The item's key.
    pub key: Text,
    /// A relative path that stays inside its folder, with `/` between its parts.
    pub path: String,
    /// What the file holds. `None` if the item has no answer, so that no file belongs there.
    pub text: Option<String>,
}

impl Session {
    /// Visits the file of each item, or of those in `state`. It first refuses an answer whose path
    /// leaves the folder or is another answer's too.
    pub fn each_file(
        &mut self,
        state: Option<State>,
        mut visit: impl FnMut(AnswerFile) -> Result<()>,
    ) -> Result<()> {
        let quest = &self.runtime.documents.quest;
        if quest.settings.writes.is_none() {
            return Err(Error::of(
                ErrorKind::Usage,
                "the quest does not say where its answers are written",
                "Add a line such as writes: \"fr/{{ item.path }}\" to its front matter.",
            ));
        }
        let mut claims = PathClaims::default();
        self.records.each_item(None, |item| {
            if Conclusion::of(&item)?.answer().is_none() {
                return Ok(());
            }
            claims.add(&item.key, &path_of(quest, &item)?)
        })?;

        self.records.each_item(state, |item| {
            let conclusion = Conclusion::of(&item)?;
            let text = conclusion.answer().map(|answer| match answer {
                Value::Text(answer) => quest.file_text(answer),
                other => other.to_json(),
            });
            let path = match path_of(quest, &item) {
                Ok(path) if text.is_some() || !claims.has(&path) => path,
                Err(error) if text.is_some() => return Err(error),
                _ => return Ok(()),
            };
            if text.is_some() {
                // It may have got its answer since the first walk.
                claims.add(&item.key, &path)?;
            }
            let key = item.key;
            visit(AnswerFile { key, path, text })
        })
    }

    /// Looks, before any is paid for, for two items whose answers would be one file. That stops a
    /// quest which writes them into a repository, and is a warning in any other.
    pub(super) fn check_shared_paths(&mut self) -> Result<()> {
        let quest = &self.runtime.documents.quest;
        if quest.settings.writes.is_none() {
            return Ok(());
        }
        let mut claims = PathClaims::default();
        let checked = self.records.each_item(None, |item| {
            let may_write = item.state.is_open() || Conclusion::of(&item)?.answer().is_some();
            match path_of(quest, &item) {
                Ok(path) if may_write => claims.add(&item.key, &path),
                // An item with no path meets trouble of its own.
                _ => Ok(()),
            }
        });
        match checked {
            Err(Error { cause, help, .. }) if quest.settings.repository.is_none() => {
                (self.records.notify)(&format!("warning: {cause}\n  help: {help}"));
                Ok(())
            }
            checked => checked,
        }
    }
}

fn path_of(quest: &Quest, item: &StoredItem) -> Result<String> {
    let path = quest
        .written_path(&item.value()?)
        .unwrap_or(Ok(String::new()));
    path.map_err(|why| {
        let cause = format!("the answer of item {} cannot be written: {why}", item.key);
        let help = "Mend `writes` or the item's row, or reject that answer.";
        Error::of(ErrorKind::Input, cause, help)
    })
}

/// Which item has each file, and each folder above one. Paths that differ only in letter case are
/// one, as they are on most people's disks.
#[derive(Default)]
struct PathClaims {
    files: HashMap<String, Text>,
    folders: HashMap<String, Text>,
}

impl PathClaims {
    fn has(&self, path: &str) -> bool {
        self.files.contains_key(&*text::comparable(path, true))
    }

    fn add(&mut self, key: &Text, path: &str) -> Result<()> {
        let file = text::comparable(path, true);
        let folders = || file.match_indices('/').map(|(end, _)| &file[..end]);
        let mut rivals = folders()
            .chain([&*file])
            .filter_map(|it| self.files.get(it));
        let rival = rivals.find(|rival| *rival != key);
        if let Some(rival) = rival.or_else(|| self.folders.get(&*file)) {
            return Err(Error::of(
                ErrorKind::Input,
                format!("the items {rival} and {key} share the path `{path}`"),
                "Have `writes` give each item a path of its own.",
            ));
        }
        for folder in folders() {
            self.folders.insert(folder.to_owned(), key.clone());
        }
        self.files.insert(file.to_string(), key.clone());
        Ok(())
    }
}
