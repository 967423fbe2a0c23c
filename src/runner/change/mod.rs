//! Quests on a repository, where the submission is a change.
//!
//! Agents work side by side, but changes are judged one at a time: a job holds the checkout from
//! reading the tip until its entry is in the Log. Only another process can move the tip meanwhile,
//! and then the Log refuses the entry and the change is judged again.
//!
//! | File | Holds |
//! |---|---|
//! | `tip` | reading the tip from the Log, and keeping the branch at it |
//! | `protected` | what this quest protects |
//! | `folders`, `checkout` | getting a workspace or a checkout ready, and asking a checkout |
//! | `rewrites` | noticing a command that changes what it judges |
//! | `candidate` | from what an agent left to the commit that is judged |
//! | `recheck` | whether earlier items still hold |
//! | `judging` | the answers that one change is given |
//! | `attempt` | all that a job does about its change |
//! | `kept` | the workspaces of `next` and `submit` |
//! | `acceptance` | judging a change again for a person's decision |

mod acceptance;
mod attempt;
mod candidate;
mod checkout;
mod folders;
mod judging;
mod kept;
mod protected;
mod recheck;
mod rewrites;
mod tip;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use tempfile::TempDir;
use tokio::sync::Mutex;

pub(super) use self::attempt::ChangeAttempt;
use self::checkout::Checkout;
pub(super) use self::judging::{ChangeNeed, ChangeStep};
use self::protected::ProtectionCache;
pub use self::recheck::Rechecked;
use super::places::Places;
use super::quest_runtime::QuestRuntime;
use crate::environment::Environment;
use crate::interrupt::BlockingRuntime;
use crate::repository::{ObjectStore, Pool, UserRepository};
use crate::turn::{RepositorySettings, digest};
use crate::value::Text;
use crate::{Error, ErrorKind, Result, platform};

/// A quest's repository, as this process works on it.
pub(super) struct QuestRepository {
    settings: RepositorySettings,
    store: Arc<ObjectStore>,
    pool: Pool,
    /// The folder of the quest's workspaces and checkouts.
    cache: PathBuf,
    /// The quest's folder, from the repository's root. A quest outside it works at the root.
    prefix: PathBuf,
    /// The branch, and the folder of the refs that keep commits. A trial has neither.
    branch: Option<String>,
    /// The commit that a trial starts from, in place of HEAD.
    trial_base: Option<Text>,
    protection: std::sync::Mutex<ProtectionCache>,
    /// Where changes are judged. Whoever holds it has the turn to land.
    judging: Mutex<Checkout>,
    /// Where grounds `before the change` are taken.
    at_tip: Mutex<Checkout>,
    /// Held for its whole turn by an item that has met a conflict.
    after_conflict: Mutex<()>,
    /// A trial's cache. It comes last, to be removed once all in it has been let go.
    _throwaway: Option<TempDir>,
}

/// A quest's repository, together with its documents and grounds.
#[derive(Clone, Copy)]
pub(super) struct RepositoryRun<'s> {
    runtime: &'s QuestRuntime,
    repository: &'s QuestRepository,
}

impl QuestRuntime {
    /// The quest's repository, if it has one. It is opened when it is first needed.
    pub fn repository(&self) -> Result<Option<RepositoryRun<'_>>> {
        let Some(settings) = &self.documents.quest.settings.repository else {
            return Ok(None);
        };
        let repository = match self.opened_repository.get() {
            Some(repository) => repository,
            None => {
                let opened =
                    QuestRepository::open(settings, &self.home.places, &Environment::default())?;
                self.opened_repository.get_or_init(|| opened)
            }
        };
        Ok(Some(RepositoryRun {
            runtime: self,
            repository,
        }))
    }
}

impl QuestRepository {
    /// The repository that `settings` name. `environment` says where the cache is.
    pub fn open(
        settings: &RepositorySettings,
        places: &Places,
        environment: &Environment,
    ) -> Result<Self> {
        let user = UserRepository::find(&places.folder().join(&settings.path))?;
        let stem = stem_for_git(&places.quest);
        let log = match places.log.file() {
            Some(file) => real_path(file).display().to_string(),
            None => places.log.to_string(),
        };
        let id = digest([&*user.root.to_string_lossy(), &log]);
        let cache = cache_folder(&user, environment)?.join(format!("{stem}-{}", &id[..12]));
        let store = ObjectStore::open(user, &cache.join("store"))?;
        Ok(Self {
            branch: Some(format!("reins/{stem}")),
            ..Self::new(settings, places, store, cache)
        })
    }

    /// A repository that starts at `base`, or at HEAD, and leaves nothing behind.
    pub fn throwaway(
        settings: &RepositorySettings,
        places: &Places,
        base: Option<Text>,
    ) -> Result<Self> {
        let user = UserRepository::find(&places.folder().join(&settings.path))?;
        let folder = TempDir::with_prefix("reins-trial-")
            .map_err(|error| Error::file("write in", &std::env::temp_dir(), &error))?;
        let cache = real_path(folder.path());
        let store = ObjectStore::throwaway(user, &cache.join("store"))?;
        Ok(Self {
            trial_base: base,
            _throwaway: Some(folder),
            ..Self::new(settings, places, store, cache)
        })
    }

    fn new(
        settings: &RepositorySettings,
        places: &Places,
        store: ObjectStore,
        cache: PathBuf,
    ) -> Self {
        let folder = real_path(places.folder());
        let prefix = folder.strip_prefix(&store.user.root);
        let prefix = prefix.map(Path::to_owned).unwrap_or_default();
        let store = Arc::new(store);
        Self {
            settings: settings.clone(),
            pool: Pool::new(store.clone(), &cache),
            store,
            cache,
            prefix,
            branch: None,
            trial_base: None,
            protection: std::sync::Mutex::default(),
            judging: Mutex::default(),
            at_tip: Mutex::default(),
            after_conflict: Mutex::default(),
            _throwaway: None,
        }
    }
}

/// Waits for `work`, unless the session is interrupted first. It must not use the Log, whose
/// store may have a runtime of its own.
fn wait_for<T>(blocking: &BlockingRuntime, work: impl Future<Output = Result<T>>) -> Result<T> {
    blocking.block_on(work).unwrap_or_else(|why| {
        let cause = format!("work on the repository was given up: {why}");
        Err(Error::of(why.kind(), cause, "Run the command again."))
    })
}

/// The folder that holds the workspaces of all quests, as a real path.
fn cache_folder(user: &UserRepository, environment: &Environment) -> Result<PathBuf> {
    let cache = platform::cache_folder(|name| environment.get(name));
    match cache.map(|cache| real_path(&cache.join("reins"))) {
        // The copy of the quest there would begin a Log of its own, and pass nothing for real.
        Some(cache) if user.root.starts_with(&cache) => Err(Error::of(
            ErrorKind::Usage,
            format!(
                "{} is a workspace, and its quest is only a copy",
                user.root.display()
            ),
            "Run reins in the quest's own folder, or name the quest there with --quest.",
        )),
        Some(cache) if !cache.starts_with(&user.root) => Ok(cache),
        _ => Err(Error::of(
            ErrorKind::Usage,
            "there is no cache folder outside the repository for its workspaces",
            "Name one in XDG_CACHE_HOME.",
        )),
    }
}

/// `path` with no links in it, as far as it exists.
fn real_path(path: &Path) -> PathBuf {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let real = path.ancestors().find_map(|start| {
        let rest = path.strip_prefix(start).ok()?;
        Some(
            platform::real_path(start)
                .ok()?
                .iter()
                .chain(rest)
                .collect(),
        )
    });
    real.unwrap_or(path)
}

/// The stem of the quest's file, with a dash for whatever git refuses in a branch's name.
fn stem_for_git(quest: &Path) -> String {
    let stem = quest.file_stem().unwrap_or_default().to_string_lossy();
    let is_refused = |c: char| c.is_control() || " ~^:?*[\\{".contains(c);
    let stem = stem.replace(is_refused, "-").replace("..", "--");
    stem.trim_matches('.').replace(".lock", "-lock")
}
