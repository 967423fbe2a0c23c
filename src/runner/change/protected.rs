//! What a quest protects: its documents, its item files, its scripts and what `protect` names.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, PoisonError};

use super::tip::Tip;
use super::{RepositoryRun, real_path};
use crate::eval::{Answers, Question};
use crate::gate::JudgeContext;
use crate::load::{Documents, folder_of, now};
use crate::log::{Log, Walk};
use crate::platform::with_slashes;
use crate::repository::{Listing, Protection, scripts_in};
use crate::runner::feeders::Feeder;
use crate::turn::SourceSetting;
use crate::value::{Text, command_line};
use crate::{Error, ErrorKind, Result};

/// The protection as it was last worked out, with the items' version and the preparation then.
#[derive(Default)]
pub(super) struct ProtectionCache(Option<((i64, Text), Arc<Protection>)>);

impl RepositoryRun<'_> {
    /// What no change to `tip` may touch. A protected script that is not there is an error.
    pub(super) fn protection(self, log: &mut Log, tip: &Tip) -> Result<Arc<Protection>> {
        let version = (log.items_version()?, tip.preparation.clone());
        let cache = self.repository.protection.lock();
        let ProtectionCache(cache) = &mut *cache.unwrap_or_else(PoisonError::into_inner);
        if let Some((known, protection)) = cache
            && *known == version
        {
            return Ok(protection.clone());
        }

        let mut protection = Protection::new(self.repository.store.ignores_case);
        let feeders = self.runtime.feeders()?;
        self.add_documents(&mut protection, &feeders);
        self.add_patterns(&mut protection, &feeders)?;
        self.add_scripts(&mut protection, &self.commands(log)?, tip)?;
        let protection = Arc::new(protection);
        *cache = Some((version, protection.clone()));
        Ok(protection)
    }

    fn add_documents(self, protection: &mut Protection, feeders: &[Feeder]) {
        let places = &self.runtime.home.places;
        let Documents { quest, turn } = &self.runtime.documents;
        let turn_folder = places.turn.as_deref().map_or(places.folder(), folder_of);
        let mut files = places.own_files();
        files.extend(feeders.iter().flat_map(|it| it.places.own_files()));
        for (program, folder) in [
            (&quest.gate.program, places.folder()),
            (&turn.program, turn_folder),
        ] {
            let named = program.sources.iter().skip(1);
            files.extend(named.map(|source| folder.join(&source.name)));
        }
        for file in files {
            // A link is protected together with the file that it leads to.
            let link = real_path(folder_of(&file)).join(file.file_name().unwrap_or_default());
            for path in [link, real_path(&file)] {
                if let Some(path) = self.in_repository(&path) {
                    protection.add_document(&path);
                }
            }
        }
    }

    fn add_patterns(self, protection: &mut Protection, feeders: &[Feeder]) -> Result<()> {
        let places = &self.runtime.home.places;
        let folder = real_path(places.folder());
        // In a chain, the item files are those of its first quest.
        let (first, first_folder) = match feeders.last() {
            Some(feeder) => (&feeder.quest, real_path(feeder.places.folder())),
            None => (&self.runtime.documents.quest, folder.clone()),
        };
        for pattern in first.settings.items.patterns() {
            if let Some(path) = self.in_repository(&first_folder.join(pattern)) {
                // A file's own name may hold what a pattern would take for a wildcard.
                protection.add_file(&path);
                protection.add_pattern("", &format!("/{path}")).ok();
            }
        }

        // `repository` may name a folder below the root, and a pattern may start from either.
        let settings = &self.repository.settings;
        let named = self.in_repository(&real_path(&folder.join(&settings.path)));
        let bases = BTreeSet::from([String::new(), named.unwrap_or_default()]);
        for pattern in &settings.protect {
            for base in &bases {
                protection.add_pattern(base, pattern)?;
            }
        }
        Ok(())
    }

    /// The words of every command that the quest runs, for any item.
    fn commands(self, log: &mut Log) -> Result<BTreeSet<Vec<Text>>> {
        let quest = &self.runtime.documents.quest;
        let setup = &self.repository.settings.setup;
        let mut commands = BTreeSet::from([setup.iter().map(Text::from).collect()]);
        if let SourceSetting::Command { command, .. } = &quest.settings.items {
            let words = command_line::words(command).unwrap_or_default();
            commands.insert(words.into_iter().map(Text::from).collect());
        }
        if !quest.gate.runs_commands() {
            return Ok(commands);
        }
        let now = now();
        let answers = Answers::default();
        log.each_item(Walk::All, |item| {
            let item = item.value()?;
            let context = JudgeContext {
                item: &quest.visible_item(&item),
                now: &now,
                answers: &answers,
            };
            commands.extend(quest.gate.commands(context).into_iter().map(words_of));
            Ok(())
        })?;
        Ok(commands)
    }

    fn add_scripts(
        self,
        protection: &mut Protection,
        commands: &BTreeSet<Vec<Text>>,
        tip: &Tip,
    ) -> Result<()> {
        let store = &self.repository.store;
        let folder = store.user.root.join(&self.repository.prefix);
        // An absolute path is not looked for in the checkout, so no change can reach it.
        let path_of = |word: &str| {
            let is_relative = Path::new(word).is_relative();
            self.in_repository(&folder.join(word))
                .filter(|_| is_relative)
        };
        let listing = OnceCell::new();
        let at_tip = |path: &str| {
            let listing: &Result<Listing> = listing.get_or_init(|| store.listing(&tip.commit));
            listing
                .as_ref()
                .map(|it| it.way_to(path))
                .map_err(Error::clone)
        };
        let is_file = |word: &str| {
            folder.join(word).is_file()
                || path_of(word).is_some_and(|path| matches!(at_tip(&path), Ok(Some(_))))
        };

        for words in commands {
            let words: Vec<_> = words.iter().map(Text::as_str).collect();
            for script in scripts_in(&words, &is_file) {
                let Some(path) = path_of(&script.path) else {
                    continue;
                };
                protection.add_file(&path);
                if !protection.covers(&path) {
                    continue;
                }
                match at_tip(&path)? {
                    Some(way) => way.iter().for_each(|path| protection.add_file(path)),
                    None if script.may_be_absent || self.may_come_from_setup(&path) => {}
                    None => return Err(not_at_tip(&path)),
                }
            }
        }
        Ok(())
    }

    fn may_come_from_setup(self, path: &str) -> bool {
        let repository = self.repository;
        !repository.settings.setup.is_empty() && repository.store.user.ignores(path)
    }

    /// An absolute `path` as git spells it, if it is in the repository.
    fn in_repository(self, path: &Path) -> Option<String> {
        let mut plain = PathBuf::new();
        for part in path.components() {
            match part {
                Component::ParentDir => drop(plain.pop()),
                part => plain.push(part),
            }
        }
        let inside = plain.strip_prefix(&self.repository.store.user.root).ok()?;
        Some(with_slashes(inside))
    }
}

fn words_of(question: Question) -> Vec<Text> {
    match question {
        Question::Command { words, .. } => words,
        Question::BeforeChange(question) => words_of(*question),
        _ => Vec::new(),
    }
}

fn not_at_tip(script: &str) -> Error {
    Error::of(
        ErrorKind::NotFound,
        format!("the quest runs the script {script}, which is protected and is not at the tip"),
        format!(
            "Commit it, or if an agent is to write it, free it with \"!{script}\" under `protect`. \
             Once the quest has begun, a new commit needs `reins scan --base REV`."
        ),
    )
}
