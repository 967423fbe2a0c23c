//! What the front matter names as `items`, and whether it has changed since it was scanned.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::made::{MadeSource, made_source};
use crate::environment::Environment;
use crate::grounds::passed_variables;
use crate::interrupt::Interrupt;
use crate::items::{self, FileConverter, Origin, ReadOptions};
use crate::load::Documents;
use crate::log::{Lease, Log, Scan};
use crate::runner::places::Places;
use crate::runner::quest_runtime::QuestRuntime;
use crate::runner::source_home::{SourceHome, nanoseconds};
use crate::turn::SourceSetting;
use crate::value::Text;
use crate::{Error, ErrorKind, Result};

/// Looking at this many files or folders takes about a millisecond.
const MAX_GLANCED: usize = 200;

/// Where a quest's own items come from.
#[derive(Clone, Copy)]
pub(in crate::runner) struct ItemSource<'a> {
    pub documents: &'a Documents,
    pub places: &'a Places,
    pub home: &'a SourceHome,
    /// The gate's hash. The gate says how rows are read, so an edit to it may change them.
    pub gate: &'a str,
    /// Only a command that takes turns has one, or may run the items' command.
    pub runtime: Option<&'a QuestRuntime>,
}

/// A source that has been found, and not yet read.
pub(super) struct FoundSource<'a> {
    /// Taken before any row is read, so that a source which changes meanwhile is read again.
    pub state: SourceState,
    rows: FoundRows<'a>,
}

enum FoundRows<'a> {
    Files(Vec<Origin>),
    Made(Box<dyn MadeSource + 'a>),
}

impl FoundSource<'_> {
    /// Whether its rows may be read by a command that only looks.
    pub fn is_harmless(&self) -> bool {
        match &self.rows {
            FoundRows::Files(_) => true,
            FoundRows::Made(made) => made.is_harmless(),
        }
    }

    /// Its files, or the rows that it makes.
    pub fn into_origins(self, log: &mut Log, interrupt: &Interrupt) -> Result<Vec<Origin>> {
        match self.rows {
            FoundRows::Files(origins) => Ok(origins),
            FoundRows::Made(made) => Ok(vec![made.rows(log, interrupt)?]),
        }
    }
}

/// A source at one moment. The Log keeps that of the last scan from each folder.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct SourceState {
    gate: Text,
    /// A hash of each file's name, size and time, or a made source's version.
    files: Text,
    /// For files that are too many to look at before every turn.
    overview: Option<Overview>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct Overview {
    /// When the newest file was modified.
    newest: u128,
    /// The first folders that hold the files, and when each was modified.
    folders: Vec<(String, u128)>,
}

impl SourceState {
    pub fn has_same_rows_as(&self, other: &Self) -> bool {
        self.gate == other.gate && self.has_same_files_as(other)
    }

    pub fn has_same_files_as(&self, other: &Self) -> bool {
        self.files == other.files
    }
}

impl<'a> ItemSource<'a> {
    pub fn new(documents: &'a Documents, home: &'a SourceHome, gate: &'a str) -> Self {
        Self {
            documents,
            places: &home.places,
            home,
            gate,
            runtime: None,
        }
    }

    pub fn setting(self) -> &'a SourceSetting {
        &self.documents.quest.settings.items
    }

    pub fn reading(self) -> ReadOptions<'a> {
        ReadOptions {
            converter: self.converter(),
            text_cache: Some(self.places.own_folder().join("texts")),
            ..self.documents.reading(self.places.folder())
        }
    }

    /// The front matter's `read_with`, which gets the variables that a gate's commands do.
    fn converter(self) -> Option<FileConverter> {
        let settings = &self.documents.quest.settings;
        let command = settings.read_with.clone()?;
        let environment = Environment::default();
        let passed = passed_variables(&environment, &settings.pass_env);
        Some(FileConverter {
            command,
            variables: passed.map(|it| (it.0.clone(), it.1.clone())).collect(),
            secrets: environment.secrets_in(&settings.pass_env),
        })
    }

    pub fn is_named(self) -> bool {
        *self.setting() != SourceSetting::Unnamed
    }

    /// Finds the source, without reading any row.
    pub(super) fn find(self) -> Result<FoundSource<'a>> {
        let Some(made) = made_source(self) else {
            let origins = self.origins()?;
            return Ok(FoundSource {
                state: self.state(&origins),
                rows: FoundRows::Files(origins),
            });
        };
        // An edit to the gate is no reason to run a command again.
        let gate = if made.is_harmless() { self.gate } else { "" };
        Ok(FoundSource {
            state: SourceState {
                gate: gate.into(),
                files: made.version()?,
                overview: None,
            },
            rows: FoundRows::Made(made),
        })
    }

    /// The source's files, or the rows that it makes for the quest of this `log`.
    pub fn all_origins(self, log: &mut Log, interrupt: &Interrupt) -> Result<Vec<Origin>> {
        self.find()?.into_origins(log, interrupt)
    }

    /// The source's files of items. A made source has none.
    pub fn origins(self) -> Result<Vec<Origin>> {
        let quest = &self.places.quest;
        if !self.is_named() {
            let help = "Run `reins scan FILE`, or put `items: FILE` in its front matter.";
            return Err(Error::of(
                ErrorKind::Usage,
                format!("{} names no items", quest.display()),
                help,
            ));
        }
        let patterns = self.setting().patterns();
        items::find(
            patterns,
            quest.parent().unwrap_or(Path::new("")),
            &self.places.own_files(),
        )
    }

    /// The state in which `origins` were found, so a file that changes as it is read is read again.
    pub(super) fn state(self, origins: &[Origin]) -> SourceState {
        let quest_folder = self.places.folder();
        let mut hasher = blake3::Hasher::new();
        let mut newest = 0;
        let mut folders: Vec<&Path> = Vec::new();
        for (path, stamp) in origins.iter().filter_map(|it| Some((it.path()?, it.stamp))) {
            let size = stamp.size;
            let modified = nanoseconds(stamp.modified);
            let name = path.strip_prefix(quest_folder).unwrap_or(path);
            hasher.update(name.as_os_str().as_encoded_bytes());
            hasher
                .update(&size.to_le_bytes())
                .update(&modified.to_le_bytes());
            newest = newest.max(modified);
            for folder in name
                .ancestors()
                .skip(1)
                .take(if folders.len() < MAX_GLANCED { 2 } else { 0 })
            {
                // The quest's own folder is left out where it can be, since every result changes
                // it.
                let holds_the_file = Some(folder) == name.parent();
                if (holds_the_file || !folder.as_os_str().is_empty()) && !folders.contains(&folder)
                {
                    folders.push(folder);
                }
            }
        }
        let overview = (origins.len() > MAX_GLANCED).then(|| Overview {
            newest: newest.min(nanoseconds(Some(SystemTime::now()))),
            folders: folders
                .iter()
                .map(|folder| (folder.to_string_lossy().into(), self.modified(folder)))
                .collect(),
        });
        SourceState {
            gate: self.gate.into(),
            files: hasher.finalize().to_hex().as_str().into(),
            overview,
        }
    }

    /// The state that this folder was last scanned in, if it ever was.
    pub(super) fn scanned_state(self, log: &mut Log) -> Result<Option<SourceState>> {
        let note = log.read_note(self.home.note_name())?;
        Ok(note.map(|note| serde_json::from_str(&note).unwrap_or_default()))
    }

    pub(super) fn note_state(self, scan: &mut Scan, state: &SourceState) -> Result<()> {
        scan.write_note(
            self.home.note_name(),
            &serde_json::to_string(state).unwrap_or_default(),
        )
    }

    /// For a source of many files, whether none was added, removed or renamed. Its cost does not
    /// grow with their number, and it misses a file that was edited in place.
    pub(super) fn looks_unchanged(self, scanned: &SourceState) -> bool {
        let is_unchanged =
            |(folder, modified): &(String, u128)| self.modified(Path::new(folder)) == *modified;
        scanned.gate == self.gate
            && scanned
                .overview
                .as_ref()
                .is_some_and(|it| it.folders.iter().all(is_unchanged))
    }

    /// For a source of many files, whether there is an item to work on, `key` or else the next, and
    /// its own file is as it was.
    pub(super) fn has_unchanged_item(
        self,
        scanned: &SourceState,
        log: &mut Log,
        key: Option<&str>,
    ) -> Result<bool> {
        let item = match key {
            Some(key) => log.item(key)?,
            None => log.take(1, Lease::None)?.pop(),
        };
        let (Some(item), Some(overview)) = (item, &scanned.overview) else {
            return Ok(false);
        };
        Ok(item.file.is_empty() || self.modified(Path::new(item.file.as_str())) <= overview.newest)
    }

    /// The file of an item, if it is still there.
    pub(super) fn existing_file(self, file: &str) -> Option<PathBuf> {
        Some(self.places.folder().join(file)).filter(|path| path.is_file())
    }

    fn modified(self, path: &Path) -> u128 {
        nanoseconds(
            self.places
                .folder()
                .join(path)
                .metadata()
                .and_then(|metadata| metadata.modified())
                .ok(),
        )
    }
}
