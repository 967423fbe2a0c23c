//! A home folder that holds the user's login, and none of their set-up.
//!
//! Agents' programs load instructions, skills, hooks and servers from the home folder, one
//! another's included, and have no switch for all of it. So the agents' folders are left out, and
//! each adapter brings back the few files that it needs. All else is linked, since version
//! managers, certificates and cloud credentials live there too.

use std::io;
use std::path::{Path, PathBuf};

use super::launch::unwritable;
use crate::models::CallFailure;
use crate::{Error, ErrorKind, platform};

const AGENTS_FOLDERS: [&str; 7] = [
    ".agents",
    ".claude",
    ".claude.json",
    ".codex",
    ".cursor",
    ".gemini",
    ".grok",
];

/// A program's own folder, such as `.codex`, in the private home and in the user's.
pub struct PrivateHome {
    /// The one that the program sees.
    pub folder: PathBuf,
    /// The user's, as an absolute path. It need not exist.
    pub users_folder: Option<PathBuf>,
}

impl PrivateHome {
    /// Makes the home at `root`, with an empty folder called `name`. `moved_to` is where the user
    /// keeps that folder, if not at home.
    pub fn create(
        root: &Path,
        users_home: Option<&Path>,
        name: &str,
        moved_to: Option<PathBuf>,
    ) -> io::Result<Self> {
        let folder = root.join(name);
        std::fs::create_dir_all(&folder)?;
        let users_home = users_home.map(std::path::absolute).transpose()?;
        // A service's account often has a home that does not exist.
        let entries = users_home.as_ref().and_then(|home| home.read_dir().ok());
        for entry in entries.into_iter().flatten() {
            let entry = entry?;
            let entry_name = entry.file_name();
            if !AGENTS_FOLDERS.iter().any(|folder| entry_name == *folder) {
                let linked = platform::link(&entry.path(), &root.join(entry_name));
                // A home on Windows holds files of the system's, which nobody may link to.
                if !cfg!(windows) {
                    linked?;
                }
            }
        }
        let moved_to = moved_to.map(std::path::absolute).transpose()?;
        Ok(Self {
            folder,
            users_folder: moved_to.or(users_home.map(|home| home.join(name))),
        })
    }

    /// Brings back those of these files that the user has. They are links, not copies, since
    /// Codex spends its refresh token as it renews a login, and the user must get the new one.
    pub fn link(&self, names: &[&str]) -> Result<(), CallFailure> {
        let Some(users_folder) = &self.users_folder else {
            return Ok(());
        };
        for name in names {
            let original = users_folder.join(name);
            if original.exists() {
                platform::link(&original, &self.folder.join(name))
                    .map_err(unwritable(&self.folder))?;
            }
        }
        Ok(())
    }

    /// The user's settings file, or `None` if it is missing or blank.
    pub fn users_settings<T, E: ToString>(
        &self,
        name: &str,
        parse: impl FnOnce(&str) -> Result<T, E>,
    ) -> Result<Option<T>, CallFailure> {
        let Some(path) = self.users_folder.as_ref().map(|folder| folder.join(name)) else {
            return Ok(None);
        };
        let text = match std::fs::read_to_string(&path) {
            Ok(text) => text,
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            Err(error) => return Err(CallFailure::Fatal(Error::file("read", &path, &error))),
        };
        let text = text.trim_start_matches('\u{feff}');
        if text.trim().is_empty() {
            return Ok(None);
        }
        parse(text).map(Some).map_err(|error| {
            // Later lines quote the file, which may hold a key.
            let error = error.to_string();
            let cause = format!(
                "cannot read {}: {}",
                path.display(),
                error.lines().next().unwrap_or_default()
            );
            CallFailure::Fatal(Error::of(
                ErrorKind::Model,
                cause,
                "Correct it: the login and the default model are taken from it.",
            ))
        })
    }

    /// Writes a file of the program's own folder.
    pub fn write(&self, name: &str, content: &str) -> Result<(), CallFailure> {
        std::fs::write(self.folder.join(name), content).map_err(unwritable(&self.folder))
    }
}
