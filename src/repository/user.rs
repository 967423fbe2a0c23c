//! The user's repository. Nothing in it changes but one branch, and the refs that keep commits.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::git::{Git, ObjectId, fields, lossy};
use crate::platform::real_path;
use crate::{Error, ErrorKind, Result};

/// Git holds a ref's lock for a moment. One that is older than this was left by a crash.
const STALE_LOCK: Duration = Duration::from_secs(5);

/// The repository that a quest names.
#[derive(Clone, Debug)]
pub struct UserRepository {
    /// The top folder of the user's checkout.
    pub root: PathBuf,
    /// Its `.git`, or for a linked worktree the main one's.
    pub git_folder: PathBuf,
    /// `sha1` or `sha256`.
    pub(super) object_format: String,
}

/// Where a branch stands.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Branch {
    pub commit: ObjectId,
    /// Whether any of the user's worktrees has it checked out.
    pub is_checked_out: bool,
}

/// The little of the user's configuration that carries over.
#[derive(Clone, Debug)]
pub(super) struct UserConfig {
    pub name: String,
    pub email: String,
    /// The patterns that the user has git ignore, beyond those in the tree.
    pub excludes: Vec<u8>,
}

impl UserRepository {
    /// The repository that `folder` is in.
    pub fn find(folder: &Path) -> Result<Self> {
        let not_found = |why: &str| {
            Error::of(
                ErrorKind::NotFound,
                format!("{} is not in a git checkout: {why}", folder.display()),
                "Correct `repository` in the front matter, or run `git init` and commit.",
            )
        };
        if !folder.is_dir() {
            return Err(not_found("there is no such folder"));
        }
        let found = Git::as_user(folder, "rev-parse")
            .args(["--path-format=absolute", "--show-toplevel"])
            .args(["--git-common-dir", "--show-object-format"])
            .output()?;
        let text = lossy(&found.bytes);
        match text.lines().collect::<Vec<_>>()[..] {
            [root, git_folder, object_format] if found.is_success() => Ok(Self {
                root: real_path(root.as_ref()).unwrap_or_else(|_| root.into()),
                git_folder: git_folder.into(),
                object_format: object_format.to_owned(),
            }),
            _ => Err(not_found(found.errors())),
        }
    }

    /// The commit that `revision` names, if there is one.
    pub fn resolve(&self, revision: &str) -> Result<Option<ObjectId>> {
        let resolved = self
            .git("rev-parse")
            .args(["--verify", "--quiet", "--end-of-options"])
            .arg(format!("{revision}^{{commit}}"))
            .output()?;
        let commit = lossy(&resolved.bytes);
        let commit = commit.trim_end();
        let is_commit = resolved.is_success() && commit.bytes().all(|b| b.is_ascii_hexdigit());
        Ok(is_commit.then(|| commit.into()))
    }

    /// Whether `commit` is `descendant`, or is in its history.
    pub fn is_ancestor(&self, commit: &str, descendant: &str) -> Result<bool> {
        let asked = self.git("merge-base");
        let answer = asked.args(["--is-ancestor", commit, descendant]).output()?;
        if answer.code == Some(1) {
            return Ok(false);
        }
        answer.into_success().map(|_| true)
    }

    /// Whether git ignores `path`, which need not exist.
    pub fn ignores(&self, path: &str) -> bool {
        let asked = self.git("check-ignore").args(["--quiet", "--"]);
        // With `./` before it, no path is taken for a pathspec's magic.
        let answer = asked.arg(format!("./{path}")).output();
        answer.is_ok_and(|answer| answer.is_success())
    }

    /// The branch of this name, if there is one.
    pub fn branch(&self, name: &str) -> Result<Option<Branch>> {
        let full_name = format!("refs/heads/{name}");
        let listed = self
            .git("for-each-ref")
            .args(["--format=%(refname) %(objectname) %(worktreepath)"])
            .arg(&full_name)
            .run()?;
        Ok(lossy(&listed).lines().find_map(|line| {
            let rest = line.strip_prefix(&full_name)?.strip_prefix(' ')?;
            let (commit, worktree) = rest.split_once(' ')?;
            Some(Branch {
                commit: commit.into(),
                is_checked_out: !worktree.is_empty(),
            })
        }))
    }

    /// Moves a branch to `commit`, provided that it is still at `from`, or with none is missing.
    pub fn move_branch(&self, name: &str, commit: &str, from: Option<&str>) -> Result<()> {
        let from = from.unwrap_or_default();
        self.update_ref(&format!("refs/heads/{name}"), &[commit, from])
    }

    /// Keeps `commit` from git's garbage collection, under `refs/NAMESPACE/`.
    pub fn keep(&self, namespace: &str, commit: &str) -> Result<()> {
        self.update_ref(&format!("refs/{namespace}/{commit}"), &[commit])
    }

    fn update_ref(&self, name: &str, values: &[&str]) -> Result<()> {
        let update = || {
            let git = self.git("update-ref").args(["--no-deref", "-m", "reins"]);
            git.arg(name).args(values).run().map(drop)
        };
        let lock = self.git_folder.join(format!("{name}.lock"));
        match update() {
            Err(_) if lock.exists() => {
                wait_out(&lock);
                update()
            }
            result => result,
        }
    }

    /// The tags, in the form of git's `packed-refs`.
    pub(super) fn tags(&self) -> Result<Vec<u8>> {
        let format = "--format=%(objectname) %(refname)";
        self.git("for-each-ref").args([format, "refs/tags"]).run()
    }

    pub(super) fn config(&self) -> Result<UserConfig> {
        let names = r"^(user\.name|user\.email|core\.excludesfile)$";
        let listed = self.git("config").args(["-z", "--get-regexp", names]);
        // It exits with 1 when none is set.
        let listed = listed.output()?.bytes;
        let setting = |name: &str| {
            let values = fields(&listed).filter_map(|field| {
                let value = field.strip_prefix(name.as_bytes())?.strip_prefix(b"\n")?;
                Some(lossy(value))
            });
            values.last().filter(|value| !value.trim().is_empty())
        };

        let mut exclude_files = Vec::new();
        if setting("core.excludesfile").is_some() {
            let expanded = self
                .git("config")
                .args(["--type=path", "core.excludesFile"]);
            exclude_files.push(self.root.join(expanded.line()?.as_str()));
        }
        exclude_files.push(self.git_folder.join("info/exclude"));
        let mut excludes = Vec::new();
        for file in exclude_files {
            excludes.extend(fs::read(file).unwrap_or_default());
            excludes.push(b'\n');
        }
        Ok(UserConfig {
            name: setting("user.name").unwrap_or_else(|| "reins".to_owned()),
            email: setting("user.email").unwrap_or_else(|| "reins@localhost".to_owned()),
            excludes,
        })
    }

    fn git(&self, verb: &'static str) -> Git {
        Git::as_user(&self.root, verb)
    }
}

/// Waits for a ref's lock to go, and removes it if it stays too long for its owner to be alive.
fn wait_out(lock: &Path) {
    while let Ok(made) = lock.metadata().and_then(|lock| lock.modified()) {
        if made.elapsed().map_or(true, |age| age > STALE_LOCK) {
            fs::remove_file(lock).ok();
            return;
        }
        std::thread::sleep(Duration::from_millis(50));
    }
}
