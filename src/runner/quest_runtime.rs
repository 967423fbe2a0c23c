//! What a quest's turns run with.

use std::sync::{Arc, OnceLock};

use super::change::QuestRepository;
use super::feeders::{Feeder, labelled_files_of};
use super::host_actions::HostActor;
use super::passed::{self, OtherAnswers};
use super::places::Places;
use super::source_home::SourceHome;
use crate::Result;
use crate::grounds::{Grounds, SharedHost};
use crate::load::{Documents, grounds_for, hash_of};
use crate::log::{DocumentHashes, PassedIndex};
use crate::models::Notify;

/// What to do when the documents are not the Log's current ones.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Adopt {
    /// Adopt them into an SQLite Log. Refuse them on PostgreSQL, and for a quest on a repository.
    #[default]
    IfLocal,
    /// Make them the current ones.
    Always,
    /// Refuse them.
    Never,
}

/// A quest's checked documents, and the grounds that answer their questions.
pub(super) struct QuestRuntime {
    pub documents: Documents,
    /// The hashes by which a Log knows these documents.
    pub edition: DocumentHashes,
    pub grounds: Grounds,
    passed_index: Option<PassedIndex>,
    pub host_actor: HostActor,
    /// Whether these documents may replace a Log's current ones.
    pub adopt: Adopt,
    pub home: SourceHome,
    /// Read through [`QuestRuntime::repository`].
    pub opened_repository: OnceLock<QuestRepository>,
}

impl QuestRuntime {
    pub fn new(
        documents: Documents,
        places: &Places,
        adopt: Adopt,
        host: Option<SharedHost>,
        notify: Notify,
    ) -> Result<Self> {
        let host_actor = HostActor::new(host.clone(), notify);
        let home = SourceHome::new(places);
        // A chain that cannot be followed is refused when it is scanned.
        let feeders = home.feeders(&documents.quest).unwrap_or_default();
        let forbidden = [places.records(), labelled_files_of(&feeders)].concat();
        let grounds = grounds_for(&documents.quest, places.folder(), forbidden, host)?;
        let edition = DocumentHashes {
            gate: hash_of(&documents.quest.gate.program.sources),
            turn: hash_of(&documents.turn.program.sources),
        };
        Ok(Self {
            passed_index: passed::index_for(&documents.quest),
            documents,
            edition,
            grounds,
            host_actor,
            adopt,
            home,
            opened_repository: OnceLock::new(),
        })
    }

    /// The quests before this one, nearest first.
    pub fn feeders(&self) -> Result<Arc<[Feeder]>> {
        self.home.feeders(&self.documents.quest)
    }

    /// The other items' answers, if the gate tests them.
    pub fn other_answers(&self) -> Option<OtherAnswers<'_>> {
        let index = self.passed_index?;
        Some(OtherAnswers::new(&self.documents.quest, index))
    }

    /// Whether the turn ever writes the results file.
    pub fn exports(&self) -> bool {
        self.documents.turn.exports()
    }
}
