//! The identity, permissions and links of files.

use std::fs::{self, File, Metadata, Permissions};
use std::io;
use std::os::unix::fs::{FileExt, MetadataExt, PermissionsExt};
use std::path::Path;

/// What a file is, whichever link or spelling leads to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FileId {
    device: u64,
    inode: u64,
}

impl FileId {
    /// The file that `path` leads to. It is not opened, since closing a file would end this
    /// process's SQLite locks on it.
    pub fn of(path: &Path) -> io::Result<Self> {
        // Once a file's times have been asked for, Linux stamps its next write exactly, and syncing
        // that write takes one more trip to the disk.
        #[cfg(target_os = "linux")]
        {
            use rustix::fs::{AtFlags, CWD, StatxFlags, makedev, statx};
            if let Ok(found) = statx(CWD, path, AtFlags::empty(), StatxFlags::INO) {
                return Ok(Self {
                    device: makedev(found.stx_dev_major, found.stx_dev_minor),
                    inode: found.stx_ino,
                });
            }
        }
        let metadata = path.metadata()?;
        Ok(Self {
            device: metadata.dev(),
            inode: metadata.ino(),
        })
    }
}

/// A new file in `folder` with the permissions of `model`, or if that is missing with those of any
/// new file.
#[cfg(feature = "cli")]
pub fn draft_like(model: &Path, folder: &Path) -> io::Result<tempfile::NamedTempFile> {
    let old = model.metadata().ok().map(|model| model.permissions());
    let draft = tempfile::Builder::new()
        .permissions(old.clone().unwrap_or(Permissions::from_mode(0o666)))
        .tempfile_in(folder)?;
    // Creating the draft applied the umask, so they are set again. A disk that has no permissions
    // may refuse this.
    if let Some(permissions) = old {
        draft.as_file().set_permissions(permissions).ok();
    }
    Ok(draft)
}

/// Whether nobody but a file's owner may use it.
#[cfg(feature = "postgres")]
pub fn is_private(metadata: &Metadata) -> bool {
    metadata.mode() & 0o077 == 0
}

/// Whether `path` leads to a file that has no mark which hides it. Its name is not looked at.
pub fn is_visible_file(path: &Path) -> bool {
    path.is_file()
}

/// Whether `error` may mean that another program has the file open.
pub fn is_in_use(_error: &io::Error) -> bool {
    false
}

/// Makes `link` another name for the file or the folder `original`.
pub fn link(original: &Path, link: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(original, link)
}

/// Fills `buffer` from `offset` on. Threads may share the file.
pub fn read_exact_at(file: &File, buffer: &mut [u8], offset: u64) -> io::Result<()> {
    file.read_exact_at(buffer, offset)
}

pub fn rename(from: &Path, to: &Path) -> io::Result<()> {
    fs::rename(from, to)
}

/// Only a folder's permissions can stand in the way.
pub fn make_removable(path: &Path, found: &Metadata) -> io::Result<()> {
    if found.is_dir() {
        fs::set_permissions(path, Permissions::from_mode(0o700))?;
    }
    Ok(())
}

/// Raises the limit on this process's open files towards `wanted`, and gives the limit in force.
pub fn allow_open_files(wanted: u64) -> u64 {
    use rustix::process::{Resource, getrlimit, setrlimit};

    // macOS refuses more, whatever it gives as the most.
    let most = cfg!(target_os = "macos").then_some(10_240);
    let mut limit = getrlimit(Resource::Nofile);
    let wanted = most.into_iter().chain(limit.maximum).fold(wanted, u64::min);
    if limit.current.is_some_and(|current| current < wanted) {
        limit.current = Some(wanted);
        setrlimit(Resource::Nofile, limit).ok();
    }
    getrlimit(Resource::Nofile).current.unwrap_or(u64::MAX)
}
