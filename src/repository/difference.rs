//! What differs between two commits. Every file is text, and nothing is a rename.

use super::git::{Git, ObjectId, lossy};
use super::store::ObjectStore;
use crate::Result;
use crate::program::change::{self, ChangedFile, FileStatus};
use crate::value::{Text, Value};

/// The most bytes that a change may have, as a patch with no context.
const MAX_DIFFERENCE: u64 = 16 << 20;

/// Git's modes for a path that is not there, a symbolic link, and another repository.
pub(super) const MISSING: &str = "000000";
pub(super) const LINK: &str = "120000";
pub(super) const REPOSITORY: &str = "160000";

/// The files that differ, in git's order.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Difference {
    pub files: Vec<FileDifference>,
}

/// One path that differs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FileDifference {
    /// From the repository's root.
    pub path: String,
    pub added_lines: Vec<String>,
    pub removed_lines: Vec<String>,
    /// The path as git has it, which need not be UTF-8.
    pub(super) raw_path: Vec<u8>,
    pub(super) old_mode: String,
    pub(super) new_mode: String,
    pub(super) old_id: ObjectId,
    /// Whether it became another kind of thing, such as a link. Git then prints two patches.
    changes_kind: bool,
}

impl FileDifference {
    fn status(&self) -> FileStatus {
        if self.old_mode == MISSING {
            FileStatus::Added
        } else if self.new_mode == MISSING {
            FileStatus::Deleted
        } else {
            FileStatus::Modified
        }
    }

    /// Whether it has this mode, before or after.
    pub(super) fn involves(&self, mode: &str) -> bool {
        self.old_mode == mode || self.new_mode == mode
    }
}

/// A difference as rules read it.
impl From<Difference> for Value {
    fn from(difference: Difference) -> Self {
        let texts = |lines: Vec<String>| lines.into_iter().map(Text::from).collect();
        change::of_files(difference.files.into_iter().map(|file| ChangedFile {
            status: file.status(),
            path: file.path.into(),
            added_lines: texts(file.added_lines),
            removed_lines: texts(file.removed_lines),
        }))
    }
}

impl ObjectStore {
    /// The files that differ, with their lines. `None` if that is over the limit on a change.
    pub fn difference(&self, from: &str, to: &str) -> Result<Option<Difference>> {
        let printed = self
            .diff_tree()
            .args(["--raw", "-z", "--patch", "--text", "--unified=0", from, to])
            .max_output(MAX_DIFFERENCE + 1)
            .output()?;
        if printed.bytes.len() as u64 > MAX_DIFFERENCE {
            return Ok(None);
        }
        Ok(Some(Difference::read(&printed.into_success()?)))
    }

    /// The files that differ, without their lines.
    pub fn changed_files(&self, from: &str, to: &str) -> Result<Difference> {
        let printed = self.diff_tree().args(["--raw", "-z", from, to]).run()?;
        Ok(Difference::read(&printed))
    }

    /// The difference as people read it, cut off at the limit on a change.
    pub fn patch(&self, from: &str, to: &str) -> Result<String> {
        let git = self.diff_tree().args(["--patch", from, to]);
        let printed = git.max_output(MAX_DIFFERENCE).output()?;
        if printed.bytes.len() as u64 == MAX_DIFFERENCE {
            return Ok(lossy(&printed.bytes));
        }
        Ok(lossy(&printed.into_success()?))
    }

    fn diff_tree(&self) -> Git {
        self.git("diff-tree")
            .args(["-r", "--no-renames", "--ignore-submodules=none"])
    }
}

impl Difference {
    /// Reads git's list of files, and then the patches that follow it in the same order.
    fn read(mut printed: &[u8]) -> Self {
        let mut files = Vec::new();
        while let Some((file, rest)) = read_listed_file(printed) {
            files.push(file);
            printed = rest;
        }

        let patches = printed.strip_prefix(b"\0").unwrap_or(printed);
        let owners = files.iter().enumerate();
        let owners: Vec<_> = owners
            .flat_map(|(index, file)| vec![index; 1 + usize::from(file.changes_kind)])
            .collect();
        let mut owners = owners.into_iter();
        let mut owner = None;
        let mut is_past_header = false;
        // A file's own lines all follow a sign, so none can pass for a header.
        for line in patches.split(|&byte| byte == b'\n') {
            if line.starts_with(b"diff --git ") {
                owner = owners.next();
                is_past_header = false;
            } else if line.starts_with(b"@@") {
                is_past_header = true;
            } else if is_past_header && let Some(index) = owner {
                let line = line.strip_suffix(b"\r").unwrap_or(line);
                match line.split_first() {
                    Some((b'+', text)) => files[index].added_lines.push(lossy(text)),
                    Some((b'-', text)) => files[index].removed_lines.push(lossy(text)),
                    _ => {}
                }
            }
        }
        Self { files }
    }
}

/// Reads `:MODE MODE ID ID STATUS`, and the path after it. Also gives what is left.
fn read_listed_file(printed: &[u8]) -> Option<(FileDifference, &[u8])> {
    let mut parts = printed.strip_prefix(b":")?.splitn(3, |&byte| byte == 0);
    let header = lossy(parts.next()?);
    let raw_path = parts.next()?;
    let [old_mode, new_mode, old_id, _, status] = header.split(' ').collect::<Vec<_>>()[..] else {
        return None;
    };
    let file = FileDifference {
        path: lossy(raw_path),
        added_lines: Vec::new(),
        removed_lines: Vec::new(),
        raw_path: raw_path.to_owned(),
        old_mode: old_mode.to_owned(),
        new_mode: new_mode.to_owned(),
        old_id: old_id.into(),
        changes_kind: status == "T",
    };
    Some((file, parts.next()?))
}
