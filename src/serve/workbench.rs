//! The quest that is served: its documents and its Log, shared among the requests.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::SystemTime;

use super::progress::Pace;
use crate::load::Documents;
use crate::log::{DocumentHashes, Log};
use crate::page::overview::stored_documents;
use crate::runner::{Options, Places, Records, Session};
use crate::{Interrupt, Result};

/// A quest as it is now. Loops and editors may change it at any time.
pub struct Workbench {
    pub(super) places: Places,
    /// The name that decisions carry unless the page gives another.
    pub(super) reviewer: String,
    pub(super) pace: Mutex<Pace>,
    /// Held while a document is saved, so that two pages cannot both replace one version.
    pub(super) saving: Mutex<()>,
    options: Options,
    interrupt: Interrupt,
    session: Mutex<Option<OpenSession>>,
    /// Connections that no request is using. Each takes its own, so a long search holds up none.
    readers: Mutex<Vec<Records>>,
    adopted: Mutex<(DocumentHashes, Option<Arc<Documents>>)>,
}

/// A session, and the files that it was read from as they then were.
struct OpenSession {
    session: Session,
    files: Vec<(PathBuf, FileStamp)>,
}

/// A file's length and time, if it exists.
type FileStamp = Option<(u64, SystemTime)>;

impl Workbench {
    /// The quest at `places`. Neither need it have a Log yet, nor need its documents be sound.
    /// `interrupt` stops any command that its gate runs.
    pub fn new(places: Places, options: Options, reviewer: String, interrupt: Interrupt) -> Self {
        Self {
            places,
            reviewer,
            pace: Mutex::default(),
            saving: Mutex::default(),
            options,
            interrupt,
            session: Mutex::default(),
            readers: Mutex::default(),
            adopted: Mutex::default(),
        }
    }

    /// Runs `read` on a connection of its own.
    pub(super) fn with_records<T>(
        &self,
        read: impl FnOnce(&mut Records) -> Result<T>,
    ) -> Result<T> {
        let idle = locked(&self.readers).pop();
        let mut records = idle.unwrap_or_else(|| Records::new(self.places.clone()));
        let result = read(&mut records)?;
        locked(&self.readers).push(records);
        Ok(result)
    }

    /// Runs `work` with the documents that are on disk now. It waits for any other such work.
    pub(super) fn with_session<T>(
        &self,
        work: impl FnOnce(&mut Session) -> Result<T>,
    ) -> Result<T> {
        let mut slot = locked(&self.session);
        let is_current = |open: &OpenSession| {
            open.files
                .iter()
                .all(|(path, stamp)| stamp_of(path) == *stamp)
        };
        let open = match slot.take().filter(is_current) {
            Some(open) => open,
            None => self.open_session()?,
        };
        work(&mut slot.insert(open).session)
    }

    fn open_session(&self) -> Result<OpenSession> {
        let stamped = |path: PathBuf| {
            let stamp = stamp_of(&path);
            (path, stamp)
        };
        // These two are stamped before they are read, so that no edit can slip in between.
        let documents = [self.places.quest.clone(), self.turn_path()];
        let mut files = Vec::from(documents.clone().map(stamped));
        let mut session = Session::open_to_review(self.places.clone(), self.options.clone())?;
        session.stop_on(self.interrupt.clone());

        let Documents { quest, turn } = session.documents();
        for (path, program) in documents.iter().zip([&quest.gate.program, &turn.program]) {
            let others = program.sources.iter().skip(1);
            files.extend(others.map(|source| stamped(path.with_file_name(&source.name))));
        }
        Ok(OpenSession { session, files })
    }

    /// Where the turn is, or would be if it were not the built-in one.
    pub(super) fn turn_path(&self) -> PathBuf {
        let beside = || self.places.quest.with_file_name("turn.md");
        self.places.turn.clone().unwrap_or_else(beside)
    }

    /// The Log's current documents, if it has any that can be built.
    pub(super) fn adopted_documents(&self, log: &mut Log) -> Result<Option<Arc<Documents>>> {
        let mut adopted = locked(&self.adopted);
        if let Some(hashes) = log.edition()?.filter(|hashes| *hashes != adopted.0) {
            let documents = stored_documents(log, &hashes)?;
            *adopted = (hashes, documents.map(Arc::new));
        }
        Ok(adopted.1.clone())
    }
}

fn stamp_of(path: &Path) -> FileStamp {
    let metadata = path.metadata().ok()?;
    Some((metadata.len(), metadata.modified().ok()?))
}

/// A request that panicked must not end the server's use.
pub fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
