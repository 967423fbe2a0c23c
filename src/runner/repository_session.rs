//! What a session does only for a quest on a repository.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use super::change::{QuestRepository, Rechecked};
use super::progress::{Stopped, Summary};
use super::quest_runtime::QuestRuntime;
use super::session::Session;
use crate::gate::{Fact, Outcome, Verdict};
use crate::interrupt::BlockingRuntime;
use crate::log::{Commit, Log, StoredItem};
use crate::turn::{Attempt, Trouble, TroubleKind};
use crate::value::Text;
use crate::{Error, ErrorKind, Result};

impl Session {
    /// Checks on the tip that every item which has landed still passes, and that every item which
    /// was skipped for what it found `before the change` still would be. It records nothing.
    pub fn recheck(&mut self) -> Result<Rechecked> {
        let repository = self.runtime.repository()?;
        let repository = repository.ok_or_else(|| no_repository("recheck"))?;
        self.records.required_log()?;
        if !self.records.check_documents(&self.runtime)? {
            self.records.adopt(&self.runtime)?;
        }
        let rechecked = repository.recheck_all(self.records.log()?, &self.blocking)?;
        let tip = &rechecked.tip;
        if let Some(branch) = repository.branch_left_behind(tip)? {
            (self.records.notify)(&format!(
                "warning: {branch} is checked out, so it lacks what has landed since\n  \
                 help: Run `git merge --ff-only {tip}` there."
            ));
        }
        Ok(rechecked)
    }

    /// Ends a loop on a repository with a recheck, unless it was told to stop or cannot go on.
    pub(super) fn with_last_recheck(&mut self, mut summary: Summary) -> Summary {
        let is_cut_short = matches!(
            summary.stopped,
            Stopped::Interrupted | Stopped::Edited | Stopped::Failed(_)
        );
        if is_cut_short || self.documents().quest.settings.repository.is_none() {
            return summary;
        }
        match self.recheck() {
            Ok(rechecked) => summary.rechecked = Some(rechecked),
            Err(error) if error.kind == ErrorKind::Interrupted => {
                summary.stopped = Stopped::Interrupted;
            }
            Err(error) => summary.stopped = Stopped::Failed(error),
        }
        summary
    }

    /// Makes the commit that `revision` names the tip, and gives it. The Log records the move.
    pub fn move_base(&mut self, revision: &str) -> Result<Text> {
        let repository = self.runtime.repository()?;
        let repository = repository.ok_or_else(|| no_repository("move the tip of"))?;
        self.records.check_documents(&self.runtime)?;
        let (tip, is_lacking) = repository.move_base(self.records.log()?, revision)?;
        if is_lacking {
            (self.records.notify)(&format!(
                "warning: {revision} does not descend from the commits that have landed\n  \
                 help: `reins recheck` shows whether their items still hold on it."
            ));
        }
        Ok(tip)
    }

    /// Records `decisions`, all or none, and says whether it did. What they accept in a repository
    /// lands there.
    pub(super) fn commit_decisions(&mut self, decisions: &[Commit]) -> Result<bool> {
        let repository = self.runtime.repository()?;
        let log = self.records.log()?;
        if let Some(repository) = repository {
            repository.keep_commits(decisions)?;
        }
        let is_saved = log.commit_all(&decisions.iter().collect::<Vec<_>>())?;
        let has_landed = is_saved && decisions.iter().any(|it| it.landing().is_some());
        // The decisions stand whatever becomes of the branch.
        if has_landed && let Some(Err(error)) = repository.map(|it| it.check(log)) {
            (self.records.notify)(&format!("warning: {error}"));
        }
        Ok(is_saved)
    }

    /// Does `work` on a copy of the quest's repository, of which nothing is left afterwards.
    pub(super) fn with_throwaway_repository<T>(
        &mut self,
        work: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let Some(settings) = &self.runtime.documents.quest.settings.repository else {
            return work(self);
        };
        let tip = self.records.existing()?.map(Log::tip).transpose()?;
        let base = tip
            .flatten()
            .filter(|tip| !tip.is_provisional)
            .map(|tip| tip.commit);
        let throwaway = QuestRepository::throwaway(settings, self.records.places(), base)?;
        let own = std::mem::replace(
            &mut self.runtime.opened_repository,
            OnceLock::from(throwaway),
        );
        let result = work(self);
        self.runtime.opened_repository = own;
        result
    }
}

impl QuestRuntime {
    /// The workspace in which an agent that drives itself works on `item`, if the quest has
    /// workspaces. It is kept until the item is locked, and `holder` then gets it for the next.
    pub fn workspace_for(
        &self,
        log: &mut Log,
        blocking: &BlockingRuntime,
        item: &StoredItem,
        holder: Option<&str>,
    ) -> Result<Option<PathBuf>> {
        match self.repository()? {
            Some(repository) => repository.kept_workspace(log, blocking, item, holder),
            None => Ok(None),
        }
    }

    /// Calls `work` with the quest's folder, which on a repository is that in a checkout of the
    /// tip, and with a function that makes the paths in some output relative to it.
    pub fn with_folder_of_tip<T>(
        &self,
        log: &mut Log,
        blocking: &BlockingRuntime,
        work: impl FnOnce(&Path, &dyn Fn(&str) -> String) -> Result<T>,
    ) -> Result<T> {
        let Some(repository) = self.repository()? else {
            return work(self.home.places.folder(), &|text| text.to_owned());
        };
        let (place, _checkout) = repository.lend_tip(log, blocking)?;
        work(&place.folder(), &|text| place.strip(text.to_owned()))
    }
}

/// Why a change that was judged for a decision cannot land, if it cannot. Nobody overrides that,
/// since the branch holds only what its gate allowed.
pub(super) fn refusal_to_land(attempt: &Attempt) -> Result<Option<Verdict>> {
    let Some(commit) = attempt.commit().filter(|_| !attempt.is_allowed()) else {
        return Ok(None);
    };
    let Some(Trouble { detail, .. }) = attempt.trouble.clone() else {
        return Ok(attempt.verdict.clone());
    };
    if !attempt.has_conflict() {
        let cause = format!("the gate could not judge the change: {detail}");
        return Err(Error::of(
            ErrorKind::Input,
            cause,
            "Mend that, and decide again.",
        ));
    }
    let rule = Text::from(TroubleKind::Conflict.name());
    Ok(Some(Verdict {
        outcome: Outcome::Fail,
        root_cause: Some(rule.clone()),
        facts: vec![Fact {
            rule,
            place: commit.into(),
            expected: "a change that merges onto the tip".to_owned(),
            actual: detail,
            evidence: Vec::new(),
        }],
    }))
}

fn no_repository(verb: &str) -> Error {
    Error::of(
        ErrorKind::Usage,
        format!("there is no repository to {verb}: the quest names none"),
        "Add `repository: .` to its front matter.",
    )
}
