//! Getting a workspace or a checkout ready.

use std::fs;

use super::RepositoryRun;
use super::tip::Tip;
use crate::eval::{Answer, Question};
use crate::gate::Candidate;
use crate::grounds::CheckoutPlace;
use crate::repository::{FolderKind, Merged, ObjectId, WorkTree, Workspace, unblocked};
use crate::value::{Text, Value};
use crate::{Error, ErrorKind, Result};

/// How long `setup` may take.
const SETUP_SECONDS: u64 = 60 * 60;
/// How much of a failed `setup`'s output is shown.
const TAIL_LINES: usize = 12;

impl RepositoryRun<'_> {
    /// A workspace at `tip`, with the change that `failed` made, if there is one.
    pub(super) async fn new_workspace(
        self,
        tip: &Tip,
        failed: Option<&Candidate>,
    ) -> Result<Workspace> {
        let files = self.take_folder(FolderKind::Workspace, tip, None).await?;
        let (files, start) = self.start_work(files, tip, failed).await?;
        Ok(Workspace::new(files, start))
    }

    pub(super) async fn take_folder(
        self,
        kind: FolderKind,
        tip: &Tip,
        holder: Option<&str>,
    ) -> Result<WorkTree> {
        let pool = self.repository.pool.clone();
        let preparation = tip.preparation.clone();
        let holder = holder.map(str::to_owned);
        unblocked(move || pool.take(kind, &preparation, holder.as_deref())).await
    }

    /// Brings a workspace to `tip`, and puts back what is allowed of the change that `failed` made.
    /// Also gives the commit or the tree that the files now are.
    pub(super) async fn start_work(
        self,
        files: WorkTree,
        tip: &Tip,
        failed: Option<&Candidate>,
    ) -> Result<(WorkTree, ObjectId)> {
        let files = moved(files, FolderKind::Workspace, &tip.commit).await?;
        let mut files = self.prepared(files, tip).await?;
        let Some(failed) = failed.cloned() else {
            return Ok((files, tip.commit.clone()));
        };

        let store = self.repository.store.clone();
        let tip = tip.clone();
        unblocked(move || {
            let Candidate { commit, parent, .. } = &failed;
            if store.parents(commit)?.is_none() {
                return Ok((files, tip.commit));
            }
            let prepared = files.prepared_folders();
            let mut tree = tip
                .protection
                .restored(&store, [parent, commit], prepared)?;
            if *parent != tip.commit {
                match store.merge(&store.commit(&tree, parent, "A retry")?, &tip.commit)? {
                    Merged::Tree(merged) => tree = merged,
                    // It could not land either, so the work starts afresh.
                    Merged::Conflict(_) => return Ok((files, tip.commit)),
                }
            }
            files.apply(&tree)?;
            Ok((files, tree))
        })
        .await
    }

    /// Runs `setup` in a folder that is at `tip`, unless it has been prepared.
    pub(super) async fn prepared(self, mut files: WorkTree, tip: &Tip) -> Result<WorkTree> {
        if files.is_prepared() {
            return Ok(files);
        }
        let setup = &self.repository.settings.setup;
        if !setup.is_empty() {
            let place = self.place_in(&files);
            let question = Question::Command {
                words: setup.iter().map(Text::from).collect(),
                within_seconds: SETUP_SECONDS,
            };
            require_success(self.runtime.grounds.answer_at(&place, &question).await)?;
            // The quest's folder may have been made only for the command to run in.
            let folder = place.folder();
            let made = folder.ancestors().take_while(|it| *it != place.root);
            made.for_each(|folder| drop(fs::remove_dir(folder)));
        }
        let preparation = tip.preparation.clone();
        unblocked(move || files.mark_prepared(preparation).map(|()| files)).await
    }

    pub(super) fn place_in(self, files: &WorkTree) -> CheckoutPlace {
        CheckoutPlace {
            root: files.root().to_owned(),
            prefix: self.repository.prefix.clone(),
        }
    }
}

/// Moves a folder to `commit`. If what was left in it is in the way, it is made anew.
pub(super) async fn moved(mut files: WorkTree, kind: FolderKind, commit: &str) -> Result<WorkTree> {
    let commit = commit.to_owned();
    unblocked(move || {
        if files.move_to(&commit, kind).is_err() {
            files.start_over()?;
            files.move_to(&commit, kind)?;
        }
        Ok(files)
    })
    .await
}

fn require_success(answer: Answer) -> Result<()> {
    let why = match answer {
        Answer::Value(outcome) if *outcome.field("exit code") == Value::from(0_i64) => {
            return Ok(());
        }
        Answer::Value(outcome)
        | Answer::Explained {
            result: outcome, ..
        } => {
            let printed = ["output", "errors"].map(|name| outcome.field(name).as_text());
            let lines: Vec<_> = printed.iter().flatten().flat_map(|it| it.lines()).collect();
            let tail = lines[lines.len().saturating_sub(TAIL_LINES)..].join("\n");
            format!("exit code {}\n{tail}", outcome.field("exit code"))
        }
        Answer::Trouble(why) => why,
    };
    Err(Error::of(
        ErrorKind::Document,
        format!("`setup` failed: {}", why.trim_end()),
        "Make it work in a fresh clone. It has no shell, and only PATH, HOME, LANG, TMPDIR and \
         the variables in `pass_env`.",
    ))
}
