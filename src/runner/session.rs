//! A quest with its Log: what the commands, the MCP server and library users all drive.
//!
//! The methods that take turns are beside their drivers, in `manual`, `unattended` and `trial`.

use std::io::Write;
use std::sync::Arc;

use super::model_pool::{CustomModels, ModelPool, Plan};
use super::places::Places;
use super::quest_runtime::{Adopt, QuestRuntime};
use super::records::{Cursor, ExportFormat, Exported, Records, ResultsPage, Verification};
use crate::grounds::SharedHost;
use crate::interrupt::{BlockingRuntime, Interrupt};
use crate::load::Documents;
use crate::log::Tally;
use crate::models::Notify;
use crate::models::custom::Model;
use crate::turn::{State, TurnState};
use crate::{Error, ErrorKind, Result};

/// How a [`Session`] is opened.
#[derive(Clone)]
pub struct Options {
    /// What to do when the documents are not the Log's current ones.
    pub adopt: Adopt,
    /// Provides the host functions that the gate calls.
    pub host: Option<SharedHost>,
    /// Is given warnings and the reasons for waits, a line at a time. By default they are dropped.
    pub notify: Notify,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            adopt: Adopt::default(),
            host: None,
            notify: Arc::new(|_| {}),
        }
    }
}

/// A quest, checked and ready to be worked on. Its calls block, and so does dropping it, so async
/// code must keep it on a thread that may.
///
/// ```
/// use tangeul::{Options, Places, Session, State};
///
/// let folder = tempfile::tempdir()?;
/// let log = folder.path().join("log.db");
/// let results = folder.path().join("results.jsonl");
/// let places = Places::new("gate.md", log.to_str(), Some(results))?;
/// let mut session = Session::open(places, Options::default())?;
///
/// let next = session.next(None, false)?.ok_or("no item is open")?;
/// let submitted = session.submit(&next.key, r#"{"email": "mina@bakery.example"}"#)?;
/// assert_eq!(submitted.state, State::Pass);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Session {
    pub(super) runtime: QuestRuntime,
    pub(super) records: Records,
    pub(super) blocking: BlockingRuntime,
    custom_models: CustomModels,
    options: Options,
}

impl Session {
    /// Reads and checks the documents. The Log is made only when there is something to put in it.
    pub fn open(places: Places, options: Options) -> Result<Self> {
        let documents = Documents::load(&places.quest, places.turn.as_deref())?;
        Self::with_documents(documents, places, options)
    }

    /// Like [`open`](Self::open), with the documents given as text. With no `turn`, the built-in
    /// one is used.
    ///
    /// `places.quest` need not exist. It names the quest in messages, and its folder is where the
    /// items, and any other files that the documents name, are looked for.
    pub fn from_text(
        quest: &str,
        turn: Option<&str>,
        places: Places,
        options: Options,
    ) -> Result<Self> {
        let documents = Documents::from_text(quest, turn, &places.quest)?;
        Self::with_documents(documents, places, options)
    }

    pub(super) fn with_documents(
        documents: Documents,
        places: Places,
        options: Options,
    ) -> Result<Self> {
        Ok(Self {
            options: options.clone(),
            runtime: QuestRuntime::new(
                documents,
                &places,
                options.adopt,
                options.host,
                options.notify.clone(),
            )?,
            records: Records::with_notify(places, options.notify),
            blocking: BlockingRuntime::default(),
            custom_models: CustomModels::default(),
        })
    }

    /// Opens the quest at `places` with this session's options, models and interrupt.
    pub(super) fn open_alike(&self, places: Places) -> Result<Self> {
        let mut session = Self::open(places, self.options.clone())?;
        session.custom_models = self.custom_models.clone();
        session.stop_on(self.blocking.interrupt.clone());
        Ok(session)
    }

    /// For the commands. The types of compiled documents are no part of the library.
    #[doc(hidden)]
    pub fn documents(&self) -> &Documents {
        &self.runtime.documents
    }

    /// Where the quest's documents, Log and results are.
    pub fn places(&self) -> &Places {
        self.records.places()
    }

    /// Once `interrupt` is raised, a loop records the calls in flight and stops, and any other turn
    /// that is waiting for a ground is given up.
    pub fn stop_on(&mut self, interrupt: Interrupt) {
        self.blocking.interrupt = interrupt;
    }

    /// Has [`run`](Self::run) and [`trial`](Self::trial) call `model`, in place of any that the
    /// plan or the front matter names.
    pub fn use_model(&mut self, model: Arc<dyn Model>) {
        self.custom_models.model = Some(model);
    }

    /// Like [`use_model`](Self::use_model), for the stronger model that the turn may escalate to.
    pub fn use_stronger_model(&mut self, model: Arc<dyn Model>) {
        self.custom_models.stronger = Some(model);
    }

    /// Undoes [`use_model`](Self::use_model) and [`use_stronger_model`](Self::use_stronger_model).
    pub fn use_named_models(&mut self) {
        self.custom_models = CustomModels::default();
    }

    pub(super) fn open_models(&self, plan: &Plan) -> Result<ModelPool> {
        let quest = &self.runtime.documents.quest;
        let folder = self.places().folder();
        let models = ModelPool::open(
            plan,
            &self.custom_models,
            quest,
            folder,
            &self.records.notify,
        )?;
        if self.runtime.documents.turn.reads(TurnState::SPEND) {
            models.require_prices("a turn that reads `spend`")?;
        }
        let plain = models.models().find(|model| model.only_replies());
        if let Some(model) = plain.filter(|_| !plan.cancel_batches && !self.needs_reply()) {
            return Err(Error::of(
                ErrorKind::Usage,
                format!(
                    "`{}` cannot edit files, and this quest judges only a change",
                    model.name()
                ),
                "Name an agent, such as claude or codex, or add `writes` to the front matter so \
                 that the reply is the change.",
            ));
        }
        Ok(models)
    }

    /// Whether this session's gate is the Log's current one. It is, if the Log has none yet.
    pub fn gate_is_current(&self) -> Result<bool> {
        let current = Records::new(self.places().clone()).current_documents()?;
        Ok(current.is_none_or(|current| current.gate == self.runtime.edition.gate))
    }

    /// All that has been recorded. The methods below are short cuts to it.
    pub fn records(&mut self) -> &mut Records {
        &mut self.records
    }

    /// Counts the items and attempts. See [`Records::status`].
    pub fn status(&mut self) -> Result<Tally> {
        self.records.status()
    }

    /// Reads a page of results. See [`Records::results`].
    pub fn results(&mut self, after: Cursor, limit: usize) -> Result<ResultsPage> {
        self.records.results(after, limit)
    }

    /// Writes a snapshot of the items. See [`Records::export`].
    pub fn export(
        &mut self,
        format: ExportFormat,
        state: Option<State>,
        out: impl Write + Send,
    ) -> Result<Exported> {
        self.records.export(format, state, out)
    }

    /// Checks the whole Log against itself. See [`Records::verify`].
    pub fn verify(&mut self) -> Result<Verification> {
        self.records.verify()
    }
}
