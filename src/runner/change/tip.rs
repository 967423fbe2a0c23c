//! The tip, which the Log holds, and the branch that shows it.

use std::fs::File;
use std::sync::Arc;

use super::RepositoryRun;
use crate::load::now;
use crate::log::{Log, RecordedTip};
use crate::repository::{Branch, ObjectId, Protection};
use crate::turn::digest;
use crate::value::Text;
use crate::{Error, ErrorKind, Result};

/// The last commit that landed, with all that work on it goes by.
#[derive(Clone)]
pub(super) struct Tip {
    pub commit: ObjectId,
    /// What folders are prepared for. Another `setup` or another base needs new ones.
    pub preparation: Text,
    pub protection: Arc<Protection>,
    /// Why nothing may be done on it until a person has looked.
    pub fault: Option<Error>,
}

impl Tip {
    /// Itself, unless it has a fault.
    pub fn usable(self) -> Result<Self> {
        match self.fault {
            Some(fault) => Err(fault),
            None => Ok(self),
        }
    }
}

impl RepositoryRun<'_> {
    /// Refuses a repository that cannot be worked on as it is, and brings the branch up to date.
    pub fn check(self, log: &mut Log) -> Result<()> {
        self.follow_head(log)?;
        self.read_tip(log)?.usable().map(drop)
    }

    /// Until something has been tried, the tip is HEAD as each command finds it. A user who is told
    /// to commit a script then needs to do no more.
    pub(super) fn follow_head(self, log: &mut Log) -> Result<()> {
        let Some(tip) = log.tip()?.filter(|tip| tip.is_provisional) else {
            return Ok(());
        };
        let head = self.first_base()?;
        if head != tip.commit {
            let _turn = self.lock_branch()?;
            self.set_base(log, &head, Some(&tip.commit), false)?;
        }
        Ok(())
    }

    /// Reads the tip, and brings the branch up to date.
    pub(super) fn read_tip(self, log: &mut Log) -> Result<Tip> {
        let mut tip = self.read_bare_tip(log)?;
        match self.protection(log, &tip) {
            Ok(protection) => tip.protection = protection,
            Err(error) => drop(tip.fault.get_or_insert(error)),
        }
        Ok(tip)
    }

    /// Likewise, for work that judges no change: nothing is protected.
    pub(super) fn read_bare_tip(self, log: &mut Log) -> Result<Tip> {
        let _turn = self.lock_branch()?;
        let RecordedTip { commit, base, .. } = match log.tip()? {
            Some(tip) => tip,
            None => self.start_at_head(log)?,
        };
        let setup = self.repository.settings.setup.iter().map(String::as_str);
        Ok(Tip {
            fault: self.show_on_branch(log, &commit).err(),
            preparation: digest(setup.chain([base.as_str()])),
            protection: Arc::default(),
            commit,
        })
    }

    /// Makes the commit that `revision` names the tip, on record. Also says whether that commit
    /// lacks what has landed.
    pub fn move_base(self, log: &mut Log, revision: &str) -> Result<(ObjectId, bool)> {
        let commit = self.resolve(revision)?;
        let _turn = self.lock_branch()?;
        let earlier = loop {
            let tip = log.tip()?;
            let from = tip.as_ref().map(|tip| tip.commit.as_str());
            let is_there = tip
                .as_ref()
                .is_some_and(|it| it.commit == commit && !it.is_provisional);
            if is_there || self.set_base(log, &commit, from, true)? {
                break tip;
            }
        };
        self.show_on_branch(log, &commit)?;

        let user = &self.repository.store.user;
        let landed = earlier.filter(|tip| tip.commit != tip.base);
        let is_lacking = landed.is_some_and(|it| user.is_ancestor(&it.commit, &commit) != Ok(true));
        Ok((commit, is_lacking))
    }

    fn start_at_head(self, log: &mut Log) -> Result<RecordedTip> {
        self.set_base(log, &self.first_base()?, None, false)?;
        let tip = log.tip()?;
        tip.ok_or_else(|| Error::new("the Log did not take its base", "Report this as a bug."))
    }

    fn first_base(self) -> Result<ObjectId> {
        match &self.repository.trial_base {
            Some(base) => Ok(base.clone()),
            None => self.resolve("HEAD"),
        }
    }

    /// As [`Log::set_base`], unless the branch could not follow.
    fn set_base(
        self,
        log: &mut Log,
        commit: &str,
        from: Option<&str>,
        is_chosen: bool,
    ) -> Result<bool> {
        self.movable_branch(log, commit)?;
        self.keep(commit)?;
        if from.is_none() {
            // They were kept for the items of a Log that has since been removed.
            self.repository.pool.release_all()?;
        }
        log.set_base(commit, from, is_chosen, &now())
    }

    fn resolve(self, revision: &str) -> Result<ObjectId> {
        let user = &self.repository.store.user;
        user.resolve(revision)?.ok_or_else(|| {
            Error::of(
                ErrorKind::NotFound,
                format!("`{revision}` is no commit in {}", user.root.display()),
                "A quest starts from a commit, so make one or name another.",
            )
        })
    }

    pub(super) fn keep(self, commit: &str) -> Result<()> {
        match &self.repository.branch {
            Some(namespace) => self.repository.store.user.keep(namespace, commit),
            None => Ok(()),
        }
    }

    /// The branch's name, if it is not at `tip` because it is checked out.
    pub fn branch_left_behind(self, tip: &str) -> Result<Option<String>> {
        let Some(name) = &self.repository.branch else {
            return Ok(None);
        };
        let branch = self.repository.store.user.branch(name)?;
        let is_behind = branch.is_some_and(|it| it.is_checked_out && it.commit != tip);
        Ok(is_behind.then(|| name.clone()))
    }

    /// Moves the branch to `tip`, unless it is checked out.
    fn show_on_branch(self, log: &mut Log, tip: &str) -> Result<()> {
        let Some(name) = &self.repository.branch else {
            return Ok(());
        };
        let user = &self.repository.store.user;
        let mut move_branch = || match self.movable_branch(log, tip)? {
            Some(branch) if branch.commit == tip || branch.is_checked_out => Ok(()),
            branch => user.move_branch(name, tip, branch.map(|it| it.commit).as_deref()),
        };
        // A git that a dead run started may have moved it just now.
        let Err(error) = move_branch().or_else(|_| move_branch()) else {
            return Ok(());
        };
        if user.resolve(tip)?.is_some() {
            return Err(error);
        }
        Err(Error::of(
            ErrorKind::NotFound,
            format!("the tip, {tip}, is not in {}", user.root.display()),
            "Work in the repository where the quest began, or name another tip with \
             `reins scan --base REV`.",
        ))
    }

    /// The branch, if there is one. It is an error if moving it to `tip` would lose a commit.
    fn movable_branch(self, log: &mut Log, tip: &str) -> Result<Option<Branch>> {
        let user = &self.repository.store.user;
        let Some(name) = &self.repository.branch else {
            return Ok(None);
        };
        let Some(branch) = user.branch(name)? else {
            return Ok(None);
        };
        if branch.commit == tip
            || user.is_ancestor(&branch.commit, tip).unwrap_or(false)
            || (log.tip_moves()?.iter()).any(|moved| *moved.commit() == branch.commit)
        {
            return Ok(Some(branch));
        }
        Err(Error::of(
            ErrorKind::WouldOverwrite,
            format!("the branch {name} has commits that this quest did not land"),
            format!(
                "To build on them, run `reins scan --base {name}`. To leave them aside, rename \
                 the branch."
            ),
        ))
    }

    /// Waits for the turn to move the branch, so that no process takes it back to an older tip.
    fn lock_branch(self) -> Result<File> {
        let path = self.repository.cache.join("branch.lock");
        let lock = || File::create(&path).and_then(|file| file.lock().map(|()| file));
        lock().map_err(|error| Error::file("lock", &path, &error))
    }
}
