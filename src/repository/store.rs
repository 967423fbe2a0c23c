//! Commits, merges and trees, made in a `.git` of reins's own over the user's objects.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use tempfile::{NamedTempFile, TempDir};

use super::difference::{FileDifference, MISSING};
use super::git::{Git, ObjectId, fields, lossy};
use super::user::{UserConfig, UserRepository};
use crate::{Error, Result, platform};

/// These override the tree's own, so a file has the same bytes in a commit as in every folder, and
/// no `.gitattributes` can hide a line or a conflict.
pub(super) const ATTRIBUTES: &str = "* -text -ident !eol !filter !working-tree-encoding !merge\n";

/// What git must be told of the disk. It would take each script and each link on Windows, which has
/// neither, for one that was changed to a plain file.
const FILE_SYSTEM: &str = if cfg!(windows) {
    "\tfilemode = false\n\tsymlinks = false\n\tlongpaths = true\n"
} else {
    ""
};

/// Where a quest's commits are made and read.
#[derive(Debug)]
pub struct ObjectStore {
    pub user: UserRepository,
    pub(super) config: UserConfig,
    /// The `.git`, which has no objects and no refs of its own.
    folder: PathBuf,
    /// Where new objects go.
    pub(super) objects: PathBuf,
    /// Whether the file system takes `A` and `a` for one name.
    pub ignores_case: bool,
    tags: OnceLock<Vec<u8>>,
}

/// What came of a merge.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Merged {
    Tree(ObjectId),
    /// With the paths that both sides changed.
    Conflict(Vec<String>),
}

impl ObjectStore {
    /// A store in `folder`, whose new objects join the user's.
    pub fn open(user: UserRepository, folder: &Path) -> Result<Self> {
        let objects = user.git_folder.join("objects");
        Self::with_objects(user, folder, objects)
    }

    /// A store that reads the user's objects, and writes only in `folder`.
    pub fn throwaway(user: UserRepository, folder: &Path) -> Result<Self> {
        let objects = folder.join("objects");
        let borrowed = format!("{}\n", user.git_folder.join("objects").display());
        write_if_other(&objects.join("info/alternates"), borrowed.as_bytes())?;
        Self::with_objects(user, folder, objects)
    }

    fn with_objects(user: UserRepository, folder: &Path, objects: PathBuf) -> Result<Self> {
        let write = |name: &str, content: &[u8]| write_if_other(&folder.join(name), content);
        write("HEAD", b"ref: refs/heads/none\n")?;
        let store = Self {
            config: user.config()?,
            folder: folder.to_owned(),
            objects,
            ignores_case: folder.join("head").exists(),
            tags: OnceLock::new(),
            user,
        };
        let refs = folder.join("refs");
        fs::create_dir_all(&refs).map_err(|error| Error::file("make", &refs, &error))?;
        write("config", store.core_config(true).as_bytes())?;
        write("info/attributes", ATTRIBUTES.as_bytes())?;
        write("info/exclude", &store.config.excludes)?;
        match store.shallow() {
            Some(shallow) => write("shallow", &shallow)?,
            None => drop(fs::remove_file(folder.join("shallow"))),
        }
        Ok(store)
    }

    /// The settings that a `.git` over these objects needs.
    pub(super) fn core_config(&self, is_bare: bool) -> String {
        let (version, extensions) = match self.user.object_format.as_str() {
            "sha1" => (0, String::new()),
            format => (1, format!("[extensions]\n\tobjectformat = {format}\n")),
        };
        format!(
            "[core]\n\trepositoryformatversion = {version}\n\tbare = {is_bare}\n\
             \tignorecase = {}\n\tprecomposeunicode = true\n{FILE_SYSTEM}{extensions}",
            self.ignores_case
        )
    }

    /// The user's tags, from which many builds take their version.
    pub(super) fn tags(&self) -> &[u8] {
        self.tags
            .get_or_init(|| self.user.tags().unwrap_or_default())
    }

    /// Where the user's history is cut off, if it is.
    pub(super) fn shallow(&self) -> Option<Vec<u8>> {
        fs::read(self.user.git_folder.join("shallow")).ok()
    }

    pub(super) fn git(&self, verb: &'static str) -> Git {
        self.git_in(&self.folder, verb)
    }

    pub(super) fn git_in(&self, folder: &Path, verb: &'static str) -> Git {
        Git::isolated(folder, verb)
            .env("GIT_DIR", &self.folder)
            .env("GIT_OBJECT_DIRECTORY", &self.objects)
    }

    /// A new commit of `tree`, whose only parent is `parent`.
    pub fn commit(&self, tree: &str, parent: &str, message: &str) -> Result<ObjectId> {
        let UserConfig { name, email, .. } = &self.config;
        self.git("commit-tree")
            .args([tree, "-p", parent])
            .env("GIT_AUTHOR_NAME", name)
            .env("GIT_AUTHOR_EMAIL", email)
            .env("GIT_COMMITTER_NAME", name)
            .env("GIT_COMMITTER_EMAIL", email)
            .input(message.replace('\0', ""))
            .line()
    }

    /// The parents of `commit`, or `None` if the repository does not have it.
    pub fn parents(&self, commit: &str) -> Result<Option<Vec<ObjectId>>> {
        let read = self
            .git("cat-file")
            .args(["commit", "--", commit])
            .output()?;
        let text = lossy(&read.bytes);
        let headers = text.lines().take_while(|line| !line.is_empty());
        let parents = headers.filter_map(|line| line.strip_prefix("parent "));
        Ok(read.is_success().then(|| parents.map(Into::into).collect()))
    }

    /// The tree of `tip`, with what `commit` changed against its only parent.
    pub fn merge(&self, commit: &str, tip: &str) -> Result<Merged> {
        // With the same parent, that parent is the merge's base, however the tip came about.
        let beside = self.commit(&tree_of(tip), &format!("{commit}^"), "The tip")?;
        let merged = self
            .git("merge-tree")
            .args(["--write-tree", "--name-only", "--no-messages", "-z"])
            .args([beside.as_str(), commit])
            .output()?;
        if merged.code == Some(1) && !merged.bytes.is_empty() {
            let paths = fields(&merged.bytes).skip(1).map(lossy);
            return Ok(Merged::Conflict(paths.collect()));
        }
        let tree = fields(&merged.into_success()?).next().map(lossy);
        Ok(Merged::Tree(tree.unwrap_or_default().into()))
    }

    /// The tree of `commit`, with these of its files as they were before it.
    pub fn without(&self, commit: &str, files: &[&FileDifference]) -> Result<ObjectId> {
        let mut entries = Vec::new();
        for file in files {
            entries.push((file.old_mode.as_str(), &file.old_id, &file.raw_path[..]));
        }
        // A folder must have gone before a file can take its name.
        entries.sort_by_key(|(mode, ..)| *mode != MISSING);
        self.edited(commit, &entries)
    }

    /// The tree of `commit`, with `content` in the file at `path`.
    pub fn with_file(&self, commit: &str, path: &str, content: &str) -> Result<ObjectId> {
        let blob = self.git("hash-object").args(["-w", "--stdin"]);
        let blob = blob.input(content).line()?;
        let present = self.git("ls-tree").args([commit, "--", path]).run()?;
        let mode = if present.starts_with(b"100755") {
            "100755"
        } else {
            "100644"
        };
        self.edited(commit, &[(mode, &blob, path.as_bytes())])
    }

    /// The tree of `commit`, with each path given its mode and content.
    fn edited(&self, commit: &str, entries: &[(&str, &ObjectId, &[u8])]) -> Result<ObjectId> {
        let scratch = TempDir::new_in(&self.folder)
            .map_err(|error| Error::file("write in", &self.folder, &error))?;
        let index = scratch.path().join("index");
        let git = |verb| self.git(verb).env("GIT_INDEX_FILE", &index);
        let mut lines = Vec::new();
        for (mode, id, path) in entries {
            lines.extend(format!("{mode} {id}\t").as_bytes());
            lines.extend(*path);
            lines.push(0);
        }
        git("read-tree").arg(commit).run()?;
        let update = git("update-index").args(["-z", "--index-info"]);
        update.input(lines).run()?;
        git("write-tree").line()
    }
}

/// How git is told the tree of `commit`.
pub fn tree_of(commit: &str) -> ObjectId {
    ecow::eco_format!("{commit}^{{tree}}")
}

/// Replaces a file in one step, since other processes may be reading it.
pub(super) fn write_if_other(path: &Path, content: &[u8]) -> Result<()> {
    if fs::read(path).is_ok_and(|present| present == content) {
        return Ok(());
    }
    let write = || -> io::Result<()> {
        let folder = path.parent().unwrap_or(path);
        fs::create_dir_all(folder)?;
        let mut file = NamedTempFile::new_in(folder)?;
        file.write_all(content)?;
        platform::replace(file, path)
    };
    write().map_err(|error| Error::file("write", path, &error))
}
