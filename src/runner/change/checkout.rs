//! A checkout, in which a gate's commands run and its files are read.

use rustc_hash::FxHashMap;

use super::RepositoryRun;
use super::folders::moved;
use super::rewrites::WatchedPaths;
use super::tip::Tip;
use crate::eval::{Answer, Question};
use crate::grounds::CheckoutPlace;
use crate::repository::{Claim, FolderKind, ObjectId, WorkTree};
use crate::value::Text;
use crate::{Error, Result};

/// A folder that is taken when it is first needed, and kept for as long as the session.
#[derive(Default)]
pub(super) struct Checkout {
    files: Option<WorkTree>,
    preparation: Text,
    /// The commit that it was last moved to, unless it is to be moved again in any case.
    commit: Option<ObjectId>,
    /// What it has been asked since.
    answers: FxHashMap<Question, Answer>,
    /// The paths of the change that is being judged, which no command may rewrite.
    pub changed: Vec<Text>,
}

impl Checkout {
    /// Runs a command or reads a file at `commit`, unless that has been done since the last move.
    pub async fn answer(
        &mut self,
        run: RepositoryRun<'_>,
        tip: &Tip,
        commit: &str,
        question: &Question,
    ) -> Result<Answer> {
        let place = self.move_to(run, tip, commit).await?;
        if let Some(answer) = self.answers.get(question) {
            return Ok(answer.clone());
        }
        let words = match question {
            Question::Command { words, .. } => words.as_slice(),
            _ => &[],
        };
        let watched = WatchedPaths::new(&place, words, &self.changed);
        let answer = run.runtime.grounds.answer_at(&place, question).await;
        if let Some(files) = &self.files
            && let Some(path) = watched.rewritten(files)?
        {
            self.forget();
            return Ok(Answer::Trouble(format!(
                "`{}` changed {path} in the checkout, so it did not judge the commit. Have it only \
                 check, as with --no-fix",
                shell_words::join(words)
            )));
        }
        if !matches!(answer, Answer::Trouble(_)) {
            self.answers.insert(question.clone(), answer.clone());
        }
        Ok(answer)
    }

    /// Has the next question find the checkout cleaned, and run afresh.
    pub fn forget(&mut self) {
        self.commit = None;
        self.answers.clear();
    }

    /// The folders that `setup` makes.
    pub async fn prepared_folders(
        &mut self,
        run: RepositoryRun<'_>,
        tip: &Tip,
    ) -> Result<Vec<String>> {
        if run.repository.settings.setup.is_empty() {
            return Ok(Vec::new());
        }
        let files = self.take_prepared(run, tip).await?;
        Ok(self.files.insert(files).prepared_folders().to_owned())
    }

    /// Brings the files to `commit`, unless they are there.
    pub async fn move_to(
        &mut self,
        run: RepositoryRun<'_>,
        tip: &Tip,
        commit: &str,
    ) -> Result<CheckoutPlace> {
        // A move may have to make the folder anew, and `setup` runs only at the tip.
        for _ in 0..2 {
            let mut files = self.take_prepared(run, tip).await?;
            if self.commit.as_deref() != Some(commit) {
                self.forget();
                files = moved(files, FolderKind::Checkout, commit).await?;
            }
            let files = self.files.insert(files);
            if files.is_prepared() {
                self.commit = Some(commit.into());
                return Ok(run.place_in(files));
            }
        }
        let cause = format!("the commit {commit} cannot be checked out over the tip");
        Err(Error::new(cause, "Run the command again."))
    }

    async fn take_prepared(&mut self, run: RepositoryRun<'_>, tip: &Tip) -> Result<WorkTree> {
        let own = self
            .files
            .take()
            .filter(|_| self.preparation == tip.preparation);
        let files = match own {
            Some(files) => files,
            None => {
                self.forget();
                self.preparation = tip.preparation.clone();
                run.take_folder(FolderKind::Checkout, tip, None).await?
            }
        };
        if files.is_prepared() {
            return Ok(files);
        }
        self.forget();
        let files = moved(files, FolderKind::Checkout, &tip.commit).await?;
        run.prepared(files, tip).await
    }
}

impl Drop for Checkout {
    fn drop(&mut self) {
        if let Some(files) = &mut self.files {
            // One that is not put back is only made anew.
            files.put_back(Claim::default()).ok();
        }
    }
}
